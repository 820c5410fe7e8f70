package gitflow

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/toolbelt/toolbelt"
	"github.com/toolbelt/toolbelt/gitflow/internal/porcelain"
	"github.com/toolbelt/toolbelt/internal/fault"
	"github.com/toolbelt/toolbelt/internal/text"
)

func draftFetch(req BranchRequest) *draft {
	remote := req.remote()
	return &draft{
		// With an empty --refmap, the remote's own refspecs write nothing. They can name
		// local branches, and force tags. Git still adds the new tags on what it fetches.
		options:  []string{"fetch", "--quiet", "--refmap=", "--no-prune-tags", "--no-recurse-submodules"},
		operands: []string{remote, fetchRefspec(req.Branch, remotesPrefix+remote+"/")},
		checks:   "that the remote is a configured name, and that none of its branches is a symbolic ref here",
	}
}

// fetchRefspec maps branch, or all branches, into a folder of refs.
func fetchRefspec(branch, folder string) string {
	branch = cmp.Or(branch, "*")
	return "+" + headsPrefix + branch + ":" + folder + branch
}

func (b *branchRun) checkFetch() branchStep {
	branch, remote := b.req.Branch, b.req.remote()
	settings := b.remoteSettings(remote)
	folder := trackingFolder(remote, settings["remote."+remote+".fetch"])
	b.draft.operands = []string{remote, fetchRefspec(branch, folder)}

	// A fetch writes through a symbolic ref, even into a local branch.
	skipped := map[string]bool{}
	for _, link := range b.symbolicRefs(folder) {
		name := strings.TrimPrefix(link.name, folder)
		skipped[name] = true
		switch {
		case name == branch:
			b.Refuse(ErrInvalidRemote, "%s is a symbolic ref, so a fetch would write %s; ask the user to delete it",
				quote(link.name), quote(link.target))
		case branch == "" && (name != "HEAD" || !strings.HasPrefix(link.target, remotesPrefix)):
			b.draft.operands = append(b.draft.operands, "^"+headsPrefix+name)
			b.draft.notes = append(b.draft.notes, quote(link.name)+" is a symbolic ref here, so it is not fetched.")
		}
	}

	fetchedRefs := func(j *job) map[string]string {
		refs := j.Refs(folder, tagsPrefix)
		maps.DeleteFunc(refs, func(ref, _ string) bool {
			return ref == folder+"HEAD" || skipped[strings.TrimPrefix(ref, folder)]
		})
		return refs
	}
	before := fetchedRefs(b.job)
	what := remote
	if branch != "" {
		what = branch + " from " + remote
	}
	return branchStep{
		question: fmt.Sprintf("Fetch %s, which changes no local branch or file.", what),
		basis:    fmt.Sprint(settings["remote."+remote+".url"]),
		describe: func(after *job, _ toolbelt.Output) string {
			return "fetched " + what + "; " + b.result.compareFetched(before, fetchedRefs(after))
		},
		explain: func(after *job, _ toolbelt.Output, failure error) error {
			return b.explainFetch(after, folder, skipped, failure)
		},
	}
}

// trackingFolder returns the folder of refs that holds the remote's branches.
func trackingFolder(remote string, refspecs []string) string {
	for _, refspec := range refspecs {
		folder, isFolder := strings.CutSuffix(fetchedInto(refspec, headsPrefix+"*"), "/*")
		if isFolder && strings.HasPrefix(folder, remotesPrefix) {
			return folder + "/"
		}
	}
	return remotesPrefix + remote + "/"
}

// compareFetched lists how the refs have changed, and says it in short.
func (r *BranchResult) compareFetched(before, after map[string]string) string {
	for _, ref := range slices.Sorted(maps.Keys(after)) {
		tag, isTag := strings.CutPrefix(ref, tagsPrefix)
		switch {
		case before[ref] == after[ref]:
		case isTag:
			r.NewTags = append(r.NewTags, tag)
		default:
			r.Moved = append(r.Moved, strings.TrimPrefix(ref, remotesPrefix))
		}
	}
	for _, ref := range slices.Sorted(maps.Keys(before)) {
		if after[ref] == "" {
			r.Pruned = append(r.Pruned, strings.TrimPrefix(ref, remotesPrefix))
		}
	}
	if len(r.Moved) == 0 {
		return "no branch moved"
	}
	return text.Count(len(r.Moved), "branch", "branches") + " moved"
}

// explainFetch asks the remote what it has. A fetch also fails where every branch came, and
// only a tag was left as it is here, which happens where git is set to fetch all tags.
func (b *branchRun) explainFetch(after *job, folder string, skipped map[string]bool, failure error) error {
	branch, remote := b.req.Branch, b.req.remote()
	listing := after.Output(after.RemoteCommand("ls-remote", "--heads", "--tags", "--refs", remote))
	here := after.Refs(folder, tagsPrefix)
	if after.Err != nil {
		return failure
	}
	var found, behind bool
	var clashingTags []string
	for _, line := range porcelain.Split(listing, "\n") {
		id, ref, _ := strings.Cut(line, "\t")
		name, isBranch := strings.CutPrefix(ref, headsPrefix)
		switch {
		case isBranch && (name == branch || branch == "" && !skipped[name]):
			found = true
			behind = behind || here[folder+name] != id
		case !isBranch && here[ref] != "" && here[ref] != id:
			clashingTags = append(clashingTags, strings.TrimPrefix(ref, tagsPrefix))
		}
	}
	if branch != "" && !found {
		return fault.New(toolbelt.ErrNotFound,
			"%s has no branch %s; give its name without the remote's, or fetch all with branch empty",
			quote(remote), quote(branch))
	}
	if behind || len(clashingTags) == 0 {
		return failure
	}
	b.result.Notes = append(b.result.Notes, "These tags differ on the remote, and stay as they are here: "+
		quoteSome(clashingTags)+".")
	return nil
}
