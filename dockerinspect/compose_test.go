package dockerinspect_test

import (
	"fmt"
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
	db       = "  db: {image: postgres}\n"
	override = "compose.override.yaml"
)

// verdicts holds projects and the start of their first error, which is empty for a valid one.
var verdicts = []struct {
	name  string
	files files
	want  string
}{
	{"anchors and merges", only("x-a: &a {image: a, ports: ['0:x']}\nx-l: &l [*a]\nservices:\n  web: {<<: *l, ports: []}\n"), ""},
	{"the merge tag that yq writes", only("x-a: &a {image: a}\nservices:\n  web:\n    !!merge <<: *a\n"), ""},
	{"an alias as a key", only("x-n: &n web\nservices:\n  *n : {image: a}\n"), ""},
	{"a BOM and CRLF", only("\uFEFF" + strings.ReplaceAll(web("user: 'é'"), "\n", "\r\n")), ""},
	{"UTF-16", only("\xff\xfe" + strings.Join(strings.Split(web(), ""), "\x00") + "\x00"), ""},
	{"a date and a hexadecimal number", only(web("labels: {since: 2026-01-01}", "cpu_shares: 0x10", "ports: [0x50]")), ""},
	{"yes and no", only(web("tty: yes", "attach: No", "restart: no", "build: {context: ., pull: on}")), ""},
	{"a version and external.name", only("version: '3'\n" + web() + "volumes: {v: {external: {name: old}}}\n"), ""},
	{"the home folder", only(web("volumes: ['~/a:/a', '${HOME}/b:/b', '${PWD}:/c']")), ""},
	{"defaults of every form", only(web("user: ${A-a}$A${B:-${C:-c}}${D+${E?}}", "pull_policy: ${A-always}$A")), ""},
	{"the project's name as a variable", only("name: shop\n" + web("hostname: ${COMPOSE_PROJECT_NAME:?}")), ""},
	{"a name alone in .env sets nothing", files{"compose.yaml": web("pull_policy: ${A-always}"), ".env": "A\nB=$C${D-d}\n"}, ""},
	{"a folder named .env", files{"compose.yaml": web(), ".env/pyvenv.cfg": ""}, ""},
	{"a later mount replaces an undeclared one", only(web("volumes: ['data:/a/', {type: bind, sorce: x, target: /b}, './a:/a', './b:/b']")), ""},
	{"a later device replaces one of the wrong type", only(web("devices: [1, '']")), ""},
	{"a reset as the merged value", files{"compose.yaml": web("networks: [n]"), override: web("<<: !reset null")}, ""},
	{"a disabled service is not held to the rules", only(web() + "  tool: {profiles: [p], depends_on: [tool, gone], env_file: gone.env}\n"), ""},
	{"an optional dependency on a disabled service", only(web("depends_on: {db: {condition: service_started, required: false}}") + "  db: {image: a, profiles: [p]}\n"), ""},
	{"an override completes its base", files{"compose.yaml": "services:\n  web: {networks: [n]}\n", override: web() + "networks: {n: }\n"}, ""},
	{"an override resets a fault", files{"compose.yaml": web("depends_on: [gone]"), override: web("depends_on: !reset []")}, ""},
	{"an override leaves a key empty", files{"compose.yaml": web("user: a", "dns_opt: [a]"), override: web("user:", "dns_opt: b")}, ""},
	{"an override makes an env file optional", files{"compose.yaml": web("env_file: gone.env"), override: web("env_file: [{path: gone.env, required: false}]")}, ""},
	{"unknown keys in include and extends", files{"compose.yaml": "include: [{path: a.yaml, note: 1}]\n" + web("extends: {service: db, note: 1}"), "a.yaml": "services:\n" + db}, ""},
	{"an include's own variables and files", files{
		"compose.yaml": "include: [{path: a/a.yaml, env_file: a.env, project_directory: b}]\n", "a.env": "TAG=1\n", "b/b.env": "",
		"a/a.yaml": web("user: ${TAG:?}", "env_file: b.env"),
	}, ""},
	{"the includer's variables win", files{"compose.yaml": "include: [a/a.yaml]\n", ".env": "P=always\n", "a/.env": "P=x\n", "a/a.yaml": web("pull_policy: $P")}, ""},
	{"a diamond of includes", files{"compose.yaml": "include: [a.yaml, b.yaml]\n", "a.yaml": "include: [c.yaml]\n", "b.yaml": "include: [c.yaml]\n", "c.yaml": web("container_name: one")}, ""},
	{"extends across folders", files{
		"compose.yaml": web("extends: {file: a/a.yaml, service: a}"), "a/b/b.env": "",
		"a/a.yaml":   "services:\n  a: {extends: {file: b/b.yaml, service: b}}\n  unused: {typo: 1, extends: {file: gone.yaml, service: x}}\n",
		"a/b/b.yaml": "services:\n  b: {env_file: b.env}\n",
	}, ""},
	{"extends from the same file by name", only(web("extends: {file: compose.yaml, service: db}") + db), ""},
	{"an env file reads the service's environment", files{"compose.yaml": web("environment: [A=1]", "env_file: a.env"), "a.env": "B=${A:?}\n"}, ""},
	{"a secret's file is blank", only(web() + "secrets: {s: {file: '${UNSET}'}}\n"), ""},
	{"a mapping of many keys", files{"compose.yaml": web("labels: {b: b}"), override: web("labels: {" + repeat(1100, "a#: a,") + "}")}, ""},
	{"a tab on a blank line of a block", only(web("command: |", "  a", "  \t", "  \t# b")), ""},
	{"a comment close after a quote", only("x-a: &a {image: 'a'}#note\nservices:\n  web:\n    <<: *a\n    ports: !override\n    - \"80:80\"#web\n    scale: 1\n"), ""},
	{"a dash alone in brackets", only(web("command: [cat, -]")), ""},
	{"a backslash and a slash as text", only(web(`user: 'a\/b'`, `hostname: "a\\/b"`)), ""},
	{"a raw env file", files{"compose.yaml": web("env_file: [{path: a.env, format: raw}]"), "a.env": "# note\r\nA='${\r\n\r\nB\r\n"}, ""},

	{"a tab", only("services:\n\tweb: {}\n"), "compose.yaml:2: not valid YAML: a tab is used as indentation"},
	{"a tab on a blank line", only(web() + "\n\t\n" + db), "compose.yaml:5: a tab is used as indentation"},
	{"a tab before a comment", only(web("user: 'a'", "\t# note")), "compose.yaml:5: a tab is used as indentation"},
	{"a tab after a dash", only(web("dns:", "-\ta")), "compose.yaml:5: a tab is used as indentation"},
	{"an escaped slash", only(web(`hostname: 'a\/'`, `user: "a\/b"`)), "compose.yaml:5: Compose does not know the escape"},
	{"a fault beside a close comment", only(web("user: 'a'#note", "prots: []")), `compose.yaml:5: unknown key "prots"`},
	{"a control character", only(web("user: a # \x1b[0m")), "compose.yaml:4: not valid YAML: control characters"},
	{"Latin-1", only(web("# caf\xe9 noir")), "compose.yaml:4: not valid YAML"},
	{"a bare cron line", only(web("command: */5 * * * *")), "compose.yaml:4: not valid YAML: did not find expected alphabetic or numeric character; put quotes"},
	{"a backslash", only(web(`user: "a\.b"`)), "compose.yaml:4: not valid YAML: found unknown escape character while scanning a quoted scalar; a backslash"},
	{"a key indented too little", only(web("interval: 1s")), `compose.yaml:4: unknown key "interval" in services.web; does it belong under "healthcheck"?`},
	{"a key indented with no-break spaces", only(web("\u00a0user: a")), `compose.yaml:4: unknown key "\u00a0user" in services.web; there is a no-break space`},
	{"a section indented as a service", only(web() + "  volumes: {data: , image: a}\n"), `compose.yaml:4: unknown key "data" in services.volumes; "volumes" is indented`},
	{"a space in a mount", only(web("volumes: [./a: /a]")), `compose.yaml:4: unknown key "./a" in services.web.volumes[0]; if the entry is one value`},
	{"no space after a dash", only(web("ports:", "  -80:80")), "compose.yaml:4: services.web.ports must be a list, but is a string; start each entry"},
	{"a probe with no CMD, for which Compose names no service", only(web("healthcheck: {test: [CMD, a]}") + "  db:\n    image: a\n    healthcheck:\n      retries: 1\n      test: [a]\n    user: a\n"), "compose.yaml:9: healthcheck.test must start"},
	{"replicas of a named container", only(web("container_name: one", "deploy: {replicas: 2}", "user: a")), "compose.yaml:5: services.deploy.replicas: can't set"},
	{"a bind with no source", only(web("volumes: [{type: bind, target: /a}]")), "compose.yaml:4: invalid mount config"},
	{"a link to nothing", only(web("links:", "- db", "- gone", "user: a") + db), `compose.yaml:6: service "web" depends on undefined service "gone"`},
	{"a dependency in another profile", only(web("depends_on: [db]") + "  db: {image: a, profiles: [p]}\n"), `compose.yaml:4: service "web" depends on undefined service "db", whose profile`},
	{"an open quote in .env", files{"compose.yaml": web(), ".env": "A='1\nB=2'\n\n# note\nC=\"3\nD=4\n"}, ".env:5: Compose cannot read this as KEY=value lines: a quote is never"},
	{"bad interpolation in .env", files{"compose.yaml": web(), ".env": "\uFEFFA=1\r\nB=${\r\nC=3\r\n"}, ".env:2: Compose cannot read this"},
	{"an open quote", only(web("user: 'a", "tty: true")), "compose.yaml:4: not valid YAML"},
	{"a Markdown fence", only("```yaml\n" + web() + "```\n"), "compose.yaml:1: not valid YAML: this is a Markdown fence"},
	{"a conflict marker", only(web() + "<<<<<<< HEAD\n    user: a\n=======\n>>>>>>> b\n"), "compose.yaml:4: not valid YAML: this is a merge conflict marker"},
	{"a no-break space", only("services:\n  web:\n    image:\u00a0a\n"), "compose.yaml:2: services.web must be a mapping, but is a string; there is a no-break space"},
	{"a no-break space that breaks the syntax", only("services:\n  web:\n    image:\u00a0a\n    user: a\n"), "compose.yaml:4: not valid YAML: mapping values are not allowed in this context; there is a no-break space"},
	{"an empty last document", only(web() + "---\n"), "compose.yaml:5: this document is empty"},
	{"a repeated key", only(web("image: b")), `compose.yaml:4: key "image" is already on line 3`},
	{"a number as a key", only(web("ports: [80: 80]")), "compose.yaml:4: key 80 is not a string"},
	{"an anchor that merges itself", only("services:\n  web: &a\n    image: a\n    <<: *a\n"), `compose.yaml:4: anchor "a" holds itself`},
	{"a misspelt key", only(web("prots: []")), `compose.yaml:4: unknown key "prots" in services.web; did you mean "ports"?`},
	{"a service at the top", only(web() + "db: {image: a}\n"), `compose.yaml:4: unknown top-level key "db"; indent a service`},
	{"a wrong type", only(web("command: [sleep, 1]")), "compose.yaml:4: services.web.command[1] must be a string, but is a number"},
	{"a number as version", only("version: 3\n" + web()), "compose.yaml:1: version must be a string"},
	{"a value outside its set", only(web("cgroup: hots")), `compose.yaml:4: services.web.cgroup is "hots", but must be one of host, private`},
	{"a missing key", only(web("volumes: [{target: /a}]")), `compose.yaml:4: services.web.volumes[0] needs the key "type"`},
	{"no image", only("services:\n  web: {user: a}\n"), `compose.yaml:2: service "web" has neither`},
	{"an unknown dependency", only(web("depends_on: [wbe]")), `compose.yaml:4: depends_on of service "web" names "wbe", which is not declared in the top-level services; did you mean "web"?`},
	{"a dependency cycle", only(web("depends_on: [db]") + "  db: {image: a, depends_on: [web]}\n"), "compose.yaml:5: dependency cycle: web -> db -> web"},
	{"a cycle through links", only(web("links: [db]") + "  db: {image: a, network_mode: 'service:web'}\n"), `compose.yaml:5: service "db" is in a dependency cycle`},
	{"an enabled profile", files{"compose.yaml": web("profiles: [b]", "depends_on: [web]"), ".env": "COMPOSE_PROFILES=a, b\n"}, `compose.yaml:5: dependency cycle: web -> web`},
	{"an undeclared volume", only(web("volumes:", "- conf/a:/a")), `compose.yaml:5: volumes of service "web" names "conf/a", which is not declared in the top-level volumes (a host path starts`},
	{"an undeclared network in an override", files{"compose.yaml": web(), override: web("networks: {n: }")}, override + `:4: networks of service "web" names "n"`},
	{"an undeclared secret", only(web("secrets: [{source: s}]")), `compose.yaml:4: secrets of service "web" names "s"`},
	{"an inherited container_name", only(web("container_name: one") + "  db: {extends: web}\n"), `compose.yaml:4: services "web" and "db" both have container_name "one"`},
	{"an extends cycle across files", files{"compose.yaml": web("extends: {file: a.yaml, service: a}"), "a.yaml": "services:\n  a: {extends: b}\n  b: {extends: a}\n"}, "a.yaml:3: extends cycle"},
	{"a port past the last", only(web("ports: ['65536:80']")), `compose.yaml:4: "65536:80" is not a valid port`},
	{"ranges of two widths", only(web("ports: ['1-65535:1-65534']")), `compose.yaml:4: "1-65535:1-65534" is not a valid port`},
	{"a required variable", only(web("user: ${A?} $A")), "compose.yaml:4: required variable A has no value"},
	{"bad interpolation", only(web("user: ${A:a}")), `compose.yaml:4: "${A:a}" is not valid interpolation`},
	{"a bad project name", files{"compose.yaml": web(), ".env": "COMPOSE_PROJECT_NAME=My Shop\n"}, "compose.yaml: COMPOSE_PROJECT_NAME must"},
	{"a name of no ASCII", only("name: 店\n" + web()), "compose.yaml:1: the project's name"},
	{"a duration, which only compose-go knows", only(web("healthcheck:", "  timeout: 5sec")), `compose.yaml:5: 'services[web].healthcheck.timeout' time: unknown unit "sec"`},
	{"a fault beside a variable is shown", files{"compose.yaml": web("tty: $T", "volumes: [$PWD:/a]", "shm_size: big"), ".env": "T=true\n"}, "compose.yaml:6: 'services[web].shm_size'"},
	{"two names for an external volume", only(web() + "volumes:\n  v: {name: a, external: {name: b}}\n"), "compose.yaml:5: name and external.name of volumes.v differ"},
	{"an override's other external.name", files{"compose.yaml": web() + "volumes: {v: {name: a}}\n", override: "volumes:\n  v: {external: {name: b}}\n"}, override + ":2: name and external.name"},
	{"a mount with no target", only(web("volumes:", "- /a", "- {type: tmpfs}")), "compose.yaml:6: service volume services.web.volumes.[1] is missing"},
	{"a blank profile is enabled", only(web("profiles: ['']", "networks: [n]")), `compose.yaml:5: service "web" refers to undefined network n`},
	{"a reset inside a merged list does nothing", files{"compose.yaml": web("networks: [n]"), override: web("<<: [{networks: !reset []}]")}, `compose.yaml:4: networks of service "web"`},
	{"a date as a boolean", only(web("depends_on: {db: {condition: service_started, restart: 2026-01-01}}") + db), "compose.yaml:4: 'services[web].depends_on[db].restart' expected"},
	{"a fault among many keys", only(web() + repeat(1100, "  s#: {image: a}\n") + "  db: {image: a, shm_size: big}\n"), "compose.yaml:1104: 'services[db].shm_size'"},
	{"an empty build context", only(web("build: {additional_contexts: {a: }}")), "compose.yaml"},
	{"a missing include", only("include:\n  - gone.yaml\n"), `compose.yaml:2: "gone.yaml" does not exist`},
	{"a fault in an included file", files{"compose.yaml": "include: [a/a.yaml]\n", "a/a.yaml": web("pull_policy: x")}, "a/a.yaml:4: services.web.pull_policy 'x' does not match"},
	{"a missing env file", only(web("env_file:", "- gone.env")), `compose.yaml:5: "gone.env" does not exist`},
	{"a bad line in an env file", files{"compose.yaml": web("label_file: a.env"), "a.env": "A=1\nB C=2\n"}, "a.env:2: Compose cannot read this"},
	{"a bad line in a raw env file", files{"compose.yaml": web("env_file: [{path: a.env, format: raw}]"), "a.env": "A=1\nB C=2\n"}, "a.env:2: Compose cannot read this"},
	{"an unknown format", files{"compose.yaml": web("env_file: [{path: a.env, format: ini}]"), "a.env": ""}, "compose.yaml:4: the format of an env_file"},
	{".env in UTF-16", files{"compose.yaml": web(), ".env": "\xff\xfeA\x00=\x001\x00"}, ".env:1: Compose cannot read this as KEY=value lines: it is UTF-16"},
	{"a null pid, on which Compose panics", only(web("pid:")), "compose.yaml:4: services.web.pid is empty"},
	{"a number as a file, likewise", only(web("extends: {service: a, file: 1}")), "compose.yaml:4: services.web.extends must be"},
	{"an include beside a list of services, likewise", files{"compose.yaml": "include: [a.yaml]\nservices: [a]\n", "a.yaml": web()}, "compose.yaml:2: services must be a mapping"},
	{"a mount that only compose-go panics on", only("services:\n  web: {image: a, build: .}\n---\n" + web("build: {context: [a]}")), "compose.yaml:7: services.web.build.context must be"},
}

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
			cmd := exec.CommandContext(t.Context(), compose, "config", "--quiet")
			cmd.Dir = tc.files.write(t)
			cmd.Env = []string{"HOME=" + t.TempDir(), "PWD=" + cmd.Dir}
			out, err := cmd.CombinedOutput()
			assert.Equal(t, tc.want == "", err == nil, "%s", out)
		})
	}
}

