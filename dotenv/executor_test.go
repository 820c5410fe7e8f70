package dotenv_test

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/text/encoding/unicode"

	"github.com/toolbelt/toolbelt"
	"github.com/toolbelt/toolbelt/dotenv"
	"github.com/toolbelt/toolbelt/internal/atomicfile"
	"github.com/toolbelt/toolbelt/internal/tooltest"
)

// memory is an Executor without a disk.
type memory values

func inMemory(t testing.TB, files values) *dotenv.Workspace {
	t.Helper()
	return newWorkspace(t, dotenv.Config{Executor: memory(files)})
}

func (m memory) List(context.Context, string) ([]string, error) {
	return slices.Collect(maps.Keys(m)), nil
}

func (m memory) Load(_ context.Context, name string) (dotenv.File, error) {
	content, ok := m[name]
	return dotenv.File{Exists: ok, Data: []byte(content)}, nil
}

func (m memory) Update(ctx context.Context, name string, change func(dotenv.File) ([]byte, error)) error {
	file, _ := m.Load(ctx, name)
	data, err := change(file)
	if err == nil {
		m[name] = string(data)
	}
	return err
}

func (memory) Relink(context.Context, string, string) error { return errors.ErrUnsupported }

var setA = args{"key": "A", "value": 1}

func TestFileToolsStayInside(t *testing.T) {
	files := values{
		"../.env": "A=" + secret, "ok.env": "", "run.sh": "A=" + secret,
		"out.env": "-> ../.env", "new.env": "-> ../new.env", "script.env": "-> run.sh", "up": "-> ..",
	}
	f := newFolder(t, files)
	for _, path := range []string{
		"../.env", f.path("../.env"), "a/../../.env", "run.sh", ".envrc", ".env.", ".", "run.sh:x.env", "a\x00.env",
		".env" + atomicfile.TempSuffix, "out.env", "new.env", "script.env", "up/.env", "up/other.env",
		"env.go", "env.ts", "env.example.ts", "config.example",
	} {
		for _, result := range []tooltest.Result{
			f.call("env_file_check", args{"path": path}),
			f.call("env_file_check", args{"path": "ok.env", "example": path}),
			f.call("env_file_diff", args{"a": "ok.env", "b": path}),
			f.call("env_file_edit", args{"path": path, "set": setA}),
			f.call("env_file_edit", args{"path": path, "undo": true}),
			f.call("env_file_edit", args{"path": "ok.env", "from": path}),
		} {
			assert.ErrorIs(t, result.Err, toolbelt.ErrOutsideRoot, path)
		}
	}
	for _, dir := range []string{"..", "up", f.path("..")} {
		result := f.call("env_file_switch", args{"dir": dir, "profile": "prod", "run": true})
		assert.ErrorIs(t, result.Err, toolbelt.ErrOutsideRoot, dir)
	}
	assert.Equal(t, files, f.files())
}

func TestTemplatesAreWithinReach(t *testing.T) {
	for _, name := range []string{"env", "env.example", ".mcp.env.example", ".env-sample", "env.local.dist"} {
		f := newFolder(t, values{name: "A=1\n"})
		require.NoError(t, f.call("env_file_edit", args{"from": name}).Err, name)
		assert.Equal(t, "A=1\n", f.files()[".env"], name)
	}
	result := newFolder(t, values{"env": "#!/bin/sh\n"}).call("env_file_edit", args{"path": "env", "set": setA})
	assert.ErrorIs(t, result.Err, toolbelt.ErrOutsideRoot)
}

func TestARootBehindASymlinkTakesBothItsPaths(t *testing.T) {
	f := newFolder(t, values{".env": "A=1", "../link": "-> app"})
	spellings := []string{f.dir, f.path("../link")}
	for _, root := range spellings {
		w := newWorkspace(t, dotenv.Config{Dir: root})
		for _, dir := range spellings {
			result, err := w.CheckFile(t.Context(), dotenv.CheckRequest{Path: filepath.Join(dir, ".env")})
			require.NoError(t, err)
			assert.Len(t, result.Keys, 1)
		}
	}
}

