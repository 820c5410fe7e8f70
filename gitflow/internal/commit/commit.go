// Package commit does the work of git_commit. It chooses the files, refuses secrets and
// conflict markers, commits from an index of its own, and undoes what a failing hook did.
package commit

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/toolbelt/toolbelt"
	"github.com/toolbelt/toolbelt/gitflow/internal/compare"
	"github.com/toolbelt/toolbelt/gitflow/internal/content"
	"github.com/toolbelt/toolbelt/gitflow/internal/git"
	"github.com/toolbelt/toolbelt/gitflow/internal/operation"
	"github.com/toolbelt/toolbelt/gitflow/internal/pathspec"
	"github.com/toolbelt/toolbelt/gitflow/internal/policy"
	"github.com/toolbelt/toolbelt/gitflow/internal/porcelain"
	"github.com/toolbelt/toolbelt/gitflow/internal/refusal"
	"github.com/toolbelt/toolbelt/gitflow/internal/worktree"
	"github.com/toolbelt/toolbelt/internal/text"
)

// A Request converts from a gitflow.CommitRequest.
type Request struct {
	Message string
	Paths   []string
	Amend   bool
	Run     bool
}

// A Result converts to a gitflow.CommitResult.
type Result struct {
	Commit string
	Branch string
	Files  int
	Notes  []string
}

// A Plan is a commit that has passed its checks.
type Plan struct {
	Request
	head, branch string

	tracked   []porcelain.Entry // the changes to take
	untracked []string          // and the files to add
	files     int               // how many of these differ from HEAD

	uncommitted []porcelain.Entry // all changes to tracked files, taken or not
	notes       []string
}

// fromDisk reports whether the commit takes files from the disk, and not the index.
func (p Plan) fromDisk() bool { return len(p.Paths) > 0 }

func (p Plan) paths() []string { return append(porcelain.Paths(p.tracked), p.untracked...) }

// readFromDisk returns the paths whose content is not yet in the index.
func (p Plan) readFromDisk() []string {
	if !p.fromDisk() {
		return nil
	}
	edited := porcelain.Filter(p.tracked, func(e porcelain.Entry) bool {
		return e.Unstaged() && e.DiskMode != porcelain.ModeAbsent
	})
	return append(porcelain.Paths(edited), p.untracked...)
}

// Preview returns the result of a commit that is not made.
func (p Plan) Preview() Result { return Result{Branch: p.branch, Files: p.files, Notes: p.notes} }

// Basis returns what an approval rests on, beside the question.
func (p Plan) Basis() string { return p.head + "\x00" + strings.Join(p.paths(), "\x00") }

// Question returns the sentence that a person approves.
func (p Plan) Question() string {
	what := "no file"
	if paths := p.paths(); len(paths) > 0 {
		what = git.QuoteSome(paths)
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

// Check makes the read-only checks for a commit of paths. A refusal stays in g.
func Check(g *policy.Guard, req Request, paths pathspec.Set) Plan {
	g.EnterWorkTree()
	plan := Plan{Request: req}
	untrackedFiles := "--untracked-files=no"
	if plan.fromDisk() {
		untrackedFiles = "--untracked-files=all"
	}
	status := worktree.ReadStatus(g.Session, pathspec.Of(pathspec.All),
		untrackedFiles, "--no-ahead-behind", "--no-renames", "--ignore-submodules=dirty")
	plan.head, plan.branch, plan.uncommitted = status.Head, status.Branch, status.Entries
	guardCommitPlace(g, plan)

	plan.choose(status, paths)
	if ignored := worktree.GuardKnown(g.Session, paths, worktree.StatusPaths(status)); len(ignored) > 0 {
		g.Refuse(toolbelt.ErrInvalidArguments,
			"git ignores %s, and an ignored file is never added; leave it out of paths", git.QuoteSome(ignored))
	}
	plan.files = countChanged(g.Session, plan)
	if plan.files == 0 && (!req.Amend || req.Message == "") {
		refuseEmpty(g.Session, plan)
	}
	guardContent(g, plan)
	if slices.ContainsFunc(plan.tracked, porcelain.Entry.Staged) {
		plan.notes = append(plan.notes, compare.NoteSplitRenames(g.Session, paths, plan.head)...)
	}
	return plan
}

// guardCommitPlace refuses a commit where HEAD stands.
func guardCommitPlace(g *policy.Guard, plan Plan) {
	inProgress := operation.Read(g.Session).Kind
	conflicted := porcelain.Paths(porcelain.Conflicted(plan.uncommitted))
	switch {
	case inProgress != "":
		g.Refuse(refusal.Unfinished, "git %s is in progress; continue or abort it with git_resolve", inProgress)
	case len(conflicted) > 0:
		g.Refuse(refusal.Unfinished, "conflicts remain in %s; settle them with git_resolve", git.QuoteSome(conflicted))
	case plan.branch == "":
		g.Refuse(refusal.InvalidBranch,
			"HEAD is detached, so no branch would keep the commit; create one with git_branch_plan, with base %.12s",
			plan.head)
	case plan.Amend && plan.head == "":
		g.Refuse(toolbelt.ErrNotFound, "%s has no commit to amend; call again without amend", git.Quote(plan.branch))
	}
	g.GuardLocked(plan.branch)
	if !plan.Amend || g.Err != nil {
		return
	}
	if holder := g.ProtectedHolder(plan.head); holder != "" {
		g.Refuse(refusal.ProtectedBranch,
			"the protected branch %s holds the last commit; call again without amend to make a new one",
			git.Quote(holder))
	}
}

// choose picks from status what the commit takes.
func (p *Plan) choose(status porcelain.Status, paths pathspec.Set) {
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
		p.notes = append(p.notes, "Left out, as a repository of its own: "+git.QuoteSome(repositories)+".")
	}
}

// countChanged returns how many of the plan's paths differ from HEAD. A file that is
// changed in the index may be changed back on disk.
func countChanged(s *git.Session, plan Plan) int {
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
	for name, id := range content.RegularIDs(s, slices.Sorted(maps.Keys(inHead))) {
		if id == inHead[name] {
			delete(changed, name)
		}
	}
	return len(changed)
}

func refuseEmpty(s *git.Session, plan Plan) {
	if plan.fromDisk() {
		s.Refuse(refusal.NothingToCommit, "nothing in paths differs from HEAD; git_status shows what does")
		return
	}
	s.Refuse(refusal.NothingToCommit, "nothing is staged; give paths, or . for all changes")
}
