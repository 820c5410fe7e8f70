package dockerinspect

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/toolbelt/toolbelt"
	"github.com/toolbelt/toolbelt/internal/fault"
	"github.com/toolbelt/toolbelt/internal/text"
)

// PSRequest selects containers. The zero value selects all that are running.
type PSRequest struct {
	// All adds the containers that are stopped.
	All bool `json:"all" jsonschema:"Include stopped containers. Default false."`

	// Name keeps the containers whose name holds this literal text.
	Name string `json:"name" jsonschema:"Keep names that contain this literal text. Empty keeps all."`
}

// A State is the stage of a container's life.
type State string

// The states that Docker has. Podman has a few more, such as "stopping".
const (
	StateCreated    State = "created"
	StateRunning    State = "running"
	StatePaused     State = "paused"
	StateRestarting State = "restarting"
	StateRemoving   State = "removing"
	StateExited     State = "exited"
	StateDead       State = "dead"
)

// A Container is one row of the list of containers.
type Container struct {
	ID     string `json:"id"` // in full
	Name   string `json:"name"`
	Image  string `json:"image"`
	State  State  `json:"state"`
	Status string `json:"status"` // for people, as "Up 3 minutes (healthy)"
	Ports  string `json:"ports"`  // as "0.0.0.0:8080->80/tcp, 443/tcp"

	// ComposeProject and ComposeService are empty unless Compose made the container.
	ComposeProject string `json:"composeProject"`
	ComposeService string `json:"composeService"`
}

// PSResult is the answer of [Inspector.PS].
type PSResult struct {
	Invocation
	Containers []Container `json:"containers"`
}

const (
	projectLabel = "com.docker.compose.project"
	serviceLabel = "com.docker.compose.service"
)

// psFormat names its fields: "json" prints that word on CLI 20.10, and
// "{{json .}}" makes the engine compute sizes. The else branch is for Podman,
// under any name, where .Label may be missing and .State may be the status.
const psFormat = `{"ID":{{json .ID}},"Names":{{json .Names}},"Image":{{json .Image}},"Status":{{json .Status}},"Ports":{{json .Ports}},` +
	`{{if eq (printf "%T" .Labels) "string"}}"State":{{json .State}},` +
	`"Project":{{json (.Label "` + projectLabel + `")}},"Service":{{json (.Label "` + serviceLabel + `")}}` +
	`{{else}}"State":{{json .ListContainer.State}},"Labels":{{json .Labels}}{{end}}}`

// PlanPS returns the command that lists containers, for [ParsePS] to read.
func PlanPS(req PSRequest) (toolbelt.Command, error) {
	if err := checkArgument("name", req.Name); err != nil {
		return toolbelt.Command{}, err
	}
	if strings.ContainsFunc(req.Name, unicode.IsSpace) {
		return toolbelt.Command{}, invalid("name %s holds white space, which no container's name does; give part of one name", text.Quote(req.Name))
	}
	args := []string{"ps", "--no-trunc"}
	if req.All {
		args = append(args, "--all")
	}
	if req.Name != "" {
		args = append(args, "--filter", "name="+regexp.QuoteMeta(req.Name))
	}
	return plan(append(args, "--format", psFormat)...), nil
}

// PS lists containers, the newest first on Docker.
func (in *Inspector) PS(ctx context.Context, req PSRequest) (PSResult, error) {
	c, err := PlanPS(req)
	if err != nil {
		return PSResult{Invocation: notRun}, err
	}
	out, ran, err := in.query(ctx, c)
	if err != nil {
		return PSResult{Invocation: ran}, err
	}
	containers, err := ParsePS(out.Stdout)
	// The engine also matches the slash that it puts before each name.
	containers = slices.DeleteFunc(containers, func(c Container) bool { return !strings.Contains(c.Name, req.Name) })
	return PSResult{ran, containers}, err
}

// lenient reads Docker's "ID" and Podman's "Id" alike, and labels that are not UTF-8.
var lenient = json.JoinOptions(json.MatchCaseInsensitiveNames(true), jsontext.AllowInvalidUTF8(true))

// ParsePS reads the JSON of "docker ps" or "podman ps": one object a line or one
// array, with the fields of [PlanPS] or whole rows. Anything else is
// [ErrUnexpectedOutput], never an empty list.
func ParsePS(stdout []byte) ([]Container, error) {
	var containers []Container
	in := jsontext.NewDecoder(bytes.NewBuffer(stdout), lenient)
	for {
		var rows oneOrMany[psRow]
		err := json.UnmarshalDecode(in, &rows, lenient)
		if errors.Is(err, io.EOF) {
			return containers, nil
		}
		if err != nil || slices.ContainsFunc(rows, func(row psRow) bool { return row.ID == "" }) {
			return nil, unexpectedOutput("a list of containers")
		}
		for _, row := range rows {
			containers = append(containers, row.container())
		}
	}
}

// unexpectedOutput quotes neither the output nor the decoder: both can hold secrets.
func unexpectedOutput(want string) error {
	return fault.New(ErrUnexpectedOutput, "the CLI did not print %s as JSON; check that it is docker 20.10 or later, or podman", want)
}

// oneOrMany reads a JSON array, or one value as an array of one.
type oneOrMany[T any] []T

func (s *oneOrMany[T]) UnmarshalJSONFrom(in *jsontext.Decoder) error {
	if in.PeekKind() == '[' {
		return json.UnmarshalDecode(in, (*[]T)(s))
	}
	*s = make([]T, 1)
	return json.UnmarshalDecode(in, &(*s)[0])
}

type psRow struct {
	ID, Image, Status, Project, Service string
	State                               State
	Names                               oneOrMany[string]
	Ports                               oneOrMany[psPort]
	Labels                              any // "a=1,b=2" from Docker, an object from Podman
}

func (row psRow) container() Container {
	c := Container{
		ID: row.ID, Image: row.Image, State: row.State, Status: row.Status, Ports: text.Join(row.Ports),
		ComposeProject: cmp.Or(row.Project, row.label(projectLabel)),
		ComposeService: cmp.Or(row.Service, row.label(serviceLabel)),
	}
	for name := range strings.SplitSeq(strings.Join(row.Names, ","), ",") {
		// A name such as "app/db" is another container's link to this one.
		if name = strings.TrimPrefix(name, "/"); c.Name == "" || strings.Contains(c.Name, "/") {
			c.Name = name
		}
	}
	return c
}

func (row psRow) label(key string) (value string) {
	switch labels := row.Labels.(type) {
	case map[string]any:
		value, _ = labels[key].(string)
	case string:
		_, value, _ = strings.Cut(","+labels, ","+key+"=")
		value, _, _ = strings.Cut(value, ",")
	}
	return value
}

// A psPort is Docker's text, or one of Podman's objects written the same way.
type psPort string

func (p *psPort) UnmarshalJSONFrom(in *jsontext.Decoder) error {
	if in.PeekKind() != '{' {
		return json.UnmarshalDecode(in, (*string)(p))
	}
	var port struct { // lenient matches host_ip too
		HostIP, Protocol               string
		HostPort, ContainerPort, Range int
	}
	err := json.UnmarshalDecode(in, &port)
	span := func(first int) string {
		if port.Range > 1 {
			return fmt.Sprintf("%d-%d", first, first+port.Range-1)
		}
		return fmt.Sprint(first)
	}
	*p = psPort(published(port.HostIP, span(port.HostPort), span(port.ContainerPort)+"/"+port.Protocol))
	return err
}
