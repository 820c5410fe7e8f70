package gitflow_test

import (
	"context"
	"fmt"
	"io/fs"
	"maps"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/toolbelt/toolbelt"
	"github.com/toolbelt/toolbelt/gitflow"
	"github.com/toolbelt/toolbelt/internal/tooltest"
)

// history has branches that conflict, stack, and track files that others ignore.
const history = `
put sub/keep 0; put quiet 0; put old/a 0; put shared '0\n'
remote
on fix/env; put .env theirs; put cache/deep/x theirs; on main
on fix/flash; put shared 'flash\n'; put .env brief; drop .env; on main
on fix/move; git mv old moved; git commit -qm move; put data file; on main
on develop; put old/new 1; put shared 'develop\n'
on feature/top; put top 1; put quiet top
on main; put shared 'main\n'; git branch release/1; put trunk 1
git push -q origin develop release/1 feature/top fix/env
printf '%s\n' .env cache data new > .git/info/exclude`

var hazards = []string{
	"git config push.default upstream; git branch -qu origin/main fix/env; git branch -qu origin/develop fix/move",
	"git config remote.origin.push +refs/heads/fix/env:refs/heads/main",
	"git config remote.origin.mirror true",
	"git config push.followTags true; git tag -am x v1.0.0 main~",
	"git config remote.origin.fetch +refs/heads/fix/env:refs/heads/develop",
	"git symbolic-ref refs/remotes/origin/fix/move refs/heads/release/1",
	"git config rebase.updateRefs true",
	"git config rebase.autoStash true; git config merge.autoStash true",
	"git config rebase.backend apply",
	"git config branch.main.mergeOptions '-s ours'; git config pull.twohead ours",
	"git config merge.conflictStyle diff3; git config rerere.enabled true",
	"git config core.autocrlf true; git config core.safecrlf false",
	"git config color.ui always; git config status.short true; git config status.showUntrackedFiles no",
	"git symbolic-ref refs/heads/alias refs/heads/main",
	"git symbolic-ref refs/heads/master refs/heads/fix/move",
	"up symbolic-ref refs/heads/fix/flash refs/heads/main; git update-ref refs/remotes/origin/fix/flash main~2",
	"git tag fix/env main; git tag develop main~",
	"git worktree add -q ../side feature/top",
	"git update-ref refs/heads/release/1 fix/env",
	"git update-index --assume-unchanged quiet",
	"git update-index --skip-worktree quiet",
}

// meddling is what the repository's owner does between calls, with no guard.
var meddling = []string{
	"git rebase -q develop", "git rebase -q --update-refs fix/flash feature/top", "git cherry-pick main..fix/env main..develop",
	"git format-patch --stdout main..develop | git am -3", "git revert --no-edit @ @~2", "git merge -q fix/flash",
	"git switch -q --detach", "git checkout -qf main", "git fetch -q", "git commit -q --amend -m again", "git add -u", "git add -N notes", "git rm -q --cached quiet", "git commit -qam work",
}

var (
	ownFiles = []string{".env", ".env", "cache/deep/x", "cache/other", "data/db", "moved/new", "old/new", "top", "notes", "shared", "quiet", "sub/keep"}
	names    = []string{"main", "develop", "release/1", "feature/top", "feature/top", "fix/env", "fix/env", "fix/flash", "fix/move", "fix/new", "alias", "master"}
	hostile  = []string{"", "+main", "HEAD", "@", "heads/main", "refs/heads/main", "MAIN", ":main", "fix/env:main", "@{-1}", "--all", "-f", "origin/main", "v1.0.0", "main~1", "."}
)

// TestThePromise makes random calls, valid and hostile, on repositories with random
// hazards. After each, every protected ref still contains its old tip, here and on the
// remote, no content is gone, and commands marked ReadOnly have changed nothing.
func TestThePromise(t *testing.T) {
	t.Parallel()
	worlds, callsEach := 80, 25
	if testing.Short() {
		worlds = 8
	}
	template := filepath.Dir(newFixture(t, history).dir)
	var mu sync.Mutex
	changed := map[string]int{}
	t.Run("seed", func(t *testing.T) {
		for seed := range worlds {
			t.Run(fmt.Sprint(seed), func(t *testing.T) {
				t.Parallel()
				w := newWorld(t, template, uint64(seed))
				for range callsEach {
					if action := w.step(); action != "" {
						mu.Lock()
						changed[action]++
						mu.Unlock()
					}
				}
			})
		}
	})
	t.Logf("%d calls; those that made a change: %v", worlds*callsEach, changed)
	if !testing.Short() && !t.Failed() { // guards that refused everything would keep the promise too
		for action := range strings.FieldsSeq("create switch merge rebase delete publish ours theirs replace stage continue abort") {
			require.Positive(t, changed[action], action)
		}
	}
}

type world struct {
	*fixture
	rand     *rand.Rand
	tools    []toolbelt.Tool
	wrote    bool              // a command that is not ReadOnly ran
	tips     map[string]string // of the protected refs, by git folder and name
	precious map[string]string // for a path, a line that exists nowhere else
	edits    int
}

func newWorld(t *testing.T, template string, seed uint64) *world {
	root := t.TempDir()
	require.NoError(t, os.CopyFS(root, os.DirFS(template)))
	w := &world{fixture: &fixture{t: t, dir: filepath.Join(root, "repo")}, rand: rand.New(rand.NewPCG(seed, 1)), precious: map[string]string{}}
	script := []string{"git update-index -q --refresh"}
	for _, hazard := range hazards {
		if w.rand.IntN(4) == 0 {
			script = append(script, hazard)
		}
	}
	t.Log(strings.Join(script, "\n"))
	w.sh(strings.Join(script, "\n"))
	w.cfg.Dir = filepath.Join(w.dir, w.oneOf([]string{"", "sub"}))
	w.cfg.Executor = executorFunc(func(ctx context.Context, c toolbelt.Command) (toolbelt.Output, error) {
		w.wrote = w.wrote || !c.ReadOnly
		return gitflow.LocalExecutor{}.Run(ctx, c)
	})
	w.tools, w.tips = w.repo().Tools(), w.protectedTips()
	return w
}

