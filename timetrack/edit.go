package timetrack

import (
	"cmp"
	"strings"
	"time"

	"github.com/toolbelt/toolbelt"
	"github.com/toolbelt/toolbelt/internal/fault"
)

// An EditRequest changes or deletes one entry. A zero field leaves that part as it is.
type EditRequest struct {
	// ID is required.
	ID string

	Task, Project string
	Tags          []string
	Note          string

	// End, on the open entry, stops the timer.
	Start, End time.Time

	// ClearTags and ClearNote empty those fields.
	ClearTags, ClearNote bool

	// Delete removes the entry, and goes with no other change. On the open entry it
	// cancels the timer.
	Delete bool
}

// Edit changes or deletes an entry. The result holds the entry as it was, so that
// the edit can be undone.
func (l *Ledger) Edit(now time.Time, req EditRequest) (Change, error) {
	c := Change{State: l.stateAt(now)}
	d, err := req.check()
	if err != nil {
		return c, err
	}
	r := l.find(strings.TrimSpace(req.ID))
	if r == nil {
		return c, unknownEntry(req.ID)
	}
	if req.Delete {
		c.Previous = r.entry(now)
		l.remove(r)
		return c, nil
	}

	next := *r
	next.task, next.project = cmp.Or(d.task, r.task), cmp.Or(d.project, r.project)
	if d.note != "" || req.ClearNote {
		next.note = d.note
	}
	if len(d.tags) > 0 || req.ClearTags {
		next.tags = d.tags
	}
	if !req.Start.IsZero() {
		if next.start, err = entryTime(ErrInvalidStart, req.Start, now); err != nil {
			return c, err
		}
	}
	if !req.End.IsZero() {
		if next.end, err = entryTime(ErrInvalidEnd, req.End, now); err != nil {
			return c, err
		}
	}
	moved := next.start != r.start || next.end != r.end
	if moved && next.end != running && next.end <= next.start {
		return c, notAfter(next.start, next.end, now)
	}

	c.Previous = r.entry(now)
	l.replace(r, next)
	c.Entry = r.entry(now)
	if moved {
		l.warnOfOverlap(&c.State, r, now)
	}
	return c, nil
}

// check returns the request's new text, unless it asks for nothing or for two
// things that cannot both be done.
func (req EditRequest) check() (details, error) {
	d, err := details{task: req.Task, project: req.Project, tags: req.Tags, note: req.Note}.clean()
	changes := d.task != "" || d.project != "" || d.note != "" || len(d.tags) > 0 ||
		!req.Start.IsZero() || !req.End.IsZero() || req.ClearTags || req.ClearNote
	switch {
	case err != nil:
	case strings.TrimSpace(req.ID) == "":
		err = fault.New(toolbelt.ErrInvalidArguments, "id is missing; timer_list shows the ids")
	case req.Task != "" && d.task == "":
		err = errBlankTask
	case req.Delete && changes:
		err = fault.New(toolbelt.ErrInvalidArguments, "delete goes with no other change; send one or the other")
	case !req.Delete && !changes:
		err = fault.New(toolbelt.ErrInvalidArguments, "there is nothing to change; give task, project, tags, note, start, end, clear or delete")
	case req.ClearNote && d.note != "" || req.ClearTags && len(d.tags) > 0:
		err = fault.New(toolbelt.ErrInvalidArguments, "a field is both set and named in clear; send one or the other")
	}
	return d, err
}
