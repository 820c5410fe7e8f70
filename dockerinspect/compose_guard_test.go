package dockerinspect_test

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/sirupsen/logrus"
	logtest "github.com/sirupsen/logrus/hooks/test"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/toolbelt/toolbelt"
	"github.com/toolbelt/toolbelt/dockerinspect"
	"github.com/toolbelt/toolbelt/internal/enginetest"
	"github.com/toolbelt/toolbelt/internal/tooltest"
)

// watchLogs records what reaches the global logger, through which compose-go logs.
func watchLogs(t testing.TB) *logtest.Hook {
	logger, hook := logrus.StandardLogger(), new(logtest.Hook)
	out, hooks := logger.Out, logger.ReplaceHooks(logrus.LevelHooks{logrus.WarnLevel: {hook}})
	logger.SetOutput(io.Discard)
	t.Cleanup(func() {
		logger.ReplaceHooks(hooks)
		logger.SetOutput(out)
	})
	return hook
}

func callCompose(t *testing.T, f files, executor dockerinspect.Executor, args string) tooltest.Result {
	t.Helper()
	all := inspector(t, dockerinspect.Config{Dir: f.write(t), Executor: executor, Timeout: patience}).Tools()
	r := tooltest.Call(t, all, "docker_compose_config", args)
	requireNoSecret(t, fmt.Sprint(string(r.JSON), r.Err))
	return r
}

// leaks are lines of a service whose fault Compose reports by quoting the value of S.
var leaks = []string{
	"user: ${NONE:?$S}",
	"ports: ['$S:80']",
	"ports: ['80/$S']",
	"ports: [{target: 1, host_ip: $S}]",
	"depends_on: [$S]",
	"links: [$S]",
	"networks: [$S]",
	"volumes: ['$S:/a']",
	"volumes: ['$S::']",
	"secrets: [$S]",
	"tty: $S",
	"scale: $S",
	"shm_size: $S",
	"cgroup: $S",
	"stop_grace_period: 1$S",
	"pull_policy: $S",
	"network_mode: service:$S",
	"extra_hosts: [$S]",
	"tmpfs: [$S, '$S:a']",
	"env_file: $S",
	"label_file: a/$S",
	"extends: $S",
	"extends: {file: $S, service: a}",
	"extends: {file: compose.yaml, service: $S}",
	"command: \"'$S\"\n    cpus: $S",
}

func TestAFaultShowsTheLineAsWrittenAndNoValue(t *testing.T) {
	for _, line := range leaks {
		t.Run(line, func(t *testing.T) {
			for _, f := range []files{
				{"compose.yaml": web(line), ".env": "S=" + secret},
				{
					"compose.yaml":   "include: [a/compose.yaml]\n",
					"a/compose.yaml": web(line),
					"a/.env":         "S=\"" + strings.ToUpper(secret) + "\n" + secret + "\"",
				},
			} {
				r := callCompose(t, f, nil, `{}`)
				require.ErrorIs(t, r.Err, dockerinspect.ErrInvalidCompose)
				assert.Regexp(t, `compose.yaml:[45]: .*\$S`, r.Fields["errors"])
			}
		})
	}
}

func TestAFileNamedByAVariableIsShownAsWritten(t *testing.T) {
	r := callCompose(
		t,
		files{
			"compose.yaml":     "include: [$S/a.yaml]\n",
			".env":             "S=" + secret,
			secret + "/a.yaml": web("env_file: gone.env", "restart: x"),
		},
		nil,
		`{}`,
	)
	assert.Equal(t, []any{`$S/a.yaml:4: "$S/gone.env" does not exist`}, r.Fields["errors"])
}

func TestAFileThatIsNotComposeIsNotQuoted(t *testing.T) {
	for _, content := range []string{
		"the key is S !",
		"S: 1\nS: 2",
		"name: a\nS: {image: a}",
		"password: *S",
		"A='S",
		"A=${S?S}",
		"A=${S:S}",
		"- S",
		"\"S",
		"S: !!int S",
		"secrets: {db: a$S}",
		"include: [a]\nservices: [b]\nS: a$S",
	} {
		for _, compose := range []string{
			"include: [notes]\n",
			web("extends: {file: notes, service: a}"),
			web("env_file: notes", "label_file: notes"),
		} {
			f := files{"compose.yaml": compose, "notes": strings.ReplaceAll(content, "S", "quokka") + "\n"}
			callCompose(t, f, nil, `{}`)
			assert.Error(t, callCompose(t, f, nil, `{"path":"notes"}`).Err)
		}
	}
}

