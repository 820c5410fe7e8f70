package gitflow

import (
	"slices"
	"sort"
	"strings"

	"github.com/toolbelt/toolbelt/gitflow/internal/porcelain"
)

const defaultMarkerSize = 7

// parseMarker reads a conflict marker of at least minSize characters. kind is its
// character, or 0 where line is no marker.
func parseMarker(line string, minSize int) (kind byte, size int, label string) {
	if line == "" || line[0] != '<' && line[0] != '|' && line[0] != '=' && line[0] != '>' {
		return 0, 0, ""
	}
	rest := strings.TrimLeft(line, line[:1])
	size, rest = len(line)-len(rest), strings.TrimRight(rest, "\r\n")
	if size < minSize || rest != "" && (rest[0] != ' ' || line[0] == '=') {
		return 0, 0, ""
	}
	return line[0], size, strings.TrimSpace(rest)
}

// A block is a conflict in a file, as the indexes of its marker lines.
type block struct {
	open, close int
	base        int   // 0 where the block shows no base
	dividers    []int // more than one where a side holds a line of = too, and nothing tells which is git's
}

// findBlocks returns the outermost whole blocks. The markers of a block are all of
// one size, which is how git sets a nested conflict apart.
func findBlocks(lines []string, minSize int) (blocks []block) {
	begun := map[int][]block{} // by size
	for i, line := range lines {
		kind, size, _ := parseMarker(line, minSize)
		if kind == '<' {
			begun[size] = append(begun[size], block{open: i})
		}
		if kind == 0 || len(begun[size]) == 0 {
			continue
		}
		switch b := &begun[size][len(begun[size])-1]; {
		case kind == '|' && b.base == 0:
			b.base = i
		case kind == '=':
			b.dividers = append(b.dividers, i)
		case kind == '>' && len(b.dividers) > 0:
			b.close = i
			if first := sort.SearchInts(b.dividers, b.base); first < len(b.dividers) {
				b.dividers = b.dividers[first:]
			} else {
				b.base = 0 // a line of theirs
			}
			for len(blocks) > 0 && blocks[len(blocks)-1].close > b.open {
				blocks = blocks[:len(blocks)-1]
			}
			blocks, begun[size] = append(blocks, *b), begun[size][:len(begun[size])-1]
		}
	}
	return blocks
}

func (b block) text(lines []string) string { return strings.Join(lines[b.open:b.close+1], "") }

func (b block) hunk(lines []string) Hunk { return b.dividedAt(b.dividers[0], lines) }

func (b block) dividedAt(divider int, lines []string) Hunk {
	between := func(from, to int) string { return strings.Join(lines[from+1:to], "") }
	h := Hunk{StartLine: b.open + 1, EndLine: b.close + 1, Theirs: between(divider, b.close)}
	if b.base > 0 {
		h.Ours, h.Base = between(b.open, b.base), between(b.base, divider)
	} else {
		h.Ours = between(b.open, divider)
	}
	return h
}

// versions holds a file's base, ours and theirs by stage, each with LF line ends.
type versions struct {
	text    [4]string
	minSize int             // of a marker
	own     map[string]bool // the blocks and markers that a side has itself, as a manual on merging does
}

// newVersions takes the size at which git writes the file's markers.
func newVersions(text [4]string, markerSize int) versions {
	v := versions{minSize: min(markerSize, defaultMarkerSize), own: map[string]bool{}}
	// For a renamed file git puts a conflict into a side itself, with markers one longer.
	isOwn := func(line string) bool {
		kind, size, _ := parseMarker(line, v.minSize)
		return kind != 0 && size != markerSize+1
	}
	for stage, content := range text {
		v.text[stage] = withLF(content)
		if stage < porcelain.StageOurs {
			continue
		}
		lines := slices.Collect(strings.Lines(v.ended(stage)))
		for _, b := range findBlocks(lines, v.minSize) {
			v.own[b.text(lines)] = isOwn(lines[b.open])
		}
		for _, line := range lines {
			if isOwn(line) {
				v.own[line] = true
			}
		}
	}
	return v
}

// ended returns a version as a block shows it, with a line feed at the end.
func (v versions) ended(stage int) string {
	if strings.HasSuffix(v.text[stage], "\n") {
		return v.text[stage]
	}
	return v.text[stage] + "\n"
}

func withLF(s string) string { return strings.ReplaceAll(s, "\r\n", "\n") }

// conflicts returns the blocks that the merge wrote.
func (v versions) conflicts(lines []string) []block {
	blocks := slices.DeleteFunc(findBlocks(lines, v.minSize), func(b block) bool { return v.own[withLF(b.text(lines))] })
	for i, b := range blocks {
		if len(b.dividers) > 1 {
			blocks[i].dividers = v.trueDividers(b, lines)
		}
	}
	return blocks
}

// trueDividers tells git's ======= from a Markdown underline: what stands before it
// must be in one version, and what stands after it in the other.
func (v versions) trueDividers(b block, lines []string) []int {
	at := func(i int) Hunk { return b.dividedAt(b.dividers[i], lines) }
	base, ours, theirs := v.ended(porcelain.StageBase), v.ended(porcelain.StageOurs), v.ended(porcelain.StageTheirs)
	from := sort.Search(len(b.dividers), func(i int) bool { return strings.Contains(theirs, withLF(at(i).Theirs)) })
	to := sort.Search(len(b.dividers), func(i int) bool {
		h := at(i)
		return !strings.Contains(ours, withLF(h.Ours)) || !strings.Contains(base, withLF(h.Base))
	})
	if from >= to { // edited by hand
		return b.dividers
	}
	return b.dividers[from:to]
}

// markerLine returns the number of a line that begins or ends a conflict, whole or
// half removed, or 0.
func (v versions) markerLine(lines []string) int {
	if blocks := v.conflicts(lines); len(blocks) > 0 {
		return blocks[0].open + 1
	}
	return 1 + slices.IndexFunc(lines, func(line string) bool {
		kind, _, label := parseMarker(strings.TrimPrefix(line, "\ufeff"), v.minSize)
		return kind != 0 && label != "" && !v.own[withLF(line)]
	})
}
