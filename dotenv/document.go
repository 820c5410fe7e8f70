package dotenv

import (
	"hash/maphash"
	"iter"
	"math/bits"
	"strings"
)

// A Document is parsed .env text. It keeps every byte of its source, never
// changes, and is safe for concurrent use. The zero Document is empty.
type Document struct {
	dialect dialect
	src     string
	decoded string  // the values that needed unescaping, end to end
	entries []entry // one for each key, in order of first appearance
	flaws   int     // how many statements could not be read

	// slots is an open-addressed hash table of positions in entries, plus one.
	// With strings in a map, a file of short lines would take twenty times its
	// size, and most of Parse's time.
	slots []uint32
}

// An entry is the assignment that wins for a key. Its bounds are offsets into
// src, or past the end of src, into decoded.
type entry struct {
	keyAt, keyEnd, from, to, line uint32
}

// Parse reads text in the default dialect. It cannot fail: a line that it cannot
// read stores nothing, and is listed by [Document.Invalid]. Keys and values
// share text's memory.
func Parse(text string) *Document { return dialect{}.parse(text) }

func (d dialect) parse(src string) *Document {
	n := mostKeys(src)
	doc := &Document{dialect: d, src: src, entries: make([]entry, 0, n), slots: make([]uint32, 2*n)}
	var decoded strings.Builder
	s := doc.scanner()
	for s.scan() {
		if s.flaw != none {
			doc.flaws++
		}
		if !s.assigns {
			continue
		}
		from, to := s.body()
		if s.encoded() {
			body := src[from:to]
			from = len(src) + decoded.Len()
			decoded.Grow(len(body))
			unescape(&decoded, body, s.quote)
			to = len(src) + decoded.Len()
		}
		slot := doc.slot(s.key())
		if *slot == 0 {
			doc.entries = append(doc.entries, entry{})
			*slot = uint32(len(doc.entries))
		}
		e := &doc.entries[*slot-1]
		e.keyAt, e.keyEnd, e.from, e.to, e.line = uint32(s.keyAt), uint32(s.keyEnd), uint32(from), uint32(to), uint32(s.line)
	}
	doc.decoded = decoded.String()
	return doc
}

// mostKeys bounds the number of different keys in src, so that the table never
// fills. Each takes a line and an "=", and all but 53 take four bytes or more.
func mostKeys(src string) int {
	if len(src) > maxText {
		return 0
	}
	lines := strings.Count(src, "\n") + strings.Count(src, "\r") + 1
	return min(lines, strings.Count(src, "="), len(src)/4+54)
}

// seed is random, so that no text can be made to collide in the table.
var seed = maphash.MakeSeed()

// slot returns key's slot, or the free one where it belongs.
func (d *Document) slot(key string) *uint32 {
	size := uint64(len(d.slots))
	for i, _ := bits.Mul64(maphash.String(seed, key), size); ; i++ {
		if i == size {
			i = 0
		}
		if n := d.slots[i]; n == 0 || d.key(&d.entries[n-1]) == key {
			return &d.slots[i]
		}
	}
}

// index returns key's position in entries, or -1.
func (d *Document) index(key string) int {
	if len(d.entries) == 0 {
		return -1
	}
	return int(*d.slot(key)) - 1
}

func (d *Document) has(key string) bool { return d.index(key) >= 0 }

func (d *Document) scanner() scanner { return d.dialect.scanner(d.src) }

func (d *Document) key(e *entry) string { return d.src[e.keyAt:e.keyEnd] }

func (d *Document) value(e *entry) string {
	if n := uint32(len(d.src)); e.to > n {
		return d.decoded[e.from-n : e.to-n]
	}
	return d.src[e.from:e.to]
}

// String returns the source, byte for byte, and so with every value in it.
func (d *Document) String() string { return d.src }

// Len returns the number of different keys.
func (d *Document) Len() int { return len(d.entries) }

// Lookup returns key's value, and whether the key is set.
func (d *Document) Lookup(key string) (value string, ok bool) {
	if i := d.index(key); i >= 0 {
		return d.value(&d.entries[i]), true
	}
	return "", false
}

// Line returns the number, from 1, of the line that gives key its value, or 0
// if the key is not set.
func (d *Document) Line(key string) int {
	if i := d.index(key); i >= 0 {
		return int(d.entries[i].line)
	}
	return 0
}

// All yields each key and its value, in the order in which the keys first
// appear. [maps.Collect] makes a map of them.
func (d *Document) All() iter.Seq2[string, string] {
	return func(yield func(key, value string) bool) {
		for i := range d.entries {
			if e := &d.entries[i]; !yield(d.key(e), d.value(e)) {
				return
			}
		}
	}
}
