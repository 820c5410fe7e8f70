package reference_test

import (
	"fmt"
	"strings"
	"testing"

	compose "github.com/compose-spec/compose-go/v2/dotenv"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/toolbelt/toolbelt/dotenv/internal/reference"
	"github.com/toolbelt/toolbelt/dotenv/internal/syntax"
)

func expand(text, key string) reference.Value {
	doc := syntax.Dialect{}.Parse(text)
	return reference.Expand(&doc)[doc.Index(key)]
}

func TestExpandAgreesWithCompose(t *testing.T) {
	for _, c := range []struct {
		spelled, want string
		undefined     bool
	}{
		{spelled: `$B/${B}x`, want: "one/onex"},
		{spelled: `"a\t$B\n"`, want: "a\tone\n"},
		{spelled: `'$B'`, want: "$B"},
		{spelled: `"\$B"`, want: "$B"},
		{spelled: `$$B`, want: "$B"},
		{spelled: `5$ $2b`, want: "5$ $2b"},
		{spelled: `${NONE:-80}`, want: "80"},
		{spelled: `${EMPTY:-80}`, want: "80"},
		{spelled: `${EMPTY-80}`, want: ""},
		{spelled: `${B:-$NONE}`, want: "one"},
		{spelled: `${NONE:-${EMPTY:-$B}}/x`, want: "one/x"},
		{spelled: `${B:+yes}${NONE:+no}`, want: "yes"},
		{spelled: `${B:?is needed}`, want: "one"},
		{spelled: `$EMPTY`, want: ""},
		{spelled: "1\nA=${A}2", want: "12"},
		{spelled: `x$NONE`, want: "x", undefined: true},
		{spelled: `${EMPTY:-$NONE}`, want: "", undefined: true},
		{spelled: `$LATER`, want: "", undefined: true},
		{spelled: `$A`, want: "", undefined: true},
	} {
		t.Run(c.spelled, func(t *testing.T) {
			text := "B=one\nEMPTY=\nA=" + c.spelled + "\nLATER=1\n"
			got := expand(text, "A")
			assert.Equal(t, c.want, got.Text)
			assert.Equal(t, c.undefined, got.Undefined)

			theirs, err := compose.Parse(strings.NewReader(text))
			require.NoError(t, err)
			assert.Equal(t, theirs["A"], got.Text)
		})
	}
}

func TestExpansionIsBounded(t *testing.T) {
	var copies strings.Builder
	copies.WriteString("BIG=" + strings.Repeat("x", 60<<10) + "\n")
	for i := range 100 {
		fmt.Fprintf(&copies, "K%d=$BIG\n", i)
	}
	for name, text := range map[string]string{
		"a value that doubles": "A=xx\n" + strings.Repeat("A=$A$A\n", 100),
		"many large values":    copies.String() + "A=$BIG",
		"deep defaults":        "A=" + strings.Repeat("${N:-", 1000) + strings.Repeat("}", 1000),
	} {
		assert.True(t, expand(text, "A").TooLarge, name)
	}
}
