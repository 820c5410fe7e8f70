// Package edit writes .env text: it spells values, and sets, removes and copies
// keys while every other byte stays. It is pure.
package edit

import (
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/toolbelt/toolbelt/dotenv/internal/reference"
	"github.com/toolbelt/toolbelt/dotenv/internal/syntax"
	"github.com/toolbelt/toolbelt/internal/fault"
)

// ErrAmbiguous means that an edit would change how other keys read.
var ErrAmbiguous = errors.New("the edit would change how other keys read")

// A Var is a valid key and its new value.
type Var struct {
	Key, Value string

	// Literal means that no ${NAME} in Value is a reference.
	Literal bool

	lines string // the assignment as another file has it, if it is copied
}

// A List holds one Var for each key: the last value, in the first position.
type List struct {
	Vars    []Var
	indexes map[string]int
}

// NewList returns an empty List with room for so many keys.
func NewList(size int) List {
	return List{Vars: make([]Var, 0, size), indexes: make(map[string]int, size)}
}

// Put adds v, and reports whether it took the place of another.
func (l *List) Put(v Var) (replaced bool) {
	i, replaced := l.indexes[v.Key]
	if replaced {
		l.Vars[i] = v
		return true
	}
	l.indexes[v.Key] = len(l.Vars)
	l.Vars = append(l.Vars, v)
	return false
}

func (l *List) get(key string) (v Var, ok bool) {
	i, ok := l.indexes[key]
	if !ok {
		return Var{}, false
	}
	return l.Vars[i], true
}

// A Result is the edited text, and the keys that were touched in the order given.
type Result struct {
	Doc                     syntax.Doc
	Added, Updated, Removed []string
}

// Apply sets and removes keys, of which none may be in both lists. It changes the
// assignment that wins, and removes every one. A new key goes last, or above the
// first line that refers to it, since a reference sees only what is above it.
//
// A ${NAME} in a value stays a reference if the edited text sets NAME.
func Apply(ctx context.Context, doc *syntax.Doc, set List, unset []string, warn Warn) (Result, error) {
	e := editor{
		doc:       doc,
		set:       set,
		unset:     make(map[string]bool, len(unset)),
		added:     map[string]bool{},
		lineBreak: syntax.LineBreak(doc.Source),
		warn:      warn,
	}
	var result Result
	for _, key := range unset {
		if doc.Has(key) && !e.unset[key] {
			e.unset[key] = true
			result.Removed = append(result.Removed, key)
		}
	}
	for _, v := range set.Vars {
		if doc.Has(v.Key) {
			result.Updated = append(result.Updated, v.Key)
		} else {
			result.Added = append(result.Added, v.Key)
		}
	}

	if err := e.rewrite(ctx); err != nil {
		return Result{}, err
	}
	result.Doc = doc.Dialect.Parse(e.out.String())
	if result.Doc.Len() != doc.Len()+len(result.Added)-len(result.Removed) || !e.readsAsAsked(&result.Doc) {
		return Result{}, ErrAmbiguous
	}
	e.warnOfReferences(&result.Doc)
	return result, nil
}

type editor struct {
	doc       *syntax.Doc
	set       List
	unset     map[string]bool
	added     map[string]bool // the new keys that are written
	lineBreak string
	warn      Warn

	out    strings.Builder
	copied int // the source is dealt with up to this offset
}

func (e *editor) rewrite(ctx context.Context) error {
	e.out.Grow(len(e.doc.Source))
	for a := range assignments(e.doc) {
		if err := fault.Context(ctx); err != nil {
			return err
		}
		v, isSet := e.set.get(a.key)
		isSet = isSet && a.wins
		switch {
		case a.entangled && (isSet || e.unset[a.key]):
			return ErrAmbiguous
		case a.entangled:
			continue
		case e.unset[a.key]:
			e.copyTo(a.Start)
			e.copied = a.Next
		case isSet:
			for _, ref := range e.references(v) {
				e.addAbove(a, ref.Name)
			}
			e.replaceValue(a, v)
		default:
			for ref := range reference.All(a.body, a.Quote) {
				e.addAbove(a, ref.Name)
			}
		}
	}
	e.copyTo(len(e.doc.Source))

	for _, v := range e.set.Vars {
		if err := fault.Context(ctx); err != nil {
			return err
		}
		if !e.isPending(v.Key) {
			continue
		}
		for _, ref := range e.references(v) {
			if e.canMoveUp(ref.Name) {
				e.add(ref.Name)
			}
		}
		e.add(v.Key)
	}
	return nil
}

