package timetrack

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"strings"

	"github.com/toolbelt/toolbelt"
	"github.com/toolbelt/toolbelt/internal/approval"
	"github.com/toolbelt/toolbelt/internal/fault"
	"github.com/toolbelt/toolbelt/internal/text"
	"github.com/toolbelt/toolbelt/timetrack/internal/phrase"
)

// Exported is what [Tracker.Export] wrote.
type Exported struct {
	Window

	// Rows leaves out the header. Hours and Amount are the sums of their columns.
	Rows   int     `json:"rows"`
	Hours  float64 `json:"hours"`
	Amount Money   `json:"amount,omitempty"`

	State
}

var errNoDir = invalid("no files can be reached, as Config.Dir is not set")

// Export writes the [Tracker.Timesheet] as CSV to a new file below [Config.Dir], whose
// name ends in ".csv". It fails with [ErrFileExists] rather than replace anything.
func (t *Tracker) Export(ctx context.Context, path string, opts ReportOptions) (Exported, error) {
	t = t.frozen()
	sheet, err := t.Timesheet(ctx, opts)
	if err == nil {
		err = t.export(ctx, path, opts, sheet)
	}
	if errors.Is(err, fs.ErrExist) {
		err = fault.New(ErrFileExists, "%s exists, and an export never overwrites; give another path", text.Quote(path))
	}
	if err != nil {
		return Exported{State: sheet.State}, err
	}
	return Exported{
		Window: sheet.Window, Rows: len(sheet.Lines), Hours: sheet.Hours, Amount: sheet.Amount, State: sheet.State,
	}, nil
}

func (t *Tracker) export(ctx context.Context, path string, opts ReportOptions, sheet Timesheet) error {
	if t.dir == "" {
		return errNoDir
	}
	if opts.Limit != 0 || opts.Offset != 0 {
		return invalid("an export is not paged; leave Limit and Offset zero")
	}
	if err := t.dir.Vacant(path); err != nil {
		return err
	}
	if !strings.EqualFold(filepath.Ext(path), ".csv") {
		return invalid("path must end in .csv; give one such as invoice.csv")
	}
	content := sheet.csv()
	if t.approve != nil {
		summary := fmt.Sprintf("Write %s (%vh) to the new file %s.",
			text.Count(sheet.Count, "row", "rows"), sheet.Hours, phrase.Quote(path))
		if err := approval.Ask(ctx, t.approve, toolbelt.Change{Tool: "timer_export", Summary: summary}); err != nil {
			return err
		}
		again, err := t.Timesheet(ctx, opts)
		if err != nil {
			return err
		}
		if !bytes.Equal(again.csv(), content) {
			return errChangedMeanwhile
		}
	}
	return t.dir.Create(path, content)
}

func (s Timesheet) csv() []byte {
	var content bytes.Buffer
	_ = s.WriteCSV(&content) // a Buffer cannot fail
	return content.Bytes()
}
