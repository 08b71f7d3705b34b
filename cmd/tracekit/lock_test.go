package main

import (
	"errors"
	"path/filepath"
	"testing"

	"github.com/tracekit/tracekit/internal/base/dirlock"
	"github.com/tracekit/tracekit/internal/demo"
)

// The sources do not exist, so the lock must be noticed before SUMO or a download starts.
func TestLockedOutputIsRefusedFirst(t *testing.T) {
	folder := demo.Folder(t.TempDir())
	unlock, err := dirlock.Lock(folder.Dataset())
	if err != nil {
		t.Fatal(err)
	}
	defer unlock()
	for _, command := range []string{"capture", "fetch"} {
		root := newRoot(newConsole())
		root.SetArgs([]string{command, filepath.Join(t.TempDir(), "missing"), "-o", folder.Dataset(), "--force"})
		if err := root.ExecuteContext(t.Context()); !errors.Is(err, dirlock.ErrHeld) {
			t.Errorf("%s gives %v", command, err)
		}
	}
	if _, err := folder.Bundled(); !errors.Is(err, dirlock.ErrHeld) {
		t.Errorf("the demo gives %v", err)
	}
}
