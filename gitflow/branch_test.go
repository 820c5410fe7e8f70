package gitflow_test

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/toolbelt/toolbelt"
	"github.com/toolbelt/toolbelt/gitflow"
)

const (
	branchTool = "git_branch_plan"
	lose       = gitflow.ErrWouldLoseWork
	protected  = gitflow.ErrProtectedBranch
	failed     = toolbelt.ErrCommandFailed
)

// A scenario sets up a repository, makes one call, and checks what is left. Each
// expression in keeps must print the same before and after.
type scenario struct {
	name, setup, dir string
	args             args
	want             toolbelt.Code
	keeps, verify    string
}

func play(t *testing.T, tool, common string, scenarios []scenario) {
	t.Helper()
	for _, s := range scenarios {
		t.Run(s.name, func(t *testing.T) {
			t.Parallel()
			f := fixtureFrom(t, common, s.setup)
			f.cfg.Dir = filepath.Join(f.dir, s.dir)
			before := f.sh(s.keeps)
			result := f.call(tool, s.args)
			requireCode(t, s.want, result)
			assert.Equal(t, before, f.sh(s.keeps))
			saved, _ := result.Fields["saved"].(string)
			f.sh("saved=" + saved + "\n" + s.verify)
		})
	}
}

func TestPublish(t *testing.T) {
	const (
		trunk  = "up rev-parse main"
		pushed = `test "$(up rev-parse refs/heads/topic)" = "$(git rev-parse refs/heads/topic)"`
		all    = "up for-each-ref; git for-each-ref refs/heads"
	)
	plain, forced := run("publish", "branch", "topic"), run("publish", "branch", "topic", "force", true)
	play(t, branchTool, "diverge; remote", []scenario{
		{name: "sets the upstream", args: plain, verify: pushed + `; test "$(git config branch.topic.merge)" = refs/heads/topic`},
		{name: "a plain push may go to main", setup: "put next 1", args: run("publish", "branch", "main"), verify: "up cat-file -e main:next"},
		{name: "a rewritten main is rejected", setup: "git commit -q --amend -m x", args: run("publish", "branch", "main"), want: failed, keeps: trunk},
		{name: "a replaced parent is no fast-forward", setup: "git commit -q --amend -m x; git replace --graft main origin/main", args: run("publish", "branch", "main"), want: failed, keeps: trunk},
		{name: "nor is a grafted one", setup: "git commit -q --amend -m x; echo $(git rev-parse main origin/main) > .git/info/grafts", args: run("publish", "branch", "main"), want: failed, keeps: trunk},
		{name: "a forcing push refspec does not apply", setup: "git commit -q --amend -m x; git config remote.origin.push '+refs/heads/*:refs/heads/*'", args: run("publish", "branch", "main"), want: failed, keeps: trunk},
		{name: "push.default does not redirect", setup: "git branch -qu origin/main topic; git config push.default upstream", args: forced, keeps: trunk, verify: pushed},
		{name: "a push refspec does not redirect", setup: "git config remote.origin.push +refs/heads/topic:refs/heads/main", args: plain, keeps: trunk, verify: pushed},
		{name: "a mirror gets one branch", setup: "git push -q origin main:develop; git config remote.origin.mirror true", args: plain, keeps: "up rev-parse develop", verify: pushed},
		{name: "tags stay here", setup: "git tag -am x v1 topic; git config push.followTags true", args: plain, keeps: "up tag", verify: pushed},
		{name: "force replaces one's own commits", setup: "git push -q origin topic; git rebase -q main topic", args: forced, verify: pushed},
		{name: "force spares fetched commits of others", setup: "git push -q origin topic; up branch -f topic main; git fetch -q", args: forced, want: failed, keeps: all},
		{name: "a path is no remote", setup: "git init -q --bare stray", args: run("publish", "branch", "topic", "remote", "stray"), want: gitflow.ErrInvalidRemote, keeps: "git -C stray for-each-ref"},
		{name: "a group is no remote", setup: "git config remotes.origin 'a b'", args: plain, want: gitflow.ErrInvalidRemote, keeps: all},
		{name: "a fetch refspec into branches is refused", setup: "git config remote.origin.fetch '+refs/heads/*:refs/heads/release/*'", args: plain, want: gitflow.ErrInvalidRemote, keeps: all},
		{name: "a fetch refspec for notes is harmless", setup: "git config --add remote.origin.fetch '+refs/notes/*:refs/notes/*'", args: plain, verify: pushed},
		{name: "a tracking ref that points at main is refused", setup: "git symbolic-ref refs/remotes/origin/topic refs/heads/main", args: plain, want: gitflow.ErrInvalidRemote, keeps: all},
		{name: "a symbolic ref that the remote discloses is refused", setup: "up symbolic-ref refs/heads/topic refs/heads/main; git fetch -q", args: forced, want: protected, keeps: all},
		{name: "a tag is no branch", setup: "git tag v1", args: run("publish", "branch", "v1"), want: toolbelt.ErrNotFound, keeps: all},
		{name: "the check for submodules does not get in the way", setup: "git config push.recurseSubmodules on-demand", args: plain, verify: pushed},
	})
}

