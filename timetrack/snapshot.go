package timetrack

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/toolbelt/toolbelt"
	"github.com/toolbelt/toolbelt/internal/fault"
	"github.com/toolbelt/toolbelt/internal/text"
)

// Format version 1, which docs/timetrack.md sets out. Every release must read all
// that an earlier one wrote, so these bounds can only widen.
const (
	formatVersion = 1
	maxLedger     = 256 << 20
	maxSeq        = 1<<53 - 1         // the last whole number that every JSON reader holds exactly
	maxInstant    = 7_258_118_399_999 // the end of 2199, which keeps an entry within a time.Duration
)

var (
	errLedgerSize = fault.New(toolbelt.ErrTooLarge, "the ledger is over the limit of 256 MiB")
	errNotLedger  = fault.New(toolbelt.ErrInvalidArguments, `the JSON is not a ledger, which has the number 1 as "version" and one list of "entries"`)
	errDamaged    = errors.New("the ledger is not valid JSON")
)

// likeSeconds reports whether a time has ten digits. It is then another program's
// epoch seconds, which read as milliseconds would bill decades, or nothing.
func likeSeconds(ms int64) bool { return 1e9 <= ms && ms < 1e10 }

// ParseLedger reads a ledger in format version 1. Empty data is an empty ledger.
// Fields that it does not know are kept for [Ledger.Encode]. So is an entry that
// breaks the format, which counts nowhere and is named in [State.LoadError].
//
// It fails on broken JSON, JSON that is not a ledger, and a newer version.
func ParseLedger(data []byte) (*Ledger, error) {
	l, err := decode(data)
	if err != nil {
		return nil, err
	}
	l.keepOneOpen()
	return l, nil
}

// decode is ParseLedger, but may leave more than one entry open.
func decode(data []byte) (*Ledger, error) {
	if len(data) > maxLedger {
		return nil, errLedgerSize
	}
	data, err := text.Decode(data)
	if err != nil {
		return nil, damaged(err)
	}
	l, s := new(Ledger), newScanner(data)
	if len(bytes.TrimSpace(data)) == 0 {
		return l, nil
	}
	var version float64
	lists, wellFormed := 0, s.enter('{')
	if !wellFormed {
		s.value()
	} else {
		for name, quoted := range s.members() {
			switch {
			case name == "version":
				version, _ = strconv.ParseFloat(s.value(), 64)
			case name == "seq":
				seq, _ := asCount(strings.Trim(s.value(), `"`), maxSeq) // if unreadable, the highest id stands in
				l.seq = max(l.seq, seq)
			case name != "entries":
				l.extra = append(l.extra, quoted+":"+s.value())
			case s.enter('['):
				l.readEntries(s)
				lists++
			default:
				wellFormed = s.value() == "null" && wellFormed
				lists++
			}
		}
	}
	switch err := s.finish(); {
	case version > formatVersion: // comes first, as a later format may not be JSON throughout
		return nil, fault.New(toolbelt.ErrInvalidArguments, "the ledger has format version %v, and this release reads version %d; upgrade", version, formatVersion)
	case err != nil:
		return nil, damaged(err)
	case version != formatVersion || lists != 1 || !wellFormed:
		return nil, errNotLedger
	}
	return l, nil
}

func damaged(err error) error {
	if syntax, ok := errors.AsType[*jsontext.SyntacticError](err); ok {
		err = fmt.Errorf("at byte %d, %w", syntax.ByteOffset, syntax.Err)
	}
	return fault.New(toolbelt.ErrInvalidArguments, "%w (%w)", errDamaged, err)
}

func (l *Ledger) readEntries(s *scanner) {
	const most = 10
	var (
		named      []string
		unreadable strings.Builder
		count      int
	)
	taken := map[string]bool{}
	for s.more() {
		r, problem := readRow(s)
		l.seq = max(l.seq, idNumber(r.id))
		if problem == "" && taken[r.id] {
			problem = "an earlier entry has its id"
		}
		if problem != "" {
			unreadable.WriteString(entrySeparator)
			unreadable.WriteString(r.raw)
			if count++; count <= most {
				named = append(named, fmt.Sprintf("%s (%s)", text.Quote(cmp.Or(r.id, r.raw)), problem))
			}
			continue
		}
		taken[r.id] = true
		l.rows = append(l.rows, new(r))
		l.longest = max(l.longest, r.end-r.start)
	}
	l.byStart = slices.Clone(l.rows)
	slices.SortFunc(l.byStart, chronological)
	if count > 0 {
		l.unreadable = unreadable.String()[len(entrySeparator):]
		l.loadError = text.Count(count, "entry is", "entries are") + " kept but left out of all sums: " + some(named, count)
	}
}

