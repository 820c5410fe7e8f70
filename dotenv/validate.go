package dotenv

import (
	"context"
	"errors"
	"io"
	"net/mail"
	"net/url"
	"regexp"
	"regexp/syntax"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/toolbelt/toolbelt"
	"github.com/toolbelt/toolbelt/internal/fault"
	"github.com/toolbelt/toolbelt/internal/text"
)

// A Schema declares the keys that a Document may hold, and what their values
// must be.
type Schema struct {
	// Required keys must be set, if only to an empty value.
	Required []string `json:"required,omitzero" jsonschema:"Keys that must be set."`

	// Optional keys may be set.
	Optional []string `json:"optional,omitzero" jsonschema:"Keys that may be set."`

	// Checks test values. A check declares its key, and is skipped if the key is
	// not set.
	Checks []Check `json:"checks,omitzero" jsonschema:"Tests of values. Each declares its key, and is skipped if the key is not set."`
}

// A Check is one test of one key's value.
type Check struct {
	Key  string    `json:"key" jsonschema:"The key to test."`
	Kind CheckKind `json:"check" jsonschema:"What the value must be."`

	// Pattern is the RE2 expression for CheckPattern. It is not anchored.
	Pattern string `json:"pattern,omitzero" jsonschema:"For check pattern only: unanchored RE2, at most 4096 bytes."`
}

// A CheckKind is what a value must be.
type CheckKind string

// The kinds of check.
const (
	CheckNonempty CheckKind = "nonempty" // anything but the empty string
	CheckInteger  CheckKind = "integer"  // decimal digits, with an optional sign
	CheckNumber   CheckKind = "number"   // finite and decimal, with an optional exponent
	CheckBoolean  CheckKind = "boolean"  // true, false, 1, 0, yes, no, on or off, in any case
	CheckPort     CheckKind = "port"     // 1 to 65535
	CheckURL      CheckKind = "url"      // http or https, with a host
	CheckEmail    CheckKind = "email"    // an address alone, with a dot in its domain
	CheckCSV      CheckKind = "csv"      // items between commas, none of them blank
	CheckPattern  CheckKind = "pattern"  // matches Check.Pattern
)

var checkKinds = []CheckKind{
	CheckNonempty, CheckInteger, CheckNumber, CheckBoolean, CheckPort, CheckURL, CheckEmail, CheckCSV, CheckPattern,
}

// A Validation is how a Document stands against a Schema.
type Validation struct {
	// Valid means that Missing, Extra and Errors are all empty.
	Valid bool `json:"valid"`

	// Count is the number of keys in the Document.
	Count int `json:"count"`

	// Missing keys are required and not set. Extra keys are set and not
	// declared. Both are sorted.
	Missing []string `json:"missing"`
	Extra   []string `json:"extra"`

	// Errors holds the failed checks, and then the unreadable lines.
	Errors []Note `json:"errors"`
}

// Validate holds the Document to schema. A pattern that does not compile is one
// of the Validation's Errors. The error is [toolbelt.ErrInvalidArguments], for a
// check with no key or of an unknown kind.
func (d *Document) Validate(schema Schema) (Validation, error) {
	v, _, err := d.validate(background, schema, unlimited)
	return v, err
}

func (d *Document) validate(ctx context.Context, schema Schema, limit int) (Validation, tally[Note], error) {
	notes, err := d.check(ctx, schema.Checks, limit)
	if err != nil {
		return Validation{}, notes, err
	}
	notes.list = append(notes.list, d.invalid(limit-len(notes.list)).list...)
	notes.total += d.flaws
	v := Validation{Count: d.Len(), Errors: notes.list}
	v.Missing, v.Extra = d.compareKeys(schema)
	v.Valid = len(v.Missing)+len(v.Extra)+notes.total == 0
	return v, notes, nil
}

func (d *Document) compareKeys(schema Schema) (missing, extra []string) {
	declared := make([]bool, d.Len())
	declare := func(key string) (found bool) {
		i := d.index(key)
		if i >= 0 {
			declared[i] = true
		}
		return i >= 0
	}
	for _, key := range schema.Required {
		if !declare(key) && key != "" {
			missing = append(missing, key)
		}
	}
	for _, key := range schema.Optional {
		declare(key)
	}
	for _, check := range schema.Checks {
		declare(check.Key)
	}
	slices.Sort(missing)
	return slices.Compact(missing), d.keysWhere(func(i int) bool { return !declared[i] })
}

