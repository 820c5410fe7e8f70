package gitflow

import (
	"iter"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/toolbelt/toolbelt"
)

// The modes of a tree entry that are no regular file.
const (
	modeAbsent    = "000000"
	modeSymlink   = "120000"
	modeSubmodule = "160000"
)

// A change is one path's difference between two trees.
type change struct {
	oldPath, path string // they differ for a rename
	oldMode, mode string
}

var rawDiff = []string{"--raw", "-z", "--ignore-submodules=none"}

// findRenames looks as hard as a merge does.
var findRenames = []string{"-M", "-l7000"}

func (j *job) changes(from, to string) []change {
	return parseChanges(j.read(slices.Concat([]string{"diff-tree", "-r"}, rawDiff, findRenames, []string{from, to, "--"})...))
}

// commitChanges returns what each commit changes. ids holds one to a line.
func (j *job) commitChanges(ids string) []change {
	c := j.git(slices.Concat([]string{"diff-tree", "-r", "--stdin", "-m", "--root", "--no-commit-id"}, rawDiff, findRenames)...)
	return parseChanges(j.output(withInput(c, ids)))
}

// checkoutChanges returns what a switch to commit writes.
func (j *job) checkoutChanges(commit string) []change {
	if j.commit("HEAD") == "" {
		return j.resetChanges(commit)
	}
	return parseChanges(j.read(slices.Concat([]string{"diff-tree", "-r"}, rawDiff, []string{"HEAD", commit, "--"})...))
}

// resetChanges returns what makes the index into commit.
func (j *job) resetChanges(commit string) []change {
	return parseChanges(j.read(slices.Concat([]string{"diff-index", "--cached", "-R"}, rawDiff, []string{commit, "--"})...))
}

// parseChanges reads ":mode mode id id status", then a path, or two for a rename.
func parseChanges(raw string) (changes []change) {
	for records := split(raw, "\x00"); len(records) >= 2; records = records[2:] {
		fields := strings.Fields(strings.TrimPrefix(records[0], ":"))
		if len(fields) != 5 {
			continue
		}
		c := change{oldPath: records[1], oldMode: fields[0], mode: fields[1]}
		if fields[4][0] == 'R' && len(records) > 2 {
			records = records[1:]
		}
		c.path = records[1]
		changes = append(changes, c)
	}
	return changes
}

// A footprint is what a step is about to do to the work tree.
type footprint struct {
	written []change
	beside  []change // the other side of a merge, already in place
	missing []string // tracked files that the step restores, where a folder may stand now
}

// targets returns every path that the step may write.
func (f footprint) targets() []change {
	targets := slices.DeleteFunc(slices.Clone(f.written), func(c change) bool { return c.mode == modeAbsent })
	for _, name := range f.missing {
		targets = append(targets, change{path: name})
	}
	// Where one side renames a folder, git moves the other side's new files along.
	both := slices.Concat(f.written, f.beside)
	renamed, seen := map[string][]string{}, map[[2]string]bool{}
	for _, c := range both {
		for from, to := path.Dir(c.oldPath), path.Dir(c.path); from != to && from != "." && !seen[[2]string{from, to}]; from, to = path.Dir(from), path.Dir(to) {
			renamed[from], seen[[2]string{from, to}] = append(renamed[from], to), true
		}
	}
	for _, c := range both {
		if c.oldMode != modeAbsent && c.oldPath == c.path {
			continue
		}
		for folder := range folders(c.path) {
			for _, to := range renamed[folder] {
				targets = append(targets, change{path: path.Join(to, c.path[len(folder):]), mode: c.mode})
			}
		}
	}
	return targets
}

// folders yields the folders that lead to name, outermost first.
func folders(name string) iter.Seq[string] {
	return func(yield func(string) bool) {
		for i := range len(name) {
			if name[i] == '/' && !yield(name[:i]) {
				return
			}
		}
	}
}

