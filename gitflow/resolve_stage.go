package gitflow

import (
	"slices"
	"strings"

	"github.com/toolbelt/toolbelt"
	"github.com/toolbelt/toolbelt/gitflow/internal/content"
	"github.com/toolbelt/toolbelt/gitflow/internal/git"
	"github.com/toolbelt/toolbelt/gitflow/internal/pathspec"
	"github.com/toolbelt/toolbelt/gitflow/internal/porcelain"
	"github.com/toolbelt/toolbelt/gitflow/internal/vet"
	"github.com/toolbelt/toolbelt/internal/secret"
)

// planStage stages conflicted files and, during an operation, any other that is
// changed, new or deleted, and not ignored.
func (j *job) planStage(s snapshot, names []string) resolutionStep {
	entries := j.entriesToStage(s, names)
	if j.Err != nil {
		return resolutionStep{}
	}
	paths := porcelain.Paths(entries)
	step := resolutionStep{
		question: "Stage " + quoteSome(paths) + ", during " + s.name() + ".",
		done:     "staged " + quoteFew(paths),
		commands: []toolbelt.Command{git.WithInput(j.ChangeCommand(stagePaths...), nulEnded(paths))},
	}
	for _, f := range j.loadForChange(entries, func(string) bool { return true }) {
		j.guardMarkers(f)
		j.guardNewSecrets(f, content.Decode(f.text), quote(f.Path))
		if f.Code == untrackedCode && holdsEnvValues(f.Path) && !j.allowsSecrets(f.Path) {
			j.Refuse(ErrWouldLeak, "%s is a new .env file, so it is not staged; leave it out", quote(f.Path))
		}
		// The disk no longer has what an earlier stage put in the index.
		if f.Index.Hashed() && f.Index != f.Head && f.Unstaged() {
			staged := f.Entry
			staged.Conflict = nil
			step.atRisk = append(step.atRisk, staged)
		}
		step.basis = append(step.basis, string(f.DiskMode), f.text)
	}
	return step
}

const untrackedCode = ".A"

// entriesToStage returns the files that names stand for, each once. One that is not
// conflicted is given the versions of the operation's two sides, as if it were.
func (j *job) entriesToStage(s snapshot, names []string) []porcelain.Entry {
	known := indexByName(s.conflicted)
	if s.operation != "" && s.operation != OperationBisect {
		known = indexByName(slices.Concat(s.entries, j.untrackedAmong(s, names)))
	}
	var entries []porcelain.Entry
	seen := map[string]bool{}
	for _, name := range names {
		e, ok := known.find(name)
		switch {
		case !ok && s.operation == "":
			j.Refuse(ErrNotConflicted,
				"%s is not conflicted, and no operation is in progress; commit it with git_commit", quote(name))
		case !ok:
			j.Refuse(ErrNotConflicted, "%s is ignored, unchanged or no file; name each changed file, not its folder, "+
				"from the top of the work tree", quote(name))
		case !seen[e.Path]:
			seen[e.Path] = true
			entries = append(entries, e)
		}
	}

	late := porcelain.Filter(entries, func(e porcelain.Entry) bool { return e.Conflict == nil })
	theirs := j.objectsIn(s.otherSide(), porcelain.Paths(late))
	for i, e := range entries {
		if e.Conflict == nil {
			// A person who has staged a secret has meant it, so the index counts as a version.
			entries[i].Conflict = &porcelain.Conflict{Ours: e.Head, Base: e.Index, Theirs: theirs[e.Path]}
		}
	}
	return entries
}

// otherSide returns the commit that holds "theirs", or "".
func (s snapshot) otherSide() string {
	if s.operation == OperationRevert && s.record.Incoming != "" {
		return s.record.Incoming + "^"
	}
	return s.record.Incoming
}

// objectsIn returns the version in commit, if there is one, of each of paths.
func (j *job) objectsIn(commit string, paths []string) map[string]porcelain.Object {
	objects := map[string]porcelain.Object{}
	if commit == "" || len(paths) == 0 || j.CommitID(commit) == "" {
		return objects
	}
	for _, record := range porcelain.Split(j.OverPaths(j.ReadCommand("ls-tree", "-z", commit), paths), "\x00") {
		about, name, _ := strings.Cut(record, "\t")
		if fields := strings.Fields(about); len(fields) == 3 { // mode, type and id
			objects[name] = porcelain.Object{Mode: porcelain.Mode(fields[0]), ID: fields[2]}
		}
	}
	return objects
}

// untrackedAmong returns those of names that are untracked files, and not ignored.
func (j *job) untrackedAmong(s snapshot, names []string) []porcelain.Entry {
	tracked := indexByName(s.entries)
	var paths []string
	for _, name := range names {
		path, err := pathspec.Clean(name)
		if err == nil && path != pathspec.All && tracked[path] == nil {
			paths = append(paths, path)
		}
	}
	named := pathspec.Of(paths...)
	listed := j.OverPaths(j.ListCommand("ls-files", "-z", "--others", "--exclude-standard"), paths)
	found := slices.DeleteFunc(porcelain.Split(listed, "\x00"), func(path string) bool {
		return !named[path] // it lies in a folder that was named
	})
	return j.untrackedEntries(found)
}

// untrackedEntries tells which of the untracked paths are regular files. The others are links.
func (j *job) untrackedEntries(paths []string) []porcelain.Entry {
	regular := content.Survey(j.Session, paths)
	entries := make([]porcelain.Entry, len(paths))
	for i, name := range paths {
		entries[i] = porcelain.Entry{Path: name, Code: untrackedCode, DiskMode: porcelain.ModeSymlink}
		if _, isRegular := regular[name]; isRegular {
			entries[i].DiskMode = porcelain.ModeFile
		}
	}
	return entries
}

func (j *job) guardMarkers(f conflictFile) {
	if line := f.markerLine(); line > 0 {
		j.Refuse(ErrMarkersRemain,
			"%s still has a conflict marker at line %d; settle it before staging", quote(f.Path), line)
	}
}

// guardNewSecrets refuses a text for f with a private key or a token that no version of f has.
func (j *job) guardNewSecrets(f conflictFile, text, what string) {
	if isBinary(text) || j.allowsSecrets(f.Path) {
		return
	}
	for _, match := range secret.Find(text, vet.SecretKinds) {
		isIn := func(version string) bool { return strings.Contains(version, text[match.Start:match.End]) }
		if isIn(f.versions.Ours) || isIn(f.versions.Theirs) || isIn(f.versions.Base) {
			continue
		}
		line := 1 + strings.Count(text[:match.Start], "\n")
		j.Refuse(ErrWouldLeak, "%s has a private key or a token at line %d; take that out, and call again", what, line)
		return
	}
}
