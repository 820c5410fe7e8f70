package gitflow

import (
	"strings"

	"github.com/toolbelt/toolbelt/gitflow/internal/porcelain"
)

// looksLikeHash tells an abbreviated id from a word such as "added" or a year.
func looksLikeHash(s string) bool {
	return porcelain.IsHash(s) && (len(s) >= 7 || strings.ContainsAny(s, "abcdef") && strings.ContainsAny(s, "0123456789"))
}

// cutGraph parts the drawing of --graph from the rest of a line.
func cutGraph(line string) (graph, rest string) {
	for i := range len(line) {
		switch line[i] {
		case '*', '|', '\\', '/', '_', '.', '-', ' ':
		default:
			return line[:i], line[i:]
		}
	}
	return line, ""
}

// cutMark drops what --left-right, --cherry-mark and --boundary put before an id.
func cutMark(s string) string {
	if len(s) > 2 && s[1] == ' ' && strings.IndexByte("<>=+-", s[0]) >= 0 {
		return s[2:]
	}
	return s
}

// commitHeader returns the id in a line such as "commit 1a2b3c4 (HEAD -> main)", or "".
func commitHeader(line string) string {
	rest, ok := strings.CutPrefix(line, "commit ")
	if !ok {
		return ""
	}
	rest, _, _ = strings.Cut(cutMark(rest), "\t") // --source
	hash, after, _ := strings.Cut(rest, " ")
	if next, _, _ := strings.Cut(after, " "); porcelain.IsHash(hash) && (next == "" || next[0] == '(' || porcelain.IsHash(next)) { // refs, or parents
		return hash
	}
	return ""
}
