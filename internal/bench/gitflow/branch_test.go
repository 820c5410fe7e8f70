package gitflow_test

import (
	"testing"

	"github.com/toolbelt/toolbelt/gitflow"
	"github.com/toolbelt/toolbelt/internal/bench"
	"github.com/toolbelt/toolbelt/internal/tooltest"
)

// cloneOfManyBranches returns a repository that has fetched that many branches from its origin.
func cloneOfManyBranches(b *testing.B, branches int) repository {
	origin, clone := manyBranches(b, branches), newRepository(b, commitOn("main"))
	clone.git("remote", "add", "origin", origin.dir)
	clone.git("fetch", "-q")
	return clone
}

// withACommitToPick returns a repository of that many files, in which topic changes five.
func withACommitToPick(b *testing.B, files int) repository {
	return newRepository(b, commitOn("main")+numbered(files, "M 644 inline src/%d.go\ndata 4\nold\n")+
		commitOn("topic")+"from refs/heads/main\n"+numbered(5, "M 644 inline src/%d.go\ndata 4\nnew\n"))
}

var (
	fetch = []gitflow.BranchRequest{{Action: gitflow.ActionFetch, Run: true}}

	// The revert takes the pick back, so that the pair can be repeated.
	pickAndRevert = []gitflow.BranchRequest{
		{Action: gitflow.ActionCherryPick, Branch: "topic", Run: true},
		{Action: gitflow.ActionRevert, Branch: "HEAD", Run: true},
	}
)

func throughGo(b *testing.B, r repository, requests []gitflow.BranchRequest) func() {
	repo := r.open()
	return func() {
		for _, request := range requests {
			_, err := repo.Branch(b.Context(), request)
			must(b, err)
		}
	}
}

func throughCall(b *testing.B, r repository, requests []gitflow.BranchRequest) func() {
	var calls []func()
	for _, request := range requests {
		args := tooltest.Args{"action": request.Action, "branch": request.Branch, "run": true}
		calls = append(calls, bench.Call(b, r.open().Tools(), "git_branch_plan", args))
	}
	return func() {
		for _, call := range calls {
			call()
		}
	}
}

func BenchmarkScaleBranchActions(b *testing.B) {
	for _, work := range []struct {
		name     string
		usual    int
		prepare  func(*testing.B, int) repository
		requests []gitflow.BranchRequest
	}{
		{"fetch", 20, cloneOfManyBranches, fetch},
		{"pick-and-revert", 200, withACommitToPick, pickAndRevert},
	} {
		b.Run(work.name+"/Go", func(b *testing.B) {
			bench.Scale(b, work.usual, func(b *testing.B, size int) func() {
				return throughGo(b, work.prepare(b, size), work.requests)
			})
		})
		b.Run(work.name+"/Call", func(b *testing.B) {
			bench.Scale(b, work.usual, func(b *testing.B, size int) func() {
				return throughCall(b, work.prepare(b, size), work.requests)
			})
		})
	}
}

// These show what the guards cost: the peer is the same git with none.
func BenchmarkVersusBranchActions(b *testing.B) {
	b.Run("fetch", func(b *testing.B) {
		r := cloneOfManyBranches(b, 200)
		bench.Alternate(b, throughGo(b, r, fetch), bench.Peer{Name: "git", Run: func() { r.git("fetch", "-q") }})
	})
	b.Run("pick-and-revert", func(b *testing.B) {
		r := withACommitToPick(b, 2000)
		bench.Alternate(b, throughGo(b, r, pickAndRevert), bench.Peer{Name: "git", Run: func() {
			r.git("cherry-pick", "topic")
			r.git("revert", "--no-edit", "HEAD")
		}})
	})
}
