package timetrack

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"maps"
	"math/rand/v2"
	"os"
	"os/exec"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/toolbelt/toolbelt/internal/tooltest"
)

// These tell the test's own binary that it runs as a writer.
const (
	writerPath = "TIMETRACK_TEST_PATH"
	writerName = "TIMETRACK_TEST_WRITER"
)

// killWriter runs the test again as a writer, and kills it some way into a write, after a few
// lines of output. It returns all that the writer printed.
func killWriter(t *testing.T, path, name string, random *rand.Rand) string {
	cmd := exec.CommandContext(t.Context(), os.Args[0], "-test.run=^"+t.Name()+"$")
	cmd.Env = append(os.Environ(), writerPath+"="+path, writerName+"="+name)
	pipe, err := cmd.StdoutPipe()
	if !assert.NoError(t, err) || !assert.NoError(t, cmd.Start()) {
		return ""
	}
	var output strings.Builder
	lines := bufio.NewReader(io.TeeReader(pipe, &output))
	for range 1 + random.IntN(8) {
		_, _ = lines.ReadString('\n')
	}
	time.Sleep(time.Duration(random.IntN(3000)) * time.Microsecond)
	assert.NoError(t, cmd.Process.Kill())
	_, _ = io.Copy(io.Discard, lines)
	assert.Error(t, cmd.Wait())
	return output.String()
}

// addEntries adds entries until it is killed, and prints each that is reported as saved.
func addEntries(t *testing.T, path, name string) {
	tracker, err := New(Config{StoragePath: path})
	require.NoError(t, err)
	for i := 0; ; i++ {
		var change Change
		task := fmt.Sprint(name, "-", i)
		if i%2 == 0 {
			change, err = tracker.Start(t.Context(), StartRequest{Task: task, AutoStop: true})
		} else {
			change, err = tracker.Log(t.Context(), LogRequest{Task: task, Start: time.Now().Add(-time.Hour)})
		}
		require.NoError(t, err)
		if change.Saved {
			_, err = fmt.Println("saved", change.Entry.ID, change.Entry.Task)
			require.NoError(t, err)
		}
	}
}

// storedIDs returns the id of each task in a sound file.
func storedIDs(t *testing.T, path string) map[string]string {
	t.Helper()
	list, err := onFile(t, path).List(t.Context(), ReportOptions{})
	assert.NoError(t, err)
	assert.Empty(t, list.LoadError)
	assert.Empty(t, list.Warnings, "two timers are open")
	ids := map[string]string{}
	for _, e := range list.Entries {
		assert.Empty(t, ids[e.Task], "%s is there twice", e.Task)
		ids[e.Task] = e.ID
	}
	return ids
}

func TestProcessesKilledAtRandomLoseNothing(t *testing.T) {
	if path := os.Getenv(writerPath); path != "" {
		addEntries(t, path, os.Getenv(writerName))
	}
	t.Parallel()
	const writers = 4
	lives := tooltest.Size(4, 15)
	path := newPath(t)

	var wg sync.WaitGroup
	outputs := make([]string, writers)
	for w := range writers {
		wg.Go(func() {
			random := rand.New(rand.NewPCG(uint64(w), 5))
			for life := range lives {
				outputs[w] += killWriter(t, path, fmt.Sprint(w, "-", life), random)
			}
		})
	}
	done := make(chan struct{})
	go func() {
		wg.Wait()
		close(done)
	}()

	// A reader beside them never sees half a file, or fewer entries than before.
	var ids map[string]string
	for writing := true; writing; {
		select {
		case <-done:
			writing = false
		case <-time.After(20 * time.Millisecond):
		}
		before := len(ids)
		ids = storedIDs(t, path)
		assert.GreaterOrEqual(t, len(ids), before)
	}

	reported := 0
	for line := range strings.Lines(strings.Join(outputs, "")) {
		var id, task string
		_, err := fmt.Sscanf(line, "saved %s %s", &id, &task)
		require.NoError(t, err, line)
		require.Equal(t, id, ids[task], line)
		reported++
	}
	require.GreaterOrEqual(t, reported, writers*lives)
}

const batchSize = 50

