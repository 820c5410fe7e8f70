// Package history reads the commits and version tags of a repository for its release
// notes. It reads in parts, so that no range is too long.
package history

import (
	"bytes"
	"slices"
	"strconv"
	"strings"

	"github.com/toolbelt/toolbelt"
	"github.com/toolbelt/toolbelt/gitflow/internal/git"
	"github.com/toolbelt/toolbelt/gitflow/internal/porcelain"
)

// These keep a command's output within its limit of 16 MiB, as a rule for messages
// and always for ids.
const (
	commitsPerCommand = 20_000
	idsPerCommand     = 250_000
)

// A Range is the commits that To holds and From does not. Both are ids, and From is
// empty for the whole history.
type Range struct{ From, To string }

func (r Range) args() []string {
	if r.From == "" {
		return []string{r.To}
	}
	return []string{r.To, "^" + r.From}
}

// Commits returns every commit of r, merges included, as git log orders them.
func Commits(s *git.Session, r Range) []porcelain.LogRecord {
	first := slices.Concat([]string{"--max-count=" + strconv.Itoa(commitsPerCommand)}, r.args())
	records, cut := readLog(s, logCommand(s, first...))
	if !cut && len(records) < commitsPerCommand {
		return records
	}

	// With --skip, git would walk the range anew for each part.
	rest := listIDs(s, len(records), append(r.args(), "--")...)
	records = slices.Grow(records, len(rest))
	for len(rest) > 0 && s.Err == nil {
		ids := strings.Join(rest[:min(len(rest), commitsPerCommand)], "\n") + "\n"
		part, _ := readLog(s, git.WithInput(logCommand(s, "--no-walk=unsorted", "--stdin"), ids))
		if len(part) == 0 {
			s.Refuse(toolbelt.ErrTooLarge,
				"the message of commit %s is over the limit of 16 MiB; give that commit as from", rest[0])
		}
		records = append(records, part...)
		rest = rest[min(len(part), len(rest)):]
	}
	return records
}

// logCommand overrides each setting that changes what git log prints.
func logCommand(s *git.Session, args ...string) toolbelt.Command {
	log := []string{
		"log", "-z", "--format=" + porcelain.LogFormat, "--encoding=UTF-8",
		"--no-color", "--no-notes", "--no-show-signature",
	}
	return s.ReadCommand(slices.Concat(log, args, []string{"--"})...)
}

// readLog returns the whole records that c printed, and whether its output was cut.
func readLog(s *git.Session, c toolbelt.Command) (records []porcelain.LogRecord, cut bool) {
	out := s.Run(c)
	if s.Err != nil {
		return nil, false
	}
	if out.StdoutCut {
		out.Stdout = out.Stdout[:bytes.LastIndexByte(out.Stdout, 0)+1]
	}
	records, err := porcelain.ParseLog(string(out.Stdout))
	s.Fail(err)
	return records, out.StdoutCut
}

// listIDs returns what git rev-list prints for args, after the first skip.
func listIDs(s *git.Session, skip int, args ...string) (ids []string) {
	for {
		list := []string{"rev-list", "--skip=" + strconv.Itoa(skip+len(ids)), "--max-count=" + strconv.Itoa(idsPerCommand)}
		part := porcelain.Split(s.Read(slices.Concat(list, args)...), "\n")
		ids = append(ids, part...)
		if len(part) < idsPerCommand {
			return ids
		}
	}
}

// Touching returns the ids of the commits of r that change path, and of the merges
// that bring such a change to their first parent.
func Touching(s *git.Session, r Range, path string) map[string]bool {
	touching := map[string]bool{}
	args := slices.Concat([]string{"--show-pulls"}, r.args(), []string{"--", pathspec(path)})
	for _, id := range listIDs(s, 0, args...) {
		touching[id] = true
	}
	return touching
}

// EverHeld reports whether path was ever in the commit to, in any ref, or behind them.
func EverHeld(s *git.Session, to, path string) bool {
	return s.Read("rev-list", "--max-count=1", "--full-history", to, "--all", "--", pathspec(path)) != ""
}

func pathspec(path string) string { return ":(top,literal)" + path }

// MeetsShallowBoundary reports whether records, the commits of r, may not be the true
// range because the clone is shallow.
func MeetsShallowBoundary(s *git.Session, r Range, records []porcelain.LogRecord) bool {
	var roots []string
	for i := range records {
		if records[i].Parents == "" {
			roots = append(roots, records[i].Hash)
		}
	}
	if len(roots) == 0 || s.LookUp("rev-parse", "--is-shallow-repository") != "true" {
		return false
	}
	// Where From's own history is cut, the range runs on past it to the first commit.
	if r.From != "" {
		return true
	}
	// A commit at the boundary still names the parents that the clone lacks.
	return slices.ContainsFunc(roots, func(id string) bool {
		header, _, _ := strings.Cut(s.Read("cat-file", "commit", id), "\n\n")
		return strings.Contains(header, "\nparent ")
	})
}
