// Package history remembers what files held before they were changed, so that a change
// can be taken back. It lives in memory only: a copy on disk would be one more file of
// secrets to leak. It is pure.
package history

import (
	"crypto/sha256"
	"slices"
	"sync"
)

// MaxPerFile is the most revisions that are remembered for one file.
const MaxPerFile = 20

const (
	maxBytes     = 64 << 20 // for all files
	revisionCost = 512      // what a revision takes besides its data
)

// A Revision is one change of a file: of its bytes, or of where it leads as a link.
type Revision struct {
	Number int64  // from [Log.NextNumber]
	Name   string // the file that holds the bytes, or else the link

	// For a change of bytes.
	Existed bool
	OldData []byte
	NewSum  [sha256.Size]byte

	// For a change of a link.
	OldLink, NewLink string
}

// IsRelink reports whether the change pointed a link elsewhere.
func (r Revision) IsRelink() bool { return r.OldLink != "" }

// A Log holds revisions. The zero Log is empty. It is safe for concurrent use.
type Log struct {
	mu         sync.Mutex
	lastNumber int64
	revisions  []Revision // oldest first
}

// NextNumber returns a number above all earlier ones. Call it under the file's lock,
// so that the numbers follow the writes, in whatever order those are then added.
func (l *Log) NextNumber() int64 {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.lastNumber++
	return l.lastNumber
}

// Add remembers r, and forgets the oldest revisions that are past the limits.
func (l *Log) Add(r Revision) {
	l.mu.Lock()
	defer l.mu.Unlock()
	at := len(l.revisions)
	for at > 0 && l.revisions[at-1].Number > r.Number {
		at--
	}
	l.revisions = slices.Insert(l.revisions, at, r)

	var ofFile, size int
	for i, old := range slices.Backward(l.revisions) {
		if old.Name == r.Name {
			ofFile++
		}
		if old.Name == r.Name && ofFile > MaxPerFile {
			l.revisions = slices.Delete(l.revisions, i, i+1)
			continue
		}
		size += revisionCost + len(old.OldData)
		if size > maxBytes {
			l.revisions = slices.Delete(l.revisions, 0, i+1)
			return
		}
	}
}

// Last returns the latest revision that has one of the names.
func (l *Log) Last(names ...string) (r Revision, ok bool) {
	l.mu.Lock()
	defer l.mu.Unlock()
	for _, r := range slices.Backward(l.revisions) {
		if slices.Contains(names, r.Name) {
			return r, true
		}
	}
	return Revision{}, false
}

// Remove forgets r.
func (l *Log) Remove(r Revision) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.revisions = slices.DeleteFunc(l.revisions, func(other Revision) bool { return other.Number == r.Number })
}
