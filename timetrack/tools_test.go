package timetrack

import (
	"encoding/json"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/toolbelt/toolbelt"
	"github.com/toolbelt/toolbelt/internal/tooltest"
)

func TestATimersDay(t *testing.T) {
	d := inMemory(t, Config{DefaultProject: "internal", Location: zone(t, "Europe/Berlin")})
	started := d.call("timer_start", args{"task": " review <b> ", "tags": []string{"api", " ", "api ", "ui"}})
	assert.JSONEq(t, `{"ok":true, "message":"started t1 \"review <b>\" (running)", "stopped":null,
		"entry":{"id":"t1", "task":"review <b>", "project":"internal", "tags":["api","ui"], "note":"",
			"startMs":1772625600000, "endMs":null, "durationMs":0, "start":"2026-03-04T13:00:00+01:00", "end":null, "duration":"0s"},
		"saved":false, "storagePath":"", "loadError":"", "warnings":[], "timezone":"Europe/Berlin"}`, string(started.JSON))

	d.now = noon.Add(90*time.Minute + 250*time.Millisecond)
	assert.Equal(t, "t1", field(d.refused(ErrTimerRunning, "timer_start", args{"task": "deploy"}), "entry")["id"])
	switched := d.ok("timer_start", args{"task": "deploy", "autoStop": true})
	assert.Equal(t, "2026-03-04T14:30:00.25+01:00", field(switched, "stopped")["end"])
	assert.Equal(t, field(switched, "stopped")["endMs"], field(switched, "entry")["startMs"])
	assert.Empty(t, switched["warnings"])

	d.now = d.now.Add(time.Hour)
	assert.Subset(t, d.ok("timer_status", args{"timezone": "Pacific/Guadalcanal"}), args{
		"running": true, "elapsedMs": 3_600_000.0, "entries": 2.0, "finished": 1.0, "totalMs": 9_000_250.0,
		"todayMs": 5_400_250.0, "now": "2026-03-05T01:30:00.25+11:00", "timezone": "Pacific/Guadalcanal",
	})
	stopped := d.ok("timer_stop", args{"id": "t2", "note": "live", "at": "2026-03-04 15:00:00.25"})
	assert.Subset(t, field(stopped, "entry"), args{"duration": "30m", "note": "live"})
}

func TestAClockThatWentBackGivesNoLength(t *testing.T) {
	for tool, a := range map[string]args{"timer_stop": nil, "timer_start": {"task": "b", "autoStop": true}} {
		d := inMemory(t, Config{})
		d.ok("timer_start", args{"task": "a"})
		d.now = noon.Add(-time.Hour)
		assert.Equal(t, 0.0, d.ok("timer_status", nil)["totalMs"])
		assert.Contains(t, warnings(d.ok(tool, a)), "1h behind")
		assert.Contains(t, d.lines(), "t1 a 12:00-12:00")
		d.ok("timer_edit", args{"id": "t1", "task": "an entry of no length can still be renamed"})
	}
}

func TestLog(t *testing.T) {
	d := inMemory(t, Config{})
	work := args{"task": "a", "tags": []string{"x", "y"}, "start": 1772614800000, "end": "ignored", "durationMin": 4.1}
	assert.Equal(t, 246_000.0, field(d.ok("timer_log", work), "entry")["durationMs"])

	work["tags"] = []string{"y", "x"}
	assert.Contains(t, d.ok("timer_log", work)["message"], "already logged as t1")
	work["project"] = "another client"
	assert.Contains(t, warnings(d.ok("timer_log", work)), "t2 overlaps t1")

	assert.Empty(t, d.log("touching is no overlap", "08:00", "09:00")["warnings"])
	assert.Contains(t, warnings(d.ok("timer_start", args{"task": "long", "at": "2026-03-01"})), "t4 overlaps t3, t1, t2")
	assert.Contains(t, warnings(d.ok("timer_log", args{"task": "until now", "start": "2026-03-04 11:00"})), "t5 overlaps t4")
	assert.Equal(t, true, d.ok("timer_status", nil)["running"])
}

