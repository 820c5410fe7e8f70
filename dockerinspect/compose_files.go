package dockerinspect

import (
	"errors"
	"io"
	"io/fs"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/toolbelt/toolbelt"
	"github.com/toolbelt/toolbelt/internal/fault"
	"github.com/toolbelt/toolbelt/internal/text"
)

// Compose's names for its files, in its order. They are in compose-go's package
// cli, which would link its command-line machinery.
var (
	usualNames    = []string{"compose.yaml", "compose.yml", "docker-compose.yml", "docker-compose.yaml"}
	overrideNames = []string{"compose.override.yml", "compose.override.yaml", "docker-compose.override.yml", "docker-compose.override.yaml"}
)

// A place is a path, and the way to show it: a variable in it stays as written.
type place struct {
	path  string // absolute, or empty for a place that is nowhere near the root
	shown string
}

func (p place) join(name string) place {
	if p.path == "" {
		return place{shown: path.Join(p.shown, name)}
	}
	return place{filepath.Join(p.path, name), path.Join(p.shown, name)}
}

func (p place) parent() place { return place{filepath.Dir(p.path), path.Dir(p.shown)} }

// A file is a Compose file, or an env file as far as a position needs one.
type file struct {
	place
	dir    place // where its relative paths start
	given  bool  // whether its text is the caller's
	parsed bool  // whether docs is all of it
	docs   []*node
}

func (f *file) meantAsCompose() bool {
	name := strings.ToLower(filepath.Base(f.path))
	return f.given || strings.Contains(name, "compose") && (strings.HasSuffix(name, ".yaml") || strings.HasSuffix(name, ".yml"))
}

// resolve returns the place that n names, starting from dir.
func (c *checker) resolve(dir place, n *node) place {
	shown := filepath.ToSlash(n.value)
	if n.secret {
		shown = n.written
	}
	if n.host {
		c.unvetted = text.Quote(n.written) + " depends on the host's environment"
	}
	switch {
	case strings.HasPrefix(n.value, "~"):
		return place{shown: shown}
	case !filepath.IsAbs(n.value):
		return place{dir.join(n.value).path, path.Join(dir.shown, shown)}
	case strings.Contains(n.value, ".."): // Compose leaves it to the system, which follows a link first
		c.unvetted = text.Quote(n.written) + " is an absolute path that holds \"..\""
	}
	return place{filepath.Clean(n.value), shown}
}

var errOutside = errors.New("outside the root")

// stat returns p's name within the root, and what is there.
func (c *checker) stat(p place) (string, fs.FileInfo, error) {
	name, err := filepath.Rel(c.dir, p.path)
	if err != nil || !filepath.IsLocal(name) {
		return "", nil, errOutside
	}
	info, err := c.root.Stat(name)
	if err != nil {
		// Package os does not export its error for a link that leads out.
		if _, escape := c.root.Stat(".."); errors.Is(err, errors.Unwrap(escape)) {
			return "", nil, errOutside
		}
	}
	return name, info, withoutPath(err)
}

// withoutPath drops the path from an error, as it can hold a variable's value.
func withoutPath(err error) error {
	if failure, ok := errors.AsType[*fs.PathError](err); ok {
		return failure.Err
	}
	return err
}

// read returns the file at p, or enough of it to show that it is too large.
func (c *checker) read(at position, p place) ([]byte, error) {
	name, info, err := c.stat(p)
	if err != nil {
		return nil, err
	}
	if !info.Mode().IsRegular() { // opening a pipe would wait for ever
		return nil, errors.New("not a regular file")
	}
	if c.fileCount++; c.fileCount > maxFiles {
		c.refuse(at, "there are more than 1,000 files")
	}
	if !c.spend(at, 0, int(min(info.Size(), maxFileBytes))) {
		return nil, nil
	}
	f, err := c.root.Open(name)
	if err != nil {
		return nil, withoutPath(err)
	}
	defer func() { _ = f.Close() }() // it was only read
	data, err := io.ReadAll(io.LimitReader(f, maxFileBytes+1))
	return data, withoutPath(err)
}

