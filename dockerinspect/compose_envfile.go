package dockerinspect

import (
	"bytes"
	"errors"
	"io/fs"
	"maps"
	"regexp"
	"strconv"
	"strings"
	"sync"
	"unicode"
	"unicode/utf8"

	"github.com/compose-spec/compose-go/v2/dotenv"

	"github.com/toolbelt/toolbelt/internal/text"
)

// withEnvFiles returns outer with the variables of the named files, or if there
// is none, of the .env in dir. It returns outer itself where they add nothing.
func (c *checker) withEnvFiles(outer *scope, at position, dir place, named []*node) *scope {
	vars := map[string]string{}
	for _, n := range named {
		c.readEnv(envFile{at: n.position, place: c.resolve(n.file.dir, n)}, vars, outer.lookup)
	}
	if len(named) == 0 {
		dotEnv := dir.join(".env")
		// A folder of that name is usually Python's virtual environment.
		if _, info, err := c.stat(dotEnv); err != nil || !info.IsDir() {
			c.readEnv(envFile{at: at, place: dotEnv, optional: true}, vars, outer.lookup)
		}
	}
	for name := range vars {
		if _, shadowed := outer.lookup(name); !shadowed {
			return &scope{outer, vars}
		}
	}
	return outer
}

// An envFile is one use of an env file or a label file.
type envFile struct {
	place
	at                    position // where it is named
	service               string   // that names it, if one does
	optional, raw, labels bool
}

// readEnv adds the variables of e to vars. Its findings give a line at most, as
// every part of such a file can be a secret.
func (c *checker) readEnv(e envFile, vars map[string]string, lookup dotenv.LookupFn) {
	if e.path == "/dev/null" { // the usual way to say "none"
		return
	}
	data, read := c.envFiles[e.path]
	var err error
	if !read {
		data, err = c.read(e.at, e.place)
	}
	switch {
	case e.optional && errors.Is(err, fs.ErrNotExist):
		return
	case errors.Is(err, errOutside) && !e.labels:
		c.unvetted = text.Quote(e.shown) + " is outside the root"
		c.warnf(e.at, RuleOutsideRoot, "env file %s is outside the root, and was not checked", text.Quote(e.shown))
		return
	case err != nil:
		c.unreadable(e.at, e.place, err)
		return
	}
	c.envFiles[e.path], c.usesVariables = data, true

	at := position{file: &file{place: e.place}}
	if len(data) > maxFileBytes {
		c.refuse(at, "the file is larger than 2 MiB")
	}
	if !c.spend(at, 0, len(data)) {
		return
	}
	if bytes.Contains(bytes.TrimSpace(data), []byte("\r")) && !bytes.Contains(data, []byte("\n")) {
		c.warnf(at, RuleFile, "its lines end in CR alone, so Compose reads them as one line; save it with LF or CRLF")
	}
	var problem string
	if e.raw {
		at.line, problem = checkRawEnv(data)
	} else {
		at.line, problem = c.parseEnv(at, string(data), vars, lookup)
	}
	if problem != "" && !c.stopped() {
		if bytes.Contains(data, []byte{0}) {
			problem = "it is UTF-16 or binary; save it as UTF-8"
		}
		c.errorf(at, RuleFile, "Compose cannot read this as KEY=value lines: %s (the text is not shown, as it may be secret)", problem)
	}
}

var assignment = regexp.MustCompile(`^\x{FEFF}?\s*(?:export\s+)?([^\s=:#]+)\s*[=:]`)

// parseEnv runs compose-go's parser without letting it log. It returns what is wrong, if anything is.
func (c *checker) parseEnv(at position, source string, vars map[string]string, lookup dotenv.LookupFn) (line int, problem string) {
	assigned := sync.OnceValue(func() map[string]bool {
		names := map[string]bool{}
		for line := range strings.Lines(source) {
			if m := assignment.FindStringSubmatch(line); m != nil {
				names[m[1]] = true
			}
		}
		return names
	})
	find := func(name string) (value string, ok bool) {
		if value, ok = lookup(name); !ok {
			value, ok = vars[name]
		}
		return value, ok
	}
	quiet, _ := c.quiet(at, source, func(name string) bool {
		_, set := find(name)
		return set || assigned()[name]
	})
	unset := map[string]bool{}
	answer := func(name string) (string, bool) {
		value, set := find(name)
		unset[name] = unset[name] || !set
		c.envUsesHost = c.envUsesHost || isHostVariable(name)
		return c.afford(at, value), true
	}
	err := dotenv.ParseWithFormat(strings.NewReader(quiet), "", vars, answer, dotenv.DotEnv)
	// A name alone on a line takes its value from the lookup, which said "set".
	maps.DeleteFunc(vars, func(name, _ string) bool { return unset[name] && !assigned()[name] })
	if err == nil {
		return 0, ""
	}
	line = failingLine(quiet, vars, answer)
	switch m := envError.FindStringSubmatch(err.Error()); {
	case m == nil:
		return line, "a \"${\" in it is malformed, or requires a variable that is not set; put single quotes round a literal value"
	case m[1] != "":
		return line, "a quote is never closed"
	}
	return line, "a name holds a space or a sign that names cannot, or a quote ends its value too soon"
}

var envError = regexp.MustCompile(`^failed to read : line \d+: (unterminated)?`)

// failingLine returns where the entry starts that compose-go's parser fails on,
// which its errors do not say. It puts a name between the lines: the parser
// looks up those that stand between entries, and none inside a quote.
func failingLine(source string, vars map[string]string, lookup dotenv.LookupFn) int {
	const marker = "_line."
	var marked strings.Builder
	number := 0
	for line := range strings.Lines(source) {
		if number++; number > 1 && strings.TrimSpace(line) != "" {
			marked.WriteString(marker + strconv.Itoa(number) + "\n")
		}
		marked.WriteString(line)
	}
	reached := 1
	_ = dotenv.ParseWithFormat(strings.NewReader(marked.String()), "", vars, func(name string) (string, bool) {
		digits, isMarker := strings.CutPrefix(name, marker)
		if !isMarker {
			return lookup(name)
		}
		reached, _ = strconv.Atoi(digits)
		return "", false
	}, dotenv.DotEnv)
	return reached
}

// checkRawEnv applies the rules of "format: raw", which are those of "docker run --env-file".
func checkRawEnv(data []byte) (line int, problem string) {
	for entry := range strings.Lines(strings.TrimPrefix(string(data), "\uFEFF")) {
		line++
		entry = strings.TrimRight(strings.TrimLeftFunc(entry, unicode.IsSpace), "\r\n")
		name, _, _ := strings.Cut(entry, "=")
		if !utf8.ValidString(entry) {
			return line, "it is not UTF-8"
		}
		if entry != "" && entry[0] != '#' && (name == "" || strings.ContainsAny(name, " \t")) {
			return line, "a name is empty or holds a space"
		}
	}
	return 0, ""
}
