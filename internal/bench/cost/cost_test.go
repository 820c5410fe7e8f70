// Package cost_test counts what a job costs a model, in calls and tokens, through
// the tools and through a shell.
package cost_test

import (
	"encoding/json"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"
	"github.com/tiktoken-go/tokenizer/codec"

	"github.com/toolbelt/toolbelt"
	"github.com/toolbelt/toolbelt/dockerinspect"
	"github.com/toolbelt/toolbelt/dotenv"
	"github.com/toolbelt/toolbelt/gitflow"
	"github.com/toolbelt/toolbelt/internal/jobs"
	"github.com/toolbelt/toolbelt/internal/tooltest"
	"github.com/toolbelt/toolbelt/timetrack"
)

var o200k = codec.NewO200kBase()

// A bill is what a model pays.
type bill struct{ calls, tokens int }

func (total *bill) add(other bill) {
	total.calls += other.calls
	total.tokens += other.tokens
}

func (total *bill) addTokens(b *testing.B, texts ...string) {
	for _, text := range texts {
		n, err := o200k.Count(text)
		require.NoError(b, err)
		total.tokens += n
	}
}

// throughTools does a job, and counts each call's name, arguments and result.
func throughTools(b *testing.B, job jobs.Job) bill {
	var total bill
	job.Do(func(tool string, args jobs.Object) jobs.Object {
		sent, err := json.Marshal(args)
		require.NoError(b, err)
		result := tooltest.Call(b, job.Tools, tool, string(sent))
		total.calls++
		total.addTokens(b, tool, string(sent), string(result.JSON))
		return result.Fields
	})
	return total
}

var comparisons = []struct {
	name    string
	setUp   func(testing.TB) jobs.Job
	inShell func(*shell)
}{
	{"release", jobs.Release, releaseInShell},
	{"stack", jobs.Stack, stackInShell},
	{"env", jobs.Env, envInShell},
	{"invoice", jobs.Invoice, invoiceInShell},
	{"review", jobs.Review, reviewInShell},
}

// compare does a job twice, from the same set-up, and reports both bills.
func compare(b *testing.B, setUp func(testing.TB) jobs.Job, inShell func(*shell)) (ours, theirs bill) {
	for b.Loop() {
		shell := &shell{b: b, dir: setUp(b).Dir}
		inShell(shell)
		theirs = shell.bill
		ours = throughTools(b, setUp(b))
	}
	report(b, ours, theirs)
	return ours, theirs
}

// BenchmarkJobs counts, and does not time.
func BenchmarkJobs(b *testing.B) {
	var allOurs, allTheirs bill
	for _, c := range comparisons {
		b.Run(c.name, func(b *testing.B) {
			ours, theirs := compare(b, c.setUp, c.inShell)
			allOurs.add(ours)
			allTheirs.add(theirs)
		})
	}
	b.Run("all", func(b *testing.B) { report(b, allOurs, allTheirs) })
	b.Run("review-less-lock-file", func(b *testing.B) { compare(b, jobs.Review, reviewWithoutLockFileInShell) })
}

func report(b *testing.B, ours, theirs bill) {
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(float64(ours.calls), "calls")
	b.ReportMetric(float64(theirs.calls), "calls-in-shell")
	b.ReportMetric(float64(ours.tokens), "tokens")
	b.ReportMetric(float64(theirs.tokens), "tokens-in-shell")
}

// BenchmarkDefinitions counts what a model reads before its first call.
func BenchmarkDefinitions(b *testing.B) {
	repo, err := gitflow.New(gitflow.Config{})
	require.NoError(b, err)
	inspector, err := dockerinspect.New(dockerinspect.Config{})
	require.NoError(b, err)
	tracker, err := timetrack.New(timetrack.Config{Dir: b.TempDir()})
	require.NoError(b, err)
	workspace, err := dotenv.New(dotenv.Config{Dir: b.TempDir()})
	require.NoError(b, err)
	all := slices.Concat(repo.Tools(), inspector.Tools(), tracker.Tools(), workspace.Tools())

	for _, set := range []struct {
		name  string
		tools []toolbelt.Tool
	}{
		{"gitflow", repo.Tools()},
		{"dockerinspect", inspector.Tools()},
		{"timetrack", tracker.Tools()},
		{"dotenv", workspace.Tools()},
		{"all", all},
		{"all-but-text-only", slices.DeleteFunc(slices.Clone(all), func(t toolbelt.Tool) bool { return t.TextOnly })},
	} {
		b.Run(set.name, func(b *testing.B) {
			var total bill
			size := 0
			for _, tool := range set.tools {
				definition := tooltest.Definition(b, tool)
				size += len(definition)
				total.addTokens(b, definition)
			}
			b.ReportMetric(0, "ns/op")
			b.ReportMetric(float64(len(set.tools)), "tools")
			b.ReportMetric(float64(size)/float64(len(set.tools)), "bytes/tool")
			b.ReportMetric(float64(total.tokens), "tokens")
		})
	}
}
