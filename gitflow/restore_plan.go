package gitflow

import (
	"cmp"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/toolbelt/toolbelt/gitflow/internal/compare"
	"github.com/toolbelt/toolbelt/gitflow/internal/content"
	"github.com/toolbelt/toolbelt/gitflow/internal/operation"
	"github.com/toolbelt/toolbelt/gitflow/internal/pathspec"
	"github.com/toolbelt/toolbelt/gitflow/internal/porcelain"
	"github.com/toolbelt/toolbelt/gitflow/internal/worktree"
)

// A restoreTarget is a path that may differ from the source of a restore.
type restoreTarget struct {
	source porcelain.Object // its mode is absent where the source lacks the file
	index  porcelain.Object // zero where the file is not tracked

	diskMode   porcelain.Mode // of a tracked file
	onDisk     bool           // the file on disk differs from the source
	staged     bool           // the index differs from the source, which is HEAD
	keepsIndex bool           // the index has what is wanted, and its entry stays with any marks
}

func (j *job) planRestore(from string, paths pathspec.Set) restorePlan {
	j.EnterWorkTree()
	head := j.CommitID("HEAD")
	plan := restorePlan{sourceName: cmp.Or(from, "HEAD")}
	plan.source = j.lookUpRevision("from", plan.sourceName)
	isHead := plan.source.id == head
	targets := j.restoreTargets(plan.source, isHead, paths)
	if ignored := j.guardKnown(paths, slices.Collect(maps.Keys(targets)), plan.source.id); len(ignored) > 0 {
		j.refuseIgnored(ignored)
	}
	plan.notes = j.dropUntouchable(targets, paths, plan.source.isSave())
	switch {
	case from == "" && j.keepWhatOperationStaged(targets):
		plan.sourceName = "the index"
		plan.notes = append(plan.notes,
			"What the operation in progress has staged stays; from HEAD would undo that too.")
	case plan.source.isSave():
		plan.notes = append(plan.notes, j.noteUntrackedSinceSave(plan.source.save.Absent, paths)...)
	case isHead:
		plan.notes = append(plan.notes, j.noteSplitRenames(paths, head)...)
	}
	overwritten := j.untrackedTargets(targets, plan.source.isSave())

	for _, name := range slices.Sorted(maps.Keys(targets)) {
		target := targets[name]
		entry := target.entry(name)
		wanted := porcelain.IndexEntry{Path: name, Object: target.source}
		switch {
		case !target.onDisk:
		case target.source.Mode == porcelain.ModeAbsent:
			plan.remove = append(plan.remove, porcelain.IndexEntry{Path: name, Object: target.index})
		case overwritten[name]:
			plan.write = append(plan.write, wanted)
			entry.DiskMode = porcelain.ModeFile
			if target.source.Mode.IsRegular() {
				entry.DiskMode = target.source.Mode
			}
		case target.diskMode == porcelain.ModeAbsent:
			plan.write = append(plan.write, wanted)
			plan.missing = append(plan.missing, name)
		default:
			plan.write = append(plan.write, wanted)
		}
		if isHead && !target.keepsIndex {
			plan.unstage = append(plan.unstage, wanted)
		}
		if isHead || target.onDisk {
			plan.atRisk = append(plan.atRisk, entry)
		}
	}
	worktree.GuardUntracked(j.Session, worktree.Footprint{Reset: true, Missing: plan.missing})
	j.displace(&plan, paths)
	content.RequireBlobs(j.Session, plan.write)
	return plan
}

// entry describes what a restore would discard at name.
func (t restoreTarget) entry(name string) porcelain.Entry {
	entry := porcelain.Entry{Path: name, Code: ".M", DiskMode: t.diskMode}
	if t.staged && t.index.Mode != "" {
		entry.Code, entry.Index = "MM", t.index
	}
	return entry
}

