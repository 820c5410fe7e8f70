package dockerinspect

import (
	"bytes"
	"errors"
	"io"
	"regexp"
	"strconv"

	older "go.yaml.in/yaml/v3"
	"go.yaml.in/yaml/v4"
)

// Compose is built with an earlier YAML parser than ours, one that hangs on
// alias bombs. Where the two read a text differently, v3 sides with Compose's.

// tolerated are our parser's complaints about what Compose may accept, as `"80:80"#web` and `[cat, -]`.
var tolerated = []string{"comment without preceding whitespace", "cannot start any token"}

// refusals are what our parser accepts, and Compose in most places does not.
var refusals = []struct {
	sign            string
	line, complaint *regexp.Regexp
	message         string
}{
	{
		"\t", regexp.MustCompile(`^[ -]*\t`), regexp.MustCompile(`^yaml: (?:line (\d+): )?found (?:a tab|character that cannot start)`),
		"a tab is used as indentation, which Compose refuses even on a blank line, before a comment or after \"-\"; use spaces",
	},
	{
		`\/`, regexp.MustCompile(`\\/`), regexp.MustCompile(`^yaml: (?:line (\d+): )?found unknown escape`),
		`Compose does not know the escape \/; drop the backslash, or use single quotes`,
	},
}

// lintDialect reports the first thing in a valid YAML text that Compose cannot read.
func (c *checker) lintDialect(f *file, data []byte) {
	for _, r := range refusals {
		if !bytes.Contains(data, []byte(r.sign)) {
			continue
		}
		_, err := documents[older.Node](older.NewDecoder(bytes.NewReader(data)))
		if err == nil {
			return
		}
		m := r.complaint.FindStringSubmatch(err.Error())
		if m == nil {
			continue
		}
		from, _ := strconv.Atoi(m[1]) // the fault's line, or where its value starts
		number := 0
		for line := range bytes.Lines(data) {
			if number++; number >= from && r.line.Match(line) {
				c.errorf(position{f, number, 1}, RuleSyntax, "%s", r.message)
				return
			}
		}
	}
}

// decode returns the documents of a text, up to one past the limit.
func decode(data []byte) ([]*yaml.Node, error) {
	docs, err := documents[yaml.Node](yaml.NewDecoder(bytes.NewReader(data)))
	if err == nil || !containsAny(err.Error(), tolerated...) {
		return docs, err
	}
	olderDocs, olderErr := documents[older.Node](older.NewDecoder(bytes.NewReader(data)))
	if olderErr != nil {
		return nil, err
	}
	return convert(olderDocs, map[*older.Node]*yaml.Node{}), nil
}

func documents[Node any](in interface{ Decode(any) error }) (docs []*Node, err error) {
	for len(docs) <= maxDepth {
		doc := new(Node)
		if err := in.Decode(doc); errors.Is(err, io.EOF) {
			break
		} else if err != nil {
			return nil, err
		}
		docs = append(docs, doc)
	}
	return docs, nil
}

// convert copies v3's nodes. The two versions number kinds and styles alike.
func convert(nodes []*older.Node, anchors map[*older.Node]*yaml.Node) (copies []*yaml.Node) {
	for _, o := range nodes {
		y := &yaml.Node{
			Kind: yaml.Kind(o.Kind), Style: yaml.Style(o.Style), Tag: o.Tag, Value: o.Value,
			Anchor: o.Anchor, Alias: anchors[o.Alias], Line: o.Line, Column: o.Column,
		}
		if o.Anchor != "" {
			anchors[o] = y
		}
		y.Content = convert(o.Content, anchors)
		copies = append(copies, y)
	}
	return copies
}
