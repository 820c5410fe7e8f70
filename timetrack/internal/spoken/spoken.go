// Package spoken reads times as people say them: "9:30 PM", "yesterday 14:00", "20 minutes
// ago". What such a time means can depend on the present, and on the start that it ends,
// so reading and placing are two steps. It is pure.
package spoken

import (
	"cmp"
	"time"

	"github.com/toolbelt/toolbelt/internal/isotime"
)

// longestOvernight bounds an entry whose end is taken to be on the next day. Past it, an
// end ahead of the start is more likely a slip.
const longestOvernight = 12 * time.Hour

// A Time is a time that has been read, but not placed. The zero Time is none.
type Time struct {
	kind kind

	instant time.Time     // for exact
	date    isotime.Wall  // for onDate and inMonth
	days    int           // for daysAgo and ago
	elapsed time.Duration // for ago
	weekday time.Weekday  // for onWeekday and onEarlierWeekday

	hasClock bool
	clock    isotime.Wall   // since midnight
	zone     *time.Location // the clock's own offset, if it had one
}

type kind int

const (
	none             kind = iota
	exact                 // an instant
	ago                   // 20 minutes ago, now
	clockAlone            // 09:00
	onDate                // 2026-03-02 09:00
	daysAgo               // yesterday 09:00
	onWeekday             // monday 09:00
	onEarlierWeekday      // last monday 09:00
	inMonth               // 2026-12
)

// IsZero reports whether t is none.
func (t Time) IsZero() bool { return t.kind == none }

// Or returns t, or if that is none, the instant. A zero instant is none too.
func (t Time) Or(instant time.Time) Time {
	if !t.IsZero() || instant.IsZero() {
		return t
	}
	return Time{kind: exact, instant: instant}
}

// Start places t in now's zone. None is now, a clock time alone is today, and a day or a
// month alone is its first instant.
func (t Time) Start(now time.Time) time.Time {
	return t.After(time.Time{}, now)
}

// StartOn is Start, but a clock time alone is on the date of day.
func (t Time) StartOn(day, now time.Time) time.Time {
	return t.on(day.In(now.Location())).Start(now)
}

// After is Start, but of a time that the clocks repeat it takes the second reading if only
// that follows earlier.
func (t Time) After(earlier, now time.Time) time.Time {
	zone := now.Location()
	switch t.kind {
	case none:
		return now
	case exact:
		return t.instant.In(zone)
	case ago:
		if t.days != 0 { // a day is one of the calendar, whatever the clocks did
			now = (isotime.WallOf(now) - isotime.Wall(t.days)*isotime.Day).First(zone)
		}
		return now.Add(-t.elapsed)
	}
	clockZone := cmp.Or(t.zone, zone)
	date := t.day(now.In(clockZone))
	if !t.hasClock {
		return date.StartOfDay(clockZone).In(zone)
	}
	return (date + t.clock).After(earlier, clockZone).In(zone)
}

// End places t as the end of something that began at start. A clock time alone is on the
// start's day, or on the next if only that follows the start and makes under 12 hours.
func (t Time) End(start, now time.Time) time.Time {
	start = start.In(now.Location())
	end := t.on(start).After(start, now)
	if end.After(start) {
		return end
	}
	later := t.on(start)
	switch {
	case t.kind == clockAlone:
		later.date += isotime.Day
	case t.kind == onWeekday && t.weekday == now.Weekday(): // today, at a time still to come
		later.kind = daysAgo
		return later.After(start, now)
	default:
		return end
	}
	next := later.After(start, now)
	if next.After(start) && next.Sub(start) < longestOvernight {
		return next
	}
	return end
}

// WindowEnd places t as the end of a window, which includes a day or a month that stands
// alone. A zero from means that the window has no start.
func (t Time) WindowEnd(from, now time.Time) time.Time {
	switch {
	case t.kind == inMonth:
		t.date = t.date.AddMonths(1)
	case t.kind >= onDate && !t.hasClock:
		t.date = t.day(now) + isotime.Day
		t.kind = onDate
	case !from.IsZero():
		return t.End(from, now)
	}
	return t.Start(now)
}

// on returns t, on the date of day if it is a clock time alone.
func (t Time) on(day time.Time) Time {
	if t.kind == clockAlone {
		t.kind = onDate
		t.date = isotime.WallOf(day.In(cmp.Or(t.zone, day.Location()))).Midnight()
	}
	return t
}

// day returns the date that t names.
func (t Time) day(now time.Time) isotime.Wall {
	const week = 7
	present := isotime.WallOf(now)
	today := present.Midnight()
	switch t.kind {
	case clockAlone, daysAgo:
		return today - isotime.Wall(t.days)*isotime.Day
	case onWeekday, onEarlierWeekday:
		back := (now.Weekday() - t.weekday + week) % week
		if back == 0 && (t.kind == onEarlierWeekday || today+t.clock > present) {
			back = week
		}
		return today - isotime.Wall(back)*isotime.Day
	}
	return t.date
}
