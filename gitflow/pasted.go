package gitflow

import (
	"regexp"
	"strconv"
	"strings"

	"github.com/toolbelt/toolbelt/internal/command"
)

var (
	promptLine = regexp.MustCompile(`^(?:.*[$%#>❯»] *|[➜λ].* |\+ )?git(?: +-\S+(?: +[^-\s]\S*)?)* +[a-z][a-z-]*(?: |$)`)
	bareEnd    = regexp.MustCompile("^(?:(?:\\[?\\S+@\\S+(?: \\S+)? ?)?[$%❯]|PS .*>|```)$")
)

// unwrap returns git's output without what a terminal or a chat puts round it:
// colour, a byte order mark, a code fence and prompts. It also returns the command
// line above, if any, and how many lines it dropped from the top.
func unwrap(pasted string) (output, prompt string, dropped int) {
	output = strings.TrimPrefix(command.StripEscapes(pasted), "\ufeff")
	for output != "" {
		line, rest := cutLine(output)
		if prompt == "" && isPrompt(line) {
			prompt = line
		} else if strings.TrimSpace(line) != "" && !strings.HasPrefix(line, "```") {
			break
		}
		output = rest
		dropped++
	}
	for {
		trimmed := strings.TrimRight(output, " \r\n")
		start := strings.LastIndexByte(trimmed, '\n') + 1
		if len(trimmed)-start > maxName || !bareEnd.MatchString(trimmed[start:]) {
			return output, prompt, dropped
		}
		output = output[:start]
	}
}

func isPrompt(line string) bool {
	if len(line) > maxName || !strings.Contains(line, "git ") || strings.ContainsAny(line, "\x00\x1e\x1f") {
		return false
	}
	// A subject or a path can look like a command too.
	_, rest := cutGraph(line)
	first := rest[:max(strings.IndexAny(rest, " \t|"), 0)]
	return !looksLikeHash(first) && !isShortStatus(line) && promptLine.MatchString(line)
}

// cutLine returns the first line of s, without its LF or CRLF, and the rest.
func cutLine(s string) (line, rest string) {
	line, rest, _ = strings.Cut(s, "\n")
	return strings.TrimSuffix(line, "\r"), rest
}

// unquotePath undoes git's C quoting, which is a subset of Go's.
func unquotePath(s string) string {
	if strings.HasPrefix(s, `"`) {
		if plain, err := strconv.Unquote(s); err == nil {
			return plain
		}
	}
	return s
}

func hasAnyPrefix(s string, prefixes ...string) bool {
	for _, prefix := range prefixes {
		if strings.HasPrefix(s, prefix) {
			return true
		}
	}
	return false
}
