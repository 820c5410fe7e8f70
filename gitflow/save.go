package gitflow

import (
	"fmt"
	"slices"
	"strings"

	"github.com/toolbelt/toolbelt"
)

// savedRef names the latest saved content, and its reflog keeps the earlier from
// garbage collection.
const savedRef = "refs/gitflow/saved"

// save writes a commit that holds entries byte for byte as they are on disk. Its
// parent holds their staged versions. It returns "" where there is nothing to save.
func (j *job) save(entries []entry) (commit string) {
	var staged, onDisk strings.Builder
	var files []entry
	for _, e := range entries {
		if index := e.stages[0]; e.staged() && index.mode != modeAbsent {
			fmt.Fprintf(&staged, "M %s %s %s\n", index.mode, index.id, quotePath(e.path))
		}
		switch {
		case e.code[1] == '.':
		case isRegular(e.diskMode):
			files = append(files, e)
		case e.diskMode == modeSymlink:
			if target := j.linkTarget(e.path); target != "" {
				fmt.Fprintf(&onDisk, "M %s inline %s\ndata %d\n%s\n", modeSymlink, quotePath(e.path), len(target), target)
			}
		}
	}
	ids := j.hashFiles(j.change("hash-object", "-w", "--no-filters", "--stdin-paths"), pathsOf(files))
	for _, e := range files {
		fmt.Fprintf(&onDisk, "M %s %s %s\n", e.diskMode, ids[e.path], quotePath(e.path))
	}
	if staged.Len()+onDisk.Len() == 0 {
		return ""
	}
	// Through a symbolic ref, the save itself would overwrite a branch.
	if j.lookUp("symbolic-ref", "--quiet", savedRef) != "" {
		j.refuse(ErrWouldLoseWork, "%s is a symbolic ref, so nothing can be saved there; have it deleted first", savedRef)
	}
	const header = "commit " + savedRef + "\nmark :%d\ncommitter gitflow <> now\ndata <<END\n%s\nEND\n%s\n"
	script := fmt.Sprintf(header+header+"get-mark :2\ndone\n", 1, "Staged content", &staged, 2, "Uncommitted content", &onDisk)
	c := j.change("-c", "core.logAllRefUpdates=always", "fast-import", "--quiet", "--force", "--done", "--date-format=now")
	return strings.TrimSpace(j.output(withInput(c, script)))
}

// hashFiles returns the id that c, a hash-object --stdin-paths, gives each path.
func (j *job) hashFiles(c toolbelt.Command, paths []string) map[string]string {
	if len(paths) == 0 {
		return nil
	}
	var input strings.Builder
	for _, name := range paths {
		input.WriteString(quotePath(name) + "\n")
	}
	ids := map[string]string{}
	for i, id := range split(j.output(withInput(c, input.String())), "\n") {
		if i < len(paths) {
			ids[paths[i]] = id
		}
	}
	return ids
}

// linkTarget returns where a symbolic link points, which hash-object would follow.
func (j *job) linkTarget(name string) string {
	emptyTree := j.lookUp("hash-object", "-t", "tree", "--stdin")
	_, added, _ := strings.Cut(j.overPaths(j.git("diff-index", "--patch", "--text", emptyTree), []string{name}), " @@\n+")
	added = strings.TrimSuffix(added, "\n"+noNewline)
	return strings.ReplaceAll(added, "\n+", "\n")
}

const noNewline = "\\ No newline at end of file\n"

// quotePath writes a path in the C quoting that git reads in patches and on stdin.
func quotePath(name string) string {
	quoted := []byte{'"'}
	for _, c := range []byte(name) {
		if c < ' ' || c > '~' || slices.Contains([]byte(`"\`), c) {
			quoted = fmt.Appendf(quoted, `\%03o`, c)
		} else {
			quoted = append(quoted, c)
		}
	}
	return string(append(quoted, '"'))
}
