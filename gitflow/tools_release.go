package gitflow

import (
	"cmp"
	"context"
	"fmt"

	"github.com/toolbelt/toolbelt"
	"github.com/toolbelt/toolbelt/internal/jsontool"
	"github.com/toolbelt/toolbelt/internal/text"
)

// releaseTools returns git_log_format and git_log.
func (r *Repo) releaseTools() []toolbelt.Tool {
	const code = toolbelt.ErrInvalidArguments
	budget := r.cfg.MaxResultBytes
	changelogEnums := []jsontool.Enum{jsontool.EnumOf(code, styles...), jsontool.EnumOf(code, groupings...), jsontool.EnumOf(code, columns...)}
	return []toolbelt.Tool{
		jsontool.New(jsontool.Spec[formattedLog]{
			Name: "git_log_format",
			Description: "Turns pasted git log output (default, oneline or delimited) into commits and a changelog, with Conventional Commits types and breaking changes. " +
				"Use it on output you already have; git_log reads the repository itself. It runs nothing.",
			ReadOnly: true, Enums: changelogEnums, Budget: budget,
		}, r.formatLogTool),
		jsontool.New(jsontool.Spec[logPayload]{
			Name: "git_log",
			Description: "Writes release notes for a range of the repository's commits, by default those since the last version tag, and works out the next semantic version. " +
				"Use it to prepare a release or to see what changed. It leaves out merge commits, and neither tags nor changes anything.",
			ReadOnly: true, Enums: changelogEnums, Budget: budget,
		}, r.logTool),
	}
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
