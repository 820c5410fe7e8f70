package gitflow

import "slices"

var plainStatus = []string{"status", "--untracked-files=no", "--ignore-submodules=dirty", "--no-renames", "--no-ahead-behind"}

// operation returns the operation in progress and the branch, which only the long
// status tells for every way of storing refs.
func (j *job) operation() (Operation, string) {
	settings := []string{"-c", "color.status=false", "-c", "status.displayCommentPrefix=false", "-c", "status.submoduleSummary=false"}
	p := newConflictParser(j.Read(slices.Concat(settings, plainStatus, []string{"--long", "--no-column"})...))
	p.parseLong()
	return p.Operation, p.Branch
}
