// Package valuecheck says whether a value is of a kind, such as a port or a URL. The
// errors of the parsers that it uses quote the value, and are dropped. It is pure.
package valuecheck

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
)

var (
	integerSyntax = regexp.MustCompile(`^[+-]?[0-9]+$`)
	booleans      = []string{"true", "false", "1", "0", "yes", "no", "on", "off"}
)

// IsInteger takes decimal digits, with an optional sign.
func IsInteger(s string) bool { return integerSyntax.MatchString(s) }

// IsNumber takes a finite decimal number, with an optional exponent.
func IsNumber(s string) bool {
	_, err := strconv.ParseFloat(s, 64)
	return err == nil && strings.Trim(s, "0123456789+-.eE") == ""
}

// IsBoolean takes true, false, 1, 0, yes, no, on and off, in any case.
func IsBoolean(s string) bool { return slices.Contains(booleans, strings.ToLower(s)) }

// IsPort takes 1 to 65535.
func IsPort(s string) bool {
	n, err := strconv.ParseUint(s, 10, 16)
	return err == nil && n > 0
}

// IsURL takes http and https, with a host.
func IsURL(s string) bool {
	u, err := url.Parse(s)
	return err == nil && (u.Scheme == "http" || u.Scheme == "https") && hasHost(u) && !hasSpace(s)
}

// uriParts takes a connection string apart, since url.Parse refuses the list of
// hosts of a cluster, as in mongodb://a:1,b:2/shop.
var uriParts = regexp.MustCompile(`^((?:jdbc:)?[^:/?#]+://(?:[^/?#]*@)?)([^/?#]*)(.*)$`)

// IsURI takes any scheme, with a host or a list of hosts.
func IsURI(s string) bool {
	parts := uriParts.FindStringSubmatch(s)
	if parts == nil || hasSpace(s) {
		return false
	}
	start := strings.TrimPrefix(parts[1], "jdbc:")
	rest := parts[3]
	for host := range strings.SplitSeq(parts[2], ",") {
		u, err := url.Parse(start + host + rest)
		if err != nil || !hasHost(u) {
			return false
		}
		// What stands round the hosts needs reading only once.
		start = "scheme://"
		rest = ""
	}
	return true
}

func hasHost(u *url.URL) bool { return u.Hostname() != "" && (u.Port() == "" || IsPort(u.Port())) }

func hasSpace(s string) bool { return strings.ContainsFunc(s, unicode.IsSpace) }

// IsEmail takes an address alone, with a dot in its domain.
func IsEmail(s string) bool {
	address, err := mail.ParseAddress(s)
	return err == nil && address.Address == s && strings.Contains(s[strings.LastIndexByte(s, '@'):], ".")
}

// IsCSV takes items between commas, none of them blank.
func IsCSV(s string) bool {
	for item := range strings.SplitSeq(s, ",") {
		if strings.TrimSpace(item) == "" {
			return false
		}
	}
	return true
}

// maxPattern bounds the time and memory of compiling, which cannot be canceled.
const maxPattern = 4096

// Match reports whether value matches an RE2 pattern, and what to say if it does not.
func Match(ctx context.Context, pattern, value string) (passed bool, failure string) {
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
