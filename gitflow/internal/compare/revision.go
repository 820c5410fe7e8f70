package compare

import (
	"strings"

	"github.com/toolbelt/toolbelt"
	"github.com/toolbelt/toolbelt/gitflow/internal/git"
	"github.com/toolbelt/toolbelt/gitflow/internal/pathspec"
	"github.com/toolbelt/toolbelt/gitflow/internal/porcelain"
	"github.com/toolbelt/toolbelt/gitflow/internal/refname"
	"github.com/toolbelt/toolbelt/gitflow/internal/worktree"
)

// A Revision is a commit that a request names.
type Revision struct {
	ID, FirstParent string

	// Save is set where the commit holds only the files that a tool has saved.
	Save *Partial
}

// IsSave reports whether the commit is one that a tool has saved.
func (r Revision) IsSave() bool { return r.Save != nil }

// LookUpRevision refuses a name that is not one commit's. That keeps out a blob, whose
// content would be shown without the name that marks it as secret.
func LookUpRevision(s *git.Session, argument, name string) Revision {
	isRange := strings.Contains(name, "..") || strings.HasPrefix(name, "^")
	isMalformed := len(name) > refname.MaxLength || strings.ContainsAny(name, ":\x00\n")
	if isRange || isMalformed || strings.HasPrefix(name, "-") {
		s.Refuse(toolbelt.ErrInvalidArguments,
			"%s is %s; give one branch, tag or commit, with no range, path or option", argument, git.Quote(name))
	}
	var found Revision
	if !strings.HasPrefix(name, "HEAD") && !strings.HasPrefix(name, "@") {
		found.ID = revisionID(s, refname.Heads+name) // git would take a tag of the same name first
	}
	if found.ID == "" && s.Err == nil {
		found.ID = revisionID(s, name)
	}
	if found.ID == "" && name == "HEAD" {
		s.Refuse(toolbelt.ErrNotFound, "there is no commit yet; make one with git_commit")
	}
	if !porcelain.IsHash(found.ID) {
		s.Refuse(toolbelt.ErrNotFound,
			"%s is %s, which names no commit here; list or fetch the branches with git_branch_plan",
			argument, git.Quote(name))
	}

	// The message of a save may list any number of files.
	header, message, _ := strings.Cut(s.List("cat-file", "commit", found.ID), "\n\n")
	_, parents, _ := strings.Cut(header, "\nparent ")
	found.FirstParent, _, _ = strings.Cut(parents, "\n")
	if strings.Contains(header, "\ncommitter gitflow <> ") {
		found.Save = &Partial{Absent: pathspec.Of(worktree.Absent(message)...)}
	}
	return found
}

// revisionID is CommitID for a name at which git may give up, as it does at
// @{upstream} where there is none.
func revisionID(s *git.Session, name string) string {
	const unknown, fails = 1, 128
	c := s.ReadCommand("rev-parse", "--quiet", "--verify", name+"^{commit}")
	return strings.TrimSpace(s.Output(c, unknown, fails))
}
