package gitflow

import (
	"cmp"
	"fmt"
	"iter"
	"path"
	"slices"
	"strings"

	"github.com/toolbelt/toolbelt/gitflow/internal/porcelain"
	"github.com/toolbelt/toolbelt/internal/fault"
	"github.com/toolbelt/toolbelt/internal/text"
)

// A Format is a form in which git tells of conflicts.
type Format string

// The formats that [ParseConflicts] reads.
const (
	FormatAuto        Format = "auto"         // detect it; so does ""
	FormatPorcelainV1 Format = "porcelain-v1" // git status --porcelain, or --short
	FormatPorcelainV2 Format = "porcelain-v2" // git status --porcelain=v2
	FormatLsFiles     Format = "ls-files-u"   // git ls-files -u
	FormatStatusLong  Format = "status-long"  // git status, in English
	FormatDiffPatch   Format = "diff-patch"   // git diff
	FormatDiffNames   Format = "diff-names"   // git diff --name-only --diff-filter=U
)

var formats = []Format{FormatAuto, FormatPorcelainV1, FormatPorcelainV2, FormatLsFiles, FormatStatusLong, FormatDiffPatch, FormatDiffNames}

// ParseConflicts reports the conflicts that git's output shows, in its order. The
// text may have colour, CRLF, NUL separators and a prompt line above. Empty text is
// a clean status. Text that is not understood is [ErrUnrecognizedInput], never a
// report with no conflicts.
func ParseConflicts(text string, source Format) (ConflictReport, error) {
	p := newConflictParser(text)
	if p.Format = source; source == "" || source == FormatAuto {
		p.Format = p.detect()
	}
	switch p.Format {
	case FormatPorcelainV1:
		p.parseShort()
	case FormatPorcelainV2:
		p.parseV2()
	case FormatLsFiles:
		p.parseStages()
	case FormatStatusLong:
		p.parseLong()
	case FormatDiffPatch:
		p.parsePatch()
	case FormatDiffNames:
		p.parseNames()
	case FormatAuto:
		return ConflictReport{}, unrecognizedStatus("the text is not git output of a known form")
	default:
		return ConflictReport{}, errUnknownFormat
	}
	return p.report()
}

var errUnknownFormat = invalid("source must be one of %s", text.Join(formats))

func unrecognizedStatus(why string) error {
	return fault.New(ErrUnrecognizedInput, "%s, so nothing is known about conflicts; send the whole output of git status --porcelain, or call git_conflicts", why)
}

type conflictParser struct {
	ConflictReport
	text, prompt string
	nul          bool // records end in NUL, and paths are not quoted
	line         int  // the number of the current record
	byPath       map[string]int
	doubt        string // the first reason to think that a conflict was missed
	stuck        bool   // a patch did not apply, which leaves no conflicted file
}

func newConflictParser(pasted string) *conflictParser {
	p := &conflictParser{byPath: map[string]int{}}
	p.text, p.prompt, p.line = unwrap(pasted)
	// A patch of a file that git takes for text can hold a NUL too.
	p.nul = strings.Contains(p.text, "\x00") && !startsPatch(p.text)
	return p
}

// records yields the lines or NUL-ended records that are not blank, less the
// warnings that a terminal mixes in.
func (p *conflictParser) records() iter.Seq[string] {
	first := p.line
	return func(yield func(string) bool) {
		p.line = first
		for rest := p.text; rest != ""; {
			var record string
			if p.nul {
				record, rest, _ = strings.Cut(rest, "\x00")
			} else {
				record, rest = cutLine(rest)
			}
			p.line++
			if !isBlank(record) && !strings.HasPrefix(record, "warning: ") && !yield(record) {
				return
			}
		}
	}
}

func isBlank(s string) bool {
	for i := range len(s) {
		if c := s[i]; c != ' ' && c != '\t' && c != '\r' && c != '\n' {
			return false
		}
	}
	return true
}

