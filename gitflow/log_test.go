package gitflow_test

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/toolbelt/toolbelt"
	"github.com/toolbelt/toolbelt/gitflow"
)

// trickyHistory has an octopus merge, and messages and patches that look like a log.
const trickyHistory = `n=0
at() { n=$((n+1)); export GIT_AUTHOR_DATE="2024-03-0${n}T23:30:00$1" GIT_COMMITTER_DATE="2024-04-0${n}T00:00:00Z" GIT_AUTHOR_NAME="$2"; }
at +05:30 'Dev One'; put a 'commit 1111111\n* 2222222 x\n' 'chore: start'; git tag v1.0.0
git branch left; git branch right
at -08:00 'Dév Two'; put b 1 'feat(api): a | b|c'; git notes add -m 'BREAKING CHANGE: only a note'
on left; at +00:00 'bot[bot]'; put 'c d.txt' 1 "$(printf 'fix: wraps\nround\n\n* commit 3333333\n\nBREAKING CHANGE: ids | keys\nare text\n\nRefs: #1')"
on right; at +02:00 'Dev One'; put a 2 'refactor!: run > git log'
on main; at +02:00 'Dev One'; git merge -q --no-edit left right
at +02:00 'Dev One'; put e 1 'Tidy'`

func TestParseLogReadsWhatGitPrints(t *testing.T) {
	t.Parallel()
	f := newFixture(t, trickyHistory)
	const full = "author date body"
	for options, shows := range map[string]string{
		"": full, "--decorate=full --stat": full, "-p -m": full, "--graph --decorate -p --stat": full, "--graph --name-status": full, "--name-only": full,
		"-z": full, "--source": full, "--left-right": full, "--oneline -z": "",
		"--oneline --left-right": "", "--oneline --left-right -p": "", "--oneline --cherry-mark": "", "--oneline --log-size": "", "--pretty=reference": "",
		"--oneline --parents": "", "--oneline --parents --graph --decorate": "",
		"--format=fuller --date=iso": full, "--date=iso-strict --abbrev-commit": full, "--date=rfc --numstat": full, "--date=raw --parents": full, "--format=raw": full,
		"--format=short": "author", "--format=full --graph": "author body", "--date=relative": "author body", "--date=unix": "author body", "--date=short": "author body",
		"--oneline": "", "--oneline --decorate --graph": "", "--oneline --stat -p --notes": "", "--oneline --graph -p": "", "--format=oneline --numstat": "",
		"--format='%H|%an|%ae|%aI|%s'": "author date", "--format='%h|%s|%an|%ad'": "author date", "--format='%h | %ai | %an | %s'": "author date",
		"--format=%h%x09%an%x09%s --graph": "author", "--format=%H%x1e%an%x1e%s": "author", "--format=%at%x1f%H%x1f%s%x1f%an": "author", "'--format=%h|%s' --stat": "",
		"--format=%H%x1f%an%x1f%aD%x1f%s%x1f%b%x1e": full, "--format=%x1e%H%x1f%an%x1f%aI%x1f%s%x1f%b": full, "-z --format='%H|%an|%aI|%s|%b'": "skip",
		"--format=%h%x1f%an%x1f%aI%x1f%s%x1f%b": full, "--format=%h%x1f%D%x1f%an%x1f%s": "author",
	} {
		var opts gitflow.LogOptions
		if shows == "skip" { // a | in the subject and a body beside it take columns
			opts.Columns, shows = []gitflow.Column{"hash", "author", "date", "subject", "body"}, full
		}
		truth := strings.Split(strings.TrimSpace(f.sh("git log --topo-order --format=%H%x00%an%x00%at%x00%ai%x00%s")), "\n")
		printed := f.sh("git log --topo-order --color=always " + options)
		for how, paste := range pastings {
			where := "git log " + options + ": " + how
			log, err := gitflow.ParseLog(paste(printed), opts)
			require.NoError(t, err, where)
			require.Len(t, log.Commits, len(truth), where)
			assert.NotContains(t, strings.Join(log.Notes, "\n"), "could not be read", where)
			for i, c := range log.Commits {
				want := strings.Split(truth[i], "\x00")
				assert.Equal(t, want[0][:7], c.ShortHash, where)
				assert.Equal(t, want[4], c.Subject, where)
				if strings.Contains(shows, "author") {
					assert.Equal(t, want[1], c.Author, where)
				}
				if strings.Contains(shows, "date") {
					assert.Equal(t, want[3], c.Date.Format("2006-01-02 15:04:05 -0700"), where)
				}
				footer := strings.Contains(shows, "body") && c.Type == "fix"
				assert.Equal(t, footer || c.Type == "refactor", c.Breaking, where)
				if footer {
					assert.Equal(t, "ids | keys are text", c.BreakingNote, where)
				}
			}
		}
	}
}

