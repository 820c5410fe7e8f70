package timetrack

import (
	"context"
	"errors"
	"strings"
	"time"

	"github.com/toolbelt/toolbelt"
	"github.com/toolbelt/toolbelt/internal/fault"
	"github.com/toolbelt/toolbelt/timetrack/internal/book"
)

// Undone is the change that [Tracker.Undo] took back.
type Undone struct {
	// Summary says in a sentence what the change was, and At when it was made.
	Summary string    `json:"summary"`
	At      time.Time `json:"at,omitzero"`

	// IDs are those of the entries that were removed, put back or changed back.
	IDs []string `json:"ids"`

	State
}

// Undo takes back the last change of any Tracker on this ledger, whole and with the same
// ids. Each call goes one further back, up to 20 changes. It fails with [ErrCannotUndo]
// where there is none, or another program has changed those entries since.
func (t *Tracker) Undo(ctx context.Context) (Undone, error) {
	question := toolbelt.Change{Tool: "timer_undo", Destructive: true}
	undone, outcome, err := write(ctx, t, question, (*Ledger).undo)
	t.describe(&undone.State, outcome)
	return undone, err
}

func (l *Ledger) undo(now time.Time) (Undone, error) {
	undone := Undone{State: l.stateAt(now)}
	change, err := l.book().Undo()
	switch {
	case errors.Is(err, book.ErrNoHistory):
		return undone, fault.New(ErrCannotUndo, "%w; timer_edit corrects an entry", err)
	case err != nil:
		return undone, fault.New(ErrCannotUndo,
			"the last change (%s) cannot be undone, as %w; timer_edit corrects an entry",
			strings.TrimSuffix(change.Summary, "."), err)
	}
	undone.Summary = change.Summary
	undone.At = timeIn(change.At, now)
	for _, step := range change.Steps {
		undone.IDs = append(undone.IDs, step.ID())
	}
	return undone, nil
}
