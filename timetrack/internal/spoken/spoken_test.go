package spoken

import (
	"testing"
	"time"
	_ "time/tzdata"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/toolbelt/toolbelt/internal/isotime"
)

func berlin(t testing.TB, s string) time.Time {
	zone, err := time.LoadLocation("Europe/Berlin")
	require.NoError(t, err)
	parsed, err := isotime.Parse(s, zone)
	require.NoError(t, err)
	return parsed
}

// wednesday is the present, unless a row has its own. Berlin's clocks went forward on the Sunday before.
const wednesday = "2026-04-01 12:00"

var starts = []struct{ said, want string }{
	{"Now", "2026-04-01 12:00"},
	{"09:00", "2026-04-01 09:00"},
	{"9:30 PM", "2026-04-01 21:30"},
	{"12am", "2026-04-01 00:00"},
	{"at noon", "2026-04-01 12:00"},
	{"09:00 UTC", "2026-04-01 11:00"},
	{"09:00-05:00", "2026-04-01 16:00"},
	{"yesterday", "2026-03-31 00:00"},
	{"yesterday 14:00", "2026-03-31 14:00"},
	{"2 p.m. yesterday", "2026-03-31 14:00"},
	{"Yesterday, at 2pm", "2026-03-31 14:00"},
	{"today 8:15", "2026-04-01 08:15"},
	{"tomorrow 8:15", "2026-04-02 08:15"},
	{"monday 9:00", "2026-03-30 09:00"},
	{"thurs 9:00", "2026-03-26 09:00"},
	{"wednesday", "2026-04-01 00:00"},
	{"wednesday 9:00", "2026-04-01 09:00"},
	{"wednesday 13:00", "2026-03-25 13:00"},
	{"last wed 9:00", "2026-03-25 09:00"},
	{"sunday 02:30", "2026-03-29 03:30"},
	{"2026-03-02 9:00 PM", "2026-03-02 21:00"},
	{"-20m", "2026-04-01 11:40"},
	{"\u221290 s", "2026-04-01 11:58:30"},
	{"20 minutes ago", "2026-04-01 11:40"},
	{"twenty-five minutes ago", "2026-04-01 11:35"},
	{"1h30m ago", "2026-04-01 10:30"},
	{"1 hour and 30 mins ago", "2026-04-01 10:30"},
	{"1.5 hours ago", "2026-04-01 10:30"},
	{"an hour and a half ago", "2026-04-01 10:30"},
	{"half an hour ago", "2026-04-01 11:30"},
	{"96 hours ago", "2026-03-28 11:00"},
	{"4 days ago", "2026-03-28 12:00"},
	{"a week ago at 9am", "2026-03-25 09:00"},
}

func TestStart(t *testing.T) {
	for _, tc := range starts {
		said, err := Read(tc.said)
		require.NoError(t, err, tc.said)
		assert.Equal(t, berlin(t, tc.want), said.Start(berlin(t, wednesday)), tc.said)
	}
}

func TestWhatWouldBeAGuessIsRefused(t *testing.T) {
	for _, said := range []string{
		"", "at", "9", "930", "20 minutes", "ago", "-", "-20", "20 ago", "in 20 minutes", "1 month ago", "-1h-5m",
		"13:00 pm", "9:00 EST", "yesterday midnight", "mo 9:00", "monday tuesday", "9:00 10:00", "soon",
		"03/04/2026", "03/04/2026 9am", "1772442000", "2026-12", "999999 weeks ago", "2026-02-30 9pm",
	} {
		_, err := Read(said)
		assert.Error(t, err, said)
	}
}

func TestEnd(t *testing.T) {
	for _, tc := range []struct{ name, start, said, want string }{
		{"on the start's day", "2026-03-30 09:00", "18:00", "2026-03-30 18:00"},
		{"on that day however long", "2026-03-30 01:00", "23:00", "2026-03-30 23:00"},
		{"past midnight", "2026-03-30 22:00", "1am", "2026-03-31 01:00"},
		{"at midnight", "2026-03-30 22:00", "midnight", "2026-03-31 00:00"},
		{"just under 12 hours", "2026-03-30 22:00", "09:59", "2026-03-31 09:59"},
		{"12 hours stay before the start", "2026-03-30 22:00", "10:00", "2026-03-30 10:00"},
		{"a short night makes it 11", "2026-03-28 22:00", "10:00", "2026-03-29 10:00"},
		{"a long night makes it 12", "2025-10-25 22:00", "09:00", "2025-10-25 09:00"},
		{"only the second reading follows", "2025-10-26 02:45", "02:15", "2025-10-26 02:15+01:00"},
		{"the same with a date", "2025-10-26 02:45", "2025-10-26 02:15", "2025-10-26 02:15+01:00"},
		{"both readings follow", "2025-10-25 23:00", "02:15", "2025-10-26 02:15+02:00"},
		{"a date is never moved", "2026-03-30 22:00", "2026-03-30 01:00", "2026-03-30 01:00"},
		{"today's weekday, a little ahead", "2026-04-01 09:00", "wednesday 12:30", "2026-04-01 12:30"},
	} {
		said, err := Read(tc.said)
		require.NoError(t, err)
		assert.Equal(t, berlin(t, tc.want), said.End(berlin(t, tc.start), berlin(t, wednesday)), tc.name)
	}
}

func TestAWindowIncludesADayOrAMonth(t *testing.T) {
	for _, tc := range []struct{ said, from, to string }{
		{"2026-12", "2026-12-01", "2027-01-01"},
		{"2026/2", "2026-02-01", "2026-03-01"},
		{"2026-03-29", "2026-03-29", "2026-03-30"},
		{"yesterday", "2026-03-31", "2026-04-01"},
		{"monday", "2026-03-30", "2026-03-31"},
		{"09:00", "2026-04-01 09:00", "2026-04-01 09:00"},
		{"now", wednesday, wednesday},
	} {
		said, err := ReadBound(tc.said)
		require.NoError(t, err)
		assert.Equal(t, berlin(t, tc.from), said.Start(berlin(t, wednesday)), tc.said)
		assert.Equal(t, berlin(t, tc.to), said.WindowEnd(time.Time{}, berlin(t, wednesday)), tc.said)
	}
}

// Whatever is read can be placed, and an end is moved from where a start would be only to follow its start.
func FuzzRead(f *testing.F) {
	for _, tc := range starts {
		f.Add(tc.said)
	}
	now := berlin(f, wednesday)
	start := now.Add(-time.Hour)
	f.Fuzz(func(t *testing.T, s string) {
		said, err := ReadBound(s)
		if err != nil {
			require.NotContains(t, err.Error(), "\n")
			return
		}
		require.False(t, said.IsZero())
		require.False(t, said.WindowEnd(time.Time{}, now).Before(said.Start(now)))
		if end := said.End(start, now); said.zone == nil && !end.Equal(said.Start(now)) {
			require.True(t, end.After(start))
		}
	})
}
