package gitflow_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/toolbelt/toolbelt"
	"github.com/toolbelt/toolbelt/gitflow"
)

func TestRenderChangelog(t *testing.T) {
	t.Parallel()
	const pasted = "aaaaaa1|Dev One|2024-03-04T00:30:00+02:00|wip: a|\x1e\n" +
		"aaaaaa2|Dev Two|2024-03-03T23:30:00-08:00|fix(io): b|BREAKING-CHANGE: why\x1e\n" +
		"aaaaaa3|Dev One|2023-01-01T00:00:00Z|feat: c|\x1e\n"
	log, err := gitflow.ParseLog(pasted, gitflow.LogOptions{})
	require.NoError(t, err)

	for _, test := range []struct {
		name string
		opts gitflow.ChangelogOptions
		want string
	}{
		{
			name: "a list of the first two",
			opts: gitflow.ChangelogOptions{Limit: 2},
			want: "- wip: a (aaaaaa1)\n- fix(io): b (aaaaaa2)\n  - BREAKING CHANGE: why\n",
		},
		{
			name: "by type",
			opts: gitflow.ChangelogOptions{GroupBy: gitflow.GroupType},
			want: "## BREAKING CHANGES\n\n- **io:** b (aaaaaa2)\n  - why\n\n" +
				"## Features\n\n- c (aaaaaa3)\n\n" +
				"## Other changes\n\n- wip: a (aaaaaa1)\n",
		},
		{
			name: "plain, by author",
			opts: gitflow.ChangelogOptions{GroupBy: gitflow.GroupAuthor, Style: gitflow.StylePlain},
			want: "Dev One\naaaaaa1 wip: a\naaaaaa3 feat: c\n\n" +
				"Dev Two\naaaaaa2 fix(io): b\n    BREAKING CHANGE: why\n",
		},
		{
			name: "a table, by the commit's own day",
			opts: gitflow.ChangelogOptions{GroupBy: gitflow.GroupDay, Style: gitflow.StyleTable, Limit: 1},
			want: "## 2024-03-04\n\n| Commit | Date | Author | Subject |\n| --- | --- | --- | --- |\n" +
				"| aaaaaa1 | 2024-03-04 | Dev One | wip: a |\n",
		},
		{
			name: "JSON lines, with no heading",
			opts: gitflow.ChangelogOptions{
				GroupBy: gitflow.GroupDay,
				Style:   gitflow.StyleJSONL,
				Limit:   1,
				Now:     time.Date(2024, 3, 6, 0, 0, 0, 0, time.UTC),
			},
			want: `{"hash":"aaaaaa1","shortHash":"aaaaaa1","author":"Dev One","email":"",` +
				`"date":"2024-03-04T00:30:00+02:00","age":"2 days ago","subject":"wip: a",` +
				`"type":"wip","scope":"","breaking":false}` + "\n",
		},
	} {
		changelog, err := gitflow.RenderChangelog(log.Commits, test.opts)
		require.NoError(t, err, test.name)
		assert.Equal(t, test.want, changelog.Rendered, test.name)
		assert.Equal(t, test.opts.Limit > 0, changelog.Truncated, test.name)
	}
	assert.Empty(t, log.Commits[0].Age, "the caller's commits are left alone")

	_, err = gitflow.RenderChangelog(nil, gitflow.ChangelogOptions{GroupBy: "week"})
	require.ErrorIs(t, err, toolbelt.ErrInvalidArguments)
}

func TestLogFormatCutsCommitsBeforeRendered(t *testing.T) {
	t.Parallel()
	const commits = 201
	var pasted strings.Builder
	for i := range commits {
		fmt.Fprintf(&pasted, "a%06d fix: number %d\n", i, i)
	}
	call := func(cfg gitflow.Config, limit int) (log gitflow.Changelog, message any) {
		f := &fixture{t: t, cfg: cfg}
		result := f.must("git_log_format", args{"text": pasted.String(), "limit": limit})
		result.Into(t, &log)
		assert.Equal(t, commits, log.Count)
		assert.Equal(t, log.Returned, strings.Count(log.Rendered, "\n"))
		return log, result.Fields["message"]
	}

	whole, _ := call(gitflow.Config{MaxCommits: commits, MaxResultBytes: 1 << 20}, 0)
	assert.False(t, whole.Truncated)

	capped, _ := call(gitflow.Config{MaxResultBytes: 1 << 20}, 500)
	assert.True(t, capped.Truncated)
	assert.Len(t, capped.Commits, 200, "the host's cap")

	cut, message := call(gitflow.Config{MaxCommits: commits, MaxResultBytes: 10_000}, 0)
	assert.True(t, cut.Truncated)
	assert.Equal(t, whole.Rendered, cut.Rendered)
	assert.Contains(t, message, "rendered is whole")

	less, message := call(gitflow.Config{MaxResultBytes: 2000}, 0)
	assert.InDelta(t, 50, less.Returned, 30)
	assert.Contains(t, message, fmt.Sprint("from commit ", less.Returned+1))
}

func FuzzChangelogHidesAPlantedToken(f *testing.F) {
	f.Add("fix: use ", " now")
	f.Add("feat(`", "`): a")
	f.Add("fix: a\n    \n    BREAKING CHANGE: set ", "\n    and restart")
	f.Add("a\nstray ", "")
	token := "ghp_" + strings.Repeat("aB3x", 9)
	f.Fuzz(func(t *testing.T, before, after string) {
		// An escape sequence would take the token's first letter for its last.
		if strings.ContainsAny(before, "\x1b\u009b") {
			t.Skip()
		}
		pasted := "commit 1a2b3c4\nAuthor: A <a@b>\n\n    " + before + " " + token + " " + after
		for _, style := range []string{"markdown", "table", "plain", "jsonl"} {
			result := (&fixture{t: t}).call("git_log_format", args{"text": pasted, "style": style, "groupBy": "type"})
			require.NotContains(t, string(result.JSON), token[4:])
		}
	})
}
