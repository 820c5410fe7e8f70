package enginetest

import (
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

// A Stack is a Compose project in a folder of its own, which has the project's name.
type Stack struct {
	Dir, Project string

	// Compose is the program that is run, and Env the variables of its shell.
	Compose string
	Env     []string

	engine *Engine
}

// NewStack returns an empty project, and removes its containers and networks
// when the test ends. It skips the test unless TOOLBELT_COMPOSE is set.
func (e *Engine) NewStack(t testing.TB) *Stack {
	t.Helper()
	s := &Stack{Project: uniqueName(), Compose: os.Getenv("TOOLBELT_COMPOSE"), engine: e}
	if s.Compose == "" {
		t.Skip("this needs real Compose; set TOOLBELT_COMPOSE to the absolute path of a docker-compose v5 binary")
	}
	s.Dir = filepath.Join(t.TempDir(), s.Project)
	require.NoError(t, os.Mkdir(s.Dir, 0o700))
	t.Cleanup(func() {
		filter := "label=com.docker.compose.project=" + s.Project
		if ids := strings.Fields(e.Do(t, "ps", "--all", "--quiet", "--filter", filter)); len(ids) > 0 {
			e.Do(t, append([]string{"rm", "--force"}, ids...)...)
		}
		if ids := strings.Fields(e.Do(t, "network", "ls", "--quiet", "--filter", filter)); len(ids) > 0 {
			e.Do(t, append([]string{"network", "rm"}, ids...)...)
		}
	})
	return s
}

// Write saves a file of the project. "<image>" in its text stands for the engine's image.
func (s *Stack) Write(t testing.TB, name, text string) {
	t.Helper()
	path := filepath.Join(s.Dir, name)
	require.NoError(t, os.MkdirAll(filepath.Dir(path), 0o700))
	require.NoError(t, os.WriteFile(path, []byte(strings.ReplaceAll(text, "<image>", s.engine.Image)), 0o600))
}

// Try runs Compose in the project's folder.
func (s *Stack) Try(args ...string) (output string, err error) {
	cmd := exec.Command(s.Compose, args...)
	cmd.Dir = s.Dir
	cmd.Env = append(cmd.Environ(), s.Env...)
	out, err := cmd.CombinedOutput()
	return string(out), err
}

// Do runs Compose, which must succeed.
func (s *Stack) Do(t testing.TB, args ...string) {
	t.Helper()
	output, err := s.Try(args...)
	require.NoError(t, err, "%v: %s", args, output)
}

// Container returns the name of a service's first container.
func (s *Stack) Container(service string) string { return s.Project + "-" + service + "-1" }

// FreePorts returns the first of n neighbouring ports on 127.0.0.1 that nothing listens on.
func FreePorts(t testing.TB, n int) int {
	t.Helper()
	for {
		first, err := net.Listen("tcp", "127.0.0.1:0")
		require.NoError(t, err)
		port := first.Addr().(*net.TCPAddr).Port
		listeners := []net.Listener{first}
		for next := port + 1; next < port+n; next++ {
			if listener, err := net.Listen("tcp", "127.0.0.1:"+strconv.Itoa(next)); err == nil {
				listeners = append(listeners, listener)
			}
		}
		for _, listener := range listeners {
			require.NoError(t, listener.Close())
		}
		if len(listeners) == n {
			return port
		}
	}
}
