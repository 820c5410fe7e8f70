package gitflow

import (
	"strconv"
	"strings"
	"time"

	"github.com/toolbelt/toolbelt/gitflow/internal/git"
	"github.com/toolbelt/toolbelt/internal/text"
)

// A Commit is one entry of a log. What the log's format leaves out is empty.
type Commit struct {
	Hash      string    `json:"hash"` // as long as the log gives it
	ShortHash string    `json:"shortHash"`
	Author    string    `json:"author"`
	Email     string    `json:"email"`
	Date      time.Time `json:"date,omitzero"` // the author's, in the commit's own offset
	Age       string    `json:"age"`           // such as "3 days ago"
	Subject   string    `json:"subject"`       // the first paragraph on one line, prefix included

	// The rest follows Conventional Commits. Type is in lower case.
	Type         string `json:"type"`
	Scope        string `json:"scope"`
	Breaking     bool   `json:"breaking"`
	BreakingNote string `json:"breakingNote,omitzero"` // the text of the BREAKING CHANGE footer
}

func (c *Commit) setHash(hash string) {
	c.Hash = hash
	if c.ShortHash == "" {
		if c.ShortHash = hash; len(hash) >= 40 {
			c.ShortHash = hash[:7]
		}
	}
}

// setMessage reads the lines of a commit message.
func (c *Commit) setMessage(lines []string) {
	for len(lines) > 0 && isBlank(lines[0]) {
		lines = lines[1:]
	}
	end := 0
	for ; end < len(lines) && !isBlank(lines[end]); end++ {
		lines[end] = strings.TrimRight(lines[end], " \t\r")
	}
	c.Subject = git.MaskCredentials(strings.Join(lines[:end], " "))
	c.Type, c.Scope, _, c.Breaking = parseConventional(c.Subject)

	var note []string
	inFooter := false
	for _, line := range lines {
		if strings.HasPrefix(line, "BREAKING") && hasAnyPrefix(line, "BREAKING CHANGE:", "BREAKING-CHANGE:") {
			c.Breaking, inFooter, line = true, true, line[len("BREAKING CHANGE:"):]
		} else if inFooter && isTrailer(line) {
			inFooter = false
		}
		if inFooter && !isBlank(line) {
			note = append(note, strings.TrimSpace(line))
		}
	}
	c.BreakingNote = git.MaskCredentials(strings.Join(note, " "))
}

// isTrailer reports whether line starts another footer, such as "Refs: #12" or "Closes #7".
func isTrailer(line string) bool {
	token, value, _ := strings.Cut(line, " ")
	return value != "" && (strings.HasSuffix(token, ":") || value[0] == '#') || strings.HasPrefix(line, "(cherry picked from ")
}

// parseConventional reads "type(scope)!: description". Of any other subject, all is
// description.
func parseConventional(subject string) (typ, scope, description string, breaking bool) {
	end := 0
	for end < len(subject) && (subject[end]|0x20-'a' < 26 || end > 0 && subject[end]-'0' < 10) {
		end++
	}
	rest := subject[end:]
	if inner, ok := strings.CutPrefix(rest, "("); ok {
		scope, rest, _ = strings.Cut(inner, ")")
	}
	rest, breaking = strings.CutPrefix(rest, "!")
	description, ok := strings.CutPrefix(rest, ": ")
	if !ok || end == 0 {
		return "", "", subject, false
	}
	return strings.ToLower(subject[:end]), scope, description, breaking
}

// dateLayouts are those of git's --date: default, iso-strict, iso, rfc, short, and the
// local forms, which have no offset and are read as UTC.
var dateLayouts = []string{
	"Mon Jan 2 15:04:05 2006 -0700", time.RFC3339, "2006-01-02 15:04:05 -0700", "Mon, 2 Jan 2006 15:04:05 -0700",
	time.DateOnly, "Mon Jan 2 15:04:05 2006", time.DateTime,
}

// A dateReader tries first the layout that fitted last, since a log keeps to one.
type dateReader struct{ layout int }

// read sets c's date, or for a relative one its age. It reports whether s is either.
func (d *dateReader) read(c *Commit, s string) bool {
	if strings.HasSuffix(s, " ago") && s[0]-'0' < 10 {
		c.Age = s
		return true
	}
	if seconds, offset, _ := strings.Cut(s, " "); len(seconds) >= 9 && len(seconds) <= 11 && seconds[4] != '-' { // unix or raw
		n, err := strconv.ParseUint(seconds, 10, 64)
		zone, _ := time.ParseInLocation("-0700", offset, time.UTC)
		return err == nil && c.setDate(time.Unix(int64(n), 0).In(zone.Location()))
	}
	for range dateLayouts {
		if t, err := time.ParseInLocation(dateLayouts[d.layout], s, time.UTC); err == nil {
			return c.setDate(t)
		}
		d.layout = (d.layout + 1) % len(dateLayouts)
	}
	return false
}

// setDate refuses an offset that RFC 3339 cannot write.
func (c *Commit) setDate(t time.Time) bool {
	const day = 24 * 60 * 60
	if _, offset := t.Zone(); offset <= -day || offset >= day {
		return false
	}
	c.Date = t
	return true
}

// age says how long before now then was, in its largest whole unit.
func age(then, now time.Time) string {
	const day = 24 * time.Hour
	elapsed := now.Sub(then)
	for _, unit := range []struct {
		one, many string
		length    time.Duration
	}{
		{"year ago", "years ago", 365 * day}, {"month ago", "months ago", 30 * day}, {"week ago", "weeks ago", 7 * day},
		{"day ago", "days ago", day}, {"hour ago", "hours ago", time.Hour}, {"minute ago", "minutes ago", time.Minute},
	} {
		if elapsed >= unit.length {
			return text.Count(int(elapsed/unit.length), unit.one, unit.many)
		}
	}
	if elapsed < -time.Minute {
		return "in the future"
	}
	return "just now"
}
