package gitflow

import (
	"context"

	"github.com/toolbelt/toolbelt"
	"github.com/toolbelt/toolbelt/gitflow/internal/git"
	"github.com/toolbelt/toolbelt/gitflow/internal/policy"
	"github.com/toolbelt/toolbelt/gitflow/internal/tag"
)

// A TagRequest asks for an annotated tag.
type TagRequest struct {
	Name    string `json:"name" jsonschema:"The tag's name, such as git_log's nextVersion"`
	At      string `json:"at,omitzero" jsonschema:"The branch, tag or commit to tag. Default HEAD"`
	Message string `json:"message,omitzero" jsonschema:"Kept as written, such as release notes. Default: the name"`
	Remote  string `json:"remote,omitzero" jsonschema:"Where to push it, such as origin. Default: no push"`
	Run     bool   `json:"run,omitzero" jsonschema:"Default false: only check"`
}

// A TagResult says what a call did. Where a tag was already in place, neither Created
// nor Pushed is set.
type TagResult struct {
	Commit  string `json:"commit,omitzero"`  // where the tag stands, or would
	Created bool   `json:"created,omitzero"` // this call added the tag here
	Pushed  bool   `json:"pushed,omitzero"`  // this call added it to the remote
}

// Tag checks req and, if req.Run is set, makes the tag and pushes it to req.Remote, if
// any. It never moves or deletes a tag: one at another commit, here or on the remote, is
// [ErrTagExists], and one at the same commit is left as it is, so a call can be repeated.
// A commit that no branch of the remote holds is [ErrUnpublished].
func (r *Repo) Tag(ctx context.Context, req TagRequest) (TagResult, error) {
	result, _, err := r.tag(ctx, req)
	return result, err
}

// tag is Tag, and also says what a call that succeeded did.
func (r *Repo) tag(ctx context.Context, req TagRequest) (TagResult, string, error) {
	err := tag.Request(req).Validate()
	if err != nil {
		return TagResult{}, "", err
	}
	if req.Run && r.cfg.ReadOnly {
		return TagResult{}, "", git.ErrReadOnly
	}

	// A host that allows no changes has promised that this tool reaches no other machine.
	options := tag.Options{Offline: r.cfg.ReadOnly, WillAsk: r.cfg.Approve != nil}
	var plan tag.Plan
	var result tag.Result
	err = r.perform(ctx, func(g *policy.Guard) proposal {
		plan = tag.Check(g.Session, tag.Request(req), options)
		result = tag.Result{}
		if g.Err != nil {
			return proposal{}
		}
		result.Commit = plan.Commit
		if !req.Run || plan.IsDone() {
			return proposal{}
		}
		return proposal{
			change: toolbelt.Change{Tool: "git_tag", Summary: plan.Question()},
			basis:  plan.Basis(),
			apply:  func() { result = tag.Apply(g.Session, plan) },
		}
	})
	if !req.Run && !plan.IsDone() {
		return TagResult(result), planned("tag"), err
	}
	return TagResult(result), plan.Summary(result), err
}
