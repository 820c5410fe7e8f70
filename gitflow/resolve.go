package gitflow

import (
	"context"
	"crypto/sha256"
	"fmt"
	"slices"
	"strings"

	"github.com/toolbelt/toolbelt"
	"github.com/toolbelt/toolbelt/gitflow/internal/porcelain"
	"github.com/toolbelt/toolbelt/gitflow/internal/worktree"
	"github.com/toolbelt/toolbelt/internal/fault"
)

// A ResolveResult is a step's commands, and the conflicts that are left.
type ResolveResult struct {
	Action   Resolution `json:"action"`
	Commands []string   `json:"commands"` // quoted for a POSIX shell; patches, paths and messages go on stdin

	// Saved is a commit that holds the uncommitted files as they were before the
	// step: git show SAVED:PATH prints one, and SAVED^:PATH its staged version.
	Saved string `json:"saved,omitzero"`

	Outcome // of the last command that ran

	// ConflictReport is the state after the step, or where nothing ran, before it.
	// It has hunks and counts of blocks only where a continue stopped at the next
	// conflicts. Its Format is empty where the state was not read.
	ConflictReport
}

// Resolve works out the commands for req and, if req.Run is set, runs them. Without
// Run it only reads. A file with no hunk left is staged. Whatever a step could
// discard is saved first.
//
// The result is of use with an error too: a continue that stops at the next
// conflicts fails and reports them.
func (r *Repo) Resolve(ctx context.Context, req ResolveRequest) (ResolveResult, error) {
	result, _, err := r.resolve(ctx, req)
	return result, err
}

// resolve also says what it did, if it ran and succeeded.
func (r *Repo) resolve(ctx context.Context, req ResolveRequest) (result ResolveResult, done string, err error) {
	blank := ResolveResult{Action: req.Action, Outcome: Outcome{ExitCode: -1}}
	result = blank
	err = req.validate()
	if err != nil {
		return result, "", err
	}

	check := func(j *job) proposal {
		result = blank
		j.EnterWorkTree()
		before := j.snapshot()
		if j.Err != nil {
			return proposal{}
		}
		result.ConflictReport = j.report(before, conflictsOf(before.conflicted)).limit(j.cfg.MaxFiles)
		step := j.planResolution(before, req)
		if j.Err != nil {
			return proposal{}
		}
		result.Notes = step.notes
		for _, c := range step.commands {
			shown := toolbelt.Command{Argv: slices.Concat(j.gitForPeople(), c.Argv[1:])}
			result.Commands = append(result.Commands, shown.String())
		}
		return proposal{
			change: toolbelt.Change{Tool: "git_resolve", Summary: step.question, Destructive: step.destructive},
			basis:  step.fingerprint(),
			apply:  func() { done = j.runResolution(step, before, &result) },
		}
	}
	if req.Run {
		err = r.perform(ctx, check)
		return result, done, err
	}
	j := r.newJob(ctx)
	check(j)
	return result, "", j.Err
}

// A resolutionStep is how a request is carried out.
type resolutionStep struct {
	action      Resolution
	question    string // for Config.Approve
	destructive bool
	done        string // for the message of a run that succeeded
	notes       []string

	adviceAfterStop string // for a run that is canceled or times out

	atRisk   []porcelain.Entry // what to save first
	held     map[string]string // the content of some of those, where it has been read
	commands []toolbelt.Command
	basis    []string // what an approval rests on, beside the commands
}

func (j *job) planResolution(s snapshot, req ResolveRequest) resolutionStep {
	var step resolutionStep
	switch req.Action {
	case ResolveContinue:
		step = j.planContinue(s)
		step.adviceAfterStop = "continue again with git_resolve, or if that is refused, abort"
	case ResolveAbort:
		step = j.planAbort(s)
		step.adviceAfterStop = "abort again with git_resolve"
	case ResolveStage:
		step = j.planStage(s, req.Paths)
	default:
		step = j.planSettle(s, req)
	}
	step.action = req.Action
	return step
}

func (step resolutionStep) fingerprint() string {
	hash := sha256.New()
	for _, c := range step.commands {
		_, _ = fmt.Fprintln(hash, c.Argv, len(c.Stdin))
		hash.Write(c.Stdin)
	}
	for _, part := range step.basis {
		_, _ = fmt.Fprintln(hash, len(part), part)
	}
	return string(hash.Sum(nil))
}

// stateBasis returns what an approval to continue or abort rests on.
func (j *job) stateBasis(s snapshot) []string {
	basis := []string{j.CommitID("HEAD"), s.record.Incoming, s.record.Start()}
	for _, e := range s.entries {
		basis = append(basis, e.Code+e.Index.ID+e.Path)
	}
	return basis
}

// runResolution carries out step, puts what came of it in result, and says what it did.
func (j *job) runResolution(step resolutionStep, before snapshot, result *ResolveResult) (done string) {
	result.Saved = worktree.SaveRead(j.Session, step.atRisk, step.held)
	for _, c := range step.commands {
		if j.Err != nil {
			break
		}
		session := j.Session
		if slices.Equal(c.Argv[1:], applyPatch) {
			// Git removes all the files before it writes any. It runs no hook or filter here, so it is quick.
			session = j.Detached()
		}
		result.Outcome = outcomeOf(session.Run(c))
		j.Fail(session.Err)
	}

	if j.Err != nil && result.ExitCode < 0 && step.adviceAfterStop != "" {
		j.Err = fmt.Errorf("%w; %s", j.Err, step.adviceAfterStop)
	}

	reader := j.fresh()
	after := reader.indexSnapshot()
	stoppedAtConflicts := step.action == ResolveContinue && result.ExitCode > 0 && len(after.conflicted) > 0
	if stoppedAtConflicts {
		after = reader.snapshot()
		result.ConflictReport = reader.reportWithHunks(after, after.conflicted, 0)
		where := "the next conflicts"
		if result.TheirsLabel != "" {
			where += ", with " + quote(result.TheirsLabel)
		}
		j.Err = fault.New(toolbelt.ErrCommandFailed,
			"the %s went on, and stopped at %s; settle them and continue, or abort", after.operation, where)
	} else {
		result.ConflictReport = reader.report(after, conflictsOf(after.conflicted)).limit(j.cfg.MaxFiles)
	}
	if reader.Err != nil {
		result.ConflictReport = ConflictReport{}
		j.Fail(fmt.Errorf("%s, but the result could not be read: %w", step.done, reader.Err))
	}
	result.Notes = append(result.Notes, step.notes...)
	if step.action == ResolveContinue && after.operation != before.operation {
		return "finished" + strings.TrimPrefix(step.done, "continued")
	}
	return step.done
}

// name returns the operation as a sentence names it: "the rebase of "fix/a"".
func (s snapshot) name() string {
	switch {
	case s.operation == "":
		return "the conflict"
	case s.branch == "" || s.operation == OperationBisect:
		return "the " + string(s.operation)
	case s.operation == OperationRebase:
		return "the rebase of " + quote(s.branch)
	}
	return "the " + string(s.operation) + " on " + quote(s.branch)
}
