package gitflow

import (
	"cmp"
	"iter"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/toolbelt/toolbelt"
	"github.com/toolbelt/toolbelt/gitflow/internal/content"
	"github.com/toolbelt/toolbelt/gitflow/internal/git"
	"github.com/toolbelt/toolbelt/gitflow/internal/pathspec"
	"github.com/toolbelt/toolbelt/gitflow/internal/porcelain"
	"github.com/toolbelt/toolbelt/gitflow/internal/worktree"
)

func (j *job) planAbort(s snapshot) resolutionStep {
	if s.operation == "" {
		j.Refuse(ErrNoOperation,
			"no merge, rebase, cherry-pick, revert, am or bisect is in progress, so there is nothing to abort")
		return resolutionStep{}
	}
	step := resolutionStep{
		question:    "Abort " + s.name() + ", and put the files back as they were before it.",
		destructive: true,
		done:        "aborted the " + string(s.operation),
		basis:       j.stateBasis(s),
	}
	if s.record.Broken() {
		step.question = "Remove git's incomplete record of an interrupted rebase."
		step.notes = []string{"The rebase was interrupted as it began or ended, so only its record is removed; " +
			"see where things stand with git_status."}
		step.commands = []toolbelt.Command{j.ChangeCommand("rebase", "--quit")}
		return step
	}
	if j.isMergeCommitted(s) {
		step.notes = []string{"The merge was already committed, and that commit stays."}
	}

	target := j.abortTarget(s)
	keepsCommits := s.record.AbortKeepsCommits(j.Session)
	if keepsCommits {
		target = "HEAD"
	}
	reset := worktree.ResetChanges(j.Session, target)
	var halfMade []porcelain.Change
	interrupted := s.record.Interrupted(j.Session) && s.operation != OperationBisect
	if interrupted {
		halfMade = j.interruptedChanges(s)
	}
	leftovers := slices.Concat(j.setAsideByGit(s.conflicted), j.leftByGit(slices.Concat(reset, halfMade), interrupted))
	j.guardReset(reset, porcelain.MissingPaths(s.entries), porcelain.Paths(leftovers))
	step.atRisk = slices.Concat(s.entries, worktree.HiddenEdits(j.Session), leftovers)

	step.commands = []toolbelt.Command{j.lockIndexCommand()}
	if s.operation != OperationBisect {
		step.commands = append(step.commands, s.record.MarkAborting(j.Session))
	}
	// Git removes only what the index holds, and most aborts fail on a file that differs from it.
	adopted := slices.Concat(editedAmong(s, slices.Concat(reset, halfMade)), porcelain.Paths(leftovers))
	if len(adopted) > 0 && s.operation != OperationBisect {
		step.commands = append(step.commands, git.WithInput(j.ChangeCommand(stagePaths...), nulEnded(adopted)))
	}
	// They also fail on a file whose time changed and whose content did not.
	step.commands = append(step.commands, j.ChangeCommand("update-index", "-q", "--unmerged", "--refresh"))
	noRecursion := []string{"-c", "submodule.recurse=false"}
	if keepsCommits {
		step.notes = []string{"The commits that the " + string(s.operation) + " had already made stay on the branch."}
		step.commands = append(step.commands, j.ChangeCommand(append(noRecursion, "reset", "--quiet", "--merge")...))
	}
	step.commands = append(step.commands, j.ChangeCommand(append(noRecursion, s.operation.abortArgs()...)...))
	return step
}

// guardReset refuses a reset that would write over any untracked file but the leftovers.
func (j *job) guardReset(reset []porcelain.Change, missing, leftovers []string) {
	isLeftover := pathspec.Of(leftovers...)
	withLeftovers := foldersOf(slices.Values(leftovers))
	needsGuard := func(path string) bool {
		if !withLeftovers[path+"/"] {
			return !isLeftover[path]
		}
		inside := porcelain.Split(j.OverPaths(j.ListCommand("ls-files", "-z", "--others"), []string{path}), "\x00")
		return slices.ContainsFunc(inside, func(name string) bool { return !isLeftover[name] })
	}
	worktree.GuardUntracked(j.Session, worktree.Footprint{
		Written: slices.DeleteFunc(slices.Clone(reset), func(c porcelain.Change) bool { return !needsGuard(c.Path) }),
		Missing: slices.DeleteFunc(missing, func(path string) bool { return !needsGuard(path) }),
		Reset:   true,
	})
}

// abortTarget returns the commit to which an abort resets the files, and moves the branch back.
func (j *job) abortTarget(s snapshot) string {
	branch, start := cmp.Or(s.branch, j.CurrentBranch()), s.record.Start()
	if s.operation == OperationBisect {
		branch = ""
		start = cmp.Or(j.Refs(headsPrefix + start)[headsPrefix+start], start)
	}
	target := j.CommitID(start)
	if target == "" {
		j.Refuse(toolbelt.ErrNotFound,
			"the commit at which the %s began is unknown; ask a person to end it", s.operation)
	}
	// The commits that a series has made so far, or that came after it began, would go.
	if branch != "" && j.CommitID(headsPrefix+branch) != target {
		j.guardRewrite("aborting this "+string(s.operation),
			"continue it, or ask a person to end it with --quit", branch)
	}
	return target
}

