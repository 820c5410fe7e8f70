package branch

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/toolbelt/toolbelt"
	"github.com/toolbelt/toolbelt/gitflow/internal/git"
	"github.com/toolbelt/toolbelt/gitflow/internal/policy"
	"github.com/toolbelt/toolbelt/gitflow/internal/porcelain"
	"github.com/toolbelt/toolbelt/gitflow/internal/refname"
	"github.com/toolbelt/toolbelt/gitflow/internal/refusal"
)

// branchTip returns the commit of the local branch that the request names, or "". It
// refuses a name through which the step would reach a protected branch.
func (b *run) branchTip() string {
	branch := b.req.Branch
	ref := refname.Heads + branch
	// Through a symbolic ref, an innocent name reaches main.
	if target := b.SymbolicTarget(ref); target != "" {
		code := refusal.InvalidBranch
		if b.Protects(strings.TrimPrefix(target, refname.Heads)) {
			code = refusal.ProtectedBranch
		}
		b.Refuse(code, "%s is a symbolic ref to %s; name the real branch", git.Quote(branch), git.Quote(target))
	}
	if b.req.Rewrites() {
		if b.Protects(branch) {
			b.Fail(policy.ErrRewritesProtected(branch))
		}
		b.GuardAliases(branch, b.LocalAliases())
	}
	tip := b.Refs(ref)[ref]
	// Where letter case does not count, a new MAIN hides a main that is only in packed-refs.
	if tip == "" && b.Protects(branch) {
		for twin := range b.Refs("--ignore-case", ref) {
			b.Refuse(refusal.ProtectedBranch, "%s could take the place of the protected %s; choose another name",
				git.Quote(branch), git.Quote(strings.TrimPrefix(twin, refname.Heads)))
		}
	}
	return tip
}

// existingBranchTip is branchTip for a branch that must exist. Git would fall back on a
// tag of that name.
func (b *run) existingBranchTip() string {
	tip := b.branchTip()
	if tip == "" {
		b.Refuse(toolbelt.ErrNotFound,
			"there is no local branch %s with commits; list the branches to see their names", git.Quote(b.req.Branch))
	}
	return tip
}

// baseName returns the base of a create or rebase.
func (b *run) baseName() string {
	if named := cmp.Or(b.req.Base, b.Rules.DefaultBranch); named != "" {
		return named
	}
	trunk := b.RemoteTrunk()
	found := b.Refs(refname.Heads+policy.UsualTrunk, refname.Heads+cmp.Or(trunk, policy.UsualTrunk))
	switch {
	case found[refname.Heads+policy.UsualTrunk] != "":
		return policy.UsualTrunk
	case trunk == "":
		return "master"
	case found[refname.Heads+trunk] != "":
		return trunk
	}
	return "origin/" + trunk
}

// The kinds of start point, as git names them in the message of a merge.
const (
	kindBranch       = "branch"
	kindRemoteBranch = "remote-tracking branch"
	kindTag          = "tag"
	kindCommit       = "commit"
)

// A startPoint is what a step starts from or takes in.
type startPoint struct {
	name string // as the request has it
	ref  string // its full name: left short, that of a branch would mean a tag of that name
	kind string
	id   string // of its commit
}

// findStartPoint looks name up as a local branch, a remote branch, a tag and a commit id.
func findStartPoint(s *git.Session, name string) startPoint {
	candidates := []startPoint{
		{name: name, ref: refname.Heads + name, kind: kindBranch},
		{name: name, ref: refname.Remotes + name, kind: kindRemoteBranch},
		{name: name, ref: refname.Tags + name, kind: kindTag},
	}
	found := s.Refs(candidates[0].ref, candidates[1].ref, candidates[2].ref)
	for _, point := range candidates {
		point.id = found[point.ref]
		if point.id != "" && point.kind == kindTag {
			point.id = s.CommitID(point.id)
		}
		if point.id != "" {
			return point
		}
	}
	if porcelain.IsHash(strings.ToLower(name)) {
		if id := s.CommitID(name); id != "" {
			return startPoint{name: name, ref: id, kind: kindCommit, id: id}
		}
	}
	s.Refuse(toolbelt.ErrNotFound,
		"%s is no branch, remote branch, tag or commit here; list the branches, or fetch and write a remote's "+
			"as origin/NAME", git.Quote(name))
	return startPoint{}
}

// isUnambiguous reports whether git takes the short name of p for its ref too.
func isUnambiguous(s *git.Session, p startPoint) bool {
	if porcelain.IsHash(strings.ToLower(p.name)) { // git prefers a commit id to a ref
		return false
	}
	fullName := s.ReadCommand("rev-parse", "--verify", "--symbolic-full-name", p.name)
	return s.Output(fullName, 1, 128) == p.ref+"\n"
}

// asLastFetched ends the message of a step that found nothing to do.
func (p startPoint) asLastFetched() string {
	if p.kind != kindRemoteBranch {
		return ""
	}
	return "; that is " + p.name + " as last fetched, so fetch to get anything newer"
}

// upstreamOf returns the branch that a local branch tracks. Its id is empty where there is none.
func upstreamOf(s *git.Session, branch string) startPoint {
	// The pattern also matches the branches in a folder of that name, but those cannot exist beside it.
	ref := strings.TrimSpace(s.Read("for-each-ref", "--count=1", "--format=%(upstream)", refname.Heads+branch))
	if ref == "" {
		return startPoint{}
	}
	return startPoint{ref: ref, id: s.Refs(ref)[ref]}
}

// fetchedCopies returns the commit of each remote's branch of that name, by its ref.
func fetchedCopies(s *git.Session, branch string) map[string]string {
	copies := s.Refs(refname.Remotes + "**/" + branch)
	if len(copies) == 0 {
		return nil
	}
	// The pattern would also take origin/fix/a for a copy of a.
	remotes := porcelain.Split(s.Read("remote"), "\n")
	maps.DeleteFunc(copies, func(ref, _ string) bool {
		folder := strings.TrimSuffix(strings.TrimPrefix(ref, refname.Remotes), "/"+branch)
		return strings.Contains(folder, "/") && !slices.Contains(remotes, folder)
	})
	return copies
}
