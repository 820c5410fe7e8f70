package gitflow_test

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"github.com/toolbelt/toolbelt/gitflow"
	"github.com/toolbelt/toolbelt/internal/bench"
	"github.com/toolbelt/toolbelt/internal/tooltest"
)

// releasedMonorepo returns a published repository of ten packages with a release every
// twenty commits, whose last twenty commits are not yet released.
func releasedMonorepo(b *testing.B, commits int) repository {
	b.Helper()
	const packages, commitsInRelease = 10, 20
	var script strings.Builder
	for i := range commits {
		message := fmt.Sprintf("fix: handle case %d\n", i)
		fmt.Fprintf(&script, "commit refs/heads/main\nmark :%d\n", i+1)
		fmt.Fprintf(&script, "committer Dev One <one@example.com> %d +0000\n", 1_600_000_000+i*3600)
		fmt.Fprintf(&script, "data %d\n%s", len(message), message)
		fmt.Fprintf(&script, "M 644 inline packages/p%d/main.go\ndata <<END\n%d\nEND\n", i%packages, i)
		if i%commitsInRelease == 0 {
			release := i / commitsInRelease
			fmt.Fprintf(&script, "reset refs/tags/p%d@1.0.%d\nfrom :%d\n", release%packages, release/packages, i+1)
		}
	}
	r := newRepository(b, script.String())
	r.git("pack-refs", "--all")
	origin := filepath.Join(b.TempDir(), "origin.git")
	r.git("clone", "-q", "--bare", ".", origin)
	r.git("remote", "add", "origin", origin)
	return r
}

func BenchmarkMonorepo(b *testing.B) {
	scale(b, "git_log", 500, func(b *testing.B, commits int) (*gitflow.Repo, func(), tooltest.Args) {
		repo := releasedMonorepo(b, commits).open()
		return repo, func() {
			_, err := repo.Log(b.Context(), gitflow.LogRequest{Path: "packages/p0"})
			must(b, err)
		}, tooltest.Args{"path": "packages/p0"}
	})
}

// Each call makes and pushes a new tag, since a repeated one would find nothing to do.
func BenchmarkTag(b *testing.B) {
	const usualCommits = 500
	made := 0
	nextName := func() string {
		made++
		return fmt.Sprintf("v9.0.%d", made)
	}
	b.Run("git_tag/Go", func(b *testing.B) {
		bench.Scale(b, usualCommits, func(b *testing.B, commits int) func() {
			repo := releasedMonorepo(b, commits).open()
			return func() {
				_, err := repo.Tag(b.Context(), gitflow.TagRequest{Name: nextName(), Remote: "origin", Run: true})
				must(b, err)
			}
		})
	})
	b.Run("git_tag/Call", func(b *testing.B) {
		bench.Scale(b, usualCommits, func(b *testing.B, commits int) func() {
			tool := tooltest.Find(b, releasedMonorepo(b, commits).open().Tools(), "git_tag")
			return func() {
				arguments := fmt.Appendf(nil, `{"name":%q,"remote":"origin","run":true}`, nextName())
				must(b, tool.Call(b.Context(), arguments).Err)
			}
		})
	})
}
