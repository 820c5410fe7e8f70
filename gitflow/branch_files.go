package gitflow

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/toolbelt/toolbelt"
	"github.com/toolbelt/toolbelt/gitflow/internal/git"
	"github.com/toolbelt/toolbelt/gitflow/internal/operation"
	"github.com/toolbelt/toolbelt/gitflow/internal/porcelain"
	"github.com/toolbelt/toolbelt/gitflow/internal/worktree"
	"github.com/toolbelt/toolbelt/internal/fault"
	"github.com/toolbelt/toolbelt/internal/text"
)

const clearEditsFirst = "commit them with git_commit, or put them aside with git_restore, which saves them"

// A fileChange is where a step that writes the work tree starts from, and what it writes.
type fileChange struct {
	branch string // empty where HEAD is detached
	head   string // empty before the first commit
	edits  []porcelain.Entry

	footprint worktree.Footprint

	// runsCommitHooks means that the edits are saved first. Such hooks often put
	// unstaged edits aside, and one that is stopped never puts them back.
	runsCommitHooks bool
}

func (b *branchRun) beginFileChange() *fileChange {
	edits := b.enterIdle()
	return &fileChange{branch: b.CurrentBranch(), head: b.CommitID("HEAD"), edits: edits}
}

// place names the current branch in a message.
func (f *fileChange) place() string { return cmp.Or(f.branch, "the detached HEAD") }

// blameEdits adds advice to the failure of a switch, if edits are in its way.
func (f *fileChange) blameEdits(failure error) error {
	written := map[string]bool{}
	for _, c := range f.footprint.Written {
		written[c.Path] = true
	}
	if slices.ContainsFunc(f.edits, func(e porcelain.Entry) bool { return written[e.Path] }) {
		return advise(failure, clearEditsFirst)
	}
	return failure
}

// afterFailure looks at what a step that failed has left, puts in order what no tool
// could go on from, and returns the error to report. That is nil for an empty pick.
func (b *branchRun) afterFailure(after *job, files fileChange, out toolbelt.Output) error {
	stop, wasStopped := errors.AsType[*git.StopError](b.Err)
	if wasStopped {
		return b.afterStop(after, files, stop.Cause)
	}
	if out.ExitCode < 0 { // the Executor did not run it
		return b.Err
	}

	entries := worktree.Status(after.Session)
	inProgress := operation.Read(after.Session).Kind
	b.result.Conflicted = porcelain.Paths(porcelain.Conflicted(entries))
	switch {
	case after.Err != nil:
		return b.Err
	case len(b.result.Conflicted) > 0:
		return stoppedAt(string(b.req.Action), b.result.Conflicted)
	case b.cameOutEmpty(out, entries):
		b.forgetOperation(after)
		return after.Err
	case string(inProgress) == string(b.req.Action):
		return advise(b.Err, "the "+string(inProgress)+" is still in progress, so continue or abort it with git_resolve")
	case files.headMoved(after):
		return advise(b.Err, "the step took effect all the same")
	}
	// A filter that fails, or a full disk, ends git halfway too.
	return b.undo(after, files, b.Err)
}

// afterStop is afterFailure for a command that was ended at an unknown point.
func (b *branchRun) afterStop(after *job, files fileChange, cause error) error {
	if operation.Read(after.Session).Kind == operation.Rebase {
		return advise(cause, "the rebase is half done and no commit is lost: abort it with git_resolve first")
	}
	b.forgetOperation(after)
	// Git moves HEAD last.
	if files.headMoved(after) && after.Err == nil {
		return advise(cause, "the step had already taken effect, so look with git_status before going on")
	}
	return b.undo(after, files, cause)
}

// headMoved reports whether HEAD is no longer where the step found it.
func (f *fileChange) headMoved(after *job) bool {
	return after.CurrentBranch() != f.branch || after.CommitID("HEAD") != f.head
}

// forgetOperation drops git's record of the merge, pick or revert that the step began.
func (b *branchRun) forgetOperation(after *job) {
	if slices.Contains([]Action{ActionMerge, ActionCherryPick, ActionRevert}, b.req.Action) {
		after.Run(after.ChangeCommand(string(b.req.Action), "--quit"))
	}
}

// undo takes back the files that the step wrote, and adds to failure how that went.
func (b *branchRun) undo(after *job, files fileChange, failure error) error {
	undone := worktree.Undo(after.Session, files.footprint, files.edits)
	b.result.Saved = undone.Saved
	switch {
	case len(undone.Missing) > 0:
		return advise(failure, fmt.Sprintf(
			"the step was undone, but %s may not be written back yet: git_restore does that",
			quoteSome(undone.Missing)))
	case after.Err != nil:
		return advise(failure, fmt.Sprintf(
			"the work tree may be half changed and could not be put back (%v), so look with git_status", after.Err))
	case undone.Saved != "":
		return advise(failure, "the files that it had written are as they were again")
	}
	return failure
}

// reportLostEdits says how to get back the edits that a hook put aside and never put back.
func (b *branchRun) reportLostEdits(edits []porcelain.Entry, saved string) {
	after := b.Detached()
	stillEdited := map[string]bool{}
	for _, e := range worktree.Status(after) {
		stillEdited[e.Path] = true
	}
	gone := porcelain.Paths(porcelain.Filter(edits, func(e porcelain.Entry) bool {
		return e.DiskMode != porcelain.ModeAbsent && !stillEdited[e.Path]
	}))
	if len(gone) == 0 || after.Err != nil {
		return
	}
	b.result.Saved = saved
	advice := fmt.Sprintf("the uncommitted edits to %s out of the work tree: git_restore from %s puts them back",
		quoteSome(gone), saved)
	if b.Err != nil {
		b.Err = advise(b.Err, "a hook took "+advice)
	} else {
		b.result.Notes = append(b.result.Notes, "A hook took "+advice+".")
	}
}

func stoppedAt(operation string, paths []string) error {
	return fault.New(toolbelt.ErrCommandFailed,
		"the %s stopped at conflicts in %s; see them with git_conflicts, then settle or abort with git_resolve",
		operation, text.Count(len(paths), "file", "files"))
}
