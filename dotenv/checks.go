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

	"github.com/toolbelt/toolbelt/internal/fault"
	"github.com/toolbelt/toolbelt/internal/text"
)

// A Check is one test of one key's value.
type Check struct {
	Key  string    `json:"key"`
	Kind CheckKind `json:"check"`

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
	CheckURI      CheckKind = "uri"      // any scheme, with a host
	CheckEmail    CheckKind = "email"    // an address alone, with a dot in its domain
	CheckCSV      CheckKind = "csv"      // items between commas, none of them blank
	CheckPattern  CheckKind = "pattern"  // matches Check.Pattern
)

var checkKinds = []CheckKind{
	CheckNonempty, CheckInteger, CheckNumber, CheckBoolean, CheckPort,
	CheckURL, CheckURI, CheckEmail, CheckCSV, CheckPattern,
}

// runChecks returns a note for each check that fails. valueAt gives the value to
// test for a key's index, or false if that is too large to work out.
func (d *Document) runChecks(
	ctx context.Context, checks []Check, valueAt func(i int) (string, bool), limit int,
) (tally[Note], error) {
	notes := tally[Note]{limit: limit}
	for n, check := range checks {
		if check.Key == "" || !slices.Contains(checkKinds, check.Kind) {
			return notes, errInvalid("check %d needs a key, and a check that is one of %s", n+1, text.Join(checkKinds))
		}
		i := d.parsed.Index(check.Key)
		if i < 0 {
			continue
		}
		passed := false
		failure := "the value is not checked, because its references expand past the size limit"
		value, known := valueAt(i)
		if known {
			passed, failure = check.test(ctx, value)
		}
		if !passed {
			notes.add(Note{Line: d.parsed.Line(i), Key: check.Key, Message: failure})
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
		decimal := strings.Trim(value, "0123456789+-.eE") == ""
		return err == nil && decimal, "the value is not a finite decimal number"
	case CheckBoolean:
		return isBoolean(value), "the value is not a boolean: true, false, 1, 0, yes, no, on or off"
	case CheckPort:
		return isPort(value), "the value is not a port from 1 to 65535"
	case CheckURL:
		return isURL(value), "the value is not an http or https URL with a host; for another scheme, check uri"
	case CheckURI:
		return isURI(value), "the value is not a URI with a scheme and a host, such as postgres://db/shop"
	case CheckEmail:
		return isEmail(value), "the value is not an email address"
	case CheckCSV:
		return isCSV(value), "the value is not a csv list without empty items"
	}
	return matches(ctx, c.Pattern, value)
}

func isBoolean(s string) bool { return slices.Contains(booleans, strings.ToLower(s)) }

func isPort(s string) bool {
	n, err := strconv.ParseUint(s, 10, 16)
	return err == nil && n > 0
}

func isURL(s string) bool {
	u, err := url.Parse(s)
	return err == nil && (u.Scheme == "http" || u.Scheme == "https") && hasHost(u) && !hasSpace(s)
}

// uriParts takes a connection string apart, since url.Parse refuses the list of
// hosts of a cluster, as in mongodb://a:1,b:2/shop.
var uriParts = regexp.MustCompile(`^((?:jdbc:)?[^:/?#]+://(?:[^/?#]*@)?)([^/?#]*)(.*)$`)

func isURI(s string) bool {
	parts := uriParts.FindStringSubmatch(s)
	if parts == nil || hasSpace(s) {
		return false
	}
	start, hosts, rest := strings.TrimPrefix(parts[1], "jdbc:"), parts[2], parts[3]
	for host := range strings.SplitSeq(hosts, ",") {
		u, err := url.Parse(start + host + rest)
		if err != nil || !hasHost(u) {
			return false
		}
		start, rest = "scheme://", "" // they need reading only once
	}
	return true
}

func hasHost(u *url.URL) bool { return u.Hostname() != "" && (u.Port() == "" || isPort(u.Port())) }

func hasSpace(s string) bool { return strings.ContainsFunc(s, unicode.IsSpace) }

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
