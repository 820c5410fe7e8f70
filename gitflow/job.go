package gitflow

import (
	"context"

	"github.com/toolbelt/toolbelt/gitflow/internal/git"
	"github.com/toolbelt/toolbelt/gitflow/internal/operation"
	"github.com/toolbelt/toolbelt/gitflow/internal/porcelain"
	"github.com/toolbelt/toolbelt/gitflow/internal/worktree"
)

// A job is one call: its series of git commands, and the host's policy.
type job struct {
	*git.Session
	cfg Config

	trunk      string // of origin/HEAD, once knowsTrunk is set
	knowsTrunk bool
}

func (r *Repo) newJob(ctx context.Context) *job {
	session := git.NewSession(ctx, git.Options{
		Program:  r.cfg.GitPath,
		Dir:      r.cfg.Dir,
		ReadOnly: r.cfg.ReadOnly,
		Timeout:  r.cfg.Timeout,
		Run:      r.cfg.Executor.Run,
	})
	return &job{Session: session, cfg: r.cfg}
}

// fresh returns a job in the same place that has not failed.
func (j *job) fresh() *job {
	return &job{Session: j.Fresh(), cfg: j.cfg}
}

// detached is fresh, and also outlives the call's context.
func (j *job) detached() *job {
	return &job{Session: j.Detached(), cfg: j.cfg}
}

// enterIdle enters the work tree, and returns its changed files. A step begun in the
// middle of an operation would bury that operation's state.
func (j *job) enterIdle() []porcelain.Entry {
	j.EnterWorkTree()
	if kind := operation.Read(j.Session).Kind; kind != "" && kind != operation.Bisect {
		j.Refuse(ErrUnfinished, "the %s in progress comes first; continue or abort it with git_resolve", kind)
	}
	entries := worktree.Status(j.Session)
	if paths := porcelain.Paths(porcelain.Conflicted(entries)); len(paths) > 0 {
		j.Refuse(ErrUnfinished, "conflicts remain in %s; resolve them with git_resolve first", quoteSome(paths))
	}
	return entries
}

// quote returns a caller's word as a message shows it.
func quote(s string) string { return git.Quote(s) }

// quoteSome names the first few of paths.
func quoteSome(paths []string) string { return git.QuoteSome(paths) }

// last returns the last of values, which for a setting is the one that counts, or "".
func last(values []string) string {
	if len(values) == 0 {
		return ""
	}
	return values[len(values)-1]
}
