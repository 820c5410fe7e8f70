package timetrack

import (
	"bytes"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// togglExport returns n rows of ten minutes each, in January.
func togglExport(name string, n int) string {
	var file strings.Builder
	file.WriteString("Client,Project,Description,Start date,Start time,End date,End time\n")
	for i := range n {
		start := utc("2026-01-01T00:00:00Z").Add(time.Duration(i) * 10 * time.Minute)
		const layout = "2006-01-02,15:04:05"
		end := start.Add(10 * time.Minute)
		fmt.Fprintf(&file, "Acme,%s,%s %d,%s,%s\n", name, name, i, start.Format(layout), end.Format(layout))
	}
	return file.String()
}

func TestUndoTakesBackEveryKindOfChange(t *testing.T) {
	const foreign = `{"id":"ext-1", "invoice":17, "task":"bare", "startMs":1772607600000, "endMs":1772611200000}`
	f := withContent(t, ledgerOf(hour, foreign))
	f.writeFile("old.csv", togglExport("old", 3))
	var history [][]Entry
	for _, call := range []toolCall{
		{"timer_start", `{"task":"a", "at":"10:00"}`},
		{"timer_start", `{"task":"b", "at":"11:00", "autoStop":true}`},
		{"timer_stop", `{"note":"n"}`},
		{"timer_edit", `{"id":"t3", "clear":["end", "note"]}`},
		{"timer_log", `{"task":"c", "start":"05:00", "end":"06:00"}`},
		{"timer_import", `{"path":"old.csv", "run":true}`},
		{"timer_edit", `{"where":{"period":"year"}, "project":"oak", "addTags":["billed"], "run":true}`},
		{"timer_edit", `{"id":"ext-1", "start":"01:00", "note":"moved"}`},
		{"timer_edit", `{"ids":["ext-1", "t1", "t3"], "delete":true, "run":true}`},
	} {
		history = append(history, f.entries())
		f.run(call)
	}
	for i, want := range slices.Backward(history) {
		assert.Equal(t, true, f.another().ok("timer_undo", nil)["saved"])
		require.Equal(t, want, f.entries(), "change %d", i)
	}
	f.refused(ErrCannotUndo, "timer_undo", nil)
	assert.Contains(t, f.content(), `"invoice":17`)
	assert.Equal(t, "t8", field(f.log("new", "05:00", "06:00"), "entry")["id"])
}

func TestUndoGoesBackTwentyChanges(t *testing.T) {
	f := inMemory(t)
	for i := range 22 {
		f.log(fmt.Sprint("task ", i), "09:00", "10:00")
	}
	undone := f.ok("timer_undo", nil)
	assert.Equal(t, `undid: Log 1h on "task 21" in "general" from 2026-03-04 09:00 UTC (t22)`, undone["message"])
	for range 19 {
		f.ok("timer_undo", nil)
	}
	f.refused(ErrCannotUndo, "timer_undo", nil)
	assert.Len(t, f.entries(), 2)
}

func TestUndoLeavesWhatAnotherProgramChanged(t *testing.T) {
	addEntry := func(entry string) [2]string { return [2]string{`"entries":[`, `"entries":[` + entry + ","} }
	var (
		rename = toolCall{"timer_edit", `{"id":"t1", "task":"renamed"}`}
		remove = toolCall{"timer_edit", `{"id":"t1", "delete":true}`}
		stop   = toolCall{"timer_stop", `{}`}
	)
	for _, tc := range []struct {
		name    string
		change  toolCall
		replace [2]string // what the other program then does to the file's text
		want    error
	}{
		{"a field changed", rename, [2]string{`"project":"site"`, `"project":"oak"`}, ErrCannotUndo},
		{"a member was added", rename, [2]string{`"project":"site"`, `"project":"site","invoice":17`}, ErrCannotUndo},
		{"the entry is gone", rename, [2]string{`"id":"t1"`, `"id":"x1"`}, ErrCannotUndo},
		{"the id is taken again", remove, addEntry(`{"id":"t1","startMs":1,"endMs":2}`), ErrCannotUndo},
		{"another timer runs", stop, addEntry(`{"id":"x","startMs":1772625600000}`), ErrCannotUndo},
		{"the record is wrong", rename, [2]string{`"runs":[[1,1]]`, `"runs":[[1,9007199254740991]]`}, ErrCannotUndo},
		{"only another entry changed", rename, [2]string{`"task":"open"`, `"task":"other"`}, nil},
	} {
		t.Run(tc.name, func(t *testing.T) {
			f := withContent(t, ledgerOf(hour, `{"id":"t2","task":"open","startMs":1772622000000}`))
			f.run(tc.change)
			require.Contains(t, f.content(), tc.replace[0])
			changed := strings.Replace(f.content(), tc.replace[0], tc.replace[1], 1)
			f.writeFile("ledger.json", changed)
			require.ErrorIs(t, f.call("timer_undo", nil).Err, tc.want)
			assert.Equal(t, tc.want != nil, changed == f.content())
		})
	}
}

func TestUndoOutlivesANewLayoutOfTheFile(t *testing.T) {
	f := withContent(t, hourWith(`"note"`, `"meta": {"b": 1, "a": [2]}, "note"`))
	f.ok("timer_edit", object{"id": "t1", "task": "<renamed>"})
	var decoded any
	in := json.NewDecoder(strings.NewReader(f.content()))
	in.UseNumber()
	require.NoError(t, in.Decode(&decoded))
	sorted, err := json.MarshalIndent(decoded, "", "  ")
	require.NoError(t, err)
	require.True(t, bytes.Contains(sorted, []byte(`\u003c`)))
	f.writeFile("ledger.json", string(sorted))

	f.ok("timer_undo", nil)
	assert.Equal(t, []string{hourLine}, f.lines())
}

func TestTheHistoryStaysSmallBesideAnImport(t *testing.T) {
	f := onFile(t, newPath(t))
	f.writeFile("old.csv", togglExport("old", 2000))
	f.run(
		toolCall{"timer_import", `{"path":"old.csv", "run":true}`},
		toolCall{"timer_edit", `{"where":{"project":"Acme/*"}, "addTags":["billed"], "run":true}`},
	)
	head, _, _ := strings.Cut(f.content(), "\n")
	assert.Less(t, len(head), 1000)
}
