package timetrack

import (
	"context"

	"github.com/toolbelt/toolbelt"
	"github.com/toolbelt/toolbelt/internal/jsontool"
)

// Tools returns timer_start, timer_stop, timer_status, timer_log, timer_report, timer_list,
// timer_edit and timer_undo, all on t's ledger. With [Config.Dir] there are timer_export and
// timer_import too.
func (t *Tracker) Tools() []toolbelt.Tool {
	tools := []toolbelt.Tool{
		newTool(t, t.startTool, refusedStart, jsontool.Spec[startResult]{
			Name: "timer_start",
			Description: "Starts a timer on a task, or resumes an earlier entry's. " +
				"It will not start a second one: set autoStop to switch with no gap. " +
				"For work already done use timer_log.",
		}),
		newTool(t, t.stopTool, refusedEntry, jsontool.Spec[entryResult]{
			Name:        "timer_stop",
			Description: "Stops the running timer and returns the entry. Give at if the work ended earlier.",
		}),
		newTool(t, t.statusTool, refusedStatus, jsontool.Spec[statusResult]{
			Name:        "timer_status",
			Description: "Shows the running timer, the totals for today and all time, and the present time and zone.",
			ReadOnly:    true,
		}),
		newTool(t, t.logTool, refusedEntry, jsontool.Spec[entryResult]{
			Name: "timer_log",
			Description: "Records finished work from two of start, end and durationMin; start alone runs to now. " +
				"Give times as said: now, 9:30 PM, yesterday 14:00, monday 9:00, 20 minutes ago, or 2026-12-30 14:00. " +
				"It will not add an exact repeat.",
		}),
		newTool(t, t.reportTool, refusedReport, jsontool.Spec[reportResult]{
			Name: "timer_report",
			Description: "Sums hours by group in a period or from/to, the running timer included; rates add amounts. " +
				"For an invoice filter withoutTag billed, then add that tag with timer_edit and the same filter.",
			ReadOnly: true,
		}),
		newTool(t, t.listTool, refusedList, jsontool.Spec[listResult]{
			Name: "timer_list",
			Description: "Lists entries with their ids, newest first. " +
				"Format csv gives invoice rows, clipped, rounded and priced to add up to timer_report.",
			ReadOnly: true,
		}),
		newTool(t, t.editTool, refusedEdit, jsontool.Spec[editResult]{
			Name: "timer_edit",
			Description: "Changes or deletes one entry (id), or many (ids or where), " +
				"which only previews unless run is true. " +
				"Tagging as billed by where leaves for the next invoice an entry that runs or outlasts the window. " +
				"Fields left empty stay; timer_undo takes it back.",
			Destructive: true,
		}),
		newTool(t, t.undoTool, refusedUndo, jsontool.Spec[undoResult]{
			Name: "timer_undo",
			Description: "Takes back the last start, stop, log, edit, delete or import, whole, and says what it was. " +
				"Each call goes one further back, up to 20. There is no redo.",
			Destructive: true,
		}),
	}
	if t.dir == "" {
		return tools
	}
	return append(tools,
		newTool(t, t.exportTool, refusedExport, jsontool.Spec[exportResult]{
			Name: "timer_export",
			Description: "Writes invoice rows of finished entries to a new CSV file, " +
				"and returns their hours and amount. It never overwrites.",
		}),
		newTool(t, t.importTool, refusedImport, jsontool.Spec[importResult]{
			Name: "timer_import",
			Description: "Imports a file: timew export JSON, Watson frames, " +
				"or CSV from Toggl or Clockify (detailed) or timer_export. " +
				"It previews unless run is true, and never adds a row twice. " +
				"Rows that are not billable get the tag nonbillable.",
		}),
	)
}

var enums = []jsontool.Enum{
	jsontool.EnumOf(ErrBadRange, periods...),
	jsontool.EnumOf(ErrUnknownGroup, groupings...),
	jsontool.EnumOf(toolbelt.ErrInvalidArguments, RoundUp, RoundNearest),
	jsontool.EnumOf(toolbelt.ErrInvalidArguments, listJSON, listCSV),
	jsontool.EnumOf(toolbelt.ErrInvalidArguments, clearNote, clearTags, clearEnd),
	jsontool.EnumOf(toolbelt.ErrInvalidArguments, dateOrders...),
}

// newTool completes spec. Refused gives the payload of a call that has only the ledger's State to tell.
func newTool[In, Out any](
	t *Tracker, handle func(context.Context, In) jsontool.Reply[Out], refused func(State) Out, spec jsontool.Spec[Out],
) toolbelt.Tool {
	spec.Budget = t.budget
	spec.Enums = enums
	spec.Blank = func(ctx context.Context) Out { return refused(t.state(ctx)) }
	return jsontool.New(spec, handle)
}
