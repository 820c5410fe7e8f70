package dotenv_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/toolbelt/toolbelt"
	"github.com/toolbelt/toolbelt/dotenv"
)

func TestDiffFiles(t *testing.T) {
	for _, c := range []struct {
		name, a, b string
		want       dotenv.FileDifference
	}{
		{
			name: "order, quotes and comments make no difference",
			a:    "A=1\nb.c='x y'\n?",
			b:    "?\r\n# c\r\nb.c = x y\r\nexport A=\"1\"",
			want: dotenv.FileDifference{Identical: true, Same: 2},
		},
		{
			name: "keys are named",
			a:    "SAME=1\nOLD=1\ndb.host=a",
			b:    "SAME=1\nNEW=1\ndb.host=b",
			want: dotenv.FileDifference{
				Same:    1,
				Added:   []string{"NEW"},
				Removed: []string{"OLD"},
				Changed: []string{"db.host"},
			},
		},
		{
			name: "quotes that stop a reference",
			a:    `A="${B}"`,
			b:    `A='${B}'`,
			want: dotenv.FileDifference{Changed: []string{"A"}},
		},
		{
			name: "values that only other readers take",
			a:    "TINT=#fff",
			b:    "TINT=#000",
			want: dotenv.FileDifference{Changed: []string{"TINT"}},
		},
		{
			name: "unreadable lines are numbered",
			a:    "?\nA: 1",
			b:    "\n\nA: 2\n?",
			want: dotenv.FileDifference{UnreadableA: []int{2}, UnreadableB: []int{3}},
		},
		{name: "a withheld key is counted", a: "Xk9mP2q=1", b: "Xk9mP2q=2", want: dotenv.FileDifference{Withheld: 1}},
	} {
		t.Run(c.name, func(t *testing.T) {
			diff, err := inMemory(t, values{"a.env": c.a, "b.env": c.b}).DiffFiles(t.Context(), "a.env", "b.env")
			require.NoError(t, err)
			assert.Equal(t, c.want, diff)
		})
	}
}

func TestFileDiffToolGivesItsCountsUnlessItRefuses(t *testing.T) {
	f := newFolder(t, values{"a.env": "A=" + secret, "b.env": "A=2"})
	assert.JSONEq(t,
		`{"ok":true,"message":"0 added, 0 removed, 1 changed","identical":false,"same":0,"changed":["A"]}`,
		string(f.call("env_file_diff", args{"a": "a.env", "b": "b.env"}).JSON))

	missing := f.call("env_file_diff", args{"a": "a.env", "b": "c.env"})
	assert.ErrorIs(t, missing.Err, toolbelt.ErrNotFound)
	assert.NotContains(t, missing.Fields, "identical")
	assert.NotContains(t, missing.Fields, "same")
	assert.ErrorIs(t, f.call("env_file_diff", args{"a": "a.env"}).Err, toolbelt.ErrInvalidArguments)
}
