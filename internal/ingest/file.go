package ingest

import (
	"bytes"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"hash"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"sync/atomic"

	"github.com/tracekit/tracekit/internal/base/sentinel"
	"github.com/tracekit/tracekit/internal/base/textfile"
	"github.com/tracekit/tracekit/schema"
)

// maxListedFiles keeps the manifest small where a feed has left a file every few seconds.
const maxListedFiles = 100

var errEncoding = errors.New("is not UTF-8: name the file's encoding, as in --encoding windows-1252")

// otherCompression matches the start of a file from zstd, xz or bzip2.
var otherCompression = regexp.MustCompile(`^(28b52ffd|fd377a585a00|425a683.314159)`)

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

// file is an input that is being read. Another goroutine reads ahead and hashes, which takes that work off the
// parser's core, and lets an import stop while a pipe is silent.
type file struct {
	name   string
	source *os.File
	// read counts the bytes that have passed.
	read *atomic.Int64

	stopped <-chan struct{}
	stop    context.CancelFunc
	chunks  chan []byte
	unread  []byte
	// hash and err belong to the other goroutine until it closes chunks.
	hash hash.Hash
	err  error
}

func openFile(ctx context.Context, path string, read *atomic.Int64) (*file, error) {
	f := &file{name: "standard input", source: os.Stdin, read: read, chunks: make(chan []byte, 2), hash: sha256.New()}
	if path != Stdin {
		source, err := os.Open(path)
		if err != nil {
			return nil, err
		}
		f.name, f.source = path, source
	}
	ctx, f.stop = context.WithCancel(ctx)
	f.stopped = ctx.Done()
	go f.readAhead()
	return f, nil
}

func (f *file) readAhead() {
	const chunkBytes = 256 << 10
	// One buffer is being filled and one is being read, beside those in the channel.
	buffers := make([][]byte, cap(f.chunks)+2)
	for i := 0; f.err == nil; i = (i + 1) % len(buffers) {
		if buffers[i] == nil {
			buffers[i] = make([]byte, chunkBytes)
		}
		var n int
		n, f.err = f.source.Read(buffers[i])
		f.hash.Write(buffers[i][:n])
		select {
		case f.chunks <- buffers[i][:n]:
		case <-f.stopped:
			return
		}
	}
	close(f.chunks)
}

func (f *file) Read(p []byte) (int, error) {
	for len(f.unread) == 0 {
		select {
		case chunk, open := <-f.chunks:
			if !open {
				return 0, f.err
			}
			f.unread = chunk
		case <-f.stopped:
			return 0, context.Canceled
		}
	}
	n := copy(p, f.unread)
	f.unread = f.unread[n:]
	f.read.Add(int64(n))
	return n, nil
}

func (f *file) close() {
	f.stop()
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
	isParquet := bytes.HasPrefix(start, []byte("PAR1"))
	isFeed := isBinaryFeed(start) || filepath.Ext(f.name) == ".pb" && len(start) > 0
	switch {
	case (isParquet || isFeed) && im.options.Columns != nil:
		return nil, sentinel.Errorf(ErrOptions, "its columns have names of their own: leave out --columns")
	case isParquet:
		return im.parquetFormat(f, raw), nil
	case isFeed:
		return im.feedFormat(raw, false), nil
	case bytes.HasPrefix(start, []byte("PK\x03\x04")), bytes.HasPrefix(start, []byte("\xd0\xcf\x11\xe0")):
		return nil, errors.New("it is a zip file or a workbook: unpack it, or save it as CSV")
	case otherCompression.MatchString(hex.EncodeToString(start)):
		return nil, errors.New("it is compressed, and not with gzip: unpack it, perhaps into standard input")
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
		return im.gpxFormat(f, text), nil
	case isTextFeed(start):
		return im.feedFormat(text, true), nil
	case isJSONArray(start):
		return nil, fmt.Errorf("it is one JSON array, and not an object a line: %s", toJSONLines)
	case isJSONLines(start):
		return im.jsonFormat(text), nil
	}
	return im.delimitedFormat(text)
}
