package atomicfile

import (
	"crypto/sha256"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/gofrs/flock"
)

// dirLock locks a file named after dir, since Windows cannot lock a directory.
func dirLock(dir string) *flock.Flock {
	sum := sha256.Sum256([]byte(strings.ToLower(dir)))
	return flock.New(filepath.Join(os.TempDir(), fmt.Sprintf("toolbelt-%x.lock", sum[:12])))
}

// syncDir does nothing: Windows cannot flush a directory.
func syncDir(*os.Root, string) error { return nil }

// keepOwner does nothing: a new file takes its directory's access list.
func keepOwner(*os.File, fs.FileInfo) {}
