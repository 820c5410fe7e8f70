package dockerinspect

import (
	"cmp"
	"context"
	"maps"
	"net"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/go-json-experiment/json"

	"github.com/toolbelt/toolbelt"
	"github.com/toolbelt/toolbelt/internal/command"
	"github.com/toolbelt/toolbelt/internal/text"
)

const maxOutputBytes = 1_000

// Details is what is safe to show of a container. Environment values, the
// command line, the probe's command and other labels can hold secrets, and are
// not here.
type Details struct {
	ID        string `json:"id"`
	Name      string `json:"name"`
	Image     string `json:"image"`
	State     State  `json:"state"`
	ExitCode  int    `json:"exitCode"` // of the last run that ended
	OOMKilled bool   `json:"oomKilled"`
	Error     string `json:"error"` // the engine's, as when the container could not start

	// StartedAt and FinishedAt are zero until that has happened.
	StartedAt  time.Time `json:"startedAt,omitzero"`
	FinishedAt time.Time `json:"finishedAt,omitzero"`

	RestartCount   int      `json:"restartCount"`
	RestartPolicy  string   `json:"restartPolicy"` // as "no" or "on-failure"
	MemoryLimit    int64    `json:"memoryLimit"`   // in bytes, or 0 for none
	Health         *Health  `json:"health"`        // nil where no probe has been set up
	Ports          string   `json:"ports"`         // as in [Container]
	EnvKeys        []string `json:"envKeys"`       // the variables' names, sorted
	ComposeProject string   `json:"composeProject"`
	ComposeService string   `json:"composeService"`
	LogDriver      string   `json:"logDriver"`
}

// A HealthStatus is a probe's verdict.
type HealthStatus string

// The verdicts of a probe.
const (
	HealthStarting  HealthStatus = "starting"
	HealthHealthy   HealthStatus = "healthy"
	HealthUnhealthy HealthStatus = "unhealthy"
)

// Health is what a container's probe has found.
type Health struct {
	Status        HealthStatus `json:"status"`
	FailingStreak int          `json:"failingStreak"` // failures in a row
	LastOutput    string       `json:"lastOutput"`    // at most 1,000 bytes
}

// InspectResult is the answer of [Inspector.Inspect].
type InspectResult struct {
	Invocation
	Container Details `json:"container,omitzero"`
	Diagnosis string  `json:"diagnosis"` // from [Diagnose]
}

// PlanInspect returns the command that describes a container, given its name or
// id, for [ParseInspect] to read.
func PlanInspect(container string) (toolbelt.Command, error) {
	if err := checkContainer(container); err != nil {
		return toolbelt.Command{}, err
	}
	return plan("container", "inspect", container), nil
}

// Inspect describes a container, given its name or id, and says why it is down or unhealthy.
func (in *Inspector) Inspect(ctx context.Context, container string) (InspectResult, error) {
	c, err := PlanInspect(container)
	if err != nil {
		return InspectResult{Invocation: notRun}, err
	}
	out, ran, err := in.query(ctx, c)
	if err != nil {
		return InspectResult{Invocation: ran}, err
	}
	details, err := ParseInspect(out.Stdout)
	if err != nil {
		return InspectResult{Invocation: ran}, err
	}
	return InspectResult{ran, details, Diagnose(details)}, nil
}

