package timetrack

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

// Tools returns timer_start, timer_stop, timer_status, timer_log, timer_report,
// timer_list and timer_edit, all on t's ledger.
func (t *Tracker) Tools() []toolbelt.Tool {
	period := jsontool.EnumOf(ErrBadRange, periods...)
	return []toolbelt.Tool{
		jsontool.New(jsontool.Spec[startResult]{
			Name: "timer_start", Budget: t.budget, Blank: blank[startResult](t),
			Description: "Starts a timer on a task. Use it when work begins, and timer_log for work that is already done. " +
				"It will not start a second timer: set autoStop to switch tasks with no gap.",
		}, t.startTool),
		jsontool.New(jsontool.Spec[entryResult]{
			Name: "timer_stop", Budget: t.budget, Blank: blank[entryResult](t),
			Description: "Stops the running timer and returns the finished entry. Use it when work ends, with at if that was earlier. " +
				"It will not change a finished entry: timer_edit does.",
		}, t.stopTool),
		jsontool.New(jsontool.Spec[statusResult]{
			Name: "timer_status", Budget: t.budget, Blank: blank[statusResult](t), ReadOnly: true,
			Description: "Shows the running timer, the totals for today and for all time, and the present time. " +
				"Use it to see what is being timed, or to learn today's date. It changes nothing.",
		}, t.statusTool),
		jsontool.New(jsontool.Spec[entryResult]{
			Name: "timer_log", Budget: t.budget, Blank: blank[entryResult](t),
			Description: "Records work that is already done, and warns if it overlaps other entries. Use it when no timer ran. " +
				"It leaves a running timer alone, and will not add an exact repeat. " +
				"Times are ISO 8601 or epoch milliseconds, at most 24 hours ahead.",
		}, t.logTool),
		jsontool.New(jsontool.Spec[reportResult]{
			Name: "timer_report", Budget: t.budget, Blank: blank[reportResult](t), ReadOnly: true,
			Enums: []jsontool.Enum{period, jsontool.EnumOf(ErrUnknownGroup, groupings...)},
			Description: "Sums tracked time by group, clipped to a window and with the running timer included. " +
				"Use it for totals rather than adding up entries. It changes nothing, and never rounds stored times.",
		}, t.reportTool),
		jsontool.New(jsontool.Spec[listResult]{
			Name: "timer_list", Budget: t.budget, Blank: blank[listResult](t), ReadOnly: true,
			Enums: []jsontool.Enum{period, jsontool.EnumOf(toolbelt.ErrInvalidArguments, formatJSON, formatCSV)},
			Description: "Lists whole entries that touch a window, newest first. Use it to find an id, or with format csv for an invoice: " +
				"finished entries, oldest first, clipped and rounded to add up to timer_report. It changes nothing.",
		}, t.listTool),
		jsontool.New(jsontool.Spec[editResult]{
			Name: "timer_edit", Budget: t.budget, Blank: blank[editResult](t), Destructive: true,
			Enums: []jsontool.Enum{jsontool.EnumOf(toolbelt.ErrInvalidArguments, clearNote, clearTags)},
			Description: "Changes or deletes one entry, and returns it as it was so that this can be undone. Use it to correct a mistake. " +
				"It will not touch a field that is left empty: name it in clear to empty it.",
		}, t.editTool),
	}
}

type zoneArg struct {
	Timezone string `json:"timezone,omitzero" jsonschema:"IANA zone such as Europe/Berlin, for days and times with no offset. Default: the configured one"`
}

type startArgs struct {
	Task     string   `json:"task" jsonschema:"What the work is, up to 1000 bytes"`
	Project  string   `json:"project,omitzero" jsonschema:"Default: the configured project"`
	Tags     []string `json:"tags,omitzero" jsonschema:"Up to 50, of 100 bytes each"`
	AutoStop bool     `json:"autoStop,omitzero" jsonschema:"Stop a running timer at the same instant. Default false"`
	At       string   `json:"at,omitzero" jsonschema:"When it began, ISO 8601 or epoch ms. Default now"`
	zoneArg
}

