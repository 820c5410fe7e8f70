package dotenv

import (
	"context"
	"fmt"
	"math"

	"github.com/toolbelt/toolbelt/internal/text"
)

// A Note is a remark on a line or a key. It never holds a value, nor a key that
// is not valid, which may be a password. In JSON it is its String.
type Note struct {
	// Line counts from 1. It is 0 where the note is about no line.
	Line int

	// Key is empty where the line has no valid key.
	Key string

	// Message gives the cause and, where there is one, the cure.
	Message string
}

// String returns the note as "line 3: KEY: message", less the parts it lacks.
func (n Note) String() string {
	s := n.Message
	if n.Key != "" {
		s = n.Key + ": " + s
	}
	if n.Line > 0 {
		s = fmt.Sprintf("line %d: %s", n.Line, s)
	}
	return s
}

// MarshalText returns the note's String.
func (n Note) MarshalText() ([]byte, error) { return []byte(n.String()), nil }

// A flaw is why a line cannot be read.
type flaw uint8

const (
	none flaw = iota
	noEquals
	bareKey
	colon
	emptyKey
	digitKey
	dottedKey
	oddKey
	longKey
	exportOff
	openQuote
	afterQuote
	loosePEM
	nulBytes
	hugeText
)

// flawMessages are constants, so that none can hold a part of the line.
var flawMessages = [...]string{
	noEquals:   `there is no "="; write KEY=value, or start a comment with #`,
	bareKey:    `a name stands alone; write KEY=value, or KEY= for an empty value`,
	colon:      `"KEY: value" is YAML; write KEY=value`,
	emptyKey:   `the key is empty`,
	digitKey:   `the key starts with a digit; start it with a letter or _`,
	dottedKey:  `the key holds a dot or a dash; use _ instead`,
	oddKey:     `the key holds a space or another character outside A-Z, a-z, 0-9 and _`,
	longKey:    `the key is too long; the limit is Config.MaxKeyLength, 128 by default`,
	exportOff:  `the export prefix is turned off; write KEY=value`,
	openQuote:  `the opening quote is not closed; end the value with the same quote`,
	afterQuote: `text follows the closing quote; put the whole value in one pair of quotes, of a kind that it does not hold`,
	loosePEM:   `the further lines of this PEM block are outside quotes and were skipped; write KEY='...' round the whole block`,
	nulBytes:   `the line holds NUL bytes, as UTF-16 does; save the file as UTF-8`,
	hugeText:   `the text is over the limit of 256 MiB`,
}

// A tally counts everything that it is given and keeps the first few, so that a
// tool that lists 200 notes does not hold a million.
type tally[T any] struct {
	list         []T
	total, limit int
}

// The pure API lists every note, and has no context to end it.
const unlimited = math.MaxInt

var background = context.Background()

func (t *tally[T]) add(item T) {
	if t.total++; len(t.list) < t.limit {
		t.list = append(t.list, item)
	}
}

// clause returns the total for the end of a message, or nothing where it is 0.
func (t tally[T]) clause(one, many string) string {
	switch {
	case t.total == 0:
		return ""
	case t.total > len(t.list):
		return fmt.Sprintf("; %d %s (the first %d are listed)", t.total, many, len(t.list))
	}
	return "; " + text.Count(t.total, one, many)
}

// Invalid returns one note for each line that could not be read.
func (d *Document) Invalid() []Note { return d.invalid(unlimited).list }

func (d *Document) invalid(limit int) tally[Note] {
	notes := tally[Note]{limit: limit}
	for s := d.scanner(); notes.total < d.flaws && s.scan(); {
		if s.flaw != none {
			notes.add(Note{Line: s.line, Message: flawMessages[s.flaw]})
		}
	}
	return notes
}

// Warnings returns notes on lines that were read, but perhaps not as their
// author meant: KEY=#thing, and a key that is set again.
func (d *Document) Warnings() []Note { return d.warnings(unlimited).list }

const (
	hashFirstMessage = `the value is empty, because # starts a comment; if the # is part of it, put it in single quotes`
	duplicateMessage = `the key is set on an earlier line too, and the last value wins; keep one`
)

func (d *Document) warnings(limit int) tally[Note] {
	notes, repeats := tally[Note]{limit: limit}, d.repeats()
	for s := d.scanner(); s.scan(); {
		if s.assigns && s.hashFirst() {
			notes.add(Note{s.line, s.key(), hashFirstMessage})
		}
		if s.assigns && repeats(s.key()) {
			notes.add(Note{s.line, s.key(), duplicateMessage})
		}
	}
	return notes
}

// repeats returns a function that is given each assignment's key, in order, and
// reports whether it came before. Entries stand in order of first appearance.
func (d *Document) repeats() func(key string) bool {
	next := 0
	return func(key string) bool {
		if next < len(d.entries) && d.key(&d.entries[next]) == key {
			next++
			return false
		}
		return true
	}
}

// unreadableClause is clause for a result that does not list d's unreadable lines.
func unreadableClause(d *Document, suffix string) string {
	if d.flaws == 0 {
		return ""
	}
	return "; " + text.Count(d.flaws, "unreadable line", "unreadable lines") + suffix
}
