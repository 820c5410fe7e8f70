package examples_test

import (
	"bytes"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/stretchr/testify/require"

	"github.com/toolbelt/toolbelt"
	"github.com/toolbelt/toolbelt/dockerinspect"
	"github.com/toolbelt/toolbelt/dotenv"
	"github.com/toolbelt/toolbelt/examples"
	"github.com/toolbelt/toolbelt/gitflow"
	"github.com/toolbelt/toolbelt/timetrack"
)

type object = map[string]any

// A project is a temporary folder that holds a git repository.
type project struct {
	t   *testing.T
	dir string
}

func newProject(t *testing.T) project {
	t.Helper()
	config := filepath.Join(t.TempDir(), "gitconfig")
	require.NoError(t, os.WriteFile(config, []byte("[user]\nname = Dev One\nemail = one@example.com\n"), 0o600))
	t.Setenv("GIT_CONFIG_GLOBAL", config)
	t.Setenv("GIT_CONFIG_NOSYSTEM", "1")
	p := project{t, t.TempDir()}
	p.git("init", "-b", "main")
	return p
}

func (p project) git(args ...string) string {
	p.t.Helper()
	cmd := exec.CommandContext(p.t.Context(), "git", args...)
	cmd.Dir = p.dir
	out, err := cmd.CombinedOutput()
	require.NoError(p.t, err, "%s", out)
	return strings.TrimSpace(string(out))
}

func (p project) write(name, content string) {
	p.t.Helper()
	require.NoError(p.t, os.WriteFile(filepath.Join(p.dir, name), []byte(content), 0o600))
}

func (p project) read(name string) string {
	p.t.Helper()
	data, err := os.ReadFile(filepath.Join(p.dir, name))
	require.NoError(p.t, err)
	return string(data)
}

func (p project) commit(name, content, message string) {
	p.t.Helper()
	p.write(name, content)
	p.git("add", name)
	p.git("commit", "-m", message)
}

// tools returns all the tools, for this project. Either Config may be zero.
func (p project) tools(docker dockerinspect.Config, timer timetrack.Config) []toolbelt.Tool {
	p.t.Helper()
	repo, err := gitflow.New(gitflow.Config{Dir: p.dir})
	require.NoError(p.t, err)
	docker.Dir = p.dir
	inspector, err := dockerinspect.New(docker)
	require.NoError(p.t, err)
	timer.StoragePath = filepath.Join(p.dir, "hours.json")
	tracker, err := timetrack.New(timer)
	require.NoError(p.t, err)
	p.t.Cleanup(func() { require.NoError(p.t, tracker.Close()) })
	env, err := dotenv.New(dotenv.Config{Dir: p.dir})
	require.NoError(p.t, err)
	return slices.Concat(repo.Tools(), inspector.Tools(), tracker.Tools(), env.Tools())
}

// An agent is an MCP client that prints what it does.
type agent struct {
	t       *testing.T
	session *mcp.ClientSession
	seen    strings.Builder // every result
}

// newAgent mounts the tools on an MCP server, and connects to it in memory.
func newAgent(t *testing.T, tools []toolbelt.Tool) *agent {
	t.Helper()
	server := mcp.NewServer(&mcp.Implementation{Name: "toolbelt"}, nil)
	for _, tool := range tools {
		examples.AddToMCP(server, tool)
	}
	serverEnd, clientEnd := mcp.NewInMemoryTransports()
	_, err := server.Connect(t.Context(), serverEnd, nil)
	require.NoError(t, err)
	return connect(t, clientEnd)
}

func connect(t *testing.T, transport mcp.Transport) *agent {
	t.Helper()
	session, err := mcp.NewClient(&mcp.Implementation{Name: "agent"}, nil).Connect(t.Context(), transport, nil)
	require.NoError(t, err)
	t.Cleanup(func() { require.NoError(t, session.Close()) })
	return &agent{t: t, session: session}
}

// call calls a tool that must succeed.
func (a *agent) call(name string, args object) object {
	a.t.Helper()
	result := a.try(name, args)
	require.Equal(a.t, true, result["ok"], result["message"])
	return result
}

func (a *agent) try(name string, args object) object {
	a.t.Helper()
	answer, err := a.session.CallTool(a.t.Context(), &mcp.CallToolParams{Name: name, Arguments: args})
	require.NoError(a.t, err)
	text := answer.Content[0].(*mcp.TextContent).Text
	a.seen.WriteString(text)
	sent, err := json.Marshal(args)
	require.NoError(a.t, err)
	fmt.Printf("\n> %s %s\n", name, sent)
	a.print(text)

	var result object
	require.NoError(a.t, json.Unmarshal([]byte(text), &result))
	require.Equal(a.t, result, answer.StructuredContent)
	require.Equal(a.t, result["ok"], !answer.IsError)
	return result
}

// print shows a result's fields in order, one a line, less the empty ones.
func (a *agent) print(result string) {
	fields := json.NewDecoder(strings.NewReader(result))
	_, err := fields.Token()
	require.NoError(a.t, err)
	for fields.More() {
		name, err := fields.Token()
		require.NoError(a.t, err)
		var value json.RawMessage
		require.NoError(a.t, fields.Decode(&value))
		var text string
		switch {
		case slices.Contains([]string{`""`, "[]", "{}", "null"}, string(value)):
		case bytes.Contains(value, []byte(`\n`)) && json.Unmarshal(value, &text) == nil:
			fmt.Printf("  %s:\n    | %s\n", name, strings.ReplaceAll(strings.TrimSpace(text), "\n", "\n    | "))
		default:
			fmt.Printf("  %s: %s\n", name, value)
		}
	}
}
