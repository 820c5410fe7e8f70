package gitflow

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/toolbelt/toolbelt"
	"github.com/toolbelt/toolbelt/gitflow/internal/porcelain"
)

// branchTip returns the commit of the local branch that the request names, or "". It
// refuses a name through which the step would reach a protected branch.
func (b *branchRun) branchTip() string {
	branch := b.req.Branch
	ref := headsPrefix + branch
	// Through a symbolic ref, an innocent name reaches main.
	if target := b.SymbolicTarget(ref); target != "" {
		code := ErrInvalidBranch
		if b.protects(strings.TrimPrefix(target, headsPrefix)) {
			code = ErrProtectedBranch
		}
		b.Refuse(code, "%s is a symbolic ref to %s; name the real branch", quote(branch), quote(target))
	}
	if b.req.rewrites() {
		if b.protects(branch) {
			b.Fail(errRewritesProtected(branch))
		}
		b.guardAliases(branch, b.localAliases())
	}
	tip := b.Refs(ref)[ref]
	// Where letter case does not count, a new MAIN hides a main that is only in packed-refs.
	if tip == "" && b.protects(branch) {
		for twin := range b.Refs("--ignore-case", ref) {
			b.Refuse(ErrProtectedBranch, "%s could take the place of the protected %s; choose another name",
				quote(branch), quote(strings.TrimPrefix(twin, headsPrefix)))
		}
	}
	return tip
}

// existingBranchTip is branchTip for a branch that must exist. Git would fall back on a
// tag of that name.
func (b *branchRun) existingBranchTip() string {
	tip := b.branchTip()
	if tip == "" {
		b.Refuse(toolbelt.ErrNotFound,
			"there is no local branch %s with commits; list the branches to see their names", quote(b.req.Branch))
	}
	return tip
}

// baseName returns the base of a create or rebase.
func (b *branchRun) baseName() string {
	if named := cmp.Or(b.req.Base, b.cfg.DefaultBranch); named != "" {
		return named
	}
	trunk := b.remoteTrunk()
	found := b.Refs(headsPrefix+usualTrunk, headsPrefix+cmp.Or(trunk, usualTrunk))
	switch {
	case found[headsPrefix+usualTrunk] != "":
		return usualTrunk
	case trunk == "":
		return "master"
	case found[headsPrefix+trunk] != "":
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

// startPoint looks name up as a local branch, a remote branch, a tag and a commit id.
func (j *job) startPoint(name string) startPoint {
	candidates := []startPoint{
		{name: name, ref: headsPrefix + name, kind: kindBranch},
		{name: name, ref: remotesPrefix + name, kind: kindRemoteBranch},
		{name: name, ref: tagsPrefix + name, kind: kindTag},
	}
	found := j.Refs(candidates[0].ref, candidates[1].ref, candidates[2].ref)
	for _, point := range candidates {
		point.id = found[point.ref]
		if point.id != "" && point.kind == kindTag {
			point.id = j.CommitID(point.id)
		}
		if point.id != "" {
			return point
		}
	}
	if porcelain.IsHash(strings.ToLower(name)) {
		if id := j.CommitID(name); id != "" {
			return startPoint{name: name, ref: id, kind: kindCommit, id: id}
		}
	}
	j.Refuse(toolbelt.ErrNotFound,
		"%s is no branch, remote branch, tag or commit here; list the branches, or fetch and write a remote's "+
			"as origin/NAME", quote(name))
	return startPoint{}
}

// isUnambiguous reports whether git takes the short name of p for its ref too.
func (j *job) isUnambiguous(p startPoint) bool {
	if porcelain.IsHash(strings.ToLower(p.name)) { // git prefers a commit id to a ref
		return false
	}
	fullName := j.ReadCommand("rev-parse", "--verify", "--symbolic-full-name", p.name)
	return j.Output(fullName, 1, 128) == p.ref+"\n"
}

// asLastFetched ends the message of a step that found nothing to do.
func (p startPoint) asLastFetched() string {
	if p.kind != kindRemoteBranch {
		return ""
	}
	return "; that is " + p.name + " as last fetched, so fetch to get anything newer"
}

// upstream returns the branch that a local branch tracks. Its id is empty where there is none.
func (j *job) upstream(branch string) startPoint {
	// The pattern also matches the branches in a folder of that name, but those cannot exist beside it.
	ref := strings.TrimSpace(j.Read("for-each-ref", "--count=1", "--format=%(upstream)", headsPrefix+branch))
	if ref == "" {
		return startPoint{}
	}
	return startPoint{ref: ref, id: j.Refs(ref)[ref]}
}

// fetchedCopies returns the commit of each remote's branch of that name, by its ref.
func (j *job) fetchedCopies(branch string) map[string]string {
	copies := j.Refs(remotesPrefix + "**/" + branch)
	if len(copies) == 0 {
		return nil
	}
	// The pattern would also take origin/fix/a for a copy of a.
	remotes := porcelain.Split(j.Read("remote"), "\n")
	maps.DeleteFunc(copies, func(ref, _ string) bool {
		folder := strings.TrimSuffix(strings.TrimPrefix(ref, remotesPrefix), "/"+branch)
		return strings.Contains(folder, "/") && !slices.Contains(remotes, folder)
	})
	return copies
}

// remoteSettings returns the settings of remotes and of pushing, and refuses a name that is
// not one configured remote. Git takes any other word for a path, a URL or a group.
func (j *job) remoteSettings(remote string) map[string][]string {
	settings := j.Settings(`^(remote\..*\.(url|pushurl|fetch)|remotes\..*|push\.recursesubmodules)$`)
	isRemote := settings["remote."+remote+".url"] != nil || settings["remote."+remote+".pushurl"] != nil
	isGroup := settings["remotes."+strings.ToLower(remote)] != nil
	if isRemote && !isGroup {
		return settings
	}
	advice := "ask the user to add one"
	if remotes := porcelain.Split(j.Read("remote"), "\n"); len(remotes) > 0 {
		advice = "the remotes here are " + quoteSome(remotes)
	}
	j.Refuse(ErrInvalidRemote, "%s is not one configured remote; %s", quote(remote), advice)
	return settings
}

// fetchedInto returns the local ref to which refspec maps ref, or "".
func fetchedInto(refspec, ref string) string {
	source, destination, _ := strings.Cut(strings.TrimPrefix(refspec, "+"), ":")
	if !matchStars(source, ref) {
		return ""
	}
	prefix, suffix, _ := strings.Cut(source, "*")
	return strings.Replace(destination, "*", ref[len(prefix):len(ref)-len(suffix)], 1)
}
