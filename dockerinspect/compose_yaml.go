package dockerinspect

import (
	"iter"
	"slices"

	"go.yaml.in/yaml/v4"

	"github.com/toolbelt/toolbelt/internal/text"
)

// parse fills f.docs, or reports why it cannot.
func (c *checker) parse(f *file, data []byte) {
	c.files = append(c.files, f)
	start := position{file: f}
	if len(data) > maxFileBytes {
		c.refuse(start, "the file is larger than 2 MiB")
		return
	}
	docs, err := decode(data)
	if err != nil {
		c.syntaxError(f, data, err)
		return
	}
	if len(docs) > maxDepth {
		c.refuse(start, "the file has more than 64 documents")
		return
	}
	for i, doc := range docs {
		docs[i] = doc.Content[0]
	}
	// Findings quote keys and values, and another kind of file may hold secrets.
	if !f.meantAsCompose() && len(docs) > 0 && !slices.ContainsFunc(docs, looksLikeCompose) {
		c.errorf(position{f, docs[0].Line, docs[0].Column}, RuleFile, "this is not a Compose file: it has no services section")
		return
	}
	c.lintDialect(f, data)
	e := expander{checker: c, file: f}
	for _, doc := range docs {
		root := &node{position: e.at(doc)}
		if e.expand(root, doc, 0); c.stopped() {
			return
		}
		f.docs = append(f.docs, root)
	}
	f.parsed = !e.broken
}

// looksLikeCompose reports whether doc has services, or else holds only what a Compose file can.
func looksLikeCompose(doc *yaml.Node) bool {
	fits, seen := doc.Kind == yaml.MappingNode, map[string]bool{}
	for key, value := range members(doc) {
		if key == "services" && value.Kind == yaml.MappingNode {
			return true
		}
		fits = fits && (key == "<<" || composeSchema().member(key) != nil)
		if fits && slices.Contains(resourceSections, key) && !seen[key] {
			seen[key] = true // a repeat could name one large anchor many times
			for _, resource := range members(value) {
				fits = fits && resource.Tag != "!!str"
			}
		}
	}
	return fits
}

func members(y *yaml.Node) iter.Seq2[string, *yaml.Node] {
	return func(yield func(string, *yaml.Node) bool) {
		for i := 0; y.Kind == yaml.MappingNode && i+1 < len(y.Content); i += 2 {
			if !yield(unalias(y.Content[i]).Value, unalias(y.Content[i+1])) {
				return
			}
		}
	}
}

// An expander turns the parser's tree into nodes.
type expander struct {
	*checker
	file   *file
	open   []*yaml.Node // the values being expanded, outermost first
	inert  bool         // whether a tag here would not reach earlier documents
	broken bool         // whether part of the file is missing from the nodes
}

func (e *expander) at(y *yaml.Node) position { return position{e.file, y.Line, y.Column} }

func unalias(y *yaml.Node) *yaml.Node {
	if y.Kind == yaml.AliasNode {
		return y.Alias
	}
	return y
}

// enter stops an anchor that holds itself, and deep nesting. If it returns true, leave must follow.
func (e *expander) enter(at position, y *yaml.Node) bool {
	switch {
	case y.Anchor != "" && slices.Contains(e.open, y):
		e.broken = true
		e.errorf(at, RuleCycle, "anchor %s holds itself", text.Quote(y.Anchor))
	case len(e.open) == maxDepth:
		e.refuse(at, "values are nested more than 64 deep")
	default:
		e.open = append(e.open, y)
		return true
	}
	return false
}

func (e *expander) leave() { e.open = e.open[:len(e.open)-1] }

// overriding reports whether an open value is tagged !override. compose-go reads no tag inside one.
func (e *expander) overriding() bool {
	return slices.ContainsFunc(e.open, func(y *yaml.Node) bool { return y.Tag == "!override" })
}

func (e *expander) isReset(y *yaml.Node) bool { return unalias(y).Tag == "!reset" && !e.overriding() }

