package dotenv

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/toolbelt/toolbelt"
	"github.com/toolbelt/toolbelt/internal/atomicfile"
	"github.com/toolbelt/toolbelt/internal/fault"
	"github.com/toolbelt/toolbelt/internal/text"
)

// An Executor does all of a Workspace's reading and writing. Names are clean,
// slash-separated and relative to the Workspace's directory, as in [io/fs].
//
// An Executor sees values, and its errors reach the model, so they must not quote
// a file. It must be safe for concurrent use.
type Executor interface {
	// List returns the names, without dir, of the files in dir, which may be ".".
	List(ctx context.Context, dir string) ([]string, error)

	// Load reads a file, through any symlink. A missing file is no error.
	Load(ctx context.Context, name string) (File, error)

	// Update loads a file and replaces its content with what change returns,
	// through any symlink and under a lock that keeps other updates out. It
	// creates a missing file. If change fails, it writes nothing and returns that
	// error. Change may call List and Load.
	Update(ctx context.Context, name string, change func(File) ([]byte, error)) error

	// Relink points the symlink name at target, a file in the same directory. It
	// is called only where Load has reported a Link.
	Relink(ctx context.Context, name, target string) error
}

// A File is what an Executor found under a name.
type File struct {
	// Exists is false if there is no file, or only a symlink that leads to none.
	Exists bool

	// Data is the file's content.
	Data []byte

	// Link is empty unless the name is a symlink. Then it is the name of the file
	// that the link leads to in the end.
	Link string
}

// LocalExecutor is the default Executor. It works on the files below Dir whose
// names are .env, .env.* or *.env, and follows a symlink only to another such file.
//
// A write is atomic and durable, keeps the file's mode (0600 for a new one) and
// leaves no other file behind. Writers, in any process, take turns on a lock of
// the file's directory, and give up after five seconds.
type LocalExecutor struct {
	// Dir is the directory. Empty means the current one.
	Dir string
}

const maxFile = 16 << 20

// List implements [Executor].
func (e LocalExecutor) List(ctx context.Context, dir string) (names []string, err error) {
	err = e.at(ctx, dir, func(root *os.Root, resolved string) error {
		entries, err := fs.ReadDir(root.FS(), filepath.ToSlash(resolved))
		for _, entry := range entries {
			if !entry.IsDir() {
				names = append(names, entry.Name())
			}
		}
		return err
	})
	return names, err
}

// Load implements [Executor]. It refuses a file of over 16 MiB.
func (e LocalExecutor) Load(ctx context.Context, name string) (file File, err error) {
	err = e.at(ctx, name, func(root *os.Root, resolved string) error {
		file, err = load(root, name, resolved)
		return err
	})
	return file, err
}

// Update implements [Executor].
func (e LocalExecutor) Update(ctx context.Context, name string, change func(File) ([]byte, error)) error {
	return e.at(ctx, name, func(root *os.Root, resolved string) error {
		unlock, err := atomicfile.LockDir(ctx, filepath.Join(root.Name(), filepath.Dir(resolved)))
		if err != nil {
			return err
		}
		defer unlock()
		file, err := load(root, name, resolved)
		if err != nil {
			return err
		}
		data, err := change(file)
		switch {
		case err != nil:
			return err
		case len(data) > maxFile: // it could not be loaded again
			return fault.New(toolbelt.ErrTooLarge, "%s would be over the limit of 16 MiB; nothing was changed", text.Quote(name))
		case file.Exists && string(data) == string(file.Data): // a write would restart whatever watches the file
			return nil
		}
		return atomicfile.Dir{Root: root}.Replace(resolved, data)
	})
}

// Relink implements [Executor].
func (e LocalExecutor) Relink(ctx context.Context, name, target string) error {
	dir, base := filepath.Split(filepath.FromSlash(name))
	if !isEnvName(base) || !isEnvName(target) || target != filepath.Base(target) {
		return errNotEnvFile(name)
	}
	return e.at(ctx, dir, func(root *os.Root, resolved string) error {
		unlock, err := atomicfile.LockDir(ctx, filepath.Join(root.Name(), resolved))
		if err != nil {
			return err
		}
		defer unlock()
		link := filepath.Join(resolved, base)
		// A real file that has taken the link's place would be lost.
		if _, err := root.Readlink(link); err != nil {
			return fmt.Errorf("%s is no longer a symlink; call again: %w", text.Quote(name), err)
		}
		return atomicfile.Dir{Root: root}.Relink(link, target)
	})
}

// at calls use with the directory and with name's path in it, free of symlinks.
// The Root stops a link that is swapped in after that from leading out.
func (e LocalExecutor) at(ctx context.Context, name string, use func(root *os.Root, resolved string) error) (err error) {
	if err := fault.Context(ctx); err != nil {
		return err
	}
	dir, err := filepath.Abs(e.Dir)
	if err == nil {
		dir, err = atomicfile.Resolve(dir)
	}
	if err != nil {
		return err
	}
	resolved, err := atomicfile.Resolve(filepath.Join(dir, name))
	if err != nil {
		return err
	}
	if resolved, err = filepath.Rel(dir, resolved); err != nil || !filepath.IsLocal(resolved) {
		return fault.New(toolbelt.ErrOutsideRoot, "%s leads out of the working directory; name a file below it", text.Quote(name))
	}
	root, err := os.OpenRoot(dir)
	if err == nil {
		defer func() { _ = root.Close() }() // nothing is written through it
		err = use(root, resolved)
	}
	if errors.Is(err, fs.ErrNotExist) {
		return fault.New(toolbelt.ErrNotFound, "the directory for %s does not exist; check the path (%w)", text.Quote(name), err)
	}
	return err
}

func load(root *os.Root, name, resolved string) (file File, err error) {
	// A link called x.env must not open a script or a private key to an edit.
	if !isEnvName(filepath.Base(resolved)) {
		return file, errNotEnvFile(name)
	}
	if info, err := os.Lstat(filepath.Join(root.Name(), name)); err == nil && info.Mode()&fs.ModeSymlink != 0 {
		file.Link = filepath.ToSlash(resolved)
	}
	info, err := root.Stat(resolved)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return file, nil
	case err != nil:
		return file, err
	case !info.Mode().IsRegular(): // reading a named pipe would block
		return file, fault.New(toolbelt.ErrInvalidArguments, "%s is a directory or a special file; name a regular file", text.Quote(name))
	case info.Size() > maxFile:
		return file, fault.New(toolbelt.ErrTooLarge, "%s is over the limit of 16 MiB", text.Quote(name))
	}
	file.Data, err = root.ReadFile(resolved)
	file.Exists = err == nil
	return file, err
}
