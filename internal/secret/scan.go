package secret

import (
	"math/bits"
	"strings"
)

// A scanner finds secrets in one pass. It reads every line of a large log or
// diff, where a regular expression for each shape would take most of a call's time.
type scanner struct {
	text    string
	matches []Match

	// resume holds, for each rule, the offset up to which it has read the text.
	// A rule is not tried again before that, which keeps the pass linear.
	resume [ruleCount]int

	// harmless holds recent names that were no secret's, by their hash. A log has the
	// same few on every line.
	harmless [64]string
}

// A rule finds one kind of secret.
type rule struct {
	kind Kind

	// starts are the texts at whose first two bytes the rule is worth trying. A
	// single byte stands for itself and any other.
	starts []string

	// try looks for a secret at offset, and returns the offset up to which it
	// need not be tried again.
	try func(s *scanner, offset int) (resume int)
}

const ruleCount = 7

var rules = [ruleCount]rule{
	{URLPassword, []string{"://", `:\/\/`}, (*scanner).url},
	{URLPassword, []string{"@tcp(", "@unix("}, (*scanner).dataSourceName},
	{Bearer, []string{"Bearer", "bearer", "BEARER", "Basic"}, (*scanner).authorization},
	{JWT, []string{jwtStart}, (*scanner).jwt},
	{PrivateKey, []string{"-BEGIN ", "-END "}, (*scanner).privateKey},
	{ProviderToken, providerPrefixes(), (*scanner).providerToken},
	{Assignment, []string{"=", ":"}, (*scanner).assignment},
}

// A ruleSet has one bit for each of rules.
type ruleSet uint8

func rulesFor(kinds Kind) (set ruleSet) {
	for i, rule := range rules {
		if rule.kind&kinds != 0 {
			set |= 1 << i
		}
	}
	return set
}

// rulesAt gives the rules that are worth trying at a pair of bytes.
var rulesAt [256][256]ruleSet

func init() {
	for i, rule := range rules {
		for _, start := range rule.starts {
			row := &rulesAt[start[0]]
			if len(start) > 1 {
				row[start[1]] |= 1 << i
				continue
			}
			for second := range row {
				row[second] |= 1 << i
			}
		}
	}
}

func scan(text string, kinds Kind) []Match {
	var s *scanner // most texts need none
	wanted := rulesFor(kinds)
	for offset := range len(text) - 1 {
		possible := rulesAt[text[offset]][text[offset+1]] & wanted
		if possible == 0 {
			continue
		}
		if s == nil {
			s = &scanner{text: text}
		}
		s.try(possible, offset)
	}
	if s == nil {
		return nil
	}
	return s.matches
}

func (s *scanner) try(possible ruleSet, offset int) {
	for possible != 0 {
		i := bits.TrailingZeros8(uint8(possible))
		possible &^= 1 << i
		if offset >= s.resume[i] {
			s.resume[i] = rules[i].try(s, offset)
		}
	}
}

func (s *scanner) add(kind Kind, start, end int) {
	s.matches = append(s.matches, Match{Start: start, End: end, Kind: kind})
}

// after returns the offset past the first of prefixes that stands at offset.
func (s *scanner) after(offset int, prefixes ...string) (end int, found bool) {
	for _, prefix := range prefixes {
		if strings.HasPrefix(s.text[offset:], prefix) {
			return offset + len(prefix), true
		}
	}
	return offset, false
}

// An alphabet is a set of bytes.
type alphabet [256]bool

const (
	digitBytes = "0123456789"
	upperBytes = "ABCDEFGHIJKLMNOPQRSTUVWXYZ"
	lowerBytes = "abcdefghijklmnopqrstuvwxyz"
	alnumBytes = digitBytes + upperBytes + lowerBytes
)

var (
	digits       = alphabetOf(digitBytes)
	capitals     = alphabetOf(upperBytes)
	smallLetters = alphabetOf(lowerBytes)
	alphanumeric = alphabetOf(alnumBytes)
	base64Digits = alphabetOf(alnumBytes + "+/")
	base64Bytes  = alphabetOf(alnumBytes + "+/=")
	base64URL    = alphabetOf(alnumBytes + "-_")
	blanks       = alphabetOf(" \t")
)

func alphabetOf(members string) *alphabet {
	var set alphabet
	for i := range len(members) {
		set[members[i]] = true
	}
	return &set
}

// allBut returns the alphabet of every byte outside excluded.
func allBut(excluded string) *alphabet {
	set := alphabetOf(excluded)
	for b := range set {
		set[b] = !set[b]
	}
	return set
}

// runEnd returns the end of the run of members that starts at offset.
func (a *alphabet) runEnd(text string, offset int) int {
	for offset < len(text) && a[text[offset]] {
		offset++
	}
	return offset
}

// runStart returns the start of the run of members that ends at offset.
func (a *alphabet) runStart(text string, offset int) int {
	for offset > 0 && a[text[offset-1]] {
		offset--
	}
	return offset
}

// spells reports whether all of text is in the alphabet.
func (a *alphabet) spells(text string) bool { return a.runEnd(text, 0) == len(text) }

// occursIn reports whether any of text is in the alphabet.
func (a *alphabet) occursIn(text string) bool {
	for i := range len(text) {
		if a[text[i]] {
			return true
		}
	}
	return false
}

// longestRun returns the longest part of text that is in the alphabet.
func (a *alphabet) longestRun(text string) string {
	longest := ""
	for start := 0; start < len(text); {
		end := a.runEnd(text, start)
		if end-start > len(longest) {
			longest = text[start:end]
		}
		start = end + 1
	}
	return longest
}

// startsWord reports whether a word starts at offset: no letter or digit stands
// before it, but for the end of an escape such as \n or %20.
func startsWord(text string, offset int) bool {
	switch {
	case offset == 0 || !alphanumeric[text[offset-1]]:
		return true
	case offset >= 2 && text[offset-2] == '\\':
		return true
	}
	return offset >= 3 && text[offset-3] == '%'
}
