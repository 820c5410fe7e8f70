package gitflow

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/toolbelt/toolbelt"
	"github.com/toolbelt/toolbelt/gitflow/internal/git"
	"github.com/toolbelt/toolbelt/gitflow/internal/markers"
	"github.com/toolbelt/toolbelt/gitflow/internal/porcelain"
	"github.com/toolbelt/toolbelt/gitflow/internal/worktree"
	"github.com/toolbelt/toolbelt/internal/secret"
	"github.com/toolbelt/toolbelt/internal/text"
)

var applyPatch = slices.Concat(git.NoRepository,
	[]string{"apply", "--unidiff-zero", "--whitespace=nowarn", "--no-ignore-whitespace"})

// A settlement gathers the work on many files, so that a few commands do it all.
type settlement struct {
	patch     strings.Builder
	checkOut  map[int][]string // by stage, the files that take it whole
	remove    []string         // from the disk and the index
	indexOnly strings.Builder  // records for update-index --index-info
	stage     []string

	atRisk   []porcelain.Entry
	held     map[string]string
	missing  []string // files to write where a folder may stand
	asItWas  []string // files that had no hunk left
	notes    []string
	hunks    int // settled
	left     int // hunks that stay in these files
	replaced int // files taken or written whole
}

// planSettle plans the actions ours, theirs, both and replace.
func (j *job) planSettle(s snapshot, req ResolveRequest) resolutionStep {
	conflicted := indexByName(s.conflicted)
	var entries []porcelain.Entry
	editsOf := map[string][]HunkEdit{}
	for _, edit := range req.edits() {
		e := j.conflictedEntry(conflicted, edit.Path)
		if editsOf[e.Path] == nil {
			entries = append(entries, e)
		}
		editsOf[e.Path] = append(editsOf[e.Path], edit)
	}
	if j.Err != nil {
		return resolutionStep{}
	}

	hasText := func(path string) bool {
		return slices.ContainsFunc(editsOf[path], func(edit HunkEdit) bool { return edit.Take == TakeText })
	}
	work := &settlement{checkOut: map[int][]string{}, held: map[string]string{}}
	for _, f := range j.loadForChange(entries, hasText) {
		edits := editsOf[f.Path]
		if req.Action == ResolveReplace && len(req.Edits) == 0 && req.Hunk == 0 {
			edits[0].Hunk = j.onlyHunk(f)
		}
		j.settleFile(work, f, edits)
	}
	setAside := j.setAsideByGit(entries)
	worktree.GuardUntracked(j.Session, worktree.Footprint{Missing: work.missing, Reset: true})

	what := work.amount() + " with " + describeTakes(req) + " in " + quoteFew(porcelain.Paths(entries))
	step := resolutionStep{
		question:    "Settle " + what + ", during " + s.name() + ".",
		destructive: true,
		done:        "settled " + work.amount(),
		notes:       work.notes,
		atRisk:      work.atRisk,
		held:        work.held,
		commands:    j.settleCommands(work, porcelain.Paths(setAside)),
	}
	if len(work.asItWas) > 0 {
		step.notes = append(step.notes, "Staged as found, with no hunk left: "+quoteFew(work.asItWas)+".")
	}
	if work.left > 0 {
		step.done += ", leaving " + text.Count(work.left, "hunk", "hunks") + " in the files named"
	}
	for _, e := range entries {
		step.basis = append(step.basis, e.Conflict.Ours.ID, e.Conflict.Theirs.ID)
	}
	return step
}

// amount returns words such as "3 hunks and 1 whole file".
func (work *settlement) amount() string {
	var parts []string
	if work.hunks > 0 {
		parts = append(parts, text.Count(work.hunks, "hunk", "hunks"))
	}
	if whole := work.replaced + len(work.asItWas); whole > 0 {
		parts = append(parts, text.Count(whole, "whole file", "whole files"))
	}
	return strings.Join(parts, " and ")
}

// describeTakes returns words such as "ours, new text".
func describeTakes(req ResolveRequest) string {
	var taken []Take
	for _, edit := range req.edits() {
		if !slices.Contains(taken, edit.Take) {
			taken = append(taken, edit.Take)
		}
	}
	return strings.Replace(text.Join(taken), "text", "new text", 1)
}

// quoteFew is quoteSome for a result that also lists paths, and must stay short.
func quoteFew(paths []string) string {
	const few = 3
	if len(paths) <= few {
		return quoteSome(paths)
	}
	return quoteSome(paths[:few-1]) + " and " + text.Count(len(paths)-few+1, "other file", "other files")
}

// onlyHunk returns the id of f's one hunk, for a replace that names none.
func (j *job) onlyHunk(f conflictFile) int {
	if len(f.Hunks) == 1 {
		return f.Hunks[0].ID
	}
	j.Refuse(toolbelt.ErrInvalidArguments, "replace takes one hunk, and %s has %d; give an id from git_conflicts, "+
		"or for the whole file an edit with hunk 0", quote(f.Path), len(f.Hunks))
	return 0
}