var pastedLogs = []struct {
	name, text string
	opts       gitflow.LogOptions
	want       string // each commit as author~type~scope~subject; empty where the text is not recognised
	note       string
}{
	{name: "marks on some commits", text: "- 1a2b3c4 a\n1a2b3c5 b\n+ 1a2b3c6 c\n< 1a2b3c7 d\n", want: "~~~a ~~~b ~~~c ~~~d"},
	{name: "an added line that starts with an id", text: "1a2b3c4 a\ndiff --git a/f b/f\n+ 1a2b3c5 b\n", want: "~~~a"},
	{name: "a subject that starts with an id", text: "1a2b3c4 9f8e7d6 was wrong\n1a2b3c5 b\n", want: "~~~9f8e7d6 was wrong ~~~b"},
	{name: "a subject in brackets", text: "1a2b3c4 (wip) try\n", want: "~~~(wip) try"},
	{name: "a branch in a decorated log", text: "1a2b3c4 (HEAD -> main) a\n1a2b3c5 (topic) Fix(io): b\n", want: "~~~a ~fix~io~Fix(io): b"},
	{name: "a bracket that may be a branch", text: "1a2b3c4 (tag: v1) a\n1a2b3c5 (wip) b\n", want: "~~~a ~~~b", note: "wip"},
	{name: "a URL is no type, and its password no text", text: "1a2b3c4 https://me:pw@host/a moved\n", want: "~~~https://me:<hidden>@host/a moved"},
	{name: "a stray line", text: "1a2b3c4 a\nand so on\n1a2b3c5 b\n", want: "~~~a ~~~b", note: `Line 2 could not be read: "and so on"`},
	{name: "an indented log", text: "  1a2b3c4 a\n  1a2b3c5 b\n", want: "~~~a ~~~b"},
	{name: "a stray row", text: "$ git log\n1a2b3c4|a\nno|row\n", want: "~~~a", note: "Line 3 could"},
	{name: "many stray lines", text: "1a2b3c4 a\n" + strings.Repeat("no no\n", 11), want: "~~~a", note: "1 more"},
	{name: "a header without its commit", text: "commit 1a2b3c4\nAuthor: A <a@b>\n\n    a\n\nAuthor: B <b@c>\n\n    b\n", want: "A~~~a", note: "Line 6"},
	{name: "a signature", text: "commit 1a2b3c4\ngpg: Signature made today\ngpg:                using RSA key 1\nPrimary key fingerprint: 1\n     Subkey fingerprint: 2\nAuthor: A <a@b>\n\n    a\n", want: "A~~~a"},
	{name: "a signature on one line", text: "1a2b3c4 gpg: Signature made today\ngpg: Good signature\nfix: a\n1a2b3c5 b\n", want: "~fix~~fix: a ~~~b"},
	{name: "a date of another form", text: "commit 1a2b3c4\nAuthor: A <a@b>\nDate: 03/04/24\n\n    a\n", want: "A~~~a", note: "date"},
	{name: "an offset that no clock has", text: "commit 1a2b3c4\nDate: 2024-03-04 10:00:00 +2400\n\n    a\n", want: "~~~a", note: "date"},
	{name: "one row with a bar in its subject", text: "1a2b3c4|Dev One|use a|b", want: "Dev One~~~use a|b"},
	{name: "names in lower case", text: "1a2b3c4|dev|Update README\n1a2b3c5|dev|Tidy", want: "dev~~~Update README dev~~~Tidy"},
	{name: "a delimiter spelled out", text: "1a2b3c4\x1fa", opts: gitflow.LogOptions{Delimiter: `\x1f`}, want: "~~~a"},
	{name: "a delimiter of one's own", text: "1a2b3c4 :: Dev One :: a :: b", opts: gitflow.LogOptions{Delimiter: "::", Columns: []gitflow.Column{"hash", "author", "subject"}}, want: "Dev One~~~a :: b"},
	{name: "a delimiter that is not used", text: "1a2b3c4 a | b", opts: gitflow.LogOptions{Delimiter: "|"}, want: "~~~a | b", note: "does not use"},
	{name: "no hash", text: "Dev One\tfix: a", opts: gitflow.LogOptions{Columns: []gitflow.Column{"author", "subject"}}, want: "Dev One~fix~~fix: a"},
	{name: "subjects alone", text: "fix: a | b\nTidy\n", opts: gitflow.LogOptions{Columns: []gitflow.Column{"subject"}}, want: "~fix~~fix: a | b ~~~Tidy"},
	{name: "prose", text: "added a thing\n2024 was long | very\n"},
	{name: "the wrong columns", text: "Dev One|a", opts: gitflow.LogOptions{Columns: []gitflow.Column{"hash", "subject"}}},
}

