package gitflow

import (
	"cmp"
	"context"
	"errors"
	"path"
	"slices"
	"strings"

	"github.com/toolbelt/toolbelt"
	"github.com/toolbelt/toolbelt/gitflow/internal/porcelain"
	"github.com/toolbelt/toolbelt/internal/fault"
)

// FromRoot is the From of a [LogRequest] for the whole history.
const FromRoot = "root"

// A LogRequest asks for the release notes of a range of commits. The zero value
// asks for what is new since the last release.
type LogRequest struct {
	From    string   `json:"from" jsonschema:"Revision to start after, or root for the whole history. Default: the nearest semantic-version tag behind to"`
	To      string   `json:"to" jsonschema:"Last revision. Default HEAD"`
	Path    string   `json:"path" jsonschema:"Only commits that touch this file or folder, from the repository's top. Default all"`
	Style   Style    `json:"style" jsonschema:"Default markdown"`
	GroupBy Grouping `json:"groupBy" jsonschema:"Default type"`
	Limit   int      `json:"limit" jsonschema:"Most commits to render. Default 0: the host's cap, usually 200"`
	Skip    int      `json:"skip" jsonschema:"Newest commits to pass over, for paging. Default 0"`
}

// A LogResult is a changelog, and the release that its range makes.
type LogResult struct {
	Changelog

	Notes []string `json:"notes"`

	From        string `json:"from"`        // the revision that the range starts after, or [FromRoot]
	Bump        Bump   `json:"bump"`        // of the whole range, not of this page
	NextVersion string `json:"nextVersion"` // empty unless From is a semantic version
}

// Log writes the changelog of the commits after req.From up to req.To, newest first
// and without merges, whatever the user's settings for git log.
func (r *Repo) Log(ctx context.Context, req LogRequest) (LogResult, error) {
	opts := r.changelogOptions(req.Style, cmp.Or(req.GroupBy, GroupType), req.Limit)
	if err := cmp.Or(opts.validate(), req.validate()); err != nil {
		return LogResult{}, err
	}
	j := r.newJob(ctx)
	result := LogResult{From: req.From}
	to := j.mustCommit(cmp.Or(req.To, "HEAD"))
	args := []string{
		"-c", "log.follow=false", "log", "-z", "--format=%H%n%h%n%aN%n%aE%n%aI%n%B", "--encoding=UTF-8",
		"--no-merges", "--no-color", "--no-notes", "--no-show-signature", to,
	}
	switch req.From {
	case FromRoot:
	case "":
		var start string
		if result.From, start = j.lastRelease(to); start != "" {
			args = append(args, "^"+start)
		}
	default:
		args = append(args, "^"+j.mustCommit(req.From))
	}
	if result.From == FromRoot && j.LookUp("rev-parse", "--is-shallow-repository") == "true" {
		result.Notes = append(result.Notes, "This is a shallow clone, so older commits and tags may be missing.")
	}
	if args = append(args, "--"); path.Clean(req.Path) != "." {
		args = append(args, ":(top,literal)"+path.Clean(req.Path))
	}
	commits := parseHistory(j.Read(args...))
	if errors.Is(j.Err, toolbelt.ErrTooLarge) {
		return LogResult{}, fault.New(toolbelt.ErrTooLarge, "the range's messages are over the limit of 16 MiB; give a later from, or a path")
	} else if j.Err != nil {
		return LogResult{}, j.Err
	}

	page := commits[min(req.Skip, len(commits)):]
	result.Changelog = render(page[:min(opts.Limit, len(page))], len(commits), opts)
	result.Truncated = result.Returned < len(page)
	result.Bump = bumpOf(commits)
	result.NextVersion = nextVersion(strings.TrimPrefix(result.From, tagsPrefix), result.Bump)
	return result, nil
}

func (r *Repo) changelogOptions(style Style, groupBy Grouping, limit int) ChangelogOptions {
	return ChangelogOptions{Style: style, GroupBy: groupBy, Limit: min(cmp.Or(limit, r.cfg.MaxCommits), r.cfg.MaxCommits), Now: r.cfg.Now()}
}

