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
	d := Difference{Added: b.keysNotIn(a), Removed: a.keysNotIn(b)}
	for key, from := range a.All() {
		if to, ok := b.Lookup(key); ok && to != from {
			d.Changed = append(d.Changed, Change{key, from, to})
		}
	}
	slices.SortFunc(d.Changed, func(x, y Change) int { return strings.Compare(x.Key, y.Key) })
	d.Identical = len(d.Added)+len(d.Removed)+len(d.Changed) == 0
	return d
}

func (d *Document) keysNotIn(other *Document) []string {
	return d.keysWhere(func(i int) bool { return !other.has(d.key(&d.entries[i])) })
}

// keysWhere returns the keys of the entries whose positions pass, sorted.
func (d *Document) keysWhere(pass func(i int) bool) (keys []string) {
	for i := range d.entries {
		if pass(i) { // growing by steps would hold two lists at once
			keys = append(slices.Grow(keys, len(d.entries)-i), d.key(&d.entries[i]))
		}
	}
	slices.Sort(keys)
	return keys
}