// check returns a note for each check that fails.
func (d *Document) check(ctx context.Context, checks []Check, limit int) (tally[Note], error) {
	notes := tally[Note]{limit: limit}
	for i, check := range checks {
		if check.Key == "" || !slices.Contains(checkKinds, check.Kind) {
			return notes, fault.New(toolbelt.ErrInvalidArguments, "check %d needs a key, and a check that is one of %s", i+1, text.Join(checkKinds))
		}
		if value, ok := d.Lookup(check.Key); ok {
			if passed, failure := check.test(ctx, value); !passed {
				notes.add(Note{d.Line(check.Key), check.Key, failure})
			}
		}
		if err := fault.Context(ctx); err != nil {
			return notes, err
		}
	}
	return notes, nil
}

var (
	integerSyntax = regexp.MustCompile(`^[+-]?[0-9]+$`)
	booleans      = []string{"true", "false", "1", "0", "yes", "no", "on", "off"}
)

// test reports whether value passes, and what to say if it does not. The errors
// of the parsers used here quote the value, and are dropped.
func (c Check) test(ctx context.Context, value string) (passed bool, failure string) {
	switch c.Kind {
	case CheckNonempty:
		return value != "", "the value is empty"
	case CheckInteger:
		return integerSyntax.MatchString(value), "the value is not an integer"
	case CheckNumber:
		_, err := strconv.ParseFloat(value, 64)
		return err == nil && strings.Trim(value, "0123456789+-.eE") == "", "the value is not a finite decimal number"
	case CheckBoolean:
		return slices.Contains(booleans, strings.ToLower(value)), "the value is not a boolean: true, false, 1, 0, yes, no, on or off"
	case CheckPort:
		return isPort(value), "the value is not a port from 1 to 65535"
	case CheckURL:
		return isURL(value), "the value is not an http or https URL with a host"
	case CheckEmail:
		return isEmail(value), "the value is not an email address"
	case CheckCSV:
		return isCSV(value), "the value is not a csv list without empty items"
	}
	return matches(ctx, c.Pattern, value)
}

func isPort(s string) bool {
	n, err := strconv.ParseUint(s, 10, 16)
	return err == nil && n > 0
}

func isURL(s string) bool {
	u, err := url.Parse(s)
	return err == nil && (u.Scheme == "http" || u.Scheme == "https") && u.Hostname() != "" &&
		(u.Port() == "" || isPort(u.Port())) && !strings.ContainsFunc(s, unicode.IsSpace)
}

func isEmail(s string) bool {
	address, err := mail.ParseAddress(s)
	return err == nil && address.Address == s && strings.Contains(s[strings.LastIndexByte(s, '@'):], ".")
}

func isCSV(s string) bool {
	for item := range strings.SplitSeq(s, ",") {
		if strings.TrimSpace(item) == "" {
			return false
		}
	}
	return true
}

// maxPattern bounds the time and memory of compiling, which cannot be canceled.
const maxPattern = 4096

func matches(ctx context.Context, pattern, value string) (passed bool, failure string) {
	switch {
	case pattern == "":
		return false, "the pattern is empty; give an RE2 expression"
	case len(pattern) > maxPattern:
		return false, "the pattern is over the limit of 4096 bytes"
	}
	re, err := regexp.Compile(pattern)
	if err != nil {
		failure = "the pattern is not valid RE2"
		// The error's own text quotes the pattern, which may spell a value out.
		if bad, ok := errors.AsType[*syntax.Error](err); ok {
			failure += ": " + bad.Code.String()
		}
		return false, failure
	}
	return re.MatchReader(cancelable{ctx, strings.NewReader(value)}), "the value does not match the pattern"
}

// cancelable ends a match with its context. A large pattern on a large value can
// take minutes.
type cancelable struct {
	ctx   context.Context
	runes io.RuneReader
}

func (c cancelable) ReadRune() (rune, int, error) {
	if err := c.ctx.Err(); err != nil {
		return 0, 0, err
	}
	return c.runes.ReadRune()
}
