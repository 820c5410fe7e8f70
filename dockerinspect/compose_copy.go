package dockerinspect

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/compose-spec/compose-go/v2/template"
)

// copies are what compose-go sees of a project: its files with aliases expanded,
// and without whatever would make compose-go log, open a file or run long. Each
// variable's value and each path to read is a ticket, which only this type can
// redeem, so no value reaches the disk.
type copies struct {
	*checker
	prefix  string // starts every ticket; no file can know it
	tickets []ticket
	issued  map[any]string
	keys    map[string]bool // every key that occurs
	mask    mask
	omitted map[*node]bool // while the cause of a fault is searched for

	written map[*file]string // the path of each copy, under the present mask
	diskErr error
}

// A ticket stands for one of a value, a Compose file, and the uses of an env file.
type ticket struct {
	value *node
	file  *file
	uses  []envFile
}

// A mask says what becomes of the values that hold a variable's.
type mask int

const (
	unmasked mask = iota
	replaced      // by a stand-in
	dropped       // left out, but for an image
)

func newCopies(c *checker) *copies {
	cp := &copies{checker: c, prefix: rand.Text() + "-", issued: map[any]string{}, keys: map[string]bool{}}
	for _, f := range c.files {
		for _, doc := range f.docs {
			cp.clean(doc)
		}
	}
	return cp
}

// issue returns the ticket for subject, which is t unless it has one.
func (cp *copies) issue(subject any, t ticket) string {
	if _, ok := cp.issued[subject]; !ok {
		cp.issued[subject] = cp.prefix + strconv.Itoa(len(cp.tickets))
		cp.tickets = append(cp.tickets, t)
	}
	return cp.issued[subject]
}

// redeem returns the ticket that s is or, as a path, ends with. It is blank for anything else.
func (cp *copies) redeem(s string) *ticket {
	if _, number, ok := strings.Cut(s, cp.prefix); ok {
		if i, err := strconv.Atoi(number); err == nil && 0 <= i && i < len(cp.tickets) {
			return &cp.tickets[i]
		}
	}
	return &ticket{}
}

// clean changes a document into what compose-go may see.
func (cp *copies) clean(doc *node) {
	if version := doc.get("version"); version.is(kindString) {
		version.remove()
	}
	for _, resource := range resources(doc) {
		if old := resource.get("external").get("name"); old != nil {
			old.remove()
			if resource.get("name") == nil { // or else lint has seen that the two agree
				old.parent, resource.items = resource, append(resource.items, old)
			}
		}
	}
	for _, section := range workloadSections {
		for _, service := range doc.get(section).children() {
			cp.cleanService(service)
			for _, hook := range service.get("pre_start").children() {
				cp.cleanService(hook)
			}
		}
	}
	for _, entry := range doc.get("include").children() {
		if entry.kind == kindString || entry.kind == kindMapping || entry.kind == kindNull {
			cp.cleanInclude(entry)
		}
	}
	doc.walk(func(n *node) {
		cp.keys[n.key] = true
		if n.kind != kindString {
			return
		}
		if booleanKeys()[n.key] { // compose-go logs each "yes"
			n.value = cmp.Or(yesOrNo(n.value), n.value)
		}
		// It expands "~" from the host's HOME, and logs where there is none.
		if n.value = strings.ReplaceAll(n.value, "=~", "=/~"); strings.HasPrefix(n.value, "~") {
			n.value = "/" + n.value
		}
	})
}

func (cp *copies) cleanService(service *node) {
	for _, port := range service.get("ports").children() {
		if port.kind == kindString {
			port.value, _ = narrowPort(port.value)
		}
	}
	if path := service.get("extends").get("file"); path != nil && path.links != nil {
		path.set(cp.issue(path.links[0], ticket{file: path.links[0]}))
	}
	for _, key := range []string{"env_file", "label_file"} {
		for _, entry := range service.get(key).list() {
			if path := entry.field("path"); path.is(kindString) {
				use := envFile{at: path.position, place: cp.resolve(path.file.dir, path), service: service.key}
				path.set(cp.issue(cmp.Or(use.path, use.shown), ticket{}))
				t := cp.redeem(path.value)
				t.uses = append(t.uses, use)
			}
		}
	}
	for _, key := range []string{"develop", "x-develop"} {
		for _, watch := range service.get(key).get("watch").children() {
			if path := watch.get("path"); path.is(kindString) && path.value != "" {
				path.set("/") // compose-go follows the links in it
			}
		}
	}
}

