package wire

import (
	"encoding/binary"
	"hash/crc32"
	"slices"

	"google.golang.org/protobuf/encoding/protowire"

	"github.com/tracekit/tracekit/internal/base/draw"
)

// padField is a format's way to write the field named pad.
type padField interface {
	// sizes returns the size of the whole field that fills some room, and that of the filler in it.
	// A field of size 0 is left out.
	sizes(room int) (field, filler int)
	// append adds the field to the value at the end of dst.
	append(dst []byte, filler filler) []byte
}

// padder grows the values of another encoder.
type padder struct {
	encoder Encoder
	field   padField
	size    int
	seed    uint64
}

func (p padder) Append(dst []byte, rows Rows, row int, millis int64) []byte {
	start := len(dst)
	dst = p.encoder.Append(dst, rows, row, millis)
	value := dst[start:]
	fieldSize, fillerSize := p.field.sizes(p.size - len(value))
	if fieldSize == 0 {
		return dst
	}
	key := draw.New(p.seed, "pad").Int(int64(crc32.ChecksumIEEE(value))).Int(millis)
	return p.field.append(dst, filler{fillerSize, key})
}

// Padding returns how many bytes a value of some size gains when it is grown to pad bytes.
func Padding(format string, size, pad int) int {
	field, _ := codecs[format].pad.sizes(pad - size)
	return field
}

// fillerSize returns the fewest bytes that fill some room together with their
// length, which is multiplied by a factor and written before them as a varint.
func fillerSize(room, factor int) int {
	size := max(0, room-binary.MaxVarintLen32)
	for size+protowire.SizeVarint(uint64(factor*size)) < room {
		size++
	}
	return size
}

// filler is random bytes, so that compression cannot undo the padding.
type filler struct {
	size int
	key  draw.Key
}

func (f filler) append(dst []byte) []byte {
	end := len(dst) + f.size
	dst = slices.Grow(dst, f.size+8)
	for n := int64(0); len(dst) < end; n++ {
		dst = binary.LittleEndian.AppendUint64(dst, uint64(f.key.Int(n)))
	}
	return dst[:end]
}
