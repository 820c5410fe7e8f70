package cost_test

import (
	"fmt"
	"os/exec"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/toolbelt/toolbelt/internal/enginetest"
	"github.com/toolbelt/toolbelt/internal/jobs"
)

// pageBytes is the tools' default budget. A host cuts a shell's output too, so a
// longer one counts as a call for each page.
const pageBytes = 40_000

// A shell runs the commands that a careful engineer would type, one a call. It
// counts the bare command and its output, with no wrapping and no exit status.
type shell struct {
	bill
	b   *testing.B
	dir jobs.Dir
}

// run runs a command, whose output must hold want: what the engineer ran it to learn.
func (s *shell) run(command, want string) {
	s.b.Helper()
	cmd := exec.CommandContext(s.b.Context(), "sh", "-c", command)
	cmd.Dir = string(s.dir)
	out, err := cmd.CombinedOutput()
	if want == "" {
		require.NoError(s.b, err, "%s: %s", command, out)
	}
	require.Contains(s.b, string(out), want, command)
	s.calls += 1 + len(out)/pageBytes
	s.addTokens(s.b, command, string(out))
}

func (s *shell) need(programs ...string) {
	for _, program := range programs {
		_, err := exec.LookPath(program)
		if err != nil {
			s.b.Skip("this needs", program)
		}
	}
}

func releaseInShell(s *shell) {
	jobs.EditForRelease(s.b, s.dir)
	s.run("git status", "synonyms.txt")
	s.run("git add -A", "")
	s.run("git diff --staged", "+sofa")
	s.run(`git commit -m "feat(search): know synonyms"`, "2 files changed")
	s.run("git fetch", "origin/main")
	s.run("git merge origin/main", "CONFLICT")
	s.run("git diff", "<<<<<<<")
	s.run(`sed -i '/^<<<<<<</,/^>>>>>>>/c timeout = 20' shop.conf`, "")
	s.run("git add shop.conf", "")
	s.run("git commit --no-edit", "Merge")
	s.run("git describe --abbrev=0", "v1.2.0")
	s.run("git log v1.2.0..", "know synonyms") // --oneline would miss a BREAKING CHANGE footer
	s.run("git push", "main -> main")
	s.run("git tag -m v1.3.0 v1.3.0", "")
	s.run("git push origin v1.3.0", "new tag")
}

func stackInShell(s *shell) {
	if !jobs.HasEngine() {
		s.b.Skip("this needs TOOLBELT_ENGINE=1 and TOOLBELT_COMPOSE")
	}
	enginetest.UseCompose(s.b)
	s.run("docker compose ps -a", "unhealthy")
	s.run("docker compose logs --tail 20", "cannot reach the database")
	s.run("docker inspect -f '{{json .State.Health}}' $(docker compose ps -q db)", "cannot reach the database")
	s.run("cat compose.yaml", "networks: [back]")
}

func envInShell(s *shell) {
	s.need("openssl")
	s.run("cat .env.example", "JWT_SECRET")
	s.run("install -m 600 .env.example .env", "")
	s.run(`sed -i -e "s|^APP_KEY=.*|APP_KEY=base64:$(openssl rand -base64 32)|"`+
		` -e "s|^JWT_SECRET=.*|JWT_SECRET=$(openssl rand -hex 32)|"`+
		` -e "s|^DB_PASSWORD=.*|DB_PASSWORD=$(openssl rand -hex 32)|" .env`, "")
	s.run("grep -E '=(changeme|your-.*)?$' .env", "STRIPE_KEY")
}

func invoiceInShell(s *shell) {
	s.need("timew", "jq")
	s.b.Setenv("TZ", "UTC")
	s.b.Setenv("TIMEWARRIORDB", string(s.dir))
	s.dir.Write(s.b, "timewarrior.cfg", "")
	var data strings.Builder
	for _, entry := range jobs.Month() {
		const stamp = "20060102T150405Z"
		start := entry.Start.Format(stamp)
		end := entry.Start.Add(entry.Duration).Format(stamp)
		tags := strings.ReplaceAll(entry.Project, "/", " ")
		fmt.Fprintf(&data, "inc %s - %s # %s # %q\n", start, end, tags, entry.Task)
	}
	s.dir.Write(s.b, "data/2026-11.data", data.String())

	const export = "timew export 2026-11-01 - 2026-12-01 acme"
	const unbilled = `.[] | select(.tags | index("billed") | not)`
	s.run("timew summary 2026-11-01 - 2026-12-01 acme", "92:45:00")
	s.run(export+` | jq -r '`+unbilled+` | ([.start, .end] | map(strptime("%Y%m%dT%H%M%SZ") | mktime)`+
		` | ((.[1] - .[0]) / 900 | ceil) / 4) as $h | [.start, .annotation, $h, $h * 90] | @csv' > acme-2026-11.csv`, "")
	s.run(`awk -F, '{h += $3; a += $4} END {printf "%.2f %.2f\n", h, a}' acme-2026-11.csv`, jobs.InvoiceAmount)
	s.run(`timew tag $(`+export+` | jq -r '`+unbilled+` | "@\(.id)"') billed`, "billed")
}

func reviewInShell(s *shell) {
	s.run("git log main..feature/http", "update dependencies")
	s.run("git diff --stat main...feature/http", "37 files changed")
	s.run("git diff main...feature/http", "integrity")
}

// reviewWithoutLockFileInShell is the shell at its tightest, for an engineer who
// reads the list of files and leaves the lock file out.
func reviewWithoutLockFileInShell(s *shell) {
	s.run("git log --oneline main..feature/http", "update dependencies")
	s.run("git diff --stat main...feature/http", "37 files changed")
	s.run("git diff main...feature/http -- ':!*package-lock.json'", "diff --git")
}
