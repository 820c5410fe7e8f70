package timetrack

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/toolbelt/toolbelt"
	"github.com/toolbelt/toolbelt/internal/atomicfile"
)

var (
	allSteps = []atomicfile.Step{atomicfile.StepCreate, atomicfile.StepWrite, atomicfile.StepSync, atomicfile.StepRename, atomicfile.StepSyncDir}
	unsaved  = args{"ok": true, "saved": false, "error": "persist_failed"}
)

func TestEachStepFailsOnce(t *testing.T) {
	for _, step := range allSteps {
		for name, heal := range map[string]func(*desk){
			"the next write": func(d *desk) { d.ok("timer_edit", args{"id": "t1", "project": "p"}) },
			"a retry":        func(d *desk) { d.log("a", "10:00", "11:00") },
			"Close":          func(d *desk) { require.NoError(t, d.Close()) },
		} {
			t.Run(fmt.Sprint(step, " then ", name), func(t *testing.T) {
				d := withContent(t, ledgerOf(hour))
				d.fail = failAt(step)
				got := d.log("a", "10:00", "11:00")
				assert.Subset(t, got, unsaved)
				assert.Contains(t, got["message"], errDisk.Error())
				d.fail = nil

				status := d.ok("timer_status", nil)
				assert.Subset(t, status, args{"saved": false, "entries": 2.0})
				assert.Contains(t, warnings(status), "held in memory")
				heal(d)
				assert.Subset(t, d.ok("timer_status", nil), args{"saved": true, "warnings": []any{}})
				assert.Equal(t, []string{"t1 review 09:00-10:00", "t2 a 10:00-11:00"}, d.another().lines())
			})
		}
	}
}

func TestEachStepFailsForGood(t *testing.T) {
	for _, step := range allSteps {
		t.Run(string(step), func(t *testing.T) {
			d := withContent(t, ledgerOf(hour))
			d.fail = failAt(step)
			assert.Subset(t, d.ok("timer_start", args{"task": "a", "at": "2026-03-04 11:00"}), unsaved)
			assert.Subset(t, d.ok("timer_stop", nil), unsaved)
			assert.ErrorIs(t, d.Close(), ErrPersistFailed)
			assert.ErrorIs(t, d.Close(), errDisk)

			want := []string{"t1 review 09:00-10:00", "t2 a 11:00-12:00"}
			assert.Equal(t, want, d.lines())
			if step != atomicfile.StepSyncDir {
				want = want[:1]
			}
			assert.Equal(t, want, d.another().lines())
			assert.NoFileExists(t, d.path+atomicfile.TempSuffix)
		})
	}
}

