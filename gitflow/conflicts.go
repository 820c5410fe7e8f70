package gitflow

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/toolbelt/toolbelt"
	"github.com/toolbelt/toolbelt/gitflow/internal/git"
	"github.com/toolbelt/toolbelt/gitflow/internal/markers"
	"github.com/toolbelt/toolbelt/gitflow/internal/patch"
	"github.com/toolbelt/toolbelt/gitflow/internal/porcelain"
	"github.com/toolbelt/toolbelt/gitflow/internal/vet"
	"github.com/toolbelt/toolbelt/internal/secret"
)

// Conflicts reports the conflicts in the repository as it stands, with the hunks of
// each text file. A path that is not empty lists that file alone, and must be
// conflicted; Count is still that of the whole repository.
func (r *Repo) Conflicts(ctx context.Context, path string) (ConflictReport, error) {
	return r.ConflictsFrom(ctx, path, 0)
}

// ConflictsFrom is [Repo.Conflicts] without the first offset hunks. A file with no hunk
// counts as one. A truncated report has the offset of the rest in Next.
func (r *Repo) ConflictsFrom(ctx context.Context, path string, offset int) (ConflictReport, error) {
	if offset < 0 {
		return ConflictReport{}, invalid("offset cannot be negative; give 0, or the next of an earlier result")
	}
	j := r.newJob(ctx)
	j.EnterWorkTree()
	s := j.snapshot()
	entries := s.conflicted
	if path != "" {
		entries = []porcelain.Entry{j.conflictedEntry(indexByName(s.conflicted), path)}
	}
	report := j.reportWithHunks(s, entries, offset)
	if j.Err != nil {
		return ConflictReport{}, j.Err
	}
	return report, nil
}

// report describes s, with the given ones of its conflicted files. It reads none of them.
func (j *job) report(s snapshot, conflicts []Conflict) ConflictReport {
	r := ConflictReport{Format: FormatPorcelainV2, Operation: s.operation, Branch: s.branch, Conflicted: conflicts}
	r.finish(j.gitForPeople()...)
	r.Count = len(s.conflicted)
	r.AllResolved = r.Count == 0
	return r
}

// gitForPeople returns how a command starts that a person can run in Config.Dir.
func (j *job) gitForPeople() []string {
	if j.FromSubfolder {
		return []string{j.cfg.GitPath, "-C", j.Dir}
	}
	return []string{j.cfg.GitPath}
}

func conflictsOf(entries []porcelain.Entry) []Conflict {
	conflicts := make([]Conflict, len(entries))
	for i, e := range entries {
		conflicts[i] = Conflict{Path: e.Path, State: stateOfCode(e.Code)}
	}
	return conflicts
}

