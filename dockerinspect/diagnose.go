package dockerinspect

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"time"

	"github.com/toolbelt/toolbelt"
	"github.com/toolbelt/toolbelt/dockerinspect/internal/diagnosis"
	"github.com/toolbelt/toolbelt/dockerinspect/internal/engine"
	"github.com/toolbelt/toolbelt/internal/fault"
	"github.com/toolbelt/toolbelt/internal/text"
)

// A Cause is a kind of [Problem].
type Cause string

// The causes. The last four take the Compose files to see.
const (
	CauseCrashLoop     Cause = "crash_loop"     // restarting, or up only briefly after repeated restarts
	CauseOutOfMemory   Cause = "out_of_memory"  // killed for lack of memory, also in a loop
	CauseExited        Cause = "exited"         // ended with a failure
	CausePortTaken     Cause = "port_taken"     // a host port that it publishes is in use
	CauseStartFailed   Cause = "start_failed"   // a missing command, mount or the like
	CauseUnhealthy     Cause = "unhealthy"      // its probe fails
	CauseWaiting       Cause = "waiting"        // created and never started
	CauseMissing       Cause = "missing"        // an active service has no container
	CauseUnreachable   Cause = "unreachable"    // a variable names a service that it shares no network with
	CauseStale         Cause = "stale"          // the files now give another image, port or variable
	CauseEmptyVariable Cause = "empty_variable" // a variable is empty, as the files refer to one that is unset
)

// A Problem is one thing that is wrong with a stack. A container may have several.
type Problem struct {
	Service   string `json:"service,omitzero"`   // empty unless Compose made the container
	Container string `json:"container,omitzero"` // its name; empty for [CauseMissing]
	Cause     Cause  `json:"cause"`
	Detail    string `json:"detail"` // a sentence or two, with the next step

	// BlockedBy names the services at fault, for [CauseWaiting].
	BlockedBy []string `json:"blockedBy,omitzero"`

	// Log is the last few distinct entries of the container's log, the oldest
	// first and with secrets hidden, where they can explain the cause.
	Log []string `json:"log,omitzero"`
}

// StackDiagnosis is the answer of [Inspector.DiagnoseStack].
type StackDiagnosis struct {
	Project    string    `json:"project"`    // empty where all containers were examined
	Containers int       `json:"containers"` // how many were examined
	Problems   []Problem `json:"problems"`   // root causes first

	// Notes say what was not compared, and what may be a problem but is not sure to be.
	Notes []string `json:"notes,omitzero"`
}

// DiagnoseStack says what is wrong with the containers of a Compose project, and
// where they differ from its files. An empty name means the project of
// Config.Dir, or all containers where that holds none. A name that has neither a
// container nor those files is [toolbelt.ErrNotFound].
//
// It lists the containers once, inspects them in one command, and reads the logs
// of the faulty ones side by side.
func (in *Inspector) DiagnoseStack(ctx context.Context, project string) (StackDiagnosis, error) {
	if err := checkArgument("project", project); err != nil {
		return StackDiagnosis{}, err
	}
	limited, cancel := context.WithTimeout(ctx, in.cfg.Timeout)
	defer cancel()
	// The files are read while the engine answers.
	local := make(chan stackFiles, 1)
	go func() { local <- in.readLocalFiles(limited) }()
	listed, err := in.listContainers(ctx)
	files := <-local
	if err != nil {
		return StackDiagnosis{}, err
	}
	project, containers, err := in.chooseContainers(ctx, project, files, listed.Containers)
	if err != nil {
		return StackDiagnosis{}, err
	}

	result := StackDiagnosis{Project: project, Containers: len(containers)}
	stacks, notes := in.assembleStacks(ctx, project, containers, files)
	neighbours := neighboursOf(listed.Containers)
	var problems []diagnosis.Problem
	for _, stack := range stacks {
		stack.Neighbours = neighbours
		stack.Now = time.Now()
		found, more := diagnosis.Judge(stack)
		problems = append(problems, found...)
		notes = append(notes, more...)
	}
	for _, problem := range problems {
		result.Problems = append(result.Problems, problemOf(problem))
	}
	logNotes := in.addLogs(ctx, result.Problems, problems)
	result.Notes = slices.Concat(notes, logNotes)
	if err := fault.Context(ctx); err != nil {
		return StackDiagnosis{}, err
	}
	return result, nil
}

// chooseContainers settles which project is meant, and inspects its containers.
func (in *Inspector) chooseContainers(
	ctx context.Context, asked string, local stackFiles, rows []Container,
) (project string, containers []engine.Container, err error) {
	project = cmp.Or(asked, local.name)
	idsByProject := map[string][]string{}
	var allIDs []string
	for _, row := range rows {
		idsByProject[row.ComposeProject] = append(idsByProject[row.ComposeProject], row.ID)
		allIDs = append(allIDs, row.ID)
	}
	switch {
	case project == "":
		containers, err = in.inspectMany(ctx, allIDs)
		return "", containers, err
	case idsByProject[project] != nil:
		containers, err = in.inspectMany(ctx, idsByProject[project])
		return project, containers, err
	case asked != "" && asked == local.name:
		return project, nil, nil
	case asked != "":
		delete(idsByProject, "")
		known := cmp.Or(text.Clip(text.Join(slices.Sorted(maps.Keys(idsByProject))), 600), "none")
		return "", nil, fault.New(toolbelt.ErrNotFound, "project %s has no container, and is not that of the root; "+
			"call docker_diagnose with no project, or with one that the engine has: %s", text.Quote(asked), known)
	}

	// The root's files may have been brought up under another name, with -p.
	allIDs = slices.DeleteFunc(allIDs, func(id string) bool { return slices.Contains(idsByProject[""], id) })
	containers, err = in.inspectMany(ctx, allIDs)
	if err != nil {
		return "", nil, err
	}
	if i := slices.IndexFunc(containers, in.wasStartedInRoot); i >= 0 {
		project = containers[i].Project()
	}
	return project, slices.DeleteFunc(containers, func(c engine.Container) bool { return c.Project() != project }), nil
}

func neighboursOf(rows []Container) []diagnosis.Neighbour {
	var neighbours []diagnosis.Neighbour
	for _, row := range rows {
		if row.State == StateRunning || row.State == StatePaused {
			neighbours = append(neighbours, diagnosis.Neighbour{
				Name:    row.Name,
				Project: row.ComposeProject,
				Service: row.ComposeService,
				Ports:   row.Ports,
			})
		}
	}
	return neighbours
}

func problemOf(found diagnosis.Problem) Problem {
	problem := Problem{
		Service:   found.Service,
		Cause:     Cause(found.Cause),
		Detail:    found.Detail,
		BlockedBy: found.BlockedBy,
	}
	if found.Container != nil {
		problem.Container = found.Container.Name
	}
	return problem
}
