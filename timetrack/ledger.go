package timetrack

import (
	"fmt"
	"slices"
	"sort"
	"strconv"
	"strings"
	"time"

	"github.com/toolbelt/toolbelt/internal/fault"
	"github.com/toolbelt/toolbelt/internal/text"
)

// A Ledger is a set of entries, of which at most one is open. Its methods take the
// present as an argument, and use its location as the zone. One that fails
// changes nothing.
//
// The zero Ledger is empty and ready. It is not safe for concurrent use.
type Ledger struct {
	rows    []*row // in the order of the file
	byStart []*row // the same rows in chronological order
	open    *row
	longest int64 // no finished row is longer
	seq     int64 // the highest id number ever given

	// What is written back as it was read.
	extra      []string // other programs' members of the top object
	unreadable string   // entries that break the format, with entrySeparator between them

	loadError string
	notices   []string // what loading and merging did to the entries

	journaled bool   // whether to keep the journal
	journal   []step // the changes that storage does not have yet
}

// State is the part that all results share. It is filled in beside an error too,
// and a [Ledger] leaves its fields about storage empty.
type State struct {
	// Saved means that nothing is waiting to be written. It is false in memory.
	Saved bool `json:"saved"`

	// SaveError is why changes are waiting. It matches [ErrPersistFailed].
	SaveError error `json:"-"`

	StoragePath string `json:"storagePath"`

	// LoadError says what could not be read, and so is missing from the result.
	LoadError string `json:"loadError"`

	// Warnings tell of overlaps, a clock that went back, ids that changed and the like.
	Warnings []string `json:"warnings"`

	// Timezone names the zone of the result's times and days.
	Timezone string `json:"timezone"`
}

func (s *State) state() *State { return s }

func (s *State) warnf(format string, args ...any) {
	s.Warnings = append(s.Warnings, fmt.Sprintf(format, args...))
}

func (l *Ledger) stateAt(now time.Time) State {
	const most = 20
	s := State{LoadError: l.loadError, Timezone: now.Location().String()}
	s.Warnings = append(s.Warnings, l.notices[:min(len(l.notices), most)]...)
	if len(l.notices) > most {
		s.warnf("and %d more like these", len(l.notices)-most)
	}
	return s
}

func (l *Ledger) notef(format string, args ...any) {
	l.notices = append(l.notices, fmt.Sprintf(format, args...))
}

// find returns the row with the id, or nil. Recent ones are sought most.
func (l *Ledger) find(id string) *row {
	for _, r := range slices.Backward(l.rows) {
		if r.id == id {
			return r
		}
	}
	return nil
}

func unknownEntry(id string) error {
	return fault.New(ErrUnknownEntry, "no entry has the id %s; timer_list shows the ids", text.Quote(id))
}

// near returns, in order, a run of rows that holds all that touch [from, to).
func (l *Ledger) near(from, to, now int64) []*row {
	reach := l.longest
	if l.open != nil {
		reach = max(reach, now-l.open.start)
	}
	rows := l.byStart
	rows = rows[:sort.Search(len(rows), func(i int) bool { return rows[i].start >= to })]
	return rows[sort.Search(len(rows), func(i int) bool { return rows[i].start+reach >= from }):]
}

// startingAt returns the first row that starts at start and meets match, or nil.
func (l *Ledger) startingAt(start int64, match func(*row) bool) *row {
	for _, r := range l.near(start, start+1, start) {
		if r.start == start && match(r) {
			return r
		}
	}
	return nil
}

// add stores r under the next id. All changes go through add, replace and remove.
func (l *Ledger) add(r row) *row {
	l.seq++
	r.id = "t" + strconv.FormatInt(l.seq, 10)
	r.raw = object(r.members())
	l.rows = append(l.rows, &r)
	l.index(&r)
	l.record(row{}, &r)
	return &r
}

// replace makes next, a changed copy of r, its content.
func (l *Ledger) replace(r *row, next row) {
	before := *r
	if next.raw = r.patch(&next); next.raw == r.raw {
		return
	}
	if next.start == r.start {
		*r = next
	} else {
		l.unindex(r)
		*r = next
		l.index(r)
	}
	if l.open == r {
		l.open = nil
	}
	l.record(before, r)
}

func (l *Ledger) remove(r *row) {
	l.rows = slices.DeleteFunc(l.rows, func(o *row) bool { return o == r })
	l.unindex(r)
	if l.open == r {
		l.open = nil
	}
	l.record(*r, &row{})
}

func (l *Ledger) record(before row, after *row) {
	if after.end == running {
		l.open = after
	}
	l.longest = max(l.longest, after.end-after.start)
	if l.journaled {
		l.journal = append(l.journal, step{before, *after})
	}
}

func (l *Ledger) index(r *row) {
	i, _ := slices.BinarySearchFunc(l.byStart, r, chronological)
	l.byStart = slices.Insert(l.byStart, i, r)
}

func (l *Ledger) unindex(r *row) {
	i, _ := slices.BinarySearchFunc(l.byStart, r, chronological)
	l.byStart = slices.Delete(l.byStart, i, i+1)
}

// idNumber returns the 7 of "t7", and 0 for an id that this package never gives.
func idNumber(id string) int64 {
	digits, ok := strings.CutPrefix(id, "t")
	if n, err := strconv.ParseInt(digits, 10, 64); ok && err == nil && n <= maxSeq {
		return n
	}
	return 0
}

// some lists the first few of total words for a message.
func some(words []string, total int) string {
	if total > len(words) {
		return fmt.Sprintf("%s and %d more", text.Join(words), total-len(words))
	}
	return text.Join(words)
}