// detect goes by the first record that only one format can hold. It returns
// FormatAuto where none fits.
func (p *conflictParser) detect() Format {
	defer func(line int) { p.line = line }(p.line)
	if strings.Contains(p.prompt, "--name-only") {
		return FormatDiffNames
	}
	records, paths, possible := 0, 0, 0
	for record := range p.records() {
		_, isEntry := parseEntry(record)
		_, _, _, isStaged := parseStaged(record)
		switch {
		case commitHeader(record) != "": // a log's patches are history
			return FormatAuto
		case startsPatch(record):
			return FormatDiffPatch
		case isEntry || strings.HasPrefix(record, "# branch.") || isV2Other(record) && record[0] != '#':
			return FormatPorcelainV2
		case isStaged:
			return FormatLsFiles
		case startsLongStatus(record):
			return FormatStatusLong
		case isShortStatus(record) || strings.HasPrefix(record, "## ") || records == 0 && isTrimmedStatus(record):
			return FormatPorcelainV1
		}
		if records++; looksLikePath(record) {
			paths++
		} else if couldBePath(record) {
			possible++
		}
	}
	switch {
	case records == 0:
		return FormatPorcelainV1
	case paths+possible == records && paths > possible:
		return FormatDiffNames
	}
	return FormatAuto
}

// add returns the conflict at name, which is new unless the text has named it before.
func (p *conflictParser) add(name string, state State) *Conflict {
	i, known := p.byPath[name]
	if !known {
		i, p.byPath[name] = len(p.Conflicted), len(p.Conflicted)
		if i == cap(p.Conflicted) { // append alone would copy a long list five times over
			p.Conflicted = slices.Grow(p.Conflicted, i)
		}
		p.Conflicted = append(p.Conflicted, Conflict{Path: name, State: state})
	}
	return &p.Conflicted[i]
}

func (p *conflictParser) path(field string) string {
	if p.nul {
		return field
	}
	return unquotePath(field)
}

// skip passes over a record that the format cannot hold.
func (p *conflictParser) skip(record string) {
	if p.doubt == "" {
		p.doubt = fmt.Sprintf("line %d, %s, is not %s output", p.line, quote(record), p.Format)
	}
}

func (p *conflictParser) report() (ConflictReport, error) {
	switch {
	case p.text == "":
		p.Notes = append(p.Notes, "The text is empty, which is how a clean status looks. Check that the command succeeded.")
	case p.doubt != "" && len(p.Conflicted) == 0:
		return ConflictReport{}, unrecognizedStatus(p.doubt)
	case p.doubt != "":
		p.Notes = append(p.Notes, "The list may be incomplete: "+p.doubt+".")
	}
	if len(p.Conflicted) > 0 && p.Format != FormatStatusLong {
		p.Notes = append(p.Notes, "This format does not say which operation is in progress; git status does. "+rebaseSwap)
	}
	p.finish("git")
	if p.stuck && p.Count == 0 {
		p.AllResolved = false
		p.Notes = append(p.Notes, "The current patch is not applied yet; make and stage its changes before continuing.")
	}
	return p.ConflictReport, nil
}

func isShortStatus(record string) bool {
	if len(record) < 4 || record[2] != ' ' {
		return false
	}
	code := record[:2]
	changed := strings.IndexByte(" MTADRC", code[0]) >= 0 && strings.IndexByte(" MTADRCm?", code[1]) >= 0 && code != "  "
	return changed || code == "??" || code == "!!" || stateOfCode(code) != ""
}

// isTrimmedStatus reports whether record is a first line that lost its leading space.
func isTrimmedStatus(record string) bool {
	return isShortStatus(" "+record) && (record[2] == '"' || !strings.Contains(record[2:], " "))
}

