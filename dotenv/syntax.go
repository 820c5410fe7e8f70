package dotenv

import (
	"cmp"
	"strings"
	"unicode"
)

const (
	bom                 = "\ufeff"
	defaultMaxKeyLength = 128
)

// A dialect is the part of a Config that decides how text reads. The zero value
// is the default.
type dialect struct {
	noExport, keepComments bool
	maxKeyLength           int
}

// keyFlaw says what is wrong with key, if anything.
func (d dialect) keyFlaw(key string) flaw {
	switch end := skipWord(key, 0); {
	case key == "":
		return emptyKey
	case end < len(key) && (key[end] == '.' || key[end] == '-'):
		return dottedKey
	case end < len(key):
		return oddKey
	}
	return d.wordFlaw(key)
}

// wordFlaw is keyFlaw for a key that is known to be a run of word bytes.
func (d dialect) wordFlaw(key string) flaw {
	switch {
	case isDigit(key[0]):
		return digitKey
	case len(key) > cmp.Or(d.maxKeyLength, defaultMaxKeyLength):
		return longKey
	}
	return none
}

func isDigit(b byte) bool { return '0' <= b && b <= '9' }
func isUpper(b byte) bool { return 'A' <= b && b <= 'Z' }
func isLower(b byte) bool { return 'a' <= b && b <= 'z' }

// A byteSet holds the ASCII letters and digits, and some other bytes.
type byteSet [256]bool

func alphanumericAnd(others string) *byteSet {
	var set byteSet
	for i := range set {
		b := byte(i)
		set[i] = isDigit(b) || isUpper(b) || isLower(b) || strings.IndexByte(others, b) >= 0
	}
	return &set
}

// skip returns the first offset from i on whose byte is not in the set.
func (set *byteSet) skip(s string, i int) int {
	for n, b := range []byte(s[i:]) {
		if !set[b] {
			return i + n
		}
	}
	return len(s)
}

func (set *byteSet) holds(s string) bool { return set.skip(s, 0) == len(s) }

var (
	wordBytes   = alphanumericAnd("_")
	base64Bytes = alphanumericAnd("+/=")
)

func skipWord(s string, i int) int { return wordBytes.skip(s, i) }

// skipBlanks passes the white space within a line. That includes the no-break
// space of text copied from a web page.
func skipBlanks(s string, i int) int {
	for n, r := range s[i:] {
		if r > maxBlank || !isBlank[r] {
			return i + n
		}
	}
	return len(s)
}

const maxBlank = '\u3000'

// isBlank is unicode.IsSpace less the two line breaks. As a table, it lets the
// compiler inline skipBlanks, which every line calls three times.
var isBlank = func() (is [maxBlank + 1]bool) {
	for r := range rune(len(is)) {
		is[r] = unicode.IsSpace(r) && r != '\n' && r != '\r'
	}
	return is
}()

// A head is the start of a line, up to where its "=" should be.
type head struct {
	keyAt, keyEnd int // the first word, after any export
	equals        int // the first byte after that word and its blanks
	exported      bool
}

// readHead reads a head whose first word starts at i.
func readHead(s string, i int) head {
	h := head{keyAt: i, keyEnd: skipWord(s, i)}
	h.equals = skipBlanks(s, h.keyEnd)
	if h.equals > h.keyEnd && s[i:h.keyEnd] == "export" && h.equals < len(s) && s[h.equals] != '=' {
		h.keyAt, h.exported = h.equals, true
		h.keyEnd = skipWord(s, h.keyAt)
		h.equals = skipBlanks(s, h.keyEnd)
	}
	return h
}

// lastLine returns what follows the last line break in s.
func lastLine(s string) string { return s[strings.LastIndexAny(s, "\r\n")+1:] }

// endsInHead reports whether the last line of s is "KEY=" and no more.
func endsInHead(s string) bool {
	line := strings.TrimSpace(lastLine(s))
	h := readHead(line, 0)
	return h.keyEnd > h.keyAt && !isDigit(line[h.keyAt]) && line[h.equals:] == "="
}

// nextQuote returns the offset of the first unescaped quote that matches the one
// at open, or len(s).
func nextQuote(s string, open int) int {
	for i := open + 1; ; i++ {
		n := strings.IndexByte(s[i:], s[open])
		if n < 0 {
			return len(s)
		}
		i += n
		if s[open] == '\'' || !escaped(s, i) {
			return i
		}
	}
}

// escaped reports whether an odd number of backslashes comes before offset i.
func escaped(s string, i int) bool {
	return (i-len(strings.TrimRight(s[:i], `\`)))%2 == 1
}

// closes reports whether only blanks or a comment follow the quote at i. On a
// later line than the opening quote's, a comment needs a blank before it: else
// an unclosed value would end at the first quote of TINT="#fff".
func closes(s string, i int, laterLine bool) bool {
	if i == len(s) {
		return false
	}
	rest := skipBlanks(s, i+1)
	return rest == len(s) || s[rest] == '\n' || s[rest] == '\r' || s[rest] == '#' && (!laterLine || rest > i+1)
}

// opensValue reports whether the quote at i, which could close a value, is
// better read as opening the next key's.
func opensValue(s string, i int) bool {
	if !endsInHead(s[:i]) {
		return false
	}
	next := nextQuote(s, i)
	return closes(s, next, strings.ContainsAny(s[i:next], "\r\n")) && !endsInHead(s[:next])
}

// unescape writes the value that body, the text between two quotes, stands for.
func unescape(out *strings.Builder, body string, quote byte) {
	const letters, meanings = "nrt\"\\$`", "\n\r\t\"\\$`"
	written := 0
	replace := func(from, to int, b byte) {
		out.WriteString(body[written:from])
		out.WriteByte(b)
		written = to
	}
	for i := 0; i < len(body); i++ {
		switch {
		case body[i] == '\r':
			replace(i, skipBreak(body, i), '\n')
		case body[i] == '\\' && quote == '"': // never last: it would have escaped the closing quote
			if n := strings.IndexByte(letters, body[i+1]); n >= 0 {
				replace(i, i+2, meanings[n])
				i++
			}
		}
	}
	out.WriteString(body[written:])
}

// skipBreak passes the line break at i, if the text does not end there.
func skipBreak(s string, i int) int {
	if strings.HasPrefix(s[i:], "\r\n") {
		return i + 2
	}
	return min(i+1, len(s))
}
