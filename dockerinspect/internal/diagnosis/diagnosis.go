// Package diagnosis says what is wrong with a stack, from its containers and its
// Compose files. It is pure.
//
// A false alarm sends a model to break something, so only what the evidence
// settles is a [Problem]. What may be one is a note. Neither holds a variable's value.
package diagnosis

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/toolbelt/toolbelt/dockerinspect/internal/compose/project"
	"github.com/toolbelt/toolbelt/dockerinspect/internal/engine"
	"github.com/toolbelt/toolbelt/internal/text"
)

// A Cause is a kind of problem. Package dockerinspect says what each means.
type Cause string

// The causes.
const (
	Missing       Cause = "missing"
	EmptyVariable Cause = "empty_variable"
	Unreachable   Cause = "unreachable"
	Stale         Cause = "stale"
	PortTaken     Cause = "port_taken"
	StartFailed   Cause = "start_failed"
	OutOfMemory   Cause = "out_of_memory"
	CrashLoop     Cause = "crash_loop"
	Exited        Cause = "exited"
	Unhealthy     Cause = "unhealthy"
	Waiting       Cause = "waiting"
)

// ShowsInLog reports whether a container's log can explain the cause.
func (c Cause) ShowsInLog() bool {
	return c == OutOfMemory || c == CrashLoop || c == Exited || c == Unhealthy
}

// A Stack is the containers of one project, or those that belong to none.
type Stack struct {
	Project string
	Members []Member

	// Files says which services should have a container. It is nil where they were not read.
	Files *project.Description

	// UsualFiles is what a plain "docker compose" reads in the root, if that is this project.
	UsualFiles *project.Description

	// Neighbours are all that run on the engine, as they can hold a port or answer to a name.
	Neighbours []Neighbour

	Now time.Time
}

// A Member is a container, and the files that its labels name, or nil.
type Member struct {
	*engine.Container
	Files *project.Description
}

// A Neighbour is a running container, as the list of containers gives it.
type Neighbour struct {
	Name, Project, Service string
	Ports                  string // as "0.0.0.0:8080->80/tcp, 443/tcp"
}

// A Problem is one thing that is wrong.
type Problem struct {
	Service   string
	Container *engine.Container // nil for a service that has none
	Cause     Cause
	Detail    string
	BlockedBy []string
}

// The labels of the containers that Compose makes beside a service's own.
const (
	oneOffLabel = "com.docker.compose.oneoff"
	hookLabel   = "com.docker.compose.hook"
	relayLabel  = "com.docker.compose.relay"
)

// IsOneOff reports whether "docker compose run" made the container.
func IsOneOff(c *engine.Container) bool { return strings.EqualFold(c.Labels[oneOffLabel], "true") }

// isReplica reports whether the container is one that its service's definition describes.
func (m Member) isReplica() bool {
	return m.Service() != "" && !IsOneOff(m.Container) && m.Labels[hookLabel] == "" && m.Labels[relayLabel] == ""
}

// definition returns what the files say of the member's service.
func (m Member) definition() (service project.Service, found bool) {
	if m.Files == nil {
		return project.Service{}, false
	}
	service, found = m.Files.Services[m.Service()]
	return service, found
}

// dependencies returns the services that the member waits for, with their conditions.
func (m Member) dependencies() map[string]string {
	conditions := map[string]string{}
	for _, dependency := range m.DependsOn() {
		conditions[dependency.Service] = dependency.Condition
	}
	if service, found := m.definition(); found && len(conditions) == 0 {
		return service.DependsOn
	}
	return conditions
}

// A judge is the state of one judgement.
type judge struct {
	Stack
	replicas  map[string][]Member // by service
	down      map[string]Cause    // of each service that does not work
	hosts     map[string]string   // the service behind each name that could be a host
	imageUses map[image]imageUse
	problems  []Problem
	notes     notes
}

// Judge returns the problems of a stack, root causes first, and notes on what it could not settle.
func Judge(stack Stack) (problems []Problem, notes []string) {
	j := &judge{Stack: stack, replicas: map[string][]Member{}, down: map[string]Cause{}}
	j.Members = slices.SortedFunc(slices.Values(stack.Members), func(a, b Member) int {
		return strings.Compare(a.Name, b.Name)
	})
	for _, m := range j.Members {
		if m.isReplica() {
			j.replicas[m.Service()] = append(j.replicas[m.Service()], m)
		}
	}
	j.hosts = j.hostNames()
	j.imageUses = countImageUses(j.Members)
	j.findMissing()
	j.findAddedFiles()
	for _, m := range j.Members {
		j.examine(m)
	}
	j.explainWaiting()
	j.sortRootsFirst()
	return j.problems, j.notes.sentences()
}

func (j *judge) add(m Member, cause Cause, detail string) {
	j.problems = append(j.problems, Problem{Service: m.Service(), Container: m.Container, Cause: cause, Detail: detail})
}

