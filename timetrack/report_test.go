package timetrack

import (
	"fmt"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/toolbelt/toolbelt"
)

func TestPeriods(t *testing.T) {
	for _, tc := range []struct {
		period        Period
		now, from, to string
	}{
		{PeriodToday, "2026-03-29T21:59:00Z", "2026-03-29T00:00:00+01:00", "2026-03-30T00:00:00+02:00"},
		{PeriodYesterday, "2026-03-29T22:00:00Z", "2026-03-29T00:00:00+01:00", "2026-03-30T00:00:00+02:00"},
		{PeriodWeek, "2027-01-03T12:00:00Z", "2026-12-28T00:00:00+01:00", "2027-01-04T00:00:00+01:00"},
		{PeriodWeek, "2027-01-04T12:00:00Z", "2027-01-04T00:00:00+01:00", "2027-01-11T00:00:00+01:00"},
		{PeriodLastWeek, "2027-01-04T12:00:00Z", "2026-12-28T00:00:00+01:00", "2027-01-04T00:00:00+01:00"},
		{PeriodMonth, "2026-01-31T12:00:00Z", "2026-01-01T00:00:00+01:00", "2026-02-01T00:00:00+01:00"},
		{PeriodLastMonth, "2026-03-31T12:00:00Z", "2026-02-01T00:00:00+01:00", "2026-03-01T00:00:00+01:00"},
		{PeriodLastMonth, "2026-01-01T12:00:00Z", "2025-12-01T00:00:00+01:00", "2026-01-01T00:00:00+01:00"},
		{PeriodYear, "2024-12-31T23:30:00Z", "2025-01-01T00:00:00+01:00", "2026-01-01T00:00:00+01:00"},
		{PeriodLastYear, "2026-03-04T12:00:00Z", "2025-01-01T00:00:00+01:00", "2026-01-01T00:00:00+01:00"},
		{PeriodQuarter, "2026-06-30T12:00:00Z", "2026-04-01T00:00:00+02:00", "2026-07-01T00:00:00+02:00"},
		{PeriodLastQuarter, "2026-03-31T12:00:00Z", "2025-10-01T00:00:00+02:00", "2026-01-01T00:00:00+01:00"},
	} {
		f := newFixture(t, Config{Location: zone(t, "Europe/Berlin")})
		f.now = utc(tc.now)
		got := f.ok("timer_report", object{"period": tc.period})
		assert.Equal(t, []any{tc.from, tc.to}, []any{got["from"], got["to"]}, "%s at %s", tc.period, tc.now)
	}
}

func busyLedger(t *testing.T) *fixture {
	t.Helper()
	f := onFile(t, newPath(t))
	for _, args := range []string{
		`{"task":"design", "project":"acme", "tags":["api", "billable"], "start":"2026-02-28 23:50", "durationMin":20}`,
		`{"task":"build", "project":"zenith", "tags":["billable"], "start":"2026-03-02 09:00", "durationMin":120}`,
		`{"task":"design", "project":"Acme", "note":"Größe", "start":"2026-03-02 09:30", "durationMin":20}`,
	} {
		f.ok("timer_log", args)
	}
	f.ok("timer_start", object{"task": "mail", "project": "acme", "at": "2026-03-04 11:55"})
	return f
}

