package gitflow

import (
	"unicode/utf8"

	"github.com/toolbelt/toolbelt/gitflow/internal/operation"
	"github.com/toolbelt/toolbelt/gitflow/internal/pathspec"
	"github.com/toolbelt/toolbelt/gitflow/internal/porcelain"
	"github.com/toolbelt/toolbelt/gitflow/internal/worktree"
)

// A snapshot is the state of the work tree.
type snapshot struct {
	operation  Operation
	branch     string // in a rebase, the one being rebased
	record     operation.State
	entries    []porcelain.Entry // the tracked paths that differ from HEAD
	conflicted []porcelain.Entry
}

func (j *job) snapshot() snapshot { return j.snapshotOf(worktree.Status(j.Session)) }

// indexSnapshot is a snapshot of the conflicts alone. It does not look at the disk, so
// its entries have only their paths and codes.
func (j *job) indexSnapshot() snapshot {
	stages, err := porcelain.ParseIndex(j.List("ls-files", "-z", "--unmerged"))
	j.Fail(err)
	var entries []porcelain.Entry
	present := 0 // the stages of the last entry, as an index in states
	for i, stage := range stages {
		if i == 0 || stage.Path != stages[i-1].Path {
			entries = append(entries, porcelain.Entry{Path: stage.Path, Conflict: &porcelain.Conflict{}})
			present = 0
		}
		present |= 1 << max(stage.Stage-1, 0)
		entries[len(entries)-1].Code = states[present].code
	}
	return j.snapshotOf(entries)
}

func (j *job) snapshotOf(entries []porcelain.Entry) snapshot {
	record := operation.Read(j.Session)
	return snapshot{
		operation:  Operation(record.Kind),
		branch:     j.branchDuring(record),
		record:     record,
		entries:    entries,
		conflicted: porcelain.Conflicted(entries),
	}
}

// operation returns the operation in progress, or "".
func (j *job) operation() Operation { return Operation(operation.Read(j.Session).Kind) }

func (j *job) branchDuring(record operation.State) string {
	if record.Kind == operation.Rebase {
		return record.Rebased()
	}
	return j.CurrentBranch()
}

// A nameIndex finds entries by the names that a caller may give them.
type nameIndex map[string][]porcelain.Entry

func indexByName(entries []porcelain.Entry) nameIndex {
	index := make(nameIndex, len(entries))
	for _, e := range entries {
		index[e.Path] = append(index[e.Path], e)
		// JSON shows a name that is not UTF-8 with U+FFFD, and a model sends it back so.
		if !utf8.ValidString(e.Path) {
			shown := string([]rune(e.Path))
			index[shown] = append(index[shown], e)
		}
	}
	return index
}

func (index nameIndex) find(name string) (porcelain.Entry, bool) {
	path, err := pathspec.Clean(name)
	found := index[path]
	if err != nil || len(found) != 1 {
		return porcelain.Entry{}, false
	}
	return found[0], true
}

// conflictedEntry returns the one of conflicted that has the given name.
func (j *job) conflictedEntry(conflicted nameIndex, name string) porcelain.Entry {
	e, ok := conflicted.find(name)
	if !ok {
		j.Refuse(ErrNotConflicted,
			"%s is not one conflicted file; give a path as git_conflicts lists it, from the top of the work tree",
			quote(name))
	}
	return e
}
