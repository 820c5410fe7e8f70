package dotenv_test

import (
	"context"
	"encoding/json"
	"os/exec"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/toolbelt/toolbelt"
	"github.com/toolbelt/toolbelt/dotenv"
	"github.com/toolbelt/toolbelt/internal/tooltest"
)

var textCalls = map[string]args{
	"env_parse":     {"text": "A=1"},
	"env_diff":      {"a": "A=1", "b": "A=2"},
	"env_validate":  {"text": "A=1", "schema": args{"checks": args{"key": "A", "check": "PORT"}}},
	"env_serialize": {"values": args{"A": "x y"}},
	"env_edit":      {"text": "A=1", "set": setA},
	"env_lint":      {"text": "A=$HOME"},
}

func TestFileToolsNeedADirOrAnExecutor(t *testing.T) {
	assert.Len(t, newWorkspace(t, dotenv.Config{}).Tools(), len(textCalls))
	assert.Len(t, inMemory(t, nil).Tools(), len(textCalls)+4)
}

func TestTextToolsNeverCallTheExecutor(t *testing.T) {
	type panics struct{ dotenv.Executor } // each method of a nil interface does
	tools := newWorkspace(t, dotenv.Config{Executor: panics{}}).Tools()
	for name, arguments := range textCalls {
		assert.NoError(t, tooltest.Call(t, tools, name, arguments).Err)
		assert.NoError(t, tooltest.Call(t, tools, name, "").Err)
		assert.True(t, tooltest.Find(t, tools, name).ReadOnly)
	}
	for _, tool := range tools {
		assert.Equal(t, textCalls[tool.Name] != nil, tool.TextOnly, tool.Name)
	}
}

func TestComposeIsNotLinked(t *testing.T) {
	if _, err := exec.LookPath("go"); err != nil {
		t.Skip("go is not on the path")
	}
	out, err := exec.CommandContext(t.Context(), "go", "list", "-deps", ".").Output()
	require.NoError(t, err)
	assert.NotRegexp(t, "compose-go|go-git", string(out))
}

func TestDefinitionsAreShort(t *testing.T) {
	tools, size := inMemory(t, nil).Tools(), 0
	for _, tool := range tools {
		size += len(tool.Name) + len(tool.Description) + len(tool.InputSchema)
	}
	assert.Less(t, size/len(tools), 1050)
	assert.NotContains(t, string(tooltest.Find(t, tools, "env_file_check").InputSchema), "pattern")
}

func TestParseToolKeepsFileOrder(t *testing.T) {
	result := callText(t, "env_parse", args{"text": "Z=<1>\nA=#x\n?"})
	assert.Contains(t, string(result.JSON), `"values":{"Z":"<1>","A":""},"count":2,"invalid":["line 3: `)
	assert.Contains(t, string(result.JSON), `"warnings":["line 2: A: `)
	assert.Equal(t, args{}, callText(t, "env_parse", `{"txt":""}`).Fields["values"])
}

func TestSerializeToolReadsValues(t *testing.T) {
	for _, c := range []struct{ name, given, want string }{
		{
			"scalars keep their spelling",
			`{"Z":1.10,"N":12345678901234567890123,"T":true,"E":null,"S":"null"}`,
			"Z=1.10\nN=12345678901234567890123\nT=true\nE=\nS=null\n",
		},
		{"a list of entries", `[{"value":1e3,"key":"Z"},{"key":"A"},{"key":"L","value":[1]},{}]`, "Z=1e3\nA=\n"},
		{"an object in a string", `"{\"A\":1,\"O\":{\"B\":2}}"`, "A=1\n"},
		{"keys called key and value", `{"key":"A","value":"1"}`, "key=A\nvalue=1\n"},
		{"an empty list", `[]`, ""},
		{"null", `null`, ""},
	} {
		result := callText(t, "env_serialize", `{"values":`+c.given+`}`)
		require.NoError(t, result.Err, c.name)
		assert.Equal(t, c.want, result.Fields["text"], c.name)
	}
	for _, given := range []string{
		`"A=` + secret + `"`, `5`, `["` + secret + `"]`, `[{"name":"A"}]`, `[{"key":[]}]`,
		`{"A":1,"A":2}`, `{"A":`, `[{"key":"A"}`,
	} {
		result := callText(t, "env_serialize", `{"values":`+given+`}`)
		assert.ErrorIs(t, result.Err, toolbelt.ErrInvalidArguments, given)
		assert.NotContains(t, string(result.JSON), secret)
	}
}

