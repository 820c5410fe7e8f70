package timetrack

import (
	"bytes"
	"encoding/csv"
	"fmt"
	"math"
	"math/rand/v2"
	"strconv"
	"strings"
	"testing"
	"testing/iotest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/toolbelt/toolbelt"
)

func mustLog(t testing.TB, l *Ledger, req LogRequest) {
	t.Helper()
	_, err := l.Log(utc("2100-01-01T00:00:00Z"), req)
	require.NoError(t, err)
}

// Each zone's clocks do something of their own: change at midnight, by half an hour
// or by two, back into the day before, or by a whole day.
func TestCalendarTotalsMatchAMinuteByMinuteCount(t *testing.T) {
	for name, year := range map[string]int{
		"America/New_York": 2026, "Europe/Berlin": 2040, "America/Santiago": 2024, "America/Sao_Paulo": 2018,
		"Africa/Cairo": 2024, "Atlantic/Azores": 2025, "America/Havana": 2020, "Asia/Beirut": 2023, "Asia/Tehran": 2021,
		"Australia/Lord_Howe": 2025, "Antarctica/Troll": 2022, "Pacific/Apia": 2011, "Pacific/Kwajalein": 1993,
		"America/St_Johns": 2009, "America/Goose_Bay": 1988, "Asia/Kathmandu": 1985, "Asia/Pyongyang": 2018,
		"Africa/Casablanca": 2019, "Europe/Dublin": 2024, "America/Nuuk": 2024, "Pacific/Chatham": 2026,
	} {
		t.Run(name, func(t *testing.T) {
			location, random := zone(t, name), rand.New(rand.NewPCG(uint64(year), 1))
			moments := []time.Time{time.Date(year, 12, 31, 12, 0, 0, 0, time.UTC)}
			for at := time.Date(year, 1, 1, 0, 0, 0, 0, time.UTC); at.Year() == year; at = at.Add(12 * time.Hour) {
				if at.In(location).Format("-07:00") != at.Add(12*time.Hour).In(location).Format("-07:00") {
					moments = append(moments, at)
				}
			}
			require.Greater(t, len(moments), 1, "the zone has no transition that year")

			var l Ledger
			want := map[Grouping]map[string]Sum{GroupDay: {}, GroupWeek: {}, GroupMonth: {}}
			for i := range 4 * len(moments) {
				start := moments[i/4].Add(-time.Duration(random.IntN(36*60)) * time.Minute)
				end := start.Add(time.Duration(1+random.IntN(72*60)) * time.Minute)
				mustLog(t, &l, LogRequest{Task: fmt.Sprint(i), Start: start, End: end})
				counted := map[string]bool{}
				for at := start.In(location); at.Before(end); at = at.Add(time.Minute) {
					weekYear, week := at.ISOWeek()
					for by, key := range map[Grouping]string{GroupDay: at.Format("2006-01-02"), GroupMonth: at.Format("2006-01"), GroupWeek: fmt.Sprintf("%d-W%02d", weekYear, week)} {
						sum := want[by][key]
						if sum.Total += 60_000; !counted[key] {
							sum.Entries, counted[key] = sum.Entries+1, true
						}
						want[by][key] = sum
					}
				}
			}
			for by, sums := range want {
				report, err := l.Report(noon.In(location), ReportOptions{GroupBy: by})
				require.NoError(t, err)
				got, keys := map[string]Sum{}, []string{}
				for _, g := range report.Groups {
					got[g.Key], keys = Sum{Total: g.Total, Entries: g.Entries}, append(keys, g.Key)
				}
				assert.Equal(t, sums, got)
				assert.IsIncreasing(t, keys)
			}

			// The windows of the days in turn share out all the time, once.
			var windows Millis
			for date := time.Date(year-1, 12, 25, 0, 0, 0, 0, time.UTC); date.Before(time.Date(year+1, 1, 9, 0, 0, 0, 0, time.UTC)); date = date.AddDate(0, 0, 1) {
				if from, to := startOfDay(date, location), startOfDay(date.AddDate(0, 0, 1), location); to.After(from) {
					require.Equal(t, date.Format(time.DateOnly), from.Format(time.DateOnly))
					require.NotEqual(t, from.Day(), from.Add(-time.Millisecond).Day())
					report, err := l.Report(noon.In(location), ReportOptions{From: from, To: to})
					require.NoError(t, err)
					windows += report.Total
				}
			}
			assert.Equal(t, l.Status(noon).Total, windows)
		})
	}
}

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
	} {
		d := inMemory(t, Config{Location: zone(t, "Europe/Berlin")})
		d.now = utc(tc.now)
		got := d.ok("timer_report", args{"period": tc.period})
		assert.Equal(t, []any{tc.from, tc.to}, []any{got["from"], got["to"]}, "%s at %s", tc.period, tc.now)
	}
}

