package command

import (
	"os"
	"os/exec"
	"strings"
	"syscall"
	"time"

	"golang.org/x/sys/windows"
)

// detach keeps the process away from the host's console.
func detach(cmd *exec.Cmd) {
	cmd.SysProcAttr = &syscall.SysProcAttr{CreationFlags: windows.CREATE_NEW_PROCESS_GROUP | windows.CREATE_NO_WINDOW}
}

// terminate ends the process alone, and at once: Windows has no SIGTERM.
func terminate(p *os.Process) error { return p.Kill() }

// kill has nothing to add to terminate.
func kill(*os.Process) {}

// A family needs no watching here, where terminate leaves no time to clean up.
type family struct{}

func watchFamily(*exec.Cmd) family { return family{} }
func (family) await(time.Duration) {}
func (family) release()            {}

func sameVariable(a, b string) bool { return strings.EqualFold(a, b) }
