package gitflow

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/toolbelt/toolbelt"
	"github.com/toolbelt/toolbelt/gitflow/internal/pathspec"
	"github.com/toolbelt/toolbelt/gitflow/internal/porcelain"
	"github.com/toolbelt/toolbelt/gitflow/internal/vet"
	"github.com/toolbelt/toolbelt/internal/fault"
	"github.com/toolbelt/toolbelt/internal/text"
)

// A CommitRequest describes a commit to the current branch.
type CommitRequest struct {
	// Message is kept as written. Only an amend may leave it empty, to keep the old one.
	Message string `json:"message,omitzero" jsonschema:"Needed, except to amend and keep the old one"`

	// Paths are files or folders to commit as they are on disk, and "." is all. Other
	// staged work stays staged. None means what is staged.
	Paths []string `json:"paths,omitzero" jsonschema:"Files or folders as they are on disk, new ones too, and both names of a rename; . is all. Default: what is staged"`

	// Amend replaces the last commit.
	Amend bool `json:"amend,omitzero" jsonschema:"Replace the last commit with one that also has these changes"`

	// Run makes the commit. Without it, only the checks are made.
	Run bool `json:"run,omitzero" jsonschema:"Default false: only check"`
}

// A CommitResult tells of a commit that was made, or could be.
type CommitResult struct {
	Commit string   `json:"commit,omitzero"` // empty unless one was made
	Branch string   `json:"branch,omitzero"`
	Files  int      `json:"files,omitzero"` // how many the commit changes; in a plan, how many it takes in
	Notes  []string `json:"notes,omitempty"`
}

// Commit commits to the current branch, with the repository's hooks. It refuses to add
// a secret or a conflict marker, and adds no ignored file. Where it fails, the index is
// as it was, so the same request can be made again.
func (r *Repo) Commit(ctx context.Context, req CommitRequest) (CommitResult, error) {
	paths, err := pathSet(req.Paths)
	if err == nil {
		err = req.check()
	}
	if err != nil {
		return CommitResult{}, err
	}

	var result CommitResult
	err = r.perform(ctx, func(j *job) proposal {
		plan := j.planCommit(req, paths)
		result = CommitResult{Branch: plan.branch, Files: plan.files, Notes: plan.notes}
		if !req.Run {
			return proposal{}
		}
		return proposal{
			change: toolbelt.Change{Tool: "git_commit", Summary: plan.summary(), Destructive: req.Amend},
			basis:  plan.head + "\x00" + strings.Join(plan.paths(), "\x00"),
			apply:  func() { j.makeCommit(plan, &result) },
		}
	})
	if err != nil {
		return CommitResult{}, err
	}
	return result, nil
}

func (req CommitRequest) check() error {
	switch {
	case strings.TrimSpace(req.Message) == "" && (req.Message != "" || !req.Amend):
		return invalid("message is empty; say what the commit does")
	case strings.ContainsRune(req.Message, 0):
		return invalid("message holds a NUL, which git cannot keep; take it out")
	case vet.SecretLine(req.Message, "") > 0:
		return fault.New(ErrWouldLeak, "message holds a private key or a provider's token; take it out")
	}
	return nil
}

// A commitPlan is a commit that has passed its checks.
type commitPlan struct {
	CommitRequest
	head, branch string

	tracked   []porcelain.Entry // the changes to take
	untracked []string          // and the files to add
	files     int               // how many of these differ from HEAD

	uncommitted []porcelain.Entry // all changes to tracked files, taken or not
	notes       []string
}

// fromDisk reports whether the commit takes files from the disk, and not the index.
func (p commitPlan) fromDisk() bool { return len(p.Paths) > 0 }

func (p commitPlan) paths() []string { return append(porcelain.Paths(p.tracked), p.untracked...) }

// readFromDisk returns the paths whose content is not yet in the index.
func (p commitPlan) readFromDisk() []string {
	if !p.fromDisk() {
		return nil
	}
	edited := porcelain.Filter(p.tracked, func(e porcelain.Entry) bool {
		return e.Unstaged() && e.DiskMode != porcelain.ModeAbsent
	})
	return append(porcelain.Paths(edited), p.untracked...)
}

func (p commitPlan) summary() string {
	what := "no file"
	if paths := p.paths(); len(paths) > 0 {
		what = quoteSome(paths)
	}
	subject, _, _ := strings.Cut(p.Message, "\n")
	switch {
	case !p.Amend:
		return fmt.Sprintf("Commit %s to %s as %s.", what, p.branch, text.Quote(subject))
	case p.Message == "":
		return fmt.Sprintf("Amend the last commit of %s with %s.", p.branch, what)
	}
	return fmt.Sprintf("Amend the last commit of %s with %s, as %s.", p.branch, what, text.Quote(subject))
}

