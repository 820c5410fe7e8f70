package dockerinspect

import (
	"bytes"
	"errors"
	"regexp"
	"strings"

	"go.yaml.in/yaml/v4"
)

// Text copied from a web page holds these.
const (
	noBreakSpace = "\u00a0"
	noBreakHint  = "; there is a no-break space (U+00A0) here or close by, which YAML does not read as a space"
)

func (c *checker) syntaxError(f *file, data []byte, err error) {
	problem, ok := errors.AsType[*yaml.LoadError](err)
	if !ok {
		problem = &yaml.LoadError{Message: "it cannot be read"}
	}
	mark, message := problem.Mark, problem.Message
	if containsAny(problem.ContextMsg, "quoted scalar", "simple key", "flow") { // the fault is where it opened
		mark, message = problem.ContextMark, message+" "+problem.ContextMsg
	}
	if problem.Stage == yaml.ReaderStage {
		c.errorf(position{file: f, line: unreadableLine(data)}, RuleSyntax, "not valid YAML: %s; save the file as UTF-8, with no control character", message)
		return
	}
	var above, line string
	number, conflict := 0, 0
	for next := range strings.Lines(string(data)) {
		if number++; number > problem.Mark.Line {
			break
		}
		if above, line = line, next; conflict == 0 && strings.HasPrefix(line, "<<<<<<< ") {
			conflict = number
		}
	}
	switch {
	case strings.Contains(message, "max depth"):
		c.refuse(position{f, mark.Line, mark.Column}, "values are nested more than 64 deep")
		return
	case strings.HasPrefix(strings.TrimLeft(line, " "), "\t") && !strings.Contains(problem.ContextMsg, "flow"):
		mark, message = problem.Mark, "a tab is used as indentation; use spaces"
	case strings.HasPrefix(line, "```"):
		message = "this is a Markdown fence; send the YAML alone"
	case conflict > 0:
		mark, message = yaml.Mark{Line: conflict, Column: 1}, "this is a merge conflict marker; resolve the conflict"
	case strings.Contains(above+line, noBreakSpace) && !strings.Contains(message, "anchor"):
		message += noBreakHint
	case strings.Contains(message, "anchor") && !f.meantAsCompose():
		message = "an alias names no anchor" // the name could be a secret that starts with "*"
	case containsAny(message, "expected key", "mapping values are not allowed", "expected '-'"):
		message += "; check the indentation and the space after \":\", here and just above, and quote a whole value that holds \": \" or a quote"
	case containsAny(message, "cannot start any token", "alphabetic or numeric", "unknown anchor") && !strings.Contains(line, "<<"):
		message += "; put quotes round text that starts with one of *&@%`"
	case containsAny(message, "escape", "hexadecimal"):
		message += "; a backslash between double quotes starts an escape, so use single quotes"
	}
	c.errorf(position{f, mark.Line, mark.Column}, RuleSyntax, "not valid YAML: %s", message)
}

// The parser gives no line for a control character, or for bytes that are not UTF-8.
var unreadable = regexp.MustCompile(`[^\t\n\r\x{85}\P{Cc}]|[\x{FFFD}-\x{FFFF}]`)

func unreadableLine(data []byte) int {
	if m := unreadable.FindIndex(data); m != nil {
		return 1 + bytes.Count(data[:m[0]], []byte("\n"))
	}
	return 0
}
