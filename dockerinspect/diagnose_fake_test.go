package dockerinspect_test

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/toolbelt/toolbelt"
	"github.com/toolbelt/toolbelt/dockerinspect"
)

// A fakeContainer is one of a stackEngine's. The zero value of each field is that of a
// container of project "project" that has run well for an hour, on its default network.
type fakeContainer struct {
	service, name, project string
	image, imageID         string
	state                  string
	exitCode, restarts     int
	oomKilled              bool
	startError             string
	health                 string
	uptime                 time.Duration
	createdAfterFiles      bool
	env                    []string
	networks               []string
	networkMode            string
	ports                  []string // as "127.0.0.1:8080->80/tcp"
	labels                 map[string]string
	log                    string
}

// A stackEngine answers the commands of a diagnosis, and records them.
type stackEngine struct {
	dir        string
	containers []fakeContainer

	mu       sync.Mutex
	commands []string
}

func (e *stackEngine) Run(_ context.Context, command toolbelt.Command) (toolbelt.Output, error) {
	verb := command.Argv[1]
	e.mu.Lock()
	e.commands = append(e.commands, verb)
	e.mu.Unlock()
	var rows []any
	for i, c := range e.containers {
		id := fmt.Sprintf("%064x", i+1)
		c = c.withDefaults()
		switch {
		case verb == "ps":
			rows = append(rows, map[string]string{
				"ID":      id,
				"Names":   c.name,
				"State":   c.state,
				"Ports":   strings.Join(c.ports, ", "),
				"Project": c.project,
				"Service": c.service,
			})
		case !slices.Contains(command.Argv, id):
		case verb == "container":
			rows = append(rows, c.inspection(id, e.dir))
		case verb == "logs":
			var log bytes.Buffer
			for line := range strings.Lines(c.log) {
				log.WriteString("2026-03-01T10:00:00Z " + line)
			}
			return toolbelt.Output{Stdout: log.Bytes()}, nil
		}
	}
	stdout, err := json.Marshal(append([]any{}, rows...))
	return toolbelt.Output{Stdout: stdout}, err
}

func (c fakeContainer) withDefaults() fakeContainer {
	if c.service != "" {
		c.project = cmp.Or(c.project, "project")
	}
	c.name = cmp.Or(c.name, c.service+"-1")
	c.state = cmp.Or(c.state, "running")
	c.image = cmp.Or(c.image, "a")
	c.uptime = cmp.Or(c.uptime, time.Hour)
	if c.networks == nil && c.networkMode == "" {
		c.networks = []string{"project_default"}
	}
	return c
}

func (c fakeContainer) inspection(id, dir string) any {
	type object = map[string]any
	labels := map[string]string{}
	if c.service != "" {
		labels["com.docker.compose.project"] = c.project
		labels["com.docker.compose.service"] = c.service
		labels["com.docker.compose.project.working_dir"] = dir
		labels["com.docker.compose.project.config_files"] = filepath.Join(dir, "compose.yaml")
	}
	maps.Copy(labels, c.labels)
	networks := object{}
	for _, name := range c.networks {
		networks[name] = object{}
	}
	bindings := map[string][]object{}
	for _, published := range c.ports {
		host, target, _ := strings.Cut(published, "->")
		ip, number, _ := strings.Cut(host, ":")
		bindings[target] = append(bindings[target], object{"HostIp": ip, "HostPort": number})
	}
	created := time.Now().Add(-time.Hour)
	if c.createdAfterFiles {
		created = time.Now().Add(time.Minute)
	}
	state := object{"Status": c.state, "ExitCode": c.exitCode, "OOMKilled": c.oomKilled, "Error": c.startError}
	if c.state != "created" {
		state["StartedAt"] = time.Now().Add(-c.uptime)
	}
	if c.health != "" {
		state["Health"] = object{"Status": c.health, "FailingStreak": 3, "Log": []object{{"Output": c.log}}}
	}
	return object{
		"Id":              id,
		"Name":            "/" + c.name,
		"Image":           c.imageID,
		"Created":         created,
		"RestartCount":    c.restarts,
		"State":           state,
		"Config":          object{"Image": c.image, "Env": c.env, "Labels": labels},
		"HostConfig":      object{"NetworkMode": c.networkMode, "PortBindings": bindings, "Memory": 64 << 20},
		"NetworkSettings": object{"Networks": networks},
	}
}

// fakeStack returns the settings for an engine whose containers were made from the files.
func fakeStack(t *testing.T, f files, containers ...fakeContainer) dockerinspect.Config {
	t.Helper()
	dir := f.write(t)
	return dockerinspect.Config{Dir: dir, Executor: &stackEngine{dir: dir, containers: containers}, Timeout: patience}
}

// services returns a Compose file with a service of image "a" for each `name: further keys`.
func services(lines ...string) string {
	content := "services:\n"
	for _, line := range lines {
		name, keys, _ := strings.Cut(line, ":")
		content += "  " + name + ": {<<: {image: a}," + keys + "}\n"
	}
	return content
}
