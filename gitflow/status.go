package gitflow

import (
	"context"
	"slices"
	"strings"

	"github.com/toolbelt/toolbelt/gitflow/internal/content"
	"github.com/toolbelt/toolbelt/gitflow/internal/operation"
	"github.com/toolbelt/toolbelt/gitflow/internal/pathspec"
	"github.com/toolbelt/toolbelt/gitflow/internal/porcelain"
)

// A StatusRequest asks for the state of the work tree.
type StatusRequest struct {
	// Paths are files or folders, from the top of the work tree. None means all.
	Paths []string `json:"paths,omitzero" jsonschema:"Files or folders. Default all"`
}

// Status is where HEAD stands, and how the files differ from it.
type Status struct {
	Branch    string    `json:"branch,omitzero"` // empty where HEAD is detached, but for a rebase
	Head      string    `json:"head,omitzero"`   // empty before the first commit
	Upstream  string    `json:"upstream,omitzero"`
	Ahead     int       `json:"ahead,omitzero"`
	Behind    int       `json:"behind,omitzero"` // as last fetched
	Operation Operation `json:"operation,omitzero"`

	// Clean says that nothing within the paths is changed or untracked.
	Clean bool `json:"clean"`

	Modified []string `json:"modified,omitempty"`
	Added    []string `json:"added,omitempty"`
	Deleted  []string `json:"deleted,omitempty"`
	Renamed  []Rename `json:"renamed,omitempty"`

	// Untracked holds no ignored file. A path that ends in a slash is another
	// repository, or a new folder of many files, which Paths can open.
	Untracked  []string `json:"untracked,omitempty"`
	Conflicted []string `json:"conflicted,omitempty"`

	// Staged names those of the paths above that have a staged change.
	Staged []string `json:"staged,omitempty"`

	Notes []string `json:"notes,omitempty"`
}

// A Rename is a staged move of a file.
type Rename struct {
	From string `json:"from"`
	To   string `json:"to"`
}

// Status reports the branch and the uncommitted changes. It leaves the index as it is.
func (r *Repo) Status(ctx context.Context, req StatusRequest) (Status, error) {
	paths, err := pathSet(req.Paths)
	if err != nil {
		return Status{}, err
	}
	j := r.newJob(ctx)
	j.EnterWorkTree()
	untrackedFiles := "--untracked-files=all"
	if paths[pathspec.All] {
		untrackedFiles = "--untracked-files=normal"
	}
	raw := j.readStatus(paths, untrackedFiles, "--ahead-behind", "--renames", "--ignore-submodules=none")
	if paths[pathspec.All] {
		raw.Untracked = j.openSmallFolders(raw.Untracked)
	}

	status := statusOf(raw)
	record := operation.Read(j.Session)
	status.Operation = Operation(record.Kind)
	if record.Kind == operation.Rebase {
		status.Branch = record.Rebased()
	}
	if ignored := j.guardKnown(paths, statusPaths(raw)); len(ignored) > 0 {
		status.Notes = append(status.Notes, "Git ignores "+quoteSome(ignored)+".")
	}
	if j.Err != nil {
		return Status{}, j.Err
	}
	return status, nil
}

// readStatus returns the status of what lies within paths.
func (j *job) readStatus(paths pathspec.Set, options ...string) porcelain.Status {
	args := slices.Concat([]string{"status", "--porcelain=v2", "-z", "--branch"}, options, paths.Args())
	status, err := porcelain.ParseStatus(content.Read(j.Session, j.ReadCommand(args...)))
	j.Fail(err)
	status.Entries = slices.DeleteFunc(status.Entries, func(e porcelain.Entry) bool {
		return !paths.Holds(e.Path) && (e.From == "" || !paths.Holds(e.From))
	})
	status.Untracked = slices.DeleteFunc(status.Untracked, func(name string) bool { return !paths.Holds(name) })
	return status
}

// statusPaths returns every path that status names.
func statusPaths(status porcelain.Status) []string {
	paths := slices.Clone(status.Untracked)
	for _, e := range status.Entries {
		paths = append(paths, e.Path)
		if e.From != "" {
			paths = append(paths, e.From)
		}
	}
	return paths
}

// openSmallFolders puts its files in place of each new folder that has only a few.
func (j *job) openSmallFolders(untracked []string) []string {
	const few = 20
	folders := pathspec.Set{}
	for _, name := range untracked {
		if folder, ok := strings.CutSuffix(name, "/"); ok {
			folders[folder] = true
		}
	}
	if len(folders) == 0 {
		return untracked
	}
	files := content.List(j.Session, append([]string{"--others", "--exclude-standard"}, folders.Args()...)...)
	slices.Sort(files)

	var opened []string
	for _, name := range untracked {
		start, _ := slices.BinarySearch(files, name)
		end := start
		for strings.HasSuffix(name, "/") && end < len(files) && strings.HasPrefix(files[end], name) {
			end++
		}
		if start < end && end-start <= few {
			opened = append(opened, files[start:end]...)
		} else {
			opened = append(opened, name)
		}
	}
	return opened
}

// statusOf sorts the paths by how the disk differs from HEAD.
func statusOf(raw porcelain.Status) Status {
	status := Status{
		Branch:    raw.Branch,
		Head:      raw.Head,
		Upstream:  raw.Upstream,
		Ahead:     raw.Ahead,
		Behind:    raw.Behind,
		Clean:     len(raw.Entries)+len(raw.Untracked) == 0,
		Untracked: shownPaths(raw.Untracked),
	}
	if raw.UpstreamGone && raw.Head != "" {
		status.Notes = append(status.Notes, "The upstream branch is gone.")
	}
	if edited := porcelain.Filter(raw.Entries, isEditedSubmodule); len(edited) > 0 {
		status.Notes = append(status.Notes, "The changes to "+quoteSome(porcelain.Paths(edited))+
			" are inside a submodule, out of these tools' reach.")
	}
	for _, e := range raw.Entries {
		name := pathspec.Show(e.Path)
		if e.Staged() {
			status.Staged = append(status.Staged, name)
		}
		if e.From != "" {
			status.Renamed = append(status.Renamed, Rename{From: pathspec.Show(e.From), To: name})
		}
		switch {
		case e.Conflict != nil:
			status.Conflicted = append(status.Conflicted, name)
		case strings.Contains(e.Code, "D"):
			status.Deleted = append(status.Deleted, name)
		case strings.Contains(e.Code, "A"):
			status.Added = append(status.Added, name)
		case strings.ContainsAny(e.Code, "MT"):
			status.Modified = append(status.Modified, name)
		}
	}
	return status
}

func isEditedSubmodule(e porcelain.Entry) bool {
	return e.DiskMode == porcelain.ModeSubmodule && e.Code == ".M" && !e.Moved
}
