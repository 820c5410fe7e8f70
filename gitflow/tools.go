package gitflow

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/toolbelt/toolbelt"
	"github.com/toolbelt/toolbelt/internal/jsontool"
	"github.com/toolbelt/toolbelt/internal/text"
)

// Tools returns git_branch_plan, git_conflicts_parse, git_log_format, git_conflicts,
// git_resolve and git_log.
func (r *Repo) Tools() []toolbelt.Tool {
	const code = toolbelt.ErrInvalidArguments
	budget, readOnly := r.cfg.MaxResultBytes, r.cfg.ReadOnly
	changelogEnums := []jsontool.Enum{jsontool.EnumOf(code, styles...), jsontool.EnumOf(code, groupings...), jsontool.EnumOf(code, columns...)}
	return []toolbelt.Tool{
		jsontool.New(jsontool.Spec[branchPayload]{
			Name: "git_branch_plan",
			Description: "Plans one git branch action as a validated command, and runs it if run is true. " +
				"Use it to list, create, switch, merge, rebase, delete or publish branches. " +
				"It never deletes or rewrites a protected branch or loses an uncommitted or ignored file, even with force.",
			ReadOnly: readOnly, Destructive: !readOnly, OpenWorld: !readOnly,
			Enums: []jsontool.Enum{jsontool.EnumOf(code, actions...)}, Budget: budget, Blank: jsontool.Always(branchPayload{BranchResult: BranchResult{Outcome: notRun}}),
		}, r.branchTool),
		jsontool.New(jsontool.Spec[ConflictReport]{
			Name: "git_conflicts_parse",
			Description: "Lists the conflicted files in pasted output of git status, ls-files -u or diff, with hints and the next commands. " +
				"Use it on output you already have; git_conflicts reads the repository itself. " +
				"It runs nothing, and never reports text it does not recognise as clean.",
			ReadOnly: true, Enums: []jsontool.Enum{jsontool.EnumOf(code, formats...)}, Budget: budget,
		}, r.parseConflictsTool),
		jsontool.New(jsontool.Spec[formattedLog]{
			Name: "git_log_format",
			Description: "Turns pasted git log output (default, oneline or delimited) into commits and a changelog, with Conventional Commits types and breaking changes. " +
				"Use it on output you already have; git_log reads the repository itself. It runs nothing.",
			ReadOnly: true, Enums: changelogEnums, Budget: budget,
		}, r.formatLogTool),
		jsontool.New(jsontool.Spec[ConflictReport]{
			Name: "git_conflicts",
			Description: "Reports the repository's conflicted files and the operation in progress, with the lines and both sides of each conflict hunk. " +
				"Use it after a merge or rebase stops, before git_resolve. It changes nothing.",
			ReadOnly: true, Budget: budget,
		}, r.conflictsTool),
		jsontool.New(jsontool.Spec[resolvePayload]{
			Name: "git_resolve",
			Description: "Settles conflict hunks with one side or with new text, stages a file edited by other means, or continues or aborts the operation in progress. " +
				"Use it after git_conflicts; a file with no hunk left is staged, and a binary or deleted file takes the side whole. " +
				"It edits only conflicted files, saves whatever it discards, and never rewrites a protected branch.",
			ReadOnly: readOnly, Destructive: !readOnly,
			Enums: []jsontool.Enum{jsontool.EnumOf(code, resolutions...)}, Budget: budget, Blank: jsontool.Always(resolvePayload{ResolveResult: ResolveResult{Outcome: notRun}}),
		}, r.resolveTool),
		jsontool.New(jsontool.Spec[logPayload]{
			Name: "git_log",
			Description: "Writes release notes for a range of the repository's commits, by default those since the last version tag, and works out the next semantic version. " +
				"Use it to prepare a release or to see what changed. It leaves out merge commits, and neither tags nor changes anything.",
			ReadOnly: true, Enums: changelogEnums, Budget: budget,
		}, r.logTool),
	}
}

// planned is the message of a call that only shows its commands.
func planned[A ~string](action A) string {
	return fmt.Sprintf("planned the %s step and changed nothing; call again with run true to carry it out", action)
}

// message returns what a reply says first: the failure, or else the summary.
func message(summary string, err error) string {
	if err != nil {
		return err.Error()
	}
	return summary
}

// clip keeps the end of each stream, where git's verdict stands, so that a talkative
// hook leaves room for the rest of a result.
func (o Outcome) clip(budget int) (clipped Outcome, cut bool) {
	clipped = o
	for _, stream := range []*string{&clipped.Stdout, &clipped.Stderr} {
		if over := len(*stream) - budget/8; over > 0 {
			*stream = "…" + strings.ToValidUTF8((*stream)[over:], "")
		}
	}
	return clipped, clipped != o
}