func TestAReadOnlyFileIsRefusedBeforeAnyoneIsAsked(t *testing.T) {
	files := values{".env": "A=1\n", ".env.dev": "A=1\n", ".env.prod": "A=2\n"}
	f := newFolder(t, files).with(dotenv.Config{Approve: func(context.Context, toolbelt.Change) error {
		return errors.New("nobody should be asked")
	}})
	require.NoError(t, os.Chmod(f.path(".env"), 0o444))
	assert.ErrorIs(t, f.call("env_file_edit", args{"set": setA}).Err, dotenv.ErrNotWritable)
	assert.ErrorIs(t, f.call("env_file_switch", args{"profile": "prod"}).Err, dotenv.ErrNotWritable)
	assert.Equal(t, files, f.files())
}

func TestAWriteRemovesWhatAKilledOneLeft(t *testing.T) {
	ledger := "ledger.json" + atomicfile.TempSuffix // under another lock, so it may be in use
	f := newFolder(t, values{".env": "A=1\n", ".env.prod" + atomicfile.TempSuffix: secret, ledger: ""})
	require.NoError(t, f.call("env_file_edit", args{"set": setA}).Err)
	assert.Equal(t, values{".env": "A=1\n", ledger: ""}, f.files())
}

func TestEditFileWritesThroughALinkAndKeepsTheMode(t *testing.T) {
	f := newFolder(t, values{"conf/dev.env": "\ufeff# caf\xe9\r\nT=" + secret + "\r\n"})
	f.write(".env", "-> "+f.path("conf/dev.env"))
	require.NoError(t, os.Chmod(f.path("conf/dev.env"), 0o640))
	require.NoError(t, f.call("env_file_edit", args{"set": setA}).Err)
	require.NoError(t, f.call("env_file_edit", args{"path": "new.env", "set": setA}).Err)
	assert.Equal(t, values{
		".env":         "-> " + f.path("conf/dev.env"),
		"conf/dev.env": "\ufeff# caf\xe9\r\nT=" + secret + "\r\nA=1\r\n",
		"new.env":      "A=1\n",
	}, f.files())
	for name, mode := range map[string]os.FileMode{".env": 0o640, "new.env": 0o600} {
		info, err := os.Stat(f.path(name))
		require.NoError(t, err)
		assert.Equal(t, mode, info.Mode())
	}
}

func TestUTF16IsReadAndNotEdited(t *testing.T) {
	for _, order := range []unicode.Endianness{unicode.LittleEndian, unicode.BigEndian} {
		content, err := unicode.UTF16(order, unicode.UseBOM).NewEncoder().String("T=" + secret + "\n")
		require.NoError(t, err)
		files := values{".env": content, "unmarked.env": content[2:]}
		f := newFolder(t, files)
		r, err := f.CheckFile(t.Context(), dotenv.CheckRequest{})
		require.NoError(t, err)
		assert.Equal(t, []dotenv.KeyInfo{{Key: "T", Line: 1}}, r.Keys)
		assert.Contains(t, r.Findings[0].Message, "UTF-16")
		for name := range files {
			result := f.call("env_file_edit", args{"path": name, "set": setA})
			assert.ErrorIs(t, result.Err, dotenv.ErrUnsupportedEncoding)
		}
		assert.Equal(t, files, f.files())

		require.NoError(t, f.call("env_file_edit", args{"path": "copy.env", "from": ".env"}).Err)
		assert.Equal(t, "T="+secret+"\n", f.files()["copy.env"])
	}
}

func TestFileLimit(t *testing.T) {
	full := "#" + strings.Repeat("x", 16<<20-1)
	f := newFolder(t, values{".env": full, "over.env": full + "x"})
	assert.NoError(t, f.call("env_file_check", nil).Err)
	assert.ErrorIs(t, f.call("env_file_check", args{"path": "over.env"}).Err, toolbelt.ErrTooLarge)
	assert.ErrorIs(t, f.call("env_file_edit", args{"set": setA}).Err, toolbelt.ErrTooLarge)
}

