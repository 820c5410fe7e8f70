package gitflow

import (
	"cmp"
	"context"
	"strings"

	"github.com/toolbelt/toolbelt/gitflow/internal/diff"
	"github.com/toolbelt/toolbelt/gitflow/internal/refusal"
)

// A DiffRequest says what to compare. The zero value is HEAD against the work tree,
// untracked files included.
type DiffRequest struct {
	// From is the old side. Alone, it is compared with the work tree.
	From string `json:"from,omitzero" jsonschema:"Old side: a branch, tag or commit, not a range. Alone: against the work tree"`

	// To is the new side. Alone, it is compared with its first parent.
	To string `json:"to,omitzero" jsonschema:"New side. Alone: what that commit changed"`

	// MergeBase starts where From and To forked. Without To, that is From and HEAD.
	MergeBase bool `json:"mergeBase,omitzero" jsonschema:"Start where from and to forked, to review a branch"`

	// Staged compares with the index in place of the work tree.
	Staged bool `json:"staged,omitzero" jsonschema:"Only what is staged"`

	// Paths are files or folders, from the top of the work tree. None means all. A
	// file that is named here is shown even if it is generated.
	Paths []string `json:"paths,omitzero" jsonschema:"Files or folders, from the top of the work tree. Default all"`

	// Context is how many unchanged lines stand round a change. Nil means 3.
	Context *int `json:"context,omitzero" jsonschema:"Unchanged lines round each change. Default 3; 0 is none"`

	// Offset is the Next of the page before.
	Offset int64 `json:"offset,omitzero" jsonschema:"next of the previous page"`
}

// A Diff is one page of a comparison, within Config.MaxResultBytes as JSON.
type Diff struct {
	// These count the files and lines of the whole comparison, on every page.
	Count   int `json:"count"`
	Added   int `json:"added"`
	Removed int `json:"removed"`

	// Files starts, on the first page, with as many files as fill a third of it. Later
	// pages add the files that they reach, and first the one that they start within.
	Files []DiffFile `json:"files,omitempty"`

	// Patch is a unified diff with secrets hidden. The pages' patches join to the whole.
	Patch string `json:"patch,omitzero"`

	Truncated bool  `json:"truncated,omitzero"`
	Next      int64 `json:"next,omitzero"` // the Offset of the rest
}

// A DiffFile is one changed file.
type DiffFile struct {
	Path    string   `json:"path"`
	From    string   `json:"from,omitzero"` // its path before a rename
	Added   int      `json:"added,omitzero"`
	Removed int      `json:"removed,omitzero"`
	Omitted Omission `json:"omitted,omitzero"`
}

// An Omission is why a file is counted but not in the patch.
type Omission string

// The reasons to leave a file out of a patch.
const (
	OmittedBinary     Omission = "binary"
	OmittedLock       Omission = "lock"
	OmittedGenerated  Omission = "generated"
	OmittedMinified   Omission = "minified"
	OmittedConflicted Omission = "conflicted" // the index holds no one version of it
	OmittedRepository Omission = "repository" // it is an untracked repository
)

// Diff compares two versions of the files, and returns one page of the result. It
// shows no ignored file, follows no link, and hides the values of .env files, private
// keys and providers' tokens.
func (r *Repo) Diff(ctx context.Context, req DiffRequest) (Diff, error) {
	paths, err := pathSet(req.Paths)
	err = cmp.Or(err, req.check())
	if err != nil {
		return Diff{}, err
	}
	s := r.newSession(ctx)
	page := diff.Read(s, diff.Request(req), paths, r.cfg.MaxResultBytes)
	if s.Err != nil {
		return Diff{}, s.Err
	}

	result := Diff{
		Count:     page.Count,
		Added:     page.Added,
		Removed:   page.Removed,
		Patch:     page.Patch,
		Truncated: page.Truncated,
		Next:      page.Next,
	}
	for _, f := range page.Files {
		file := DiffFile{Path: f.Path, From: f.From, Added: f.Added, Removed: f.Removed, Omitted: Omission(f.Omitted)}
		result.Files = append(result.Files, file)
	}
	return result, nil
}

func (req DiffRequest) check() error {
	switch {
	case strings.Contains(req.From, "..") || strings.Contains(req.To, ".."):
		return refusal.Invalid(
			"from and to are one revision each; give A..B as from A and to B, and for A...B add mergeBase")
	case req.Staged && req.To != "":
		return refusal.Invalid("staged and to both give the new side; leave one out")
	case req.MergeBase && req.From == "":
		return refusal.Invalid("mergeBase needs from, the branch that the work forked from, such as main")
	case req.Context != nil && *req.Context < 0:
		return refusal.Invalid("context cannot be negative; leave it out for 3 lines")
	case req.Offset < 0:
		return refusal.Invalid("offset cannot be negative; give next of the previous page, or leave it out")
	}
	return nil
}
