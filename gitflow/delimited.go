package gitflow

import (
	"cmp"
	"slices"
	"strings"
	"unicode"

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

	p.reserve(strings.Count(p.rest, separator))
	endsInBody := columns[len(columns)-1] == ColumnBody
	fields := make([]string, len(columns))
	line := p.line + 1
	for record := range strings.SplitAfterSeq(p.rest, separator) {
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
	if graph, rest := cutGraph(row); strings.Contains(graph, "* ") {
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
		if fields[i] = trimField(fields[i]); (column == ColumnHash || column == ColumnShortHash) && !isHash(fields[i]) {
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

func appendLines(lines []string, s string) []string {
	for s != "" {
		var line string
		line, s = cutLine(s)
		lines = append(lines, line)
	}
	return lines
}

// inferColumns names the fields of the first rows by their content, with "" for one
// to pass over. It returns nil where the rows do not look like commits.
func inferColumns(log, separator, delimiter string) []Column {
	rows, hasBody := sampleRows(log, separator, delimiter)
	if len(rows) == 0 {
		return nil
	}
	// The shortest row has no delimiter in its subject.
	width := len(slices.MinFunc(rows, func(a, b []string) int { return len(a) - len(b) }))
	rows = slices.DeleteFunc(rows, func(row []string) bool { return len(row) > width })
	inferred := make([]Column, width)
	var texts []int
	for i := range inferred {
		kind := kindOf(rows[0][i])
		if kind == "" || slices.ContainsFunc(rows, func(row []string) bool { return kindOf(row[i]) != kind && row[i] != "" }) {
			texts = append(texts, i)
		} else if !slices.Contains(inferred, kind) {
			inferred[i] = kind
		}
	}
	if len(texts) == 0 {
		return inferred
	}
	isEmpty := func(i int) func([]string) bool { return func(row []string) bool { return row[i] == "" } }
	if end := width - 1; len(texts) > 1 && texts[len(texts)-1] == end && (hasBody || slices.ContainsFunc(rows, isEmpty(end))) {
		inferred[end], texts = ColumnBody, texts[:len(texts)-1]
	}
	scores := make([]int, width)
	for _, i := range texts {
		for _, row := range rows {
			scores[i] += nameScore(row[i])
		}
	}
	subject := texts[0]
	for _, i := range texts[1:] {
		if scores[i] < scores[subject] || scores[i] == scores[subject] && subject == texts[0] {
			subject = i
		}
	}
	inferred[subject] = ColumnSubject
	for _, i := range texts {
		if i != subject && (i < subject || scores[i] > 0) && !slices.ContainsFunc(rows, isEmpty(i)) {
			if i > subject && i == width-1 && delimiter == "|" && scores[i] < 2*len(rows) && len(rows) == 1 {
				break // one row cannot tell a short name from the end of a subject
			}
			inferred[i] = ColumnAuthor
			break
		}
	}
	// What follows the subject unnamed is a body, or with a common delimiter more of the subject.
	if rest := inferred[subject+1:]; len(rest) > 0 && texts[len(texts)-1] == width-1 && !slices.ContainsFunc(rest, func(c Column) bool { return c != "" }) {
		if inferred = inferred[:subject+1]; separator != "\n" || delimiter == "\x1f" || delimiter == "\x1e" {
			inferred = append(inferred, ColumnBody)
		}
	}
	return inferred
}

// sampleRows returns the fields of the first rows that hold an id, a date or an
// address, and whether lines of a body follow any of them.
func sampleRows(log, separator, delimiter string) (rows [][]string, hasBody bool) {
	const maxRows, maxFields = 50, 20
	for record := range strings.SplitSeq(log, separator) {
		row, more := cutLine(strings.TrimLeft(record, "\r\n"))
		fields := strings.SplitN(withoutGraph(row), delimiter, maxFields)
		// Among bare delimiters, one with spaces round it is the subject's own.
		for i := len(fields) - 1; i > 1 && !strings.HasSuffix(fields[0], " "); i-- {
			if strings.HasSuffix(fields[i-1], " ") && strings.HasPrefix(fields[i], " ") {
				fields = slices.Replace(fields, i-1, i+1, fields[i-1]+delimiter+fields[i])
			}
		}
		for i := range fields {
			fields[i] = trimField(fields[i])
		}
		if len(fields) > 1 && slices.ContainsFunc(fields, func(f string) bool { return kindOf(f) != "" }) && (rows == nil || kindOf(fields[0]) == kindOf(rows[0][0])) {
			rows, hasBody = append(rows, fields), hasBody || !isBlank(more)
		}
		if len(rows) == maxRows {
			break
		}
	}
	return rows, hasBody
}

// kindOf returns the column that field must belong to, or "" for free text.
func kindOf(field string) Column {
	switch {
	case field == "" || len(field) > 320:
		return ""
	case isHash(field) && len(field) >= 40:
		return ColumnHash
	case (field[0] == '1' || !isHash(field)) && new(dateReader).read(new(Commit), field):
		return ColumnDate
	case looksLikeHash(field):
		return ColumnShortHash
	case strings.Index(field, "@") > 0 && !strings.Contains(field, " "):
		return ColumnEmail
	}
	return ""
}

// nameScore is high for what reads as a person's name, and low for a subject.
func nameScore(field string) int {
	words := strings.Fields(text.Clip(field, 200))
	capital := func(word string) bool { return !unicode.IsLower([]rune(word)[0]) }
	switch typ, _, _, _ := parseConventional(field); {
	case typ != "":
		return -10
	case len(words) == 0 || field[0] == '(': // %d
		return 3
	case len(words) >= 2 && len(words) <= 4 && capital(words[0]) && capital(last(words)):
		return 2
	case len(words) <= 2:
		return 1
	}
	return -1
}
