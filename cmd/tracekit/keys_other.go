//go:build !linux && !darwin

package main

// spaceBar returns nil: pausing needs a Linux or macOS terminal.
func (*console) spaceBar(bool) <-chan struct{} { return nil }