func TestAProjectWithNoServiceIsAnError(t *testing.T) {
	for _, content := range []string{"", "# soon\n", "services: {}\n", "volumes: {v: }\n", web() + "---\nservices: {web: !reset null}\n"} {
		_, err := only(content).check(t)
		require.ErrorIs(t, err, dockerinspect.ErrInvalidCompose)
		assert.ErrorContains(t, err, "no service")
	}
}

func TestWhichFilesAreChecked(t *testing.T) {
	service := func(name string) string { return "services:\n  " + name + ": {image: a}\n" }
	dir := files{
		"compose.yml": service("first"), "docker-compose.yml": service("second"), "docker-compose.override.yml": service("extra"),
		"my app/docker-compose.yaml": service("nested") + "  off: {image: a, profiles: [p]}\n", "my app/.env": "TAG=1\n", "empty/keep": "",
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
		assert.ErrorIs(t, tooltest.Call(t, all, "docker_compose_config", tooltest.Args{"path": path}).Err, toolbelt.ErrNotFound)
	}
}

func TestEnvWinsOverDotEnvAndTheHostIsNotAsked(t *testing.T) {
	t.Setenv("FROM_HOST", "1")
	dir := files{"compose.yaml": web("pull_policy: ${POLICY}${FROM_HOST:-}"), ".env": "POLICY=wrong\n"}.write(t)
	_, err := inspector(t, dockerinspect.Config{Dir: dir, Env: map[string]string{"POLICY": "always"}}).CheckCompose(t.Context(), dockerinspect.ComposeRequest{})
	assert.NoError(t, err)
}