// settleFile adds to work what edits ask of f.
func (j *job) settleFile(work *settlement, f conflictFile, edits []HunkEdit) {
	byHunk := map[int]markers.Choice{}
	for _, edit := range edits {
		choice := markers.Choice{Take: markers.Take(edit.Take), Text: edit.Text}
		if earlier, ok := byHunk[edit.Hunk]; ok && earlier != choice {
			j.Refuse(toolbelt.ErrInvalidArguments,
				"two edits settle hunk %d of %s; give one for each hunk", edit.Hunk, quote(f.Path))
		}
		byHunk[edit.Hunk] = choice
		j.guardText(f, edit)
	}
	forAll := byHunk[0]
	wholeFileOnly := forAll.Take != "" && len(byHunk) == 1
	stage := map[markers.Take]int{markers.Ours: porcelain.StageOurs, markers.Theirs: porcelain.StageTheirs}[forAll.Take]

	switch {
	case j.Err != nil:
	case wholeFileOnly && stage != 0 && j.isTakenWhole(f, stage):
		j.takeWhole(work, f, stage)
	case f.WideOnDisk:
		j.Refuse(toolbelt.ErrInvalidArguments, "the hunks of %s cannot be read in its working-tree-encoding; "+
			"have it edited by other means, then stage it", quote(f.Path))
	case forAll.Take == markers.Text && !wholeFileOnly:
		j.Refuse(toolbelt.ErrInvalidArguments,
			"a text with hunk 0 is the whole of %s, so no other edit can name that file", quote(f.Path))
	case forAll.Take == markers.Text:
		j.overwrite(work, f, forAll.Text)
	case wholeFileOnly && len(f.Hunks) == 0 && forAll.Take == markers.Both:
		j.Refuse(toolbelt.ErrInvalidArguments,
			"%s has no hunk whose sides could be joined; take ours or theirs, or stage it as it is", quote(f.Path))
	case wholeFileOnly && len(f.Hunks) == 0:
		j.guardMarkers(f)
		work.asItWas = append(work.asItWas, f.Path)
		work.stage = append(work.stage, f.Path)
	default:
		j.settleHunks(work, f, edits, forAll)
	}
}

// guardText refuses a text that would add markers or a secret, or put a stand-in in a secret's place.
func (j *job) guardText(f conflictFile, edit HunkEdit) {
	if edit.Take != TakeText {
		return
	}
	// A whole file may keep a block that a side has, which overwrite checks.
	if edit.Hunk != 0 && markers.HasBlock(edit.Text) {
		j.Fail(errMarkersInText(f.Path))
	}
	if secret.HoldsHidden(edit.Text) && (holdsEnvValues(f.Path) || secretHiderFor(f.Path)(f.text) != f.text) {
		j.Refuse(toolbelt.ErrInvalidArguments, "the text for %s holds <hidden, which would replace a real value; "+
			"take ours, theirs or both for that hunk", quote(f.Path))
	}
	j.guardNewSecrets(f, edit.Text, "the text for "+quote(f.Path))
}

// settleHunks makes the edits that name a hunk, and forAll at the other hunks.
func (j *job) settleHunks(work *settlement, f conflictFile, edits []HunkEdit, forAll markers.Choice) {
	choices := make([]markers.Choice, len(f.Hunks))
	for _, edit := range edits {
		if edit.Hunk == 0 {
			continue
		}
		index, ok := f.Find(edit.Hunk)
		if !ok {
			j.Refuse(toolbelt.ErrInvalidArguments, "%s has no hunk with the id %d now; get the ids of its %s "+
				"from git_conflicts", quote(f.Path), edit.Hunk, text.Count(len(f.Hunks), "hunk", "hunks"))
			return
		}
		choices[index] = markers.Choice{Take: markers.Take(edit.Take), Text: edit.Text}
	}
	for i := range choices {
		choices[i] = cmp.Or(choices[i], forAll)
		if choices[i].Take == "" {
			work.left++
		} else {
			work.hunks++
		}
	}
	edit, err := f.Settle(choices)
	j.addEdit(work, f, edit, err)
}

// overwrite makes text the whole content of f.
func (j *job) overwrite(work *settlement, f conflictFile, text string) {
	isOther := func(mode porcelain.Mode) bool { return !mode.IsRegular() && mode != porcelain.ModeAbsent }
	if isOther(f.DiskMode) || isBinary(f.text) {
		j.Refuse(toolbelt.ErrInvalidArguments, "%s is no text file; take ours or theirs", quote(f.Path))
	}
	if f.DiskMode == porcelain.ModeAbsent {
		work.missing = append(work.missing, f.Path)
	}
	edit, err := f.Overwrite(text)
	if err == nil && !edit.Settled {
		j.Fail(errMarkersInText(f.Path))
	}
	work.replaced++
	j.addEdit(work, f, edit, err)
}

