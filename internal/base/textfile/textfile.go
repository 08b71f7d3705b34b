// Package textfile reads text as programs and people save it: perhaps
// gzipped, perhaps with a byte-order mark, perhaps in UTF-16.
package textfile

import (
	"bufio"
	"bytes"
	"fmt"
	"io"

	"github.com/klauspost/compress/gzip"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/tracekit/tracekit/internal/base/bounded"
)

// MaxItemBytes bounds one line, tag or comment, which parsers hold in memory whole.
const MaxItemBytes = 16 << 20

const bufferBytes = 64 << 10

// ErrLongItem means that an item is longer than MaxItemBytes.
var ErrLongItem = fmt.Errorf("a line or tag is longer than the limit of %d MiB", MaxItemBytes>>20)

var gzipSignature = []byte{0x1f, 0x8b}

// decode unzips a source if it is gzipped, and decodes it as its byte-order mark says.
func decode(source io.Reader) (io.Reader, error) {
	raw := bufio.NewReaderSize(source, bufferBytes)
	if start, _ := raw.Peek(len(gzipSignature)); bytes.Equal(start, gzipSignature) {
		unzipped, err := gzip.NewReader(raw)
		if err != nil {
			return nil, err
		}
		raw = bufio.NewReaderSize(unzipped, bufferBytes)
	}
	return transform.NewReader(raw, unicode.BOMOverride(transform.Nop)), nil
}

// Read returns the text of a whole file, which may be a pipe. Errors call the file by its kind, such as "plan".
func Read(path, kind string, limit int64) ([]byte, error) {
	return bounded.ReadDecoded(path, kind, limit, decode)
}

// Reader streams a file's text. It fails with ErrLongItem unless NextItem is called every MaxItemBytes.
type Reader struct {
	*bufio.Reader
	item *itemLimiter
}

// New starts to read a source.
func New(source io.Reader) (*Reader, error) {
	text, err := decode(source)
	if err != nil {
		return nil, err
	}
	item := &itemLimiter{source: text, left: MaxItemBytes}
	return &Reader{bufio.NewReaderSize(item, bufferBytes), item}, nil
}

// NextItem says that a line or tag has ended, and renews the limit.
func (r *Reader) NextItem() { r.item.left = MaxItemBytes }

type itemLimiter struct {
	source io.Reader
	left   int
}

func (l *itemLimiter) Read(p []byte) (int, error) {
	if l.left <= 0 {
		return 0, ErrLongItem
	}
	n, err := l.source.Read(p)
	l.left -= n
	return n, err
}
