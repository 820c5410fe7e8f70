package gitflow

import (
	"fmt"
	"slices"
	"strings"

	"github.com/toolbelt/toolbelt"
)

// Tools returns the tools for branches, daily work, conflicts and releases.
func (r *Repo) Tools() []toolbelt.Tool {
	return slices.Concat(r.branchTools(), r.dailyTools(), r.conflictTools(), r.releaseTools())
}

// planned is the message of a call that only shows its commands.
func planned[A ~string](action A) string {
	return fmt.Sprintf("planned the %s step and changed nothing; call again with run true to carry it out", action)
}

// message returns what a reply says first: the failure, or else the summary.
func message(summary string, err error) string {
	if err != nil {
		return err.Error()
	}
	return summary
}

// clip keeps the end of each stream, where git's verdict stands, so that a talkative
// hook leaves room for the rest of a result.
func (o Outcome) clip(budget int) (clipped Outcome, cut bool) {
	clipped = o
	for _, stream := range []*string{&clipped.Stdout, &clipped.Stderr} {
		if over := len(*stream) - budget/8; over > 0 {
			*stream = "…" + strings.ToValidUTF8((*stream)[over:], "")
		}
	}
	return clipped, clipped != o
}
