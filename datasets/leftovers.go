package datasets

import (
	"errors"
	"os"
	"path/filepath"
	"regexp"
	"strings"
)

// markerName is a file that a folder holds while it is being written, and so also once its writer has been killed.
// In a folder that is ours to remove, it holds that folder's name. A copy under another name is thus the user's.
const markerName = ".unfinished.tmp"

// Under Force, the new dataset is built in DIR.new or DIR.newN, and the old one leaves as that name with .old.
const (
	newSuffix = ".new"
	oldSuffix = ".old"
)

var leftoverSuffix = regexp.MustCompile(`^\.new\d*(\.old)?$`)

func mark(dir, removableAs string) error {
	return os.WriteFile(filepath.Join(dir, markerName), []byte(removableAs), 0o666)
}

func unmark(dir string) { _ = os.Remove(filepath.Join(dir, markerName)) }

func isRemovable(dir string) bool {
	name, err := readLimited(os.DirFS(dir), markerName, 1<<10)
	return err == nil && string(name) == filepath.Base(dir) && foreignFile(dir) == ""
}

// lockLeftovers returns what killed runs have left beside the dataset.
// It leaves out the source, which the caller may be reading.
func (f *folder) lockLeftovers() (found []string, unlock func()) {
	var held folder
	entries, _ := os.ReadDir(filepath.Dir(f.resolved))
	for _, entry := range entries {
		suffix, ours := strings.CutPrefix(entry.Name(), filepath.Base(f.resolved))
		if !ours || !entry.IsDir() || !leftoverSuffix.MatchString(suffix) {
			continue
		}
		leftover := f.resolved + suffix
		err := held.lock(leftover)
		if err == nil && isRemovable(leftover) && !hasDigest(leftover, f.source) {
			found = append(found, leftover)
		}
	}
	return found, held.unlock
}

// restoreReplaced puts the old dataset back, if a run was killed between its two renames.
func (f *folder) restoreReplaced() {
	if exists(f.resolved) {
		return
	}
	leftovers, unlock := f.lockLeftovers()
	defer unlock()
	var old string
	for _, leftover := range leftovers {
		replacement, isOld := strings.CutSuffix(leftover, oldSuffix)
		// One whose replacement is gone may be from an earlier run, which was killed after both renames.
		if isOld && (old == "" || exists(replacement)) {
			old = leftover
		}
	}
	if old == "" {
		return
	}
	err := os.Rename(old, f.resolved)
	if err == nil {
		unmark(f.resolved)
	}
}

// removeLeftovers is for when the new dataset is complete, since until then a leftover may be the best there is.
// It does what it can. A folder that stays is in nobody's way.
func (f *folder) removeLeftovers() {
	leftovers, unlock := f.lockLeftovers()
	defer unlock()
	for _, leftover := range leftovers {
		_ = removeMarked(leftover)
	}
}

func hasDigest(dir, digest string) bool {
	d, err := Open(dir)
	if err != nil {
		return false
	}
	defer d.Close()
	return d.manifest.Digest == digest
}

// removeMarked removes the marker last, so that the next run can finish the job.
func removeMarked(dir string) error {
	entries, _ := os.ReadDir(dir)
	var err error
	for _, entry := range entries {
		if entry.Name() != markerName {
			err = errors.Join(err, os.RemoveAll(filepath.Join(dir, entry.Name())))
		}
	}
	if err != nil {
		return err
	}
	return os.RemoveAll(dir)
}
