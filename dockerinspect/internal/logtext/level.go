package logtext

import (
	"bytes"
	"slices"
	"strings"
)

// A level is the severity that a line gives itself.
type level uint8

const (
	noLevel level = iota
	traceLevel
	debugLevel
	infoLevel
	noticeLevel
	warnLevel
	errorLevel
	fatalLevel
)

// levelNamed returns the level that a word stands for, in any letter case.
func levelNamed(word string) level {
	var buffer [len("information")]byte
	if len(word) > len(buffer) {
		return noLevel
	}
	switch string(appendLower(buffer[:0], word)) {
	case "trace", "trce", "trc", "verbose", "finer", "finest":
		return traceLevel
	case "debug", "dbug", "dbg", "debu", "fine":
		return debugLevel
	case "info", "inf", "information":
		return infoLevel
	case "notice", "note":
		return noticeLevel
	case "warn", "warning", "wrn":
		return warnLevel
	case "error", "err", "erro", "eror", "fail", "severe":
		return errorLevel
	case "fatal", "fata", "ftl", "crit", "critical", "panic", "dpanic", "alert", "emerg", "emergency":
		return fatalLevel
	}
	return noLevel
}

// levelOfLetter reads the levels of klog, logcat and MongoDB.
func levelOfLetter(letter byte) level {
	levels := [...]level{noLevel, traceLevel, debugLevel, infoLevel, warnLevel, errorLevel, fatalLevel}
	return levels[strings.IndexByte("VDIWEF", letter)+1]
}

// levelIn returns the level in the header of a line of text. The header ends
// where a sentence begins.
func levelIn(text string) level {
	const longestHeader = 160
	if isKlog(text) {
		return levelOfLetter(text[0])
	}
	words := 0        // how many came before, numbers aside
	previousEnd := -2 // of the last of those
	brackets := 0     // how many are open: a thread's name can read as a sentence
	for start := 0; start < min(len(text), longestHeader); {
		end := wordEnd(text, start)
		if end == start {
			switch text[start] {
			case '[':
				brackets++
			case ']':
				brackets--
			}
			start++
			continue
		}
		if !isDigit(text[start]) {
			followsWord := previousEnd == start-1 && text[previousEnd] == ' '
			found := levelAt(text, start, end, words == 0, followsWord)
			if found != noLevel {
				return found
			}
			if followsWord && brackets <= 0 && isLower(text[start]) && byteAt(text, end) == ' ' {
				break
			}
			words++
			previousEnd = end
		}
		start = end
	}
	return noLevel
}

// isKlog reports whether text starts as "E0301 10:00:00".
func isKlog(text string) bool {
	return len(text) > 8 && text[5] == ' ' && text[8] == ':' && strings.Trim(text[1:5], "0123456789") == ""
}

// levelAt returns the level that text[start:end] names, if it is set off as levels are.
func levelAt(text string, start, end int, isFirst, followsWord bool) level {
	word := text[start:end]
	before, after := byteAt(text, start-1), byteAt(text, end)
	afterTime := isFirst && start > 0 && isDigit(byteAt(strings.TrimLeft(text, "["), 0))
	if len(word) == 1 && afterTime && before == ' ' && after == ' ' {
		return levelOfLetter(word[0])
	}
	if word == "LOG" && (after == ':' || before == ' ' && after == ' ') { // PostgreSQL, Nest
		return infoLevel
	}
	found := levelNamed(word)
	isPartOfName := before == '/' || after == '/' || after == '=' || after == '.' || after == '-' && before != '-'
	if found == noLevel || isPartOfName {
		return noLevel
	}
	isCapitals := !isLower(word[len(word)-1])
	isSetOff := !followsWord && before != '.' && strings.IndexByte(":]|>\t", after) >= 0
	if !isCapitals && !isSetOff && !afterTime && !strings.HasSuffix(text[:start], "level=") {
		return noLevel
	}
	if found >= errorLevel && !isCapitals && after != ']' && isNegated(text, start, end) {
		return noLevel
	}
	return found
}

var errorWords = bytes.Fields([]byte("error fatal panic exception traceback failed"))

// hasErrorWord reports whether text holds one of errorWords that is neither
// negated nor part of a path.
func hasErrorWord(text string) bool {
	var buffer [256]byte
	lower := appendLower(buffer[:0], text)
	for _, word := range errorWords {
		for from := 0; ; {
			i := bytes.Index(lower[from:], word)
			if i < 0 {
				break
			}
			start := wordStart(text, from+i)
			from = wordEnd(text, from+i)
			if !isInPath(text, start) && !isNegated(text, start, from) {
				return true
			}
		}
	}
	return false
}

// isInPath reports whether the word at start is part of a path or a URL, as in
// "/docs/common-errors" and "/login?error=1".
func isInPath(text string, start int) bool {
	const longestPath = 2_000
	before := text[max(start-longestPath, 0):start]
	path := before[strings.LastIndexAny(before, " \t\"'|:,()[]")+1:]
	return strings.HasPrefix(path, "/") || strings.HasSuffix(path, "/")
}

// isNegated reports whether text says that there is none of text[start:end], as
// "no errors", "0 tests failed" and "error: none" do.
func isNegated(text string, start, end int) bool {
	lead, previous := cutLastWord(text[:start])
	earlierLead, earlier := cutLastWord(lead)
	isCounted := (earlier == "0" || earlier == "no") && strings.HasSuffix(previous, "s")
	if previous == "any" || isCounted && strings.EqualFold(text[start:end], "failed") {
		lead, previous = earlierLead, earlier
	}
	switch previous {
	case "no", "not", "non", "never", "zero", "without":
		return true
	case "0":
		// In "worker 0 failed" and "10:00:0 error" the number counts nothing.
		if strings.TrimSpace(lead) == "" || text[end-1] == 's' && strings.HasSuffix(lead, " ") {
			return true
		}
		counting := []string{", ", "; ", ": ", "(", "| ", " with ", " and "}
		if slices.ContainsFunc(counting, func(s string) bool { return strings.HasSuffix(lead, s) }) {
			return true
		}
	}
	return strings.HasPrefix(text[end:], "-free") || isNothing(text[end:])
}

// cutLastWord returns the word that ends text, in lower case, and what stands before it.
func cutLastWord(text string) (lead, word string) {
	text = strings.TrimRight(text, " -")
	start := wordStart(text, len(text))
	return text[:start], strings.ToLower(text[start:])
}

// isNothing reports whether rest, which follows a name, gives it an empty value.
func isNothing(rest string) bool {
	rest = strings.TrimLeft(rest, `"' `)
	separator := byteAt(rest, 0)
	if separator != ':' && separator != '=' {
		return false
	}
	value := strings.TrimLeft(rest[1:], " ")
	end := strings.IndexAny(value, " \t,;)|")
	if end < 0 {
		end = len(value)
	}
	switch strings.ToLower(strings.Trim(value[:end], `"'<>[]{}.`)) {
	case "false", "0", "none", "null", "nil", "no", "undefined":
	case "":
		return value[:end] != "" && len(value[:end]) != 1 // as "" or [], but not a bracket that opens
	default:
		return false
	}
	// In "error: no such file" the word only starts a sentence.
	next, _, _ := strings.Cut(strings.TrimLeft(value[end:], " "), " ")
	return separator == '=' || next == "" || !isWordByte(next[0]) || strings.ContainsAny(next, ":=")
}