func TestPastedLogs(t *testing.T) {
	for _, test := range pastedLogs {
		t.Run(test.name, func(t *testing.T) {
			log, err := gitflow.ParseLog(test.text, test.opts)
			if test.want == "" {
				require.ErrorIs(t, err, gitflow.ErrUnrecognizedInput)
				return
			}
			require.NoError(t, err)
			var got []string
			for _, c := range log.Commits {
				got = append(got, strings.Join([]string{c.Author, c.Type, c.Scope, c.Subject}, "~"))
			}
			assert.Equal(t, test.want, strings.Join(got, " "))
			assert.Contains(t, strings.Join(log.Notes, "\n"), test.note)
		})
	}
}

func TestBadLogArguments(t *testing.T) {
	f := &fixture{t: t}
	for _, a := range []args{{"limit": -1}, {"columns": []string{"hash", "hash"}}, {"columns": "tree"}, {"style": "html"}} {
		requireCode(t, bad, f.call("git_log_format", a))
	}
	for _, a := range []args{{"from": "--output=x"}, {"to": "a..b"}, {"to": "^a"}, {"skip": -1}, {"limit": -1}, {"path": "a\x00"}} {
		requireCode(t, bad, f.call("git_log", a))
	}
	requireCode(t, toolbelt.ErrOutsideRoot, f.call("git_log", args{"path": "a/../../b"}))
	_, err := gitflow.RenderChangelog(nil, gitflow.ChangelogOptions{GroupBy: "week"})
	require.ErrorIs(t, err, bad)
}

