package examples_test

import (
	"encoding/json"
	"fmt"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/stretchr/testify/require"

	"github.com/toolbelt/toolbelt"
	"github.com/toolbelt/toolbelt/examples"
	"github.com/toolbelt/toolbelt/internal/jobs"
)

// An agent is an MCP client that prints what it does.
type agent struct {
	t       *testing.T
	session *mcp.ClientSession
}

// newAgent mounts the tools on an MCP server, and connects to it in memory.
func newAgent(t *testing.T, tools []toolbelt.Tool) agent {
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

func connect(t *testing.T, transport mcp.Transport) agent {
	t.Helper()
	client := mcp.NewClient(&mcp.Implementation{Name: "agent"}, nil)
	session, err := client.Connect(t.Context(), transport, nil)
	require.NoError(t, err)
	t.Cleanup(func() { require.NoError(t, session.Close()) })
	return agent{t: t, session: session}
}

func (a agent) call(name string, args jobs.Object) jobs.Object {
	a.t.Helper()
	answer, err := a.session.CallTool(a.t.Context(), &mcp.CallToolParams{Name: name, Arguments: args})
	require.NoError(a.t, err)
	sent, err := json.Marshal(args)
	require.NoError(a.t, err)
	text := answer.Content[0].(*mcp.TextContent).Text
	fmt.Printf("\n> %s %s\n%s\n", name, sent, text)

	var result jobs.Object
	require.NoError(a.t, json.Unmarshal([]byte(text), &result))
	require.Equal(a.t, result, answer.StructuredContent)
	require.Equal(a.t, result["ok"], !answer.IsError)
	return result
}
