package dockerinspect

import (
	"bytes"
	"errors"
	"io"
	"slices"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v4"

	"github.com/toolbelt/toolbelt/internal/text"
)

// A kind is a node's type, named as in JSON Schema.
type kind string

const (
	kindNull    kind = "null"
	kindString  kind = "string"
	kindBoolean kind = "boolean"
	kindInteger kind = "integer"
	kindNumber  kind = "number"
	kindList    kind = "array"
	kindMapping kind = "object"
)

var scalarKinds = map[string]kind{
	"!!null": kindNull, "!!str": kindString, "!!timestamp": kindString, "!!bool": kindBoolean, "!!int": kindInteger, "!!float": kindNumber,
}

// A node is a YAML value with its aliases and merge keys expanded. The methods
// of a nil node, which is a missing one, give zero values.
type node struct {
	position        // of its key, where it has one
	parent   *node  // nil for a document
	key      string // in a mapping
	kind     kind
	tag      string // of a scalar, as "!!int"
	written  string // a scalar as the file has it, which is safe to show
	value    string // the same with its variables' values
	items    []*node
	size     int // how many nodes it is made of

	resets   []string // the keys that this mapping tags !reset, which are not among items
	override bool     // tagged !override
	replaces bool     // it holds either tag, at any depth

	secret  bool    // value holds a variable's
	unknown bool    // value depends on a variable that is not known
	host    bool    // value depends on one of hostVariables
	links   []*file // the files that an include or extends names
}

func (n *node) is(k kind) bool { return n != nil && n.kind == k }

func (n *node) children() []*node {
	if n == nil {
		return nil
	}
	return n.items
}

func (n *node) get(key string) *node {
	if n.is(kindMapping) {
		for _, item := range n.items {
			if item.key == key {
				return item
			}
		}
	}
	return nil
}

// known returns a scalar's value, or "" where there is none to rely on.
func (n *node) known() string {
	if n == nil || n.unknown || n.kind == kindNull {
		return ""
	}
	return n.value
}

// list returns a list's items, or any other value as a list of one.
func (n *node) list() []*node {
	if n == nil || n.kind == kindList || n.kind == kindNull {
		return n.children()
	}
	return []*node{n}
}

// field returns the member key of the long syntax, or n itself in the short one.
func (n *node) field(key string) *node {
	if n.is(kindMapping) {
		return n.get(key)
	}
	return n
}

func (n *node) walk(visit func(*node)) {
	visit(n)
	for _, item := range n.items {
		item.walk(visit)
	}
}

// String returns the node's path, as "services.web.ports[0]".
func (n *node) String() string {
	switch {
	case n.parent == nil:
		return "the top level"
	case n.parent.kind == kindList:
		return n.parent.String() + "[" + strconv.Itoa(slices.Index(n.parent.items, n)) + "]"
	case n.parent.parent == nil:
		return text.Clip(n.key, 100)
	}
	return n.parent.String() + "." + text.Clip(n.key, 100)
}

// parse fills f.docs, or reports why it cannot.
func (c *checker) parse(f *file, data []byte) {
	c.files = append(c.files, f)
	start := position{file: f}
	if len(data) > maxFileBytes {
		c.refuse(start, "the file is larger than 2 MiB")
		return
	}
	var docs []*yaml.Node
	for in := yaml.NewDecoder(bytes.NewReader(data)); ; {
		var doc yaml.Node
		if err := in.Decode(&doc); errors.Is(err, io.EOF) {
			break
		} else if err != nil {
			c.syntaxError(f, data, err)
			return
		}
		if docs = append(docs, doc.Content...); len(docs) > maxDepth {
			c.refuse(start, "the file has more than 64 documents")
			return
		}
	}
	// Findings quote keys and values, and another kind of file may hold secrets.
	if !f.meantAsCompose() && len(docs) > 0 && !slices.ContainsFunc(docs, looksLikeCompose) {
		c.errorf(start, RuleFile, "this is not a Compose file: it has no services section")
		return
	}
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

func looksLikeCompose(doc *yaml.Node) bool {
	allKnown := doc.Kind == yaml.MappingNode
	for i := 0; i < len(doc.Content) && doc.Kind == yaml.MappingNode; i += 2 {
		key := doc.Content[i].Value
		if key == "services" || key == "include" {
			return true
		}
		allKnown = allKnown && composeSchema().member(key) != nil
	}
	return allKnown
}

func (c *checker) syntaxError(f *file, data []byte, err error) {
	problem, ok := errors.AsType[*yaml.LoadError](err)
	if !ok {
		problem = &yaml.LoadError{Message: "it cannot be read"}
	}
	mark, message := problem.Mark, problem.Message
	if containsAny(problem.ContextMsg, "quoted scalar", "simple key", "flow") { // the fault is where it opened
		mark, message = problem.ContextMark, message+" "+problem.ContextMsg
	}
	lines := bytes.SplitN(data, []byte("\n"), problem.Mark.Line+1)
	var line []byte
	if i := problem.Mark.Line - 1; 0 <= i && i < len(lines) {
		line = lines[i]
	}
	conflict := slices.IndexFunc(lines, func(line []byte) bool { return bytes.HasPrefix(line, []byte("<<<<<<< ")) })
	switch {
	case strings.Contains(message, "max depth"):
		c.refuse(position{f, mark.Line, mark.Column}, "values are nested more than 64 deep")
		return
	case bytes.HasPrefix(bytes.TrimLeft(line, " "), []byte("\t")) && !strings.Contains(problem.ContextMsg, "flow"):
		mark, message = problem.Mark, "a tab is used as indentation; use spaces"
	case bytes.HasPrefix(line, []byte("```")):
		message = "this is a Markdown fence; send the YAML alone"
	case conflict >= 0:
		mark, message = yaml.Mark{Line: conflict + 1, Column: 1}, "this is a merge conflict marker; resolve the conflict"
	case strings.Contains(message, "anchor") && !f.meantAsCompose():
		message = "an alias names no anchor" // the name could be a secret that starts with "*"
	case containsAny(message, "expected key", "mapping values are not allowed", "expected '-'"):
		message += "; check the indentation here and just above, and quote a value that holds \": \""
	}
	c.errorf(position{f, mark.Line, mark.Column}, RuleSyntax, "not valid YAML: %s", message)
}

// An expander turns the parser's tree into nodes.
type expander struct {
	*checker
	file   *file
	open   []*yaml.Node // the values being expanded, outermost first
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
	n.override = n.override || y.Tag == "!override" && !e.overriding()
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
			n.resets = append(n.resets, key.Value)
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
	if merge != nil && !e.isReset(merge) {
		e.merge(n, merge, pathBytes, taken)
	}
}

func (e *expander) merge(n *node, merge *yaml.Node, pathBytes int, taken map[string]bool) {
	sources := []*yaml.Node{merge}
	if list := unalias(merge); list.Kind == yaml.SequenceNode {
		sources = list.Content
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
