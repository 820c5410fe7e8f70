package gitflow

import (
	"strings"

	"github.com/toolbelt/toolbelt"
	"github.com/toolbelt/toolbelt/gitflow/internal/compare"
	"github.com/toolbelt/toolbelt/gitflow/internal/pathspec"
	"github.com/toolbelt/toolbelt/gitflow/internal/porcelain"
	"github.com/toolbelt/toolbelt/gitflow/internal/worktree"
)

// A revision is a commit that a request names.
type revision struct {
	id, firstParent string

	// save is set where the commit holds only the files that a tool has saved.
	save *compare.Partial
}

func (r revision) isSave() bool { return r.save != nil }

// lookUpRevision refuses a name that is not one commit's. That keeps out a blob, whose
// content would be shown without the name that marks it as secret.
func (j *job) lookUpRevision(argument, name string) revision {
	const longest = 4096
	isRange := strings.Contains(name, "..") || strings.HasPrefix(name, "^")
	if isRange || len(name) > longest || strings.HasPrefix(name, "-") || strings.ContainsAny(name, ":\x00\n") {
		j.Refuse(toolbelt.ErrInvalidArguments,
			"%s is %s; give one branch, tag or commit, with no range, path or option", argument, quote(name))
	}
	var found revision
	if !strings.HasPrefix(name, "HEAD") && !strings.HasPrefix(name, "@") {
		found.id = j.revisionID(headsPrefix + name) // git would take a tag of the same name first
	}
	if found.id == "" && j.Err == nil {
		found.id = j.revisionID(name)
	}
	if found.id == "" && name == "HEAD" {
		j.Refuse(toolbelt.ErrNotFound, "there is no commit yet; make one with git_commit")
	}
	if !porcelain.IsHash(found.id) {
		j.Refuse(toolbelt.ErrNotFound,
			"%s is %s, which names no commit here; list or fetch the branches with git_branch_plan",
			argument, quote(name))
	}

	// The message of a save may list any number of files.
	header, message, _ := strings.Cut(j.List("cat-file", "commit", found.id), "\n\n")
	_, parents, _ := strings.Cut(header, "\nparent ")
	found.firstParent, _, _ = strings.Cut(parents, "\n")
	if strings.Contains(header, "\ncommitter gitflow <> ") {
		found.save = &compare.Partial{Absent: pathspec.Of(worktree.Absent(message)...)}
	}
	return found
}

// revisionID is CommitID for a name at which git may give up, as it does at
// @{upstream} where there is none.
func (j *job) revisionID(name string) string {
	const unknown, fails = 1, 128
	c := j.ReadCommand("rev-parse", "--quiet", "--verify", name+"^{commit}")
	return strings.TrimSpace(j.Output(c, unknown, fails))
}
