package atomicfile

import (
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func writes(text string) func(io.Writer) error {
	return func(w io.Writer) error {
		_, err := io.WriteString(w, text)
		return err
	}
}

func TestWriteNewKeepsAFileThatAppearsMeanwhile(t *testing.T) {
	for name, rival := range map[string]func(path string) error{
		"another program's": func(path string) error { return os.WriteFile(path, []byte("theirs"), 0o666) },
		"another WriteNew":  func(path string) error { return WriteNew(path, writes("theirs")) },
	} {
		t.Run(name, func(t *testing.T) {
			dir := t.TempDir()
			path := filepath.Join(dir, "result")
			err := WriteNew(path, func(w io.Writer) error {
				if err := rival(path); err != nil {
					t.Fatal(err)
				}
				return writes("ours")(w)
			})
			if err == nil || !strings.Contains(err.Error(), "already exists") {
				t.Errorf("got the error %v", err)
			}
			if text, _ := os.ReadFile(path); string(text) != "theirs" {
				t.Errorf("the file holds %q", text)
			}
			if entries, _ := os.ReadDir(dir); len(entries) != 1 {
				t.Errorf("the folder holds %v", entries)
			}
		})
	}
}