func TestReport(t *testing.T) {
	// All lengths are in minutes.
	type group struct {
		key, subKey             string
		total, rounded, entries int
	}
	f := busyLedger(t)
	for _, tc := range []struct {
		name, args              string
		total, running, overlap int
		groups                  []group
	}{
		{
			name: "projects come largest first", args: `{}`,
			total: 165, running: 5, overlap: 20,
			groups: []group{{"zenith", "", 120, 0, 1}, {"acme", "", 25, 0, 2}, {"Acme", "", 20, 0, 1}},
		},
		{
			name: "two tags count twice in groups and once in all", args: `{"groupBy":"TAG"}`,
			total: 165, running: 5, overlap: 20,
			groups: []group{{"billable", "", 140, 0, 2}, {"(untagged)", "", 25, 0, 2}, {"api", "", 20, 0, 1}},
		},
		{
			name: "ties go by key", args: `{"from":"2026-03-02 09:30", "to":"2026-03-02 09:50"}`,
			total: 40, overlap: 20,
			groups: []group{{"Acme", "", 20, 0, 1}, {"zenith", "", 20, 0, 1}},
		},
		{
			name: "a date alone as to includes the day", args: `{"to":"2026-02-28"}`,
			total: 10, groups: []group{{"acme", "", 10, 0, 1}},
		},
		{
			name: "a month as to is included", args: `{"from":"2026-02", "to":"2026-02"}`,
			total: 10, groups: []group{{"acme", "", 10, 0, 1}},
		},
		{
			name: "midnight as to is not", args: `{"from":"2026-03-01", "to":"2026-03-02 00:00"}`,
			total: 10, groups: []group{{"acme", "", 10, 0, 1}},
		},
		{name: "an entry that only meets the edge is out", args: `{"from":"monday 11:00", "to":"5 minutes ago"}`},
		{name: "a window that ends in the year 1 is not open", args: `{"to":"0001-01-01T00:00Z"}`},
		{
			name: "the widest window", args: `{"from":"0001-01-01", "to":"9999-12-31", "groupBy":"task"}`,
			total: 165, running: 5, overlap: 20,
			groups: []group{{"build", "", 120, 0, 1}, {"design", "", 40, 0, 2}, {"mail", "", 5, 0, 1}},
		},
		{
			name: "what rounding adds counts on the first day", args: `{"groupBy":"month", "roundMin":30}`,
			total: 165, running: 5, overlap: 20,
			groups: []group{{"2026-02", "", 10, 20, 1}, {"2026-03", "", 155, 190, 4}},
		},
		{
			name: "a later window adds nothing more", args: `{"from":"2026-03-01", "tag":"api", "roundMin":15}`,
			total: 10, groups: []group{{"acme", "", 10, 10, 1}},
		},
		{
			name:  "rounding down leaves no day negative",
			args:  `{"tag":"api", "groupBy":"day", "roundMin":60, "roundMode":"nearest"}`,
			total: 20, groups: []group{{"2026-02-28", "", 10, 0, 1}, {"2026-03-01", "", 10, 0, 1}},
		},
		{
			name: "filters all apply", args: `{"task":" design ", "tag":"(untagged)"}`,
			total: 20, groups: []group{{"Acme", "", 20, 0, 1}},
		},
		{
			name: "a search looks in notes, in any letter case", args: `{"search":"grÖß"}`,
			total: 20, groups: []group{{"Acme", "", 20, 0, 1}},
		},
		{
			name: "several tags can be left out", args: `{"withoutTag":"api, (untagged)"}`,
			total: 120, groups: []group{{"zenith", "", 120, 0, 1}},
		},
		{
			name: "by month and project", args: `{"groupBy":"month", "thenBy":"project"}`,
			total: 165, running: 5, overlap: 20,
			groups: []group{
				{"2026-02", "acme", 10, 0, 1},
				{"2026-03", "zenith", 120, 0, 1}, {"2026-03", "Acme", 20, 0, 1}, {"2026-03", "acme", 15, 0, 2},
			},
		},
		{
			name: "by task and day", args: `{"groupBy":"task", "thenBy":"day", "withoutTag":"(untagged)"}`,
			total: 140,
			groups: []group{
				{"build", "2026-03-02", 120, 0, 1},
				{"design", "2026-02-28", 10, 0, 1}, {"design", "2026-03-01", 10, 0, 1},
			},
		},
	} {
		t.Run(tc.name, func(t *testing.T) {
			var report Report
			result := f.call("timer_report", tc.args)
			require.NoError(t, result.Err)
			result.Into(t, &report)
			minutes := func(ms Millis) int { return int(ms / 60_000) }
			var groups []group
			for _, g := range report.Groups {
				groups = append(groups, group{g.Key, g.SubKey, minutes(g.Total), minutes(g.Rounded), g.Entries})
			}
			assert.Equal(t, tc.groups, groups)
			assert.Equal(t, tc.total, minutes(report.Total))
			assert.Equal(t, tc.running, minutes(report.Running))
			assert.Equal(t, tc.overlap, minutes(report.Overlap))
		})
	}
}

func TestRoundedTotalIsThereExactlyWhenAsked(t *testing.T) {
	f := busyLedger(t)
	assert.NotContains(t, f.ok("timer_report", nil), "roundedMs")
	assert.Equal(t, 0.0, f.ok("timer_report", object{"roundMin": 15, "period": "yesterday"})["roundedMs"])
	for _, by := range groupings {
		got := f.ok("timer_report", object{"roundMin": 30, "groupBy": by})
		assert.Subset(t, got, object{"roundedMs": 210 * 60_000.0, "roundedHours": 3.5, "hours": 2.75}, by)
	}
}

func TestFiltersSayWhatTheyMissed(t *testing.T) {
	f := busyLedger(t)
	assert.Contains(t, warnings(f.ok("timer_report", object{"project": "acmee"})), `"acme", "Acme", "zenith"`)
	assert.Contains(t, warnings(f.ok("timer_list", object{"tag": "biling"})), `"billable"`)
	assert.Contains(t, warnings(f.ok("timer_report", object{"project": "acme"})), `"Acme" are left out`)
	assert.Contains(t, warnings(f.ok("timer_report", object{"project": "acme/*"})), `"Acme" are left out`)
	assert.Contains(t, warnings(f.ok("timer_report", object{"withoutTag": "API"})), `"api" are still in`)
	assert.Empty(t, f.ok("timer_report", object{"project": "zenith"})["warnings"])
	assert.Contains(t, warnings(inMemory(t).ok("timer_report", object{"task": "x"})), "none yet")
}

func TestLedgerRefusesBadOptions(t *testing.T) {
	for code, all := range map[toolbelt.Code][]ReportOptions{
		ErrUnknownGroup: {{GroupBy: "colour"}},
		ErrBadRange:     {{Period: "decade"}, {Period: PeriodWeek, To: noon}, {From: noon, To: noon}},
		toolbelt.ErrInvalidArguments: {
			{Round: time.Microsecond}, {Round: -time.Minute}, {Offset: -1}, {RoundMode: "down"},
		},
	} {
		for _, opts := range all {
			_, err := new(Ledger).Report(noon, opts)
			assert.ErrorIs(t, err, code, "%+v", opts)
		}
	}
}

func TestTotalsPassWhatADurationHolds(t *testing.T) {
	var l Ledger
	for i := range 10 {
		mustLog(t, &l, LogRequest{Task: fmt.Sprint(i), Start: time.UnixMilli(0), End: noon})
	}
	report, err := l.Report(noon, ReportOptions{GroupBy: GroupMonth})
	require.NoError(t, err)
	assert.Equal(t, Millis(10*noon.UnixMilli()), report.Total)
	assert.Equal(t, Millis(9*noon.UnixMilli()), report.Overlap)
}
