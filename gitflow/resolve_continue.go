package gitflow

import (
	"errors"
	"slices"
	"strings"

	"github.com/toolbelt/toolbelt"
	"github.com/toolbelt/toolbelt/gitflow/internal/content"
	"github.com/toolbelt/toolbelt/gitflow/internal/git"
	"github.com/toolbelt/toolbelt/gitflow/internal/markers"
	"github.com/toolbelt/toolbelt/gitflow/internal/porcelain"
	"github.com/toolbelt/toolbelt/gitflow/internal/worktree"
)

func (j *job) planContinue(s snapshot) resolutionStep {
	if s.operation == "" || s.operation == OperationBisect {
		j.Refuse(ErrNoOperation, "there is no merge, rebase, cherry-pick, revert or am to continue; "+
			"after a stash pop, resolving the files is all")
		return resolutionStep{}
	}
	step := resolutionStep{
		question:    "Commit what is staged and continue " + s.name() + ".",
		destructive: s.operation == OperationRebase,
		done:        "continued the " + string(s.operation),
		basis:       j.stateBasis(s),
	}
	if j.isMergeCommitted(s) {
		step.question = "End " + s.name() + ", which is already committed."
		step.commands = []toolbelt.Command{j.ChangeCommand("merge", "--quit")}
		return step
	}

	if s.record.Interrupted(j.Session) {
		j.Refuse(ErrUnfinished, "the %s was interrupted in the middle of a step, so going on could lose a commit; "+
			"abort it with git_resolve, and start it again", s.operation)
	}
	if s.operation == OperationRebase { // no option stops a rebase that has begun from updating its branches
		branches := append(s.record.AlsoRebased(), s.branch, j.CurrentBranch())
		j.guardRewrite("finishing this rebase", "abort it, or ask a person to finish it", branches...)
	} else {
		j.guardLocked(s.branch)
	}
	if len(s.conflicted) > 0 {
		j.Refuse(ErrUnfinished, "conflicts remain in %s; settle them with git_resolve first",
			quoteFew(porcelain.Paths(s.conflicted)))
	}
	settled := j.settledVersions()
	step.notes = j.guardLateEdits(s, settled)
	j.guardStagedMarkers(s, settled)

	// A commit hook may put unstaged edits aside, and not live to put them back.
	step.atRisk = porcelain.Filter(s.entries, porcelain.Entry.Unstaged)
	footprint, settings := j.stillToApply(s), j.continueSettings(s)
	staged := slices.ContainsFunc(s.entries, porcelain.Entry.Staged)
	needsSkip := !staged && j.needsSkip(s, settled)
	if needsSkip || !staged && s.record.DropsEmptyCommit() {
		step.question = "Skip the commit that was left empty, and continue " + s.name() + "."
		step.notes = append(step.notes, "As settled, the commit changes nothing, so it is skipped.")
	}
	if needsSkip { // which resets the work tree
		step.destructive = true
		step.atRisk = slices.Concat(s.entries, worktree.HiddenEdits(j.Session))
		footprint.Missing = porcelain.MissingPaths(s.entries)
		step.commands = []toolbelt.Command{j.ChangeCommand(append(settings, string(s.operation), "--skip")...)}
	} else {
		step.commands = s.record.Continue(j.Session, staged, settings)
	}
	worktree.GuardUntracked(j.Session, footprint)
	return step
}

// isMergeCommitted reports whether git was ended after it made a merge's commit, as in
// a post-merge hook. To continue would make a second one.
func (j *job) isMergeCommitted(s snapshot) bool {
	if s.operation != OperationMerge || s.record.Incoming == "" {
		return false
	}
	return j.CommitID("HEAD^2") == s.record.Incoming
}

// continueSettings returns the -c options for the steps that follow.
func (j *job) continueSettings(s snapshot) []string {
	settings := append(j.mergeSettings().showBase(), "submodule.recurse=false")
	if s.record.KeepsMessages() {
		settings = append(settings, "commit.cleanup=verbatim")
	}
	var options []string
	for _, setting := range settings {
		options = append(options, "-c", setting)
	}
	return options
}

