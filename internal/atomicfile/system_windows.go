package atomicfile

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/gofrs/flock"
	"golang.org/x/sys/windows"
)

// Open is os.Open, in a way that lets a writer replace the file meanwhile.
// A Root opens files with delete sharing, which a rename over them needs.
func Open(path string) (*os.File, error) {
	path, err := Resolve(path)
	if err != nil {
		return nil, err
	}
	root, err := os.OpenRoot(filepath.Dir(path))
	if err != nil {
		return nil, err
	}
	defer func() { _ = root.Close() }() // nothing is written through it
	return root.Open(filepath.Base(path))
}

// dirLock locks a file named after dir, since Windows cannot lock a directory.
func dirLock(dir string) *flock.Flock {
	sum := sha256.Sum256([]byte(strings.ToLower(dir)))
	return flock.New(filepath.Join(os.TempDir(), fmt.Sprintf("toolbelt-%x.lock", sum[:12])))
}

// syncDir does nothing: Windows cannot flush a directory.
func syncDir(*os.Root, string) error { return nil }

// deniesWriting adds nothing here: the read-only attribute shows in the mode.
func deniesWriting(string) bool { return false }

// keepAccess gives file the owner and access list of the one at oldPath.
func keepAccess(file *os.File, oldPath string, _ fs.FileInfo) error {
	const parts = windows.OWNER_SECURITY_INFORMATION | windows.DACL_SECURITY_INFORMATION
	want, err := windows.GetNamedSecurityInfo(oldPath, windows.SE_FILE_OBJECT, parts)
	switch {
	case errors.Is(err, errors.ErrUnsupported): // the file system has no access lists
		return nil
	case err != nil:
		return err
	}
	have, err := windows.GetNamedSecurityInfo(file.Name(), windows.SE_FILE_OBJECT, parts)
	if err != nil || want == nil || have != nil && have.String() == want.String() {
		return err
	}

	owner, _, ownerErr := want.Owner()
	list, _, listErr := want.DACL()
	control, _, controlErr := want.Control()
	if err := errors.Join(ownerErr, listErr, controlErr); err != nil {
		return err
	}
	inheritance := windows.SECURITY_INFORMATION(windows.UNPROTECTED_DACL_SECURITY_INFORMATION)
	if control&windows.SE_DACL_PROTECTED != 0 {
		inheritance = windows.PROTECTED_DACL_SECURITY_INFORMATION
	}
	return windows.SetNamedSecurityInfo(file.Name(), windows.SE_FILE_OBJECT, parts|inheritance, owner, nil, list, nil)
}
