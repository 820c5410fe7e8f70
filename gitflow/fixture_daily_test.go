package gitflow_test

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

// dailyProject is a repository on a topic branch, with nothing uncommitted.
const dailyProject = `
write app.txt 'a\nb\nc\n'
write keep.txt 'keep\n'
write lib/util.txt 'util\n'
write .gitignore 'build/\n*.log\n'
git add .
git commit -qm start
on feature/a
`

// The tests' secrets are put together here, so that no scanner takes them for real.
var (
	sampleToken   = "ghp_" + strings.Repeat("Zx81", 9)
	sampleKeyLine = strings.Repeat("MIIEvQ7a", 8)
	sampleKey     = "-----BEGIN " + "PRIVATE KEY-----\n" + strings.Repeat(sampleKeyLine+"\n", 12) +
		"TaIl42==\n-----END " + "PRIVATE KEY-----\n"
)

// dailyFixture returns a copy of dailyProject in which script has run. The script can
// use $TOKEN and $KEY.
func dailyFixture(t testing.TB, script string) *fixture {
	t.Helper()
	return fixtureFrom(t, dailyProject, "TOKEN='"+sampleToken+"'; KEY='"+sampleKey+"'\n"+script)
}

// everything returns all that a call that changes nothing must leave as it is.
func (f *fixture) everything() string {
	f.t.Helper()
	return f.sh(`
		git for-each-ref refs/heads
		git ls-files --stage -v
		ls .git | grep -e gitflow -e lock || true
		find . -name .git -prune -o -type f -exec cksum {} + | sort`)
}

// requireRoundTrip fails the test unless result comes back whole from JSON.
func requireRoundTrip[T any](t testing.TB, result T) {
	t.Helper()
	encoded, err := json.Marshal(result)
	require.NoError(t, err)
	var decoded T
	require.NoError(t, json.Unmarshal(encoded, &decoded))
	require.Equal(t, result, decoded)
}
