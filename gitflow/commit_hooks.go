package gitflow

import (
	"maps"
	"slices"
	"strings"

	"github.com/toolbelt/toolbelt"
	"github.com/toolbelt/toolbelt/gitflow/internal/compare"
	"github.com/toolbelt/toolbelt/gitflow/internal/content"
	"github.com/toolbelt/toolbelt/gitflow/internal/pathspec"
	"github.com/toolbelt/toolbelt/gitflow/internal/porcelain"
	"github.com/toolbelt/toolbelt/gitflow/internal/worktree"
)

// A hookWatch tells what hooks did to the files during a commit. A hook may rewrite
// them, or put unstaged edits aside and fail before it brings them back.
type hookWatch struct {
	plan   commitPlan
	active bool // there is a hook

	saved  string            // the commit that holds the uncommitted content
	before map[string]string // the ids of the uncommitted files' bytes
}

// watchHooks saves all that is uncommitted, if a hook may run. command makes a git
// command on the index that will be committed.
func (j *job) watchHooks(plan commitPlan, command func(...string) toolbelt.Command) hookWatch {
	watch := hookWatch{plan: plan, active: j.hasHooks()}
	if !watch.active {
		return watch
	}
	entries := slices.Clone(plan.uncommitted)
	if len(plan.untracked) > 0 {
		untracked := pathspec.Of(plan.untracked...)
		list := command(append([]string{"ls-files", "-z", "--stage"}, untracked.Args()...)...)
		added, err := porcelain.ParseIndex(content.Read(j.Session, list))
		j.Fail(err)
		for _, file := range added {
			if untracked[file.Path] && file.Mode.IsRegular() {
				entries = append(entries, porcelain.Entry{Path: file.Path, Code: ".M", DiskMode: file.Mode})
			}
		}
	}
	watch.saved = saveExactly(j, entries, nil)
	regular := porcelain.Filter(entries, func(e porcelain.Entry) bool { return e.DiskMode.IsRegular() })
	watch.before = content.IDs(j.Session, porcelain.Paths(regular), "--no-filters")
	return watch
}

// hasHooks reports whether the repository has any hook.
func (j *job) hasHooks() bool {
	const noSuchFolder = 128
	folder := j.LookUp("rev-parse", "--git-path", "hooks")
	list := j.WithoutIndex(j.ReadCommand(
		"-C", folder, "--git-dir="+j.GitDir, "--work-tree=.", "ls-files", "-z", "--others", "--directory"))
	files := porcelain.Split(j.Output(list, noSuchFolder), "\x00")
	inFolder := slices.ContainsFunc(files, func(name string) bool { return !strings.HasSuffix(name, ".sample") })
	return inFolder || len(j.Settings(`^hook\.`)) > 0
}

// review puts back the edits that a hook has put aside, and returns the sentences that
// tell what became of the files. What a formatter made of the commit's own files stays,
// unless git was stopped.
func (w hookWatch) review(j *job, stopped bool) (notes []string) {
	if !w.active {
		return nil
	}
	rewritten := w.rewritten(j)
	aside := w.reverted(j, rewritten)
	if !stopped {
		for _, name := range w.plan.readFromDisk() {
			delete(aside, name)
		}
	}
	if len(aside) > 0 {
		j.putBack(w.saved, aside)
	}
	if len(aside) > 0 && j.Err == nil {
		names := quoteSome(slices.Sorted(maps.Keys(aside)))
		notes = append(notes, "The edits that a hook took from "+names+" are back.")
		rewritten = slices.DeleteFunc(rewritten, func(name string) bool { return aside[name] })
	}
	if len(rewritten) > 0 {
		notes = append(notes, "A hook rewrote "+quoteSome(rewritten)+"; git_status shows what is not committed.")
	}
	if w.saved != "" && (len(rewritten) > 0 || j.Err != nil) {
		notes = append(notes, "git_restore from "+w.saved+" has the uncommitted files as they were.")
	}
	return notes
}

// rewritten returns the files that are not as they were.
func (w hookWatch) rewritten(j *job) (paths []string) {
	watched := slices.Sorted(maps.Keys(w.before))
	ids := j.regularIDs(watched, "--no-filters")
	for _, name := range watched {
		if ids[name] != w.before[name] {
			paths = append(paths, name)
		}
	}
	wasUncommitted := pathspec.Of(append(porcelain.Paths(w.plan.uncommitted), w.plan.untracked...)...)
	for _, e := range worktree.Status(j.Session) {
		if !wasUncommitted[e.Path] {
			paths = append(paths, e.Path)
		}
	}
	if j.Err != nil {
		return nil
	}
	return paths
}

// reverted returns those of the rewritten files that were uncommitted, and are now gone
// or as HEAD or the index had them.
func (w hookWatch) reverted(j *job, rewritten []string) pathspec.Set {
	entries := map[string]porcelain.Entry{}
	for _, e := range w.plan.uncommitted {
		entries[e.Path] = e
	}
	ids := j.regularIDs(rewritten)
	reverted := pathspec.Set{}
	for _, name := range rewritten {
		id, e := ids[name], entries[name]
		if w.before[name] != "" && (id == "" || id == e.Head.ID || id == e.Index.ID) {
			reverted[name] = true
		}
	}
	return reverted
}

// additionNotes names the files that a hook put into the commit tip, past the checks.
func (w hookWatch) additionNotes(j *job, tip string) []string {
	if !w.active {
		return nil
	}
	before := w.plan.head
	if before == "" {
		before = j.EmptyTree()
	}
	planned := pathspec.Of(w.plan.paths()...)
	var added []string
	for _, c := range compare.Tracked(j.Session, compare.Sides{From: before, To: tip}, pathspec.Of(pathspec.All)) {
		if !planned[c.Path] {
			added = append(added, c.Path)
		}
	}
	if len(added) == 0 {
		return nil
	}
	return []string{"A hook added " + quoteSome(added) + " to the commit; review it with git_diff before publishing."}
}

// messageNotes says whether a hook changed the message of the commit tip.
func (w hookWatch) messageNotes(j *job, tip string) []string {
	if !w.active || w.plan.Message == "" {
		return nil
	}
	_, message, _ := strings.Cut(j.Read("cat-file", "commit", tip), "\n\n")
	if j.Err != nil || strings.TrimSpace(message) == strings.TrimSpace(w.plan.Message) {
		return nil
	}
	return []string{"A hook changed the message."}
}
