package examples_test

import (
	"context"
	"encoding/csv"
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/toolbelt/toolbelt"
	"github.com/toolbelt/toolbelt/dockerinspect"
	"github.com/toolbelt/toolbelt/internal/enginetest"
	"github.com/toolbelt/toolbelt/timetrack"
)

// TestTour does an agent's morning of work through MCP, in a temporary folder.
func TestTour(t *testing.T) {
	p := newProject(t)
	engine, container := crashedContainer(t)
	now := time.Date(2026, 3, 2, 9, 0, 0, 0, time.UTC)
	a := newAgent(t, p.tools(dockerinspect.Config{Executor: engine}, timetrack.Config{Now: func() time.Time { return now }}))
	fmt.Println("Each call is shown after >, then its result, less the empty fields.")

	chapter("Start the clock")
	a.call("timer_start", object{"task": "Add search", "project": "shop", "tags": []string{"api"}})

	chapter("Take a branch through a conflict")
	branchAndMerge(t, a, p)

	chapter("Write the release notes")
	notes := a.call("git_log", object{})
	assert.Equal(t, "v1.3.0", notes["nextVersion"])
	assert.Contains(t, notes["rendered"], "wait longer for search")
	pasted := a.call("git_log_format", object{"text": p.git("log", "--oneline", "--no-merges"), "style": "plain"})
	assert.EqualValues(t, 3, pasted["count"])

	chapter("Check a Compose file")
	checkCompose(t, a, p)

	chapter("Find out why a container is down")
	if engine != nil {
		fmt.Println("A scripted Executor plays the engine here. TOOLBELT_ENGINE=1 uses a real container.")
	}
	assert.Len(t, a.call("docker_ps", object{"all": true, "name": container})["containers"], 1)
	assert.Contains(t, a.call("docker_inspect", object{"container": container})["diagnosis"], "code 1")
	assert.Equal(t, []any{"starting", "fatal: cannot reach the database"}, a.call("docker_logs", object{"container": container})["lines"])

	chapter("Validate settings, and switch a profile without seeing a value")
	switchProfile(t, a, p)

	chapter("Bill the time")
	now = now.Add(100 * time.Minute)
	bill(t, a, p)
}

func chapter(title string) { fmt.Printf("\n===== %s =====\n", title) }

func branchAndMerge(t *testing.T, a *agent, p project) {
	p.commit("app.conf", "name = shop\ntimeout = 10\n", "chore: start")
	p.git("tag", "v1.2.0")
	a.call("git_branch_plan", object{"action": "create", "branch": "feature/search", "run": true})
	p.commit("app.conf", "name = shop\ntimeout = 30\n", "feat(search): wait longer for search")
	a.call("git_branch_plan", object{"action": "switch", "branch": "main", "run": true})
	p.commit("app.conf", "name = shop\ntimeout = 5\n", "fix: give up sooner")

	merge := a.try("git_branch_plan", object{"action": "merge", "branch": "feature/search", "run": true})
	require.Equal(t, false, merge["ok"])
	assert.Equal(t, "merge", a.call("git_conflicts_parse", object{"text": p.git("status")})["operation"])
	assert.Equal(t, []any{"app.conf"}, a.call("git_conflicts", object{})["paths"])
	a.call("git_resolve", object{"action": "replace", "paths": []string{"app.conf"}, "hunk": 1, "text": "timeout = 20\n", "run": true})
	assert.Equal(t, false, a.call("git_resolve", object{"action": "continue", "run": true})["inProgress"])
	assert.Equal(t, "name = shop\ntimeout = 20", p.git("show", "main:app.conf"))

	refused := a.try("git_branch_plan", object{"action": "publish", "branch": "main", "force": true, "run": true})
	assert.Equal(t, "protected_branch", refused["error"])
}

func checkCompose(t *testing.T, a *agent, p project) {
	const faulty = `services:
  web:
    image: shop:1.3
    prots: ["8080:80"]
    depends_on: [databse]
  database:
    image: postgres:17
`
	p.write("compose.yaml", faulty)
	faults := a.try("docker_compose_config", object{})["errors"]
	require.Len(t, faults, 2)
	assert.Regexp(t, `compose.yaml:4:.*ports.*compose.yaml:5:.*database`, fmt.Sprint(faults))
	p.write("compose.yaml", strings.NewReplacer("prots", "ports", "databse", "database").Replace(faulty))
	a.call("docker_compose_config", object{})
}

