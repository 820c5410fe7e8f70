package dockerinspect

import (
	"errors"
	"maps"
	"slices"
	"strings"

	"github.com/toolbelt/toolbelt/internal/text"
)

var (
	workloadSections = []string{"services", "jobs"}
	resourceSections = []string{"networks", "volumes", "secrets", "configs", "models"}
)

// A project is what a group of files declares. Nothing is merged: that is
// compose-go's job, and lint only needs to know where each part stands.
type project struct {
	services  map[string]definition
	resources map[string]map[string]bool // by section, then name
	files     []*file
	size      int  // in nodes
	open      bool // whether something unseen may add or remove services
}

// A definition is the mappings that Compose merges into one service, in order.
type definition struct {
	layers []*node
	open   bool // whether there may be more
}

func (d definition) plus(more definition) definition {
	layers := slices.Clip(d.layers)
	for _, layer := range more.layers {
		if !slices.Contains(d.layers, layer) { // a diamond brings one twice
			layers = append(layers, layer)
		}
	}
	return definition{layers, d.open || more.open}
}

// last returns the value that the last layer to set key gives it.
func (d definition) last(key string) *node {
	for _, layer := range slices.Backward(d.layers) {
		if n := layer.get(key); n != nil && n.kind != kindNull {
			return n
		}
	}
	return nil
}

// all returns the entries that any layer lists under key.
func (d definition) all(key string) (entries []*node) {
	for _, layer := range d.layers {
		entries = append(entries, layer.get(key).children()...)
	}
	return entries
}

func newProject() *project {
	p := &project{services: map[string]definition{}, resources: map[string]map[string]bool{}}
	for _, section := range resourceSections {
		p.resources[section] = map[string]bool{}
	}
	return p
}

func (p *project) absorb(other *project) {
	for name, d := range other.services {
		p.services[name] = p.services[name].plus(d)
	}
	for section, names := range other.resources {
		maps.Copy(p.resources[section], names)
	}
	p.open = p.open || other.open
}

// merge lints files that Compose merges in order, with all that they include and extend.
func (c *checker) merge(files []*file, vars *scope) *project {
	p, names, first, nodesBefore := newProject(), map[string]*node{}, true, c.nodes
	for _, f := range files {
		p.open = p.open || !f.parsed
		c.including = append(c.including, f.path)
		for _, doc := range f.docs {
			doc.walk(func(n *node) { c.interpolate(n, vars) })
			if c.stopped() {
				break
			}
			c.lintSchema(doc, !first || doc.get("include") != nil)
			c.lintObsolete(doc, names)
			p.absorb(c.declare(doc, vars))
			p.size, first = p.size+doc.size, false
		}
		c.including = c.including[:len(c.including)-1]
	}
	p.size += c.nodes - nodesBefore // what the files include and extend
	return p
}

// declare returns what one document adds to a project.
func (c *checker) declare(doc *node, vars *scope) *project {
	p := newProject()
	includes := doc.get("include")
	if includes != nil && includes.kind != kindList && includes.kind != kindNull {
		c.errorf(includes.position, RuleValue, "include must be a list")
		p.open, includes = true, nil
	}
	for _, entry := range includes.children() {
		p.absorb(c.include(entry, vars))
	}
	included := maps.Clone(p.services)
	for _, section := range workloadSections {
		members := doc.get(section)
		if !members.is(kindMapping) {
			p.open = p.open || members != nil
			continue
		}
		p.open = p.open || members.override || len(members.resets) > 0
		siblings := family{vars: vars, members: byKey(members), included: included, open: p.open}
		for _, member := range members.items {
			if d := c.inherit(member.key, siblings, nil); section == "services" {
				p.services[member.key] = d
			}
		}
	}
	for _, n := range resources(doc) {
		p.resources[n.parent.key][n.name()] = true
	}
	p.open = p.open || len(doc.resets) > 0 || !doc.is(kindMapping)
	return p
}

func byKey(mappings ...*node) map[string][]*node {
	members := map[string][]*node{}
	for _, mapping := range mappings {
		for _, n := range mapping.children() {
			members[n.key] = append(members[n.key], n)
		}
	}
	return members
}

type includeKey struct {
	paths, dir string // with a NUL after each path
	vars       *scope
}