func TestAFailedWriteAndAnotherWriterBothSurvive(t *testing.T) {
	start := func(task, at string) func(*desk) {
		return func(d *desk) { d.ok("timer_start", args{"task": task, "at": "2026-03-04 " + at}) }
	}
	edit := func(a args) func(*desk) {
		return func(d *desk) { a["id"] = "t1"; d.ok("timer_edit", a) }
	}
	logs := func(task string) func(*desk) { return func(d *desk) { d.log(task, "10:00", "11:00") } }
	const first = "t1 review 09:00-10:00"
	for _, tc := range []struct {
		name         string
		ours, theirs func(*desk)
		want         []string
		warning      string
	}{
		{"the unsaved entry gets a new id", logs("ours"), logs("theirs"), []string{first, "t2 theirs 10:00-11:00", "t3 ours 10:00-11:00"}, `t2, "ours", is now t3`},
		{"later changes follow it", func(d *desk) { start("ours", "11:00")(d); d.ok("timer_stop", args{"note": "n"}) }, logs("theirs"),
			[]string{first, "t2 theirs 10:00-11:00", "t3 ours 11:00-12:00 n"}, "is now t3"},
		{"a free id is kept", logs("ours"), edit(args{"note": "n"}), []string{first + " n", "t2 ours 10:00-11:00"}, ""},
		{"a retry through another process is not billed twice", logs("same"), logs("same"), []string{first, "t2 same 10:00-11:00"}, ""},
		{"our timer is older", start("ours", "10:00"), start("theirs", "11:00"), []string{first, "t3 ours 10:00-11:00", "t2 theirs 11:00-"}, "the older, t3"},
		{"their timer is older", start("ours", "11:00"), start("theirs", "10:00"), []string{first, "t2 theirs 10:00-11:00", "t3 ours 11:00-"}, "the older, t2"},
		{"edits of different fields merge", edit(args{"note": "n", "clear": "tags"}), edit(args{"task": "theirs"}), []string{"t1 theirs 09:00-10:00 n"}, ""},
		{"the saved edit wins a field", edit(args{"task": "ours", "note": "n"}), edit(args{"task": "theirs"}), []string{"t1 theirs 09:00-10:00 n"}, `"task":"ours"`},
		{"the saved tags win", edit(args{"tags": "ours"}), edit(args{"tags": "theirs"}), []string{first}, "changed the tags"},
		{"merged times cannot cross", edit(args{"start": "2026-03-04 09:45"}), edit(args{"end": "2026-03-04 09:15"}), []string{"t1 review 09:00-09:15"}, "changed the times"},
		{"a delete goes through", edit(args{"delete": true}), logs("theirs"), []string{"t2 theirs 10:00-11:00"}, ""},
		{"both delete", edit(args{"delete": true}), edit(args{"delete": true}), []string{}, ""},
		{"a delete spares what was changed since", edit(args{"delete": true}), edit(args{"note": "n"}), []string{first + " n"}, "t1 was not deleted"},
		{"an edit outlives a delete", edit(args{"note": "n"}), edit(args{"delete": true}), []string{"t2 review 09:00-10:00 n"}, "put back"},
		{"an edit does not land on a new ledger's t1", edit(args{"note": "n"}), func(d *desk) { require.NoError(t, os.Remove(d.path)); logs("theirs")(d) },
			[]string{"t2 review 09:00-10:00 n", "t1 theirs 10:00-11:00"}, "put back"},
	} {
		t.Run(tc.name, func(t *testing.T) {
			d := withContent(t, ledgerOf(hour))
			d.fail = failAt(atomicfile.StepRename)
			tc.ours(d)
			tc.theirs(d.another())
			d.fail = nil

			status := d.ok("timer_status", nil)
			assert.Contains(t, warnings(status), tc.warning)
			if tc.warning == "" {
				assert.Len(t, status["warnings"], 1, "only that changes are waiting")
			}
			assert.Equal(t, tc.want, d.lines())
			require.NoError(t, d.Close())
			assert.Equal(t, tc.want, d.another().lines())
		})
	}
}

func TestUnsavedChangesOutlastAFileThatIsAwayForAWhile(t *testing.T) {
	d := withContent(t, ledgerOf(hour))
	d.log("unwanted", "08:00", "09:00")
	d.ok("timer_start", args{"task": "a", "at": "2026-03-04 11:00"})
	d.fail = failAt(atomicfile.StepWrite)
	d.ok("timer_stop", nil)
	d.ok("timer_edit", args{"id": "t1", "note": "n"})
	d.ok("timer_edit", args{"id": "t2", "delete": true})

	require.NoError(t, os.Rename(d.path, d.path+".away"))
	assert.Equal(t, []string{"t4 review 09:00-10:00 n", "t3 a 11:00-12:00"}, d.lines())
	d.ok("timer_edit", args{"id": "t4", "task": "b"})
	require.NoError(t, os.Rename(d.path+".away", d.path))
	d.fail = nil
	require.NoError(t, d.Close())
	assert.Equal(t, []string{"t1 b 09:00-10:00 n", "t3 a 11:00-12:00"}, d.another().lines())
}

func TestAnIDMeansTheEntryThatTheCallerWasShown(t *testing.T) {
	d := onFile(t, newPath(t))
	d.fail = failAt(atomicfile.StepWrite)
	d.log("ours", "09:00", "10:00")
	d.another().log("theirs", "10:00", "11:00")
	d.fail = nil
	assert.Equal(t, "ours", field(d.ok("timer_edit", args{"id": "t1", "delete": true}), "previous")["task"])
	assert.Equal(t, []string{"t1 theirs 10:00-11:00"}, d.another().lines())
}

func TestAnEntryWhoseRenameHappenedIsNotWrittenTwice(t *testing.T) {
	d := onFile(t, newPath(t))
	d.fail = failAt(atomicfile.StepSyncDir)
	assert.Subset(t, d.log("a", "09:00", "10:00"), unsaved)
	d.another().ok("timer_edit", args{"id": "t1", "task": "b", "start": "2026-03-04 08:00"})
	d.fail = nil
	require.NoError(t, d.Close())
	assert.Equal(t, []string{"t1 b 08:00-10:00"}, d.another().lines())
}

// hooked is an Executor whose Update a test writes.
type hooked struct {
	LocalExecutor
	update func(ctx context.Context, revise func([]byte) (Revision, error)) error
}

