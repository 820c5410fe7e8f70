package dockerinspect

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/toolbelt/toolbelt"
	"github.com/toolbelt/toolbelt/dockerinspect/internal/engine"
	"github.com/toolbelt/toolbelt/internal/command"
	"github.com/toolbelt/toolbelt/internal/text"
)

const (
	defaultTail  = 100
	maxScanLines = 50_000
	maxLineBytes = 2_000
	pieceBytes   = 16 << 10 // the engine stores a longer line as several entries
)

// A Stream selects what a container printed.
type Stream string

// The streams. A container with a terminal prints everything on Stdout.
const (
	Both   Stream = "both"
	Stdout Stream = "stdout"
	Stderr Stream = "stderr"
)

// A LogsRequest selects lines of a container's log.
type LogsRequest struct {
	// Container is a name or an id.
	Container string

	// Tail is how many of the newest lines to return. Zero means 100.
	Tail int

	// Since and Until bound the time at which a line was printed.
	Since, Until Moment

	// Grep keeps the lines that hold this literal text, in any letter case. Like
	// Stream, it looks through the last 50,000 lines.
	Grep string

	// Stream keeps the lines of one stream. Empty means [Both].
	Stream Stream

	// Timestamps starts each line with the time at which the engine read it.
	Timestamps bool
}

// A Log is the lines that a [LogsRequest] selects.
type Log struct {
	// Lines are in time order, without terminal codes. One over 2,000 bytes is
	// shortened, round the match if there is one, and says so.
	Lines []string `json:"lines"`

	// Truncated means that older lines were left out or not searched.
	Truncated bool `json:"truncated"`

	// ErrorLines is how many of Lines hold "error", "fatal", "panic",
	// "exception", "traceback" or "failed", in any letter case.
	ErrorLines int `json:"errorLines"`

	// Scanned is how many lines, of both streams, were looked through.
	Scanned int `json:"scanned"`
}

// LogsResult is the answer of [Inspector.Logs].
type LogsResult struct {
	Invocation
	Log
}

func (r LogsRequest) tail() int { return min(cmp.Or(r.Tail, defaultTail), maxScanLines) }

func (r LogsRequest) filters() bool { return r.Grep != "" || cmp.Or(r.Stream, Both) != Both }

// window returns how many of the engine's entries to ask for, or 0 for all. The
// one extra entry shows whether there are more.
func (r LogsRequest) window() int {
	switch {
	case !r.Until.isZero():
		return 0 // the engine takes the tail first, and may find all of it too new
	case r.filters():
		return maxScanLines + 1
	}
	return r.tail() + 1
}

// PlanLogs returns the command that fetches a log, for [ParseLogs] to read.
func PlanLogs(req LogsRequest) (toolbelt.Command, error) { return planLogs(req, req.window()) }

func planLogs(req LogsRequest, window int) (toolbelt.Command, error) {
	since, sinceErr := req.Since.flag("since")
	until, untilErr := req.Until.flag("until")
	err := cmp.Or(checkContainer(req.Container), sinceErr, untilErr)
	switch {
	case err != nil:
	case req.Tail < 0:
		err = invalid("tail is negative; give a number of lines, or 0 for %d", defaultTail)
	case req.Since.after(req.Until):
		err = invalid("since is later than until, so no line can match; swap them")
	case !slices.Contains([]Stream{"", Both, Stdout, Stderr}, req.Stream):
		err = invalid("stream must be one of both, stdout, stderr")
	}
	if err != nil {
		return toolbelt.Command{}, err
	}
	args := []string{"logs", "--timestamps"} // the stamps put the two streams in order
	if window > 0 {
		args = append(args, "--tail", strconv.Itoa(window))
	}
	c := plan(slices.Concat(args, since, until, []string{req.Container})...)
	c.KeepEnd = true
	return c, nil
}

// Logs returns the newest lines that req selects, at most Config.MaxLogLines.
func (in *Inspector) Logs(ctx context.Context, req LogsRequest) (LogsResult, error) {
	req.Tail = min(req.tail(), in.cfg.MaxLogLines)
	for window := req.window(); ; window = min(8*window, maxScanLines) {
		c, err := planLogs(req, window)
		if err != nil {
			return LogsResult{Invocation: notRun}, err
		}
		out, ran, err := in.query(ctx, c)
		if err != nil {
			return LogsResult{Invocation: ran}, err
		}
		log, tooNarrow := parseLogs(out, req, window)
		if !tooNarrow || window >= maxScanLines {
			return LogsResult{ran, log}, nil
		}
	}
}

// lastEntries returns the last n distinct entries of c's log, the oldest first.
func (in *Inspector) lastEntries(ctx context.Context, c *engine.Container, n int) ([]string, error) {
	result, err := in.Logs(ctx, LogsRequest{Container: c.ID})
	lines := slices.Compact(result.Lines)
	return lines[max(len(lines)-n, 0):], err
}

// ParseLogs merges the two streams that the command of [PlanLogs] printed, and
// selects the lines that req asks for.
func ParseLogs(out toolbelt.Output, req LogsRequest) Log {
	log, _ := parseLogs(out, req, req.window())
	return log
}