// include reads the files of one entry of "include".
func (c *checker) include(entry *node, outer *scope) *project {
	paths, envFiles, dirs := entry.field("path").list(), entry.get("env_file").list(), entry.get("project_directory").list()
	if !c.lintInclude(entry, slices.Concat(paths, envFiles, dirs)) || c.root == nil || c.stopped() {
		return &project{open: true}
	}
	if len(c.including) > 2 && len(envFiles)+len(dirs) > 0 {
		c.unvetted = "the CLI resolves the env_file and project_directory of a deeply nested include from another folder"
	}
	var places []place
	var joined []byte
	for _, n := range paths {
		p := c.locate(n)
		if slices.Contains(c.including, p.path) {
			c.errorf(n.position, RuleCycle, "include cycle: %s includes itself, directly or through other files", text.Quote(p.shown))
			return &project{open: true}
		}
		places, joined = append(places, p), append(joined, p.path+"\x00"...)
	}
	if len(places) == 0 {
		c.warnf(entry.position, RuleValue, "%v has no path, so it includes nothing", entry)
		c.unvetted = "an include has no path"
		return &project{}
	}
	dir := places[0].parent()
	if len(dirs) > 0 && dirs[0].value != "" {
		dir = c.resolve(entry.file.dir, dirs[0])
		if _, _, err := c.stat(dir); errors.Is(err, errOutside) {
			c.unreadable(dirs[0].position, dir, err)
			return &project{open: true}
		}
	}
	key := includeKey{string(joined), dir.path, outer}
	if _, _, err := c.stat(places[0]); err == nil { // or its .env would be one more finding
		key.vars = c.withEnvFiles(outer, entry.position, dir, envFiles)
	}
	p := c.included[key]
	switch {
	case p != nil:
		c.spend(entry.position, 1+p.size/copiesPerNode, 0)
	case len(c.including) > maxDepth:
		c.refuse(entry.position, "includes are nested more than 64 deep")
		return &project{open: true}
	default:
		var files []*file
		for i, place := range places {
			files = append(files, c.open(paths[i], place, dir))
		}
		p = c.merge(files, key.vars)
		p.files, c.included[key] = files, p
	}
	entry.links = p.files
	return p
}

// lintInclude reports whether an entry is sound. Compose does not hold it to the schema.
func (c *checker) lintInclude(entry *node, paths []*node) bool {
	keys := []string{"path", "env_file", "project_directory"}
	sound := true
	if entry.is(kindList) || entry.get("project_directory").is(kindList) {
		paths = []*node{entry}
	}
	for _, n := range paths {
		if n.kind != kindString {
			c.errorf(n.position, RuleValue, "%v must be a path, or a mapping with a path", n)
		}
		sound = sound && n.kind == kindString && !n.unknown
	}
	for _, n := range entry.children() {
		switch {
		case entry.kind != kindMapping || slices.Contains(keys, n.key):
		case slices.ContainsFunc(keys, func(key string) bool { return strings.EqualFold(key, n.key) }):
			sound = false // compose-go would read it, past the guards
			c.errorf(n.position, RuleUnknownKey, "write %s in lower case", text.Quote(n.key))
		case !strings.HasPrefix(n.key, "x-"):
			c.warnf(n.position, RuleUnknownKey, "Compose ignores key %s in %v%v", text.Quote(n.key), entry, guess{n.key, slices.Values(keys)})
		}
	}
	return sound
}

// A family is the services that an extends with no file can name.
type family struct {
	file     *file // nil unless it is a file read for an extends
	vars     *scope
	members  map[string][]*node
	included map[string]definition
	open     bool
}

type baseKey struct {
	path string
	vars *scope
}

// inherit returns the named service with all that it extends. The chain is the
// services that led here.
func (c *checker) inherit(name string, among family, chain []*node) (d definition) {
	for _, service := range among.members[name] {
		if extends := service.get("extends"); extends != nil {
			d = d.plus(c.extend(extends, among, append(chain, service)))
		}
		c.lintService(service)
	}
	return d.plus(among.included[name]).plus(definition{layers: among.members[name]})
}

// extend returns the service that an extends names.
func (c *checker) extend(extends *node, among family, chain []*node) definition {
	name, path := extends.field("service"), extends.get("file")
	if path.is(kindNull) {
		path = nil
	}
	switch {
	case !name.is(kindString) || path != nil && path.kind != kindString:
		c.errorf(extends.position, RuleValue, "%v must be a service's name, or a mapping with the strings service and file", extends)
		return definition{open: true}
	case name.unknown || path != nil && (path.unknown || c.root == nil):
		return definition{open: true}
	case len(chain) > maxDepth:
		c.refuse(extends.position, "a chain of extends is more than 64 long")
	case path != nil:
		among = c.base(path, among.vars)
	}
	bases := among.members[name.value]
	if _, included := among.included[name.value]; bases == nil && !included {
		if !among.open {
			c.errorf(name.position, RuleUndefined, "%v names service %s, which is not in that file%v", extends, text.Quote(name.written), name.guess(maps.Keys(among.members)))
		}
		return definition{open: true}
	}
	for _, base := range slices.Concat(bases, among.included[name.value].layers) {
		if slices.Contains(chain, base) {
			c.errorf(extends.position, RuleCycle, "extends cycle: service %s extends itself, directly or through others", text.Quote(base.key))
			return definition{open: true}
		}
		if !c.spend(extends.position, base.size, 0) { // compose-go checks each copy
			return definition{open: true}
		}
	}
	return c.inherit(name.value, among, chain)
}

// base reads the file that an extends names. Compose takes only services from it.
func (c *checker) base(path *node, vars *scope) family {
	p := c.locate(path)
	key := baseKey{p.path, vars}
	base, known := c.bases[key]
	if !known {
		f := c.open(path, p, p.parent())
		var sections []*node
		for _, doc := range f.docs {
			doc.walk(func(n *node) { c.interpolate(n, vars) })
			sections = append(sections, doc.get("services"))
		}
		base = family{file: f, vars: vars, members: byKey(sections...), open: !f.parsed}
		c.bases[key] = base
	}
	for _, doc := range base.file.docs { // compose-go copies the whole file each time
		c.spend(path.position, doc.size/copiesPerNode, 0)
	}
	path.links = []*file{base.file}
	return base
}