func TestRenderChangelog(t *testing.T) {
	log, err := gitflow.ParseLog("aaaaaa1|Dev One|2024-03-04T00:30:00+02:00|wip: a|\x1e\n"+
		"aaaaaa2|Dev Two|2024-03-03T23:30:00-08:00|fix(io): b|BREAKING-CHANGE: why\x1e\n"+
		"aaaaaa3|Dev One|2023-01-01T00:00:00Z|feat: c|\x1e\n", gitflow.LogOptions{})
	require.NoError(t, err)
	const head = "| Commit | Date | Author | Subject |\n| --- | --- | --- | --- |\n"
	for want, opts := range map[string]gitflow.ChangelogOptions{
		"- wip: a (aaaaaa1)\n- fix(io): b (aaaaaa2)\n  - BREAKING CHANGE: why\n":                                                            {Limit: 2},
		"## BREAKING CHANGES\n\n- **io:** b (aaaaaa2)\n  - why\n\n## Features\n\n- c (aaaaaa3)\n\n## Other changes\n\n- wip: a (aaaaaa1)\n": {GroupBy: "type"},
		"Dev One\naaaaaa1 wip: a\naaaaaa3 feat: c\n\nDev Two\naaaaaa2 fix(io): b\n    BREAKING CHANGE: why\n":                               {GroupBy: "author", Style: "plain"},
		"## 2024-03-04\n\n" + head + "| aaaaaa1 | 2024-03-04 | Dev One | wip: a |\n":                                                        {GroupBy: "day", Style: "table", Limit: 1},
		`{"hash":"aaaaaa1","shortHash":"aaaaaa1","author":"Dev One","email":"","date":"2024-03-04T00:30:00+02:00","age":"2 days ago","subject":"wip: a","type":"wip","scope":"","breaking":false}` + "\n": {
			Style: "jsonl", GroupBy: "day", Limit: 1, Now: time.Date(2024, 3, 6, 0, 0, 0, 0, time.UTC),
		},
	} {
		changelog, err := gitflow.RenderChangelog(log.Commits, opts)
		require.NoError(t, err)
		assert.Equal(t, want, changelog.Rendered)
		assert.Equal(t, opts.Limit > 0, changelog.Truncated)
	}
	assert.Empty(t, log.Commits[0].Age, "the caller's commits are left alone")
}

func TestTextStaysText(t *testing.T) {
	for subject, want := range map[string]string{
		"<img src=x> &lt; a & b":     `&lt;img src=x&gt; \&lt; a & b`,
		"![a](b) `c` *d* ~e~ $f$":    "!\\[a\\](b) \\`c\\` \\*d\\* \\~e\\~ \\$f\\$",
		"_a_ snake_case a\\|b":       `\_a\_ snake_case a\\\|b`,
		"# http://a.b www.c.d (#12)": `\# http\://a.b www\.c.d (#12)`,
		"1. a\u2028- b":              `1\. a - b`,
		"1.2 is out":                 "1.2 is out",
	} {
		changelog, err := gitflow.RenderChangelog([]gitflow.Commit{{Subject: subject}}, gitflow.ChangelogOptions{})
		require.NoError(t, err)
		assert.Equal(t, "- "+want+"\n", changelog.Rendered)
	}
}

func TestCommitsAreCutBeforeRendered(t *testing.T) {
	var text strings.Builder
	for i := range 201 {
		fmt.Fprintf(&text, "a%06d fix: number %d\n", i, i)
	}
	call := func(cfg gitflow.Config, limit int) (log gitflow.Changelog, message string) {
		result := (&fixture{t: t, cfg: cfg}).must("git_log_format", args{"text": text.String(), "limit": limit})
		result.Into(t, &log)
		assert.Equal(t, 201, log.Count)
		assert.Equal(t, log.Returned, strings.Count(log.Rendered, "\n"))
		return log, result.Fields["message"].(string)
	}
	whole, _ := call(gitflow.Config{MaxCommits: 201, MaxResultBytes: 1 << 20}, 0)
	assert.False(t, whole.Truncated)
	capped, _ := call(gitflow.Config{MaxResultBytes: 1 << 20}, 500)
	assert.Equal(t, []any{true, 200}, []any{capped.Truncated, len(capped.Commits)})

	cut, message := call(gitflow.Config{MaxCommits: 201, MaxResultBytes: 10_000}, 0)
	assert.Equal(t, []any{true, whole.Rendered}, []any{cut.Truncated, cut.Rendered})
	assert.Contains(t, message, "rendered is whole")
	less, message := call(gitflow.Config{MaxResultBytes: 2000}, 0)
	assert.InDelta(t, 50, less.Returned, 30)
	assert.Contains(t, message, fmt.Sprint("from commit ", less.Returned+1))
}

