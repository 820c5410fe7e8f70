package gitflow

import (
	"maps"
	"slices"
	"strings"

	"github.com/toolbelt/toolbelt"
	"github.com/toolbelt/toolbelt/gitflow/internal/content"
	"github.com/toolbelt/toolbelt/gitflow/internal/pathspec"
	"github.com/toolbelt/toolbelt/gitflow/internal/porcelain"
)

// pathSet checks the paths of a request. None at all means the whole work tree.
func pathSet(paths []string) (pathspec.Set, error) {
	if len(paths) == 0 {
		return pathspec.Of(pathspec.All), nil
	}
	set := pathspec.Set{}
	for _, name := range paths {
		cleaned, err := pathspec.Clean(name)
		if err != nil {
			return nil, invalid(
				"the path %s %v; give it as git_status does, from the top of the work tree, or . for all",
				quote(name), err)
		}
		set[cleaned] = true
	}
	return set, nil
}

// guardKnown refuses a path that names nothing, since a mistyped one would pass for
// an unchanged file. It need not look up those that hold one of seen. It returns the
// paths at which git sees nothing but ignored files.
func (j *job) guardKnown(paths pathspec.Set, seen []string, trees ...string) (ignored []string) {
	listings := [][]string{{"ls-files", "-z"}}
	for _, tree := range trees {
		if tree != "" {
			listings = append(listings, []string{"ls-tree", "-r", "-z", "--name-only", tree})
		}
	}
	listings = append(listings, []string{"ls-files", "-z", "--others", "--exclude-standard"})

	rest := paths.Without(seen)
	for _, listing := range listings {
		rest = j.unlisted(rest, listing)
	}
	if unknown := j.unlisted(rest, []string{"ls-files", "-z", "--others"}); len(unknown) > 0 {
		j.Refuse(toolbelt.ErrNotFound, "this repository has no file at %s; give a path as git_status does, "+
			"from the top of the work tree, with no wildcard and not inside a submodule", quoteSome(unknown))
	}
	return rest
}

// unlisted returns the paths under which the git command listing prints nothing.
func (j *job) unlisted(paths, listing []string) []string {
	if len(paths) == 0 {
		return nil
	}
	set := pathspec.Of(paths...)
	out := content.Read(j.Session, j.ReadCommand(slices.Concat(listing, set.Args())...))
	return set.Without(porcelain.Split(out, "\x00"))
}

// A revision is a commit that a request names.
type revision struct {
	id, firstParent string
	saved           bool // it holds only the files that a tool has saved
}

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
	if !porcelain.IsHash(found.id) {
		j.Refuse(toolbelt.ErrNotFound,
			"%s is %s, which names no commit here; list or fetch the branches with git_branch_plan",
			argument, quote(name))
	}

	header, _, _ := strings.Cut(j.Read("cat-file", "commit", found.id), "\n\n")
	_, parents, _ := strings.Cut(header, "\nparent ")
	found.firstParent, _, _ = strings.Cut(parents, "\n")
	found.saved = strings.Contains(header, "\ncommitter gitflow <> ")
	return found
}

// revisionID is CommitID for a name at which git may give up, as it does at
// @{upstream} where there is none.
func (j *job) revisionID(name string) string {
	const unknown, fails = 1, 128
	c := j.ReadCommand("rev-parse", "--quiet", "--verify", name+"^{commit}")
	return strings.TrimSpace(j.Output(c, unknown, fails))
}

// shownPaths returns paths as a result gives them.
func shownPaths(paths []string) []string {
	var shown []string
	for _, name := range paths {
		shown = append(shown, pathspec.Show(name))
	}
	return shown
}

// regularIDs is content.IDs for paths at which there may be no regular file.
func (j *job) regularIDs(paths []string, options ...string) map[string]string {
	regular := content.Survey(j.Session, paths)
	return content.IDs(j.Session, slices.Sorted(maps.Keys(regular)), options...)
}
