package atomicfile

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
)

// Resolve returns path with every symlink followed. Unlike filepath.EvalSymlinks
// it takes a path, or a link to one, that does not exist yet.
func Resolve(path string) (string, error) {
	const maxLinks = 40
	missing := ""
	for links := 0; links <= maxLinks; {
		resolved, err := filepath.EvalSymlinks(path)
		if err == nil {
			return filepath.Join(resolved, missing), nil
		}
		// Split, not Dir: cleaning "link/.." would skip the link.
		dir, base := filepath.Split(path)
		if !errors.Is(err, fs.ErrNotExist) || path == filepath.Dir(path) {
			return "", err
		}
		target, err := os.Readlink(path)
		switch {
		case base == "":
			path = dir[:len(dir)-1]
		case err != nil:
			path = dir
			missing = filepath.Join(base, missing)
		case filepath.IsAbs(target):
			path = target
			links++
		default:
			path = dir + target
			links++
		}
	}
	return "", fmt.Errorf("%s: too many symbolic links", path)
}
