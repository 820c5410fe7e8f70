package gitflow

import (
	"cmp"
	"slices"
	"strings"

	"github.com/toolbelt/toolbelt"
	"github.com/toolbelt/toolbelt/gitflow/internal/git"
	"github.com/toolbelt/toolbelt/gitflow/internal/porcelain"
	"github.com/toolbelt/toolbelt/gitflow/internal/worktree"
)

func (j *job) planContinue(s snapshot) step {
	if s.operation == "" || s.operation == OperationBisect {
		j.Refuse(ErrNoOperation, "there is no merge, rebase, cherry-pick, revert or am to continue; after a stash pop, resolving the files is all")
	}
	// No option stops a rebase that has begun from updating its branches.
	if s.operation == OperationRebase {
		if s.record("rebase-apply/head-name", "rebase-merge/head-name") == "" {
			j.Refuse(toolbelt.ErrFailed, "git's record of the rebase does not name its branch; ask a person to finish it")
		}
		branches := []string{s.rebased(), j.CurrentBranch()}
		for _, line := range s.records["rebase-merge/update-refs"] {
			if branch, ok := strings.CutPrefix(line, headsPrefix); ok {
				branches = append(branches, strings.TrimSuffix(branch, "\n"))
			}
		}
		j.guardRewrite("finishing this rebase", "abort it, or ask a person to finish it", branches...)
	}
	if len(s.conflicted) > 0 {
		j.Refuse(ErrUnfinished, "conflicts remain in %s; resolve them first", quoteSome(porcelain.Paths(s.conflicted)))
	}
	// Git refuses this too, but blames conflicts that are not there.
	if unstaged := porcelain.Paths(slices.DeleteFunc(slices.Clone(s.entries), func(e porcelain.Entry) bool {
		return e.Code[1] == '.' || e.DiskMode == porcelain.ModeSubmodule
	})); len(unstaged) > 0 && s.operation == OperationRebase {
		j.Refuse(ErrUnfinished, "a rebase cannot go on with unstaged changes to %s; have them staged or undone first", quoteSome(unstaged))
	}
	var st step
	f, how := j.stillToApply(s), "--continue"
	if j.resolvedToNothing(s) {
		// A skip resets the work tree.
		how, st.atRisk, f.Missing = "--skip", slices.Concat(s.entries, worktree.HiddenEdits(j.Session)), porcelain.MissingPaths(s.entries)
		st.notes = []string{"The resolution leaves the current commit empty, so it is skipped."}
		st.aside = ", skipping the commit that was left empty"
	}
	worktree.GuardUntracked(j.Session, f)
	st.commands = []toolbelt.Command{j.ChangeCommand("-c", "submodule.recurse=false", string(s.operation), how)}
	return st
}

// resolvedToNothing reports whether the conflicts were settled so that nothing is left
// to commit. Only a merge and the default kind of rebase continue from there.
func (j *job) resolvedToNothing(s snapshot) bool {
	switch {
	case slices.ContainsFunc(s.entries, porcelain.Entry.Staged):
		return false
	case s.operation == OperationCherryPick:
		return j.CommitID("CHERRY_PICK_HEAD") != ""
	case s.operation == OperationRevert:
		return j.CommitID("REVERT_HEAD") != ""
	case !s.appliesPatches():
		return false
	}
	// A patch that never applied stages nothing either, and must not be dropped. The
	// index remembers the versions in a settled conflict, and a patch names its own.
	ids := j.OverPaths(j.GrepCommand(j.GitDir, "-h", "-e", "^index "), []string{"rebase-apply/patch"})
	return slices.ContainsFunc(porcelain.Split(j.Read("ls-files", "-z", "--resolve-undo", "--abbrev=7"), "\x00"), func(record string) bool {
		o, stage, _, _ := parseStaged(record)
		return stage == porcelain.StageBase && strings.Contains(ids, "index "+o.ID) || stage == porcelain.StageTheirs && strings.Contains(ids, ".."+o.ID)
	})
}

