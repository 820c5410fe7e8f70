package pasted

import (
	"strconv"
	"strings"
	"time"

	"github.com/toolbelt/toolbelt/gitflow/internal/release"
)

// dateLayouts are those of git's --date. One with no offset is read as UTC.
var dateLayouts = []string{
	"Mon Jan 2 15:04:05 2006 -0700",  // default
	time.RFC3339,                     // iso-strict
	"2006-01-02 15:04:05 -0700",      // iso
	"Mon, 2 Jan 2006 15:04:05 -0700", // rfc
	time.DateOnly,                    // short
	"Mon Jan 2 15:04:05 2006",        // local
	time.DateTime,
}

// A dateReader tries first the layout that fitted last, since a log keeps to one.
type dateReader struct{ layout int }

// read sets c's date, or for a relative one its age. It reports whether s is either.
func (d *dateReader) read(c *release.Commit, s string) bool {
	if strings.HasSuffix(s, " ago") && '0' <= s[0] && s[0] <= '9' {
		c.Age = s
		return true
	}
	if t, ok := parseUnixDate(s); ok {
		return c.SetDate(t)
	}
	for range dateLayouts {
		t, err := time.ParseInLocation(dateLayouts[d.layout], s, time.UTC)
		if err == nil {
			return c.SetDate(t)
		}
		d.layout = (d.layout + 1) % len(dateLayouts)
	}
	return false
}

// parseUnixDate reads --date=unix, and --date=raw, which adds an offset.
func parseUnixDate(s string) (time.Time, bool) {
	const fewestDigits, mostDigits = 9, 11
	digits, offset, _ := strings.Cut(s, " ")
	if len(digits) < fewestDigits || len(digits) > mostDigits || strings.ContainsAny(digits, "+-") {
		return time.Time{}, false
	}
	seconds, err := strconv.ParseInt(digits, 10, 64)
	if err != nil {
		return time.Time{}, false
	}
	zone := time.UTC
	if inZone, err := time.ParseInLocation("-0700", offset, time.UTC); err == nil {
		zone = inZone.Location()
	}
	return time.Unix(seconds, 0).In(zone), true
}

func isDate(s string) bool {
	var reader dateReader
	return reader.read(&release.Commit{}, s)
}
