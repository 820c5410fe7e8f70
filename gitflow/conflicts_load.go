package gitflow

import (
	"cmp"
	"fmt"
	"maps"
	"strings"

	"github.com/toolbelt/toolbelt/gitflow/internal/content"
	"github.com/toolbelt/toolbelt/gitflow/internal/markers"
	"github.com/toolbelt/toolbelt/gitflow/internal/porcelain"
)

// A conflictFile is a file with what it holds.
type conflictFile struct {
	porcelain.Entry
	content.Attributes
	*markers.File

	text     string        // as on disk; empty where it holds no marker and was not needed
	versions markers.Sides // as in the index
}

// loadToShow reads the files that hold markers. Each entry must have its Conflict.
func (j *job) loadToShow(entries []porcelain.Entry) []conflictFile {
	attributes := content.AttributesOf(j.Session, regularPaths(entries))
	texts := content.Files(j.Session, regularPaths(entries), markerPattern(attributes))
	marked := porcelain.Filter(entries, func(e porcelain.Entry) bool { return texts[e.Path] != "" })
	return parseConflictFiles(entries, attributes, texts, j.blobsOf(marked))
}

// loadForChange also reads the files for which needsWhole is true, and the versions of all.
func (j *job) loadForChange(entries []porcelain.Entry, needsWhole func(path string) bool) []conflictFile {
	attributes := content.AttributesOf(j.Session, regularPaths(entries))
	var whole, ifMarked []string
	for _, path := range regularPaths(entries) {
		if attributes[path].WideOnDisk || needsWhole(path) {
			whole = append(whole, path)
		} else {
			ifMarked = append(ifMarked, path)
		}
	}
	texts := content.Files(j.Session, ifMarked, markerPattern(attributes))
	maps.Copy(texts, content.Files(j.Session, whole, ""))
	return parseConflictFiles(entries, attributes, texts, j.blobsOf(entries))
}

func regularPaths(entries []porcelain.Entry) []string {
	return porcelain.Paths(porcelain.Filter(entries, func(e porcelain.Entry) bool { return e.DiskMode.IsRegular() }))
}

// blobsOf returns the content of the versions of entries, by id.
func (j *job) blobsOf(entries []porcelain.Entry) map[string]string {
	var ids []string
	for _, e := range entries {
		for _, version := range []porcelain.Object{e.Conflict.Ours, e.Conflict.Base, e.Conflict.Theirs} {
			if version.Mode.IsRegular() {
				ids = append(ids, version.ID)
			}
		}
	}
	return content.Blobs(j.Session, ids)
}

func parseConflictFiles(
	entries []porcelain.Entry, attributes map[string]content.Attributes, texts, blobs map[string]string,
) []conflictFile {
	files := make([]conflictFile, len(entries))
	for i, e := range entries {
		ours, base, theirs := e.Conflict.Ours.ID, e.Conflict.Base.ID, e.Conflict.Theirs.ID
		f := conflictFile{
			Entry:      e,
			Attributes: attributes[e.Path],
			text:       texts[e.Path],
			versions:   markers.Sides{Ours: blobs[ours], Base: blobs[base], Theirs: blobs[theirs]},
		}
		// With the versions in its origin, an id does not outlive the step of a rebase.
		f.File = markers.Parse(f.text, f.versions, markerSize(f.Attributes), e.Path+ours+theirs)
		files[i] = f
	}
	return files
}

func markerSize(attributes content.Attributes) int {
	return cmp.Or(attributes.MarkerSize, markers.DefaultSize)
}

// markerPattern returns an extended regular expression that any of the files matches if it holds markers.
func markerPattern(attributes map[string]content.Attributes) string {
	smallest := markers.DefaultSize
	for _, a := range attributes {
		smallest = min(smallest, markerSize(a))
	}
	return fmt.Sprintf("<{%d}|>{%d}", smallest, smallest)
}

// markerLine returns the number of a line on disk that begins or ends a conflict, or 0.
func (f conflictFile) markerLine() int {
	if f.WideOnDisk { // without its zero bytes, ASCII in UTF-16 or UTF-32 is plain ASCII
		narrow := strings.ReplaceAll(f.text, "\x00", "")
		return markers.Parse(narrow, f.versions, markerSize(f.Attributes), "").MarkerLine()
	}
	return f.MarkerLine()
}