// guardRewrite refuses a step that takes commits from branches, if any is protected.
func (j *job) guardRewrite(step, advice string, branches ...string) {
	aliases := j.localAliases()
	for _, branch := range branches {
		if branch != "" && j.cfg.protects(branch) {
			j.Refuse(ErrProtectedBranch, "%s would rewrite the protected branch %s; %s", step, quote(branch), advice)
		}
		j.guardAliases(branch, aliases)
	}
}

// stillToApply returns the changes of the commits or patches that are yet to come.
func (j *job) stillToApply(s snapshot) (f worktree.Footprint) {
	if s.appliesPatches() {
		headers := j.OverPaths(j.GrepCommand(j.GitDir, "-h", "-e", "^(diff --git|rename to|copy to) "), []string{"rebase-apply"})
		for _, line := range porcelain.Split(withLF(headers), "\n") {
			if name, ok := patchTarget(line); ok {
				f.Written = append(f.Written, porcelain.Change{OldPath: name, Path: name})
			}
		}
		return f
	}
	var named []string
	for _, line := range slices.Concat(s.records["rebase-merge/git-rebase-todo"], s.records["sequencer/todo"]) {
		words := strings.Fields(line) // "pick ID subject", or with an option, "fixup -C ID"
		if i := slices.IndexFunc(words[:min(len(words), 3)], porcelain.IsHash); i > 0 && !slices.Contains([]string{"#", "drop", "d"}, words[0]) {
			named = append(named, words[i])
		}
	}
	if len(named) == 0 {
		return f
	}
	ids := j.Output(git.WithInput(j.ReadCommand("rev-list", "--no-walk=unsorted", "--ignore-missing", "--stdin"), strings.Join(named, "\n")+"\n"))
	f.Written = worktree.CommitChanges(j.Session, ids)
	if s.operation == OperationRevert {
		for i, c := range f.Written {
			f.Written[i] = c.Reversed()
		}
	}
	if next, _ := cutLine(ids); next != "" {
		f.Ours = worktree.Changes(j.Session, next, "HEAD")
	}
	return f
}

func (j *job) planAbort(s snapshot) step {
	// An abort moves branch back to target, and resets the files to it.
	branch, target := j.CurrentBranch(), "HEAD"
	switch s.operation {
	case "":
		j.Refuse(ErrNoOperation, "no merge, rebase, cherry-pick, revert, am or bisect is in progress, so there is nothing to abort")
	case OperationRebase:
		branch, target = cmp.Or(s.rebased(), branch), s.record("rebase-apply/orig-head", "rebase-merge/orig-head")
	case OperationCherryPick, OperationRevert:
		target = cmp.Or(s.record("sequencer/head"), target)
	case OperationAm:
		target = "ORIG_HEAD"
	case OperationBisect:
		start := s.record("BISECT_START")
		branch, target = "", cmp.Or(j.Refs(headsPrefix + start)[headsPrefix+start], start)
	}
	if target = j.CommitID(target); target == "" {
		j.Refuse(toolbelt.ErrNotFound, "the commit at which the %s began is unknown; ask a person to end it", s.operation)
	}
	// The commits that a series has made so far, or that came after it began, would go.
	if branch != "" && j.CommitID(headsPrefix+branch) != target {
		j.guardRewrite("aborting this "+string(s.operation), "continue it, or ask a person to end it with --quit", branch)
	}

	worktree.GuardUntracked(j.Session, worktree.Footprint{Written: worktree.ResetChanges(j.Session, target), Missing: porcelain.MissingPaths(s.entries)})
	return step{
		atRisk: slices.Concat(s.entries, worktree.HiddenEdits(j.Session)),
		commands: []toolbelt.Command{
			// An abort fails on a file whose time changed and whose content did not.
			j.ChangeCommand("update-index", "-q", "--unmerged", "--refresh"),
			j.ChangeCommand(append([]string{"-c", "submodule.recurse=false"}, s.operation.abortArgs()...)...),
		},
	}
}