// cleanInclude names the entry's copies, and keeps compose-go from reading an env file.
func (cp *copies) cleanInclude(entry *node) {
	str := func(key, value string) *node {
		n := &node{key: key}
		n.set(value)
		return n
	}
	paths := &node{key: "path", kind: kindList}
	for _, f := range entry.links {
		paths.items = append(paths.items, str("", cp.issue(f, ticket{file: f})))
	}
	entry.kind, entry.secret = kindMapping, false
	entry.items = []*node{paths, str("env_file", "/dev/null"), str("project_directory", cp.dir)}
}

// text returns the copy of f.
func (cp *copies) text(f *file) []byte {
	out := []byte("\n") // or compose-go would look on disk for an empty file
	for _, doc := range f.docs {
		out = append(cp.write(append(out, "--- "...), doc), '\n')
	}
	return out
}

// longMapping is the most keys that a copy writes in one pair of braces.
const longMapping = 1_000

// write appends n in YAML's flow style.
func (cp *copies) write(out []byte, n *node) []byte {
	if n.override && (n.kind == kindList || n.kind == kindMapping || n.tag == "!!str") {
		out = append(out, "!override "...)
	}
	switch {
	case n.kind == kindMapping && len(n.items) > longMapping && !n.replaces && n.get("<<") == nil:
		// The YAML decoder compares each key of a mapping with all the others.
		out = append(out, "{<<: ["...)
		for part := range slices.Chunk(n.items, longMapping) {
			out = append(cp.writeItems(out, &node{kind: kindMapping, items: part}), ',')
		}
		return append(out, "]}"...)
	case n.kind == kindList || n.kind == kindMapping:
		return cp.writeItems(out, n)
	case n.secret:
		return strconv.AppendQuote(out, cp.issue(n, ticket{value: n}))
	case n.tag != "!!str":
		out = append(append(out, n.tag...), ' ')
	}
	return strconv.AppendQuote(out, n.value)
}

func (cp *copies) writeItems(out []byte, n *node) []byte {
	brackets := "[]"
	if n.kind == kindMapping {
		brackets = "{}"
	}
	out = append(out, brackets[0])
	resets := map[string]bool{}
	for _, key := range n.resets {
		resets[key] = true
	}
	for _, item := range n.items {
		if cp.omitted[item] || item.secret && cp.mask == dropped && item.key != "image" {
			continue
		}
		if n.kind == kindMapping {
			out = appendKey(out, item.key)
			// A key that is reset and also merged in has the merged value alone.
			item.override = item.override || resets[item.key]
			delete(resets, item.key)
		}
		out = append(cp.write(out, item), ",\n "...)
	}
	for key := range resets {
		out = append(appendKey(out, key), "!reset null,\n "...)
	}
	return append(out, brackets[1])
}

// appendKey writes the explicit form, which has no limit on its length.
func appendKey(out []byte, key string) []byte {
	return append(strconv.AppendQuote(append(out, "? "...), key), ": "...)
}

// substitute stands in for compose-go's interpolation, which has been done.
func (cp *copies) substitute(s string, _ template.Mapping) (string, error) {
	if err := cp.ctx.Err(); err != nil {
		panic(err) // after an error compose-go would go on; load recovers
	}
	n := cp.redeem(s).value
	switch {
	case n == nil:
		return s, nil
	case cp.mask == unmasked:
		return n.value, nil
	case n.value == "1":
		return "2", nil
	}
	return "1", nil
}

// Accept takes every path, so that compose-go's own loader gets none.
func (cp *copies) Accept(string) bool { return true }

// Dir is where a copy's relative paths start, which no longer matters.
func (cp *copies) Dir(string) string { return cp.dir }

// Load writes a copy where compose-go can read it.
func (cp *copies) Load(ctx context.Context, path string) (string, error) {
	f := cp.redeem(path).file
	if f == nil {
		return "", errors.New("an extends whose file and service stand in different documents is not followed; write them together")
	}
	if cp.diskErr == nil && cp.written[f] == "" {
		cp.written[f], cp.diskErr = cp.temp.write(cp.issued[f], cp.text(f))
	}
	return cp.written[f], cmp.Or(cp.diskErr, ctx.Err())
}

// restore puts the names of files in the place of their tickets.
func (cp *copies) restore(message string) string {
	if cp.temp.path != "" {
		message = strings.ReplaceAll(message, cp.temp.path+string(filepath.Separator), "")
	}
	return regexp.MustCompile(cp.prefix+`\d+`).ReplaceAllStringFunc(message, func(s string) string {
		if t := cp.redeem(s); t.file != nil {
			return t.file.shown
		} else if t.uses != nil {
			return t.uses[0].shown
		}
		return "…"
	})
}
