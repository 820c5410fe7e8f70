package examples

import (
	"context"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/toolbelt/toolbelt"
)

// AddToMCP mounts tool on a server of the official MCP SDK. It uses the raw
// AddTool, since the typed one would refuse the slips that Call accepts. Both
// hint pointers are set, since MCP reads a missing one as true.
func AddToMCP(server *mcp.Server, tool toolbelt.Tool) {
	definition := &mcp.Tool{
		Name:         tool.Name,
		Description:  tool.Description,
		InputSchema:  tool.InputSchema,
		OutputSchema: tool.OutputSchema,
		Annotations: &mcp.ToolAnnotations{
			ReadOnlyHint:    tool.ReadOnly,
			DestructiveHint: &tool.Destructive,
			OpenWorldHint:   &tool.OpenWorld,
		},
	}
	server.AddTool(definition, func(ctx context.Context, req *mcp.CallToolRequest) (*mcp.CallToolResult, error) {
		result := tool.Call(ctx, req.Params.Arguments)
		return &mcp.CallToolResult{
			Content:           []mcp.Content{&mcp.TextContent{Text: string(result.JSON)}},
			StructuredContent: result.JSON,
			IsError:           result.Err != nil,
		}, nil
	})
}
