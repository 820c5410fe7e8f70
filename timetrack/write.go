package timetrack

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/toolbelt/toolbelt"
	"github.com/toolbelt/toolbelt/internal/approval"
	"github.com/toolbelt/toolbelt/internal/atomicfile"
	"github.com/toolbelt/toolbelt/internal/fault"
	"github.com/toolbelt/toolbelt/timetrack/internal/book"
	"github.com/toolbelt/toolbelt/timetrack/internal/store"
)

// A job is one call's work on the latest ledger.
type job[Result any] func(l *Ledger, now time.Time) (Result, error)

func (t *Tracker) ledger(view store.View) *Ledger {
	return &Ledger{settings: t.settings, content: view.Book, renames: []map[string]string{view.Renamed}}
}

// read does a job that changes nothing.
func read[Result any](ctx context.Context, t *Tracker, do job[Result]) (Result, store.Outcome, error) {
	var result Result
	outcome, err := t.store.Read(ctx, func(view store.View) (err error) {
		result, err = do(t.ledger(view), t.now())
		return err
	})
	return result, outcome, err
}

// write does a job and saves its change. If there is someone to ask, it first tries the job
// on a copy, to learn what the change is, and puts that to them as the question.
func write[Result any](
	ctx context.Context, t *Tracker, question toolbelt.Change, do job[Result],
) (Result, store.Outcome, error) {
	if t.approve == nil {
		return save(ctx, t, do)
	}
	t = t.frozen() // "stop now" must not bill the wait
	var none Result
	var approved []book.Change
	var renames []map[string]string
	result, first, err := read(ctx, t, func(l *Ledger, now time.Time) (Result, error) {
		trial := l.trial()
		result, err := do(trial, now)
		approved, renames = trial.book().Journal, l.renames
		return result, err
	})
	if err != nil {
		return result, first, err
	}
	if len(approved) > 0 {
		question.Summary = approved[0].Summary
		if err := approval.Ask(ctx, t.approve, question); err != nil {
			return none, first, err
		}
	}

	result, outcome, err := save(ctx, t, func(l *Ledger, now time.Time) (Result, error) {
		l.renames = slices.Concat(renames, l.renames)
		trial := l.trial()
		if result, err := do(trial, now); err != nil {
			return result, err
		}
		if !slices.EqualFunc(trial.book().Journal, approved, book.Change.Same) {
			return none, errChangedMeanwhile
		}
		return do(l, now)
	})
	outcome.Notices = slices.Concat(first.Notices, outcome.Notices)
	return result, outcome, err
}

var errChangedMeanwhile = fault.New(ErrLedgerChanged,
	"the entries changed while the user was asked, so nothing was done; look at them with timer_list, and call again")

// save reads the clock only under the storage's lock, so that the times of several writers
// follow the order of their changes.
func save[Result any](ctx context.Context, t *Tracker, do job[Result]) (Result, store.Outcome, error) {
	var result, none Result
	outcome, err := t.store.Write(ctx, func(view store.View) (err error) {
		result, err = do(t.ledger(view), t.now())
		return err
	})
	switch {
	case errors.Is(err, atomicfile.ErrNotWritable):
		return none, outcome, fault.New(ErrReadOnly, "nothing was changed, so tell the user about the ledger: %w", err)
	case errors.Is(err, toolbelt.ErrDeclined):
		return none, outcome, err
	}
	return result, outcome, err
}
