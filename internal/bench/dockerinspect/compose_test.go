package dockerinspect_test

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/compose-spec/compose-go/v2/loader"
	"github.com/compose-spec/compose-go/v2/types"
	"github.com/stretchr/testify/require"

	"github.com/toolbelt/toolbelt/dockerinspect"
	"github.com/toolbelt/toolbelt/internal/bench"
	"github.com/toolbelt/toolbelt/internal/enginetest"
	"github.com/toolbelt/toolbelt/internal/tooltest"
)

// stack returns a project of n services: databases, and the servers and workers that use them.
func stack(n int) string {
	kinds := []string{`
  dbNNNN:
    image: postgres:${PG_VERSION:-16}
    restart: unless-stopped
    environment:
      POSTGRES_USER: app
      POSTGRES_PASSWORD: ${DB_PASSWORD:?set it in .env}
    volumes:
      - data:/var/lib/postgresql/data
    healthcheck:
      test: ["CMD-SHELL", "pg_isready -U app"]
      interval: 10s
      retries: 5
    networks: [back]
`, `
  apiNNNN:
    <<: *defaults
    build:
      context: ./api
      args:
        - VERSION=1.4.2
    ports:
      - "1NNNN:8080" # behind the proxy in production
    environment:
      - DATABASE_URL=postgres://app:${DB_PASSWORD}@dbNNNN/app
      - LOG_LEVEL=info
    depends_on:
      dbNNNN:
        condition: service_healthy
    networks: [front, back]
`, `
  workerNNNN:
    <<: *defaults
    image: example/worker:2.3
    command: ["worker", "--queue", "default"]
    volumes:
      - ./config:/etc/worker:ro
    depends_on: [apiNNNN]
    deploy:
      resources:
        limits: {cpus: "0.5", memory: 256M}
`}
	var b strings.Builder
	b.WriteString(
		"x-defaults: &defaults\n  restart: always\n  logging:\n    driver: json-file\n" +
			"    options: {max-size: 10m}\nservices:",
	)
	for i := range n {
		b.WriteString(strings.ReplaceAll(kinds[i%3], "NNNN", fmt.Sprintf("%04d", i/3)))
	}
	return b.String() + "networks:\n  front:\n  back:\nvolumes:\n  data:\n"
}

// project saves a Compose file with its .env, and returns the folder.
func project(b *testing.B, content string) string {
	b.Helper()
	dir := b.TempDir()
	require.NoError(b, os.WriteFile(filepath.Join(dir, "compose.yaml"), []byte(content), 0o600))
	require.NoError(b, os.WriteFile(filepath.Join(dir, ".env"), []byte("DB_PASSWORD=placeholder\n"), 0o600))
	return dir
}

func inspector(b *testing.B, config dockerinspect.Config) *dockerinspect.Inspector {
	b.Helper()
	config.Timeout = 10 * time.Minute
	in, err := dockerinspect.New(config)
	require.NoError(b, err)
	return in
}

// warm runs f once, so that neither side pays for compiling the schema.
func warm(f func()) func() {
	f()
	return f
}

func check(b *testing.B, dir string, want error) func() {
	b.Helper()
	in := inspector(b, dockerinspect.Config{Dir: dir})
	return func() {
		_, err := in.CheckCompose(b.Context(), dockerinspect.ComposeRequest{})
		require.ErrorIs(b, err, want)
	}
}

// composeGo loads the content from memory, with the variables already read.
func composeGo(b *testing.B, dir, content string) bench.Peer {
	b.Helper()
	return bench.Peer{Name: "compose-go", Run: warm(func() {
		_, err := loader.LoadWithContext(b.Context(), types.ConfigDetails{
			WorkingDir: dir, Environment: types.Mapping{"DB_PASSWORD": "placeholder"},
			ConfigFiles: []types.ConfigFile{{Filename: "compose.yaml", Content: []byte(content)}},
		}, func(o *loader.Options) { o.SetProjectName("bench", true) })
		require.NoError(b, err)
	})}
}