// readRow reads the next entry, and says how it breaks the format, if it does.
func readRow(s *scanner) (r row, problem string) {
	if !s.enter('{') {
		return row{raw: s.value()}, "it is not an object"
	}
	from := s.offset() - 1
	r.start, r.end = -1, running
	for name := range s.members() {
		ok := true
		switch name {
		case "id":
			r.id, ok = asString(s.value())
		case "task":
			r.task, ok = asString(s.value())
		case "project":
			r.project, ok = asString(s.value())
		case "note":
			r.note, ok = asString(s.value())
		case "tags":
			r.tags, ok = readTags(s)
		case "startMs":
			r.start, ok = asCount(s.value(), maxInstant)
		case "endMs":
			r.end = running
			if value := s.value(); value != "null" {
				r.end, ok = asCount(value, maxInstant)
			}
		default:
			s.value()
		}
		if !ok {
			problem = "its " + name + " is of the wrong type or out of range"
		}
	}
	r.raw = s.text[from:s.offset()]
	r.task, r.project = strings.TrimSpace(r.task), cmp.Or(strings.TrimSpace(r.project), defaultProject)
	switch {
	case problem != "":
	case r.id == "":
		problem = "it has no id"
	case r.start < 0:
		problem = "it has no startMs"
	case likeSeconds(r.start) || likeSeconds(r.end):
		problem = "its times look like epoch seconds"
	case r.end != running && r.end < r.start:
		problem = "it ends before it starts"
	}
	return r, problem
}

func readTags(s *scanner) (tags []string, ok bool) {
	if !s.enter('[') {
		return nil, s.value() == "null"
	}
	ok = true
	for s.more() {
		tag, isString := asString(s.value())
		ok = ok && isString
		if tag = strings.TrimSpace(tag); tag != "" {
			tags = append(tags, tag)
		}
	}
	return tags, ok
}

const entrySeparator = ",\n"

// Encode returns the ledger in format version 1, with one entry on a line. An entry
// that has not changed keeps the bytes that it was read from. Encode fails with
// [toolbelt.ErrTooLarge] where [ParseLedger] could not read the result.
func (l *Ledger) Encode() ([]byte, error) {
	if l.seq > maxSeq {
		return nil, fault.New(toolbelt.ErrTooLarge, "the ledger has used every id up to t%d", int64(maxSeq))
	}
	head := fmt.Appendf(nil, `{"version":%d,"seq":%d,`, formatVersion, l.seq)
	for _, member := range l.extra {
		head = append(append(head, member...), ',')
	}
	head = append(head, `"entries":[`...)
	const tail = "\n]}\n"

	entries := func(visit func(raw string)) {
		for _, r := range l.rows {
			visit(r.raw)
		}
		if l.unreadable != "" {
			visit(l.unreadable)
		}
	}
	size := len(head) + len(tail)
	entries(func(raw string) { size += len(entrySeparator) + len(raw) })
	data, separator := append(make([]byte, 0, size), head...), "\n"
	entries(func(raw string) { data, separator = append(append(data, separator...), raw...), entrySeparator })
	if data = append(data, tail...); len(data) > maxLedger {
		return nil, errLedgerSize
	}
	return data, nil
}

// A member is one name and value of an entry's JSON.
type member struct{ name, quoted, value string }

// members returns r as this package writes it.
func (r *row) members() []member {
	var end *int64
	if r.end != running {
		end = &r.end
	}
	of := func(name string, value any) member {
		data, _ := json.Marshal(value, jsontext.AllowInvalidUTF8(true)) // strings and integers cannot fail
		return member{name, `"` + name + `"`, string(data)}
	}
	return []member{
		of("id", r.id), of("task", r.task), of("project", r.project), of("tags", r.tags), of("note", r.note),
		of("startMs", r.start), of("endMs", end),
	}
}

// patch returns r's JSON with the members in which next differs written anew. The
// rest, known or not, keep their bytes and their order.
func (r *row) patch(next *row) string {
	var members []member
	s := newScanner([]byte(r.raw))
	s.enter('{')
	for name, quoted := range s.members() {
		members = append(members, member{name, quoted, s.value()})
	}
	was, changed := r.members(), false
	for i, m := range next.members() {
		if m == was[i] {
			continue
		}
		sameName := func(o member) bool { return o.name == m.name }
		at := slices.IndexFunc(members, sameName)
		if at < 0 {
			at = len(members)
		}
		members, changed = slices.Insert(slices.DeleteFunc(members, sameName), at, m), true
	}
	if !changed {
		return r.raw
	}
	return object(members)
}

func object(members []member) string {
	pairs := make([]string, len(members))
	for i, m := range members {
		pairs[i] = m.quoted + ":" + m.value
	}
	return "{" + strings.Join(pairs, ",") + "}"
}
