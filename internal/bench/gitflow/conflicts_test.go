package gitflow_test

import (
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/toolbelt/toolbelt/gitflow"
	"github.com/toolbelt/toolbelt/internal/bench"
	"github.com/toolbelt/toolbelt/internal/tooltest"
)

// mergeAgain brings back the conflicts of a repository that conflicted made.
func (r repository) mergeAgain() {
	r.git("merge", "--abort")
	require.Error(r.b, r.command("merge", "topic").Run())
}

// Each side starts from a new merge, and finds the blobs that it stages already stored.
func BenchmarkVersusTakingASide(b *testing.B) {
	r := conflicted(b, 2000, 1)
	paths := strings.Fields(r.git("diff", "--name-only"))
	takeTheirs := tooltest.Args{"action": "theirs", "paths": paths, "run": true}
	ours := bench.Call(b, r.open().Tools(), "git_resolve", takeTheirs)
	// Git is slower where it is given each path, as our tool is, than where it is given the folder.
	gitWith := func(pathspecs ...string) func() {
		return func() {
			r.git(append([]string{"checkout", "--theirs", "--"}, pathspecs...)...)
			r.git(append([]string{"add", "--"}, pathspecs...)...)
		}
	}
	timed := func(takeSide func()) time.Duration {
		start := time.Now()
		takeSide()
		spent := time.Since(start)
		r.git("diff", "--quiet", "--cached", "topic")
		r.mergeAgain()
		return spent
	}
	var ourTime, folderTime, pathsTime time.Duration
	for b.Loop() {
		ourTime += timed(ours)
		folderTime += timed(gitWith("."))
		pathsTime += timed(gitWith(paths...))
	}
	b.ReportMetric(float64(ourTime)/float64(b.N), "ns/op")
	b.ReportMetric(float64(folderTime)/float64(ourTime), "x-git-folder")
	b.ReportMetric(float64(pathsTime)/float64(ourTime), "x-git-paths")
}

// A run could not be repeated, so this is the plan, which reads and edits all the same.
func BenchmarkScaleEdits(b *testing.B) {
	scale(b, "git_resolve", 5, func(b *testing.B, files int) (*gitflow.Repo, func(), tooltest.Args) {
		repo := conflicted(b, files, 3).open()
		report, err := repo.Conflicts(b.Context(), "")
		require.NoError(b, err)
		request := gitflow.ResolveRequest{Action: gitflow.ResolveReplace}
		for _, file := range report.Conflicted {
			for _, hunk := range file.Hunks {
				edit := gitflow.HunkEdit{Path: file.Path, Hunk: hunk.ID, Take: gitflow.TakeText, Text: hunk.Theirs}
				request.Edits = append(request.Edits, edit)
			}
		}
		plan := func() {
			_, err := repo.Resolve(b.Context(), request)
			must(b, err)
		}
		return repo, plan, tooltest.Args{"action": "replace", "edits": request.Edits}
	})
}