func TestBranchesSurvive(t *testing.T) {
	const all = "git for-each-ref refs/heads"
	const merged = "git cat-file -e refs/heads/main:work; git cat-file -e refs/heads/main:trunk"
	const rebased = `git cat-file -e refs/heads/topic:work; git cat-file -e refs/heads/topic:trunk; test "$(git symbolic-ref HEAD)" = refs/heads/topic`
	merge, rebase := run("merge", "branch", "topic"), run("rebase", "branch", "topic")
	play(t, branchTool, "diverge", []scenario{
		{name: "an alias of main is not reset", setup: "git symbolic-ref refs/heads/alias refs/heads/main", args: run("create", "branch", "alias", "base", "topic", "force", true), want: protected, keeps: all},
		{name: "an alias of main is not rebased", setup: "git symbolic-ref refs/heads/alias refs/heads/main", args: run("rebase", "branch", "alias", "base", "topic"), want: protected, keeps: all},
		{name: "what master points at is not deleted", setup: "git symbolic-ref refs/heads/master refs/heads/topic", args: run("delete", "branch", "topic", "force", true), want: protected, keeps: all},
		{name: "main gets no twin in another case", setup: "git pack-refs --all", args: run("create", "branch", "MAIN", "base", "topic"), want: protected, keeps: all},
		{name: "a new protected branch may be made", args: run("create", "branch", "release/2"), verify: "git rev-parse release/2"},
		{name: "another work tree's branch is not reset", setup: "git worktree add -q ../side topic", args: run("create", "branch", "topic", "force", true), want: lose, keeps: all},
		{name: "an unmerged branch needs force", args: run("delete", "branch", "topic"), want: failed, keeps: all},
		{name: "updateRefs leaves develop", setup: "git branch develop topic; on topic; put more 1; git config rebase.updateRefs true", args: rebase, keeps: "git rev-parse develop", verify: rebased},
		{name: "a tag does not stand in for the base", setup: "git tag main main~", args: rebase, verify: rebased},
		{name: "a tag does not stand in for the branch to rebase", setup: "git tag topic main~", args: rebase, verify: rebased},
		{name: "a tag does not stand in for the branch to merge", setup: "git tag topic main~", args: merge, verify: merged + `; test "$(git log -1 --format=%s)" = "Merge branch 'topic'"`},
		{name: "a tag does not stand in for the branch to switch to", setup: "git tag topic main~", args: run("switch", "branch", "topic"), verify: "test -f work"},
		{name: "mergeOptions cannot drop a side", setup: "git config branch.main.mergeOptions '-s ours'", args: merge, verify: merged},
		{name: "mergeOptions keeps --ff-only", setup: "git config branch.main.mergeOptions '--squash --ff-only'", args: merge, want: failed, keeps: all},
		{name: "mergeOptions keeps --no-ff", setup: "git reset -q --hard main~; git config branch.main.mergeOptions --no-ff", args: merge, verify: "git rev-parse main^2"},
		{name: "mergeOptions that cannot be overridden are refused", setup: "on a=b; git config branch.a=b.mergeOptions '-s ours'", args: merge, want: gitflow.ErrInvalidBranch, keeps: all},
		{name: "pull.twohead cannot drop a side of a merge", setup: "git config pull.twohead ours", args: merge, verify: merged},
		{name: "pull.twohead cannot drop a side of a rebase", setup: "git config pull.twohead ours", args: rebase, verify: rebased},
		{name: "a merge works on a detached HEAD", setup: "git switch -q --detach", args: merge, keeps: all, verify: "test -f work"},
		{name: "a merge works on an unborn branch", setup: "git switch -q --orphan new", args: merge, verify: "test -f work"},
		{name: "a create does not track main", setup: "remote", args: run("create", "branch", "fix/a", "base", "origin/main"), verify: `test -z "$(git config branch.fix/a.merge)"`},
		{name: "a switch makes a branch of a remote's", setup: "remote; git push -q origin topic:fix/a", args: run("switch", "branch", "fix/a"), verify: "test -f work"},
		{name: "a switch to nothing is not found", args: run("switch", "branch", "nothing"), want: toolbelt.ErrNotFound},
		{name: "nothing starts in the middle of a merge", setup: "git merge -q --no-commit topic", args: rebase, want: gitflow.ErrUnfinished, keeps: "cat .git/MERGE_HEAD"},
	})
}

