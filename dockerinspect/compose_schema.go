package dockerinspect

import (
	"cmp"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/compose-spec/compose-go/v2/override"
	"github.com/compose-spec/compose-go/v2/schema"
	"github.com/compose-spec/compose-go/v2/transform"
	"github.com/go-json-experiment/json"

	"github.com/toolbelt/toolbelt/internal/text"
)

// A shape is the part of a JSON Schema that lint applies. compose-go applies all of it.
type shape struct {
	Ref               string            `json:"$ref"`
	Defs              map[string]*shape `json:"$defs"`
	Type              oneOrMany[kind]
	AllOf, OneOf      []*shape
	Properties        map[string]*shape
	PatternProperties map[string]*shape
	Items             *shape
	Required, Enum    []string

	AdditionalProperties, UnevaluatedProperties any

	patterns []pattern
	linked   bool
}

type pattern struct {
	*regexp.Regexp
	shape *shape
}

// composeSchema is compose-go's own, so that no list of keys is kept here.
var composeSchema = sync.OnceValue(func() *shape {
	root := new(shape)
	if err := json.Unmarshal([]byte(schema.Schema), root, lenient); err != nil {
		return new(shape) // a later compose-go's: lint then leaves keys and types to it
	}
	return root.link(root.Defs)
})

// link returns s with its references followed and its allOf folded in.
func (s *shape) link(defs map[string]*shape) *shape {
	if s == nil || s.linked {
		return s
	}
	if def := defs[strings.TrimPrefix(s.Ref, "#/$defs/")]; def != nil {
		return def.link(defs)
	}
	s.linked, s.Items = true, s.Items.link(defs)
	properties := map[string]*shape{}
	for key, property := range s.Properties {
		properties[key] = property.link(defs)
	}
	s.Properties = properties
	for _, source := range slices.Sorted(maps.Keys(s.PatternProperties)) {
		if re, err := regexp.Compile(source); err == nil {
			s.patterns = append(s.patterns, pattern{re, s.PatternProperties[source].link(defs)})
		}
	}
	for _, part := range s.AllOf {
		part = part.link(defs)
		maps.Copy(s.Properties, part.Properties)
		s.Type, s.patterns = part.Type, append(s.patterns, part.patterns...)
	}
	for i, option := range s.OneOf {
		s.OneOf[i] = option.link(defs)
		s.Type = append(s.Type, s.OneOf[i].Type...)
	}
	return s
}

func (s *shape) member(key string) *shape {
	if property := s.Properties[key]; property != nil {
		return property
	}
	for _, p := range s.patterns {
		if p.MatchString(key) {
			return p.shape
		}
	}
	return nil
}

func (s *shape) admits(k kind) bool {
	has := func(k kind) bool { return slices.Contains(s.Type, k) }
	return len(s.Type) == 0 || has(k) ||
		k == kindString && has(kindBoolean) || // compose-go casts some
		k == kindInteger && has(kindNumber) || k == kindNumber && has(kindInteger) // 2.0 is an integer
}

// booleanKeys are the keys that take a boolean somewhere.
var booleanKeys = sync.OnceValue(func() map[string]bool {
	keys := map[string]bool{}
	var visit func(*shape)
	visit = func(s *shape) {
		for key, property := range s.Properties {
			keys[key] = keys[key] || slices.Contains(property.Type, kindBoolean)
			visit(property)
		}
		for _, p := range s.patterns {
			visit(p.shape)
		}
		for _, option := range s.OneOf {
			visit(option)
		}
		if s.Items != nil {
			visit(s.Items)
		}
	}
	visit(composeSchema())
	return keys
})

// A strictness says how much of a value reaches compose-go's schema check as written.
type strictness int

const (
	whole     strictness = iota
	partial              // it is merged over another, so null and missing keys are fine
	converted            // and merging may also change its type
)

// lintSchema reports unknown keys and wrong types.
func (c *checker) lintSchema(doc *node, merged bool) {
	if doc.kind == kindNull {
		c.errorf(doc.position, RuleValue, "this document is empty; remove the \"---\" before it")
		return
	}
	strict := whole
	if merged {
		strict = partial
	}
	for _, fault := range misfits(nil, doc, composeSchema(), strict) {
		fault(c)
	}
}

// A misfit reports a fault. It is held back, as a later entry of a list can undo it.
type misfit func(*checker)

// misfits appends the ways in which n does not fit s.
func misfits(found []misfit, n *node, s *shape, strict strictness) []misfit {
	if strict == whole && (n.get("extends") != nil || n.get("x-develop") != nil) {
		strict = partial
	}
	if strict == partial && (len(s.OneOf) > 0 || n.key == "dns_opt" || n.key == "ipam") {
		strict = converted
	}
	if !s.admits(n.kind) {
		if strict == converted || strict == partial && n.kind == kindNull {
			return found
		}
		return append(found, func(c *checker) { c.wrongType(n, s) })
	}
	if i := slices.IndexFunc(s.OneOf, func(option *shape) bool { return option.admits(n.kind) }); i >= 0 {
		return misfits(found, n, s.OneOf[i], strict)
	}
	switch {
	case n.kind == kindMapping:
		return memberMisfits(found, n, s, strict)
	case n.kind == kindList && s.Items != nil:
		before := len(found)
		for _, item := range n.items {
			found = misfits(found, item, s.Items, strict)
		}
		if len(found) > before && dropsEntries(n.key, n.items) {
			return found[:before]
		}
	case n.kind == kindString && s.Enum != nil && !n.unknown && !slices.Contains(s.Enum, n.value):
		return append(found, func(c *checker) {
			c.errorf(n.position, RuleValue, "%v is %s, but must be one of %s%v", n, text.Quote(n.written), text.Join(s.Enum), n.guess(slices.Values(s.Enum)))
		})
	}
	return found
}

