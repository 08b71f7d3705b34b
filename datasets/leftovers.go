package datasets

import (
	"errors"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/tracekit/tracekit/internal/dirlock"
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

// removeLeftovers removes what killed runs have left beside dir, which the caller has locked.
// It spares a dataset with the digest source, since the caller may be reading it.
func removeLeftovers(dir, source string) {
	entries, _ := os.ReadDir(filepath.Dir(dir))
	for _, entry := range entries {
		suffix, ours := strings.CutPrefix(entry.Name(), filepath.Base(dir))
		if ours && entry.IsDir() && leftoverSuffix.MatchString(suffix) {
			removeLeftover(dir, dir+suffix, source)
		}
	}
}

// removeLeftover does what it can. A folder that stays is in nobody's way.
func removeLeftover(dir, leftover, source string) {
	unlock, err := dirlock.Lock(leftover)
	if err != nil {
		return
	}
	defer unlock()
	switch {
	case !isRemovable(leftover), hasDigest(leftover, source):
	case strings.HasSuffix(leftover, oldSuffix) && !exists(dir):
		// The run was killed between its two renames, so it has replaced nothing.
		if os.Rename(leftover, dir) == nil {
			unmark(dir)
		}
	default:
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
