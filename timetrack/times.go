package timetrack

import (
	"cmp"
	"fmt"
	"time"
	_ "time/tzdata" // for hosts with no zone data

	"github.com/toolbelt/toolbelt"
	"github.com/toolbelt/toolbelt/internal/fault"
	"github.com/toolbelt/toolbelt/internal/isotime"
	"github.com/toolbelt/toolbelt/internal/text"
	"github.com/toolbelt/toolbelt/timetrack/internal/check"
	"github.com/toolbelt/toolbelt/timetrack/internal/hostzone"
	"github.com/toolbelt/toolbelt/timetrack/internal/ledgerjson"
	"github.com/toolbelt/toolbelt/timetrack/internal/spoken"
)

// ParseTime reads ISO 8601 as people type it, or epoch milliseconds:
//
//	2026-03-02T09:30:00.250+01:00    2026-03-02 9:30        2026-03-02
//	20260302t093000z                 2026-03-02 24:00 UTC   1772443800000
//
// A time without an offset is in zone, and nil means UTC. One that the clocks skip
// moves forward by the gap, and one that they repeat is the first. A date alone is
// the start of that day. Digits past the millisecond are dropped.
//
// It refuses, with the cause, what it would have to guess at: 03/04/2026, epoch
// seconds, and zone abbreviations.
func ParseTime(s string, zone *time.Location) (time.Time, error) {
	t, err := isotime.Parse(s, cmp.Or(zone, time.UTC))
	if err != nil {
		return t, invalid("the time %s %w; write it like 2026-03-02 09:30 or 2026-03-02T09:30:00+01:00, "+
			"or in epoch milliseconds", text.Quote(s), err)
	}
	return t, nil
}

// ParseSpokenTime is [ParseTime] in now's zone, and also reads what the tools do:
//
//	now    09:00    9:30 PM    yesterday 14:00    monday 9:00    -20m    1h30m ago
//
// A clock time alone is today, and a weekday is the latest that is not ahead.
func ParseSpokenTime(s string, now time.Time) (time.Time, error) {
	t, err := spoken.Read(s)
	if err != nil {
		return time.Time{}, unreadableTime(toolbelt.ErrInvalidArguments, "the time", s, err, now)
	}
	return t.Start(now), nil
}

const exampleTimes = "09:30, yesterday 2pm, 20 minutes ago or 2026-03-02 09:30"

func unreadableTime(code toolbelt.Code, name, s string, cause error, now time.Time) error {
	return refuseTime(code, now, "%s %s %v; write it like %s", name, text.Quote(s), cause, exampleTimes)
}

// refuseTime gives the present with each refusal, as a model often has the date or the zone wrong.
func refuseTime(code toolbelt.Code, now time.Time, format string, args ...any) error {
	return fault.New(code, "%s; it is now %s %s in %s", fmt.Sprintf(format, args...),
		now.Weekday(), isotime.Format(now.Truncate(time.Second)), hostzone.Name(now.Location()))
}

// How far ahead a time may be.
const (
	// timerReach is for a timer's start and stop, where more is a slip of the zone or of AM and PM.
	timerReach = check.Leeway

	// entryReach is for a finished entry, which may be planned for later in the day.
	entryReach = 24 * time.Hour
)

// entryTime returns t in epoch milliseconds, if an entry can have that time.
func entryTime(code toolbelt.Code, t, now time.Time, reach time.Duration) (int64, error) {
	ms := t.UnixMilli()
	var cause string
	switch {
	case t.After(now.Add(reach)):
		cause = fmt.Sprintf("is more than %v ahead", Millis(reach.Milliseconds()))
	case t.Before(time.UnixMilli(0)) || ms > ledgerjson.MaxInstant: // the entry would not load again
		cause = "is outside the years 1970 to 2199"
	case ledgerjson.LikeSeconds(ms):
		cause = "looks like epoch seconds taken for milliseconds"
	default:
		return ms, nil
	}
	return 0, refuseTime(code, now, "%s %s; check the date and the zone", isotime.Format(t), cause)
}

func notAfter(start, end int64, now time.Time) error {
	return refuseTime(ErrEndNotAfterStart, now,
		"the end, %s, is not after the start, %s; check both dates and the zone",
		isotime.Format(timeIn(end, now)), isotime.Format(timeIn(start, now)))
}
