package gitflow

import (
	"slices"
	"strings"
)

// An object is a file as a tree or the index holds it.
type object struct{ mode, id string }

func isRegular(mode string) bool { return strings.HasPrefix(mode, "100") }

// An entry is a tracked path that differs from HEAD, in the index or on disk.
type entry struct {
	path     string
	code     string    // the two letters of git status
	diskMode string    // modeAbsent where no file is there
	stages   [4]object // 0 is the index; 1, 2 and 3 are the base, ours and theirs of a conflict
}

const (
	stageBase   = 1
	stageOurs   = 2
	stageTheirs = 3
)

func (e entry) conflicted() bool { return stateOfCode(e.code) != "" }
func (e entry) staged() bool     { return !e.conflicted() && e.code[0] != '.' }

// parseEntry reads a record of git status --porcelain=v2 that starts with 1 or u.
func parseEntry(record string) (e entry, ok bool) {
	switch {
	case strings.HasPrefix(record, "1 "):
		if f := strings.SplitN(record, " ", 9); len(f) == 9 && len(f[1]) == 2 {
			return entry{f[8], f[1], f[5], [4]object{{f[4], f[7]}}}, true
		}
	case strings.HasPrefix(record, "u "):
		if f := strings.SplitN(record, " ", 11); len(f) == 11 && stateOfCode(f[1]) != "" {
			return entry{f[10], f[1], f[6], [4]object{{}, {f[3], f[7]}, {f[4], f[8]}, {f[5], f[9]}}}, true
		}
	}
	return e, false
}

var plainStatus = []string{"status", "--untracked-files=no", "--ignore-submodules=dirty", "--no-renames", "--no-ahead-behind"}

func (j *job) status() (entries []entry) {
	for _, record := range split(j.read(slices.Concat(plainStatus, []string{"--porcelain=v2", "-z"})...), "\x00") {
		if e, ok := parseEntry(record); ok {
			entries = append(entries, e)
		}
	}
	return entries
}

// operation returns the operation in progress and the branch, which only the long
// status tells for every way of storing refs.
func (j *job) operation() (Operation, string) {
	settings := []string{"-c", "color.status=false", "-c", "status.displayCommentPrefix=false", "-c", "status.submoduleSummary=false"}
	p := newConflictParser(j.read(slices.Concat(settings, plainStatus, []string{"--long", "--no-column"})...))
	p.parseLong()
	return p.Operation, p.Branch
}

// hiddenEdits returns the edited files that assume-unchanged keeps out of the
// status, and out of any stash.
func (j *job) hiddenEdits() (edits []entry) {
	var hidden []string
	for _, record := range split(j.read("ls-files", "-z", "-v"), "\x00") {
		if name, ok := strings.CutPrefix(record, "h "); ok {
			hidden = append(hidden, name)
		}
	}
	present := split(j.overPaths(j.withoutIndex(j.git("ls-files", "-z", "--others")), hidden), "\x00")
	for _, record := range split(j.overPaths(j.git("ls-files", "-z", "--stage"), present), "\x00") {
		if o, _, name, ok := parseStaged(record); ok && isRegular(o.mode) {
			edits = append(edits, entry{name, ".M", o.mode, [4]object{o}})
		}
	}
	ids := j.hashFiles(j.git("hash-object", "--stdin-paths"), pathsOf(edits))
	return slices.DeleteFunc(edits, func(e entry) bool { return ids[e.path] == e.stages[0].id })
}

func conflictedOf(entries []entry) []entry {
	return slices.DeleteFunc(slices.Clone(entries), func(e entry) bool { return !e.conflicted() })
}

func pathsOf(entries []entry) (paths []string) {
	for _, e := range entries {
		paths = append(paths, e.path)
	}
	return paths
}

// missingOf returns the paths of entries at which no file stands, though a folder may.
func missingOf(entries []entry) []string {
	return pathsOf(slices.DeleteFunc(slices.Clone(entries), func(e entry) bool { return e.diskMode != modeAbsent }))
}
