package verdict

import (
	"bytes"
	"slices"
	"strconv"

	"github.com/toolbelt/toolbelt/dockerinspect/internal/compose/project"
	"github.com/toolbelt/toolbelt/dockerinspect/internal/compose/yamltree"
)

// longMapping is the most keys that a copy writes in one pair of braces: the
// YAML decoder compares each key of a mapping with all the others.
const longMapping = 1_000

// text returns the copy of a file.
func (c *copies) text(f *project.File) []byte {
	var out bytes.Buffer
	out.WriteString("\n") // or compose-go would look on disk for an empty file
	for _, document := range f.Documents {
		out.WriteString("--- ")
		c.write(&out, document)
		out.WriteString("\n")
	}
	return out.Bytes()
}

// write writes n in YAML's flow style.
func (c *copies) write(out *bytes.Buffer, n *yamltree.Node) {
	isCollection := n.Kind == yamltree.List || n.Kind == yamltree.Mapping
	if n.Override && (isCollection || n.Tag == yamltree.StringTag) {
		out.WriteString("!override ")
	}
	switch {
	case n.Kind == yamltree.List:
		c.writeList(out, n)
	case isCollection && len(n.Items) > longMapping && !n.Replaces && n.Get("<<") == nil:
		out.WriteString("{<<: [")
		for part := range slices.Chunk(n.Items, longMapping) {
			c.writeMapping(out, part, nil)
			out.WriteString(",")
		}
		out.WriteString("]}")
	case isCollection:
		c.writeMapping(out, n.Items, n.Resets)
	case n.FromVariable:
		writeQuoted(out, c.placeholder(n, original{value: n}))
	case n.Tag == yamltree.StringTag:
		writeQuoted(out, n.Value)
	default:
		out.WriteString(n.Tag + " ")
		writeQuoted(out, n.Value)
	}
}

const separator = ",\n "

func (c *copies) writeList(out *bytes.Buffer, list *yamltree.Node) {
	out.WriteString("[")
	for _, item := range list.Items {
		if !c.leavesOut(item) {
			c.write(out, item)
			out.WriteString(separator)
		}
	}
	out.WriteString("]")
}

func (c *copies) writeMapping(out *bytes.Buffer, members []*yamltree.Node, resetKeys []string) {
	resets := map[string]bool{}
	for _, key := range resetKeys {
		resets[key] = true
	}
	out.WriteString("{")
	for _, member := range members {
		if c.leavesOut(member) {
			continue
		}
		// A key that is reset and also merged in has the merged value alone.
		member.Override = member.Override || resets[member.Key]
		delete(resets, member.Key)
		writeKey(out, member.Key)
		c.write(out, member)
		out.WriteString(separator)
	}
	for key := range resets {
		writeKey(out, key)
		out.WriteString("!reset null" + separator)
	}
	out.WriteString("}")
}

func (c *copies) leavesOut(n *yamltree.Node) bool {
	return n.FromVariable && c.values == noValues && n.Key != "image"
}

// writeKey writes the explicit form, which has no limit on its length.
func writeKey(out *bytes.Buffer, key string) {
	out.WriteString("? ")
	writeQuoted(out, key)
	out.WriteString(": ")
}

func writeQuoted(out *bytes.Buffer, s string) {
	out.Write(strconv.AppendQuote(out.AvailableBuffer(), s))
}
