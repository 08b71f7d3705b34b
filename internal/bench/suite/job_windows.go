package suite

import (
	"os"
	"os/exec"
	"strconv"
	"syscall"
)

// shellCommand passes the command line on as it is, since cmd.exe has its own rules for quotes.
func shellCommand(command string, output *os.File) *exec.Cmd {
	cmd := exec.Command("cmd")
	cmd.SysProcAttr = &syscall.SysProcAttr{CmdLine: `cmd /S /C "` + command + `"`}
	cmd.Stdout, cmd.Stderr = output, output
	return cmd
}

// terminate ends the whole tree at once, since Windows has no signal that asks. It fails only if that has ended.
func terminate(cmd *exec.Cmd) {
	_ = exec.Command("taskkill", "/T", "/F", "/PID", strconv.Itoa(cmd.Process.Pid)).Run()
}

func kill(cmd *exec.Cmd) { _ = cmd.Process.Kill() }
