// Package gitflow takes a branch from creation through conflicts to release
// notes. Whatever a model sends and however the repository is configured, it
// never deletes or rewrites a protected branch, here or on a remote, and never
// loses an uncommitted or ignored file. It has no way to reset, clean, stash or
// fetch, and changes nothing unless a request says Run.
//
// The pure functions need no repository. [CheckBranchName] and [PlanBranch] turn
// a request into a validated argv, [ParseConflicts] and [ParseLog] read what git
// printed, and [RenderChangelog] writes release notes.
//
// A [Repo] runs git, 2.30 or later, through an [Executor]. Before a command that
// changes anything it runs read-only checks, and refuses what would break the
// promise. [Repo.Tools] offers the same calls to a model.
//
// The promise covers what git does, not what the programs that it starts do:
// hooks, filters, merge drivers and the exec lines of a rebase are their owner's.
// Nor can it cover a symbolic ref that a remote does not disclose.
package gitflow
