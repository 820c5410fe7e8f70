package gitflow

import (
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/toolbelt/toolbelt"
	"github.com/toolbelt/toolbelt/gitflow/internal/git"
	"github.com/toolbelt/toolbelt/gitflow/internal/porcelain"
	"github.com/toolbelt/toolbelt/internal/fault"
	"github.com/toolbelt/toolbelt/internal/text"
)

// A BranchResult is a plan and, after a run, what came of it.
type BranchResult struct {
	// Plan holds the command that ran, which may be more exact than [PlanBranch]'s.
	Plan

	Outcome

	Branches   []Branch `json:"branches,omitzero"`   // after a list
	Current    string   `json:"current,omitzero"`    // after current; empty where HEAD is detached
	OldTip     string   `json:"oldTip,omitzero"`     // the commit that a delete, forced create or rebase left
	Conflicted []string `json:"conflicted,omitzero"` // the paths at which a merge or rebase stopped
	Truncated  bool     `json:"truncated,omitzero"`  // some output, branches or paths are left out

	did string // what a run that succeeded did
}

// An Outcome is what a command and its hooks printed, with the credentials in
// URLs masked.
type Outcome struct {
	ExitCode int    `json:"exitCode"` // -1 where the command did not run or finish
	Stdout   string `json:"stdout"`
	Stderr   string `json:"stderr"`
}

func outcomeOf(out toolbelt.Output) Outcome {
	return Outcome{out.ExitCode, git.Printable(out.Stdout), git.Printable(out.Stderr)}
}

var notRun = Outcome{ExitCode: -1}

// A Branch is a local branch. Ahead and Behind count commits against Upstream as
// last fetched.
type Branch struct {
	Name      string `json:"name"`
	Current   bool   `json:"current"`
	Protected bool   `json:"protected"`
	Upstream  string `json:"upstream"`
	Ahead     int    `json:"ahead"`
	Behind    int    `json:"behind"`
}

// Branch plans req and, if req.Run is set, checks the repository and runs the
// plan. Without Run it never touches the Executor. The result is of use with an
// error too: a merge or rebase that stops at conflicts fails and lists them.
func (r *Repo) Branch(ctx context.Context, req BranchRequest) (BranchResult, error) {
	result := BranchResult{Plan: Plan{Action: req.Action}, Outcome: notRun}
	d, err := newDraft(req, r.cfg)
	switch {
	case err != nil:
	case !req.Run:
		result.Plan = d.unchecked(r.cfg)
	case d.onlyReads():
		err = r.newJob(ctx).readBranches(d, &result)
	case r.cfg.ReadOnly:
		result.Plan, err = d.unchecked(r.cfg), git.ErrReadOnly
	default:
		err = r.changeBranch(ctx, d, &result)
	}
	return result, err
}

func (r *Repo) changeBranch(ctx context.Context, d *draft, result *BranchResult) error {
	done, err := r.takeTurn(ctx)
	if err != nil {
		return err
	}
	defer done()

	j := r.newJob(ctx)
	tip := j.check(d)
	if j.Err != nil {
		return j.Err
	}
	result.Plan = d.plan(r.cfg)
	out := j.Run(j.ChangeCommand(d.args()...))
	result.Outcome, result.Truncated = outcomeOf(out), out.StdoutCut || out.StderrCut
	// A failing hook can follow a step that took effect, so the tip is given either way.
	if tip != "" && d.rewrites() && d.Action != ActionPublish {
		result.OldTip = tip
		if j.Err == nil {
			result.Notes = append(result.Notes, "To get the old commits back, create a branch with base "+tip+".")
		}
	}
	if out.ExitCode > 0 && (d.Action == ActionMerge || d.Action == ActionRebase) {
		switch s := j.fresh().snapshot(); {
		case len(s.conflicted) > 0:
			result.Conflicted = porcelain.Paths(s.conflicted)
			return stoppedAt(string(d.Action), result.Conflicted)
		case string(s.operation) == string(d.Action):
			return fmt.Errorf("%w; the %s is still in progress, so continue or abort it with git_resolve", j.Err, d.Action)
		}
	}
	if i := slices.IndexFunc(remedies, func(r remedy) bool { return r.action == d.Action && strings.Contains(result.Stderr, r.complaint) }); i >= 0 && j.Err != nil {
		return fmt.Errorf("%w; %s", j.Err, remedies[i].advice)
	}
	result.did = d.describe(tip, result.Outcome)
	return j.Err
}