func TestFilesSurvive(t *testing.T) {
	const env, behind = "cat .env", "git reset -q --hard main~; "
	const theirEnv = "on topic; put .env theirs; on main; ignored .env"
	const submodule = `git init -q -b main ../lib; (cd ../lib; put code 1); git submodule -q add ../lib lib; git commit -qm lib; `
	merge, rebase, switchTo := run("merge", "branch", "topic"), run("rebase", "branch", "topic"), run("switch", "branch", "topic")
	play(t, branchTool, "diverge", []scenario{
		{name: "ignored file, switch", setup: theirEnv, args: switchTo, want: lose, keeps: env},
		{name: "ignored file, create", setup: theirEnv, args: run("create", "branch", "fix/a", "base", "topic"), want: lose, keeps: env},
		{name: "ignored file, merge", setup: theirEnv, args: merge, want: lose, keeps: env},
		{name: "ignored file, merge from a subfolder", setup: "put sub/a 1; " + theirEnv, dir: "sub", args: merge, want: lose, keeps: env},
		{name: "ignored file, merge in a linked work tree", setup: "on topic; put .env theirs; on main; git worktree add -q ../side; cd ../side; ignored .env", dir: "../side", args: merge, want: lose, keeps: "cat ../side/.env"},
		{name: "ignored file, merge on an unborn branch", setup: theirEnv + "; git switch -q --orphan new", args: merge, want: lose, keeps: env},
		{name: "ignored file in the new base", setup: "put .env theirs; on topic; ignored .env", args: rebase, want: lose, keeps: env},
		{name: "ignored file that one commit adds and the next drops", setup: "on topic; put .env old; drop .env; ignored .env", args: rebase, want: lose, keeps: env},
		{name: "ignored file with an odd name", setup: `n=$(printf '[a]*\n"\377'); on topic; put "$n" theirs; on main; echo '*' > .git/info/exclude; write "$n" mine`, args: merge, want: lose, keeps: "cat [[]*"},
		{name: "ignored file in another case", setup: "on topic; put .ENV theirs; on main; ignored .env; git config core.ignoreCase true", args: merge, want: lose, keeps: env},
		{name: "ignored folder where a file comes", setup: "on topic; put data theirs; on main; ignored data/db", args: merge, want: lose, keeps: "cat data/db"},
		{name: "ignored file where a folder comes", setup: "on topic; put a/b/c theirs; on main; ignored a/b", args: merge, want: lose, keeps: "cat a/b"},
		{name: "ignored link where a folder comes", setup: "on topic; put a/b theirs; on main; echo a >> .git/info/exclude; ln -s .. a", args: merge, want: lose, keeps: "readlink a"},
		{name: "ignored file deep in an ignored folder", setup: "on topic; put a/b/c/d theirs; on main; ignored a/b/c/d", args: merge, want: lose, keeps: "cat a/b/c/d"},
		{name: "ignored file in a nested repository", setup: "on topic; put a/b theirs; on main; git init -q a; ignored a/b", args: merge, want: lose, keeps: "cat a/b"},
		{name: "ignored file where a renamed folder takes a new one", setup: "put old/a 1; git branch -f topic; on topic; put old/new theirs; on main; git mv old moved; git commit -qm mv; ignored moved/new", args: merge, want: lose, keeps: "cat moved/new"},
		{name: "ignored file where a conflict is put aside", setup: "on topic; put a/b theirs; on main; put a ours; ignored a~HEAD", args: merge, want: lose, keeps: "cat a~HEAD"},
		{name: "a neighbour in an ignored folder is no obstacle", setup: "on topic; put a/b/c theirs; on main; ignored a/b/other", args: merge, keeps: "cat a/b/other", verify: "test -f a/b/c"},
		{name: "a file that only we stopped tracking is no obstacle", setup: "put .env old; git branch -f topic; on topic; put more 1; on main; drop .env; ignored .env", args: merge, keeps: env},
		{name: "a submodule where a file comes", setup: "on topic; put lib file; on main; " + submodule + "write lib/notes mine", args: switchTo, want: lose, keeps: "cat lib/notes"},
		{name: "a submodule where a folder comes", setup: "on topic; put lib/code file; on main; " + submodule + "write lib/code mine", args: switchTo, want: lose, keeps: "cat lib/code"},
		{name: "a switch does not recurse", setup: submodule + "git config submodule.recurse true; write lib/.env mine", args: switchTo, keeps: "cat lib/.env lib/code"},
		{name: "a submodule left behind is no obstacle", setup: submodule + "on topic 2>/dev/null", args: run("switch", "branch", "main"), keeps: "cat lib/code"},
		{name: "force keeps edits", setup: "write trunk mine", args: run("switch", "branch", "topic", "force", true), want: failed, keeps: "cat trunk"},
		{name: "a forced create keeps edits", setup: "write base mine", args: run("create", "branch", "topic", "force", true), keeps: "cat base"},
		{name: "autostash is off", setup: "put base newer; on topic; write base mine; git config rebase.autoStash true", args: rebase, want: failed, keeps: "cat base; git stash list"},
		{name: "edits in the way of a merge", setup: "on topic; put base newer; on main; write base mine; git config merge.autoStash true", args: merge, want: lose, keeps: "cat base; git stash list"},
		{name: "edits beside a merge", setup: "write base mine", args: merge, keeps: "cat base"},
		{name: "staged edits before a merge", setup: "git rm -q --cached base; ignored base", args: merge, want: lose, keeps: "cat base"},
		{name: "staged edits beside a fast-forward", setup: behind + "write base mine; git add base", args: merge, keeps: "git show :base", verify: "test -f work"},
		{name: "staged edits beside a fast-forward that merge.ff demands", setup: behind + "git config merge.ff only; write base mine; git add base", args: merge, keeps: "git show :base", verify: "test -f work"},
		{name: "hidden edits beside a fast-forward", setup: behind + "git update-index --assume-unchanged base; write base mine", args: merge, keeps: "cat base", verify: "test -f work"},
		{name: "hidden edits in the way of a fast-forward", setup: behind + "on topic; put base newer; on main; git update-index --assume-unchanged base; write base mine", args: merge, want: failed, keeps: "cat base"},
		{name: "staged edits in the way of a fast-forward", setup: behind + "write work mine; git add work", args: merge, want: lose, keeps: "cat work"},
		{name: "staged edits where merge.ff forbids a fast-forward", setup: behind + "git config merge.ff no; write base mine; git add base", args: merge, want: lose, keeps: "git show :base"},
		{name: "staged edits where all is merged", setup: "git merge -q topic; write base mine; git add base", args: merge, keeps: "git show :base"},
		{name: "edits that assume-unchanged hides", setup: "on topic; put base newer; on main; git update-index --assume-unchanged base; write base mine", args: merge, want: lose, keeps: "cat base"},
		{name: "assume-unchanged without edits is no obstacle", setup: "git update-index --assume-unchanged base trunk; rm trunk", args: merge},
	})
}

