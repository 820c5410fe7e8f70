package gitflow_test

import (
	"strings"
	"testing"

	"github.com/bluekeyes/go-gitdiff/gitdiff"
	gogit "github.com/go-git/go-git/v5"
	"github.com/go-git/go-git/v5/plumbing/object"
	"github.com/stretchr/testify/require"

	"github.com/toolbelt/toolbelt/gitflow"
	"github.com/toolbelt/toolbelt/internal/bench"
	"github.com/toolbelt/toolbelt/internal/tooltest"
)

// must is require.NoError without its cost on success.
func must(b *testing.B, err error) {
	if err != nil {
		b.Fatal(err)
	}
}

func parseConflicts(b *testing.B, text string) func() {
	return func() {
		_, err := gitflow.ParseConflicts(text, gitflow.FormatAuto)
		must(b, err)
	}
}

func parseLog(b *testing.B, text string) func() {
	return func() {
		_, err := gitflow.ParseLog(text, gitflow.LogOptions{})
		must(b, err)
	}
}

func formatLog(b *testing.B, text string, groupBy gitflow.Grouping) func() {
	return func() {
		log, err := gitflow.ParseLog(text, gitflow.LogOptions{})
		must(b, err)
		_, err = gitflow.RenderChangelog(log.Commits, gitflow.ChangelogOptions{GroupBy: groupBy})
		must(b, err)
	}
}

// The patch is the ordinary diff of a conflicted tree against HEAD, since go-gitdiff
// does not read a combined one.
func BenchmarkVersusParseConflicts(b *testing.B) {
	const files, hunks = 950, 5
	patch := conflicted(b, files, hunks).git("diff", "HEAD")
	require.InEpsilon(b, 4<<20, len(patch), 0.4)
	report, err := gitflow.ParseConflicts(patch, gitflow.FormatAuto)
	require.NoError(b, err)
	require.Equal(b, files*hunks, report.Markers)
	bench.Compare(b, parseConflicts(b, patch), bench.Peer{Name: "go-gitdiff", Run: func() {
		parsed, _, err := gitdiff.Parse(strings.NewReader(patch))
		must(b, err)
		require.Len(b, parsed, files)
	}})
}

func BenchmarkVersusLog(b *testing.B) {
	const commits = 10_000
	r := history(b, commits)
	b.Run("git_log", func(b *testing.B) {
		bench.Alternate(b, bench.Call(b, r.open().Tools(), "git_log", nil), bench.Peer{Name: "go-git", Run: func() {
			repo, err := gogit.PlainOpen(r.dir)
			must(b, err)
			log, err := repo.Log(&gogit.LogOptions{})
			must(b, err)
			seen := 0
			err = log.ForEach(func(*object.Commit) error {
				seen++
				return nil
			})
			must(b, err)
			require.Equal(b, commits, seen)
		}})
	})
	for _, style := range []struct{ name, format string }{
		{"medium", "medium"},
		{"oneline", "oneline"},
		{"delimited", "%H%x1f%an%x1f%ae%x1f%aI%x1f%s%x1f%b%x1e"},
	} {
		b.Run("ParseLog-"+style.name, func(b *testing.B) {
			printLog := func() string { return r.git("log", "--format="+style.format) }
			bench.Compare(b, parseLog(b, printLog()), bench.Peer{Name: "git-log", Run: func() { printLog() }})
		})
	}
}

var create = gitflow.BranchRequest{Action: gitflow.ActionCreate, Branch: "feature/search-filters", Force: true}

func BenchmarkVersusPlan(b *testing.B) {
	r := newRepository(b, "")
	bench.Compare(b, func() {
		_, err := gitflow.PlanBranch(create, gitflow.Config{})
		must(b, err)
	}, bench.Peer{Name: "check-ref-format", Run: func() { r.git("check-ref-format", "--branch", create.Branch) }})
}

// A preparation returns, for an input of that size, the Repo, the Go call and the tool's arguments.
type preparation func(b *testing.B, size int) (*gitflow.Repo, func(), tooltest.Args)

// scale times a tool through the Go API and through Call.
func scale(b *testing.B, tool string, usual int, prepare preparation) {
	b.Run(tool+"/Go", func(b *testing.B) {
		bench.Scale(b, usual, func(b *testing.B, size int) func() {
			_, call, _ := prepare(b, size)
			return call
		})
	})
	b.Run(tool+"/Call", func(b *testing.B) {
		bench.Scale(b, usual, func(b *testing.B, size int) func() {
			repo, _, args := prepare(b, size)
			return bench.Call(b, repo.Tools(), tool, args)
		})
	})
}

