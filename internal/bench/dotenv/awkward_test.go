package dotenv_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/toolbelt/toolbelt/dotenv"
	"github.com/toolbelt/toolbelt/internal/bench"
	"github.com/toolbelt/toolbelt/internal/tooltest"
)

// shapes are texts that make a careless reader quadratic: a start, a part to
// repeat, and an end.
var shapes = []struct{ name, start, part, end string }{
	{"open-quotes", "", "A=\"x\n", ""},
	{"text-after-quotes", "", "A=\"x\" y\n", ""},
	{"quotes-after-keys", "", "A=\"\nB='\n", ""},
	{"escaped-quotes", `A="`, "\\\"\n", ""},
	{"backslashes", `A="`, `\\\\`, `"`},
	{"huge-line", "A=", "x#y ", "\n"},
	{"huge-value", "A='", "line\n", "'\n"},
	{"lone-CRs", "", "A=1\r", ""},
	{"comments", "", "# c\n", ""},
	{"doubling", "A=xx\n", "A=$A$A\n", ""},
	{"open-references", "A='", "${a:-", "'"},
	{"open-defaults", "A=", "${a:-", ""},
	{"closed-backticks", "", "A=`x\ny`\n", ""},
	{"junk", "", "x y\n", ""},
	{"PEM-starts", "", "a: -----BEGIN X-----\nQUJD\n", ""},
	{"backticks", "A=`x\n", "b=1\n", ""},
}

// env_file_check makes every pass over a text: parsing, notes, references, the lint,
// and the search for keys to withhold.
func BenchmarkAwkwardText(b *testing.B) {
	for _, shape := range shapes {
		text := func(n int) string { return shape.start + strings.Repeat(shape.part, n) + shape.end }
		b.Run(shape.name+"/Parse", func(b *testing.B) {
			bench.Scale(b, 1_000, func(_ *testing.B, n int) func() {
				src := text(n)
				return func() { dotenv.Parse(src) }
			})
		})
		b.Run(shape.name+"/env_file_check", func(b *testing.B) {
			bench.Scale(b, 1_000, func(b *testing.B, n int) func() {
				return bench.Call(b, workspace(b, map[string]string{".env": text(n)}).Tools(), "env_file_check", nil)
			})
		})
	}
}

func BenchmarkAwkwardManyEdits(b *testing.B) {
	bench.Scale(b, 1_000, func(b *testing.B, lines int) func() {
		f := newFixture(b, lines)
		var set []tooltest.Args
		var unset []string
		for i, v := range f.vars {
			set = append(set, tooltest.Args{"key": fmt.Sprint("NEW_", i), "value": v.Value})
			if i%2 == 0 {
				set = append(set, tooltest.Args{"key": v.Key, "value": i})
			} else {
				unset = append(unset, v.Key)
			}
		}
		return bench.Call(b, f.Tools(), "env_edit", tooltest.Args{"text": f.dev, "set": set, "unset": unset})
	})
}
