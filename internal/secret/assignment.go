package secret

import (
	"slices"
	"strings"
)

var (
	nameBytes       = alphabetOf(alnumBytes + "_-.")
	closingQuotes   = alphabetOf(`"'\`)
	bareValueBytes  = allBut(" \t\r\n\"'")
	separatorBytes  = alphabetOf("=:> \t")
	plainValueBytes = alphabetOf(upperBytes + lowerBytes + "_-./:()[]")
)

// assignment finds the value after a secret's name, where offset is at the "=" or
// ":" between them: password=x, "token": "x", api_key: x1.
func (s *scanner) assignment(offset int) int {
	const (
		longestName = 128
		shortestKey = len("pw")
	)
	before := s.text[max(offset-longestName, 0):offset]
	nameEnd := closingQuotes.runStart(before, blanks.runStart(before, len(before)))
	if nameEnd < shortestKey || digits[before[nameEnd-1]] && digits[before[nameEnd-2]] {
		return offset // a time or an address, as most colons in a log are
	}
	nameStart := nameBytes.runStart(before, nameEnd)
	name := before[nameStart:nameEnd]
	harmless := &s.harmless[sumOf(name)%len(s.harmless)]
	// Alone, "key" is a cache's or a map's far more often than a secret.
	if name == *harmless || !IsName(name) || strings.EqualFold(name, "key") {
		*harmless = name
		return offset
	}

	start := separatorBytes.runEnd(s.text, offset)
	spaced := blanks[s.text[start-1]]
	start, end, quoted := s.valueAt(start)
	value := s.text[start:end]
	if strings.HasSuffix(before[:nameStart], "?") || strings.HasSuffix(before[:nameStart], "&") {
		value, _, _ = strings.Cut(value, "&") // a query's next parameter
		end = start + len(value)
	}
	// In "invalid token: expired" and "password= user=a" the next word is no value.
	prose := spaced && !quoted && (plainValueBytes.spells(value) || strings.Contains(strings.TrimRight(value, "="), "="))
	if !prose && !isStandIn(value) && !isState(value) {
		s.add(Assignment, start, end)
	}
	return end
}

// sumOf is a hash that is quick on a short name.
func sumOf(name string) (sum int) {
	for i := range len(name) {
		sum += int(name[i])
	}
	return sum
}

// valueAt returns the bounds of the value that starts at offset, without its quotes.
func (s *scanner) valueAt(offset int) (start, end int, quoted bool) {
	start, quoted = s.after(offset, `"`, `'`, `\"`)
	if !quoted {
		end = bareValueBytes.runEnd(s.text, start)
		value := s.text[start:end]
		if !isStandIn(value) {
			value = strings.TrimRight(value, `,;)}]\`)
		}
		return start, start + len(value), false
	}
	quote := s.text[offset:start]
	for end = start; end < len(s.text); end++ {
		if s.text[end] == '\n' || strings.HasPrefix(s.text[end:], quote) {
			break
		}
		if strings.HasPrefix(s.text[end:], `\\`) || strings.HasPrefix(s.text[end:], `\`+quote) {
			end++
		}
	}
	return start, end, true
}

var states = []string{
	"true", "false", "yes", "no", "on", "off", "null", "nil", "none", "undefined", "empty", "unset",
	"missing", "required", "invalid", "expired", "enabled", "disabled", "redacted", "bearer", "{", "[",
}

// isState reports whether value tells about a secret, or switches something, and is
// not one. Hiding such a word would hide the cause of a fault.
func isState(value string) bool {
	const shortestPIN = 4
	if len(value) < shortestPIN && digits.spells(value) {
		return true
	}
	return slices.ContainsFunc(states, func(state string) bool { return strings.EqualFold(state, value) })
}