func (p *conflictParser) parseShort() {
	first, oldName := true, false
	for record := range p.records() {
		switch header, isHeader := strings.CutPrefix(record, "## "); {
		case oldName:
			oldName = false
		case isHeader:
			header = strings.TrimPrefix(strings.TrimPrefix(header, "No commits yet on "), "Initial commit on ")
			header, _, _ = strings.Cut(header, "...")
			if header != "HEAD (no branch)" {
				p.Branch, _, _ = strings.Cut(header, " ")
			}
		case isShortStatus(record):
			if state := stateOfCode(record[:2]); state != "" {
				p.add(p.path(record[3:]), state)
			}
			oldName = p.nul && strings.ContainsAny(record[:2], "RC")
		case !first || !isTrimmedStatus(record):
			p.skip(record)
		}
		first = false
	}
}

// isV2Other reports whether record is a header, a rename, or an untracked or ignored path.
func isV2Other(record string) bool {
	return hasAnyPrefix(record, "# branch.", "# stash ", "? ", "! ") || strings.HasPrefix(record, "2 ") && strings.Count(record, " ") >= 9 && record[4] == ' '
}

func (p *conflictParser) parseV2() {
	oldName := false
	for record := range p.records() {
		switch e, isEntry := parseEntry(record); {
		case oldName:
			oldName = false
		case isEntry && stateOfCode(e.Code) != "":
			p.add(p.path(e.Path), stateOfCode(e.Code))
		case isEntry:
		case isV2Other(record):
			if branch, ok := strings.CutPrefix(record, "# branch.head "); ok && branch != "(detached)" {
				p.Branch = branch
			}
			oldName = p.nul && record[0] == '2'
		default:
			p.skip(record)
		}
	}
}

// parseStaged reads "mode id stage\tpath". A terminal may have made spaces of the tab.
func parseStaged(record string) (o porcelain.Object, stage int, name string, ok bool) {
	mode, record, _ := strings.Cut(record, " ")
o.Mode = porcelain.Mode(mode)
	o.ID, record, _ = strings.Cut(record, " ")
	if len(o.Mode) != 6 || !porcelain.IsHash(mode) || !porcelain.IsHash(o.ID) || len(record) < 3 || record[0]-'0' > 3 {
		return o, 0, "", false
	}
	name, tabbed := strings.CutPrefix(record[1:], "\t")
	if !tabbed {
		name = strings.TrimLeft(name, " ")
	}
	return o, int(record[0] - '0'), name, tabbed || record[1] == ' ' && name != ""
}

func (p *conflictParser) parseStages() {
	for record := range p.records() {
		if _, stage, name, ok := parseStaged(record); !ok {
			p.skip(record)
		} else if stage > 0 {
			c := p.add(p.path(name), StateUnmerged)
			c.State = states[stagesOf(c.State)|1<<(stage-1)].state
		}
	}
}

// couldBePath tells a file's name from a sentence, an error or another command's output.
func couldBePath(record string) bool {
	first, _, spaced := strings.Cut(record, " ")
	if strings.HasPrefix(record, `"`) {
		return unquotePath(record) != record
	}
	return !hasControl(record) && first != "" && (!spaced || !looksLikeHash(first)) && !strings.Contains(record, ": ") &&
		!strings.ContainsAny(record[:1], "<>={/") && !strings.ContainsAny(record[len(record)-1:], ".:,;?!。")
}

// looksLikePath also tells it from a few bare words.
func looksLikePath(record string) bool {
	first, _, spaced := strings.Cut(record, " ")
	extension := path.Ext(record)
	return couldBePath(record) && (!spaced || record[0] == '"' || extension != "" && !strings.Contains(extension, " ") || strings.Contains(first, "/"))
}

