package gitflow_test

import (
	"context"
	"fmt"

	"github.com/toolbelt/toolbelt/gitflow"
)

func ExampleRepo_Commit() {
	repo, remove := sample("git switch -c fix/port; echo 'port 8443' > app.conf")
	defer remove()
	ctx := context.Background()

	status, err := repo.Status(ctx, gitflow.StatusRequest{})
	if err != nil {
		panic(err)
	}
	commit, err := repo.Commit(ctx, gitflow.CommitRequest{Message: "fix: serve TLS", Paths: status.Modified, Run: true})
	if err != nil {
		panic(err)
	}
	fmt.Println(status.Modified, commit.Branch, commit.Files)
	// Output: [app.conf] fix/port 1
}

func ExampleRepo_Diff() {
	repo, remove := sample("")
	defer remove()
	ctx := context.Background()

	request := gitflow.DiffRequest{From: "main", To: "feature/port", MergeBase: true}
	for {
		page, err := repo.Diff(ctx, request)
		if err != nil {
			panic(err)
		}
		fmt.Print(page.Patch)
		if !page.Truncated {
			break
		}
		request.Offset = page.Next
	}
	// Output:
	// --- a/app.conf
	// +++ b/app.conf
	// @@ -1 +1 @@
	// -port 80
	// +port 9000
}

func ExampleRepo_Restore() {
	repo, remove := sample("echo 'port 1' > app.conf")
	defer remove()
	ctx := context.Background()

	undone, err := repo.Restore(ctx, gitflow.RestoreRequest{Paths: []string{"."}, Run: true})
	if err != nil {
		panic(err)
	}
	redone, err := repo.Restore(ctx, gitflow.RestoreRequest{Paths: []string{"."}, From: undone.Saved, Run: true})
	if err != nil {
		panic(err)
	}
	fmt.Println(undone.Restored, redone.Restored)
	// Output: [app.conf] [app.conf]
}
