package gitflow_test

import (
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/toolbelt/toolbelt/gitflow"
)

var words = strings.Fields("handle retry cache index token parser client timeout empty config " +
	"request stream close user limit error path when the for in of")

func phrase(r *rand.Rand, n int) string {
	picked := make([]string, n)
	for i := range picked {
		picked[i] = words[r.IntN(len(words))]
	}
	return strings.Join(picked, " ")
}

// A repository is a real one, with none of the machine's settings.
type repository struct {
	b   *testing.B
	dir string
}

// newRepository builds a repository from a script for git fast-import.
func newRepository(b *testing.B, script string) repository {
	b.Helper()
	if _, err := exec.LookPath("git"); err != nil {
		b.Skip("git is not installed")
	}
	b.Setenv("GIT_CONFIG_NOSYSTEM", "1")
	b.Setenv("HOME", os.DevNull)
	b.Setenv("XDG_CONFIG_HOME", os.DevNull)
	r := repository{b, b.TempDir()}
	r.git("init", "-q", "-b", "main")
	r.git("config", "user.name", "Dev One")
	r.git("config", "user.email", "one@example.com")
	load := r.command("fast-import", "--quiet")
	load.Stdin = strings.NewReader(script)
	require.NoError(b, load.Run())
	r.git("reset", "-q", "--hard")
	return r
}

func (r repository) command(args ...string) *exec.Cmd {
	cmd := exec.CommandContext(r.b.Context(), "git", args...)
	cmd.Dir = r.dir
	return cmd
}

func (r repository) git(args ...string) string {
	out, err := r.command(args...).Output()
	require.NoError(r.b, err, args)
	return string(out)
}

func (r repository) open() *gitflow.Repo { return open(r.b, gitflow.Config{Dir: r.dir}) }

func open(b *testing.B, cfg gitflow.Config) *gitflow.Repo {
	b.Helper()
	repo, err := gitflow.New(cfg)
	require.NoError(b, err)
	return repo
}

// history returns a repository whose commits have a team's mix of authors, offsets,
// types and bodies.
func history(b *testing.B, commits int) repository {
	b.Helper()
	r := rand.New(rand.NewPCG(1, 1))
	prefixes := []string{"feat: ", "fix: ", "fix(api): ", "docs: ", "chore(deps): ", "refactor: ", "", ""}
	offsets := []string{"+0000", "+0100", "-0800", "+0530"}
	var script strings.Builder
	for i := range commits {
		message := prefixes[r.IntN(len(prefixes))] + phrase(r, 4+r.IntN(5)) + "\n"
		if r.IntN(2) == 0 {
			message += fmt.Sprintf("\n%s\n%s\n\nRefs: #%d\n", phrase(r, 11), phrase(r, 8), i)
		}
		if r.IntN(100) == 0 {
			message += "\nBREAKING CHANGE: " + phrase(r, 8) + "\n"
		}
		who := r.IntN(25)
		when := fmt.Sprint(1_600_000_000+i*3600, " ", offsets[who%4])
		fmt.Fprintf(&script, "commit refs/heads/main\ncommitter Dev %d <dev%[1]d@example.com> %s\n", who, when)
		fmt.Fprintf(&script, "data %d\n%s", len(message), message)
		fmt.Fprintf(&script, "M 644 inline src/%d.go\ndata <<END\n%d\nEND\n", r.IntN(20), i)
	}
	return newRepository(b, script.String())
}

// commitOn starts a commit in a script for git fast-import.
func commitOn(branch string) string {
	return "commit refs/heads/" + branch + "\ncommitter Dev One <one@example.com> 1600000000 +0000\ndata 5\nwork\n"
}

// manyBranches returns a repository with main and that many other branches.
func manyBranches(b *testing.B, branches int) repository {
	b.Helper()
	return newRepository(b, commitOn("main")+numbered(branches, "reset refs/heads/fix/%d\nfrom refs/heads/main\n"))
}

// conflicted returns a repository in a merge of topic in which each file has hunks conflicts.
func conflicted(b *testing.B, files, hunks int) repository {
	b.Helper()
	var script strings.Builder
	for side, head := range []string{"main\nmark :1", "topic", "main"} {
		script.WriteString(commitOn(head))
		if side > 0 {
			script.WriteString("from :1\n")
		}
		common, own := rand.New(rand.NewPCG(1, 1)), rand.New(rand.NewPCG(2, uint64(side)))
		for file := range files {
			fmt.Fprintf(&script, "M 644 inline pkg%d/file%d.go\ndata <<END\n", file/20, file)
			for line := range hunks * 20 {
				if text := phrase(common, 6); line%20 < 16 {
					fmt.Fprintf(&script, "\t%s\n", text)
				} else {
					fmt.Fprintf(&script, "\t%s\n", phrase(own, 6))
				}
			}
			script.WriteString("END\n")
		}
	}
	r := newRepository(b, script.String())
	require.Error(b, r.command("merge", "topic").Run())
	return r
}

// numbered repeats format for 0 to n-1.
func numbered(n int, format string) string {
	var s strings.Builder
	for i := range n {
		fmt.Fprintf(&s, format, i)
	}
	return s.String()
}
