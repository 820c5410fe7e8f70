package enginetest

import (
	"bufio"
	"bytes"
	"fmt"
	"os"
	"runtime"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
)

// TestMain plays a role where this binary is the image's program.
func TestMain(m *testing.M) {
	if os.Args[0] == Program {
		os.Exit(play(Role(os.Args[1])))
	}
	m.Run()
}

func play(role Role) (exitCode int) {
	switch role {
	case Serve:
		fmt.Println("listening")
		time.Sleep(time.Hour)
	case Crash:
		fmt.Println("starting")
		time.Sleep(20 * time.Millisecond)
		fmt.Fprintln(os.Stderr, "fatal: cannot reach the database")
		return 1
	case Hog:
		runtime.KeepAlive(bytes.Repeat([]byte{1}, 1<<30))
	case Colour:
		fmt.Println("\x1b[31mred\x1b[0m\nplain")
	case LongLine:
		const at = 3<<14 - 3
		fmt.Printf("before\n%sneedle%s\nafter\n", strings.Repeat("語", at/len("語")), strings.Repeat("y", 100_000-at-len("needle")))
	case Interleave:
		for i := range 10 {
			_, _ = fmt.Fprintln([]*os.File{os.Stdout, os.Stderr}[i%2], "line", i)
			time.Sleep(100 * time.Millisecond) // the engine stamps a line when it reads it
		}
	case Flood:
		out := bufio.NewWriter(os.Stdout)
		for i := range 200_000 {
			_, _ = fmt.Fprintf(out, "request %d served in 12ms path=/api/v1/orders status=200\n", i)
		}
		_ = out.Flush()
	default:
		return 2
	}
	return 0
}

func TestAContainerPlaysItsRole(t *testing.T) {
	engine := New(t, "docker")
	name := engine.Run(t, Crash)
	assert.Equal(t, "starting", engine.Do(t, "logs", name))
	assert.Equal(t, "1", engine.Do(t, "wait", name))
}
