package gitflow_test

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/toolbelt/toolbelt"
	"github.com/toolbelt/toolbelt/gitflow"
)

// trickyHistory has an octopus merge, and messages and patches that look like a log.
const trickyHistory = `
day=0
by() {
	day=$((day+1))
	export GIT_AUTHOR_NAME="$1" GIT_AUTHOR_DATE="2024-03-0${day}T23:30:00$2"
	export GIT_COMMITTER_DATE="2024-04-0${day}T00:00:00Z"
}
by 'Dev One' +05:30; put a 'commit 1111111\n* 2222222 x\n' 'chore: start'
git tag v1.0.0; git branch left; git branch right
by 'Dév Two' -08:00; put b 1 'feat(api): a | b|c'; git notes add -m 'BREAKING CHANGE: only a note'
on left; by 'bot[bot]' +00:00; put 'c d.txt' 1 'fix: wraps
round

* commit 3333333

BREAKING CHANGE: ids | keys
are text

Refs: #1'
on right; by 'Dev One' +02:00; put a 2 'refactor!: run > git log'
on main; by 'Dev One' +02:00; git merge -q --no-edit left right
by 'Dev One' +02:00; put e 1 'Tidy'`

// logFields says what a format of git log shows besides the id and the subject.
type logFields struct{ author, date, body bool }

var printedLogs = []struct {
	shows   logFields
	columns []gitflow.Column
	options []string // each is one run of git log
}{
	{
		shows: logFields{author: true, date: true, body: true},
		options: []string{
			"", "-z", "--source", "--left-right", "--name-only", "-p -m",
			"--decorate=full --stat", "--graph --decorate -p --stat", "--graph --name-status",
			"--format=fuller --date=iso", "--format=raw",
			"--date=iso-strict --abbrev-commit", "--date=rfc --numstat", "--date=raw --parents",
			"--format=%H%x1f%an%x1f%aD%x1f%s%x1f%b%x1e",
			"--format=%x1e%H%x1f%an%x1f%aI%x1f%s%x1f%b",
			"--format=%h%x1f%an%x1f%aI%x1f%s%x1f%b",
		},
	},
	{
		// A | in the subject, with a body beside it, takes columns.
		shows:   logFields{author: true, date: true, body: true},
		columns: []gitflow.Column{"hash", "author", "date", "subject", "body"},
		options: []string{"-z --format='%H|%an|%aI|%s|%b'"},
	},
	{
		shows:   logFields{author: true, body: true},
		options: []string{"--format=full --graph", "--date=relative", "--date=unix", "--date=short"},
	},
	{
		shows: logFields{author: true, date: true},
		options: []string{
			"--format='%H|%an|%ae|%aI|%s'", "--format='%h|%s|%an|%ad'", "--format='%h | %ai | %an | %s'",
		},
	},
	{
		shows: logFields{author: true},
		options: []string{
			"--format=short", "--format=%h%x09%an%x09%s --graph", "--format=%H%x1e%an%x1e%s",
			"--format=%at%x1f%H%x1f%s%x1f%an", "--format=%h%x1f%D%x1f%an%x1f%s", "--format=%h%x1f%an%x1f%cn%x1f%s",
		},
	},
	{
		options: []string{
			"--oneline", "--oneline -z", "--oneline --log-size", "--oneline --cherry-mark",
			"--oneline --left-right", "--oneline --left-right -p",
			"--oneline --parents", "--oneline --parents --graph --decorate",
			"--oneline --decorate --graph", "--oneline --stat -p --notes", "--oneline --graph -p",
			"--format=oneline --numstat", "--pretty=reference", "'--format=%h|%s' --stat",
		},
	},
}

func TestParseLogReadsWhatGitPrints(t *testing.T) {
	t.Parallel()
	f := fixtureFrom(t, trickyHistory, "")
	truth := strings.Split(strings.TrimSpace(f.sh("git log --topo-order --format=%h%x00%an%x00%ai%x00%s")), "\n")
	for _, kind := range printedLogs {
		for _, options := range kind.options {
			printed := f.sh("git log --topo-order --color=always " + options)
			for how, paste := range pastings {
				where := "git log " + options + ", " + how
				log, err := gitflow.ParseLog(paste(printed), gitflow.LogOptions{Columns: kind.columns})
				require.NoError(t, err, where)
				require.Len(t, log.Commits, len(truth), where)
				assert.NotContains(t, strings.Join(log.Notes, "\n"), "could not be read", where)
				for i, c := range log.Commits {
					assertParsedCommit(t, strings.Split(truth[i], "\x00"), c, kind.shows, where)
				}
			}
		}
	}
}

// assertParsedCommit compares c with git's own id, author, date and subject.
func assertParsedCommit(t *testing.T, want []string, c gitflow.Commit, shows logFields, where string) {
	t.Helper()
	assert.Equal(t, want[0], c.ShortHash, where)
	if shows.author {
		assert.Equal(t, want[1], c.Author, where)
	}
	if shows.date {
		assert.Equal(t, want[2], c.Date.Format("2006-01-02 15:04:05 -0700"), where)
	}
	assert.Equal(t, want[3], c.Subject, where)
	showsFooter := shows.body && c.Type == "fix"
	assert.Equal(t, showsFooter || c.Type == "refactor", c.Breaking, where)
	if showsFooter {
		assert.Equal(t, "ids | keys are text", c.BreakingNote, where)
	}
}