func BenchmarkVersusLintCompose(b *testing.B) {
	for _, services := range []int{3, 30, 300} {
		b.Run(fmt.Sprint(services), func(b *testing.B) {
			content := stack(services)
			data := []byte(content)
			bench.Compare(b, warm(func() { dockerinspect.LintCompose(data) }), composeGo(b, b.TempDir(), content))
		})
	}
}

func BenchmarkVersusCheckCompose(b *testing.B) {
	b.Run("3", func(b *testing.B) {
		enginetest.UseCompose(b)
		if enginetest.Installed("docker") == nil {
			b.Skip("docker is not installed")
		}
		dir := project(b, stack(3))
		bench.Alternate(b, warm(check(b, dir, nil)), bench.Peer{Name: "docker-compose", Run: func() {
			cmd := exec.Command("docker", "compose", "config", "-q")
			cmd.Dir = dir
			require.NoError(b, cmd.Run())
		}})
	})
	for _, services := range []int{30, 300} {
		b.Run(fmt.Sprint(services), func(b *testing.B) {
			content := stack(services)
			dir := project(b, content)
			bench.Compare(b, warm(check(b, dir, nil)), composeGo(b, dir, content))
		})
	}
}

func BenchmarkScaleCompose(b *testing.B) {
	b.Run("api", func(b *testing.B) {
		bench.Scale(b, 12, func(b *testing.B, n int) func() { return warm(check(b, project(b, stack(n)), nil)) })
	})
	b.Run("call", func(b *testing.B) {
		bench.Scale(b, 12, func(b *testing.B, n int) func() {
			tools := inspector(b, dockerinspect.Config{Dir: project(b, stack(n))}).Tools()
			return bench.Call(b, tools, "docker_compose_config", tooltest.Args{})
		})
	})
	b.Run("review", func(b *testing.B) {
		bench.Scale(b, 12, func(b *testing.B, n int) func() {
			tools := inspector(b, dockerinspect.Config{Dir: project(b, stack(n))}).Tools()
			return bench.Call(b, tools, "docker_compose_config", tooltest.Args{"review": true})
		})
	})
}

// repeat writes the text n times, with "#" as a count from 0 and "@" as the next.
func repeat(n int, text string) string {
	var b strings.Builder
	for i := range n {
		b.WriteString(strings.NewReplacer("#", fmt.Sprint(i), "@", fmt.Sprint(i+1)).Replace(text))
	}
	return b.String()
}

func BenchmarkAwkwardCompose(b *testing.B) {
	const web = "services:\n  web:\n    image: a\n"
	for _, shape := range []struct {
		name    string
		usual   int
		want    error
		content func(n int) string
	}{
		{"ladder", 30, nil, func(n int) string {
			return "services:\n" +
				repeat(n, "  s@: {image: a, depends_on: [s#, t#]}\n  t@: {image: a, depends_on: [s#, t#]}\n") +
				"  s0: {image: a}\n  t0: {image: a}\n"
		}},
		{"port-range", 6000, nil, func(n int) string { return web + fmt.Sprintf("    ports: ['1-%d:1-%[1]d']\n", n) }},
		{"one-huge-line", 100_000, nil, func(n int) string { return web + "    user: " + strings.Repeat("x", n) }},
		{"one-huge-mapping", 2000, nil, func(n int) string {
			return web + "    environment:\n" + repeat(n, "      KEY_#: a\n")
		}},
		{"variables", 1000, nil, func(n int) string {
			return web + "    environment:\n" + repeat(n, "      - KEY_#=${DB_PASSWORD:-a}\n")
		}},
		{"extends", 50, nil, func(n int) string { return web + repeat(n, "  s#: {extends: web}\n") }},
		{"typos", 2000, dockerinspect.ErrInvalidCompose, func(n int) string {
			return web + repeat(n, "    enviroment#: a\n")
		}},
		{"unknown-services", 300, dockerinspect.ErrInvalidCompose, func(n int) string {
			return "services:\n" + repeat(n, "  service#: {image: a, depends_on: [servise#]}\n")
		}},
	} {
		b.Run(shape.name, func(b *testing.B) {
			bench.Scale(b, shape.usual, func(b *testing.B, n int) func() {
				return check(b, project(b, shape.content(n)), shape.want)
			})
		})
	}
}