// settledVersions returns the stages of the conflicts that were settled, which the index remembers.
func (j *job) settledVersions() []porcelain.IndexEntry {
	versions, err := porcelain.ParseIndex(j.List("ls-files", "-z", "--resolve-undo"))
	j.Fail(err)
	return versions
}

// guardLateEdits refuses to commit a file without the edits that it has had since it was
// staged or settled. It returns a note on the other changes that stay out of the commit.
func (j *job) guardLateEdits(s snapshot, settled []porcelain.IndexEntry) (notes []string) {
	wasConflicted := map[string]bool{}
	for _, version := range settled {
		wasConflicted[version.Path] = true
	}
	var blocking, others []string
	for _, e := range s.entries {
		switch {
		case !e.Unstaged() || e.DiskMode == porcelain.ModeSubmodule:
		case e.Staged() || wasConflicted[e.Path]:
			blocking = append(blocking, e.Path)
		case s.operation == OperationRebase: // git refuses this too, but blames conflicts that are not there
			blocking = append(blocking, e.Path)
		default:
			others = append(others, e.Path)
		}
	}
	untracked := j.List("ls-files", "-z", "--others", "--exclude-standard") // stage takes files, not folders
	others = append(others, porcelain.Split(untracked, "\x00")...)

	if len(blocking) > 0 {
		also := ""
		if len(others) > 0 {
			also = "; also not staged: " + quoteFew(others)
		}
		j.Refuse(ErrUnfinished, "the latest edits to %s are not staged; add them with the action stage, "+
			"or undo them with git_restore, then continue%s", quoteSome(blocking), also)
	}
	if len(others) == 0 {
		return nil
	}
	return []string{"Not staged, so left out of the commit: " + quoteSome(others) + "."}
}

// guardStagedMarkers refuses to commit conflict markers that neither side has, as a
// plain git add stages them.
func (j *job) guardStagedMarkers(s snapshot, settled []porcelain.IndexEntry) {
	staged := porcelain.Filter(s.entries, func(e porcelain.Entry) bool {
		return e.Staged() && e.Index.Mode.IsRegular()
	})
	attributes := content.AttributesOf(j.Session, porcelain.Paths(staged))
	// changedMarkers returns the files whose marker lines differ from those in commit.
	changedMarkers := func(commit string) map[string]porcelain.Change {
		changes, err := porcelain.ParseDiff(j.List("diff-index", "--cached", "--raw", "-z", "-M", "--text",
			"--no-textconv", "-G"+markerPattern(attributes), commit, "--"))
		j.Fail(err)
		byPath := map[string]porcelain.Change{}
		for _, c := range changes {
			byPath[c.Path] = c
		}
		return byPath
	}
	if len(staged) == 0 || j.CommitID("HEAD") == "" {
		return
	}
	ours := changedMarkers("HEAD")
	if len(ours) == 0 {
		return
	}
	// A patch has no tree to compare with, and may add markers on purpose.
	theirs := map[string]porcelain.Change{}
	if s.otherSide() != "" && j.CommitID(s.otherSide()) != "" {
		theirs = changedMarkers(s.otherSide())
	} else {
		for _, version := range settled {
			if version.Stage == porcelain.StageTheirs {
				theirs[version.Path] = porcelain.Change{Old: version.Object}
			}
		}
	}

	for _, e := range staged {
		fromOurs, differsFromOurs := ours[e.Path]
		fromTheirs, differsFromTheirs := theirs[e.Path]
		if !differsFromOurs || !differsFromTheirs || j.Err != nil {
			continue
		}
		blobs := content.Blobs(j.Session, []string{e.Index.ID, fromOurs.Old.ID, fromTheirs.Old.ID})
		versions := markers.Sides{Ours: blobs[fromOurs.Old.ID], Theirs: blobs[fromTheirs.Old.ID]}
		line := markers.Parse(blobs[e.Index.ID], versions, markerSize(attributes[e.Path]), "").MarkerLine()
		if line > 0 {
			j.Refuse(ErrMarkersRemain, "%s is staged with a conflict marker at line %d; "+
				"edit the markers out and stage it again, or abort", quote(e.Path), line)
		}
	}
}

