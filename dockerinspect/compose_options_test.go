package dockerinspect_test

import (
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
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
	needsDB      = "services:\n  web: {image: a, depends_on: [db]}\n"
	portsOverlay = "services:\n  web: {ports: ['80:80']}\n"
	withProfiles = "services:\n  web: {image: a}\n" +
		"  debug: {image: a, profiles: [debug], depends_on: [db]}\n" +
		"  db: {image: a, profiles: [data]}\n"
)

// optionCases are requests that Compose's command line can make too. A valid one
// has services, and any other the start of its first error.
var optionCases = []struct {
	name     string
	files    files
	request  dockerinspect.ComposeRequest
	services []string
	want     string
}{
	{
		name:     "an overlay with its base",
		files:    files{"compose.yaml": web(), "prod.yaml": portsOverlay},
		request:  dockerinspect.ComposeRequest{Files: []string{"compose.yaml", "prod.yaml"}},
		services: []string{"web"},
	},
	{
		name:     "files leave out the override file",
		files:    files{"compose.yaml": web(), override: "services:\n" + db},
		request:  dockerinspect.ComposeRequest{Files: []string{"compose.yaml"}},
		services: []string{"web"},
	},
	{
		name: "an overlay's paths and variables start at the first file",
		files: files{
			"app/compose.yaml": web(),
			"app/.env":         "WHO=a\n",
			"app/web.env":      "",
			"deploy/prod.yaml": web("env_file: web.env", "user: ${WHO:?}"),
		},
		request:  dockerinspect.ComposeRequest{Files: []string{"app/compose.yaml", "deploy/prod.yaml"}},
		services: []string{"web"},
	},
	{
		name:    "a fault in an overlay",
		files:   files{"compose.yaml": web(), "prod.yaml": web("prots: []")},
		request: dockerinspect.ComposeRequest{Files: []string{"compose.yaml", "prod.yaml"}},
		want:    `prod.yaml:4: unknown key "prots"`,
	},
	{
		name:    "a profile whose dependency is off",
		files:   composeFile(withProfiles),
		request: dockerinspect.ComposeRequest{Profiles: []string{"debug"}},
		want:    `compose.yaml:3: service "debug" depends on undefined service "db", whose profile`,
	},
	{
		name:     "every profile",
		files:    composeFile(withProfiles),
		request:  dockerinspect.ComposeRequest{Profiles: []string{"*"}},
		services: []string{"db", "debug", "web"},
	},
	{
		name:     "profiles replace COMPOSE_PROFILES",
		files:    files{"compose.yaml": withProfiles, ".env": "COMPOSE_PROFILES=debug\n"},
		request:  dockerinspect.ComposeRequest{Profiles: []string{"data"}},
		services: []string{"db", "debug", "web"},
	},
	{
		name:    "env files replace .env",
		files:   files{"compose.yaml": web("user: ${A:?}"), ".env": "A=1\n", "prod.env": "B=1\n"},
		request: dockerinspect.ComposeRequest{EnvFiles: []string{"prod.env"}},
		want:    "compose.yaml:4: required variable A",
	},
	{
		name:     "the later env file wins, and reads the earlier",
		files:    files{"compose.yaml": web("pull_policy: $P"), "a.env": "P=x\nQ=always\n", "b.env": "P=$Q\n"},
		request:  dockerinspect.ComposeRequest{EnvFiles: []string{"a.env", "b.env"}},
		services: []string{"web"},
	},
	{
		name: "COMPOSE_FILE completes a project",
		files: files{
			"compose.yaml": needsDB,
			"db.yaml":      "services:\n" + db,
			".env":         "COMPOSE_FILE=compose.yaml:db.yaml",
		},
		services: []string{"db", "web"},
	},
	{
		name:  "COMPOSE_FILE leaves out the override file",
		files: files{"compose.yaml": needsDB, override: "services:\n" + db, ".env": "COMPOSE_FILE=compose.yaml\n"},
		want:  `compose.yaml:2: depends_on of service "web" names "db"`,
	},
	{
		name: "COMPOSE_FILE with another separator, and no usual file",
		files: files{
			"a.yaml": needsDB,
			"b.yaml": "services:\n" + db,
			".env":   "COMPOSE_PATH_SEPARATOR=;\nCOMPOSE_FILE=a.yaml;b.yaml\n",
		},
		services: []string{"db", "web"},
	},
	{
		name: "COMPOSE_FILE in another folder brings that one's .env, beneath the first",
		files: files{
			".env":             "COMPOSE_FILE=app/compose.yaml\nP=always\n",
			"app/.env":         "P=x\nWHO=a\n",
			"app/compose.yaml": web("pull_policy: $P", "user: ${WHO:?}"),
		},
		services: []string{"web"},
	},
	{
		name:     "COMPOSE_FILE in an env file that is asked for",
		files:    files{"compose.yaml": needsDB, "a.yaml": web(), "ci.env": "COMPOSE_FILE=a.yaml\n"},
		request:  dockerinspect.ComposeRequest{EnvFiles: []string{"ci.env"}},
		services: []string{"web"},
	},
	{
		name:     "files win over COMPOSE_FILE",
		files:    files{"compose.yaml": web(), ".env": "COMPOSE_FILE=gone.yaml\n"},
		request:  dockerinspect.ComposeRequest{Files: []string{"compose.yaml"}},
		services: []string{"web"},
	},
	{
		name:  "COMPOSE_FILE names a file that does not exist",
		files: files{"compose.yaml": web(), ".env": "COMPOSE_FILE=compose.yaml:" + secret + "\n"},
		want:  "entry 2 of COMPOSE_FILE",
	},
	{
		name:  "COMPOSE_FILE is empty",
		files: files{"compose.yaml": web(), ".env": "COMPOSE_FILE=\n"},
		want:  "entry 1 of COMPOSE_FILE",
	},
}

