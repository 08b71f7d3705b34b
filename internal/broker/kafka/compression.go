package kafka

import (
	"bytes"
	"cmp"
	"fmt"
	"strconv"
	"strings"
	"sync"

	"github.com/klauspost/compress/zstd"
	"github.com/pierrec/lz4/v4"
	"github.com/twmb/franz-go/pkg/kgo"
)

// compression is a codec and its level.
type compression struct {
	name  string
	codec kgo.CompressionCodec
	// level is in the numbering of the codec's library, where 0 stands for the default.
	level int
}

// parseCompression reads CODEC or CODEC:LEVEL. Levels are Kafka's, and are
// translated here, since the client numbers them its own way and silently
// ignores those it does not know.
func parseCompression(text string) (compression, error) {
	name, levelText, hasLevel := strings.Cut(strings.ToLower(text), ":")
	c := compression{name: name}
	var lowest, highest int
	translate := func(level int) int { return level }
	switch name {
	case "", "none":
		c.codec = kgo.NoCompression()
	case "snappy":
		c.codec = kgo.SnappyCompression()
	case "gzip":
		c.codec = kgo.GzipCompression()
		lowest, highest = 1, 9
	case "lz4":
		c.codec = kgo.Lz4Compression()
		lowest, highest = 1, 17
		translate = lz4Level
	case "zstd":
		c.codec = kgo.ZstdCompression()
		lowest, highest = -131072, 22
		translate = func(level int) int { return int(zstd.EncoderLevelFromZstd(level)) }
	default:
		return c, fmt.Errorf("there is no compression %q: the choices are none, gzip, snappy, lz4 and zstd", name)
	}
	if !hasLevel {
		return c, nil
	}
	if highest == 0 {
		return c, fmt.Errorf("the compression %s has no levels: leave out :%s", name, levelText)
	}
	level, err := strconv.Atoi(levelText)
	if err != nil || level < lowest || level > highest {
		return c, fmt.Errorf("%s has no level %q: use one from %d to %d", name, levelText, lowest, highest)
	}
	c.level = translate(level)
	c.codec = c.codec.WithLevel(c.level)
	return c, nil
}

// lz4Level follows Kafka, whose default level, 9, stands for the fast
// compressor, and every other for the high-compression one.
func lz4Level(level int) int {
	if level == 9 {
		return int(lz4.Fast)
	}
	return int(lz4.Level1) << ((level - 1) / 2)
}

// These are how far back the codecs look for repeats.
const (
	// The client gives lz4 blocks of 4 MiB, which are slower, and which every writer and reader must make room for.
	lz4BlockBytes = 64 << 10
	// A smaller window would cut zstd's blocks short, and each block has its own code tables to build.
	zstdWindowBytes = 128 << 10
)

// compressor returns the batch path's, which is nil without a codec.
// Like Kafka's own client, it leaves out the codecs' checksums, since a batch has one.
func (c compression) compressor() (kgo.Compressor, error) {
	switch c.name {
	case "lz4":
		return &lz4Compressor{level: lz4.CompressionLevel(c.level)}, nil
	case "zstd":
		level := cmp.Or(zstd.EncoderLevel(c.level), zstd.SpeedDefault)
		encoder, err := zstd.NewWriter(nil,
			zstd.WithEncoderLevel(level), zstd.WithWindowSize(zstdWindowBytes), zstd.WithEncoderCRC(false))
		return zstdCompressor{encoder}, err
	}
	return kgo.DefaultCompressor(c.codec)
}

type lz4Compressor struct {
	level   lz4.CompressionLevel
	writers sync.Pool
}

func (c *lz4Compressor) Compress(
	dst *bytes.Buffer, src []byte, _ ...kgo.CompressFlag,
) ([]byte, kgo.CompressionCodecType) {
	w, found := c.writers.Get().(*lz4.Writer)
	if !found {
		w = lz4.NewWriter(nil)
	}
	defer c.writers.Put(w)
	w.Reset(dst)
	optionsErr := w.Apply(
		lz4.CompressionLevelOption(c.level), lz4.BlockSizeOption(lz4BlockBytes), lz4.ChecksumOption(false))
	_, writeErr := w.Write(src)
	if cmp.Or(optionsErr, writeErr, w.Close()) != nil {
		return nil, kgo.CodecError
	}
	return dst.Bytes(), kgo.CodecLz4
}

type zstdCompressor struct{ encoder *zstd.Encoder }

func (c zstdCompressor) Compress(
	dst *bytes.Buffer, src []byte, _ ...kgo.CompressFlag,
) ([]byte, kgo.CompressionCodecType) {
	dst.Grow(c.encoder.MaxEncodedSize(len(src)))
	return c.encoder.EncodeAll(src, dst.AvailableBuffer()), kgo.CodecZstd
}
