package dockerinspect_test

import (
	"testing"

	"github.com/toolbelt/toolbelt/dockerinspect"
)

// check checks the usual Compose file among the files.
func (f files) check(t testing.TB) (dockerinspect.ComposeResult, error) {
	t.Helper()
	return inspector(t, dockerinspect.Config{Dir: f.write(t), Timeout: patience}).CheckCompose(t.Context(), dockerinspect.ComposeRequest{})
}

// web returns a project of one service, whose further lines start at line 4.
func web(lines ...string) string {
	content := "services:\n  web:\n    image: nginx\n"
	for _, line := range lines {
		content += "    " + line + "\n"
	}
	return content
}

func only(content string) files { return files{"compose.yaml": content} }
