package csvcell

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

var escapes = []struct{ text, want string }{
	{"=1+1", "'=1+1"},
	{"+1", "'+1"},
	{"-1", "'-1"},
	{"@SUM(A1)", "'@SUM(A1)"},
	{"＝1", "'＝1"},
	{" \r=1", " \r'=1"},
	{"\u200b=1", "\u200b'=1"},
	{`"=1`, `"'=1`},
	{"a;=1", "a;'=1"},
	{"a\t =1", "a\t '=1"},
	{"a\n=1", "a\n'=1"},
	{"a\r-1", "a\r'-1"},
	{"\n- 1", "\n'- 1"},
	{"'=1", "''=1"},
	{"'tis", "'tis"},
	{"a-b = c, \"d\"\n- e", "a-b = c, \"d\"\n- e"},
	{"a\n\n  - b", "a\n\n  - b"},
	{"日本語", "日本語"},
}

func TestEscape(t *testing.T) {
	for _, tc := range escapes {
		assert.Equal(t, tc.want, Escape(tc.text))
	}
}

func TestTagsStayApart(t *testing.T) {
	assert.Equal(t, `"Acme, Inc.", on site, 5" disk`, JoinTags([]string{"Acme, Inc.", "on site", `5" disk`}))
	assert.Equal(t, []string{"a", "b c", `"d" e`}, SplitTags(` a,b c ,, "d" e`))
}

func FuzzTextComesBack(f *testing.F) {
	for _, tc := range escapes {
		f.Add(tc.text, `"a", b`)
	}
	f.Fuzz(func(t *testing.T, first, second string) {
		require.Equal(t, first, Unescape(Escape(first)))
		tags := []string{strings.TrimSpace(first), strings.TrimSpace(second)}
		if tags[0] != "" && tags[1] != "" {
			require.Equal(t, tags, SplitTags(JoinTags(tags)))
		}
	})
}
