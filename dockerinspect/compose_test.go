package dockerinspect_test

import (
	"fmt"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/toolbelt/toolbelt"
	"github.com/toolbelt/toolbelt/dockerinspect"
	"github.com/toolbelt/toolbelt/internal/enginetest"
	"github.com/toolbelt/toolbelt/internal/tooltest"
)

const (
	db       = "  db: {image: postgres}\n"
	override = "compose.override.yaml"
)

// A verdictCase is a project and the start of its first error, which is empty for a valid one.
type verdictCase struct {
	name  string
	files files
	want  string
}

var verdicts = slices.Concat(validProjects, malformedProjects, invalidProjects)

func TestVerdicts(t *testing.T) {
	for _, tc := range verdicts {
		t.Run(tc.name, func(t *testing.T) {
			logged := watchLogs(t)
			result, err := tc.files.check(t)
			assert.Empty(t, logged.AllEntries())
			if tc.want == "" {
				require.NoError(t, err)
				assert.Contains(t, result.Services, "web")
				return
			}
			require.ErrorIs(t, err, dockerinspect.ErrInvalidCompose)
			assert.True(t, strings.HasPrefix(result.Findings[0].String(), tc.want), "%v", result.Findings)
		})
	}
}

func TestRealComposeConfirmsTheVerdicts(t *testing.T) {
	compose := enginetest.UseCompose(t)
	for _, tc := range verdicts {
		t.Run(tc.name, func(t *testing.T) {
			t.Parallel()
			cmd := exec.CommandContext(t.Context(), compose, "config", "--quiet")
			cmd.Dir = tc.files.write(t)
			cmd.Env = []string{"HOME=" + t.TempDir(), "PWD=" + cmd.Dir}
			out, err := cmd.CombinedOutput()
			assert.Equal(t, tc.want == "", err == nil, "%s", out)
		})
	}
}

func TestAProjectWithNoServiceIsAnError(t *testing.T) {
	for _, content := range []string{
		"",
		"# soon\n",
		"services: {}\n",
		"volumes: {v: }\n",
		web() + "---\nservices: {web: !reset null}\n",
	} {
		_, err := composeFile(content).check(t)
		require.ErrorIs(t, err, dockerinspect.ErrInvalidCompose)
		assert.ErrorContains(t, err, "no service")
	}
}

func TestWhichFilesAreChecked(t *testing.T) {
	service := func(name string) string { return "services:\n  " + name + ": {image: a}\n" }
	dir := files{
		"compose.yml":                 service("first"),
		"docker-compose.yml":          service("second"),
		"docker-compose.override.yml": service("extra"),
		"my app/docker-compose.yaml": service("nested") +
			"  off: {image: a, profiles: [p]}\n", "my app/.env": "TAG=1\n", "empty/keep": "",
	}.write(t)
	all := inspector(t, dockerinspect.Config{Dir: dir}).Tools()
	for _, tc := range []struct {
		path, content string
		want          []any
	}{
		{"", "", []any{"extra", "first"}},
		{"compose.yml", "", []any{"first"}},
		{filepath.Join(dir, "docker-compose.yml"), "", []any{"second"}},
		{"my app", "", []any{"nested", "off"}},
		{"", service("draft"), []any{"draft"}},
		{"new/compose.yaml", service("draft"), []any{"draft"}},
		{"my app/new.yaml", "include: [docker-compose.yaml]\nx-tag: ${TAG:?}\n", []any{"nested", "off"}},
	} {
		r := tooltest.Call(t, all, "docker_compose_config", tooltest.Args{"path": tc.path, "content": tc.content})
		require.NoError(t, r.Err)
		assert.Equal(t, tc.want, r.Fields["services"])
		assert.Contains(t, r.Fields["command"], "config --quiet")
		assert.EqualValues(t, -1, r.Fields["exitCode"])
	}
	for _, path := range []string{"gone.yaml", "empty"} {
		assert.ErrorIs(t, tooltest.Call(t, all, "docker_compose_config", tooltest.Args{"path": path}).Err,
			toolbelt.ErrNotFound)
	}
}

func TestEnvWinsOverDotEnvAndTheHostIsNotAsked(t *testing.T) {
	t.Setenv("FROM_HOST", "1")
	dir := files{"compose.yaml": web("pull_policy: ${POLICY}${FROM_HOST:-}"), ".env": "POLICY=wrong\n"}.write(t)
	in := inspector(t, dockerinspect.Config{Dir: dir, Env: map[string]string{"POLICY": "always"}})
	_, err := in.CheckCompose(t.Context(), dockerinspect.ComposeRequest{})
	assert.NoError(t, err)
}

