// Package atomicfile writes files that appear whole or not at all.
package atomicfile

import (
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
)

// File is written under a hidden name, which no *.parquet pattern matches.
type File struct {
	*os.File
	path string
}

// Create starts the file that Publish will put at path.
func Create(path string) (*File, error) {
	file, err := os.Create(filepath.Join(filepath.Dir(path), "."+filepath.Base(path)+".tmp"))
	if err != nil {
		return nil, err
	}
	return &File{file, path}, nil
}

// IsTemporary reports whether a file name is that of an unpublished File.
func IsTemporary(name string) bool {
	return strings.HasPrefix(name, ".") && strings.HasSuffix(name, ".tmp")
}

// Publish makes the file durable and gives it its name.
func (f *File) Publish() error {
	if err := errors.Join(f.Sync(), f.Close()); err != nil {
		return err
	}
	if err := os.Rename(f.Name(), f.path); err != nil {
		return err
	}
	// Some systems cannot sync a folder. The rename stands all the same.
	if dir, err := os.Open(filepath.Dir(f.path)); err == nil {
		_ = dir.Sync()
		_ = dir.Close()
	}
	return nil
}

// Discard removes the file unless it was published.
func (f *File) Discard() {
	_ = f.Close()
	_ = os.Remove(f.Name())
}

// Write publishes data at path.
func Write(path string, data []byte) error {
	f, err := Create(path)
	if err != nil {
		return err
	}
	defer f.Discard()
	if _, err := f.Write(data); err != nil {
		return err
	}
	return f.Publish()
}

func createNew(path string) (*File, error) {
	if _, err := os.Lstat(path); err == nil {
		return nil, fmt.Errorf("%s already exists: choose another name, or remove it", path)
	}
	f, err := Create(path)
	if err != nil {
		return nil, fmt.Errorf("cannot write %s (%w): choose a folder that exists and that you may write to", path, errors.Unwrap(err))
	}
	return f, nil
}

// CheckNew returns why WriteNew would fail at its start.
func CheckNew(path string) error {
	f, err := createNew(path)
	if err == nil {
		f.Discard()
	}
	return err
}

// WriteNew publishes what a function writes, at a path where nothing is yet.
func WriteNew(path string, write func(io.Writer) error) error {
	f, err := createNew(path)
	if err != nil {
		return err
	}
	defer f.Discard()
	if err := write(f); err != nil {
		return err
	}
	return f.Publish()
}
