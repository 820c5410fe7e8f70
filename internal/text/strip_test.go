package text_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/toolbelt/toolbelt/internal/text"
)

var stripped = map[string]string{
	"\x1b[1;31mred\x1b[m":                          "red",
	"\x1b[?25l\x1b[2Ka":                            "a",
	"\x1b]0;title\aa":                              "a",
	"\x1b]8;;http://a.test\x1b\\a\x1b]8;;\x1b\\ b": "a b",
	"\x1b]left open\nnext":                         "\nnext",
	"\x1b(Ba\x1b7":                                 "a",
	"\x1b[3\n日本\x1b":                               "\n日本",
	"\x00a\tb\b\r\n\x7f":                           "a\tb\n",
}

func TestStrip(t *testing.T) {
	for in, want := range stripped {
		assert.Equal(t, want, text.StripControls(in), "%q", in)
	}
	assert.Equal(t, "a\x00b\r\n", text.StripEscapes("\x1b[32ma\x00b\x1b[m\r\n"))
}

func FuzzStripKeepsEveryLine(f *testing.F) {
	for in := range stripped {
		f.Add(in)
	}
	f.Fuzz(func(t *testing.T, in string) {
		out := text.StripControls(in)
		assert.NotContains(t, out, "\x1b")
		assert.Equal(t, strings.Count(in, "\n"), strings.Count(out, "\n"))
		assert.Equal(t, out, text.StripControls(out))
	})
}
