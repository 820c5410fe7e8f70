package gitflow

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/toolbelt/toolbelt"
	"github.com/toolbelt/toolbelt/gitflow/internal/porcelain"
	"github.com/toolbelt/toolbelt/gitflow/internal/worktree"
	"github.com/toolbelt/toolbelt/internal/text"
)

func draftCreate(req BranchRequest, base string, cfg Config) *draft {
	create := "-c"
	if req.Force {
		create = "-C"
	}
	d := &draft{
		settings: []string{noRecursion},
		// Without --no-track, a branch made from origin/main pulls from and pushes to main.
		options:  []string{"switch", "--no-track", "--no-overwrite-ignore", create},
		operands: []string{req.Branch, base},
		checks: "which ref base names, that the branch is no symbolic ref or other work tree's, and " +
			nothingInTheWay,
	}
	hasPrefix := func(prefix string) bool { return strings.HasPrefix(req.Branch, prefix) }
	prefixes := cfg.BranchPrefixes
	if len(prefixes) > 0 && !slices.ContainsFunc(prefixes, hasPrefix) && !cfg.protects(req.Branch) {
		d.notes = []string{"Branch names here usually start with a prefix: " + text.Join(prefixes)}
	}
	return d
}

func (b *branchRun) checkCreate() branchStep {
	branch := b.req.Branch
	tip := b.branchTip()
	files := b.beginFileChange()
	base := b.startPoint(b.baseName())
	b.draft.operands = []string{branch, base.ref}
	resets := tip != "" && b.req.Force
	if resets && files.branch != branch {
		b.guardOtherWorkTrees(branch)
	}
	files.footprint = worktree.Footprint{Written: worktree.CheckoutChanges(b.Session, base.id), Reset: true}
	worktree.GuardUntracked(b.Session, files.footprint)

	step := branchStep{
		question: fmt.Sprintf("Create the branch %s from %s and switch to it.", branch, base.name),
		basis:    tip + " " + base.id,
		files:    files,
		describe: func(*job, toolbelt.Output) string {
			return fmt.Sprintf("created and switched to %s, from %s", branch, base.name)
		},
		explain: func(_ *job, _ toolbelt.Output, failure error) error {
			if tip != "" && !resets {
				return advise(failure, "switch to it, or choose another name")
			}
			return files.blameEdits(failure)
		},
	}
	if resets {
		step.question = fmt.Sprintf("Reset the branch %s from %s to %s and switch to it.",
			branch, shortID(tip), base.name)
		step.oldTip = tip
		step.describe = func(*job, toolbelt.Output) string {
			b.noteOldTip()
			return fmt.Sprintf("reset %s to %s and switched to it", branch, base.name)
		}
	}
	return step
}

// guardOtherWorkTrees refuses to reset a branch that a work tree has checked out, or is
// rebasing or bisecting. Before 2.44, git switch -C does not look.
func (b *branchRun) guardOtherWorkTrees(branch string) {
	lines := porcelain.Split(b.Read("worktree", "list", "--porcelain"), "\n")

	// In a rebase or bisect the work tree is listed as detached.
	records := []string{"--"}
	for _, name := range []string{
		"rebase-merge/head-name", "rebase-merge/update-refs", "rebase-apply/head-name", "BISECT_START",
	} {
		records = append(records, name, "worktrees/*/"+name)
	}
	search := b.GrepCommand(b.CommonDir(), append([]string{"-h", "-e", "."}, records...)...)
	lines = append(lines, porcelain.Split(b.Output(search, 1), "\n")...)

	for _, line := range lines {
		name := strings.TrimPrefix(strings.TrimPrefix(line, "branch "), headsPrefix)
		isKeyword := line == "detached" || line == "bare" || line == "locked"
		if strings.EqualFold(name, branch) && !isKeyword {
			b.Refuse(ErrWouldLoseWork,
				"%s is checked out, or being rebased or bisected, in another work tree; choose another name",
				quote(branch))
		}
	}
}

func draftSwitch(req BranchRequest) *draft {
	return &draft{
		settings: []string{noRecursion},
		options:  []string{"switch", "--no-overwrite-ignore"},
		operands: []string{req.Branch},
		checks:   "that the branch is no symbolic ref, and " + nothingInTheWay,
	}
}

func (b *branchRun) checkSwitch() branchStep {
	branch := b.req.Branch
	tips := []string{b.branchTip()}
	files := b.beginFileChange()
	if tips[0] == "" { // git makes the branch from a remote's branch of that name
		tips = slices.Sorted(maps.Values(b.fetchedCopies(branch)))
	}
	if len(tips) == 0 {
		b.Refuse(toolbelt.ErrNotFound,
			"there is no branch %s, here or fetched from a remote; list the branches, fetch, or create it",
			quote(branch))
	}
	files.footprint.Reset = true
	for _, tip := range tips {
		files.footprint.Written = append(files.footprint.Written, worktree.CheckoutChanges(b.Session, tip)...)
	}
	worktree.GuardUntracked(b.Session, files.footprint)

	return branchStep{
		question: fmt.Sprintf("Switch to the branch %s.", branch),
		basis:    strings.Join(tips, " "),
		isNoOp:   files.branch == branch,
		files:    files,
		describe: func(*job, toolbelt.Output) string { return "switched to " + branch },
		explain:  func(_ *job, _ toolbelt.Output, failure error) error { return files.blameEdits(failure) },
	}
}
