package dockerinspect

import (
	"cmp"
	"errors"
	"maps"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/compose-spec/compose-go/v2/consts"
	"github.com/compose-spec/compose-go/v2/loader"
	"github.com/compose-spec/compose-go/v2/template"

	"github.com/toolbelt/toolbelt/internal/text"
)

const standInHome = "/home/stand-in"

// A scope is the variables of a file. Those of the file that includes it win.
type scope struct {
	outer *scope
	vars  map[string]string
}

func (s *scope) lookup(name string) (value string, ok bool) {
	if s == nil {
		return "", false
	}
	if value, ok = s.outer.lookup(name); !ok {
		value, ok = s.vars[name]
	}
	return value, ok
}

func (s *scope) get(name string) string {
	value, _ := s.lookup(name)
	return value
}

// projectVariables returns Config.Env over .env, with what Compose adds.
func (c *checker) projectVariables() *scope {
	main := c.main[0]
	start := position{file: main}
	given := &scope{vars: map[string]string{"PWD": main.dir.path, "HOME": standInHome}}
	maps.Copy(given.vars, c.env)
	vars := c.withEnvFiles(given, start, main.dir, nil)
	if vars.get(consts.ComposeFilePath) != "" && !main.given {
		c.warnf(start, RuleVariable, "%s is set, and this check does not follow it; plain \"docker compose\" may read other files", consts.ComposeFilePath)
	}

	name := vars.get(consts.ComposeProjectName)
	if name != loader.NormalizeProjectName(name) {
		c.errorf(start, RuleVariable, "%s must start with a lower-case letter or a digit, and hold only those, \"-\" and \"_\"", consts.ComposeProjectName)
	}
	if name == "" {
		name = filepath.Base(main.dir.path)
		for _, f := range c.main {
			for _, doc := range f.docs {
				if n := doc.get("name"); n.known() != "" {
					c.interpolate(n, vars)
					name, start = cmp.Or(n.value, "-"), n.position
					if n.unknown {
						name = "unknown"
					}
				}
			}
		}
		if name = loader.NormalizeProjectName(name); name == "" {
			c.errorf(start, RuleValue, "the project's name, which is by default its folder's, has no ASCII letter or digit; set a top-level name")
		}
	}
	given.vars[consts.ComposeProjectName] = name
	return vars
}

// interpolate gives a string its variables' values, or marks it unknown.
func (c *checker) interpolate(n *node, vars *scope) {
	if n.kind != kindString || !strings.Contains(n.written, "$") || c.stopped() {
		return
	}
	n.unknown = true
	quiet, bare := c.quiet(n.position, n.written, func(name string) bool {
		_, set := vars.lookup(name)
		return set
	})
	guessed := false
	value, err := template.Substitute(quiet, func(name string) (string, bool) {
		value, set := vars.lookup(name)
		if !set && bare[name] {
			c.warnf(n.position, RuleVariable, "variable %s is not set and has no default, so it is blank; for a literal \"$\", write \"$$\"", name)
		}
		c.usesVariables = true
		n.host = n.host || c.envUsesHost || isHostVariable(name)
		if value != "" && !n.secret {
			n.secret, c.secrets = true, append(c.secrets, n)
		}
		if vars == nil { // any value will do to check the syntax
			value, guessed = "1", true
		}
		return c.afford(n.position, value), true
	})
	// Both of compose-go's errors can quote a value.
	missing, isMissing := errors.AsType[*template.MissingRequiredError](err)
	switch {
	case c.stopped(), err != nil && guessed && strings.Contains(n.written, "+"):
	case isMissing:
		c.errorf(n.position, RuleVariable, "required variable %s has no value, in %s; set it in .env", missing.Variable, text.Quote(n.written))
	case err != nil:
		c.errorf(n.position, RuleVariable, "%s is not valid interpolation; write ${NAME} or ${NAME:-default}, and \"$$\" for a literal \"$\"", text.Quote(n.written))
	case !guessed:
		n.value, n.unknown = value, false
	}
}

// afford returns a variable's value while the budget lasts: a few lines that
// each double the one before make gigabytes.
func (c *checker) afford(at position, value string) string {
	if !c.spend(at, 0, len(value)) {
		return ""
	}
	return value
}

var reference = regexp.MustCompile(`\$(?:\$|\{?(?i:([_a-z][_a-z0-9]*))(:?[-+?])?|\{)`)

// quiet prepares s for lookups that answer "set and empty" for an unset variable,
// which keeps compose-go from logging. Only ${A-x}, ${A+x} and ${A?x} can tell
// the two apart, so for an unset A they gain a colon. It also returns the names
// that stand with no operator. Past a limit, it returns nothing.
func (c *checker) quiet(at position, s string, isSet func(name string) bool) (_ string, bare map[string]bool) {
	const referenceWork = 32
	var out strings.Builder
	bare = map[string]bool{}
	depth, copied, end := 0, 0, 0
	for _, m := range reference.FindAllStringSubmatchIndex(s, maxTemplateWork/referenceWork+1) {
		between, braced := s[end:m[0]], s[m[0]+1] == '{'
		if depth = max(depth-strings.Count(between, "}"), 0); strings.Contains(between, "\n") {
			depth = 0
		}
		end = m[1]
		c.templateWork += referenceWork
		switch {
		case m[2] < 0:
		case !braced || m[4] < 0:
			bare[s[m[2]:m[3]]] = true
		default:
			rest, _, _ := strings.Cut(s[end:], "\n")
			c.templateWork += len(rest)
			if s[m[4]] != ':' && !isSet(s[m[2]:m[3]]) {
				out.WriteString(s[copied:m[4]] + ":")
				copied = m[4]
			}
		}
		if braced {
			depth++
		}
		if depth > maxDepth {
			c.refuse(at, "variables are nested more than 64 deep")
		} else if c.templateWork > maxTemplateWork {
			c.refuse(at, "interpolation would read more than 8 MiB, as with a thousand defaults on one line")
		}
		if c.stopped() {
			return "", nil
		}
	}
	return out.String() + s[copied:], bare
}

// profiles returns those that are enabled.
func (c *checker) profiles() []string {
	profiles := strings.Split(c.vars.get(consts.ComposeProfiles), ",")
	for i, profile := range profiles {
		profiles[i] = strings.TrimSpace(profile)
	}
	return profiles
}
