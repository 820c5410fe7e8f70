package gitflow

import (
	"cmp"
	"slices"

	"github.com/toolbelt/toolbelt/gitflow/internal/history"
	"github.com/toolbelt/toolbelt/gitflow/internal/porcelain"
	"github.com/toolbelt/toolbelt/gitflow/internal/release"
)

// A Bump is the part of a semantic version that a range of commits raises.
type Bump string

// The bumps, by the Conventional Commits in the range.
const (
	BumpMajor Bump = "major" // a breaking change
	BumpMinor Bump = "minor" // a feat
	BumpPatch Bump = "patch" // a fix, a perf, or a revert of released work
	BumpNone  Bump = "none"  // nothing of these
)

// findRange settles which package is released, and where its notes start and end.
func (l *logJob) findRange() {
	l.commits.To = l.mustCommit(cmp.Or(l.req.To, "HEAD"))
	l.tags = history.VersionTags(l.Session)
	fromTag := history.Named(l.tags, l.req.From)
	toTag := history.Named(l.tags, l.req.To)
	l.series = history.ReadSeries(l.Session, l.tags, l.tagPrefix(fromTag, toTag))

	switch l.req.From {
	case FromRoot:
		l.from = FromRoot
	case "":
		l.base = l.series.LastRelease(l.Session, l.commits.To, toTag.IsCandidate())
		l.from = cmp.Or(l.base.Name, FromRoot)
		l.commits.From = l.series.CommitOf(l.base)
		l.noteNewPackage()
	default:
		l.from = l.req.From
		l.commits.From = l.mustCommit(l.req.From)
		if fromTag.Prefix == l.series.Prefix {
			l.base = fromTag
		}
	}
}

func (l *logJob) tagPrefix(fromTag, toTag release.Tag) string {
	switch {
	case l.req.TagPrefix != "":
		return release.CompletePrefix(l.tags, release.TrimV(l.req.TagPrefix))
	case fromTag.Name != "":
		return fromTag.Prefix
	case toTag.Name != "":
		return toTag.Prefix
	case l.path() != "":
		return history.PrefixOfPath(l.Session, l.tags, l.commits.To, l.path())
	}
	return ""
}

// noteNewPackage warns where a package that has no tags yet, in a repository whose
// other packages have their own, falls back on a tag from before it existed.
func (l *logJob) noteNewPackage() {
	usesPlainTag := l.base.Name != "" && l.base.Prefix == ""
	if !usesPlainTag || l.path() == "" || len(release.Prefixes(l.tags)) < 2 {
		return
	}
	if l.LookUp("rev-parse", "--quiet", "--verify", l.commits.From+":"+l.path()) == "" {
		l.note("%s is newer than %s. If it is a package with versions of its own, give its tagPrefix.",
			quote(l.path()), l.base.Name)
	}
}

// nextVersion returns the tag that the range's release should get, or "" with a note.
func (l *logJob) nextVersion(records []porcelain.LogRecord, bump release.Bump) string {
	if history.MeetsShallowBoundary(l.Session, l.commits, records) {
		l.note("This shallow clone lacks part of the range, so the notes and bump may be wrong and there is no " +
			"nextVersion. Ask a person for a full clone.")
		return ""
	}
	candidate := l.highestCandidate(records)
	base := l.base
	if l.req.From == "" && base.Name == "" { // the first release is that of its candidates
		base = candidate
	}
	if base.Name == "" {
		l.noteMissingBase()
		return ""
	}

	next := release.Highest([]release.Tag{base.After(bump), candidate.After(release.None)})
	if next == base {
		return base.Name
	}
	elsewhere := l.series.Where(func(_ release.Tag, commit string) bool { return commit != l.commits.To })
	free := next.FirstFree(bump, elsewhere)
	if free != next {
		l.note("%s is already a tag elsewhere, so nextVersion is the first free one.", next.Name)
	}
	released := release.Highest(l.series.Where(func(tag release.Tag, commit string) bool {
		return commit == l.commits.To && !tag.IsCandidate()
	}))
	if released.Name != "" && released.Name != l.req.To {
		l.note("The range ends at %s, which is already tagged.", released.Name)
	}
	return free.Name
}

// highestCandidate returns the highest pre-release of the series among records, or the zero Tag.
func (l *logJob) highestCandidate(records []porcelain.LogRecord) release.Tag {
	inRange := map[string]bool{}
	for _, tag := range l.series.Where(func(tag release.Tag, _ string) bool { return tag.IsCandidate() }) {
		inRange[l.series.CommitOf(tag)] = false
	}
	for i := range records {
		if _, isTagged := inRange[records[i].Hash]; isTagged {
			inRange[records[i].Hash] = true
		}
	}
	return release.Highest(l.series.Where(func(tag release.Tag, commit string) bool {
		return tag.IsCandidate() && inRange[commit]
	}))
}

func (l *logJob) noteMissingBase() {
	others := slices.DeleteFunc(release.Prefixes(l.tags), func(prefix string) bool { return prefix == l.series.Prefix })
	switch {
	case l.req.From != "":
		l.note("There is no nextVersion, as from is no version tag of this package; leave from out to get one.")
	case len(others) > 0:
		l.note("There is no nextVersion, as no earlier version tag has the prefix %s. For tagPrefix, others have %s.",
			quote(l.series.Prefix), quoteSome(others))
	default:
		l.note("There is no nextVersion, as there is no earlier version tag; choose a first one, such as v0.1.0.")
	}
}
