package timetrack

import (
	"cmp"
	"context"
	"strings"
	"time"
)

// In returns a Tracker on the same ledger that works in another zone. Nil means
// the zone of t.
func (t *Tracker) In(zone *time.Location) *Tracker {
	in := *t
	in.zone = cmp.Or(zone, t.zone)
	return &in
}

// Start is [Ledger.Start] on the stored ledger. As with Stop, Log and Edit, a
// failed write is not an error: see [State.SaveError].
func (t *Tracker) Start(ctx context.Context, req StartRequest) (Change, error) {
	req.Project = cmp.Or(strings.TrimSpace(req.Project), t.project)
	return t.write(ctx, func(l *Ledger, now time.Time) (Change, error) { return l.Start(now, req) })
}

// Stop is [Ledger.Stop] on the stored ledger.
func (t *Tracker) Stop(ctx context.Context, req StopRequest) (Change, error) {
	return t.write(ctx, func(l *Ledger, now time.Time) (Change, error) {
		req.ID = t.follow(req.ID)
		return l.Stop(now, req)
	})
}

// Log is [Ledger.Log] on the stored ledger.
func (t *Tracker) Log(ctx context.Context, req LogRequest) (Change, error) {
	req.Project = cmp.Or(strings.TrimSpace(req.Project), t.project)
	return t.write(ctx, func(l *Ledger, now time.Time) (Change, error) { return l.Log(now, req) })
}

// Edit is [Ledger.Edit] on the stored ledger.
func (t *Tracker) Edit(ctx context.Context, req EditRequest) (Change, error) {
	return t.write(ctx, func(l *Ledger, now time.Time) (Change, error) {
		req.ID = t.follow(req.ID)
		return l.Edit(now, req)
	})
}

// Status is [Ledger.Status] on the stored ledger.
func (t *Tracker) Status(ctx context.Context) (Status, error) {
	return read(ctx, t, func(l *Ledger, now time.Time) (Status, error) { return l.Status(now), nil })
}

// Report is [Ledger.Report] on the stored ledger.
func (t *Tracker) Report(ctx context.Context, opts ReportOptions) (Report, error) {
	return read(ctx, t, func(l *Ledger, now time.Time) (Report, error) { return l.Report(now, opts) })
}

// List is [Ledger.List] on the stored ledger.
func (t *Tracker) List(ctx context.Context, opts ReportOptions) (Listing, error) {
	return read(ctx, t, func(l *Ledger, now time.Time) (Listing, error) { return l.List(now, opts) })
}

// Timesheet is [Ledger.Timesheet] on the stored ledger.
func (t *Tracker) Timesheet(ctx context.Context, opts ReportOptions) (Timesheet, error) {
	return read(ctx, t, func(l *Ledger, now time.Time) (Timesheet, error) { return l.Timesheet(now, opts) })
}

// Close writes the changes that are waiting, if any, and fails with
// [ErrPersistFailed] if it cannot. A Tracker holds nothing open, so it can still be
// used, and Close be tried again.
func (t *Tracker) Close() error {
	ctx, s := context.Background(), t.store
	if err := s.acquire(ctx); err != nil {
		return err
	}
	defer s.release()
	if !s.waiting() {
		return nil
	}
	return cmp.Or(s.update(ctx, func() error { return nil }), s.saveErr)
}

func (t *Tracker) now() time.Time { return t.clock().In(t.zone) }

// follow returns the id of the entry that the caller knows as id. This very call
// may have renumbered it, and the old id would then hit another writer's entry.
func (t *Tracker) follow(id string) string {
	return cmp.Or(t.store.renamed[strings.TrimSpace(id)], id)
}

// write reads the clock only under the storage's lock, so that the times of
// several writers follow the order of their changes.
func (t *Tracker) write(ctx context.Context, change func(*Ledger, time.Time) (Change, error)) (Change, error) {
	return during(ctx, t, func(c *Change) error {
		return t.store.update(ctx, func() (err error) {
			*c, err = change(t.store.ledger, t.now())
			return err
		})
	})
}

// A result is a pointer to one of the types that embed [State].
type result[R any] interface {
	*R
	state() *State
}

func read[R any, P result[R]](ctx context.Context, t *Tracker, view func(*Ledger, time.Time) (R, error)) (R, error) {
	return during(ctx, t, func(r P) error {
		err := t.store.load(ctx)
		if err == nil {
			*r, err = view(t.store.ledger, t.now())
		}
		return err
	})
}

// during has work fill in a result while it holds the store.
func during[R any, P result[R]](ctx context.Context, t *Tracker, work func(P) error) (r R, err error) {
	state := P(&r).state()
	*state = State{StoragePath: t.store.path, Timezone: t.zone.String()}
	if err := t.store.acquire(ctx); err != nil {
		return r, err
	}
	defer t.store.release()
	err = work(&r)
	t.store.describe(state)
	return r, err
}
