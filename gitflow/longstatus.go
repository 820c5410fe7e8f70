package gitflow

import (
	"cmp"
	"strings"
)

// operationLines are how the long status announces each operation.
var operationLines = []struct {
	operation Operation
	prefixes  []string
}{
	{OperationMerge, []string{"You have unmerged paths.", "All conflicts fixed but you are still merging."}},
	{OperationRebase, []string{
		"interactive rebase in progress", "rebase in progress", "You are currently rebasing",
		"You are currently editing a commit", "You are currently splitting a commit",
	}},
	{OperationCherryPick, []string{"You are currently cherry-picking", "Cherry-pick currently in progress"}},
	{OperationRevert, []string{"You are currently reverting", "Revert currently in progress"}},
	{OperationAm, []string{"You are in the middle of an am session"}},
	{OperationBisect, []string{"You are currently bisecting"}},
}

const unmergedHeading = "Unmerged paths:"

var (
	headLines = []string{"On branch ", "HEAD detached ", "Not currently on any branch"}

	// closingLines come where the unmerged paths would, or after. A status with none is cut short.
	closingLines = []string{
		unmergedHeading, "Changes to be committed:", "Changes not staged for commit:", "Untracked files", "Ignored files:",
		"nothing to commit", "nothing added to commit", "no changes added to commit", "No changes",
	}

	otherLines = []string{
		"Your branch ", "and have ", "No commits yet", "Initial commit", "Last command", "Next command", "No commands ", "Your stash ",
		"You are in a sparse checkout", "The current patch is empty", "It took ", "may speed it up", "new files yourself", "See 'git help status'",
		"but the results were cached", "Submodule changes to be committed:", "Submodules changed but not updated:", "* ", "-----",
	}
)

func operationOf(line string) Operation {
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
	state, _ := parseUnmerged(line)
	return state != "" || operationOf(line) != "" || hasAnyPrefix(line, headLines...) || hasAnyPrefix(line, closingLines...)
}

// parseUnmerged reads a line such as "both modified:   app.go".
func parseUnmerged(line string) (state State, name string) {
	label, name, _ := strings.Cut(strings.TrimLeft(line, " \t"), ": ")
	if name = strings.TrimLeft(name, " "); name == "" || len(label) > len(StateDeletedByThem) {
		return "", ""
	}
	if state = State(strings.ReplaceAll(label, " ", "-")); stagesOf(state) == 0 {
		return "", ""
	}
	return state, unquotePath(name)
}

func (p *conflictParser) parseLong() {
	section, promised, inPatch := "", false, false
	margin := p.text[:len(p.text)-len(strings.TrimLeft(p.text, " "))] // as of a quotation
	for line := range p.records() {
		line = uncomment(strings.TrimPrefix(line, margin))
		if inPatch = inPatch || startsPatch(line); inPatch { // git status -v
			if isShortStatus(line) && stateOfCode(line[:2]) != "" {
				p.skip(line)
			}
			continue
		}
		indented := strings.TrimLeft(line, " \t")
		state, name := parseUnmerged(line)
		switch operation := operationOf(line); {
		case indented == "":
		case state != "" && (section == unmergedHeading || section == ""):
			p.add(name, state)
		case indented[0] == '(':
			fix := strings.HasPrefix(indented, "(fix conflicts")
			p.stuck = p.stuck || fix && p.Operation == OperationAm
			promised = promised || fix && p.Operation != OperationAm
		case indented != line: // another file, or a commit that a rebase lists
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
			p.Branch, section = strings.TrimSpace(line[len("On branch "):]), ""
		case !hasAnyPrefix(line, headLines...) && !hasAnyPrefix(line, otherLines...):
			p.skip(line)
		}
	}
	// A merge with nothing left to stage is the one status that ends without a closing line.
	if len(p.Conflicted) == 0 && (promised || section == "" && p.Operation != OperationMerge) {
		p.doubt = cmp.Or(p.doubt, "the status is cut short")
	}
}
