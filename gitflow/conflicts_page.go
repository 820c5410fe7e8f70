package gitflow

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/toolbelt/toolbelt/internal/text"
)

// shortenedMark ends the line that stands for the middle of a huge text.
const shortenedMark = " bytes of this hunk are left out …]"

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
		shortened = shortenIfHuge(budget, &c.Change) || shortened
		for k := range c.Hunks {
			h := &c.Hunks[k]
			h.Before, h.After = clipLines(h.Before), clipLines(h.After)
			shortened = shortenIfHuge(budget, &h.Ours, &h.Base, &h.Theirs) || shortened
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

// shortenIfHuge takes the middle out of the long ones of texts, if together they would
// fill half the budget. It reports whether it did.
func shortenIfHuge(budget int, texts ...*string) bool {
	size := 0
	for _, s := range texts {
		size += len(strconv.Quote(text.Clip(*s, budget))) // about its size in JSON
	}
	if size <= budget/2 {
		return false
	}
	keep := budget / 50 // at each end
	for _, s := range texts {
		if len(*s) <= 3*keep {
			continue
		}
		head, tail := (*s)[:keep], (*s)[len(*s)-keep:]
		if end := strings.LastIndexByte(head, '\n'); end >= 0 {
			head = head[:end]
		}
		if _, rest, _ := strings.Cut(tail, "\n"); rest != "" {
			tail = rest
		}
		*s = fmt.Sprintf("%s\n[… %d%s\n%s", head, len(*s)-len(head)-len(tail), shortenedMark, tail)
	}
	return true
}

// clipLines shortens the lines of a hunk's context, which in a minified file are huge.
func clipLines(context string) string {
	const longest = 200
	if len(context) <= longest {
		return context
	}
	lines := strings.Split(context, "\n")
	for i, line := range lines {
		lines[i] = text.Clip(line, longest)
	}
	return strings.Join(lines, "\n")
}
