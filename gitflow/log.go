package gitflow

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path"
	"strings"

	"github.com/toolbelt/toolbelt"
	"github.com/toolbelt/toolbelt/gitflow/internal/content"
	"github.com/toolbelt/toolbelt/gitflow/internal/history"
	"github.com/toolbelt/toolbelt/gitflow/internal/porcelain"
	"github.com/toolbelt/toolbelt/gitflow/internal/release"
	"github.com/toolbelt/toolbelt/internal/fault"
	"github.com/toolbelt/toolbelt/internal/text"
)

// FromRoot is the From of a [LogRequest] for the whole history.
const FromRoot = "root"

// A LogRequest asks for the release notes of a range of commits. The zero value
// asks for what is new since the last release.
type LogRequest struct {
	From      string   `json:"from,omitzero" jsonschema:"Tag, branch or commit to start after; root for all. Default: the last release"`
	To        string   `json:"to,omitzero" jsonschema:"The last commit. Default HEAD"`
	Path      string   `json:"path,omitzero" jsonschema:"Only commits that touch this file or folder"`
	TagPrefix string   `json:"tagPrefix,omitzero" jsonschema:"What precedes the version in a package's tags, such as api/ or app@. Default: inferred"`
	Types     []string `json:"types,omitzero" jsonschema:"List only these commit types, such as feat, and breaking changes"`
	Links     bool     `json:"links,omitzero" jsonschema:"Link hashes and #123 to origin"`
	Style     Style    `json:"style,omitzero" jsonschema:"Default markdown; jsonl gives each commit's fields"`
	GroupBy   Grouping `json:"groupBy,omitzero" jsonschema:"Default type"`
	Limit     int      `json:"limit,omitzero" jsonschema:"Most commits on a page. Default: the host's cap"`
	Skip      int      `json:"skip,omitzero" jsonschema:"Commits to pass over, for the next page"`
}

// A LogResult is a changelog, and the release that its range makes.
type LogResult struct {
	Changelog

	Notes []string `json:"notes"`

	From string `json:"from"` // the revision that the range starts after, or [FromRoot]
	Bump Bump   `json:"bump"` // of the whole range, whatever the page and the types

	// NextVersion is the name of the tag to make, with its prefix. With [BumpNone] it is
	// the last release. Where the history cannot settle it, it is empty and a note says why.
	NextVersion string `json:"nextVersion"`
}

// Log writes the release notes of the commits after req.From up to req.To, whatever the
// user's settings for git log. Breaking changes come first, and then the newest. A commit
// and its revert cancel out, and a merge counts only for a conventional title of its own.
func (r *Repo) Log(ctx context.Context, req LogRequest) (LogResult, error) {
	result, _, err := r.log(ctx, req)
	return result, err
}

// log also returns how it rendered, for a caller that has room for fewer commits.
func (r *Repo) log(ctx context.Context, req LogRequest) (LogResult, renderer, error) {
	opts := r.changelogOptions(req.Style, cmp.Or(req.GroupBy, GroupType), req.Limit)
	if err := cmp.Or(opts.validate(), req.validate()); err != nil {
		return LogResult{}, renderer{}, err
	}
	l := logJob{job: r.offline().newJob(ctx), req: req}
	l.findRange()
	records := history.Commits(l.Session, l.commits)
	if errors.Is(l.Err, toolbelt.ErrTimeout) {
		l.Err = fmt.Errorf("%w; give a later from for a shorter range", l.Err)
	}
	changes := l.changesOf(records)
	bump := release.BumpOf(changes)
	result := LogResult{From: l.from, Bump: Bump(bump)}
	result.NextVersion = l.nextVersion(records, bump)
	how := newRenderer(opts)
	how.options.NewestDayFirst = true // an old breaking change leads its page, but not the calendar
	if req.Links {
		how.options.Links = l.originLinks()
	}
	if l.Err != nil {
		return LogResult{}, renderer{}, l.Err
	}

	changes, unknown := release.OfTypes(changes, req.Types)
	if len(unknown) > 0 {
		l.note("No commit has the type %s; the usual types are feat, fix, perf and revert.", quoteSome(unknown))
	}
	rest := changes[min(req.Skip, len(changes)):]
	page := make([]Commit, min(opts.Limit, len(rest)))
	for i := range page {
		page[i] = Commit(rest[i].Commit())
	}
	result.Changelog = how.render(page)
	result.Count = len(changes)
	result.Truncated = len(page) < len(rest)
	result.Notes = l.notes
	return result, how, nil
}