func (req LogRequest) validate() error {
	for _, revision := range []string{req.From, req.To} {
		// As an option, --output=FILE would overwrite a file.
		if !isWord(revision) || strings.HasPrefix(revision, "^") || strings.Contains(revision, "..") {
			return invalid("%s is not one revision; give from and to each a branch, tag or commit", quote(revision))
		}
	}
	switch clean := path.Clean(req.Path); {
	case req.Skip < 0:
		return invalid("skip cannot be negative")
	case len(clean) > maxName || strings.Contains(clean, "\x00"):
		return invalid("path holds a NUL or is over the limit of 4096 bytes; give one file or folder")
	case path.IsAbs(clean) || clean == ".." || strings.HasPrefix(clean, "../"):
		return fault.New(toolbelt.ErrOutsideRoot, "%s is not a path within the repository; give it from the repository's top", quote(req.Path))
	}
	return nil
}

func (j *job) mustCommit(revision string) string {
	id := j.CommitID(revision)
	if !porcelain.IsHash(id) {
		j.Refuse(toolbelt.ErrNotFound, "%s names no commit; check its spelling, and that the repository has commits", quote(revision))
	}
	return id
}

// lastRelease returns the nearest semantic-version tag behind commit and not on it,
// with its own commit, or FromRoot.
func (j *job) lastRelease(commit string) (tag, id string) {
	const versionLike = "[0-9]*.[0-9]*.[0-9]*"
	describe := []string{"describe", "--tags", "--long", "--abbrev=7", "--always", "--match=" + versionLike, "--match=v" + versionLike, "--exclude=*/*"}
	list := []string{"for-each-ref", "--format=%(refname:lstrip=2) %(tag) %(*objectname) %(objectname)", tagsPrefix + versionLike, tagsPrefix + "v" + versionLike}
	commitOf, highest := map[string]string{}, map[string]string{}
	for _, line := range porcelain.Split(j.Read(list...), "\n") {
		name, madeAs, id := parseTag(line)
		if id == commit || versionOf(name) == "" {
			describe = append(describe, "--exclude="+name)
			continue
		}
		commitOf[madeAs] = id // describe calls an annotated tag by the name it was made with
		// A release and its last candidate often share a commit.
		if isHigher(name, highest[id]) {
			highest[id] = name
		}
	}
	if len(commitOf) > 0 {
		if parts := strings.Split(j.LookUp(append(describe, commit)...), "-"); len(parts) > 2 { // NAME-DISTANCE-gID
			id = commitOf[strings.Join(parts[:len(parts)-2], "-")]
		}
	}
	if id == "" {
		return FromRoot, ""
	}
	// A hotfix that was merged back can be nearer than the release beside it, whose
	// version would then be proposed again.
	for _, line := range porcelain.Split(j.Read(slices.Concat(list, []string{"--merged=" + commit, "--no-merged=" + id})...), "\n") {
		if _, _, other := parseTag(line); isHigher(highest[other], highest[id]) {
			id = other
		}
	}
	return highest[id], id
}

// parseTag reads a line of lastRelease's listing: a tag's name, the name that it was
// made with, and its commit.
func parseTag(line string) (name, madeAs, id string) {
	fields := strings.Split(line, " ")
	if len(fields) != 4 {
		return "", "", ""
	}
	return fields[0], cmp.Or(fields[1], fields[0]), cmp.Or(fields[2], fields[3])
}

// parseHistory reads the format that Log asks for, in which only the message can hold
// a line feed and nothing a NUL.
func parseHistory(out string) []Commit {
	commits := make([]Commit, 0, strings.Count(out, "\x00"))
	var dates dateReader
	var lines []string
	for record := range strings.SplitSeq(out, "\x00") {
		var c Commit
		var date string
		for _, field := range [...]*string{&c.Hash, &c.ShortHash, &c.Author, &c.Email, &date} {
			*field, record = cutLine(record)
		}
		if c.Hash != "" {
			dates.read(&c, date)
			lines = appendLines(lines[:0], record)
			c.setMessage(lines)
			commits = append(commits, c)
		}
	}
	return commits
}
