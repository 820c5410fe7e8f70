package pasted

import (
	"cmp"
	"strings"
)

// operationLines are how the long status announces each operation.
var operationLines = []struct {
	operation string
	prefixes  []string
}{
	{"merge", []string{"You have unmerged paths.", "All conflicts fixed but you are still merging."}},
	{"rebase", []string{
		"interactive rebase in progress", "rebase in progress", "You are currently rebasing",
		"You are currently editing a commit", "You are currently splitting a commit",
	}},
	{"cherry-pick", []string{"You are currently cherry-picking", "Cherry-pick currently in progress"}},
	{"revert", []string{"You are currently reverting", "Revert currently in progress"}},
	{"am", []string{"You are in the middle of an am session"}},
	{"bisect", []string{"You are currently bisecting"}},
}

const unmergedHeading = "Unmerged paths:"

var (
	headLines = []string{"On branch ", "HEAD detached ", "Not currently on any branch"}

	// closingLines come where the unmerged paths would, or after. A status with none is cut short.
	closingLines = []string{
		unmergedHeading, "Changes to be committed:", "Changes not staged for commit:", "Untracked files",
		"Ignored files:", "nothing to commit", "nothing added to commit", "no changes added to commit", "No changes",
	}

	otherStatusLines = []string{
		"Your branch ", "and have ", "No commits yet", "Initial commit", "Last command", "Next command",
		"No commands ", "Your stash ", "You are in a sparse checkout", "The current patch is empty", "It took ",
		"may speed it up", "new files yourself", "See 'git help status'", "but the results were cached",
		"Submodule changes to be committed:", "Submodules changed but not updated:", "* ", "-----",
	}
)

func operationOf(line string) string {
	for _, o := range operationLines {
		if hasAnyPrefix(line, o.prefixes...) {
			return o.operation
		}
	}
	return ""
}

// uncomment removes what status.displayCommentPrefix and commit templates add.
func uncomment(line string) string {
	if rest, ok := strings.CutPrefix(line, "#"); ok {
		return strings.TrimPrefix(rest, " ")
	}
	return line
}

func startsLongStatus(line string) bool {
	line = uncomment(strings.TrimLeft(line, " "))
	_, stages := parseUnmerged(line)
	return stages != 0 || operationOf(line) != "" ||
		hasAnyPrefix(line, headLines...) || hasAnyPrefix(line, closingLines...)
}

// parseUnmerged reads a line such as "both modified:   app.go". Any other has no stages.
func parseUnmerged(line string) (path string, stages Stages) {
	label, path, _ := strings.Cut(strings.TrimLeft(line, " \t"), ": ")
	path = strings.TrimLeft(path, " ")
	if path == "" || !strings.Contains(label, " ") {
		return "", 0
	}
	return unquotePath(path), stagesNamed(label)
}

func (p *statusParser) parseLong() {
	var (
		section  string // the last of closingLines
		promised bool   // a line has said that there are conflicts
		inPatch  bool   // of git status -v
	)
	indent := p.text[:len(p.text)-len(strings.TrimLeft(p.text, " "))] // as of a quotation
	for line := range p.records() {
		line = uncomment(strings.TrimPrefix(line, indent))
		inPatch = inPatch || startsPatch(line)
		if inPatch {
			if isShortStatus(line) && stagesNamed(line[:2]) != 0 {
				p.skip(line)
			}
			continue
		}
		unindented := strings.TrimLeft(line, " \t")
		path, stages := parseUnmerged(line)
		operation := operationOf(line)
		switch {
		case unindented == "":
		case stages != 0 && (section == unmergedHeading || section == ""):
			p.add(path, stages)
		case strings.HasPrefix(unindented, "(fix conflicts") && p.Operation == "am":
			p.Unapplied = true
		case strings.HasPrefix(unindented, "(fix conflicts"):
			promised = true
		case unindented[0] == '(': // other advice
		case unindented != line: // another file, or a commit that a rebase lists
			if section == unmergedHeading {
				p.skip(line)
			}
		case operation != "":
			p.Operation = cmp.Or(p.Operation, operation) // git names the one to finish first
			if _, rest, ok := strings.Cut(line, "rebasing branch '"); ok {
				p.Branch, _, _ = strings.Cut(rest, "' on '")
			}
			promised = promised || strings.HasPrefix(line, "You have unmerged")
		case hasAnyPrefix(line, closingLines...):
			section = strings.TrimSpace(line)
			promised = promised || section == unmergedHeading
		case strings.HasPrefix(line, "On branch "):
			p.Branch = strings.TrimSpace(line[len("On branch "):])
			section = ""
		case !hasAnyPrefix(line, headLines...) && !hasAnyPrefix(line, otherStatusLines...):
			p.skip(line)
		}
	}
	// A merge with nothing left to stage is the one status that ends without a closing line.
	unclosed := section == "" && p.Operation != "merge"
	p.CutShort = len(p.Conflicted) == 0 && (promised || unclosed)
}
