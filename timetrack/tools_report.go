package timetrack

import (
	"cmp"
	"context"
	"fmt"

	"github.com/toolbelt/toolbelt/internal/jsontool"
	"github.com/toolbelt/toolbelt/internal/text"
)

type reportArgs struct {
	GroupBy Grouping `json:"groupBy,omitzero" jsonschema:"Default project"`
	ThenBy  Grouping `json:"thenBy,omitzero" jsonschema:"Splits each group"`
	billingArgs
}

type reportResult struct {
	*reportFigures         // nil in a refusal
	Groups         []Group `json:"groups"`
	wireState
	Truncated bool `json:"truncated"`
}

type reportFigures struct {
	wireWindow
	GroupBy      Grouping `json:"groupBy"`
	Total        Millis   `json:"totalMs"`
	Hours        float64  `json:"hours"`
	Entries      int      `json:"entries"`
	Rounded      *Millis  `json:"roundedMs,omitzero"` // there whenever it was asked for, if only as 0
	RoundedHours float64  `json:"roundedHours,omitzero"`
	Amount       Money    `json:"amount,omitzero"`
	Running      Millis   `json:"runningMs"`
	Overlap      Millis   `json:"overlapMs"`
}

func refusedReport(state State) reportResult {
	return reportResult{wireState: state.wire()}
}

func (t *Tracker) reportTool(ctx context.Context, in reportArgs) jsontool.Reply[reportResult] {
	args := t.arguments(in.zoneArg)
	opts := args.billing(in.billingArgs)
	opts.GroupBy, opts.ThenBy = in.GroupBy, in.ThenBy
	if args.err != nil {
		return refusal(refusedReport(args.tracker.state(ctx)), args.err)
	}
	report, err := args.tracker.Report(ctx, opts)
	if err != nil {
		return refusal(refusedReport(report.State), err)
	}
	figures := &reportFigures{
		wireWindow: report.Window.wire(), GroupBy: report.GroupBy,
		Total: report.Total, Hours: report.Hours, Entries: report.Entries, RoundedHours: report.RoundedHours,
		Amount: report.Amount, Running: report.Running, Overlap: report.Overlap,
	}
	message := fmt.Sprintf("%v in %s", report.Total, text.Count(report.Entries, "entry", "entries"))
	if opts.Round > 0 {
		figures.Rounded = &report.Rounded
		message += fmt.Sprintf(", or %v rounded", report.Rounded)
	}
	result := reportResult{reportFigures: figures, Groups: report.Groups, wireState: report.State.wire()}
	return jsontool.CutList(answer(result, report.State, message), "groups", "narrow the window or filter for the rest",
		func(result *reportResult) *[]Group { return &result.Groups })
}

type listFormat string

const (
	listJSON listFormat = "json"
	listCSV  listFormat = "csv"
)

type listArgs struct {
	Format listFormat `json:"format,omitzero" jsonschema:"Default json"`
	Limit  int        `json:"limit,omitzero" jsonschema:"Default 50; for csv, all"`
	Offset int        `json:"offset,omitzero" jsonschema:"Entries to skip"`
	billingArgs
}

type listResult struct {
	*listPage // nil in a refusal
	wireState
}

type listPage struct {
	wireWindow
	Count     int          `json:"count"`
	Returned  int          `json:"returned"`
	Truncated bool         `json:"truncated"`
	Amount    Money        `json:"amount,omitzero"`
	Items     []*wireEntry `json:"items,omitzero"`
	Text      string       `json:"text,omitzero"`
}

func refusedList(state State) listResult {
	return listResult{wireState: state.wire()}
}

func (t *Tracker) listTool(ctx context.Context, in listArgs) jsontool.Reply[listResult] {
	const defaultLimit, shortestRow = 50, 60
	args := t.arguments(in.zoneArg)
	opts := args.billing(in.billingArgs)
	opts.Offset = in.Offset
	if args.err != nil {
		return refusal(refusedList(args.tracker.state(ctx)), args.err)
	}
	mostThatFit := t.budget / shortestRow
	if in.Format == listCSV {
		opts.Limit = min(cmp.Or(in.Limit, mostThatFit), mostThatFit)
		return args.tracker.listRows(ctx, opts)
	}
	opts.Limit = min(cmp.Or(in.Limit, defaultLimit), mostThatFit)
	return args.tracker.listItems(ctx, opts)
}

func (t *Tracker) listItems(ctx context.Context, opts ReportOptions) jsontool.Reply[listResult] {
	list, err := t.List(ctx, opts)
	if err != nil {
		return refusal(refusedList(list.State), err)
	}
	items := make([]*wireEntry, len(list.Entries))
	for i := range items {
		items[i] = list.Entries[i].wire()
	}
	return jsontool.Fit(len(items), func(n int) jsontool.Reply[listResult] {
		page := listPage{wireWindow: list.Window.wire(), Count: list.Count, Amount: list.Amount}
		page.Returned = n
		page.Items = items[:n]
		return page.reply(opts.Offset, list.State)
	})
}

func (t *Tracker) listRows(ctx context.Context, opts ReportOptions) jsontool.Reply[listResult] {
	sheet, err := t.Timesheet(ctx, opts)
	if err != nil {
		return refusal(refusedList(sheet.State), err)
	}
	return jsontool.Fit(len(sheet.Lines), func(n int) jsontool.Reply[listResult] {
		shown := Timesheet{Amount: sheet.Amount, Lines: sheet.Lines[:n]}
		page := listPage{wireWindow: sheet.Window.wire(), Count: sheet.Count, Amount: sheet.Amount}
		page.Returned = n
		page.Text = string(shown.csv())
		return page.reply(opts.Offset, sheet.State)
	})
}

func (page listPage) reply(offset int, state State) jsontool.Reply[listResult] {
	next := offset + page.Returned
	page.Truncated = next < page.Count
	message := fmt.Sprintf("%d of %s", page.Returned, text.Count(page.Count, "entry", "entries"))
	switch {
	case page.Truncated && page.Returned == 0:
		message += fmt.Sprintf("; the next one alone is over the result size limit, and offset %d skips it", next+1)
	case page.Truncated:
		message += fmt.Sprintf("; call again with offset %d for the rest", next)
	}
	return answer(listResult{&page, state.wire()}, state, message)
}
