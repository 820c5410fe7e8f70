package gitflow

import (
	"fmt"
	"slices"
	"strings"

	"github.com/toolbelt/toolbelt/gitflow/internal/porcelain"
	"github.com/toolbelt/toolbelt/internal/fault"
)

// A LogFormat is a form in which git prints a log.
type LogFormat string

// The forms that [ParseLog] reads.
const (
	LogDelimited LogFormat = "delimited" // a --format with a delimiter between fields
	LogOneline   LogFormat = "oneline"   // --oneline
	LogMedium    LogFormat = "medium"    // the default, and short, full, fuller and raw
)

// LogOptions describes a delimited log. The zero value detects everything.
type LogOptions struct {
	// Delimiter stands between fields. Empty means the first of \x1f, \x1e, tab and |
	// that the log uses.
	Delimiter string

	// Columns names the fields in order. Empty means to infer them from their content.
	Columns []Column
}

// A Log is the commits that a text holds, in its order.
type Log struct {
	Format    LogFormat
	Delimiter string
	Commits   []Commit
	Notes     []string // what was guessed, and the lines that could not be read
}

// ParseLog reads the output of git log. Colour, a graph, decorations, stats, patches,
// notes and signatures are passed over. Empty text is an empty log; other text with
// no commit in it is [ErrUnrecognizedInput].
func ParseLog(text string, opts LogOptions) (Log, error) {
	if err := checkColumns(opts.Columns); err != nil {
		return Log{}, err
	}
	p := logParser{size: len(text)}
	if p.rest, _, p.line = unwrap(text); p.rest == "" {
		return Log{Format: LogOneline, Notes: []string{"The text is empty, so the log has no commits. Check that the command succeeded."}}, nil
	}
	if p.detect(opts); p.Format != LogDelimited {
		p.rest = strings.ReplaceAll(p.rest, "\x00", "\n") // -z
	}
	switch p.Format {
	case LogMedium:
		p.parseMedium()
	case LogOneline:
		p.parseOneline()
	case LogDelimited:
		p.parseDelimited(opts.Columns)
	}
	if len(p.Commits) == 0 {
		return Log{}, fault.New(ErrUnrecognizedInput, "no commit was found in the text; send the output of git log, with delimiter and columns for a custom format, or call git_log")
	}
	if p.doubts > maxLineNotes {
		p.Notes = append(p.Notes, fmt.Sprintf("%d more lines like these are not listed.", p.doubts-maxLineNotes))
	}
	return p.Log, nil
}

type logParser struct {
	Log
	rest    string // the text still to read
	size    int    // the length of the whole text
	line    int    // the number of the line last read
	dates   dateReader
	message []string // the lines of the current commit's message
	doubts  int
}

const maxLineNotes = 10

func (p *logParser) next() (line string) {
	line, p.rest = cutLine(p.rest)
	p.line++
	return line
}

// doubt notes something about the current line.
func (p *logParser) doubt(problem, content string) {
	if p.doubts++; p.doubts <= maxLineNotes {
		p.Notes = append(p.Notes, fmt.Sprintf("Line %d %s: %s", p.line, problem, quote(content)))
	}
}

func (p *logParser) skip(line string) { p.doubt("could not be read", line) }

func (p *logParser) setDate(c *Commit, date string) {
	if !p.dates.read(c, date) {
		p.doubt("has a date of an unknown form", date)
	}
}

// begin ends the current commit and starts the next.
func (p *logParser) begin() *Commit {
	p.end()
	// The commits so far tell how many the rest of the text holds, within what it can hold.
	if n := len(p.Commits); n == cap(p.Commits) && n >= 32 {
		each := max((p.size-len(p.rest))/n, 32)
		p.Commits = slices.Grow(p.Commits, len(p.rest)/each*9/8+1)
	}
	p.Commits = append(p.Commits, Commit{})
	return &p.Commits[len(p.Commits)-1]
}

func (p *logParser) end() {
	if len(p.message) > 0 {
		p.Commits[len(p.Commits)-1].setMessage(p.message)
		p.message = p.message[:0]
	}
}

// detect goes by the first line that can start a commit.
func (p *logParser) detect(opts LogOptions) {
	given := spelledOut(opts.Delimiter)
	for rest := p.rest; rest != ""; {
		var line string
		line, rest = cutLine(rest)
		_, line = cutGraph(line)
		if unmarked := cutMark(line); delimiterIn(line) == "" {
			line = unmarked
		}
		first, subject, _ := strings.Cut(line, " ")
		switch delimiter := delimiterIn(line); {
		case commitHeader(line) != "":
			p.Format = LogMedium
		case given != "" && strings.Contains(line, given) && (!looksLikeHash(first) || strings.HasPrefix(strings.TrimLeft(line[len(first):], " "), strings.TrimSpace(given))):
			p.Format, p.Delimiter = LogDelimited, given
		case looksLikeHash(first) && !strings.HasPrefix(subject, "| ") && delimiter != "\x1f":
			p.Format = LogOneline
		case delimiter != "":
			p.Format, p.Delimiter = LogDelimited, delimiter
		default:
			continue
		}
		break
	}
	if given != "" && given != p.Delimiter {
		p.Notes = append(p.Notes, "The log does not use the delimiter "+quote(given)+", so its form was detected.")
	}
}

