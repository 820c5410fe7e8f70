package gitflow

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/toolbelt/toolbelt"
	"github.com/toolbelt/toolbelt/gitflow/internal/git"
	"github.com/toolbelt/toolbelt/gitflow/internal/porcelain"
)

// A tagRemote is what a remote said when it was asked about a tag.
type tagRemote struct {
	addresses      []remoteAddress // where a push goes
	addressWithTag *remoteAddress  // one of them that has the tag at the right commit
	lacksTag       bool            // one of them does not have the tag

	// unconfirmed holds the branches that held the commit when they were last fetched,
	// and have since moved to commits that are not here.
	unconfirmed []remoteBranches
}

// A remoteAddress is a configured remote, or a name that stands for one of its push URLs.
type remoteAddress struct{ name, url string }

// appendTo ends c with the address and operands. A URL may hold a password, and hosts log
// and show a command's arguments, so it travels in the environment.
func (a remoteAddress) appendTo(c toolbelt.Command, operands ...string) toolbelt.Command {
	if a.url != "" {
		const variable = "GIT_CONFIG_PARAMETERS="
		at := slices.IndexFunc(c.Env, func(entry string) bool { return strings.HasPrefix(entry, variable) })
		c.Env[at] += fmt.Sprintf(" 'remote.%s.url=%s'", a.name, strings.ReplaceAll(a.url, `'`, `'\''`))
	}
	c.Argv = slices.Concat(c.Argv, []string{"--", a.name}, operands)
	return c
}

// remoteBranches is some of the branches at one address, with their tips by full name.
type remoteBranches struct {
	address remoteAddress
	tips    map[string]string
}

// checkTagRemote asks the remote itself, since what was last fetched can be out of date.
func (j *job) checkTagRemote(step tagStep) tagRemote {
	remote := tagRemote{addresses: j.pushAddresses(step.Remote, step.ref())}
	for _, address := range remote.addresses {
		refs := j.remoteRefs(address, step.ref())
		if refs[headsPrefix+step.Name] != "" {
			j.refuseBranchName(step.Name)
		}
		switch cmp.Or(refs[step.ref()+"^{}"], refs[step.ref()]) {
		case step.commit:
			remote.addressWithTag = &address
		case "":
			remote.lacksTag = true
			if moved := j.checkPublished(step, refs); len(moved) > 0 {
				remote.unconfirmed = append(remote.unconfirmed, remoteBranches{address: address, tips: moved})
			}
		default:
			j.Refuse(ErrTagExists, "%s has the tag %s at another commit, and it is never moved; "+
				"fetch with git_branch_plan, and ask git_log for the next version", step.Remote, quote(step.Name))
		}
	}
	return remote
}

// pushAddresses checks that pushing ref to remote changes nothing else, and returns where it would go.
func (j *job) pushAddresses(remote, ref string) []remoteAddress {
	settings := j.remoteSettings(remote)
	// A push also moves the local ref that the tag is fetched into.
	for _, refspec := range settings["remote."+remote+".fetch"] {
		tracking := fetchedInto(refspec, ref)
		isHarmless := tracking == "" || tracking == ref ||
			strings.HasPrefix(tracking, remotesPrefix) && j.SymbolicTarget(tracking) == ""
		if !isHarmless {
			j.Refuse(ErrInvalidRemote, "a push to %s would also move %s; ask a person to mend its fetch refspec",
				quote(remote), quote(tracking))
		}
	}
	pushURLs := porcelain.Split(j.Read("remote", "get-url", "--push", "--all", remote), "\n")
	if slices.Equal(pushURLs, []string{j.LookUp("ls-remote", "--get-url", remote)}) {
		return []remoteAddress{{name: remote}}
	}
	var addresses []remoteAddress
	for _, url := range pushURLs {
		addresses = append(addresses, remoteAddress{name: "gitflow-push-url", url: url})
	}
	return addresses
}

// remoteRefs returns the ids of the branches at an address, and of one tag, by full name.
func (j *job) remoteRefs(address remoteAddress, tag string) map[string]string {
	list := j.RemoteCommand("ls-remote", "--heads", "--tags")
	list = address.appendTo(list, headsPrefix+"*", tag, tag+"^{}")
	refs := map[string]string{}
	for _, line := range porcelain.Split(j.Output(list), "\n") {
		id, ref, _ := strings.Cut(line, "\t")
		refs[ref] = id
	}
	return refs
}

// checkPublished refuses a commit that no branch among refs holds, since the tag would
// publish it. It returns the branches that may hold it, where none is known to.
func (j *job) checkPublished(step tagStep, refs map[string]string) (moved map[string]string) {
	tips := map[string]string{}
	for ref, id := range refs {
		if strings.HasPrefix(ref, headsPrefix) {
			tips[ref] = id
		}
	}
	if j.anyHolds(tips, step.commit) {
		return nil
	}
	moved = map[string]string{}
	tracking := remotesPrefix + step.Remote + "/"
	for ref := range j.Refs("--contains="+step.commit, tracking) {
		branch := headsPrefix + strings.TrimPrefix(ref, tracking)
		if tips[branch] != "" && j.CommitID(tips[branch]) == "" {
			moved[branch] = tips[branch]
		}
	}
	if len(moved) == 0 {
		j.refuseUnpublished(step)
	}
	return moved
}

// confirmPublished gets the commits of the branches that have moved, to see that they
// went forward and did not drop the one to tag.
func (j *job) confirmPublished(step tagStep) {
	for _, branches := range step.remote.unconfirmed {
		confirmed := false
		for branch, tip := range branches.tips {
			j.fetchOnly(branches.address, branch)
			if j.anyHolds(map[string]string{branch: tip}, step.commit) {
				confirmed = true
				break
			}
		}
		if !confirmed {
			j.refuseUnpublished(step)
		}
	}
}

// anyHolds reports whether one of the tips that this repository has holds commit.
func (j *job) anyHolds(tips map[string]string, commit string) bool {
	revisions := []string{commit}
	for _, tip := range tips {
		revisions = append(revisions, "^"+tip)
	}
	unheld := j.ReadCommand("rev-list", "--ignore-missing", "--max-count=1", "--stdin")
	return j.Output(git.WithInput(unheld, strings.Join(revisions, "\n")+"\n")) == "" && j.Err == nil
}

func (j *job) refuseUnpublished(step tagStep) {
	j.Refuse(ErrUnpublished, "no branch of %s holds commit %.12s, so the tag would publish it; "+
		"publish its branch with git_branch_plan first, or fetch if it was merged there", step.Remote, step.commit)
}

// fetchOnly fetches one refspec, and writes no ref but the one that it names, if any.
func (j *job) fetchOnly(address remoteAddress, refspec string) {
	fetch := j.ChangeCommand("fetch", "--refmap=", "--no-tags", "--no-prune", "--no-write-fetch-head",
		"--no-recurse-submodules", "--no-auto-gc")
	j.Run(address.appendTo(fetch, refspec))
}

func (j *job) pushTag(step tagStep) {
	// A mirror remote deletes and rewrites every ref, and --no-mirror does not stop it.
	j.Run(j.ChangeCommand("-c", "remote."+step.Remote+".mirror=false",
		"push", "--no-follow-tags", "--recurse-submodules=no", "--", step.Remote, step.ref()+":"+step.ref()))
}
