package git

import (
	"context"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/toolbelt/toolbelt"
	"github.com/toolbelt/toolbelt/gitflow/internal/porcelain"
	"github.com/toolbelt/toolbelt/internal/command"
)

// lockLife is longer than git holds a lock that it has written nothing to, but for a
// checkout. It is also as long as git itself waits for one.
const lockLife = time.Second

// RunLocally runs c on this machine. If c changes something and is stopped, it removes
// the lock files that git abandoned, which would make every later change fail.
//
// On SIGTERM git removes its locks, except one that it has just created and not yet
// noted. That one is empty, dates from the moment of the stop, and never changes again.
func RunLocally(ctx context.Context, c toolbelt.Command) (toolbelt.Output, error) {
	out, err := command.Run(ctx, c)
	if c.ReadOnly || !wasStopped(err) {
		return out, err
	}
	stoppedAt := time.Now()
	suspects := map[string]fs.FileInfo{}
	for _, name := range lockFiles(context.WithoutCancel(ctx), c) {
		info, statErr := os.Lstat(name)
		if statErr != nil || !info.Mode().IsRegular() || info.Size() > 0 {
			continue
		}
		if age := stoppedAt.Sub(info.ModTime()); 0 <= age && age < lockLife {
			suspects[name] = info
		}
	}
	if len(suspects) > 0 {
		time.Sleep(lockLife)
	}
	for name, earlier := range suspects {
		now, statErr := os.Lstat(name)
		if statErr == nil && os.SameFile(earlier, now) && now.ModTime().Equal(earlier.ModTime()) {
			_ = os.Remove(name) // if it stays, git's next complaint names it
		}
	}
	return out, err
}

// lockedFolders are the folders below git's own in which our commands take locks.
var lockedFolders = []string{"refs", "reftable", "logs", "rebase-merge", "rebase-apply", "sequencer"}

// lockFiles returns the lock files of the repository in which c ran.
func lockFiles(ctx context.Context, c toolbelt.Command) []string {
	c.Argv = []string{c.Argv[0], "rev-parse", "--absolute-git-dir", "--git-common-dir"}
	c.Stdin, c.Timeout = nil, command.DefaultTimeout
	out, err := command.Run(ctx, c)
	if err != nil || out.ExitCode != 0 {
		return nil
	}
	var locks []string
	for _, gitDir := range porcelain.Split(string(out.Stdout), "\n") {
		if !filepath.IsAbs(gitDir) {
			gitDir = filepath.Join(c.Dir, gitDir)
		}
		_ = fs.WalkDir(os.DirFS(gitDir), ".", func(name string, entry fs.DirEntry, err error) error {
			top, _, _ := strings.Cut(name, "/")
			switch {
			case err != nil: // what cannot be listed cannot be removed either
			case entry.IsDir() && name != "." && !slices.Contains(lockedFolders, top):
				return fs.SkipDir
			case strings.HasSuffix(name, ".lock") || name == "packed-refs.new":
				locks = append(locks, filepath.Join(gitDir, name))
			}
			return nil
		})
	}
	return locks
}
