package gitflow

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/toolbelt/toolbelt"
	"github.com/toolbelt/toolbelt/gitflow/internal/git"
	"github.com/toolbelt/toolbelt/gitflow/internal/porcelain"
	"github.com/toolbelt/toolbelt/gitflow/internal/worktree"
	"github.com/toolbelt/toolbelt/internal/fault"
	"github.com/toolbelt/toolbelt/internal/text"
)

// A Resolution is a step towards the end of a conflict.
type Resolution string

// The actions of a [ResolveRequest]. Ours and theirs settle conflict hunks only, so
// both sides' clean changes and any edits by hand stay. Of a binary or deleted
// file, a link or a submodule they take that side whole.
const (
	ResolveOurs     Resolution = "ours"     // keep our side
	ResolveTheirs   Resolution = "theirs"   // keep their side
	ResolveReplace  Resolution = "replace"  // put Text in place of one hunk
	ResolveStage    Resolution = "stage"    // mark files that were edited by other means as resolved
	ResolveContinue Resolution = "continue" // go on with the operation in progress, skipping a commit left empty
	ResolveAbort    Resolution = "abort"    // undo the operation in progress
)

var resolutions = []Resolution{ResolveOurs, ResolveTheirs, ResolveReplace, ResolveStage, ResolveContinue, ResolveAbort}

// A ResolveRequest asks for one [Resolution]. Hunks are numbered as the file stands
// now, so those after a settled one move up.
type ResolveRequest struct {
	Action Resolution `json:"action" jsonschema:"In a rebase, ours is the new base and theirs is your commit"`
	Paths  []string   `json:"paths" jsonschema:"Conflicted files as git_conflicts lists them; empty for continue and abort"`
	Hunk   int        `json:"hunk" jsonschema:"One hunk of one file as it stands now, from 1. Default 0: all"`
	Text   string     `json:"text" jsonschema:"For replace: the lines that take the hunk's place"`
	Run    bool       `json:"run" jsonschema:"Carry it out. Default false: only show the commands"`
}

// A ResolveResult is a step's commands, and the conflicts that are left.
type ResolveResult struct {
	Action   Resolution `json:"action"`
	Commands []string   `json:"commands"` // quoted for a POSIX shell; git apply reads its patch on stdin

	// Saved is a commit that holds the uncommitted files as they were before the
	// step: git show SAVED:PATH prints one, and SAVED^:PATH its staged version.
	Saved string `json:"saved,omitzero"`

	Outcome // of the last command that ran

	// ConflictReport is the state after the step, or where nothing ran, before it.
	ConflictReport

	did string // what a run that succeeded did
}

// Resolve works out the commands for req and, if req.Run is set, runs them. Without
// Run it only reads. A file with no hunk left is staged. Whatever a step could
// discard is saved first.
//
// The result is of use with an error too: a continue that stops at the next
// conflicts fails and reports them.
func (r *Repo) Resolve(ctx context.Context, req ResolveRequest) (ResolveResult, error) {
	result := ResolveResult{Action: req.Action, Outcome: notRun}
	if err := req.validate(); err != nil {
		return result, err
	}
	if req.Run {
		done, err := r.takeTurn(ctx)
		if err != nil {
			return result, err
		}
		defer done()
	}

	j := r.newJob(ctx)
	j.EnterWorkTree()
	s := j.snapshot()
	if j.Err != nil {
		return result, j.Err
	}
	step := j.planStep(s, req)
	if j.Err == nil {
		for _, c := range step.commands {
			result.Commands = append(result.Commands, toolbelt.Command{Argv: slices.Concat(j.shown(), c.Argv[1:])}.String())
		}
	}
	after := j.fresh()
	switch {
	case j.Err != nil || !req.Run:
	case r.cfg.ReadOnly:
		j.Err = git.ErrReadOnly
	default:
		result.Saved = worktree.Save(j.Session, step.atRisk)
		for _, c := range step.commands {
			if j.Err == nil {
				result.Outcome = outcomeOf(j.Run(c))
			}
		}
		before := s.operation
		s = after.snapshot()
		result.did = req.describe(before, s.operation) + step.aside
	}
	result.ConflictReport = after.report(s, s.conflicted)
	if len(result.Commands) > 0 {
		result.Notes = append(result.Notes, step.notes...)
	}
	if result.Saved != "" {
		result.Notes = append(result.Notes, fmt.Sprintf("The uncommitted files were saved first. To get one back: git show %s:PATH (its staged version: %[1]s^:PATH).", result.Saved))
	}
	switch {
	case req.Action == ResolveContinue && result.ExitCode > 0 && len(s.conflicted) > 0:
		return result, stoppedAt(string(s.operation), porcelain.Paths(s.conflicted))
	case j.Err == nil && after.Err != nil && req.Run:
		return result, fmt.Errorf("%s, but the result could not be read: %w", result.did, after.Err)
	}
	return result, cmp.Or(j.Err, after.Err)
}

