package timetrack

import (
	"os"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/toolbelt/toolbelt/internal/atomicfile"
)

func TestAFailedWriteAndAnotherWriterBothSurvive(t *testing.T) {
	var (
		logOurs    = toolCall{"timer_log", `{"task":"ours", "start":"10:00", "end":"11:00"}`}
		logTheirs  = toolCall{"timer_log", `{"task":"theirs", "start":"10:00", "end":"11:00"}`}
		addNote    = toolCall{"timer_edit", `{"id":"t1", "note":"n"}`}
		rename     = toolCall{"timer_edit", `{"id":"t1", "task":"theirs"}`}
		deleteHour = toolCall{"timer_edit", `{"id":"t1", "delete":true}`}
		undo       = toolCall{"timer_undo", `{}`}
	)
	for _, tc := range []struct {
		name         string
		ours, theirs []toolCall
		startAfresh  bool // whether the other writer first removes the file
		want         []string
		warning      string
	}{
		{
			name: "the unsaved entry gets a new id",
			ours: []toolCall{logOurs}, theirs: []toolCall{logTheirs},
			want:    []string{hourLine, "t2 theirs 10:00-11:00", "t3 ours 10:00-11:00"},
			warning: `t2, "ours", is now t3`,
		},
		{
			name:    "later changes follow it",
			ours:    []toolCall{{"timer_start", `{"task":"ours", "at":"11:00"}`}, {"timer_stop", `{"note":"n"}`}},
			theirs:  []toolCall{logTheirs},
			want:    []string{hourLine, "t2 theirs 10:00-11:00", "t3 ours 11:00-12:00 n"},
			warning: "is now t3",
		},
		{
			name: "a free id is kept",
			ours: []toolCall{logOurs}, theirs: []toolCall{addNote},
			want: []string{hourLine + " n", "t2 ours 10:00-11:00"},
		},
		{
			name: "a retry through another process is not billed twice",
			ours: []toolCall{logOurs}, theirs: []toolCall{logOurs},
			want: []string{hourLine, "t2 ours 10:00-11:00"},
		},
		{
			name:    "our timer is older",
			ours:    []toolCall{{"timer_start", `{"task":"ours", "at":"10:00"}`}},
			theirs:  []toolCall{{"timer_start", `{"task":"theirs", "at":"11:00"}`}},
			want:    []string{hourLine, "t3 ours 10:00-11:00", "t2 theirs 11:00-"},
			warning: "the older, t3",
		},
		{
			name:    "their timer is older",
			ours:    []toolCall{{"timer_start", `{"task":"ours", "at":"11:00"}`}},
			theirs:  []toolCall{{"timer_start", `{"task":"theirs", "at":"10:00"}`}},
			want:    []string{hourLine, "t2 theirs 10:00-11:00", "t3 ours 11:00-"},
			warning: "the older, t2",
		},
		{
			name: "edits of different fields merge",
			ours: []toolCall{{"timer_edit", `{"id":"t1", "note":"n", "clear":"tags"}`}}, theirs: []toolCall{rename},
			want: []string{"t1 theirs 09:00-10:00 n"},
		},
		{
			name: "the saved edit wins a field",
			ours: []toolCall{{"timer_edit", `{"id":"t1", "task":"ours", "note":"n"}`}}, theirs: []toolCall{rename},
			want: []string{"t1 theirs 09:00-10:00 n"}, warning: `"task":"ours"`,
		},
		{
			name:   "the saved tags win",
			ours:   []toolCall{{"timer_edit", `{"id":"t1", "tags":"ours"}`}},
			theirs: []toolCall{{"timer_edit", `{"id":"t1", "tags":"theirs"}`}},
			want:   []string{hourLine}, warning: "changed the tags",
		},
		{
			name:   "merged times cannot cross",
			ours:   []toolCall{{"timer_edit", `{"id":"t1", "start":"09:45"}`}},
			theirs: []toolCall{{"timer_edit", `{"id":"t1", "end":"09:15"}`}},
			want:   []string{"t1 review 09:00-09:15"}, warning: "changed the times",
		},
		{
			name: "a delete goes through",
			ours: []toolCall{deleteHour}, theirs: []toolCall{logTheirs},
			want: []string{"t2 theirs 10:00-11:00"},
		},
		{
			name: "both delete",
			ours: []toolCall{deleteHour}, theirs: []toolCall{deleteHour},
			want: []string{},
		},
		{
			name: "a delete spares what was changed since",
			ours: []toolCall{deleteHour}, theirs: []toolCall{addNote},
			want: []string{hourLine + " n"}, warning: "t1 was not deleted",
		},
		{
			name: "an edit outlives a delete",
			ours: []toolCall{addNote}, theirs: []toolCall{deleteHour},
			want: []string{"t2 review 09:00-10:00 n"}, warning: "put back",
		},
		{
			name: "an edit does not land on a new ledger's t1",
			ours: []toolCall{addNote}, theirs: []toolCall{logTheirs}, startAfresh: true,
			want: []string{"t2 review 09:00-10:00 n", "t1 theirs 10:00-11:00"}, warning: "put back",
		},
		{
			name: "an undone delete keeps its id",
			ours: []toolCall{deleteHour, undo}, theirs: []toolCall{logTheirs},
			want: []string{hourLine, "t2 theirs 10:00-11:00"},
		},
		{
			name: "an undo takes our entry, and not the one that got its id",
			ours: []toolCall{logOurs, undo}, theirs: []toolCall{logTheirs},
			want: []string{hourLine, "t2 theirs 10:00-11:00"}, warning: "is now t3",
		},
	} {
		t.Run(tc.name, func(t *testing.T) {
			f := withContent(t, ledgerOf(hour))
			f.fail = failAt(atomicfile.StepRename)
			f.run(tc.ours...)
			if tc.startAfresh {
				require.NoError(t, os.Remove(f.path))
			}
			f.another().run(tc.theirs...)
			f.fail = nil

			list := f.ok("timer_list", nil)
			assert.Contains(t, warnings(list), tc.warning)
			if tc.warning == "" {
				assert.Len(t, list["warnings"], 1, "only that changes are waiting")
			}
			assert.Equal(t, tc.want, f.lines())
			require.NoError(t, f.Close())
			assert.Equal(t, tc.want, f.another().lines())
		})
	}
}

