package gitflow_test

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/toolbelt/toolbelt"
	"github.com/toolbelt/toolbelt/gitflow"
)

const (
	resolveTool = "git_resolve"
	bad         = toolbelt.ErrInvalidArguments

	// twoHunks conflicts twice in f, and each side also has a clean change.
	twoHunks = `g='1\n2\n3\n4\n'; clash f "top\n${g}a\n${g}b\n${g}end\n" "TOP\n${g}o1\n${g}o2\n${g}end\n" "top\n${g}t1\n${g}t2\n${g}END\n"`
	gap      = "1\n2\n3\n4\n"
	example  = `<<<<<<< HEAD\nx\n=======\ny\n>>>>>>> other\n`
)

func TestSettlingAFile(t *testing.T) {
	ours, theirs := run("ours", "paths", "f"), run("theirs", "paths", "f")
	replace := func(text string) args { return run("replace", "paths", "f", "text", text) }
	for _, test := range []struct {
		name, setup string
		args        args
		want        string
	}{
		{"clean changes of both sides stay", twoHunks, theirs, "TOP\n" + gap + "t1\n" + gap + "t2\n" + gap + "END\n"},
		{"edits by hand stay", `clash f '0\n' '1\n' '2\n'; echo mine >> f`, ours, "1\nmine\n"},
		{"a file settled by hand is only staged", `clash f '0\n' '1\n' '2\n'; echo mine > f`, theirs, "mine\n"},
		{"diff3", `git config merge.conflictStyle diff3; clash f '0\n' '1\n' '2\n'`, ours, "1\n"},
		{"long markers", `echo 'f conflict-marker-size=12' > .git/info/attributes; clash f '0\n' '1\n=======\n' '2\n'`, ours, "1\n=======\n"},
		{"short markers", `echo 'f conflict-marker-size=3' > .git/info/attributes; clash f '0\n' '1\n' '2\n'`, theirs, "2\n"},
		{"an underline in ours", `clash f '0\n' 'Title\n=======\n1\n' '2\n'`, ours, "Title\n=======\n1\n"},
		{"an underline in theirs", `clash f '0\n' '1\n' 'Title\n=======\n2\n'`, theirs, "Title\n=======\n2\n"},
		{"an example that both sides hold", `e='` + example + gap + `'; clash f "${e}0\n" "${e}1\n" "${e}2\n"`, theirs, strings.ReplaceAll(example, `\n`, "\n") + gap + "2\n"},
		{"an example within a side", `clash f '0\n' '` + example + `' '2\n'`, ours, strings.ReplaceAll(example, `\n`, "\n")},
		{"an empty side", `clash f '0\n' '' '2\n'`, ours, ""},
		{"an empty side in the middle", `clash f 'a\n0\nb\n' 'a\nb\n' 'a\n2\nb\n'`, ours, "a\nb\n"},
		{"no line feed at the end", `clash f 0 1 2`, theirs, "2"},
		{"no line feed after the last marker", `clash f '0\n' '1\n' '2\n'; printf %s "$(cat f)" > f`, theirs, "2\n"},
		{"CRLF", `clash f 'a\r\n0\r\n' 'a\r\n1 \r\n' 'a\r\n2\r\n'`, ours, "a\r\n1 \r\n"},
		{"autocrlf", `git config core.autocrlf true; clash f 'a\n0\n' 'a\n1\n' 'a\n2\n'`, replace("x\ny"), "a\r\nx\r\ny\r\n"},
		{"a byte order mark", `clash f '\357\273\2770\n' '\357\273\2771\n' '\357\273\2772\n'`, theirs, "\ufeff2\n"},
		{"Latin-1", `clash f '\351\n0\n' '\351\n1\350\n' '\351\n2\n'`, ours, "\xe9\n1\xe8\n"},
		{"a filter", `git config filter.r.clean 'tr a b'; git config filter.r.smudge 'tr b a'; echo 'f filter=r' > .git/info/attributes; clash f 'a0\n' 'a1\n' 'a2\n'`, theirs, "a2\n"},
		{"text that diff calls binary", `echo 'f -diff' > .git/info/attributes; ` + twoHunks, ours, "TOP\n" + gap + "o1\n" + gap + "o2\n" + gap + "END\n"},
		{"hostile settings", `clash f '0\n' '1 \n' '2\n'; for s in apply.whitespace=fix color.ui=always grep.lineNumber=1 grep.column=1 grep.patternType=fixed status.short=1 status.displayCommentPrefix=1 diff.external=false; do git config ${s%=*} ${s#*=}; done`, ours, "1 \n"},
		{"a binary file", `clash f '\0000' '\0001' '\0002'`, theirs, "\x002"},
		{"a file that is not to be merged", `echo 'f -merge' > .git/info/attributes; clash f 0 1 2`, theirs, "2"},
		{"a file deleted by hand", `clash f 0 1 2; rm f`, theirs, "2"},
		{"the side that kept the file", `put f 0; on topic; put f 2; on main; drop f; git merge -q topic || true`, theirs, "2"},
		{"a replacement gets its line feed", `clash f 'a\n0\nb\n' 'a\n1\nb\n' 'a\n2\nb\n'`, replace("é"), "a\né\nb\n"},
		{"an empty replacement", `clash f 'a\n0\nb\n' 'a\n1\nb\n' 'a\n2\nb\n'`, replace(""), "a\nb\n"},
		{"a replacement that looks like a patch", `clash f '0\n' '1\n' '2\n'`, replace("-- a/f\n@@ -1 +1 @@\n\\ x\n"), "-- a/f\n@@ -1 +1 @@\n\\ x\n"},
	} {
		t.Run(test.name, func(t *testing.T) {
			t.Parallel()
			f := newFixture(t, test.setup)
			assert.EqualValues(t, 0, f.must(resolveTool, test.args).Fields["count"])
			assert.Equal(t, test.want, f.read("f"))
			f.sh("git diff --quiet --no-ext-diff")
		})
	}
}

