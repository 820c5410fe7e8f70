package gitflow

import (
	"slices"
	"strings"

	"github.com/toolbelt/toolbelt/gitflow/internal/porcelain"
	"github.com/toolbelt/toolbelt/internal/fault"
)

// usualTrunk is the default branch where neither the host nor the repository names another.
const usualTrunk = "main"

var usuallyProtected = []string{usualTrunk, "master", "develop", "release/*"}

// protects reports whether c alone protects branch. A run also asks the repository.
func (c Config) protects(branch string) bool {
	branch = porcelain.FoldCase(branch)
	matches := func(pattern string) bool { return matchStars(porcelain.FoldCase(pattern), branch) }
	if c.ProtectedBranches != nil {
		return slices.ContainsFunc(c.ProtectedBranches, matches)
	}
	return slices.ContainsFunc(usuallyProtected, matches) || c.DefaultBranch != "" && matches(c.DefaultBranch)
}

// protects reports whether branch, by its short name, is never deleted or rewritten.
func (j *job) protects(branch string) bool {
	switch {
	case branch == "":
		return false
	case j.cfg.protects(branch):
		return true
	}
	return j.cfg.ProtectedBranches == nil && porcelain.FoldCase(branch) == porcelain.FoldCase(j.remoteTrunk())
}

// remoteTrunk returns the branch of origin/HEAD, such as trunk, or "".
func (j *job) remoteTrunk() string {
	if !j.knowsTrunk {
		const origin = remotesPrefix + "origin/"
		if branch, ok := strings.CutPrefix(j.SymbolicTarget(origin+"HEAD"), origin); ok {
			j.trunk = branch
		}
		j.knowsTrunk = j.Err == nil
	}
	return j.trunk
}

func errRewritesProtected(branch string) error {
	return fault.New(ErrProtectedBranch,
		"%s is protected, so it is never deleted, rebased, reset or force-pushed; "+
			"work on another branch and merge that", quote(branch))
}

// isLocked reports whether Config.LockProtected forbids new commits on branch. An empty
// branch is a detached HEAD, which is never locked.
func (j *job) isLocked(branch string) bool {
	if !j.cfg.LockProtected || branch == "" {
		return false
	}
	return j.protects(branch) || slices.ContainsFunc(j.localAliases(), func(a alias) bool {
		return strings.EqualFold(a.target, branch) && j.protects(a.name)
	})
}

// guardLocked refuses to add a commit to a locked branch.
func (j *job) guardLocked(branch string) {
	if j.isLocked(branch) {
		j.Fail(errLockedBranch(branch))
	}
}

func errLockedBranch(branch string) error {
	return fault.New(ErrProtectedBranch,
		"%s is protected and this host locks it, so it only fast-forwards to its upstream; "+
			"create a branch with git_branch_plan and work there", quote(branch))
}

// protectedHolder returns a protected branch that holds commit, local or as last
// fetched from a remote, or "".
func (j *job) protectedHolder(commit string) string {
	out := j.List("for-each-ref", "--format=%(refname)", "--contains", commit, headsPrefix, remotesPrefix)
	for _, ref := range porcelain.Split(out, "\n") {
		if branch, isLocal := strings.CutPrefix(ref, headsPrefix); isLocal {
			if j.protects(branch) {
				return branch
			}
			continue
		}
		name := strings.TrimPrefix(ref, remotesPrefix)
		_, branch, _ := strings.Cut(name, "/")
		if j.protects(branch) {
			return name
		}
	}
	return ""
}

// An alias is a symbolic ref. A local branch stands in it by its short name.
type alias struct{ name, target string }

func newAlias(ref, target string) alias {
	return alias{name: strings.TrimPrefix(ref, headsPrefix), target: strings.TrimPrefix(target, headsPrefix)}
}

func (j *job) localAliases() []alias { return j.symbolicRefs(headsPrefix) }

// symbolicRefs returns the symbolic refs in a folder of refs.
func (j *job) symbolicRefs(folder string) []alias {
	out := j.List("for-each-ref", "--format=%(if)%(symref)%(then)%(refname) %(symref)%(end)", folder)
	var aliases []alias
	for _, line := range porcelain.Split(out, "\n") {
		name, target, _ := strings.Cut(line, " ")
		aliases = append(aliases, newAlias(name, target))
	}
	return aliases
}

// guardAliases stops a change to branch where a symbolic ref, in either direction,
// makes it one with a protected branch.
func (j *job) guardAliases(branch string, aliases []alias) {
	for _, a := range aliases {
		leadsToProtected := strings.EqualFold(a.name, branch) && j.protects(a.target)
		standsForProtected := strings.EqualFold(a.target, branch) && j.protects(a.name)
		if leadsToProtected || standsForProtected {
			j.Refuse(ErrProtectedBranch,
				"%s is a symbolic ref to %s, so this would change a protected branch; work on another branch",
				quote(a.name), quote(a.target))
		}
	}
}