func (req ResolveRequest) validate() error {
	onFiles := req.Action != ResolveContinue && req.Action != ResolveAbort
	switch {
	case !slices.Contains(resolutions, req.Action):
		return invalid("action must be one of %s", text.Join(resolutions))
	case onFiles && len(req.Paths) == 0:
		return invalid("paths is empty; name the conflicted files for %s", req.Action)
	case req.Action == ResolveAbort && len(req.Paths) > 0:
		return invalid("abort undoes the whole operation, not single files; leave paths empty if that is meant")
	case req.Hunk < 0:
		return invalid("hunk counts from 1; give 0 for all")
	case onFiles && len(req.Paths) > 1 && (req.Hunk > 0 || req.Action == ResolveReplace):
		return invalid("a hunk belongs to one file; give one path")
	case req.Text != "" && req.Action != ResolveReplace:
		return invalid("%s would ignore text; use replace, or leave text empty", req.Action)
	case findBlocks(slices.Collect(strings.Lines(req.Text)), defaultMarkerSize) != nil:
		return fault.New(ErrMarkersRemain, "text holds conflict markers; give only the lines that should stand in the file")
	}
	return nil
}

// describe says what req did, given the operation in progress before and after it.
func (req ResolveRequest) describe(before, after Operation) string {
	where := quoteSome(req.Paths)
	if req.Hunk > 0 && req.Action != ResolveStage {
		where = fmt.Sprintf("hunk %d of %s", req.Hunk, where)
	}
	switch {
	case req.Action == ResolveAbort:
		return "aborted the " + string(before)
	case req.Action == ResolveContinue && after == before:
		return "continued the " + string(before)
	case req.Action == ResolveContinue:
		return "finished the " + string(before)
	case req.Action == ResolveStage:
		return "staged " + where
	case req.Action == ResolveReplace:
		return "settled " + where + " with the text"
	}
	return "settled " + where + " with " + string(req.Action)
}

// A step is how a request is carried out.
type step struct {
	atRisk   []porcelain.Entry // what to save first
	commands []toolbelt.Command
	notes    []string
	aside    string // how the step differs from what was asked, for the message
}

func (j *job) planStep(s snapshot, req ResolveRequest) step {
	switch req.Action {
	case ResolveContinue:
		return j.planContinue(s)
	case ResolveAbort:
		return j.planAbort(s)
	}
	var (
		st      step
		patch   strings.Builder
		settled []string
		whole   worktree.Footprint
	)
	side := map[Resolution]int{ResolveOurs: porcelain.StageOurs, ResolveTheirs: porcelain.StageTheirs}[req.Action]
	for _, f := range j.load(j.pick(s, req.Paths)) {
		switch {
		case req.Action == ResolveStage:
			j.guardMarkers(f)
			settled = append(settled, f.Path)
		case side != 0 && req.Hunk == 0 && j.takenWhole(f, side):
			st.atRisk = append(st.atRisk, f.Entry)
			if j.takeWhole(&st, &whole, f, f.Stage(side), side) {
				settled = append(settled, f.Path)
			}
		case f.wide:
			j.Refuse(toolbelt.ErrInvalidArguments, "the hunks of %s cannot be read in its working-tree-encoding; have it edited by other means, then stage it", quote(f.Path))
		case len(f.blocks) == 0 && side != 0 && req.Hunk == 0:
			j.guardMarkers(f)
			st.notes = append(st.notes, quote(f.Path)+" has no hunk left, so it is staged as it stands.")
			st.aside = ", except that a file with no hunk left was staged as it stood"
			settled = append(settled, f.Path)
		default:
			st.atRisk = append(st.atRisk, f.Entry)
			if j.edit(&patch, f, req, side) {
				settled = append(settled, f.Path)
			}
		}
	}
	worktree.GuardUntracked(j.Session, whole)
	if patch.Len() > 0 {
		st.commands = append(st.commands, git.WithInput(j.ChangeCommand(applyPatch...), patch.String()))
	}
	// Unlike git add, update-index takes no path for a pattern or a folder.
	for some := range slices.Chunk(settled, git.PathsPerCommand) {
		st.commands = append(st.commands, j.ChangeCommand(append([]string{"update-index", "--add", "--remove", "--"}, some...)...))
	}
	return st
}

