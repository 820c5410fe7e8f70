package gitflow

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/toolbelt/toolbelt"
	"github.com/toolbelt/toolbelt/gitflow/internal/git"
	"github.com/toolbelt/toolbelt/gitflow/internal/porcelain"
	"github.com/toolbelt/toolbelt/gitflow/internal/worktree"
)

// Conflicts reports the conflicts in the repository as it stands, with the hunks of
// each text file. A path that is not empty lists that file alone, and must be
// conflicted; Count is still that of the whole repository.
func (r *Repo) Conflicts(ctx context.Context, path string) (ConflictReport, error) {
	j := r.newJob(ctx)
	j.EnterWorkTree()
	s := j.snapshot()
	files := s.conflicted
	if path != "" {
		files = j.pick(s, []string{path})
	}
	report := j.report(s, files)
	if j.Err != nil {
		return ConflictReport{}, j.Err
	}
	return report, nil
}

// A snapshot is the state of the work tree.
type snapshot struct {
	operation  Operation
	branch     string
	entries    []porcelain.Entry
	conflicted []porcelain.Entry
	records    map[string][]string // the files in which git keeps the operation, by their paths in its folder
}

// record returns the first line of the first of the operation's files that exists.
func (s snapshot) record(names ...string) string {
	for _, name := range names {
		if lines := s.records[name]; len(lines) > 0 {
			return strings.TrimRight(lines[0], "\r\n")
		}
	}
	return ""
}

// rebased returns the branch being rebased, or "" for a detached HEAD.
func (s snapshot) rebased() string {
	if branch, ok := strings.CutPrefix(s.record("rebase-apply/head-name", "rebase-merge/head-name"), headsPrefix); ok {
		return branch
	}
	return ""
}

// appliesPatches reports whether the operation is an am, or a rebase that works as one.
func (s snapshot) appliesPatches() bool {
	return s.operation == OperationAm || s.record("rebase-apply/head-name") != ""
}

func (j *job) snapshot() (s snapshot) {
	s.operation, s.branch = j.operation()
	s.entries = worktree.Status(j.Session)
	s.conflicted = porcelain.Conflicted(s.entries)
	if s.operation != "" && s.operation != OperationMerge {
		s.records = j.ReadFiles(j.GitDir,
			"rebase-merge/head-name", "rebase-merge/orig-head", "rebase-merge/update-refs", "rebase-merge/git-rebase-todo",
			"rebase-apply/head-name", "rebase-apply/orig-head", "sequencer/head", "sequencer/todo", "BISECT_START")
	}
	if s.operation == OperationRebase {
		s.branch = s.rebased()
	}
	return s
}

// pick returns the conflicted files that paths name, each once.
func (j *job) pick(s snapshot, paths []string) (picked []porcelain.Entry) {
	byName := map[string][]porcelain.Entry{}
	for _, e := range s.conflicted {
		byName[e.Path] = append(byName[e.Path], e)
		// JSON shows a name that is not UTF-8 with U+FFFD, and a model sends it back so.
		if shown := string([]rune(e.Path)); shown != e.Path {
			byName[shown] = append(byName[shown], e)
		}
	}
	seen := map[string]bool{}
	for _, name := range paths {
		found := byName[path.Clean(name)]
		if len(found) != 1 {
			j.Refuse(ErrNotConflicted, "%s is not one conflicted file; give a path as git_conflicts lists it, from the top of the work tree", quote(name))
			return nil
		}
		if !seen[found[0].Path] {
			picked, seen[found[0].Path] = append(picked, found[0]), true
		}
	}
	return picked
}

// A conflictFile is a conflicted file with its content.
type conflictFile struct {
	porcelain.Entry
	versions
	lines      []string // nil where the file holds no marker
	blocks     []block
	markerSize int
	driver     string // the merge attribute
	wide       bool   // UTF-16 or UTF-32 on disk, so that its markers cannot be read as bytes
}