func TestResolvingFiles(t *testing.T) {
	const (
		file      = "cat f; git ls-files -u"
		wide      = `u() { printf "$1" | iconv -t UTF-16LE > f; git add f; git commit -qm x; }; echo 'f working-tree-encoding=UTF-16LE' > .git/info/attributes; u '0\n'; on topic; u '2\n'; on main; u '1\n'; git merge -q topic || true`
		links     = `l() { ln -sfn $1 f; git add f; git commit -qm $1; }; l a; on topic; l c; on main; l b; git merge -q topic || true`
		submodule = `git init -q -b main f; (cd f; put a 0; put a 1; git switch -q --detach @~; put a 2); s() { git update-index --add --cacheinfo 160000,$(git -C f rev-parse $1),f; git commit -qm x; }; s @~; on topic; `
	)
	ours, theirs, stage := run("ours", "paths", "f"), run("theirs", "paths", "f"), run("stage", "paths", "./f")
	play(t, resolveTool, "", []scenario{
		{name: "a plan changes nothing", setup: twoHunks, args: args{"action": "ours", "paths": "f"}, keeps: file + "; git count-objects"},
		{name: "one hunk leaves the other", setup: twoHunks, args: run("theirs", "paths", "f", "hunk", 2), keeps: "git ls-files -u", verify: `grep -qx o1 f; test "$(grep -c -e o2 -e '^<' f)" = 1`},
		{name: "a hunk past the last", setup: twoHunks, args: run("ours", "paths", "f", "hunk", 3), want: bad, keeps: file},
		{name: "replace needs one hunk", setup: twoHunks, args: run("replace", "paths", "f", "text", "x"), want: bad, keeps: file},
		{name: "replace takes no markers", setup: "clash f 0 1 2", args: run("replace", "paths", "f", "text", "<<<<<<< a\n=======\n>>>>>>> b\n"), want: gitflow.ErrMarkersRemain, keeps: file},
		{name: "replace does not garble Latin-1", setup: `clash f '0\n' '\351\n' '2\n'`, args: run("replace", "paths", "f", "text", "\ufffd"), want: bad, keeps: file},
		{name: "sides that cannot be told apart", setup: `clash f '0\n' '1\n' '2\n'; write f '<<<<<<< a\nx\n=======\ny\n=======\nz\n>>>>>>> b\n'`, args: ours, want: bad, keeps: file},
		{name: "an edit within the other side is saved", setup: `clash f '0\n' '1\n' '2\n'; sed s/^2/mine/ f > g; mv g f`, args: ours, verify: "git show $saved:f | grep -qx mine"},
		{name: "an edit to a deleted file is saved", setup: "put f 0; on topic; drop f; on main; put f 1; git merge -q topic || true; write f mine", args: theirs, verify: `test ! -e f; test "$(git show $saved:f)" = mine`},
		{name: "the file stays executable", setup: `clash f 0 1 2; chmod +x f`, args: ours, verify: "test -x f"},
		{name: "a link", setup: links, args: theirs, verify: `test "$(readlink f)" = c; test "$(git show $saved:f)" = b`},
		{name: "a submodule", setup: submodule + "s main; on main; s HEAD; git merge -q topic || true", args: theirs, keeps: "cat f/a", verify: `test "$(git rev-parse :f)" = "$(git -C f rev-parse main)"`},
		{name: "a deleted submodule keeps its files", setup: submodule + "git rm -q --cached f; git commit -qm x; on main; s HEAD; git merge -q topic || true", args: theirs, keeps: "cat f/a", verify: `test -z "$(git ls-files f)"`},
		{name: "a folder in the file's place", setup: "clash f 0 1 2; rm f; write f/notes mine", args: ours, want: lose, keeps: "cat f/notes"},
		{name: "UTF-16 is not edited", setup: wide, args: ours, want: bad, keeps: file},
		{name: "UTF-16 is not staged with markers", setup: wide, args: stage, want: gitflow.ErrMarkersRemain, keeps: file},
		{name: "stage refuses markers", setup: twoHunks, args: stage, want: gitflow.ErrMarkersRemain, keeps: file},
		{name: "stage refuses half a block", setup: "clash f 0 1 2; sed 1d f > g; mv g f", args: stage, want: gitflow.ErrMarkersRemain, keeps: file},
		{name: "stage takes an underline", setup: `clash f 0 1 2; write f 'Title\n=======\n'`, args: stage, verify: `test -z "$(git ls-files -u)"`},
		{name: "stage takes a deletion", setup: "clash f 0 1 2; rm f", args: stage, verify: `test -z "$(git ls-files)"`},
		{name: "one path that is not conflicted stops all", setup: "put g 1; clash f 0 1 2", args: run("ours", "paths", []string{"f", "g"}), want: gitflow.ErrNotConflicted, keeps: file},
		{name: "no path is not every path", setup: "clash f 0 1 2", args: run("ours"), want: bad, keeps: file},
		{name: "text is not dropped in silence", setup: "clash f 0 1 2", args: run("stage", "paths", "f", "text", "x"), want: bad, keeps: file},
		{name: "paths start at the top", setup: "put sub/f x; clash f 0 1 2", dir: "sub", args: theirs, keeps: "cat sub/f", verify: `test "$(cat f)" = 2`},
	})
}

