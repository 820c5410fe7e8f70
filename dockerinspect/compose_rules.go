package dockerinspect

import (
	"cmp"
	"iter"
	"maps"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/compose-spec/compose-go/v2/format"
	"github.com/compose-spec/compose-go/v2/types"

	"github.com/toolbelt/toolbelt/internal/text"
)

// lintObsolete reports the keys that compose-go would log about, and so never
// sees. The names are those that earlier documents gave to resources.
func (c *checker) lintObsolete(doc *node, names map[string]*node) {
	if version := doc.get("version"); version != nil {
		c.warnf(version.position, RuleObsolete, "version is obsolete and ignored; remove it")
	}
	if doc.replaces {
		clear(names)
	}
	for _, resource := range resources(doc) {
		id := resource.parent.key + "." + resource.key
		name, old := cmp.Or(resource.get("name"), names[id]), resource.get("external").get("name")
		names[id] = cmp.Or(old, name)
		if old == nil {
			continue
		}
		c.warnf(old.position, RuleObsolete, "external.name is deprecated; write \"external: true\" and \"name\" side by side")
		if name != nil && !name.unknown && !old.unknown && (name.value != old.value || name.kind != old.kind) {
			c.errorf(old.position, RuleValue, "name and external.name of %v differ; keep only name", resource)
		}
	}
}

// resources returns the networks, volumes, secrets, configs and models that a document declares.
func resources(doc *node) (all []*node) {
	for _, section := range resourceSections {
		all = append(all, doc.get(section).children()...)
	}
	return all
}

var restartPolicy = regexp.MustCompile(`^(no|always|unless-stopped|on-failure(:\d+)?)$`)

// lintService reports what one layer of a service shows alone.
func (c *checker) lintService(service *node) {
	for _, port := range service.get("ports").children() {
		c.lintPort(port)
	}
	for _, mount := range service.get("volumes").children() {
		source := mount.get("source").known()
		if mount.is(kindString) && !mount.unknown {
			volume, err := format.ParseVolume(mount.value)
			if source = volume.Source; err != nil && mount.parent.kind == kindList {
				c.errorf(mount.position, RuleValue, "%s is not a valid volume%s; write SOURCE:TARGET[:MODE]", text.Quote(mount.written), mount.reason(err))
			}
		}
		if strings.HasSuffix(source, "/docker.sock") {
			c.warnf(mount.position, RuleHostAccess, "%v mounts the Docker socket, which gives the container control of the host", service)
		}
	}
	if restart := service.get("restart"); restart.is(kindString) && restart.known() != "" && !restartPolicy.MatchString(restart.value) {
		c.warnf(restart.position, RuleValue, "restart policy %s is unknown, and the engine will refuse it; use no, always, on-failure or unless-stopped", text.Quote(restart.written))
	}
	if privileged := service.get("privileged"); yesOrNo(privileged.known()) == "true" {
		c.warnf(privileged.position, RuleHostAccess, "%v is privileged, which gives the container control of the host", service)
	}
}

// reason returns a parser's error about n, unless it could quote a variable's value.
func (n *node) reason(err error) string {
	if n.secret {
		return " once its variables have their values"
	}
	return " (" + err.Error() + ")"
}

// yesOrNo returns "true" or "false" for a word that Compose reads as one, and else "".
func yesOrNo(word string) string {
	switch strings.ToLower(word) {
	case "true", "y", "yes", "on":
		return "true"
	case "false", "n", "no", "off":
		return "false"
	}
	return ""
}

