// Package vet finds what a commit must not add to a file: a secret, or a conflict
// marker. It is pure.
package vet

import (
	"path/filepath"
	"strings"

	"github.com/toolbelt/toolbelt/gitflow/internal/markers"
	"github.com/toolbelt/toolbelt/internal/secret"
)

// SecretKinds are the secrets that are known by their shape with few false alarms in
// source code.
const SecretKinds = secret.PrivateKey | secret.ProviderToken

// SecretLine returns the number of the first line of text that holds a private key or
// a provider's token and is not a line of known, or 0.
func SecretLine(text, known string) int {
	shown := secret.Hide(text, SecretKinds)
	if shown == text {
		return 0
	}
	return firstNewLine(text, known, func(line string) bool {
		var shownLine string
		shownLine, shown, _ = strings.Cut(shown, "\n")
		return shownLine != strings.TrimSuffix(line, "\n")
	})
}

// MayHoldMarker is a quick test that passes every text in which MarkerLine finds a
// marker of the usual size or longer.
func MayHoldMarker(text string) bool {
	return strings.Contains(text, "<<<<<<<") || strings.Contains(text, ">>>>>>>")
}

// MarkerLine returns the number of the first line of text that opens or closes a
// conflict and is not a line of known, or 0. A row of = alone may underline a title.
func MarkerLine(text, known string, size int) int {
	return firstNewLine(text, known, func(line string) bool {
		marker := markers.ParseMarker(line, size)
		// For a conflict within a conflict, git makes the markers one longer.
		return (marker.Char == '<' || marker.Char == '>') && marker.Size <= size+1
	})
}

// firstNewLine calls suspect on each line of text in turn. Each line of known excuses
// one that is equal to it, line endings aside.
func firstNewLine(text, known string, suspect func(line string) bool) int {
	excused := map[string]int{}
	for line := range strings.Lines(known) {
		excused[strings.TrimRight(line, "\r\n")]++
	}
	number := 0
	for line := range strings.Lines(text) {
		number++
		if !suspect(line) {
			continue
		}
		line = strings.TrimRight(line, "\r\n")
		if excused[line] == 0 {
			return number
		}
		excused[line]--
	}
	return 0
}

// HoldsEnvValues reports whether path is a .env file, and no template for one.
func HoldsEnvValues(path string) bool { return secret.IsEnvFile(path) && !secret.IsTemplate(path) }

// HiderFor returns the function that hides the secrets in the text of the file at path.
func HiderFor(path string) func(string) string {
	if HoldsEnvValues(path) {
		return secret.HideEnvValues
	}
	kinds := SecretKinds
	// direnv's file is a script, but the variables that it exports are real ones.
	if strings.HasPrefix(filepath.Base(path), ".envrc") && !secret.IsTemplate(path) {
		kinds = secret.Shapes | secret.Assignment
	}
	return func(text string) string { return secret.Hide(text, kinds) }
}
