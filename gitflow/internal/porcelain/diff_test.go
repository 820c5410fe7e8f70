package porcelain_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/toolbelt/toolbelt/gitflow/internal/porcelain"
)

var everyDiffRecord = terminated(
	":100644 100644 aaa 000 M", "touched",
	":100644 100644 bbb ccc R080", ":old", "new\tname",
	":100644 100644 ddd eee M", "photo",
	"3\t1\t", ":old", "new\tname",
	"-\t-\tphoto",
)

func TestParseDiff(t *testing.T) {
	changes, err := porcelain.ParseDiff(everyDiffRecord)
	require.NoError(t, err)
	require.Equal(t, []porcelain.Change{
		{OldPath: "touched", Path: "touched", Old: plainFile("aaa"), New: plainFile("000"), Status: 'M'},
		{
			OldPath: ":old", Path: "new\tname", Old: plainFile("bbb"), New: plainFile("ccc"), Status: 'R',
			Added: 3, Removed: 1,
		},
		{OldPath: "photo", Path: "photo", Old: plainFile("ddd"), New: plainFile("eee"), Status: 'M', Binary: true},
	}, changes)
	require.False(t, changes[0].New.Hashed())
}

func TestParseDiffRefusesOtherText(t *testing.T) {
	for name, output := range map[string]string{
		"cut short":          ":100644 100644 a b M\x00fi",
		"no path":            terminated(":100644 100644 a b M"),
		"half a rename":      terminated(":100644 100644 a b R090", "old"),
		"counts of no file":  terminated(":100644 100644 a b M", "file", "1\t1\tother"),
		"words for counts":   terminated(":100644 100644 a b M", "file", "one\t1\tfile"),
		"a patch, not a raw": terminated("diff --git a/file b/file"),
	} {
		_, err := porcelain.ParseDiff(output)
		require.Error(t, err, name)
	}
}

func FuzzParseDiff(f *testing.F) {
	f.Add(everyDiffRecord)
	f.Fuzz(func(t *testing.T, output string) {
		changes, _ := porcelain.ParseDiff(output)
		for _, change := range changes {
			require.NotEmpty(t, change.Path)
		}
	})
}
