package timetrack

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/toolbelt/toolbelt/internal/atomicfile"
)

func backups(t *testing.T, path string) []string {
	t.Helper()
	names, err := filepath.Glob(path + ".corrupt-*")
	require.NoError(t, err)
	return names
}

func TestADamagedFileIsCopiedBeforeTheFirstWrite(t *testing.T) {
	for _, content := range damagedFiles {
		f := withContent(t, content)
		assert.Contains(t, f.ok("timer_status", nil)["loadError"], f.path+": the ledger is not valid JSON")
		f.refused(ErrNoRunningTimer, "timer_stop", nil)
		assert.Empty(t, backups(t, f.path))

		started := f.ok("timer_start", object{"task": "a"})
		assert.Equal(t, true, started["saved"])
		assert.Contains(t, started["loadError"], ".corrupt-")
		assert.NotContains(t, f.ok("timer_stop", nil)["loadError"], "not valid JSON")
		require.Len(t, backups(t, f.path), 1)
		assert.Equal(t, content, onFile(t, backups(t, f.path)[0]).content())
	}
}

func TestNoCopyNoWrite(t *testing.T) {
	for _, step := range allSteps {
		f := withContent(t, damagedFiles[0])
		f.fail = func(at atomicfile.Step) error { // the copy comes first, and only it fails
			if at != step {
				return nil
			}
			f.fail = nil
			return errDisk
		}
		assert.Subset(t, f.log("a", "09:00", "10:00"), unsaved)
		assert.Equal(t, damagedFiles[0], f.content())
		require.NoError(t, f.Close())
		assert.Len(t, backups(t, f.path), 1)
		assert.Equal(t, []string{"t2 a 09:00-10:00"}, f.another().lines())
	}
}

func TestWholeEntriesOutliveDamageAndTheRestStaysNamed(t *testing.T) {
	f := onFile(t, newPath(t))
	f.log("a", "07:00", "08:00")
	f.log("deleted", "08:00", "09:00")
	f.log("b", "09:00", "10:00")
	f.log("c", "10:00", "11:00")
	f.ok("timer_edit", object{"id": "t2", "delete": true})
	f.writeFile("ledger.json", strings.Replace(f.content(), `"task":"b"`, `"task":"b`, 1))

	assert.Equal(t, []string{"t1 a 07:00-08:00", "t4 c 10:00-11:00"}, f.lines())
	f.log("d", "11:00", "12:00")
	report := f.another().ok("timer_report", nil)
	assert.Equal(t, 3.0, report["entries"])
	assert.Contains(t, report["loadError"], `"t3"`)
	assert.Contains(t, f.content(), "1772614800000", "what is left of t3")

	f.ok("timer_undo", nil)
	f.ok("timer_undo", nil)
	assert.Equal(t, []string{"t1 a 07:00-08:00", "t2 deleted 08:00-09:00", "t4 c 10:00-11:00"}, f.lines())
}
