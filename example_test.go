package toolbelt_test

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/toolbelt/toolbelt"
	"github.com/toolbelt/toolbelt/gitflow"
	"github.com/toolbelt/toolbelt/timetrack"
)

func ExampleTool() {
	repo, err := gitflow.New(gitflow.Config{})
	if err != nil {
		panic(err)
	}
	tools := slices.DeleteFunc(repo.Tools(), func(tool toolbelt.Tool) bool { return tool.TextOnly })

	for _, tool := range tools { // give Name, Description and InputSchema to the model
		if tool.Name == "git_branch_plan" {
			result := tool.Call(context.Background(), []byte(`{"action":"delete","branch":"main"}`))
			fmt.Println(errors.Is(result.Err, gitflow.ErrProtectedBranch))
		}
	}
	// Output: true
}

func ExampleChange() {
	approve := func(_ context.Context, change toolbelt.Change) error {
		fmt.Println(change.Tool, "asks:", change.Summary)
		return errors.New("the user said no")
	}
	tracker, err := timetrack.New(timetrack.Config{Approve: approve})
	if err != nil {
		panic(err)
	}

	nine := time.Date(2026, 3, 2, 9, 0, 0, 0, time.UTC)
	_, err = tracker.Start(context.Background(), timetrack.StartRequest{Task: "review", At: nine})
	fmt.Println(errors.Is(err, toolbelt.ErrDeclined))
	// Output:
	// timer_start asks: Start a timer on "review" in "general" from 2026-03-02 09:00 UTC.
	// true
}

func ExamplePrefix() {
	api, apiErr := gitflow.New(gitflow.Config{Dir: "api"})
	web, webErr := gitflow.New(gitflow.Config{Dir: "web"})
	if err := errors.Join(apiErr, webErr); err != nil {
		panic(err)
	}

	tools := slices.Concat(toolbelt.Prefix("api_", api.Tools()), toolbelt.Prefix("web_", web.Tools()))
	fmt.Println(tools[0].Name, tools[len(tools)/2].Name)
	// Output: api_git_branch_plan web_git_branch_plan
}
