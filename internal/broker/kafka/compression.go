package kafka

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/klauspost/compress/zstd"
	"github.com/pierrec/lz4/v4"
	"github.com/twmb/franz-go/pkg/kgo"
)

// parseCompression reads CODEC or CODEC:LEVEL. Levels are Kafka's, and are
// translated here, since the client numbers them its own way and silently
// ignores those it does not know.
func parseCompression(text string) (kgo.CompressionCodec, error) {
	name, levelText, hasLevel := strings.Cut(strings.ToLower(text), ":")
	var codec kgo.CompressionCodec
	var lowest, highest int
	translate := func(level int) int { return level }
	switch name {
	case "", "none":
		codec = kgo.NoCompression()
	case "snappy":
		codec = kgo.SnappyCompression()
	case "gzip":
		codec = kgo.GzipCompression()
		lowest, highest = 1, 9
	case "lz4":
		codec = kgo.Lz4Compression()
		lowest, highest = 1, 17
		translate = lz4Level
	case "zstd":
		codec = kgo.ZstdCompression()
		lowest, highest = -131072, 22
		translate = func(level int) int { return int(zstd.EncoderLevelFromZstd(level)) }
	default:
		return codec, fmt.Errorf("there is no compression %q: the choices are none, gzip, snappy, lz4 and zstd", name)
	}
	if !hasLevel {
		return codec, nil
	}
	if highest == 0 {
		return codec, fmt.Errorf("the compression %s has no levels: leave out :%s", name, levelText)
	}
	level, err := strconv.Atoi(levelText)
	if err != nil || level < lowest || level > highest {
		return codec, fmt.Errorf("%s has no level %q: use one from %d to %d", name, levelText, lowest, highest)
	}
	return codec.WithLevel(translate(level)), nil
}

// lz4Level follows Kafka, whose default level, 9, stands for the fast
// compressor, and every other for the high-compression one.
func lz4Level(level int) int {
	if level == 9 {
		return int(lz4.Fast)
	}
	return int(lz4.Level1) << ((level - 1) / 2)
}
