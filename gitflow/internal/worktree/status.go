// Package worktree keeps uncommitted content from being lost. It tells what a step
// would overwrite, and saves content in a commit before a step that can discard it.
//
// Every function takes a session that has entered its work tree.
package worktree

import (
	"slices"
	"strings"

	"github.com/toolbelt/toolbelt"
	"github.com/toolbelt/toolbelt/gitflow/internal/git"
	"github.com/toolbelt/toolbelt/gitflow/internal/porcelain"
)

const errWouldLoseWork toolbelt.Code = "would_lose_work"

// Status returns the tracked paths that differ from HEAD, in the index or on disk.
func Status(s *git.Session) []porcelain.Entry {
	status, err := porcelain.ParseStatus(s.Read("status", "--porcelain=v2", "-z",
		"--untracked-files=no", "--ignore-submodules=dirty", "--no-renames", "--no-ahead-behind"))
	s.Fail(err)
	return status.Entries
}

// HiddenEdits returns the edited files that assume-unchanged keeps out of the
// status, and out of any stash.
func HiddenEdits(s *git.Session) []porcelain.Entry {
	var hidden []string
	for _, record := range porcelain.Split(s.Read("ls-files", "-z", "-v"), "\x00") {
		if name, ok := strings.CutPrefix(record, "h "); ok {
			hidden = append(hidden, name)
		}
	}
	listOnDisk := s.WithoutIndex(s.ReadCommand("ls-files", "-z", "--others"))
	present := porcelain.Split(s.OverPaths(listOnDisk, hidden), "\x00")
	indexed, err := porcelain.ParseIndex(s.OverPaths(s.ReadCommand("ls-files", "-z", "--stage"), present))
	s.Fail(err)

	var files []porcelain.Entry
	for _, e := range indexed {
		if e.Mode.IsRegular() {
			files = append(files, porcelain.Entry{Path: e.Path, Code: ".M", DiskMode: e.Mode, Index: e.Object})
		}
	}
	ids := hashFiles(s, s.ReadCommand("hash-object", "--stdin-paths"), porcelain.Paths(files))
	return slices.DeleteFunc(files, func(e porcelain.Entry) bool { return ids[e.Path] == e.Index.ID })
}
