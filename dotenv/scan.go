package dotenv

import (
	"strings"
	"unicode"
	"unicode/utf8"
)

const (
	maxText  = 256 << 20 // keeps every offset of a Document within 32 bits
	pemBegin = "-----BEGIN "
	pemEnd   = "-----END "
)

// A statement is one line of the source, with the further lines that its value
// takes. The numbers but line are offsets into the source.
type statement struct {
	head
	line       int
	start, end int  // without the last line break
	from, to   int  // the value as it is spelled, quotes included
	quote      byte // 0 for none
	assigns    bool // it gives a key a value
	flaw       flaw // why it, or a part of it, cannot be read
}

// A scanner reads a source statement by statement. It allocates nothing, so a
// Document keeps only its values and scans again for whatever else it is asked.
type scanner struct {
	statement
	dialect
	src      string
	next     int // where the next statement starts
	lastLine int // the number of the line that ends at end

	lf, cr, hash, backslash, pem finder
}

// A finder remembers where its needle next occurs, so that the source is searched
// once for it, however many lines ask. Callers may only move forward.
type finder struct {
	needle string
	at     int
}

// find returns the first occurrence at or after from, or len(src).
func (f *finder) find(src string, from int) int {
	if f.at < from {
		f.search(src, from)
	}
	return f.at
}

func (f *finder) search(src string, from int) {
	f.at = len(src)
	if n := strings.Index(src[from:], f.needle); n >= 0 {
		f.at = from + n
	}
}

func (d dialect) scanner(src string) scanner {
	return scanner{
		dialect: d, src: src, next: len(src) - len(strings.TrimPrefix(src, bom)),
		lf: finder{"\n", -1}, cr: finder{"\r", -1}, hash: finder{"#", -1},
		backslash: finder{`\`, -1}, pem: finder{pemBegin, -1},
	}
}

// scan reads the next statement, blank lines and comments included, and reports
// whether there was one.
func (s *scanner) scan() bool {
	if s.next == len(s.src) {
		return false
	}
	s.statement = statement{line: s.lastLine + 1, start: s.next}
	if len(s.src) > maxText {
		s.flaw, s.end, s.next = hugeText, len(s.src), len(s.src)
		return true
	}
	s.takeLine()
	if i := skipBlanks(s.src, s.start); i < s.end && s.src[i] != '#' {
		s.readAssignment(i)
	}
	if s.quote == 0 && s.pem.find(s.src, s.start) < s.end {
		s.takePEM()
	}
	return true
}

// takeLine adds the next line to the statement, and returns it.
func (s *scanner) takeLine() string {
	start := s.next
	s.end = min(s.lf.find(s.src, start), s.cr.find(s.src, start))
	s.next = skipBreak(s.src, s.end)
	s.lastLine++
	return s.src[start:s.end]
}

func (s *scanner) readAssignment(i int) {
	s.head = readHead(s.src[:s.end], i)
	if s.keyEnd > s.keyAt && s.equals < s.end && s.src[s.equals] == '=' {
		s.flaw = s.wordFlaw(s.key())
	} else if !s.readBadHead() {
		return
	}
	if s.exported && s.noExport {
		s.flaw = exportOff
	}
	// The value is read after a bad key too: its further lines are no keys.
	s.from = skipBlanks(s.src, s.equals+1)
	if s.from < s.end && (s.src[s.from] == '"' || s.src[s.from] == '\'') {
		s.readQuoted()
	} else {
		s.readBare()
	}
	s.assigns = s.flaw == none
}

// readBadHead finds the flaw of a line that does not start with "KEY=", and
// reports whether it has a value all the same.
func (s *scanner) readBadHead() bool {
	rest := s.src[s.equals:s.end]
	n := strings.IndexByte(rest, '=')
	switch {
	case strings.Contains(rest, "\x00"):
		s.flaw = nulBytes
	case s.keyEnd > s.keyAt && strings.HasPrefix(rest, ":") && !strings.HasPrefix(rest, "://"):
		s.flaw = colon
		return true
	case rest == "":
		s.flaw = bareKey
	case n < 0:
		s.flaw = noEquals
	default:
		s.equals += n
		s.flaw = s.keyFlaw(s.src[s.keyAt:s.equals])
		return true
	}
	return false
}

func (s *scanner) readBare() {
	limit := s.end
	for i := s.hash.find(s.src, s.from); i < s.end && !s.keepComments; i = s.hash.find(s.src, i+1) {
		if before, _ := utf8.DecodeLastRuneInString(s.src[:i]); i == s.from || unicode.IsSpace(before) {
			limit = i
			break
		}
	}
	s.to = s.from + len(strings.TrimSpace(s.src[s.from:limit]))
	if s.to == s.from {
		s.from, s.to = s.equals+1, s.equals+1
	}
}

// readQuoted takes the lines up to the closing quote. Where the next quote is
// not one, it takes none, so that a lost quote costs one key and not the rest.
func (s *scanner) readQuoted() {
	i := nextQuote(s.src, s.from)
	laterLine := i >= s.end
	switch {
	case closes(s.src, i, laterLine) && (!laterLine || !opensValue(s.src, i)):
		s.quote, s.to = s.src[s.from], i+1
		for s.end < i {
			s.takeLine()
		}
	case laterLine:
		s.flaw = openQuote
	default:
		s.flaw = afterQuote
	}
}

// takePEM takes the body of a PEM block that no quotes hold. Its last line would
// otherwise read as a key, by its padding, and be shown.
func (s *scanner) takePEM() {
	for ahead := *s; ahead.next < len(s.src); {
		line := strings.TrimSpace(ahead.takeLine())
		if strings.HasPrefix(line, pemEnd) {
			if *s = ahead; s.flaw == none || s.flaw == noEquals {
				s.flaw = loosePEM
			}
			return
		}
		if !isPEMBody(line) {
			return
		}
	}
}

var headerBytes = alphanumericAnd("-")

// isPEMBody takes base64, with any \n or \ that its author ended it with, and the
// headers of an encrypted key, such as "Proc-Type: 4,ENCRYPTED".
func isPEMBody(line string) bool {
	if name, rest, ok := strings.Cut(line, ": "); ok {
		return headerBytes.holds(name) && !strings.Contains(rest, pemBegin)
	}
	return base64Bytes.holds(strings.TrimRight(line, `\n`))
}

func (s *scanner) key() string { return s.src[s.keyAt:s.keyEnd] }

// body returns the bounds of the value without its quotes.
func (s *scanner) body() (from, to int) {
	if s.quote == 0 {
		return s.from, s.to
	}
	return s.from + 1, s.to - 1
}

// encoded reports whether the value may differ from its body.
func (s *scanner) encoded() bool {
	return s.quote == '"' && s.backslash.find(s.src, s.from) < s.to ||
		s.quote != 0 && s.lastLine > s.line && strings.Contains(s.src[s.from:s.to], "\r")
}

// tail returns the blanks and comment that follow the value.
func (s *scanner) tail() string { return s.src[s.to:s.end] }

// hashFirst reports whether the statement is KEY=#thing.
func (s *scanner) hashFirst() bool { return s.from == s.to && strings.HasPrefix(s.tail(), "#") }