// needsSkip reports whether a step with nothing staged was settled so, and is of a kind
// from which git does not continue.
func (j *job) needsSkip(s snapshot, settled []porcelain.IndexEntry) bool {
	switch {
	case s.operation == OperationCherryPick || s.operation == OperationRevert:
		return s.record.Incoming != ""
	case !s.record.AppliesPatches():
		return false
	}
	// A patch that never applied stages nothing either, and must not be dropped. The
	// index remembers the versions in a settled conflict, and a patch names its own.
	const shortestID = 7
	ids := j.OverPaths(j.GrepCommand(j.GitDir, "-h", "-e", "^index "), []string{"rebase-apply/patch"})
	return slices.ContainsFunc(settled, func(version porcelain.IndexEntry) bool {
		id := version.ID[:min(len(version.ID), shortestID)]
		return version.Stage == porcelain.StageBase && strings.Contains(ids, "index "+id) ||
			version.Stage == porcelain.StageTheirs && strings.Contains(ids, ".."+id)
	})
}

// guardRewrite refuses a step that takes commits from branches, if any is protected.
func (j *job) guardRewrite(step, advice string, branches ...string) {
	aliases := j.localAliases()
	for _, branch := range branches {
		if j.protects(branch) {
			j.Refuse(ErrProtectedBranch, "%s would rewrite the protected branch %s; %s", step, quote(branch), advice)
		}
		j.guardAliases(branch, aliases)
	}
}

// stillToApply returns the changes of the commits or patches that are yet to come.
func (j *job) stillToApply(s snapshot) worktree.Footprint {
	if s.record.AppliesPatches() {
		return worktree.Footprint{Written: j.patchedFiles(s.record.Patches())}
	}
	ids := j.existingCommits(s.record.Remaining())
	if ids == "" {
		return worktree.Footprint{}
	}
	next, _, _ := strings.Cut(ids, "\n")
	return worktree.Footprint{Written: j.stepChanges(s, ids), Ours: worktree.Changes(j.Session, next, "HEAD")}
}

// existingCommits returns the full ids, one to a line, of those of commits that exist.
func (j *job) existingCommits(commits []string) string {
	if len(commits) == 0 {
		return ""
	}
	list := j.ListCommand("rev-list", "--no-walk=unsorted", "--ignore-missing", "--stdin")
	return j.Output(git.WithInput(list, strings.Join(commits, "\n")+"\n"))
}

// stepChanges returns what the operation changes as it takes each of the commits in ids.
func (j *job) stepChanges(s snapshot, ids string) []porcelain.Change {
	changes := worktree.CommitChanges(j.Session, ids)
	if s.operation == OperationRevert {
		for i, c := range changes {
			changes[i] = c.Reversed()
		}
	}
	return changes
}

// patchedFiles returns the paths that the patches in git's folder write.
func (j *job) patchedFiles(patches []string) []porcelain.Change {
	// Git apply fails on a mail that holds no patch, such as a cover letter.
	listed := j.OverPaths(j.GrepCommand(j.GitDir, "-l", "-e", "^(diff --git|\\+\\+\\+) "), patches)
	count := j.ListCommand(slices.Concat(git.NoRepository, []string{"apply", "--numstat", "-z"})...)
	count.Dir = j.GitDir
	var changes []porcelain.Change
	for some := range slices.Chunk(porcelain.Split(listed, "\x00"), git.PathsPerCommand) {
		c := count
		c.Argv = slices.Concat(count.Argv, some)
		for _, record := range porcelain.Split(j.Output(c), "\x00") {
			fields := strings.SplitN(record, "\t", 3) // added, removed and path
			if len(fields) != 3 {
				j.Fail(errors.New("git apply printed a record with no path"))
				return nil
			}
			changes = append(changes, porcelain.Change{OldPath: fields[2], Path: fields[2]})
		}
	}
	return changes
}
