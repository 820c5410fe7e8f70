//go:build unix

package command

import (
	"io"
	"os"
	"os/exec"
	"syscall"
	"time"
)

// detach gives the process a session of its own: a group to signal, and no
// /dev/tty on which ssh could ask for a password.
func detach(cmd *exec.Cmd) { cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true} }

// terminate asks the group to stop. SIGKILL at once would leave git's index.lock.
func terminate(p *os.Process) error { return syscall.Kill(-p.Pid, syscall.SIGTERM) }

// kill ends what is left of the group, which is usually nothing.
func kill(p *os.Process) { _ = syscall.Kill(-p.Pid, syscall.SIGKILL) }

// A family is a process and all that it starts. Each inherits the writing end of a pipe,
// which ends when the last has exited. The process group would not tell, as it keeps the
// dead until they are reaped. The zero value watches nothing.
type family struct{ read, write *os.File }

func watchFamily(cmd *exec.Cmd) family {
	read, write, err := os.Pipe()
	if err != nil { // the command cannot start either, and says why
		return family{}
	}
	cmd.ExtraFiles = []*os.File{write}
	return family{read: read, write: write}
}

// await waits until the whole family has exited, for at most limit.
func (f family) await(limit time.Duration) {
	if f.read == nil {
		return
	}
	_ = f.write.Close()
	_ = f.read.SetReadDeadline(time.Now().Add(limit))
	_, _ = io.Copy(io.Discard, f.read)
}

func (f family) release() {
	_ = f.read.Close()
	_ = f.write.Close()
}

func sameVariable(a, b string) bool { return a == b }
