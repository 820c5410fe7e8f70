package timetrack_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/toolbelt/toolbelt/internal/bench"
	"github.com/toolbelt/toolbelt/internal/tooltest"
)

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
		{
			"all-the-same-year",
			each(func(i int, e *entry) { e.StartMs, e.EndMs = end-365*day-int64(i), &end }),
			tooltest.Args{"groupBy": "day", "timezone": "America/New_York"},
		},
		{"a-project-each", each(func(i int, e *entry) { e.Project = fmt.Sprint("client ", i) }), nil},
		{
			"filter-typo",
			each(func(i int, e *entry) { e.Task = fmt.Sprint("ticket ", i) }),
			tooltest.Args{"task": "tiket 1"},
		},
		{"damaged", func(b *testing.B, size int) []byte {
			return append(snapshot(b, history(size)), ',')
		}, nil},
		{"damaged-braces", func(_ *testing.B, size int) []byte {
			return []byte(strings.Repeat(`{"a":`, 30*size))
		}, nil},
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