func busyDesk(t *testing.T) *desk {
	t.Helper()
	d := inMemory(t, Config{})
	d.ok("timer_log", args{"task": "design", "project": "acme", "tags": []string{"api", "billable"}, "start": "2026-02-28 23:50", "durationMin": 20})
	d.ok("timer_log", args{"task": "build", "project": "zenith", "tags": []string{"billable"}, "start": "2026-03-02 09:00", "durationMin": 120})
	d.ok("timer_log", args{"task": "design", "project": "Acme", "start": "2026-03-02 09:30", "durationMin": 20})
	d.ok("timer_start", args{"task": "mail", "project": "acme", "at": "2026-03-04 11:55"})
	return d
}

func TestReport(t *testing.T) {
	d := busyDesk(t)
	for _, tc := range []struct {
		name string
		args args
		want string // in minutes: the total, running and overlap, then key=total/rounded/entries
	}{
		{"projects come largest first", nil, "165 5 20 zenith=120/0/1 acme=25/0/2 Acme=20/0/1"},
		{"two tags count twice in groups and once in all", args{"groupBy": "TAG"}, "165 5 20 billable=140/0/2 (untagged)=25/0/2 api=20/0/1"},
		{"ties go by key", args{"to": "2026-03-02 09:50", "from": "2026-03-02 09:30"}, "40 0 20 Acme=20/0/1 zenith=20/0/1"},
		{"a date alone as to includes the day", args{"to": "2026-02-28"}, "10 0 0 acme=10/0/1"},
		{"midnight as to does not", args{"from": "2026-03-01", "to": "2026-03-02 00:00"}, "10 0 0 acme=10/0/1"},
		{"an entry that only meets the edge is out", args{"from": "2026-03-02 11:00", "to": "2026-03-04 11:55"}, "0 0 0"},
		{"the widest window", args{"from": "0001-01-01", "to": "9999-12-31", "groupBy": "task"}, "165 5 20 build=120/0/1 design=40/0/2 mail=5/0/1"},
		{"a window that ends in the year 1 is not open", args{"to": "0001-01-01T00:00Z"}, "0 0 0"},
		{"the extra counts on the first day", args{"groupBy": "month", "roundMin": 30}, "165 5 20 2026-02=10/20/1 2026-03=155/190/4"},
		{"only the time in the window is rounded", args{"from": "2026-03-01", "tag": "api", "roundMin": 15}, "10 0 0 acme=10/15/1"},
		{"filters all apply", args{"task": " design ", "tag": "(untagged)"}, "20 0 0 Acme=20/0/1"},
	} {
		t.Run(tc.name, func(t *testing.T) {
			var report Report
			result := d.call("timer_report", tc.args)
			require.NoError(t, result.Err)
			result.Into(t, &report)
			got := fmt.Sprintf("%d %d %d", report.Total/60_000, report.Running/60_000, report.Overlap/60_000)
			for _, g := range report.Groups {
				got += fmt.Sprintf(" %s=%d/%d/%d", g.Key, g.Total/60_000, g.Rounded/60_000, g.Entries)
			}
			assert.Equal(t, tc.want, got)
		})
	}
}

func TestRoundedTotalIsThereExactlyWhenAsked(t *testing.T) {
	d := busyDesk(t)
	assert.NotContains(t, d.ok("timer_report", nil), "roundedMs")
	assert.Equal(t, 0.0, d.ok("timer_report", args{"roundMin": 15, "period": "yesterday"})["roundedMs"])
	for _, by := range groupings {
		got := d.ok("timer_report", args{"roundMin": 30, "groupBy": by})
		assert.Equal(t, []any{210 * 60_000.0, 3.5, 2.75}, []any{got["roundedMs"], got["roundedHours"], got["hours"]}, by)
	}
}

func TestFiltersSayWhatTheyMissed(t *testing.T) {
	d := busyDesk(t)
	assert.Contains(t, warnings(d.ok("timer_report", args{"project": "acmee"})), `"acme", "Acme", "zenith"`)
	assert.Contains(t, warnings(d.ok("timer_list", args{"tag": "biling"})), `"billable"`)
	assert.Contains(t, warnings(d.ok("timer_report", args{"project": "acme"})), `"Acme" are left out`)
	assert.Empty(t, d.ok("timer_report", args{"project": "zenith"})["warnings"])
	assert.Contains(t, warnings(inMemory(t, Config{}).ok("timer_report", args{"task": "x"})), "none yet")
}

