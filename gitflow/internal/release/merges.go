package release

import (
	"regexp"
	"slices"
	"strings"
)

// A history is the changes of a range, which it names by their index, with the
// look-ups that only reverts and titled merges need. Those are built on first use.
type history struct {
	changes   []Change
	inHistory func(id string) bool

	sortedByID []int
	bySubject  map[string][]int
	order      []int    // each commit after its parents, the first parent first
	merged     [][2]int // for each commit, the part of order that its other parents added
}

// find returns the commit whose id starts with prefix.
func (h *history) find(prefix string) (index int, found bool) {
	idOf := func(i int) string { return h.changes[i].record.Hash }
	if h.sortedByID == nil {
		h.sortedByID = make([]int, len(h.changes))
		for i := range h.sortedByID {
			h.sortedByID[i] = i
		}
		slices.SortFunc(h.sortedByID, func(a, b int) int { return strings.Compare(idOf(a), idOf(b)) })
	}
	at, _ := slices.BinarySearchFunc(h.sortedByID, prefix, func(i int, prefix string) int {
		return strings.Compare(idOf(i), prefix)
	})
	if at == len(h.sortedByID) || !strings.HasPrefix(idOf(h.sortedByID[at]), prefix) {
		return 0, false
	}
	return h.sortedByID[at], true
}

// broughtBy returns the commits that a merge added to its first parent.
func (h *history) broughtBy(merge int) []int {
	if !h.changes[merge].isMerge() {
		return nil
	}
	if h.order == nil {
		h.walk()
	}
	return h.order[h.merged[merge][0]:h.merged[merge][1]]
}

// walk goes depth first from the range's end. What it finishes between a merge's
// first parent and the merge itself is what that merge brought in.
func (h *history) walk() {
	type visit struct {
		commit  int
		parents string // those still to follow
		done    int    // how many have been followed
	}
	h.merged = make([][2]int, len(h.changes))
	seen := make([]bool, len(h.changes))
	seen[0] = true
	stack := []visit{{commit: 0, parents: h.changes[0].record.Parents}}
	for len(stack) > 0 {
		top := &stack[len(stack)-1]
		if top.done <= 1 {
			h.merged[top.commit][0] = len(h.order)
		}
		if top.parents == "" {
			h.merged[top.commit][1] = len(h.order)
			h.order = append(h.order, top.commit)
			stack = stack[:len(stack)-1]
			continue
		}
		var id string
		id, top.parents, _ = strings.Cut(top.parents, " ")
		top.done++
		if parent, inRange := h.find(id); inRange && !seen[parent] {
			seen[parent] = true
			stack = append(stack, visit{commit: parent, parents: h.changes[parent].record.Parents})
		}
	}
}

// omitRepeatedTitles lists a title once where a merge repeats that of a commit
// which it brought in. The commit stays, unless only the merge says that it breaks.
func (h *history) omitRepeatedTitles() {
	for i := range h.changes {
		merge := &h.changes[i]
		if merge.omitted {
			continue
		}
		for _, j := range h.broughtBy(i) {
			commit := &h.changes[j]
			if commit.omitted || !sameTitle(merge.title, commit.title) {
				continue
			}
			if merge.title.breaking && !commit.title.breaking {
				commit.omitted = true
			} else {
				merge.omitted = true
			}
			break
		}
	}
}

func sameTitle(a, b title) bool {
	return a.typ == b.typ && a.scope == b.scope &&
		strings.EqualFold(withoutNumber(a.description), withoutNumber(b.description))
}

// requestNumber is what a host adds to the title of a pull request.
var requestNumber = regexp.MustCompile(` \([#!]\d+\)$`)

func withoutNumber(subject string) string {
	if !strings.HasSuffix(subject, ")") {
		return subject
	}
	return requestNumber.ReplaceAllString(subject, "")
}
