package fcd

import (
	"errors"
	"fmt"
	"io"
	"strconv"

	"github.com/parquet-go/parquet-go"

	"github.com/tracekit/tracekit/internal/sensing/frame"
)

const rowsPerRead = 256

type parquetReader struct {
	converter converter
	groups    []parquet.RowGroup
	open      parquet.Rows
	buffer    []parquet.Row
	unread    []parquet.Row
	columns   [fieldCount]int
	names     frame.Names
	row       int
}

// recoverAs turns a panic into an error. Malformed files have made parquet-go panic.
func recoverAs(err *error) {
	cause := recover()
	if cause != nil {
		*err = fmt.Errorf("malformed Parquet: %v", cause)
	}
}

func newParquetReader(source io.ReaderAt, size int64) (_ *parquetReader, err error) {
	defer recoverAs(&err)
	file, err := parquet.OpenFile(source, size, parquet.SkipPageIndex(true), parquet.SkipBloomFilters(true))
	if err != nil {
		return nil, fmt.Errorf("it is cut short or malformed Parquet (%w)", err)
	}
	var names []string
	for _, path := range file.Schema().Columns() {
		if len(path) > 1 {
			return nil, fmt.Errorf("its column %s is nested, unlike any of SUMO's FCD output", path[0])
		}
		names = append(names, path[0])
	}
	p := &parquetReader{groups: file.RowGroups(), buffer: make([]parquet.Row, rowsPerRead)}
	p.columns, err = columnsOf(names)
	if err != nil {
		return nil, fmt.Errorf("%w: tracekit needs time, id, x, y and speed, as in SUMO's FCD output", err)
	}
	p.converter.laneColumn = p.columns[fieldLane] >= 0
	return p, nil
}

func (p *parquetReader) where() int { return p.row }

func (p *parquetReader) next() (_ record, err error) {
	defer recoverAs(&err)
	for len(p.unread) == 0 {
		if err := p.fill(); err != nil {
			return record{}, err
		}
	}
	row := p.unread[0]
	p.unread = p.unread[1:]
	p.row++
	var f fields
	for field, column := range p.columns {
		if column >= 0 {
			f[field] = p.textOf(row[column])
		}
	}
	return p.converter.convert(&f, p.row)
}

func (p *parquetReader) fill() error {
	if p.open == nil {
		if len(p.groups) == 0 {
			return io.EOF
		}
		p.open = p.groups[0].Rows()
		p.groups = p.groups[1:]
	}
	n, err := p.open.ReadRows(p.buffer)
	p.unread = p.buffer[:n]
	if n > 0 {
		return nil // Any error will come again with the next read.
	}
	if err == nil || errors.Is(err, io.EOF) {
		err = p.open.Close()
		p.open = nil
	}
	return err
}

// textOf lets every format share one converter. The shortest digits of a
// number read back as that very number.
func (p *parquetReader) textOf(v parquet.Value) string {
	switch {
	case v.IsNull():
		return ""
	case v.Kind() == parquet.ByteArray:
		return p.names.Of(v.ByteArray())
	case v.Kind() == parquet.Double:
		return strconv.FormatFloat(v.Double(), 'f', -1, 64)
	case v.Kind() == parquet.Float:
		return strconv.FormatFloat(float64(v.Float()), 'f', -1, 32)
	}
	return v.String()
}
