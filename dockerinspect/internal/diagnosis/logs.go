package diagnosis

import "regexp"

// execFailure matches the runtime's line for a program that exists and that the kernel cannot run.
var execFailure = regexp.MustCompile(
	`^(?:exec \S+|standard_init_linux\.go:\d+: exec user process caused):? "?(no such file|exec format error)`)

// ExplainLog returns a sentence on a log that ends with words which mislead, or "".
func ExplainLog(entries []string) string {
	if len(entries) == 0 {
		return ""
	}
	match := execFailure.FindStringSubmatch(entries[len(entries)-1])
	switch {
	case match == nil:
		return ""
	case match[1] == "no such file":
		return "That file exists, but not its interpreter: look for CRLF line ends, a wrong #! line, or another libc."
	}
	return "That file has no #! line, or was built for another processor."
}

// NewestWithin returns the newest of a log's entries that fit a number of bytes.
// The last one always stays, shortened if need be, and so does the one before it:
// a program's last words are often only "exiting".
func NewestWithin(entries []string, limit int) []string {
	const alwaysKept = 2
	first, size := len(entries), 0
	for first > 0 && (len(entries)-first < alwaysKept || size+len(entries[first-1]) <= limit) {
		first--
		size += len(entries[first])
	}
	kept := append([]string(nil), entries[first:]...)
	if size <= limit {
		return kept
	}
	if len(kept) == 1 {
		return []string{shorten(kept[0], limit)}
	}
	before := shorten(kept[0], max(limit/2, limit-len(kept[1])))
	return []string{before, shorten(kept[1], limit-len(before))}
}
