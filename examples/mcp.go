package examples

import (
	"context"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/toolbelt/toolbelt"
)

// AddToMCP mounts t on a server of the official MCP SDK. It uses the raw
// AddTool, since the typed one would refuse the slips that Call accepts. Both
// hint pointers are set, since MCP reads a missing one as true.
func AddToMCP(server *mcp.Server, t toolbelt.Tool) {
	server.AddTool(&mcp.Tool{
		Name: t.Name, Description: t.Description, InputSchema: t.InputSchema, OutputSchema: t.OutputSchema,
		Annotations: &mcp.ToolAnnotations{ReadOnlyHint: t.ReadOnly, DestructiveHint: &t.Destructive, OpenWorldHint: &t.OpenWorld},
	}, func(ctx context.Context, req *mcp.CallToolRequest) (*mcp.CallToolResult, error) {
		r := t.Call(ctx, req.Params.Arguments)
		text := []mcp.Content{&mcp.TextContent{Text: string(r.JSON)}}
		return &mcp.CallToolResult{Content: text, StructuredContent: r.JSON, IsError: r.Err != nil}, nil
	})
}
