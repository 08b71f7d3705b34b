//go:build unix

package sumo

import (
	"os"
	"os/exec"
	"syscall"
)

// isolate gives SUMO a process group of its own. Ctrl-C then reaches only us,
// and kill reaches the real program behind a wrapper script.
func isolate(cmd *exec.Cmd) { cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true} }

func kill(p *os.Process) { _ = syscall.Kill(-p.Pid, syscall.SIGKILL) }
