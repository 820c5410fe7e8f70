package gitflow

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/toolbelt/toolbelt"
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
	watch.saved = saveExactly(j, entries)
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

// changed returns the files that are not as they were, and those of them whose unstaged
// edits are gone.
func (w hookWatch) changed(j *job) (rewritten, reverted []string) {
	if !w.active {
		return nil, nil
	}
	unstaged := pathspec.Of(porcelain.Paths(porcelain.Filter(worktree.Status(j.Session), porcelain.Entry.Unstaged))...)
	watched := slices.Sorted(maps.Keys(w.before))
	ids := content.IDs(j.Session, slices.Sorted(maps.Keys(content.Survey(j.Session, watched))), "--no-filters")
	if j.Err != nil {
		return nil, nil
	}
	for _, name := range watched {
		if ids[name] != w.before[name] {
			rewritten = append(rewritten, name)
		}
		if ids[name] != w.before[name] && (!unstaged[name] || ids[name] == "") {
			reverted = append(reverted, name)
		}
	}
	wasUncommitted := pathspec.Of(append(porcelain.Paths(w.plan.uncommitted), w.plan.untracked...)...)
	for _, name := range slices.Sorted(maps.Keys(unstaged)) {
		if !wasUncommitted[name] {
			rewritten = append(rewritten, name)
		}
	}
	return rewritten, reverted
}

// afterFailure puts back the edits that a hook has put aside, and returns the clauses
// that tell of the files. What a formatter made of the commit's own files stays, unless
// git was stopped.
func (w hookWatch) afterFailure(j *job, stopped bool) string {
	rewritten, reverted := w.changed(j)
	edited := pathspec.Of(porcelain.Paths(porcelain.Filter(w.plan.uncommitted, porcelain.Entry.Unstaged))...)
	own := pathspec.Of(w.plan.readFromDisk()...)
	aside := pathspec.Of(slices.DeleteFunc(reverted, func(name string) bool {
		if own[name] {
			return !stopped
		}
		return !edited[name]
	})...)

	var said string
	if len(aside) > 0 {
		j.putBack(w.saved, aside)
	}
	if len(aside) > 0 && j.Err == nil {
		said = "; the edits that a hook took from " + quoteSome(slices.Sorted(maps.Keys(aside))) + " are back"
		rewritten = slices.DeleteFunc(rewritten, func(name string) bool { return aside[name] })
	}
	if len(rewritten) > 0 {
		said += fmt.Sprintf("; a hook rewrote %s (git_restore from %s has the uncommitted files as they were)",
			quoteSome(rewritten), w.saved)
	}
	return said
}

// afterSuccess returns the notes on what hooks did in making the commit tip.
func (w hookWatch) afterSuccess(j *job, tip string) (notes []string) {
	if !w.active {
		return nil
	}
	if rewritten, _ := w.changed(j); len(rewritten) > 0 {
		notes = append(notes, fmt.Sprintf("A hook rewrote %s: git_status shows what is not committed, "+
			"and git_restore from %s has the uncommitted files as they were.", quoteSome(rewritten), w.saved))
	}
	_, message, _ := strings.Cut(j.Read("cat-file", "commit", tip), "\n\n")
	if j.Err == nil && w.plan.Message != "" && strings.TrimSpace(message) != strings.TrimSpace(w.plan.Message) {
		notes = append(notes, "A hook changed the message.")
	}
	return notes
}