func TestProcessesEditingAtOnceLoseNothing(t *testing.T) {
	const processes, goroutines, edits = 3, 2, 10
	if dir := os.Getenv("DOTENV_TEST_DIR"); dir != "" {
		w := newWorkspace(t, dotenv.Config{Dir: dir})
		var group sync.WaitGroup
		for g := range goroutines {
			group.Go(func() {
				for i := range edits {
					key := fmt.Sprintf("K_%d_%d_%d", os.Getpid(), g, i)
					_, err := w.EditFile(t.Context(), "", dotenv.EditRequest{Set: vars(key, "1")})
					assert.NoError(t, err)
				}
			})
		}
		group.Wait()
		return
	}
	f := newFolder(t, nil)
	var group sync.WaitGroup
	for range processes {
		group.Go(func() {
			cmd := exec.CommandContext(t.Context(), os.Args[0], "-test.run=^"+t.Name()+"$")
			cmd.Env = append(os.Environ(), "DOTENV_TEST_DIR="+f.dir)
			out, err := cmd.CombinedOutput()
			assert.NoError(t, err, "%s", out)
		})
	}
	group.Wait()
	assert.Len(t, f.files(), 1)
	assert.Equal(t, processes*goroutines*edits, dotenv.Parse(f.files()[".env"]).Len())
}

// hooked runs a function ahead of each write.
type hooked struct {
	dotenv.Executor
	before func(name string) error
}

func (h hooked) Update(ctx context.Context, name string, change func(dotenv.File) ([]byte, error)) error {
	if err := h.before(name); err != nil {
		return err
	}
	return h.Executor.Update(ctx, name, change)
}

func (h hooked) Relink(ctx context.Context, name, target string) error {
	if err := h.before(name); err != nil {
		return err
	}
	return h.Executor.Relink(ctx, name, target)
}

func (f folder) hook(before func(name string) error) folder {
	f.Workspace = newWorkspace(f.t, dotenv.Config{Executor: hooked{dotenv.LocalExecutor{Dir: f.dir}, before}})
	return f
}

func TestExecutorCanRefuseAWrite(t *testing.T) {
	refusal := errors.New("not approved")
	result := newFolder(t, nil).hook(func(string) error { return refusal }).call("env_file_edit", args{"set": setA})
	assert.ErrorIs(t, result.Err, refusal)
	assert.Empty(t, result.Fields["added"])
}

func TestCancelEndsTheWaitForALock(t *testing.T) {
	f := newFolder(t, nil)
	dir, err := atomicfile.Resolve(f.dir)
	require.NoError(t, err)
	unlock, err := atomicfile.LockDir(t.Context(), dir)
	require.NoError(t, err)
	defer unlock()

	before := runtime.NumGoroutine()
	tool := tooltest.Find(t, f.Tools(), "env_file_edit")
	result := tooltest.Check(t, tool, tool.Call(endingAfter(t, 2), []byte(`{"set":{"key":"A","value":1}}`)))
	assert.ErrorIs(t, result.Err, toolbelt.ErrCanceled)
	assert.Empty(t, f.files())
	assert.LessOrEqual(t, runtime.NumGoroutine(), before)
}

func TestWorkspaceWithoutFilesRefuses(t *testing.T) {
	w := newWorkspace(t, dotenv.Config{})
	_, checkErr := w.CheckFile(t.Context(), dotenv.CheckRequest{})
	_, editErr := w.EditFile(t.Context(), "", dotenv.EditRequest{})
	_, switchErr := w.SwitchProfile(t.Context(), dotenv.SwitchRequest{Profile: "dev"})
	_, diffErr := w.DiffFiles(t.Context(), ".env", ".env")
	_, undoErr := w.UndoFile(t.Context(), "")
	for _, err := range []error{checkErr, editErr, switchErr, diffErr, undoErr} {
		assert.ErrorIs(t, err, toolbelt.ErrInvalidArguments)
	}
}
