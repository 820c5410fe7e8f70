package commit

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"github.com/toolbelt/toolbelt/gitflow/internal/content"
	"github.com/toolbelt/toolbelt/gitflow/internal/git"
	"github.com/toolbelt/toolbelt/gitflow/internal/markers"
	"github.com/toolbelt/toolbelt/gitflow/internal/pathspec"
	"github.com/toolbelt/toolbelt/gitflow/internal/policy"
	"github.com/toolbelt/toolbelt/gitflow/internal/porcelain"
	"github.com/toolbelt/toolbelt/gitflow/internal/refusal"
	"github.com/toolbelt/toolbelt/gitflow/internal/vet"
	"github.com/toolbelt/toolbelt/internal/text"
)

// A suspect is a file whose text may hold a secret or a conflict marker.
type suspect struct {
	text string

	// These name the blobs whose lines the commit does not add, or are empty.
	committed string
	staged    string // by a person, who may stage a secret

	mayLeak bool
}

// guardContent refuses a commit that would add a secret or a conflict marker. What it
// says names files and lines only.
func guardContent(g *policy.Guard, plan Plan) {
	suspects := suspectsOnDisk(g, plan)
	maps.Copy(suspects, suspectsInIndex(g.Session, plan))
	paths := slices.Sorted(maps.Keys(suspects))
	var ids []string
	for _, file := range suspects {
		ids = append(ids, file.committed, file.staged)
	}
	blobs := content.Blobs(g.Session, slices.DeleteFunc(ids, func(id string) bool { return id == "" }))
	attributes := content.AttributesOf(g.Session, paths)

	leaks := newEnvFiles(g, plan)
	var conflicts []string
	for _, name := range paths {
		file := suspects[name]
		committed, staged := content.Decode(blobs[file.committed]), content.Decode(blobs[file.staged])
		if line := vet.SecretLine(file.text, cmp.Or(staged, committed)); file.mayLeak && line > 0 {
			leaks = append(leaks, fmt.Sprintf("%s line %d", git.Quote(name), line))
		}
		size := cmp.Or(attributes[name].MarkerSize, markers.DefaultSize)
		if line := vet.MarkerLine(file.text, committed, size); line > 0 {
			conflicts = append(conflicts, fmt.Sprintf("%s line %d", git.Quote(name), line))
		}
	}
	if len(leaks) > 0 {
		g.Refuse(refusal.WouldLeak, "this would commit a .env file, private key or token: %s; "+
			"leave it out of paths, have it ignored or taken out, or ask a person to stage it", joinSome(leaks))
	}
	if len(conflicts) > 0 {
		g.Refuse(refusal.MarkersRemain,
			"this would commit a conflict marker: %s; edit it out, or undo the file with git_restore",
			joinSome(conflicts))
	}
}

// newEnvFiles names the .env files that the commit would add, and that nobody has staged.
func newEnvFiles(g *policy.Guard, plan Plan) []string {
	// With intent to add, the index has the name and none of the content.
	intended := porcelain.Filter(plan.tracked, func(e porcelain.Entry) bool { return e.Code == ".A" })
	var found []string
	for _, name := range append(porcelain.Paths(intended), plan.untracked...) {
		if vet.HoldsEnvValues(name) && !g.AllowsSecrets(name) {
			found = append(found, git.Quote(name))
		}
	}
	return found
}

// suspectsOnDisk reads the files that the commit takes from the disk.
func suspectsOnDisk(g *policy.Guard, plan Plan) map[string]suspect {
	suspects := map[string]suspect{}
	read := pathspec.Set{}
	examine := func(name, text string) {
		read[name] = true
		mayLeak := !g.AllowsSecrets(name) && vet.SecretLine(text, "") > 0
		if mayLeak || vet.MayHoldMarker(text) {
			suspects[name] = suspect{text: text, mayLeak: mayLeak}
		}
	}
	for name, text := range content.Texts(g.Session, plan.readFromDisk()) {
		examine(name, text)
	}
	// A search misses a tracked file whose name the disk spells in another letter case.
	unread := porcelain.Paths(porcelain.Filter(plan.tracked, func(e porcelain.Entry) bool {
		return plan.fromDisk() && e.Unstaged() && e.DiskMode.IsRegular() && !read[e.Path]
	}))
	binaryOrEmpty := content.Survey(g.Session, unread)
	missed := slices.DeleteFunc(unread, func(name string) bool {
		_, found := binaryOrEmpty[name]
		return found
	})
	for name, text := range content.Files(g.Session, missed, "") {
		examine(name, content.Decode(text))
	}

	deleted := map[string]bool{} // by content
	for _, e := range plan.tracked {
		if e.DiskMode == porcelain.ModeAbsent {
			deleted[e.Head.ID] = true
		}
		if file, found := suspects[e.Path]; found {
			file.committed = blobOf(e.Head)
			file.staged = blobOf(e.Index)
			suspects[e.Path] = file
		}
	}
	// A file that has only moved adds nothing.
	for name, id := range content.IDs(g.Session, slices.Sorted(maps.Keys(suspects))) {
		if deleted[id] {
			delete(suspects, name)
		}
	}
	return suspects
}

// suspectsInIndex has git find the markers in what the commit takes from the index.
func suspectsInIndex(s *git.Session, plan Plan) map[string]suspect {
	taken := pathspec.Of(porcelain.Paths(porcelain.Filter(plan.tracked, func(e porcelain.Entry) bool {
		return e.Staged() && (!plan.fromDisk() || !e.Unstaged())
	}))...)
	if len(taken) == 0 {
		return nil
	}
	base := plan.head
	if base == "" {
		base = s.EmptyTree()
	}
	changes := content.Changes(s,
		"diff-index", "--cached", "--raw", "-z", "-M", "--no-textconv", "-G^(<{7}|>{7})", base, "--")
	changes = slices.DeleteFunc(changes, func(c porcelain.Change) bool { return !taken[c.Path] || blobOf(c.New) == "" })

	var ids []string
	for _, c := range changes {
		ids = append(ids, c.New.ID)
	}
	blobs := content.Blobs(s, ids)
	suspects := map[string]suspect{}
	for _, c := range changes {
		suspects[c.Path] = suspect{text: content.Decode(blobs[c.New.ID]), committed: blobOf(c.Old)}
	}
	return suspects
}

// blobOf returns the id of a regular file's content, or "".
func blobOf(o porcelain.Object) string {
	if o.Mode.IsRegular() && o.Hashed() {
		return o.ID
	}
	return ""
}

// joinSome names the first few of places.
func joinSome(places []string) string {
	const few = 5
	if len(places) <= few {
		return text.Join(places)
	}
	return text.Join(places[:few]) + " and " + text.Count(len(places)-few, "other", "others")
}
