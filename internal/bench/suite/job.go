package suite

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"strings"
	"sync"
	"time"
)

const (
	// readyLine is what a job prints once it reads. A command that only submits a job may exit with 0 instead.
	readyLine    = "ready"
	readyTimeout = 5 * time.Minute
	stopTimeout  = 30 * time.Second
	// cannotExpress is the exit status of a command that has no job for a query.
	cannotExpress = 77
	keptLines     = 15
)

var errCannotExpress = errors.New("the engine has no job for it")

// job is the user's command, running for one query.
type job struct {
	cmd *exec.Cmd
	// exited is closed when the shell has ended, and err is then set. All that it has started
	// holds its output open, so silent is closed only when those have ended too.
	ready, exited, silent chan struct{}
	err                   error

	mu   sync.Mutex
	tail []string
}

// startJob runs a command in the shell. All that it learns of the query is in its environment, and so stays text.
func startJob(command string, environment []string) (*job, error) {
	output, writer, err := os.Pipe()
	if err != nil {
		return nil, err
	}
	defer writer.Close()
	j := &job{
		cmd:    shellCommand(command, writer),
		ready:  make(chan struct{}),
		exited: make(chan struct{}),
		silent: make(chan struct{}),
	}
	j.cmd.Env = append(os.Environ(), environment...)
	if err := j.cmd.Start(); err != nil {
		output.Close()
		return nil, fmt.Errorf("cannot start --job: %w", err)
	}
	go func() {
		defer close(j.exited)
		j.err = j.cmd.Wait()
	}()
	go func() {
		defer close(j.silent)
		defer output.Close()
		j.read(output)
	}()
	return j, nil
}

func (j *job) read(output io.Reader) {
	lines := bufio.NewReader(output)
	announce := sync.OnceFunc(func() { close(j.ready) })
	for {
		raw, _, err := lines.ReadLine()
		if err != nil {
			return
		}
		line := string(raw[bytes.LastIndexByte(raw, '\r')+1:]) // What stands before that is an erased progress bar.
		if strings.TrimSpace(line) == readyLine {
			announce()
		}
		if !strings.HasPrefix(line, "\tat ") { // The frames of a Java stack would push its cause out.
			j.keep(strings.ReplaceAll(line, "\t", "  "))
		}
	}
}

func (j *job) keep(line string) {
	j.mu.Lock()
	defer j.mu.Unlock()
	j.tail = append(j.tail[max(0, len(j.tail)+1-keptLines):], line)
}

// failure returns why the command has failed, or nil if it has exited with 0. It must have exited.
func (j *job) failure() error {
	switch j.cmd.ProcessState.ExitCode() {
	case 0:
		return nil
	case cannotExpress:
		return errCannotExpress
	}
	j.awaitSilence(time.Second)
	return fmt.Errorf("--job has failed (%w)%s", j.err, j.lastLines())
}

func (j *job) awaitSilence(timeout time.Duration) {
	select {
	case <-j.silent:
	case <-time.After(timeout):
	}
}

func (j *job) lastLines() string {
	j.mu.Lock()
	defer j.mu.Unlock()
	if len(j.tail) == 0 {
		return ", and printed nothing"
	}
	return ", and printed last:\n  " + strings.Join(j.tail, "\n  ")
}

func (j *job) awaitReady(ctx context.Context) error {
	select {
	case <-j.ready:
		return nil
	case <-j.exited:
		return j.failure()
	case <-ctx.Done():
		return ctx.Err()
	case <-time.After(readyTimeout):
		return fmt.Errorf("--job must print the line %q once it reads; it has not in %s%s",
			readyLine, readyTimeout, j.lastLines())
	}
}

// watch tells a function if the command fails before ctx ends.
func (j *job) watch(ctx context.Context, fail func(error)) {
	select {
	case <-j.exited:
		if err := j.failure(); err != nil {
			fail(err)
		}
	case <-ctx.Done():
	}
}

// stop asks the command and all that it has started to end, and in the end kills them.
func (j *job) stop() {
	terminate(j.cmd)
	j.awaitSilence(stopTimeout)
	kill(j.cmd)
	<-j.exited
}
