//go:build unix

package atomicfile

import (
	"errors"
	"io/fs"
	"os"
	"syscall"

	"github.com/gofrs/flock"
	"golang.org/x/sys/unix"
)

// Open is os.Open, in a way that lets a writer replace the file meanwhile.
func Open(path string) (*os.File, error) { return os.Open(path) }

func dirLock(dir string) *flock.Flock { return flock.New(dir, flock.SetFlag(os.O_RDONLY)) }

func syncDir(root *os.Root, name string) error {
	dir, err := root.Open(name)
	if err != nil {
		return err
	}
	err = dir.Sync()
	// Some network and shared-folder file systems have no such call.
	if errors.Is(err, syscall.EINVAL) || errors.Is(err, errors.ErrUnsupported) {
		err = nil
	}
	return errors.Join(err, dir.Close())
}

func deniesWriting(path string) bool {
	err := unix.Access(path, unix.W_OK)
	return errors.Is(err, fs.ErrPermission) || errors.Is(err, syscall.EROFS)
}

// keepAccess gives file the owner, access list and mode of the one at oldPath. It
// sets only what differs, since some file systems refuse every such change.
func keepAccess(file *os.File, oldPath string, old fs.FileInfo) error {
	fresh, err := file.Stat()
	if err != nil {
		return err
	}
	want, wantKnown := old.Sys().(*syscall.Stat_t)
	have, haveKnown := fresh.Sys().(*syscall.Stat_t)
	if wantKnown && haveKnown && (want.Uid != have.Uid || want.Gid != have.Gid) {
		if err := file.Chown(int(want.Uid), int(want.Gid)); err != nil {
			return err
		}
	}
	if err := keepAccessList(file, oldPath); err != nil {
		return err
	}
	if fresh.Mode() == old.Mode() {
		return nil
	}
	return file.Chmod(old.Mode())
}
