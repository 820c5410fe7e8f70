package gitflow

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/toolbelt/toolbelt"
	"github.com/toolbelt/toolbelt/internal/command"
	"github.com/toolbelt/toolbelt/internal/fault"
	"github.com/toolbelt/toolbelt/internal/text"
)

var (
	gitEnv = []string{
		// An editor or a prompt would hang the call.
		"GIT_EDITOR=true", "GIT_SEQUENCE_EDITOR=true", "GIT_TERMINAL_PROMPT=0", "GIT_ASKPASS=", "SSH_ASKPASS_REQUIRE=never", "GCM_INTERACTIVE=never",
		// A replaced or grafted parent passes a rewrite off as a fast-forward.
		"GIT_NO_REPLACE_OBJECTS=1", "GIT_GRAFT_FILE=",
		// Output is in English and buffered, and a command that reads leaves the index alone.
		"LC_ALL=C", "GIT_FLUSH=0", "GIT_OPTIONAL_LOCKS=0",
	}

	gitUnset = []string{
		// These beat the working directory, as they do for a host that a hook started.
		"GIT_DIR", "GIT_WORK_TREE", "GIT_IMPLICIT_WORK_TREE", "GIT_COMMON_DIR", "GIT_INDEX_FILE", "GIT_PREFIX", "GIT_NAMESPACE",
		"GIT_OBJECT_DIRECTORY", "GIT_ALTERNATE_OBJECT_DIRECTORIES", "GIT_SHALLOW_FILE", "GIT_QUARANTINE_PATH", "GIT_ATTR_SOURCE",
		// These would show the checks other settings or paths than the command sees.
		"GIT_CONFIG", "GIT_LITERAL_PATHSPECS", "GIT_GLOB_PATHSPECS", "GIT_NOGLOB_PATHSPECS", "GIT_ICASE_PATHSPECS", "GIT_DIFF_OPTS",
	}

	// noRepository makes git treat files as plain bytes, with no filter or line-ending conversion.
	noRepository = []string{"--git-dir=" + os.DevNull, "-c", "core.autocrlf=false", "-c", "core.attributesFile=" + os.DevNull}
)

// A job is one call's series of git commands. Its first failure or refusal sticks:
// later commands do not run and read as empty, so a check that could not be made
// stops the change that it guards.
type job struct {
	cfg    Config
	ctx    context.Context
	dir    string // where commands run: Config.Dir, or after enterWorkTree the top
	gitDir string
	moved  bool // dir is above Config.Dir
	err    error
}

func (r *Repo) newJob(ctx context.Context) *job { return &job{cfg: r.cfg, ctx: ctx, dir: r.cfg.Dir} }

// takeTurn waits until no other call is changing the repository. The caller ends
// its turn with done.
func (r *Repo) takeTurn(ctx context.Context) (done func(), err error) {
	select {
	case r.turn <- struct{}{}:
		return func() { <-r.turn }, nil
	case <-ctx.Done():
		return nil, fault.Context(ctx)
	}
}

func (j *job) refuse(code toolbelt.Code, format string, args ...any) {
	if j.err == nil {
		j.err = fault.New(code, format, args...)
	}
}

// git returns a command that only reads.
func (j *job) git(args ...string) toolbelt.Command {
	return toolbelt.Command{
		Argv: append([]string{j.cfg.GitPath}, args...), Dir: j.dir,
		Env: slices.Clone(gitEnv), Unset: slices.Clone(gitUnset), ReadOnly: true, Timeout: j.cfg.Timeout,
	}
}

// change returns a command that changes something.
func (j *job) change(args ...string) toolbelt.Command {
	c := j.git(args...)
	c.ReadOnly = false
	return c
}

func withInput(c toolbelt.Command, stdin string) toolbelt.Command {
	c.Stdin = []byte(stdin)
	return c
}

// exec runs c, and fails the job unless it exits with 0 or one of tolerated.
func (j *job) exec(c toolbelt.Command, tolerated ...int) toolbelt.Output {
	if !c.ReadOnly && j.cfg.ReadOnly {
		j.err = cmp.Or(j.err, errReadOnly)
	}
	if j.err = cmp.Or(j.err, fault.Context(j.ctx)); j.err != nil {
		return toolbelt.Output{ExitCode: -1}
	}
	out, err := j.cfg.Executor.Run(j.ctx, c)
	switch {
	case err != nil:
		var code toolbelt.Code
		code, j.err = fault.Coded(maskedError{err})
		out.ExitCode = -1
		if !c.ReadOnly && (code == toolbelt.ErrTimeout || code == toolbelt.ErrCanceled || code == toolbelt.ErrCommandFailed) {
			j.err = fmt.Errorf("%w; the step may have taken effect and the work tree may be half changed, so look before going on", j.err)
		}
	case out.ExitCode != 0 && !slices.Contains(tolerated, out.ExitCode):
		j.refuse(toolbelt.ErrCommandFailed, "git exited with %d: %s", out.ExitCode, complaint(out))
	}
	return out
}

