package dotenv

import (
	"regexp"
	"strings"
	"unicode"
	"unicode/utf8"
)

// A Rule names the cause of a [Finding].
type Rule string

// The rules.
const (
	RuleBOM        Rule = "bom"        // the text starts with a byte order mark
	RuleEncoding   Rule = "encoding"   // UTF-16, a NUL, or bytes that are not UTF-8
	RuleLineEnd    Rule = "line_end"   // CRLF or a lone CR
	RuleUnreadable Rule = "unreadable" // this package cannot read the line
	RuleDuplicate  Rule = "duplicate"  // the key is set more than once
	RuleSpacing    Rule = "spacing"    // blanks round "=", or white space of an unusual kind
	RuleUnquoted   Rule = "unquoted"   // a character that needs quotes has none
	RuleComment    Rule = "comment"    // readers disagree on where a comment starts
	RuleExpansion  Rule = "expansion"  // $NAME or a command is expanded
	RuleBackslash  Rule = "backslash"  // readers disagree on an escape
	RuleOther      Rule = "other"      // godotenv differs, and no other rule says why
)

// A spelling is an assignment in the parts that the rules look at.
type spelling struct {
	text       string // all of it: lead, the body in any quotes, and tail
	lead, tail string
	body       string
	quote      byte
	key, value string
	spaced     bool // blanks stand round "="
}

func (s *scanner) spelling() spelling {
	from, to := s.body()
	a := spelling{
		text: s.src[s.start:s.end], lead: s.src[s.start:s.from], tail: s.tail(),
		body: s.src[from:to], quote: s.quote, key: s.key(), value: s.src[from:to],
		spaced: s.from-s.keyEnd > len("="),
	}
	if s.encoded() {
		var value strings.Builder
		unescape(&value, a.body, a.quote)
		a.value = value.String()
	}
	return a
}

// bare returns the value if it has no quotes, and else nothing.
func (a spelling) bare() string {
	if a.quote != 0 {
		return ""
	}
	return a.body
}

// gap returns the blanks after the value, and whether a comment follows them.
func (a spelling) gap() (blanks string, comment bool) {
	blanks, _, comment = strings.Cut(a.tail, "#")
	return blanks, comment
}

