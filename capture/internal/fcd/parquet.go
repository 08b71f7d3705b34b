package fcd

import (
	"fmt"
	"io"
	"strconv"

	"github.com/parquet-go/parquet-go"

	"github.com/tracekit/tracekit/internal/base/parquetfile"
	"github.com/tracekit/tracekit/internal/sensing/frame"
)

type parquetReader struct {
	converter converter
	file      *parquetfile.Reader
	columns   [fieldCount]int
	names     frame.Names
	row       int
}

func newParquetReader(source io.ReaderAt, size int64) (_ *parquetReader, err error) {
	defer parquetfile.Recover(&err)
	file, err := parquetfile.NewReader(source, size)
	if err != nil {
		return nil, err
	}
	var names []string
	for _, path := range file.Schema.Columns() {
		if len(path) > 1 {
			return nil, fmt.Errorf("its column %s is nested, unlike any of SUMO's FCD output", path[0])
		}
		names = append(names, path[0])
	}
	p := &parquetReader{file: file}
	p.columns, err = columnsOf(names)
	if err != nil {
		return nil, fmt.Errorf("%w: tracekit needs time, id, x, y and speed, as in SUMO's FCD output", err)
	}
	p.converter.laneColumn = p.columns[fieldLane] >= 0
	return p, nil
}

func (p *parquetReader) where() int { return p.row }

func (p *parquetReader) next() (_ record, err error) {
	defer parquetfile.Recover(&err)
	row, err := p.file.Next()
	if err != nil {
		return record{}, err
	}
	p.row++
	var f fields
	for field, column := range p.columns {
		if column >= 0 {
			f[field] = p.textOf(row[column])
		}
	}
	return p.converter.convert(&f, p.row)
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
