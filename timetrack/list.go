package timetrack

import (
	"slices"
	"time"
)

// A Listing is a page of whole entries, newest first.
type Listing struct {
	Window

	// Count is the number of entries on all pages.
	Count   int
	Entries []Entry
	State
}

// List returns the entries that touch the window, whole and not rounded.
func (l *Ledger) List(now time.Time, opts ReportOptions) (Listing, error) {
	list := Listing{State: l.stateAt(now)}
	s, err := l.choose(now, opts, &list.State)
	if err != nil {
		return list, err
	}
	slices.Reverse(s.rows)
	_, page := opts.page(s.rows)
	list.Window, list.Count, list.Entries = s.Window, len(s.rows), make([]Entry, len(page))
	for i, r := range page {
		list.Entries[i] = *r.entry(now)
	}
	return list, nil
}

// page returns the rows ahead of the page that o asks for, and those on it.
func (o ReportOptions) page(rows []*row) (ahead, page []*row) {
	first := min(o.Offset, len(rows))
	ahead, page = rows[:first], rows[first:]
	if o.Limit > 0 {
		page = page[:min(o.Limit, len(page))]
	}
	return ahead, page
}