// looksLikeHash tells an abbreviated id from a word such as "added" or a year.
func looksLikeHash(s string) bool {
	return porcelain.IsHash(s) && (len(s) >= 7 || strings.ContainsAny(s, "abcdef") && strings.ContainsAny(s, "0123456789"))
}

// cutGraph parts the drawing of --graph from the rest of a line.
func cutGraph(line string) (graph, rest string) {
	for i := range len(line) {
		switch line[i] {
		case '*', '|', '\\', '/', '_', '.', '-', ' ':
		default:
			return line[:i], line[i:]
		}
	}
	return line, ""
}

// cutMark drops what --left-right, --cherry-mark and --boundary put before an id.
func cutMark(s string) string {
	if len(s) > 2 && s[1] == ' ' && strings.IndexByte("<>=+-", s[0]) >= 0 {
		return s[2:]
	}
	return s
}

// commitHeader returns the id in a line such as "commit 1a2b3c4 (HEAD -> main)", or "".
func commitHeader(line string) string {
	rest, ok := strings.CutPrefix(line, "commit ")
	if !ok {
		return ""
	}
	rest, _, _ = strings.Cut(cutMark(rest), "\t") // --source
	hash, after, _ := strings.Cut(rest, " ")
	if next, _, _ := strings.Cut(after, " "); porcelain.IsHash(hash) && (next == "" || next[0] == '(' || porcelain.IsHash(next)) { // refs, or parents
		return hash
	}
	return ""
}

// A margin is the width of the graph beside the current commit's lines.
type margin int

// node returns what follows the graph on a line that can start a commit. A * beyond
// the margin is a bullet in a message, or part of a patch.
func (m margin) node(line string, first bool) (width margin, rest string, ok bool) {
	if m == 0 && !first {
		return 0, line, true
	}
	graph, rest := cutGraph(line)
	star := strings.IndexByte(graph, '*')
	indented := len(graph) == int(m) && isBlank(graph) // the whole log, as a quotation is
	return margin(len(graph)), rest, first || indented || 0 <= star && star <= int(m)
}

func (m margin) strip(line string) string { return line[min(int(m), len(line)):] }

func (p *logParser) parseMedium() {
	const (
		inHeader = iota
		inMessage
		inAttachment // stats, patches and notes
	)
	var (
		c     *Commit
		m     margin
		state int
	)
	for p.rest != "" {
		line := p.next()
		if width, rest, ok := m.node(line, c == nil); ok {
			if hash := commitHeader(rest); hash != "" {
				if m, state = width, inHeader; c != nil && c.Hash == hash { // -m repeats a merge for each parent
					p.Commits, p.message = p.Commits[:len(p.Commits)-1], p.message[:0]
				}
				c = p.begin()
				c.setHash(hash)
				continue
			}
		}
		switch line = m.strip(line); {
		case isBlank(line):
			if state == inHeader && c != nil {
				state = inMessage
			} else if state == inMessage && last(p.message) != "" {
				p.message = append(p.message, "")
			}
		case c == nil:
			p.skip(line)
		case state != inAttachment && strings.HasPrefix(line, "    ") && (state == inMessage || c.Author != ""):
			state, p.message = inMessage, append(p.message, line[4:])
		case state == inHeader:
			p.readHeader(c, line)
		default:
			if !isAttachment(line) && (len(p.message) == 0 || !looksLikePath(line)) {
				p.skip(line)
			}
			state = inAttachment
		}
	}
	p.end()
}

// readHeader passes over the committer, the parents and the lines of a signature.
func (p *logParser) readHeader(c *Commit, line string) {
	switch key, value, _ := strings.Cut(line, " "); key {
	case "Author:", "author":
		name, rest, _ := strings.Cut(value, "<")
		email, date, _ := strings.Cut(rest, ">")
		c.Author, c.Email = strings.TrimSpace(name), email
		if key == "author" { // the raw format
			p.setDate(c, strings.TrimSpace(date))
		}
	case "Date:", "AuthorDate:":
		p.setDate(c, strings.TrimSpace(value))
	}
}

// isAttachment reports whether line, which is not empty, belongs to a stat, a patch or a note.
func isAttachment(line string) bool {
	return strings.IndexByte(" +-@\\:", line[0]) >= 0 || strings.Contains(line, "\t") ||
		hasAnyPrefix(line, "diff --", "Notes:", "Notes (", "rename to ", "copy to ") || hasAnyPrefix(line, patchHeaders...)
}
