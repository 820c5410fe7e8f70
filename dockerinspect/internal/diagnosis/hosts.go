package diagnosis

import (
	"cmp"
	"regexp"
	"strconv"
	"strings"

	"github.com/toolbelt/toolbelt/internal/secret"
)

const hostPattern = `([a-z0-9][\w.-]*)`

var (
	// addressInText matches a host where the text itself says that it is one: in a
	// URL, in a connection string such as "host=db" or "Server=db;", or in Go's "tcp(db:3306)".
	addressInText = regexp.MustCompile(`://(?:[^/\s]*@)?` + hostPattern +
		`|(?:^|[\s;:])(?:host|server|data source) ?= ?(?:tcp:)?` + hostPattern +
		`|tcp\(` + hostPattern)

	// hostAndPort matches a whole item such as "db:5432", "1@kafka:9093" or "api:8080/v1".
	hostAndPort = regexp.MustCompile(`^(?:[^/]*@)?` + hostPattern + `:(\d{2,5})(?:[/?].*)?$`)

	// hostKey matches the keys whose plain value is a host: "postgres" may also be a user or a driver.
	hostKey = regexp.MustCompile(`(HOSTS?|[_.]HOST_?NAME|SERVERS?|ADDR|ADDRS|ADDRESS|ADDRESSES|ENDPOINTS?|URLS?|URI|` +
		`BROKERS?|UPSTREAMS?|NODES|SEEDS|PEERS)([_.]\d+)?$`)

	// otherKey matches the keys whose hosts the container does not call: those that
	// call it, those that a browser is sent to, its own, and what only looks like one.
	otherKey = regexp.MustCompile(`(^|[_.])(ALLOW|ALLOWED|CORS|CSRF|ORIGINS?|TRUSTED|WHITELIST|NO_PROXY|VIRTUAL|` +
		`LETSENCRYPT|PUBLIC|EXTERNAL|REDIRECT|ADVERTISED?|LISTEN|LISTENERS|BIND|` +
		`IMAGE|TAG|VERSION|VITE|REACT_APP)([_.]|$)|VHOST`)
)

// hostsIn returns, in lower case, the hosts that a variable tells its container to call.
func hostsIn(key, value string) []string {
	const lowestPort, longestValue = 21, 4_096
	key = strings.ToUpper(key)
	isHostKey := hostKey.MatchString(key)
	if len(value) > longestValue || !isHostKey && !strings.ContainsAny(value, ":=(") || otherKey.MatchString(key) {
		return nil
	}
	value = strings.ToLower(value)
	var hosts []string
	for _, match := range addressInText.FindAllStringSubmatch(value, -1) {
		hosts = append(hosts, cmp.Or(match[1:]...))
	}
	if secret.IsName(key) { // "admin:1234" is a login
		return hosts
	}
	for item := range strings.FieldsFuncSeq(value, func(r rune) bool { return strings.ContainsRune(`, ;"'[]`, r) }) {
		if match := hostAndPort.FindStringSubmatch(item); match != nil {
			if number, _ := strconv.Atoi(match[2]); number >= lowestPort {
				hosts = append(hosts, match[1])
			}
		} else if isHostKey && !strings.ContainsAny(value, "=/") {
			hosts = append(hosts, item)
		}
	}
	return hosts
}
