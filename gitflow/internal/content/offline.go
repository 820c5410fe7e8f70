package content

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/toolbelt/toolbelt"
	"github.com/toolbelt/toolbelt/gitflow/internal/git"
	"github.com/toolbelt/toolbelt/gitflow/internal/pathspec"
	"github.com/toolbelt/toolbelt/gitflow/internal/porcelain"
)

// Offline returns c kept from every other machine. In a partial clone, even a command
// that reads would fetch the objects that it lacks.
func Offline(c toolbelt.Command) toolbelt.Command {
	// The first is for git 2.45 and later. The second allows no way to reach a remote.
	c.Env = append(slices.Clip(c.Env), "GIT_NO_LAZY_FETCH=1", "GIT_ALLOW_PROTOCOL=none")
	return c
}

// Read returns all that c prints, which may pass an Executor's usual limit: git cannot
// give a part of a status, or of one file's patch. In a partial clone it fails rather
// than fetch.
func Read(s *git.Session, c toolbelt.Command, tolerated ...int) string {
	c.MaxOutput = maxOutput
	failedBefore := s.Err != nil
	out := s.Run(Offline(c), tolerated...)
	complaint := string(out.Stderr)
	if strings.Contains(complaint, "transport '") || strings.Contains(complaint, "lazy fetching disabled") {
		s.Err = nil // git's own words would blame the protocol
		refuseMissing(s)
	}
	if !failedBefore && errors.Is(s.Err, toolbelt.ErrTimeout) {
		s.Err = fmt.Errorf("%w; name a folder in paths to ask for less", s.Err)
	}
	if out.StdoutCut {
		s.Refuse(toolbelt.ErrTooLarge, "git printed more than can be held; name fewer or smaller files in paths")
	}
	if s.Err != nil {
		return ""
	}
	return string(out.Stdout)
}

// refuseMissing fails the session for content that a partial clone lacks.
func refuseMissing(s *git.Session) {
	s.Refuse(toolbelt.ErrNotFound, "this partial clone lacks some of that content, and this tool does not fetch; "+
		"name other paths, or switch to those commits with git_branch_plan, which brings their files")
}

// List returns the paths that git ls-files prints with args.
func List(s *git.Session, args ...string) []string {
	c := s.ReadCommand(append([]string{"ls-files", "-z"}, args...)...)
	return porcelain.Split(Read(s, c), "\x00")
}

// IndexEntries returns what the index has within paths.
func IndexEntries(s *git.Session, paths pathspec.Set) []porcelain.IndexEntry {
	if len(paths) == 0 {
		return nil
	}
	c := s.ReadCommand(append([]string{"ls-files", "-z", "--stage"}, paths.Args()...)...)
	entries, err := porcelain.ParseIndex(Read(s, c))
	s.Fail(err)
	return slices.DeleteFunc(entries, func(e porcelain.IndexEntry) bool { return !paths.Holds(e.Path) })
}

// Changes returns what a diff command prints with --raw -z.
func Changes(s *git.Session, args ...string) []porcelain.Change {
	changes, err := porcelain.ParseDiff(Read(s, s.ReadCommand(args...)))
	s.Fail(err)
	return changes
}

// An Attribute names one attribute of one file.
type Attribute struct{ Path, Name string }

// AttributeValues returns the value, "set" or "unset" of those attributes of paths that
// are specified.
func AttributeValues(s *git.Session, paths []string, names ...string) map[Attribute]string {
	if len(paths) == 0 {
		return nil
	}
	c := s.ReadCommand(append([]string{"check-attr", "-z", "--stdin"}, names...)...)
	fields := strings.Split(Read(s, git.WithInput(c, strings.Join(paths, "\x00")+"\x00")), "\x00")
	values := map[Attribute]string{}
	for ; len(fields) >= 3; fields = fields[3:] {
		if fields[2] != "unspecified" {
			values[Attribute{fields[0], fields[1]}] = fields[2]
		}
	}
	return values
}

// RequireBlobs fails the session unless the content of files is at hand.
func RequireBlobs(s *git.Session, files []porcelain.IndexEntry) {
	if len(files) == 0 {
		return
	}
	var ids strings.Builder
	for _, file := range files {
		ids.WriteString(file.ID + "\n")
	}
	out := Read(s, git.WithInput(s.ReadCommand("cat-file", "--batch-check"), ids.String()))
	if strings.Contains(out, " missing\n") {
		refuseMissing(s)
	}
}