// restoreTargets returns the paths at which the disk differs from source, and with
// isHead those at which the index does.
func (j *job) restoreTargets(source revision, isHead bool, paths pathspec.Set) map[string]restoreTarget {
	targets := map[string]restoreTarget{}
	sides := compare.Sides{From: source.id, PartialFrom: source.save}
	for _, c := range compare.Tracked(j.Session, sides, paths) {
		targets[c.Path] = restoreTarget{source: c.Old, diskMode: c.New.Mode, onDisk: true}
	}
	sides.Staged = true
	staged := map[string]porcelain.Object{} // as the source has them
	for _, c := range compare.Tracked(j.Session, sides, paths) {
		staged[c.Path] = c.Old
		if c.Status == 'U' && source.isSave() { // a save may bring back a conflict's markers
			continue
		}
		target, listed := targets[c.Path]
		if !listed && c.Old.Mode == porcelain.ModeAbsent { // added, and since deleted
			target.diskMode = porcelain.ModeAbsent
		} else if !listed {
			target.diskMode = c.Old.Mode
		}
		target.source, target.staged = c.Old, true
		if isHead || listed || c.Status == 'U' {
			targets[c.Path] = target
		}
	}
	for _, e := range worktree.Status(j.Session) {
		// No diff shows an intent to add a file that is gone.
		if _, listed := targets[e.Path]; isHead && !listed && e.Code == ".D" && paths.Holds(e.Path) {
			absent := porcelain.Object{Mode: porcelain.ModeAbsent, ID: e.Index.ID}
			targets[e.Path] = restoreTarget{source: absent, diskMode: porcelain.ModeAbsent}
		}
	}
	for _, e := range worktree.HiddenEdits(j.Session) {
		_, differs := staged[e.Path]
		// Only a file that is named loses an edit that its owner has hidden from git.
		if paths[e.Path] && !differs && !source.isSave() {
			targets[e.Path] = restoreTarget{source: e.Index, diskMode: e.DiskMode, onDisk: true, keepsIndex: true}
		}
	}
	return targets
}

// keepWhatOperationStaged makes targets undo only the unstaged edits, if an operation
// is in progress. HEAD's version would take the incoming change out of a merge, and
// nothing would show that. It reports whether any target was staged.
func (j *job) keepWhatOperationStaged(targets map[string]restoreTarget) (kept bool) {
	kind := operation.Read(j.Session).Kind
	if kind == "" || kind == operation.Bisect {
		return false
	}
	for _, e := range worktree.Status(j.Session) {
		target, found := targets[e.Path]
		if !found || !e.Staged() {
			continue
		}
		kept = true
		delete(targets, e.Path)
		if e.Unstaged() {
			targets[e.Path] = restoreTarget{
				source: e.Index, index: target.index, diskMode: e.DiskMode, onDisk: true, keepsIndex: true,
			}
		}
	}
	return kept
}

// noteUntrackedSinceSave names the files within paths that were absent at a save, and
// that stay because they are untracked.
func (j *job) noteUntrackedSinceSave(absent, paths pathspec.Set) []string {
	if len(absent) == 0 {
		return nil
	}
	untracked := content.List(j.Session, append([]string{"--others"}, absent.Args()...)...)
	untracked = slices.DeleteFunc(untracked, func(name string) bool { return !absent[name] || !paths.Holds(name) })
	if len(untracked) == 0 {
		return nil
	}
	return []string{leftAlone(untracked, "untracked")}
}

func leftAlone(names []string, why string) string {
	return "Left alone, as " + why + ": " + quoteSome(names) + "."
}

