package timetrack

import (
	"context"
	"errors"
	"time"

	"github.com/toolbelt/toolbelt"
	"github.com/toolbelt/toolbelt/internal/approval"
	"github.com/toolbelt/toolbelt/internal/atomicfile"
	"github.com/toolbelt/toolbelt/internal/fault"
	"github.com/toolbelt/toolbelt/timetrack/internal/store"
)

// A job is one call's work on the latest ledger.
type job[Result any] func(l *Ledger, now time.Time) (Result, error)

// read does a job that changes nothing.
func read[Result any](ctx context.Context, t *Tracker, do job[Result]) (Result, store.Outcome, error) {
	var result Result
	outcome, err := t.store.Read(ctx, func(view store.View) (err error) {
		result, err = do(&Ledger{settings: t.settings, view: view}, t.now())
		return err
	})
	return result, outcome, err
}

// write does a job and saves its change, once that has been put to Approve as the question.
// Without Approve it reads the clock only under the storage's lock, so that the times of
// several writers follow the order of their changes.
func write[Result any](
	ctx context.Context, t *Tracker, question toolbelt.Change, do job[Result],
) (result Result, outcome store.Outcome, err error) {
	var refusal error
	change := func(view store.View) error {
		result, refusal = do(&Ledger{settings: t.settings, view: view}, t.now())
		return refusal
	}
	ask := func(summary string) error {
		question.Summary = summary
		return approval.Ask(ctx, t.approve, question)
	}
	if t.approve == nil {
		outcome, err = t.store.Write(ctx, change)
	} else {
		t = t.frozen() // "stop now" must not bill the wait
		outcome, err = t.store.WriteApproved(ctx, ask, change)
	}
	if err == nil || refusal != nil {
		return result, outcome, err
	}

	var none Result // what the job did has been dropped
	switch {
	case errors.Is(err, store.ErrChanged):
		err = errChangedMeanwhile
	case errors.Is(err, atomicfile.ErrNotWritable):
		err = fault.New(ErrReadOnly, "nothing was changed, so tell the user about the ledger: %w", err)
	}
	return none, outcome, err
}

var errChangedMeanwhile = fault.New(ErrLedgerChanged,
	"%w, so nothing was done; look at them with timer_list, and call again", store.ErrChanged)
