package porcelain

import "strings"

// The stages of a conflict in the index.
const (
	StageBase   = 1
	StageOurs   = 2
	StageTheirs = 3
)

// An IndexEntry is one stage of one path in the index.
type IndexEntry struct {
	Object
	Stage int // 0 where the path is not conflicted
	Path  string
}

// ParseIndex reads git ls-files -z with --stage, --unmerged or --resolve-undo.
func ParseIndex(output string) ([]IndexEntry, error) {
	var entries []IndexEntry
	input := records{output}
	for input.more() {
		record, ended := input.next() // mode id stage TAB path
		var fields [2]string
		rest, _ := cutFields(record, fields[:])
		stage, path, _ := strings.Cut(rest, "\t")
		if !ended || path == "" || len(stage) != 1 || stage < "0" || stage > "3" {
			return nil, unexpected("git ls-files", record)
		}
		object := Object{Mode(fields[0]), fields[1]}
		entries = append(entries, IndexEntry{Object: object, Stage: int(stage[0] - '0'), Path: path})
	}
	return entries, nil
}
