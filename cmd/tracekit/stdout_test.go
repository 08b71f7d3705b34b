//go:build unix

package main

import (
	"context"
	"os"
	"os/exec"
	"strings"
	"testing"
	"time"

	"github.com/tracekit/tracekit/internal/fixture"
)

// runInto runs tracekit in a folder of its own. It returns the exit status, which is -1 after a signal.
func runInto(t *testing.T, stdout *os.File, args ...string) (status int, stderr string) {
	t.Helper()
	ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
	defer cancel()
	var said strings.Builder
	cmd := exec.CommandContext(ctx, "tracekit", args...)
	cmd.Dir, cmd.Stdout, cmd.Stderr = t.TempDir(), stdout, &said
	if err := cmd.Run(); cmd.ProcessState == nil {
		t.Fatal(err)
	}
	return cmd.ProcessState.ExitCode(), said.String()
}

func TestFailedWriteToStandardOutput(t *testing.T) {
	full, err := os.OpenFile("/dev/full", os.O_WRONLY, 0)
	if err != nil {
		t.Skipf("needs a device that is always full: %v", err)
	}
	defer full.Close()
	reader, unread, err := os.Pipe()
	if err != nil {
		t.Fatal(err)
	}
	defer unread.Close()
	_ = reader.Close()

	road := fixture.Dataset(t, 20).Path()
	for _, line := range []string{
		"", "--help", "--version", "help replay", "capture --help", "completion bash", "completion zsh",
		"info ROAD", "info ROAD --json", "info --schema avro", "verify ROAD", "verify ROAD --json",
		"slice ROAD -o out", "pack ROAD -o out.zip", "fetch ROAD -o out", "report ROAD -o out.html",
		"capture --from ROAD -o out", "capture --from ROAD -o out --json",
		"replay ROAD --rate max", "replay ROAD --dry-run", "broker --listen 127.0.0.1:0",
	} {
		t.Run(line, func(t *testing.T) {
			args := strings.Fields(line)
			for i := range args {
				args[i] = strings.Replace(args[i], "ROAD", road, 1)
			}
			status, stderr := runInto(t, full, args...)
			if status != exitFailure || strings.Count(stderr, "no space left on device") != 1 {
				t.Errorf("on a full disk it exits %d, and says %q", status, stderr)
			}
			status, stderr = runInto(t, unread, args...)
			if status > 0 || strings.Contains(stderr, "pipe") {
				t.Errorf("once the reader has left it exits %d, and says %q", status, stderr)
			}
		})
	}
}