func BenchmarkScale(b *testing.B) {
	scale(b, "git_branch_plan", 20, func(b *testing.B, branches int) (*gitflow.Repo, func(), tooltest.Args) {
		repo := manyBranches(b, branches).open()
		return repo, func() {
			_, err := repo.Branch(b.Context(), gitflow.BranchRequest{Action: gitflow.ActionList, Run: true})
			must(b, err)
		}, tooltest.Args{"action": "list", "run": true}
	})
	scale(b, "git_conflicts_parse", 10, func(b *testing.B, files int) (*gitflow.Repo, func(), tooltest.Args) {
		r := conflicted(b, files, 3)
		patch := r.git("diff")
		return r.open(), parseConflicts(b, patch), tooltest.Args{"text": patch}
	})
	scale(b, "git_log_format", 100, func(b *testing.B, commits int) (*gitflow.Repo, func(), tooltest.Args) {
		r := history(b, commits)
		log := r.git("log")
		return r.open(), formatLog(b, log, gitflow.GroupType), tooltest.Args{"text": log, "groupBy": "type"}
	})
	scale(b, "git_conflicts", 5, func(b *testing.B, files int) (*gitflow.Repo, func(), tooltest.Args) {
		repo := conflicted(b, files, 3).open()
		return repo, conflicts(b, repo), nil
	})
	// A run could not be repeated, so this is the plan, which reads and edits all the same.
	scale(b, "git_resolve", 5, func(b *testing.B, files int) (*gitflow.Repo, func(), tooltest.Args) {
		r := conflicted(b, files, 3)
		repo, paths := r.open(), strings.Fields(r.git("diff", "--name-only"))
		return repo, resolve(b, repo, paths...), tooltest.Args{"action": "ours", "paths": paths}
	})
	scale(b, "git_log", 100, func(b *testing.B, commits int) (*gitflow.Repo, func(), tooltest.Args) {
		repo := history(b, commits).open()
		return repo, func() {
			_, err := repo.Log(b.Context(), gitflow.LogRequest{})
			must(b, err)
		}, nil
	})
}

func conflicts(b *testing.B, repo *gitflow.Repo) func() {
	return func() {
		_, err := repo.Conflicts(b.Context(), "")
		must(b, err)
	}
}

func resolve(b *testing.B, repo *gitflow.Repo, paths ...string) func() {
	return func() {
		_, err := repo.Resolve(b.Context(), gitflow.ResolveRequest{Action: gitflow.ResolveOurs, Paths: paths})
		must(b, err)
	}
}

func BenchmarkAwkward(b *testing.B) {
	for _, shape := range []struct {
		name    string
		usual   int
		prepare func(b *testing.B, n int) func()
	}{
		{"many-conflicts", 2000, func(b *testing.B, n int) func() {
			return parseConflicts(b, numbered(n, "UU src/file%d.go\n"))
		}},
		{"many-names", 2000, func(b *testing.B, n int) func() {
			return parseConflicts(b, numbered(n, "src/my file%d.go\n"))
		}},
		{"open-markers", 2000, func(b *testing.B, n int) func() {
			return parseConflicts(b, "diff --cc a\n"+numbered(n, "++<<<<<<< side%d\n"))
		}},
		{"many-authors", 2000, func(b *testing.B, n int) func() {
			return formatLog(b, numbered(n, "a%06d|Dev %[1]d|fix: a\n"), gitflow.GroupAuthor)
		}},
		{"one-huge-subject", 100_000, func(b *testing.B, n int) func() {
			return formatLog(b, "1a2b3c4|Dev One|"+strings.Repeat("<a> | ", n), gitflow.GroupType)
		}},
		{"open-urls", 2000, func(b *testing.B, n int) func() {
			return parseLog(b, "1a2b3c4 "+strings.Repeat("a://b:c/", n))
		}},
		{"unreadable-lines", 2000, func(b *testing.B, n int) func() {
			return parseLog(b, "1a2b3c4 a\n"+numbered(n, "typo %d\n"))
		}},
		{"many-hunks", 100, func(b *testing.B, n int) func() {
			return resolve(b, conflicted(b, 1, n).open(), "pkg0/file0.go")
		}},
		{"many-conflicted-files", 200, func(b *testing.B, n int) func() {
			return conflicts(b, conflicted(b, n, 1).open())
		}},
	} {
		b.Run(shape.name, func(b *testing.B) { bench.Scale(b, shape.usual, shape.prepare) })
	}
}
