package dockerinspect

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/docker/go-connections/nat"

	"github.com/toolbelt/toolbelt/internal/text"
)

// narrowPort cuts the ranges of a valid "ports" entry down to their first port,
// and says how many more there were. The verdict stays the same, and compose-go
// no longer takes seconds and gigabytes over "1-65535:1-65535".
func narrowPort(spec string) (narrow string, more int) {
	parts := strings.Split(spec, ":")
	last := len(parts) - 1
	ports, protocol, _ := strings.Cut(parts[last], "/")
	first, end, err := nat.ParsePortRange(ports)
	if err != nil || first == end {
		return spec, 0
	}
	parts[last] = strconv.FormatUint(first, 10) + "/" + protocol
	if last > 0 && parts[last-1] != "" {
		hostFirst, hostEnd, err := nat.ParsePortRange(parts[last-1])
		if err != nil || hostEnd-hostFirst != end-first {
			return spec, 0 // the parser refuses this before it expands anything
		}
		parts[last-1] = strconv.FormatUint(hostFirst, 10)
	}
	return strings.Join(parts, ":"), int(end - first)
}

// A binding is a span of the host's ports.
type binding struct {
	node         *node
	service      string
	ip, protocol string // ip is empty for every address
	first, last  int    // -1 where the engine chooses
}

// parsePort reads an entry of "ports", in either syntax.
func parsePort(n *node) (binding, error) {
	b := binding{node: n, ip: n.get("host_ip").known(), protocol: cmp.Or(n.get("protocol").known(), "tcp"), first: -1}
	published, more := n.get("published").known(), 0
	if n.is(kindString) && !n.unknown || n.is(kindInteger) && strings.Trim(n.value, "0123456789") == "" && n.value[0] != '0' {
		var narrow string
		narrow, more = narrowPort(n.value)
		mappings, err := nat.ParsePortSpec(narrow)
		if err != nil {
			return b, err
		}
		b.ip, b.protocol, published = mappings[0].Binding.HostIP, mappings[0].Port.Proto(), mappings[0].Binding.HostPort
	}
	if port, err := strconv.Atoi(published); err == nil { // of a range for one port, the engine picks any
		b.first, b.last = port, port+more
	}
	if b.ip == "0.0.0.0" {
		b.ip = ""
	}
	return b, nil
}

func (c *checker) lintPort(n *node) {
	b, err := parsePort(n)
	if err != nil && n.parent.kind == kindList {
		c.errorf(n.position, RulePort, "%s is not a valid port%s; write [[IP:]HOST:]CONTAINER[/PROTOCOL], with ports up to 65535", text.Quote(n.written), n.reason(err))
	} else if b.first == 0 {
		c.warnf(n.position, RulePort, "host port 0 makes the engine choose a port, and another one at each start")
	}
}

// lintHostPorts warns of a host port that the named services publish twice.
func (c *checker) lintHostPorts(p *project, services []string) {
	var bindings []binding
	for _, name := range services {
		for _, n := range p.services[name].all("ports") {
			if b, err := parsePort(n); err == nil && b.first > 0 {
				b.service = name
				bindings = append(bindings, b)
			}
		}
	}
	slices.SortStableFunc(bindings, func(a, b binding) int { return a.first - b.first })

	const anyIP = "any"
	type address struct{ ip, protocol string }
	furthest := map[address]binding{} // of those so far, the one that ends last
	for _, b := range bindings {
		rivals := []string{"", cmp.Or(b.ip, anyIP)}
		for _, ip := range rivals {
			rival := furthest[address{ip, b.protocol}]
			// Compose keeps one of two equal entries of a service.
			if rival.last >= b.first && (rival.service != b.service || rival.node.value != b.node.value) {
				c.warnf(b.node.position, RulePort, "service %s publishes host port %s, which service %s also uses on line %d; only one can start",
					text.Quote(b.service), text.Quote(b.node.field("published").written), text.Quote(rival.service), rival.node.line)
				break
			}
		}
		for _, ip := range []string{b.ip, anyIP} {
			if key := (address{ip, b.protocol}); b.last > furthest[key].last {
				furthest[key] = b
			}
		}
	}
}