var applyPatch = slices.Concat(git.NoRepository, []string{"apply", "--unidiff-zero", "--whitespace=nowarn", "--no-ignore-whitespace"})

func (j *job) guardMarkers(f conflictFile) {
	if line := f.markerLine(f.lines); line > 0 {
		j.Refuse(ErrMarkersRemain, "%s still has a conflict marker at line %d; settle it before staging", quote(f.Path), line)
	}
	if f.wide { // git's own diff decodes it
		diff := j.OverPaths(j.ReadCommand("diff-files", "--cc"), []string{f.Path})
		if report, _ := ParseConflicts(diff, FormatDiffPatch); report.Markers > 0 {
			j.Refuse(ErrMarkersRemain, "%s still has conflict markers; settle them before staging", quote(f.Path))
		}
	}
}

// takenWhole reports whether side must replace f, since git did not merge it line by line.
func (j *job) takenWhole(f conflictFile, side int) bool {
	ours, theirs := f.Stage(porcelain.StageOurs), f.Stage(porcelain.StageTheirs)
	switch {
	case !f.Stage(side).Mode.IsRegular() || !f.DiskMode.IsRegular():
		return true
	case len(f.blocks) > 0 || f.Code == "AU" || f.Code == "UA": // a file that both sides renamed holds their merge
		return false
	case !ours.Mode.IsRegular() || !theirs.Mode.IsRegular():
		return true
	case !slices.Contains([]string{"unspecified", "set", "text", "union"}, f.driver):
		return true
	}
	differsAsBinary := func(other porcelain.Object) bool {
		return other.Mode.IsRegular() && strings.HasPrefix(j.Read("diff", "--numstat", "--no-color", "--no-textconv", ours.ID, other.ID, "--"), "-")
	}
	return differsAsBinary(theirs) || differsAsBinary(f.Stage(porcelain.StageBase))
}

// takeWhole adds the commands that put one side in f's place. It reports whether f is
// then still to be staged.
func (j *job) takeWhole(st *step, written *worktree.Footprint, f conflictFile, chosen porcelain.Object, side int) bool {
	var args []string
	switch isFile := f.DiskMode.IsRegular() || f.DiskMode == porcelain.ModeSymlink; {
	case chosen.Mode == porcelain.ModeSubmodule:
		args = []string{"update-index", "--add", "--cacheinfo", string(chosen.Mode) + "," + chosen.ID + "," + f.Path}
		st.notes = append(st.notes, "The checkout of the submodule "+quote(f.Path)+" is left as it is.")
	case chosen.Mode == porcelain.ModeAbsent && isFile:
		args = []string{"--literal-pathspecs", "rm", "--quiet", "--force", "--", f.Path}
	case chosen.Mode == porcelain.ModeAbsent: // git rm would empty a submodule's folder
		args = []string{"update-index", "--force-remove", "--", f.Path}
	default:
		if f.DiskMode == porcelain.ModeSubmodule {
			j.Refuse(ErrWouldLoseWork, "a repository stands at %s; have it moved aside first", quote(f.Path))
		} else if !isFile {
			written.Missing = append(written.Missing, f.Path)
		}
		st.commands = append(st.commands, j.ChangeCommand("checkout-index", "--force", fmt.Sprintf("--stage=%d", side), "--", f.Path))
		return true
	}
	st.commands = append(st.commands, j.ChangeCommand(args...))
	return false
}

