package timetrack

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/toolbelt/toolbelt"
	"github.com/toolbelt/toolbelt/internal/atomicfile"
	"github.com/toolbelt/toolbelt/internal/tooltest"
)

type args = tooltest.Args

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

// A desk is a Tracker whose clock and disk a test controls.
type desk struct {
	*Tracker
	t    *testing.T
	path string
	now  time.Time
	fail func(atomicfile.Step) error
}

func inMemory(t *testing.T, config Config) *desk {
	t.Helper()
	d := &desk{t: t, now: noon}
	config.Now = func() time.Time { return d.now }
	var err error
	d.Tracker, err = New(config)
	require.NoError(t, err)
	return d
}

func onFile(t *testing.T, path string) (d *desk) {
	t.Helper()
	d = inMemory(t, Config{StoragePath: path, Executor: LocalExecutor{Path: path, before: func(step atomicfile.Step) error {
		if d.fail == nil {
			return nil
		}
		return d.fail(step)
	}}})
	d.path = path
	return d
}

func newPath(t *testing.T) string { return filepath.Join(t.TempDir(), "ledger.json") }

func withContent(t *testing.T, content string) *desk {
	t.Helper()
	path := newPath(t)
	require.NoError(t, os.WriteFile(path, []byte(content), 0o600))
	return onFile(t, path)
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
func (d *desk) another() *desk {
	other := onFile(d.t, d.path)
	other.now = d.now
	return other
}

func (d *desk) content() string {
	d.t.Helper()
	data, err := os.ReadFile(d.path)
	require.NoError(d.t, err)
	return string(data)
}

func (d *desk) call(tool string, a any) tooltest.Result {
	d.t.Helper()
	return tooltest.Call(d.t, d.Tools(), tool, a)
}

func (d *desk) ok(tool string, a any) args {
	d.t.Helper()
	r := d.call(tool, a)
	require.NoError(d.t, r.Err)
	return r.Fields
}

func (d *desk) refused(code toolbelt.Code, tool string, a any) args {
	d.t.Helper()
	r := d.call(tool, a)
	require.ErrorIs(d.t, r.Err, code, "%s", r.JSON)
	return r.Fields
}

// log records work between two clock times of noon's day.
func (d *desk) log(task, start, end string) args {
	d.t.Helper()
	return d.ok("timer_log", args{"task": task, "start": "2026-03-04 " + start, "end": "2026-03-04 " + end})
}

// lines returns each entry, oldest first, as "t1 task 09:00-10:00 note".
func (d *desk) lines() []string {
	d.t.Helper()
	list, err := d.List(d.t.Context(), ReportOptions{})
	require.NoError(d.t, err)
	lines := make([]string, len(list.Entries))
	for i, e := range list.Entries {
		end := ""
		if !e.End.IsZero() {
			end = e.End.Format("15:04")
		}
		lines[len(lines)-1-i] = strings.TrimSpace(fmt.Sprintf("%s %s %s-%s %s", e.ID, e.Task, e.Start.Format("15:04"), end, e.Note))
	}
	return lines
}

func field(fields args, name string) args { return fields[name].(args) }

func warnings(fields args) string { return fmt.Sprint(fields["warnings"]) }

// ledgerOf returns a ledger file's text with these entries.
func ledgerOf(entries ...string) string {
	return `{"version": 1, "seq": 1, "entries": [` + strings.Join(entries, ", ") + `]}`
}

// hour is an entry from 09:00 to 10:00 on noon's day.
const hour = `{"id": "t1", "task": "review", "project": "site", "tags": ["api"], "note": "", "startMs": 1772614800000, "endMs": 1772618400000}`
