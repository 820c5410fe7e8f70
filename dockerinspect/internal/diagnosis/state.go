package diagnosis

import (
	"fmt"
	"regexp"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/toolbelt/toolbelt/dockerinspect/internal/engine"
	"github.com/toolbelt/toolbelt/internal/text"
)

// The engine's states, and the verdicts of a probe.
const (
	stateCreated    = "created"
	stateRunning    = "running"
	statePaused     = "paused"
	stateRestarting = "restarting"
	stateRemoving   = "removing"
	stateExited     = "exited"
	stateDead       = "dead"

	healthStarting  = "starting"
	healthHealthy   = "healthy"
	healthUnhealthy = "unhealthy"
)

// A running container is in a loop if it has been restarted this often and has been up for less than this.
const (
	loopRestarts = 2
	loopUptime   = 30 * time.Second
)

// The most that a detail quotes of a probe's output, and of the engine's error.
const (
	maxProbeBytes = 160
	maxErrorBytes = 240
)

// state returns the problem that a container's state shows, or no cause.
func (j *judge) state(m Member) (cause Cause, detail string) {
	c := m.Container
	restarts := text.Count(c.RestartCount, "restart", "restarts")
	switch {
	case c.State == stateRunning:
		return j.runningState(c)
	case c.State == statePaused:
		j.notes.add(notePaused, c.Name)
		return "", ""
	case c.State == stateRemoving:
		return "", ""
	case c.State == stateDead:
		return Exited, "The engine failed to stop or remove it, and it cannot start again. Have it recreated."
	case isPortError(c.Error):
		return PortTaken, j.explainPort(c)
	case c.Error != "":
		return StartFailed, explainStartError(c.Error)
	case c.OOMKilled && c.ExitCode != 0:
		return OutOfMemory, explainMemory(c)
	case c.State == stateRestarting && c.ExitCode == 0:
		return CrashLoop, "It keeps finishing with exit code 0 and being restarted (" + restarts + "). " +
			"Keep its process in the foreground, or drop the restart policy of a job."
	case c.State == stateRestarting:
		how, next := howItEnded(c.ExitCode)
		return CrashLoop, fmt.Sprintf("It %s, again after %s. %s", how, restarts, next)
	case c.StartedAt.IsZero() && c.ExitCode == 0 && c.State != stateExited, c.State == stateCreated:
		return Waiting, "" // explained once the others are known
	case c.ExitCode != 0:
		how, next := howItEnded(c.ExitCode)
		if c.RestartCount > 0 {
			how += ", and was given up after " + restarts
		}
		return Exited, fmt.Sprintf("It %s. %s", how, next)
	case c.OOMKilled:
		j.notes.add(noteChildKilled, c.Name)
	case c.RestartPolicy == "always" || c.RestartPolicy == "unless-stopped" || len(c.PortBindings) > 0:
		j.notes.add(noteStopped, c.Name)
	}
	return "", ""
}

func (j *judge) runningState(c *engine.Container) (cause Cause, detail string) {
	uptime := max(j.Now.Sub(c.StartedAt), 0)
	isBrief := uptime < loopUptime && healthOf(c) != healthHealthy
	switch {
	case isBrief && c.OOMKilled && c.RestartCount > 0:
		return OutOfMemory, explainMemory(c)
	case isBrief && c.RestartCount >= loopRestarts:
		return CrashLoop, fmt.Sprintf("It has been up for only %v, after %d restarts. Fix what its log shows.",
			uptime.Truncate(time.Second), c.RestartCount)
	case c.OOMKilled:
		j.notes.add(noteChildKilled, c.Name)
	}
	switch healthOf(c) {
	case healthUnhealthy:
		output := "no output"
		if c.Health.LastOutput != "" {
			output = "last with: " + shorten(text.OneLine(c.Health.LastOutput), maxProbeBytes)
		}
		return Unhealthy, fmt.Sprintf("Its probe has failed %s in a row (%s). Fix the service or its healthcheck.",
			text.Count(c.Health.FailingStreak, "time", "times"), output)
	case healthStarting:
		j.notes.add(noteStarting, c.Name)
	}
	return "", ""
}

func healthOf(c *engine.Container) string {
	if c.Health == nil {
		return ""
	}
	return c.Health.Status
}

// The exit codes that a shell, or a signal as 128 and its number, gives a meaning.
const (
	exitNotExecutable = 126
	exitNotFound      = 127
	exitInterrupted   = 130
	exitKilled        = 137
	exitSegfault      = 139
	exitTerminated    = 143
)

// wasStopped reports whether the container ended as it does when someone stops it.
func wasStopped(c *engine.Container) bool {
	return c.ExitCode == exitInterrupted || c.ExitCode == exitKilled || c.ExitCode == exitTerminated
}

// howItEnded returns what a run did, to follow "it", and the next step.
func howItEnded(code int) (how, next string) {
	switch code {
	case exitNotExecutable:
		return "could not execute a command (exit code 126)", "Check the file's permissions."
	case exitNotFound:
		return "did not find a command (exit code 127)", "Check that the image has it."
	case exitInterrupted, exitTerminated:
		return fmt.Sprintf("was stopped by a signal (exit code %d)", code), "Have it started, unless that was meant."
	case exitKilled:
		return "was killed (exit code 137), not for memory as far as the engine knows",
			"Have it started, unless it was stopped on purpose."
	case exitSegfault:
		return "crashed with SIGSEGV (exit code 139)", "Fix what its log shows."
	}
	return fmt.Sprintf("failed with exit code %d", code), "Fix what its log shows."
}

func explainMemory(c *engine.Container) string {
	const mebibyte = 1 << 20
	who := "It was killed"
	if c.State != stateRunning && c.ExitCode != exitKilled {
		who = fmt.Sprintf("It failed with exit code %d after one of its processes was killed", c.ExitCode)
	}
	loop := ""
	if c.RestartCount > 0 {
		loop = ", in a loop of " + text.Count(c.RestartCount, "restart", "restarts")
	}
	if c.MemoryLimit == 0 {
		return who + " when the host ran out of memory" + loop + ". Free some, or find what grows."
	}
	return fmt.Sprintf("%s at its memory limit of %d MiB%s. Raise the limit, or find what grows.",
		who, c.MemoryLimit/mebibyte, loop)
}

// runtimeWrapping matches the layers of the runtime round the cause of a failed start.
var runtimeWrapping = regexp.MustCompile(
	`^.*(unable to start container process|starting container process caused|during container init): |: unknown$`)

func explainStartError(message string) string {
	message = runtimeWrapping.ReplaceAllString(text.OneLine(message), "")
	next := "Correct that setting."
	switch {
	case strings.Contains(message, "exec: "):
		next = "Correct its command or entrypoint."
	case strings.Contains(message, "mount"):
		next = "Correct the mount, or create its source."
	}
	return fmt.Sprintf("The engine could not start it: %s. %s", shorten(message, maxErrorBytes), next)
}

// shorten cuts the middle out of a long text, as the cause tends to stand at one end.
func shorten(s string, limit int) string {
	if len(s) <= limit {
		return s
	}
	start := len(s) - limit/2
	for start < len(s) && !utf8.RuneStart(s[start]) {
		start++
	}
	return text.Clip(s, limit/2) + s[start:]
}
