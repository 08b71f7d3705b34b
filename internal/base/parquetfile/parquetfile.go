// Package parquetfile reads Parquet files that may be malformed, row by row.
package parquetfile

import (
	"errors"
	"fmt"
	"io"

	"github.com/parquet-go/parquet-go"
)

const rowsPerRead = 256

// Recover is deferred, and turns a panic into an error. Malformed files have made parquet-go panic.
func Recover(err *error) {
	if cause := recover(); cause != nil {
		*err = fmt.Errorf("malformed Parquet: %v", cause)
	}
}

func malformed(cause error) error {
	// The cause may be io.EOF, which callers must not take for the end of the rows.
	return fmt.Errorf("it is cut short or malformed Parquet (%s): get it again", cause.Error())
}

// Reader reads the rows of one file.
type Reader struct {
	Schema *parquet.Schema

	groups         []parquet.RowGroup
	open           parquet.Rows
	buffer, unread []parquet.Row
}

// NewReader reads the file's footer.
func NewReader(source io.ReaderAt, size int64) (_ *Reader, err error) {
	defer Recover(&err)
	file, err := parquet.OpenFile(source, size, parquet.SkipPageIndex(true), parquet.SkipBloomFilters(true))
	if err != nil {
		return nil, malformed(err)
	}
	return &Reader{Schema: file.Schema(), groups: file.RowGroups(), buffer: make([]parquet.Row, rowsPerRead)}, nil
}

// Next returns a row that is valid until the next call, or io.EOF after the last.
func (r *Reader) Next() (parquet.Row, error) {
	for len(r.unread) == 0 {
		if err := r.fill(); err != nil {
			return nil, err
		}
	}
	row := r.unread[0]
	r.unread = r.unread[1:]
	return row, nil
}

func (r *Reader) fill() (err error) {
	defer Recover(&err)
	if r.open == nil {
		if len(r.groups) == 0 {
			return io.EOF
		}
		r.open = r.groups[0].Rows()
		r.groups = r.groups[1:]
	}
	n, err := r.open.ReadRows(r.buffer)
	r.unread = r.buffer[:n]
	switch {
	case err != nil && !errors.Is(err, io.EOF):
		return malformed(err)
	case n == 0:
		err = r.open.Close()
		r.open = nil
		return err
	}
	return nil
}