// Whichever side is taken of whatever kind of conflict, the merge can be finished, and
// until then aborted.
func TestEveryKindOfConflictCanBeEnded(t *testing.T) {
	const long = `l='1\n2\n3\n4\n5\n6\n7\n8\n'; `
	for name, setup := range map[string]string{
		"both rename and change": long + `put f "${l}0\n"; on topic; git mv f b; put b "${l}2\n"; on main; git mv f a; put a "${l}1\n"`,
		"two files become one":   long + `put a "${l}0\n"; put b 'x\ny\nz\n'; on topic; git mv b c; put a "${l}2\n"; on main; git mv a c; put c "${l}1\n"`,
		"a file meets a folder":  "put x 0; on topic; put f/a 2; on main; put f 1",
		"a file meets a link":    "put f 0; on topic; ln -sf x f; git commit -qam x; on main; put f 1",
		"a folder was renamed":   "put old/a 0; on topic; put old/b 2; on main; git mv old new; git commit -qm x",
		"rename meets deletion":  "put f 0; on topic; drop f; on main; git mv f g; git commit -qm x",
		"two merge bases":        `git config merge.conflictStyle diff3; sides f '0\n' '1\n' '2\n'; git merge -q topic || put f '3\n'; on topic; git merge -q main~ || put f '4\n'; on main`,
		"outside a sparse tree":  "put in/a 0; sides out/f 0 1 2; git sparse-checkout set in",
	} {
		for _, action := range []string{"ours", "theirs", "abort"} {
			t.Run(name+", "+action, func(t *testing.T) {
				t.Parallel()
				f := newFixture(t, setup)
				stopped := f.call(branchTool, run("merge", "branch", "topic"))
				require.NotEmpty(t, stopped.Fields["conflicted"], stopped.Err)
				if action != "abort" {
					// A conflict can hold another, which shows once the outer one is settled.
					if left := f.must(resolveTool, run(action, "paths", stopped.Fields["conflicted"])); left.Fields["count"] != 0.0 {
						f.must(resolveTool, run(action, "paths", left.Fields["paths"]))
					}
					action = "continue"
				}
				assert.Equal(t, false, f.must(resolveTool, run(action)).Fields["inProgress"])
				assert.Empty(t, f.sh("git status -s; git grep '<<<' HEAD || true"))
			})
		}
	}
}

