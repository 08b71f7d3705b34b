package datasets

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"syscall"

	"github.com/tracekit/tracekit/internal/base/atomicfile"
	"github.com/tracekit/tracekit/internal/base/dirlock"
	"github.com/tracekit/tracekit/schema"
)

// folder is where a Writer writes.
type folder struct {
	path     string
	resolved string   // where the dataset will be in the end
	source   string   // the digest of the dataset that the rows come from, if any
	replaces string   // the dataset that this one will take the place of, if any
	created  []string // what we made at path, outermost first
	parents  []string // the folders that we made on the way to it
	unlocks  []func()
}

var partName = regexp.MustCompile(`^part-\d+\.parquet$`)

// CheckOutput returns the error that Create would give for what is in dir
// now, so that a caller can fail before it does any long work.
func CheckOutput(dir string, force bool) error {
	_, err := occupied(dir, force)
	return err
}

// occupied reports whether dir holds a dataset that may be replaced.
func occupied(dir string, force bool) (bool, error) {
	entries, err := os.ReadDir(dir)
	switch {
	case errors.Is(err, fs.ErrNotExist), err == nil && len(entries) == 0:
		return false, nil
	case errors.Is(err, syscall.ENOTDIR):
		return false, fmt.Errorf("%s already exists as a file, or lies within one: choose another output folder", dir)
	case err != nil:
		return false, explainWriteError(dir, err)
	}
	switch foreign := foreignFile(dir); {
	case foreign != "":
		return false, fmt.Errorf("%s already exists and holds %s, which is not part of a dataset: choose another output folder (--force replaces only a dataset)", dir, foreign)
	case !force && !exists(filepath.Join(dir, manifestName)):
		return false, fmt.Errorf("%s already exists and holds a capture that is running, or was killed before it kept anything: choose another output folder, or replace it with --force", dir)
	case !force:
		return false, fmt.Errorf("%s already exists and holds a dataset: choose another output folder, or replace it with --force", dir)
	}
	return true, nil
}

// foreignFile names the first thing in dir that no capture put there.
func foreignFile(dir string) (foreign string) {
	var header struct {
		FormatVersion int    `json:"format_version"`
		Tracekit      string `json:"tracekit_version"`
	}
	data, _ := readLimited(os.DirFS(dir), manifestName, maxManifestBytes)
	hasManifest := json.Unmarshal(data, &header) == nil && header.FormatVersion > 0 && header.Tracekit != ""
	ours := hasManifest || exists(filepath.Join(dir, markerName))
	isTable := func(name string) bool { return new(schema.Table).UnmarshalText([]byte(name)) == nil }

	_ = fs.WalkDir(os.DirFS(dir), ".", func(name string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
		case entry.IsDir() && (name == "." || name == "truth" || isTable(name)):
			return nil
		case !entry.Type().IsRegular():
		case entry.Name() == ".DS_Store", atomicfile.IsTemporary(entry.Name()) && (ours || isTable(path.Dir(name))):
			return nil // a desktop's litter, or that of a killed capture
		case ours && (name == manifestName || name == cardName || isTable(path.Dir(name)) && partName.MatchString(entry.Name())):
			return nil
		}
		foreign = name
		return fs.SkipAll
	})
	return foreign
}

// claimFolder locks dir and makes the tables' folders. The caller must release or abandon the result.
func claimFolder(dir string, force bool, tables []schema.Table, source string) (*folder, error) {
	f := &folder{path: dir, source: source}
	if err := f.claim(force, tables); err != nil {
		f.abandon()
		return nil, err
	}
	return f, nil
}

func (f *folder) claim(force bool, tables []schema.Table) error {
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
		f.path, f.replaces, f.created = dir, old, []string{dir}
		return f.mark(filepath.Base(dir))
	}
}

func (f *folder) mark(removableAs string) error {
	f.created = append(f.created, filepath.Join(f.path, markerName))
	return mark(f.path, removableAs)
}

func (f *folder) makeTables(tables []schema.Table) error {
	for _, table := range tables {
		dir := filepath.Join(f.path, filepath.FromSlash(table.String()))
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
	_ = mark(f.replaces, filepath.Base(old)) // it matters only if we are killed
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
		return fmt.Errorf("the disk that holds %s is full (%w): free some space, choose another folder, or leave the truth out with --no-truth", dir, syscall.ENOSPC)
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