func switchProfile(t *testing.T, a *agent, p project) {
	verdict := a.call("env_validate", object{"text": "PORT=eighty\n", "schema": object{
		"required": []string{"PORT", "TOKEN"}, "checks": []object{{"key": "PORT", "check": "port"}},
	}})
	assert.Equal(t, false, verdict["valid"])
	assert.Equal(t, []any{"TOKEN"}, verdict["missing"])

	const dev, staging = "PORT=8080\nTOKEN=sesame-dev\n", "PORT=8080\nTOKEN=sesame-staging\nCDN=on\n"
	p.write(".env", dev)
	p.write(".env.staging", staging)
	assert.Equal(t, []any{"staging"}, a.call("env_file_check", object{})["profiles"])
	assert.Equal(t, "unsaved_changes", a.try("env_file_switch", object{"profile": "staging", "run": true})["error"])
	switched := a.call("env_file_switch", object{"profile": "staging", "saveAs": "dev", "run": true})
	assert.Equal(t, []any{"TOKEN"}, switched["changed"])
	assert.Equal(t, []string{staging, dev}, []string{p.read(".env"), p.read(".env.dev")})
	assert.NotContains(t, a.seen.String(), "sesame")
}

func bill(t *testing.T, a *agent, p project) {
	assert.Equal(t, true, a.call("timer_stop", object{"note": "released as v1.3.0"})["saved"])
	a.call("timer_log", object{"task": "Plan search", "project": "shop", "start": "2026-03-02 08:00", "durationMin": 30})
	assert.Contains(t, p.read("hours.json"), "Plan search")
	report := a.call("timer_report", object{"period": "today", "groupBy": "task", "roundMin": 15})
	assert.EqualValues(t, (135 * time.Minute).Milliseconds(), report["roundedMs"])

	invoice := a.call("timer_list", object{"period": "today", "format": "csv", "roundMin": 15})
	rows, err := csv.NewReader(strings.NewReader(invoice["text"].(string))).ReadAll()
	require.NoError(t, err)
	require.Len(t, rows, 3)
	hours := slices.Index(rows[0], "hours")
	assert.Regexp(t, `^0\.50* 1\.750*$`, rows[1][hours]+" "+rows[2][hours])
}

// crashedContainer returns the name of a container that has crashed, and the
// Executor that reaches it: nil, the default, where the engine is real.
func crashedContainer(t *testing.T) (dockerinspect.Executor, string) {
	if os.Getenv("TOOLBELT_ENGINE") == "1" {
		return nil, enginetest.New(t, "docker").Run(t, enginetest.Crash)
	}
	return scriptedEngine{}, "shop-web-1"
}

// scriptedEngine answers as the docker CLI does for one crashed container.
type scriptedEngine struct{}

func (scriptedEngine) Run(_ context.Context, c toolbelt.Command) (toolbelt.Output, error) {
	id := strings.Repeat("5b1e", 16)
	switch {
	case slices.Contains(c.Argv, "ps"):
		return toolbelt.Output{Stdout: []byte(`{"ID":"` + id + `","Names":"shop-web-1","Image":"shop:1.3","State":"exited","Status":"Exited (1) 2 minutes ago"}`)}, nil
	case slices.Contains(c.Argv, "inspect"):
		return toolbelt.Output{Stdout: []byte(`[{"Id":"` + id + `","Name":"/shop-web-1",
			"State":{"Status":"exited","ExitCode":1,"StartedAt":"2026-03-02T09:30:00Z","FinishedAt":"2026-03-02T09:30:02Z"},
			"Config":{"Image":"shop:1.3","Env":["TOKEN=sesame-dev"]}}]`)}, nil
	case slices.Contains(c.Argv, "logs"):
		return toolbelt.Output{
			Stdout: []byte("2026-03-02T09:30:00.100000000Z starting\n"),
			Stderr: []byte("2026-03-02T09:30:01.900000000Z fatal: cannot reach the database\n"),
		}, nil
	}
	return toolbelt.Output{ExitCode: -1}, fmt.Errorf("the script has no answer to %s", c)
}
