//go:build unix

package suite_test

import (
	"context"
	"os"
	"os/exec"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/toolbelt/toolbelt"
	"github.com/toolbelt/toolbelt/internal/tooltest"
)

// setup leaves a merge with a conflict, .env files, a Compose file and a stand-in docker.
const setup = `
git init -q -b main
git config user.name 'Dev One'; git config user.email one@example.com
commit() { echo "$1" >f; git add f; git commit -qm "fix: $1"; }
commit base; git switch -qc topic; commit theirs; git switch -q main; commit ours
git merge topic || true
echo A=1 | tee .env .env.dev >.env.local
echo 'services: {web: {image: "nginx:${A}"}}' >compose.yaml
cat >docker <<'END'
#!/bin/sh
case " $* " in
*" logs "*) echo '2026-03-02T09:00:00.000000000Z ready' ;;
*" inspect "*) echo '[{"Id":"a1","Name":"/web","State":{"Status":"running"}}]' ;;
*) echo '{"ID":"a1","Names":"web"}' ;;
esac
END
chmod +x docker
`

var calls = map[string]string{
	"git_branch_plan":       `{"action":"list","run":true}`,
	"git_conflicts_parse":   `{"text":"UU f\n"}`,
	"git_log_format":        `{"text":"abc1234 fix: one\n"}`,
	"git_conflicts":         `{}`,
	"git_resolve":           `{"action":"ours","paths":["f"]}`,
	"git_log":               `{}`,
	"docker_ps":             `{}`,
	"docker_logs":           `{"container":"web"}`,
	"docker_inspect":        `{"container":"web"}`,
	"docker_compose_config": `{}`,
	"timer_start":           `{"task":"a","autoStop":true}`,
	"timer_stop":            `{}`,
	"timer_status":          `{}`,
	"timer_log":             `{"task":"b","start":"2026-03-02 09:00","durationMin":5}`,
	"timer_report":          `{"groupBy":"day","timezone":"Asia/Tokyo"}`,
	"timer_list":            `{"format":"csv"}`,
	"timer_edit":            `{"id":"t1","note":"c"}`,
	"env_parse":             `{"text":"A=1"}`,
	"env_diff":              `{"a":"A=1","b":"A=2"}`,
	"env_validate":          `{"text":"A=1","schema":{"required":["A"]}}`,
	"env_serialize":         `{"values":{"A":1}}`,
	"env_edit":              `{"text":"A=1","unset":["A"]}`,
	"env_lint":              `{"text":"A=$B"}`,
	"env_file_check":        `{}`,
	"env_file_edit":         `{"path":".env.local","set":[{"key":"B","value":"2"}]}`,
	"env_file_switch":       `{"profile":"dev","run":true}`,
}

func workingTools(t *testing.T) []toolbelt.Tool {
	t.Helper()
	t.Setenv("GIT_CONFIG_GLOBAL", os.DevNull)
	t.Setenv("GIT_CONFIG_NOSYSTEM", "1")
	sh := exec.CommandContext(t.Context(), "sh", "-ec", setup)
	sh.Dir = t.TempDir()
	out, err := sh.CombinedOutput()
	require.NoError(t, err, "%s", out)
	tools := allTools(t, sh.Dir)
	require.NoError(t, tooltest.Call(t, tools, "timer_log", calls["timer_log"]).Err)
	return tools
}

func TestAllToolsAtOnce(t *testing.T) {
	const copies = 4
	tools := workingTools(t)
	results := make([]toolbelt.Result, copies*len(tools))
	var running sync.WaitGroup
	for i := range results {
		tool := tools[i%len(tools)]
		running.Go(func() { results[i] = tool.Call(t.Context(), []byte(calls[tool.Name])) })
	}
	running.Wait()
	for i, result := range results {
		tool := tools[i%len(tools)]
		r := tooltest.Check(t, tool, result)
		if r.Fields["error"] != "no_running_timer" { // a stop may come before any start
			assert.NoError(t, r.Err, tool.Name)
		}
	}
}

func TestEveryToolHonoursACanceledContext(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	for _, tool := range workingTools(t) {
		assert.ErrorIs(t, tooltest.Check(t, tool, tool.Call(ctx, []byte(calls[tool.Name]))).Err, toolbelt.ErrCanceled, tool.Name)
	}
}
