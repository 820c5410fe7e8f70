package dockerinspect_test

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"
	"time"
	"unicode/utf8"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/toolbelt/toolbelt"
	"github.com/toolbelt/toolbelt/dockerinspect"
	"github.com/toolbelt/toolbelt/internal/tooltest"
)

type request = dockerinspect.LogsRequest

// entry returns a line as the engine prints it, in pieces of 16 KiB.
func entry(second int, line string) string {
	stamp := time.Date(2026, 3, 1, 10, 0, second, 0, time.UTC).Format("2006-01-02T15:04:05.000000000Z ")
	var b strings.Builder
	for ; len(line) >= 16<<10; line = line[16<<10:] {
		b.WriteString(stamp + line[:16<<10])
	}
	return b.String() + stamp + line + "\n"
}

func TestPiecesThatSplitACharacterAreRejoined(t *testing.T) {
	for _, filler := range []string{"語", "é😀", "\xff", "\uFFFD"} {
		stored := string([]rune(entry(1, "x"+strings.Repeat(filler, 40_000)+"needle"))) // as the json-file driver does
		assert.Empty(t, parseLogs(stored, "", request{Grep: "2026-"}).Lines, filler)
		assert.Len(t, parseLogs(stored, "", request{Grep: "needle"}).Lines, 1, filler)
	}
}

func parseLogs(stdout, stderr string, r request) dockerinspect.Log {
	return dockerinspect.ParseLogs(toolbelt.Output{Stdout: []byte(stdout), Stderr: []byte(stderr)}, r)
}

var logOutputs = []struct {
	name, stdout, stderr string
	request              request
	want                 []string
}{
	{"streams merge in time order", entry(1, "a") + entry(3, "c"), entry(2, "b") + entry(4, "d"), request{}, []string{"a", "b", "c", "d"}},
	{"stdout goes first in a tie", entry(1, "a"), entry(1, "b"), request{}, []string{"a", "b"}},
	{"offsets count", "2026-03-01T12:00:00+02:00 a\n", "2026-03-01T10:00:00.5Z b\n", request{}, []string{"a", "b"}},
	{"one stream", entry(1, "a"), entry(2, "b"), request{Stream: dockerinspect.Stdout}, []string{"a"}},
	{"the newest lines stay", entry(1, "a") + entry(3, "c"), entry(2, "b"), request{Tail: 2}, []string{"b", "c"}},
	{"stamps on request", entry(1, "a"), "", request{Timestamps: true}, []string{"2026-03-01T10:00:01.000000000Z a"}},
	{"a program's own stamp stays", entry(1, "2026-01-01T00:00:00Z up"), "", request{}, []string{"2026-01-01T00:00:00Z up"}},
	{"blank lines and indentation stay", entry(1, "") + entry(2, "\tat main"), "", request{}, []string{"", "\tat main"}},
	{"a last line needs no line feed", strings.TrimSpace(entry(1, "a")), "", request{}, []string{"a"}},
	{"a line with no stamp keeps its place", entry(1, "a") + "b\n" + entry(2, "c"), "", request{}, []string{"a", "b", "c"}},
	{"terminal codes go", entry(1, "\x1b[1;31mred\x1b[0m\r"), "", request{}, []string{"red"}},
	{"grep is literal", entry(1, "a.c") + entry(2, "abc"), "", request{Grep: "a.c"}, []string{"a.c"}},
	{"grep takes any letter case", entry(1, "Ошибка: ΟΔΟΣ"), "", request{Grep: "ошибка: οδος"}, []string{"Ошибка: ΟΔΟΣ"}},
	{"grep sees through colour", entry(1, "\x1b[31mERROR\x1b[0m db"), "", request{Grep: "error db"}, []string{"ERROR db"}},
	{"grep does not see the stamp", entry(1, "a"), "", request{Grep: "2026", Timestamps: true}, nil},
}

func TestParseLogs(t *testing.T) {
	for _, tc := range logOutputs {
		t.Run(tc.name, func(t *testing.T) {
			assert.Equal(t, tc.want, parseLogs(tc.stdout, tc.stderr, tc.request).Lines)
		})
	}
}

func TestErrorLinesCountsTheLinesReturned(t *testing.T) {
	var stdout strings.Builder
	for i, line := range []string{"old error", "ERROR", "Fatal", "panic:", "IOException", "Traceback", "failed with error", "fine"} {
		stdout.WriteString(entry(i, line))
	}
	assert.Equal(t, 6, parseLogs(stdout.String(), "", request{Tail: 7}).ErrorLines)
}

func TestALineIsShortenedPast2000Bytes(t *testing.T) {
	line := strings.Repeat("x", 2000)
	assert.Equal(t, []string{line}, parseLogs(entry(1, line), "", request{}).Lines)
	got := parseLogs(entry(1, line+"x"), "", request{}).Lines[0]
	assert.Len(t, got, 2000)
	assert.True(t, strings.HasSuffix(got, "x… [truncated from 2001 bytes]"), got)
}

func TestAShortenedLineKeepsItsMatch(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 500 {
		filler := []string{"x", "é", "Ⱥ", "İ", "語", "😀"}[random.IntN(6)] // two of them change length in lower case
		size := func() int { return []int{0, random.IntN(1100), random.IntN(20_000)}[random.IntN(3)] }
		line := strings.Repeat(filler, size()) + "Needle" + strings.Repeat(filler, size())
		got := parseLogs(entry(1, line), "", request{Grep: "needle"}).Lines
		require.Len(t, got, 1)
		require.Contains(t, got[0], "Needle")
		require.LessOrEqual(t, len(got[0]), 2000)
		require.True(t, utf8.ValidString(got[0]))
		require.True(t, got[0] == line || strings.HasSuffix(got[0], fmt.Sprintf("from %d bytes]", len(line))), got[0])
	}
}

