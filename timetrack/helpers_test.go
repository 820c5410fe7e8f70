package timetrack

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/toolbelt/toolbelt"
	"github.com/toolbelt/toolbelt/internal/atomicfile"
	"github.com/toolbelt/toolbelt/internal/tooltest"
)

// object is a call's arguments, or an object in its result.
type object = tooltest.Args

// noon is the present in most tests: a Wednesday.
var noon = utc("2026-03-04T12:00:00Z")

func utc(s string) time.Time {
	t, err := time.Parse(time.RFC3339, s)
	if err != nil {
		panic(err)
	}
	return t.UTC()
}

func zone(t testing.TB, name string) *time.Location {
	t.Helper()
	location, err := time.LoadLocation(name)
	require.NoError(t, err)
	return location
}

// A fixture is a Tracker whose clock and disk a test controls.
type fixture struct {
	*Tracker
	t    *testing.T
	path string
	now  time.Time
	fail func(atomicfile.Step) error
}

func newFixture(t *testing.T, config Config) *fixture {
	t.Helper()
	f := &fixture{t: t, now: noon, path: config.StoragePath}
	config.Now = func() time.Time { return f.now }
	if config.StoragePath != "" {
		config.Executor = LocalExecutor{Path: config.StoragePath, before: f.beforeStep}
	}
	var err error
	f.Tracker, err = New(config)
	require.NoError(t, err)
	return f
}

func (f *fixture) beforeStep(step atomicfile.Step) error {
	if f.fail == nil {
		return nil
	}
	return f.fail(step)
}

func inMemory(t *testing.T) *fixture {
	t.Helper()
	return newFixture(t, Config{})
}

// onFile returns a fixture whose Dir is that of its ledger.
func onFile(t *testing.T, path string) *fixture {
	t.Helper()
	return newFixture(t, Config{StoragePath: path, Dir: filepath.Dir(path)})
}

func newPath(t *testing.T) string {
	return filepath.Join(t.TempDir(), "ledger.json")
}

func withContent(t *testing.T, content string) *fixture {
	t.Helper()
	f := onFile(t, newPath(t))
	f.writeFile("ledger.json", content)
	return f
}

var errDisk = errors.New("no space left on device")

func failAt(at atomicfile.Step) func(atomicfile.Step) error {
	return func(step atomicfile.Step) error {
		if step == at {
			return errDisk
		}
		return nil
	}
}

// another returns a second Tracker on the same file.
func (f *fixture) another() *fixture {
	other := onFile(f.t, f.path)
	other.now = f.now
	return other
}

// beside returns the path of a file in the ledger's directory.
func (f *fixture) beside(name string) string {
	return filepath.Join(filepath.Dir(f.path), name)
}

func (f *fixture) writeFile(name, content string) {
	f.t.Helper()
	require.NoError(f.t, os.WriteFile(f.beside(name), []byte(content), 0o600))
}

func (f *fixture) readFile(name string) string {
	f.t.Helper()
	data, err := os.ReadFile(f.beside(name))
	require.NoError(f.t, err)
	return string(data)
}

func (f *fixture) content() string {
	f.t.Helper()
	return f.readFile(filepath.Base(f.path))
}

func (f *fixture) call(tool string, args any) tooltest.Result {
	f.t.Helper()
	return tooltest.Call(f.t, f.Tools(), tool, args)
}

func (f *fixture) ok(tool string, args any) object {
	f.t.Helper()
	result := f.call(tool, args)
	require.NoError(f.t, result.Err)
	return result.Fields
}

func (f *fixture) refused(code toolbelt.Code, tool string, args any) object {
	f.t.Helper()
	result := f.call(tool, args)
	require.ErrorIs(f.t, result.Err, code, "%s", result.JSON)
	return result.Fields
}

// log records work between two clock times of noon's day.
func (f *fixture) log(task, start, end string) object {
	f.t.Helper()
	return f.ok("timer_log", object{"task": task, "start": "2026-03-04 " + start, "end": "2026-03-04 " + end})
}

// entries returns all entries, oldest first.
func (f *fixture) entries() []Entry {
	f.t.Helper()
	list, err := f.List(f.t.Context(), ReportOptions{})
	require.NoError(f.t, err)
	slices.Reverse(list.Entries)
	return list.Entries
}

// lines returns each entry, oldest first, as "t1 task 09:00-10:00 note".
func (f *fixture) lines() []string {
	f.t.Helper()
	lines := []string{}
	for _, e := range f.entries() {
		end := ""
		if !e.End.IsZero() {
			end = e.End.Format("15:04")
		}
		line := fmt.Sprintf("%s %s %s-%s %s", e.ID, e.Task, e.Start.Format("15:04"), end, e.Note)
		lines = append(lines, strings.TrimSpace(line))
	}
	return lines
}

// A toolCall is one row's call in a table.
type toolCall struct {
	tool, args string
}

func (f *fixture) run(calls ...toolCall) (last object) {
	f.t.Helper()
	for _, call := range calls {
		last = f.ok(call.tool, call.args)
	}
	return last
}

func field(fields object, name string) object {
	return fields[name].(object)
}

func warnings(fields object) string {
	return fmt.Sprint(fields["warnings"])
}

func mustLog(t testing.TB, l *Ledger, req LogRequest) {
	t.Helper()
	_, err := l.Log(utc("2100-01-01T00:00:00Z"), req)
	require.NoError(t, err)
}

// ledgerOf returns a ledger file's text with these entries.
func ledgerOf(entries ...string) string {
	return `{"version": 1, "seq": 1, "entries": [` + strings.Join(entries, ", ") + `]}`
}

// hour is an entry from 09:00 to 10:00 on noon's day, and hourLine is its line.
const (
	hour = `{"id": "t1", "task": "review", "project": "site", "tags": ["api"], "note": "", ` +
		`"startMs": 1772614800000, "endMs": 1772618400000}`
	hourLine = "t1 review 09:00-10:00"
)
