package gitflow

import (
	"slices"
	"strings"

	"github.com/go-git/go-git/v5/plumbing"

	"github.com/toolbelt/toolbelt/gitflow/internal/porcelain"
	"github.com/toolbelt/toolbelt/internal/fault"
)

const (
	headsPrefix   = "refs/heads/"
	tagsPrefix    = "refs/tags/"
	remotesPrefix = "refs/remotes/"

	// maxName keeps a name, revision or path well within any system's argv.
	maxName = 4096
)

// CheckBranchName returns nil where git check-ref-format --branch accepts name as
// it stands, and otherwise an [ErrInvalidBranch] that names the broken rule.
// [PlanBranch] refuses a few more spellings, which git takes for other refs.
func CheckBranchName(name string) error {
	if rule := brokenRule(name); rule != "" {
		return fault.New(ErrInvalidBranch, "%s is not a valid branch name: %s", quote(name), rule)
	}
	return nil
}

func brokenRule(name string) string {
	// go-git accepts HEAD and refuses a component that is exactly @; git does the opposite.
	mended := strings.ReplaceAll(name, "@", "@a")
	switch {
	case name == "":
		return "it is empty; name the branch"
	case name == "HEAD":
		return "HEAD stands for whatever is checked out; name the branch itself"
	case name[0] == '-':
		return "a leading - would be read as an option"
	case strings.Contains(name, "@{") || strings.Contains(name, ".."):
		return "it cannot hold .. or @{"
	case plumbing.NewBranchReferenceName(mended).Validate() == nil:
		return ""
	case strings.ContainsAny(name, ` ~^:?*[\`) || hasControl(name):
		return `it cannot hold a space, a control character or any of ~ ^ : ? * [ \`
	}
	return "it cannot end with a dot, and no part between slashes can be empty, start with a dot or end with .lock"
}

// checkName is CheckBranchName for a name that goes into an argv as field.
func checkName(field, name string) error {
	rule := brokenRule(name)
	first, _, nested := strings.Cut(porcelain.FoldCase(name), "/")
	switch {
	case rule != "":
	case len(name) > maxName:
		rule = "it is over the limit of 4096 bytes"
	case name == "@": // @ is HEAD, which may be main
		rule = "@ stands for whatever is checked out; name the branch itself"
	case name[0] == '+': // +main force-pushes without force
		rule = "a leading + would force a push"
	case nested && slices.Contains([]string{"refs", "heads", "tags", "remotes"}, first): // heads/main is main
		rule = "give the short name, without refs/, heads/, tags/ or remotes/"
	default:
		return nil
	}
	return fault.New(ErrInvalidBranch, "%s %s is refused: %s", field, quote(name), rule)
}

// checkRemoteName refuses what git could take for an option, a path or a URL.
func checkRemoteName(remote string) error {
	// An = would end the key of a setting that overrides the remote's own.
	if brokenRule(remote) != "" || !isWord(remote) || strings.Contains(remote, "=") {
		return fault.New(ErrInvalidRemote,
			"%s is not a remote's name; give a configured one, such as origin, not a path or URL", quote(remote))
	}
	return nil
}

// checkStartName is checkName for what a step starts from or takes in, which may be a commit.
func checkStartName(field, name string) error {
	err := checkName(field, name)
	if _, stepsBack := cutStepsBack(name); stepsBack != "" || name == "HEAD" {
		return advise(err, "or give the commit's id, which git_log shows")
	}
	return err
}

// checkCommitName is checkName for the commit of a pick or revert. That may also be HEAD,
// and may end in steps back to an ancestor.
func checkCommitName(name string) error {
	start, stepsBack := cutStepsBack(name)
	onlyStepsBack := strings.Trim(stepsBack, "~^0123456789") == ""
	switch {
	case name == "" || strings.Contains(name, "..") || len(name) > maxName || !onlyStepsBack:
		return fault.New(ErrInvalidBranch,
			"%s is not one commit; give in branch an id, a branch or tag, or a name such as HEAD~1", quote(name))
	case start == "HEAD":
		return nil
	}
	return checkName("branch", start)
}

// cutStepsBack cuts main~2 into main and ~2.
func cutStepsBack(name string) (start, stepsBack string) {
	if i := strings.IndexAny(name, "~^"); i > 0 {
		return name[:i], name[i:]
	}
	return name, ""
}

// isWord reports whether git takes s for one operand, and never for an option.
func isWord(s string) bool {
	return len(s) <= maxName && !strings.HasPrefix(s, "-") && !hasControl(s)
}

func hasControl(s string) bool {
	return strings.ContainsFunc(s, func(r rune) bool { return r < ' ' || r == 0x7f })
}

// matchStars reports whether s fits pattern, in which * stands for any text.
func matchStars(pattern, s string) bool {
	part, pattern, starred := strings.Cut(pattern, "*")
	s, ok := strings.CutPrefix(s, part)
	if !starred {
		return ok && s == ""
	}
	for ok {
		part, pattern, starred = strings.Cut(pattern, "*")
		if !starred {
			return strings.HasSuffix(s, part)
		}
		_, s, ok = strings.Cut(s, part)
	}
	return false
}
