package dockerinspect

import (
	"cmp"
	"fmt"
	"iter"
	"slices"
	"strings"

	"github.com/toolbelt/toolbelt/internal/text"
)

// A Severity says whether a [Finding] makes the project invalid.
type Severity string

// The severities.
const (
	SeverityError   Severity = "error"
	SeverityWarning Severity = "warning"
)

// A Rule names a kind of [Finding].
type Rule string

// The rules.
const (
	RuleSyntax        Rule = "syntax"         // not YAML, a tab as indentation, a bad key or anchor
	RuleDuplicateKey  Rule = "duplicate_key"  // one key twice in a mapping
	RuleUnknownKey    Rule = "unknown_key"    // a key that Compose does not have
	RuleValue         Rule = "value"          // a value that is missing, or of the wrong type or form
	RuleUndefined     Rule = "undefined"      // a service, network, volume, secret, config or model that is not declared
	RuleCycle         Rule = "cycle"          // of depends_on, extends or include
	RuleContainerName Rule = "container_name" // one name for two containers
	RulePort          Rule = "port"           // a bad port, host port 0, or one host port used twice
	RuleVariable      Rule = "variable"       // bad interpolation, or a variable that is not set
	RuleFile          Rule = "file"           // a file that is missing, or is not what it should be
	RuleOutsideRoot   Rule = "outside_root"   // a file outside the root, or a remote one
	RuleLimit         Rule = "limit"          // a project too large to check
	RuleObsolete      Rule = "obsolete"       // a key that Compose no longer wants
	RuleHostAccess    Rule = "host_access"    // privileged, or a mounted Docker socket
	RuleCompose       Rule = "compose"        // any other fault that Compose reports
)

// A Finding is one fault of a Compose project. It shows a value as the file
// writes it, and never what a variable holds.
type Finding struct {
	Severity Severity
	Rule     Rule
	File     string // relative to the root; empty from [LintCompose]
	Line     int    // from 1, or 0 where it is not known
	Column   int    // likewise
	Message  string
}

// String returns "file:line: message", without the parts that are not known.
func (f Finding) String() string {
	place := f.File
	if f.Line > 0 {
		place = strings.TrimPrefix(fmt.Sprintf("%s:%d", place, f.Line), ":")
	}
	if place == "" {
		return f.Message
	}
	return place + ": " + f.Message
}

const maxFindings = 200

// A position is a place in a file. Line and column are 0 where they are not known.
type position struct {
	file         *file
	line, column int
}

// findings collects each finding once, though an anchor may repeat its cause.
type findings struct {
	errors, warnings []Finding
}

func (f *findings) errorf(at position, rule Rule, format string, args ...any) {
	f.add(&f.errors, SeverityError, at, rule, format, args...)
}

func (f *findings) warnf(at position, rule Rule, format string, args ...any) {
	f.add(&f.warnings, SeverityWarning, at, rule, format, args...)
}

func (f *findings) add(list *[]Finding, severity Severity, at position, rule Rule, format string, args ...any) {
	if len(*list) > maxFindings { // one more than is shown proves the overflow
		return
	}
	message := text.OneLine(text.Clip(fmt.Sprintf(format, args...), 1000))
	if finding := (Finding{severity, rule, text.OneLine(at.file.shown), at.line, at.column, message}); !slices.Contains(*list, finding) {
		*list = append(*list, finding)
	}
}

// sorted returns the errors and then the warnings, each by position, and whether there were more.
func (f *findings) sorted() (all []Finding, truncated bool) {
	all = slices.Concat(f.errors, f.warnings)
	slices.SortStableFunc(all, func(a, b Finding) int {
		return cmp.Or(cmp.Compare(a.Severity, b.Severity), cmp.Compare(a.File, b.File), a.Line-b.Line, a.Column-b.Column)
	})
	return all[:min(len(all), maxFindings)], len(all) > maxFindings
}

// A guess prints as "; did you mean …?", or as nothing. It costs nothing until
// it is printed, which most of a thousand typos never are.
type guess struct {
	word  string
	among iter.Seq[string]
}

func (g guess) String() string {
	if g.word == "" || len(g.word) > 64 {
		return ""
	}
	word := strings.ToLower(g.word)
	best, least := "", min(len(word)/3, 2)+1
	for name := range g.among {
		if len(name) > len(word)+least || len(word) > len(name)+least {
			continue
		}
		if d := distance(word, strings.ToLower(name)); d < least || d == least && name < best {
			best, least = name, d
		}
	}
	if best == "" {
		return ""
	}
	return "; did you mean " + text.Quote(best) + "?"
}

// distance counts the slips between a and b: a byte added, dropped or changed, or two swapped.
func distance(a, b string) int {
	older, above, row := make([]int, len(b)+1), make([]int, len(b)+1), make([]int, len(b)+1)
	for j := range row {
		row[j] = j
	}
	for i := range len(a) {
		older, above, row = above, row, older
		row[0] = i + 1
		for j := range len(b) {
			row[j+1] = min(above[j], above[j+1], row[j]) + 1
			if a[i] == b[j] {
				row[j+1] = above[j]
			} else if i > 0 && j > 0 && a[i] == b[j-1] && a[i-1] == b[j] {
				row[j+1] = min(row[j+1], older[j-1]+1)
			}
		}
	}
	return row[len(b)]
}