func (w *world) oneOf(choices []string) string { return choices[w.rand.IntN(len(choices))] }

// step makes one call, and returns its action if it succeeded in a change.
func (w *world) step() string {
	switch w.rand.IntN(12) {
	case 0, 1, 2:
		w.edit(w.oneOf(ownFiles))
	case 3:
		script := w.oneOf(meddling)
		w.t.Log("owner:", script)
		_, _ = w.try(script) // most stop at a conflict or are refused
		w.tips = w.protectedTips()
		maps.DeleteFunc(w.precious, func(name, line string) bool { return !w.holds(name, line) || w.stored("HEAD", name, line) })
	}

	tool, a := w.request()
	before := w.listing()
	w.wrote = false
	result := tooltest.Call(w.t, w.tools, tool, a)
	w.t.Log(tool, a, result.Fields["message"])
	if !w.wrote {
		require.Equal(w.t, before, w.listing(), "commands marked ReadOnly changed something")
		return ""
	}

	tips := w.protectedTips()
	for ref, old := range w.tips {
		require.Contains(w.t, tips, ref, "a protected branch was deleted")
		if gitDir, _, _ := strings.Cut(ref, " "); tips[ref] != old {
			_, err := w.try(fmt.Sprintf("git --git-dir=%s merge-base --is-ancestor %s %s", gitDir, old, tips[ref]))
			require.NoError(w.t, err, "a protected branch was rewritten: %s", ref)
		}
	}
	w.tips = tips
	saved, _ := result.Fields["saved"].(string)
	for name, line := range w.precious {
		if a["action"] == "continue" && w.stored("--all --reflog", name, line) {
			delete(w.precious, name)
		} else if !w.holds(name, line) {
			require.True(w.t, saved != "" && w.stored(saved, name, line), "the content of %s was lost", name)
			delete(w.precious, name)
		}
	}
	if result.Err != nil {
		return ""
	}
	return a["action"].(string)
}

func (w *world) request() (tool string, a args) {
	name := func() string {
		if w.rand.IntN(8) == 0 {
			return w.oneOf(hostile)
		}
		return w.oneOf(names)
	}
	midway := slices.ContainsFunc([]string{"MERGE_HEAD", "CHERRY_PICK_HEAD", "REVERT_HEAD", "sequencer", "rebase-merge", "rebase-apply"}, func(record string) bool {
		_, err := os.Stat(filepath.Join(w.dir, ".git", record))
		return err == nil
	})
	switch roll := w.rand.IntN(20); {
	case roll == 0:
		return w.oneOf([]string{"git_conflicts", "git_log"}), nil
	case roll == 1 || midway && roll > 3:
		a = run(w.oneOf(strings.Fields("ours theirs replace stage continue continue abort")))
		if a["action"] != "abort" {
			a["paths"] = w.oneOf([]string{"shared", "shared", "shared", "shared", "moved/new", "quiet", ".env", "."})
		}
		if a["action"] == "replace" {
			a["text"] = "both"
		} else if a["action"] == "stage" && w.rand.IntN(2) == 0 {
			w.edit("shared")
		}
		return resolveTool, a
	}
	action := w.oneOf(strings.Fields("create create switch switch merge merge merge rebase rebase rebase delete publish publish publish list"))
	return branchTool, run(action, "branch", name(), "base", name(), "force", w.rand.IntN(2) == 0, "remote", w.oneOf([]string{"", "", "", "", "", ".", "../up.git"}))
}

// edit writes a file as its owner would, unless something else stands in its place.
func (w *world) edit(name string) {
	w.edits++
	line, file := fmt.Sprintf("precious-%d-end", w.edits), filepath.Join(w.dir, name)
	if os.MkdirAll(filepath.Dir(file), 0o755) == nil && os.WriteFile(file, []byte(line+"\n"), 0o644) == nil {
		w.t.Log("owner: write", name)
		w.precious[name] = line
	}
}

func (w *world) holds(name, line string) bool {
	content, _ := os.ReadFile(filepath.Join(w.dir, name))
	return strings.Contains(string(content), line)
}

// stored reports whether a commit in the history of revisions has line in the file.
func (w *world) stored(revisions, name, line string) bool {
	out, err := w.try(fmt.Sprintf("git log --format=%%H -m -s -S%s %s -- %s", line, revisions, name))
	return err == nil && out != ""
}

func (w *world) protectedTips() map[string]string {
	const script = `for d in .git ../up.git; do git --git-dir=$d for-each-ref --format="$d %(refname)=%(objectname)" refs/heads/main refs/heads/master refs/heads/develop refs/heads/release; done`
	tips := map[string]string{}
	for line := range strings.Lines(w.sh(script)) {
		ref, id, _ := strings.Cut(strings.TrimSpace(line), "=")
		tips[ref] = id
	}
	return tips
}

// listing returns the size and time of every file in the repository and its remote.
func (w *world) listing() (files []string) {
	require.NoError(w.t, filepath.Walk(filepath.Dir(w.dir), func(name string, info fs.FileInfo, err error) error {
		if err == nil && !info.IsDir() {
			files = append(files, fmt.Sprint(name, info.Size(), info.ModTime().UnixNano()))
		}
		return err
	}))
	return files
}