// dropUntouchable fills in what the index has of targets, and takes out those that a
// restore leaves alone, with a note. It refuses one that is ignored and named, or
// conflicted, unless the source is a save.
func (j *job) dropUntouchable(targets map[string]restoreTarget, named pathspec.Set, fromSave bool) (notes []string) {
	if len(targets) == 0 {
		return nil
	}
	within := pathspec.Of(slices.Collect(maps.Keys(targets))...).Args()
	var conflicted, submodules, sparse, untracked []string
	for _, record := range content.List(j.Session, append([]string{"--stage", "-t"}, within...)...) {
		tag, record, _ := strings.Cut(record, " ")
		entries, err := porcelain.ParseIndex(record + "\x00")
		j.Fail(err)
		for _, e := range entries {
			target, found := targets[e.Path]
			switch {
			case !found:
				continue
			case e.Stage != 0:
				conflicted = append(conflicted, e.Path)
			case tag == "S":
				sparse = append(sparse, e.Path)
			}
			target.index = e.Object
			targets[e.Path] = target
		}
	}
	if len(conflicted) > 0 && !fromSave {
		j.Refuse(ErrUnfinished,
			"conflicts remain in %s; settle them or abort with git_resolve", quoteSome(slices.Compact(conflicted)))
	}

	for _, name := range slices.Sorted(maps.Keys(targets)) {
		switch target := targets[name]; {
		case target.source.Mode == porcelain.ModeSubmodule || target.index.Mode == porcelain.ModeSubmodule:
			submodules = append(submodules, name)
		case target.index.Mode == "":
			untracked = append(untracked, name)
		}
	}
	ignored := j.ignoredOf(slices.Sorted(maps.Keys(content.Present(j.Session, untracked))))
	if slices.ContainsFunc(ignored, func(name string) bool { return named[name] }) {
		j.refuseIgnored(ignored)
	}

	leave := func(names []string, why string) {
		for _, name := range names {
			delete(targets, name)
		}
		if len(names) > 0 {
			notes = append(notes, leftAlone(names, why))
		}
	}
	leave(submodules, "a submodule")
	leave(sparse, "marked skip-worktree or outside the sparse checkout")
	leave(ignored, "ignored")
	return notes
}

func (j *job) refuseIgnored(ignored []string) {
	j.Refuse(ErrWouldLoseWork,
		"git ignores %s, and an ignored file is never touched; leave it out of paths", quoteSome(ignored))
}

// ignoredOf returns those of the untracked files at paths that git ignores.
func (j *job) ignoredOf(paths []string) []string {
	if len(paths) == 0 {
		return nil
	}
	visible := pathspec.Of(content.List(j.Session,
		append([]string{"--others", "--exclude-standard"}, pathspec.Of(paths...).Args()...)...)...)
	return slices.DeleteFunc(paths, func(name string) bool { return visible[name] })
}

// untrackedTargets returns the untracked regular files that stand at targets, and that
// can be saved and overwritten. It marks those that have their content already.
func (j *job) untrackedTargets(targets map[string]restoreTarget, exact bool) pathspec.Set {
	var untracked, options []string
	for name, target := range targets {
		if target.index.Mode == "" {
			untracked = append(untracked, name)
		}
	}
	if exact {
		options = []string{"--no-filters"}
	}
	regular := pathspec.Set{}
	for name, id := range j.regularIDs(untracked, options...) {
		regular[name] = true
		target := targets[name]
		target.onDisk = id != target.source.ID || !target.source.Mode.IsRegular()
		targets[name] = target
	}
	return regular
}

// displace adds to plan the tracked files that stand in the way of its missing
// ones: one where a folder is needed, or in a folder where a file is. It refuses
// those that lie outside paths.
func (j *job) displace(plan *restorePlan, paths pathspec.Set) {
	if len(plan.missing) == 0 {
		return
	}
	writes := pathspec.Of(plan.missing...)
	folders, tops := pathspec.Set{}, pathspec.Set{}
	for _, name := range plan.missing {
		top, _, _ := strings.Cut(name, "/")
		tops[top] = true
		for folder := path.Dir(name); folder != pathspec.All; folder = path.Dir(folder) {
			folders[folder] = true
		}
	}
	planned := pathspec.Of(plan.paths()...)
	inTheWay := map[string]porcelain.IndexEntry{}
	for _, file := range content.IndexEntries(j.Session, tops) {
		if !planned[file.Path] && (folders[file.Path] || writes.Holds(file.Path)) {
			inTheWay[file.Path] = file
		}
	}
	present := slices.Sorted(maps.Keys(content.Present(j.Session, slices.Collect(maps.Keys(inTheWay)))))
	regular := content.Survey(j.Session, present)
	for _, name := range present {
		file := inTheWay[name]
		_, isRegular := regular[name]
		if !paths.Holds(name) || isRegular != file.Mode.IsRegular() {
			j.Refuse(ErrWouldLoseWork,
				"a file and a folder would change places, and %s would go; name it in paths too, or commit it",
				quote(name))
		}
		plan.remove = append(plan.remove, file)
		plan.atRisk = append(plan.atRisk, porcelain.Entry{Path: name, Code: ".M", DiskMode: file.Mode})
	}
}