func TestEditToolTakesScalarsAndShowsNoValueOnFailure(t *testing.T) {
	result := callText(t, "env_edit", `{"text":"A=1\n","set":[{"key":"A","value":false},{"key":"B","value":1.50}]}`)
	assert.Equal(t, "A=false\nB=1.50\n", result.Fields["text"])

	result = callText(t, "env_edit", args{"text": "A=" + secret, "unset": []string{"A", "?"}})
	assert.ErrorIs(t, result.Err, dotenv.ErrInvalidKey)
	assert.NotContains(t, string(result.JSON), secret)
}

func TestToolsList200NotesOfAKind(t *testing.T) {
	for n, total := range map[int]string{200: " 200 ", 201: " 201 "} {
		junk, lines := strings.Repeat("?\n", n), numbered("K%d=#x\n", n)
		list := func(item args) (items []args) {
			for range n {
				items = append(items, item)
			}
			return items
		}
		f := newFolder(t, values{"junk.env": junk, "lines.env": lines, "pieces.env": numbered("K%d==\n", n)})
		f = f.with(dotenv.Config{MaxResultBytes: 1 << 20})
		for _, c := range []struct {
			tool, field string
			args        args
		}{
			{"env_parse", "invalid", args{"text": junk}},
			{"env_parse", "warnings", args{"text": lines}},
			{"env_diff", "invalid", args{"b": junk}},
			{"env_validate", "errors", args{"text": junk}},
			{"env_serialize", "skipped", args{"values": list(args{"key": "?"})}},
			{"env_lint", "findings", args{"text": lines}},
			{"env_lint", "invalid", args{"text": junk}},
			{"env_file_check", "invalid", args{"path": "junk.env"}},
			{"env_file_check", "findings", args{"path": "lines.env"}},
			{"env_file_check", "withheld", args{"path": "pieces.env"}},
			{"env_file_check", "errors", args{"path": "lines.env", "checks": list(args{"key": "K1", "check": "port"})}},
		} {
			result := f.call(c.tool, c.args)
			assert.Len(t, result.Fields[c.field], 200, "%s %s", c.tool, c.field)
			assert.Contains(t, result.Fields["message"], total)
		}
		assert.Len(t, dotenv.Parse(junk).Invalid(), n)
	}
}

func TestSetNeedsAValue(t *testing.T) {
	files := values{".env": "A=" + secret + "\n"}
	f := newFolder(t, files)
	for _, entry := range []string{
		`{"key":"A"}`, `{"key":"A","value":null}`, `{"key":"A","value":[]}`, `{"key":"A","val":"x"}`, `"A"`,
	} {
		assert.ErrorIs(t, f.call("env_file_edit", `{"set":[`+entry+`]}`).Err, toolbelt.ErrInvalidArguments, entry)
		assert.ErrorIs(t, f.call("env_edit", `{"set":[`+entry+`]}`).Err, toolbelt.ErrInvalidArguments, entry)
	}
	assert.Equal(t, files, f.files())

	require.NoError(t, f.call("env_file_edit", `{"set":[{"key":"A","value":""},{"key":"B","value":"[1]"}]}`).Err)
	assert.Equal(t, "A=\nB='[1]'\n", f.files()[".env"])
}

func TestFileToolsFitTheBudget(t *testing.T) {
	const budget = 2000
	many := numbered("SETTING_NUMBER_%d=\n", 500)
	f := newFolder(t, values{".env": "", ".env.many": many, ".env.other": numbered("OTHER_%d=#x\n?\n", 500)})
	f = f.with(dotenv.Config{MaxResultBytes: budget, Shown: []string{"*"}})
	for _, c := range []struct {
		tool, kept string
		args       args
	}{
		{"env_file_check", "missing", args{"path": ".env.other", "example": ".env.many"}},
		{"env_file_diff", "removed", args{"a": ".env.many", "b": ".env.other"}},
		{"env_file_edit", "unfilled", args{"path": "new.env", "from": ".env.many"}},
		{"env_file_switch", "added", args{"profile": "many", "run": true}},
		{"env_file_edit", "removed", args{"undo": true}},
	} {
		result := f.call(c.tool, c.args)
		require.NoError(t, result.Err)
		assert.LessOrEqual(t, len(result.JSON), budget, c.tool)
		assert.Equal(t, true, result.Fields["truncated"], c.tool)
		assert.NotEmpty(t, result.Fields[c.kept], c.tool)
	}
	assert.Equal(t, many, f.files()["new.env"])
}

// survivesJSON asserts that a Go result is the same after a round trip.
func survivesJSON[Result any](t *testing.T, result Result) {
	t.Helper()
	data, err := json.Marshal(result)
	require.NoError(t, err)
	assert.NotRegexp(t, `[{,]"[A-Z]\w*":`, string(data))
	var back Result
	require.NoError(t, json.Unmarshal(data, &back))
	assert.Equal(t, result, back)
}

