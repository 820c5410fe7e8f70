package dotenv

import (
	"context"
	"strings"

	"github.com/toolbelt/toolbelt"
	"github.com/toolbelt/toolbelt/internal/fault"
)

// An EditRequest lists the keys to set and to remove. No key may be in both lists.
type EditRequest struct {
	// Set changes the assignment that wins for each key, or adds one at the end.
	Set []Var

	// Unset removes every assignment of each key. A key that is not set is ignored.
	Unset []string
}

// An EditResult names the keys that an edit touched, in the order of the request.
type EditResult struct {
	Added []string `json:"added"`

	// Updated holds a key even if its value was the same, so that setting a
	// guess tells nothing about a secret.
	Updated []string `json:"updated"`

	Removed []string `json:"removed"`

	// Warnings names the readers that will take a new value differently.
	Warnings []Note `json:"warnings"`
}

// Edit returns a Document with the request carried out. Comments, order, export,
// line ends, a byte order mark and unreadable lines stay byte for byte.
//
// It does all or nothing. A bad key gives [ErrInvalidKey], and an edit that would
// change how any other key reads gives [ErrAmbiguousEdit].
func (d *Document) Edit(req EditRequest) (*Document, EditResult, error) {
	e, err := d.edit(background, req, unlimited)
	return e.doc, e.EditResult, err
}

// edited is the outcome of an edit, with the totals of notes for a tool's message.
type edited struct {
	EditResult
	doc     *Document
	clauses string
}

func (d *Document) edit(ctx context.Context, req EditRequest, limit int) (edited, error) {
	set, unset, err := d.dialect.readRequest(req)
	if err != nil {
		return edited{}, err
	}
	var e edited
	warnings := tally[Note]{limit: limit}
	var out strings.Builder
	out.Grow(len(d.src))
	copied := 0
	for s := d.scanner(); s.scan() && ctx.Err() == nil; {
		if i, ok := set.at[s.key()]; s.assigns && ok && d.Line(s.key()) == s.line {
			out.WriteString(d.src[copied:s.from])
			copied = s.replaceValue(&out, set.vars[i], &warnings)
		} else if s.assigns && unset[s.key()] {
			out.WriteString(d.src[copied:s.start])
			copied = s.next
		}
	}
	out.WriteString(d.src[copied:])

	lineBreak := firstBreak(d.src)
	for _, v := range set.vars {
		if d.has(v.Key) {
			e.Updated = append(e.Updated, v.Key)
		} else if ctx.Err() == nil {
			if lastLine(strings.TrimPrefix(out.String(), bom)) != "" {
				out.WriteString(lineBreak)
			}
			writeVar(&out, v, lineBreak, &warnings)
			e.Added = append(e.Added, v.Key)
		}
	}
	for _, key := range req.Unset {
		if d.has(key) && unset[key] {
			e.Removed, unset[key] = append(e.Removed, key), false
		}
	}
	if err := fault.Context(ctx); err != nil {
		return edited{}, err
	}

	e.doc, e.Warnings = d.dialect.parse(out.String()), warnings.list
	if !e.onlyChanged(d, set, unset) {
		return edited{}, fault.New(ErrAmbiguousEdit, "nothing was changed: with a stray quote or another unreadable line in the text, this edit would change how other keys read; mend that line first")
	}
	e.clauses = warnings.clause("warning", "warnings") + unreadableClause(e.doc, " left in place")
	return e, nil
}

// readRequest checks the keys. It names a bad one by position: it may be a secret.
func (d dialect) readRequest(req EditRequest) (set varList, unset map[string]bool, err error) {
	set, unset = newVarList(make([]Var, len(req.Set))), make(map[string]bool, len(req.Unset))
	for i, v := range req.Set {
		if flaw := d.keyFlaw(v.Key); flaw != none {
			return set, nil, fault.New(ErrInvalidKey, "nothing was changed: in entry %d of set, %s", i+1, flawMessages[flaw])
		}
		set.put(v)
	}
	for i, key := range req.Unset {
		if flaw := d.keyFlaw(key); flaw != none {
			return set, nil, fault.New(ErrInvalidKey, "nothing was changed: in entry %d of unset, %s", i+1, flawMessages[flaw])
		}
		if _, both := set.at[key]; both {
			return set, nil, fault.New(toolbelt.ErrInvalidArguments, "nothing was changed: %s is in both set and unset; give it in one", key)
		}
		unset[key] = true
	}
	return set, unset, nil
}

// replaceValue writes v in place of the statement's value, and returns the offset
// from which the source goes on.
func (s *scanner) replaceValue(out *strings.Builder, v Var, warnings *tally[Note]) int {
	tail := s.tail()
	if s.flaw == loosePEM { // the block is the old value; left behind, its last line would be a key
		tail = ""
	}
	// Without quotes the comment would become the value, or part of it: for
	// godotenv and Compose after an empty one, for this dialect if it keeps comments.
	mustQuote := strings.Contains(tail, "#") && (v.Value == "" || s.keepComments)
	writeValue(out, v, mustQuote, warnings)
	if strings.HasPrefix(tail, "#") {
		out.WriteByte(' ')
	}
	return s.end - len(tail)
}

// firstBreak returns the line break that src uses.
func firstBreak(src string) string {
	if i := strings.IndexAny(src, "\r\n"); i >= 0 {
		return src[i:skipBreak(src, i)]
	}
	return "\n"
}

// onlyChanged reports whether the edited text reads as it should. Adding or
// removing a quote can pair a stray one anew, and so swallow the keys between.
func (e edited) onlyChanged(old *Document, set varList, unset map[string]bool) bool {
	for key, got := range e.doc.All() {
		want, ok := old.Lookup(key)
		if i, isSet := set.at[key]; isSet {
			want, ok = set.vars[i].Value, true
		}
		if _, gone := unset[key]; gone || !ok || got != want {
			return false
		}
	}
	return e.doc.Len() == old.Len()+len(e.Added)-len(e.Removed)
}
