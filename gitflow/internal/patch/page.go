package patch

import (
	"strings"
	"unicode/utf8"
)

// Fit returns the longest start of text that takes at most room bytes as a JSON
// string, and what it takes. It may end inside a line.
func Fit(text string, room int) (start string, size int) {
	for i, r := range text {
		if size+escapedSize(r) > room {
			return text[:i], size
		}
		size += escapedSize(r)
	}
	return text, size
}

func escapedSize(r rune) int {
	switch {
	case strings.ContainsRune("\"\\\b\f\n\r\t", r):
		return len(`\n`)
	case r < ' ':
		return len(`\u0000`)
	}
	return utf8.RuneLen(r)
}