type startResult struct {
	Entry   *wireEntry `json:"entry"`
	Stopped *wireEntry `json:"stopped"`
	State
}

func (t *Tracker) startTool(ctx context.Context, in startArgs) jsontool.Reply[startResult] {
	call := t.call(in.Timezone)
	c, err := run(ctx, call, call.Start, StartRequest{
		Task: in.Task, Project: in.Project, Tags: in.Tags, AutoStop: in.AutoStop, At: call.time(ErrInvalidStart, "at", in.At),
	})
	return changeReply(startResult{c.Entry.wire(), c.Stopped.wire(), c.State}, c, err, func() string {
		if c.Stopped != nil {
			return "stopped " + c.Stopped.summary() + " and started " + c.Entry.summary()
		}
		return "started " + c.Entry.summary()
	})
}

// summary names an entry in a message.
func (e *Entry) summary() string {
	length := "running"
	if !e.End.IsZero() {
		length = Millis(e.Duration.Milliseconds()).String()
	}
	return fmt.Sprintf("%s %s (%s)", e.ID, text.Quote(e.Task), length)
}

type stopArgs struct {
	ID   string `json:"id,omitzero" jsonschema:"Stop only if this entry is the running one. Default: whichever runs"`
	Note string `json:"note,omitzero" jsonschema:"What was done, up to 8000 bytes"`
	At   string `json:"at,omitzero" jsonschema:"When it ended, ISO 8601 or epoch ms. Default now"`
	zoneArg
}

type entryResult struct {
	Entry *wireEntry `json:"entry"`
	State
}

func (t *Tracker) stopTool(ctx context.Context, in stopArgs) jsontool.Reply[entryResult] {
	call := t.call(in.Timezone)
	c, err := run(ctx, call, call.Stop, StopRequest{ID: in.ID, Note: in.Note, At: call.time(ErrInvalidEnd, "at", in.At)})
	return changeReply(entryResult{c.Entry.wire(), c.State}, c, err, func() string { return "stopped " + c.Entry.summary() })
}

type statusResult struct {
	Open    *wireEntry `json:"entry"`
	Present *string    `json:"now"`
	Status
}

func (t *Tracker) statusTool(ctx context.Context, in zoneArg) jsontool.Reply[statusResult] {
	call := t.call(in.Timezone)
	s, err := run(ctx, call, func(ctx context.Context, _ zoneArg) (Status, error) { return call.Status(ctx) }, in)
	return reply(statusResult{s.Entry.wire(), isoOrNull(s.Now), s}, s.State, err, func() string {
		if s.Running {
			return fmt.Sprintf("%s %s has run for %v; %v today", s.Entry.ID, text.Quote(s.Entry.Task), s.Elapsed, s.Today)
		}
		return fmt.Sprintf("no timer is running; %v today", s.Today)
	})
}

type logArgs struct {
	Task        string   `json:"task" jsonschema:"What the work was, up to 1000 bytes"`
	Start       string   `json:"start" jsonschema:"When it began, such as 2026-03-02 09:30"`
	End         string   `json:"end,omitzero" jsonschema:"When it ended. Default now"`
	DurationMin float64  `json:"durationMin,omitzero" jsonschema:"Length in minutes; overrides end unless 0"`
	Project     string   `json:"project,omitzero" jsonschema:"Default: the configured project"`
	Tags        []string `json:"tags,omitzero" jsonschema:"Up to 50, of 100 bytes each"`
	Note        string   `json:"note,omitzero" jsonschema:"Up to 8000 bytes"`
	zoneArg
}

