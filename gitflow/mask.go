package gitflow

import (
	"regexp"
	"strings"

	"github.com/toolbelt/toolbelt/internal/text"
)

var (
	// A token can stand in place of the user, and a password can hold an unescaped / or @.
	userInfo    = regexp.MustCompile(`://(?:[^\s/:@]+:[^\s/@]*[^\s/@\d]\S*|[^\s/]+)@`)
	secretQuery = regexp.MustCompile(`(?i)([?&][\w-]*(?:token|key|secret|password|signature|sig)=)[^\s&'"]+`)
)

// maskCredentials hides the secrets in the URLs that s holds.
func maskCredentials(s string) string {
	if !strings.Contains(s, "://") {
		return s
	}
	return secretQuery.ReplaceAllString(userInfo.ReplaceAllString(s, "://***@"), "$1***")
}

// quote returns a caller's word as a message shows it.
func quote(s string) string { return text.Quote(maskCredentials(s)) }

// quoteSome names the first few of paths.
func quoteSome(paths []string) string {
	var quoted []string
	for _, path := range paths[:min(len(paths), 5)] {
		quoted = append(quoted, quote(path))
	}
	if more := len(paths) - len(quoted); more > 0 {
		return text.Join(quoted) + " and " + text.Count(more, "other", "others")
	}
	return text.Join(quoted)
}

// A maskedError is an Executor's error, which may repeat what git printed.
type maskedError struct{ error }

func (e maskedError) Error() string { return maskCredentials(e.error.Error()) }
func (e maskedError) Unwrap() error { return e.error }