func TestAnEnvFileThatComposeReadsAsOneLineIsAWarning(t *testing.T) {
	result, err := files{"compose.yaml": web(), ".env": "A=1\rB=2\r"}.check(t)
	require.NoError(t, err)
	require.Len(t, result.Findings, 1)
	assert.Contains(t, result.Findings[0].String(), ".env: its lines end in CR alone")
}

func TestLintReportsEveryFaultInOrder(t *testing.T) {
	content := "version: '3'\n" + web("ports: ['0:80', '80-90:80-90', x]", "restart: allways", "privileged: true", "user: $WHO", "enviroment: []") +
		"  db:\n    ports: [{target: 1, published: 85}]\n    volumes: [/var/run/docker.sock:/s]\n    configs: [c]\n"
	var got []string
	for _, f := range dockerinspect.LintCompose([]byte(content)) {
		got = append(got, fmt.Sprintf("%s %s %d:%d", f.Severity, f.Rule, f.Line, f.Column))
	}
	assert.Equal(t, []string{
		"error port 5:36", "error unknown_key 9:5", "error value 10:3", "error undefined 13:15",
		"warning obsolete 1:1", "warning port 5:13", "warning value 6:5", "warning host_access 7:5", "warning variable 8:5",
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
		{"80:80", "80:81", true}, {"127.0.0.1:80:80", "0.0.0.0:80:80", true}, {"80:80", "127.0.0.1:80:80", true}, {"70-80:70-80", "80:1", true},
		{"80:80", "80:80/udp", false}, {"127.0.0.1:80:80", "127.0.0.2:80:80", false}, {"70-79:70-79", "80:1", false}, {"80", "80", false}, {"80-81:1", "80:1", false},
	} {
		findings := dockerinspect.LintCompose([]byte(web("ports: ['"+tc.first+"']") + "  db: {image: a, ports: ['" + tc.second + "']}\n"))
		assert.Equal(t, tc.clash, len(findings) > 0, "%v", tc)
	}
}

func TestAFaultThatComposeDoesNotPlaceHasItsLineInALargeFile(t *testing.T) {
	for nodes, line := range map[int]int{5000: 4, 5001: 4} {
		result, err := only(web("healthcheck: {test: [a]}") + "x-a: [" + strings.Repeat("1,", nodes-8) + "]").check(t)
		require.ErrorIs(t, err, dockerinspect.ErrInvalidCompose)
		assert.Equal(t, line, result.Findings[0].Line)
	}
}

func TestFindingsStopAt200(t *testing.T) {
	for typos, truncated := range map[int]bool{200: false, 201: true} {
		result, err := only(web() + repeat(typos, "    typo#: 1\n")).check(t)
		require.ErrorIs(t, err, dockerinspect.ErrInvalidCompose)
		assert.Len(t, result.Findings, 200)
		assert.Equal(t, truncated, result.Truncated)
	}
}

func TestTheByteBudgetKeepsErrorsFirst(t *testing.T) {
	all := inspector(t, dockerinspect.Config{Dir: t.TempDir(), MaxResultBytes: 1000}).Tools()
	r := tooltest.Call(t, all, "docker_compose_config", tooltest.Args{"content": "version: '3'\n" + web() + repeat(50, "    typo#: 1\n")})
	assert.LessOrEqual(t, len(r.JSON), 1000)
	assert.Contains(t, r.Fields["message"], "50 errors")
	assert.NotEmpty(t, r.Fields["errors"])
	assert.Empty(t, r.Fields["warnings"])
	assert.Equal(t, true, r.Fields["truncated"])
}
