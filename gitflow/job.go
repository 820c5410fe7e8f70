package gitflow

import (
	"context"

	"github.com/toolbelt/toolbelt/gitflow/internal/git"
)

// A job is one call: its series of git commands, and the host's policy.
type job struct {
	*git.Session
	cfg Config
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
