package logtext

import (
	"slices"
	"strings"
	"time"

	"github.com/toolbelt/toolbelt"
	"github.com/toolbelt/toolbelt/internal/secret"
	"github.com/toolbelt/toolbelt/internal/text"
)

// MaxLines is the most lines that a [Log] holds.
const MaxLines = 50_000

// pieceBytes is the length at which the engine splits a line. It stores, stamps
// and counts each piece as it does a line.
const pieceBytes = 16 << 10

// A Window is the part of a log that an output stands for. The zero value takes all of it.
type Window struct {
	// Tail is the --tail that was asked for. An output that fills it is not the whole log.
	Tail int

	// Partial means that the output is known to start inside the log.
	Partial bool

	// Since and End leave out the lines before and after them, where the engine
	// was asked for more.
	Since time.Time
	End   Position
}

// A Position is a place between two lines.
type Position struct {
	// Until is the latest time of the lines before it.
	Until time.Time

	Skip Skip
}

// A Skip is how many lines of each stream have the very time of a [Position], and
// lie after it. Many lines share a stamp where the engine prints whole seconds, as
// Podman does, and nothing then tells the order of the two streams.
type Skip struct{ Stdout, Stderr int }

// A Log is lines of both streams, in time order and without a gap.
type Log struct {
	lines []line
	end   Position

	hasOlder  bool      // whether the container has lines before these
	olderAt   time.Time // the time of the newest of those, or zero if it is not known
	fellShort bool      // whether it was the tail that left those out
}

type line struct {
	text   string
	stamp  string // as the engine printed it, with its space; empty if there was none
	at     time.Time
	stderr bool
	index  int // in the log
}

// latest returns the latest time at which the line can have been printed.
func (l *line) latest() time.Time {
	if l.stamp != "" && !strings.Contains(l.stamp, ".") {
		return l.at.Add(time.Second - 1)
	}
	return l.at
}

// Read returns the newest lines of out that lie in the window. A nil hider hides
// secrets by their shape alone.
func Read(out toolbelt.Output, window Window, hider *secret.Hider) *Log {
	stdout := readStream(out.Stdout, out.StdoutCut, window.End.Until, window.End.Skip.Stdout, hider)
	stderr := readStream(out.Stderr, out.StderrCut, window.End.Until, window.End.Skip.Stderr, hider)
	for i := range stderr.lines {
		stderr.lines[i].stderr = true
	}
	pieces := stdout.pieces + stderr.pieces
	filledTail := window.Tail > 0 && pieces >= window.Tail
	cut := stdout.cut || stderr.cut
	log := &Log{
		lines:     merge(stdout, stderr),
		end:       window.End,
		hasOlder:  filledTail || window.Partial || cut,
		fellShort: (filledTail || window.Partial) && !cut,
	}

	extra := len(log.lines) - MaxLines
	if (pieces == window.Tail || window.Partial) && len(log.lines) > 1 {
		extra = max(extra, 1) // the first may lack its start, or be older than a line before the tail
	}
	if extra > 0 {
		log.hasOlder = true
		log.olderAt = log.lines[extra-1].at
		log.lines = log.lines[extra:]
	}
	for len(log.lines) > 0 && log.lines[0].latest().Before(window.Since) {
		log.lines = log.lines[1:]
		log.hasOlder = false
		log.fellShort = false
	}
	for i := range log.lines {
		log.lines[i].index = i
	}
	return log
}

// Len returns the number of lines.
func (l *Log) Len() int { return len(l.lines) }

// FellShort reports whether a longer tail could have brought more lines.
func (l *Log) FellShort() bool { return l.fellShort }

// Older returns the position of the log's start, and whether there are lines before it.
func (l *Log) Older() (Position, bool) {
	if !l.hasOlder {
		return Position{}, false
	}
	return l.before(0), true
}

// before returns the position between line i and the one before it.
func (l *Log) before(i int) Position {
	if len(l.lines) == 0 && l.end.Skip != (Skip{}) {
		// The lines of one stamp are more than an output holds, so go on before it.
		return Position{Until: l.end.Until.Truncate(time.Second).Add(-1)}
	}
	if len(l.lines) == 0 {
		return Position{}
	}
	if i == len(l.lines) {
		newest := l.lines[i-1].latest()
		if newest.Equal(l.end.Until) {
			return l.end
		}
		return Position{Until: newest}
	}

	first := &l.lines[i]
	olderAt := l.olderAt
	if i > 0 {
		olderAt = l.lines[i-1].at
	}
	if first.at.IsZero() {
		return Position{}
	}
	if !olderAt.IsZero() && olderAt.Before(first.at) {
		return Position{Until: first.at.Add(-1)}
	}
	position := Position{Until: first.latest()}
	if position.Until.Equal(l.end.Until) {
		position.Skip = l.end.Skip
	}
	for ; i < len(l.lines) && l.lines[i].at.Equal(first.at); i++ {
		if l.lines[i].stderr {
			position.Skip.Stderr++
		} else {
			position.Skip.Stdout++
		}
	}
	return position
}

