package timetrack_test

import (
	"bytes"
	"encoding/csv"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/toolbelt/toolbelt/internal/bench"
	"github.com/toolbelt/toolbelt/internal/tooltest"
	"github.com/toolbelt/toolbelt/timetrack"
)

// togglFile writes toggl.csv, with Toggl's columns, and returns the path of a ledger beside it.
func togglFile(b *testing.B, rows int) (ledger string) {
	b.Helper()
	records := [][]string{{
		"User", "Email", "Client", "Project", "Task", "Description", "Billable",
		"Start date", "Start time", "End date", "End time", "Duration", "Tags",
	}}
	for _, e := range history(rows) {
		start, end := time.UnixMilli(e.StartMs).UTC(), time.UnixMilli(*e.EndMs).UTC()
		records = append(records, []string{
			"Dev", "dev@example.com", "Acme", e.Project, "", e.Task, "Yes",
			start.Format(time.DateOnly), start.Format(time.TimeOnly),
			end.Format(time.DateOnly), end.Format(time.TimeOnly),
			time.Time{}.Add(end.Sub(start)).Format(time.TimeOnly), strings.Join(e.Tags, ", "),
		})
	}
	var content bytes.Buffer
	require.NoError(b, csv.NewWriter(&content).WriteAll(records))
	dir := b.TempDir()
	require.NoError(b, os.WriteFile(filepath.Join(dir, "toggl.csv"), content.Bytes(), 0o600))
	return filepath.Join(dir, "ledger.json")
}

// importCall imports toggl.csv into a new ledger each time.
func importCall(b *testing.B, ledger string) func() {
	args := tooltest.Args{"path": "toggl.csv", "timezone": "Europe/Berlin", "run": true}
	return func() {
		bench.Call(b, open(b, ledger).Tools(), "timer_import", args)()
		require.NoError(b, os.Remove(ledger))
	}
}

func BenchmarkScaleImport(b *testing.B) {
	b.Run("go", func(b *testing.B) {
		bench.Scale(b, usual, func(b *testing.B, size int) func() {
			ledger := togglFile(b, size)
			return func() {
				imported, err := open(b, ledger).Import(b.Context(), "toggl.csv", timetrack.ImportOptions{Run: true})
				require.NoError(b, err)
				require.Equal(b, size, imported.Added)
				require.NoError(b, os.Remove(ledger))
			}
		})
	})
	b.Run("call", func(b *testing.B) {
		bench.Scale(b, usual, func(b *testing.B, size int) func() { return importCall(b, togglFile(b, size)) })
	})
}

// The peer reads the rows, keeping none, and writes the file's own bytes once.
func BenchmarkVersusImport(b *testing.B) {
	ledger := togglFile(b, 100_000)
	dir := filepath.Dir(ledger)
	bench.Alternate(b, importCall(b, ledger), bench.Peer{Name: "csv-and-write", Run: func() {
		data, err := os.ReadFile(filepath.Join(dir, "toggl.csv"))
		require.NoError(b, err)
		in := csv.NewReader(bytes.NewReader(data))
		for err == nil {
			_, err = in.Read()
		}
		require.EqualValues(b, len(data), in.InputOffset())
		require.NoError(b, writeDurably(filepath.Join(dir, "copy"), data))
	}})
}