type branchPayload struct {
	BranchResult
	Errors       []string `json:"errors"`
	RunRequested bool     `json:"run_requested"`
}

func (r *Repo) branchTool(ctx context.Context, req BranchRequest) jsontool.Reply[branchPayload] {
	result, err := r.Branch(ctx, req)
	all := branchPayload{BranchResult: result, RunRequested: req.Run}
	if err != nil {
		all.Errors = []string{err.Error()}
	}
	said := message(cmp.Or(result.did, planned(req.Action)), err)
	if clipped, cut := result.clip(r.cfg.MaxResultBytes); cut {
		all.Outcome, all.Truncated, said = clipped, true, said+"; only the end of git's output is shown"
	}
	items := len(result.Branches) + len(result.Conflicted) // one of them is empty
	return jsontool.Reply[branchPayload]{
		Payload: all, Message: said, Err: err, Items: items,
		Keep: func(n int) jsontool.Reply[branchPayload] {
			cut, rest := all, "git_conflicts has the rest"
			if cut.Truncated = true; len(cut.Branches) > 0 {
				cut.Branches, rest = cut.Branches[:n], "give a glob in branch for the rest"
			} else {
				cut.Conflicted = cut.Conflicted[:n]
			}
			return jsontool.Reply[branchPayload]{Payload: cut, Message: fmt.Sprintf("%s; %d of %d are listed, so %s", said, n, items, rest)}
		},
	}
}

// conflictsReply fits a report to the budget. Hunks go first, from the end, and then files.
func conflictsReply[Out any](report ConflictReport, said string, err error, payload func(ConflictReport) Out) jsontool.Reply[Out] {
	replyOf := func(r ConflictReport, advice string) jsontool.Reply[Out] {
		if r.Truncated && len(r.Conflicted) < r.Count && advice == "" {
			advice = fmt.Sprintf("; %d of %d files are listed, so resolve these and ask again for the rest", len(r.Conflicted), r.Count)
		}
		return jsontool.Reply[Out]{Payload: payload(r), Message: said + advice, Err: err}
	}
	reply := replyOf(report, "")
	files := len(report.Conflicted)
	reply.Items = files
	for _, c := range report.Conflicted {
		reply.Items += len(c.Hunks)
	}
	reply.Keep = func(n int) jsontool.Reply[Out] {
		cut := report.limit(n)
		cut.Conflicted, cut.Truncated = slices.Clone(cut.Conflicted), true
		room := max(n-files, 0)
		for i := range cut.Conflicted {
			c := &cut.Conflicted[i]
			c.Hunks = c.Hunks[:min(len(c.Hunks), room)]
			room -= len(c.Hunks)
		}
		switch {
		case n < files:
			return replyOf(cut, "")
		case files > 1:
			return replyOf(cut, "; some hunks are left out for size, so call git_conflicts with one path")
		case n > files:
			return replyOf(cut, "; later hunks are left out for size, so resolve those shown and ask again")
		}
		return replyOf(cut, "; the first hunk is too large to show, so take a side for it or read the file by other means")
	}
	return reply
}

func itself(r ConflictReport) ConflictReport { return r }

type parseConflictsArgs struct {
	Text   string `json:"text" jsonschema:"What git printed, whole"`
	Source Format `json:"source" jsonschema:"The form of text. Default auto"`
}

func (r *Repo) parseConflictsTool(_ context.Context, args parseConflictsArgs) jsontool.Reply[ConflictReport] {
	report, err := ParseConflicts(args.Text, args.Source)
	return conflictsReply(report.limit(r.cfg.MaxFiles), message(report.summary(), err), err, itself)
}

type conflictsArgs struct {
	Path string `json:"path" jsonschema:"One conflicted file, to see hunks that were left out for size. Default all"`
}

func (r *Repo) conflictsTool(ctx context.Context, args conflictsArgs) jsontool.Reply[ConflictReport] {
	report, err := r.Conflicts(ctx, args.Path)
	return conflictsReply(report, message(report.summary(), err), err, itself)
}

type resolvePayload struct {
	ResolveResult
	RunRequested bool `json:"run_requested"`
}

