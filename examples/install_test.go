package examples_test

import (
	"archive/zip"
	"bytes"
	"io/fs"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/mod/module"
	modzip "golang.org/x/mod/zip"
)

var release = module.Version{Path: "github.com/toolbelt/toolbelt", Version: "v0.1.0"}

// TestInstall builds the README's code in a module of its own, outside the
// checkout, and talks to the server that it makes. Other modules come from the
// local cache, so nothing is downloaded.
func TestInstall(t *testing.T) {
	var archive bytes.Buffer
	require.NoError(t, modzip.CreateFromDir(&archive, release, ".."))
	cached := fileURL(filepath.Join(goCommand(t, ".", "env", "GOMODCACHE"), "cache", "download"))
	t.Setenv("GOFLAGS", "-mod=mod -modcacherw -trimpath -buildvcs=false")
	t.Setenv("GOSUMDB", "off")
	t.Setenv("GOWORK", "off")

	t.Run("from a module zip", func(t *testing.T) {
		proxy := project{t, t.TempDir()}
		require.NoError(t, os.MkdirAll(filepath.Join(proxy.dir, release.Path, "@v"), 0o700))
		base := filepath.Join(release.Path, "@v", release.Version)
		proxy.write(base+".zip", archive.String())
		proxy.write(base+".mod", project{t, ".."}.read("go.mod"))
		t.Setenv("GOPROXY", fileURL(proxy.dir)+","+cached)
		runREADME(t)
	})

	t.Run("from a git URL", func(t *testing.T) {
		origin := newProject(t)
		files, err := zip.NewReader(bytes.NewReader(archive.Bytes()), int64(archive.Len()))
		require.NoError(t, err)
		tree, err := fs.Sub(files, release.String())
		require.NoError(t, err)
		require.NoError(t, os.CopyFS(origin.dir, tree))
		origin.git("add", ".")
		origin.git("commit", "-m", "Release")
		origin.git("tag", release.Version)
		origin.git("config", "--global", "url."+fileURL(origin.dir)+".insteadOf", "https://"+release.Path)
		t.Setenv("GIT_ALLOW_PROTOCOL", "file")
		t.Setenv("GOPRIVATE", release.Path)
		t.Setenv("GOPROXY", cached)
		runREADME(t)
	})
}

// imports heads the README's blocks that are not whole programs.
const imports = `package main
import (
	"context"
	"fmt"
	"github.com/toolbelt/toolbelt/gitflow"
)
`

func runREADME(t *testing.T) {
	t.Setenv("GOMODCACHE", t.TempDir())
	here, user := project{t, "."}, project{t, t.TempDir()}
	user.write("go.mod", here.read("go.mod"))
	user.write("go.sum", here.read("go.sum"))
	goCommand(t, user.dir, "mod", "edit", "-module=user", "-dropreplace="+release.Path, "-require="+release.String())

	blocks := regexp.MustCompile("(?s)```go\n(.*?)```").FindAllStringSubmatch(here.read("../README.md"), -1)
	require.Len(t, blocks, 2)
	user.write("main.go", imports+"func main() { if err := use(context.Background()); err != nil { panic(err) } }\n"+
		"func use(ctx context.Context) error {\n"+blocks[0][1]+"return nil\n}\n")
	assert.Contains(t, goCommand(t, user.dir, "run", "."), `"error":"protected_branch"`)

	user.write("main.go", blocks[1][1])
	goCommand(t, user.dir, "build", "-o", "server.exe")
	server := exec.Command(filepath.Join(user.dir, "server.exe"))
	server.Dir = user.dir
	a := connect(t, &mcp.CommandTransport{Command: server})
	listed, err := a.session.ListTools(t.Context(), nil)
	require.NoError(t, err)
	assert.Len(t, listed.Tools, 26)
	assert.Equal(t, true, a.call("timer_start", object{"task": "install"})["saved"])
}

func goCommand(t *testing.T, dir string, args ...string) string {
	t.Helper()
	var stderr bytes.Buffer
	cmd := exec.CommandContext(t.Context(), "go", args...)
	cmd.Dir, cmd.Stderr = dir, &stderr
	out, err := cmd.Output()
	require.NoError(t, err, "%s: %s", cmd, &stderr)
	return strings.TrimSpace(string(out))
}

func fileURL(path string) string {
	return (&url.URL{Scheme: "file", Path: "/" + strings.TrimPrefix(filepath.ToSlash(path), "/")}).String()
}
