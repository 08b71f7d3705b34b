package datasets

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"syscall"

	"github.com/tracekit/tracekit/internal/atomicfile"
	"github.com/tracekit/tracekit/schema"
)

// folder is where a Writer writes.
type folder struct {
	path     string
	replaces string   // the dataset that this one will take the place of, if any
	created  []string // folders that we made, outermost first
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
	isTable := func(name string) bool { return new(schema.Table).UnmarshalText([]byte(name)) == nil }

	_ = fs.WalkDir(os.DirFS(dir), ".", func(name string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
		case entry.IsDir() && (name == "." || name == "truth" || isTable(name)):
			return nil
		case !entry.Type().IsRegular():
		case entry.Name() == ".DS_Store", atomicfile.IsTemporary(entry.Name()) && (hasManifest || isTable(path.Dir(name))):
			return nil // a desktop's litter, or that of a killed capture
		case hasManifest && (name == manifestName || name == cardName || isTable(path.Dir(name)) && partName.MatchString(entry.Name())):
			return nil
		}
		foreign = name
		return fs.SkipAll
	})
	return foreign
}

func claimFolder(dir string, force bool, tables []schema.Table) (*folder, error) {
	replacing, err := occupied(dir, force)
	if err != nil {
		return nil, err
	}
	f := &folder{path: dir}
	if err := f.claim(replacing, tables); err != nil {
		f.abandon()
		return nil, explainWriteError(dir, err)
	}
	return f, nil
}

func (f *folder) claim(replacing bool, tables []schema.Table) (err error) {
	if replacing {
		if f.replaces, err = filepath.Abs(f.path); err != nil {
			return err
		}
		if f.replaces, err = filepath.EvalSymlinks(f.replaces); err != nil {
			return err
		}
		f.path = f.replaces + ".new"
		for n := 2; exists(f.path); n++ {
			f.path = fmt.Sprintf("%s.new%d", f.replaces, n)
		}
	}
	for _, table := range tables {
		dir := filepath.Join(f.path, filepath.FromSlash(table.String()))
		if err := f.mkdirAll(filepath.Dir(dir)); err != nil {
			return err
		}
		// Of two captures into one new folder, the second fails here.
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

func (f *folder) mkdirAll(dir string) error {
	var missing []string
	for d := dir; !exists(d) && d != filepath.Dir(d); d = filepath.Dir(d) {
		missing = append(missing, d)
	}
	slices.Reverse(missing)
	f.created = append(f.created, missing...)
	return os.MkdirAll(dir, 0o777)
}

// abandon removes the folders that we made, as far as they are empty.
func (f *folder) abandon() {
	for _, dir := range slices.Backward(f.created) {
		_ = os.Remove(dir)
	}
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
	old := f.path + ".old"
	if err := os.Rename(f.replaces, old); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	if err := os.Rename(f.path, f.replaces); err != nil {
		return errors.Join(err, os.Rename(old, f.replaces))
	}
	f.path = f.replaces
	return os.RemoveAll(old)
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
