package dockerinspect

import (
	"iter"
	"slices"
	"strconv"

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

// name returns what a member of a mapping, or an item of a list, is called.
func (n *node) name() string {
	if n.parent.kind == kindMapping {
		return n.key
	}
	return n.known()
}

// guess suggests a name for n, unless that would give away a variable's value.
func (n *node) guess(among iter.Seq[string]) guess {
	if n.secret {
		return guess{}
	}
	return guess{n.value, among}
}

// set makes n a string that compose-go may see.
func (n *node) set(value string) {
	n.kind, n.tag, n.value, n.items, n.secret = kindString, "!!str", value, nil, false
}

func (n *node) remove() {
	n.parent.items = slices.DeleteFunc(n.parent.items, func(item *node) bool { return item == n })
}