// A parsedCommit is the part of a commit that the rows below are about.
type parsedCommit struct{ author, typ, scope, subject string }

var pastedLogs = []struct {
	name string
	text string
	opts gitflow.LogOptions
	want []parsedCommit // none where the text is not recognised
	note string
}{
	{
		name: "an author of one word, who comes first",
		text: "1a2b3c4|alice|Update README\n",
		want: []parsedCommit{{author: "alice", subject: "Update README"}},
	},
	{
		name: "a subject that reads as a name",
		text: "1a2b3c4|the build bot of ours|Initial Commit\n",
		want: []parsedCommit{{author: "the build bot of ours", subject: "Initial Commit"}},
	},
	{
		name: "a conventional title before the author",
		text: "1a2b3c4|fix: a|alice\n",
		want: []parsedCommit{{author: "alice", typ: "fix", subject: "fix: a"}},
	},
	{
		name: "a title behind a host's prefix",
		text: "1a2b3c4 Merged PR 41: feat(api): a\n",
		want: []parsedCommit{{typ: "feat", scope: "api", subject: "Merged PR 41: feat(api): a"}},
	},
	{
		name: "marks on some commits",
		text: "- 1a2b3c4 a\n1a2b3c5 b\n+ 1a2b3c6 c\n< 1a2b3c7 d\n",
		want: []parsedCommit{{subject: "a"}, {subject: "b"}, {subject: "c"}, {subject: "d"}},
	},
	{
		name: "an added line that starts with an id",
		text: "1a2b3c4 a\ndiff --git a/f b/f\n+ 1a2b3c5 b\n",
		want: []parsedCommit{{subject: "a"}},
	},
	{
		name: "a subject that starts with an id",
		text: "1a2b3c4 9f8e7d6 was wrong\n1a2b3c5 b\n",
		want: []parsedCommit{{subject: "9f8e7d6 was wrong"}, {subject: "b"}},
	},
	{
		name: "a subject in brackets",
		text: "1a2b3c4 (wip) try\n",
		want: []parsedCommit{{subject: "(wip) try"}},
	},
	{
		name: "a branch in a decorated log",
		text: "1a2b3c4 (HEAD -> main) a\n1a2b3c5 (topic) Fix(io): b\n",
		want: []parsedCommit{{subject: "a"}, {typ: "fix", scope: "io", subject: "Fix(io): b"}},
	},
	{
		name: "a bracket that may be a branch",
		text: "1a2b3c4 (tag: v1) a\n1a2b3c5 (wip) b\n",
		want: []parsedCommit{{subject: "a"}, {subject: "b"}},
		note: "wip",
	},
	{
		name: "a URL is no type, and its password no text",
		text: "1a2b3c4 https://me:robin-2200@host/a moved\n",
		want: []parsedCommit{{subject: "https://me:<hidden>@host/a moved"}},
	},
	{
		name: "a stray line",
		text: "1a2b3c4 a\nand so on\n1a2b3c5 b\n",
		want: []parsedCommit{{subject: "a"}, {subject: "b"}},
		note: `Line 2 could not be read: "and so on"`,
	},
	{
		name: "an indented log",
		text: "  1a2b3c4 a\n  1a2b3c5 b\n",
		want: []parsedCommit{{subject: "a"}, {subject: "b"}},
	},
	{
		name: "a stray row",
		text: "$ git log\n1a2b3c4|a\nno|row\n",
		want: []parsedCommit{{subject: "a"}},
		note: "Line 3 could",
	},
	{
		name: "many stray lines",
		text: "1a2b3c4 a\n" + strings.Repeat("no no\n", 11),
		want: []parsedCommit{{subject: "a"}},
		note: "1 more",
	},
	{
		name: "a header without its commit",
		text: "commit 1a2b3c4\nAuthor: A <a@b>\n\n    a\n\nAuthor: B <b@c>\n\n    b\n",
		want: []parsedCommit{{author: "A", subject: "a"}},
		note: "Line 6",
	},
	{
		name: "a signature",
		text: "commit 1a2b3c4\ngpg: Signature made today\ngpg:                using RSA key 1\n" +
			"Primary key fingerprint: 1\n     Subkey fingerprint: 2\nAuthor: A <a@b>\n\n    a\n",
		want: []parsedCommit{{author: "A", subject: "a"}},
	},
	{
		name: "a signature on one line",
		text: "1a2b3c4 gpg: Signature made today\ngpg: Good signature\nfix: a\n1a2b3c5 b\n",
		want: []parsedCommit{{typ: "fix", subject: "fix: a"}, {subject: "b"}},
	},
	{
		name: "a date of another form",
		text: "commit 1a2b3c4\nAuthor: A <a@b>\nDate: 03/04/24\n\n    a\n",
		want: []parsedCommit{{author: "A", subject: "a"}},
		note: "date",
	},
	{
		name: "an offset that no clock has",
		text: "commit 1a2b3c4\nDate: 2024-03-04 10:00:00 +2400\n\n    a\n",
		want: []parsedCommit{{subject: "a"}},
		note: "date",
	},
	{
		name: "one row with a bar in its subject",
		text: "1a2b3c4|Dev One|use a|b",
		want: []parsedCommit{{author: "Dev One", subject: "use a|b"}},
	},
	{
		name: "names in lower case",
		text: "1a2b3c4|dev|Update README\n1a2b3c5|dev|Tidy",
		want: []parsedCommit{{author: "dev", subject: "Update README"}, {author: "dev", subject: "Tidy"}},
	},
	{
		name: "a delimiter spelled out",
		text: "1a2b3c4\x1fa",
		opts: gitflow.LogOptions{Delimiter: `\x1f`},
		want: []parsedCommit{{subject: "a"}},
	},
	{
		name: "a delimiter of one's own",
		text: "1a2b3c4 :: Dev One :: a :: b",
		opts: gitflow.LogOptions{Delimiter: "::", Columns: []gitflow.Column{"hash", "author", "subject"}},
		want: []parsedCommit{{author: "Dev One", subject: "a :: b"}},
	},
	{
		name: "a delimiter that is not used",
		text: "1a2b3c4 a | b",
		opts: gitflow.LogOptions{Delimiter: "|"},
		want: []parsedCommit{{subject: "a | b"}},
		note: "does not use",
	},
	{
		name: "no hash",
		text: "Dev One\tfix: a",
		opts: gitflow.LogOptions{Columns: []gitflow.Column{"author", "subject"}},
		want: []parsedCommit{{author: "Dev One", typ: "fix", subject: "fix: a"}},
	},
	{
		name: "subjects alone",
		text: "fix: a | b\nTidy\n",
		opts: gitflow.LogOptions{Columns: []gitflow.Column{"subject"}},
		want: []parsedCommit{{typ: "fix", subject: "fix: a | b"}, {subject: "Tidy"}},
	},
	{
		name: "prose",
		text: "added a thing\n2024 was long | very\n",
	},
	{
		name: "the wrong columns",
		text: "Dev One|a",
		opts: gitflow.LogOptions{Columns: []gitflow.Column{"hash", "subject"}},
	},
}