func memberMisfits(found []misfit, n *node, s *shape, strict strictness) []misfit {
	closed := s.AdditionalProperties == false || s.UnevaluatedProperties == false
	for _, item := range n.items {
		member := s.member(item.key)
		switch {
		case item.key == "include" && n.parent == nil, item.key == "extends" && n.parent != nil && len(s.AllOf) > 0:
			// compose-go resolves these, and drops them before its check
		case member != nil:
			found = misfits(found, item, member, strict)
		case closed && (item.key != "" || strict != converted):
			found = append(found, func(c *checker) { c.unknownKey(item, s) })
		}
	}
	for _, key := range s.Required {
		if strict == whole && n.get(key) == nil {
			found = append(found, func(c *checker) { c.errorf(n.position, RuleValue, "%v needs the key %s", n, text.Quote(key)) })
		}
	}
	return found
}

func (c *checker) unknownKey(n *node, s *shape) {
	key, parent := text.Quote(n.key), n.parent
	hint := func() string { // not worked out for the thousandth typo
		switch {
		case strings.Contains(n.key, noBreakSpace):
			return noBreakHint
		case parent.parent.is(kindList) && len(parent.items) == 1 && strings.ContainsAny(n.key, "/$"):
			return "; if the entry is one value, such as a mount, drop the space after \":\""
		case len(s.AllOf) > 0 && slices.Contains(resourceSections, parent.key):
			return "; " + text.Quote(parent.key) + " is indented as a service, so move it to the top level"
		}
		return cmp.Or(guess{n.key, maps.Keys(s.Properties)}.String(), s.homeOf(n.key))
	}
	switch {
	case len(s.Properties) == 0:
		c.errorf(n.position, RuleUnknownKey, "%s is not a valid name in %v; use letters, digits, \".\", \"_\" and \"-\"", key, parent)
	case parent.parent == nil && (n.get("image") != nil || n.get("build") != nil) && !strings.Contains(n.key, noBreakSpace):
		c.errorf(n.position, RuleUnknownKey, "unknown top-level key %s; indent a service under \"services\", or start an extension's name with \"x-\"", key)
	case len(c.errors) <= maxFindings:
		c.errorf(n.position, RuleUnknownKey, "unknown key %s in %v%s", key, parent, hint())
	}
}

// homeOf returns a hint where exactly one member of s takes the key, which is then indented too little.
func (s *shape) homeOf(key string) string {
	var homes []string
	for name, member := range s.Properties {
		takes := func(option *shape) bool { return option.Properties[key] != nil }
		if takes(member) || slices.ContainsFunc(member.OneOf, takes) {
			homes = append(homes, name)
		}
	}
	if len(homes) != 1 {
		return ""
	}
	return "; does it belong under " + text.Quote(homes[0]) + "?"
}

var kindNames = map[kind]string{
	kindNull: "empty", kindString: "a string", kindBoolean: "a boolean", kindInteger: "a number", kindNumber: "a number",
	kindList: "a list", kindMapping: "a mapping",
}

func (c *checker) wrongType(n *node, s *shape) {
	var wanted []string
	for _, k := range s.Type {
		if k != kindNull && !slices.Contains(wanted, kindNames[k]) {
			wanted = append(wanted, kindNames[k])
		}
	}
	hint := ""
	switch {
	case n.kind == kindNull:
		hint = "; give it a value or remove it"
	case strings.Contains(n.written, noBreakSpace):
		hint = noBreakHint
	case n.kind == kindString && slices.Contains(s.Type, kindList):
		hint = "; start each entry of a list on a line of its own, with \"-\" and a space"
	case s.admits(kindString) && n.kind != kindList && (n.kind != kindMapping || len(n.items) == 1):
		hint = "; if it is meant as text, put it in quotes"
	}
	c.errorf(n.position, RuleValue, "%v must be %s, but is %s%s", n, strings.Join(wanted, " or "), kindNames[n.kind], hint)
}

// dropsEntries asks compose-go whether, in a service's list under key, a later
// entry replaces an earlier one, as a second mount on one target does. A fault
// in such a list may be in an entry that does not count.
func dropsEntries(key string, entries []*node) (drops bool) {
	defer func() { _ = recover() }() // it panics on an entry of the wrong type, which is then a fault
	service := map[string]any{key: plain(&node{kind: kindList, items: entries})}
	model := map[string]any{"services": map[string]any{"s": service}}
	if key == "volumes" { // which cleans their targets
		_, _ = transform.Canonical(model, true)
	}
	_, err := override.EnforceUnicity(model)
	return err == nil && len(service[key].([]any)) < len(entries)
}

// plain returns n as Go values, exact enough to tell entries apart.
func plain(n *node) any {
	switch n.kind {
	case kindList:
		list := make([]any, len(n.items))
		for i, item := range n.items {
			list[i] = plain(item)
		}
		return list
	case kindMapping:
		mapping := make(map[string]any, len(n.items))
		for _, item := range n.items {
			mapping[item.key] = plain(item)
		}
		return mapping
	case kindString:
		return n.value
	}
	number, _ := strconv.Atoi(n.value)
	return number
}
