//go:build unix

package compat

import (
	"bytes"
	"context"
	"encoding/csv"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"
)

// patience bounds one case. It is long because the machine may be busy.
const patience = 3 * time.Minute

func build(t *testing.T) string {
	// The test cache knows only of the files that a test looks at, and the program is not imported.
	// Listing its folders makes a change to any source run the tests again.
	check(t, filepath.WalkDir("..", func(path string, entry fs.DirEntry, err error) error {
		if err == nil && entry.IsDir() && path != ".." && strings.HasPrefix(entry.Name(), ".") {
			return fs.SkipDir
		}
		return err
	}))
	program := filepath.Join(t.TempDir(), "tracekit")
	cmd := exec.CommandContext(t.Context(), "go", "build", "-ldflags=-w", "-o", program, "../cmd/tracekit")
	output, err := cmd.CombinedOutput()
	if err != nil {
		t.Fatalf("cannot build the program: %v\n%s", err, output)
	}
	return program
}

// sandbox is where one case runs: a folder with copies of the inputs and of a release's files.
type sandbox struct {
	t            *testing.T
	ctx          context.Context
	program, dir string
	kafka        *broker
}

func newSandbox(t *testing.T, r release) *sandbox {
	ctx, cancel := context.WithTimeout(t.Context(), patience)
	t.Cleanup(cancel)
	s := &sandbox{t: t, ctx: ctx, program: r.program, dir: t.TempDir()}
	check(t, os.CopyFS(s.dir, os.DirFS(filepath.Join("testdata", "inputs"))))
	check(t, os.CopyFS(s.dir, os.DirFS(r.dir)))
	return s
}

func (s *sandbox) path(name string) string { return filepath.Join(s.dir, name) }

// broker returns the case's own broker, which starts on first use.
func (s *sandbox) broker() *broker {
	if s.kafka == nil {
		s.kafka = startBroker(s.ctx, s.t)
	}
	return s.kafka
}

// command prepares a call. Double quotes keep spaces in an argument, and $BROKER and $REGISTRY name servers.
func (s *sandbox) command(line string) *exec.Cmd {
	reader := csv.NewReader(strings.NewReader(line))
	reader.Comma = ' '
	args, err := reader.Read()
	check(s.t, err)
	for i, arg := range args {
		switch arg {
		case "$BROKER":
			args[i] = s.broker().address
		case "$REGISTRY":
			args[i] = startRegistry(s.t)
		}
	}
	cmd := exec.CommandContext(s.ctx, s.program, args...)
	cmd.Dir = s.dir
	return cmd
}

// run takes calls with " ; " between them, which must all succeed, and returns what the last one prints.
// The call "cat FILE" prints a file.
func (s *sandbox) run(line string) []byte {
	s.t.Helper()
	var stdout []byte
	for call := range strings.SplitSeq(line, " ; ") {
		var err error
		var stderr bytes.Buffer
		if name, found := strings.CutPrefix(call, "cat "); found {
			stdout, err = os.ReadFile(s.path(name))
		} else {
			cmd := s.command(call)
			cmd.Stderr = &stderr
			stdout, err = cmd.Output()
		}
		if err != nil {
			s.t.Fatalf("%s: %v\n%s", call, err, &stderr)
		}
	}
	return stdout
}

// await returns once a condition holds.
func (s *sandbox) await(what string, holds func() bool) {
	s.t.Helper()
	for !holds() {
		select {
		case <-time.After(20 * time.Millisecond):
		case <-s.ctx.Done():
			s.t.Fatalf("gave up waiting until %s", what)
		}
	}
}
