package engine

import (
	"cmp"
	"fmt"
	"maps"
	"net"
	"slices"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/toolbelt/toolbelt/internal/text"
)

// A Port is a container's port, and where the host publishes it.
type Port struct {
	Target    string // as "80/tcp"
	Published bool
	HostIP    string // empty for all addresses
	HostPort  string // empty for any, or a number, or a range
}

// String writes the port as "docker ps" does.
func (p Port) String() string {
	if !p.Published {
		return p.Target
	}
	return net.JoinHostPort(cmp.Or(p.HostIP, "0.0.0.0"), cmp.Or(p.HostPort, "0")) + "->" + p.Target
}

// A portMap is the ports of an inspection.
type portMap map[string][]struct{ HostIP, HostPort string }

func (m portMap) list() []Port {
	var ports []Port
	for _, target := range slices.Sorted(maps.Keys(m)) {
		if len(m[target]) == 0 {
			ports = append(ports, Port{Target: target})
		}
		for _, host := range m[target] {
			ports = append(ports, Port{Target: target, Published: true, HostIP: host.HostIP, HostPort: host.HostPort})
		}
	}
	return ports
}

// portsText is the ports of a row of the list: Docker's text, or the objects of
// Podman or of the API, written the same way.
type portsText string

func (p *portsText) UnmarshalJSONFrom(decoder *jsontext.Decoder) error {
	if decoder.PeekKind() != '[' {
		return json.UnmarshalDecode(decoder, (*string)(p))
	}
	var objects []struct {
		// Podman's names. The lenient options match host_ip too.
		HostIP, Protocol               string
		HostPort, ContainerPort, Range int

		// The API's names.
		IP, Type                string
		PublicPort, PrivatePort int
	}
	if err := json.UnmarshalDecode(decoder, &objects); err != nil {
		return err
	}
	ranges := make([]portRange, len(objects))
	for i, o := range objects {
		ranges[i] = portRange{
			hostIP:   cmp.Or(o.HostIP, o.IP),
			protocol: cmp.Or(o.Protocol, o.Type),
			host:     cmp.Or(o.HostPort, o.PublicPort),
			target:   cmp.Or(o.ContainerPort, o.PrivatePort),
			count:    max(o.Range, 1),
		}
	}
	if len(objects) > 0 && objects[0].PrivatePort != 0 { // the API lists single ports, in no order
		ranges = joinRanges(ranges)
	}
	var list []string
	for _, r := range ranges {
		list = append(list, r.String())
	}
	*p = portsText(text.Join(list))
	return nil
}

// A portRange is count ports from target on, published from host on unless that is 0.
type portRange struct {
	hostIP, protocol    string
	host, target, count int
}

func (r portRange) String() string {
	return Port{
		Target:    span(r.target, r.count) + "/" + r.protocol,
		Published: r.host != 0,
		HostIP:    r.hostIP,
		HostPort:  span(r.host, r.count),
	}.String()
}

// joinRanges follows the docker CLI, which joins neighbouring ports unless the
// host gives them other numbers, and lists those that it does last.
func joinRanges(ranges []portRange) []portRange {
	slices.SortFunc(ranges, func(a, b portRange) int {
		return cmp.Or(a.target-b.target, strings.Compare(a.hostIP, b.hostIP), a.host-b.host,
			strings.Compare(a.protocol, b.protocol))
	})
	var joined, renumbered []portRange
	for _, r := range ranges {
		if r.host != 0 && r.host != r.target {
			renumbered = append(renumbered, r)
			continue
		}
		i := slices.IndexFunc(joined, func(before portRange) bool {
			return before.hostIP == r.hostIP && before.protocol == r.protocol && before.target+before.count == r.target
		})
		if i < 0 {
			joined = append(joined, r)
		} else {
			joined[i].count += r.count
		}
	}
	return slices.Concat(joined, renumbered)
}

func span(first, count int) string {
	if count == 1 {
		return strconv.Itoa(first)
	}
	return fmt.Sprintf("%d-%d", first, first+count-1)
}
