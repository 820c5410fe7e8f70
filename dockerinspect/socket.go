package dockerinspect

import (
	"cmp"
	"context"
	"strings"

	"github.com/toolbelt/toolbelt"
	"github.com/toolbelt/toolbelt/dockerinspect/internal/socket"
)

// SocketExecutor is an [Executor] for a host that has the engine's socket and no
// CLI. It answers the commands that this package plans through the engine's API,
// with GET requests only, and refuses any other. It has no Compose, so the
// external check gives [ErrComposeUnavailable].
type SocketExecutor struct {
	// Path is the engine's Unix socket. Empty means /var/run/docker.sock. Unlike
	// the CLI, it looks at neither DOCKER_HOST nor the user's contexts.
	Path string
}

// Run returns output that this package's parsers read as they do the CLI's, and
// keeps up to 16 MiB of each stream. What the engine refuses is exit code 1.
func (e SocketExecutor) Run(ctx context.Context, c toolbelt.Command) (toolbelt.Output, error) {
	path := cmp.Or(strings.TrimPrefix(e.Path, "unix://"), "/var/run/docker.sock")
	return socket.Run(ctx, path, c)
}