// A stream is the newest lines of stdout or stderr.
type stream struct {
	lines  []line
	pieces int  // how many the engine would count
	cut    bool // whether it had older lines
}

// merge goes back from the newest line, and stops where either stream was cut:
// before that, the other one is only half of the log. Stdout is first in a tie.
func merge(stdout, stderr stream) []line {
	if len(stderr.lines) == 0 {
		return stdout.lines
	}
	if len(stdout.lines) == 0 {
		return stderr.lines
	}
	merged := make([]line, 0, len(stdout.lines)+len(stderr.lines))
	outLeft, errLeft := len(stdout.lines), len(stderr.lines)
	for outLeft+errLeft > 0 {
		if outLeft == 0 && stdout.cut || errLeft == 0 && stderr.cut {
			break
		}
		if errLeft == 0 || outLeft > 0 && stdout.lines[outLeft-1].at.After(stderr.lines[errLeft-1].at) {
			outLeft--
			merged = append(merged, stdout.lines[outLeft])
		} else {
			errLeft--
			merged = append(merged, stderr.lines[errLeft])
		}
	}
	slices.Reverse(merged)
	return merged
}

// readStream leaves out the lines after until, and the last skip of those at it.
func readStream(output []byte, cut bool, until time.Time, skip int, hider *secret.Hider) stream {
	unread := string(output)
	if cut { // the first line has lost its start
		_, unread, _ = strings.Cut(unread, "\n")
	}
	const limit = MaxLines + 1
	s := stream{lines: make([]line, 0, min(strings.Count(unread, "\n")+1, limit))}
	var at time.Time // a line with no stamp keeps its neighbour's
	for unread != "" && len(s.lines) < limit {
		unread = strings.TrimSuffix(unread, "\n")
		start := strings.LastIndexByte(unread, '\n') + 1
		raw := unread[start:]
		unread = unread[:start]

		stampedAt, content, stamped := CutStamp(raw)
		if stamped {
			at = stampedAt
		}
		stamp := raw[:len(raw)-len(content)]
		content, pieces := joinPieces(content)
		s.pieces += pieces
		l := line{text: asShown(content), stamp: stamp, at: at}
		switch {
		case !until.IsZero() && at.After(until):
		case skip > 0 && l.latest().Equal(until):
			skip--
		default:
			s.lines = append(s.lines, l)
		}
	}
	s.cut = cut || unread != ""
	slices.Reverse(s.lines)
	hide(s.lines, hider)
	return s
}

// asShown returns a line without terminal codes. Of one that was redrawn, as a
// progress bar is, it returns the last drawing.
func asShown(content string) string {
	content = text.StripEscapes(content)
	if !strings.Contains(content, "\r") {
		return content
	}
	for _, drawing := range slices.Backward(strings.Split(content, "\r")) {
		if strings.TrimSpace(drawing) != "" {
			return drawing
		}
	}
	return ""
}

// hide gives the hider all the lines at once, since a private key spans many.
func hide(lines []line, hider *secret.Hider) {
	size := 0
	for i := range lines {
		size += len(lines[i].text) + len("\n")
	}
	var all strings.Builder
	all.Grow(size)
	for i := range lines {
		all.WriteString(lines[i].text)
		all.WriteByte('\n')
	}
	hidden := hider.Hide(all.String())
	for i := range lines {
		lines[i].text, hidden, _ = strings.Cut(hidden, "\n")
	}
	// A window can lie wholly inside a key.
	for i := 0; i < len(lines) && secret.IsKeyLine(lines[i].text); i++ {
		lines[i].text = secret.Hidden
	}
}

// joinPieces takes the stamps out of a line that the engine split.
func joinPieces(content string) (joined string, pieces int) {
	if len(content) <= pieceBytes {
		return content, 1
	}
	var all []string
	for more := true; more; {
		var piece string
		piece, content, more = cutPiece(content)
		all = append(all, piece)
	}
	return strings.Join(all, ""), len(all)
}

// cutPiece cuts content at the stamp of its second piece, if it has one. The
// engine splits even inside a character, and may then store each byte that is
// not UTF-8 as U+FFFD, which is two bytes longer.
func cutPiece(content string) (piece, rest string, more bool) {
	const century = "20"
	longest := pieceBytes + 2*strings.Count(content[:min(len(content), 3*pieceBytes)], "\uFFFD")
	for end := pieceBytes; end <= longest && end < len(content); end += 2 {
		if !strings.HasPrefix(content[end:], century) {
			continue
		}
		if _, rest, stamped := CutStamp(content[end:]); stamped {
			return content[:end], rest, true
		}
	}
	return content, "", false
}

// CutStamp takes the engine's time, and the space after it, off the start of s.
func CutStamp(s string) (at time.Time, rest string, ok bool) {
	stamp, _, _ := strings.Cut(s[:min(len(s), len(time.RFC3339Nano)+1)], " ")
	at, err := time.Parse(time.RFC3339Nano, stamp)
	if err != nil {
		return time.Time{}, s, false
	}
	return at, strings.TrimPrefix(s[len(stamp):], " "), true
}