func TestEditCanBeUndone(t *testing.T) {
	d := inMemory(t, Config{})
	first := field(d.ok("timer_log", args{"task": "a", "tags": "x", "note": "n", "start": "2026-03-04 09:00:00.5", "durationMin": 60}), "entry")
	d.log("b", "07:00", "08:00")

	edit := d.ok("timer_edit", args{"id": "t1", "task": "c", "project": "p", "start": "2026-03-04 06:00", "clear": []string{"note", "TAGS"}})
	assert.Equal(t, first, edit["previous"])
	assert.Subset(t, field(edit, "entry"), args{"task": "c", "project": "p", "note": "", "tags": []any{}, "end": first["end"]})
	assert.Contains(t, warnings(edit), "t1 overlaps t2")
	assert.Equal(t, []string{"t1 c 06:00-10:00", "t2 b 07:00-08:00"}, d.lines())

	undo := args{}
	for _, name := range []string{"id", "task", "project", "tags", "note", "start", "end"} {
		undo[name] = first[name]
	}
	assert.Equal(t, first, d.ok("timer_edit", undo)["entry"])
}

func TestEditOfTheOpenEntry(t *testing.T) {
	d := inMemory(t, Config{})
	d.ok("timer_start", args{"task": "a"})
	assert.Nil(t, d.ok("timer_edit", args{"id": "t1", "delete": true})["entry"])
	d.ok("timer_start", args{"task": "b"})
	d.ok("timer_edit", args{"id": "t2", "start": "2026-03-04 09:00", "note": "first thoughts"})
	assert.Contains(t, warnings(d.ok("timer_stop", args{"note": "done"})), "first thoughts")
	d.ok("timer_start", args{"task": "c"})
	d.ok("timer_edit", args{"id": "t3", "end": "2026-03-04 13:00"})
	d.refused(ErrNoRunningTimer, "timer_stop", nil)
	assert.Equal(t, []string{"t2 b 09:00-12:00 done", "t3 c 12:00-13:00"}, d.lines())
}

