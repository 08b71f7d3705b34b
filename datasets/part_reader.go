package datasets

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"iter"
	"math"
	"slices"
	"unicode/utf8"

	"github.com/klauspost/compress/zstd"
	"github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/compress"
	"github.com/parquet-go/parquet-go/encoding"

	"github.com/tracekit/tracekit/internal/column"
	"github.com/tracekit/tracekit/schema"
)

// maxMeasurement keeps a scaled value exact in a double and in an int64.
const maxMeasurement = 1e8

// maxChunkBytes bounds one column of a row group, and so one page, once decompressed.
const maxChunkBytes = 256 << 20

// boundedZstd does not take a page's word for its size.
type boundedZstd struct{ compress.Codec }

var pageDecoder, _ = zstd.NewReader(nil, zstd.WithDecoderMaxMemory(maxChunkBytes))

func (boundedZstd) Decode(dst, src []byte) ([]byte, error) {
	return pageDecoder.DecodeAll(src, dst[:0])
}

// readPart yields a part's rows in (after, through], a row group at a time.
func (d *Dataset) readPart(table schema.Table, part schema.Part, after, through int64) iter.Seq2[*column.Batch, error] {
	return func(yield func(*column.Batch, error) bool) {
		data, err := d.loadPart(part)
		if err != nil {
			yield(nil, err)
			return
		}
		groups, err := openPart(data, table, part)
		reached := part.First.UnixMilli()
		for _, group := range groups {
			var b *column.Batch
			if b, err = decodeGroup(group, table, after); err != nil {
				break
			}
			if b == nil {
				continue
			}
			times := b.Times()
			if !slices.IsSorted(times) || times[0] < reached || times[len(times)-1] > part.Last.UnixMilli() {
				err = errors.New("its times are out of order")
				break
			}
			reached = times[len(times)-1]
			b.SetNext(reached)
			from, to := b.Between(after, through)
			if from < to && !yield(b.Slice(from, to), nil) || to < len(times) {
				return
			}
		}
		if err != nil {
			yield(nil, damaged(part.Path, err))
		}
	}
}

// recoverAs turns a panic into an error. Malformed files have made parquet-go panic.
func recoverAs(err *error) {
	if cause := recover(); cause != nil {
		*err = fmt.Errorf("malformed Parquet: %v", cause)
	}
}

func openPart(data []byte, table schema.Table, part schema.Part) (groups []parquet.RowGroup, err error) {
	defer recoverAs(&err)
	file, err := parquet.OpenFile(bytes.NewReader(data), int64(len(data)), parquet.SkipPageIndex(true), parquet.SkipBloomFilters(true),
		parquet.FileCompressionCodecs(boundedZstd{&parquet.Zstd}))
	if err != nil {
		return nil, err
	}
	if err := checkColumns(file.Schema(), table); err != nil {
		return nil, err
	}
	for _, group := range file.Metadata().RowGroups {
		for _, chunk := range group.Columns {
			if chunk.MetaData.TotalUncompressedSize > maxChunkBytes {
				return nil, fmt.Errorf("a column would expand past the limit of %d bytes", maxChunkBytes)
			}
		}
	}
	var rows int64
	for _, group := range file.RowGroups() {
		if group.NumRows() < 0 || group.NumRows() > part.Rows {
			return nil, fmt.Errorf("a row group claims %d rows", group.NumRows())
		}
		rows += group.NumRows()
	}
	if rows != part.Rows {
		return nil, fmt.Errorf("it has %d rows and should have %d", rows, part.Rows)
	}
	return file.RowGroups(), nil
}

var physicalTypes = map[column.Kind]parquet.Kind{
	column.Text: parquet.ByteArray, column.Int: parquet.Int32, column.Fixed: parquet.Double, column.List: parquet.Int32,
}

func checkColumns(s *parquet.Schema, table schema.Table) error {
	specs, paths := column.Layouts[table].Columns, s.Columns()
	if len(paths) != len(specs)+1 {
		return fmt.Errorf("it has %d columns and should have %d", len(paths), len(specs)+1)
	}
	for i, path := range paths {
		name, kind, depth := "time", parquet.Int64, 0
		if i > 0 {
			name, kind = specs[i-1].Name, physicalTypes[specs[i-1].Kind]
			if specs[i-1].Kind == column.List {
				depth = 1
			}
		}
		leaf, _ := s.Lookup(path...)
		if path[0] != name || leaf.Node.Type().Kind() != kind || leaf.MaxRepetitionLevel != depth {
			return fmt.Errorf("column %d should be %s of type %s", i+1, name, kind)
		}
	}
	return nil
}

