// Package atomicfile writes files that appear whole or not at all.
package atomicfile

import (
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"io/fs"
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
func (f *File) Publish() error { return f.publish(os.Rename) }

func (f *File) publish(rename func(from, to string) error) error {
	if err := errors.Join(f.Sync(), f.Close()); err != nil {
		return err
	}
	if err := rename(f.Name(), f.path); err != nil {
		return err
	}
	// Some systems cannot sync a folder. The rename stands all the same.
	if dir, err := os.Open(filepath.Dir(f.path)); err == nil {
		_ = dir.Sync()
		_ = dir.Close()
	}
	return nil
}

// Discard removes the hidden name, and with it the file unless it was published.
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

func alreadyExists(path string) error {
	return fmt.Errorf("%s already exists: choose another name, or remove it", path)
}

func createNew(path string) (*File, error) {
	if _, err := os.Lstat(path); err == nil {
		return nil, alreadyExists(path)
	}
	// Each writer has a file of its own, since nothing keeps two from choosing one path.
	temporary := filepath.Join(filepath.Dir(path), "."+filepath.Base(path)+"."+rand.Text()[:8]+".tmp")
	file, err := os.OpenFile(temporary, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
	if err != nil {
		return nil, fmt.Errorf("cannot write %s (%w): choose a folder that exists and that you may write to",
			path, errors.Unwrap(err))
	}
	return &File{file, path}, nil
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
// If something appears there meanwhile, it stays, and WriteNew fails.
func WriteNew(path string, write func(io.Writer) error) error {
	f, err := createNew(path)
	if err != nil {
		return err
	}
	defer f.Discard()
	if err := write(f); err != nil {
		return err
	}
	err = f.publish(nameNew)
	if errors.Is(err, fs.ErrExist) {
		return alreadyExists(path)
	}
	return err
}

// nameNew gives a file a name that is not taken. A link, unlike a rename, fails if it is.
func nameNew(from, to string) error {
	err := os.Link(from, to)
	if err == nil || errors.Is(err, fs.ErrExist) {
		return err
	}
	// FAT and some network file systems have no links. There an empty file reserves the name.
	reserved, err := os.OpenFile(to, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
	if err != nil {
		return err
	}
	_ = reserved.Close()
	if err := os.Rename(from, to); err != nil {
		return errors.Join(err, os.Remove(to))
	}
	return nil
}
