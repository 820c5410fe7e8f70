package examples_test

import (
	"context"
	"encoding/json"
	"io"
	"net/http"
	"net/http/httptest"
	"testing"

	"github.com/anthropics/anthropic-sdk-go/v2"
	anthropicoption "github.com/anthropics/anthropic-sdk-go/v2/option"
	"github.com/openai/openai-go/v3"
	openaioption "github.com/openai/openai-go/v3/option"
	"github.com/openai/openai-go/v3/responses"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/toolbelt/toolbelt"
	"github.com/toolbelt/toolbelt/dockerinspect"
	"github.com/toolbelt/toolbelt/examples"
	"github.com/toolbelt/toolbelt/gitflow"
	"github.com/toolbelt/toolbelt/internal/tooltest"
	"github.com/toolbelt/toolbelt/timetrack"
)

func allTools(t *testing.T) []toolbelt.Tool {
	t.Helper()
	return newProject(t).tools(dockerinspect.Config{}, timetrack.Config{})
}

// mockAPI answers every request with reply, and decodes its body into request.
func mockAPI(t *testing.T, reply string, request any) (url string) {
	t.Helper()
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		assert.NoError(t, json.NewDecoder(r.Body).Decode(request))
		w.Header().Set("Content-Type", "application/json")
		_, _ = io.WriteString(w, reply)
	}))
	t.Cleanup(server.Close)
	return server.URL
}

func TestMCPListsEveryToolWithItsHints(t *testing.T) {
	tools := allTools(t)
	listed, err := newAgent(t, tools).session.ListTools(t.Context(), nil)
	require.NoError(t, err)
	require.Len(t, listed.Tools, len(tools))
	for _, got := range listed.Tools {
		want, hints := tooltest.Find(t, tools, got.Name), got.Annotations
		assert.Equal(t, []bool{want.ReadOnly, want.Destructive, want.OpenWorld},
			[]bool{hints.ReadOnlyHint, *hints.DestructiveHint, *hints.OpenWorldHint}, got.Name)
	}
}

func TestAnthropicRoundTrip(t *testing.T) {
	var sent struct {
		Tools []struct {
			Name   string
			Schema json.RawMessage `json:"input_schema"`
		}
		Messages []struct{ Content []object }
	}
	url := mockAPI(t, `{"role":"assistant","content":[{"type":"tool_use","id":"u1","name":"timer_stop","input":{}}]}`, &sent)
	client := anthropic.NewClient(anthropicoption.WithoutEnvironmentDefaults(), anthropicoption.WithBaseURL(url), anthropicoption.WithAPIKey("none"))
	tools := allTools(t)
	params := anthropic.MessageNewParams{Model: "any", MaxTokens: 100}
	for _, tool := range tools {
		params.Tools = append(params.Tools, examples.AnthropicTool(tool))
	}

	message, err := client.Messages.New(t.Context(), params)
	require.NoError(t, err)
	use := message.Content[0].AsToolUse()
	result := examples.AnthropicResult(t.Context(), tooltest.Find(t, tools, use.Name), use)
	params.Messages = append(params.Messages, anthropic.NewUserMessage(result))
	_, err = client.Messages.New(t.Context(), params)
	require.NoError(t, err)

	require.Len(t, sent.Tools, len(tools))
	for i, tool := range tools {
		assert.JSONEq(t, string(tool.InputSchema), string(sent.Tools[i].Schema), tool.Name)
	}
	block := sent.Messages[0].Content[0]
	assert.Subset(t, block, object{"tool_use_id": "u1", "is_error": true})
	assert.Contains(t, block["content"].([]any)[0].(object)["text"], "no_running_timer")
}

// schema is the part of JSON Schema that strict mode checks.
type schema struct {
	Type                 string
	Properties           map[string]*schema
	Items                *schema
	Required             []string
	AdditionalProperties any
}

func assertStrict(t *testing.T, name string, s *schema) {
	t.Helper()
	switch s.Type {
	case "array":
		assertStrict(t, name, s.Items)
	case "object":
		assert.Equal(t, false, s.AdditionalProperties, name)
		assert.NotNil(t, s.Required, name)
		for key, property := range s.Properties {
			assert.Contains(t, s.Required, key, name)
			assertStrict(t, name+"."+key, property)
		}
	}
}

func TestOpenAIRoundTripInStrictMode(t *testing.T) {
	var sent struct {
		Tools []struct {
			Name       string
			Strict     bool
			Parameters *schema
		}
		Input []object
	}
	url := mockAPI(t, `{"output":[{"type":"function_call","call_id":"c1","name":"timer_start",
		"arguments":"{\"task\":\"review\",\"project\":\"\",\"tags\":[],\"autoStop\":false,\"at\":\"\",\"timezone\":\"\"}"}]}`, &sent)
	client := openai.NewClient(openaioption.WithBaseURL(url), openaioption.WithAPIKey("none"))
	tools := allTools(t)
	params := responses.ResponseNewParams{Model: "any"}
	for _, tool := range tools {
		declared, err := examples.OpenAITool(tool)
		require.NoError(t, err)
		params.Tools = append(params.Tools, declared)
	}

	response, err := client.Responses.New(t.Context(), params)
	require.NoError(t, err)
	call := response.Output[0].AsFunctionCall()
	params.Input.OfInputItemList = append(params.Input.OfInputItemList, examples.OpenAIResult(t.Context(), tooltest.Find(t, tools, call.Name), call))
	_, err = client.Responses.New(t.Context(), params)
	require.NoError(t, err)

	require.Len(t, sent.Tools, len(tools))
	for _, tool := range sent.Tools {
		if tool.Name != "env_serialize" {
			assert.True(t, tool.Strict, tool.Name)
			assertStrict(t, tool.Name, tool.Parameters)
		}
	}
	assert.Equal(t, "c1", sent.Input[0]["call_id"])
	assert.Contains(t, sent.Input[0]["output"], `"project":"general"`)
}

var _ dockerinspect.Executor = examples.AskFirst(nil)

func TestAskFirstAsksOnlyBeforeAChange(t *testing.T) {
	p := newProject(t)
	p.commit("a.txt", "a\n", "chore: start")
	var asked []string
	approve := false
	repo, err := gitflow.New(gitflow.Config{Dir: p.dir, Executor: examples.AskFirst(func(_ context.Context, command string) bool {
		asked = append(asked, command)
		return approve
	})})
	require.NoError(t, err)
	tools := repo.Tools()

	require.NoError(t, tooltest.Call(t, tools, "git_branch_plan", object{"action": "list", "run": true}).Err)
	require.NoError(t, tooltest.Call(t, tools, "git_log", nil).Err)
	require.NoError(t, tooltest.Call(t, tools, "git_conflicts", nil).Err)
	assert.Empty(t, asked)

	create := object{"action": "create", "branch": "fix/a", "run": true}
	assert.Equal(t, "declined", tooltest.Call(t, tools, "git_branch_plan", create).Fields["error"])
	assert.Equal(t, "main", p.git("branch", "--show-current"))

	approve = true
	require.NoError(t, tooltest.Call(t, tools, "git_branch_plan", create).Err)
	assert.Equal(t, "fix/a", p.git("branch", "--show-current"))
	require.Len(t, asked, 2)
	assert.Contains(t, asked[1], "fix/a")
}
