package wire

import (
	"encoding/binary"
	"hash/crc32"
	"slices"

	"google.golang.org/protobuf/encoding/protowire"

	"github.com/tracekit/tracekit/internal/base/draw"
)

// padder grows values with a field named pad.
type padder struct {
	Encoder
	Settings
}

func (p padder) Append(dst []byte, rows Rows, row int, millis int64) []byte {
	start := len(dst)
	dst = p.Encoder.Append(dst, rows, row, millis)
	key := draw.New(p.Seed, "pad").Int(int64(crc32.ChecksumIEEE(dst[start:]))).Int(millis)
	padding, size := p.Format.padding(len(dst)-start, p.Pad)
	switch {
	case padding == 0:
		return dst
	case p.Format == Avro:
		return appendFiller(binary.AppendVarint(dst, int64(size)), size, key)
	case p.Format == Protobuf:
		return appendFiller(protowire.AppendVarint(protowire.AppendTag(dst, padField, protowire.BytesType), uint64(size)), size, key)
	}
	dst = appendFiller(append(dst[:len(dst)-1], p.Format.padOpening()...), size, key)
	for i := len(dst) - size; i < len(dst); i++ {
		dst[i] = printable[dst[i]]
	}
	return append(dst, `"}`...)
}

func (f Format) padOpening() string {
	if f == M50JSON {
		return `, "pad": "`
	}
	return `,"pad":"`
}

// Padding returns how many bytes a value of some size gains when it is grown to pad bytes.
func (f Format) Padding(size, pad int) int {
	padding, _ := f.padding(size, pad)
	return padding
}

// padding returns the size of the whole pad field, and of the filler in it.
func (f Format) padding(size, pad int) (field, filler int) {
	room := pad - size
	switch {
	case f == Avro: // its schema demands the field, however short
		filler = fillerSize(room, 2)
		return protowire.SizeVarint(uint64(2*filler)) + filler, filler
	case room <= 0:
		return 0, 0
	case f == Protobuf:
		filler = fillerSize(room-1, 1)
		return protowire.SizeTag(padField) + protowire.SizeBytes(filler), filler
	}
	quoting := len(f.padOpening()) + len(`"`)
	filler = max(0, room-quoting)
	return quoting + filler, filler
}

// fillerSize returns the fewest bytes that fill some room together with their
// length in front. Avro's zigzag writes a length as twice its value.
func fillerSize(room, factor int) int {
	size := max(0, room-binary.MaxVarintLen32)
	for size+protowire.SizeVarint(uint64(factor*size)) < room {
		size++
	}
	return size
}

func appendFiller(dst []byte, size int, key draw.Key) []byte {
	end := len(dst) + size
	dst = slices.Grow(dst, size+8)
	for n := int64(0); len(dst) < end; n++ {
		dst = binary.LittleEndian.AppendUint64(dst, uint64(key.Int(n)))
	}
	return dst[:end]
}

// printable spreads the bytes over the 92 characters that a JSON string takes as they are.
var printable = func() (table [256]byte) {
	var alphabet []byte
	for c := byte('!'); c <= '~'; c++ {
		if c != '"' && c != '\\' {
			alphabet = append(alphabet, c)
		}
	}
	for i := range table {
		table[i] = alphabet[i%len(alphabet)]
	}
	return table
}()
