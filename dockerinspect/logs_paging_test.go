package dockerinspect_test

import (
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/toolbelt/toolbelt"
	"github.com/toolbelt/toolbelt/dockerinspect"
	"github.com/toolbelt/toolbelt/internal/tooltest"
)

// A fakeEngine has one container, and answers "logs" by the real engine's rules.
type fakeEngine struct {
	config       map[string]any // the container's "Config"
	args         []string       // its program's arguments
	lines        []printed      // in the order of the engine's file
	wholeSeconds bool           // as Podman stamps them
	keptBytes    int            // of each stream; 0 for all
}

type printed struct {
	at     time.Time
	text   string
	stderr bool
}

var logStart = time.Date(2026, 3, 1, 10, 0, 0, 0, time.UTC)

// print adds lines on stdout, with a pause before each.
func (e *fakeEngine) print(pause time.Duration, lines ...string) {
	for _, line := range lines {
		e.lines = append(e.lines, printed{at: logStart.Add(time.Duration(len(e.lines)+1) * pause), text: line})
	}
}

// option returns the value of a command's option, or "".
func option(c toolbelt.Command, name string) string {
	i := slices.Index(c.Argv, name)
	if i < 0 {
		return ""
	}
	return c.Argv[i+1]
}

func (e *fakeEngine) Run(_ context.Context, c toolbelt.Command) (toolbelt.Output, error) {
	if c.Argv[1] != "logs" {
		state := map[string]string{"Status": "running"}
		inspection, err := json.Marshal(map[string]any{"State": state, "Config": e.config, "Args": e.args})
		return toolbelt.Output{Stdout: inspection}, err
	}
	lines := e.lines
	if tail, err := strconv.Atoi(option(c, "--tail")); err == nil {
		lines = lines[max(len(lines)-tail, 0):]
	}
	until, _ := time.Parse(time.RFC3339, option(c, "--until"))
	layout := "2006-01-02T15:04:05.000000000Z "
	if e.wholeSeconds {
		layout = "2006-01-02T15:04:05Z "
	}
	var out toolbelt.Output
	for _, line := range lines {
		if !until.IsZero() && line.at.After(until) {
			break
		}
		stream := &out.Stdout
		if line.stderr {
			stream = &out.Stderr
		}
		*stream = append(line.at.AppendFormat(*stream, layout), line.text+"\n"...)
	}
	out.Stdout, out.StdoutCut = e.kept(out.Stdout)
	out.Stderr, out.StderrCut = e.kept(out.Stderr)
	return out, nil
}

func (e *fakeEngine) kept(stream []byte) (end []byte, cut bool) {
	if e.keptBytes == 0 || len(stream) <= e.keptBytes {
		return stream, false
	}
	return stream[len(stream)-e.keptBytes:], true
}

// pageThrough follows next to the start of a log, and returns the lines of all pages.
func pageThrough(t *testing.T, tools []toolbelt.Tool, args tooltest.Args) []string {
	t.Helper()
	args = maps.Clone(args)
	var all []string
	for range 1000 {
		r := callLogs(t, tools, args)
		var page dockerinspect.Log
		r.Into(t, &page)
		all = append(page.Lines, all...)
		if !page.Truncated {
			return all
		}
		require.NotEmpty(t, r.Fields["next"])
		require.NotEqual(t, args["until"], r.Fields["next"], "paging goes on")
		args["until"] = r.Fields["next"]
	}
	require.FailNow(t, "paging does not end")
	return nil
}