func TestLogFindsTheRelease(t *testing.T) {
	for _, test := range []struct {
		name, setup string
		req         gitflow.LogRequest
		want        string // from, count, bump and next version
	}{
		{name: "no tag", setup: "c 'feat: a'", want: "root 2 minor "},
		{name: "a fix", setup: "git tag -am x 1.4.2; c 'fix: a'; c 'docs: b'", want: "1.4.2 2 patch 1.4.3"},
		{name: "a hotfix merged back", setup: "on old; c a; c b; c 'fix: c'; git tag v1.0.1; on main; c 'feat: d'; git tag v1.1.0; git merge -q old", want: "v1.1.0 3 patch v1.1.1"},
		{name: "a tag's full name", setup: "git tag v1.4.2; c 'fix: a'", req: gitflow.LogRequest{From: "refs/tags/v1.4.2"}, want: "refs/tags/v1.4.2 1 patch v1.4.3"},
		{name: "nothing to release", setup: "git tag v1.4.2; c Tidy", want: "v1.4.2 1 none v1.4.2"},
		{name: "a footer", setup: `git tag v1.4.2+7; c "$(printf 'fix: a\n\nBREAKING CHANGE: b')"`, want: "v1.4.2+7 1 major v2.0.0"},
		{name: "below 1.0.0", setup: "git tag v0.3.1; c 'fix!: a'", want: "v0.3.1 1 major v0.4.0"},
		{name: "a candidate becomes its release", setup: "git tag v2.0.0-rc.1; c 'feat!: a'", want: "v2.0.0-rc.1 1 major v2.0.0"},
		{name: "a candidate is outgrown", setup: "git tag v2.0.1-rc.1; c 'feat: a'", want: "v2.0.1-rc.1 1 minor v2.1.0"},
		{name: "a release beats its candidate", setup: "git tag -am x v2.0.0-rc.1; git tag v2.0.0; c 'fix: a'", want: "v2.0.0 1 patch v2.0.1"},
		{name: "the tag on the tip is the release itself", setup: "git tag v1.0.0; c 'feat: a'; git tag -am x v1.1.0", want: "v1.0.0 1 minor v1.1.0"},
		{name: "other tags are passed over", setup: "git tag v1.0.0; c 'fix: a'; for t in v2 v2.1 v1.2.3.4 v01.2.3 2024.01.02 lib/v3.0.0; do git tag $t; done; c b", want: "v1.0.0 2 patch v1.0.1"},
		{name: "the nearest, not the highest", setup: "git tag v9.0.0; c a; git tag v1.0.0; c 'fix: b'", want: "v1.0.0 1 patch v1.0.1"},
		{name: "a tag on another branch", setup: "on side; c a; git tag v5.0.0; on main; c b", want: "root 2 none "},
		{name: "a tag that was renamed", setup: "git tag -am x old; git tag v1.0.0 old; git tag -d old; c 'fix: a'", want: "v1.0.0 1 patch v1.0.1"},
		{name: "a release made of its candidate's tag", setup: "git tag -am x v1.0.0-rc.1; git tag v1.0.0 v1.0.0-rc.1; c 'fix: a'", want: "v1.0.0 1 patch v1.0.1"},
		{name: "merges are left out", setup: "git tag v1.0.0; on side; c 'fix: a'; on main; git merge -q --no-ff -m 'feat!: m' side", want: "v1.0.0 1 patch v1.0.1"},
		{name: "a range of one's own", setup: "c 'fix: a'; c 'feat: b'", req: gitflow.LogRequest{From: "main~2", To: "@~"}, want: "main~2 1 patch "},
		{name: "the bump is not the page's", setup: "c 'feat: a'; c b", req: gitflow.LogRequest{Limit: 1}, want: "root 3 minor "},
		{name: "a path is no pattern", setup: "put '[a]' 1 'fix: a'; put a 1 'feat: b'", req: gitflow.LogRequest{Path: "./[a]"}, want: "root 1 patch "},
	} {
		t.Run(test.name, func(t *testing.T) {
			t.Parallel()
			f := newFixture(t, `c() { git commit -q --allow-empty -m "$1"; }; put sub/a 0; `+test.setup+`
				for s in color.ui=always format.pretty=raw log.date=relative log.decorate=full log.showSignature=1 log.follow=1 i18n.logOutputEncoding=UTF-16; do git config ${s%=*} ${s#*=}; done`)
			f.cfg.Dir = filepath.Join(f.dir, "sub")
			result, err := f.repo().Log(t.Context(), test.req)
			require.NoError(t, err)
			assert.Equal(t, test.want, fmt.Sprint(result.From, " ", result.Count, " ", result.Bump, " ", result.NextVersion))
		})
	}
}