func TestPastedLogs(t *testing.T) {
	t.Parallel()
	for _, test := range pastedLogs {
		t.Run(test.name, func(t *testing.T) {
			log, err := gitflow.ParseLog(test.text, test.opts)
			if test.want == nil {
				require.ErrorIs(t, err, gitflow.ErrUnrecognizedInput)
				return
			}
			require.NoError(t, err)
			var got []parsedCommit
			for _, c := range log.Commits {
				got = append(got, parsedCommit{author: c.Author, typ: c.Type, scope: c.Scope, subject: c.Subject})
			}
			assert.Equal(t, test.want, got)
			assert.Contains(t, strings.Join(log.Notes, "\n"), test.note)
			assertSurvivesJSON(t, log)
		})
	}
}

// assertSurvivesJSON checks that a result of the release tools reads back as it was written.
func assertSurvivesJSON[T any](t *testing.T, result T) {
	t.Helper()
	data, err := json.Marshal(result)
	require.NoError(t, err)
	assert.NotRegexp(t, `[{,]"[A-Z]\w*":`, string(data), "keys are in lowerCamel")
	var back T
	require.NoError(t, json.Unmarshal(data, &back))
	assert.Equal(t, result, back)
}

func TestLogFormatRefusesBadArguments(t *testing.T) {
	t.Parallel()
	f := &fixture{t: t}
	for _, arguments := range []args{
		{"limit": -1},
		{"columns": []string{"hash", "hash"}},
		{"columns": "tree"},
		{"style": "html"},
	} {
		requireCode(t, toolbelt.ErrInvalidArguments, f.call("git_log_format", arguments))
	}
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
			table, err := gitflow.RenderChangelog(log.Commits,
				gitflow.ChangelogOptions{Style: gitflow.StyleTable, GroupBy: gitflow.GroupType})
			require.NoError(t, err)
			bare := strings.NewReplacer(`\\`, "", `\|`, "", `\[`, "").Replace(table.Rendered)
			const barsInRow, rowsInHeader = 5, 2
			rows := len(log.Commits) + rowsInHeader*len(table.Sections)
			require.Equal(t, barsInRow*rows, strings.Count(bare, "|"), "every commit has one row of four cells")
			if !strings.Contains(text, "`") { // a code span keeps its text as it is
				require.NotContains(t, bare, "<")
				require.NotContains(t, bare, "[")
			}

			lines, err := gitflow.RenderChangelog(log.Commits, gitflow.ChangelogOptions{Style: gitflow.StyleJSONL})
			require.NoError(t, err)
			require.Equal(t, len(log.Commits), strings.Count(lines.Rendered, "}\n"))
		}
	})
}
