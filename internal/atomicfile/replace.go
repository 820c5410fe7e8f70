// Package atomicfile replaces files so that a reader, or a crash, sees the old
// content or the new and nothing between, and locks out other writers meanwhile.
package atomicfile

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
)

// TempSuffix ends the name of a file that is being written. The name is fixed,
// which the writer's lock makes safe, so the next write clears what a crash left.
const TempSuffix = ".toolbelt-tmp~"

// ErrNotDurable marks a failure after the rename: readers see the new content,
// but a power cut could still undo it.
var ErrNotDurable = errors.New("the file was replaced, but its directory could not be synced")

// A Step is one system call of a replacement.
type Step string

// The steps, in order.
const (
	StepCreate  Step = "create"
	StepWrite   Step = "write"
	StepSync    Step = "sync"
	StepRename  Step = "rename"
	StepSyncDir Step = "sync directory"
)

// A Dir replaces files below Root. The caller holds a lock on them.
type Dir struct {
	Root *os.Root

	// Before, if set, runs ahead of each step, and its error fails that step.
	// Tests use it to stand in for a failing disk.
	Before func(Step) error
}

// Replace makes data the content of name. The file keeps its mode and, where the
// system allows, its owner; a new one is 0600. A symlink at name is itself
// replaced, so resolve it first to write through it.
func (d Dir) Replace(name string, data []byte) error {
	old, err := d.Root.Stat(name)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return d.swap(name, func(temp string) error {
		file, err := d.Root.OpenFile(temp, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
		if err != nil {
			return err
		}
		return errors.Join(d.fill(file, data, old), file.Close())
	})
}

// MkdirAll is os.MkdirAll with mode 0700. It syncs each new directory's parent,
// or a power cut could take the directory and the synced files in it.
func MkdirAll(dir string) error {
	parent := filepath.Dir(dir)
	if _, err := os.Stat(dir); !errors.Is(err, fs.ErrNotExist) || parent == dir {
		return err
	}
	if err := MkdirAll(parent); err != nil {
		return err
	}
	root, err := os.OpenRoot(parent)
	if err != nil {
		return err
	}
	return errors.Join(root.MkdirAll(filepath.Base(dir), 0o700), syncDir(root, "."), root.Close())
}

// Relink makes name a symlink to target.
func (d Dir) Relink(name, target string) error {
	return d.swap(name, func(temp string) error { return d.Root.Symlink(target, temp) })
}

func (d Dir) fill(file *os.File, data []byte, old fs.FileInfo) error {
	if old != nil {
		keepOwner(file, old)
		if err := file.Chmod(old.Mode().Perm()); err != nil {
			return err
		}
	}
	if err := d.do(StepWrite, func() error { _, err := file.Write(data); return err }); err != nil {
		return err
	}
	return d.do(StepSync, file.Sync)
}

// swap has create make a temporary file, and moves that over name.
func (d Dir) swap(name string, create func(temp string) error) error {
	temp := name + TempSuffix
	_ = d.Root.Remove(temp) // if one stays, create reports it
	err := d.do(StepCreate, func() error { return create(temp) })
	if err == nil {
		err = d.do(StepRename, func() error { return d.Root.Rename(temp, name) })
	}
	if err != nil {
		_ = d.Root.Remove(temp)
		return err
	}
	if err := d.do(StepSyncDir, func() error { return syncDir(d.Root, filepath.Dir(name)) }); err != nil {
		return fmt.Errorf("%w: %w", ErrNotDurable, err)
	}
	return nil
}

func (d Dir) do(step Step, call func() error) error {
	if d.Before != nil {
		if err := d.Before(step); err != nil {
			return err
		}
	}
	return call()
}
