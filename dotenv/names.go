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
		inside, after int  // up to these offsets, lines are probably, or possibly, part of a value
		wrapped       bool // the line before may go on in this one
	)
	for s := d.scanner(); s.scan(); {
		if s.assigns && s.start >= inside && !s.looksLikeSecret(s.start < after, wrapped) {
			n.shown[d.index(s.key())] = true
		}
		bare := ""
		if s.assigns && s.quote == 0 {
			bare = d.src[s.from:s.to]
		}
		wrapped = s.flaw != none && !strings.Contains(strings.TrimSpace(d.src[s.start:s.end]), " ") ||
			strings.HasPrefix(bare, pemBegin) || len(bare) >= wrapWidth && base64Bytes.holds(bare) && !strings.HasSuffix(bare, "=")
		switch {
		case s.flaw == openQuote || s.flaw == afterQuote:
			inside, after = max(inside, s.likelyEnd()), len(d.src)
		case strings.HasPrefix(bare, "`") && strings.Count(bare, "`") == 1: // Node's third kind of quote
			after = max(after, s.to+strings.IndexByte(d.src[s.to:], '`'))
		case strings.HasSuffix(d.src[s.start:s.end], `\`): // a shell's continued line
			after = max(after, s.next+1)
		}
	}
	return n
}

// likelyEnd returns the offset of the quote that was meant to end a rejected
// value, or 0 if the next quote is another key's or stands in a comment.
func (s *scanner) likelyEnd() int {
	i := nextQuote(s.src, s.from)
	if i == len(s.src) || endsInHead(s.src[:i]) || strings.Contains(lastLine(s.src[:i]), "#") {
		return 0
	}
	return i
}

// looksLikeSecret judges one assignment. After a broken quote, only a key in
// capitals passes.
func (s *scanner) looksLikeSecret(afterBreak, wrapped bool) bool {
	key := s.key()
	mixedCase := strings.ToUpper(key) != key && strings.ToLower(key) != key
	longest, breaks := 0, 0
	for word := range strings.SplitSeq(key, "_") {
		n := wordBreaks(word)
		if n >= 4 && 2*len(word) < 7*n { // random text changes kind every two or three bytes
			return true
		}
		longest, breaks = max(longest, len(word)), breaks+n
	}
	if afterBreak && strings.ToUpper(key) != key {
		return true
	}
	// The rest is about the last line of base64 or base32: a name, padding, and no more.
	padding := strings.TrimRight(s.src[s.keyEnd:s.end], " \t\"'`\\,")
	if s.exported || strings.Trim(padding, "=") != "" || s.quote != 0 && s.to-s.from == len(`""`) {
		return false
	}
	switch {
	case len(padding) > 1 || longest >= 20:
		return true
	case wrapped || afterBreak:
		return mixedCase || !strings.Contains(key, "_")
	}
	return mixedCase && len(key)%4 == 3 && breaks >= 2 && len(key) < 6*breaks // a short token, alone
}

// wordBreaks counts the changes between capitals, small letters and digits. A
// capital that starts a word, as in apiKey, counts once.
func wordBreaks(word string) (n int) {
	for i := 1; i < len(word); i++ {
		a, b := word[i-1], word[i]
		startsWord := isUpper(b) && (isLower(a) || i+1 < len(word) && isLower(word[i+1]))
		if isDigit(a) != isDigit(b) || startsWord {
			n++
		}
	}
	return n
}
