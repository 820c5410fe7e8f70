package gitflow

import (
	"slices"

	"github.com/toolbelt/toolbelt/gitflow/internal/conflict"
)

// conflictPages cuts a report to sizes from nothing to the whole. After the first hunk,
// a first page gains the names of all the files, and only then more hunks.
type conflictPages struct {
	report ConflictReport
	offset int
	items  int // hunks, and files with none
	names  int // files that are listed before their hunks are
}

func newConflictPages(report ConflictReport, offset, budget int) conflictPages {
	p := conflictPages{report: report, offset: offset}
	p.report.Conflicted = slices.Clone(report.Conflicted)
	shortened := false
	for i := range p.report.Conflicted {
		c := &p.report.Conflicted[i]
		c.Hunks = slices.Clone(c.Hunks)
		p.items += max(len(c.Hunks), 1)
		shortened = conflict.ShortenIfHuge(budget, &c.Change) || shortened
		for k := range c.Hunks {
			h := &c.Hunks[k]
			h.Before, h.After = conflict.ClipLines(h.Before), conflict.ClipLines(h.After)
			shortened = conflict.ShortenIfHuge(budget, &h.Ours, &h.Base, &h.Theirs) || shortened
		}
	}
	if shortened {
		p.report.Notes = append(slices.Clip(report.Notes),
			"A huge hunk is shortened. Taking a side for it still takes all of that side.")
	}
	if offset == 0 {
		p.names = max(len(report.Conflicted)-1, 0)
	}
	return p
}

// size returns the n for which page(n) is the whole report.
func (p conflictPages) size() int { return p.items + p.names }

func (p conflictPages) page(n int) ConflictReport {
	r := p.report
	if n == p.size() {
		return r
	}
	items := max(n-p.names, min(n, 1))
	named := min(n, p.names+1)
	r.Truncated = true
	r.Next = p.offset + max(items, 1) // even where not one fits, paging goes on

	var files []Conflict
	for i, c := range r.Conflicted {
		if items <= 0 && i >= named {
			break
		}
		if items <= 0 {
			c.Change = ""
		}
		count := max(len(c.Hunks), 1)
		c.Hunks = c.Hunks[:min(len(c.Hunks), max(items, 0))]
		items -= count
		files = append(files, c)
	}
	r.list(files)
	return r
}
