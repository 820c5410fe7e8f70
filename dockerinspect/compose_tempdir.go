package dockerinspect

import (
	"io/fs"
	"os"
	"path/filepath"
	"sync"
)

// A tempDir is a private folder that is made when it is first needed. A call
// removes it on return, even while a canceled check is still running.
type tempDir struct {
	mu      sync.Mutex
	path    string
	removed bool
}

func (d *tempDir) write(name string, data []byte) (path string, err error) {
	d.mu.Lock()
	defer d.mu.Unlock()
	if d.removed {
		return "", fs.ErrClosed
	}
	if d.path == "" {
		parent, _ := filepath.Abs(os.TempDir()) // compose-go would start a relative path at the project
		if d.path, err = os.MkdirTemp(parent, "toolbelt-compose-"); err != nil {
			return "", err
		}
	}
	path = filepath.Join(d.path, name)
	return path, os.WriteFile(path, data, 0o600)
}

func (d *tempDir) remove() {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.removed = true
	_ = os.RemoveAll(d.path) // the copies hold no secret, so one left behind does no harm
}
