package dotenv_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/toolbelt/toolbelt/dotenv"
	"github.com/toolbelt/toolbelt/internal/bench"
	"github.com/toolbelt/toolbelt/internal/tooltest"
)

const usualLines = 100

func workspace(b *testing.B, files map[string]string) *dotenv.Workspace {
	b.Helper()
	dir := b.TempDir()
	for name, content := range files {
		require.NoError(b, os.WriteFile(filepath.Join(dir, name), []byte(content), 0o600))
	}
	w, err := dotenv.New(dotenv.Config{Dir: dir})
	require.NoError(b, err)
	return w
}

// A fixture is two versions of one file, as text and as profiles.
type fixture struct {
	*dotenv.Workspace
	dev, prod string
	vars      []dotenv.Var
	schema    dotenv.Schema
}

func newFixture(b *testing.B, lines int) fixture {
	b.Helper()
	f := fixture{dev: envText(lines, 1), prod: envText(lines, 2)}
	f.Workspace = workspace(b, map[string]string{".env": f.dev, ".env.dev": f.dev, ".env.prod": f.prod})
	for key, value := range dotenv.Parse(f.dev).All() {
		f.vars = append(f.vars, dotenv.Var{Key: key, Value: value})
		f.schema.Required = append(f.schema.Required, key)
		if strings.Contains(key, "PORT") {
			f.schema.Checks = append(f.schema.Checks, dotenv.Check{Key: key, Kind: dotenv.CheckPort})
		}
	}
	return f
}

// scale times one tool through the Go API and through Call. Both take turn 0 and
// turn 1 alternately, so that a tool that writes always has something to write.
func scale(b *testing.B, tool string, api func(f fixture, turn int) error, args func(f fixture, turn int) tooltest.Args) {
	b.Helper()
	b.Run("Go", func(b *testing.B) {
		bench.Scale(b, usualLines, func(b *testing.B, lines int) func() {
			f, turn := newFixture(b, lines), 0
			return func() {
				turn ^= 1
				if err := api(f, turn); err != nil {
					b.Fatal(err)
				}
			}
		})
	})
	b.Run("Call", func(b *testing.B) {
		bench.Scale(b, usualLines, func(b *testing.B, lines int) func() {
			f, turn := newFixture(b, lines), 0
			calls := []func(){bench.Call(b, f.Tools(), tool, args(f, 0)), bench.Call(b, f.Tools(), tool, args(f, 1))}
			return func() { turn ^= 1; calls[turn]() }
		})
	})
}

func devText(f fixture, _ int) tooltest.Args { return tooltest.Args{"text": f.dev} }

func BenchmarkScaleParse(b *testing.B) {
	scale(b, "env_parse", func(f fixture, _ int) error { f.Parse(f.dev); return nil }, devText)
}

func BenchmarkScaleDiff(b *testing.B) {
	scale(b, "env_diff",
		func(f fixture, _ int) error { dotenv.Diff(f.Parse(f.dev), f.Parse(f.prod)); return nil },
		func(f fixture, _ int) tooltest.Args { return tooltest.Args{"a": f.dev, "b": f.prod} })
}

func BenchmarkScaleValidate(b *testing.B) {
	scale(b, "env_validate",
		func(f fixture, _ int) error { _, err := f.Parse(f.dev).Validate(f.schema); return err },
		func(f fixture, _ int) tooltest.Args { return tooltest.Args{"text": f.dev, "schema": f.schema} })
}

func BenchmarkScaleSerialize(b *testing.B) {
	scale(b, "env_serialize",
		func(f fixture, _ int) error { f.Serialize(f.vars, dotenv.SerializeOptions{}); return nil },
		func(f fixture, _ int) tooltest.Args {
			values := map[string]string{}
			for _, v := range f.vars {
				values[v.Key] = v.Value
			}
			return tooltest.Args{"values": values}
		})
}

func editRequest(f fixture, turn int) dotenv.EditRequest {
	return dotenv.EditRequest{Set: []dotenv.Var{{Key: f.vars[3].Key, Value: fmt.Sprint(turn)}}, Unset: []string{f.vars[5].Key}}
}

func editArgs(f fixture, turn int) tooltest.Args {
	return tooltest.Args{"set": tooltest.Args{"key": f.vars[3].Key, "value": turn}, "unset": f.vars[5].Key}
}

func BenchmarkScaleEdit(b *testing.B) {
	scale(b, "env_edit",
		func(f fixture, turn int) error { _, _, err := f.Parse(f.dev).Edit(editRequest(f, turn)); return err },
		func(f fixture, turn int) tooltest.Args {
			args := editArgs(f, turn)
			args["text"] = f.dev
			return args
		})
}

func BenchmarkScaleLint(b *testing.B) {
	scale(b, "env_lint", func(f fixture, _ int) error { f.Parse(f.dev).Lint(); return nil }, devText)
}

func BenchmarkScaleFileCheck(b *testing.B) {
	scale(b, "env_file_check",
		func(f fixture, _ int) error {
			_, err := f.CheckFile(b.Context(), dotenv.CheckRequest{Example: ".env.prod", Checks: f.schema.Checks})
			return err
		},
		func(f fixture, _ int) tooltest.Args {
			return tooltest.Args{"example": ".env.prod", "checks": f.schema.Checks}
		})
}

func BenchmarkScaleFileEdit(b *testing.B) {
	scale(b, "env_file_edit",
		func(f fixture, turn int) error {
			_, err := f.EditFile(b.Context(), "", editRequest(f, turn))
			return err
		},
		editArgs)
}

func BenchmarkScaleFileSwitch(b *testing.B) {
	profiles := []string{"dev", "prod"}
	scale(b, "env_file_switch",
		func(f fixture, turn int) error {
			_, err := f.SwitchProfile(b.Context(), dotenv.SwitchRequest{Profile: profiles[turn], Run: true})
			return err
		},
		func(_ fixture, turn int) tooltest.Args { return tooltest.Args{"profile": profiles[turn], "run": true} })
}