func TestAChangeThatWasSavedLateIsUndoneUnderItsNewID(t *testing.T) {
	f := onFile(t, newPath(t))
	f.fail = failAt(atomicfile.StepWrite)
	f.log("ours", "09:00", "10:00")
	f.another().log("theirs", "10:00", "11:00")
	f.fail = nil
	require.NoError(t, f.Close())

	f.another().ok("timer_undo", nil)
	assert.Equal(t, []string{"t1 theirs 10:00-11:00"}, f.lines())
	f.ok("timer_undo", nil)
	assert.Empty(t, f.lines())
}

func TestUnsavedChangesOutlastAFileThatIsAwayForAWhile(t *testing.T) {
	f := withContent(t, ledgerOf(hour))
	f.log("unwanted", "08:00", "09:00")
	f.ok("timer_start", object{"task": "a", "at": "11:00"})
	f.fail = failAt(atomicfile.StepWrite)
	f.ok("timer_stop", nil)
	f.ok("timer_edit", object{"id": "t1", "note": "n"})
	f.ok("timer_edit", object{"id": "t2", "delete": true})

	require.NoError(t, os.Rename(f.path, f.path+".away"))
	assert.Equal(t, []string{"t4 review 09:00-10:00 n", "t3 a 11:00-12:00"}, f.lines())
	f.ok("timer_edit", object{"id": "t4", "task": "b"})
	require.NoError(t, os.Rename(f.path+".away", f.path))
	f.fail = nil
	require.NoError(t, f.Close())
	assert.Equal(t, []string{"t1 b 09:00-10:00 n", "t3 a 11:00-12:00"}, f.another().lines())
}

func TestAnIDMeansTheEntryThatTheCallerWasShown(t *testing.T) {
	for _, config := range []Config{{}, {Approve: approveAll}} {
		config.StoragePath = newPath(t)
		f := newFixture(t, config)
		f.fail = failAt(atomicfile.StepWrite)
		f.log("ours", "09:00", "10:00")
		f.another().log("theirs", "10:00", "11:00")
		f.fail = nil
		deleted := f.ok("timer_edit", object{"id": "t1", "delete": true})
		assert.Equal(t, "ours", field(deleted, "previous")["task"])
		assert.Contains(t, warnings(deleted), "is now t2")
		assert.Equal(t, []string{"t1 theirs 10:00-11:00"}, f.another().lines())
	}
}

func TestAnEntryWhoseRenameHappenedIsNotWrittenTwice(t *testing.T) {
	f := onFile(t, newPath(t))
	f.fail = failAt(atomicfile.StepSyncDir)
	assert.Subset(t, f.log("a", "09:00", "10:00"), unsaved)
	f.another().ok("timer_edit", object{"id": "t1", "task": "b", "start": "08:00"})
	f.fail = nil
	require.NoError(t, f.Close())
	assert.Equal(t, []string{"t1 b 08:00-10:00"}, f.another().lines())
}
