// Package textfile reads text as programs and people save it: perhaps
// gzipped, perhaps with a byte-order mark, perhaps in UTF-16.
package textfile

import (
	"bufio"
	"bytes"
	"encoding/xml"
	"fmt"
	"io"
	"strings"

	"github.com/klauspost/compress/gzip"
	"golang.org/x/text/encoding/htmlindex"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// MaxItemBytes bounds one line, tag or comment, which parsers hold in memory whole.
const MaxItemBytes = 16 << 20

const bufferBytes = 64 << 10

// ErrLongItem means that an item is longer than MaxItemBytes.
var ErrLongItem = fmt.Errorf("a line or tag is longer than the limit of %d MiB", MaxItemBytes>>20)

// Reader yields a file's text without any byte-order mark.
type Reader struct {
	*bufio.Reader
	budget budget
}

type budget struct {
	source io.Reader
	left   int
}

func (b *budget) Read(p []byte) (int, error) {
	if b.left <= 0 {
		return 0, ErrLongItem
	}
	n, err := b.source.Read(p)
	b.left -= n
	return n, err
}

// New looks at the first bytes to see how the text is wrapped.
func New(source io.Reader) (*Reader, error) {
	raw := bufio.NewReaderSize(source, bufferBytes)
	if magic, _ := raw.Peek(2); bytes.Equal(magic, []byte{0x1f, 0x8b}) {
		unzipped, err := gzip.NewReader(raw)
		if err != nil {
			return nil, err
		}
		raw = bufio.NewReaderSize(unzipped, bufferBytes)
	}
	r := &Reader{budget: budget{transform.NewReader(raw, unicode.BOMOverride(transform.Nop)), MaxItemBytes}}
	r.Reader = bufio.NewReaderSize(&r.budget, bufferBytes)
	return r, nil
}

// NextItem says that a line or tag has ended, and renews the limit.
func (r *Reader) NextItem() { r.budget.left = MaxItemBytes }

// XML returns a decoder that honours the encoding that the file declares.
func (r *Reader) XML() *xml.Decoder {
	decoder := xml.NewDecoder(r.Reader)
	decoder.CharsetReader = func(name string, input io.Reader) (io.Reader, error) {
		if strings.HasPrefix(strings.ToLower(name), "utf") { // dealt with by its byte-order mark
			return input, nil
		}
		encoding, err := htmlindex.Get(name)
		if err != nil {
			return nil, err
		}
		return encoding.NewDecoder().Reader(input), nil
	}
	return decoder
}

// Attribute returns an attribute's value, or "".
func Attribute(element xml.StartElement, name string) string {
	for _, attribute := range element.Attr {
		if attribute.Name.Local == name {
			return attribute.Value
		}
	}
	return ""
}
