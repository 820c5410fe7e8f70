package timetrack

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"

	"github.com/toolbelt/toolbelt/internal/atomicfile"
	"github.com/toolbelt/toolbelt/internal/fault"
	"github.com/toolbelt/toolbelt/internal/text"
)

// A store keeps a ledger in step with its storage. The ledger is always the bytes
// last seen, with the changes that could not be saved on top.
type store struct {
	executor Executor // nil in memory
	path     string
	turn     chan struct{} // a mutex over the rest that a canceled call can stop waiting for

	ledger   *Ledger
	seen     []byte
	parsed   bool  // whether ledger stands on seen
	parseErr error // why seen counts as an empty ledger
	saveErr  error // why changes are waiting

	// What the current call found.
	loadErr error
	renamed map[string]string
}

func newStore(executor Executor, path string) *store {
	return &store{executor: executor, path: path, turn: make(chan struct{}, 1), ledger: &Ledger{journaled: executor != nil}}
}

// acquire waits for the store. The caller must release it.
func (s *store) acquire(ctx context.Context) error {
	if err := fault.Context(ctx); err != nil {
		return err
	}
	select {
	case s.turn <- struct{}{}:
		s.loadErr, s.renamed = nil, nil
		return nil
	case <-ctx.Done():
		return fault.Context(ctx)
	}
}

func (s *store) release() { <-s.turn }

// load brings the ledger up to date. If storage cannot be read it stays as it was.
// The only error is that of ctx.
func (s *store) load(ctx context.Context) error {
	if s.executor == nil {
		return nil
	}
	stored, err := s.executor.Load(ctx)
	if err != nil {
		s.loadErr = fmt.Errorf("it cannot be read (%w), so entries may be missing here, and it is not written to", err)
		return fault.Context(ctx)
	}
	s.see(stored)
	return nil
}

// see makes stored the ledger's base. It compares bytes, since a file's size, time
// and inode can all stay the same across a change.
func (s *store) see(stored []byte) {
	if !s.parsed || !bytes.Equal(stored, s.seen) {
		fresh, err := decode(stored)
		if err != nil {
			fresh = new(Ledger)
		}
		fresh.notices, fresh.journaled = s.ledger.notices, true
		s.renamed = fresh.replay(s.ledger.journal)
		fresh.journaled = len(fresh.journal) > 0 // two open timers in the file are no change of ours
		fresh.keepOneOpen()
		fresh.journaled = true
		s.ledger, s.seen, s.parsed, s.parseErr = fresh, stored, true, err
	}
	switch {
	case errors.Is(s.parseErr, errDamaged):
		s.loadErr = fmt.Errorf("%w and counts as empty; the first write keeps a copy of it, as .corrupt-HASH", s.parseErr)
	case s.parseErr != nil:
		s.loadErr = fmt.Errorf("%w; it counts as empty, and is not written to", s.parseErr)
	}
}

var errNothingToSave = errors.New("there is nothing to save")

// update runs change once, on the latest ledger and under the storage's lock, and
// saves the outcome. A failure of the storage goes to saveErr and is not returned.
func (s *store) update(ctx context.Context, change func() error) error {
	if s.executor == nil {
		return change()
	}
	var (
		ran     bool
		refusal error
		written []byte
	)
	err := s.executor.Update(ctx, func(stored []byte) (revision Revision, err error) {
		s.see(stored)
		if !ran { // an Executor that retries must not make the change twice
			ran, refusal = true, change()
		}
		switch revision.Backup = errors.Is(s.parseErr, errDamaged); {
		case refusal != nil:
			return Revision{}, refusal
		case !s.waiting():
			return Revision{}, errNothingToSave
		case s.parseErr != nil && !revision.Backup: // someone else's file, or a later release's
			return Revision{}, s.parseErr
		}
		revision.Data, err = s.ledger.Encode()
		written = revision.Data
		return revision, err
	})
	if !ran { // there was no lock to be had, so work from what can be read without one
		if err := cmp.Or(fault.Context(ctx), s.load(ctx)); err != nil {
			return err
		}
		refusal = change()
	}
	if refusal != nil || !s.waiting() {
		return refusal
	}

	if written != nil && (err == nil || errors.Is(err, atomicfile.ErrNotDurable)) {
		// A delete can free the id of an unreadable entry, which only parsing shows.
		s.seen, s.parsed, s.parseErr = written, s.ledger.unreadable == "", nil
		s.ledger.journal = nil
	} else if err == nil {
		err = errors.New("the Executor stored nothing")
	}
	if s.saveErr = nil; err != nil {
		s.saveErr = fault.New(ErrPersistFailed, "not saved: %w", err)
	}
	return nil
}

func (s *store) waiting() bool { return len(s.ledger.journal) > 0 || s.saveErr != nil }

// describe adds the storage's part to a result, which has carried the notices out.
func (s *store) describe(state *State) {
	s.ledger.notices = nil
	state.Saved, state.SaveError, state.StoragePath = s.executor != nil && !s.waiting(), s.saveErr, s.path
	if s.loadErr != nil {
		state.LoadError = text.Clip(s.loadErr.Error(), maxName)
	}
	if state.LoadError != "" && s.path != "" {
		state.LoadError = s.path + ": " + state.LoadError
	}
	if s.saveErr != nil {
		state.warnf("changes are held in memory and go out with the next write (%s)", text.Clip(s.saveErr.Error(), maxName))
	}
}
