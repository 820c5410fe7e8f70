package syntax

import (
	"hash/maphash"
	"math/bits"
	"strings"
)

// A Doc is parsed text. Each key has an index, in order of first appearance, and
// the value of its last assignment. The zero Doc is empty. Its fields must not change.
type Doc struct {
	Dialect Dialect
	Source  string
	Flaws   int // how many statements could not be read

	decoded string // the values that needed unescaping, end to end
	entries []entry

	// slots is an open-addressed hash table of indexes, plus one. With strings in
	// a map, a file of short lines would take twenty times its size, and most of
	// Parse's time.
	slots []uint32
}

// An entry is the assignment that wins for a key. Its bounds are offsets into
// Source, or past the end of Source, into decoded.
type entry struct {
	keyStart, keyEnd     uint32
	valueStart, valueEnd uint32
	line                 uint32
}

// Parse reads src. Keys and values share its memory.
func (d Dialect) Parse(src string) Doc {
	capacity := mostKeys(src)
	doc := Doc{
		Dialect: d,
		Source:  src,
		entries: make([]entry, 0, capacity),
		slots:   make([]uint32, 2*capacity),
	}
	var decoded strings.Builder
	s := doc.Scanner()
	for s.Scan() {
		if s.Flaw != None {
			doc.Flaws++
		}
		if !s.Assigns {
			continue
		}
		start, end := s.bodyBounds()
		if s.encoded() {
			body := src[start:end]
			start = len(src) + decoded.Len()
			decoded.Grow(len(body))
			Unescape(&decoded, body, s.Quote)
			end = len(src) + decoded.Len()
		}
		slot := doc.slot(s.Key())
		if *slot == 0 {
			doc.entries = append(doc.entries, entry{})
			*slot = uint32(len(doc.entries))
		}
		doc.entries[*slot-1] = entry{
			keyStart:   uint32(s.KeyStart),
			keyEnd:     uint32(s.KeyEnd),
			valueStart: uint32(start),
			valueEnd:   uint32(end),
			line:       uint32(s.Line),
		}
	}
	doc.decoded = decoded.String()
	return doc
}

// mostKeys bounds the number of different keys in src, so that the table never
// fills. Each takes a line and an "=", and four bytes unless it is one character.
func mostKeys(src string) int {
	const oneCharacterKeys = 26 + 26 + 1
	if len(src) > maxText {
		return 0
	}
	lines := strings.Count(src, "\n") + strings.Count(src, "\r") + 1
	return min(lines, strings.Count(src, "="), len(src)/4+oneCharacterKeys+1)
}

// seed is random, so that no text can be made to collide in the table.
var seed = maphash.MakeSeed()

// slot returns key's slot, or the free one where it belongs.
func (d *Doc) slot(key string) *uint32 {
	size := uint64(len(d.slots))
	i, _ := bits.Mul64(maphash.String(seed, key), size) // scales the hash to below size
	for d.slots[i] != 0 && d.Key(int(d.slots[i])-1) != key {
		i++
		if i == size {
			i = 0
		}
	}
	return &d.slots[i]
}

// Scanner returns a Scanner over the source.
func (d *Doc) Scanner() Scanner { return d.Dialect.Scanner(d.Source) }

// Len returns the number of different keys.
func (d *Doc) Len() int { return len(d.entries) }

// Index returns key's index, or -1.
func (d *Doc) Index(key string) int {
	if len(d.entries) == 0 {
		return -1
	}
	return int(*d.slot(key)) - 1
}

// Has reports whether key is set.
func (d *Doc) Has(key string) bool { return d.Index(key) >= 0 }

// Lookup returns key's value, and whether the key is set.
func (d *Doc) Lookup(key string) (value string, ok bool) {
	i := d.Index(key)
	if i < 0 {
		return "", false
	}
	return d.Value(i), true
}

// Key returns the key with index i.
func (d *Doc) Key(i int) string {
	e := &d.entries[i]
	return d.Source[e.keyStart:e.keyEnd]
}

// Value returns the value of the key with index i.
func (d *Doc) Value(i int) string {
	e := &d.entries[i]
	size := uint32(len(d.Source))
	if e.valueEnd > size {
		return d.decoded[e.valueStart-size : e.valueEnd-size]
	}
	return d.Source[e.valueStart:e.valueEnd]
}

// Line returns the number of the line that gives the key with index i its value.
func (d *Doc) Line(i int) int { return int(d.entries[i].line) }

// Repeats returns a function that is given each assignment's key, in order, and
// reports whether it came before.
func (d *Doc) Repeats() func(key string) bool {
	next := 0
	return func(key string) bool {
		if next < d.Len() && d.Key(next) == key {
			next++
			return false
		}
		return true
	}
}

// Misread returns the keys to which a line gives a value that other readers take and
// this one does not take whole, each with the text from its "=" on: a broken quote,
// KEY: value, KEY=#thing, a loose PEM block, lines in backticks.
func (d *Doc) Misread() map[string]string {
	misread := map[string]string{}
	s := d.Scanner()
	for s.Scan() {
		switch {
		case s.Flaw == OpenQuote || s.Flaw == AfterQuote || s.Flaw == Colon || s.Flaw == ExportOff:
			misread[s.Key()] = s.src[s.Equals:s.End]
		case s.Assigns && (s.Flaw == LoosePEM || s.HashFirst() || s.ClosingBacktick() >= s.ValueEnd):
			misread[s.Key()] = WithLineBreak(s.src[s.Equals:s.End], "\n")
		}
	}
	return misread
}