func TestARefusalChangesNothing(t *testing.T) {
	d := withContent(t, ledgerOf(hour, `{"id": "t2", "task": "open", "startMs": 1772622000000}`))
	content, lines := d.content(), d.lines()
	for _, tc := range []struct {
		code       toolbelt.Code
		tool, args string
	}{
		{ErrEmptyTask, "timer_start", `{"task":" \t", "autoStop":true}`},
		{ErrEmptyTask, "timer_log", `{}`},
		{ErrEmptyTask, "timer_edit", `{"id":"t1", "task":" "}`},
		{ErrTimerRunning, "timer_start", `{"task":"a"}`},
		{ErrNoRunningTimer, "timer_stop", `{"id":"t1"}`},
		{ErrUnknownEntry, "timer_stop", `{"id":"t3"}`},
		{ErrUnknownEntry, "timer_edit", `{"id":"t3", "delete":true}`},
		{ErrInvalidStart, "timer_start", `{"task":"a", "autoStop":true, "at":"soon"}`},
		{ErrInvalidStart, "timer_start", `{"task":"a", "autoStop":true, "at":"2027-03-04"}`},
		{ErrInvalidStart, "timer_log", `{"task":"a", "start":0, "durationMin":5}`},
		{ErrInvalidStart, "timer_log", `{"task":"a", "start":"0026-03-04"}`},
		{ErrInvalidStart, "timer_log", `{"task":"a", "start":"1970-01-21T12:23:34.800Z"}`},
		{ErrInvalidStart, "timer_edit", `{"id":"t1", "task":"b", "start":"0001-01-01"}`},
		{ErrInvalidEnd, "timer_stop", `{"at":1772625600}`},
		{ErrInvalidEnd, "timer_stop", `{"at":"2026-04-04"}`},
		{ErrInvalidEnd, "timer_log", `{"task":"a", "start":"2026-03-04", "durationMin":1e300}`},
		{ErrInvalidEnd, "timer_edit", `{"id":"t1", "end":"2027-03-04"}`},
		{ErrEndNotAfterStart, "timer_start", `{"task":"a", "autoStop":true, "at":"2026-03-04 10:30"}`},
		{ErrEndNotAfterStart, "timer_stop", `{"at":"2026-03-04 11:00", "note":"n"}`},
		{ErrEndNotAfterStart, "timer_log", `{"task":"a", "start":"2026-03-04 12:00"}`},
		{ErrEndNotAfterStart, "timer_log", `{"task":"a", "start":"2026-03-04", "durationMin":-5}`},
		{ErrEndNotAfterStart, "timer_log", `{"task":"a", "start":"2026-03-04", "durationMin":1e-20}`},
		{ErrEndNotAfterStart, "timer_edit", `{"id":"t1", "start":"2026-03-04 10:00"}`},
		{ErrBadRange, "timer_report", `{"from":"2026-03-04", "to":"2026-03-03"}`},
		{ErrBadRange, "timer_report", `{"from":"2026-03-04", "period":"week"}`},
		{ErrBadRange, "timer_list", `{"period":"fortnight"}`},
		{ErrBadRange, "timer_list", `{"to":"03/04/2026", "format":"csv"}`},
		{ErrUnknownGroup, "timer_report", `{"groupBy":"colour"}`},
		{ErrBadTimezone, "timer_stop", `{"timezone":"EST"}`},
		{toolbelt.ErrInvalidArguments, "timer_list", `{"limit":-1}`},
		{toolbelt.ErrInvalidArguments, "timer_list", `{"format":"xlsx"}`},
		{toolbelt.ErrInvalidArguments, "timer_edit", `{"task":"b"}`},
		{toolbelt.ErrInvalidArguments, "timer_edit", `{"id":"t1"}`},
		{toolbelt.ErrInvalidArguments, "timer_edit", `{"id":"t1", "delete":true, "clear":["note"]}`},
		{toolbelt.ErrInvalidArguments, "timer_edit", `{"id":"t1", "note":"n", "clear":"note"}`},
		{toolbelt.ErrInvalidArguments, "timer_edit", `{"id":"t1", "clear":["task"]}`},
	} {
		got := d.refused(tc.code, tc.tool, tc.args)
		assert.Subset(t, got, args{"storagePath": d.path, "timezone": "UTC", "loadError": "", "warnings": []any{}}, tc.args)
		assert.Contains(t, got, "saved")
		require.Equal(t, content, d.content(), tc.args)
		require.Equal(t, lines, d.lines(), tc.args)
	}
}

