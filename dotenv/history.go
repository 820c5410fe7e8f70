package dotenv

import (
	"context"
	"crypto/sha256"
	"errors"
	"path"
	"slices"
	"sync"

	"github.com/toolbelt/toolbelt/internal/atomicfile"
)

const (
	maxUndos        = 20       // for one file
	maxHistoryBytes = 64 << 20 // for all files
	revisionCost    = 512      // what a revision takes besides its data
)

// A revision is one change of a file, with what is needed to take it back.
type revision struct {
	number int64  // later changes have higher ones
	name   string // the file that holds the bytes, or for a relink, the link
	before File

	// relink means that the change pointed a link elsewhere, at afterLink. Any other
	// left bytes whose hash is afterSum.
	relink    bool
	afterLink string
	afterSum  [sha256.Size]byte
}

// A history remembers a Workspace's changes, oldest first. It lives in memory
// only: a copy on disk would be one more file of secrets to leak.
type history struct {
	mu         sync.Mutex
	lastNumber int64
	revisions  []revision
}

// nextNumber is called under a file's lock, so that numbers follow the writes.
func (h *history) nextNumber() int64 {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.lastNumber++
	return h.lastNumber
}

// add remembers r, and forgets the oldest revisions that are past the limits.
func (h *history) add(r revision) {
	h.mu.Lock()
	defer h.mu.Unlock()
	at := len(h.revisions)
	for at > 0 && h.revisions[at-1].number > r.number {
		at--
	}
	h.revisions = slices.Insert(h.revisions, at, r)

	sameFile, size := 0, 0
	for i, old := range slices.Backward(h.revisions) {
		if old.name == r.name {
			sameFile++
		}
		size += revisionCost + len(old.before.Data)
		switch {
		case sameFile > maxUndos:
			h.revisions = slices.Delete(h.revisions, i, i+1)
			return
		case size > maxHistoryBytes:
			h.revisions = slices.Delete(h.revisions, 0, i+1)
			return
		}
	}
}

// last returns the latest revision of file, be it of its bytes or of its link.
func (h *history) last(file envFile) (r revision, ok bool) {
	h.mu.Lock()
	defer h.mu.Unlock()
	for _, r := range slices.Backward(h.revisions) {
		if r.name == file.name || r.name == file.realName() {
			return r, true
		}
	}
	return revision{}, false
}

func (h *history) remove(r revision) {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.revisions = slices.DeleteFunc(h.revisions, func(other revision) bool { return other.number == r.number })
}

// errNothingToWrite ends an update with success, and with no write.
var errNothingToWrite = errors.New("nothing to write")

// update is the Executor's Update, on a parsed file and remembered for an undo.
func (w *Workspace) update(ctx context.Context, name string, change func(envFile) ([]byte, error)) error {
	var r revision
	err := w.files.Update(ctx, name, func(found File) ([]byte, error) {
		file, err := w.parseFile(name, found)
		if err != nil {
			return nil, err
		}
		data, err := change(file)
		if err != nil {
			return nil, err
		}
		found.Data = slices.Clone(found.Data) // an Executor may use its memory again
		r = revision{
			number:   w.history.nextNumber(),
			name:     file.realName(),
			before:   found,
			afterSum: sha256.Sum256(data),
		}
		return notNil(data), nil
	})
	if errors.Is(err, errNothingToWrite) {
		return nil
	}
	if wasWritten(err) {
		w.history.add(r)
	}
	return err
}

// relink is the Executor's Relink, remembered for an undo.
func (w *Workspace) relink(ctx context.Context, link, target envFile) error {
	err := w.files.Relink(ctx, link.name, path.Base(target.name))
	if !wasWritten(err) {
		return err
	}
	// Only the Executor knows what the link's target is called in the end.
	after, loadErr := w.files.Load(context.WithoutCancel(ctx), link.name)
	if loadErr == nil {
		w.history.add(revision{
			number:    w.history.nextNumber(),
			name:      link.name,
			before:    File{Link: link.Link},
			relink:    true,
			afterLink: after.Link,
		})
	}
	return err
}

func wasWritten(err error) bool { return err == nil || errors.Is(err, atomicfile.ErrNotDurable) }

// notNil returns data in a form that an Executor cannot take for a removal.
func notNil(data []byte) []byte {
	if data == nil {
		return []byte{}
	}
	return data
}