// guardUntracked refuses a step that would write over a file that git does not
// track. Git's merge and rebase take ignored files for expendable, and its reset
// any untracked one.
func (j *job) guardUntracked(f footprint) {
	targets := f.targets()
	if len(targets) == 0 {
		return
	}
	u := untracked{job: j, files: map[string]string{}, unread: map[string]string{}, within: map[string]string{}}
	u.anyCase = j.lookUp("config", "--type=bool", "core.ignoreCase") == "true"
	u.add("", j.read(listFolded...))
	u.add("", j.overPaths(j.git("ls-files", "-z", "--others"), f.missing))
	// Git also empties a submodule's folder to put a file there.
	var replaced []string
	for _, c := range f.written {
		if c.oldMode == modeSubmodule && (c.mode != modeSubmodule || c.oldPath != c.path) {
			replaced = append(replaced, c.oldPath)
		}
	}
	tracked := split(j.overPaths(j.git("ls-files", "-z"), replaced), "\x00")
	replaced = slices.DeleteFunc(replaced, func(name string) bool { return !slices.Contains(tracked, name) })
	u.add("", j.overPaths(j.withoutIndex(j.git(listFolded...)), replaced))

	var inTheWay []string
	for _, target := range targets {
		if name := u.blocking(target); name != "" && !slices.Contains(inTheWay, name) {
			if inTheWay = append(inTheWay, name); len(inTheWay) == 5 {
				break
			}
		}
	}
	if len(inTheWay) > 0 {
		j.refuse(ErrWouldLoseWork, "this would overwrite %s, untracked or ignored here, so nothing ran; have that moved aside first", quoteSome(inTheWay))
	}
}

// listFolded lists what git does not track, ignored or not, with one line for a
// whole folder such as node_modules.
var listFolded = []string{"ls-files", "-z", "--others", "--directory", "--no-empty-directory"}

// withoutIndex makes every file untracked for c, which then lists what is on disk.
func (j *job) withoutIndex(c toolbelt.Command) toolbelt.Command {
	c.Env = append(c.Env, "GIT_INDEX_FILE="+filepath.Join(j.gitDir, "gitflow-no-index"))
	return c
}

// untracked is what is known of the files that git does not track. It reads a
// folder only when a target leads into it. Each map gives a path as it is spelled.
type untracked struct {
	job     *job
	anyCase bool
	files   map[string]string
	unread  map[string]string // folders
	within  map[string]string // for a folder, something untracked in it
}

func (u *untracked) key(name string) string {
	if u.anyCase {
		return foldCase(name)
	}
	return name
}

func (u *untracked) add(prefix, listing string) {
	for _, name := range split(listing, "\x00") {
		name = prefix + name
		for folder := range folders(name) {
			u.within[u.key(folder)] = name
		}
		if folder, ok := strings.CutSuffix(name, "/"); ok {
			u.unread[u.key(folder)] = folder
			continue
		}
		u.files[u.key(name)] = name
		// Where a file meets a folder, a merge writes the file to name~HEAD or the like.
		if i := strings.LastIndexByte(name, '~'); i > 0 && len(name)-i > len("HEAD") {
			u.files[u.key(name[:i])] = name
		}
	}
}

// blocking returns the untracked path that writing target would destroy, or "".
func (u *untracked) blocking(target change) string {
	for folder := range folders(target.path) {
		key := u.key(folder)
		if name := u.files[key]; name != "" {
			return name
		}
		if name := u.unread[key]; name != "" {
			delete(u.unread, key)
			// As a work tree of its own the folder can be listed even if it is a repository.
			c := u.job.withoutIndex(u.job.git(append([]string{"--git-dir=" + u.job.gitDir, "--work-tree=."}, listFolded...)...))
			c.Dir = filepath.Join(c.Dir, name)
			u.add(name+"/", u.job.output(c))
		}
	}
	key := u.key(target.path)
	if name := u.files[key]; name != "" || target.mode == modeSubmodule { // a submodule leaves a folder as it is
		return name
	}
	return u.within[key]
}
