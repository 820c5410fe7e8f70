package dockerinspect

import (
	"context"
	"errors"
	"slices"
	"strings"
	"time"

	"github.com/toolbelt/toolbelt"
	"github.com/toolbelt/toolbelt/dockerinspect/internal/engine"
	"github.com/toolbelt/toolbelt/internal/text"
)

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

	EmptyEnvKeys []string  `json:"emptyEnvKeys,omitempty"` // those of EnvKeys that have no value
	Networks     []Network `json:"networks,omitempty"`     // sorted by name
	Mounts       []Mount   `json:"mounts,omitempty"`       // sorted by target
}

// A Network is one that a container has joined.
type Network struct {
	Name    string   `json:"name"`
	Aliases []string `json:"aliases,omitempty"` // the names under which others reach it there
}

// A Mount is a file system in a container.
type Mount struct {
	Type     string `json:"type"`             // as "bind", "volume" or "tmpfs"
	Source   string `json:"source,omitempty"` // the host's path, or the volume's name
	Target   string `json:"target"`
	ReadOnly bool   `json:"readOnly"`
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
	LastOutput    string       `json:"lastOutput"`    // at most 1,000 bytes, with secrets hidden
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
	inspected, ran, err := in.inspectOne(ctx, container)
	if err != nil {
		return InspectResult{Invocation: ran}, err
	}
	details := detailsOf(inspected)
	return InspectResult{Invocation: ran, Container: details, Diagnosis: Diagnose(details)}, nil
}

func (in *Inspector) inspectOne(ctx context.Context, container string) (*engine.Container, Invocation, error) {
	c, err := PlanInspect(container)
	if err != nil {
		return nil, notRun, err
	}
	out, ran, err := in.query(ctx, c)
	if err != nil {
		return nil, ran, err
	}
	inspected, err := parseOne(out.Stdout)
	return inspected, ran, err
}

// inspectMany describes the containers in one command. It leaves out any that
// has been removed since it was listed.
func (in *Inspector) inspectMany(ctx context.Context, ids []string) ([]engine.Container, error) {
	if len(ids) == 0 {
		return nil, nil
	}
	for _, id := range ids {
		if err := checkContainer(id); err != nil {
			return nil, err
		}
	}
	out, _, err := in.query(ctx, plan(append([]string{"container", "inspect"}, ids...)...))
	someAreGone := out.ExitCode > 0 && errors.Is(err, toolbelt.ErrNotFound)
	if err != nil && !someAreGone {
		return nil, err
	}
	containers, err := engine.ParseContainers(out.Stdout)
	if err != nil || len(containers) == 0 && !someAreGone {
		return nil, unexpectedOutput("the containers")
	}
	return containers, nil
}

// ParseInspect reads what Docker's or Podman's "container inspect" prints for one
// container. Anything else is [ErrUnexpectedOutput].
func ParseInspect(stdout []byte) (Details, error) {
	inspected, err := parseOne(stdout)
	if err != nil {
		return Details{}, err
	}
	return detailsOf(inspected), nil
}

func parseOne(stdout []byte) (*engine.Container, error) {
	containers, err := engine.ParseContainers(stdout)
	if err != nil || len(containers) != 1 {
		return nil, unexpectedOutput("one container")
	}
	return &containers[0], nil
}

// detailsOf returns the part of c that is safe to show.
func detailsOf(c *engine.Container) Details {
	d := Details{
		ID:             c.ID,
		Name:           c.Name,
		Image:          c.Image,
		State:          State(c.State),
		ExitCode:       c.ExitCode,
		OOMKilled:      c.OOMKilled,
		Error:          c.Error,
		StartedAt:      c.StartedAt,
		FinishedAt:     c.FinishedAt,
		RestartCount:   c.RestartCount,
		RestartPolicy:  c.RestartPolicy,
		MemoryLimit:    c.MemoryLimit,
		Ports:          portsOf(c),
		ComposeProject: c.Project(),
		ComposeService: c.Service(),
		LogDriver:      c.LogDriver,
	}
	if c.Health != nil {
		d.Health = &Health{
			Status:        HealthStatus(c.Health.Status),
			FailingStreak: c.Health.FailingStreak,
			LastOutput:    c.Health.LastOutput,
		}
	}
	for _, pair := range c.Env {
		name, value, _ := strings.Cut(pair, "=")
		d.EnvKeys = append(d.EnvKeys, name)
		if value == "" {
			d.EmptyEnvKeys = append(d.EmptyEnvKeys, name)
		}
	}
	slices.Sort(d.EnvKeys)
	slices.Sort(d.EmptyEnvKeys)
	for _, network := range c.Networks {
		d.Networks = append(d.Networks, Network(network))
	}
	for _, mount := range c.Mounts {
		d.Mounts = append(d.Mounts, Mount(mount))
	}
	return d
}

// portsOf lists the ports in use or, where there is none, those that were asked for.
func portsOf(c *engine.Container) string {
	ports := c.Ports
	if len(ports) == 0 {
		ports = c.PortBindings
	}
	var list []string
	for _, port := range ports {
		list = append(list, port.String())
	}
	return text.Join(list)
}
