package dotenv_test

import (
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/toolbelt/toolbelt/dotenv"
	"github.com/toolbelt/toolbelt/internal/tooltest"
)

type (
	values = map[string]string
	args   = tooltest.Args
)

// secret is planted wherever a value could leak from.
const secret = "s3cr3t"

const pemBlock = "-----BEGIN TEST KEY-----\nc2VjcmV0+c2VjcmV0/c2VjcmV0\nTAIL=\n-----END TEST KEY-----"

func newWorkspace(t testing.TB, config dotenv.Config) *dotenv.Workspace {
	t.Helper()
	w, err := dotenv.New(config)
	require.NoError(t, err)
	return w
}

func valuesOf(doc *dotenv.Document) values { return maps.Collect(doc.All()) }

func linesOf(notes []dotenv.Note) (lines []int) {
	for _, note := range notes {
		lines = append(lines, note.Line)
	}
	return lines
}

// vars pairs its arguments up as keys and values.
func vars(pairs ...string) (list []dotenv.Var) {
	for i := 0; i < len(pairs); i += 2 {
		list = append(list, dotenv.Var{Key: pairs[i], Value: pairs[i+1]})
	}
	return list
}

// numbered repeats a format that takes the number of the repeat.
func numbered(format string, n int) string {
	var out strings.Builder
	for i := range n {
		fmt.Fprintf(&out, format, i)
	}
	return out.String()
}

// A folder is a temporary directory with a Workspace on it.
type folder struct {
	*dotenv.Workspace
	t   testing.TB
	dir string
}

// newFolder writes files. Content that starts with "-> " makes a symlink.
func newFolder(t testing.TB, files values) folder {
	t.Helper()
	f := folder{t: t, dir: filepath.Join(t.TempDir(), "app")}
	require.NoError(t, os.Mkdir(f.dir, 0o755))
	for name, content := range files {
		f.write(name, content)
	}
	f.Workspace = newWorkspace(t, dotenv.Config{Dir: f.dir})
	return f
}

// with returns the folder with a new Workspace of these settings.
func (f folder) with(config dotenv.Config) folder {
	config.Dir = f.dir
	f.Workspace = newWorkspace(f.t, config)
	return f
}

func (f folder) path(name string) string { return filepath.Join(f.dir, name) }

func (f folder) write(name, content string) {
	f.t.Helper()
	require.NoError(f.t, os.MkdirAll(filepath.Dir(f.path(name)), 0o755))
	target, isLink := strings.CutPrefix(content, "-> ")
	switch {
	case !isLink:
		require.NoError(f.t, os.WriteFile(f.path(name), []byte(content), 0o600))
	case runtime.GOOS == "windows":
		f.t.Skip("making a symlink needs a privilege on Windows")
	default:
		require.NoError(f.t, os.Symlink(target, f.path(name)))
	}
}

// files returns everything in and beside the folder, in the form that newFolder takes.
func (f folder) files() values {
	f.t.Helper()
	found := values{}
	require.NoError(f.t, filepath.WalkDir(filepath.Dir(f.dir), func(path string, entry os.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		name, _ := filepath.Rel(f.dir, path)
		if target, err := os.Readlink(path); err == nil {
			found[filepath.ToSlash(name)] = "-> " + target
			return nil
		}
		data, err := os.ReadFile(path)
		found[filepath.ToSlash(name)] = string(data)
		return err
	}))
	return found
}

// call calls a tool, and fails if the result or its error shows the secret.
func (f folder) call(name string, arguments any) tooltest.Result {
	f.t.Helper()
	result := tooltest.Call(f.t, f.Tools(), name, arguments)
	require.NotContains(f.t, fmt.Sprint(string(result.JSON), result.Err), secret)
	return result
}

func callText(t testing.TB, name string, arguments any) tooltest.Result {
	t.Helper()
	return tooltest.Call(t, newWorkspace(t, dotenv.Config{}).Tools(), name, arguments)
}
