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
		dotenv.CheckNonempty: {[]string{"0", " "}, []string{""}},
		dotenv.CheckInteger:  {[]string{"-3", "+03", strings.Repeat("9", 40)}, []string{"", "+", "3.0", "3\n", "３", "1_0"}},
		dotenv.CheckNumber:   {[]string{"3", "-.25", "2.", "6E+2"}, []string{"", ".", "nan", "-inf", "1e400", "0x1p1", "1_0", "2,5"}},
		dotenv.CheckBoolean:  {[]string{"True", "OFF", "0", "yes"}, []string{"", "n", "00", " on", "falſe"}},
		dotenv.CheckPort:     {[]string{"1", "65535"}, []string{"", "0", "65536", "+80", "80 ", ":80"}},
		dotenv.CheckURL: {
			[]string{"http://h", "HTTPS://u:p@[::1]:443/a?b#c"},
			[]string{"", "h.example", "ws://h", "http:///a", "http://:1", "http://h:0", "http://h/a b", "http:h"},
		},
		dotenv.CheckEmail:   {[]string{"a+b@c.example"}, []string{"", "a@b", "a.b@c", "<a@b.example>", "a@b.example.", "a@b.example, c@d.example"}},
		dotenv.CheckCSV:     {[]string{"a", "a, b c"}, []string{"", "a,", "a,\t,b"}},
		dotenv.CheckPattern: {[]string{"v1", "a-v22"}, []string{"", "v", "v1\n"}},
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
	for pattern, cause := range map[string]string{"": "empty", "(" + secret: "missing closing )", strings.Repeat("|", 4097): "4096"} {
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
