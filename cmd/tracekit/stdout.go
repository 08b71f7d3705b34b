package main

import (
	"errors"
	"io"
	"runtime"
	"sync/atomic"
	"syscall"
)

// checkedWriter is standard output. It keeps the first error for the exit status
// and stops the command, so nothing that prints has to check its writes.
type checkedWriter struct {
	to     io.Writer
	stop   func()
	failed atomic.Pointer[error]
}

// Write reports no error, since cobra would print it a second time or take it for a wrong call.
func (w *checkedWriter) Write(p []byte) (int, error) {
	_, err := w.to.Write(p)
	if err != nil && !readerLeft(err) {
		w.failed.CompareAndSwap(nil, &err)
		w.stop()
	}
	return len(p), nil
}

func (w *checkedWriter) failure() error {
	if err := w.failed.Load(); err != nil {
		return *err
	}
	return nil
}

// readerLeft reports whether a write failed because a reader, such as head, has had enough.
func readerLeft(err error) bool {
	const brokenPipe, closingPipe = syscall.Errno(109), syscall.Errno(232) // These are Windows' numbers.
	if runtime.GOOS == "windows" {
		return errors.Is(err, brokenPipe) || errors.Is(err, closingPipe)
	}
	return errors.Is(err, syscall.EPIPE)
}
