package timetrack

import (
	"cmp"
	"slices"

	"github.com/toolbelt/toolbelt/internal/text"
)

// A step is one change to one entry. A new entry has no before, and a deleted one
// no after: their id is empty.
type step struct{ before, after row }

// replay makes the steps, which could not be saved, again on l, which another
// writer has changed since. What is saved wins a conflict, and a notice says so.
// It returns the new id for each one that had to change.
func (l *Ledger) replay(steps []step) map[string]string {
	renamed, savedSeq := map[string]string{}, l.seq
	for _, s := range steps {
		if s.before.id == "" {
			l.adopt(s, savedSeq, renamed)
			continue
		}
		r := l.find(cmp.Or(renamed[s.before.id], s.before.id))
		// A ledger that was started afresh gives the old ids to other work.
		if r != nil && r.start != s.before.start && r.task != s.before.task {
			r = nil
		}
		switch deleted := s.after.id == ""; {
		case deleted && r == nil:
			l.journal = append(l.journal, s) // the file may be away only for a while
		case deleted && r.sameWork(&s.before):
			l.remove(r)
		case deleted:
			l.notef("%s was not deleted, as another writer has changed it since", r.id)
		case r == nil:
			l.notef("%s was gone from the ledger, and is put back with its unsaved change", s.after.id)
			l.adopt(s, savedSeq, renamed)
		default:
			renamed[s.after.id] = r.id
			l.mergeEdit(r, s)
		}
	}
	return renamed
}

// adopt adds the entry that s made, under its own id if that is still free.
func (l *Ledger) adopt(s step, savedSeq int64, renamed map[string]string) {
	unsaved := s.after
	// A write that reported failure may have landed, or a retry have gone through
	// another process. Neither is billed twice.
	r := l.startingAt(unsaved.start, func(o *row) bool {
		landed := o.id == unsaved.id && o.task == unsaved.task && o.project == unsaved.project && unsaved.end == running
		return idNumber(o.id) <= savedSeq && (landed || o.sameWork(&unsaved))
	})
	if r == nil {
		l.seq = max(l.seq, idNumber(unsaved.id)-1)
		r = l.add(unsaved)
		// An edit stays one, or a file that comes back would get the entry twice.
		l.journal[len(l.journal)-1].before = s.before
	}
	if renamed[unsaved.id] = r.id; r.id != unsaved.id {
		l.notef("the unsaved entry %s, %s, is now %s, as another writer got there first", unsaved.id, text.Quote(unsaved.task), r.id)
	}
}

// mergeEdit changes the fields of r that s changed and the other writer did not.
func (l *Ledger) mergeEdit(r *row, s step) {
	next, was, ours := *r, s.before, s.after
	var lost []string
	take := func(name string, ok bool) {
		if !ok {
			lost = append(lost, name)
		}
	}
	take("task", merge(&next.task, was.task, ours.task))
	take("project", merge(&next.project, was.project, ours.project))
	take("note", merge(&next.note, was.note, ours.note))
	take("start", merge(&next.start, was.start, ours.start))
	take("end", merge(&next.end, was.end, ours.end))
	if slices.Equal(next.tags, was.tags) {
		next.tags = ours.tags
	}
	take("tags", slices.Equal(next.tags, ours.tags) || slices.Equal(was.tags, ours.tags))
	if next.end != running && next.end < next.start {
		next.start, next.end = r.start, r.end
		take("times", false)
	}
	l.replace(r, next)
	if len(lost) > 0 {
		l.notef("another writer also changed the %s of %s, and that stands; the unsaved entry was %s",
			text.Join(lost), r.id, text.Clip(ours.raw, maxName))
	}
}

// merge changes *saved from was to ours, and reports false if it is a third value.
func merge[T comparable](saved *T, was, ours T) bool {
	if *saved == was {
		*saved = ours
	}
	return *saved == ours || was == ours
}

// keepOneOpen closes each open entry but the newest at the start of the next.
func (l *Ledger) keepOneOpen() {
	var older *row
	for _, r := range l.byStart {
		if r.end != running {
			continue
		}
		if older != nil {
			closed := *older
			closed.end = r.start
			l.replace(older, closed)
			l.notef("two timers were running, so the older, %s, is stopped at the start of %s", older.id, r.id)
		}
		older = r
	}
	l.open = older
}
