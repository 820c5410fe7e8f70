package timetrack

import (
	"bufio"
	"fmt"
	"io"
	"math/rand/v2"
	"os"
	"os/exec"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

const writerPath, writerName = "TIMETRACK_TEST_PATH", "TIMETRACK_TEST_WRITER"

// write adds entries until it is killed, and prints each that is reported as saved.
func write(t *testing.T, path, name string) {
	tracker, err := New(Config{StoragePath: path})
	require.NoError(t, err)
	for i := 0; ; i++ {
		var change Change
		if task := fmt.Sprint(name, "-", i); i%2 == 0 {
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

func TestProcessesKilledAtRandomLoseNothing(t *testing.T) {
	if path := os.Getenv(writerPath); path != "" {
		write(t, path, os.Getenv(writerName))
	}
	const writers, lives = 4, 15
	self, err := os.Executable()
	require.NoError(t, err)
	path := newPath(t)

	var wg sync.WaitGroup
	outputs := make([]strings.Builder, writers)
	for w := range writers {
		wg.Go(func() {
			random := rand.New(rand.NewPCG(uint64(w), 5))
			for life := range lives {
				cmd := exec.CommandContext(t.Context(), self, "-test.run=^"+t.Name()+"$")
				cmd.Env = append(os.Environ(), writerPath+"="+path, fmt.Sprintf("%s=%d-%d", writerName, w, life))
				pipe, err := cmd.StdoutPipe()
				if !assert.NoError(t, err) || !assert.NoError(t, cmd.Start()) {
					return
				}
				out := bufio.NewReader(io.TeeReader(pipe, &outputs[w]))
				for range 1 + random.IntN(8) {
					_, _ = out.ReadString('\n')
				}
				time.Sleep(time.Duration(random.IntN(3000)) * time.Microsecond) // some way into a write
				assert.NoError(t, cmd.Process.Kill())
				_, _ = io.Copy(io.Discard, out)
				assert.Error(t, cmd.Wait())
			}
		})
	}
	// A reader beside them never sees half a file, or fewer entries than before.
	done := make(chan struct{})
	go func() { wg.Wait(); close(done) }()
	reader := onFile(t, path)
	for count, writing := 0, true; writing; {
		select {
		case <-done:
			writing = false
		case <-time.After(20 * time.Millisecond):
		}
		status, err := reader.Status(t.Context())
		assert.NoError(t, err)
		assert.Empty(t, status.LoadError)
		assert.Empty(t, status.Warnings)
		assert.GreaterOrEqual(t, status.Entries, count)
		count = status.Entries
	}

	list, err := reader.List(t.Context(), ReportOptions{})
	require.NoError(t, err)
	ids := map[string]string{}
	for _, e := range list.Entries {
		require.NotContains(t, ids, e.Task, "it is there twice")
		ids[e.Task] = e.ID
	}
	reported := 0
	for w := range outputs {
		for line := range strings.Lines(outputs[w].String()) {
			words := strings.Fields(line)
			require.True(t, len(words) == 3 && words[0] == "saved", outputs[w].String())
			require.Equal(t, words[1], ids[words[2]], line)
			reported++
		}
	}
	require.GreaterOrEqual(t, reported, writers*lives)
	t.Logf("%d entries reported as saved, %d in the file, after %d kills", reported, len(ids), writers*lives)
}
