package gitflow

import (
	"regexp"
	"slices"
	"strings"

	"github.com/toolbelt/toolbelt/gitflow/internal/porcelain"
)

// precedesSubject reports whether line is one that --show-signature or --log-size
// puts between an id and its subject.
func precedesSubject(line string) bool {
	if size, ok := strings.CutPrefix(line, "log size "); ok {
		return strings.Trim(size, "0123456789") == ""
	}
	return hasAnyPrefix(line, "gpg: ", "gpgsm: ", `Good "git" signature`, "No signature", "No principal matched", "Primary key fingerprint:")
}

func (p *logParser) parseOneline() {
	var m margin
	var decorated, parents, patched, awaited bool
	for p.rest != "" {
		line := p.next()
		unmarked := line
		if patched = patched || strings.HasPrefix(line, "diff --"); !patched || !isAttachment(line+" ") { // in a patch, + and - are no marks
			unmarked = cutMark(line)
		}
		width, rest, ok := m.node(unmarked, len(p.Commits) == 0)
		hash, subject, _ := strings.Cut(rest, " ")
		if ok && looksLikeHash(hash) {
			m = width
			c := p.begin()
			c.setHash(hash)
			if len(p.Commits) == 1 && showsParents(subject, p.rest) {
				parents = true
				p.Notes = append(p.Notes, "The ids after each commit's own were taken for its parents.")
			}
			for parents {
				word, after, _ := strings.Cut(subject, " ")
				if !porcelain.IsHash(word) || len(word) < len(hash) {
					break
				}
				subject = after
			}
			if strings.HasPrefix(subject, "(") {
				if parts := reference.FindStringSubmatch(subject); parts != nil {
					p.setDate(c, parts[2])
					subject = parts[1]
				}
			}
			// The first line of a decorated log nearly always shows it: HEAD, a tag or a remote branch.
			if refs, after, sure := cutDecoration(subject); sure || decorated && refs != "" {
				if typ, _, _, _ := parseConventional(after); !sure && typ == "" {
					p.doubt("starts with what was taken for a branch name", refs)
				}
				decorated, subject = true, after
			}
		} else if subject = m.strip(line); !awaited {
			if _, drawn := cutGraph(line); drawn != "" && (len(p.Commits) == 0 || subject != "" && !isAttachment(subject)) {
				p.skip(line)
			}
			continue
		}
		if awaited = precedesSubject(subject); !awaited {
			p.message = append(p.message, subject)
		}
	}
	p.end()
}

// reference is what follows the id in --pretty=reference.
var reference = regexp.MustCompile(`^\((.*), (\d{4}-\d\d-\d\d)\)$`)

// showsParents reports whether the first commit's line goes on as --parents has it:
// with the id that starts a later line.
func showsParents(subject, later string) bool {
	if word, _, _ := strings.Cut(subject, " "); looksLikeHash(word) {
		for line := range strings.Lines(later) {
			if _, rest := cutGraph(line); strings.HasPrefix(rest, word+" ") {
				return true
			}
		}
	}
	return false
}

// cutDecoration parts a leading list of refs from a subject. A list such as "(wip)"
// may as well be the subject's own, and is not sure.
func cutDecoration(subject string) (refs, rest string, sure bool) {
	if !strings.HasPrefix(subject, "(") {
		return "", subject, false
	}
	refs, rest, ok := strings.Cut(subject[1:]+" ", ") ")
	if !ok || slices.ContainsFunc(strings.Split(refs, ", "), func(ref string) bool {
		name, marked := cutAnyPrefix(ref, "HEAD -> ", "tag: ")
		sure = sure || marked || name == "HEAD" || name == "grafted" || hasAnyPrefix(name, "origin/", "upstream/", "refs/")
		return name != "HEAD" && brokenRule(name) != ""
	}) {
		return "", subject, false
	}
	return refs, rest, sure
}