func TestLimitsJustBelowAndJustPast(t *testing.T) {
	tags := func(n int) (list []string) {
		for i := range n {
			list = append(list, fmt.Sprint(i))
		}
		return list
	}
	x := func(n int) string { return strings.Repeat("x", n) }
	for _, tc := range []struct {
		name       string
		fits, past any
		code       toolbelt.Code
	}{
		{"task", x(1000), x(1001), toolbelt.ErrTooLarge},
		{"project", x(1000), x(1001), toolbelt.ErrTooLarge},
		{"note", x(8000), x(8001), toolbelt.ErrTooLarge},
		{"tags", x(100), x(101), toolbelt.ErrTooLarge},
		{"tags", tags(50), tags(51), toolbelt.ErrTooLarge},
		{"start", "1970-01-01", "1969-12-31 23:59:59.999", ErrInvalidStart},
		{"end", "2026-03-05 12:00", "2026-03-05 12:00:00.001", ErrInvalidEnd},
	} {
		d := inMemory(t, Config{})
		d.log("a", "09:00", "10:00")
		for tool, a := range map[string]args{"timer_log": {"task": "b", "start": "2026-03-04"}, "timer_edit": {"id": "t1"}} {
			a[tc.name] = tc.past
			d.refused(tc.code, tool, a)
			a[tc.name] = tc.fits
			d.ok(tool, a)
		}
	}

	d := inMemory(t, Config{})
	d.ok("timer_report", args{"roundMin": 1440})
	d.refused(toolbelt.ErrInvalidArguments, "timer_report", args{"roundMin": 1441})
	d.ok("timer_start", args{"task": "a"})
	d.refused(toolbelt.ErrTooLarge, "timer_stop", args{"note": x(8001)})
	d.now = utc("2200-01-01T00:00:00Z")
	d.refused(ErrInvalidEnd, "timer_stop", nil)
	d.now = d.now.Add(-time.Millisecond)
	d.ok("timer_stop", args{"note": x(8000)})

	_, err := d.Start(t.Context(), StartRequest{Task: "caf\xe9"})
	assert.ErrorIs(t, err, toolbelt.ErrInvalidArguments)
}

func TestEveryArgumentAtZeroIsTheDefault(t *testing.T) {
	needs := map[string]args{
		"timer_start": {"task": "a"}, "timer_log": {"task": "b", "start": "2026-03-04"}, "timer_edit": {"id": "t1", "task": "c"},
	}
	sparse, full := inMemory(t, Config{}), inMemory(t, Config{})
	size := 0
	for _, tool := range full.Tools() {
		var schema struct {
			Properties map[string]struct{ Type string }
		}
		require.NoError(t, json.Unmarshal(tool.InputSchema, &schema))
		all := args{}
		for name, property := range schema.Properties {
			all[name] = args{"string": "", "integer": 0, "number": 0, "boolean": false, "array": []any{}}[property.Type]
			if slices.Contains([]string{"at", "from", "to", "end"}, name) {
				all[name] = 0
			}
			if value, ok := needs[tool.Name][name]; ok {
				all[name] = value
			}
		}
		assert.Equal(t, sparse.ok(tool.Name, needs[tool.Name]), full.ok(tool.Name, all))
		size += len(tool.Name) + len(tool.Description) + len(tool.InputSchema)
	}
	assert.Less(t, size/len(full.Tools()), 1300)
}

func manyEntries(t *testing.T, budget, n int) *desk {
	t.Helper()
	d := inMemory(t, Config{MaxResultBytes: budget})
	for i := range n {
		_, err := d.Log(t.Context(), LogRequest{Task: fmt.Sprint("task ", i), Start: noon.Add(time.Duration(i-n) * time.Hour), Duration: 20 * time.Minute})
		require.NoError(t, err)
	}
	return d
}

func TestListPages(t *testing.T) {
	d := manyEntries(t, 0, 51)
	first := d.ok("timer_list", nil)
	assert.Subset(t, first, args{"count": 51.0, "returned": 50.0, "truncated": true})
	assert.Contains(t, first["message"], "offset 50")
	assert.Equal(t, "t51", first["items"].([]any)[0].(args)["id"])
	assert.Subset(t, d.ok("timer_list", args{"offset": 50}), args{"returned": 1.0, "truncated": false})
	assert.Subset(t, d.ok("timer_list", args{"offset": 99}), args{"count": 51.0, "items": []any{}, "truncated": false})
	assert.Subset(t, d.ok("timer_list", args{"format": "csv"}), args{"returned": 51.0, "truncated": false})

	whole := d.ok("timer_list", args{"from": "2026-03-04 11:10"})["items"].([]any)
	require.Len(t, whole, 1)
	assert.Equal(t, "20m", whole[0].(args)["duration"])
}