// parseLogs also reports whether the window ended before the lines asked for
// did, as it can: the engine's tail counts each piece of a long line.
func parseLogs(out toolbelt.Output, req LogsRequest, window int) (log Log, tooNarrow bool) {
	log = Log{Truncated: out.StdoutCut || out.StderrCut}
	stdout, stderr := newLogReader(Stdout, out.Stdout, out.StdoutCut), newLogReader(Stderr, out.Stderr, out.StderrCut)
	grep := fold(req.Grep)
	for stdout.ok || stderr.ok {
		if log.Scanned == maxScanLines {
			log.Truncated = true
			break
		}
		newest := stderr
		if !stderr.ok || stdout.ok && stdout.at.After(stderr.at) {
			newest = stdout
		}
		log.Scanned++
		if req.Stream == newest.stream || cmp.Or(req.Stream, Both) == Both {
			line := command.StripEscapes(newest.line)
			if match := indexFold(line, grep); match >= 0 && len(log.Lines) == req.tail() {
				log.Truncated = true
			} else if match >= 0 {
				line = shorten(line, match, len(grep))
				if req.Timestamps {
					line = newest.stamp + line
				}
				log.Lines = append(log.Lines, strings.Clone(line)) // or one line keeps the whole output alive
			}
		}
		newest.back()
	}
	slices.Reverse(log.Lines)
	log.ErrorLines = countErrorLines(log.Lines)
	tooNarrow = !log.Truncated && window > 0 && stdout.entries+stderr.entries >= window
	log.Truncated = log.Truncated || tooNarrow
	return log, tooNarrow
}

func countErrorLines(lines []string) (n int) {
	for _, line := range lines {
		if containsAny(strings.ToLower(line), "error", "fatal", "panic", "exception", "traceback", "failed") {
			n++
		}
	}
	return n
}

// fold returns s in lower case, which most of a log already is. Greek has two small sigmas.
func fold(s string) string { return strings.ReplaceAll(strings.ToLower(s), "ς", "σ") }

// indexFold returns where line holds the folded text, or -1.
func indexFold(line, folded string) int {
	if folded == "" {
		return 0
	}
	before, _, found := strings.Cut(fold(line), folded)
	if !found {
		return -1
	}
	i := 0
	for range before { // a letter's two cases can differ in length
		_, size := utf8.DecodeRuneInString(line[i:])
		i += size
	}
	return i
}

// shorten keeps the part of a long line round the size bytes at match.
func shorten(line string, match, size int) string {
	if len(line) <= maxLineBytes {
		return line
	}
	mark := fmt.Sprintf(" [truncated from %d bytes]", len(line))
	room := maxLineBytes - len(mark)
	start := min(match-max(room-size, 0)/2, len(line)-room+len("…"))
	if start <= 0 {
		return text.Clip(line, room) + mark
	}
	for start < match && !utf8.RuneStart(line[start]) {
		start++
	}
	return text.Clip("…"+line[start:min(start+maxLineBytes, len(line))], room) + mark
}

// A logReader stands on one line of a stream, and goes from the newest to the oldest.
type logReader struct {
	stream      Stream
	older       string // what is yet to be read
	ok          bool   // whether there is a line
	stamp, line string
	at          time.Time
	entries     int // how many of the engine's entries have been read
}

func newLogReader(stream Stream, output []byte, cut bool) *logReader {
	r := &logReader{stream: stream, older: string(output)}
	if cut { // the first line has lost its start
		_, r.older, _ = strings.Cut(r.older, "\n")
	}
	r.back()
	return r
}

// back moves to the line before. One with no stamp keeps its neighbour's time.
func (r *logReader) back() {
	if r.ok = r.older != ""; !r.ok {
		return
	}
	rest := strings.TrimSuffix(r.older, "\n")
	start := strings.LastIndexByte(rest, '\n') + 1
	r.older, rest = rest[:start], rest[start:]
	at, line, stamped := cutStamp(rest)
	if stamped {
		r.at = at
	}
	r.stamp = rest[:len(rest)-len(line)]
	r.entries++

	var pieces []string
	for piece, next, ok := cutPiece(line); ok; piece, next, ok = cutPiece(line) {
		pieces, line = append(pieces, piece), next
		r.entries++
	}
	r.line = strings.TrimRight(strings.Join(pieces, "")+line, "\r")
}

// cutPiece cuts line at the stamp of its second piece, if it has one. The engine
// splits at 16 KiB even inside a character, and may then store each byte that is
// not UTF-8 as U+FFFD, which is two bytes longer.
func cutPiece(line string) (piece, rest string, ok bool) {
	if len(line) <= pieceBytes {
		return "", "", false
	}
	longest := pieceBytes + 2*strings.Count(line[:min(len(line), 3*pieceBytes)], "\uFFFD")
	for end := pieceBytes; end <= longest && end < len(line); end += 2 {
		if !strings.HasPrefix(line[end:], "20") { // the century
			continue
		}
		if _, rest, ok = cutStamp(line[end:]); ok {
			return line[:end], rest, true
		}
	}
	return "", "", false
}

// cutStamp takes the engine's time, and the space after it, off the start of s.
func cutStamp(s string) (at time.Time, rest string, ok bool) {
	stamp, _, _ := strings.Cut(s[:min(len(s), len(time.RFC3339Nano)+1)], " ")
	at, err := time.Parse(time.RFC3339Nano, stamp)
	if err != nil {
		return at, s, false
	}
	return at, strings.TrimPrefix(s[len(stamp):], " "), true
}
