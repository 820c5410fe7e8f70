// Package placeholder tells a value that asks to be replaced from a real one. It is pure.
//
// A placeholder may be overwritten without asking, so the rules are narrow: a weak
// password such as "postgres" or "secret" may well be in use, and is not one.
package placeholder

import (
	"regexp"
	"slices"
	"strings"
	"unicode"

	"github.com/toolbelt/toolbelt/internal/secret"
)

// maxLength is more than any placeholder takes.
const maxLength = 200

// requests are the placeholders that are known whatever their case and punctuation,
// as CHANGE_ME and !ChangeMe! are.
var requests = []string{
	"changeme", "changethis", "changemeplease", "pleasechangeme", "pleasechangethis", "replaceme", "replacethis",
	"fillme", "fillmein", "setme", "placeholder", "todo", "tbd", "fixme", "changemechangeme",
}

// instruction matches your-api-key, YourSecret, sk-..., change_me_in_production and
// put-token-here.
var instruction = regexp.MustCompile(`^(` +
	`((sk|pk|enter|insert|paste)[-_])?your[-_].+|your .+ here|` +
	`your ?((api|app|db|jwt|secret|client|access) ?)?(key|token|secret|password)|` +
	`([a-z]{2,6}[-_])*\.\.\.|` +
	`(please[-_ ])?(change|replace)[-_ ]?(me|this|with)[-_ ].+|` +
	`generate[-_]a[-_].+|` +
	`[a-z_-]+[-_](key|token|secret|password|id|value|goes)[-_]here` +
	`)$`)

// bracketed matches the <project> of <project>.example.com.
var bracketed = regexp.MustCompile(`<[^<>]+>`)

// Is reports whether the whole of value is a placeholder.
func Is(value string) bool {
	if value == "" || len(value) > maxLength {
		return false
	}
	lower := strings.ToLower(strings.TrimSpace(value))
	words := strings.FieldsFunc(lower, func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) })
	switch {
	case isInAngleBrackets(lower) || slices.Contains(requests, strings.Join(words, "")):
		return true
	case isCrossedOut(words):
		return strings.HasPrefix(lower, "xxx") || !strings.ContainsAny(lower, "./@") // xxx is a top-level domain too
	}
	return instruction.MatchString(strings.Trim(lower, "[]{}")) && !secret.LooksRandom(value)
}

// In reports whether value is a placeholder, or a URL with one for its user,
// password, host or path.
func In(value string) bool {
	if Is(value) {
		return true
	}
	_, rest, isURL := strings.Cut(value, "://")
	if !isURL {
		return false
	}
	parts := strings.FieldsFunc(rest, func(r rune) bool { return r == ':' || r == '@' || r == '/' })
	parts = append(parts, bracketed.FindAllString(rest, -1)...)
	// A database may well be called "todo".
	return slices.ContainsFunc(parts, func(part string) bool { return part != "todo" && Is(part) })
}

// isInAngleBrackets takes <your key>, and neither markup nor a real mail address.
func isInAngleBrackets(value string) bool {
	inner, opened := strings.CutPrefix(value, "<")
	inner, closed := strings.CutSuffix(inner, ">")
	if !opened || !closed || inner == "" || strings.ContainsAny(inner, "<>") {
		return false
	}
	if strings.Contains(inner, "@") {
		return strings.HasPrefix(inner, "your") || strings.HasPrefix(inner, "you@")
	}
	return !secret.LooksRandom(inner)
}

// isCrossedOut takes xxx and xxxx-xxxx, also after a prefix, as in sk_test_xxx.
func isCrossedOut(words []string) bool {
	const longestPrefix = 6
	if len(words) == 0 || !strings.HasPrefix(words[len(words)-1], "xxx") {
		return false
	}
	for i, word := range words {
		isPrefix := i < 2 && i < len(words)-1 && len(word) <= longestPrefix
		if strings.Trim(word, "x") != "" && !isPrefix {
			return false
		}
	}
	return true
}