func TestComposeOptions(t *testing.T) {
	for _, tc := range optionCases {
		t.Run(tc.name, func(t *testing.T) {
			in := inspector(t, dockerinspect.Config{Dir: tc.files.write(t)})
			result, err := in.CheckCompose(t.Context(), tc.request)
			requireNoSecret(t, fmt.Sprint(result, err))
			if tc.want == "" {
				require.NoError(t, err)
				assert.Equal(t, tc.services, result.Services)
				return
			}
			require.ErrorIs(t, err, dockerinspect.ErrInvalidCompose)
			assert.True(t, strings.HasPrefix(result.Findings[0].String(), tc.want), "%v", result.Findings)
		})
	}
}

func TestRealComposeConfirmsTheOptions(t *testing.T) {
	compose := enginetest.UseCompose(t)
	for _, tc := range optionCases {
		t.Run(tc.name, func(t *testing.T) {
			var args []string
			for flag, values := range map[string][]string{
				"--file":     tc.request.Files,
				"--profile":  tc.request.Profiles,
				"--env-file": tc.request.EnvFiles,
			} {
				for _, value := range values {
					args = append(args, flag, value)
				}
			}
			cmd := exec.CommandContext(t.Context(), compose, append(args, "config", "--quiet")...)
			cmd.Dir = tc.files.write(t)
			cmd.Env = []string{"HOME=" + t.TempDir(), "PWD=" + cmd.Dir}
			out, err := cmd.CombinedOutput()
			require.Equal(t, tc.want == "", err == nil, "%s", out)

			if tc.want != "" || enginetest.Installed("docker") == nil {
				return
			}
			request := tc.request
			request.External = true
			in := inspector(t, dockerinspect.Config{Dir: cmd.Dir, Timeout: patience})
			result, err := in.CheckCompose(t.Context(), request)
			require.NoError(t, err, result.Command)
			assert.True(t, result.External)
		})
	}
}

