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
		jsontool.New(jsontool.Spec[BranchResult]{
			Name: "git_branch_plan",
			Description: "Plans one git branch action as a validated command, and runs it if run is true. " +
				"Use it to list, create, switch, merge, rebase, delete or publish branches. " +
				"It never deletes or rewrites a protected branch or loses an uncommitted or ignored file, even with force.",
			ReadOnly: readOnly, Destructive: !readOnly, OpenWorld: !readOnly,
			Enums: []jsontool.Enum{jsontool.EnumOf(code, actions...)}, Budget: budget, Blank: jsontool.Always(BranchResult{Outcome: notRun}),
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
		jsontool.New(jsontool.Spec[ResolveResult]{
			Name: "git_resolve",
			Description: "Settles conflict hunks with one side or with new text, stages a file edited by other means, or continues or aborts the operation in progress. " +
				"Use it after git_conflicts; a file with no hunk left is staged, and a binary or deleted file takes the side whole. " +
				"It edits only conflicted files, saves whatever it discards, and never rewrites a protected branch.",
			ReadOnly: readOnly, Destructive: !readOnly,
			Enums: []jsontool.Enum{jsontool.EnumOf(code, resolutions...)}, Budget: budget, Blank: jsontool.Always(ResolveResult{Outcome: notRun}),
		}, r.resolveTool),
		jsontool.New(jsontool.Spec[LogResult]{
			Name: "git_log",
			Description: "Writes release notes for a range of the repository's commits, by default those since the last version tag, and works out the next semantic version. " +
				"Use it to prepare a release or to see what changed. It leaves out merge commits, and neither tags nor changes anything.",
			ReadOnly: true, Enums: changelogEnums, Budget: budget,
		}, r.logTool),
	}
}

// message returns what a reply says first: the failure, or else the summary.
func message(summary string, err error) string {
	if err != nil {
		return strings.TrimSuffix(err.Error(), ".") + "."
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

const outputCut = " Only the end of git's output is shown."

func (r *Repo) branchTool(ctx context.Context, req BranchRequest) jsontool.Reply[BranchResult] {
	result, err := r.Branch(ctx, req)
	said := message(result.summary(), err)
	if clipped, cut := result.clip(r.cfg.MaxResultBytes); cut {
		result.Outcome, result.Truncated, said = clipped, true, said+outputCut
	}
	items := len(result.Branches) + len(result.Conflicted) // one of them is empty
	return jsontool.Reply[BranchResult]{
		Payload: result, Message: said, Err: err, Items: items,
		Keep: func(n int) jsontool.Reply[BranchResult] {
			cut, rest := result, "git_conflicts has the rest"
			if cut.Truncated = true; len(cut.Branches) > 0 {
				cut.Branches, rest = cut.Branches[:n], "give a glob in branch for the rest"
			} else {
				cut.Conflicted = cut.Conflicted[:n]
			}
			return jsontool.Reply[BranchResult]{Payload: cut, Message: fmt.Sprintf("%s %d of %d are listed; %s.", said, n, items, rest)}
		},
	}
}

// conflictsReply fits a report to the budget. Hunks go first, from the end, and then files.
func conflictsReply[Out any](report ConflictReport, said string, err error, payload func(ConflictReport) Out) jsontool.Reply[Out] {
	replyOf := func(r ConflictReport, advice string) jsontool.Reply[Out] {
		if r.Truncated && len(r.Conflicted) < r.Count && advice == "" {
			advice = fmt.Sprintf(" %d of %d files are listed; resolve these and ask again for the rest.", len(r.Conflicted), r.Count)
		}
		return jsontool.Reply[Out]{Payload: payload(r), Message: message(said, err) + advice, Err: err}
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
		if n < files {
			return replyOf(cut, "")
		}
		return replyOf(cut, " Some hunks are left out for size; call git_conflicts with one path, or resolve those shown and ask again.")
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
	return conflictsReply(report.limit(r.cfg.MaxFiles), report.summary(), err, itself)
}

type conflictsArgs struct {
	Path string `json:"path" jsonschema:"One conflicted file, to see hunks that were left out for size. Default all"`
}

func (r *Repo) conflictsTool(ctx context.Context, args conflictsArgs) jsontool.Reply[ConflictReport] {
	report, err := r.Conflicts(ctx, args.Path)
	return conflictsReply(report, report.summary(), err, itself)
}

func (r *Repo) resolveTool(ctx context.Context, req ResolveRequest) jsontool.Reply[ResolveResult] {
	result, err := r.Resolve(ctx, req)
	said := "Planned; nothing ran. Call again with run true to carry it out."
	if req.Run {
		said = "Done. " + result.summary()
	}
	if result.Saved != "" { // the message outlasts any budget
		said += " The files as they were: git show " + result.Saved + ":PATH"
	}
	var cut bool
	if result.Outcome, cut = result.clip(r.cfg.MaxResultBytes); cut {
		result.Notes = append(result.Notes, strings.TrimSpace(outputCut))
	}
	return conflictsReply(result.ConflictReport, said, err, func(report ConflictReport) ResolveResult {
		fitted := result
		fitted.ConflictReport = report
		return fitted
	})
}

// changelogReply fits a changelog to the budget. Commits go first, since rendered
// holds the same, and only then is less rendered. rest says how to get what follows
// the first n commits.
func changelogReply[Out any](log Changelog, opts ChangelogOptions, rest func(n int) string, payload func(Changelog) Out) jsontool.Reply[Out] {
	replyOf := func(c Changelog, more bool, advice string) jsontool.Reply[Out] {
		said := fmt.Sprintf("Rendered %d of %s.%s", c.Returned, text.Count(c.Count, "commit", "commits"), advice)
		if more {
			said += " For the rest, " + rest(c.Returned) + "."
		}
		return jsontool.Reply[Out]{Payload: payload(c), Message: said}
	}
	reply := replyOf(log, log.Truncated, "")
	reply.Items = 2 * log.Returned
	reply.Keep = func(n int) jsontool.Reply[Out] {
		if n < log.Returned {
			cut := render(log.Commits[:n], log.Count, opts)
			cut.Commits = nil
			return replyOf(cut, true, " The list of commits is left out for size.")
		}
		cut := log
		cut.Commits, cut.Truncated = log.Commits[:n-log.Returned], true
		return replyOf(cut, log.Truncated, " The list of commits is cut for size, but rendered is whole.")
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
	return changelogReply(changelog, opts,
		func(n int) string { return fmt.Sprintf("send the log again from commit %d on", n+1) },
		func(c Changelog) formattedLog { return formattedLog{log.Format, log.Delimiter, c, log.Notes} })
}

func (r *Repo) logTool(ctx context.Context, req LogRequest) jsontool.Reply[LogResult] {
	result, err := r.Log(ctx, req)
	if err != nil {
		return jsontool.Reply[LogResult]{Err: err}
	}
	return changelogReply(result.Changelog, ChangelogOptions{Style: req.Style, GroupBy: cmp.Or(req.GroupBy, GroupType)},
		func(n int) string { return fmt.Sprintf("call again with skip %d", req.Skip+max(n, 1)) },
		func(c Changelog) LogResult {
			fitted := result
			fitted.Changelog = c
			return fitted
		})
}
