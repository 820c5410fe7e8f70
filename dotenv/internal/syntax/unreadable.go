package syntax

import (
	"iter"
	"strings"
)

// An unreadable is what makes two statements that cannot be read the same.
type unreadable struct {
	text string

	// repeat counts the earlier ones with the same text before the "=". To a reader
	// that takes them the last wins, so their order matters.
	repeat int
}

// UnreadableNotIn returns the lines of the statements that cannot be read and
// that other lacks. Their order, indentation and line ends make no difference.
func (d *Doc) UnreadableNotIn(other *Doc) []int {
	if d.Flaws == 0 {
		return nil
	}
	theirs := map[unreadable]bool{}
	for _, statement := range other.unreadables() {
		theirs[statement] = true
	}
	var lines []int
	for line, statement := range d.unreadables() {
		if !theirs[statement] {
			lines = append(lines, line)
		}
	}
	return lines
}

func (d *Doc) unreadables() iter.Seq2[int, unreadable] {
	return func(yield func(int, unreadable) bool) {
		repeats := map[string]int{}
		s := d.Scanner()
		for s.Scan() {
			if s.Flaw == None {
				continue
			}
			text := WithLineBreak(strings.TrimSpace(s.Text()), "\n")
			name, _, _ := strings.Cut(text, "=")
			if !yield(s.Line, unreadable{text: text, repeat: repeats[name]}) {
				return
			}
			repeats[name]++
		}
	}
}
