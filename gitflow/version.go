package gitflow

import (
	"fmt"
	"strings"

	"golang.org/x/mod/semver"
)

// A Bump is the part of a semantic version that a range of commits raises.
type Bump string

// The bumps, by the Conventional Commits in the range.
const (
	BumpMajor Bump = "major" // a breaking change
	BumpMinor Bump = "minor" // a feat
	BumpPatch Bump = "patch" // a fix or perf
	BumpNone  Bump = "none"  // nothing of these
)

func bumpOf(commits []Commit) Bump {
	bump := BumpNone
	for i := range commits {
		switch c := &commits[i]; {
		case c.Breaking:
			return BumpMajor
		case c.Type == "feat":
			bump = BumpMinor
		case bump == BumpNone && (c.Type == "fix" || c.Type == "perf"):
			bump = BumpPatch
		}
	}
	return bump
}

// versionOf returns tag as package semver writes a version, or "" where it is none.
// That package also takes v1 and v1.2, which are not.
func versionOf(tag string) string {
	v := "v" + strings.TrimPrefix(tag, "v")
	if semver.Canonical(v)+semver.Build(v) != v {
		return ""
	}
	return v
}

// isHigher reports whether tag is a later version than other, or other is none.
func isHigher(tag, other string) bool { return semver.Compare(versionOf(tag), versionOf(other)) > 0 }

// nextVersion returns the version after tag, with its v if it has one, or "".
func nextVersion(tag string, bump Bump) string {
	v := versionOf(tag)
	var major, minor, patch uint64
	if _, err := fmt.Sscanf(v, "v%d.%d.%d", &major, &minor, &patch); err != nil {
		return ""
	}
	if bump == BumpMajor && major == 0 {
		bump = BumpMinor
	}
	// A pre-release becomes its own release, where that is step enough.
	released := semver.Prerelease(v) == ""
	switch {
	case bump == BumpNone:
		return tag
	case bump == BumpMajor && (released || minor > 0 || patch > 0):
		major, minor, patch = major+1, 0, 0
	case bump == BumpMinor && (released || patch > 0):
		minor, patch = minor+1, 0
	case bump == BumpPatch && released:
		patch++
	}
	return fmt.Sprintf("%s%d.%d.%d", strings.TrimSuffix(tag, v[1:]), major, minor, patch)
}
