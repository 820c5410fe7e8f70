package gitflow

import (
	"slices"
	"strings"
	"unicode"

	"github.com/toolbelt/toolbelt/gitflow/internal/porcelain"
	"github.com/toolbelt/toolbelt/internal/text"
)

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
		seen := map[string]bool{}
		for _, row := range rows {
			if scores[i] += nameScore(row[i]); seen[row[i]] { // names repeat
				scores[i] += 2
			}
			seen[row[i]] = true
		}
	}
	// The subject is what reads least as a name. In a tie it follows the author.
	subject := texts[0]
	for _, i := range texts[1:] {
		if scores[i] < scores[subject] || scores[i] == scores[subject] && subject == texts[0] {
			subject = i
		}
	}
	inferred[subject] = ColumnSubject
	for _, i := range texts {
		if (i < subject || i > subject && scores[i] > 0) && !slices.ContainsFunc(rows, isEmpty(i)) && (i < width-1 || len(rows) > 1 || scores[i] > 1) {
			inferred[i] = ColumnAuthor // though one short word at the end of one row is rather the subject's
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
		fields := strings.SplitN(withoutGraph(text.Clip(row, maxName)), delimiter, maxFields)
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
	case porcelain.IsHash(field) && len(field) >= 40:
		return ColumnHash
	case (field[0] == '1' || !porcelain.IsHash(field)) && new(dateReader).read(new(Commit), field):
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
