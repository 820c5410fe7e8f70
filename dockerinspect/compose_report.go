package dockerinspect

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"sort"
	"strconv"
	"strings"

	"github.com/toolbelt/toolbelt/internal/text"
)

// report turns compose-go's error into findings.
//
// Any part of its text can come from a variable, so a line is shown only if a
// load without the values gives it too. Of several faults compose-go picks one
// at random, so both loads are tried more than once.
func (cp *copies) report(err error) {
	faults := cp.lines(err)
	safe := map[string]bool{}
	isSafe := func(line string) bool { return safe[line] || len(cp.secrets) == 0 || errors.Is(err, errCrash) }
	for round, m := range []mask{replaced, dropped, dropped, dropped} {
		if slices.ContainsFunc(faults, isSafe) || cp.stopped() {
			break
		}
		if round > 1 {
			_, err := cp.load(unmasked)
			faults = append(faults, cp.lines(err)...)
		}
		_, err := cp.load(m)
		for _, line := range cp.lines(err) {
			safe[line] = true
		}
	}
	for _, line := range faults[:min(len(faults), maxFindings+1)] {
		if isSafe(line) {
			at, subject := cp.find(line)
			if len(cp.errors) == 0 {
				subject = cp.narrow(line, subject)
			}
			message := strings.TrimPrefix(line, "validating "+at.file.shown+": ")
			if subject != nil {
				at = mentioned(line, subject).position
			}
			if m := undefinedService.FindStringSubmatch(line); m != nil && slices.Contains(cp.services, m[1]) {
				message += ", whose profile is not enabled; give both the same profile, or set \"required: false\""
			}
			cp.errorf(at, RuleCompose, "%s", message)
		}
	}
	if len(cp.errors) == 0 {
		cp.withhold(faults[0])
	}
}

// lines splits an error into its faults.
func (cp *copies) lines(err error) (lines []string) {
	if err == nil {
		return nil
	}
	message := strings.TrimPrefix(cp.restore(err.Error()), "decoding failed due to the following error(s):")
	for line := range strings.Lines(strings.TrimSpace(message)) {
		if line = strings.TrimSuffix(strings.TrimSpace(line), ": invalid compose project"); line != "" {
			lines = append(lines, line)
		}
	}
	slices.Sort(lines)
	return lines
}

// withhold reports a fault by the lines that may cause it, as they are written.
func (cp *copies) withhold(fault string) {
	const most = 8
	_, culprit := cp.find(fault)
	culprit = cp.narrow(fault, culprit)
	suspects := slices.DeleteFunc(slices.Clone(cp.secrets), func(n *node) bool {
		for n != nil && n != culprit {
			n = n.parent
		}
		return n == nil
	})
	if len(suspects) == 0 {
		suspects = cp.secrets
	}
	var shown []string
	for _, n := range suspects[:min(len(suspects), most)] {
		shown = append(shown, fmt.Sprintf("%s (%s:%d)", text.Quote(n.written), n.file.shown, n.line))
	}
	if len(suspects) > most {
		shown = append(shown, fmt.Sprintf("and %d more", len(suspects)-most))
	}
	cp.errorf(suspects[0].position, RuleCompose,
		"Compose rejects the project, and its message is not shown because it may quote a variable's value; check the values in %s", text.Join(shown))
}

// compose-go names a part of the project as services.web.ports.0, as 'services[web].cpus' or as service "web".
var (
	pathSubject = regexp.MustCompile(`\b(service|job|network|volume|secret|config|model)s[.\[]`)
	nameSubject = regexp.MustCompile(`\b(service|job|secret) "?`)
	quotedWord  = regexp.MustCompile(`['"]([^'" ]+)['"]`)

	undefinedService = regexp.MustCompile(`depends on undefined service "(.*)"$`)
)

// find returns the node that a message of compose-go's is about, and its position.
// Where the message names none, the position is only a file.
func (cp *copies) find(message string) (position, *node) {
	at := position{file: cp.main[0]}
	for _, f := range cp.files {
		if rest, ok := strings.CutPrefix(message, "validating "+f.shown+": "); ok {
			at.file, message = f, rest
		}
	}
	m := pathSubject.FindStringSubmatchIndex(message)
	if m == nil {
		m = nameSubject.FindStringSubmatchIndex(message)
	}
	if m == nil {
		return at, nil
	}
	section := message[m[2]:m[3]] + "s"
	path := strings.NewReplacer(".[", ".", "[", ".", "]", "", "👻", ".").Replace(message[m[1]:])
	var best *node
	most := 0
	for _, f := range cp.files {
		for _, doc := range f.docs {
			if n, steps := follow(doc.get(section), path); steps > most || steps == most && steps > 0 && f == at.file {
				best, most = n, steps
			}
		}
	}
	if best == nil {
		return at, nil
	}
	for _, word := range quotedWord.FindAllStringSubmatch(message[m[1]:], 1) { // a key that is not allowed
		best = cmp.Or(best.get(word[1]), best)
	}
	return best.position, best
}

// follow goes down from n for as long as the start of path names a child.
func follow(n *node, path string) (_ *node, steps int) {
	for ; ; steps++ {
		var next *node
		length := 0
		for i, item := range n.children() {
			name := item.key
			if n.kind == kindList {
				name = strconv.Itoa(i)
			}
			rest, ok := strings.CutPrefix(path, name)
			if ok && len(name) > length && (rest == "" || strings.IndexByte(`.:'" `, rest[0]) >= 0) { // a name can hold a dot
				next, length = item, len(name)
			}
		}
		if next == nil {
			return n, steps
		}
		n, path = next, strings.TrimPrefix(path[length:], ".")
	}
}

// narrow finds the key that causes a fault whose message names a whole service,
// or nothing. It loads the project with more and more of the services' keys, by
// halves, until it fails. Where that is another fault, it returns subject.
func (cp *copies) narrow(fault string, subject *node) *node {
	const mostNodes = 5_000 // or a dozen loads would take too long
	isService := subject != nil && subject.parent.key == "services" && subject.parent.parent.parent == nil
	if subject != nil && !isService || cp.nodes > mostNodes {
		return subject
	}
	var keys []*node
	for _, f := range cp.files {
		for _, doc := range f.docs {
			for _, service := range doc.get("services").children() {
				if subject == nil || service.key == subject.key {
					keys = append(append(keys, service.items...), service.get("build").children()...)
				}
			}
		}
	}
	keys = slices.DeleteFunc(keys, func(n *node) bool { // leaving these out would be a fault
		return slices.Contains([]string{"image", "build", "provider", "extends", "profiles"}, n.key)
	})
	defer func() { cp.omitted = nil }()
	same := true
	kept := sort.Search(len(keys), func(kept int) bool {
		cp.omitted = map[*node]bool{}
		for _, n := range keys[kept:] {
			cp.omitted[n] = true
		}
		_, err := cp.load(unmasked)
		if err != nil {
			same = slices.Contains(cp.lines(err), fault)
		}
		return err != nil
	})
	if kept == 0 || !same {
		return subject
	}
	return keys[kept-1]
}

// mentioned returns the part of n whose key or value a message holds, or else n.
// A whole service has too many parts to tell.
func mentioned(message string, n *node) *node {
	words := strings.FieldsFunc(message, func(r rune) bool { return strings.ContainsRune(` "'`, r) })
	best := n
	n.walk(func(part *node) {
		named := func(word string) bool {
			return word == part.written || word == part.key || word == part.parent.key+"."+part.key
		}
		if best == n && n.parent.key != "services" && slices.ContainsFunc(words[:min(len(words), 50)], named) {
			best = part
		}
	})
	return best
}
