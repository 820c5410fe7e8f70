package gitflow

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/toolbelt/toolbelt/internal/text"
)

// A Style is a way to write a changelog.
type Style string

// The styles. In the first two, no commit's text can become markup, HTML or a link.
const (
	StyleMarkdown Style = "markdown" // a list
	StyleTable    Style = "table"    // a Markdown table
	StylePlain    Style = "plain"    // a line of text for each commit
	StyleJSONL    Style = "jsonl"    // a line of JSON for each commit, with no headings
)

// A Grouping is a way to part a changelog into sections.
type Grouping string

// The groupings.
const (
	GroupNone   Grouping = "none"   // no sections
	GroupType   Grouping = "type"   // by Conventional Commits type, with breaking changes first
	GroupAuthor Grouping = "author" // by the author's name
	GroupDay    Grouping = "day"    // by the day in the commit's own offset
)

var (
	styles    = []Style{StyleMarkdown, StyleTable, StylePlain, StyleJSONL}
	groupings = []Grouping{GroupNone, GroupType, GroupAuthor, GroupDay}
)

// ChangelogOptions says how to write a changelog. The zero value lists every commit
// in Markdown.
type ChangelogOptions struct {
	Style   Style     // empty means StyleMarkdown
	GroupBy Grouping  // empty means GroupNone
	Limit   int       // the most commits to write; zero means all
	Now     time.Time // dates the ages; zero leaves them as they are
}

// A Changelog is commits written up for people.
type Changelog struct {
	Commits   []Commit  `json:"commits"`
	Count     int       `json:"count"`    // the commits found
	Returned  int       `json:"returned"` // the commits in Rendered
	Truncated bool      `json:"truncated"`
	Authors   []string  `json:"authors"` // of the commits in Rendered, as they first appear
	Sections  []Section `json:"sections"`
	Rendered  string    `json:"rendered"` // ready to paste into release notes
}

// A Section is one group of a [Changelog]. Each commit is in exactly one.
type Section struct {
	Label   string   `json:"label"`
	Count   int      `json:"count"`
	Entries []string `json:"entries"` // short hashes
}

// RenderChangelog writes the first opts.Limit of commits. Within a section they keep
// their order.
func RenderChangelog(commits []Commit, opts ChangelogOptions) (Changelog, error) {
	if err := opts.validate(); err != nil {
		return Changelog{}, err
	}
	return render(commits[:min(cmp.Or(opts.Limit, len(commits)), len(commits))], len(commits), opts), nil
}

func (o ChangelogOptions) validate() error {
	switch {
	case o.Style != "" && !slices.Contains(styles, o.Style):
		return invalid("style must be one of %s", text.Join(styles))
	case o.GroupBy != "" && !slices.Contains(groupings, o.GroupBy):
		return invalid("groupBy must be one of %s", text.Join(groupings))
	case o.Limit < 0:
		return invalid("limit cannot be negative; give 0 for the default")
	}
	return nil
}

// render writes page, which is some of count commits.
func render(page []Commit, count int, opts ChangelogOptions) Changelog {
	log := Changelog{Commits: slices.Clone(page), Count: count, Returned: len(page), Truncated: len(page) < count}
	seen := map[string]bool{"": true}
	for i := range log.Commits {
		c := &log.Commits[i]
		if !c.Date.IsZero() && !opts.Now.IsZero() {
			c.Age = age(c.Date, opts.Now)
		}
		if !seen[c.Author] {
			log.Authors, seen[c.Author] = append(log.Authors, c.Author), true
		}
	}
	w := changelogWriter{ChangelogOptions: opts}
	for _, g := range group(log.Commits, opts.GroupBy) {
		section := Section{Label: g.label, Count: len(g.commits)}
		w.heading(g.label)
		for _, c := range g.commits {
			section.Entries = append(section.Entries, c.ShortHash)
			w.entry(c, g.label)
		}
		if g.label != "" {
			log.Sections = append(log.Sections, section)
		}
	}
	log.Rendered = w.String()
	return log
}

const (
	breakingLabel = "BREAKING CHANGES"
	otherLabel    = "Other changes"
)

// typeSections is in the order of a changelog.
var typeSections = []struct{ typ, label string }{
	{"", breakingLabel}, {"feat", "Features"}, {"fix", "Bug fixes"}, {"perf", "Performance"}, {"revert", "Reverts"},
	{"refactor", "Refactoring"}, {"docs", "Documentation"}, {"test", "Tests"}, {"build", "Build"},
	{"ci", "Continuous integration"}, {"style", "Style"}, {"chore", "Chores"}, {"", otherLabel},
}