// cycleBatch imports a file, tags all of it and undoes both, over and over.
func cycleBatch(t *testing.T, path string) {
	f := onFile(t, path)
	for {
		for _, call := range []toolCall{
			{"timer_import", `{"path":"batch.csv", "run":true}`},
			{"timer_edit", `{"where":{"project":"Acme/*"}, "addTags":["billed"], "run":true}`},
			{"timer_undo", `{}`},
			{"timer_undo", `{}`},
		} {
			require.Equal(t, true, f.run(call)["saved"])
			_, err := fmt.Println("saved")
			require.NoError(t, err)
		}
	}
}

func TestAKilledImportBulkEditOrUndoIsWholeOrNotAtAll(t *testing.T) {
	if path := os.Getenv(writerPath); path != "" {
		cycleBatch(t, path)
	}
	t.Parallel()
	f := withContent(t, ledgerOf(hour))
	f.writeFile("batch.csv", togglExport("batch", batchSize))
	random := rand.New(rand.NewPCG(1, 9))
	for range tooltest.Size(8, 60) {
		output := killWriter(t, f.path, "", random)
		saved := strings.Count(output, "saved\n")
		require.Equal(t, strings.Repeat("saved\n", saved), output)

		// How many entries are imported, and how many tagged, after each call of the cycle.
		type counts struct{ imported, tagged float64 }
		cycle := []counts{{0, 0}, {batchSize, 0}, {batchSize, batchSize}, {batchSize, 0}}
		got := counts{
			imported: f.ok("timer_report", `{"project":"Acme/*"}`)["entries"].(float64),
			tagged:   f.ok("timer_report", `{"tag":"billed"}`)["entries"].(float64),
		}
		require.Contains(t, []counts{cycle[saved%4], cycle[(saved+1)%4]}, got)

		// The history is in step with the entries.
		for f.call("timer_undo", nil).Err == nil {
			continue
		}
		require.Equal(t, []string{hourLine}, f.lines())
	}
}

// Three Trackers write to one file through a disk that fails at random.
func TestRandomFaultsLoseNothing(t *testing.T) {
	for seed := range tooltest.Size(4, 40) {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			t.Parallel()
			random := rand.New(rand.NewPCG(uint64(seed), 7))
			path := newPath(t)
			fixtures := []*fixture{onFile(t, path), onFile(t, path), onFile(t, path)}
			saved := map[string]string{}
			var all []string
			for step := range 60 {
				f := fixtures[random.IntN(len(fixtures))]
				f.now = atMinute(step)
				f.fail = nil
				if random.IntN(5) < 3 {
					f.fail = failAt(allSteps[random.IntN(len(allSteps))])
				}
				change, err := randomWrite(f, fmt.Sprint("task ", step), random)
				if errors.Is(err, ErrNoRunningTimer) {
					continue
				}
				require.NoError(t, err)
				require.Equal(t, f.fail == nil, change.Saved)
				all = append(all, change.Entry.Task)
				if change.Saved {
					saved[change.Entry.Task] = change.Entry.ID
				}
				stored := storedIDs(t, path)
				require.Subset(t, stored, saved, "step %d", step)
				for task := range stored {
					if name, _, isImported := strings.Cut(task, " of "); isImported {
						require.Subset(t, slices.Collect(maps.Keys(stored)), []string{name + " of 0", name + " of 1"})
					}
				}
			}
			for _, f := range fixtures {
				f.fail = nil
				require.NoError(t, f.Close())
			}
			stored := storedIDs(t, path)
			require.Subset(t, stored, saved)
			require.Subset(t, slices.Collect(maps.Keys(stored)), all)
		})
	}
}

// randomWrite makes a change, and returns it with one of the entries that it touched.
func randomWrite(f *fixture, task string, random *rand.Rand) (Change, error) {
	ctx := f.t.Context()
	switch random.IntN(4) {
	case 0:
		return f.Start(ctx, StartRequest{Task: task, AutoStop: true})
	case 1:
		return f.Log(ctx, LogRequest{Task: task, Start: atMinute(-1)})
	case 2:
		return f.Stop(ctx, StopRequest{Note: task})
	}
	name := task + ".csv"
	f.writeFile(name, togglExport(task+" of", 2))
	imported, err := f.Import(ctx, name, ImportOptions{Run: true})
	require.NoError(f.t, err)
	list, err := f.List(ctx, ReportOptions{Task: task + " of 0"})
	return Change{Entry: &list.Entries[0], State: imported.State}, err
}
