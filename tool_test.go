package toolbelt_test

import (
	"os/exec"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/toolbelt/toolbelt"
)

func TestCommandStringQuotesOnlyWhatNeedsIt(t *testing.T) {
	c := toolbelt.Command{Argv: []string{"a=b", "-c", "x.y=z", "", "it's", "[id].tsx", "~"}}
	assert.Equal(t, `'a=b' -c x.y=z '' 'it'\''s' '[id].tsx' '~'`, c.String())
}

func FuzzCommandStringReadsBackInAShell(f *testing.F) {
	if _, err := exec.LookPath("sh"); err != nil {
		f.Skip("needs sh")
	}
	for _, word := range []string{"", "a b", "$(echo x)", "`echo x`", "'", `"\`, "*", "a\nb", "#", "{a,b}", "日本", "\xff", "!"} {
		f.Add(word)
	}
	f.Fuzz(func(t *testing.T, word string) {
		if strings.ContainsRune(word, 0) || len(word) > 1000 {
			t.Skip("no argument can hold it")
		}
		sh := exec.CommandContext(t.Context(), "sh", "-c", toolbelt.Command{Argv: []string{"printf", "<%s>", word}}.String())
		sh.Dir = t.TempDir()
		out, err := sh.Output()
		require.NoError(t, err)
		assert.Equal(t, "<"+word+">", string(out))
	})
}
