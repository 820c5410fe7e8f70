package gitflow

import (
	"cmp"
	"context"
	"fmt"

	"github.com/toolbelt/toolbelt"
	"github.com/toolbelt/toolbelt/internal/jsontool"
)

// branchTools returns git_branch_plan.
func (r *Repo) branchTools() []toolbelt.Tool {
	const code = toolbelt.ErrInvalidArguments
	budget, readOnly := r.cfg.MaxResultBytes, r.cfg.ReadOnly
	return []toolbelt.Tool{
		jsontool.New(jsontool.Spec[branchPayload]{
			Name: "git_branch_plan",
			Description: "Plans one git branch action as a validated command, and runs it if run is true. " +
				"Use it to list, create, switch, merge, rebase, delete or publish branches. " +
				"It never deletes or rewrites a protected branch or loses an uncommitted or ignored file, even with force.",
			ReadOnly: readOnly, Destructive: !readOnly, OpenWorld: !readOnly,
			Enums: []jsontool.Enum{jsontool.EnumOf(code, actions...)}, Budget: budget, Blank: jsontool.Always(branchPayload{BranchResult: BranchResult{Outcome: notRun}}),
		}, r.branchTool),
	}
}

type branchPayload struct {
	BranchResult
	Errors       []string `json:"errors"`
	RunRequested bool     `json:"run_requested"`
}

func (r *Repo) branchTool(ctx context.Context, req BranchRequest) jsontool.Reply[branchPayload] {
	result, err := r.Branch(ctx, req)
	all := branchPayload{BranchResult: result, RunRequested: req.Run}
	if err != nil {
		all.Errors = []string{err.Error()}
	}
	said := message(cmp.Or(result.did, planned(req.Action)), err)
	if clipped, cut := result.clip(r.cfg.MaxResultBytes); cut {
		all.Outcome, all.Truncated, said = clipped, true, said+"; only the end of git's output is shown"
	}
	items := len(result.Branches) + len(result.Conflicted) // one of them is empty
	return jsontool.Reply[branchPayload]{
		Payload: all, Message: said, Err: err, Items: items,
		Keep: func(n int) jsontool.Reply[branchPayload] {
			cut, rest := all, "git_conflicts has the rest"
			if cut.Truncated = true; len(cut.Branches) > 0 {
				cut.Branches, rest = cut.Branches[:n], "give a glob in branch for the rest"
			} else {
				cut.Conflicted = cut.Conflicted[:n]
			}
			return jsontool.Reply[branchPayload]{Payload: cut, Message: fmt.Sprintf("%s; %d of %d are listed, so %s", said, n, items, rest)}
		},
	}
}