func (p *conflictParser) parseNames() {
	for record := range p.records() {
		_, _, _, isStaged := parseStaged(record)
		if isStaged || hasAnyPrefix(record, "fatal: ", "error: ", "usage: ", "diff --", "On branch ") || !p.nul && strings.Contains(record, "\t") {
			p.Conflicted = nil // what went before was no list of names either
			p.skip(record)
			return
		}
		p.add(p.path(record), StateUnmerged)
	}
	if len(p.Conflicted) > 0 && !strings.Contains(p.prompt, "--diff-filter=U") {
		p.Notes = append(p.Notes, "Every name is taken as conflicted, which holds only for a list made with --diff-filter=U.")
	}
}

func startsPatch(s string) bool {
	return hasAnyPrefix(s, "diff --cc ", "diff --combined ", "diff --git ", "* Unmerged path ")
}

var patchHeaders = []string{
	"index ", "mode ", "old mode ", "new mode ", "new file mode ", "deleted file mode ", "similarity index ", "dissimilarity index ",
	"rename from ", "copy from ", "Binary files ", "Submodule ",
}

// parsePatch takes a file for conflicted if git shows it as unmerged, or if an
// ordinary diff adds a whole conflict block to it.
func (p *conflictParser) parsePatch() {
	var (
		name, oursLabel string
		added           string // how a line starts that no parent has
		open            int    // the size of the marker that began the current block
	)
	for line := range p.records() {
		switch line[0] {
		case ' ', '-', '@', '\\', '+':
			if name == "" {
				p.skip(line)
			}
			if line[0] != '+' || !strings.HasPrefix(line, added) {
				continue
			}
			switch kind, size, label := parseMarker(line[len(added):], defaultMarkerSize); {
			case kind == '<' && open == 0:
				open, oursLabel = size, label
			case kind == '>' && size == open && name != "":
				open = 0
				p.add(name, StateUnmerged).Blocks++
				p.OursLabel, p.TheirsLabel = cmp.Or(p.OursLabel, oursLabel), cmp.Or(p.TheirsLabel, label)
			}
			continue
		}
		if unmerged, ok := cutAnyPrefix(line, "diff --cc ", "diff --combined ", "* Unmerged path "); ok {
			name, added, open = unquotePath(unmerged), "++", 0
			p.add(name, StateUnmerged)
		} else if target, ok := patchTarget(line); ok {
			name, added, open = target, "+", 0
		} else if !slices.ContainsFunc(patchHeaders, func(header string) bool { return strings.HasPrefix(line, header) }) {
			p.skip(line)
		}
	}
}

// patchTarget returns the path that a header of an ordinary diff names. For a rename
// the first header is ambiguous, and a later one tells.
func patchTarget(line string) (name string, ok bool) {
	if name, ok = cutAnyPrefix(line, "rename to ", "copy to "); ok {
		return unquotePath(name), true
	}
	pair, ok := strings.CutPrefix(line, "diff --git ")
	if !ok || pair == "" {
		return "", false
	}
	before, after := unquotePath(pair[:len(pair)/2]), unquotePath(pair[len(pair)/2+1:])
	if before != after && len(after) > 2 && after[1] == '/' { // b/, or w/ with diff.mnemonicPrefix
		return after[2:], true
	}
	return after, true
}

func cutAnyPrefix(s string, prefixes ...string) (rest string, ok bool) {
	for _, prefix := range prefixes {
		if rest, ok = strings.CutPrefix(s, prefix); ok {
			return rest, true
		}
	}
	return s, false
}

// parseEntry reads the code and path of a pasted record of git status --porcelain=v2
// that starts with 1 or u.
func parseEntry(record string) (e porcelain.Entry, ok bool) {
	switch {
	case strings.HasPrefix(record, "1 "):
		if f := strings.SplitN(record, " ", 9); len(f) == 9 && len(f[1]) == 2 {
			return porcelain.Entry{Path: f[8], Code: f[1]}, true
		}
	case strings.HasPrefix(record, "u "):
		if f := strings.SplitN(record, " ", 11); len(f) == 11 && stateOfCode(f[1]) != "" {
			return porcelain.Entry{Path: f[10], Code: f[1]}, true
		}
	}
	return e, false
}
