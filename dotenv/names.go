package dotenv

import (
	"slices"
	"strings"
)

// wrapWidth is a little under the 64 and 76 columns at which programs wrap base64.
const wrapWidth = 60

// names says which keys of a file may be shown. A piece of a secret can read as
// a key: the padded last line of base64, a password pasted on a line of its own,
// a line of a value that lost its quote. Such a key is withheld.
type names struct {
	doc   *Document
	shown []bool // for each entry
}

func (n names) shows(key string) bool {
	i := n.doc.index(key)
	return i >= 0 && n.shown[i]
}

// filter drops the withheld keys from keys, in place.
func (n names) filter(keys []string) []string {
	return slices.DeleteFunc(keys, func(key string) bool { return !n.shows(key) })
}

func (d *Document) names() names {
	n := names{d, make([]bool, d.Len())}
	var (
		inside, after int // up to these offsets, lines are probably, or possibly, part of a value
		before        lineBefore
	)
	for s := d.scanner(); s.scan(); {
		if s.assigns && s.start >= inside && !s.looksLikeSecret(s.start < after, before) {
			n.shown[d.index(s.key())] = true
		}
		line, bare := strings.TrimSpace(d.src[s.start:s.end]), ""
		if s.quote == 0 && s.from < s.to {
			bare = d.src[s.from:s.to]
		}
		before = lineBefore{
			fragment: (s.flaw == noEquals || s.flaw == bareKey) && tokenBytes.holds(line) || strings.HasPrefix(bare, pemBegin),
			full:     len(bare) >= wrapWidth && tokenBytes.holds(bare) && strings.Trim(bare, "0123456789abcdefABCDEF") != "",
		}
		switch {
		case s.flaw == openQuote:
			inside, after = max(inside, s.likelyEnd()), len(d.src)
		case s.flaw == afterQuote && s.likelyEnd() > 0:
			after = len(d.src)
		case strings.HasPrefix(bare, "`") && strings.Count(bare, "`") == 1: // Node's third kind of quote
			after = max(after, s.to+strings.IndexByte(d.src[s.to:], '`'))
		case strings.HasSuffix(d.src[s.start:s.end], `\`): // a shell's continued line
			after = max(after, s.next+1)
		}
	}
	return n
}

// A lineBefore says whether base64 may go on from the line above.
type lineBefore struct {
	fragment bool // it is a stray piece of base64, or starts a PEM block
	full     bool // its value is base64 without padding, not hex, and wide enough to have been wrapped
}

// tokenBytes holds both alphabets of base64, and the \ and quotes that people add.
var tokenBytes = alphanumericAnd(`+/-_\"'`)

func mixedCase(s string) bool { return strings.ToUpper(s) != s && strings.ToLower(s) != s }

// likelyEnd returns the offset of the quote on a later line that was meant to end
// a rejected value, or 0 if the next one is another key's or stands in a comment.
func (s *scanner) likelyEnd() int {
	i := nextQuote(s.src, strings.LastIndexByte(s.src[:s.end], s.src[s.from]))
	if i == len(s.src) || endsInHead(s.src[:i]) || strings.Contains(lastLine(s.src[:i]), "#") {
		return 0
	}
	return i
}

// The randomness from which a word is taken for a secret: in a stretch of it, as
// when a token is glued to a name; as a whole; and where it has the shape of padded base64.
const (
	randomPart   = 64
	surelyRandom = 24
	likelyRandom = 8
)

// looksLikeSecret judges one assignment. After a broken quote, only a key in
// capitals passes.
func (s *scanner) looksLikeSecret(afterBreak bool, before lineBefore) bool {
	key, total := s.key(), 0
	for word := range strings.SplitSeq(key, "_") {
		n, part := randomness(word)
		if total += n; n >= surelyRandom || part >= randomPart {
			return true
		}
	}
	if afterBreak && strings.ToUpper(key) != key {
		return true
	}
	// The rest is about the last line of base64 or base32: a name, padding, and no more.
	padding := strings.TrimRight(s.src[s.keyEnd:s.end], " \t\"'`\\,")
	if s.exported || strings.Trim(padding, "=") != "" || s.quote != 0 && s.to-s.from == len(`""`) {
		return false
	}
	// One "=" fills the last group, and the digit ahead of it ends in zero bits.
	last := key[len(key)-1:]
	base64 := len(key)%4 == 3 && strings.ContainsAny(last, "AEIMQUYcgkosw048")
	base32 := len(key)%8 == 7 && strings.ContainsAny(last, "AIQYaiqy")
	mixed, oneWord, long := mixedCase(key), !strings.Contains(key, "_"), len(key) >= 20
	switch {
	case len(padding) > 1:
		return true
	case afterBreak || before.fragment || before.full && base64:
		return mixed || oneWord
	case mixed:
		return (base64 || long) && total >= likelyRandom
	}
	return base32 && long && oneWord
}

// randomness scores a word by what random text has and names lack: changes
// between capitals, small letters and digits, rare letters, and few vowels. A
// capital that starts a word, as in apiKey, is one change. Most names are below 0.
// It also returns the score of the word's most random part.
func randomness(word string) (n, part int) {
	const sign, vowel = 8, 4
	lowest := 0
	for i := range len(word) {
		n--
		b := word[i]
		switch b {
		case 'a', 'e', 'i', 'o', 'u':
			n -= vowel
		case 'j', 'q', 'x', 'z', 'J', 'Q', 'X', 'Z':
			n += sign
		}
		if i > 0 {
			startsWord := isUpper(b) && (isLower(word[i-1]) || i+1 < len(word) && isLower(word[i+1]))
			if isDigit(word[i-1]) != isDigit(b) || startsWord {
				n += sign
			}
		}
		lowest = min(lowest, n)
		part = max(part, n-lowest)
	}
	return n, part
}