func (g Grouping) label(c *Commit) string {
	switch {
	case g == GroupAuthor:
		return cmp.Or(c.Author, c.Email, "Unknown author")
	case g == GroupDay:
		return cmp.Or(c.day(), "Unknown date")
	case g != GroupType:
		return ""
	case c.Breaking:
		return breakingLabel
	}
	for _, s := range typeSections {
		if s.typ == c.Type && s.typ != "" {
			return s.label
		}
	}
	return otherLabel
}

func (c *Commit) day() string {
	if c.Date.IsZero() {
		return ""
	}
	return c.Date.Format(time.DateOnly)
}

type commitGroup struct {
	label   string
	commits []*Commit
}

func group(commits []Commit, by Grouping) (groups []commitGroup) {
	index := map[string]int{}
	if by == GroupType {
		for i, s := range typeSections {
			groups, index[s.label] = append(groups, commitGroup{label: s.label}), i
		}
	}
	for i := range commits {
		label := by.label(&commits[i])
		if _, known := index[label]; !known {
			groups, index[label] = append(groups, commitGroup{label: label}), len(groups)
		}
		g := &groups[index[label]]
		g.commits = append(g.commits, &commits[i])
	}
	return slices.DeleteFunc(groups, func(g commitGroup) bool { return len(g.commits) == 0 })
}

type changelogWriter struct {
	strings.Builder
	ChangelogOptions
}

func (w *changelogWriter) write(parts ...string) {
	for _, part := range parts {
		w.WriteString(part)
	}
}

func (w *changelogWriter) heading(label string) {
	if label != "" && w.Style != StyleJSONL {
		if w.Len() > 0 {
			w.write("\n")
		}
		if w.Style == StylePlain {
			w.write(text.OneLine(label), "\n")
		} else {
			w.write("## ", escapeMarkdown(label), "\n\n")
		}
	}
	if w.Style == StyleTable {
		w.write("| Commit | Date | Author | Subject |\n| --- | --- | --- | --- |\n")
	}
}

func (w *changelogWriter) entry(c *Commit, label string) {
	subject, note := cmp.Or(c.Subject, "(no message)"), c.BreakingNote
	if note != "" && (w.GroupBy != GroupType || label != breakingLabel) {
		note = "BREAKING CHANGE: " + note
	}
	switch w.Style {
	case StyleJSONL:
		line, _ := json.Marshal(c, jsontext.AllowInvalidUTF8(true)) // only a date that no parser here returns can fail
		w.write(string(line), "\n")
	case StylePlain:
		w.write(text.OneLine(strings.TrimSpace(c.ShortHash+" "+subject)), "\n")
		if note != "" {
			w.write("    ", text.OneLine(note), "\n")
		}
	case StyleTable:
		if note != "" {
			subject += " (" + note + ")"
		}
		w.write("| ", escapeMarkdown(c.ShortHash), " | ", c.day(), " | ", escapeMarkdown(c.Author), " | ", escapeMarkdown(subject), " |\n")
	default:
		w.write("- ")
		if w.GroupBy == GroupType && label != otherLabel { // the heading stands for the prefix
			var scope string
			if _, scope, subject, _ = parseConventional(subject); !isBlank(scope) {
				w.write("**", escapeMarkdown(scope), ":** ")
			}
		}
		if w.write(escapeMarkdown(subject)); c.ShortHash != "" {
			w.write(" (", escapeMarkdown(c.ShortHash), ")")
		}
		if w.write("\n"); note != "" {
			w.write("  - ", escapeMarkdown(note), "\n")
		}
	}
}

// escapeMarkdown returns s on one line, in a form that Markdown shows as it is.
func escapeMarkdown(s string) string {
	s = strings.TrimSpace(text.OneLine(s))
	inWord := func(i int) bool { return 0 <= i && i < len(s) && (s[i]|0x20-'a' < 26 || s[i]-'0' < 10) }
	digits := len(s) - len(strings.TrimLeft(s, "0123456789"))
	var b strings.Builder
	b.Grow(len(s))
	for i := range len(s) {
		escape := false
		switch s[i] {
		case '<':
			b.WriteString("&lt;")
			continue
		case '>':
			b.WriteString("&gt;")
			continue
		case '\\', '`', '*', '[', ']', '|', '~', '$':
			escape = true
		case '&': // an entity
			escape = i+1 < len(s) && s[i+1] != ' '
		case '_':
			escape = !inWord(i-1) || !inWord(i+1)
		case '#', '-', '+': // a heading or a list
			escape = i == 0
		case ':': // a bare URL
			escape = strings.HasPrefix(s[i:], "://")
		case '.', ')': // a bare host, or a numbered list
			escape = i >= 3 && strings.EqualFold(s[i-3:i+1], "www.") || i > 0 && i == digits && !inWord(i+1)
		}
		if escape {
			b.WriteByte('\\')
		}
		b.WriteByte(s[i])
	}
	return b.String()
}