// rules say who takes an assignment differently. The messages are constants, so
// that none can hold a part of the value.
var rules = []struct {
	name    Rule
	message string
	readers func(spelling) readerSet
}{
	{RuleEncoding, "the line holds a NUL or bytes that are not UTF-8; save the file as UTF-8, and write binary data in base64", func(a spelling) readerSet {
		return bySh.when(strings.Contains(a.body, "\x00")) | (byGodotenv | byNode | byPython).when(!utf8.ValidString(a.text))
	}},
	{RuleLineEnd, "a CR inside the quotes stays in the value; save the file with LF line ends", func(a spelling) readerSet {
		return (byCompose | bySh).when(strings.Contains(a.body, "\r"))
	}},
	{RuleSpacing, `a blank beside "=" makes the line a command; write KEY=value`, func(a spelling) readerSet {
		return bySh.when(a.spaced)
	}},
	{RuleSpacing, "white space other than a space or a tab, such as a no-break space, stands outside the value; remove it", func(a spelling) readerSet {
		blanks, _ := a.gap()
		odd := func(r rune) bool { return r != ' ' && r != '\t' && unicode.IsSpace(r) }
		wide := func(r rune) bool { return r > unicode.MaxLatin1 }
		return (byGodotenv | bySh).when(strings.ContainsFunc(a.lead, odd) || strings.ContainsFunc(blanks, odd)) |
			byCompose.when(strings.ContainsFunc(strings.TrimLeftFunc(a.lead, unicode.IsSpace), wide))
	}},
	{RuleUnquoted, "a blank, a quote, a backslash or one of ` ; & | < > ( ) ~ has a meaning outside quotes; put the value in quotes, single ones if it holds none", func(a spelling) readerSet {
		v := a.bare()
		return bySh.when(strings.ContainsAny(v, " \t'\"\\`;&|<>()") || strings.HasPrefix(v, "~") || strings.Contains(v, ":~")) |
			byNode.when(strings.HasPrefix(v, "`"))
	}},
	{RuleComment, "a # in the value starts a comment; put the value in single quotes", func(a spelling) readerSet {
		v := a.bare()
		return (byGodotenv | byNode).when(strings.Contains(v, "#")) |
			(byCompose | byPython).when(strings.Contains(v, " #")) | byPython.when(strings.Contains(v, "\t#"))
	}},
	{RuleComment, "the comment is read as the value, or as part of it; put the value in quotes, even if it is empty, and a space before the #", commentReaders},
	{RuleExpansion, "a $ or a backtick is expanded; if it is meant literally, put the value in single quotes, and else write the full value out", expansionReaders},
	{RuleExpansion, "${NAME} is expanded in any quotes; write the full value out, or turn the reader's interpolation off", func(a spelling) readerSet {
		return byPython.when(strings.Contains(a.value, "${") && pythonReference.MatchString(a.value))
	}},
	{RuleBackslash, "a backslash in double quotes is decoded differently; use single quotes, with the characters themselves and real line breaks", escapeReaders},
	{RuleBackslash, "a backslash escapes the closing quote, or another backslash; use forward slashes, or drop the last or doubled backslash", func(a spelling) readerSet {
		return (byGodotenv | byPython).when(a.quote != 0 && strings.HasSuffix(a.body, `\`)) |
			byCompose.when(a.quote == '\'' && escaped(a.body, len(a.body))) |
			byPython.when(a.quote == '\'' && strings.Contains(a.body, `\\`))
	}},
}

func commentReaders(a spelling) readerSet {
	blanks, comment := a.gap()
	switch {
	case !comment:
		return 0
	case a.quote != 0:
		return bySh.when(blanks == "")
	case blanks == "":
		return byAll &^ byNode
	}
	// godotenv looks for the last comment on the line, and Compose for " #".
	return byGodotenv | byCompose.when(a.body == "" || !strings.HasSuffix(blanks, " "))
}

var (
	// shellExpands holds the bytes after which a shell expands a "$". Every
	// other reader's are among them.
	shellExpands    = alphanumericAnd("_{($!?#*@-")
	pythonReference = regexp.MustCompile(`\$\{[^}:]*(:-[^}]*)?\}`)
)

func expansionReaders(a spelling) (readers readerSet) {
	for i := 0; i < len(a.body) && a.quote != '\''; i++ {
		switch b := a.body[i]; {
		case b == '\\' && a.quote == '"':
			i++
		case b == '`':
			readers |= bySh.when(a.quote == '"') // without quotes, another rule has it
		case b == '$' && i+1 < len(a.body):
			next := a.body[i+1]
			readers |= byGodotenv | bySh.when(shellExpands[next]) |
				byCompose.when(wordBytes[next] && !isDigit(next) || next == '{' || next == '$' ||
					a.quote == '"' && strings.HasPrefix(a.body[i+1:], `\$`))
		}
	}
	return readers
}

// escapes gives, for the byte after a backslash in double quotes, the readers
// that decode the pair differently from this package.
var escapes = [256]readerSet{
	'n': bySh, 'r': bySh, '\n': bySh, 't': byNode | bySh,
	'"': byNode, '\\': byNode, '$': byNode | byPython, '`': byCompose | byNode | byPython,
	'a': byCompose | byPython, 'b': byCompose | byPython, 'f': byCompose | byPython, 'v': byCompose | byPython,
	'0': byCompose, '\'': byPython,
}

func escapeReaders(a spelling) (readers readerSet) {
	for i := 0; i < len(a.body) && a.quote == '"'; i++ {
		if a.body[i] == '\\' {
			i++
			readers |= byGodotenv | escapes[a.body[i]]
		}
	}
	return readers
}
