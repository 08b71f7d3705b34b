// Package datasets writes and opens tracekit datasets: folders of Parquet
// files under a manifest. docs/format.md describes them.
package datasets

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"iter"
	"os"
	"path/filepath"
	"time"

	"github.com/tracekit/tracekit/internal/base/sentinel"
	"github.com/tracekit/tracekit/internal/base/zipfile"
	"github.com/tracekit/tracekit/schema"
)

// Dataset is an opened dataset. It is safe for concurrent use.
type Dataset struct {
	path     string
	files    fs.FS
	closer   io.Closer // It is nil where there is nothing to release.
	manifest *schema.Manifest
}

// Recognise reports whether a path looks like a dataset's: a folder, its manifest, or a zip file.
func Recognise(path string) bool {
	info, err := os.Stat(path)
	if err != nil || !info.Mode().IsRegular() || info.Name() == manifestName {
		return err == nil && (info.IsDir() || info.Name() == manifestName)
	}
	return zipfile.SniffFile(path)
}

// Open reads and checks the manifest of a dataset, which is a folder or a
// pack. Each part is checked when it is read.
func Open(path string) (*Dataset, error) {
	if filepath.Base(path) == manifestName {
		path = filepath.Dir(path)
	}
	info, err := os.Stat(path)
	switch {
	case errors.Is(err, fs.ErrNotExist) && hasJournal(path):
		return nil, sentinel.Errorf(ErrNotFound, "the recording into %s has not ended: stop it with Ctrl-C or, "+
			"if it was killed, run the same tracekit record again", path)
	case errors.Is(err, fs.ErrNotExist):
		return nil, sentinel.Errorf(ErrNotFound,
			"there is no dataset at %s: check the path, or make one with tracekit capture", path)
	case err != nil:
		return nil, err
	case info.Mode().IsRegular():
		return openPackFile(path, info.Size())
	case !info.IsDir():
		return nil, fmt.Errorf("%s is a pipe or a device: save the pack to a file first", path)
	}
	root, err := os.OpenRoot(path) // A root follows no link out of the folder.
	if err != nil {
		return nil, err
	}
	d, err := openFiles(path, root.FS())
	if err != nil {
		_ = root.Close()
		return nil, err
	}
	d.closer = root
	return d, nil
}

// hasJournal reports whether tracekit record has messages for a dataset.
func hasJournal(path string) bool {
	info, err := os.Stat(filepath.Clean(path) + ".journal")
	return err == nil && info.IsDir()
}

func openFiles(name string, files fs.FS) (*Dataset, error) {
	d := &Dataset{path: name, files: files}
	data, err := readLimited(files, manifestName, maxManifestBytes)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, sentinel.Errorf(ErrNotFound,
			"%s has no %s, so it is not a dataset: name a folder or a pack that tracekit wrote", name, manifestName)
	}
	if err == nil {
		d.manifest, err = decodeManifest(data)
	}
	if err != nil {
		return nil, fmt.Errorf("%s: %w", name, err)
	}
	return d, nil
}

// Close releases the folder or the pack.
func (d *Dataset) Close() error {
	if d.closer == nil {
		return nil
	}
	return d.closer.Close()
}

func inFolder(path string, m *schema.Manifest) *Dataset {
	return &Dataset{path: path, files: os.DirFS(path), manifest: m}
}

// Path returns where the dataset is.
func (d *Dataset) Path() string { return d.path }

// Manifest returns the manifest, which the caller must not change.
func (d *Dataset) Manifest() *schema.Manifest { return d.manifest }

// Batches yields a table's rows with times in (after, through], in order. A
// zero time sets no bound. No row comes from a part that fails its hash. The
// sequence ends at its first error.
func (d *Dataset) Batches(
	ctx context.Context, table schema.Table, after, through time.Time,
) iter.Seq2[*schema.Batch, error] {
	if through.IsZero() {
		through = d.manifest.End
	}
	return func(yield func(*schema.Batch, error) bool) {
		contents, stored := d.manifest.Tables[table]
		if !stored {
			yield(nil, d.noTable(table))
			return
		}
		descriptor := d.manifest.Descriptor(table)
		for _, part := range contents.Parts {
			if part.Rows == 0 || !part.Last.After(after) || part.First.After(through) {
				continue
			}
			for batch, err := range d.readPart(descriptor, part, after.UnixMilli(), through.UnixMilli()) {
				if err != nil {
					yield(nil, fmt.Errorf("%s: %w", d.path, err))
					return
				}
				if err := ctx.Err(); err != nil {
					yield(nil, err)
					return
				}
				if !yield((*schema.Batch)(batch), nil) {
					return
				}
			}
		}
	}
}

func (d *Dataset) noTable(t schema.Table) error {
	if d.manifest.Descriptor(t) == nil && (!t.IsMoreTruth() || d.manifest.TruthDigest != "") {
		return sentinel.Errorf(ErrNoTable, "%s has no %s: tracekit info lists its tables", d.path, t)
	}
	return sentinel.Errorf(ErrNoTable, "%s has no %s, as it was made with --no-truth: "+
		"use a copy that has the truth", d.path, t)
}

// loadPart reads a part whole, so that the bytes decoded are the bytes checked.
func (d *Dataset) loadPart(part schema.Part) ([]byte, error) {
	info, err := fs.Stat(d.files, part.Path)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return nil, damaged(part.Path, errors.New("it is missing"))
	case err != nil:
		return nil, damaged(part.Path, err)
	case info.Size() != part.Bytes:
		return nil, damaged(part.Path, fmt.Errorf("it has %d bytes and should have %d", info.Size(), part.Bytes))
	}
	data, err := readLimited(d.files, part.Path, part.Bytes)
	if err != nil {
		return nil, err
	}
	if sum := sha256.Sum256(data); hex.EncodeToString(sum[:]) != part.SHA256 {
		return nil, damaged(part.Path, errors.New("its SHA-256 is not the one in the manifest"))
	}
	return data, nil
}

func readLimited(files fs.FS, name string, limit int64) ([]byte, error) {
	info, err := fs.Stat(files, name)
	switch {
	case err != nil:
		return nil, err
	case !info.Mode().IsRegular():
		return nil, damaged(name, errors.New("it is not a plain file"))
	case info.Size() > limit:
		return nil, damaged(name, fmt.Errorf("it is past the limit of %d bytes", limit))
	}
	file, err := files.Open(name)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	data := make([]byte, info.Size())
	if _, err := io.ReadFull(file, data); err != nil {
		return nil, damaged(name, err)
	}
	// Only at the end does a zip compare its checksum.
	if _, err := file.Read(make([]byte, 1)); !errors.Is(err, io.EOF) {
		return nil, damaged(name, cmp.Or(err, errors.New("it has grown")))
	}
	return data, nil
}