func (t *Tracker) logTool(ctx context.Context, in logArgs) jsontool.Reply[entryResult] {
	call := t.call(in.Timezone)
	req := LogRequest{
		Task: in.Task, Project: in.Project, Tags: in.Tags, Note: in.Note,
		Start: call.time(ErrInvalidStart, "start", in.Start), Duration: minutes(in.DurationMin),
	}
	if req.Duration == 0 {
		req.End = call.time(ErrInvalidEnd, "end", in.End)
	}
	c, err := run(ctx, call, call.Log, req)
	return changeReply(entryResult{c.Entry.wire(), c.State}, c, err, func() string {
		if c.Repeat {
			return "already logged as " + c.Entry.summary()
		}
		return "logged " + c.Entry.summary()
	})
}

type windowArgs struct {
	From     string `json:"from,omitzero" jsonschema:"Window start, ISO 8601 or epoch ms. Default open"`
	To       string `json:"to,omitzero" jsonschema:"Window end, exclusive, but a date alone includes that day. Default open"`
	Period   Period `json:"period,omitzero" jsonschema:"In place of from and to; weeks start on Monday. Default none"`
	Project  string `json:"project,omitzero" jsonschema:"Only this exact project"`
	Tag      string `json:"tag,omitzero" jsonschema:"Only this exact tag"`
	Task     string `json:"task,omitzero" jsonschema:"Only this exact task"`
	RoundMin int    `json:"roundMin,omitzero" jsonschema:"For billing, round each entry up to this many minutes, 0 to 1440. Default 0"`
	zoneArg
}

func (in windowArgs) options(call *call) ReportOptions {
	return ReportOptions{
		From: call.time(ErrBadRange, "from", in.From), To: call.time(ErrBadRange, "to", in.To), Period: in.Period,
		Project: in.Project, Tag: in.Tag, Task: in.Task, Round: minutes(float64(in.RoundMin)),
	}
}

type reportArgs struct {
	GroupBy Grouping `json:"groupBy,omitzero" jsonschema:"Default project"`
	windowArgs
}

type reportResult struct {
	wireWindow
	RoundedTotal *Millis `json:"roundedMs,omitzero"` // hides the Report's, so that a sum of 0 is written
	Report
	Truncated bool `json:"truncated"`
}

func (t *Tracker) reportTool(ctx context.Context, in reportArgs) jsontool.Reply[reportResult] {
	call := t.call(in.Timezone)
	opts := in.options(call)
	opts.GroupBy = in.GroupBy
	report, err := run(ctx, call, call.Report, opts)

	keep := func(n int) jsontool.Reply[reportResult] {
		out := reportResult{wireWindow: report.wire(), Report: report, Truncated: n < len(report.Groups)}
		out.Groups = report.Groups[:n]
		message := fmt.Sprintf("%v in %s", report.Total, text.Count(report.Entries, "entry", "entries"))
		if in.RoundMin > 0 {
			out.RoundedTotal = &report.Rounded
			message += fmt.Sprintf(", or %v rounded", report.Rounded)
		}
		if out.Truncated {
			message += fmt.Sprintf("; only %d of %d groups fit, so narrow the window or filter for the rest", n, len(report.Groups))
		}
		return reply(out, report.State, err, func() string { return message })
	}
	return budgeted(len(report.Groups), keep)
}

// budgeted returns the reply with all n items, which can fall back on fewer.
func budgeted[Out any](n int, keep func(int) jsontool.Reply[Out]) jsontool.Reply[Out] {
	r := keep(n)
	r.Items, r.Keep = n, keep
	return r
}

type listFormat string

const (
	formatJSON listFormat = "json"
	formatCSV  listFormat = "csv"
)

type listArgs struct {
	Format listFormat `json:"format,omitzero" jsonschema:"Default json, which is never rounded"`
	Limit  int        `json:"limit,omitzero" jsonschema:"Default 50; for csv, all"`
	Offset int        `json:"offset,omitzero" jsonschema:"Entries to skip. Default 0"`
	windowArgs
}

type listResult struct {
	wireWindow
	Count     int          `json:"count"`
	Returned  int          `json:"returned"`
	Truncated bool         `json:"truncated"`
	Items     []*wireEntry `json:"items,omitzero"`
	Text      string       `json:"text,omitzero"`
	State
}

