package gitflow

import (
	"cmp"
	"slices"
	"strings"

	"github.com/toolbelt/toolbelt/gitflow/internal/porcelain"
	"github.com/toolbelt/toolbelt/internal/text"
)

// A Column is one field of a delimited log.
type Column string

// The columns, with git's placeholders for them.
const (
	ColumnHash      Column = "hash"      // %H
	ColumnShortHash Column = "shortHash" // %h
	ColumnAuthor    Column = "author"    // %an
	ColumnEmail     Column = "email"     // %ae
	ColumnDate      Column = "date"      // %ad, %aI and the like
	ColumnSubject   Column = "subject"   // %s
	ColumnBody      Column = "body"      // %b
)

var columns = []Column{ColumnHash, ColumnShortHash, ColumnAuthor, ColumnEmail, ColumnDate, ColumnSubject, ColumnBody}

func checkColumns(given []Column) error {
	for i, column := range given {
		if !slices.Contains(columns, column) || slices.Contains(given[:i], column) {
			return invalid("columns must be among %s, each at most once", text.Join(columns))
		}
	}
	return nil
}

// spelledOut returns the control character that a model wrote as an escape.
func spelledOut(delimiter string) string {
	switch strings.ToLower(delimiter) {
	case `\x1f`, `\u001f`, "%x1f":
		return "\x1f"
	case `\x1e`, `\u001e`, "%x1e":
		return "\x1e"
	case `\t`, "%x09", "tab":
		return "\t"
	case `\0`, `\x00`, "%x00":
		return "\x00"
	}
	return delimiter
}

// delimiterIn returns the delimiter that line uses between fields, or "". At either
// end of the line, \x1e parts records instead.
func delimiterIn(line string) string {
	line = strings.Trim(line, "\x1e")
	for _, delimiter := range []string{"\x1f", "\x1e"} {
		if strings.Contains(line, delimiter) {
			return delimiter
		}
	}
	if i := strings.IndexAny(line, "\t|\x00"); i >= 0 { // a later one may be the subject's own
		return line[i : i+1]
	}
	return ""
}

func (p *logParser) parseDelimited(columns []Column) {
	separator := "\n"
	for _, s := range []string{"\x00", "\x1e"} {
		if !strings.Contains(p.Delimiter, s) && strings.Contains(p.rest, s) {
			separator = s
		}
	}
	if len(columns) == 0 {
		if columns = inferColumns(p.rest, separator, p.Delimiter); columns == nil {
			return
		}
		named := slices.Clone(columns)
		for i := range named {
			named[i] = cmp.Or(named[i], "(skipped)")
		}
		p.Notes = append(p.Notes, "The columns were inferred as "+text.Clip(text.Join(named), 200)+"; give columns if that is wrong.")
	}

	endsInBody := columns[len(columns)-1] == ColumnBody
	fields := make([]string, len(columns))
	line := p.line + 1
	for record := range strings.SplitAfterSeq(p.rest, separator) {
		p.rest = p.rest[len(record):]
		row := strings.TrimLeft(strings.TrimSuffix(record, separator), "\r\n")
		p.line = line + strings.Count(record[:len(record)-len(strings.TrimLeft(record, "\r\n"))], "\n")
		line += strings.Count(record, "\n")
		body := ""
		if endsInBody { // its later lines may hold the delimiter
			row, body = cutLine(row)
		}
		switch _, drawn := cutGraph(row); {
		case splitRow(fields, withoutGraph(row), p.Delimiter, columns):
			p.addRow(fields, columns, body)
		case endsInBody && separator == "\n" && len(p.Commits) > 0:
			p.message = append(p.message, row)
		case !isBlank(drawn) && row[0] != ' ': // no bare graph, and no --stat
			p.skip(row)
		}
	}
	p.end()
}

func withoutGraph(row string) string {
	if graph, rest := cutGraph(row); strings.Contains(graph, "*") && strings.HasSuffix(graph, " ") {
		return rest
	}
	return row
}

// splitRow fills fields, and reports whether row is a commit. Delimiters beyond those
// that the columns need are the subject's own.
func splitRow(fields []string, row, delimiter string, columns []Column) bool {
	subject := slices.Index(columns, ColumnSubject)
	if subject < 0 {
		subject = len(columns) - 1
	}
	var ok bool
	for i := range subject {
		if fields[i], row, ok = strings.Cut(row, delimiter); !ok {
			return false
		}
	}
	for i := len(columns) - 1; i > subject; i-- {
		at := strings.LastIndex(row, delimiter)
		if at < 0 {
			return false
		}
		row, fields[i] = row[:at], row[at+len(delimiter):]
	}
	fields[subject] = row
	for i, column := range columns {
		if fields[i] = trimField(fields[i]); (column == ColumnHash || column == ColumnShortHash) && !porcelain.IsHash(fields[i]) {
			return false
		}
	}
	return len(columns) > 1 || row != ""
}

// trimField also removes a \x1e or \x1f that ends the row.
func trimField(s string) string {
	return strings.TrimFunc(s, func(r rune) bool { return r <= ' ' })
}

func (p *logParser) addRow(fields []string, columns []Column, laterBody string) {
	c := p.begin()
	var subject, body string
	for i, field := range fields {
		switch columns[i] {
		case ColumnHash:
			c.setHash(field)
		case ColumnShortHash:
			c.ShortHash, c.Hash = field, cmp.Or(c.Hash, field)
		case ColumnAuthor:
			c.Author = field
		case ColumnEmail:
			c.Email = strings.Trim(field, "<>")
		case ColumnDate:
			p.setDate(c, field)
		case ColumnSubject:
			subject = field
		case ColumnBody:
			body = field
		}
	}
	p.message = append(appendLines(p.message, subject), "")
	p.message = appendLines(appendLines(p.message, body), laterBody)
}

// appendLines appends the lines of s, with one blank line for a run of them.
func appendLines(lines []string, s string) []string {
	for s != "" {
		var line string
		if line, s = cutLine(s); line != "" || last(lines) != "" {
			lines = append(lines, line)
		}
	}
	return lines
}
