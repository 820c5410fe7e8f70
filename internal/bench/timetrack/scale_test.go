package timetrack_test

import (
	"fmt"
	"io"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/toolbelt/toolbelt/internal/bench"
	"github.com/toolbelt/toolbelt/internal/tooltest"
	"github.com/toolbelt/toolbelt/timetrack"
)

const usual = 1000

// scale times one job on a ledger file, through the Go API and through Call. Each
// side gets the number of its run, so that no write is a repeat.
func scale(b *testing.B, tool string, args func(n int) tooltest.Args, direct func(t *timetrack.Tracker, n int) error) {
	b.Helper()
	b.Run("go", func(b *testing.B) {
		bench.Scale(b, usual, func(b *testing.B, size int) func() {
			tracker, n := loaded(b, history(size)), 0
			return func() { n++; require.NoError(b, direct(tracker, n)) }
		})
	})
	b.Run("call", func(b *testing.B) {
		bench.Scale(b, usual, func(b *testing.B, size int) func() {
			tools, n := loaded(b, history(size)).Tools(), 0
			return func() { n++; bench.Call(b, tools, tool, args(n))() }
		})
	})
}

func always(args tooltest.Args) func(int) tooltest.Args {
	return func(int) tooltest.Args { return args }
}

func errOf[T any](_ T, err error) error { return err }

func BenchmarkScaleStart(b *testing.B) {
	scale(b, "timer_start", always(tooltest.Args{"task": "review", "autoStop": true}), func(t *timetrack.Tracker, _ int) error {
		return errOf(t.Start(b.Context(), timetrack.StartRequest{Task: "review", AutoStop: true}))
	})
}

// A stop needs a start, so the figure is for the two together.
func BenchmarkScaleStartAndStop(b *testing.B) {
	b.Run("go", func(b *testing.B) {
		bench.Scale(b, usual, func(b *testing.B, size int) func() {
			t := loaded(b, history(size))
			return func() {
				require.NoError(b, errOf(t.Start(b.Context(), timetrack.StartRequest{Task: "review"})))
				require.NoError(b, errOf(t.Stop(b.Context(), timetrack.StopRequest{Note: "done"})))
			}
		})
	})
	b.Run("call", func(b *testing.B) {
		bench.Scale(b, usual, func(b *testing.B, size int) func() {
			tools := loaded(b, history(size)).Tools()
			start := bench.Call(b, tools, "timer_start", tooltest.Args{"task": "review"})
			stop := bench.Call(b, tools, "timer_stop", tooltest.Args{"note": "done"})
			return func() { start(); stop() }
		})
	})
}

func BenchmarkScaleStatus(b *testing.B) {
	scale(b, "timer_status", always(nil), func(t *timetrack.Tracker, _ int) error { return errOf(t.Status(b.Context())) })
}

func BenchmarkScaleLog(b *testing.B) {
	at := func(n int) time.Time { return historyEnd.Add(time.Duration(n) * time.Minute) }
	scale(b, "timer_log", func(n int) tooltest.Args {
		return tooltest.Args{"task": "call", "start": at(n).Format("2006-01-02 15:04"), "durationMin": 1}
	}, func(t *timetrack.Tracker, n int) error {
		return errOf(t.Log(b.Context(), timetrack.LogRequest{Task: "call", Start: at(n), Duration: time.Minute}))
	})
}

func BenchmarkScaleEdit(b *testing.B) {
	scale(b, "timer_edit", func(n int) tooltest.Args {
		return tooltest.Args{"id": "t7", "note": fmt.Sprint("take ", n)}
	}, func(t *timetrack.Tracker, n int) error {
		return errOf(t.Edit(b.Context(), timetrack.EditRequest{ID: "t7", Note: fmt.Sprint("take ", n)}))
	})
}

func BenchmarkScaleReport(b *testing.B) {
	berlin, err := time.LoadLocation("Europe/Berlin")
	require.NoError(b, err)
	for _, by := range []timetrack.Grouping{timetrack.GroupProject, timetrack.GroupTag, timetrack.GroupDay} {
		b.Run(string(by), func(b *testing.B) {
			scale(b, "timer_report", always(tooltest.Args{"groupBy": by, "timezone": "Europe/Berlin"}), func(t *timetrack.Tracker, _ int) error {
				return errOf(t.In(berlin).Report(b.Context(), timetrack.ReportOptions{GroupBy: by}))
			})
		})
	}
}

func BenchmarkScaleList(b *testing.B) {
	scale(b, "timer_list", always(nil), func(t *timetrack.Tracker, _ int) error {
		return errOf(t.List(b.Context(), timetrack.ReportOptions{Limit: 50}))
	})
}

// The Go API writes every line. The tool stops at its byte budget.
func BenchmarkScaleListCSV(b *testing.B) {
	scale(b, "timer_list", always(tooltest.Args{"format": "csv", "roundMin": 15}), func(t *timetrack.Tracker, _ int) error {
		sheet, err := t.Timesheet(b.Context(), timetrack.ReportOptions{Round: 15 * time.Minute})
		require.NoError(b, err)
		return sheet.WriteCSV(io.Discard)
	})
}

// Each shape is read cold and reported on.
func BenchmarkAwkwardLedger(b *testing.B) {
	each := func(change func(i int, e *entry)) func(*testing.B, int) []byte {
		return func(b *testing.B, size int) []byte {
			entries := history(size)
			for i := range entries {
				change(i, &entries[i])
			}
			return snapshot(b, entries)
		}
	}
	end := historyEnd.UnixMilli()
	for _, shape := range []struct {
		name string
		data func(b *testing.B, size int) []byte
		args tooltest.Args
	}{
		{"usual", each(func(int, *entry) {}), nil},
		{"all-open", each(func(_ int, e *entry) { e.EndMs = nil }), nil},
		{"all-unreadable", each(func(_ int, e *entry) { e.StartMs = -1 }), nil},
		{"one-id", each(func(_ int, e *entry) { e.ID = "t1" }), nil},
		{"all-the-same-year", each(func(i int, e *entry) { e.StartMs, e.EndMs = end-365*day-int64(i), &end }), tooltest.Args{"groupBy": "day", "timezone": "America/New_York"}},
		{"a-project-each", each(func(i int, e *entry) { e.Project = fmt.Sprint("client ", i) }), nil},
		{"filter-typo", each(func(i int, e *entry) { e.Task = fmt.Sprint("ticket ", i) }), tooltest.Args{"task": "tiket 1"}},
		{"one-huge-note", func(b *testing.B, size int) []byte {
			entries := history(1)
			entries[0].Note = strings.Repeat("a \"quoted\" line\n", 10*size)
			return snapshot(b, entries)
		}, nil},
		{"one-entry-of-tags", func(b *testing.B, size int) []byte {
			entries := history(1)
			for i := range size {
				entries[0].Tags = append(entries[0].Tags, fmt.Sprint("tag", i))
			}
			return snapshot(b, entries)
		}, tooltest.Args{"groupBy": "tag"}},
	} {
		b.Run(shape.name, func(b *testing.B) {
			bench.Scale(b, usual, func(b *testing.B, size int) func() {
				path := ledgerFile(b, shape.data(b, size))
				return func() { bench.Call(b, open(b, path).Tools(), "timer_report", shape.args)() }
			})
		})
	}
}
