package timetrack

import (
	"math"
	"slices"
	"strings"
	"time"

	"github.com/toolbelt/toolbelt"
	"github.com/toolbelt/toolbelt/internal/fault"
	"github.com/toolbelt/toolbelt/internal/text"
)

// ReportOptions choose the entries of a report, list or timesheet. The same options
// give a timesheet that adds up to the report. The zero value chooses everything.
type ReportOptions struct {
	// From and To are the window [From, To). A zero one leaves that side open.
	From, To time.Time

	// Period sets the window in their place.
	Period Period

	// Project, Tag and Task, where set, must all match exactly. The Tag
	// "(untagged)" matches entries with none.
	Project, Tag, Task string

	// Round is the step, of at most 24 hours, up to which each entry's time in the
	// window is rounded. Zero means no rounding. A list does not use it.
	Round time.Duration

	// GroupBy is for reports. Empty means [GroupProject].
	GroupBy Grouping

	// Limit and Offset page through a list or timesheet. A zero Limit means all.
	Limit, Offset int
}

// A Period is a window of whole local days around the present. Weeks are ISO weeks,
// from Monday.
type Period string

// The periods. The empty one is PeriodNone.
const (
	PeriodNone      Period = "none"
	PeriodToday     Period = "today"
	PeriodYesterday Period = "yesterday"
	PeriodWeek      Period = "week"
	PeriodLastWeek  Period = "lastWeek"
	PeriodMonth     Period = "month"
	PeriodLastMonth Period = "lastMonth"
	PeriodYear      Period = "year"
)

var periods = []Period{PeriodNone, PeriodToday, PeriodYesterday, PeriodWeek, PeriodLastWeek, PeriodMonth, PeriodLastMonth, PeriodYear}

// bounds returns the window of a period other than none.
func (p Period) bounds(now time.Time) (from, to time.Time) {
	today, _ := dateAt(now.UnixMilli(), now.Location())
	monday := today.AddDate(0, 0, -int(today.Weekday()+6)%7)
	first := today.AddDate(0, 0, 1-today.Day())
	switch p {
	case PeriodToday:
		from, to = today, today.AddDate(0, 0, 1)
	case PeriodYesterday:
		from, to = today.AddDate(0, 0, -1), today
	case PeriodWeek:
		from, to = monday, monday.AddDate(0, 0, 7)
	case PeriodLastWeek:
		from, to = monday.AddDate(0, 0, -7), monday
	case PeriodMonth:
		from, to = first, first.AddDate(0, 1, 0)
	case PeriodLastMonth:
		from, to = first.AddDate(0, -1, 0), first
	case PeriodYear:
		from = today.AddDate(0, 0, 1-today.YearDay())
		to = from.AddDate(1, 0, 0)
	}
	return startOfDay(from, now.Location()), startOfDay(to, now.Location())
}

// A Window is the time [From, To) that a result covers. A zero end is open.
type Window struct {
	From, To time.Time `json:"-"`
}

func (o ReportOptions) window(now time.Time) (Window, error) {
	const longestRound = 24 * time.Hour
	w := Window{o.From.In(now.Location()), o.To.In(now.Location())}
	switch {
	case o.Round < 0 || o.Round > longestRound || o.Round%time.Millisecond != 0:
		return w, fault.New(toolbelt.ErrInvalidArguments, "the rounding step (roundMin) must be whole milliseconds from 0 to 1440 minutes")
	case o.Limit < 0 || o.Offset < 0:
		return w, fault.New(toolbelt.ErrInvalidArguments, "limit and offset cannot be negative")
	case o.Period == "" || o.Period == PeriodNone:
		if !w.From.IsZero() && !w.To.IsZero() && !w.To.After(w.From) {
			return w, fault.New(ErrBadRange, "the window ends at %s, which is not after its start, %s; check from and to", iso(w.To), iso(w.From))
		}
	case !slices.Contains(periods, o.Period):
		return w, fault.New(ErrBadRange, "period must be one of %s", text.Join(periods))
	case !w.From.IsZero() || !w.To.IsZero():
		return w, fault.New(ErrBadRange, "both a period and from or to are given; send one or the other")
	default:
		w.From, w.To = o.Period.bounds(now)
	}
	return w, nil
}

// A selection is the rows that match some options, and the means to measure them.
type selection struct {
	Window
	rows          []*row // in chronological order
	from, to, now int64
	step          int64
}

// choose returns the rows that touch the window and pass the filters. It warns of
// a filter that may not be what the caller meant.
func (l *Ledger) choose(now time.Time, opts ReportOptions, state *State) (selection, error) {
	w, err := opts.window(now)
	if err != nil {
		return selection{}, err
	}
	s := selection{Window: w, from: math.MinInt64, to: math.MaxInt64, now: now.UnixMilli(), step: opts.Round.Milliseconds()}
	if !w.From.IsZero() {
		s.from = w.From.UnixMilli()
	}
	if !w.To.IsZero() {
		s.to = w.To.UnixMilli()
	}
	s.rows = slices.DeleteFunc(slices.Clone(l.near(s.from, s.to, s.now)), func(r *row) bool {
		return r.start < s.from && r.until(s.now) <= s.from
	})
	for _, f := range [...]filter{{GroupProject, opts.Project}, {GroupTag, opts.Tag}, {GroupTask, opts.Task}} {
		if f.want = strings.TrimSpace(f.want); f.want == "" {
			continue
		}
		if s.rows = f.apply(s.rows, state); len(s.rows) == 0 {
			state.warnf("nothing here has the %s %s; the ledger's %ss are: %s", f.field, text.Quote(f.want), f.field, f.known(l.byStart))
		}
	}
	return s, nil
}

// clip returns the part of r that is in the window.
func (s selection) clip(r *row) (start, end int64) {
	return max(r.start, s.from), min(r.until(s.now), s.to)
}

// rounded returns a length rounded up to the step, if there is one.
func (s selection) rounded(ms int64) Millis {
	if s.step > 0 {
		ms += (s.step - ms%s.step) % s.step
	}
	return Millis(ms)
}

// A filter asks for one project, tag or task.
type filter struct {
	field Grouping
	want  string
}

// apply keeps the rows that match. Hours under "Acme" would drop silently out of a
// bill for "acme", so it warns of those.
func (f filter) apply(rows []*row, state *State) []*row {
	other := ""
	rows = slices.DeleteFunc(rows, func(r *row) bool {
		alike := other
		for key := range f.field.keys(r) {
			if key == f.want {
				return false
			}
			if strings.EqualFold(key, f.want) {
				alike = key
			}
		}
		other = alike
		return true
	})
	if other != "" {
		state.warnf("entries with the %s %s are left out, as letter case counts", f.field, text.Quote(other))
	}
	return rows
}

// known lists the field's values, the most recently used first.
func (f filter) known(rows []*row) string {
	const most = 30
	var names []string
	seen := map[string]bool{}
	for _, r := range slices.Backward(rows) {
		for key := range f.field.keys(r) {
			if !seen[key] && len(names) < most {
				names = append(names, text.Quote(key))
			}
			seen[key] = true
		}
	}
	if len(names) == 0 {
		return "none yet"
	}
	return some(names, len(seen))
}
