package compare

import (
	"maps"
	"slices"
	"strings"

	"github.com/toolbelt/toolbelt/gitflow/internal/content"
	"github.com/toolbelt/toolbelt/gitflow/internal/git"
	"github.com/toolbelt/toolbelt/gitflow/internal/pathspec"
	"github.com/toolbelt/toolbelt/gitflow/internal/porcelain"
)

// addUntracked adds the untracked files within paths to files, but for those on which
// a partial old side is silent.
func addUntracked(s *git.Session, files []File, paths pathspec.Set, old *Partial) []File {
	deleted := map[string]int{} // an index in files, by path
	for i, file := range files {
		if file.Status == 'D' {
			deleted[file.Path] = i
		}
	}
	untracked := content.List(s, append([]string{"--others", "--exclude-standard"}, paths.Args()...)...)
	untracked = slices.DeleteFunc(untracked, func(name string) bool {
		_, known := deleted[name]
		return !paths.Holds(name) || !known && old.isSilentOn(name)
	})

	shapes := content.Survey(s, untracked)
	var ids map[string]string
	if len(deleted) > 0 {
		ids = content.IDs(s, slices.Sorted(maps.Keys(shapes)))
	}
	// A file that has only left the index is as it was.
	same := pathspec.Set{}
	movable := map[string][]int{} // by content
	for _, i := range slices.Sorted(maps.Values(deleted)) {
		switch file := files[i]; {
		case ids[file.Path] == file.Old.ID:
			same[file.Path] = true
		case file.Old.Mode.IsRegular() && ids[file.Path] == "" && (file.Removed > 0 || file.Binary):
			movable[file.Old.ID] = append(movable[file.Old.ID], i)
		}
	}

	for _, name := range untracked {
		sources := movable[ids[name]]
		switch {
		case same[name]:
		case len(sources) > 0:
			files[sources[0]] = moved(files[sources[0]], name)
			movable[ids[name]] = sources[1:]
		default:
			files = append(files, added(name, shapes))
		}
	}
	return slices.DeleteFunc(files, func(file File) bool { return same[file.Path] })
}

// moved returns a deleted file as the rename that it is.
func moved(file File, to string) File {
	return File{Change: porcelain.Change{Status: 'R', OldPath: file.Path, Path: to, Old: file.Old, New: file.Old}}
}

func added(name string, shapes map[string]content.Shape) File {
	change := porcelain.Change{Status: 'A', OldPath: name, Path: name}
	change.Old.Mode = porcelain.ModeAbsent
	shape, isRegular := shapes[name]
	switch {
	case isRegular:
		change.New.Mode, change.Added, change.Binary = porcelain.ModeFile, shape.Lines, shape.Binary
	case strings.HasSuffix(name, "/"): // git does not look into another repository
		change.New.Mode = porcelain.ModeSubmodule
	default:
		change.New.Mode, change.Added = porcelain.ModeSymlink, 1
	}
	return File{Change: change, Untracked: true}
}
