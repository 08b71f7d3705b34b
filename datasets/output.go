package datasets

import (
	"bytes"
	"encoding/json"
	"errors"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"syscall"

	"github.com/tracekit/tracekit/internal/base/atomicfile"
	"github.com/tracekit/tracekit/internal/base/sentinel"
	"github.com/tracekit/tracekit/schema"
)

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
		return false, sentinel.Errorf(ErrExists,
			"%s already exists as a file, or lies within one: choose another output folder", dir)
	case err != nil:
		return false, explainWriteError(dir, err)
	}
	foreign := foreignFile(dir)
	edited := editedFile(dir)
	const remedy = "choose another output folder, or replace it with --force"
	switch {
	case foreign != "":
		return false, sentinel.Errorf(ErrExists, "%s already exists and holds %s, which is not part of a dataset: "+
			"choose another output folder (--force replaces only a dataset)", dir, foreign)
	case edited != "":
		return false, sentinel.Errorf(ErrExists, "%s already exists and holds %s, which has been edited: "+
			"choose another output folder, or move that file away", dir, edited)
	case !force && !exists(filepath.Join(dir, manifestName)):
		return false, sentinel.Errorf(ErrExists,
			"%s already exists and holds a capture that is running, or was killed before it kept anything: %s",
			dir, remedy)
	case !force:
		return false, sentinel.Errorf(ErrExists, "%s already exists and holds a dataset: %s", dir, remedy)
	}
	return true, nil
}

// editedFile names the first file in dir whose edits would be lost with the dataset.
// The card does not count, since other versions of tracekit write other cards.
func editedFile(dir string) string {
	d, err := Open(dir)
	if err != nil {
		return ""
	}
	defer d.Close()
	for _, problem := range d.scenarioProblems() {
		if exists(filepath.Join(dir, problem.File)) {
			return problem.File
		}
	}
	for _, name := range d.EditedMetadata() {
		if name != cardName {
			return name
		}
	}
	return ""
}

// foreignFile names the first thing in dir that no capture put there.
func foreignFile(dir string) (foreign string) {
	var header struct {
		FormatVersion int                 `json:"format_version"`
		Tracekit      string              `json:"tracekit_version"`
		Digest        string              `json:"digest"`
		Own           []schema.Descriptor `json:"descriptors"`
		Scenario      []schema.Part       `json:"scenario"`
	}
	data, _ := readLimited(os.DirFS(dir), manifestName, maxManifestBytes)
	hasManifest := json.Unmarshal(data, &header) == nil && header.FormatVersion > 0 && header.Tracekit != ""
	unfinished := exists(filepath.Join(dir, markerName))
	ours := hasManifest || unfinished
	isTable := func(name string) bool {
		if unfinished && !hasManifest && name != "." && path.Dir(name) == "." {
			return true // Until there is a manifest, nothing names a dataset's own tables.
		}
		isOwn := slices.ContainsFunc(header.Own, func(d schema.Descriptor) bool { return d.Name == name })
		return isOwn || new(schema.Table).UnmarshalText([]byte(name)) == nil
	}
	described := map[string]bool{manifestName: true, cardName: true}
	// A user may have written one of these. Ours have the digest in them.
	for _, name := range []string{citationName, croissantName} {
		text, _ := readLimited(os.DirFS(dir), name, maxManifestBytes)
		described[name] = bytes.Contains(text, []byte(header.Digest))
	}
	if hasManifest && checkScenario(header.Scenario) == nil {
		for _, part := range header.Scenario {
			for name := part.Path; name != "."; name = path.Dir(name) {
				described[name] = true
			}
		}
	}

	_ = fs.WalkDir(os.DirFS(dir), ".", func(name string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
		case entry.IsDir() && (name == "." || name == "truth" || isTable(name) || described[name]):
			return nil
		case !entry.Type().IsRegular():
		case entry.Name() == ".DS_Store":
			return nil // A desktop has left it.
		case atomicfile.IsTemporary(entry.Name()) && (ours || isTable(path.Dir(name))):
			return nil // A killed capture has left it.
		case ours && described[name]:
			return nil
		case ours && isTable(path.Dir(name)) && partName.MatchString(entry.Name()):
			return nil
		}
		foreign = name
		return fs.SkipAll
	})
	return foreign
}
