package diagnosis

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/toolbelt/toolbelt/dockerinspect/internal/compose/project"
	"github.com/toolbelt/toolbelt/dockerinspect/internal/engine"
)

// hostNames returns the service behind each name that a sibling may use for it, in lower case.
func (j *judge) hostNames() map[string]string {
	hosts := map[string]string{}
	for _, m := range j.Members {
		if m.isReplica() {
			for _, name := range namesOf(m.Container) {
				hosts[name] = m.Service()
			}
		}
	}
	for service := range j.replicas { // which wins over another's alias
		hosts[strings.ToLower(service)] = service
	}
	return hosts
}

func namesOf(c *engine.Container) []string {
	names := []string{strings.ToLower(c.Name), strings.ToLower(c.Service())}
	for _, network := range c.Networks {
		for _, alias := range network.Aliases {
			if !strings.Contains(alias, ".") { // a public name resolves without the network
				names = append(names, strings.ToLower(alias))
			}
		}
	}
	return names
}

// callsOneThatIsDown reports whether a service's variables name, as a host, another that does not work.
func (j *judge) callsOneThatIsDown(service string) bool {
	if j.replicas[service] == nil {
		return false
	}
	for key, value := range environmentOf(j.replicas[service][0].Container) {
		for _, host := range hostsIn(key, value) {
			if sibling := j.hosts[host]; sibling != "" && sibling != service && j.isDown(sibling) {
				return true
			}
		}
	}
	return false
}

// findUnreachable looks for variables that name a sibling which the container cannot reach.
func (j *judge) findUnreachable(m Member, service project.Service, environment map[string]string, isFailing bool) {
	keys := map[string][]string{} // by sibling
	for _, key := range slices.Sorted(maps.Keys(environment)) {
		for _, host := range hostsIn(key, environment[key]) {
			sibling := j.hosts[host]
			if sibling == "" || sibling == m.Service() || j.mayReach(m, service, host, sibling) {
				continue
			}
			// One env file for all services gives each the hosts of the others, used or not.
			_, isDependency := m.dependencies()[sibling]
			if service.Environment[key].FromEnvFile && !isDependency && !isFailing && j.servesAnother(m, key, sibling) {
				j.notes.add(noteSharedFile, showableName(key)+" of "+m.Service())
				continue
			}
			keys[sibling] = append(keys[sibling], showableName(key))
		}
	}
	// The host may also stand in a file of its own, as a proxy's upstream does.
	for dependency, condition := range m.dependencies() {
		isCalled := condition != conditionCompleted && j.replicas[dependency] != nil
		if isFailing && isCalled && keys[dependency] == nil && !j.mayReach(m, service, dependency, dependency) {
			j.notes.add(noteApart, m.Service()+" with "+dependency)
		}
	}
	for _, sibling := range slices.Sorted(maps.Keys(keys)) {
		own, _ := j.networksOf(m)
		theirs, _ := j.networksOf(j.replicas[sibling][0])
		j.add(m, Unreachable, fmt.Sprintf("Service %s is the host in %s, but they share no network: "+
			"this is on %s, and that on %s. Give them a common one, and have them recreated.",
			sibling, list(slices.Compact(keys[sibling])), cmp.Or(list(own), "none"), cmp.Or(list(theirs), "none")))
	}
}

// networksOf returns the networks that a container is on, its own or those of
// the one whose it shares, and whether they are known.
func (j *judge) networksOf(m Member) (names []string, known bool) {
	if owner, shares := strings.CutPrefix(m.NetworkMode, "container:"); shares {
		i := slices.IndexFunc(j.Members, func(other Member) bool { return other.ID == owner || other.Name == owner })
		if i < 0 {
			return nil, false
		}
		m = j.Members[i]
	}
	for _, network := range m.Networks {
		names = append(names, network.Name)
	}
	hasOwn := m.NetworkMode != "" && !strings.HasPrefix(m.NetworkMode, "container:")
	isDisconnected := hasOwn && m.State == stateRunning
	return names, len(names) > 0 || isDisconnected
}

func (j *judge) shareNetwork(a, b Member) bool {
	own, ownKnown := j.networksOf(a)
	theirs, theirsKnown := j.networksOf(b)
	isCommon := func(name string) bool { return slices.Contains(theirs, name) }
	isKnown := ownKnown && theirsKnown && len(own)+len(theirs) > 0
	return !isKnown || slices.ContainsFunc(own, isCommon)
}

// mayReach reports whether anything may answer the container under a sibling's name.
func (j *judge) mayReach(m Member, service project.Service, host, sibling string) bool {
	if m.NetworkMode == "none" { // cut off on purpose
		return true
	}
	for _, entry := range slices.Concat(m.ExtraHosts, service.ExtraHosts, []string{m.Hostname}) {
		if name, _, _ := strings.Cut(entry, ":"); strings.EqualFold(name, host) {
			return true
		}
	}
	for _, other := range j.Members {
		answers := other.Service() == sibling || slices.Contains(namesOf(other.Container), host)
		if answers && j.shareNetwork(m, other) {
			return true
		}
	}
	// On a network from outside the project, the name may be meant for another project's container.
	networks, _ := j.networksOf(m)
	isExternal := func(name string) bool { return name != "host" && !strings.HasPrefix(name, j.Project+"_") }
	isNamesake := func(n Neighbour) bool {
		return n.Project != j.Project && (strings.EqualFold(n.Service, host) || strings.EqualFold(n.Name, host))
	}
	return slices.ContainsFunc(networks, isExternal) && slices.ContainsFunc(j.Neighbours, isNamesake)
}

// servesAnother reports whether another service gets the key from an env file, and is the sibling or can reach it.
func (j *judge) servesAnother(m Member, key, sibling string) bool {
	return slices.ContainsFunc(j.Members, func(other Member) bool {
		service, _ := other.definition()
		return other.Service() != m.Service() && service.Environment[key].FromEnvFile &&
			j.shareNetwork(other, j.replicas[sibling][0])
	})
}
