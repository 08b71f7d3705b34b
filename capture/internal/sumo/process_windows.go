package sumo

import (
	"os"
	"os/exec"
	"syscall"
)

// isolate gives SUMO a process group of its own, so that Ctrl-C reaches only us.
func isolate(cmd *exec.Cmd) {
	cmd.SysProcAttr = &syscall.SysProcAttr{CreationFlags: syscall.CREATE_NEW_PROCESS_GROUP}
}

func kill(p *os.Process) { _ = p.Kill() }
