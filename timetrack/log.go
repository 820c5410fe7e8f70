package timetrack

import (
	"fmt"
	"time"

	"github.com/toolbelt/toolbelt/internal/isotime"
	"github.com/toolbelt/toolbelt/timetrack/internal/book"
	"github.com/toolbelt/toolbelt/timetrack/internal/phrase"
	"github.com/toolbelt/toolbelt/timetrack/internal/spoken"
)

// A LogRequest records work that is done.
type LogRequest struct {
	// Task is required. An empty Project means the default one.
	Task, Project string
	Tags          []string
	Note          string

	// Start is required, unless End and Duration give it. A zero End means now.
	Start, End time.Time

	// Duration, beside a Start, overrides End. It is rounded to the millisecond.
	Duration time.Duration

	spokenStart, spokenEnd spoken.Time
}

// Log adds a finished entry, and leaves a running timer alone. An overlap is a
// warning. An exact repeat returns the first entry, so a retry is not billed twice.
func (l *Ledger) Log(now time.Time, req LogRequest) (Change, error) {
	change := Change{State: l.stateAt(now)}
	next, err := l.complete(book.Entry{Task: req.Task, Project: req.Project, Tags: req.Tags, Note: req.Note})
	if err != nil {
		return change, err
	}
	next.Start, next.End, err = req.times(now)
	if err != nil {
		return change, err
	}
	if first := l.book().StartingAt(next.Start, next.SameWork); first != nil {
		change.Entry = entryAt(first, now)
		change.Repeat = true
		change.warnf("this repeats %s exactly, so nothing was added", first.ID)
		return change, nil
	}

	logged := l.book().Add(next)
	summary := fmt.Sprintf("Log %v on %s", lengthAt(&next, now), phrase.Work(now, &next))
	l.apply(now, &change.State, summary, logged)
	change.Entry = entryAt(logged.After, now)

	givenStart, givenEnd := req.spokenStart.Or(req.Start), req.spokenEnd.Or(req.End)
	if req.Duration != 0 && !givenStart.IsZero() && !givenEnd.IsZero() {
		end := givenEnd.End(change.Entry.Start, now)
		if end.Sub(change.Entry.End).Abs() >= time.Minute {
			change.warnf("end, %s, contradicts durationMin, which was followed; timer_edit can set the end of %s",
				isotime.Format(end), change.Entry.ID)
		}
	}
	return change, nil
}

// times returns the entry's start and end in epoch milliseconds.
func (req LogRequest) times(now time.Time) (start, end int64, err error) {
	givenStart, givenEnd := req.spokenStart.Or(req.Start), req.spokenEnd.Or(req.End)
	length := req.Duration.Round(time.Millisecond)
	var from, to time.Time
	switch {
	case !givenStart.IsZero() && req.Duration != 0:
		from = givenStart.Start(now)
		to = from.Add(length)
	case !givenStart.IsZero():
		from = givenStart.Start(now)
		to = givenEnd.End(from, now)
	case !givenEnd.IsZero() && req.Duration != 0:
		to = givenEnd.Start(now)
		from = to.Add(-length)
		if _, err := entryTime(ErrInvalidEnd, to, now, entryReach); err != nil {
			return 0, 0, err // the fault is in what was given
		}
	default:
		return 0, 0, refuseTime(ErrInvalidStart, now,
			"start is missing; give a time such as %s, or both end and durationMin", exampleTimes)
	}
	start, err = entryTime(ErrInvalidStart, from, now, entryReach)
	if err != nil {
		return 0, 0, err
	}
	end, err = entryTime(ErrInvalidEnd, to, now, entryReach)
	if err != nil {
		return 0, 0, err
	}
	if end <= start {
		return 0, 0, notAfter(start, end, now)
	}
	return start, end, nil
}
