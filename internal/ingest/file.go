package ingest

import (
	"bytes"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"hash"
	"io"
	"os"
	"path/filepath"
	"strings"

	"github.com/tracekit/tracekit/internal/base/textfile"
	"github.com/tracekit/tracekit/schema"
)

// maxListedFiles keeps the manifest small where a feed has left a file every few seconds.
const maxListedFiles = 100

var errEncoding = errors.New("is not UTF-8: name the file's encoding, as in --encoding windows-1252")

// format is one kind of file.
type format struct {
	name string
	// unit is what a row's place counts.
	unit string
	// open says that a later row may have columns that the first has not.
	open     bool
	defaults roles
	rows     rowsOf
}

// file is an input that is being read. It hashes and counts the bytes that pass.
type file struct {
	name   string
	source *os.File
	hash   hash.Hash
	read   *int64
}

func openFile(path string, read *int64) (*file, error) {
	f := &file{name: "standard input", source: os.Stdin, hash: sha256.New(), read: read}
	if path == Stdin {
		return f, nil
	}
	source, err := os.Open(path)
	f.name, f.source = path, source
	return f, err
}

func (f *file) Read(p []byte) (int, error) {
	n, err := f.source.Read(p)
	f.hash.Write(p[:n])
	*f.read += int64(n)
	return n, err
}

func (f *file) close() {
	if f.source != os.Stdin {
		_ = f.source.Close()
	}
}

// id returns the file's name without its folder and its extensions.
func (f *file) id() string {
	name := strings.TrimSuffix(filepath.Base(f.name), ".gz")
	if id := strings.TrimSuffix(name, filepath.Ext(name)); id != "" {
		return id
	}
	return name
}

// list adds the file to the dataset's provenance.
func (f *file) list(p *schema.Provenance) error {
	if _, err := io.Copy(io.Discard, f); err != nil {
		return err
	}
	if len(p.Files) == maxListedFiles {
		p.MoreFiles++
		return nil
	}
	p.Files = append(p.Files, schema.File{Name: filepath.Base(f.name), SHA256: hex.EncodeToString(f.hash.Sum(nil))})
	return nil
}

// recognise tells a file's format from its first bytes. It returns nil for a file that holds nothing.
func (im *importer) recognise(f *file) (*format, error) {
	raw, err := textfile.Unzip(f)
	if err != nil {
		return nil, err
	}
	start, _ := raw.Peek(512) // The reader of the format will meet any error again.
	switch {
	case bytes.HasPrefix(start, []byte("PAR1")):
		return im.parquetFormat(f, raw), nil
	case isBinaryFeed(start) || filepath.Ext(f.name) == ".pb" && len(start) > 0:
		return im.feedFormat(raw, false), nil
	case bytes.HasPrefix(start, []byte("PK\x03\x04")), bytes.HasPrefix(start, []byte("\xd0\xcf\x11\xe0")):
		return nil, errors.New("it is a zip file or a workbook: unpack it, or save it as CSV")
	}
	text, err := textfile.NewFrom(raw, im.options.Encoding)
	if err != nil {
		return nil, err
	}
	start = bytes.TrimSpace(text.Start())
	switch {
	case len(start) == 0:
		_, err := io.Copy(io.Discard, text)
		return nil, err
	case bytes.IndexByte(start[:min(len(start), 100)], 0) >= 0:
		return nil, errors.New("it is in no format that tracekit reads, or is UTF-16: if so, add --encoding utf-16le")
	case im.options.Columns != nil:
	case start[0] == '<':
		return im.gpxFormat(text), nil
	case isTextFeed(start):
		return im.feedFormat(text, true), nil
	case isJSONArray(start):
		return nil, fmt.Errorf("it is one JSON array, and not an object a line: %s", toJSONLines)
	case isJSONLines(start):
		return im.jsonFormat(text), nil
	}
	return im.delimitedFormat(text)
}
