package porcelain

import (
	"strconv"
	"strings"
)

// A Change is one path's difference between two versions of a tree.
type Change struct {
	OldPath, Path string // they differ for a rename or a copy
	Old, New      Object

	// Status is git's letter: A, C, D, M, R, T, or U for an unmerged path.
	Status byte

	// These need --numstat. A binary file has no lines.
	Added, Removed int
	Binary         bool
}

// ParseDiff reads the output of a diff with --raw -z, and --numstat if that was
// given too.
//
// Against the work tree, git's plumbing lists a file of which only the time has
// changed. Its New is not Hashed, and it has no added or removed lines.
func ParseDiff(output string) ([]Change, error) {
	var changes []Change
	counted := 0 // the counts follow all the raw records, in the same order
	input := records{output}
	for input.more() {
		record, ok := input.next()
		raw, isRaw := strings.CutPrefix(record, ":")
		switch {
		case ok && isRaw:
			var change Change
			change, ok = parseRaw(raw, &input)
			changes = append(changes, change)
		case ok:
			counted, ok = addCounts(changes, counted, record, &input)
		}
		if !ok {
			return nil, unexpected("git diff", record)
		}
	}
	return changes, nil
}

// parseRaw reads "mode mode id id status", and one path or two from the next records.
func parseRaw(record string, input *records) (Change, bool) {
	var fields [4]string
	status, ok := cutFields(record, fields[:])
	if !ok {
		return Change{}, false
	}
	change := Change{
		Old:    Object{Mode(fields[0]), fields[2]},
		New:    Object{Mode(fields[1]), fields[3]},
		Status: status[0],
	}
	change.OldPath, ok = input.next()
	change.Path = change.OldPath
	if change.Status == 'R' || change.Status == 'C' {
		change.Path, ok = input.next()
	}
	return change, ok && change.Path != ""
}

// addCounts reads "added TAB removed TAB path" into its change, which is at start
// or after it, and returns the index of the change that follows.
func addCounts(changes []Change, start int, record string, input *records) (next int, ok bool) {
	added, rest, _ := strings.Cut(record, "\t")
	removed, path, ok := strings.Cut(rest, "\t")
	if ok && path == "" { // a rename: both paths follow
		input.next()
		path, ok = input.next()
	}
	for next = start; next < len(changes) && changes[next].Path != path; {
		next++
	}
	if !ok || next == len(changes) {
		return 0, false
	}
	change := &changes[next]
	if added == "-" && removed == "-" {
		change.Binary = true
		return next + 1, true
	}
	var addedErr, removedErr error
	change.Added, addedErr = strconv.Atoi(added)
	change.Removed, removedErr = strconv.Atoi(removed)
	return next + 1, addedErr == nil && removedErr == nil
}
