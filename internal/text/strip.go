package text

import "strings"

const esc = 0x1b

// StripEscapes returns s without its terminal escape sequences: colour, cursor
// movement, titles and links. It returns s itself where there is none.
func StripEscapes(s string) string {
	i := strings.IndexByte(s, esc)
	if i < 0 {
		return s
	}
	var b strings.Builder
	b.Grow(len(s))
	for ; i >= 0; i = strings.IndexByte(s, esc) {
		b.WriteString(s[:i])
		s = afterEscape(s[i+1:])
	}
	b.WriteString(s)
	return b.String()
}

// StripControls is StripEscapes, and also drops every other ASCII control
// character but tab and line feed.
func StripControls(s string) string {
	s = StripEscapes(s)
	var kept []byte
	from := 0
	for i := range len(s) {
		if c := s[i]; c < ' ' && c != '\t' && c != '\n' || c == 0x7f {
			kept = append(kept, s[from:i]...)
			from = i + 1
		}
	}
	if len(kept) == 0 {
		return s[from:]
	}
	return string(append(kept, s[from:]...))
}

// afterEscape skips the ECMA-48 sequence whose ESC came just before s.
func afterEscape(s string) string {
	if s == "" {
		return s
	}
	i, lastInner := 0, byte('/')
	switch s[0] {
	case ']', 'P', 'X', '^', '_':
		// A string ends at BEL or ESC \. One left open must not swallow later lines.
		end := strings.IndexAny(s, "\a\x1b\n")
		if end < 0 {
			return ""
		}
		return strings.TrimPrefix(s[end:], "\a")
	case '[':
		i, lastInner = 1, '?'
	}
	for i < len(s) && ' ' <= s[i] && s[i] <= lastInner {
		i++
	}
	if i < len(s) && lastInner < s[i] && s[i] <= '~' {
		i++
	}
	return s[i:]
}