// interruptedChanges returns what git may have been writing when it was ended.
func (j *job) interruptedChanges(s snapshot) []porcelain.Change {
	var changes []porcelain.Change
	if current := s.record.Current(); current != "" && s.operation != OperationMerge {
		changes = j.stepChanges(s, j.existingCommits([]string{current}))
	}
	// A rebase begins with a checkout of its new base, and HEAD moves only after that.
	if onto := s.record.Onto(); onto != "" && j.CommitID("HEAD") != "" && !j.IsAncestor(onto, "HEAD") {
		changes = append(changes, worktree.CheckoutChanges(j.Session, onto)...)
	}
	return changes
}

// editedAmong returns the tracked files that changes touch and that differ from the index.
func editedAmong(s snapshot, changes []porcelain.Change) []string {
	touched := map[string]bool{}
	for _, c := range changes {
		touched[c.OldPath], touched[c.Path] = true, true
	}
	return porcelain.Paths(porcelain.Filter(s.entries, func(e porcelain.Entry) bool {
		return touched[e.Path] && e.Conflict == nil && e.Unstaged() && e.DiskMode != porcelain.ModeSubmodule
	}))
}

// leftByGit returns the untracked files that git wrote for changes, and had not yet put
// in the index. It knows them by their content. After an interruption one may be half
// written, so there it takes any that is empty or not ignored.
func (j *job) leftByGit(changes []porcelain.Change, interrupted bool) []porcelain.Entry {
	written := map[string][]porcelain.Object{}
	for _, c := range changes {
		if c.New.Mode != porcelain.ModeAbsent && c.New.Mode != porcelain.ModeSubmodule {
			written[c.Path] = append(written[c.Path], c.New)
		}
	}
	if len(written) == 0 {
		return nil
	}
	isWritten := func(name string) bool { return written[name] != nil }
	untracked := j.untrackedEntries(j.untrackedWhere(isWritten, foldersOf(maps.Keys(written))))
	files := porcelain.Filter(untracked, func(e porcelain.Entry) bool { return e.DiskMode.IsRegular() })
	ids := content.IDs(j.Session, porcelain.Paths(files))
	if !interrupted || len(untracked) == 0 {
		return porcelain.Filter(files, func(e porcelain.Entry) bool { return hasID(written[e.Path], ids[e.Path]) })
	}

	listIgnored := j.ListCommand("ls-files", "-z", "--others", "--ignored", "--exclude-standard")
	listIgnored.Argv = append(listIgnored.Argv, pathspec.Of(porcelain.Paths(untracked)...).Args()...)
	ignored := pathspec.Of(porcelain.Split(j.Output(listIgnored), "\x00")...)
	emptyID := j.LookUp("hash-object", "--stdin")
	return porcelain.Filter(untracked, func(e porcelain.Entry) bool {
		return ids[e.Path] == emptyID || hasID(written[e.Path], ids[e.Path]) || !ignored[e.Path]
	})
}

func hasID(objects []porcelain.Object, id string) bool {
	return slices.ContainsFunc(objects, func(o porcelain.Object) bool { return o.ID == id })
}

// foldersOf returns the folders that lead to paths, each with a slash at its end.
func foldersOf(paths iter.Seq[string]) map[string]bool {
	folders := map[string]bool{}
	for name := range paths {
		for folder := path.Dir(name); folder != "." && !folders[folder+"/"]; folder = path.Dir(folder) {
			folders[folder+"/"] = true
		}
	}
	return folders
}

// untrackedWhere returns the untracked files, ignored or not, for which keep is true. Of
// the folders that hold no tracked file, such as node_modules, it enters only those given.
func (j *job) untrackedWhere(keep func(path string) bool, folders map[string]bool) []string {
	listed := porcelain.Split(j.List("ls-files", "-z", "--others", "--directory", "--no-empty-directory"), "\x00")
	entered := slices.DeleteFunc(slices.Clone(listed), func(name string) bool { return !folders[name] })
	inside := porcelain.Split(j.OverPaths(j.ListCommand("ls-files", "-z", "--others"), entered), "\x00")
	return slices.DeleteFunc(append(listed, inside...), func(name string) bool { return !keep(name) })
}

// setAsideByGit returns the untracked copies, such as f~HEAD, that the recursive strategy
// makes of conflicted files at whose paths a folder stands. It leaves out any that was edited.
func (j *job) setAsideByGit(conflicted []porcelain.Entry) []porcelain.Entry {
	versions := map[string][]porcelain.Object{}
	for _, e := range conflicted {
		if e.DiskMode == porcelain.ModeAbsent && stateOfCode(e.Code) != StateBothDeleted {
			versions[e.Path] = []porcelain.Object{e.Conflict.Ours, e.Conflict.Theirs}
		}
	}
	if len(versions) == 0 {
		return nil
	}
	original := func(name string) string { return name[:max(strings.LastIndexByte(name, '~'), 0)] }
	isCopy := func(name string) bool { return versions[original(name)] != nil }
	copies := porcelain.Filter(j.untrackedEntries(j.untrackedWhere(isCopy, nil)), func(e porcelain.Entry) bool {
		return e.DiskMode.IsRegular()
	})
	ids := content.IDs(j.Session, porcelain.Paths(copies))
	return porcelain.Filter(copies, func(e porcelain.Entry) bool {
		return hasID(versions[original(e.Path)], ids[e.Path])
	})
}