// lintProject reports what takes the whole project to see.
func (c *checker) lintProject(p *project, main *file) {
	// Compose holds only enabled services to these rules, and a tag can undo a layer.
	var certain []string
	for _, name := range c.services {
		d := p.services[name]
		c.affordHooks(d)
		doubtful := func(layer *node) bool { return layer.replaces || layer.kind != kindMapping }
		if !d.open && !slices.ContainsFunc(d.layers, doubtful) && len(d.all("profiles")) == 0 {
			certain = append(certain, name)
		}
	}
	slices.SortStableFunc(certain, func(a, b string) int { return p.services[a].at().line - p.services[b].at().line })
	c.lintHostPorts(p, certain)
	if p.open {
		return
	}
	if len(p.services) == 0 {
		c.noService(main)
	}
	containers := map[string]string{}
	needs := map[string][]string{}
	for _, name := range certain {
		d := p.services[name]
		if image := d.last("image"); d.last("build") == nil && d.last("provider") == nil && (image == nil || image.kind == kindString && image.value == "") {
			c.errorf(d.at(), RuleValue, "service %s has neither an image nor a build", text.Quote(name))
		}
		if pid := d.layers[0].get("pid"); pid != nil && d.last("pid") == nil { // the schema allows it, and Compose panics
			c.errorf(pid.position, RuleValue, "%v is empty; give it a value or remove it", pid)
		}
		if n := d.last("container_name"); n.known() != "" {
			if first, taken := containers[n.value]; taken {
				c.errorf(n.position, RuleContainerName, "services %s and %s both have container_name %s", text.Quote(first), text.Quote(name), text.Quote(n.written))
			}
			containers[n.value] = name
		}
		for _, n := range d.all("depends_on") {
			if _, declared := p.services[n.name()]; declared {
				needs[name] = append(needs[name], n.name())
			} else if n.name() != "" {
				c.undefined(name, "depends_on", n, n.name(), maps.Keys(p.services))
			}
		}
		c.lintResources(p, name)
	}
	for _, cycle := range cycles(certain, needs) {
		from, to := cycle[len(cycle)-2], cycle[0]
		entries := p.services[from].all("depends_on")
		closing := entries[slices.IndexFunc(entries, func(n *node) bool { return n.name() == to })]
		c.errorf(closing.position, RuleCycle, "dependency cycle: %s", strings.Join(cycle, " -> "))
	}
}

func (d definition) at() position { return d.layers[len(d.layers)-1].position }

func (c *checker) noService(main *file) {
	at := position{file: main}
	if len(main.docs) > 0 {
		at = cmp.Or(main.docs[0].get("services"), main.docs[0]).position
	}
	c.errorf(at, RuleValue, "the project has no service; declare one under \"services\"")
}

// affordHooks counts the copy of its service that compose-go gives each pre_start hook.
func (c *checker) affordHooks(d definition) {
	hooks := len(d.all("pre_start"))
	for _, layer := range d.layers {
		c.spend(layer.position, hooks*layer.size, 0)
	}
}

// lintResources reports the networks, volumes, secrets, configs and models that a service uses undeclared.
func (c *checker) lintResources(p *project, service string) {
	for _, section := range resourceSections {
		entries := p.services[service].all(section)
		dropped := sync.OnceValue(func() bool { return dropsEntries(section, entries) })
		for _, entry := range entries {
			source, name := entry, entry.name()
			if entry.is(kindMapping) && entry.parent.kind == kindList {
				source = entry.get("source")
				name = source.known()
			}
			if section == "volumes" {
				name = namedVolume(entry)
			}
			if name != "" && !p.resources[section][name] && (section != "networks" || name != "default") && !dropped() {
				c.undefined(service, section, source, name, maps.Keys(p.resources[section]))
			}
		}
	}
}

// namedVolume returns the volume that a mount needs declared, or "".
func namedVolume(mount *node) string {
	volume := types.ServiceVolumeConfig{Type: mount.get("type").known(), Source: mount.get("source").known()}
	if mount.is(kindString) {
		var err error
		if volume, err = format.ParseVolume(mount.known()); err != nil {
			return ""
		}
	}
	if volume.Type != types.VolumeTypeVolume {
		return ""
	}
	return volume.Source
}

// undefined reports that n, under a service's key, names something that is not among the declared.
func (c *checker) undefined(service, key string, n *node, name string, declared iter.Seq[string]) {
	suggestion, section, advice := guess{name, declared}, key, ""
	if n.secret {
		suggestion, name = guess{}, n.written
	}
	if key == "depends_on" {
		section = "services"
	} else if key == "volumes" && strings.ContainsAny(name, "/.") {
		advice = " (a host path starts with \"./\" or \"/\")"
	}
	c.errorf(n.position, RuleUndefined, "%s of service %s names %s, which is not declared in the top-level %s%s%v",
		key, text.Quote(service), text.Quote(name), section, advice, suggestion)
}

// cycles returns cycles of a graph, each ending with its first name, in linear
// time: compose-go's own search follows every path.
func cycles(names []string, edges map[string][]string) (found [][]string) {
	const done = -1
	depths := map[string]int{} // from 1, while a name is on the path
	var path []string
	var visit func(name string)
	visit = func(name string) {
		switch depth := depths[name]; {
		case depth == 0:
			path = append(path, name)
			depths[name] = len(path)
			for _, next := range edges[name] {
				visit(next)
			}
			path, depths[name] = path[:len(path)-1], done
		case depth != done && len(found) <= maxFindings:
			found = append(found, append(slices.Clone(path[depth-1:]), name))
		}
	}
	for _, name := range names {
		visit(name)
	}
	return found
}
