package gitflow

import (
	"context"
	"fmt"
	"slices"

	"github.com/toolbelt/toolbelt"
	"github.com/toolbelt/toolbelt/internal/jsontool"
)

// conflictTools returns git_conflicts_parse, git_conflicts and git_resolve.
func (r *Repo) conflictTools() []toolbelt.Tool {
	const code = toolbelt.ErrInvalidArguments
	budget, readOnly := r.cfg.MaxResultBytes, r.cfg.ReadOnly
	return []toolbelt.Tool{
		jsontool.New(jsontool.Spec[ConflictReport]{
			Name: "git_conflicts_parse",
			Description: "Lists the conflicted files in pasted output of git status, ls-files -u or diff, with hints and the next commands. " +
				"Use it on output you already have; git_conflicts reads the repository itself. " +
				"It runs nothing, and never reports text it does not recognise as clean.",
			ReadOnly: true, Enums: []jsontool.Enum{jsontool.EnumOf(code, formats...)}, Budget: budget,
		}, r.parseConflictsTool),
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
