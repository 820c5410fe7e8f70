package edit

import (
	"strings"

	"github.com/toolbelt/toolbelt/dotenv/internal/syntax"
)

// A splicer builds a text from a source, front to back, with parts cut out and put in.
type splicer struct {
	strings.Builder
	source    string
	lineBreak string
	copied    int // the source is dealt with up to this offset
}

func (s *splicer) copyTo(offset int) {
	s.WriteString(s.source[s.copied:offset])
	s.copied = offset
}

// cut copies the source up to start, and skips it from there to end.
func (s *splicer) cut(start, end int) {
	s.copyTo(start)
	s.copied = end
}

// addLine writes text on a line of its own.
func (s *splicer) addLine(text string) {
	if syntax.LastLine(strings.TrimPrefix(s.String(), syntax.BOM)) != "" {
		s.WriteString(s.lineBreak)
	}
	s.WriteString(text)
	s.WriteString(s.lineBreak)
}
