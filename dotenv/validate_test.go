package dotenv_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/toolbelt/toolbelt"
	"github.com/toolbelt/toolbelt/dotenv"
)

// failures returns the errors of one check on one value.
func failures(t *testing.T, value string, kind dotenv.CheckKind, pattern string) []dotenv.Note {
	t.Helper()
	doc := dotenv.Parse(dotenv.Serialize(vars("K", value), dotenv.SerializeOptions{}).Text)
	v, err := doc.Validate(dotenv.Schema{Checks: []dotenv.Check{{Key: "K", Kind: kind, Pattern: pattern}}})
	require.NoError(t, err)
	require.Equal(t, len(v.Errors) == 0, v.Valid)
	return v.Errors
}

func TestChecks(t *testing.T) {
	for kind, c := range map[dotenv.CheckKind]struct{ good, bad []string }{
		dotenv.CheckNonempty: {good: []string{"0", " "}, bad: []string{""}},
		dotenv.CheckInteger: {
			good: []string{"-3", "+03", strings.Repeat("9", 40)},
			bad:  []string{"", "+", "3.0", "3\n", "３", "1_0"},
		},
		dotenv.CheckNumber: {
			good: []string{"3", "-.25", "2.", "6E+2"},
			bad:  []string{"", ".", "nan", "-inf", "1e400", "0x1p1", "1_0", "2,5"},
		},
		dotenv.CheckBoolean: {
			good: []string{"True", "OFF", "0", "yes"},
			bad:  []string{"", "n", "00", " on", "falſe"},
		},
		dotenv.CheckPort: {
			good: []string{"1", "65535"},
			bad:  []string{"", "0", "65536", "+80", "80 ", ":80"},
		},
		dotenv.CheckURL: {
			good: []string{"http://h", "HTTPS://u:p@[::1]:443/a?b#c"},
			bad:  []string{"", "h.example", "ws://h", "http:///a", "http://:1", "http://h:0", "http://h/a b", "http:h"},
		},
		dotenv.CheckURI: {
			good: []string{
				"postgres://db/shop", "redis://:p@cache:6379/0", "mongodb+srv://u:p@c.example/?w=1", "https://[::1]",
				"mongodb://u:p@a:1,b:2,c/shop", "jdbc:postgresql://db:5432/shop",
			},
			bad: []string{"", "db:5432", "sqlite:///a.db", "redis://h:0", "a://h/a b", "mongodb://a,/x", "1a://h"},
		},
		dotenv.CheckEmail: {
			good: []string{"a+b@c.example"},
			bad:  []string{"", "a@b", "a.b@c", "<a@b.example>", "a@b.example.", "a@b.example, c@d.example"},
		},
		dotenv.CheckCSV:     {good: []string{"a", "a, b c"}, bad: []string{"", "a,", "a,\t,b"}},
		dotenv.CheckPattern: {good: []string{"v1", "a-v22"}, bad: []string{"", "v", "v1\n"}},
	} {
		t.Run(string(kind), func(t *testing.T) {
			for _, value := range c.good {
				assert.Empty(t, failures(t, value, kind, `v\d+$`), "%q", value)
			}
			for _, value := range c.bad {
				assert.Len(t, failures(t, value, kind, `v\d+$`), 1, "%q", value)
			}
		})
	}
}

func TestBadPatternIsAnErrorThatQuotesNothing(t *testing.T) {
	assert.Empty(t, failures(t, secret, dotenv.CheckPattern, "s"+strings.Repeat("|", 4095)))
	for pattern, cause := range map[string]string{
		"":                        "empty",
		"(" + secret:              "missing closing )",
		strings.Repeat("|", 4097): "4096",
	} {
		message := failures(t, secret, dotenv.CheckPattern, pattern)[0].String()
		assert.Contains(t, message, cause)
		assert.NotContains(t, message, secret)
	}
}

func TestValidateComparesKeys(t *testing.T) {
	v, err := dotenv.Parse("Z=1\nR=\nO=1\nC=1\nA=1\n?").Validate(dotenv.Schema{
		Required: []string{"R", "Y", "B", "Y"}, Optional: []string{"O", "P"},
		Checks: []dotenv.Check{{Key: "C", Kind: dotenv.CheckPort}, {Key: "ABSENT", Kind: dotenv.CheckURL}},
	})
	require.NoError(t, err)
	assert.Equal(t, []string{"B", "Y"}, v.Missing)
	assert.Equal(t, []string{"A", "Z"}, v.Extra)
	assert.Equal(t, []int{6}, linesOf(v.Errors))
	assert.Equal(t, 5, v.Count)
	assert.False(t, v.Valid)
}

func TestValidateRefusesAnIncompleteCheck(t *testing.T) {
	for _, check := range []dotenv.Check{{Key: "A"}, {Key: "A", Kind: "uuid"}, {Kind: dotenv.CheckPort}} {
		_, err := dotenv.Parse("").Validate(dotenv.Schema{Checks: []dotenv.Check{check}})
		assert.ErrorIs(t, err, toolbelt.ErrInvalidArguments)
	}
}
