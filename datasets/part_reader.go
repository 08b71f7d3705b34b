package datasets

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"iter"
	"runtime"
	"slices"

	"github.com/klauspost/compress/zstd"
	"github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/compress"
	"golang.org/x/sync/errgroup"

	"github.com/tracekit/tracekit/internal/base/parquetfile"
	"github.com/tracekit/tracekit/internal/table"
	"github.com/tracekit/tracekit/schema"
)

// maxChunkBytes bounds one column of a row group, and so one page, once decompressed.
const maxChunkBytes = 256 << 20

// boundedZstd does not take a page's word for its size.
type boundedZstd struct{ compress.Codec }

var pageDecoder, _ = zstd.NewReader(nil, zstd.WithDecoderMaxMemory(maxChunkBytes))

func (boundedZstd) Decode(dst, src []byte) ([]byte, error) {
	return pageDecoder.DecodeAll(src, dst[:0])
}

// readPart yields a part's rows in (after, through], a row group at a time.
func (d *Dataset) readPart(
	t *schema.Descriptor, part schema.Part, after, through int64,
) iter.Seq2[*table.Batch, error] {
	return func(yield func(*table.Batch, error) bool) {
		data, err := d.loadPart(part)
		if err != nil {
			yield(nil, err)
			return
		}
		groups, columns, err := openPart(data, t, part)
		if err != nil {
			yield(nil, damaged(part.Path, err))
			return
		}
		empty := emptyBatch(t)
		reached := part.First.UnixMilli()
		for _, group := range groups {
			b, err := decodeGroup(group, columns, t, empty, after)
			if err != nil {
				yield(nil, damaged(part.Path, err))
				return
			}
			if b == nil {
				continue
			}
			times := b.Times()
			if !slices.IsSorted(times) || times[0] < reached || times[len(times)-1] > part.Last.UnixMilli() {
				yield(nil, damaged(part.Path, errors.New("its times are out of order")))
				return
			}
			reached = times[len(times)-1]
			b.SetNext(reached)
			from, to := b.Between(after, through)
			if from < to && !yield(b.Slice(from, to), nil) {
				return
			}
			if to < len(times) {
				return
			}
		}
	}
}

// openPart also returns where the file has each of the stored columns.
func openPart(
	data []byte, t *schema.Descriptor, part schema.Part,
) (groups []parquet.RowGroup, columns []int, err error) {
	defer parquetfile.Recover(&err)
	file, err := parquet.OpenFile(bytes.NewReader(data), int64(len(data)), parquet.SkipPageIndex(true),
		parquet.SkipBloomFilters(true), parquet.FileCompressionCodecs(boundedZstd{&parquet.Zstd}))
	if err != nil {
		return nil, nil, err
	}
	columns, err = findColumns(file.Schema(), t)
	if err != nil {
		return nil, nil, err
	}
	for _, group := range file.Metadata().RowGroups {
		for _, chunk := range group.Columns {
			if chunk.MetaData.TotalUncompressedSize > maxChunkBytes {
				return nil, nil, fmt.Errorf("a column would expand past the limit of %d bytes", maxChunkBytes)
			}
		}
	}
	var rows int64
	for _, group := range file.RowGroups() {
		if group.NumRows() < 0 || group.NumRows() > part.Rows {
			return nil, nil, fmt.Errorf("a row group claims %d rows", group.NumRows())
		}
		rows += group.NumRows()
	}
	if rows != part.Rows {
		return nil, nil, fmt.Errorf("it has %d rows and should have %d", rows, part.Rows)
	}
	return file.RowGroups(), columns, nil
}

// decodeGroup returns a batch of the same type as empty, or nil for a row group with no row later than after.
func decodeGroup(
	group parquet.RowGroup, columns []int, t *schema.Descriptor, empty *table.Batch, after int64,
) (b *table.Batch, err error) {
	defer parquetfile.Recover(&err)
	chunks := group.ColumnChunks()
	rows := int(group.NumRows())
	times := table.Column{Type: table.Type{Kind: table.Timestamp}, Ints: make([]int64, 0, rows)}
	if err := decodeChunk(chunks[columns[0]], timeColumn.Name, &times, rows); err != nil {
		return nil, err
	}
	if rows == 0 || times.Ints[rows-1] <= after {
		return nil, nil
	}
	b = empty.Empty(rows)
	b.SetTimes(times.Ints)
	return b, decodeColumns(b.Width(), rows, func(i int) (err error) {
		defer parquetfile.Recover(&err)
		return decodeChunk(chunks[columns[i+1]], t.Columns[i].Name, b.Column(i), rows)
	})
}

// decodeColumns uses all cores for a large row group. It returns the error of the first column that has one.
func decodeColumns(columns, rows int, decode func(column int) error) error {
	const parallelRows = 4096
	errs := make([]error, columns)
	if rows < parallelRows {
		for i := range errs {
			errs[i] = decode(i)
		}
		return cmp.Or(errs...)
	}
	var decoding errgroup.Group
	decoding.SetLimit(runtime.GOMAXPROCS(0))
	for i := range errs {
		decoding.Go(func() error {
			errs[i] = decode(i)
			return nil
		})
	}
	_ = decoding.Wait() // It would give whichever error came first in time.
	return cmp.Or(errs...)
}