func TestInheritedVariablesDoNotPointElsewhere(t *testing.T) {
	f := newFixture(t, "diverge; git clone -q --bare . ../up.git")
	t.Run("call", func(t *testing.T) {
		t.Setenv("GIT_DIR", filepath.Join(f.dir, "../up.git"))
		t.Setenv("GIT_INDEX_FILE", filepath.Join(f.dir, "../index"))
		f.must(branchTool, run("delete", "branch", "topic", "force", true))
	})
	f.sh(`up rev-parse topic; test -z "$(git branch --list topic)"`)
}

func TestOldTipRestoresTheBranch(t *testing.T) {
	f := newFixture(t, "diverge")
	tip := f.must(branchTool, run("delete", "branch", "topic", "force", true)).Fields["oldTip"]
	f.must(branchTool, run("create", "branch", "topic", "base", tip))
	assert.Equal(t, "work", f.read("work"))
	assert.Equal(t, tip, f.must(branchTool, run("create", "branch", "topic", "force", true)).Fields["oldTip"])
}

func TestListAndCurrent(t *testing.T) {
	f := newFixture(t, "diverge; remote; git branch -qu origin/main topic; git tag main; git config color.ui always; git config column.ui always")
	assert.Equal(t, "main", f.must(branchTool, run("current")).Fields["current"])
	f.sh("git switch -q --detach")
	assert.Contains(t, f.must(branchTool, run("current")).Fields["message"], "detached")
	var result gitflow.BranchResult
	f.must(branchTool, run("list")).Into(t, &result)
	assert.Equal(t, []gitflow.Branch{
		{Name: "main", Protected: true, Upstream: "origin/main"},
		{Name: "topic", Upstream: "origin/main", Ahead: 1, Behind: 1},
	}, result.Branches)
	assert.Len(t, f.must(branchTool, run("list", "branch", "t*")).Fields["branches"], 1)
	assert.Equal(t, []any{}, f.must(branchTool, run("list", "branch", "none")).Fields["branches"])

	f.sh(`for i in $(seq 100); do echo "create refs/heads/fix/$i HEAD"; done | git update-ref --stdin`)
	f.cfg.MaxResultBytes = 2000
	cut := f.must(branchTool, run("list"))
	assert.Equal(t, true, cut.Fields["truncated"])
	assert.NotEmpty(t, cut.Fields["branches"])
	assert.Contains(t, cut.Fields["message"], "102 branches")
}