func TestAnEnvFileThatComposeReadsAsOneLineIsAWarning(t *testing.T) {
	result, err := files{"compose.yaml": web(), ".env": "A=1\rB=2\r"}.check(t)
	require.NoError(t, err)
	require.Len(t, result.Findings, 1)
	assert.Contains(t, result.Findings[0].String(), ".env: its lines end in CR alone")
}

func TestLintReportsEveryFaultInOrder(t *testing.T) {
	content := "version: '3'\n" +
		web("ports: ['0:80', '80-90:80-90', x]", "restart: allways", "privileged: true", "user: $WHO",
			"enviroment: []") +
		"  db:\n    ports: [{target: 1, published: 85}]\n    volumes: [/var/run/docker.sock:/s]\n    configs: [c]\n"
	var got []string
	for _, f := range dockerinspect.LintCompose([]byte(content)) {
		got = append(got, fmt.Sprintf("%s %s %d:%d", f.Severity, f.Rule, f.Line, f.Column))
	}
	assert.Equal(t, []string{
		"error port 5:36", "error unknown_key 9:5", "error value 10:3", "error undefined 13:15",
		"warning obsolete 1:1",
		"warning port 5:13",
		"warning value 6:5",
		"warning host_access 7:5",
		"warning variable 8:5",
		"warning port 11:13", "warning host_access 12:15",
	}, got)
}

func TestLintLeavesOtherFilesAndVariablesAlone(t *testing.T) {
	for _, content := range []string{
		"include: [a.yaml]\nservices:\n  web: {depends_on: [db], networks: [n]}\n  api: {extends: db}\n",
		"services:\n  web: {extends: {file: a.yaml, service: a}, depends_on: [gone]}\n",
		web("ports: ['${A:-x}']", "depends_on: ['${B:?}']", "cgroup: ${C:-x}", "user: ${D:+${E:}}"),
	} {
		assert.Empty(t, dockerinspect.LintCompose([]byte(content)), content)
	}
}

func TestOneHostPortTwice(t *testing.T) {
	for _, tc := range []struct {
		first, second string
		clash         bool
	}{
		{"80:80", "80:81", true}, {
			"127.0.0.1:80:80",
			"0.0.0.0:80:80",
			true,
		}, {"80:80", "127.0.0.1:80:80", true}, {"70-80:70-80", "80:1", true},
		{"80:80", "80:80/udp", false}, {
			"127.0.0.1:80:80",
			"127.0.0.2:80:80",
			false,
		}, {"70-79:70-79", "80:1", false}, {"80", "80", false}, {"80-81:1", "80:1", false},
	} {
		findings := dockerinspect.LintCompose(
			[]byte(web("ports: ['"+tc.first+"']") + "  db: {image: a, ports: ['" + tc.second + "']}\n"),
		)
		assert.Equal(t, tc.clash, len(findings) > 0, "%v", tc)
	}
}

func TestAFaultThatComposeDoesNotPlaceHasItsLineInALargeFile(t *testing.T) {
	result, err := composeFile(web("healthcheck: {test: [a]}") + "x-a: [" + strings.Repeat("1,", 6_000) + "]").check(t)
	require.ErrorIs(t, err, dockerinspect.ErrInvalidCompose)
	assert.Equal(t, 4, result.Findings[0].Line)
}

func TestFindingsStopAt200(t *testing.T) {
	for typos, truncated := range map[int]bool{200: false, 201: true} {
		result, err := composeFile(web() + repeat(typos, "    typo#: 1\n")).check(t)
		require.ErrorIs(t, err, dockerinspect.ErrInvalidCompose)
		assert.Len(t, result.Findings, 200)
		assert.Equal(t, truncated, result.Truncated)
	}
}

func TestTheByteBudgetKeepsErrorsFirst(t *testing.T) {
	all := inspector(t, dockerinspect.Config{Dir: t.TempDir(), MaxResultBytes: 1000}).Tools()
	r := tooltest.Call(t, all, "docker_compose_config",
		tooltest.Args{"content": "version: '3'\n" + web() + repeat(50, "    typo#: 1\n")})
	assert.LessOrEqual(t, len(r.JSON), 1000)
	assert.Contains(t, r.Fields["message"], "50 errors")
	assert.NotEmpty(t, r.Fields["errors"])
	assert.Empty(t, r.Fields["warnings"])
	assert.Equal(t, true, r.Fields["truncated"])
}
