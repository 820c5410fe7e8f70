package timetrack

import (
	"context"
	"fmt"

	"github.com/toolbelt/toolbelt/internal/isotime"
	"github.com/toolbelt/toolbelt/internal/jsontool"
	"github.com/toolbelt/toolbelt/internal/text"
)

type exportArgs struct {
	Path string `json:"path" jsonschema:"Ends in .csv; relative to the user's folder"`
	billingArgs
}

type exportResult struct {
	*exportFigures // nil in a refusal
	wireTrouble
}

type exportFigures struct {
	Rows   int     `json:"rows"`
	Hours  float64 `json:"hours"`
	Amount Money   `json:"amount,omitzero"`
}

func refusedExport(state State) exportResult {
	return exportResult{wireTrouble: state.trouble()}
}

func (t *Tracker) exportTool(ctx context.Context, in exportArgs) jsontool.Reply[exportResult] {
	args := t.arguments(in.zoneArg)
	opts := args.billing(in.billingArgs)
	if args.err != nil {
		return refusal(exportResult{}, args.err)
	}
	exported, err := args.tracker.Export(ctx, in.Path, opts)
	if err != nil {
		return refusal(refusedExport(exported.State), err)
	}
	figures := &exportFigures{Rows: exported.Rows, Hours: exported.Hours, Amount: exported.Amount}
	return answer(exportResult{figures, exported.trouble()}, exported.State, "wrote "+text.Quote(in.Path))
}

type importArgs struct {
	Path      string    `json:"path" jsonschema:"Relative to the user's folder"`
	Timezone  string    `json:"timezone,omitzero" jsonschema:"IANA zone of the file's times; default the user's"`
	DateOrder DateOrder `json:"dateOrder,omitzero" jsonschema:"For dates like 03/04/2026; auto never guesses"`
	Project   string    `json:"project,omitzero" jsonschema:"For entries with none"`
	Run       bool      `json:"run,omitzero" jsonschema:"Add the entries"`
}

type importResult struct {
	*importFigures              // nil in a refusal
	Projects       []string     `json:"projects,omitempty"`
	Skipped        []SkippedRow `json:"skipped,omitempty"`
	wireTrouble
	Truncated bool `json:"truncated,omitzero"`
}

type importFigures struct {
	Format  Format  `json:"format"`
	Preview bool    `json:"preview,omitzero"`
	Added   int     `json:"added"`
	Repeats int     `json:"repeats"`
	Hours   float64 `json:"hours"`
	From    string  `json:"from,omitzero"`
	To      string  `json:"to,omitzero"`
	Saved   *bool   `json:"saved,omitzero"` // not in a preview
}

func refusedImport(state State) importResult {
	return importResult{wireTrouble: state.trouble()}
}

func (t *Tracker) importTool(ctx context.Context, in importArgs) jsontool.Reply[importResult] {
	args := t.arguments(zoneArg{Timezone: in.Timezone})
	if args.err != nil {
		return refusal(importResult{}, args.err)
	}
	opts := ImportOptions{DateOrder: in.DateOrder, Project: in.Project, Run: in.Run}
	imported, err := args.tracker.Import(ctx, in.Path, opts)
	if err != nil {
		return refusal(refusedImport(imported.State), err)
	}
	reply := imported.reply()
	reply = jsontool.CutList(reply, "skipped rows", "", func(r *importResult) *[]SkippedRow { return &r.Skipped })
	return jsontool.CutList(reply, "projects", "", func(r *importResult) *[]string { return &r.Projects })
}

func (i Imported) reply() jsontool.Reply[importResult] {
	const mostListed = 100 // more would only repeat themselves
	figures := &importFigures{
		Format: i.Format, Preview: i.Preview, Added: i.Added, Repeats: i.Repeats, Hours: i.Total.Hours(),
	}
	if i.Added > 0 {
		figures.From, figures.To = isotime.Format(i.From), isotime.Format(i.To)
	}
	result := importResult{
		importFigures: figures,
		Projects:      i.Projects[:min(len(i.Projects), mostListed)],
		Skipped:       i.Skipped[:min(len(i.Skipped), mostListed)],
		wireTrouble:   i.trouble(),
	}
	result.Truncated = len(result.Projects) < len(i.Projects) || len(result.Skipped) < len(i.Skipped)

	entries := text.Count(i.Added, "entry", "entries")
	if len(i.Projects) > mostListed {
		entries += fmt.Sprintf(" in %d projects", len(i.Projects))
	}
	if len(i.Skipped) > 0 {
		entries += ", skipping " + text.Count(len(i.Skipped), "row", "rows")
	}
	if i.Preview && i.Added == 0 {
		return answer(result, i.State, "would add "+entries)
	}
	if i.Preview {
		return answer(result, i.State, "would add "+entries+"; call again with run true")
	}
	figures.Saved = &i.Saved
	return receipt(result, i.State, "added "+entries)
}