func TestMessagesSayWhatHappened(t *testing.T) {
	t.Parallel()
	f := newFixture(t, "put f 0; git tag v1.0.0; remote")
	for _, step := range []struct {
		setup, tool string
		args        args
		want        string
	}{
		{"", branchTool, run("create", "branch", "fix/a"), "^created and switched to fix/a, from main$"},
		{"", branchTool, run("create", "branch", "fix/a"), "already exists; switch to it"},
		{"put f 1 'fix: a'", branchTool, run("publish", "branch", "fix/a"), "^pushed fix/a to origin$"},
		{"", branchTool, run("publish", "branch", "fix/a"), "^fix/a is already up to date on origin$"},
		{"git commit -q --amend -m 'fix: b'", branchTool, run("publish", "branch", "fix/a"), "force true$"},
		{"", branchTool, run("rebase", "branch", "fix/a"), "^fix/a is already based on main"},
		{"", branchTool, run("switch", "branch", "main"), "^switched to main$"},
		{"", branchTool, run("delete", "branch", "fix/a"), "force true to drop its commits$"},
		{"", branchTool, run("merge", "branch", "fix/a"), "^fast-forwarded main to fix/a$"},
		{"", branchTool, run("merge", "branch", "fix/a"), "so nothing changed$"},
		{"", "git_log", nil, "^rendered 1 of 1 commit since v1.0.0; the next version is v1.0.1$"},
		{"diverge; hook pre-merge-commit false", branchTool, run("merge", "branch", "topic"), "the merge is still in progress, so continue"},
		{"", resolveTool, run("continue"), "^finished the merge; no file is conflicted$"},
		{"git branch -f topic; clash f 2 3 $(seq -s x 10000)", "git_conflicts", nil, "the first hunk is too large to show"},
		{"", resolveTool, run("ours", "paths", "f"), `^settled "f" with ours; no file is conflicted, and the merge is still in progress; `},
		{"", resolveTool, run("abort"), "^aborted the merge; "},
		{"git cherry-pick topic || git checkout -q --ours f", resolveTool, run("theirs", "paths", "f"), "staged as it stood"},
		{"", resolveTool, run("continue"), "^finished the cherry-pick, skipping the commit"},
	} {
		f.sh(step.setup)
		assert.Regexp(t, step.want, f.call(step.tool, step.args).Fields["message"])
	}
}

