package git

import (
	"cmp"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/toolbelt/toolbelt"
	"github.com/toolbelt/toolbelt/internal/command"
)

// slowTimeout leaves time for hooks that run a test suite, and for a large transfer.
const slowTimeout = 10 * time.Minute

var environment = []string{
	// An editor or a prompt would hang the call.
	"GIT_EDITOR=true",
	"GIT_SEQUENCE_EDITOR=true",
	"GIT_TERMINAL_PROMPT=0",
	"GIT_ASKPASS=",
	"SSH_ASKPASS_REQUIRE=never",
	"GCM_INTERACTIVE=never",
	// A replaced or grafted parent passes a rewrite off as a fast-forward.
	"GIT_NO_REPLACE_OBJECTS=1",
	"GIT_GRAFT_FILE=",
	// Output is in English and buffered, and a command that reads leaves the index alone.
	"LC_ALL=C",
	"GIT_FLUSH=0",
	"GIT_OPTIONAL_LOCKS=0",
}

var dropped = []string{
	// These beat the working directory, as they do for a host that a hook started.
	"GIT_DIR", "GIT_WORK_TREE", "GIT_IMPLICIT_WORK_TREE", "GIT_COMMON_DIR", "GIT_INDEX_FILE", "GIT_PREFIX",
	"GIT_NAMESPACE", "GIT_OBJECT_DIRECTORY", "GIT_ALTERNATE_OBJECT_DIRECTORIES", "GIT_SHALLOW_FILE",
	"GIT_QUARANTINE_PATH", "GIT_ATTR_SOURCE",
	// These would show the checks other settings or paths than the command sees.
	"GIT_CONFIG", "GIT_LITERAL_PATHSPECS", "GIT_GLOB_PATHSPECS", "GIT_NOGLOB_PATHSPECS", "GIT_ICASE_PATHSPECS",
	"GIT_DIFF_OPTS",
}

// NoRepository holds the options that make git treat files as plain bytes, with no
// filter or line-ending conversion.
var NoRepository = []string{
	"--git-dir=" + os.DevNull,
	"-c", "core.autocrlf=false",
	"-c", "core.attributesFile=" + os.DevNull,
}

// ReadCommand returns a command that only reads, and only on this machine.
func (s *Session) ReadCommand(args ...string) toolbelt.Command {
	return toolbelt.Command{
		Argv:     append([]string{s.options.Program}, args...),
		Dir:      s.Dir,
		Env:      append(slices.Clone(environment), overriddenSettings()),
		Unset:    slices.Clone(dropped),
		ReadOnly: true,
		Timeout:  cmp.Or(s.options.Timeout, command.DefaultTimeout),
	}
}

// ListCommand is ReadCommand for a listing whose size the repository dictates, such as
// that of its files. It has no limit, since no size may put a guard out of reach.
func (s *Session) ListCommand(args ...string) toolbelt.Command {
	c := s.ReadCommand(args...)
	c.MaxOutput = math.MaxInt
	return c
}

// RemoteCommand returns a command that reads from a remote and changes nothing.
func (s *Session) RemoteCommand(args ...string) toolbelt.Command {
	c := s.ReadCommand(args...)
	c.Timeout = cmp.Or(s.options.Timeout, slowTimeout)
	return c
}

// ChangeCommand returns a command that changes something, here or on a remote.
func (s *Session) ChangeCommand(args ...string) toolbelt.Command {
	c := s.RemoteCommand(args...)
	c.ReadOnly = false
	return c
}

// settingsVariable is how git hands its -c options to itself and to the programs that it starts.
const settingsVariable = "GIT_CONFIG_PARAMETERS"

// overriddenSettings returns settingsVariable with its value. Before git 2.42,
// core.useReplaceRefs=true beats GIT_NO_REPLACE_OBJECTS. The last value wins, so the
// host's own settings come first.
func overriddenSettings(settings ...string) string {
	var words []string
	if inherited := os.Getenv(settingsVariable); inherited != "" {
		words = append(words, inherited)
	}
	for _, setting := range append([]string{"core.useReplaceRefs=false"}, settings...) {
		words = append(words, "'"+strings.ReplaceAll(setting, "'", `'\''`)+"'")
	}
	return settingsVariable + "=" + strings.Join(words, " ")
}

// WithSettings returns c with each key=value in force, as git -c would put it, but
// through the environment.
func WithSettings(c toolbelt.Command, settings []string) toolbelt.Command {
	isSettings := func(pair string) bool { return strings.HasPrefix(pair, settingsVariable+"=") }
	c.Env = append(slices.DeleteFunc(slices.Clone(c.Env), isSettings), overriddenSettings(settings...))
	return c
}

// WithInput returns c with stdin as its input.
func WithInput(c toolbelt.Command, stdin string) toolbelt.Command {
	c.Stdin = []byte(stdin)
	return c
}

// WithoutIndex makes every file untracked for c, which then lists what is on disk.
func (s *Session) WithoutIndex(c toolbelt.Command) toolbelt.Command {
	c.Env = append(slices.Clip(c.Env), "GIT_INDEX_FILE="+filepath.Join(s.GitDir, "gitflow-no-index"))
	return c
}

// GrepCommand returns a search of the files under dir as they are on disk.
func (s *Session) GrepCommand(dir string, args ...string) toolbelt.Command {
	grep := []string{
		"grep", "--no-index", "--text", "-z", "-E",
		"--no-color", "--no-line-number", "--no-column", "--no-recurse-submodules",
	}
	c := s.ReadCommand(slices.Concat(NoRepository, grep, args)...)
	c.Dir = dir
	return c
}
