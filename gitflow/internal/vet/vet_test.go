package vet_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/toolbelt/toolbelt/gitflow/internal/vet"
)

func TestSecretLine(t *testing.T) {
	line := "token = ghp_" + strings.Repeat("Zx81", 9)
	for _, test := range []struct {
		name, text, known string
		want              int
	}{
		{"none", "a\nb\n", "", 0},
		{"on a last line with no line feed", "a\n" + line, "", 2},
		{"known, with other line endings", line + "\r\n", line + "\n", 0},
		{"once more than is known", line + "\n" + line + "\n", line, 2},
	} {
		require.Equal(t, test.want, vet.SecretLine(test.text, test.known), test.name)
	}
}

func TestMarkerLine(t *testing.T) {
	for _, test := range []struct {
		name, text, known string
		want              int
	}{
		{"an underline", "Title\n=======\n", "", 0},
		{"a banner", ">>>>>>>>>>>>>>>> start\n", "", 0},
		{"a marker", "a\n<<<<<<< HEAD\n", "", 2},
		{"that of a nested conflict", ">>>>>>>> b\n", "", 1},
		{"a known one", "<<<<<<< HEAD\n", "<<<<<<< HEAD\n", 0},
	} {
		require.Equal(t, test.want, vet.MarkerLine(test.text, test.known, 7), test.name)
	}
}
