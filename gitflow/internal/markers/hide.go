package markers

import (
	"slices"
	"strings"
)

// Hidden returns the hunks as they may be shown. hide gets the whole file as each side
// has it, so that it knows a secret that begins outside a hunk. It must keep the lines.
func (f *File) Hidden(hide func(string) string) []Hunk {
	hunks := slices.Clone(f.Hunks)
	if len(hunks) == 0 {
		return hunks
	}
	f.hideSide(hunks, hide, func(h *Hunk) *string { return &h.Ours })
	f.hideSide(hunks, hide, func(h *Hunk) *string { return &h.Theirs })
	if slices.ContainsFunc(hunks, func(h Hunk) bool { return h.Base != "" }) {
		f.hideSide(hunks, hide, func(h *Hunk) *string { return &h.Base })
	}
	return hunks
}

func (f *File) hideSide(hunks []Hunk, hide func(string) string, side func(*Hunk) *string) {
	var version strings.Builder
	version.Grow(len(f.text))
	starts := make([]int, len(hunks)) // of each hunk's side in version
	copied := 0
	for i := range hunks {
		version.WriteString(f.text[copied:hunks[i].block.open.start])
		starts[i] = version.Len()
		version.WriteString(*side(&hunks[i]))
		copied = hunks[i].block.close.end
	}
	version.WriteString(f.text[copied:])
	plain := version.String()
	shown := hide(plain)
	if shown == plain {
		return
	}

	lines := slices.Collect(strings.Lines(shown))
	// at returns as many of the shown lines as original has, from the line with the given index.
	at := func(index int, original string) string {
		end := min(index+countLines(original), len(lines))
		return strings.Join(lines[min(max(index, 0), end):end], "")
	}
	line, counted := 0, 0
	for i, original := range f.Hunks {
		line += strings.Count(plain[counted:starts[i]], "\n")
		counted = starts[i]
		h := &hunks[i]
		if before := at(line-countLines(original.Before), original.Before); h.Before == original.Before {
			h.Before = before
		}
		if after := at(line+countLines(*side(h)), original.After); h.After == original.After {
			h.After = after
		}
		*side(h) = at(line, *side(h))
	}
}
