package timetrack

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/toolbelt/toolbelt/internal/atomicfile"
	"github.com/toolbelt/toolbelt/timetrack/internal/ledgerjson"
	"github.com/toolbelt/toolbelt/timetrack/internal/store"
)

// An Executor stores a ledger's bytes. A [Tracker] makes one call at a time, and
// keeps the slices that pass either way, so neither side may change them later.
type Executor interface {
	// Load returns the stored bytes, or none if nothing is stored yet.
	Load(ctx context.Context) ([]byte, error)

	// Update calls revise once, with the stored bytes, and stores what it returns,
	// whole or not at all, while it keeps every other writer out. If revise fails,
	// Update stores nothing and returns that error. A nil error means that the
	// revision will survive a crash; after any other, the Tracker offers the change
	// again with its next one. Only an error that matches [toolbelt.ErrDeclined]
	// fails the call, and drops the change.
	Update(ctx context.Context, revise func(stored []byte) (Revision, error)) error
}

// A Revision is what an [Executor] is asked to store.
type Revision struct {
	// Data is the whole new ledger.
	Data []byte

	// Backup means that the stored bytes could not be parsed. The Executor must
	// put a copy of them somewhere safe first, and store nothing if it cannot.
	Backup bool
}

// storage is an Executor as the store takes it.
type storage struct{ Executor }

func (s storage) Update(ctx context.Context, revise func([]byte) (store.Revision, error)) error {
	return s.Executor.Update(ctx, func(stored []byte) (Revision, error) {
		revision, err := revise(stored)
		return Revision(revision), err
	})
}

// LocalExecutor is the default [Executor]. It keeps the ledger in a file that any
// number of processes can share.
type LocalExecutor struct {
	// Path is the file, or a symlink to it.
	Path string

	before func(atomicfile.Step) error // stands in for a failing disk in tests
}

// Load reads the file. It takes no lock and creates nothing.
func (e LocalExecutor) Load(context.Context) ([]byte, error) {
	return readLedger(e.Path)
}

// Update waits up to 5 seconds for the lock file NAME.lock, then replaces the file
// through a synced temporary one. A backup is named NAME.corrupt-HASH. A new file
// has mode 0600, and a new directory 0700.
func (e LocalExecutor) Update(ctx context.Context, revise func(stored []byte) (Revision, error)) error {
	// Writers that come through different links must meet at one lock.
	path, err := atomicfile.Resolve(e.Path)
	if err != nil {
		return err
	}
	if err := atomicfile.Writable(path); err != nil {
		return err
	}
	if err := atomicfile.MkdirAll(filepath.Dir(path)); err != nil {
		return err
	}
	unlock, err := atomicfile.Lock(ctx, path+".lock")
	if err != nil {
		return err
	}
	defer unlock()

	stored, err := readLedger(path)
	if err != nil {
		return err
	}
	revision, err := revise(stored)
	if err != nil {
		return err
	}
	root, err := os.OpenRoot(filepath.Dir(path))
	if err != nil {
		return err
	}
	defer func() { _ = root.Close() }()
	dir := atomicfile.Dir{Root: root, Before: e.before}
	name := filepath.Base(path)
	if revision.Backup {
		sum := sha256.Sum256(stored)
		if err := dir.Replace(fmt.Sprintf("%s.corrupt-%x", name, sum[:8]), stored); err != nil {
			// Not wrapped: the copy's ErrNotDurable would say that the ledger was replaced.
			return errors.New("copying the damaged ledger: " + err.Error())
		}
	}
	return dir.Replace(name, revision.Data)
}

func readLedger(path string) ([]byte, error) {
	info, err := os.Stat(path)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return nil, nil
	case err != nil:
		return nil, err
	case !info.Mode().IsRegular(): // a pipe would block for ever, and a device be renamed over
		return nil, errors.New("it is not a regular file")
	case info.Size() > ledgerjson.MaxBytes:
		return nil, ledgerjson.ErrSize
	}
	return atomicfile.ReadFile(path)
}