// edit adds to patch the change that req asks of f's hunks. It reports whether no
// marker is left after it.
func (j *job) edit(patch *strings.Builder, f conflictFile, req ResolveRequest, side int) bool {
	blocks := f.blocks
	switch {
	case req.Hunk > len(blocks) || len(blocks) == 0:
		j.Refuse(toolbelt.ErrInvalidArguments, "%s has %s now; look again with git_conflicts, or take a side with hunk 0", quote(f.Path), text.Count(len(blocks), "hunk", "hunks"))
		return false
	case req.Hunk > 0:
		blocks = blocks[req.Hunk-1 : req.Hunk]
	case req.Action == ResolveReplace && len(blocks) > 1:
		j.Refuse(toolbelt.ErrInvalidArguments, "replace takes one hunk, and %s has %d; give its number", quote(f.Path), len(blocks))
	}

	var edited []string
	before, after := porcelain.QuotePath("a/"+f.Path), porcelain.QuotePath("b/"+f.Path)
	header := fmt.Sprintf("diff --git %s %s\n--- %[1]s\n+++ %[2]s\n", before, after)
	patch.WriteString(header)
	next := 0
	for _, b := range blocks {
		edited = append(edited, f.lines[next:b.open]...)
		next = b.close + 1
		old := slices.Clone(f.lines[b.open:next])
		lines := slices.Collect(strings.Lines(j.replacement(f, b, req.Text, side)))
		// Whether the last marker has a line feed shows only in whether a patch fits.
		if next == len(f.lines) {
			probe := j.ReadCommand(append(slices.Clone(applyPatch), "--check")...)
			if j.Run(git.WithInput(probe, header+patchHunk(b.open, old, b.open, nil)), 1).ExitCode == 1 {
				old[len(old)-1] = strings.TrimSuffix(last(old), "\n")
			}
		}
		patch.WriteString(patchHunk(b.open, old, len(edited), lines))
		edited = append(edited, lines...)
	}
	return f.markerLine(append(edited, f.lines[next:]...)) == 0
}

// replacement returns what takes the place of b: a side, or where side is 0, given.
func (j *job) replacement(f conflictFile, b block, given string, side int) string {
	if side == 0 {
		// JSON showed the model U+FFFD for these bytes.
		if !utf8.ValidString(b.text(f.lines)) && utf8.ValidString(given) && utf8.RuneCountInString(given) < len(given) {
			j.Refuse(toolbelt.ErrInvalidArguments, "%s is not UTF-8, so text that is not ASCII would garble it; take a side, or have it edited by other means", quote(f.Path))
		}
		if given != "" && !strings.HasSuffix(given, "\n") {
			given += "\n"
		}
		if strings.HasSuffix(f.lines[b.open], "\r\n") {
			return strings.ReplaceAll(withLF(given), "\n", "\r\n")
		}
		return given
	}
	if len(b.dividers) > 1 {
		j.Refuse(toolbelt.ErrInvalidArguments, "the hunk at line %d of %s has several ======= lines, so its sides are unclear; use replace", b.open+1, quote(f.Path))
	}
	h := b.hunk(f.lines)
	chosen := h.Ours
	if side == porcelain.StageTheirs {
		chosen = h.Theirs
	}
	// Git ends each side with a line feed, even one whose file has none.
	if b.close == len(f.lines)-1 && !strings.HasSuffix(f.text[side], "\n") {
		return strings.TrimSuffix(strings.TrimSuffix(chosen, "\n"), "\r")
	}
	return chosen
}

// patchHunk returns the hunk that puts lines in place of old. The indexes count from 0.
func patchHunk(oldIndex int, old []string, index int, lines []string) string {
	var b strings.Builder
	fmt.Fprintf(&b, "@@ -%d,%d +%d,%d @@\n", oldIndex+1, len(old), index+1, len(lines))
	for i, side := range [][]string{old, lines} {
		for _, line := range side {
			b.WriteByte("-+"[i])
			if b.WriteString(line); !strings.HasSuffix(line, "\n") {
				b.WriteString("\n" + porcelain.NoNewline)
			}
		}
	}
	return b.String()
}
