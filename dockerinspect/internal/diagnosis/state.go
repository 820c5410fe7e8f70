package diagnosis

import (
	"cmp"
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

// A running container is in a loop if it has had loopRestarts and is up only briefly, which
// is longer after manyRestarts. Until it has been up for settledRun, it may be in a slow one.
const (
	loopRestarts = 2
	manyRestarts = 5
	briefRun     = 30 * time.Second
	settledRun   = 10 * time.Minute
)

// The most that a detail quotes of a probe's output, and of the engine's error.
const (
	maxProbeBytes = 160
	maxErrorBytes = 240
)

const fixTheLog = "Fix what its log shows."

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
	case IsPortError(c.Error):
		return PortTaken, j.explainPort(c)
	case c.Error != "":
		return StartFailed, explainStartError(c.Error)
	case c.OOMKilled && c.ExitCode != 0:
		return OutOfMemory, explainMemory(c)
	case c.State == stateRestarting && c.ExitCode == 0:
		return CrashLoop, "It keeps finishing with exit code 0 and being restarted (" + restarts + "). " +
			"Keep its process in the foreground, or drop the restart policy of a job."
	case c.State == stateRestarting:
		how, next := HowItEnded(c.ExitCode)
		return CrashLoop, fmt.Sprintf("It %s, again after %s. %s", how, restarts, cmp.Or(next, fixTheLog))
	case c.StartedAt.IsZero() && c.ExitCode == 0 && c.State != stateExited, c.State == stateCreated:
		return Waiting, "" // explained once the others are known
	case c.ExitCode != 0:
		how, next := HowItEnded(c.ExitCode)
		if c.RestartCount > 0 {
			how += ", and was given up after " + restarts
		}
		return Exited, fmt.Sprintf("It %s. %s", how, cmp.Or(next, fixTheLog))
	case c.OOMKilled:
		j.notes.add(noteChildKilled, c.Name)
	case isServer(c):
		j.notes.add(noteStopped, c.Name)
	}
	return "", ""
}

// isServer reports whether a container is set up to keep running.
func isServer(c *engine.Container) bool {
	restarts := c.RestartPolicy == "always" || c.RestartPolicy == "unless-stopped"
	return restarts || len(c.PortBindings) > 0 || c.Health != nil
}

func (j *judge) runningState(c *engine.Container) (cause Cause, detail string) {
	uptime := max(j.Now.Sub(c.StartedAt), 0).Truncate(time.Second)
	brief := briefRun
	if c.RestartCount >= manyRestarts {
		brief *= 2
	}
	isBrief := uptime < brief && healthOf(c) != healthHealthy
	isRepeated := c.RestartCount >= loopRestarts
	switch {
	case c.OOMKilled && (isRepeated || c.RestartCount > 0 && isBrief):
		return OutOfMemory, explainMemory(c)
	case isRepeated && isBrief:
		return CrashLoop, fmt.Sprintf("It has been up for only %v, after %d restarts. "+
			"Fix what its log shows; if that has passed, diagnose again in %v.", uptime, c.RestartCount, brief-uptime)
	case c.OOMKilled:
		j.notes.add(noteChildKilled, c.Name)
	case isRepeated && uptime < settledRun && healthOf(c) != healthHealthy:
		j.notes.add(noteRestarted, fmt.Sprintf("%s (%d restarts, up %v)", c.Name, c.RestartCount, uptime))
	}
	switch healthOf(c) {
	case healthUnhealthy:
		output := "no output"
		if c.Health.LastOutput != "" {
			output = "last with: " + shorten(text.OneLine(c.Health.LastOutput), maxProbeBytes)
		}
		return Unhealthy, fmt.Sprintf("Its probe has failed %s in a row (%s). Fix the service or its healthcheck.",
			text.Count(max(c.Health.FailingStreak, 1), "time", "times"), output)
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
	case strings.Contains(message, "exec: ") && strings.Contains(message, "permission denied"):
		next = "Make that file executable."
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