func (h *hooked) Update(ctx context.Context, revise func([]byte) (Revision, error)) error {
	if h.update != nil {
		return h.update(ctx, revise)
	}
	return h.LocalExecutor.Update(ctx, revise)
}

func TestAnExecutorsFaultsLoseNothingAndDoubleNothing(t *testing.T) {
	type revise = func([]byte) (Revision, error)
	for name, update := range map[string]func(context.Context, LocalExecutor, revise) error{
		"it refuses":      func(context.Context, LocalExecutor, revise) error { return errDisk },
		"it does nothing": func(context.Context, LocalExecutor, revise) error { return nil },
		"it writes and reports failure": func(ctx context.Context, local LocalExecutor, revise revise) error {
			require.NoError(t, local.Update(ctx, revise))
			return errDisk
		},
		"it tries twice": func(_ context.Context, _ LocalExecutor, revise revise) error {
			_, _ = revise(nil)
			_, _ = revise(nil)
			return errDisk
		},
	} {
		t.Run(name, func(t *testing.T) {
			local := LocalExecutor{Path: newPath(t)}
			executor := &hooked{local, func(ctx context.Context, revise revise) error { return update(ctx, local, revise) }}
			d := inMemory(t, Config{Executor: executor})
			assert.Subset(t, d.ok("timer_start", args{"task": "a", "at": "2026-03-04 11:00"}), unsaved)
			onFile(t, local.Path).call("timer_stop", nil)
			executor.update = nil
			d.call("timer_stop", nil)
			require.NoError(t, d.Close())
			assert.Equal(t, []string{"t1 a 11:00-12:00"}, onFile(t, local.Path).lines())
		})
	}
}

func backups(t *testing.T, path string) []string {
	t.Helper()
	names, err := filepath.Glob(path + ".corrupt-*")
	require.NoError(t, err)
	return names
}

func TestADamagedFileIsCopiedBeforeTheFirstWrite(t *testing.T) {
	for _, content := range damagedFiles {
		d := withContent(t, content)
		assert.Contains(t, d.ok("timer_status", nil)["loadError"], d.path+": the ledger is not valid JSON")
		d.refused(ErrNoRunningTimer, "timer_stop", nil)
		assert.Empty(t, backups(t, d.path))

		started := d.ok("timer_start", args{"task": "a"})
		assert.Equal(t, true, started["saved"])
		assert.Contains(t, started["loadError"], ".corrupt-")
		assert.Empty(t, d.ok("timer_stop", nil)["loadError"])
		require.Len(t, backups(t, d.path), 1)
		assert.Equal(t, content, onFile(t, backups(t, d.path)[0]).content())
	}
}

func TestNoCopyNoWrite(t *testing.T) {
	for _, step := range allSteps {
		d := withContent(t, damagedFiles[0])
		d.fail = func(at atomicfile.Step) error { // the copy comes first, and only it fails
			if at != step {
				return nil
			}
			d.fail = nil
			return errDisk
		}
		assert.Subset(t, d.log("a", "09:00", "10:00"), unsaved)
		assert.Equal(t, damagedFiles[0], d.content())
		require.NoError(t, d.Close())
		assert.Len(t, backups(t, d.path), 1)
		assert.Equal(t, []string{"t1 a 09:00-10:00"}, d.another().lines())
	}
}

func TestAForeignFileIsNotWrittenOverWhileItLasts(t *testing.T) {
	for _, content := range foreignFiles {
		d := withContent(t, content)
		got := d.log("a", "10:00", "11:00")
		assert.Subset(t, got, unsaved, content)
		assert.Contains(t, got["loadError"], "not written to")
		assert.ErrorIs(t, d.Close(), ErrPersistFailed)
		assert.Equal(t, content, d.content())

		require.NoError(t, os.WriteFile(d.path, []byte(ledgerOf(hour)), 0o600))
		require.NoError(t, d.Close())
		assert.Equal(t, []string{"t1 review 09:00-10:00", "t2 a 10:00-11:00"}, d.another().lines())
	}
}

func TestAReadErrorKeepsWhatWasKnown(t *testing.T) {
	for cause, spoil := range map[string]func(path string) error{
		"not a regular file": func(path string) error { return os.Mkdir(path, 0o700) },
		"256 MiB": func(path string) error {
			require.NoError(t, os.WriteFile(path, nil, 0o600))
			return os.Truncate(path, maxLedger+1)
		},
	} {
		d := withContent(t, ledgerOf(hour))
		require.Len(t, d.lines(), 1)
		require.NoError(t, os.Rename(d.path, d.path+".away"))
		require.NoError(t, spoil(d.path))
		got := d.log("a", "10:00", "11:00")
		assert.Subset(t, got, unsaved)
		assert.Contains(t, got["loadError"], cause)
		assert.Len(t, d.lines(), 2)

		require.NoError(t, os.Remove(d.path))
		require.NoError(t, os.Rename(d.path+".away", d.path))
		require.NoError(t, d.Close())
		assert.Len(t, d.another().lines(), 2)
	}
}

