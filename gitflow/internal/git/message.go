package git

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"github.com/toolbelt/toolbelt"
	"github.com/toolbelt/toolbelt/gitflow/internal/porcelain"
	"github.com/toolbelt/toolbelt/internal/command"
	"github.com/toolbelt/toolbelt/internal/text"
)

var (
	// A token can stand in place of the user, and a password can hold an unescaped / or @.
	userInfo    = regexp.MustCompile(`://(?:[^\s/:@]+:[^\s/@]*[^\s/@\d]\S*|[^\s/]+)@`)
	secretQuery = regexp.MustCompile(`(?i)([?&][\w-]*(?:token|key|secret|password|signature|sig)=)[^\s&'"]+`)
)

// MaskCredentials hides the secrets in the URLs that s holds.
func MaskCredentials(s string) string {
	if !strings.Contains(s, "://") {
		return s
	}
	return secretQuery.ReplaceAllString(userInfo.ReplaceAllString(s, "://***@"), "$1***")
}

// Quote returns a caller's word as a message shows it.
func Quote(s string) string { return text.Quote(MaskCredentials(s)) }

// QuoteSome names the first few of paths.
func QuoteSome(paths []string) string {
	var quoted []string
	for _, path := range paths[:min(len(paths), 5)] {
		quoted = append(quoted, Quote(path))
	}
	if more := len(paths) - len(quoted); more > 0 {
		return text.Join(quoted) + " and " + text.Count(more, "other", "others")
	}
	return text.Join(quoted)
}

// A maskedError is an Executor's error, which may repeat what git printed.
type maskedError struct{ error }

func (e maskedError) Error() string { return MaskCredentials(e.error.Error()) }
func (e maskedError) Unwrap() error { return e.error }

// Complaint returns the part of a failed command's output that says why.
func Complaint(out toolbelt.Output) string {
	lines := porcelain.Split(Printable(out.Stderr), "\n")
	lines = slices.DeleteFunc(lines, func(line string) bool { return strings.HasPrefix(line, "hint:") })
	if len(lines) == 0 {
		lines = porcelain.Split(Printable(out.Stdout), "\n")
	}
	// A hook's chatter comes first, and git's verdict last.
	lines = lines[max(len(lines)-6, 0):]
	reason := strings.Join(strings.Fields(strings.Join(lines, " ")), " ")
	reason = text.Clip(strings.TrimRight(reason, "."), 600)
	return cmp.Or(reason, "it gave no reason, so a hook may have refused")
}

// Printable returns a command's output as a result shows it.
func Printable(stream []byte) string {
	return MaskCredentials(command.StripControls(strings.ReplaceAll(string(stream), "\r", "\n")))
}
