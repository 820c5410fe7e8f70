package dotenv

import (
	"context"
	"errors"

	"github.com/toolbelt/toolbelt/dotenv/internal/disk"
	"github.com/toolbelt/toolbelt/internal/atomicfile"
	"github.com/toolbelt/toolbelt/internal/fault"
	"github.com/toolbelt/toolbelt/internal/text"
)

// LocalExecutor is the default Executor. It works on the files below Dir whose
// names are .env, .env.* or *.env, and on templates such as env.example. It follows
// a symlink only to another such file.
//
// A write is atomic and durable, keeps the file's owner, mode and access list (a
// new one has mode 0600) and leaves no other file behind. Writers, in any process,
// take turns on a lock of the file's directory, and give up after five seconds.
type LocalExecutor struct {
	// Dir is the directory. Empty means the current one.
	Dir string
}

// List implements [Executor].
func (e LocalExecutor) List(ctx context.Context, dir string) ([]string, error) {
	return disk.Dir(e.Dir).List(ctx, dir)
}

// Load implements [Executor]. It refuses a file of over 16 MiB.
func (e LocalExecutor) Load(ctx context.Context, name string) (File, error) {
	file, err := disk.Dir(e.Dir).Load(ctx, name)
	return localFile(name, file), err
}

// Update implements [Executor]. It removes the file if change returns nil.
func (e LocalExecutor) Update(ctx context.Context, name string, change func(File) ([]byte, error)) error {
	err := disk.Dir(e.Dir).Update(ctx, name, func(file disk.File) ([]byte, error) {
		return change(localFile(name, file))
	})
	return codeNotWritable(name, err)
}

// Relink implements [Executor].
func (e LocalExecutor) Relink(ctx context.Context, name, target string) error {
	return disk.Dir(e.Dir).Relink(ctx, name, target)
}

func localFile(name string, file disk.File) File {
	return File{
		Exists:      file.Exists,
		Data:        file.Data,
		Link:        file.Link,
		notWritable: codeNotWritable(name, file.NotWritable),
	}
}

// codeNotWritable gives an error of package atomicfile its code, if it has none yet.
func codeNotWritable(name string, err error) error {
	if errors.Is(err, atomicfile.ErrNotWritable) && !errors.Is(err, ErrNotWritable) {
		return fault.New(ErrNotWritable, "nothing was changed in %s: %w", text.Quote(name), err)
	}
	return err
}
