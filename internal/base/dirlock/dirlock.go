// Package dirlock keeps two processes from writing to one folder. The lock is
// the operating system's, so it ends with its process, however that ends.
package dirlock

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"syscall"

	"github.com/gofrs/flock"
)

// ErrHeld is the cause where somebody else has the lock.
var ErrHeld = errors.New("another process is writing to it")

// Resolve gives the same path for every name of a folder, which need not exist yet.
func Resolve(dir string) (string, error) {
	absolute, err := filepath.Abs(dir)
	if err != nil {
		return "", err
	}
	resolved, err := filepath.EvalSymlinks(absolute)
	if errors.Is(err, fs.ErrNotExist) {
		return absolute, nil
	}
	return resolved, err
}

// lockPath lies beside the folder, since the folder itself may be renamed while it is locked.
func lockPath(dir string) (string, error) {
	resolved, err := Resolve(dir)
	return filepath.Join(filepath.Dir(resolved), "."+filepath.Base(resolved)+".tracekit-lock"), err
}

// Lock locks a folder whose parent exists, or fails at once. Where no lock can
// be had, because the parent is read-only or the file system has none, it succeeds without one.
func Lock(dir string) (unlock func(), err error) {
	path, err := lockPath(dir)
	if err != nil {
		return nil, err
	}
	for {
		lock := flock.New(path, flock.SetPermissions(0o644))
		locked, err := lock.TryLock()
		switch {
		case errors.Is(err, errors.ErrUnsupported), errors.Is(err, syscall.ENOLCK):
			return func() { _ = os.Remove(path) }, nil
		case (errors.Is(err, fs.ErrPermission) || errors.Is(err, syscall.EROFS)) && !exists(path):
			return func() {}, nil
		case err != nil:
			return nil, err
		case !locked:
			return nil, fmt.Errorf("%s already exists, and %w: wait for that to end, or choose another output folder",
				dir, ErrHeld)
		}
		held, err := lock.Stat()
		if err != nil {
			return nil, errors.Join(err, lock.Unlock())
		}
		current, err := os.Stat(path)
		if err == nil && os.SameFile(held, current) {
			return func() { release(lock) }, nil
		}
		// The last holder removed the file after we had opened it.
		_ = lock.Unlock()
	}
}

// release removes the file while it is still locked, so that it never removes the next holder's.
// Windows refuses to remove an open file. There a second try after unlocking is safe for the same reason.
func release(lock *flock.Flock) {
	err := os.Remove(lock.Path())
	_ = lock.Unlock()
	if err != nil {
		_ = os.Remove(lock.Path())
	}
}

// Check fails if somebody has the lock, so that a caller can stop before any long work.
// All else that may be wrong with the folder is left for Lock to find.
func Check(dir string) error {
	path, _ := lockPath(dir)
	if !exists(path) {
		return nil
	}
	unlock, err := Lock(dir)
	if errors.Is(err, ErrHeld) {
		return err
	}
	if err == nil {
		unlock()
	}
	return nil
}

func exists(path string) bool {
	_, err := os.Lstat(path)
	return err == nil
}
