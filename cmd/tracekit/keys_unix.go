//go:build linux || darwin

package main

import (
	"os"
	"os/signal"
	"syscall"

	"golang.org/x/sys/unix"
	"golang.org/x/term"
)

// spaceBar reports each press of space on our terminal. It returns nil where
// there is none, or where a program that reads our messages may want the keys.
func (c *console) spaceBar(messagesToStdout bool) <-chan struct{} {
	fd := int(os.Stdin.Fd())
	foreground, err := unix.IoctlGetInt(fd, unix.TIOCGPGRP)
	if err != nil || int32(foreground) != int32(syscall.Getpgrp()) || messagesToStdout && !term.IsTerminal(int(os.Stdout.Fd())) {
		return nil
	}
	saved, err := unix.IoctlGetTermios(fd, getTermios)
	if err != nil {
		return nil
	}
	// Not raw mode: Ctrl-C and line ends must work as ever.
	keywise := *saved
	keywise.Lflag &^= unix.ICANON | unix.ECHO
	keywise.Cc[unix.VMIN], keywise.Cc[unix.VTIME] = 1, 0
	if unix.IoctlSetTermios(fd, setTermios, &keywise) != nil {
		return nil
	}
	signal.Ignore(syscall.SIGTTIN, syscall.SIGTTOU) // or being put in the background would stop us
	c.atExit(func() { _ = unix.IoctlSetTermios(fd, setTermios, saved) })
	c.note("space pauses and resumes")

	presses := make(chan struct{})
	go func() {
		for key := make([]byte, 1); ; {
			if _, err := os.Stdin.Read(key); err != nil {
				return
			}
			if key[0] == ' ' {
				presses <- struct{}{}
			}
		}
	}()
	return presses
}
