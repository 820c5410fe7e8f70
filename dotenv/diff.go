package dotenv

import (
	"slices"
	"strings"
)

// A Difference is how one Document's values differ from another's. Each list is
// sorted by key.
type Difference struct {
	// Added keys are only in the second Document, Removed keys only in the first.
	Added   []string `json:"added"`
	Removed []string `json:"removed"`

	// Changed keys are in both, with different values.
	Changed []Change `json:"changed"`

	// Identical means that all three lists are empty.
	Identical bool `json:"identical"`
}

// A Change is a key with its value before and after.
type Change struct {
	Key  string `json:"key"`
	From string `json:"from"`
	To   string `json:"to"`
}

// Diff compares the values of a and b. Order, quoting, comments and unreadable
// lines make no difference.
func Diff(a, b *Document) Difference {
	var d Difference
	for key, from := range a.All() {
		if to, ok := b.Lookup(key); !ok {
			d.Removed = append(d.Removed, key)
		} else if to != from {
			d.Changed = append(d.Changed, Change{key, from, to})
		}
	}
	for key := range b.All() {
		if !a.has(key) {
			d.Added = append(d.Added, key)
		}
	}
	slices.Sort(d.Added)
	slices.Sort(d.Removed)
	slices.SortFunc(d.Changed, func(x, y Change) int { return strings.Compare(x.Key, y.Key) })
	d.Identical = len(d.Added)+len(d.Removed)+len(d.Changed) == 0
	return d
}