func TestOddNamesAreSettledAlone(t *testing.T) {
	for _, name := range []string{"[id].tsx", "-rf", "a b/\"c\\d\"\t\n$(e)", ":(top)x", "é", "\xff"} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			f := newFixture(t, "put i.tsx x")
			if _, err := f.try("touch -- '../\xff'"); err != nil && name == "\xff" {
				t.Skip("this file system takes only UTF-8 names")
			}
			f.sh("clash '" + name + "' 0 1 2; write i.tsx mine")
			f.must(resolveTool, run("theirs", "paths", f.must("git_conflicts", nil).Fields["paths"]))
			assert.Equal(t, "2", f.read(name))
			assert.Equal(t, "x", f.sh("git show :i.tsx"))
		})
	}
}

func TestContinueAndAbort(t *testing.T) {
	const (
		all     = "git for-each-ref refs/heads"
		settle  = " || true; write f x; git add f; "
		empty   = " || true; git checkout -q --ours f; git add f; "
		rebase  = "git rebase -q main topic"
		idle    = "git status | grep -q 'nothing to commit'; git symbolic-ref HEAD"
		twoMore = "git switch -qc two main~; put a 1; put f 2; put .env theirs; on main; "
	)
	proceed, abort := run("continue"), run("abort")
	play(t, resolveTool, "sides f 0 1 2", []scenario{
		{name: "a merge ends without an editor", setup: "git config core.editor false; git merge -q topic" + settle, args: proceed, verify: `git rev-parse @^2; test "$(git log -1 --format=%B)" = "Merge branch 'topic'"`},
		{name: "a rebase ends", setup: rebase + settle, args: proceed, verify: idle},
		{name: "a rebase by patches ends", setup: rebase + " --apply" + settle, args: proceed, verify: idle},
		{name: "a cherry-pick ends", setup: "git cherry-pick topic" + settle, args: proceed, verify: idle},
		{name: "a revert ends", setup: "put f 3; git revert @~" + settle, args: proceed, verify: idle},
		{name: "an am ends", setup: "git format-patch -1 --stdout topic | git am -3" + settle, args: proceed, verify: idle},
		{name: "an empty rebase step is dropped", setup: rebase + empty, args: proceed, verify: idle},
		{name: "an empty patch of a rebase is skipped", setup: rebase + " --apply" + empty, args: proceed, verify: idle},
		{name: "an empty pick is skipped, and the next made", setup: "put o 1; on topic; put more 1; on main; git cherry-pick ..topic" + empty + "write o mine", args: proceed, keeps: "cat o", verify: "test -f more; test ! -e .git/sequencer"},
		{name: "an empty revert is skipped", setup: "put f 3; git revert @~" + empty, args: proceed, keeps: all, verify: idle},
		{name: "an empty am is skipped", setup: "git format-patch -1 --stdout topic | git am -3" + empty, args: proceed, keeps: all, verify: idle},
		{name: "a patch that never applied is not skipped", setup: "git format-patch -1 --stdout topic | git am || true", args: proceed, want: failed, keeps: "cat .git/rebase-apply/patch"},
		{name: "nor is one after a settled patch", setup: "on topic; put f 3; on main; git format-patch --stdout ..topic | sed '/^Subject.*2.2/,$s/^index .*/index 1234567..7654321 100644/' | git am -3" + settle + "git am --continue || true", args: proceed, want: failed, keeps: "cat .git/rebase-apply/patch"},
		{name: "a pick committed by hand is not skipped", setup: "on topic; put more 1; on main; git cherry-pick ..topic" + settle + "git commit -qm x", args: proceed, verify: "test -f more; " + idle},
		{name: "a rebase names the unstaged file that holds it up", setup: "put o 1; " + rebase + settle + "write o mine", args: proceed, want: gitflow.ErrUnfinished, keeps: "cat o"},
		{name: "the next conflict is a failure", setup: "on topic; put f 3; " + rebase + settle, args: proceed, want: failed, verify: "grep -q '^<' f"},
		{name: "conflicts come first", setup: "git merge -q topic || true", args: proceed, want: gitflow.ErrUnfinished},
		{name: "nothing to continue", args: proceed, want: gitflow.ErrNoOperation},
		{name: "a stash pop is no operation", setup: "write f 3; git stash -q; put f 4; git stash pop || true", args: abort, want: gitflow.ErrNoOperation, keeps: "cat f"},
		{name: "a rebase of main is not finished", setup: "git rebase -q topic" + settle, args: proceed, want: protected, keeps: all},
		{name: "a rebase of main by patches is not finished", setup: "git rebase -q --apply topic" + settle, args: proceed, want: protected, keeps: all},
		{name: "a rebase of an alias of main is not finished", setup: rebase + settle + "git symbolic-ref refs/heads/master refs/heads/topic", args: proceed, want: protected, keeps: all},
		{name: "a rebase that updates develop is not finished", setup: "git branch develop topic; " + rebase + settle + `printf 'refs/heads/develop\n%s\n%s\n' $(git rev-parse develop main) > .git/rebase-merge/update-refs`, args: proceed, want: protected, keeps: all},
		{name: "a rebase does not go on upon main", setup: rebase + " || true; git checkout -qf main", args: proceed, want: protected, keeps: all},
		{name: "a later commit spares an ignored file", setup: "on topic; put .env theirs; " + rebase + settle + "ignored .env", args: proceed, want: lose, keeps: "cat .env"},
		{name: "a later patch spares an ignored file", setup: "on topic; put .env theirs; " + rebase + " --apply" + settle + "ignored .env", args: proceed, want: lose, keeps: "cat .env"},
		{name: "a later pick spares an ignored file", setup: twoMore + "git cherry-pick ..two" + settle + "ignored .env", args: proceed, want: lose, keeps: "cat .env"},
		{name: "a later revert spares an ignored file", setup: "put .env old; drop .env; put f 3; git revert @~3 @~" + settle + "ignored .env", args: proceed, want: lose, keeps: "cat .env"},

		{name: "a rebase of main is aborted", setup: "git rebase -q topic || true", args: abort, keeps: all, verify: idle},
		{name: "an old rebase does not rewind main", setup: "git rebase -q topic || true; git checkout -qf main; put more 1", args: abort, want: protected, keeps: all},
		{name: "an old detached rebase does not rewind main", setup: "git switch -q --detach topic; git rebase -q main || true; git checkout -qf main", args: abort, want: protected, keeps: all},
		{name: "a series of picks does not rewind main", setup: twoMore + "git cherry-pick ..two || true", args: abort, want: protected, keeps: all},
		{name: "a series of patches does not rewind main", setup: twoMore + "git format-patch --stdout ..two | git am -3 || true", args: abort, want: protected, keeps: all},
		{name: "a series on another branch is undone", setup: twoMore + "on fix; git cherry-pick ..two || true", args: abort, verify: "test ! -e a"},
		{name: "a bisect is reset", setup: "put a 1; git bisect start main main~2", args: abort, verify: idle},
		{name: "an abort spares an ignored file", setup: "on topic; put .env theirs; " + rebase + " || true; ignored .env", args: abort, want: lose, keeps: "cat .env"},
		{name: "an abort spares a folder in a file's place", setup: rebase + " || true; rm f; write f/notes mine", args: abort, want: lose, keeps: "cat f/notes"},
		{name: "an abort is not put off by a touched file", setup: "git merge -q topic" + settle + "touch -t 200001010000 f", args: abort, verify: idle},
		{name: "an abort takes no paths", setup: "git merge -q topic || true", args: run("abort", "paths", "f"), want: bad, keeps: "cat f"},
		{
			name:   "an abort saves edits, staged or not, hidden or not",
			setup:  "put a 0; put h 0; ln -s a l; git add l; git commit -qm l; git branch -f topic; sides f 3 4 5; git config core.autocrlf input; " + rebase + ` || true; write f 'half\r\n'; write a staged; git add a; write a later; git update-index --assume-unchanged h; write h hidden; write new intent; git add -N new; ln -sfn .git l`,
			args:   abort,
			verify: `git gc -q --prune=now; test "$(git show $saved:f $saved^:a $saved:a $saved:h $saved:new $saved:l)" = "$(printf 'half\r\nstagedlaterhiddenintent.git')"; ` + idle,
		},
		{name: "a save is not written through a symbolic ref", setup: "git symbolic-ref refs/gitflow/saved refs/heads/main; git merge -q topic || true", args: abort, want: lose, keeps: all + "; cat f"},
	})
}