func (e *editor) copyTo(offset int) {
	e.out.WriteString(e.doc.Source[e.copied:offset])
	e.copied = offset
}

// isPending reports whether key is new and not yet written.
func (e *editor) isPending(key string) bool {
	_, isSet := e.set.get(key)
	return isSet && !e.doc.Has(key) && !e.added[key]
}

// canMoveUp reports whether key is pending, and needs no other above it.
func (e *editor) canMoveUp(key string) bool {
	v, _ := e.set.get(key)
	if !e.isPending(key) {
		return false
	}
	if v.lines != "" {
		return !strings.Contains(v.Value, "$")
	}
	return len(e.references(v)) == 0
}

// addAbove writes key ahead of a, which refers to it, and of a's comments.
func (e *editor) addAbove(a assignment, key string) {
	if e.canMoveUp(key) {
		e.copyTo(a.commentStart)
		e.add(key)
	}
}

// add writes a new key on a line of its own.
func (e *editor) add(key string) {
	if syntax.LastLine(strings.TrimPrefix(e.out.String(), syntax.BOM)) != "" {
		e.out.WriteString(e.lineBreak)
	}
	v, _ := e.set.get(key)
	if v.lines != "" {
		e.out.WriteString(v.lines)
	} else {
		e.out.WriteString(key + "=" + e.spell(v, false))
	}
	e.out.WriteString(e.lineBreak)
	e.added[key] = true
}

func (e *editor) replaceValue(a assignment, v Var) {
	tail := e.doc.Source[a.ValueEnd:a.End]
	// Without quotes the comment would become the value, or part of it: for
	// godotenv and Compose after an empty one, for this dialect if it keeps comments.
	mustQuote := strings.Contains(tail, "#") && (v.Value == "" || e.doc.Dialect.KeepComments)
	e.copyTo(a.ValueStart)
	e.out.WriteString(e.spell(v, mustQuote))
	if strings.HasPrefix(tail, "#") {
		e.out.WriteByte(' ')
	}
	e.copied = a.ValueEnd
}

func (e *editor) spell(v Var, mustQuote bool) string {
	s := speller{dialect: e.doc.Dialect, references: e.references(v), mustQuote: mustQuote, warn: e.warn}
	return s.spell(v)
}

// references returns each ${NAME} and ${NAME:-word} in v whose key the edited text
// sets. An unbraced $NAME is more often a piece of a password, and a word with
// shell syntax in it could run.
func (e *editor) references(v Var) []reference.Reference {
	if v.Literal {
		return nil
	}
	var references []reference.Reference
	// A backslash or a "$" ahead of a reference is text here, and escapes nothing.
	unescaped := strings.ReplaceAll(strings.ReplaceAll(v.Value, `\$`, " $"), "$${", " ${")
	for ref := range reference.All(unescaped, 0) {
		_, isSet := e.set.get(ref.Name)
		stays := e.doc.Has(ref.Name) && !e.unset[ref.Name]
		if ref.Braced && (isSet || stays) && !strings.ContainsAny(ref.Word, "$`'\"\\{\r\n") {
			references = append(references, ref)
		}
	}
	return references
}

// readsAsAsked reports whether each key of edited has the value that it should.
// Adding or removing a quote can pair a stray one anew, and so swallow the keys between.
func (e *editor) readsAsAsked(edited *syntax.Doc) bool {
	for i := range edited.Len() {
		key := edited.Key(i)
		want, expected := e.doc.Lookup(key)
		if v, isSet := e.set.get(key); isSet {
			want = v.Value
			expected = true
		}
		if !expected || e.unset[key] || edited.Value(i) != want {
			return false
		}
	}
	return true
}

// warnOfReferences tells of each ${NAME} in a new value that readers will not fill in.
func (e *editor) warnOfReferences(edited *syntax.Doc) {
	for _, v := range e.set.Vars {
		references := e.references(v)
		if !v.Literal && strings.Count(v.Value, "${") > len(references) {
			e.warn(v.Key, "a ${NAME} in the value is written as plain text; set NAME first to make it a reference")
		}
		isBelow := func(ref reference.Reference) bool { return edited.Index(ref.Name) >= edited.Index(v.Key) }
		if slices.ContainsFunc(references, isBelow) {
			e.warn(v.Key, "the value refers to a key that is not set above it, which readers take as empty; "+
				"unset this key and set it again, to move it to the end")
		}
	}
}
