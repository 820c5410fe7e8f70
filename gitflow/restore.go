package gitflow

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/toolbelt/toolbelt"
	"github.com/toolbelt/toolbelt/gitflow/internal/content"
	"github.com/toolbelt/toolbelt/gitflow/internal/pathspec"
	"github.com/toolbelt/toolbelt/gitflow/internal/porcelain"
	"github.com/toolbelt/toolbelt/gitflow/internal/scratch"
	"github.com/toolbelt/toolbelt/gitflow/internal/worktree"
)

// A RestoreRequest asks for files as some commit has them.
type RestoreRequest struct {
	// Paths are files or folders, from the top of the work tree, and "." is all.
	Paths []string `json:"paths" jsonschema:"Files or folders, from the top of the work tree; . is all"`

	// From is a revision, or the Saved of an earlier result. Empty means HEAD, which
	// undoes staged changes too. Any other commit leaves the index as it is. So does an
	// empty From while a merge or the like is in progress: files get what that has staged.
	From string `json:"from,omitzero" jsonschema:"A revision or an earlier saved. Default HEAD, which also unstages"`

	// Run writes the files. Without it, they are only listed.
	Run bool `json:"run,omitzero" jsonschema:"Default false: only list the files"`
}

// A RestoreResult tells what was restored, or would be.
type RestoreResult struct {
	// Saved is a commit that holds the files as they were. As From, it undoes the call.
	// It is also set where the call fails after saving.
	Saved string `json:"saved,omitzero"`

	Restored []string `json:"restored,omitempty"`
	Notes    []string `json:"notes,omitempty"`
}

// Restore saves files, and then gives them the content that they have in a commit. It
// removes a tracked file that the commit lacks, or that a save records as absent. It removes
// no untracked file, and touches no ignored one.
func (r *Repo) Restore(ctx context.Context, req RestoreRequest) (RestoreResult, error) {
	if len(req.Paths) == 0 {
		return RestoreResult{}, invalid("paths is empty; name the files or folders to restore, or . for all")
	}
	paths, err := pathSet(req.Paths)
	if err != nil {
		return RestoreResult{}, err
	}

	var result RestoreResult
	err = r.perform(ctx, func(j *job) proposal {
		plan := j.planRestore(req.From, paths)
		restored := plan.paths()
		result = RestoreResult{Restored: shownPaths(restored), Notes: plan.notes}
		if !req.Run || len(restored) == 0 {
			return proposal{}
		}
		summary := fmt.Sprintf("Give %s the content in %s, after saving what is there now.",
			quoteSome(restored), plan.sourceName)
		return proposal{
			change: toolbelt.Change{Tool: "git_restore", Summary: summary, Destructive: true},
			basis:  plan.source.id + "\x00" + strings.Join(restored, "\x00"),
			apply:  func() { result.Saved = j.restore(plan) },
		}
	})
	if err != nil {
		return RestoreResult{Saved: result.Saved}, err
	}
	return result, nil
}

// A restorePlan is a restore that has passed its checks.
type restorePlan struct {
	source     revision
	sourceName string

	write   []porcelain.IndexEntry // as the source has them
	remove  []porcelain.IndexEntry // as the index has them
	unstage []porcelain.IndexEntry // as the source, which is HEAD, has them

	atRisk  []porcelain.Entry // what these would discard
	missing []string          // those of write at which no file stands
	notes   []string
}

func (p restorePlan) paths() []string {
	paths := pathspec.Set{}
	for _, file := range slices.Concat(p.write, p.remove, p.unstage) {
		paths[file.Path] = true
	}
	return slices.Sorted(maps.Keys(paths))
}

// restore carries out plan, and returns the saved commit.
func (j *job) restore(plan restorePlan) (saved string) {
	saved = saveExactly(j, plan.atRisk, plan.missing)
	if j.Err != nil {
		return ""
	}
	// A stop from here on would leave some files removed and not yet written.
	s := j.Detached()
	scratch.Delete(s, plan.remove)
	if plan.source.isSave() {
		scratch.WriteExact(s, plan.write)
	} else {
		scratch.CheckOut(s, plan.write)
	}
	scratch.SetReal(s, plan.unstage)
	if s.Err != nil && saved != "" {
		s.Err = fmt.Errorf("%w; git_restore from %s brings back the files as they were", s.Err, saved)
	}
	j.Fail(s.Err)
	return saved
}

// saveExactly is worktree.SaveWithAbsent, but takes a file's bytes from the disk even where
// it is staged. The index has them only as filters left them.
func saveExactly(j *job, entries []porcelain.Entry, absent []string) (commit string) {
	entries = slices.Clone(entries)
	for i, e := range entries {
		if !e.Unstaged() && e.DiskMode.IsRegular() {
			entries[i].Code = e.Code[:1] + "M"
		}
	}
	return worktree.SaveWithAbsent(j.Session, entries, absent)
}

// putBack writes the files at paths as the commit saved has them.
func (j *job) putBack(saved string, paths pathspec.Set) {
	var files []porcelain.IndexEntry
	diff := []string{"diff-tree", "-r", "--raw", "-z", j.EmptyTree(), saved}
	for _, c := range content.Changes(j.Session, diff...) {
		if paths[c.Path] {
			files = append(files, porcelain.IndexEntry{Path: c.Path, Object: c.New})
		}
	}
	scratch.WriteExact(j.Session, files)
}
