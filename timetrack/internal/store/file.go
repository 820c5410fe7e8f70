package store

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
)

// File is the [Storage] behind timetrack.LocalExecutor, which documents it.
type File struct {
	Path string

	// Before stands in for a failing disk in tests.
	Before func(atomicfile.Step) error
}

// Load reads the file.
func (f File) Load(context.Context) ([]byte, error) {
	return readLedger(f.Path)
}

// Update replaces the file under its lock.
func (f File) Update(ctx context.Context, revise func(stored []byte) (Revision, error)) error {
	// Writers that come through different links must meet at one lock.
	path, err := atomicfile.Resolve(f.Path)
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
	dir := atomicfile.Dir{Root: root, Before: f.Before}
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
