package timetrack

import (
	"strings"
	"time"

	"github.com/toolbelt/toolbelt"
	"github.com/toolbelt/toolbelt/internal/fault"
	"github.com/toolbelt/toolbelt/internal/text"
)

// A Change is what Start, Stop, Log or Edit did.
type Change struct {
	// Entry is the entry as it now is, or nil after a delete. Beside
	// [ErrTimerRunning] it is the one that runs.
	Entry *Entry

	// Previous is the entry as it was before an Edit.
	Previous *Entry

	// Stopped is the entry that AutoStop closed, if any.
	Stopped *Entry

	// Repeat means that Log found the same entry there already, and added none.
	Repeat bool

	State
}

// A StartRequest opens an entry.
type StartRequest struct {
	// Task is required. An empty Project means the default one.
	Task, Project string
	Tags          []string

	// AutoStop closes a running timer at the instant that this one starts.
	AutoStop bool

	// At is the start. Zero means now.
	At time.Time
}

// Start opens an entry. It fails with [ErrTimerRunning] while another is open,
// unless req.AutoStop is set.
func (l *Ledger) Start(now time.Time, req StartRequest) (Change, error) {
	c := Change{State: l.stateAt(now)}
	d, err := details{task: req.Task, project: req.Project, tags: req.Tags}.complete()
	if err != nil {
		return c, err
	}
	start, err := entryTime(ErrInvalidStart, req.At, now)
	if err != nil {
		return c, err
	}
	if open := l.open; open != nil {
		if !req.AutoStop {
			c.Entry = open.entry(now)
			return c, fault.New(ErrTimerRunning, "%s is running for %s; stop it first, or set autoStop", open.id, text.Quote(open.task))
		}
		stopped, err := l.Stop(now, StopRequest{At: req.At})
		if err != nil {
			return c, err
		}
		c.Stopped, c.State = stopped.Entry, stopped.State
	}
	r := l.add(row{details: d, start: start, end: running})
	c.Entry = r.entry(now)
	l.warnOfOverlap(&c.State, r, now)
	return c, nil
}

// A StopRequest closes the open entry.
type StopRequest struct {
	// ID, if set, must be the open entry's.
	ID string

	// Note, if set, becomes the entry's note.
	Note string

	// At is the end, which must be after the start. Zero means now.
	At time.Time
}

// Stop closes the open entry. If now is before its start, as when the clock has
// gone back, it gets no length, and the result a warning.
func (l *Ledger) Stop(now time.Time, req StopRequest) (Change, error) {
	c, r := Change{State: l.stateAt(now)}, l.open
	switch id := strings.TrimSpace(req.ID); {
	case id != "" && l.find(id) == nil:
		return c, unknownEntry(id)
	case r == nil:
		return c, fault.New(ErrNoRunningTimer, "no timer is running; timer_log records work that is already done")
	case id != "" && id != r.id:
		return c, fault.New(ErrNoRunningTimer, "%s is already finished, and %s is running; leave id out to stop that one", id, r.id)
	}
	if err := checkText("note", req.Note, maxNote); err != nil {
		return c, err
	}
	end, err := entryTime(ErrInvalidEnd, req.At, now)
	if err != nil {
		return c, err
	}
	if !req.At.IsZero() && end <= r.start {
		return c, notAfter(r.start, end, now)
	}
	if end < r.start {
		c.warnf("the clock is %v behind the start of %s, so its length is zero; timer_edit can set its times", Millis(r.start-end), r.id)
	}
	next := *r
	next.end = max(end, r.start)
	if req.Note != "" {
		if r.note != "" && r.note != req.Note {
			c.warnf("the new note of %s replaced %q", r.id, text.Clip(r.note, maxNote))
		}
		next.note = req.Note
	}
	l.replace(r, next)
	c.Entry = r.entry(now)
	return c, nil
}

// A LogRequest records work that is done.
type LogRequest struct {
	// Task is required. An empty Project means the default one.
	Task, Project string
	Tags          []string
	Note          string

	// Start is required. A zero End means now.
	Start, End time.Time

	// Duration, if set, overrides End. It is rounded to the millisecond.
	Duration time.Duration
}

// Log adds a finished entry, and leaves a running timer alone. An overlap is a
// warning. An exact repeat returns the first entry, so a retry is not billed twice.
func (l *Ledger) Log(now time.Time, req LogRequest) (Change, error) {
	c := Change{State: l.stateAt(now)}
	d, err := details{task: req.Task, project: req.Project, tags: req.Tags, note: req.Note}.complete()
	if err != nil {
		return c, err
	}
	if req.Start.IsZero() {
		return c, fault.New(ErrInvalidStart, "start is missing; give a time such as %s", exampleTime)
	}
	next := row{details: d}
	if next.start, err = entryTime(ErrInvalidStart, req.Start, now); err != nil {
		return c, err
	}
	if req.Duration != 0 {
		req.End = time.UnixMilli(next.start).Add(req.Duration.Round(time.Millisecond))
	}
	if next.end, err = entryTime(ErrInvalidEnd, req.End, now); err != nil {
		return c, err
	}
	if next.end <= next.start {
		return c, notAfter(next.start, next.end, now)
	}
	if first := l.startingAt(next.start, next.sameWork); first != nil {
		c.Entry, c.Repeat = first.entry(now), true
		c.warnf("this repeats %s exactly, so nothing was added", first.id)
		return c, nil
	}
	r := l.add(next)
	c.Entry = r.entry(now)
	l.warnOfOverlap(&c.State, r, now)
	return c, nil
}

// entryTime returns t, or now if t is zero, in epoch milliseconds.
func entryTime(code toolbelt.Code, t, now time.Time) (int64, error) {
	if t.IsZero() {
		t = now
	}
	t = t.In(now.Location())
	switch {
	case t.After(now.Add(24 * time.Hour)): // a slip in the year or month would be billed
		return 0, fault.New(code, "%s is more than 24 hours ahead, as it is now %s; check the date", iso(t), iso(now))
	case t.Before(time.UnixMilli(0)) || !t.Before(time.UnixMilli(maxInstant+1)): // the entry would not load again
		return 0, fault.New(code, "%s is outside the years 1970 to 2199; check the date", iso(t))
	case likeSeconds(t.UnixMilli()):
		return 0, fault.New(code, "%s looks like epoch seconds taken for milliseconds; check the date", iso(t))
	}
	return t.UnixMilli(), nil
}

func notAfter(start, end int64, now time.Time) error {
	return fault.New(ErrEndNotAfterStart, "the end, %s, is not after the start, %s; check both dates and the zone",
		isoMilli(end, now.Location()), isoMilli(start, now.Location()))
}

func (l *Ledger) warnOfOverlap(s *State, r *row, now time.Time) {
	const most = 10
	var ids []string
	count, ms := 0, now.UnixMilli()
	for _, o := range l.near(r.start, r.until(ms), ms) {
		if o != r && max(o.start, r.start) < min(o.until(ms), r.until(ms)) {
			if count++; count <= most {
				ids = append(ids, o.id)
			}
		}
	}
	if count > 0 {
		s.warnf("%s overlaps %s; reports count the shared time in each", r.id, some(ids, count))
	}
}
