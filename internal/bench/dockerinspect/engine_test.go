package dockerinspect_test

import (
	"context"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/url"
	"os/exec"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/toolbelt/toolbelt"
	"github.com/toolbelt/toolbelt/dockerinspect"
	"github.com/toolbelt/toolbelt/internal/bench"
	"github.com/toolbelt/toolbelt/internal/enginetest"
	"github.com/toolbelt/toolbelt/internal/tooltest"
)

// peers returns the bare CLI call and, where the engine is on a local socket, the request that it makes.
func peers(b *testing.B, engine *enginetest.Engine, path string, args ...string) []bench.Peer {
	b.Helper()
	all := []bench.Peer{{Name: "cli", Run: func() {
		_, err := exec.Command(engine.CLI, args...).CombinedOutput()
		require.NoError(b, err)
	}}}
	socket, ok := strings.CutPrefix(engine.Do(b, "context", "inspect", "--format", "{{.Endpoints.docker.Host}}"), "unix://")
	if !ok {
		return all
	}
	client := &http.Client{Transport: &http.Transport{DialContext: func(ctx context.Context, _, _ string) (net.Conn, error) {
		return new(net.Dialer).DialContext(ctx, "unix", socket)
	}}}
	b.Cleanup(client.CloseIdleConnections)
	return append(all, bench.Peer{Name: "socket", Run: func() {
		response, err := client.Get("http://engine" + path)
		require.NoError(b, err)
		require.Equal(b, http.StatusOK, response.StatusCode)
		_, err = io.Copy(io.Discard, response.Body)
		require.NoError(b, err)
		require.NoError(b, response.Body.Close())
	}})
}

func BenchmarkVersusEngine(b *testing.B) {
	engine := enginetest.New(b, "docker")
	tools := inspector(b, dockerinspect.Config{}).Tools()
	flood := engine.Run(b, enginetest.Flood)
	for range 9 {
		engine.Create(b, enginetest.Serve)
	}
	logs := "/containers/" + flood + "/logs?stdout=1&stderr=1&timestamps=1&tail="

	b.Run("ps", func(b *testing.B) {
		bench.Alternate(b, bench.Call(b, tools, "docker_ps", tooltest.Args{"all": true, "name": "toolbelt-test"}),
			peers(b, engine, "/containers/json?all=1&filters="+url.QueryEscape(`{"name":["toolbelt-test"]}`), "ps", "--all", "--filter", "name=toolbelt-test")...)
	})
	b.Run("logs", func(b *testing.B) {
		bench.Alternate(b, bench.Call(b, tools, "docker_logs", tooltest.Args{"container": flood}),
			peers(b, engine, logs+"100", "logs", "--timestamps", "--tail", "100", flood)...)
	})
	b.Run("logs-grep", func(b *testing.B) {
		bench.Alternate(b, bench.Call(b, tools, "docker_logs", tooltest.Args{"container": flood, "grep": "request 17000"}),
			peers(b, engine, logs+"50000", "logs", "--timestamps", "--tail", "50000", flood)...)
	})
}

// replay is an Executor that costs nothing, so that the rest is timed alone.
type replay toolbelt.Output

func (r replay) Run(context.Context, toolbelt.Command) (toolbelt.Output, error) {
	return toolbelt.Output(r), nil
}

// scaleTool times a tool, and the method behind it, on the output for each size.
func scaleTool(b *testing.B, tool string, args tooltest.Args, usual int, output func(n int) string, method func(*dockerinspect.Inspector) error) {
	b.Helper()
	replaying := func(b *testing.B, n int) *dockerinspect.Inspector {
		return inspector(b, dockerinspect.Config{Executor: replay{Stdout: []byte(output(n))}})
	}
	b.Run("api", func(b *testing.B) {
		bench.Scale(b, usual, func(b *testing.B, n int) func() {
			in := replaying(b, n)
			return func() { require.NoError(b, method(in)) }
		})
	})
	b.Run("call", func(b *testing.B) {
		bench.Scale(b, usual, func(b *testing.B, n int) func() { return bench.Call(b, replaying(b, n).Tools(), tool, args) })
	})
}

func BenchmarkScalePS(b *testing.B) {
	row := `{"ID":"` + strings.Repeat("a1", 32) + `","Names":"shop-api-#","Image":"example/api:1.4","Status":"Up 3 hours (healthy)",` +
		`"Ports":"0.0.0.0:8080-\u003e80/tcp","State":"running","Project":"shop","Service":"api"}` + "\n"
	scaleTool(b, "docker_ps", tooltest.Args{}, 12, func(n int) string { return repeat(n, row) }, func(in *dockerinspect.Inspector) error {
		_, err := in.PS(b.Context(), dockerinspect.PSRequest{})
		return err
	})
}

const stamp = "2026-03-01T10:00:00.123456789Z "

func scaleLogs(b *testing.B, usual int, output func(n int) string) {
	b.Helper()
	scaleTool(b, "docker_logs", tooltest.Args{"container": "web", "grep": "order=77"}, usual, output, func(in *dockerinspect.Inspector) error {
		_, err := in.Logs(b.Context(), dockerinspect.LogsRequest{Container: "web", Grep: "order=77"})
		return err
	})
}

func BenchmarkScaleLogs(b *testing.B) {
	scaleLogs(b, 5000, func(n int) string {
		return repeat(n, stamp+"INFO request served in 12ms path=/api/v1/orders order=# status=200\n")
	})
}

func BenchmarkAwkwardLogs(b *testing.B) {
	b.Run("one-huge-line", func(b *testing.B) {
		scaleLogs(b, 60, func(n int) string { return strings.Repeat(stamp+strings.Repeat("x", 16<<10), n) + stamp + "order=77\n" })
	})
	b.Run("terminal-codes", func(b *testing.B) {
		scaleLogs(b, 5000, func(n int) string { return repeat(n, stamp+"\x1b[32mINFO\x1b[0m \x1b[2morder=\x1b[0m#\r\n") })
	})
}

func BenchmarkScaleInspect(b *testing.B) {
	output := func(n int) string {
		return fmt.Sprintf(`[{"Id":"a1","Name":"/api","State":{"Status":"exited","ExitCode":137,"OOMKilled":true},"Config":{"Env":[%s"PATH=/bin"],"Labels":{%s"a":"b"}}}]`,
			repeat(n, `"SETTING_#=some value",`), repeat(n, `"example.label.#":"some value",`))
	}
	scaleTool(b, "docker_inspect", tooltest.Args{"container": "api"}, 30, output, func(in *dockerinspect.Inspector) error {
		_, err := in.Inspect(b.Context(), "api")
		return err
	})
}