func TestEarlierSavesOutlastLaterOnes(t *testing.T) {
	f := newFixture(t, twoHunks)
	original := f.read("f")
	first := f.must(resolveTool, run("ours", "paths", "f", "hunk", 1)).Fields["saved"].(string)
	f.must(resolveTool, run("ours", "paths", "f", "hunk", 1))
	assert.Equal(t, original, f.sh("git gc -q --prune=now; git show "+first+":f"))
}

func TestConflictsShowsTheHunks(t *testing.T) {
	f := newFixture(t, `git config merge.conflictStyle diff3; put sub/x 0; sides f 'a\n0\n' 'a\n1\n' 'a\n2\n'; git worktree add -q ../side topic; cd ../side; git rebase -q main || true`)
	f.cfg.Dir = filepath.Join(f.dir, "../side/sub")
	report, err := f.repo().Conflicts(t.Context(), "")
	require.NoError(t, err)
	assert.Equal(t, gitflow.OperationRebase, report.Operation)
	assert.Equal(t, "topic", report.Branch)
	assert.Equal(t, "HEAD", report.OursLabel)
	require.Len(t, report.Conflicted, 1)
	assert.Equal(t, []gitflow.Hunk{{StartLine: 2, EndLine: 8, Ours: "1\n", Base: "0\n", Theirs: "2\n"}}, report.Conflicted[0].Hunks)
	assert.Equal(t, []int{1, 2, 3}, report.Conflicted[0].Stages)
	assert.Contains(t, report.Conflicted[0].Hint, "swap")
	assert.Empty(t, f.sh("cd ../side/sub; "+report.StageCommand+"; git ls-files -u .."), "the command works in Config.Dir")
}

