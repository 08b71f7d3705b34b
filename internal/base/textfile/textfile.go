// Package textfile reads text as programs and people save it: perhaps
// gzipped, perhaps with a byte-order mark, perhaps in UTF-16.
package textfile

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/klauspost/compress/gzip"
	"golang.org/x/text/encoding"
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

// Unzip unzips a source if it is gzipped.
func Unzip(source io.Reader) (*bufio.Reader, error) {
	raw := bufio.NewReaderSize(source, bufferBytes)
	if start, _ := raw.Peek(len(gzipSignature)); bytes.Equal(start, gzipSignature) {
		unzipped, err := gzip.NewReader(raw)
		if err != nil {
			return nil, err
		}
		raw = bufio.NewReaderSize(unzipped, bufferBytes)
	}
	return raw, nil
}

// decode unzips a source, and decodes it as its byte-order mark says, or else from an encoding.
func decode(source io.Reader, from encoding.Encoding) (io.Reader, error) {
	raw, err := Unzip(source)
	if err != nil {
		return nil, err
	}
	return transform.NewReader(raw, unicode.BOMOverride(from.NewDecoder())), nil
}

// Read returns the text of a whole file, which may be a pipe. Errors call the file by its kind, such as "plan".
func Read(path, kind string, limit int64) ([]byte, error) {
	return bounded.ReadDecoded(path, kind, limit, func(source io.Reader) (io.Reader, error) {
		return decode(source, encoding.Nop)
	})
}

// Reader streams a file's text. It fails with ErrLongItem unless NextItem is called every MaxItemBytes.
type Reader struct {
	*bufio.Reader
	item *itemLimiter
	// lineEnd is zero until Line is first called.
	lineEnd byte
	// decoded says that the caller has named the encoding, which overrules any that the text declares.
	decoded bool
}

// New starts to read a source.
func New(source io.Reader) (*Reader, error) { return NewFrom(source, encoding.Nop) }

// NewFrom starts to read a source that is in some encoding, unless its byte-order mark names another.
func NewFrom(source io.Reader, from encoding.Encoding) (*Reader, error) {
	text, err := decode(source, from)
	if err != nil {
		return nil, err
	}
	item := &itemLimiter{source: text, left: MaxItemBytes}
	return &Reader{Reader: bufio.NewReaderSize(item, bufferBytes), item: item, decoded: from != encoding.Nop}, nil
}

// Start returns the beginning of the text, as far as the reader's buffer holds it, and leaves it unread.
func (r *Reader) Start() []byte {
	start, _ := r.Peek(bufferBytes) // The reader will meet any error again.
	return start
}

// Line returns the next line without its end, or io.EOF. Old Macs end lines in a carriage return alone.
func (r *Reader) Line() (string, error) {
	if r.lineEnd == 0 {
		r.lineEnd = '\n'
		if start := r.Start(); !bytes.ContainsRune(start, '\n') && bytes.ContainsRune(start, '\r') {
			r.lineEnd = '\r'
		}
	}
	part, err := r.ReadSlice(r.lineEnd)
	line := string(part)
	if errors.Is(err, bufio.ErrBufferFull) {
		var rest string
		rest, err = r.ReadString(r.lineEnd)
		line += rest
	}
	if err != nil && (line == "" || !errors.Is(err, io.EOF)) {
		return "", err
	}
	for line != "" && (line[len(line)-1] == '\n' || line[len(line)-1] == '\r') {
		line = line[:len(line)-1]
	}
	// Where files were joined, each may have brought its byte-order mark.
	return strings.TrimPrefix(line, "\ufeff"), nil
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