// expand fills n from y. pathBytes is the length of its path, which compose-go builds for every node.
func (e *expander) expand(n *node, y *yaml.Node, pathBytes int) {
	y = unalias(y)
	n.kind, n.size = kindNull, 1
	if !e.spend(n.position, 1, pathBytes+len(y.Value)) {
		return
	}
	n.override = y.Tag == "!override" && !e.overriding() && !e.inert
	if y.Kind == yaml.ScalarNode {
		e.scalar(n, y)
	} else if e.enter(n.position, y) {
		if n.kind = kindMapping; y.Kind == yaml.SequenceNode {
			n.kind = kindList
			e.list(n, y, pathBytes)
		} else {
			e.mapping(n, y, pathBytes, map[string]bool{}, false)
		}
		e.leave()
	}
	n.replaces = n.override || len(n.resets) > 0
	for _, item := range n.items {
		n.size += item.size
		n.replaces = n.replaces || item.replaces
	}
}

func (e *expander) scalar(n *node, y *yaml.Node) {
	n.kind, n.tag, n.written = scalarKinds[y.Tag], y.Tag, y.Value
	if n.kind == "" { // !!binary, or a tag of the author's own
		n.kind, n.tag = kindString, "!!str"
		if err := y.Decode(&n.written); err != nil {
			e.errorf(n.position, RuleSyntax, "%v does not fit its tag", n)
		}
	}
	n.value = n.written
}

func (e *expander) list(n *node, y *yaml.Node, pathBytes int) {
	for _, value := range y.Content {
		if item := (&node{position: e.at(value), parent: n}); e.isReset(value) {
			e.spend(item.position, 1, 0)
		} else {
			n.items = append(n.items, item)
			e.expand(item, value, pathBytes)
		}
		if e.stopped() {
			return
		}
	}
}

// mapping adds y's members to n, but for those that are taken, and then those that y merges.
func (e *expander) mapping(n *node, y *yaml.Node, pathBytes int, taken map[string]bool, merged bool) {
	var merge *yaml.Node
	lines := make(map[string]int, len(y.Content)/2)
	for i := 0; i+1 < len(y.Content) && !e.stopped(); i += 2 {
		at, key, value := e.at(y.Content[i]), unalias(y.Content[i]), y.Content[i+1]
		first, repeated := lines[key.Value]
		switch {
		case key.Kind != yaml.ScalarNode || key.Style&yaml.TaggedStyle != 0 && key.Tag != "!!merge" && key.Tag != "!!str":
			e.broken = true // a !!binary key can spell "include" unseen
			e.errorf(at, RuleSyntax, "a key must be a plain string with no tag; quote a value that starts with \"{\"")
		case repeated:
			e.errorf(at, RuleDuplicateKey, "key %s is already on line %d; keep one", text.Quote(key.Value), first)
		case key.Tag == "!!merge":
			merge = value
		case e.isReset(value):
			if !e.inert {
				n.resets = append(n.resets, key.Value)
			}
		case !taken[key.Value]:
			if key.Tag != "!!str" && !merged {
				e.errorf(at, RuleValue, "key %s is not a string; quote it, or if this is one value such as a port, drop the space after \":\"", key.Value)
			}
			taken[key.Value] = true
			item := &node{position: at, parent: n, key: key.Value}
			n.items = append(n.items, item)
			e.expand(item, value, pathBytes+len(key.Value))
			lines[key.Value] = at.line
			continue
		}
		e.spend(at, 1, len(key.Value)) // what is skipped takes time too
		if !repeated {
			lines[key.Value] = at.line
		}
	}
	if merge != nil {
		e.merge(n, merge, pathBytes, taken)
	}
}

func (e *expander) merge(n *node, merge *yaml.Node, pathBytes int, taken map[string]bool) {
	defer func(inert bool) { e.inert = inert }(e.inert)
	sources, value := []*yaml.Node{merge}, unalias(merge)
	// compose-go takes a tag on the merged value as n's own, and loses track of
	// those inside a merged list or a merge at the top level.
	e.inert = e.inert || n.parent == nil
	n.override = n.override || (value.Tag == "!reset" || value.Tag == "!override") && !e.inert && !e.overriding()
	if value.Kind == yaml.SequenceNode && !e.isReset(value) {
		sources, e.inert = value.Content, true
	}
	for _, source := range sources {
		at, y := e.at(source), unalias(source)
		switch {
		case !e.spend(at, 1, 0):
			return
		case e.isReset(y):
		case y.Kind != yaml.MappingNode:
			e.errorf(at, RuleSyntax, "\"<<\" merges only a mapping or a list of mappings")
		case e.enter(at, y):
			e.mapping(n, y, pathBytes, taken, true)
			e.leave()
		}
	}
}
