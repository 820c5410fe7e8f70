package pasted

import (
	"cmp"
	"strings"

	"github.com/toolbelt/toolbelt/gitflow/internal/markers"
)

var (
	unmergedHeaders = []string{"diff --cc ", "diff --combined ", "* Unmerged path "}

	patchHeaders = []string{
		"index ", "mode ", "old mode ", "new mode ", "new file mode ", "deleted file mode ", "similarity index ",
		"dissimilarity index ", "rename from ", "copy from ", "Binary files ", "Submodule ",
	}
)

func startsPatch(s string) bool {
	return strings.HasPrefix(s, "diff --git ") || hasAnyPrefix(s, unmergedHeaders...)
}

// A patchedFile is the file whose part of a patch is being read.
type patchedFile struct {
	path  string
	added string         // how a line starts that no parent has
	open  markers.Marker // the one that began the current block
}

// parsePatch takes a file for conflicted if git shows it as unmerged, or if an
// ordinary diff adds a whole conflict block to it.
func (p *statusParser) parsePatch() {
	var file patchedFile
	for line := range p.records() {
		switch line[0] {
		case ' ', '-', '@', '\\', '+':
			if file.path == "" {
				p.skip(line)
			} else if line[0] == '+' && strings.HasPrefix(line, file.added) {
				p.parseAddedLine(&file, line[len(file.added):])
			}
			continue
		}
		if path, ok := cutAnyPrefix(line, unmergedHeaders...); ok {
			file = patchedFile{path: unquotePath(path), added: "++"}
			p.add(file.path, 0)
		} else if path, ok := patchTarget(line); ok {
			file = patchedFile{path: path, added: "+"}
		} else if !hasAnyPrefix(line, patchHeaders...) {
			p.skip(line)
		}
	}
}

func (p *statusParser) parseAddedLine(file *patchedFile, line string) {
	marker := markers.ParseMarker(line, markers.DefaultSize)
	switch {
	case marker.Char == '<' && file.open.Size == 0:
		file.open = marker
	case marker.Char == '>' && marker.Size == file.open.Size:
		p.add(file.path, 0).Blocks++
		p.OursLabel = cmp.Or(p.OursLabel, file.open.Label)
		p.TheirsLabel = cmp.Or(p.TheirsLabel, marker.Label)
		file.open = markers.Marker{}
	}
}

// patchTarget returns the path that a header of an ordinary diff names. For a rename
// the first header is ambiguous, and a later one tells.
func patchTarget(line string) (path string, ok bool) {
	if path, ok := cutAnyPrefix(line, "rename to ", "copy to "); ok {
		return unquotePath(path), true
	}
	pair, ok := strings.CutPrefix(line, "diff --git ")
	if !ok || pair == "" {
		return "", false
	}
	before := unquotePath(pair[:len(pair)/2])
	after := unquotePath(pair[len(pair)/2+1:])
	if before != after && len(after) > 2 && after[1] == '/' { // b/, or w/ with diff.mnemonicPrefix
		return after[2:], true
	}
	return after, true
}