func TestASearchLooksThrough50000Lines(t *testing.T) {
	for newer, want := range map[int]dockerinspect.Log{
		49_999: {Lines: []string{"needle"}, Scanned: 50_000},
		50_000: {Truncated: true, Scanned: 50_000},
	} {
		assert.Equal(t, want, parseLogs(entry(1, "needle")+strings.Repeat(entry(2, "hay"), newer), "", request{Grep: "needle"}))
	}
}

func TestTruncatedMeansThatOlderLinesExist(t *testing.T) {
	stdout := entry(1, "a") + entry(2, "b") + entry(3, "a")
	assert.False(t, parseLogs(stdout, "", request{Tail: 3}).Truncated)
	assert.True(t, parseLogs(stdout, "", request{Tail: 2}).Truncated)
	assert.False(t, parseLogs(stdout, "", request{Tail: 2, Grep: "a"}).Truncated)
	assert.True(t, parseLogs(stdout, "", request{Tail: 1, Grep: "a"}).Truncated)
}

func TestACutStreamLosesItsBrokenFirstLine(t *testing.T) {
	got := dockerinspect.ParseLogs(toolbelt.Output{Stdout: []byte(entry(1, "a")[9:] + entry(2, "b")), StdoutCut: true}, request{})
	assert.Equal(t, dockerinspect.Log{Lines: []string{"b"}, Truncated: true, Scanned: 1}, got)
}

func TestTheCommandForLogs(t *testing.T) {
	for args, want := range map[string]string{
		`{"container":"web"}`: "--tail 101 web",
		`{"container":"web","tail":0,"since":"","until":"","grep":"","stream":"both","timestamps":false}`: "--tail 101 web",
		`{"container":"web","tail":400}`:                              "--tail 401 web",
		`{"container":"web","tail":401}`:                              "--tail 401 web",
		`{"container":"web","grep":"--follow"}`:                       "--tail 50001 web",
		`{"container":"web","stream":"STDERR"}`:                       "--tail 50001 web",
		`{"container":"web","since":"1w2d"}`:                          "--tail 101 --since 216h0m0s web",
		`{"container":"web","since":"1.5h","until":"10m"}`:            "--since 1h30m0s --until 10m0s web",
		`{"container":"web","since":"2026-03-01"}`:                    "--tail 101 --since 2026-03-01T00:00:00Z web",
		`{"container":"web","until":"2026-03-01T10:00"}`:              "--until 2026-03-01T10:00:00Z web",
		`{"container":"a_1.b","until":"2026-03-01t10:00:00.5+02:00"}`: "--until 2026-03-01T10:00:00.5+02:00 a_1.b",
	} {
		assert.Equal(t, "docker logs --timestamps "+want, tooltest.Call(t, tools(t, prints("")), "docker_logs", args).Fields["command"], args)
	}
}

func TestPlanLogsRefusesWhatOnlyGoCanAsk(t *testing.T) {
	for _, r := range []request{
		{Container: "web", Stream: "stdin"},
		{Container: "web", Since: dockerinspect.Moment{Ago: -time.Hour}},
		{Container: "web", Until: dockerinspect.Moment{Ago: time.Hour, At: time.Unix(1, 0)}},
	} {
		_, err := dockerinspect.PlanLogs(r)
		assert.ErrorIs(t, err, toolbelt.ErrInvalidArguments)
	}
}

func TestTheByteBudgetKeepsTheNewestLines(t *testing.T) {
	var stdout strings.Builder
	for i := range 100 {
		stdout.WriteString(entry(i, fmt.Sprint(strings.Repeat("error ", 200), i)))
	}
	r := tooltest.Call(t, tools(t, prints(stdout.String())), "docker_logs", `{"container":"web"}`)
	var got dockerinspect.Log
	r.Into(t, &got)
	assert.LessOrEqual(t, len(r.JSON), 40_000)
	assert.True(t, got.Truncated)
	assert.Len(t, got.Lines, got.ErrorLines)
	assert.True(t, strings.HasSuffix(got.Lines[len(got.Lines)-1], " 99"))
}

func FuzzLogs(f *testing.F) {
	for _, tc := range logOutputs {
		f.Add(tc.stdout, tc.stderr, tc.request.Grep, uint8(tc.request.Tail), uint16(0))
	}
	f.Add("é", "", "X", uint8(1), uint16(16_380))
	f.Fuzz(func(t *testing.T, stdout, stderr, grep string, tail uint8, padding uint16) {
		stdout = entry(0, strings.Repeat("x", int(padding))+stdout)
		got := parseLogs(stdout, stderr, request{Grep: grep, Tail: int(tail) + 1})
		require.LessOrEqual(t, len(got.Lines), min(int(tail)+1, got.Scanned))
		for _, line := range got.Lines {
			require.LessOrEqual(t, len(line), 2000)
			require.False(t, strings.ContainsAny(line, "\n\x1b"))
		}
		executor := &script{out: toolbelt.Output{Stdout: []byte(stdout), Stderr: []byte(stderr)}}
		require.NoError(t, tooltest.Call(t, tools(t, executor), "docker_logs", tooltest.Args{"container": "web", "grep": grep}).Err)
	})
}