// A remedy is what to do about a complaint of git's, whose own advice needs a shell.
type remedy struct {
	action            Action
	complaint, advice string
}

var remedies = []remedy{
	{ActionCreate, "already exists", "switch to it, or choose another name"},
	{ActionDelete, "not fully merged", "merge it first, or call again with force true to drop its commits"},
	{ActionPublish, "(non-fast-forward)", "merge the remote branch first, or if you rewrote your own commits, call again with force true"},
	{ActionPublish, "[rejected]", "the remote branch has commits that this one lacks, so have them fetched and merge them first"},
}

// describe says what d did, given where its branch stood and what git printed.
func (d *draft) describe(tip string, out Outcome) string {
	printed := func(s string) bool { return strings.Contains(out.Stdout+out.Stderr, s) }
	switch {
	case d.Action == ActionCreate && tip != "":
		return fmt.Sprintf("reset %s to %s and switched to it", d.Branch, d.Base)
	case d.Action == ActionCreate:
		return fmt.Sprintf("created and switched to %s, from %s", d.Branch, d.Base)
	case d.Action == ActionSwitch:
		return "switched to " + d.Branch
	case d.Action == ActionMerge && printed("Already up to date"):
		return fmt.Sprintf("%s is already merged into %s, so nothing changed", d.Branch, d.into)
	case d.Action == ActionMerge && printed("\nFast-forward"):
		return fmt.Sprintf("fast-forwarded %s to %s", d.into, d.Branch)
	case d.Action == ActionMerge:
		return fmt.Sprintf("merged %s into %s", d.Branch, d.into)
	case d.Action == ActionRebase && printed(d.Branch+" is up to date."):
		return fmt.Sprintf("%s is already based on %s, and is checked out", d.Branch, d.Base)
	case d.Action == ActionRebase:
		return fmt.Sprintf("rebased %s onto %s, and left it checked out", d.Branch, d.Base)
	case d.Action == ActionDelete:
		return fmt.Sprintf("deleted %s, which was at %s", d.Branch, tip)
	case printed("Everything up-to-date"):
		return fmt.Sprintf("%s is already up to date on %s", d.Branch, d.Remote)
	}
	return fmt.Sprintf("pushed %s to %s", d.Branch, d.Remote)
}

func stoppedAt(operation string, paths []string) error {
	return fault.New(toolbelt.ErrCommandFailed, "the %s stopped at conflicts in %s; see them with git_conflicts, then resolve and continue, or abort, with git_resolve", operation, quoteSome(paths))
}

// listFormat uses lstrip because refname:short gives heads/main beside a tag main.
const listFormat = "%(HEAD)%09%(refname:lstrip=2)%09%(upstream:lstrip=2)%09%(upstream:track,nobracket)"

func (j *job) readBranches(d *draft, result *BranchResult) error {
	result.Plan = d.plan(j.cfg)
	out := j.Run(j.ReadCommand(d.args()...))
	result.Outcome = outcomeOf(out)
	if out.StdoutCut {
		j.Refuse(toolbelt.ErrTooLarge, "the list of branches is over the limit of 16 MiB; give a narrower glob")
	}
	if j.Err != nil {
		return j.Err
	}
	if d.Action == ActionCurrent {
		result.Current = strings.TrimSuffix(string(out.Stdout), "\n")
		if result.did = "on branch " + result.Current; result.Current == "" {
			result.did = "no branch is checked out: HEAD is detached"
		}
		return nil
	}
	result.Branches = []Branch{}
	for _, line := range porcelain.Split(string(out.Stdout), "\n") {
		fields := strings.Split(line, "\t")
		if len(fields) != 4 || strings.Contains(fields[1], " ") { // a detached HEAD has a row too
			continue
		}
		b := Branch{Name: fields[1], Current: fields[0] == "*", Protected: j.cfg.protects(fields[1]), Upstream: fields[2]}
		for track := range strings.SplitSeq(fields[3], ", ") {
			switch side, count, _ := strings.Cut(track, " "); side {
			case "ahead":
				b.Ahead, _ = strconv.Atoi(count)
			case "behind":
				b.Behind, _ = strconv.Atoi(count)
			}
		}
		result.Branches = append(result.Branches, b)
	}
	result.did = "found " + text.Count(len(result.Branches), "branch", "branches")
	return nil
}
