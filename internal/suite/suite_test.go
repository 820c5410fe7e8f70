package suite_test

import (
	"flag"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/toolbelt/toolbelt"
	"github.com/toolbelt/toolbelt/dockerinspect"
	"github.com/toolbelt/toolbelt/dotenv"
	"github.com/toolbelt/toolbelt/gitflow"
	"github.com/toolbelt/toolbelt/timetrack"
)

const (
	module = "github.com/toolbelt/toolbelt"
	root   = "../.."
)

var (
	update   = flag.Bool("update", false, "rewrite the golden files and docs/tools.md")
	packages = []string{"gitflow", "dockerinspect", "timetrack", "dotenv"}
)

// toolsByPackage returns the tools of each of packages, working in dir. The
// docker CLI is whatever the test puts at dir/docker.
func toolsByPackage(t *testing.T, dir string) [][]toolbelt.Tool {
	t.Helper()
	repo, err := gitflow.New(gitflow.Config{Dir: dir})
	require.NoError(t, err)
	inspector, err := dockerinspect.New(dockerinspect.Config{Dir: dir, DockerPath: filepath.Join(dir, "docker")})
	require.NoError(t, err)
	tracker, err := timetrack.New(timetrack.Config{StoragePath: filepath.Join(dir, "hours.json")})
	require.NoError(t, err)
	workspace, err := dotenv.New(dotenv.Config{Dir: dir})
	require.NoError(t, err)
	return [][]toolbelt.Tool{repo.Tools(), inspector.Tools(), tracker.Tools(), workspace.Tools()}
}

func allTools(t *testing.T, dir string) []toolbelt.Tool {
	t.Helper()
	tools := slices.Concat(toolsByPackage(t, dir)...)
	require.Len(t, tools, 26)
	return tools
}

func assertGolden(t *testing.T, path, got string) {
	t.Helper()
	if *update {
		require.NoError(t, os.WriteFile(path, []byte(got), 0o644))
	}
	want, err := os.ReadFile(path)
	require.NoError(t, err)
	assert.Equal(t, string(want), got, "if %s should change, run: go test ./internal/suite -update", path)
}
