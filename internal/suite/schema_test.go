package suite_test

import (
	"encoding/json"
	"maps"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/toolbelt/toolbelt"
	"github.com/toolbelt/toolbelt/internal/tooltest"
)

// portable holds all that OpenAI, Anthropic and Gemini accept in a schema.
type portable struct {
	Type                 string
	Description          string
	Properties           map[string]portable
	Required             []string
	AdditionalProperties json.RawMessage
	Items                *portable
	Enum                 []string
}

func portableInput(t *testing.T, tool toolbelt.Tool) portable {
	t.Helper()
	in := json.NewDecoder(strings.NewReader(string(tool.InputSchema)))
	in.DisallowUnknownFields()
	var s portable
	require.NoError(t, in.Decode(&s), tool.Name)
	return s
}

func assertPortable(t *testing.T, path string, s portable) {
	t.Helper()
	assert.NotContains(t, s.Enum, "", path)
	switch {
	case path == "env_serialize.values": // the one map
	case s.Type == "object":
		assert.NotNil(t, s.Properties, path)
		assert.Equal(t, "false", string(s.AdditionalProperties), path)
		for name, property := range s.Properties {
			assertPortable(t, path+"."+name, property)
		}
	case s.Type == "array":
		require.NotNil(t, s.Items, path)
		assertPortable(t, path+"[]", *s.Items)
	default:
		assert.Contains(t, []string{"string", "integer", "number", "boolean"}, s.Type, path)
	}
}

func TestInputSchemasArePortable(t *testing.T) {
	for _, tool := range allTools(t, t.TempDir()) {
		s := portableInput(t, tool)
		assertPortable(t, tool.Name, s)
		for name, property := range s.Properties {
			assert.NotEmpty(t, property.Description, "%s.%s", tool.Name, name)
		}
		if strings.HasPrefix(tool.Name, "git_") || strings.HasPrefix(tool.Name, "docker_") {
			assert.ElementsMatch(t, slices.Collect(maps.Keys(s.Properties)), s.Required, tool.Name)
		}
	}
}

func TestDefinitionsAreShort(t *testing.T) {
	tools, size := allTools(t, t.TempDir()), 0
	for _, tool := range tools {
		definition, err := json.Marshal(map[string]any{"name": tool.Name, "description": tool.Description, "inputSchema": tool.InputSchema})
		require.NoError(t, err)
		size += len(definition)
		sentences := len(regexp.MustCompile(`\.( |$)`).FindAllString(tool.Description, -1))
		assert.True(t, 3 <= sentences && sentences <= 5, "%s has %d sentences", tool.Name, sentences)
		assert.False(t, tool.ReadOnly && tool.Destructive, tool.Name)
	}
	t.Logf("%d bytes a tool", size/len(tools))
	assert.Less(t, size/len(tools), 1400, "a model reads these on every turn")
}

func TestDefinitionsMatchTheirGoldenFiles(t *testing.T) {
	for _, tool := range allTools(t, t.TempDir()) {
		data, err := json.Marshal(struct {
			Description                      string
			ReadOnly, Destructive, OpenWorld bool
			InputSchema, OutputSchema        json.RawMessage
		}{tool.Description, tool.ReadOnly, tool.Destructive, tool.OpenWorld, tool.InputSchema, tool.OutputSchema})
		require.NoError(t, err)
		definition := jsontext.Value(data)
		require.NoError(t, definition.Format(jsontext.WithIndent("  ")))
		assertGolden(t, filepath.Join("testdata", tool.Name+".json"), definition.String()+"\n")
	}
}

// A list or map that is null breaks the output schema, which Call checks.
func TestARefusedCallStillFitsTheOutputSchema(t *testing.T) {
	tools := allTools(t, t.TempDir())
	for _, tool := range tools {
		r := tooltest.Call(t, tools, tool.Name, `{"noSuchKey":1}`)
		require.ErrorIs(t, r.Err, toolbelt.ErrInvalidArguments)
		if code, ok := r.Fields["exitCode"]; ok {
			assert.EqualValues(t, -1, code, tool.Name)
		}
	}
}