func (j *job) addEdit(work *settlement, f conflictFile, edit markers.Edit, err error) {
	switch {
	case errors.Is(err, markers.ErrUnclear):
		j.Refuse(toolbelt.ErrInvalidArguments, "in %s %v; replace it with a text", quote(f.Path), err)
	case err != nil:
		j.Refuse(toolbelt.ErrInvalidArguments,
			"%s cannot take the text: %v; take a side, or have it edited by other means", quote(f.Path), err)
	}
	if edit.Settled {
		work.stage = append(work.stage, f.Path)
	}
	if edit.Patch == "" {
		return
	}
	before, after := porcelain.QuotePath("a/"+f.Path), porcelain.QuotePath("b/"+f.Path)
	fmt.Fprintf(&work.patch, "diff --git %s %s\n", before, after)
	if f.DiskMode == porcelain.ModeAbsent {
		fmt.Fprintf(&work.patch, "new file mode %s\n", porcelain.ModeFile)
		before = "/dev/null"
	} else {
		work.atRisk = append(work.atRisk, f.Entry)
		work.held[f.Path] = f.text
	}
	fmt.Fprintf(&work.patch, "--- %s\n+++ %s\n%s", before, after, edit.Patch)
}

// isTakenWhole reports whether a stage must replace f, since git did not merge it line by line.
func (j *job) isTakenWhole(f conflictFile, stage int) bool {
	state := stateOfCode(f.Code)
	switch {
	case !f.Stage(stage).Mode.IsRegular() || !f.DiskMode.IsRegular():
		return true
	case len(f.Hunks) > 0:
		return false
	case state == StateAddedByUs || state == StateAddedByThem: // a file that both sides renamed holds their merge
		return false
	case !f.Conflict.Ours.Mode.IsRegular() || !f.Conflict.Theirs.Mode.IsRegular():
		return true
	}
	return f.OwnDriver || isBinary(f.versions.Ours) || isBinary(f.versions.Base) || isBinary(f.versions.Theirs)
}

// isBinary is the test by which git declines to merge a file.
func isBinary(content string) bool {
	const examined = 8000
	return strings.Contains(content[:min(len(content), examined)], "\x00")
}

// takeWhole puts one stage in f's place.
func (j *job) takeWhole(work *settlement, f conflictFile, stage int) {
	chosen := f.Stage(stage)
	isFileOnDisk := f.DiskMode.IsRegular() || f.DiskMode == porcelain.ModeSymlink
	work.replaced++
	work.atRisk = append(work.atRisk, f.Entry)
	switch {
	case chosen.Mode == porcelain.ModeAbsent && isFileOnDisk:
		work.remove = append(work.remove, f.Path)
	case chosen.Mode == porcelain.ModeAbsent: // git rm would empty a submodule's folder
		fmt.Fprintf(&work.indexOnly, "0 %s\t%s\x00", chosen.ID, f.Path)
	case chosen.Mode == porcelain.ModeSubmodule:
		fmt.Fprintf(&work.indexOnly, "%s %s\t%s\x00", chosen.Mode, chosen.ID, f.Path)
		work.notes = append(work.notes, "The checkout of the submodule "+quote(f.Path)+" is left as it is.")
	case f.DiskMode == porcelain.ModeSubmodule:
		j.Refuse(ErrWouldLoseWork, "a repository stands at %s; have it moved aside first", quote(f.Path))
	default:
		if !isFileOnDisk {
			work.missing = append(work.missing, f.Path)
		}
		work.checkOut[stage] = append(work.checkOut[stage], f.Path)
		work.stage = append(work.stage, f.Path)
	}
}

// settleCommands also removes the copies that git set aside of the files.
func (j *job) settleCommands(work *settlement, setAside []string) []toolbelt.Command {
	var commands []toolbelt.Command
	add := func(stdin string, args ...string) {
		if stdin != "" {
			commands = append(commands, git.WithInput(j.ChangeCommand(args...), stdin))
		}
	}
	if work.patch.Len() > 0 {
		commands = append(commands, j.lockIndexCommand())
	}
	add(work.patch.String(), applyPatch...)
	add(work.indexOnly.String(), "update-index", "-z", "--index-info")
	for _, stage := range []int{porcelain.StageOurs, porcelain.StageTheirs} {
		add(nulEnded(work.checkOut[stage]), "checkout-index", "--force", fmt.Sprint("--stage=", stage), "-z", "--stdin")
	}
	add(nulEnded(slices.Concat(work.stage, setAside)), stagePaths...)
	// With a sparse checkout on, git rm passes over the paths outside it.
	add(nulEnded(slices.Concat(work.remove, setAside)), "--literal-pathspecs", "-c", "core.sparseCheckout=false",
		"rm", "--quiet", "--force", "--pathspec-from-file=-", "--pathspec-file-nul")
	return commands
}

// lockIndexCommand changes nothing, but fails while another process holds the index. It
// keeps a step from being left half made for that reason.
func (j *job) lockIndexCommand() toolbelt.Command {
	return j.ChangeCommand("update-index", "--force-write-index")
}

// stagePaths stages the paths on stdin. Unlike git add, it takes none for a pattern or a folder.
var stagePaths = []string{"update-index", "--add", "--remove", "--replace", "-z", "--stdin"}

func nulEnded(paths []string) string {
	if len(paths) == 0 {
		return ""
	}
	return strings.Join(paths, "\x00") + "\x00"
}