func TestTheBudgetDropsWholeItemsAndKeepsTotals(t *testing.T) {
	const budget = 2000
	d := manyEntries(t, budget, 120)
	report := d.call("timer_report", args{"groupBy": "task"})
	assert.LessOrEqual(t, len(report.JSON), budget)
	assert.Subset(t, report.Fields, args{"truncated": true, "hours": 40.0, "entries": 120.0})
	assert.NotEmpty(t, report.Fields["groups"])

	for _, format := range []string{"json", "csv"} {
		seen := 0
		for more := true; more; {
			page := d.call("timer_list", args{"format": format, "offset": seen, "limit": 1000})
			require.LessOrEqual(t, len(page.JSON), budget)
			returned := int(page.Fields["returned"].(float64))
			require.Positive(t, returned)
			if text, ok := page.Fields["text"].(string); ok {
				require.Len(t, readCSV(t, text), returned)
			}
			seen, more = seen+returned, page.Fields["truncated"].(bool)
		}
		assert.Equal(t, 120, seen)
	}

	huge := d.call("timer_edit", args{"id": "t120", "note": strings.Repeat("n", budget)})
	assert.NoError(t, huge.Err)
	assert.LessOrEqual(t, len(huge.JSON), budget)
	assert.Contains(t, d.ok("timer_list", nil)["message"], "offset 1 skips it")
}

func TestNew(t *testing.T) {
	for _, config := range []Config{{MaxResultBytes: -1}, {DefaultProject: strings.Repeat("x", 1001)}} {
		_, err := New(config)
		assert.ErrorIs(t, err, toolbelt.ErrInvalidArguments)
	}

	dir := t.TempDir()
	t.Chdir(dir)
	tracker, err := New(Config{StoragePath: "ledger.json"})
	require.NoError(t, err)
	t.Chdir(t.TempDir())
	change, err := tracker.Start(t.Context(), StartRequest{Task: "a"})
	require.NoError(t, err)
	assert.Equal(t, "general", change.Entry.Project)
	assert.FileExists(t, filepath.Join(dir, "ledger.json"))
}

func TestAResultSharesNothingWithTheLedger(t *testing.T) {
	var l Ledger
	tags := []string{"a"}
	change, err := l.Start(noon, StartRequest{Task: "x", Tags: tags})
	require.NoError(t, err)
	tags[0], change.Entry.Tags[0] = "b", "c"
	assert.Equal(t, []string{"a"}, l.Status(noon).Entry.Tags)
}

func TestAllToolsAtOnce(t *testing.T) {
	d := withContent(t, ledgerOf(hour))
	const workers = 8
	var wg sync.WaitGroup
	for i := range workers {
		for name, a := range map[string]string{
			"timer_start": `{"task":"a","autoStop":true}`, "timer_stop": ``, "timer_status": `{"timezone":"Asia/Tokyo"}`,
			"timer_log": fmt.Sprintf(`{"task":"log %d","start":"2026-03-01"}`, i), "timer_report": `{"groupBy":"day"}`,
			"timer_list": `{"format":"csv"}`, "timer_edit": fmt.Sprintf(`{"id":"t1","tags":"%d"}`, i),
		} {
			tool := tooltest.Find(t, d.Tools(), name)
			wg.Go(func() { assert.Contains(t, string(tool.Call(t.Context(), []byte(a)).JSON), `"saved":true`) })
		}
	}
	wg.Wait()
	assert.Len(t, d.another().lines(), 1+2*workers)
}

func TestArgumentsOutsideTheSchemaStillGetTheLedgersState(t *testing.T) {
	for _, tool := range inMemory(t, Config{}).Tools() {
		bad := args{"noSuchKey": 1}
		assert.Equal(t, true, onFile(t, newPath(t)).refused(toolbelt.ErrInvalidArguments, tool.Name, bad)["saved"], tool.Name)
		assert.NotEmpty(t, withContent(t, "{broken").refused(toolbelt.ErrInvalidArguments, tool.Name, bad)["loadError"], tool.Name)
	}
}
