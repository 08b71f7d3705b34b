package sumo

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"time"
)

// ErrNotInstalled is the cause where SUMO cannot be found.
var ErrNotInstalled = errors.New("SUMO was not found")

// Find returns the path of one of SUMO's programs.
func Find(program string) (string, error) {
	if path, err := exec.LookPath(program); err == nil {
		return path, nil
	}
	if home := os.Getenv("SUMO_HOME"); home != "" {
		if path, err := exec.LookPath(filepath.Join(home, "bin", program)); err == nil {
			return path, nil
		}
	}
	return "", fmt.Errorf("%w: there is no %s on PATH or in $SUMO_HOME/bin; "+
		"install it (pip install eclipse-sumo) or set SUMO_HOME", ErrNotInstalled, program)
}

// process is a SUMO that we started.
type process struct {
	cmd    *exec.Cmd
	stderr errorLog
	exited chan struct{}
}

func start(program string, args []string) (*process, error) {
	//nolint:noctx // SUMO must outlive a cancelled capture, to finish its outputs.
	p := &process{cmd: exec.Command(program, args...), exited: make(chan struct{})}
	p.cmd.Stderr = &p.stderr
	p.cmd.WaitDelay = time.Second
	isolate(p.cmd)
	if err := p.cmd.Start(); err != nil {
		return nil, fmt.Errorf("cannot start SUMO (%w): check its installation", err)
	}
	go func() {
		_ = p.cmd.Wait() // ProcessState has the result
		close(p.exited)
	}()
	return p, nil
}

// stop gives the process some time to exit, and then kills it.
func (p *process) stop(grace time.Duration) {
	select {
	case <-p.exited:
		return
	default:
	}
	select {
	case <-p.exited:
	case <-time.After(grace):
		kill(p.cmd.Process)
		<-p.exited
	}
}

// reason returns SUMO's own words on why it ended. Call it after stop.
func (p *process) reason() string {
	return p.stderr.reason(p.cmd.ProcessState.String())
}

// errorLog keeps SUMO's first errors, or failing those its last lines. A long
// run may print millions of warnings.
type errorLog struct {
	mu       sync.Mutex
	partial  []byte
	lines    []string
	sawError bool
}

func (l *errorLog) Write(p []byte) (int, error) {
	const maxLines, maxLineBytes = 12, 4096
	l.mu.Lock()
	defer l.mu.Unlock()
	for piece := range bytes.Lines(p) {
		l.partial = append(l.partial, piece[:min(len(piece), maxLineBytes-len(l.partial))]...)
		if !bytes.HasSuffix(piece, []byte("\n")) {
			break
		}
		line := strings.TrimRight(string(l.partial), " \r\n")
		l.partial = l.partial[:0]
		if strings.HasPrefix(line, "Error") && !l.sawError {
			l.lines = nil
			l.sawError = true
		}
		switch {
		case line == "", strings.HasPrefix(line, "Warning"), strings.HasPrefix(line, "Quitting"):
		case len(l.lines) < maxLines:
			l.lines = append(l.lines, "  "+line)
		case !l.sawError:
			l.lines = append(l.lines[1:], "  "+line)
		}
	}
	return len(p), nil
}

func (l *errorLog) reason(status string) string {
	l.mu.Lock()
	defer l.mu.Unlock()
	if len(l.lines) == 0 {
		return "  it gave no reason (" + status + ")"
	}
	return strings.Join(l.lines, "\n")
}
