package datasets

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"syscall"

	"github.com/tracekit/tracekit/internal/base/dirlock"
	"github.com/tracekit/tracekit/schema"
)

// folder is where a Writer writes.
type folder struct {
	path string
	// resolved is where the dataset will be in the end.
	resolved string
	// source is the digest of the dataset that the rows come from, if there is one.
	source string
	// replaces is the dataset that this one will take the place of, if there is one.
	replaces string
	// created has what we made at path, and parents the folders that we made on the way, outermost first.
	created, parents []string

	unlocks []func()
}

// claimFolder locks dir and makes the tables' folders. The caller must release or abandon the result.
func claimFolder(dir string, force bool, tables []*schema.Descriptor, source string) (*folder, error) {
	f := &folder{path: dir, source: source}
	if err := f.claim(force, tables); err != nil {
		f.abandon()
		return nil, err
	}
	return f, nil
}

func (f *folder) claim(force bool, tables []*schema.Descriptor) error {
	dir := f.path
	resolved, err := dirlock.Resolve(dir)
	if err == nil {
		f.parents, err = mkdirAll(filepath.Dir(resolved))
	}
	if err == nil {
		err = f.lock(dir)
	}
	if errors.Is(err, dirlock.ErrHeld) {
		return err
	}
	if err != nil {
		return cmp.Or(CheckOutput(dir, force), explainWriteError(dir, err))
	}

	f.resolved = resolved
	f.restoreReplaced()
	replacing, err := occupied(dir, force)
	if err != nil {
		return err
	}
	if replacing {
		err = f.startBeside(resolved)
	} else {
		err = f.startInPlace()
	}
	if err == nil {
		err = f.makeTables(tables)
	}
	if err != nil {
		return explainWriteError(dir, err)
	}
	return nil
}

func (f *folder) lock(dir string) error {
	unlock, err := dirlock.Lock(dir)
	if err == nil {
		f.unlocks = append(f.unlocks, unlock)
	}
	return err
}

func (f *folder) startInPlace() (err error) {
	f.created, err = mkdirAll(f.path)
	if err != nil {
		return err
	}
	return f.mark("")
}

// startBeside moves the writing to a new folder beside the dataset that it will replace.
func (f *folder) startBeside(old string) error {
	for n := 1; ; n++ {
		dir := old + newSuffix
		if n > 1 {
			dir += strconv.Itoa(n)
		}
		if exists(dir) || exists(dir+oldSuffix) {
			continue
		}
		err := f.lock(dir)
		if errors.Is(err, dirlock.ErrHeld) {
			continue
		}
		if err == nil {
			err = os.Mkdir(dir, 0o777)
		}
		if err != nil {
			return err
		}
		f.path = dir
		f.replaces = old
		f.created = []string{dir}
		return f.mark(filepath.Base(dir))
	}
}

func (f *folder) mark(removableAs string) error {
	f.created = append(f.created, filepath.Join(f.path, markerName))
	return mark(f.path, removableAs)
}

func (f *folder) makeTables(tables []*schema.Descriptor) error {
	for _, d := range tables {
		dir := filepath.Join(f.path, filepath.FromSlash(d.Name))
		made, err := mkdirAll(filepath.Dir(dir))
		f.created = append(f.created, made...)
		if err != nil {
			return err
		}
		// Where no lock can be had, the second of two writers into one new folder fails here.
		if err := os.Mkdir(dir, 0o777); err != nil {
			return err
		}
		f.created = append(f.created, dir)
	}
	return nil
}

func exists(path string) bool {
	_, err := os.Lstat(path)
	return err == nil
}

// mkdirAll returns the folders that were missing, outermost first.
func mkdirAll(dir string) (missing []string, err error) {
	for d := dir; !exists(d) && d != filepath.Dir(d); d = filepath.Dir(d) {
		missing = append(missing, d)
	}
	slices.Reverse(missing)
	return missing, os.MkdirAll(dir, 0o777)
}

// release hands what was written over to the user.
func (f *folder) release() {
	unmark(f.path)
	f.unlock()
}

// abandon removes what we made, as far as its folders are empty.
func (f *folder) abandon() {
	removeEach(f.created)
	f.unlock()
	removeEach(f.parents)
}

func (f *folder) unlock() {
	for _, unlock := range f.unlocks {
		unlock()
	}
	f.unlocks = nil
}

func removeEach(outermostFirst []string) {
	for _, path := range slices.Backward(outermostFirst) {
		_ = os.Remove(path)
	}
}

// finish puts the new dataset in its place. Only a complete one supersedes what killed runs have left.
func (f *folder) finish(complete bool) error {
	err := f.replace()
	if err == nil && complete {
		f.removeLeftovers()
	}
	return err
}

// replace swaps the new dataset for the old one.
func (f *folder) replace() error {
	if f.replaces == "" {
		return nil
	}
	// A capture takes long enough for somebody to have saved a file there since.
	if _, err := occupied(f.replaces, true); err != nil {
		return err
	}
	old := f.path + oldSuffix
	_ = mark(f.replaces, filepath.Base(old)) // The mark matters only if we are killed.
	if err := os.Rename(f.replaces, old); err != nil && !errors.Is(err, fs.ErrNotExist) {
		unmark(f.replaces)
		return err
	}
	if err := os.Rename(f.path, f.replaces); err != nil {
		err = errors.Join(err, os.Rename(old, f.replaces))
		unmark(f.replaces)
		return err
	}
	f.path = f.replaces
	return removeMarked(old)
}

func explainWriteError(dir string, err error) error {
	switch {
	case errors.Is(err, syscall.ENOSPC), errors.Is(err, syscall.EDQUOT):
		return fmt.Errorf("the disk that holds %s is full (%w): "+
			"free some space, choose another folder, or leave the truth out with --no-truth", dir, syscall.ENOSPC)
	case errors.Is(err, fs.ErrExist):
		return fmt.Errorf("another process is writing to %s: choose another output folder", dir)
	}
	return fmt.Errorf("cannot write to %s (%w): choose another output folder", dir, err)
}

// removeDescription takes away the manifest and the card of a dataset that is being given up.
func (f *folder) removeDescription() {
	_ = os.Remove(filepath.Join(f.path, manifestName))
	_ = os.Remove(filepath.Join(f.path, cardName))
}
