package text_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/toolbelt/toolbelt/internal/text"
)

func TestDecodeFollowsTheByteOrderMark(t *testing.T) {
	for in, want := range map[string]string{
		"": "", "a\xff": "a\xff", "\ufeffé": "é", "\xff\xfe\xe9\x00": "é", "\xfe\xff\x00\xe9": "é",
	} {
		got, err := text.Decode([]byte(in))
		require.NoError(t, err)
		assert.Equal(t, want, string(got))
	}
}

func TestClipKeepsCharactersWhole(t *testing.T) {
	assert.Equal(t, "日本語", text.Clip("日本語", 9))
	assert.Equal(t, "日…", text.Clip("日本語", 8))
	assert.Equal(t, "…", text.Clip("日本語", 3))
}

func TestWording(t *testing.T) {
	assert.Equal(t, "a b  c", text.OneLine("a\r\n\u2028b  c\n"))
	assert.Equal(t, `"a\n"`, text.Quote("a\n"))
	assert.Equal(t, "1 entry", text.Count(1, "entry", "entries"))
	assert.Equal(t, "0 entries", text.Count(0, "entry", "entries"))
	assert.Equal(t, "a, b", text.Join([]string{"a", "b"}))
}
