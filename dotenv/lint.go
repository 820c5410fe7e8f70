package dotenv

import (
	"context"
	"strings"

	"github.com/joho/godotenv"

	"github.com/toolbelt/toolbelt/internal/fault"
)

// A Reader is another program that reads .env files.
type Reader string

// The readers that the lint knows.
const (
	ReaderGodotenv Reader = "godotenv" // github.com/joho/godotenv v1.5.1
	ReaderCompose  Reader = "compose"  // Docker Compose
	ReaderNode     Reader = "node"     // Node's dotenv package
	ReaderPython   Reader = "python"   // python-dotenv
	ReaderSh       Reader = "sh"       // a POSIX shell's "." command
)

// A readerSet has one bit for each Reader.
type readerSet uint8

const (
	byGodotenv readerSet = 1 << iota
	byCompose
	byNode
	byPython
	bySh
	byAll = byGodotenv | byCompose | byNode | byPython | bySh
)

func (set readerSet) list() []Reader {
	var readers []Reader
	for i, reader := range [...]Reader{ReaderGodotenv, ReaderCompose, ReaderNode, ReaderPython, ReaderSh} {
		if set&(1<<i) != 0 {
			readers = append(readers, reader)
		}
	}
	return readers
}

// when returns set if condition holds, and else no reader.
func (set readerSet) when(condition bool) readerSet {
	if condition {
		return set
	}
	return 0
}

// A Finding says that some readers take a line differently from this package.
// It never holds a value.
type Finding struct {
	// Line counts from 1. Key is empty where the line sets none.
	Line int    `json:"line"`
	Key  string `json:"key"`

	// Rule names the cause, for programs.
	Rule Rule `json:"rule"`

	// Readers is empty for a duplicate key, on which all agree.
	Readers []Reader `json:"readers"`

	// Message gives the cause, and how to write the line so that all agree.
	Message string `json:"message"`
}

// Lint returns what keeps the text from reading alike everywhere, in line order.
// Text with no finding is portable. A kind of line end is reported once.
//
// What godotenv makes of an assignment is found by running it. The other readers
// are described by rules.
func (d *Document) Lint() []Finding {
	findings := tally[Finding]{limit: unlimited}
	_ = d.lint(background, &findings) // only a context ends it
	return findings.list
}

func (d *Document) lint(ctx context.Context, findings *tally[Finding]) error {
	s, repeats := d.scanner(), d.repeats()
	report := func(rule Rule, readers readerSet, message string) {
		f := Finding{Line: max(s.line, 1), Rule: rule, Readers: readers.list(), Message: message}
		if s.assigns {
			f.Key = s.key()
		}
		findings.add(f)
	}
	if strings.HasPrefix(d.src, bom) {
		report(RuleBOM, byGodotenv|bySh, "a byte order mark is read as part of the first line; save the file as UTF-8 without one")
	}
	var sawCRLF, sawCR bool
	for s.scan() && ctx.Err() == nil {
		switch lineBreak := d.src[s.end:s.next]; {
		case lineBreak == "\r\n" && s.assigns && !sawCRLF:
			sawCRLF = true
			report(RuleLineEnd, bySh, "this line and any like it end in CRLF, and the CR joins the value; save the file with LF line ends")
		case lineBreak == "\r" && !sawCR:
			sawCR = true
			report(RuleLineEnd, byCompose|bySh, "this line and any like it end in a lone CR, which is not seen as a line end; save the file with LF line ends")
		}
		if s.flaw != none {
			report(RuleUnreadable, s.flawReaders(), "this line is skipped here, while others fail on it, store it or run it: "+flawMessages[s.flaw])
			if s.assigns {
				repeats(s.key())
			}
			continue
		}
		if s.assigns {
			s.spelling().lint(report)
			if repeats(s.key()) {
				report(RuleDuplicate, 0, duplicateMessage)
			}
		}
	}
	return fault.Context(ctx)
}

// flawReaders returns those that do more than skip this unreadable line.
func (s *scanner) flawReaders() readerSet {
	switch s.flaw {
	case noEquals, emptyKey, oddKey: // Python takes any run without a blank for a key
		name, _, _ := strings.Cut(s.src[s.keyAt:s.end], "=")
		name = strings.TrimSpace(name)
		return byGodotenv | byCompose | bySh | byPython.when(name != "" && !strings.ContainsAny(name, " \t"))
	case bareKey:
		return byAll &^ byNode
	case afterQuote: // and \' for a quote within single ones
		return byAll &^ byPython.when(!escaped(s.src, nextQuote(s.src, s.from)))
	case colon:
		return byAll &^ byPython
	}
	return byAll
}

// misreaders returns the readers that take one assignment differently.
func misreaders(assignment string) (all readerSet) {
	s := dialect{}.scanner(assignment)
	if s.scan(); s.assigns {
		s.spelling().lint(func(_ Rule, readers readerSet, _ string) { all |= readers })
	}
	return all
}

// lint reports the rules that the assignment breaks. A rule only suspects
// godotenv; the run decides.
func (a spelling) lint(report func(Rule, readerSet, string)) {
	differs, explained := a.godotenvDiffers(), false
	for _, rule := range rules {
		readers := rule.readers(a) &^ byGodotenv.when(!differs)
		if readers != 0 {
			report(rule.name, readers, rule.message)
			explained = explained || readers&byGodotenv != 0
		}
	}
	if differs && !explained {
		report(RuleOther, byGodotenv, "the value is read differently, or not at all; put it in single quotes")
	}
}

// godotenvDiffers runs godotenv on the one assignment. Given a whole file, it
// would double its memory on each A=$A$A and recurse on each comment. Its error
// is dropped, because it quotes the text.
func (a spelling) godotenvDiffers() (differs bool) {
	// It is quadratic on lone CRs, and slow on long values and on each "$".
	if len(a.text) > 64<<10 || strings.Contains(a.text, "\r") || strings.Count(a.text, "$") > 32 {
		return false
	}
	// The importer's go.mod may select a later release, one of which panics.
	defer func() { differs = recover() != nil || differs }()
	values, err := godotenv.Unmarshal(a.text)
	value, ok := values[a.key]
	return err != nil || !ok || value != a.value
}