// unreadable reports why the file at p, which is named at a position, was not read.
func (c *checker) unreadable(at position, p place, err error) {
	switch {
	case errors.Is(err, errOutside):
		c.errorf(at, RuleOutsideRoot, "%s is remote or outside the root, and was not read; use a file inside the project", text.Quote(p.shown))
	case errors.Is(err, fs.ErrNotExist):
		c.errorf(at, RuleFile, "%s does not exist", text.Quote(p.shown))
	default:
		c.errorf(at, RuleFile, "%s cannot be read: %v", text.Quote(p.shown), err)
	}
}

// remote matches what Compose would fetch, even where a local file has that name.
var remote = regexp.MustCompile(`://|^github\.com/|^[^/]*@[^/]*:`)

// locate returns the place of the Compose file that an include or extends names.
func (c *checker) locate(n *node) place {
	if remote.MatchString(n.value) {
		return place{shown: n.written}
	}
	return c.resolve(n.file.dir, n)
}

// open parses the Compose file at p, which n names. Where it cannot, it says
// why, and the file is not marked as parsed.
func (c *checker) open(n *node, p, dir place) *file {
	f := &file{place: p, dir: dir}
	if main := c.main[0]; main.given && main.path == p.path {
		c.unvetted = "the content refers to its own path, where the CLI would read another text"
		f.given = true
		if c.spend(n.position, 0, len(c.content)) {
			c.parse(f, c.content)
		}
	} else if data, err := c.read(n.position, p); err != nil {
		c.unreadable(n.position, p, err)
	} else {
		c.parse(f, data)
	}
	return f
}

// openMain parses the file that the caller names, or the usual one and its override.
func (c *checker) openMain(name string) ([]*file, error) {
	if !filepath.IsAbs(name) {
		name = filepath.Join(c.dir, name)
	}
	shown, err := filepath.Rel(c.dir, name)
	if err != nil {
		shown = name
	}
	places := []place{{filepath.Clean(name), filepath.ToSlash(shown)}}
	_, info, err := c.stat(places[0])
	if errors.Is(err, errOutside) {
		return nil, mainError(places[0], err)
	}
	if dir := places[0]; err == nil && info.IsDir() {
		places = c.firstOf(dir, usualNames)
		switch {
		case len(c.content) > 0:
			places = append(places, dir.join(usualNames[0]))[:1]
		case len(places) == 0:
			return nil, fault.New(toolbelt.ErrNotFound, "%s holds none of %s; give path or content", text.Quote(dir.shown), text.Join(usualNames))
		default:
			places = append(places, c.firstOf(dir, overrideNames)...)
		}
	}
	var files []*file
	for _, p := range places {
		f := &file{place: p, dir: p.parent(), given: len(c.content) > 0}
		data := c.content
		if !f.given {
			if data, err = c.read(position{file: f}, p); err != nil {
				return nil, mainError(p, err)
			}
		}
		c.parse(f, data)
		files = append(files, f)
	}
	return files, nil
}

// firstOf returns the first of the names that exists in dir, or nothing.
func (c *checker) firstOf(dir place, names []string) []place {
	i := slices.IndexFunc(names, func(name string) bool {
		_, _, err := c.stat(dir.join(name))
		return !errors.Is(err, fs.ErrNotExist)
	})
	if i < 0 {
		return nil
	}
	return []place{dir.join(names[i])}
}

func mainError(p place, err error) error {
	switch {
	case errors.Is(err, errOutside):
		return fault.New(toolbelt.ErrOutsideRoot, "%s is outside the root, or a link that leaves it or is absolute; give a path inside the project", text.Quote(p.shown))
	case errors.Is(err, fs.ErrNotExist):
		return fault.New(toolbelt.ErrNotFound, "%s does not exist; give another path, or content", text.Quote(p.shown))
	}
	return fault.New(toolbelt.ErrFailed, "%s cannot be read: %w", text.Quote(p.shown), err)
}
