//go:build linux || darwin

package main

import (
	"os"
	"os/signal"
	"syscall"
	"time"

	"golang.org/x/sys/unix"
	"golang.org/x/term"
)

// spaceBar reports each press of space on our terminal. It returns nil where
// there is none, or where a program that reads our messages may want the keys.
func (c *console) spaceBar(messagesToStdout bool) <-chan struct{} {
	fd := int(os.Stdin.Fd())
	inForeground := func() bool {
		group, err := unix.IoctlGetInt(fd, unix.TIOCGPGRP)
		return err == nil && int32(group) == int32(syscall.Getpgrp())
	}
	if !inForeground() || messagesToStdout && !term.IsTerminal(int(os.Stdout.Fd())) {
		return nil
	}
	saved, err := unix.IoctlGetTermios(fd, getTermios)
	if err != nil {
		return nil
	}
	// Keys must arrive without Enter and without echo. Raw mode would also stop Ctrl-C and line ends from working.
	unbuffered := *saved
	unbuffered.Lflag &^= unix.ICANON | unix.ECHO
	unbuffered.Cc[unix.VMIN], unbuffered.Cc[unix.VTIME] = 1, 0
	if err := unix.IoctlSetTermios(fd, setTermios, &unbuffered); err != nil {
		return nil
	}
	signal.Ignore(syscall.SIGTTIN, syscall.SIGTTOU) // Otherwise being put in the background would stop us.
	c.atExit(func() { _ = unix.IoctlSetTermios(fd, setTermios, saved) })
	c.note("space pauses and resumes")

	// After Ctrl-Z the shell has put its own mode back.
	continued := make(chan os.Signal, 1)
	signal.Notify(continued, syscall.SIGCONT)
	go func() {
		for range continued {
			if inForeground() {
				_ = unix.IoctlSetTermios(fd, setTermios, &unbuffered)
			}
		}
	}()
	presses := make(chan struct{})
	go func() {
		key := make([]byte, 1)
		for {
			if _, err := os.Stdin.Read(key); err != nil {
				time.Sleep(time.Second) // We are in the background, and may come back.
			} else if key[0] == ' ' {
				presses <- struct{}{}
			}
		}
	}()
	return presses
}