func TestAStoppedMergeListsItsConflicts(t *testing.T) {
	result := newFixture(t, "sides 'a b' 0 1 2").call(branchTool, run("merge", "branch", "topic"))
	requireCode(t, failed, result)
	assert.Equal(t, []any{"a b"}, result.Fields["conflicted"])
	assert.EqualValues(t, 1, result.Fields["exitCode"])
}

func TestAHooksOutputIsMaskedAndBounded(t *testing.T) {
	f := newFixture(t, `diverge; remote; hook pre-push 'seq 30000; printf "\033[31mno: https://me:s3/cr@et@host/x?access_token=s3cret\n" >&2; exit 1'`)
	result := f.call(branchTool, run("publish", "branch", "topic"))
	requireCode(t, failed, result)
	assert.Contains(t, result.Fields["stderr"], "no: https://me:<hidden>@host/x?access_token=<hidden>\n")
	assert.NotContains(t, string(result.JSON)+result.Err.Error(), "s3")
	assert.Equal(t, true, result.Fields["truncated"])
	assert.NotEmpty(t, result.Fields["argv"])
}

func TestReadOnlyShowsThePlanAndRunsNothing(t *testing.T) {
	f := newFixture(t, "clash a 0 1 2")
	f.cfg.ReadOnly = true
	f.cfg.Executor = executorFunc(func(ctx context.Context, c toolbelt.Command) (toolbelt.Output, error) {
		assert.True(t, c.ReadOnly, c.String())
		return gitflow.LocalExecutor{}.Run(ctx, c)
	})
	result := f.call(branchTool, run("delete", "branch", "topic"))
	requireCode(t, gitflow.ErrReadOnly, result)
	assert.Equal(t, "git branch -d topic", result.Fields["command"])
	result = f.call(resolveTool, run("abort"))
	requireCode(t, gitflow.ErrReadOnly, result)
	assert.NotEmpty(t, result.Fields["commands"])
	f.must(branchTool, run("list"))
	for _, tool := range f.repo().Tools() {
		assert.True(t, tool.ReadOnly && !tool.Destructive, tool.Name)
	}
}

func TestAPlanNeverTouchesTheExecutor(t *testing.T) {
	f := &fixture{t: t, cfg: gitflow.Config{Executor: executorFunc(nil)}}
	for _, action := range []string{"list", "current", "create", "switch", "merge", "rebase", "delete", "publish"} {
		assert.EqualValues(t, -1, f.must(branchTool, args{"action": action, "branch": "fix/a"}).Fields["exitCode"])
	}
}

// Each read is made to fail, and to be cut short, in turn.
func TestACheckThatCannotBeMadeStopsTheChange(t *testing.T) {
	idle, stopped := newFixture(t, "diverge; remote"), newFixture(t, "sides a 0 1 2; git rebase -q main topic || true")
	refusal := errors.New("https://me:secret@host refused")
	for _, call := range []struct {
		f    *fixture
		tool string
		args args
	}{
		{idle, branchTool, run("merge", "branch", "topic")},
		{idle, branchTool, run("publish", "branch", "topic", "force", true)},
		{stopped, resolveTool, run("abort")},
	} {
		for broken, reached := 0, false; !reached; broken++ {
			reads := 0
			call.f.cfg.Executor = executorFunc(func(ctx context.Context, c toolbelt.Command) (toolbelt.Output, error) {
				if !c.ReadOnly {
					require.LessOrEqual(t, reads, broken, c.String())
					reached = true
					return toolbelt.Output{}, refusal
				}
				if reads++; reads-1 == broken {
					if broken%2 == 0 {
						return toolbelt.Output{StdoutCut: true}, nil
					}
					return toolbelt.Output{}, refusal
				}
				return gitflow.LocalExecutor{}.Run(ctx, c)
			})
			result := call.f.call(call.tool, call.args)
			require.Error(t, result.Err)
			assert.NotContains(t, string(result.JSON), "secret")
			if reached {
				require.ErrorIs(t, result.Err, refusal)
			}
		}
	}
}

