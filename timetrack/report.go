package timetrack

import (
	"cmp"
	"fmt"
	"iter"
	"slices"
	"strings"
	"time"

	"github.com/toolbelt/toolbelt/internal/fault"
	"github.com/toolbelt/toolbelt/internal/text"
)

// A Grouping is what a report's groups stand for.
type Grouping string

// Projects, tasks and tags come largest first, and then by key. An entry counts
// under each of its tags, or under "(untagged)". Days, weeks and months come in
// order, and split an entry at local midnight.
const (
	GroupProject Grouping = "project"
	GroupTask    Grouping = "task"
	GroupTag     Grouping = "tag"
	GroupDay     Grouping = "day"   // 2026-12-31
	GroupWeek    Grouping = "week"  // 2026-W53
	GroupMonth   Grouping = "month" // 2026-12
)

var groupings = []Grouping{GroupProject, GroupTask, GroupTag, GroupDay, GroupWeek, GroupMonth}

// keys yields r's project, task or tags.
func (g Grouping) keys(r *row) iter.Seq[string] {
	return func(yield func(string) bool) {
		keys := r.tags
		switch {
		case g == GroupProject:
			keys = []string{r.project}
		case g == GroupTask:
			keys = []string{r.task}
		case len(keys) == 0:
			keys = []string{"(untagged)"}
		}
		for _, key := range keys {
			if !yield(key) {
				return
			}
		}
	}
}

// dateKey returns the day, week or month of a date.
func (g Grouping) dateKey(date time.Time) string {
	switch g {
	case GroupWeek:
		year, week := date.ISOWeek()
		return fmt.Sprintf("%d-W%02d", year, week)
	case GroupMonth:
		return date.Format("2006-01")
	}
	return date.Format(time.DateOnly)
}

// A Report is the time in a window, in total and by group.
type Report struct {
	GroupBy Grouping `json:"groupBy"`
	Window

	// Sum counts each entry once, whatever groups it is in.
	Sum

	// Running is the part of the total that comes from the open entry.
	Running Millis `json:"runningMs"`

	// Overlap is the total less the time that the entries cover.
	Overlap Millis `json:"overlapMs"`

	Groups []Group `json:"groups"`
	State
}

// A Group is one line of a report.
type Group struct {
	Key string `json:"key"`
	Sum
}

// A Sum is the time of some entries, within the window.
type Sum struct {
	Total Millis  `json:"totalMs"`
	Hours float64 `json:"hours"`

	// Entries counts the entries that add time.
	Entries int `json:"entries"`

	// Rounded and RoundedHours are zero unless [ReportOptions.Round] is set. Each
	// entry is rounded once, and the extra counts on its first day in the window.
	Rounded      Millis  `json:"roundedMs,omitzero"`
	RoundedHours float64 `json:"roundedHours,omitzero"`
}

// Report sums the time in the window, that of the open entry included.
func (l *Ledger) Report(now time.Time, opts ReportOptions) (Report, error) {
	report := Report{GroupBy: cmp.Or(opts.GroupBy, GroupProject), State: l.stateAt(now)}
	by := report.GroupBy
	if !slices.Contains(groupings, by) {
		return report, fault.New(ErrUnknownGroup, "groupBy must be one of %s", text.Join(groupings))
	}
	s, err := l.choose(now, opts, &report.State)
	if err != nil {
		return report, err
	}
	report.Window = s.Window

	var (
		total   tally
		groups  = tallies{}
		days    = calendar{by: by, zone: now.Location(), groups: groups}
		dated   = by == GroupDay || by == GroupWeek || by == GroupMonth
		covered int64 // the latest end so far
	)
	for _, r := range s.rows {
		start, end := s.clip(r)
		if end <= start {
			continue
		}
		length := Millis(end - start)
		extra := s.rounded(end-start) - length
		total.add(r, length, extra)
		report.Overlap += Millis(max(min(covered, end)-start, 0))
		covered = max(covered, end)
		if r.end == running {
			report.Running = length
		}
		if dated {
			days.spread(r, start, end, extra)
			continue
		}
		for key := range by.keys(r) {
			if t := groups.of(key); t.last != r { // a stored entry may repeat a tag
				t.add(r, length, extra)
			}
		}
	}

	report.Sum, report.Groups = total.sum(s.step > 0), make([]Group, 0, len(groups))
	for key, t := range groups {
		report.Groups = append(report.Groups, Group{key, t.sum(s.step > 0)})
	}
	slices.SortFunc(report.Groups, func(a, b Group) int {
		if dated || a.Total == b.Total {
			return strings.Compare(a.Key, b.Key)
		}
		return cmp.Compare(b.Total, a.Total)
	})
	return report, nil
}

// A tally is a Sum in the making.
type tally struct {
	total, extra Millis
	entries      int
	last         *row
}

func (t *tally) add(r *row, length, extra Millis) {
	t.total, t.extra = t.total+length, t.extra+extra
	if t.last != r {
		t.entries, t.last = t.entries+1, r
	}
}

func (t *tally) sum(rounding bool) Sum {
	s := Sum{Total: t.total, Hours: t.total.Hours(), Entries: t.entries}
	if rounding {
		s.Rounded = t.total + t.extra
		s.RoundedHours = s.Rounded.Hours()
	}
	return s
}

type tallies map[string]*tally

func (ts tallies) of(key string) *tally {
	t := ts[key]
	if t == nil {
		t = new(tally)
		ts[key] = t
	}
	return t
}

// A calendar shares entries out among days, weeks or months. Entries come in
// order of start, so it works out each day once however many cross it.
type calendar struct {
	by     Grouping
	zone   *time.Location
	groups tallies
	ahead  []stretch // end to end, from the last entry's start
}

// A stretch is time that falls on one date.
type stretch struct {
	until int64
	group *tally
}

func (c *calendar) spread(r *row, start, end int64, extra Millis) {
	for len(c.ahead) > 0 && c.ahead[0].until <= start {
		c.ahead = c.ahead[1:]
	}
	for i := 0; start < end; i++ {
		if i == len(c.ahead) {
			date, until := dateAt(start, c.zone)
			c.ahead = append(c.ahead, stretch{until, c.groups.of(c.by.dateKey(date))})
		}
		cut := min(c.ahead[i].until, end)
		c.ahead[i].group.add(r, Millis(cut-start), extra)
		start, extra = cut, 0
	}
}
