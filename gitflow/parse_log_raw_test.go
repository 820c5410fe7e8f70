package gitflow_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/toolbelt/toolbelt/gitflow"
)

func TestParseLogReadsPastTheSignaturesOfARawLog(t *testing.T) {
	t.Parallel()
	const start = "commit a1b2c3d\ntree 95f9479\nauthor Dev One <one@example.com> 1709546767 +0200\n"
	const signature = "gpgsig -----BEGIN PGP SIGNATURE-----\n \n wsFcBAAB\n -----END PGP SIGNATURE-----\n \n"
	for name, header := range map[string]string{
		"a signature":                signature,
		"with its line ends trimmed": strings.ReplaceAll(signature, " \n", "\n"),
		"a merged tag":               "mergetag object 97ad042\n type commit\n \n Fixes\n     indented\n" + signature,
	} {
		log, err := gitflow.ParseLog(start+header+"\n    fix: close files\n", gitflow.LogOptions{})
		require.NoError(t, err, name)
		require.Len(t, log.Commits, 1, name)
		require.Equal(t, "fix: close files", log.Commits[0].Subject, name)
		require.Empty(t, log.Notes, name)
	}
}
