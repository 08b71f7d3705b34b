package datasets

import (
	"crypto/sha256"
	"encoding/hex"
	"hash"
	"io"
	"path/filepath"
	"sync"
	"unsafe"

	"github.com/klauspost/compress/zstd"
	"github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/compress"

	"github.com/tracekit/tracekit/internal/base/atomicfile"
	"github.com/tracekit/tracekit/internal/base/version"
	"github.com/tracekit/tracekit/internal/table"
	"github.com/tracekit/tracekit/schema"
)

const (
	// rowGroupRows is also the size of the batches that a reader gets.
	rowGroupRows = 1 << 16
	// rowGroupBytes closes a row group early where rows are wide.
	rowGroupBytes = 32 << 20
	// pageBytes holds a row group's doubles, among which positions find their repeats.
	pageBytes = 8 * rowGroupRows
	// valuesPerWrite keeps the scratch values in the CPU's cache.
	valuesPerWrite = 1024
)

// The sensor tables are what people download, so they are packed harder than
// the truth, which has five times the rows and would slow a capture down.
var (
	sensorCodec = sync.OnceValue(func() pageCodec { return newPageCodec(zstd.SpeedDefault) })
	truthCodec  = sync.OnceValue(func() pageCodec { return newPageCodec(zstd.SpeedFastest) })
)

// pageCodec has two encoders with a window of one page. The library's would make one of 8 MiB for every goroutine.
type pageCodec struct {
	compress.Codec
	encoder *zstd.Encoder
}

func newPageCodec(level zstd.EncoderLevel) pageCodec {
	// Only an invalid option could make this fail.
	encoder, _ := zstd.NewWriter(nil, zstd.WithEncoderLevel(level), zstd.WithWindowSize(pageBytes),
		zstd.WithEncoderConcurrency(2), zstd.WithEncoderCRC(false), zstd.WithZeroFrames(true))
	return pageCodec{&parquet.Zstd, encoder}
}

func (c pageCodec) Encode(dst, src []byte) ([]byte, error) {
	return c.encoder.EncodeAll(src, dst[:0]), nil
}

// partWriter writes one table's Parquet files, one after another.
type partWriter struct {
	parquet *parquet.GenericWriter[any]
	values  []parquet.Value

	file                  *atomicfile.File // It is nil between parts.
	hash                  hash.Hash
	part                  schema.Part
	groupRows, groupBytes int
}

func newPartWriter(d *schema.Descriptor) *partWriter {
	codec := sensorCodec
	if d.Table.IsTruth() {
		codec = truthCodec
	}
	return &partWriter{parquet: parquet.NewGenericWriter[any](io.Discard, parquetSchema(d),
		parquet.Compression(codec()),
		parquet.PageBufferSize(min(pageBytes, rowGroupBytes/(len(d.Columns)+1))),
		parquet.DataPageVersion(1), // Every reader knows this version.
		parquet.CreatedBy("tracekit", version.Number, ""),
	)}
}

func (w *partWriter) isOpen() bool { return w.file != nil }

func (w *partWriter) open(dir, path string) error {
	file, err := atomicfile.Create(filepath.Join(dir, filepath.FromSlash(path)))
	if err != nil {
		return err
	}
	w.file = file
	w.hash = sha256.New()
	w.part = schema.Part{Path: path}
	w.groupRows, w.groupBytes = 0, 0
	w.parquet.Reset(w)
	return nil
}

// Write takes the Parquet writer's output.
func (w *partWriter) Write(p []byte) (int, error) {
	w.hash.Write(p)
	w.part.Bytes += int64(len(p))
	return w.file.Write(p)
}

func (w *partWriter) add(b *table.Batch) error {
	times := b.Times()
	if w.part.Rows == 0 {
		w.part.First = utc(times[0])
	}
	w.part.Last = utc(times[len(times)-1])
	w.part.Rows += int64(len(times))
	for from := 0; from < len(times); {
		to := min(len(times), from+valuesPerWrite, from+rowGroupRows-w.groupRows)
		rows := b.Slice(from, to)
		for i, writer := range w.parquet.ColumnWriters() {
			w.values = appendValues(w.values[:0], rows, i)
			if _, err := writer.WriteRowValues(w.values); err != nil {
				return err
			}
		}
		w.groupRows += to - from
		w.groupBytes += rows.Size()
		if w.groupRows == rowGroupRows || w.groupBytes >= rowGroupBytes {
			w.groupRows, w.groupBytes = 0, 0
			if err := w.parquet.Flush(); err != nil {
				return err
			}
		}
		from = to
	}
	return nil
}

// appendValues converts the Parquet column at an index, of which the time is the first.
func appendValues(values []parquet.Value, b *table.Batch, index int) []parquet.Value {
	c := &table.Column{Type: table.Type{Kind: table.Timestamp}, Ints: b.Times()}
	if index > 0 {
		c = b.Column(index - 1)
	}
	if c.IsList {
		return appendLists(values, c, index)
	}
	first := len(values)
	values = appendItems(values, c, 0, b.Len())
	for row, isNull := range c.Nulls {
		if isNull {
			values[first+row] = parquet.NullValue().Level(0, 0, index)
		} else {
			values[first+row] = values[first+row].Level(0, 1, index)
		}
	}
	return values
}

func appendLists(values []parquet.Value, c *table.Column, index int) []parquet.Value {
	present := definitionLevel(c.Type)
	for row := range c.Len() {
		from, to := c.Items(row)
		switch {
		case c.IsNull(row):
			values = append(values, parquet.NullValue().Level(0, 0, index))
		case from == to:
			values = append(values, parquet.NullValue().Level(0, present-1, index))
		default:
			first := len(values)
			values = appendItems(values, c, from, to)
			for i := first; i < len(values); i++ {
				values[i] = values[i].Level(min(i-first, 1), present, index)
			}
		}
	}
	return values
}

// appendItems converts the items [from, to) of a column.
func appendItems(values []parquet.Value, c *table.Column, from, to int) []parquet.Value {
	switch c.Kind {
	case table.Text, table.Bytes, table.JSON:
		for _, code := range c.Codes[from:to] {
			// The writer only reads the bytes; a copy would cost an allocation a value.
			word := c.Words[code]
			values = append(values, parquet.ByteArrayValue(unsafe.Slice(unsafe.StringData(word), len(word))))
		}
	case table.Bool:
		for _, n := range c.Ints[from:to] {
			values = append(values, parquet.BooleanValue(n != 0))
		}
	case table.Int:
		for _, n := range c.Ints[from:to] {
			values = append(values, parquet.Int32Value(int32(n)))
		}
	case table.Long, table.Timestamp:
		for _, n := range c.Ints[from:to] {
			values = append(values, parquet.Int64Value(n))
		}
	case table.Decimal, table.Double:
		for item := from; item < to; item++ {
			values = append(values, parquet.DoubleValue(c.Float(item)))
		}
	}
	return values
}

// close publishes the part under its name.
func (w *partWriter) close() (schema.Part, error) {
	defer w.discard()
	if err := w.parquet.Close(); err != nil {
		return schema.Part{}, err
	}
	w.part.SHA256 = hex.EncodeToString(w.hash.Sum(nil))
	return w.part, w.file.Publish()
}

// discard drops the open part, if there is one.
func (w *partWriter) discard() {
	if w.file != nil {
		w.file.Discard()
		w.file = nil
	}
}