func TestNothingOutsideTheRootIsReadOrFetched(t *testing.T) {
	server := httptest.NewServer(
		http.HandlerFunc(func(http.ResponseWriter, *http.Request) { t.Error("a remote include was fetched") }),
	)
	defer server.Close()
	address := server.Listener.Addr().String()
	outside := files{
		"../out/compose.yaml": "services:\n  " + secret + ": {image: a}\n",
		"../out/.env":         secret + " !\n",
		"file":                "-> ../out/compose.yaml",
		"dir":                 "-> ../out",
		"a.yaml":              web(),
	}
	for _, content := range []string{
		"include: [../out/compose.yaml]",
		"include: [file]",
		"include: [dir/compose.yaml]",
		"include: ['${PWD}/../out/compose.yaml']",
		"include: ['~/compose.yaml']",
		"include: [{path: [a.yaml, file]}]",
		"include: [{path: a.yaml, project_directory: dir}]",
		"x-a: &a {include: [file]}\n<<: *a",
		"include: !override [!reset file]",
		"include: [!!binary ZmlsZQ==]", "include: ['" + server.URL + "/a.git']", "include: ['oci://" + address +
			"/a']", "include: ['git@" + address + ":a.git']",
		web("extends: {file: file, service: a}"), web("label_file: dir/.env"), web(
			"pre_start: [{command: a, label_file: dir/.env}]",
		),
	} {
		executor := prints("")
		outside["compose.yaml"] = content
		assert.ErrorIs(t, callCompose(t, outside, executor, `{"externalCheck":true}`).Err, toolbelt.ErrOutsideRoot,
			content)
		assert.Empty(t, executor.commands)
	}
	for _, content := range []string{
		"!!binary aW5jbHVkZQ==: [file]\n" + web(),
		"include: [{path: a.yaml, ENV_FILE: dir/.env}]",
		web() + "---\n" + web("env_file: {dir/.env: }"),
	} {
		outside["compose.yaml"] = content
		assert.ErrorIs(t, callCompose(t, outside, nil, `{}`).Err, dockerinspect.ErrInvalidCompose, content)
	}
	for _, args := range []string{
		`{"path":"../out/compose.yaml"}`,
		`{"path":"file"}`,
		`{"path":"dir"}`,
		`{"path":"dir/new.yaml","content":"a"}`,
	} {
		assert.ErrorIs(t, callCompose(t, outside, nil, args).Err, toolbelt.ErrOutsideRoot, args)
	}
}

func TestAnEnvFileOutsideTheRootIsAWarningThatStopsTheExternalCheck(t *testing.T) {
	for _, f := range []files{
		composeFile(web("env_file: ../out.env")),
		{"compose.yaml": web(), ".env": "-> ../out.env"},
		{"compose.yaml": "include: [{path: a.yaml, env_file: ../out.env}]\n", "a.yaml": web()},
	} {
		f["../out.env"] = secret + " !\n"
		r := callCompose(t, f, nil, `{}`)
		require.NoError(t, r.Err)
		assert.Regexp(t, "outside the root, and was not checked", r.Fields["warnings"])

		executor := prints("")
		require.ErrorIs(t, callCompose(t, f, executor, `{"externalCheck":true}`).Err, toolbelt.ErrOutsideRoot)
		assert.Empty(t, executor.commands)
	}
}

func TestAPathThatTheCLIWouldReadDifferentlyStopsTheExternalCheck(t *testing.T) {
	for _, f := range []files{
		composeFile("include: ['${DOCKER_CONFIG:-.}/a.yaml']\n"),
		{"compose.yaml": "include: ['./${SUB}/a.yaml']\n", ".env": "SUB=${PATH:+..}\n"},
		composeFile("include: ['${PWD}/link/../a.yaml']\n"),
	} {
		f["a.yaml"] = web()
		require.NoError(t, callCompose(t, f, nil, `{}`).Err)
		assert.ErrorIs(t, callCompose(t, f, prints(""), `{"externalCheck":true}`).Err, toolbelt.ErrOutsideRoot)
	}
}