func TestGoResultsSurviveJSON(t *testing.T) {
	const text = "PORT=x\nPORT=#y\na.b=$NONE\nA: b\nTOKEN=same\nline=1\nabcdef==\n"
	f := newFolder(t, values{".env": text, ".env.copy": text, ".env.example": "TOKEN=same\nNEW=\nPORT=1\n?"})
	f = f.with(dotenv.Config{Shown: []string{"PORT"}})
	checks := []dotenv.Check{{Key: "line", Kind: dotenv.CheckURL}, {Key: "a.b", Kind: dotenv.CheckPort}}

	doc := dotenv.Parse(text)
	survivesJSON(t, doc.Invalid())
	survivesJSON(t, doc.Warnings())
	survivesJSON(t, doc.Lint())
	survivesJSON(t, dotenv.Diff(doc, dotenv.Parse("PORT=1")))
	survivesJSON(t, dotenv.Serialize(vars("?", "", "A", "a\rb"), dotenv.SerializeOptions{}))

	validation, err := doc.Validate(dotenv.Schema{Checks: checks})
	require.NoError(t, err)
	survivesJSON(t, validation)
	check, err := f.CheckFile(t.Context(), dotenv.CheckRequest{Example: ".env.example", Checks: checks})
	require.NoError(t, err)
	survivesJSON(t, check)
	diff, err := f.DiffFiles(t.Context(), ".env", ".env.example")
	require.NoError(t, err)
	survivesJSON(t, diff)
	switched, err := f.SwitchProfile(t.Context(), dotenv.SwitchRequest{Profile: "example", SaveAs: "mine"})
	require.NoError(t, err)
	survivesJSON(t, switched)
	edit, err := f.EditFile(t.Context(), "", dotenv.EditRequest{
		From:     ".env.example",
		Generate: []dotenv.Secret{{Key: "TOKEN"}, {Key: "line"}},
		Set:      vars("B", "a\rb"),
	})
	require.NoError(t, err)
	survivesJSON(t, edit)
}

func TestDiffToolListsUnreadableLinesOfBothSides(t *testing.T) {
	var out struct{ Invalid []string }
	callText(t, "env_diff", args{"a": strings.Repeat("?\n", 300), "b": "\n?"}).Into(t, &out)
	require.Len(t, out.Invalid, 200)
	assert.Regexp(t, "^a: line 1: ", out.Invalid[0])
	assert.Regexp(t, "^b: line 2: ", out.Invalid[199])
}

// countdown is a context that ends once it has been asked often enough, and so in
// the middle of a call.
type countdown struct {
	context.Context
	cancel context.CancelFunc
	left   atomic.Int64
}

func endingAfter(t *testing.T, questions int64) *countdown {
	c := new(countdown)
	c.Context, c.cancel = context.WithCancel(t.Context())
	c.left.Store(questions)
	return c
}

func (c *countdown) Err() error {
	err := c.Context.Err()
	if c.left.Add(-1) == 0 {
		c.cancel()
	}
	return err
}

func TestLongCallsStopWhenCanceled(t *testing.T) {
	text := numbered("K%d='x y'\n", 1000)
	tools := inMemory(t, values{".env": text}).Tools()
	pattern := args{"key": "A", "check": "pattern", "pattern": "x+y"}
	for name, arguments := range map[string]args{
		"env_lint":       {"text": text},
		"env_edit":       {"text": text, "set": setA},
		"env_serialize":  {"values": valuesOf(dotenv.Parse(text))},
		"env_validate":   {"text": "A=" + strings.Repeat("x", 1000), "schema": args{"checks": pattern}},
		"env_file_check": nil,
		"env_file_edit":  {"set": setA},
	} {
		raw, err := json.Marshal(arguments)
		require.NoError(t, err)
		tool := tooltest.Find(t, tools, name)
		ctx := endingAfter(t, 10)
		assert.ErrorIs(t, tooltest.Check(t, tool, tool.Call(ctx, raw)).Err, toolbelt.ErrCanceled, name)
		assert.Greater(t, ctx.left.Load(), int64(-10), name)
	}
}

func TestAllToolsAtOnce(t *testing.T) {
	f := newFolder(t, values{".env": dev, ".env.dev": dev, ".env.prod": prod})
	var group sync.WaitGroup
	for _, profile := range []string{"dev", "prod", "dev", "prod"} {
		for name, arguments := range textCalls {
			group.Go(func() { assert.NoError(t, f.call(name, arguments).Err) })
		}
		group.Go(func() { assert.NoError(t, f.call("env_file_check", nil).Err) })
		group.Go(func() { assert.NoError(t, f.call("env_file_edit", args{"path": "a.env", "set": setA}).Err) })
		group.Go(func() { assert.NoError(t, f.call("env_file_switch", args{"profile": profile, "run": true}).Err) })
	}
	group.Wait()
	assert.Contains(t, []string{dev, prod}, f.files()[".env"])
}
