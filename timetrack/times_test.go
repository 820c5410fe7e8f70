package timetrack

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/toolbelt/toolbelt"
)

// The forms themselves are tested where they are read, in isotime and spoken.
func TestParseTime(t *testing.T) {
	got, err := ParseTime("2026-03-02 9:00", nil)
	require.NoError(t, err)
	assert.Equal(t, utc("2026-03-02T09:00:00Z"), got)
	_, err = ParseTime("yesterday", nil)
	assert.ErrorIs(t, err, toolbelt.ErrInvalidArguments)

	got, err = ParseSpokenTime("yesterday 2pm", noon)
	require.NoError(t, err)
	assert.Equal(t, utc("2026-03-03T14:00:00Z"), got)
	_, err = ParseSpokenTime("03/04/2026", noon)
	assert.ErrorIs(t, err, toolbelt.ErrInvalidArguments)
	assert.ErrorContains(t, err, "ambiguous")
}

func TestLogWorksOutWhatIsMissing(t *testing.T) {
	for _, tc := range []struct{ args, start, end string }{
		{`"start":"yesterday 22:00", "end":"01:00"`, "2026-03-03T22:00:00Z", "2026-03-04T01:00:00Z"},
		{`"end":"11:00", "durationMin":90`, "2026-03-04T09:30:00Z", "2026-03-04T11:00:00Z"},
		{`"start":"-20m"`, "2026-03-04T11:40:00Z", "2026-03-04T12:00:00Z"},
	} {
		logged := inMemory(t).ok("timer_log", `{"task":"a", `+tc.args+`}`)
		assert.Subset(t, field(logged, "entry"), object{"start": tc.start, "end": tc.end})
	}
}

func TestTheRepeatedHourTakesTheReadingThatFollowsTheStart(t *testing.T) {
	for _, call := range []toolCall{
		{"timer_stop", `{"at":"2026-10-25 02:15"}`},
		{"timer_edit", `{"id":"t1", "end":"02:15"}`},
		{"timer_start", `{"task":"b", "at":"02:15", "autoStop":true}`},
	} {
		f := newFixture(t, Config{Location: zone(t, "Europe/Berlin")})
		f.now = utc("2026-10-25T01:30:00Z")
		f.ok("timer_start", object{"task": "a", "at": "02:45"})
		f.run(call)
		assert.Equal(t, 30*time.Minute, f.entries()[0].Duration, call.tool)
	}
}

func TestTheZoneThatAResultShowsCanBeSentBack(t *testing.T) {
	for _, location := range []*time.Location{time.Local, time.FixedZone("EST", -5*3600)} {
		f := newFixture(t, Config{Location: location})
		status := f.ok("timer_status", nil)
		assert.Equal(t, status, f.ok("timer_status", object{"timezone": status["timezone"]}))
	}
}
