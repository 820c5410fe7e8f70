package gitflow

import (
	"context"
	"fmt"
	"strings"

	"github.com/toolbelt/toolbelt"
	"github.com/toolbelt/toolbelt/gitflow/internal/git"
	"github.com/toolbelt/toolbelt/gitflow/internal/worktree"
)

// A BranchResult is a plan and, after a run, what came of it.
type BranchResult struct {
	// Plan holds the command that ran, which may be more exact than [PlanBranch]'s, and
	// got in its environment every guard that a setting can express.
	Plan

	Outcome

	Branches   []Branch `json:"branches,omitzero"`   // after a list
	Current    string   `json:"current,omitzero"`    // after current; empty where HEAD is detached
	OldTip     string   `json:"oldTip,omitzero"`     // the commit that a delete, forced create or rebase left
	Conflicted []string `json:"conflicted,omitzero"` // the paths at which the step stopped

	Moved   []string `json:"moved,omitzero"`   // the remote branches that a fetch added or moved
	Pruned  []string `json:"pruned,omitzero"`  // those that it dropped, where git is set to prune
	NewTags []string `json:"newTags,omitzero"` // the tags that it added

	// Saved is a commit that holds what left the work tree: the files of a failed step that
	// were put back, or edits that a hook put aside. [Repo.Restore] reads it.
	Saved string `json:"saved,omitzero"`

	Truncated bool `json:"truncated,omitzero"` // some output, branches or paths are left out
}

// An Outcome is what a command and its hooks printed, without git's hints and with
// secrets hidden.
type Outcome struct {
	ExitCode int    `json:"exitCode"` // -1 where the command did not run or finish
	Stdout   string `json:"stdout"`
	Stderr   string `json:"stderr"`
}

func outcomeOf(out toolbelt.Output) Outcome {
	return Outcome{ExitCode: out.ExitCode, Stdout: git.Printable(out.Stdout), Stderr: git.Printable(out.Stderr)}
}

var notRun = Outcome{ExitCode: -1}

// Branch plans req and, if req.Run is set, checks the repository and runs the plan.
// Without Run it never touches the Executor. The result is of use with an error too: a
// merge, rebase, cherry-pick or revert that stops at conflicts fails and lists them.
//
// Where ctx or the timeout stops git halfway through the files, Branch puts them back
// before it returns. A stopped rebase stays in progress, for [Repo.Resolve] to abort.
func (r *Repo) Branch(ctx context.Context, req BranchRequest) (BranchResult, error) {
	result, _, err := r.branch(ctx, req)
	return result, err
}

// branch is Branch, and also says what a call that succeeded did.
func (r *Repo) branch(ctx context.Context, req BranchRequest) (result BranchResult, summary string, err error) {
	result = BranchResult{Plan: Plan{Action: req.Action}, Outcome: notRun}
	err = req.validate(r.cfg)
	if err != nil {
		return result, "", err
	}
	if !req.Run {
		result.Plan = uncheckedPlan(req, r.cfg)
		return result, planned(req.Action), nil
	}

	newRun := func(j *job) *branchRun {
		return &branchRun{job: j, req: req, draft: newDraft(req, r.cfg), result: &result}
	}
	if req.Action == ActionList || req.Action == ActionCurrent {
		run := newRun(r.newJob(ctx))
		summary = run.read()
		return result, summary, run.Err
	}
	if r.cfg.ReadOnly {
		result.Plan = uncheckedPlan(req, r.cfg)
		return result, "", git.ErrReadOnly
	}
	err = r.perform(ctx, func(j *job) proposal {
		run := newRun(j)
		step := run.check()
		return proposal{
			change: toolbelt.Change{Tool: "git_branch_plan", Summary: step.question, Destructive: req.rewrites()},
			basis:  strings.Join(run.draft.args(), " ") + " " + step.basis,
			isNoOp: step.isNoOp,
			apply:  func() { summary = run.apply(step) },
		}
	})
	return result, summary, err
}

// A branchRun is one pass through the checks of a [BranchRequest], and then its command.
type branchRun struct {
	*job
	req    BranchRequest
	draft  *draft
	result *BranchResult
}

// A branchStep is what the checks of one action found.
type branchStep struct {
	question string // for Config.Approve
	basis    string // the commits that the question is about
	isNoOp   bool   // git will find nothing to do

	oldTip string      // of a branch that loses commits
	files  *fileChange // nil where the step leaves the work tree alone

	// describe says what the step did. It goes by commit ids and machine formats, since
	// a hook can print anything.
	describe func(after *job, out toolbelt.Output) string

	// explain, if set, returns the error for a command that exited with a failure, given
	// git's own. It returns nil where the step did its work all the same.
	explain func(after *job, out toolbelt.Output, failure error) error
}

// check makes the read-only checks that the request needs, and makes the draft exact.
func (b *branchRun) check() branchStep {
	switch b.req.Action {
	case ActionCreate:
		return b.checkCreate()
	case ActionSwitch:
		return b.checkSwitch()
	case ActionMerge:
		return b.checkMerge()
	case ActionRebase:
		return b.checkRebase()
	case ActionDelete:
		return b.checkDelete()
	case ActionPublish:
		return b.checkPublish()
	case ActionFetch:
		return b.checkFetch()
	}
	return b.checkPick()
}

// apply runs the command, and returns what it did unless the job has failed.
func (b *branchRun) apply(step branchStep) (summary string) {
	var saved string
	if step.files != nil && step.files.runsCommitHooks {
		saved = worktree.Save(b.Session, step.files.edits)
	}
	if b.Err != nil {
		return ""
	}
	args, settings := b.draft.forRun()
	b.result.Plan = newPlan(b.req.Action, b.cfg, args, b.draft.notes)
	command := git.WithSettings(b.ChangeCommand(args...), settings)
	command.KeepEnd = true // git's verdict follows what the hooks print
	out := b.Run(command)
	b.result.Outcome = outcomeOf(out)
	b.result.Truncated = out.StdoutCut || out.StderrCut
	// A failing hook can follow a step that took effect, so the tip is given either way.
	b.result.OldTip = step.oldTip

	// What has been done must be told, or put in order, even if the call has been ended.
	after := b.detached()
	if b.Err != nil && step.files != nil {
		b.Err = b.afterFailure(after, *step.files, out)
	}
	if saved != "" {
		b.reportLostEdits(step.files.edits, saved)
	}
	if b.Err != nil && out.ExitCode > 0 && step.explain != nil {
		b.Err = step.explain(b.fresh(), out, b.Err)
	}
	if b.Err != nil {
		return ""
	}
	summary = step.describe(after, out)
	if after.Err != nil {
		b.Fail(fmt.Errorf("the %s step ran, but its result could not be read: %w", b.req.Action, after.Err))
	}
	return summary
}

// noteOldTip says how to get back the commits that a branch has lost.
func (b *branchRun) noteOldTip() {
	b.result.Notes = append(b.result.Notes, "To undo, create a branch with oldTip as base.")
}

// advise adds to a failure what to do about it.
func advise(failure error, advice string) error {
	return fmt.Errorf("%w; %s", failure, advice)
}

// shortID abbreviates a commit id for a message.
func shortID(id string) string { return id[:min(len(id), 12)] }
