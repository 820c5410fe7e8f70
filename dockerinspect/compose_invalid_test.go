package dockerinspect_test

// invalidProjects are those that Compose reads, and rejects.
var invalidProjects = []verdictCase{
	{
		name:  "a misspelt key",
		files: composeFile(web("prots: []")),
		want:  `compose.yaml:4: unknown key "prots" in services.web; did you mean "ports"?`,
	},
	{
		name:  "a service at the top",
		files: composeFile(web() + "db: {image: a}\n"),
		want:  `compose.yaml:4: unknown top-level key "db"; indent a service`,
	},
	{
		name:  "a wrong type",
		files: composeFile(web("command: [sleep, 1]")),
		want:  "compose.yaml:4: services.web.command[1] must be a string, but is a number",
	},
	{
		name:  "a number as version",
		files: composeFile("version: 3\n" + web()),
		want:  "compose.yaml:1: version must be a string",
	},
	{
		name:  "a value outside its set",
		files: composeFile(web("cgroup: hots")),
		want:  `compose.yaml:4: services.web.cgroup is "hots", but must be one of host, private`,
	},
	{
		name:  "a missing key",
		files: composeFile(web("volumes: [{target: /a}]")),
		want:  `compose.yaml:4: services.web.volumes[0] needs the key "type"`,
	},
	{
		name:  "no image",
		files: composeFile("services:\n  web: {user: a}\n"),
		want:  `compose.yaml:2: service "web" has neither`,
	},
	{
		name:  "an unknown dependency",
		files: composeFile(web("depends_on: [wbe]")),
		want: `compose.yaml:4: depends_on of service "web" names "wbe", ` +
			`which is not declared in the top-level services; did you mean "web"?`,
	},
	{
		name:  "a dependency cycle",
		files: composeFile(web("depends_on: [db]") + "  db: {image: a, depends_on: [web]}\n"),
		want:  "compose.yaml:5: dependency cycle: web -> db -> web",
	},
	{
		name:  "a cycle through links",
		files: composeFile(web("links: [db]") + "  db: {image: a, network_mode: 'service:web'}\n"),
		want:  `compose.yaml:5: service "db" is in a dependency cycle`,
	},
	{
		name:  "an enabled profile",
		files: files{"compose.yaml": web("profiles: [b]", "depends_on: [web]"), ".env": "COMPOSE_PROFILES=a, b\n"},
		want:  `compose.yaml:5: dependency cycle: web -> web`,
	},
	{
		name:  "an undeclared volume",
		files: composeFile(web("volumes:", "- conf/a:/a")),
		want: `compose.yaml:5: volumes of service "web" names "conf/a", ` +
			`which is not declared in the top-level volumes (a host path starts`,
	},
	{
		name:  "an undeclared network in an override",
		files: files{"compose.yaml": web(), override: web("networks: {n: }")},
		want:  override + `:4: networks of service "web" names "n"`,
	},
	{
		name:  "an undeclared secret",
		files: composeFile(web("secrets: [{source: s}]")),
		want:  `compose.yaml:4: secrets of service "web" names "s"`,
	},
	{
		name:  "an inherited container_name",
		files: composeFile(web("container_name: one") + "  db: {extends: web}\n"),
		want:  `compose.yaml:4: services "web" and "db" both have container_name "one"`,
	},
	{
		name: "an extends cycle across files",
		files: files{
			"compose.yaml": web("extends: {file: a.yaml, service: a}"),
			"a.yaml":       "services:\n  a: {extends: b}\n  b: {extends: a}\n",
		},
		want: "a.yaml:3: extends cycle",
	},
	{
		name:  "a port past the last",
		files: composeFile(web("ports: ['65536:80']")),
		want:  `compose.yaml:4: "65536:80" is not a valid port`,
	},
	{
		name:  "ranges of two widths",
		files: composeFile(web("ports: ['1-65535:1-65534']")),
		want:  `compose.yaml:4: "1-65535:1-65534" is not a valid port`,
	},
	{
		name:  "a required variable",
		files: composeFile(web("user: ${A?} $A")),
		want:  "compose.yaml:4: required variable A has no value",
	},
	{
		name:  "bad interpolation",
		files: composeFile(web("user: ${A:a}")),
		want:  `compose.yaml:4: "${A:a}" is not valid interpolation`,
	},
	{
		name:  "a bad project name",
		files: files{"compose.yaml": web(), ".env": "COMPOSE_PROJECT_NAME=My Shop\n"},
		want:  "compose.yaml: COMPOSE_PROJECT_NAME must",
	},
	{
		name:  "a name of no ASCII",
		files: composeFile("name: 店\n" + web()),
		want:  "compose.yaml:1: the project's name",
	},
	{
		name:  "a duration, which only compose-go knows",
		files: composeFile(web("healthcheck:", "  timeout: 5sec")),
		want:  `compose.yaml:5: 'services[web].healthcheck.timeout' time: unknown unit "sec"`,
	},
	{
		name:  "a fault beside a variable is shown",
		files: files{"compose.yaml": web("tty: $T", "volumes: [$PWD:/a]", "shm_size: big"), ".env": "T=true\n"},
		want:  "compose.yaml:6: 'services[web].shm_size'",
	},
	{
		name:  "two names for an external volume",
		files: composeFile(web() + "volumes:\n  v: {name: a, external: {name: b}}\n"),
		want:  "compose.yaml:5: name and external.name of volumes.v differ",
	},
	{
		name: "an override's other external.name",
		files: files{
			"compose.yaml": web() + "volumes: {v: {name: a}}\n",
			override:       "volumes:\n  v: {external: {name: b}}\n",
		},
		want: override + ":2: name and external.name",
	},
	{
		name:  "a mount with no target",
		files: composeFile(web("volumes:", "- /a", "- {type: tmpfs}")),
		want:  "compose.yaml:6: service volume services.web.volumes.[1] is missing",
	},
	{
		name:  "a blank profile is enabled",
		files: composeFile(web("profiles: ['']", "networks: [n]")),
		want:  `compose.yaml:5: service "web" refers to undefined network n`,
	},
	{
		name:  "a reset inside a merged list does nothing",
		files: files{"compose.yaml": web("networks: [n]"), override: web("<<: [{networks: !reset []}]")},
		want:  `compose.yaml:4: networks of service "web"`,
	},
	{
		name:  "a date as a boolean",
		files: composeFile(web("depends_on: {db: {condition: service_started, restart: 2026-01-01}}") + db),
		want:  "compose.yaml:4: 'services[web].depends_on[db].restart' expected",
	},
	{
		name:  "a fault among many keys",
		files: composeFile(web() + repeat(1100, "  s#: {image: a}\n") + "  db: {image: a, shm_size: big}\n"),
		want:  "compose.yaml:1104: 'services[db].shm_size'",
	},
	{
		name:  "an empty build context",
		files: composeFile(web("build: {additional_contexts: {a: }}")),
		want:  "compose.yaml",
	},
	{
		name:  "a missing include",
		files: composeFile("include:\n  - gone.yaml\n"),
		want:  `compose.yaml:2: "gone.yaml" does not exist`,
	},
	{
		name:  "a fault in an included file",
		files: files{"compose.yaml": "include: [a/a.yaml]\n", "a/a.yaml": web("pull_policy: x")},
		want:  "a/a.yaml:4: services.web.pull_policy 'x' does not match",
	},
	{
		name:  "a missing env file",
		files: composeFile(web("env_file:", "- gone.env")),
		want:  `compose.yaml:5: "gone.env" does not exist`,
	},
	{
		name:  "a bad line in an env file",
		files: files{"compose.yaml": web("label_file: a.env"), "a.env": "A=1\nB C=2\n"},
		want:  "a.env:2: Compose cannot read this",
	},
	{
		name:  "a bad line in a raw env file",
		files: files{"compose.yaml": web("env_file: [{path: a.env, format: raw}]"), "a.env": "A=1\nB C=2\n"},
		want:  "a.env:2: Compose cannot read this",
	},
	{
		name:  "an unknown format",
		files: files{"compose.yaml": web("env_file: [{path: a.env, format: ini}]"), "a.env": ""},
		want:  "compose.yaml:4: the format of an env_file",
	},
	{
		name:  ".env in UTF-16",
		files: files{"compose.yaml": web(), ".env": "\xff\xfeA\x00=\x001\x00"},
		want:  ".env:1: Compose cannot read this as KEY=value lines: it is UTF-16",
	},
	{
		name:  "a null pid, on which Compose panics",
		files: composeFile(web("pid:")),
		want:  "compose.yaml:4: services.web.pid is empty",
	},
	{
		name:  "a number as a file, likewise",
		files: composeFile(web("extends: {service: a, file: 1}")),
		want:  "compose.yaml:4: services.web.extends must be",
	},
	{
		name:  "an include beside a list of services, likewise",
		files: files{"compose.yaml": "include: [a.yaml]\nservices: [a]\n", "a.yaml": web()},
		want:  "compose.yaml:2: services must be a mapping",
	},
	{
		name:  "a mount that only compose-go panics on",
		files: composeFile("services:\n  web: {image: a, build: .}\n---\n" + web("build: {context: [a]}")),
		want:  "compose.yaml:7: services.web.build.context must be",
	},
	{
		name:  "two keys that exclude each other",
		files: composeFile(web("user: a", "network_mode: host", "networks: [default]")),
		want:  "compose.yaml:5: service web declares mutually exclusive",
	},
}