func TestLogPages(t *testing.T) {
	f := newFixture(t, trickyHistory)
	var subjects []string
	for skip, more := 0, true; more; skip += 2 {
		var page gitflow.LogResult
		f.must("git_log", args{"from": "root", "limit": 2, "skip": skip}).Into(t, &page)
		for _, c := range page.Commits {
			subjects = append(subjects, c.Subject+" "+c.Date.Format("2006-01-02 15:04:05 -0700"))
		}
		more = page.Truncated
	}
	assert.Equal(t, f.sh("git log --no-merges --format='%s %ai'"), strings.Join(subjects, "\n")+"\n")
	assert.EqualValues(t, 0, f.must("git_log", args{"skip": 99}).Fields["returned"])
	requireCode(t, toolbelt.ErrNotFound, f.call("git_log", args{"from": "v9"}))
	requireCode(t, toolbelt.ErrNotFound, newFixture(t, "").call("git_log", nil))
}

func TestALogOverTheOutputLimit(t *testing.T) {
	const commit = `head -c %d /dev/zero | tr '\0' x | git commit -q --allow-empty -F -`
	f := newFixture(t, fmt.Sprintf(commit, 16<<20-1000))
	result, err := f.repo().Log(t.Context(), gitflow.LogRequest{Style: gitflow.StylePlain})
	require.NoError(t, err)
	assert.Equal(t, 1, result.Count)
	f.sh(fmt.Sprintf(commit, 1000))
	requireCode(t, toolbelt.ErrTooLarge, f.call("git_log", nil))
}

func FuzzParseLog(f *testing.F) {
	for _, test := range pastedLogs {
		f.Add(test.text, test.opts.Delimiter)
	}
	f.Add("*   commit 1a2b3c4\n|\\  Date: 1709546767 +0200\n| |\n| |     feat(a)!: b\n| * commit 1a2b3c5\n", "")
	f.Add("1a2b3c4\x1f3 days ago\x1fa@b\x1fa\x1fBREAKING CHANGE: b\nc\x1e\n", "")
	f.Fuzz(func(t *testing.T, text, delimiter string) {
		for _, columns := range [][]gitflow.Column{nil, {"hash", "subject", "body"}, {"date"}} {
			log, err := gitflow.ParseLog(text, gitflow.LogOptions{Delimiter: delimiter, Columns: columns})
			if err != nil {
				require.ErrorIs(t, err, gitflow.ErrUnrecognizedInput)
				continue
			}
			table, err := gitflow.RenderChangelog(log.Commits, gitflow.ChangelogOptions{Style: gitflow.StyleTable, GroupBy: gitflow.GroupType})
			require.NoError(t, err)
			require.NotContains(t, table.Rendered, "<")
			bare := strings.NewReplacer(`\\`, "", `\|`, "", `\[`, "").Replace(table.Rendered)
			require.NotContains(t, bare, "[")
			require.Equal(t, 5*(len(log.Commits)+2*len(table.Sections)), strings.Count(bare, "|"), "every commit has one row of four cells")
			lines, err := gitflow.RenderChangelog(log.Commits, gitflow.ChangelogOptions{Style: gitflow.StyleJSONL})
			require.NoError(t, err)
			require.Equal(t, len(log.Commits), strings.Count(lines.Rendered, "}\n"))
		}
	})
}
