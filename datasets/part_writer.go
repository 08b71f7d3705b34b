package datasets

import (
	"crypto/sha256"
	"encoding/hex"
	"hash"
	"io"
	"path/filepath"
	"sync"

	"github.com/klauspost/compress/zstd"
	"github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/compress"
	"golang.org/x/sync/errgroup"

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
	// A batch of parallelBytes is worth encoding several columns at once.
	parallelBytes = 256 << 10
	encoders      = 2
)

// The sensor tables are what people download, so they are packed harder. The truth has five times the rows and
// would slow a capture down, and real data may be of any size.
var (
	smallCodec = sync.OnceValue(func() pageCodec { return newPageCodec(zstd.SpeedDefault) })
	fastCodec  = sync.OnceValue(func() pageCodec { return newPageCodec(zstd.SpeedFastest) })
)

// pageCodec has two encoders with a window of one page. The library's would make one of 8 MiB for every goroutine.
type pageCodec struct {
	compress.Codec
	encoder *zstd.Encoder
}

func newPageCodec(level zstd.EncoderLevel) pageCodec {
	// Only an invalid option could make this fail.
	encoder, _ := zstd.NewWriter(nil, zstd.WithEncoderLevel(level), zstd.WithWindowSize(pageBytes),
		zstd.WithEncoderConcurrency(encoders), zstd.WithEncoderCRC(false), zstd.WithZeroFrames(true))
	return pageCodec{&parquet.Zstd, encoder}
}

func (c pageCodec) Encode(dst, src []byte) ([]byte, error) {
	return c.encoder.EncodeAll(src, dst[:0]), nil
}

// partWriter writes one table's Parquet files, one after another.
type partWriter struct {
	parquet *parquet.GenericWriter[any]

	file                  *atomicfile.File // It is nil between parts.
	hash                  hash.Hash
	part                  schema.Part
	groupRows, groupBytes int
}

func newPartWriter(d *schema.Descriptor) *partWriter {
	codec := smallCodec
	if d.Table.IsTruth() || d.Real {
		codec = fastCodec
	}
	options := append(geoOptions(d), parquetSchema(d),
		parquet.Compression(codec()),
		parquet.PageBufferSize(min(pageBytes, rowGroupBytes/(len(d.Columns)+1))),
		parquet.DataPageVersion(1), // Every reader knows this version.
		parquet.CreatedBy("tracekit", version.Number, ""),
	)
	return &partWriter{parquet: parquet.NewGenericWriter[any](io.Discard, options...)}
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
		to := min(len(times), from+rowGroupRows-w.groupRows)
		rows := b.Slice(from, to)
		size := rows.Size()
		if err := w.addColumns(rows, size >= parallelBytes); err != nil {
			return err
		}
		w.groupRows += to - from
		w.groupBytes += size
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

func (w *partWriter) addColumns(b *table.Batch, inParallel bool) error {
	var columns errgroup.Group
	columns.SetLimit(encoders)
	for i, writer := range w.parquet.ColumnWriters() {
		if inParallel {
			columns.Go(func() error { return addColumn(writer, b, i) })
		} else if err := addColumn(writer, b, i); err != nil {
			return err
		}
	}
	return columns.Wait()
}

var scratchValues = sync.Pool{New: func() any { return new([]parquet.Value) }}

func addColumn(writer *parquet.ColumnWriter, b *table.Batch, index int) error {
	values := scratchValues.Get().(*[]parquet.Value)
	defer scratchValues.Put(values)
	for from := 0; from < b.Len(); from += valuesPerWrite {
		*values = appendValues((*values)[:0], b, index, from, min(from+valuesPerWrite, b.Len()))
		if _, err := writer.WriteRowValues(*values); err != nil {
			return err
		}
	}
	return nil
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