func TestWhichFilesADraftOrANamedFileIsCheckedWith(t *testing.T) {
	project := files{
		"compose.yaml":        web(),
		override:              portsOverlay,
		"compose.prod.yaml":   portsOverlay,
		"overrides/http.yaml": portsOverlay,
		"../outside.env":      "",
	}
	for _, tc := range []struct {
		name    string
		args    tooltest.Args
		code    error
		mention string
	}{
		{name: "an override file", args: tooltest.Args{"path": override}},
		{name: "a draft of one", args: tooltest.Args{"path": "docker-compose.override.yml", "content": portsOverlay}},
		{
			name: "a draft of an overlay",
			args: tooltest.Args{
				"files":   []string{"compose.yaml", "new.yaml"},
				"path":    "new.yaml",
				"content": portsOverlay,
			},
		},
		{
			name:    "an overlay alone",
			args:    tooltest.Args{"path": "compose.prod.yaml"},
			code:    dockerinspect.ErrInvalidCompose,
			mention: `files ["compose.yaml", "compose.prod.yaml"]`,
		},
		{
			name:    "an overlay alone in files, in a folder of its own",
			args:    tooltest.Args{"files": []string{"overrides/http.yaml"}},
			code:    dockerinspect.ErrInvalidCompose,
			mention: `files ["compose.yaml", "overrides/http.yaml"]`,
		},
		{
			name:    "a path that is not among the files",
			args:    tooltest.Args{"path": "compose.yaml", "files": []string{"compose.prod.yaml"}},
			code:    toolbelt.ErrInvalidArguments,
			mention: "list every file",
		},
		{name: "a missing file", args: tooltest.Args{"files": []string{"gone.yaml"}}, code: toolbelt.ErrNotFound},
		{name: "a missing env file", args: tooltest.Args{"envFiles": []string{"gone.env"}}, code: toolbelt.ErrNotFound},
		{name: "a file outside", args: tooltest.Args{"files": []string{"../a.yaml"}}, code: toolbelt.ErrOutsideRoot},
		{
			name: "an env file outside",
			args: tooltest.Args{"envFiles": []string{"../outside.env"}},
			code: toolbelt.ErrOutsideRoot,
		},
		{name: "an option", args: tooltest.Args{"profiles": []string{"--all"}}, code: toolbelt.ErrInvalidArguments},
	} {
		t.Run(tc.name, func(t *testing.T) {
			all := inspector(t, dockerinspect.Config{Dir: project.write(t)}).Tools()
			r := tooltest.Call(t, all, "docker_compose_config", tc.args)
			require.ErrorIs(t, r.Err, tc.code)
			assert.Contains(t, r.Fields["message"], tc.mention)
		})
	}
}

func TestCOMPOSEFILEDoesNotLeadOutOfTheRoot(t *testing.T) {
	for _, list := range []string{"compose.yaml:../" + secret + ".yaml", "https://" + secret + ".invalid/a.git"} {
		project := files{"compose.yaml": web(), ".env": "COMPOSE_FILE=" + list, "../" + secret + ".yaml": web()}
		assert.ErrorIs(t, callCompose(t, project, nil, `{}`).Err, toolbelt.ErrOutsideRoot)
	}
}

func TestARootBehindASymbolicLink(t *testing.T) {
	target := composeFile(web()).write(t)
	link := filepath.Join(t.TempDir(), "link")
	require.NoError(t, os.Symlink(target, link))
	require.NoError(t, os.Symlink(filepath.Join(target, "compose.yaml"), filepath.Join(target, "absolute.yaml")))
	for _, root := range []string{link, target} {
		in := inspector(t, dockerinspect.Config{Dir: root})
		for _, request := range []dockerinspect.ComposeRequest{
			{Path: filepath.Join(target, "compose.yaml")},
			{Path: link},
			{Path: "absolute.yaml"},
			{Path: "draft.yaml", Content: []byte("include: ['" + filepath.Join(target, "compose.yaml") + "']\n")},
		} {
			result, err := in.CheckCompose(t.Context(), request)
			require.NoError(t, err)
			assert.Equal(t, []string{"web"}, result.Services)
		}
		_, err := in.CheckCompose(t.Context(), dockerinspect.ComposeRequest{Path: filepath.Dir(target)})
		assert.ErrorIs(t, err, toolbelt.ErrOutsideRoot)
	}
}

func TestAComposeResultSurvivesJSON(t *testing.T) {
	result, _ := composeFile("version: '3'\n" + web("prots: []")).check(t)
	data, err := json.Marshal(result)
	require.NoError(t, err)
	var back dockerinspect.ComposeResult
	require.NoError(t, json.Unmarshal(data, &back))
	assert.Equal(t, result, back)
	assert.Contains(t, string(data), `{"severity":"error","rule":"unknown_key","file":"compose.yaml","line":5,`)
}

func TestAMessageNamesTheFileToTurnTo(t *testing.T) {
	project := files{
		"compose.dev.yml":     web(),
		"deploy/compose.yaml": web("user: ${WHO:?}"),
		"prod.env":            "",
	}
	tools := inspector(t, dockerinspect.Config{Dir: project.write(t)}).Tools()
	for arguments, want := range map[string]string{
		`{}`:                 `such as "compose.dev.yml", "deploy/compose.yaml"`,
		`{"path": "deploy"}`: "set it in deploy/.env",
		`{"path": "deploy", "envFiles": ["prod.env"]}`: "set it in prod.env",
	} {
		assert.Contains(t, tooltest.Call(t, tools, "docker_compose_config", arguments).Fields["message"], want)
	}
}