// output returns the whole of what c prints.
func (j *job) output(c toolbelt.Command, tolerated ...int) string {
	out := j.exec(c, tolerated...)
	if out.StdoutCut {
		j.refuse(toolbelt.ErrTooLarge, "git printed more than the limit of 16 MiB; ask for less at a time, or leave this step to a person")
	}
	if j.err != nil {
		return ""
	}
	return string(out.Stdout)
}

// read returns the output of a command that must succeed.
func (j *job) read(args ...string) string { return j.output(j.git(args...)) }

// lookUp returns the one-line answer of a command that exits with 1 where it has none.
func (j *job) lookUp(args ...string) string {
	return strings.TrimSuffix(j.output(j.git(args...), 1), "\n")
}

// overPaths runs c on a few paths at a time, to stay within any system's argv, and
// returns all that it printed. Exit status 1, which is grep's "no match", is no failure.
func (j *job) overPaths(c toolbelt.Command, paths []string) string {
	var all strings.Builder
	argv := slices.Concat(c.Argv[:1], []string{"--literal-pathspecs"}, c.Argv[1:], []string{"--"})
	for some := range slices.Chunk(paths, pathsPerCommand) {
		c.Argv = slices.Concat(argv, some)
		all.WriteString(j.output(c, 1))
	}
	return all.String()
}

const pathsPerCommand = 200

// enterWorkTree moves the job to the top of the work tree. From a folder below it,
// the checks would see only that folder while git changes all.
func (j *job) enterWorkTree() {
	lines := split(j.read("rev-parse", "--show-toplevel", "--absolute-git-dir", "--is-inside-work-tree", "--show-cdup"), "\n")
	if len(lines) >= 3 && lines[2] == "true" {
		j.dir, j.gitDir, j.moved = lines[0], lines[1], len(lines) > 3
		// With core.worktree, the top may belong to another repository.
		if !j.moved || j.lookUp("rev-parse", "--absolute-git-dir") == j.gitDir {
			return
		}
	}
	j.refuse(toolbelt.ErrNotFound, "%s is not in a work tree whose top git can find; check Config.Dir", quote(j.cfg.Dir))
}

// commit returns the id of the commit that revision names, or "".
func (j *job) commit(revision string) string {
	return j.lookUp("rev-parse", "--quiet", "--verify", revision+"^{commit}")
}

// currentBranch returns "" where HEAD is detached.
func (j *job) currentBranch() string {
	return strings.TrimPrefix(j.lookUp("symbolic-ref", "--quiet", "HEAD"), headsPrefix)
}

// settings returns the values, in order, of the settings whose keys match pattern.
func (j *job) settings(pattern string) map[string][]string {
	found := map[string][]string{}
	for _, record := range split(j.output(j.git("config", "-z", "--get-regexp", pattern), 1), "\x00") {
		key, value, _ := strings.Cut(record, "\n")
		found[key] = append(found[key], value)
	}
	return found
}

// grep returns a search of the files under dir as they are on disk.
func (j *job) grep(dir string, args ...string) toolbelt.Command {
	c := j.git(slices.Concat(noRepository, []string{"grep", "--no-index", "--text", "-z", "-E", "--no-color", "--no-line-number", "--no-column", "--no-recurse-submodules"}, args)...)
	c.Dir = dir
	return c
}

// readFiles returns the lines of the regular files at or below paths, many files
// to a process. Each line ends in a line feed, whether or not the file does.
func (j *job) readFiles(dir string, paths ...string) map[string][]string {
	files := map[string][]string{}
	for out := j.overPaths(j.grep(dir, "-e", "^"), paths); out != ""; {
		name, rest, _ := strings.Cut(out, "\x00")
		end := cmp.Or(strings.IndexByte(rest, '\n')+1, len(rest))
		files[name], out = append(files[name], rest[:end]), rest[end:]
	}
	return files
}

// complaint returns the part of a failed command's output that says why.
func complaint(out toolbelt.Output) string {
	lines := split(printable(out.Stderr), "\n")
	lines = slices.DeleteFunc(lines, func(line string) bool { return strings.HasPrefix(line, "hint:") })
	if len(lines) == 0 {
		lines = split(printable(out.Stdout), "\n")
	}
	// A hook's chatter comes first, and git's verdict last.
	lines = lines[max(len(lines)-6, 0):]
	said := strings.Join(strings.Fields(strings.Join(lines, " ")), " ")
	return cmp.Or(text.Clip(strings.TrimRight(said, "."), 600), "it gave no reason, so a hook may have refused")
}

// printable returns a command's output as a result shows it.
func printable(stream []byte) string {
	return maskCredentials(command.StripControls(strings.ReplaceAll(string(stream), "\r", "\n")))
}

// split returns the parts of s that are not empty.
func split(s, separator string) []string {
	return slices.DeleteFunc(strings.Split(s, separator), func(part string) bool { return part == "" })
}

func last(values []string) string {
	if len(values) == 0 {
		return ""
	}
	return values[len(values)-1]
}
