package datasets

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"hash"
	"io"
	"path/filepath"
	"reflect"
	"sync"
	"unsafe"

	"github.com/klauspost/compress/zstd"
	"github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/compress"

	"github.com/tracekit/tracekit/internal/base/atomicfile"
	"github.com/tracekit/tracekit/internal/base/version"
	"github.com/tracekit/tracekit/internal/column"
	"github.com/tracekit/tracekit/schema"
)

const (
	// rowGroupRows is also the size of the batches that a reader gets.
	rowGroupRows = 1 << 16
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
	encoder, _ := zstd.NewWriter(nil, zstd.WithEncoderLevel(level), zstd.WithWindowSize(pageBytes), zstd.WithEncoderConcurrency(2),
		zstd.WithEncoderCRC(false), zstd.WithZeroFrames(true)) // all are valid
	return pageCodec{&parquet.Zstd, encoder}
}

func (c pageCodec) Encode(dst, src []byte) ([]byte, error) {
	return c.encoder.EncodeAll(src, dst[:0]), nil
}

// parquetSchema builds a table's schema from a struct type, as parquet-go's
// own groups would sort the columns by name.
func parquetSchema(table schema.Table) *parquet.Schema {
	field := func(i int, t reflect.Type, tag string) reflect.StructField {
		return reflect.StructField{Name: fmt.Sprintf("F%d", i), Type: t, Tag: reflect.StructTag(`parquet:"` + tag + `"`)}
	}
	fields := []reflect.StructField{field(0, reflect.TypeFor[int64](), "time,timestamp(millisecond),dict")}
	for i, spec := range column.Layouts[table].Columns {
		switch spec.Kind {
		case column.Text:
			fields = append(fields, field(i+1, reflect.TypeFor[string](), spec.Name+",dict"))
		case column.Int:
			fields = append(fields, field(i+1, reflect.TypeFor[int32](), spec.Name+",dict"))
		case column.Fixed:
			encoding := ",plain"
			if spec.Decimals == column.MeasureDecimals && !table.IsTruth() { // few values, each of many bytes
				encoding = ",dict"
			}
			fields = append(fields, field(i+1, reflect.TypeFor[float64](), spec.Name+encoding))
		case column.List:
			fields = append(fields, field(i+1, reflect.TypeFor[[]int32](), spec.Name+",list"))
		}
	}
	return parquet.NewSchema(filepath.Base(table.String()), parquet.SchemaOf(reflect.New(reflect.StructOf(fields)).Interface()))
}

// partWriter writes one table's Parquet files, one after another.
type partWriter struct {
	parquet *parquet.GenericWriter[any]
	values  []parquet.Value

	file      *atomicfile.File // nil between parts
	hash      hash.Hash
	part      schema.Part
	groupRows int
}

func newPartWriter(table schema.Table) *partWriter {
	codec := sensorCodec
	if table.IsTruth() {
		codec = truthCodec
	}
	return &partWriter{parquet: parquet.NewGenericWriter[any](io.Discard, parquetSchema(table),
		parquet.Compression(codec()),
		parquet.PageBufferSize(pageBytes),
		parquet.DataPageVersion(1), // the version that every reader knows
		parquet.CreatedBy("tracekit", version.Number, ""),
	)}
}

func (w *partWriter) open(dir, path string) error {
	file, err := atomicfile.Create(filepath.Join(dir, filepath.FromSlash(path)))
	if err != nil {
		return err
	}
	w.file, w.hash, w.part, w.groupRows = file, sha256.New(), schema.Part{Path: path}, 0
	w.parquet.Reset(w)
	return nil
}

// Write takes the Parquet writer's output.
func (w *partWriter) Write(p []byte) (int, error) {
	w.hash.Write(p)
	w.part.Bytes += int64(len(p))
	return w.file.Write(p)
}

func (w *partWriter) add(b *column.Batch) error {
	times := b.Times()
	if w.part.Rows == 0 {
		w.part.First = utc(times[0])
	}
	w.part.Last = utc(times[len(times)-1])
	w.part.Rows += int64(len(times))
	for from := 0; from < len(times); {
		to := min(len(times), from+valuesPerWrite, from+rowGroupRows-w.groupRows)
		for i, writer := range w.parquet.ColumnWriters() {
			w.values = appendValues(w.values[:0], b, i, from, to)
			if _, err := writer.WriteRowValues(w.values); err != nil {
				return err
			}
		}
		if w.groupRows += to - from; w.groupRows == rowGroupRows {
			w.groupRows = 0
			if err := w.parquet.Flush(); err != nil {
				return err
			}
		}
		from = to
	}
	return nil
}

// appendValues converts rows [from, to) of a Parquet column, of which the time is the first.
func appendValues(values []parquet.Value, b *column.Batch, index, from, to int) []parquet.Value {
	if index == 0 {
		for _, millis := range b.Times()[from:to] {
			values = append(values, parquet.Int64Value(millis))
		}
		return values
	}
	c := b.Column(index - 1)
	switch spec := b.Layout().Columns[index-1]; spec.Kind {
	case column.Text:
		for _, code := range c.Codes[from:to] {
			// The writer only reads the bytes; a copy would cost an allocation a value.
			word := c.Words[code]
			values = append(values, parquet.ByteArrayValue(unsafe.Slice(unsafe.StringData(word), len(word))))
		}
	case column.Int:
		for _, n := range c.Ints[from:to] {
			values = append(values, parquet.Int32Value(int32(n)))
		}
	case column.Fixed:
		for _, n := range c.Ints[from:to] {
			values = append(values, parquet.DoubleValue(column.Unscale(n, spec.Decimals)))
		}
	case column.List:
		for row := from; row < to; row++ {
			for i, item := range c.List(row) {
				values = append(values, parquet.Int32Value(int32(item)).Level(min(i, 1), 1, index))
			}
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