// ParseInspect reads what Docker's or Podman's "container inspect" prints for one
// container. Anything else is [ErrUnexpectedOutput].
func ParseInspect(stdout []byte) (Details, error) {
	var all oneOrMany[inspected]
	if err := json.Unmarshal(stdout, &all, lenient); err != nil || len(all) != 1 || all[0].State.Status == "" {
		return Details{}, unexpectedOutput("one container")
	}
	c := &all[0]
	d := Details{
		ID: c.ID, Name: strings.TrimPrefix(c.Name, "/"), Image: c.Config.Image,
		State: c.State.Status, ExitCode: c.State.ExitCode, OOMKilled: c.State.OOMKilled, Error: c.showable(c.State.Error),
		StartedAt: c.State.StartedAt, FinishedAt: c.State.FinishedAt,
		RestartCount: c.RestartCount, RestartPolicy: cmp.Or(c.HostConfig.RestartPolicy.Name, "no"),
		MemoryLimit: c.HostConfig.Memory, Ports: c.ports(), LogDriver: c.HostConfig.LogConfig.Type,
		ComposeProject: c.Config.Labels[projectLabel], ComposeService: c.Config.Labels[serviceLabel],
	}
	for _, pair := range c.Config.Env {
		name, _, _ := strings.Cut(pair, "=")
		d.EnvKeys = append(d.EnvKeys, name)
	}
	slices.Sort(d.EnvKeys)
	if probe := cmp.Or(c.State.Health, c.State.Healthcheck); probe != nil && probe.Status != "" {
		d.Health = &Health{Status: probe.Status, FailingStreak: probe.FailingStreak}
		if n := len(probe.Log); n > 0 {
			d.Health.LastOutput = c.showable(probe.Log[n-1].Output)
		}
	}
	return d, nil
}

type inspected struct {
	ID, Name, Path string
	RestartCount   int
	State          struct {
		Status                State
		ExitCode              int
		OOMKilled             bool
		Error                 string
		StartedAt, FinishedAt time.Time
		Health, Healthcheck   *struct { // the second is an older Podman's name
			Status        HealthStatus
			FailingStreak int
			Log           []struct{ Output string }
		}
	}
	Config struct {
		Image       string
		Env         []string
		Labels      map[string]string
		Healthcheck struct{ Test []string }
	}
	HostConfig struct {
		Memory        int64
		RestartPolicy struct{ Name string }
		LogConfig     struct{ Type string }
		PortBindings  portMap
	}
	NetworkSettings struct{ Ports portMap }
}

type portMap map[string][]struct{ HostIP, HostPort string }

var programName = regexp.MustCompile(`^[\w./-]*$`)

// showable cleans a message that may be the runtime's. That quotes a variable
// it rejects, and a program it cannot find, which is the whole command line
// where one was given as a single word.
func (c *inspected) showable(message string) string {
	var hide []string
	probe := c.Config.Healthcheck.Test
	for _, program := range append([]string{c.Path}, probe[:min(len(probe), 2)]...) {
		if !programName.MatchString(program) {
			hide = append(hide, program, "[command]", escaped(program), "[command]")
		}
	}
	for _, pair := range c.Config.Env {
		if name, value, _ := strings.Cut(pair, "="); value != "" {
			hide = append(hide, pair, name+"=[value]", escaped(pair), name+"=[value]")
		}
	}
	message = strings.NewReplacer(hide...).Replace(message)
	return text.Clip(strings.TrimSpace(command.StripControls(message)), maxOutputBytes)
}

// escaped returns s as it stands between the quotes of a Go program's message.
func escaped(s string) string {
	quoted := strconv.Quote(s)
	return quoted[1 : len(quoted)-1]
}

// ports lists the ports in use or, where there is none, those that were asked for.
func (c *inspected) ports() string {
	ports := c.NetworkSettings.Ports
	if len(ports) == 0 {
		ports = c.HostConfig.PortBindings
	}
	var list []string
	for _, port := range slices.Sorted(maps.Keys(ports)) {
		if len(ports[port]) == 0 {
			list = append(list, port)
		}
		for _, host := range ports[port] {
			list = append(list, published(host.HostIP, host.HostPort, port))
		}
	}
	return text.Join(list)
}

// published writes a port as "docker ps" does.
func published(hostIP, hostPort, port string) string {
	return net.JoinHostPort(cmp.Or(hostIP, "0.0.0.0"), cmp.Or(hostPort, "0")) + "->" + port
}
