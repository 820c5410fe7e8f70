package timetrack

import (
	"encoding/csv"
	"io"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode"
)

// A Timesheet is a page of lines for an invoice, oldest first.
type Timesheet struct {
	Window

	// Count is the number of lines on all pages.
	Count int
	Lines []Line
	State
}

// A Line is the part of a finished entry that is in the window.
type Line struct {
	// Entry's Start, End and Duration are clipped to the window, and not rounded.
	Entry

	// Hours is the time to bill, rounded up as asked and given to four decimals.
	// What the decimals leave over is carried to the next line, so the lines add up
	// to the report's hours: three of 20 minutes are 0.3333, 0.3334 and 0.3333.
	Hours float64
}

// Timesheet returns lines that add up to the [Ledger.Report] for the same options.
// An entry across the window's edge is clipped, so that two invoices do not both
// bill it. The open entry is left out, with a warning.
func (l *Ledger) Timesheet(now time.Time, opts ReportOptions) (Timesheet, error) {
	sheet := Timesheet{State: l.stateAt(now)}
	s, err := l.choose(now, opts, &sheet.State)
	if err != nil {
		return sheet, err
	}
	rows := slices.DeleteFunc(s.rows, func(r *row) bool {
		start, end := s.clip(r)
		if r.end == running {
			sheet.warnf("%s is still running, so its %v in the window is left out; stop it to bill it", r.id, Millis(end-start))
		}
		return r.end == running || end <= start
	})
	ahead, page := opts.page(rows)
	sheet.Window, sheet.Count, sheet.Lines = s.Window, len(rows), make([]Line, len(page))

	var billed Millis
	for _, r := range ahead {
		start, end := s.clip(r)
		billed += s.rounded(end - start)
	}
	for i, r := range page {
		part, before := *r, billed
		part.start, part.end = s.clip(r)
		billed += s.rounded(part.end - part.start)
		sheet.Lines[i] = Line{*part.entry(now), float64(billed.hourUnits()-before.hourUnits()) / unitsPerHour}
	}
	return sheet, nil
}

// WriteCSV writes the lines under the header row
//
//	id,date,start,end,hours,project,task,tags,note
//
// An apostrophe goes ahead of text that a spreadsheet would run as a formula.
func (s Timesheet) WriteCSV(w io.Writer) error {
	out := csv.NewWriter(w)
	err := out.Write([]string{"id", "date", "start", "end", "hours", "project", "task", "tags", "note"})
	for _, line := range s.Lines {
		if err != nil {
			return err
		}
		err = out.Write([]string{
			inert(line.ID), line.Start.Format(time.DateOnly), iso(line.Start), iso(line.End),
			strconv.FormatFloat(line.Hours, 'f', -1, 64),
			inert(line.Project), inert(line.Task), inert(strings.Join(line.Tags, ", ")), inert(line.Note),
		})
	}
	out.Flush()
	return out.Error()
}

// inert puts an apostrophe ahead of each formula sign that could start a cell. A
// spreadsheet may also split at semicolons, tabs or line breaks, and skip spaces and
// quotes. The dash of a list in a note stays as it is.
func inert(s string) string {
	var b strings.Builder
	copied, cellStart, lineStart := 0, true, false
	for i, c := range s {
		if cellStart && strings.ContainsRune("=+-@＝＋－＠", c) && (!lineStart || !strings.HasPrefix(s[i:], "- ")) {
			b.WriteString(s[copied:i])
			b.WriteByte('\'')
			copied = i
		}
		lineStart = (c == '\n' || c == '\r') && (lineStart || !cellStart) || lineStart && c == ' '
		cellStart = c == ';' || c == '\t' || lineStart || cellStart && (c == '"' || unicode.IsSpace(c) || !unicode.IsGraphic(c))
	}
	return b.String() + s[copied:]
}