func TestLedgerRefusesBadOptions(t *testing.T) {
	for code, all := range map[toolbelt.Code][]ReportOptions{
		ErrUnknownGroup:              {{GroupBy: "colour"}},
		ErrBadRange:                  {{Period: "decade"}, {Period: PeriodWeek, To: noon}, {From: noon, To: noon}},
		toolbelt.ErrInvalidArguments: {{Round: time.Microsecond}, {Round: -time.Minute}, {Offset: -1}},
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

func readCSV(t *testing.T, text string) [][]string {
	t.Helper()
	records, err := csv.NewReader(strings.NewReader(text)).ReadAll()
	require.NoError(t, err)
	require.Equal(t, "id,date,start,end,hours,project,task,tags,note", strings.Join(records[0], ","))
	return records[1:]
}

func TestCSVAddsUpToTheReport(t *testing.T) {
	random, now := rand.New(rand.NewPCG(3, 4)), noon.In(zone(t, "Asia/Kathmandu"))
	earlier := func() time.Time { return noon.Add(-time.Duration(random.Int64N(int64(1000 * time.Hour)))) }
	var l Ledger
	for range 300 {
		length := time.Millisecond + time.Duration(random.Int64N(int64(9*time.Hour)))
		mustLog(t, &l, LogRequest{Task: "work", Project: fmt.Sprint(random.IntN(2)), Start: earlier(), Duration: length})
	}
	for range 50 {
		opts := ReportOptions{From: earlier(), Project: []string{"", "1"}[random.IntN(2)], Round: time.Duration(random.IntN(8)) * time.Minute}
		opts.To = opts.From.Add(400 * time.Hour)
		report, err := l.Report(now, opts)
		require.NoError(t, err)

		hours, lines := 0.0, 0
		for opts.Limit = 17; opts.Offset < report.Entries; opts.Offset += opts.Limit {
			sheet, err := l.Timesheet(now, opts)
			require.NoError(t, err)
			var out bytes.Buffer
			require.NoError(t, sheet.WriteCSV(&out))
			for i, record := range readCSV(t, out.String()) {
				h, err := strconv.ParseFloat(record[4], 64)
				require.NoError(t, err)
				require.InDelta(t, sheet.Lines[i].Duration.Hours(), h, opts.Round.Hours()+0.0001)
				hours, lines = hours+h, lines+1
			}
		}
		require.Equal(t, report.Entries, lines)
		require.Equal(t, max(report.Hours, report.RoundedHours), math.Round(hours*1e4)/1e4)
	}
}

func TestCSVIsClippedAndLeavesOutTheOpenEntry(t *testing.T) {
	got := busyDesk(t).ok("timer_list", args{"format": "csv", "period": "month", "project": "acme", "roundMin": 15})
	assert.Equal(t, [][]string{
		{"t1", "2026-03-01", "2026-03-01T00:00:00Z", "2026-03-01T00:10:00Z", "0.25", "acme", "design", "api, billable", ""},
	}, readCSV(t, got["text"].(string)))
	assert.Contains(t, warnings(got), "t4 is still running")
	assert.NotContains(t, got, "items")
}

func TestCSVHoldsNoFormula(t *testing.T) {
	for text, want := range map[string]string{
		"=1+1": "'=1+1", "+1": "'+1", "-1": "'-1", "@SUM(A1)": "'@SUM(A1)", "＝1": "'＝1",
		" \r=1": " \r'=1", "\u200b=1": "\u200b'=1", `"=1`: `"'=1`, "a;=1": "a;'=1", "a\t =1": "a\t '=1",
		"a-b = c, \"d\"\n- e": "a-b = c, \"d\"\n- e", "日本語": "日本語",
		"a\n=1": "a\n'=1", "a\r-1": "a\r'-1", "\n- 1": "\n'- 1", "a\n\n  - b": "a\n\n  - b",
	} {
		var out strings.Builder
		line := Line{Entry: Entry{ID: text, Task: text, Project: text, Tags: []string{text}, Note: text}}
		require.NoError(t, Timesheet{Lines: []Line{line}}.WriteCSV(&out))
		record := readCSV(t, out.String())[0]
		assert.Equal(t, []string{want, want, want, want, want}, append(record[:1], record[5:]...))
	}
}

type brokenWriter struct{}

func (brokenWriter) Write([]byte) (int, error) { return 0, iotest.ErrTimeout }

func TestWriteCSVReportsAFailedWrite(t *testing.T) {
	for _, lines := range []int{0, 1000} {
		assert.ErrorIs(t, Timesheet{Lines: make([]Line, lines)}.WriteCSV(brokenWriter{}), iotest.ErrTimeout)
	}
}
