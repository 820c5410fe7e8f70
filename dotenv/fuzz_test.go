package dotenv_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/toolbelt/toolbelt/dotenv"
)

func seedTexts() (texts []string) {
	for _, c := range parseCases {
		texts = append(texts, c.text)
	}
	for _, c := range lintCases {
		texts = append(texts, c.text)
	}
	for _, c := range editCases {
		texts = append(texts, c.text)
	}
	for _, c := range leakCases {
		texts = append(texts, c.text)
	}
	return texts
}

var lineEnds = strings.NewReplacer("\r\n", "\n", "\r", "\n")

// A Document prints back byte for byte, and reads alike with any kind of line end.
func FuzzParse(f *testing.F) {
	for _, text := range seedTexts() {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		doc := dotenv.Parse(text)
		require.Equal(t, text, doc.String())
		same, _, err := doc.Edit(dotenv.EditRequest{})
		require.NoError(t, err)
		require.Equal(t, text, same.String())

		lf := lineEnds.Replace(text)
		for _, other := range []*dotenv.Document{dotenv.Parse(lf), dotenv.Parse(strings.ReplaceAll(lf, "\n", "\r\n"))} {
			require.Equal(t, valuesOf(doc), valuesOf(other))
			require.Equal(t, doc.Invalid(), other.Invalid())
			require.Equal(t, doc.Warnings(), other.Warnings())
		}
		require.GreaterOrEqual(t, len(doc.Lint()), len(doc.Invalid()))
	})
}

// What Serialize writes reads back the same, whatever its neighbours hold.
func FuzzSerialize(f *testing.F) {
	for _, c := range spellingCases {
		f.Add(c.value, "\n"+c.value)
	}
	f.Add(pemBlock, "x\nK=")
	f.Fuzz(func(t *testing.T, a, b string) {
		doc := dotenv.Parse(dotenv.Serialize(vars("A", a, "B", b, "C", a), dotenv.SerializeOptions{}).Text)
		require.Equal(t, values{"A": a, "B": b, "C": a}, valuesOf(doc))
		require.Empty(t, doc.Invalid())
	})
}

// An edit changes no other key or line, and is refused only beside a stray quote
// or an unreadable line.
func FuzzEdit(f *testing.F) {
	for i, text := range seedTexts() {
		f.Add(text, spellingCases[i%len(spellingCases)].value, i%2 == 0)
	}
	f.Fuzz(func(t *testing.T, text, value string, keepComments bool) {
		doc := newWorkspace(t, dotenv.Config{KeepInlineComments: keepComments}).Parse(text)
		set, _, err := doc.Edit(dotenv.EditRequest{Set: vars("A", value)})
		if err != nil {
			require.ErrorIs(t, err, dotenv.ErrAmbiguousEdit)
			require.True(t, len(doc.Invalid()) > 0 || strings.ContainsAny(text, `'"`))
			return
		}
		want := valuesOf(doc)
		want["A"] = value
		require.Equal(t, want, valuesOf(set))

		// With A's own lines gone, the two are the same text.
		before, _, errBefore := doc.Edit(dotenv.EditRequest{Unset: []string{"A"}})
		after, _, errAfter := set.Edit(dotenv.EditRequest{Unset: []string{"A"}})
		if errBefore == nil && errAfter == nil {
			delete(want, "A")
			require.Equal(t, want, valuesOf(after))
			require.Equal(t, strings.TrimRight(before.String(), "\r\n"), strings.TrimRight(after.String(), "\r\n"))
		}
	})
}

// A secret planted anywhere in a text is in no note, error or report on a file,
// even where it comes to stand as a key.
func FuzzSecret(f *testing.F) {
	const token = "q7Zp2Xv9Lm4Kd8Rw"
	for _, text := range seedTexts() {
		f.Add(text, uint(len(text)/2))
		f.Add(text, uint(0))
	}
	f.Fuzz(func(t *testing.T, text string, at uint) {
		at %= uint(len(text) + 1)
		text = text[:at] + token + text[at:]
		doc := dotenv.Parse(text)
		var checks []dotenv.Check
		for _, kind := range []dotenv.CheckKind{dotenv.CheckNumber, dotenv.CheckPort, dotenv.CheckURL, dotenv.CheckEmail} {
			checks = append(checks, dotenv.Check{Key: "A", Kind: kind})
		}
		w := inMemory(t, values{".env": text, ".env.copy": text, ".env.plain": "A=1"})
		shown := slices.Concat(
			results(doc.Invalid(), dotenv.Serialize(vars("A", text, "?"+text, ""), dotenv.SerializeOptions{}).Skipped),
			results(w.CheckFile(t.Context(), dotenv.CheckRequest{Example: ".env.plain", Checks: checks})),
			results(w.CheckFile(t.Context(), dotenv.CheckRequest{Path: ".env.plain", Example: ".env"})),
			results(w.SwitchProfile(t.Context(), dotenv.SwitchRequest{Profile: "plain", Run: true})),
			results(w.SwitchProfile(t.Context(), dotenv.SwitchRequest{Profile: "copy", Run: true})),
			results(w.EditFile(t.Context(), "", dotenv.EditRequest{Set: vars("A", text)})),
		)
		require.NotContains(t, fmt.Sprint(shown...), token)
	})
}

func results(all ...any) []any { return all }
