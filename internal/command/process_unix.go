//go:build unix

package command

import (
	"os"
	"os/exec"
	"syscall"
)

// detach gives the process a session of its own: a group to signal, and no
// /dev/tty on which ssh could ask for a password.
func detach(cmd *exec.Cmd) { cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true} }

// terminate asks the group to stop. SIGKILL at once would leave git's index.lock.
func terminate(p *os.Process) error { return syscall.Kill(-p.Pid, syscall.SIGTERM) }

// kill ends what is left of the group, which is usually nothing.
func kill(p *os.Process) { _ = syscall.Kill(-p.Pid, syscall.SIGKILL) }

func isRunning(p *os.Process) bool { return p.Signal(syscall.Signal(0)) == nil }

func sameVariable(a, b string) bool { return a == b }
