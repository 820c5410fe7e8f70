package dockerinspect_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/toolbelt/toolbelt"
	"github.com/toolbelt/toolbelt/dockerinspect"
	"github.com/toolbelt/toolbelt/internal/tooltest"
)

// Bare compose-go does not finish these within any test's time.
func TestShapesThatComposeIsSlowOnAreValid(t *testing.T) {
	diamond := files{"compose.yaml": "include: [0.yaml]\n", "40.yaml": web()}
	for i := range 40 {
		diamond[fmt.Sprintf("%d.yaml", i)] = fmt.Sprintf("include: [%d.yaml, %[1]d.yaml]\n", i+1)
	}
	for name, f := range map[string]files{
		"wide port ranges": composeFile(
			"services:\n" + repeat(100, "  s#: {image: a, ports: ['1-65535:1-65535', '${P:-1-65535}/udp']}\n"),
		),
		"a ladder": composeFile(
			"services:\n" + repeat(
				100,
				"  s#: {image: a, depends_on: [s@, t@]}\n  t#: {image: a, links: [s@, t@]}\n",
			) + "  s100: {image: a}\n  t100: {image: a}\n",
		),
		"a diamond of includes": diamond,
	} {
		_, err := f.check(t)
		assert.NoError(t, err, name)
	}
}

func TestAnIncludeCycleThroughAnOverridePathIsRefused(t *testing.T) {
	_, err := files{"compose.yaml": "include: [{path: [a.yaml, ./compose.yaml]}]\n", "a.yaml": web()}.check(t)
	require.ErrorIs(t, err, dockerinspect.ErrInvalidCompose)
	assert.ErrorContains(t, err, "compose.yaml:1: include cycle")
}

func padded(content string, size int) string {
	return content + "#" + strings.Repeat("x", size-len(content)-1)
}

func TestLimits(t *testing.T) {
	chain := func(n int, first, link string) files {
		f := files{"compose.yaml": first, fmt.Sprintf("%d.yaml", n): web()}
		for i := 1; i < n; i++ {
			f[fmt.Sprintf("%d.yaml", i)] = fmt.Sprintf(link, i+1)
		}
		return f
	}
	for _, tc := range []struct {
		name    string
		limit   int
		project func(n int) files
	}{
		{"larger than 2 MiB", 2 << 20, func(n int) files { return composeFile(padded(web(), n)) }},
		{
			"larger than 2 MiB",
			2 << 20,
			func(n int) files { return files{"compose.yaml": web(), ".env": padded("", n)} },
		},
		{"more than 1,000 files", 1000, func(n int) files {
			f := composeFile(web("env_file:") + repeat(n-1, "    - #.env\n"))
			for i := range n - 1 {
				f[fmt.Sprintf("%d.env", i)] = ""
			}
			return f
		}},
		{"values are nested more than 64", 64, func(n int) files {
			return composeFile(web() + "x-a: " + strings.Repeat("[", n-1) + strings.Repeat("]", n-1))
		}},
		{"variables are nested more than 64", 64, func(n int) files {
			return composeFile(web("user: " + strings.Repeat("${A:-", n) + "a" + strings.Repeat("}", n)))
		}},
		{"more than 64 documents", 64, func(n int) files { return composeFile(strings.Repeat("---\n"+web(), n)) }},
		{"extends is more than 64", 64, func(n int) files {
			return composeFile(
				"services:\n" + repeat(n, "  s#: {extends: s@}\n") + fmt.Sprintf("  s%d: {image: a}\n", n),
			)
		}},
		{
			"includes are nested more than 64",
			64,
			func(n int) files { return chain(n, "include: [1.yaml]\n", "include: [%d.yaml]\n") },
		},
		{
			"more than 100,000 nodes",
			100_000,
			func(n int) files { return composeFile(web() + "x-a: [" + strings.Repeat("1,", n-5) + "]") },
		},
		{"more than 64 MiB of text", 62, func(n int) files { // the rest is the file, and reading it
			return files{
				"compose.yaml": web("user: $A", "typo: "+strings.Repeat("$A", n-2)),
				".env":         "A=" + strings.Repeat("x", 1<<20),
			}
		}},
		{"100 million comparisons", 10_000, func(n int) files {
			return composeFile(web("cap_add: ["+repeat(n, "A#,")+"]") + "---\n" + web())
		}},
		{
			"more than 8 MiB",
			1543,
			func(n int) files { return composeFile(web("typo: " + strings.Repeat("${A:+a}", n))) },
		},
	} {
		t.Run(tc.name, func(t *testing.T) {
			t.Parallel()
			_, err := tc.project(tc.limit + 1).check(t)
			require.ErrorIs(t, err, toolbelt.ErrTooLarge)
			assert.ErrorContains(t, err, tc.name)

			within := tc.project(tooltest.Size(min(tc.limit, 64), tc.limit)) // a project at a limit takes seconds
			_, err = within.check(t)
			require.NotErrorIs(t, err, toolbelt.ErrTooLarge)
			if !strings.Contains(within["compose.yaml"], "typo") { // which spares the test a slow load
				require.NoError(t, err)
			}
		})
	}
}

func TestBombsAreRefused(t *testing.T) {
	t.Parallel()
	wide := "[" + strings.Repeat("a,", 2000) + "]"
	for name, f := range map[string]files{
		"aliases": composeFile(
			"x-0: &a0 [1]\n" + repeat(40, "x-@: &a@ [*a#, *a#]\n") + web(),
		),
		"aliases, read by the older parser": composeFile(
			"x-0: &a0 [1]#\n" + repeat(40, "x-@: &a@ [*a#, *a#]\n") + web(),
		),
		"merges": composeFile(
			"x-0: &a0 {}\n" + repeat(40, "x-@: &a@ {<<: [*a#, *a#]}\n") + web(),
		),
		"a long alias": composeFile(
			"x-0: &a " + strings.Repeat("x", 1<<20) + "\nx-1: [" + strings.Repeat("*a,", 1000) + "]\n" + web(),
		),
		"brackets":           composeFile("x-a: " + strings.Repeat("[", 100_000)),
		"open defaults":      composeFile(web("user: " + strings.Repeat("${A:-", 100_000))),
		"doubling variables": {"compose.yaml": web(), ".env": "A0=xx\n" + repeat(60, "A@=$A#$A#\n")},
		"merged subnets": composeFile(
			web() + strings.Repeat("---\nnetworks: {n: {ipam: {config: ["+repeat(1000, "{subnet: a#},")+"]}}}\n", 2),
		),
		"merged tags": composeFile(
			web("labels: {"+repeat(5000, "a#: a,")+"}") + "---\n" + web("labels: {"+repeat(5000, "b#: !reset a,")+"}"),
		),
		"copies by extends": composeFile(
			web("command: "+wide) + repeat(2000, "  s#: {extends: web}\n"),
		),
		"copies by pre_start": composeFile(
			web("dns_opt: "+wide, "pre_start: ["+strings.Repeat("{},", 2000)+"]"),
		),
	} {
		_, err := f.check(t)
		assert.ErrorIs(t, err, toolbelt.ErrTooLarge, name)
	}
}
