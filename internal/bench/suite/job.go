package suite

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"strings"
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
	cmd   *exec.Cmd
	ready chan struct{}
	// done is closed once the command has ended and its output has been read. Only then are the rest set.
	done chan struct{}
	err  error
	tail []string
}

// startJob runs a command in the shell. All that it learns of the query is in its environment, and so stays text.
func startJob(command string, environment []string) (*job, error) {
	j := &job{cmd: shellCommand(command), ready: make(chan struct{}), done: make(chan struct{})}
	j.cmd.Env = append(os.Environ(), environment...)
	j.cmd.WaitDelay = time.Second // A job that it has left in the background may hold its output open.
	output, writer := io.Pipe()
	j.cmd.Stdout, j.cmd.Stderr = writer, writer
	if err := j.cmd.Start(); err != nil {
		return nil, fmt.Errorf("cannot start --job: %w", err)
	}
	go func() {
		j.err = j.cmd.Wait()
		writer.Close()
	}()
	go func() {
		defer close(j.done)
		j.read(output)
	}()
	return j, nil
}

func (j *job) read(output io.Reader) {
	lines := bufio.NewReader(output)
	isReady := false
	for {
		line, _, err := lines.ReadLine()
		if err != nil {
			return
		}
		if !isReady && strings.TrimSpace(string(line)) == readyLine {
			isReady = true
			close(j.ready)
		}
		j.tail = append(j.tail[max(0, len(j.tail)+1-keptLines):], string(line))
	}
}

// failure returns why the command has failed, or nil if it has exited with 0. It must have ended.
func (j *job) failure() error {
	switch status := j.cmd.ProcessState.ExitCode(); status {
	case 0:
		return nil
	case cannotExpress:
		return errCannotExpress
	}
	return fmt.Errorf("--job has failed (%w)%s", j.err, j.lastLines())
}

func (j *job) lastLines() string {
	if len(j.tail) == 0 {
		return ", and printed nothing"
	}
	return ", and printed last:\n  " + strings.Join(j.tail, "\n  ")
}

func (j *job) awaitReady(ctx context.Context) error {
	select {
	case <-j.ready:
		return nil
	case <-j.done:
		return j.failure()
	case <-ctx.Done():
		return ctx.Err()
	case <-time.After(readyTimeout):
		j.stop()
		return fmt.Errorf("--job must print the line %q once it reads; it has not in %s%s",
			readyLine, readyTimeout, j.lastLines())
	}
}

// watch tells a function if the command fails before ctx ends.
func (j *job) watch(ctx context.Context, fail func(error)) {
	select {
	case <-j.done:
		if err := j.failure(); err != nil {
			fail(err)
		}
	case <-ctx.Done():
	}
}

// stop asks the command and all that it has started to end, and in the end kills them.
func (j *job) stop() {
	terminate(j.cmd)
	select {
	case <-j.done:
	case <-time.After(stopTimeout):
	}
	kill(j.cmd)
	<-j.done
}