func TestManyConflicts(t *testing.T) {
	f := newFixture(t, `all() { for i in $(seq 201); do echo "$1 of file $i" > f$i; done; git add .; git commit -qm $1; }; all base; on topic; all theirs; on main; all ours; git merge -q topic || true`)
	report := func(a args) (r gitflow.ConflictReport) {
		f.must("git_conflicts", a).Into(t, &r)
		assert.Equal(t, 201, r.Count)
		return r
	}
	f.cfg.MaxResultBytes = 1 << 20
	capped := report(nil)
	assert.Len(t, capped.Conflicted, 200)
	assert.True(t, capped.Truncated)
	assert.Equal(t, 201, capped.Markers)

	f.cfg.MaxFiles = 201
	whole := report(nil)
	assert.False(t, whole.Truncated)

	f.cfg.MaxResultBytes = 40_000
	cut := report(nil)
	assert.True(t, cut.Truncated)
	assert.Len(t, cut.Conflicted, 201, "hunks go before files")
	assert.Empty(t, cut.Conflicted[200].Hunks)

	f.cfg.MaxResultBytes = 1000
	assert.Less(t, len(report(nil).Conflicted), 10)
	assert.Equal(t, "theirs of file 77\n", report(args{"path": "f77"}).Conflicted[0].Hunks[0].Theirs)
	requireCode(t, gitflow.ErrNotConflicted, f.call("git_conflicts", args{"path": "f"}))

	assert.EqualValues(t, 0, f.must(resolveTool, run("theirs", "paths", whole.Paths)).Fields["count"])
	f.sh("git diff --quiet --cached topic")
}

func TestAFileOverTheOutputLimit(t *testing.T) {
	f := newFixture(t, `clash f '0\n' '1\n' '2\n'; head -c 16000000 /dev/zero | tr '\0' x >> f`)
	assert.EqualValues(t, 1, f.must("git_conflicts", nil).Fields["markers"])
	f.sh(`head -c 800000 /dev/zero | tr '\0' x >> f`)
	result := f.must("git_conflicts", nil)
	assert.EqualValues(t, 1, result.Fields["count"])
	assert.Contains(t, string(result.JSON), "16 MiB")
	requireCode(t, toolbelt.ErrTooLarge, f.call(resolveTool, run("stage", "paths", "f")))
}