// slowCheckout makes a switch to topic hang, once it has written the id of its process.
const slowCheckout = `diverge; git config filter.slow.smudge 'echo $$ > ../pid.new; mv ../pid.new ../pid; exec sleep 600'; echo 'work filter=slow' > .git/info/attributes`

func TestCancellationLeavesNothingBehind(t *testing.T) {
	f := newFixture(t, slowCheckout)
	repo, goroutines := f.repo(), runtime.NumGoroutine()
	request := gitflow.BranchRequest{Action: gitflow.ActionSwitch, Branch: "topic", Run: true}
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	done := make(chan error)
	go func() {
		_, err := repo.Branch(ctx, request)
		done <- err
	}()
	require.Eventually(t, func() bool { _, err := os.Stat(filepath.Join(f.dir, "../pid")); return err == nil }, time.Minute, 5*time.Millisecond)

	waiting, giveUp := context.WithCancel(t.Context())
	giveUp()
	_, err := repo.Branch(waiting, request)
	require.ErrorIs(t, err, toolbelt.ErrCanceled, "a call that waits for its turn")

	cancel()
	err = <-done
	require.ErrorIs(t, err, toolbelt.ErrCanceled)
	require.ErrorContains(t, err, "half changed")
	assert.NoFileExists(t, filepath.Join(f.dir, ".git/index.lock"))
	require.Eventually(t, func() bool { // gone, or dead and not yet reaped
		state, _ := f.try(`ps -o stat= -p "$(cat ../pid)"`)
		return !strings.ContainsAny(state, "RSD") && runtime.NumGoroutine() <= goroutines+2
	}, time.Minute, 5*time.Millisecond)
}

func TestTimeoutSaysThatTheTreeMayBeHalfChanged(t *testing.T) {
	f := newFixture(t, slowCheckout)
	f.cfg.Timeout = time.Hour
	f.cfg.Executor = executorFunc(func(ctx context.Context, c toolbelt.Command) (toolbelt.Output, error) {
		if assert.Equal(t, time.Hour, c.Timeout); !c.ReadOnly {
			c.Timeout = 100 * time.Millisecond
		}
		return gitflow.LocalExecutor{}.Run(ctx, c)
	})
	result := f.call(branchTool, run("switch", "branch", "topic"))
	requireCode(t, toolbelt.ErrTimeout, result)
	assert.Contains(t, result.Fields["message"], "half changed")
}

func TestChangesTakeTurns(t *testing.T) {
	f := newFixture(t, "diverge")
	var running atomic.Int32
	f.cfg.Executor = executorFunc(func(ctx context.Context, c toolbelt.Command) (toolbelt.Output, error) {
		assert.EqualValues(t, 1, running.Add(1))
		defer running.Add(-1)
		return gitflow.LocalExecutor{}.Run(ctx, c)
	})
	repo := f.repo()
	var group sync.WaitGroup
	for i := range 8 {
		group.Go(func() {
			_, err := repo.Branch(t.Context(), gitflow.BranchRequest{Action: gitflow.ActionCreate, Branch: fmt.Sprint("fix/", i), Run: true})
			assert.NoError(t, err)
		})
	}
	group.Wait()
	assert.Len(t, slices.Collect(strings.Lines(f.sh("git branch --list 'fix/*'"))), 8)
}

func TestWhereGitCannotRun(t *testing.T) {
	for name, test := range map[string]struct {
		cfg  gitflow.Config
		want toolbelt.Code
	}{
		"no git":            {gitflow.Config{GitPath: "./no-such-git"}, toolbelt.ErrCommandNotFound},
		"no folder":         {gitflow.Config{Dir: filepath.Join(t.TempDir(), "none")}, toolbelt.ErrNotFound},
		"a bare repository": {gitflow.Config{Dir: filepath.Join(newFixture(t, "git init -q --bare ../up.git").dir, "../up.git")}, failed},
		"another's top":     {gitflow.Config{Dir: filepath.Join(newFixture(t, "git init -q sub; git -C sub config core.worktree ../..").dir, "sub")}, toolbelt.ErrNotFound},
	} {
		t.Run(name, func(t *testing.T) {
			requireCode(t, test.want, (&fixture{t: t, cfg: test.cfg}).call("git_conflicts", nil))
		})
	}
}