func (j *judge) findMissing() {
	if j.Files == nil {
		return
	}
	for _, name := range slices.Sorted(maps.Keys(j.Files.Services)) {
		if j.Files.Services[name].Expected && j.replicas[name] == nil {
			j.down[name] = Missing
			j.problems = append(j.problems, Problem{
				Service: name,
				Cause:   Missing,
				Detail:  "The files declare it, but it has no container. Have it brought up.",
			})
		}
	}
}

// findAddedFiles notes a file, such as an override, that Compose would read now and did not then.
func (j *judge) findAddedFiles() {
	if j.Files == nil || j.UsualFiles == nil {
		return
	}
	isNewer := func(m Member) bool { return m.isReplica() && m.CreatedAt.After(j.UsualFiles.Modified) }
	if slices.ContainsFunc(j.Members, isNewer) { // the file was there, so it was left out on purpose
		return
	}
	for _, file := range j.UsualFiles.Files {
		if !slices.Contains(j.Files.Files, file) {
			j.notes.add(noteAddedFile, file)
		}
	}
}

// examine adds the problems of one container: those of its settings, which may
// explain that of its state.
func (j *judge) examine(m Member) {
	cause, detail := j.state(m)
	service, declared := m.definition()
	if IsOneOff(m.Container) {
		if cause != "" {
			j.notes.add(noteOneOff, m.Name)
		}
		return
	}
	if cause == Exited && declared && !service.Enabled && wasStopped(m.Container) {
		return // a tool in a profile, which someone has used and put away
	}
	isFinishedJob := cause == "" && m.State == stateExited
	switch {
	case isFinishedJob || !m.isReplica() || m.Files == nil:
	case !declared:
		j.notes.add(noteOrphan, m.Name)
	case service.Vague:
		j.notes.add(noteVague, m.Service())
	default:
		if service.MoreVariables {
			j.notes.add(noteEnvFiles, m.Service())
		}
		environment := environmentOf(m.Container)
		j.findEmptyVariables(m, service, environment)
		j.findUnreachable(m, service, environment, cause.ShowsInLog())
		j.findStale(m, service, environment, cause != "" && cause != Waiting)
	}
	if cause == "" {
		return
	}
	j.add(m, cause, detail)
	if !j.isDown(m.Service()) {
		j.down[m.Service()] = cause
	}
}

func environmentOf(c *engine.Container) map[string]string {
	environment := map[string]string{}
	for _, pair := range c.Env {
		if name, value, set := strings.Cut(pair, "="); set {
			environment[name] = value
		}
	}
	return environment
}

// sortRootsFirst puts a service after those that it depends on and that have a
// problem. Among the rest, those that are down come first, and of those the ones
// whose variables name no other that is down. Those that only wait come last.
func (j *judge) sortRootsFirst() {
	faulty := map[string]bool{}
	for _, problem := range j.problems {
		faulty[problem.Service] = true
	}
	depths := map[string]int{}
	var depth func(service string) int // how many services with problems stand beneath it, in a chain
	depth = func(service string) int {
		if known, ok := depths[service]; ok {
			return known
		}
		depths[service] = 0 // ends a cycle
		deepest := 0
		for _, dependency := range slices.Sorted(maps.Keys(j.dependenciesOf(service))) {
			below := depth(dependency)
			if faulty[dependency] {
				below++
			}
			deepest = max(deepest, below)
		}
		depths[service] = deepest
		return deepest
	}
	const byItself, afterAnother, notDown = 0, 1, 2
	standings := map[string]int{}
	for service := range faulty {
		switch {
		case !j.isDown(service):
			standings[service] = notDown
		case j.callsOneThatIsDown(service):
			standings[service] = afterAnother
		default:
			standings[service] = byItself
		}
	}
	rank := func(p Problem) []int {
		if p.Cause == Waiting {
			return []int{1, depth(p.Service)}
		}
		return []int{0, depth(p.Service), standings[p.Service]}
	}
	slices.SortStableFunc(j.problems, func(a, b Problem) int { return slices.Compare(rank(a), rank(b)) })
}

// isDown reports whether a service does not work, and not only because it waits.
func (j *judge) isDown(service string) bool {
	return j.down[service] != "" && j.down[service] != Waiting
}

func (j *judge) dependenciesOf(service string) map[string]string {
	if replicas := j.replicas[service]; replicas != nil {
		return replicas[0].dependencies()
	}
	if j.Files != nil {
		return j.Files.Services[service].DependsOn
	}
	return nil
}

// list joins some names, and counts the rest.
func list(names []string) string {
	const most, longest = 8, 100
	var shown []string
	for _, name := range names[:min(len(names), most)] {
		shown = append(shown, text.OneLine(text.Clip(name, longest)))
	}
	if len(names) > most {
		return fmt.Sprintf("%s and %d more", text.Join(shown), len(names)-most)
	}
	return text.Join(shown)
}