func (j *job) planCommit(req CommitRequest, paths pathspec.Set) commitPlan {
	j.EnterWorkTree()
	plan := commitPlan{CommitRequest: req}
	untrackedFiles := "--untracked-files=no"
	if plan.fromDisk() {
		untrackedFiles = "--untracked-files=all"
	}
	status := j.readStatus(pathspec.Of(pathspec.All),
		untrackedFiles, "--no-ahead-behind", "--no-renames", "--ignore-submodules=dirty")
	plan.head, plan.branch, plan.uncommitted = status.Head, status.Branch, status.Entries
	j.guardCommitPlace(plan)

	plan.choose(status, paths)
	if ignored := j.guardKnown(paths, statusPaths(status)); len(ignored) > 0 {
		j.Refuse(toolbelt.ErrInvalidArguments,
			"git ignores %s, and an ignored file is never added; leave it out of paths", quoteSome(ignored))
	}
	plan.files = j.countChanged(plan)
	if plan.files == 0 && (!req.Amend || req.Message == "") {
		j.refuseEmpty(plan)
	}
	j.guardContent(plan)
	if slices.ContainsFunc(plan.tracked, porcelain.Entry.Staged) {
		plan.notes = append(plan.notes, j.noteSplitRenames(paths, plan.head)...)
	}
	return plan
}

// guardCommitPlace refuses a commit where HEAD stands.
func (j *job) guardCommitPlace(plan commitPlan) {
	operation := j.operation()
	conflicted := porcelain.Paths(porcelain.Conflicted(plan.uncommitted))
	switch {
	case operation != "":
		j.Refuse(ErrUnfinished, "git %s is in progress; continue or abort it with git_resolve", operation)
	case len(conflicted) > 0:
		j.Refuse(ErrUnfinished, "conflicts remain in %s; settle them with git_resolve", quoteSome(conflicted))
	case plan.branch == "":
		j.Refuse(ErrInvalidBranch,
			"HEAD is detached, so no branch would keep the commit; create one with git_branch_plan, with base %.12s",
			plan.head)
	case plan.Amend && plan.head == "":
		j.Refuse(toolbelt.ErrNotFound, "%s has no commit to amend; call again without amend", quote(plan.branch))
	}
	j.guardLocked(plan.branch)
	if !plan.Amend || j.Err != nil {
		return
	}
	if holder := j.protectedHolder(plan.head); holder != "" {
		j.Refuse(ErrProtectedBranch,
			"the protected branch %s holds the last commit; call again without amend to make a new one", quote(holder))
	}
}

// choose picks from status what the commit takes.
func (p *commitPlan) choose(status porcelain.Status, paths pathspec.Set) {
	if !p.fromDisk() {
		p.tracked = porcelain.Filter(status.Entries, porcelain.Entry.Staged)
		return
	}
	p.tracked = porcelain.Filter(status.Entries, func(e porcelain.Entry) bool { return paths.Holds(e.Path) })
	var repositories []string
	for _, name := range status.Untracked {
		switch {
		case !paths.Holds(name):
		case strings.HasSuffix(name, "/"): // git would add a link to a commit that nobody can fetch
			repositories = append(repositories, name)
		default:
			p.untracked = append(p.untracked, name)
		}
	}
	if len(repositories) > 0 {
		p.notes = append(p.notes, "Left out, as a repository of its own: "+quoteSome(repositories)+".")
	}
}

// countChanged returns how many of the plan's paths differ from HEAD. A file that is
// changed in the index may be changed back on disk.
func (j *job) countChanged(plan commitPlan) int {
	if !plan.fromDisk() {
		return len(plan.tracked)
	}
	changed := pathspec.Of(plan.paths()...)
	untracked := pathspec.Of(plan.untracked...)
	inHead := map[string]string{}
	for _, e := range plan.tracked {
		switch {
		case e.Head.Mode == porcelain.ModeAbsent && e.DiskMode == porcelain.ModeAbsent:
			delete(changed, e.Path)
		case e.Staged() && e.Head.Mode.IsRegular() && (e.Unstaged() && e.DiskMode == e.Head.Mode || untracked[e.Path]):
			inHead[e.Path] = e.Head.ID
		}
	}
	for name, id := range j.regularIDs(slices.Sorted(maps.Keys(inHead))) {
		if id == inHead[name] {
			delete(changed, name)
		}
	}
	return len(changed)
}

func (j *job) refuseEmpty(plan commitPlan) {
	if plan.fromDisk() {
		j.Refuse(ErrNothingToCommit, "nothing in paths differs from HEAD; git_status shows what does")
		return
	}
	j.Refuse(ErrNothingToCommit, "nothing is staged; give paths, or . for all changes")
}
