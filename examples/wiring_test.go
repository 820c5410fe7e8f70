package examples_test

import (
	"context"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/toolbelt/toolbelt/dockerinspect"
	"github.com/toolbelt/toolbelt/examples"
	"github.com/toolbelt/toolbelt/gitflow"
	"github.com/toolbelt/toolbelt/internal/tooltest"
	"github.com/toolbelt/toolbelt/timetrack"
)

func TestMCPListsEveryToolWithItsHints(t *testing.T) {
	tools := newProject(t).tools(dockerinspect.Config{}, timetrack.Config{})
	listed, err := newAgent(t, tools).session.ListTools(t.Context(), nil)
	require.NoError(t, err)
	require.Len(t, listed.Tools, len(tools))
	for _, got := range listed.Tools {
		want, hints := tooltest.Find(t, tools, got.Name), got.Annotations
		assert.Equal(t, []bool{want.ReadOnly, want.Destructive, want.OpenWorld},
			[]bool{hints.ReadOnlyHint, *hints.DestructiveHint, *hints.OpenWorldHint}, got.Name)
	}
}

var _ dockerinspect.Executor = examples.AskFirst(nil)

func TestAskFirstAsksOnlyBeforeAChange(t *testing.T) {
	p := newProject(t)
	p.commit("a.txt", "a\n", "chore: start")
	var asked []string
	approve := false
	repo, err := gitflow.New(gitflow.Config{Dir: p.dir, Executor: examples.AskFirst(func(_ context.Context, command string) bool {
		asked = append(asked, command)
		return approve
	})})
	require.NoError(t, err)
	tools := repo.Tools()

	require.NoError(t, tooltest.Call(t, tools, "git_branch_plan", object{"action": "list", "run": true}).Err)
	require.NoError(t, tooltest.Call(t, tools, "git_log", nil).Err)
	require.NoError(t, tooltest.Call(t, tools, "git_conflicts", nil).Err)
	assert.Empty(t, asked)

	create := object{"action": "create", "branch": "fix/a", "run": true}
	assert.Equal(t, "declined", tooltest.Call(t, tools, "git_branch_plan", create).Fields["error"])
	assert.Equal(t, "main", p.git("branch", "--show-current"))

	approve = true
	require.NoError(t, tooltest.Call(t, tools, "git_branch_plan", create).Err)
	assert.Equal(t, "fix/a", p.git("branch", "--show-current"))
	require.Len(t, asked, 2)
	assert.Contains(t, asked[1], "fix/a")
}