func (req LogRequest) validate() error {
	for _, revision := range []string{req.From, req.To} {
		if !isOneRevision(revision) {
			return invalid("%s is not one revision; give from and to each a branch, tag or commit", quote(revision))
		}
	}
	switch clean := path.Clean(req.Path); {
	case req.Skip < 0:
		return invalid("skip cannot be negative")
	case len(req.TagPrefix) > maxName || brokenRule(req.TagPrefix+"1.0.0") != "":
		return invalid("no tag can start with %s; give as tagPrefix what stands before the version, such as api/",
			quote(req.TagPrefix))
	case len(clean) > maxName || strings.Contains(clean, "\x00"):
		return invalid("path holds a NUL or is over the limit of 4096 bytes; give one file or folder")
	case path.IsAbs(clean) || clean == ".." || strings.HasPrefix(clean, "../"):
		return fault.New(toolbelt.ErrOutsideRoot,
			"%s is not a path within the repository; give it from the repository's top", quote(req.Path))
	}
	return nil
}

// isOneRevision keeps out ranges, and options such as --output=FILE, which would overwrite a file.
func isOneRevision(revision string) bool {
	return isWord(revision) && !strings.HasPrefix(revision, "^") && !strings.Contains(revision, "..")
}

// mustCommit returns the id of the commit that revision names, or refuses.
func (j *job) mustCommit(revision string) string {
	id := j.CommitID(revision)
	if !porcelain.IsHash(id) {
		j.Refuse(toolbelt.ErrNotFound,
			"%s names no commit; check its spelling, and that the repository has commits", quote(revision))
	}
	return id
}

// offline returns r with git kept from every other machine.
func (r *Repo) offline() *Repo {
	cfg := r.cfg
	cfg.Executor = offlineExecutor{cfg.Executor}
	return &Repo{cfg: cfg, turn: r.turn}
}

type offlineExecutor struct{ Executor }

func (e offlineExecutor) Run(ctx context.Context, c toolbelt.Command) (toolbelt.Output, error) {
	return e.Executor.Run(ctx, content.Offline(c))
}

// A logJob is one call of [Repo.Log].
type logJob struct {
	*job
	req   LogRequest
	notes []string

	commits history.Range
	from    string         // what the result calls the range's start
	tags    []release.Tag  // every version tag
	series  history.Series // those of the package that is released
	base    release.Tag    // the one of series at which the range starts, if any
}

func (l *logJob) note(format string, args ...any) {
	l.notes = append(l.notes, fmt.Sprintf(format, args...))
}

// path returns the request's path as git spells it, or "" for the whole repository.
func (l *logJob) path() string {
	if clean := path.Clean(l.req.Path); clean != "." {
		return clean
	}
	return ""
}

// changesOf returns what the notes of the range list.
func (l *logJob) changesOf(records []porcelain.LogRecord) []release.Change {
	if len(records) == 0 && l.commits.From != l.commits.To {
		to := cmp.Or(l.req.To, "HEAD")
		l.Refuse(toolbelt.ErrInvalidArguments,
			"the range is reversed, as %s already holds %s; swap from and to", quote(l.from), quote(to))
	}
	all := release.Range{Records: records, InHistory: func(id string) bool {
		commit := l.CommitID(id)
		return commit != "" && l.IsAncestor(commit, l.commits.To)
	}}
	if l.path() != "" {
		all.Touching = l.touchingPath()
	}
	changes, reverted := all.Changes()
	if reverted > 0 {
		l.note("Reverts and what they undo are left out: %s.", text.Count(reverted, "commit", "commits"))
	}
	return changes
}

func (l *logJob) touchingPath() map[string]bool {
	if l.Err != nil {
		return nil
	}
	touching := history.Touching(l.Session, l.commits, l.path())
	if len(touching) == 0 && !history.EverHeld(l.Session, l.commits.To, l.path()) {
		l.Refuse(toolbelt.ErrNotFound,
			"no commit here holds %s; give the path from the repository's top, in its exact spelling",
			quote(l.req.Path))
	}
	isPartial := func() bool {
		return len(l.fresh().Settings(`^(remote\..*\.promisor|extensions\.partialclone)$`)) > 0
	}
	if errors.Is(l.Err, toolbelt.ErrCommandFailed) && isPartial() {
		l.Err = fault.New(toolbelt.ErrCommandFailed, "this partial clone lacks the trees that path needs, "+
			"and git_log fetches nothing; call again without path, with tagPrefix for one package's version")
	}
	return touching
}

// originLinks returns the links to the site of origin. Its URL is tried as the settings
// rewrite it, since it may be a short alias, and then as written.
func (l *logJob) originLinks() release.Links {
	rewritten := strings.TrimSpace(l.Read("ls-remote", "--get-url", "origin"))
	for _, url := range append([]string{rewritten}, l.Settings(`^remote\.origin\.url$`)["remote.origin.url"]...) {
		if links, ok := release.LinksTo(url); ok {
			return links
		}
	}
	l.note("There are no links, as no remote named origin has a web address.")
	return release.Links{}
}
