package ingest

import (
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/parquet-go/parquet-go"

	"github.com/tracekit/tracekit/internal/base/parquetfile"
	"github.com/tracekit/tracekit/internal/wire"
)

// parquetColumn is one leaf of a Parquet file. Those within a struct get names such as position.lat.
type parquetColumn struct {
	index  int
	toCell func(parquet.Value) cell
	// A list is null below the definition level listLevel, and empty at it. For all else it is -1.
	listLevel int
}

// parquetReader reads one file's rows.
type parquetReader struct {
	file    *parquetfile.Reader
	columns []parquetColumn
	row     *row
}

func (im *importer) parquetFormat(f *file, unzipped io.Reader) *format {
	rows := func(yield func(*row, error) bool) {
		source, release, err := im.seekable(f, unzipped)
		if err != nil {
			yield(nil, err)
			return
		}
		defer release()
		im.size = 0 // Parquet is not read from its start to its end, so bytes say nothing of the progress.
		p := &parquetReader{row: &row{columns: im.columns}}
		err = p.start(source)
		for number := 1; err == nil; number++ {
			err = p.next(number)
			if err == nil && !yield(p.row, nil) {
				return
			}
		}
		if !errors.Is(err, io.EOF) {
			yield(nil, err)
		}
	}
	return &format{name: "Parquet", unit: "row", rows: rows}
}

// seekable copies Parquet that comes through a pipe or gzipped, since it has to be read from its end.
func (im *importer) seekable(f *file, unzipped io.Reader) (_ *os.File, release func(), err error) {
	var magic [4]byte
	if _, err := f.source.ReadAt(magic[:], 0); err == nil && string(magic[:]) == "PAR1" {
		return f.source, func() {}, nil
	}
	copied, err := createWorkFile(filepath.Dir(im.skipped.beside))
	if err != nil {
		return nil, nil, err
	}
	if _, err := io.Copy(copied, unzipped); err != nil {
		removeWorkFile(copied)
		return nil, nil, err
	}
	return copied, func() { removeWorkFile(copied) }, nil
}

func (p *parquetReader) start(source *os.File) (err error) {
	defer parquetfile.Recover(&err)
	info, err := source.Stat()
	if err != nil {
		return err
	}
	p.file, err = parquetfile.NewReader(source, info.Size())
	if err != nil {
		return err
	}
	var names []string
	for _, path := range p.file.Schema.Columns() {
		name, column, err := describeLeaf(p.file.Schema, path)
		if err != nil {
			return err
		}
		names = append(names, name)
		p.columns = append(p.columns, column)
	}
	for i, index := range p.row.columns.header(names) {
		p.columns[i].index = index
	}
	return p.row.columns.err
}

// describeLeaf takes plain values, and lists of them.
func describeLeaf(root *parquet.Schema, path []string) (name string, c parquetColumn, err error) {
	c.listLevel = -1
	var node parquet.Node = root
	level, named := 0, len(path)
	for i, step := range path {
		fields := node.Fields()
		isPlainList := c.listLevel < 0 || len(fields) == 1 && i == named+1
		node = fields[slices.IndexFunc(fields, func(f parquet.Field) bool { return f.Name() == step })]
		if !isPlainList || node.Repeated() && c.listLevel >= 0 {
			return "", c, fmt.Errorf("its column %s is a map, or a list of lists or structs: %s", path[0], reshape)
		}
		if node.Repeated() {
			c.listLevel, named = level, max(i, 1)
		}
		if node.Optional() {
			level++
		}
	}
	c.toCell = cellConverter(node.Type())
	return strings.Join(path[:named], "."), c, nil
}

func (p *parquetReader) next(number int) (err error) {
	defer parquetfile.Recover(&err)
	leaves, err := p.file.Next()
	if err != nil {
		return err
	}
	p.row.start(number, "")
	leaves.Range(func(leaf int, values []parquet.Value) bool {
		c := &p.columns[leaf]
		p.row.put(c.index, c.cellOf(values))
		return true
	})
	return nil
}

// cellOf gives a list as a JSON array, so that it equals the same list in JSON lines.
func (c *parquetColumn) cellOf(values []parquet.Value) cell {
	first := values[0]
	switch {
	case c.listLevel < 0 && !first.IsNull():
		return c.toCell(first)
	case c.listLevel < 0 || first.DefinitionLevel() < c.listLevel:
		return cell{hint: null}
	case first.DefinitionLevel() == c.listLevel:
		return cell{"[]", nested}
	}
	list := []byte{'['}
	for _, value := range values {
		item := cell{"null", null}
		if !value.IsNull() {
			item = c.toCell(value)
		}
		if item.hint == quoted || item.hint == opaque || isNotFinite(strings.TrimPrefix(item.text, "-")) {
			list = wire.AppendString(list, item.text)
		} else {
			list = append(list, item.text...)
		}
		list = append(list, ',')
	}
	list[len(list)-1] = ']'
	return cell{string(list), nested}
}