func (t *Tracker) listTool(ctx context.Context, in listArgs) jsontool.Reply[listResult] {
	const defaultLimit, shortestRow = 50, 60
	call, most := t.call(in.Timezone), t.budget/shortestRow // no more than that can fit
	opts := in.options(call)
	opts.Offset = in.Offset

	if in.Format == formatCSV {
		opts.Limit = min(cmp.Or(in.Limit, most), most)
		sheet, err := run(ctx, call, call.Timesheet, opts)
		return budgeted(len(sheet.Lines), func(n int) jsontool.Reply[listResult] {
			var csv strings.Builder
			_ = Timesheet{Lines: sheet.Lines[:n]}.WriteCSV(&csv) // a Builder cannot fail
			return pageReply(listResult{wireWindow: sheet.wire(), Count: sheet.Count, Returned: n, Text: csv.String(), State: sheet.State}, in.Offset, err)
		})
	}
	opts.Limit = min(cmp.Or(in.Limit, defaultLimit), most)
	list, err := run(ctx, call, call.List, opts)
	items := make([]*wireEntry, len(list.Entries))
	for i := range items {
		items[i] = list.Entries[i].wire()
	}
	return budgeted(len(items), func(n int) jsontool.Reply[listResult] {
		return pageReply(listResult{wireWindow: list.wire(), Count: list.Count, Returned: n, Items: items[:n], State: list.State}, in.Offset, err)
	})
}

func pageReply(page listResult, offset int, err error) jsontool.Reply[listResult] {
	next := offset + page.Returned
	page.Truncated = err == nil && next < page.Count
	return reply(page, page.State, err, func() string {
		message := fmt.Sprintf("%d of %s", page.Returned, text.Count(page.Count, "entry", "entries"))
		switch {
		case page.Truncated && page.Returned == 0:
			message += fmt.Sprintf("; the next one alone is over the result size limit, and offset %d skips it", next+1)
		case page.Truncated:
			message += fmt.Sprintf("; call again with offset %d for the rest", next)
		}
		return message
	})
}

type clearable string

const (
	clearNote clearable = "note"
	clearTags clearable = "tags"
)

type editArgs struct {
	ID      string      `json:"id" jsonschema:"The entry, such as t3"`
	Task    string      `json:"task,omitzero" jsonschema:"New task"`
	Project string      `json:"project,omitzero" jsonschema:"New project"`
	Tags    []string    `json:"tags,omitzero" jsonschema:"Replaces all tags"`
	Note    string      `json:"note,omitzero" jsonschema:"Replaces the note"`
	Start   string      `json:"start,omitzero" jsonschema:"New start, ISO 8601 or epoch ms"`
	End     string      `json:"end,omitzero" jsonschema:"New end; stops a running entry"`
	Clear   []clearable `json:"clear,omitzero" jsonschema:"Fields to empty"`
	Delete  bool        `json:"delete,omitzero" jsonschema:"Remove the entry, or cancel it if it runs; goes with no other change. Default false"`
	zoneArg
}

type editResult struct {
	Entry    *wireEntry `json:"entry"`
	Previous *wireEntry `json:"previous"`
	State
}

func (t *Tracker) editTool(ctx context.Context, in editArgs) jsontool.Reply[editResult] {
	call := t.call(in.Timezone)
	c, err := run(ctx, call, call.Edit, EditRequest{
		ID: in.ID, Task: in.Task, Project: in.Project, Tags: in.Tags, Note: in.Note,
		Start: call.time(ErrInvalidStart, "start", in.Start), End: call.time(ErrInvalidEnd, "end", in.End),
		ClearNote: slices.Contains(in.Clear, clearNote), ClearTags: slices.Contains(in.Clear, clearTags), Delete: in.Delete,
	})
	return changeReply(editResult{c.Entry.wire(), c.Previous.wire(), c.State}, c, err, func() string {
		if c.Entry == nil {
			return "deleted " + c.Previous.summary()
		}
		return "edited " + c.Entry.summary()
	})
}