func TestAChangeOfTheSameSizeAndTimeIsSeen(t *testing.T) {
	d := withContent(t, ledgerOf(hour))
	require.Len(t, d.lines(), 1)
	info, err := os.Stat(d.path)
	require.NoError(t, err)
	require.NoError(t, os.WriteFile(d.path, []byte(strings.Replace(ledgerOf(hour), "review", "deploy", 1)), 0o600))
	require.NoError(t, os.Chtimes(d.path, info.ModTime(), info.ModTime()))
	assert.Equal(t, []string{"t1 deploy 09:00-10:00"}, d.lines())
}

func TestReadersCreateNothing(t *testing.T) {
	dir := filepath.Join(t.TempDir(), "new")
	d := onFile(t, filepath.Join(dir, "ledger.json"))
	for _, tool := range d.Tools() {
		if tool.ReadOnly {
			assert.Subset(t, d.ok(tool.Name, nil), args{"saved": true, "loadError": ""})
		}
	}
	require.NoError(t, d.Close())
	assert.NoDirExists(t, dir)
}

func TestModesAndLinks(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("needs Unix modes and symlinks")
	}
	mode := func(path string) os.FileMode {
		info, err := os.Lstat(path)
		require.NoError(t, err)
		return info.Mode()
	}
	link, target := newPath(t), filepath.Join(t.TempDir(), "a", "real.json")
	require.NoError(t, os.Symlink(target, link))
	d := onFile(t, link)
	d.log("a", "09:00", "10:00")
	assert.Equal(t, os.FileMode(0o600), mode(target))
	assert.Equal(t, os.ModeDir|0o700, mode(filepath.Dir(target)))
	assert.FileExists(t, target+".lock")

	require.NoError(t, os.Chmod(target, 0o640))
	d.log("b", "10:00", "11:00")
	assert.Equal(t, os.FileMode(0o640), mode(target))
	assert.Equal(t, os.ModeSymlink, mode(link).Type())
}

// The clock in these bubbles is a fake, and a goroutine left behind fails them.
func TestWaitingForTheLock(t *testing.T) {
	locked := func(t *testing.T) (*desk, func()) {
		d := withContent(t, ledgerOf(hour))
		path, err := atomicfile.Resolve(d.path)
		require.NoError(t, err)
		unlock, err := atomicfile.Lock(t.Context(), path+".lock")
		require.NoError(t, err)
		t.Cleanup(unlock)
		return d, unlock
	}
	t.Run("just under five seconds is saved", func(t *testing.T) {
		synctest.Test(t, func(t *testing.T) {
			d, unlock := locked(t)
			time.AfterFunc(4990*time.Millisecond, unlock)
			assert.Equal(t, true, d.log("a", "10:00", "11:00")["saved"])
		})
	})
	t.Run("past them the change is held, and readers go on", func(t *testing.T) {
		synctest.Test(t, func(t *testing.T) {
			d, _ := locked(t)
			start := time.Now()
			assert.Len(t, d.another().lines(), 1)
			got := d.log("a", "10:00", "11:00")
			assert.Equal(t, 5*time.Second, time.Since(start))
			assert.Subset(t, got, unsaved)
			assert.Equal(t, "t2", field(got, "entry")["id"])
		})
	})
	t.Run("canceled calls return at once and change nothing", func(t *testing.T) {
		synctest.Test(t, func(t *testing.T) {
			d, unlock := locked(t)
			ctx, cancel := context.WithCancel(t.Context())
			errs := make(chan error)
			for range 2 { // one waits for the file, and one for the Tracker
				go func() { _, err := d.Start(ctx, StartRequest{Task: "a"}); errs <- err }()
			}
			synctest.Wait()
			start := time.Now()
			cancel()
			assert.ErrorIs(t, <-errs, toolbelt.ErrCanceled)
			assert.ErrorIs(t, <-errs, toolbelt.ErrCanceled)
			assert.Zero(t, time.Since(start))
			unlock()
			assert.Subset(t, d.ok("timer_status", nil), args{"saved": true, "running": false})
		})
	})
}
