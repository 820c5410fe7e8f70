// Package jobs sets up whole jobs, and does each through the tools alone, as an
// agent would. The tour prints the calls, and the cost benchmark counts them
// beside the shell commands that do the same.
package jobs

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/toolbelt/toolbelt"
)

// An Object is a call's arguments, or its result.
type Object = map[string]any

// A Caller calls a tool and returns its result, whether that is a success or not.
type Caller func(tool string, args Object) Object

// A Job is a piece of work that is set up and waits to be done.
type Job struct {
	Title string
	Dir   Dir
	Tools []toolbelt.Tool

	// Do does the job through Tools, and checks their answers. It runs no command.
	Do func(call Caller)
}

// succeed calls a tool that must succeed.
func (call Caller) succeed(t testing.TB, tool string, args Object) Object {
	t.Helper()
	result := call(tool, args)
	require.Equal(t, true, result["ok"], "%s: %v", tool, result["message"])
	return result
}

// pick returns the part of a result that the keys and indexes lead to.
func pick(t testing.TB, result any, path ...any) any {
	t.Helper()
	for _, step := range path {
		switch step := step.(type) {
		case string:
			require.Contains(t, result, step)
			result = result.(Object)[step]
		case int:
			require.Greater(t, len(result.([]any)), step)
			result = result.([]any)[step]
		}
	}
	return result
}

// A Dir is the folder of a job.
type Dir string

// Write saves a file, as the agent's editor would.
func (d Dir) Write(t testing.TB, name, text string) {
	t.Helper()
	path := filepath.Join(string(d), name)
	require.NoError(t, os.MkdirAll(filepath.Dir(path), 0o700))
	require.NoError(t, os.WriteFile(path, []byte(text), 0o600))
}

// Read returns a file's text.
func (d Dir) Read(t testing.TB, name string) string {
	t.Helper()
	data, err := os.ReadFile(filepath.Join(string(d), name))
	require.NoError(t, err)
	return string(data)
}

// Git runs git, which must succeed, and returns what it printed. It is for set-up.
func (d Dir) Git(t testing.TB, args ...string) string {
	t.Helper()
	cmd := exec.CommandContext(t.Context(), "git", args...)
	cmd.Dir = string(d)
	out, err := cmd.CombinedOutput()
	require.NoError(t, err, "%s", out)
	return strings.TrimSpace(string(out))
}

// Commit saves a file and commits it. It is for set-up.
func (d Dir) Commit(t testing.TB, name, text, message string) {
	t.Helper()
	d.Write(t, name, text)
	d.Git(t, "add", name)
	d.Git(t, "commit", "-m", message)
}

// NewRepository returns an empty repository. For the length of the test, git reads
// none of the user's settings.
func NewRepository(t testing.TB) Dir {
	t.Helper()
	home := Dir(t.TempDir())
	home.Write(t, "gitconfig", "[user]\nname = Dev One\nemail = one@example.com\n")
	t.Setenv("GIT_CONFIG_GLOBAL", filepath.Join(string(home), "gitconfig"))
	t.Setenv("GIT_CONFIG_NOSYSTEM", "1")
	dir := Dir(t.TempDir())
	dir.Git(t, "init", "-b", "main")
	return dir
}
