package gitflow_test

import "testing"

func TestEditsSurvive(t *testing.T) {
	t.Parallel()
	const behind = "git reset -q --hard main~; "
	merge, rebase := run("merge", "branch", "topic"), run("rebase", "branch", "topic")
	play(t, branchTool, "diverge", []scenario{
		{
			name:  "force keeps edits",
			setup: "write trunk mine",
			args:  run("switch", "branch", "topic", "force", true),
			want:  failed,
			says:  "git_commit",
			keeps: "cat trunk",
		},
		{
			name:  "a forced create keeps edits",
			setup: "write base mine",
			args:  run("create", "branch", "topic", "force", true),
			keeps: "cat base",
		},
		{
			name:  "autostash is off",
			setup: "put base newer; on topic; write base mine; git config rebase.autoStash true",
			args:  rebase,
			want:  failed,
			keeps: "cat base; git stash list",
		},
		{
			name:  "edits in the way of a merge",
			setup: "on topic; put base newer; on main; write base mine; git config merge.autoStash true",
			args:  merge,
			want:  lose,
			keeps: "cat base; git stash list",
		},
		{
			name:  "edits beside a merge",
			setup: "write base mine",
			args:  merge,
			keeps: "cat base",
		},
		{
			name:  "staged edits before a merge",
			setup: "git rm -q --cached base; ignored base",
			args:  merge,
			want:  lose,
			keeps: "cat base",
		},
		{
			name:   "staged edits beside a fast-forward",
			setup:  behind + "write base mine; git add base",
			args:   merge,
			keeps:  "git show :base",
			verify: "test -f work",
		},
		{
			name:   "staged edits beside a fast-forward that merge.ff demands",
			setup:  behind + "git config merge.ff only; write base mine; git add base",
			args:   merge,
			keeps:  "git show :base",
			verify: "test -f work",
		},
		{
			name:   "hidden edits beside a fast-forward",
			setup:  behind + "git update-index --assume-unchanged base; write base mine",
			args:   merge,
			keeps:  "cat base",
			verify: "test -f work",
		},
		{
			name: "hidden edits in the way of a fast-forward",
			setup: behind + "on topic; put base newer; on main; git update-index --assume-unchanged base; " +
				"write base mine",
			args:  merge,
			want:  failed,
			keeps: "cat base",
		},
		{
			name:  "staged edits in the way of a fast-forward",
			setup: behind + "write work mine; git add work",
			args:  merge,
			want:  lose,
			keeps: "cat work",
		},
		{
			name:  "staged edits where merge.ff forbids a fast-forward",
			setup: behind + "git config merge.ff no; write base mine; git add base",
			args:  merge,
			want:  lose,
			keeps: "git show :base",
		},
		{
			name:  "staged edits where all is merged",
			setup: "git merge -q topic; write base mine; git add base",
			args:  merge,
			keeps: "git show :base",
		},
		{
			name:  "edits that assume-unchanged hides",
			setup: "on topic; put base newer; on main; git update-index --assume-unchanged base; write base mine",
			args:  merge,
			want:  lose,
			keeps: "cat base",
		},
		{
			name:  "assume-unchanged without edits is no obstacle",
			setup: "git update-index --assume-unchanged base trunk; rm trunk",
			args:  merge,
		},
	})
}
