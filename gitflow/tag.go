package gitflow

import (
	"cmp"
	"context"
	"fmt"
	"strings"

	"github.com/toolbelt/toolbelt"
	"github.com/toolbelt/toolbelt/gitflow/internal/git"
	"github.com/toolbelt/toolbelt/gitflow/internal/porcelain"
	"github.com/toolbelt/toolbelt/gitflow/internal/vet"
	"github.com/toolbelt/toolbelt/internal/fault"
	"github.com/toolbelt/toolbelt/internal/secret"
	"github.com/toolbelt/toolbelt/internal/text"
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

// tag also returns what its checks found left to do.
func (r *Repo) tag(ctx context.Context, req TagRequest) (result TagResult, step tagStep, err error) {
	err = req.validate()
	if err != nil {
		return result, step, err
	}
	if req.Run && r.cfg.ReadOnly {
		return result, step, git.ErrReadOnly
	}
	err = r.perform(ctx, func(j *job) proposal {
		step = j.checkTag(req)
		result = TagResult{}
		if j.Err != nil {
			return proposal{}
		}
		result.Commit = step.commit
		if !req.Run || step.isDone() {
			return proposal{}
		}
		return proposal{
			change: toolbelt.Change{Tool: "git_tag", Summary: step.question()},
			basis:  fmt.Sprint(step.commit, step.remote.addresses),
			apply:  func() { j.applyTag(step, &result) },
		}
	})
	return result, step, err
}

func (req TagRequest) validate() error {
	const shortestID = 40
	rule := brokenRule(req.Name)
	switch {
	case req.Name == "":
		return invalid("name is missing; give the tag's name, such as the nextVersion of git_log")
	case rule != "":
		return invalid("%s is not a valid tag name: %s", quote(req.Name), rule)
	case checkName("name", req.Name) != nil, len(req.Name) >= shortestID && porcelain.IsHash(req.Name):
		return invalid("git could take %s for another ref or a commit; give a short name, such as v1.2.0",
			quote(req.Name))
	case strings.Contains(req.Message, "\x00"):
		return invalid("message holds a NUL; give plain text")
	case vet.SecretLine(req.Message, "") > 0:
		return fault.New(ErrWouldLeak, "message holds a private key or a provider's token; call again without it")
	case req.Remote != "":
		return checkRemoteName(req.Remote)
	}
	return nil
}

// A tagStep is a request that has passed its checks.
type tagStep struct {
	TagRequest
	commit  string
	subject string // of the commit
	isHere  bool   // the tag stands at commit already
	remote  tagRemote
}

func (s tagStep) ref() string     { return tagsPrefix + s.Name }
func (s tagStep) needsPush() bool { return s.Remote != "" && s.remote.lacksTag }
func (s tagStep) isDone() bool    { return s.isHere && !s.needsPush() }

// question is the sentence that a person approves.
func (s tagStep) question() string {
	at := fmt.Sprintf("commit %.12s (%s)", s.commit, text.Quote(secret.Hide(s.subject, secret.Shapes)))
	switch {
	case s.isHere:
		return fmt.Sprintf("Push the tag %s, at %s, to %s.", s.Name, at, s.Remote)
	case s.needsPush():
		return fmt.Sprintf("Tag %s as %s, and push the tag to %s.", at, s.Name, s.Remote)
	}
	return fmt.Sprintf("Tag %s as %s.", at, s.Name)
}

// summary says what a call that succeeded did.
func (s tagStep) summary(result TagResult) string {
	switch {
	case s.isDone() && s.Remote != "":
		return fmt.Sprintf("%s is already at that commit, here and on %s", s.Name, s.Remote)
	case s.isDone():
		return s.Name + " is already at that commit"
	case !s.Run:
		return planned("tag")
	case result.Created && result.Pushed:
		return fmt.Sprintf("tagged %s and pushed it to %s", s.Name, s.Remote)
	case result.Pushed:
		return fmt.Sprintf("pushed the existing tag %s to %s", s.Name, s.Remote)
	case s.Remote != "":
		return fmt.Sprintf("fetched %s, which %s already had at that commit", s.Name, s.Remote)
	}
	return fmt.Sprintf("tagged %s; to push it, call again with remote", s.Name)
}

func (j *job) checkTag(req TagRequest) tagStep {
	step := tagStep{TagRequest: req, commit: j.lookUpRevision("at", cmp.Or(req.At, "HEAD")).id}
	j.guardBranchName(req.Name)
	// Git would write through a symbolic ref, and so make a branch.
	if target := j.SymbolicTarget(step.ref()); target != "" {
		j.Refuse(ErrTagExists, "%s is a symbolic ref to %s; choose another name", quote(req.Name), quote(target))
	}
	for ref, object := range j.Refs("--ignore-case", step.ref()) {
		step.isHere = ref == step.ref() && j.CommitID(object) == step.commit
		if !step.isHere {
			j.Refuse(ErrTagExists, "the tag %s exists at another commit or spelling, and is never moved; "+
				"choose another name, such as the nextVersion of git_log", quote(strings.TrimPrefix(ref, tagsPrefix)))
		}
	}
	// A host that allows no changes has promised that this tool reaches no other machine.
	step.remote.lacksTag = true
	if req.Remote != "" && !j.cfg.ReadOnly {
		step.remote = j.checkTagRemote(step)
	}
	if j.cfg.Approve != nil {
		described := j.Read("rev-list", "--max-count=1", "--encoding=UTF-8", "--format=%s", step.commit, "--")
		_, step.subject, _ = strings.Cut(strings.TrimSpace(described), "\n")
	}
	return step
}

// guardBranchName refuses a tag that would hide a branch, since git prefers the tag.
func (j *job) guardBranchName(name string) {
	for ref := range j.Refs("--ignore-case", headsPrefix+name, remotesPrefix+name, remotesPrefix+"*/"+name) {
		// A pattern also matches the refs below it, such as release/1.0 for release.
		if strings.HasSuffix(porcelain.FoldCase(ref), "/"+porcelain.FoldCase(name)) {
			j.refuseBranchName(name)
		}
	}
}

func (j *job) refuseBranchName(name string) {
	j.Refuse(toolbelt.ErrInvalidArguments,
		"%s is a branch's name, which a tag would hide; choose another, and give the branch as at", quote(name))
}

func (j *job) applyTag(step tagStep, result *TagResult) {
	j.confirmPublished(step)
	if !step.isHere {
		j.createTag(step)
		result.Created = j.Err == nil
	}
	if j.Err != nil || !step.needsPush() {
		return
	}
	j.pushTag(step)
	result.Pushed = j.Err == nil
	if j.Err != nil {
		j.Err = fmt.Errorf("%w; the tag stays here, so call git_tag again to push it", j.Err)
	}
}

func (j *job) createTag(step tagStep) {
	// A second tag object of the same name would make every later fetch of tags fail.
	if step.remote.addressWithTag != nil {
		j.fetchOnly(*step.remote.addressWithTag, step.ref()+":"+step.ref())
		return
	}
	// Without verbatim, git drops the headings of release notes as comments.
	tag := j.ChangeCommand("tag", "--annotate", "--cleanup=verbatim", "--file=-", "--", step.Name, step.commit)
	tagMessage := step.Message
	if strings.TrimSpace(tagMessage) == "" {
		tagMessage = step.Name
	}
	// A signature must start on a line of its own.
	out := j.Run(git.WithInput(tag, strings.TrimSuffix(tagMessage, "\n")+"\n"))
	if j.Err != nil && lacksIdentity(out) {
		j.Err = errNoIdentity
	}
}
