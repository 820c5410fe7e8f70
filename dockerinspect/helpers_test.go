package dockerinspect_test

import (
	"context"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/toolbelt/toolbelt"
	"github.com/toolbelt/toolbelt/dockerinspect"
)

// secret is planted wherever a value must not come back from.
const secret = "quokka-7391-mauve"

func requireNoSecret(t testing.TB, shown string) {
	t.Helper()
	for _, part := range []string{"quokka", "mauve"} {
		require.NotContains(t, strings.ToLower(shown), part)
	}
}

// script is an Executor that gives one answer, and records what it was asked.
type script struct {
	out toolbelt.Output
	err error

	mu       sync.Mutex
	commands []toolbelt.Command
}

func (s *script) Run(_ context.Context, c toolbelt.Command) (toolbelt.Output, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.commands = append(s.commands, c)
	return s.out, s.err
}

func prints(stdout string) *script { return &script{out: toolbelt.Output{Stdout: []byte(stdout)}} }

func fails(exitCode int, stderr string) *script {
	return &script{out: toolbelt.Output{ExitCode: exitCode, Stderr: []byte(stderr)}}
}

func inspector(t testing.TB, config dockerinspect.Config) *dockerinspect.Inspector {
	t.Helper()
	in, err := dockerinspect.New(config)
	require.NoError(t, err)
	return in
}

func tools(t testing.TB, executor dockerinspect.Executor) []toolbelt.Tool {
	t.Helper()
	return inspector(t, dockerinspect.Config{Executor: executor}).Tools()
}

// files maps a path to its text. A text that starts with "-> " makes a symbolic link.
type files map[string]string

// write puts the files in a new folder, whose parent is the test's own too.
func (f files) write(t testing.TB) string {
	t.Helper()
	dir := filepath.Join(t.TempDir(), "project")
	require.NoError(t, os.Mkdir(dir, 0o700))
	for name, content := range f {
		path := filepath.Join(dir, name)
		require.NoError(t, os.MkdirAll(filepath.Dir(path), 0o700))
		if target, ok := strings.CutPrefix(content, "-> "); ok {
			require.NoError(t, os.Symlink(target, path))
		} else {
			require.NoError(t, os.WriteFile(path, []byte(content), 0o600))
		}
	}
	return dir
}

// patience outlasts the largest project under the race detector.
const patience = 10 * time.Minute

// repeat writes the text n times, with "#" as a count from 0 and "@" as the next.
func repeat(n int, text string) string {
	var b strings.Builder
	for i := range n {
		counted := strings.ReplaceAll(text, "#", strconv.Itoa(i))
		b.WriteString(strings.ReplaceAll(counted, "@", strconv.Itoa(i+1)))
	}
	return b.String()
}