func TestPagingFindsEveryLineOnce(t *testing.T) {
	t.Parallel()
	for seed := range tooltest.Size(40, 1500) {
		random := rand.New(rand.NewPCG(uint64(seed), 0))
		engine := &fakeEngine{wholeSeconds: random.IntN(2) == 0, keptBytes: []int{0, 2500}[random.IntN(2)]}
		pauses := []time.Duration{0, 0, 1, 31 * time.Millisecond, 400 * time.Millisecond}
		grep := []string{"", "hit", "absent"}[random.IntN(3)]
		at := logStart
		var want []string
		for i := range 150 {
			at = at.Add(pauses[random.IntN(len(pauses))])
			text := fmt.Sprint([]string{"hit ", "miss "}[random.IntN(2)], i)
			engine.lines = append(engine.lines, printed{at: at, text: text, stderr: random.IntN(5) == 0})
			if strings.Contains(text, grep) {
				want = append(want, text)
			}
		}
		budget := []int{0, 1000}[random.IntN(2)]
		in := inspector(t, dockerinspect.Config{Executor: engine, MaxResultBytes: budget})
		args := tooltest.Args{"grep": grep, "tail": 3 + random.IntN(100)}
		require.ElementsMatch(t, want, pageThrough(t, in.Tools(), args), "seed %d", seed)

		args["context"] = 2
		require.Subset(t, pageThrough(t, in.Tools(), args), want, "seed %d, with context", seed)
	}
}

func TestPagingFindsALineThatReachedTheFileLate(t *testing.T) {
	engine := &fakeEngine{lines: []printed{
		{at: logStart.Add(1), text: "a"},
		{at: logStart.Add(30), text: "c"},
		{at: logStart.Add(20), text: "b", stderr: true},
		{at: logStart.Add(40), text: "d"},
	}}
	assert.Equal(t, []string{"a", "b", "c", "d"}, pageThrough(t, tools(t, engine), tooltest.Args{"tail": 2}))
}

// A hugeLog has a line "N" at the Nth millisecond, and takes a second to read 100,000 of them.
type hugeLog struct {
	lines int
	spent time.Duration
}

func (h *hugeLog) Run(_ context.Context, c toolbelt.Command) (toolbelt.Output, error) {
	if c.Argv[1] != "logs" {
		return toolbelt.Output{}, nil
	}
	first := 0
	if tail, err := strconv.Atoi(option(c, "--tail")); err == nil {
		first = max(h.lines-tail, 0)
	}
	until, _ := time.Parse(time.RFC3339, option(c, "--until"))
	end := min(int(until.Sub(logStart).Milliseconds())+1, h.lines)
	needed := time.Duration(max(end-first, 0)) * 10 * time.Microsecond
	h.spent += min(needed, c.Timeout)
	if needed > c.Timeout {
		reached := first + int(c.Timeout/(10*time.Microsecond))
		return toolbelt.Output{Stdout: append(hugeLine(first), hugeLine(reached)...)}, toolbelt.ErrTimeout
	}
	const keptLines = 1000
	out := toolbelt.Output{StdoutCut: end-first > keptLines}
	for i := max(first, end-keptLines); i < end; i++ {
		out.Stdout = append(out.Stdout, hugeLine(i)...)
	}
	return out, nil
}

func hugeLine(n int) []byte {
	at := logStart.Add(time.Duration(n) * time.Millisecond)
	return fmt.Appendf(nil, "%s %d\n", at.Format("2006-01-02T15:04:05.000Z"), n)
}

func TestUntilIsFoundAnywhereInAHugeLog(t *testing.T) {
	for _, last := range []int{50, 200_000, 1_234_567, 4_000_000, 7_900_001, 7_999_999} {
		engine := &hugeLog{lines: 8_000_000}
		until := dockerinspect.Moment{At: logStart.Add(time.Duration(last) * time.Millisecond)}
		in := inspector(t, dockerinspect.Config{Executor: engine})
		got := logs(t, in, request{Container: "web", Until: until, Tail: 3})
		assert.Equal(t, strings.Fields(fmt.Sprint(last-2, last-1, last)), got.Lines)
		assert.True(t, got.Truncated)
		assert.Less(t, engine.spent, 30*time.Second, "until line %d", last)
	}
}

func TestSinceStillAppliesInAHugeLog(t *testing.T) {
	got := logs(t, inspector(t, dockerinspect.Config{Executor: &hugeLog{lines: 8_000_000}}), request{
		Container: "web",
		Since:     dockerinspect.Moment{At: logStart.Add(3_999_999 * time.Millisecond)},
		Until:     dockerinspect.Moment{At: logStart.Add(4_000_000 * time.Millisecond)},
	})
	assert.Equal(t, []string{"3999999", "4000000"}, got.Lines)
	assert.False(t, got.Truncated)
}
