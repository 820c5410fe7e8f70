package porcelain

import (
	"fmt"
	"slices"
	"strings"
)

// NoNewline follows a line of a patch that has no line feed in its file.
const NoNewline = "\\ No newline at end of file\n"

// Split returns the parts of s that are not empty.
func Split(s, separator string) []string {
	return slices.DeleteFunc(strings.Split(s, separator), func(part string) bool { return part == "" })
}

// QuotePath writes a path in the C quoting that git reads in patches and on stdin.
func QuotePath(name string) string {
	quoted := []byte{'"'}
	for _, c := range []byte(name) {
		if c < ' ' || c > '~' || c == '"' || c == '\\' {
			quoted = fmt.Appendf(quoted, `\%03o`, c)
		} else {
			quoted = append(quoted, c)
		}
	}
	return string(append(quoted, '"'))
}

// FoldCase gives one spelling to the names that a macOS or Windows disk takes for one.
func FoldCase(s string) string { return strings.ToLower(strings.ToUpper(s)) }

// IsHash reports whether s could be an object id, whole or abbreviated.
func IsHash(s string) bool {
	for i := range len(s) {
		if !isHexDigit(s[i]) {
			return false
		}
	}
	return 4 <= len(s) && len(s) <= 64
}

func isHexDigit(c byte) bool { return '0' <= c && c <= '9' || 'a' <= c && c <= 'f' }
