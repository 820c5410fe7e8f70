package gitflow_test

import (
	"context"
	"fmt"
	"log"
	"os"
	"os/exec"

	"github.com/toolbelt/toolbelt/gitflow"
)

// monorepo returns a published repository whose package api has changed since api/v1.2.0.
func monorepo() (repo *gitflow.Repo, remove func()) {
	dir, err := os.MkdirTemp("", "gitflow")
	if err != nil {
		log.Fatal(err)
	}
	setup := exec.Command("sh", "-ec", `
		export GIT_AUTHOR_DATE=2026-03-02T10:00:00Z GIT_COMMITTER_DATE=2026-03-02T10:00:00Z
		change() { mkdir -p "$1"; echo "$2" >> "$1/notes"; git add .; git commit -m "$2"; }
		git init -b main
		change api 'chore: start'
		git tag api/v1.2.0
		change api 'feat(client): retry after a timeout'
		change cli 'feat!: rename the flags'
		change api 'fix: close idle connections'
		git init --bare .git/origin.git
		git remote add origin .git/origin.git
		git push origin main`)
	setup.Dir = dir
	if err := setup.Run(); err != nil {
		log.Fatal(err)
	}
	repo, err = gitflow.New(gitflow.Config{Dir: dir})
	if err != nil {
		log.Fatal(err)
	}
	return repo, func() { _ = os.RemoveAll(dir) }
}

func ExampleRepo_Tag() {
	repo, remove := monorepo()
	defer remove()
	ctx := context.Background()

	release, err := repo.Log(ctx, gitflow.LogRequest{Path: "api"})
	if err != nil || release.NextVersion == "" {
		fmt.Println(err, release.Notes)
		return
	}
	tag, err := repo.Tag(ctx, gitflow.TagRequest{
		Name:    release.NextVersion,
		Message: release.Rendered,
		Remote:  "origin",
		Run:     true,
	})
	fmt.Println(release.NextVersion, tag.Pushed, err)
	// Output: api/v1.3.0 true <nil>
}

func ExampleRenderChangelog_pasted() {
	pasted := "9be01d7 fix(io): close files\n4f2a9c1 feat: add `retry.max`\n"
	parsed, err := gitflow.ParseLog(pasted, gitflow.LogOptions{})
	if err != nil {
		fmt.Println(err)
		return
	}
	changelog, err := gitflow.RenderChangelog(parsed.Commits, gitflow.ChangelogOptions{GroupBy: gitflow.GroupType})
	fmt.Println(changelog.Rendered, err)
	// Output:
	// ## Features
	//
	// - add `retry.max` (4f2a9c1)
	//
	// ## Bug fixes
	//
	// - **io:** close files (9be01d7)
	//  <nil>
}
