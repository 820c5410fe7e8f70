package dotenv

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/toolbelt/toolbelt/internal/fault"
	"github.com/toolbelt/toolbelt/internal/text"
)

// A Var is a key and its value.
type Var struct {
	Key, Value string
}

// SerializeOptions holds the settings of [Serialize].
type SerializeOptions struct {
	// SortKeys writes the keys in byte order. False keeps the order given.
	SortKeys bool
}

// Serialized is .env text, with notes on how it was written.
type Serialized struct {
	// Text ends in a newline, unless it is empty.
	Text string `json:"text"`

	// Count is the number of keys in Text.
	Count int `json:"count"`

	// Skipped has a note for each Var that was left out for its key.
	Skipped []Note `json:"skipped"`

	// Warnings names the readers that will take a value differently, where no
	// spelling suits them all, and the keys that were given twice.
	Warnings []Note `json:"warnings"`
}

// Serialize writes vars as .env text. [Parse] reads every value back the same,
// and so does each [Reader] that no warning names. Of duplicates, the last value
// wins and the first position stays.
func Serialize(vars []Var, opts SerializeOptions) Serialized {
	return new(Workspace).Serialize(vars, opts)
}

// serialized adds the totals of notes, for a tool's message.
type serialized struct {
	Serialized
	clauses string
}

// serialize reuses the memory of vars. It leaves out those whose positions are in
// nested, which ascends: a model gave a list or an object for their values.
func (d dialect) serialize(ctx context.Context, vars []Var, nested []int, opts SerializeOptions, limit int) (serialized, error) {
	skipped, warnings := tally[Note]{limit: limit}, tally[Note]{limit: limit}
	kept := newVarList(vars)
	for i, v := range vars {
		_, isNested := slices.BinarySearch(nested, i)
		switch flaw := d.keyFlaw(v.Key); {
		case flaw != none:
			skipped.add(Note{Message: fmt.Sprintf("entry %d: %s", i+1, flawMessages[flaw])})
		case isNested:
			skipped.add(Note{Key: v.Key, Message: "the value is a list or an object; give a string, a number or a boolean"})
		case kept.put(v):
			warnings.add(Note{Key: v.Key, Message: "the key is given more than once, and the last value is written"})
		}
	}
	if opts.SortKeys {
		slices.SortFunc(kept.vars, func(a, b Var) int { return strings.Compare(a.Key, b.Key) })
	}
	var out strings.Builder
	for _, v := range kept.vars {
		if err := fault.Context(ctx); err != nil {
			return serialized{}, err
		}
		writeVar(&out, v, "\n", &warnings)
	}
	return serialized{
		Serialized{out.String(), len(kept.vars), skipped.list, warnings.list},
		skipped.clause("entry skipped", "entries skipped") + warnings.clause("warning", "warnings"),
	}, nil
}

// A varList holds one Var for each key: the last value, in the first position.
type varList struct {
	vars []Var
	at   map[string]int32
}

// newVarList returns an empty list that fills vars from the start.
func newVarList(vars []Var) varList { return varList{vars[:0], make(map[string]int32, len(vars))} }

func (l *varList) put(v Var) (replaced bool) {
	i, replaced := l.at[v.Key]
	if replaced {
		l.vars[i] = v
	} else {
		l.at[v.Key], l.vars = int32(len(l.vars)), append(l.vars, v)
	}
	return replaced
}

func writeVar(out *strings.Builder, v Var, lineBreak string, warnings *tally[Note]) {
	out.WriteString(v.Key)
	out.WriteByte('=')
	writeValue(out, v, false, warnings)
	out.WriteString(lineBreak)
}

// writeValue writes v's value, and has the lint say who will misread it.
func writeValue(out *strings.Builder, v Var, mustQuote bool, warnings *tally[Note]) {
	if !mustQuote && bareBytes.holds(v.Value) {
		out.WriteString(v.Value)
		return
	}
	spelling := spell(v.Value, mustQuote)
	out.WriteString(spelling)
	if readers := misreaders("K=" + spelling); readers != 0 {
		warnings.add(Note{Key: v.Key, Message: "no spelling of this value suits every reader; it is read differently by " + text.Join(readers.list())})
	}
}

// bareBytes mean only themselves to every reader.
var bareBytes = alphanumericAnd("_./:@+,=%-")

// spell returns the spelling of an awkward value that most readers take alike.
func spell(value string, mustQuote bool) string {
	// A closing quote after a last line of "KEY=" could be taken for an opening one.
	oneLine := strings.Contains(value, "\n") && endsInHead(value)
	finalBackslash := strings.HasSuffix(value, `\`)
	switch {
	case !oneLine && !finalBackslash && !strings.ContainsAny(value, "'\r"):
		return "'" + value + "'"
	case finalBackslash && !mustQuote && !strings.ContainsFunc(value, needsQuotes):
		return value // godotenv takes any quote after a backslash for an escaped one
	}
	out := append(make([]byte, 0, len(value)+8), '"')
	for i := range len(value) {
		switch b := value[i]; {
		case b == '\r':
			out = append(out, `\r`...)
		case b == '\n' && oneLine:
			out = append(out, `\n`...)
		case b == '\\' || b == '"' || b == '`' || b == '$' && i+1 < len(value) && shellExpands[value[i+1]]:
			out = append(out, '\\', b)
		default:
			out = append(out, b)
		}
	}
	return string(append(out, '"'))
}

// needsQuotes keeps a value such as "a; reboot \" from running in a shell.
func needsQuotes(r rune) bool {
	if r >= utf8.RuneSelf {
		return !unicode.IsLetter(r)
	}
	return r != '\\' && !bareBytes[r]
}