func (r *Repo) resolveTool(ctx context.Context, req ResolveRequest) jsontool.Reply[resolvePayload] {
	result, err := r.Resolve(ctx, req)
	said := planned(req.Action)
	if req.Run {
		said = result.did + "; " + result.summary()
	}
	said = message(said, err)
	if result.Saved != "" { // the message outlasts any budget
		said += "; to see a file as it was: git show " + result.Saved + ":PATH"
	}
	var cut bool
	if result.Outcome, cut = result.clip(r.cfg.MaxResultBytes); cut {
		result.Notes = append(result.Notes, "Only the end of git's output is shown.")
	}
	return conflictsReply(result.ConflictReport, said, err, func(report ConflictReport) resolvePayload {
		fitted := resolvePayload{result, req.Run}
		fitted.ConflictReport = report
		return fitted
	})
}

// changelogReply fits a changelog to the budget. Commits go first, since rendered
// holds the same, and only then is less rendered. scope follows the count in the
// message, and rest says how to get what follows the first n commits.
func changelogReply[Out any](log Changelog, opts ChangelogOptions, scope string, rest func(n int) string, payload func(Changelog) Out) jsontool.Reply[Out] {
	replyOf := func(c Changelog, more bool, advice string) jsontool.Reply[Out] {
		said := fmt.Sprintf("rendered %d of %s%s%s", c.Returned, text.Count(c.Count, "commit", "commits"), scope, advice)
		if more {
			said += "; for the rest, " + rest(c.Returned)
		}
		return jsontool.Reply[Out]{Payload: payload(c), Message: said}
	}
	reply := replyOf(log, log.Truncated, "")
	reply.Items = 2 * log.Returned
	reply.Keep = func(n int) jsontool.Reply[Out] {
		if n < log.Returned {
			cut := render(log.Commits[:n], log.Count, opts)
			cut.Commits = nil
			return replyOf(cut, true, "; the list of commits is left out for size")
		}
		cut := log
		cut.Commits, cut.Truncated = log.Commits[:n-log.Returned], true
		return replyOf(cut, log.Truncated, "; the list of commits is cut for size, but rendered is whole")
	}
	return reply
}

type formatLogArgs struct {
	Text      string   `json:"text" jsonschema:"What git log printed"`
	Delimiter string   `json:"delimiter" jsonschema:"Between the fields of a custom format. Empty detects \\x1f, \\x1e, tab or |"`
	Columns   []Column `json:"columns" jsonschema:"The fields of a custom format, in order. Empty infers them"`
	Style     Style    `json:"style" jsonschema:"Default markdown"`
	GroupBy   Grouping `json:"groupBy" jsonschema:"Default none"`
	Limit     int      `json:"limit" jsonschema:"Most commits to render. Default 0: the host's cap, usually 200"`
}

type formattedLog struct {
	Format    LogFormat `json:"format"`
	Delimiter string    `json:"delimiter"`
	Changelog
	Notes []string `json:"notes"`
}

func (r *Repo) formatLogTool(_ context.Context, args formatLogArgs) jsontool.Reply[formattedLog] {
	log, parseErr := ParseLog(args.Text, LogOptions{args.Delimiter, args.Columns})
	opts := r.changelogOptions(args.Style, args.GroupBy, args.Limit)
	changelog, err := RenderChangelog(log.Commits, opts)
	if err = cmp.Or(err, parseErr); err != nil {
		return jsontool.Reply[formattedLog]{Err: err}
	}
	return changelogReply(changelog, opts, "",
		func(n int) string { return fmt.Sprintf("send the log again from commit %d on", n+1) },
		func(c Changelog) formattedLog { return formattedLog{log.Format, log.Delimiter, c, log.Notes} })
}

// logPayload has every field of a formattedLog, so that one reader serves both tools.
type logPayload struct {
	Format    LogFormat `json:"format"`
	Delimiter string    `json:"delimiter"`
	LogResult
}

func (r *Repo) logTool(ctx context.Context, req LogRequest) jsontool.Reply[logPayload] {
	result, err := r.Log(ctx, req)
	if err != nil {
		return jsontool.Reply[logPayload]{Err: err}
	}
	var scope string
	if result.From != FromRoot {
		scope = " since " + result.From
	}
	if result.NextVersion != "" && result.Bump != BumpNone {
		scope += "; the next version is " + result.NextVersion
	}
	return changelogReply(result.Changelog, ChangelogOptions{Style: req.Style, GroupBy: cmp.Or(req.GroupBy, GroupType)}, scope,
		func(n int) string { return fmt.Sprintf("call again with skip %d", req.Skip+max(n, 1)) },
		func(c Changelog) logPayload {
			fitted := logPayload{Format: LogDelimited, LogResult: result}
			fitted.Changelog = c
			return fitted
		})
}
