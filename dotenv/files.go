package dotenv

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"unicode"

	"github.com/toolbelt/toolbelt"
	"github.com/toolbelt/toolbelt/internal/atomicfile"
	"github.com/toolbelt/toolbelt/internal/fault"
	"github.com/toolbelt/toolbelt/internal/text"
)

const (
	envFile       = ".env"
	profilePrefix = ".env."
)

// isEnvName reports whether the file tools may touch a file called base.
func isEnvName(base string) bool {
	// On Windows, "run.bat:x.env" would name a stream of run.bat.
	odd := func(r rune) bool { return r == ':' || r == '\\' || unicode.IsControl(r) }
	return (strings.HasSuffix(base, envFile) || strings.HasPrefix(base, profilePrefix) && base != profilePrefix) &&
		!strings.HasSuffix(base, atomicfile.TempSuffix) && !strings.ContainsFunc(base, odd)
}

func errNotEnvFile(name string) error {
	return fault.New(toolbelt.ErrOutsideRoot, "%s is out of reach; name a file below the working directory that is called .env, .env.* or *.env, as any file that it links to must be", text.Quote(name))
}

// fileName returns the Executor's name for a caller's path. Every way to the
// Executor leads through it.
func (w *Workspace) fileName(given string) (string, error) {
	if w.files == nil {
		return "", fault.New(toolbelt.ErrInvalidArguments, "this Workspace has no files; set Config.Dir or Config.Executor")
	}
	name := filepath.Clean(cmp.Or(given, envFile))
	if filepath.IsAbs(name) && w.dir != "" {
		name, _ = filepath.Rel(w.dir, name) // on failure it is empty, and so not local
	}
	if !filepath.IsLocal(name) || !isEnvName(filepath.Base(name)) {
		return "", errNotEnvFile(given)
	}
	return filepath.ToSlash(name), nil
}

func isUTF16(data []byte) bool {
	return bytes.HasPrefix(data, []byte{0xff, 0xfe}) || bytes.HasPrefix(data, []byte{0xfe, 0xff})
}

const utf16Message = "the file is UTF-16, which is unreadable by other programs; save it as UTF-8"

// parseFile keeps a UTF-8 byte order mark, for an edit to keep and the lint to find.
func (w *Workspace) parseFile(file File) (*Document, error) {
	data := file.Data
	if isUTF16(data) {
		var err error
		if data, err = text.Decode(data); err != nil {
			return nil, fmt.Errorf("decoding UTF-16: %w", err)
		}
	}
	return w.Parse(string(data)), nil
}

// read loads and parses a file that must exist.
func (w *Workspace) read(ctx context.Context, name string) (File, *Document, error) {
	file, err := w.files.Load(ctx, name)
	if err != nil {
		return file, nil, err
	}
	if !file.Exists {
		return file, nil, fault.New(toolbelt.ErrNotFound, "there is no file %s; check the name, or create the file by setting a key in it", text.Quote(name))
	}
	doc, err := w.parseFile(file)
	return file, doc, err
}

// profiles returns the suffixes of the .env.* files in dir, sorted.
func (w *Workspace) profiles(ctx context.Context, dir string) ([]string, error) {
	names, err := w.files.List(ctx, dir)
	var profiles []string
	for _, name := range names {
		if profile, ok := strings.CutPrefix(name, profilePrefix); ok && isEnvName(name) {
			profiles = append(profiles, profile)
		}
	}
	slices.Sort(profiles)
	return profiles, err
}

// EditFile is [Document.Edit] on a file, which it creates if there is none. An
// empty path means ".env". It writes through a symlink, and refuses a UTF-16
// file with [ErrUnsupportedEncoding].
func (w *Workspace) EditFile(ctx context.Context, path string, req EditRequest) (EditResult, error) {
	e, err := w.editFile(ctx, path, req, unlimited)
	return e.EditResult, err
}

func (w *Workspace) editFile(ctx context.Context, path string, req EditRequest, limit int) (e edited, err error) {
	name, err := w.fileName(path)
	if err != nil {
		return e, err
	}
	err = w.files.Update(ctx, name, func(file File) ([]byte, error) {
		// UTF-8 lines added to UTF-16, with its mark or without, would spoil the file.
		if isUTF16(file.Data) || slices.Contains(file.Data[:min(2, len(file.Data))], 0) {
			return nil, fault.New(ErrUnsupportedEncoding, "nothing was changed: %s", utf16Message)
		}
		var err error
		if e, err = w.Parse(string(file.Data)).edit(ctx, req, limit); err != nil {
			return nil, err
		}
		return []byte(e.doc.src), nil
	})
	if err != nil {
		return edited{}, err
	}
	return e, nil
}