// reportWithHunks is report, with what the files hold from offset on.
func (j *job) reportWithHunks(s snapshot, entries []porcelain.Entry, offset int) ConflictReport {
	if j.Err != nil {
		return ConflictReport{}
	}
	var notes []string
	files := j.loadToShow(entries)
	tooLarge := errors.Is(j.Err, toolbelt.ErrTooLarge)
	if tooLarge {
		j.Err = nil
		notes = append(notes, "Hunks are left out and blocks not counted, since the files are too large to read "+
			"together; ask for one path at a time.")
	}
	conflicts := conflictsOf(entries)
	for i, f := range files {
		c := &conflicts[i]
		c.Blocks = len(f.Hunks)
		bothHaveIt := c.State == StateBothModified || c.State == StateBothAdded
		if bothHaveIt && c.Blocks == 0 && !tooLarge && !f.WideOnDisk {
			c.Hint = "It has no hunk: stage it if it was settled by hand, or else take a side whole."
		}
	}
	r := j.report(s, conflicts)

	first, skipped := 0, 0
	for first < len(conflicts) && skipped+conflicts[first].pageItems() <= offset {
		skipped += conflicts[first].pageItems()
		first++
	}
	if first == len(conflicts) && offset > 0 {
		j.Refuse(toolbelt.ErrInvalidArguments,
			"offset %d is past the last hunk, as it is once hunks are settled; call again with offset 0", offset)
		return r
	}
	end := min(first+j.cfg.MaxFiles, len(conflicts))
	next := skipped
	for i := first; i < end; i++ {
		f, c := files[i], &conflicts[i]
		next += c.pageItems()
		c.Hunks = shownHunks(f)
		c.Change = j.changeOfSurvivor(f.Entry)
		if len(f.Hunks) > 0 {
			r.OursLabel = cmp.Or(r.OursLabel, git.MaskCredentials(f.Hunks[0].OursLabel))
			r.TheirsLabel = cmp.Or(r.TheirsLabel, git.MaskCredentials(f.Hunks[0].TheirsLabel))
		}
		if slices.ContainsFunc(f.Hunks, func(h markers.Hunk) bool { return h.Unclear }) {
			notes = append(notes, "In "+quote(f.Path)+" a hunk holds several ======= lines, "+
				"so its sides may be divided at the wrong one.")
		}
		if f.WideOnDisk {
			notes = append(notes, "The hunks of "+quote(f.Path)+" cannot be read in its working-tree-encoding.")
		}
	}
	if offset > skipped {
		conflicts[first].Hunks = conflicts[first].Hunks[offset-skipped:]
	}
	if end < len(conflicts) {
		r.Truncated, r.Next = true, next
	}
	r.list(conflicts[first:end])
	if s.record.Interrupted(j.Session) {
		notes = append(notes, "The "+string(s.operation)+" was interrupted in the middle of a step; "+
			"abort it with git_resolve, and start it again.")
	}
	r.Notes = notes
	return r
}

// pageItems returns how much c counts in an offset.
func (c Conflict) pageItems() int { return max(c.Blocks, 1) }

func shownHunks(f conflictFile) []Hunk {
	hunks := make([]Hunk, len(f.Hunks))
	for i, h := range f.Hidden(secretHiderFor(f.Path)) {
		hunks[i] = Hunk{
			ID:        h.ID,
			StartLine: h.StartLine,
			EndLine:   h.EndLine,
			Before:    h.Before,
			Ours:      h.Ours,
			Base:      h.Base,
			Theirs:    h.Theirs,
			After:     h.After,
		}
	}
	return hunks
}

func holdsEnvValues(path string) bool { return secret.IsEnvFile(path) && !secret.IsTemplate(path) }

// secretHiderFor returns the function that hides the secrets in the text of the file at path.
func secretHiderFor(path string) func(string) string {
	if holdsEnvValues(path) {
		return secret.HideEnvValues
	}
	return func(text string) string { return secret.Hide(text, vet.SecretKinds) }
}

// changeOfSurvivor returns what one side changed in a file that the other deleted, or "".
func (j *job) changeOfSurvivor(e porcelain.Entry) string {
	base, survivor := e.Conflict.Base, e.Conflict.Ours
	switch stateOfCode(e.Code) {
	case StateDeletedByThem:
	case StateDeletedByUs:
		survivor = e.Conflict.Theirs
	default:
		return ""
	}
	if base.Mode == porcelain.ModeSubmodule || survivor.Mode == porcelain.ModeSubmodule {
		return "The submodule has moved to " + survivor.ID + ".\n"
	}
	if base.ID == survivor.ID {
		return "The file was renamed or changed its mode; its content is the same.\n"
	}
	diff := j.List(slices.Concat(
		[]string{"-c", "diff.suppressBlankEmpty=false", "diff", "--text"}, patch.WholeFile,
		[]string{base.ID, survivor.ID, "--"})...)
	for _, versions := range patch.Split(diff) { // there is one
		if versions.IsBinary() {
			return "The file is binary.\n"
		}
		const contextLines = 2
		change := porcelain.Change{OldPath: e.Path, Path: e.Path, Old: base, New: survivor}
		_, hunks, _ := strings.Cut(versions.Hide(secretHiderFor(e.Path)).Format(change, contextLines), "\n@@ ")
		return "@@ " + hunks
	}
	return ""
}
