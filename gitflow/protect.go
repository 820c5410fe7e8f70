package gitflow

import (
	"slices"
	"strings"

	"github.com/toolbelt/toolbelt/gitflow/internal/porcelain"
)

// protects reports whether branch, by its short name, is never deleted or rewritten.
func (j *job) protects(branch string) bool {
	return branch != "" && j.cfg.protects(branch)
}

// guardLocked refuses to add a commit to branch where Config.LockProtected forbids it.
// An empty branch is a detached HEAD, which is never locked.
func (j *job) guardLocked(branch string) {
	if !j.cfg.LockProtected || branch == "" {
		return
	}
	isLocked := j.protects(branch) || slices.ContainsFunc(j.localAliases(), func(a alias) bool {
		return strings.EqualFold(a.target, branch) && j.protects(a.name)
	})
	if isLocked {
		j.Refuse(ErrProtectedBranch,
			"%s is protected and this host locks it; create a branch with git_branch_plan and work there", quote(branch))
	}
}

// protectedHolder returns a protected branch that holds commit, local or as last
// fetched from a remote, or "".
func (j *job) protectedHolder(commit string) string {
	out := j.Read("for-each-ref", "--format=%(refname)", "--contains", commit, headsPrefix, remotesPrefix)
	for _, ref := range porcelain.Split(out, "\n") {
		if branch, ok := strings.CutPrefix(ref, headsPrefix); ok {
			if j.protects(branch) {
				return branch
			}
			continue
		}
		name := strings.TrimPrefix(ref, remotesPrefix)
		if _, branch, _ := strings.Cut(name, "/"); j.protects(branch) {
			return name
		}
	}
	return ""
}
