package timetrack

import (
	"cmp"
	"errors"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/toolbelt/toolbelt"
	"github.com/toolbelt/toolbelt/internal/fault"
	"github.com/toolbelt/toolbelt/internal/text"
)

const exampleTime = "2026-03-02 09:30 or 2026-03-02T09:30:00+01:00"

func iso(t time.Time) string { return t.Format("2006-01-02T15:04:05.999Z07:00") }

func isoMilli(ms int64, zone *time.Location) string { return iso(time.UnixMilli(ms).In(zone)) }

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
	t, err := parseTime(s, cmp.Or(zone, time.UTC), false)
	if err != nil {
		return t, badTime(toolbelt.ErrInvalidArguments, "the time", s, err)
	}
	return t, nil
}

func badTime(code toolbelt.Code, name, s string, cause error) error {
	return fault.New(code, "%s %s %w; write it like %s, or in epoch milliseconds", name, text.Quote(s), cause, exampleTime)
}

var (
	isoTime = regexp.MustCompile(`^(?:(\d{4})[-/](\d\d?)[-/](\d\d?)|(\d{4})(\d\d)(\d\d))` + // the date
		`(?:(?: ?T ?| )(?:(\d\d?):(\d\d)(?::(\d\d)(?:[.,](\d+))?)?|(\d\d)(?:(\d\d)(?:(\d\d)(?:[.,](\d+))?)?)?)` + // the time
		` ?(Z|UTC|GMT)?(?:([+-])(?:(\d\d?)(?::(\d\d))?|(\d\d)(\d\d))(?: UTC)?)?` + // the offset
		`| ?(Z|UTC|GMT))?$`) // or no time
	epochTime = regexp.MustCompile(`^-?\d+(\.\d+)?(E\+?\d+)?$`)
	dayFirst  = regexp.MustCompile(`^\d\d?[-/.]\d\d?[-/.]\d\d`)

	// Word processors put these where a hyphen or a minus belongs.
	dashes = strings.NewReplacer("\u2010", "-", "\u2011", "-", "\u2013", "-", "\u2212", "-")
)

// parseTime returns an error that reads on from the quoted time. With wholeDay, a
// date alone is the end of that day.
func parseTime(s string, zone *time.Location, wholeDay bool) (time.Time, error) {
	const longest = 100
	if len(s) > longest {
		return time.Time{}, errors.New("is too long for a time")
	}
	s = dashes.Replace(strings.ToUpper(strings.Join(strings.Fields(s), " ")))
	switch m := isoTime.FindStringSubmatch(s); {
	case m != nil:
		t, err := parseISO(m, zone, wholeDay)
		return t.In(zone), err
	case epochTime.MatchString(s):
		return parseEpoch(s, zone)
	case dayFirst.MatchString(s):
		return time.Time{}, errors.New("is ambiguous, as day and month can come in either order")
	}
	return time.Time{}, errors.New("is not an ISO 8601 date, with a 24-hour time and a numeric offset if any")
}

func parseISO(m []string, zone *time.Location, wholeDay bool) (time.Time, error) {
	// Each part has one group for the extended format and one for the basic.
	part := func(extended, basic int) int {
		n, _ := strconv.Atoi(cmp.Or(m[extended], m[basic], "0"))
		return n
	}
	year, month, day := part(1, 4), time.Month(part(2, 5)), part(3, 6)
	hour, minute, second := part(7, 11), part(8, 12), part(9, 13)
	milli, _ := strconv.Atoi((m[10] + m[14] + "000")[:3])
	hasTime, word, sign := m[7]+m[11] != "", m[15], m[16]
	offsetHour, offsetMinute := part(17, 19), part(18, 20)

	if m[21] != "" {
		zone = time.UTC
	}
	date := time.Date(year, month, day, 0, 0, 0, 0, time.UTC)
	clock := int64((hour*60+minute)*60+second)*1000 + int64(milli)
	offset := int64(offsetHour*60+offsetMinute) * 60_000
	switch {
	case date.Month() != month || date.Day() != day:
		return time.Time{}, errors.New("is not a date in the calendar")
	case minute > 59 || second > 59 || clock > dayMs:
		return time.Time{}, errors.New("is not a time on the clock")
	case offsetHour > 18 || offsetMinute > 59 || word == "Z" && sign != "":
		return time.Time{}, errors.New("has an impossible offset")
	case !hasTime && wholeDay:
		return startOfDay(date.AddDate(0, 0, 1), zone), nil
	case !hasTime:
		return startOfDay(date, zone), nil
	}
	ms := date.UnixMilli() + clock
	switch {
	case sign == "+":
		ms -= offset
	case sign == "-":
		ms += offset
	case word == "":
		ms, _ = instant(ms, zone)
	}
	return time.UnixMilli(ms), nil
}

// parseEpoch takes numbers of 12 and 13 digits, which reach from 1973 to 2286. In
// that range one unit cannot be mistaken for another.
func parseEpoch(s string, zone *time.Location) (time.Time, error) {
	ms, _ := strconv.ParseFloat(s, 64)
	_, notDate := time.Parse("200601021504", s)
	switch {
	case ms < 1e9:
		return time.Time{}, errors.New("is too small for epoch milliseconds")
	case ms < 1e11:
		return time.Time{}, errors.New("looks like epoch seconds")
	case ms >= 1e13:
		return time.Time{}, errors.New("is too large, like epoch microseconds or a date and time with no T")
	case notDate == nil && strings.HasPrefix(s, "20"):
		return time.Time{}, errors.New("is ambiguous, as it could be a date and time with no T")
	}
	return time.UnixMilli(int64(ms)).In(zone), nil
}
