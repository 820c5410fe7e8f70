package gitflow

import (
	"errors"
	"maps"
	"slices"

	"github.com/toolbelt/toolbelt"
	"github.com/toolbelt/toolbelt/gitflow/internal/compare"
	"github.com/toolbelt/toolbelt/gitflow/internal/content"
	"github.com/toolbelt/toolbelt/gitflow/internal/pathspec"
	"github.com/toolbelt/toolbelt/gitflow/internal/porcelain"
	"github.com/toolbelt/toolbelt/internal/fault"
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
			code := toolbelt.ErrInvalidArguments
			if errors.Is(err, pathspec.ErrOutside) {
				code = toolbelt.ErrOutsideRoot
			}
			return nil, fault.New(code,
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

// noteSplitRenames names the staged renames of which paths hold only one side. Status
// shows a rename as one change, so a caller is apt to give just the new name.
func (j *job) noteSplitRenames(paths pathspec.Set, head string) (notes []string) {
	if paths[pathspec.All] || head == "" {
		return nil
	}
	var left []string
	for _, c := range compare.StagedRenames(j.Session, head) {
		switch hasOld, hasNew := paths.Holds(c.OldPath), paths.Holds(c.Path); {
		case hasNew && !hasOld:
			left = append(left, c.OldPath)
		case hasOld && !hasNew:
			left = append(left, c.Path)
		}
	}
	if len(left) == 0 {
		return nil
	}
	return []string{"This takes half of a rename. For the other half, name " + quoteSome(left) + " in paths."}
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
