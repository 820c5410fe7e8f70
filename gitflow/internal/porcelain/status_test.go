package porcelain_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/toolbelt/toolbelt/gitflow/internal/porcelain"
)

// terminated returns records as git prints them with -z.
func terminated(records ...string) string { return strings.Join(records, "\x00") + "\x00" }

func plainFile(id string) porcelain.Object { return porcelain.Object{Mode: porcelain.ModeFile, ID: id} }

var everyStatusRecord = terminated(
	"# branch.oid c0ffee",
	"# branch.head feature/a",
	"# branch.upstream origin/feature/a",
	"# branch.ab +2 -1",
	"# stash 3",
	"1 .M N... 100644 100644 100755 aaa aaa  two  spaces\n",
	"2 R. N... 100644 100644 100644 bbb ccc R90 new name", "old name",
	"u UD N... 100644 100644 000000 100644 ddd eee 000 clash",
	"? fresh/",
	"! build/",
)

func TestParseStatus(t *testing.T) {
	status, err := porcelain.ParseStatus(everyStatusRecord)
	require.NoError(t, err)
	require.Equal(t, porcelain.Status{
		Head: "c0ffee", Branch: "feature/a", Upstream: "origin/feature/a", Ahead: 2, Behind: 1,
		Entries: []porcelain.Entry{
			{
				Path: " two  spaces\n", Code: ".M",
				Head: plainFile("aaa"), Index: plainFile("aaa"), DiskMode: porcelain.ModeExecutable,
			},
			{
				Path: "new name", From: "old name", Code: "R.",
				Head: plainFile("bbb"), Index: plainFile("ccc"), DiskMode: porcelain.ModeFile,
			},
			{
				Path: "clash", Code: "UD", DiskMode: porcelain.ModeFile,
				Conflict: &porcelain.Conflict{
					Base:   plainFile("ddd"),
					Ours:   plainFile("eee"),
					Theirs: porcelain.Object{Mode: porcelain.ModeAbsent, ID: "000"},
				},
			},
		},
		Untracked: []string{"fresh/"},
		Ignored:   []string{"build/"},
	}, status)
}

func TestParseStatusHeaders(t *testing.T) {
	for _, test := range []struct {
		name, output string
		want         porcelain.Status
	}{
		{"no commit yet", terminated("# branch.oid (initial)", "# branch.head main"), porcelain.Status{Branch: "main"}},
		{"detached", terminated("# branch.oid abc", "# branch.head (detached)"), porcelain.Status{Head: "abc"}},
		{"upstream gone", terminated("# branch.upstream o/a"), porcelain.Status{Upstream: "o/a", UpstreamGone: true}},
		{"not counted", terminated("# branch.upstream o/a", "# branch.ab +? -?"), porcelain.Status{Upstream: "o/a"}},
	} {
		status, err := porcelain.ParseStatus(test.output)
		require.NoError(t, err, test.name)
		require.Equal(t, test.want, status, test.name)
	}
}

func TestParseStatusRefusesOtherText(t *testing.T) {
	for name, output := range map[string]string{
		"cut short":         "? fre",
		"the first version": terminated(" M file"),
		"too few fields":    terminated("1 .M N... 100644 file"),
		"a long code":       terminated("1 .MM N... 100644 100644 100644 a a file"),
		"half a rename":     terminated("2 R. N... 100644 100644 100644 a a R90 new"),
		"words for counts":  terminated("# branch.ab many few"),
	} {
		_, err := porcelain.ParseStatus(output)
		require.Error(t, err, name)
	}
}

func FuzzParseStatus(f *testing.F) {
	f.Add(everyStatusRecord)
	f.Fuzz(func(t *testing.T, output string) {
		status, _ := porcelain.ParseStatus(output)
		for _, entry := range status.Entries {
			require.NotEmpty(t, entry.Path)
			require.Len(t, entry.Code, 2)
		}
	})
}
