package dockerinspect

import (
	"context"
	"maps"
	"os"
	"slices"
	"strings"

	"github.com/toolbelt/toolbelt"
	"github.com/toolbelt/toolbelt/internal/fault"
)

// hostVariables are what docker needs of the host's environment to find its plugins.
var hostVariables = []string{"PATH", "HOME", "DOCKER_CONFIG", "USERPROFILE", "SystemRoot", "ProgramData", "ProgramFiles"}

// isHostVariable reports whether the CLI may see another value than the check
// in process does. It adds some variables of its own.
func isHostVariable(name string) bool {
	return slices.ContainsFunc(hostVariables, func(host string) bool { return strings.EqualFold(host, name) }) ||
		strings.HasPrefix(name, "DOCKER_CLI_") || strings.HasPrefix(name, "OTEL_RESOURCE_")
}

// planExternal returns the command that checks the same text with the CLI.
func (c *checker) planExternal() toolbelt.Command {
	args := []string{"compose"}
	for _, f := range c.main {
		if f.given {
			args = append(args, "-f", "-", "--project-directory", f.dir.path)
		} else {
			args = append(args, "-f", f.path) // absolute, so it cannot pass for a remote
		}
	}
	command := plan(append(args, "config", "--quiet")...)
	command.Stdin, command.Isolated = c.content, true
	if !c.main[0].given { // the folder of a draft may not exist yet
		command.Dir = c.main[0].dir.path
	}

	env := map[string]string{"PWD": c.main[0].dir.path}
	maps.Copy(env, c.env)
	env["COMPOSE_ENV_FILES"] = "" // .env could name files outside the root with it
	for _, name := range hostVariables {
		if value, ok := os.LookupEnv(name); ok {
			env[name] = value
		}
	}
	for _, name := range slices.Sorted(maps.Keys(env)) {
		command.Env = append(command.Env, name+"="+env[name])
	}
	return command
}

// checkExternally adds the CLI's verdict to c's findings. It fails where there is none.
func (in *Inspector) checkExternally(ctx context.Context, c *checker, command toolbelt.Command) (Invocation, error) {
	if c.unvetted != "" {
		return Invocation{command.String(), -1}, fault.New(toolbelt.ErrOutsideRoot,
			"the check in process found no error, but the external one could read outside the root and was not run: %s; call again without externalCheck", c.unvetted)
	}
	out, ran, err := in.run(ctx, command)
	if err != nil || out.ExitCode == 0 {
		return ran, err
	}
	said := complaint(out.Stderr)
	if out.ExitCode == 125 || containsAny(said, "is not a docker command", "unknown command: docker compose") {
		return ran, fault.New(ErrComposeUnavailable, "the check in process found no error, but the CLI has no compose plugin; call again without externalCheck")
	}
	if c.usesVariables {
		said = "its message is not shown because it may quote a variable's value; ask the user to run the command"
	}
	c.errorf(position{file: c.main[0]}, RuleCompose, "the installed Compose, which may be of another version, rejects this project (exit code %d): %s", out.ExitCode, said)
	return ran, nil
}