func TestTheExternalCheckGetsOnlyWhatItNeeds(t *testing.T) {
	t.Setenv("HOST_TOKEN", secret)
	dir, executor := t.TempDir(), prints("")
	in := inspector(t, dockerinspect.Config{Dir: dir, Env: map[string]string{"TAG": "1"}, Executor: executor})
	result, err := in.CheckCompose(t.Context(), dockerinspect.ComposeRequest{Content: []byte(web()), External: true})
	require.NoError(t, err)
	assert.True(t, result.External)
	c := executor.commands[0]
	assert.Equal(t, []string{"docker", "compose", "-f", "-", "--project-directory", dir, "config", "--quiet"}, c.Argv)
	assert.Equal(t, web(), string(c.Stdin))
	assert.True(t, c.Isolated && c.ReadOnly)
	assert.Subset(t, c.Env, []string{"TAG=1", "PATH=" + os.Getenv("PATH")})
	requireNoSecret(t, fmt.Sprint(c.Env))
}

func TestTheExternalChecksFailures(t *testing.T) {
	const args = `{"externalCheck":true}`
	r := callCompose(t, composeFile(web()), fails(125, "unknown shorthand flag: 'f' in -f"), args)
	require.ErrorIs(t, r.Err, dockerinspect.ErrComposeUnavailable)
	assert.Equal(t, []any{false, 125.0, []any{}}, []any{r.Fields["external"], r.Fields["exitCode"], r.Fields["errors"]})

	r = callCompose(t, composeFile(web()), fails(15, "an older rule"), args)
	require.ErrorIs(t, r.Err, dockerinspect.ErrInvalidCompose)
	assert.Regexp(t, "an older rule", r.Fields["errors"])

	r = callCompose(t, files{"compose.yaml": web("user: $S"), ".env": "S=" + secret}, fails(1, "bad user "+secret),
		args)
	assert.ErrorIs(t, r.Err, dockerinspect.ErrInvalidCompose)
}

func TestTheExternalCheckWithRealCompose(t *testing.T) {
	enginetest.UseCompose(t)
	project := files{
		"app/compose.yaml": "include: [a.yaml]\n", "app/a.yaml": web("user: ${WHO:?}",
			"env_file: a.env"), "app/a.env": "",
		"app/.env": "WHO=dev\nCOMPOSE_ENV_FILES=../../out.env\n", "app/" + override: "services:\n" +
			db, "../out.env": "not an env file!\n",
	}.write(t)
	for _, cli := range enginetest.Installed("docker") {
		in := inspector(t, dockerinspect.Config{Dir: project, DockerPath: cli, Timeout: patience})
		for _, r := range []dockerinspect.ComposeRequest{
			{Path: "app"}, {
				Path:    "app/draft.yaml",
				Content: []byte("include: [a.yaml]\n"),
			}, {Path: "new/compose.yaml", Content: []byte(web())},
		} {
			r.External = true
			result, err := in.CheckCompose(t.Context(), r)
			require.NoError(t, err, result.Command)
			assert.True(t, result.External)
			assert.Zero(t, result.ExitCode)
		}
	}
}

func TestAHostWithNoHomeStaysSilent(t *testing.T) {
	t.Setenv("HOME", "")
	logged := watchLogs(t)
	_, err := composeFile(
		web("volumes: ['~/a:/a']", "build: {context: '~', additional_contexts: [a=~/b]}") +
			"secrets: {s: {file: ~/s}}\n",
	).check(t)
	require.NoError(t, err)
	assert.Empty(t, logged.AllEntries())
}

func TestNoTemporaryFolderIsNoVerdict(t *testing.T) {
	in := inspector(t,
		dockerinspect.Config{Dir: files{"compose.yaml": "include: [a.yaml]\n", "a.yaml": web()}.write(t)})
	gone := filepath.Join(t.TempDir(), "gone")
	t.Setenv("TMPDIR", gone)
	t.Setenv("TMP", gone)
	_, err := in.CheckCompose(t.Context(), dockerinspect.ComposeRequest{})
	require.ErrorIs(t, err, toolbelt.ErrFailed)
	_, err = in.CheckCompose(t.Context(), dockerinspect.ComposeRequest{Path: "a.yaml"})
	assert.NoError(t, err, "one file needs none")
}
