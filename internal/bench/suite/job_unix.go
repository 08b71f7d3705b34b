//go:build unix

package suite

import (
	"os"
	"os/exec"
	"syscall"
)

// shellCommand gives the command a process group of its own, so that a signal reaches all that it starts.
func shellCommand(command string, output *os.File) *exec.Cmd {
	cmd := exec.Command("sh", "-c", command) //nolint:noctx // job.stop ends it, with more patience than a context.
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	cmd.Stdout, cmd.Stderr = output, output
	// With a further descriptor, even a process that prints elsewhere holds the output open until it ends.
	cmd.ExtraFiles = []*os.File{output}
	return cmd
}

// These fail only if the group has ended already.
func terminate(cmd *exec.Cmd) { _ = syscall.Kill(-cmd.Process.Pid, syscall.SIGTERM) }
func kill(cmd *exec.Cmd)      { _ = syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL) }
