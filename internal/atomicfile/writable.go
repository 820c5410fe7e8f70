package atomicfile

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"syscall"
)

// ErrNotWritable marks a file that no retry can replace until a person has acted.
// The error that wraps it says why.
var ErrNotWritable = errors.New("the file cannot be replaced")

var (
	errReadOnly = fmt.Errorf("%w: it is read-only; ask its owner to allow writing", ErrNotWritable)
	errMounted  = fmt.Errorf("%w: it is mounted as a single file; ask the host to mount its folder instead",
		ErrNotWritable)
)

// Writable fails with [ErrNotWritable] if the file at path is read-only, which a
// rename would not notice, or is a mount point, which cannot be renamed over and
// could be torn by a write in place. A missing file is writable. It changes nothing
// and needs no lock, so a caller can refuse before it does anything else.
func Writable(path string) error {
	info, err := os.Stat(path)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return nil
	case err != nil:
		return err
	case info.Mode().Perm()&0o222 == 0: // the system would let root write all the same
		return errReadOnly
	case deniesWriting(path):
		return errReadOnly
	case isMountPoint(path):
		return errMounted
	}
	return nil
}

// explainMount names the cause of a failed rename where isMountPoint cannot tell.
func explainMount(err error) error {
	if errors.Is(err, syscall.EBUSY) {
		return errMounted
	}
	return err
}