// decodeGroup returns nil for a row group with no row later than after.
func decodeGroup(group parquet.RowGroup, table schema.Table, after int64) (b *column.Batch, err error) {
	defer recoverAs(&err)
	chunks, rows := group.ColumnChunks(), int(group.NumRows())
	times := column.Column{Ints: make([]int64, 0, rows)}
	if err := decodeChunk(chunks[0], column.Spec{Name: "time", Kind: column.Int}, &times, rows); err != nil {
		return nil, err
	}
	if rows == 0 || times.Ints[rows-1] <= after {
		return nil, nil
	}
	b = column.New(int(table), rows)
	b.SetTimes(times.Ints)
	for i, spec := range b.Layout().Columns {
		if err := decodeChunk(chunks[i+1], spec, b.Column(i), rows); err != nil {
			return nil, err
		}
	}
	return b, nil
}

// decodeChunk reads whole pages. Row by row, parquet-go would copy every string.
func decodeChunk(chunk parquet.ColumnChunk, spec column.Spec, c *column.Column, rows int) error {
	pages := chunk.Pages()
	defer pages.Close()
	decoder := chunkDecoder{spec: spec, column: c}
	read := 0
	for read <= rows {
		page, err := pages.ReadPage()
		if errors.Is(err, io.EOF) {
			break
		}
		if err == nil {
			read += int(page.NumRows())
			err = decoder.add(page)
			parquet.Release(page)
		}
		if err != nil {
			return fmt.Errorf("column %s: %w", spec.Name, err)
		}
	}
	decoded := len(c.Ints) + len(c.Codes)
	if spec.Kind == column.List {
		decoded = len(c.Ends)
	}
	if decoded != rows {
		return fmt.Errorf("column %s has %d values for %d rows", spec.Name, decoded, rows)
	}
	return nil
}

type chunkDecoder struct {
	spec       column.Spec
	column     *column.Column
	dictionary *column.Column // converted once, at the first page that uses it
}

func (d *chunkDecoder) add(page parquet.Page) error {
	if page.NumNulls() > 0 {
		return errors.New("it holds a null")
	}
	c, data := d.column, page.Data()
	items := len(c.Ints)
	var err error
	if page.Dictionary() != nil {
		err = d.addIndexes(data.Int32(), page.Dictionary())
	} else {
		err = d.convert(c, data)
	}
	if d.spec.Kind == column.List {
		for _, level := range page.RepetitionLevels() {
			if level == 0 {
				c.Ends = append(c.Ends, 0)
			}
			items++
			c.Ends[len(c.Ends)-1] = int32(items)
		}
		if items != len(c.Ints) {
			return errors.New("its lists do not match their items")
		}
	}
	return err
}

func (d *chunkDecoder) addIndexes(indexes []int32, dictionary parquet.Dictionary) error {
	c := d.column
	if d.dictionary == nil {
		// Words go straight into the column; the dictionary keeps their codes.
		d.dictionary = &column.Column{Words: c.Words}
		if err := d.convert(d.dictionary, dictionary.Page().Data()); err != nil {
			return err
		}
		c.Words = d.dictionary.Words
	}
	if d.spec.Kind == column.Text {
		for _, index := range indexes {
			c.Codes = append(c.Codes, d.dictionary.Codes[index])
		}
		return nil
	}
	for _, index := range indexes {
		c.Ints = append(c.Ints, d.dictionary.Ints[index])
	}
	return nil
}

// convert appends plain values to c.
func (d *chunkDecoder) convert(c *column.Column, data encoding.Values) error {
	switch data.Kind() {
	case encoding.Int64:
		c.Ints = append(c.Ints, data.Int64()...)
	case encoding.Int32:
		for _, n := range data.Int32() {
			c.Ints = append(c.Ints, int64(n))
		}
	case encoding.Double:
		for _, value := range data.Double() {
			if !(math.Abs(value) < maxMeasurement) {
				return fmt.Errorf("%g is no measurement", value)
			}
			c.Ints = append(c.Ints, column.Scale(value, d.spec.Decimals))
		}
	default:
		raw, offsets := data.ByteArray()
		all := string(raw)
		for i := 1; i < len(offsets); i++ {
			word := all[offsets[i-1]:offsets[i]]
			if !utf8.ValidString(word) {
				return errors.New("it holds text that is not UTF-8")
			}
			c.AddText(word)
		}
	}
	return nil
}