// load reads the files that hold markers.
func (j *job) load(entries []porcelain.Entry) []conflictFile {
	files := make([]conflictFile, len(entries))
	var regular []string
	for i, e := range entries {
		if files[i].Entry = e; e.DiskMode.IsRegular() {
			regular = append(regular, e.Path)
		}
	}
	if len(regular) == 0 {
		return files
	}
	attributes := j.attributes(regular, "conflict-marker-size", "merge", "working-tree-encoding")
	smallest := defaultMarkerSize
	for i := range files {
		f := &files[i]
		f.markerSize, f.driver = defaultMarkerSize, attributes[[2]string{f.Path, "merge"}]
		if size, err := strconv.Atoi(attributes[[2]string{f.Path, "conflict-marker-size"}]); err == nil && size > 0 {
			f.markerSize = size
		}
		smallest = min(smallest, f.markerSize)
		encoding := strings.ReplaceAll(strings.ToUpper(attributes[[2]string{f.Path, "working-tree-encoding"}]), "-", "")
		f.wide = hasAnyPrefix(encoding, "UTF16", "UTF32", "UCS")
	}
	marked := porcelain.Split(j.OverPaths(j.GrepCommand(j.Dir, "-l", "-e", fmt.Sprintf("<{%d}|>{%d}", smallest, smallest)), regular), "\x00")
	contents := j.ReadFiles(j.Dir, marked...)
	var ids []string
	for _, f := range files {
		if contents[f.Path] != nil {
			ids = append(ids, f.Stage(porcelain.StageBase).ID, f.Stage(porcelain.StageOurs).ID, f.Stage(porcelain.StageTheirs).ID)
		}
	}
	blobs := j.readBlobs(ids)
	for i := range files {
		if f := &files[i]; contents[f.Path] != nil {
			f.versions = newVersions([4]string{"", blobs[f.Stage(porcelain.StageBase).ID], blobs[f.Stage(porcelain.StageOurs).ID], blobs[f.Stage(porcelain.StageTheirs).ID]}, f.markerSize)
			f.lines = contents[f.Path]
			f.blocks = f.conflicts(f.lines)
		}
	}
	return files
}

// attributes returns the value of each of names for each of paths.
func (j *job) attributes(paths []string, names ...string) map[[2]string]string {
	c := git.WithInput(j.ReadCommand(append([]string{"check-attr", "-z", "--stdin"}, names...)...), strings.Join(paths, "\x00"))
	values := map[[2]string]string{}
	for f := strings.Split(j.Output(c), "\x00"); len(f) >= 3; f = f[3:] {
		values[[2]string{f[0], f[1]}] = f[2]
	}
	return values
}

// readBlobs returns the content of those of ids that exist.
func (j *job) readBlobs(ids []string) map[string]string {
	blobs := map[string]string{}
	for some := range slices.Chunk(ids, git.PathsPerCommand) {
		for out := j.Output(git.WithInput(j.ReadCommand("cat-file", "--batch", "--buffer"), strings.Join(some, "\n")+"\n")); out != ""; {
			var header string
			header, out = cutLine(out)
			if f := strings.Fields(header); len(f) == 3 { // id, type and size
				if size, err := strconv.Atoi(f[2]); err == nil && 0 <= size && size < len(out) {
					blobs[f[0]], out = out[:size], out[size+1:]
				}
			}
		}
	}
	return blobs
}

// report describes s, with the given ones of its conflicted files.
func (j *job) report(s snapshot, entries []porcelain.Entry) ConflictReport {
	r := ConflictReport{Format: FormatPorcelainV2, Operation: s.operation, Branch: s.branch}
	if j.Err != nil {
		return r
	}
	files := j.load(entries)
	if errors.Is(j.Err, toolbelt.ErrTooLarge) {
		j.Err = nil
		r.Notes = append(r.Notes, "Hunks are left out and blocks not counted, since the files are over the limit of 16 MiB; ask for one path at a time.")
	}
	for _, f := range files {
		c := Conflict{Path: f.Path, State: stateOfCode(f.Code), Blocks: len(f.blocks), Hunks: make([]Hunk, len(f.blocks))}
		for i, b := range f.blocks {
			c.Hunks[i] = b.hunk(f.lines)
			_, _, ours := parseMarker(f.lines[b.open], 1)
			_, _, theirs := parseMarker(f.lines[b.close], 1)
			r.OursLabel, r.TheirsLabel = cmp.Or(r.OursLabel, ours), cmp.Or(r.TheirsLabel, theirs)
		}
		if slices.ContainsFunc(f.blocks, func(b block) bool { return len(b.dividers) > 1 }) {
			r.Notes = append(r.Notes, "In "+quote(f.Path)+" a hunk holds several ======= lines, so its sides may be divided at the wrong one.")
		}
		if f.wide {
			r.Notes = append(r.Notes, "The hunks of "+quote(f.Path)+" cannot be read in its working-tree-encoding.")
		}
		r.Conflicted = append(r.Conflicted, c)
	}
	r.finish(j.shown()...)
	r.Count, r.AllResolved = len(s.conflicted), len(s.conflicted) == 0
	return r.limit(j.cfg.MaxFiles)
}

// shown returns how a command starts that a person can run in Config.Dir.
func (j *job) shown() []string {
	if j.FromSubfolder {
		return []string{j.cfg.GitPath, "-C", j.Dir}
	}
	return []string{j.cfg.GitPath}
}
