package dotenv_test

import (
	"slices"
	"strconv"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/toolbelt/toolbelt/dotenv"
)

var undo = args{"undo": true}

func TestUndoWalksBackThroughEditsAndSwitches(t *testing.T) {
	toProd := toolCall{"env_file_switch", args{"profile": "prod", "run": true}}
	rotate := toolCall{"env_file_edit", args{"generate": args{"key": "URL"}, "rotate": true}}
	sameValue := toolCall{"env_file_edit", args{"set": args{"key": "SAME", "value": 1}}}
	for _, c := range []struct {
		name  string
		files values
		calls []toolCall
	}{
		{"a plain file", values{".env": dev, ".env.dev": dev}, []toolCall{toProd, rotate, sameValue}},
		{"a file that was made", values{}, []toolCall{rotate, rotate}},
		{"a file that was empty", values{".env": ""}, []toolCall{toProd}},
		{"a link", values{".env": "-> .env.dev", ".env.dev": dev}, []toolCall{rotate, toProd, rotate}},
		{"a link to another folder", values{".env": "-> conf/a.env", "conf/a.env": ""}, []toolCall{toProd}},
	} {
		t.Run(c.name, func(t *testing.T) {
			t.Parallel()
			c.files[".env.prod"] = prod
			f := newFolder(t, c.files)
			var states []values
			for _, call := range c.calls {
				states = append(states, f.files())
				require.NoError(t, f.call(call.tool, call.args).Err)
			}
			for _, state := range slices.Backward(states) {
				require.NoError(t, f.call("env_file_edit", undo).Err)
				assert.Equal(t, state, f.files())
			}
			assert.ErrorIs(t, f.call("env_file_edit", undo).Err, dotenv.ErrCannotUndo)
		})
	}
}

func TestUndoNamesTheKeysAndKeepsOtherFiles(t *testing.T) {
	f := newFolder(t, values{".env": "A=" + secret + "\nB=1\n"})
	require.NoError(t, f.call("env_file_edit", args{"set": []args{setA, {"key": "C", "value": 1}}, "unset": "B"}).Err)
	require.NoError(t, f.call("env_file_edit", args{"path": "other.env", "set": setA}).Err)

	result, err := f.UndoFile(t.Context(), ".env")
	require.NoError(t, err)
	assert.Equal(t, dotenv.EditResult{Added: []string{"B"}, Updated: []string{"A"}, Removed: []string{"C"}}, result)
	assert.Equal(t, values{".env": "A=" + secret + "\nB=1\n", "other.env": "A=1\n"}, f.files())
}

func TestUndoLosesNoOtherWritersChange(t *testing.T) {
	f := newFolder(t, values{".env": ""})
	require.NoError(t, f.call("env_file_edit", args{"set": setA}).Err)
	assert.ErrorIs(t, f.with(dotenv.Config{}).call("env_file_edit", undo).Err, dotenv.ErrCannotUndo)

	f.write(".env", "A=1\nTHEIRS=1\n")
	assert.ErrorIs(t, f.call("env_file_edit", undo).Err, dotenv.ErrCannotUndo)

	require.NoError(t, f.call("env_file_edit", args{"unset": "A"}).Err)
	require.NoError(t, f.call("env_file_edit", undo).Err)
	assert.ErrorIs(t, f.call("env_file_edit", undo).Err, dotenv.ErrCannotUndo)
	assert.Equal(t, "A=1\nTHEIRS=1\n", f.files()[".env"])
}

func TestUndoRemembersTwentyChanges(t *testing.T) {
	files := values{}
	w := inMemory(t, files)
	for i := range 25 {
		_, err := w.EditFile(t.Context(), "", dotenv.EditRequest{Set: vars("A", strconv.Itoa(i))})
		require.NoError(t, err)
	}
	for range 20 {
		_, err := w.UndoFile(t.Context(), "")
		require.NoError(t, err)
	}
	_, err := w.UndoFile(t.Context(), "")
	assert.ErrorIs(t, err, dotenv.ErrCannotUndo)
	assert.Equal(t, "A=4\n", files[".env"])
}

func TestAnExecutorThatCannotRemoveEmptiesTheFile(t *testing.T) {
	files := values{}
	w := inMemory(t, files)
	_, err := w.EditFile(t.Context(), "", dotenv.EditRequest{Set: vars("A", "1")})
	require.NoError(t, err)
	_, err = w.UndoFile(t.Context(), "")
	require.NoError(t, err)
	assert.Equal(t, values{".env": ""}, files)
}

func TestUndoPointsNoLinkAtATemplate(t *testing.T) {
	f := newFolder(t, values{".env": "-> .env.example", ".env.example": "A=", ".env.prod": prod})
	require.NoError(t, f.call("env_file_switch", args{"profile": "prod", "run": true}).Err)
	assert.ErrorIs(t, f.call("env_file_edit", undo).Err, dotenv.ErrWouldLeak)
	assert.Equal(t, "-> .env.prod", f.files()[".env"])
}
