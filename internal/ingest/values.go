package ingest

import (
	"cmp"
	"context"
	"errors"
	"os"
	"path/filepath"
	"strings"
)

// Value is a cell of a file that is read for its own sake, and not into a dataset.
type Value struct {
	Text string
	// Null is also set for an empty cell of delimited text.
	Null bool
	// Quoted says that the file has it as text, whatever it looks like.
	Quoted bool
}

// ReadValues passes each row of a file to a function, and then returns the names of the columns. A row may stop short
// of the last. Delimited text has its header where all the known columns are. An error of take's gets the row's place.
func ReadValues(ctx context.Context, path string, known []string, take func(row []Value) error) ([]string, error) {
	im := &importer{
		options: Options{Time: known}.withDefaults(),
		columns: newColumns(),
		skipped: &skippedRows{beside: filepath.Join(os.TempDir(), "values")},
		fixes:   map[string][]string{},
	}
	f, err := openFile(ctx, path, &im.read)
	if err != nil {
		return nil, err
	}
	defer f.close()
	format, err := im.recognise(f)
	if err != nil {
		return nil, cannotRead(f, err)
	}
	if format == nil {
		return nil, ctx.Err()
	}
	for r, err := range format.rows {
		if err := cmp.Or(ctx.Err(), err, im.columns.err); err != nil {
			return nil, cannotRead(f, err)
		}
		err := r.fault
		if err == nil {
			err = take(rowValues(r))
		}
		if errors.Is(err, errEncoding) {
			err = errors.New("it is not UTF-8: save it so")
		}
		if err != nil {
			return nil, rowError{f.name, format.unit, r.place, err}
		}
	}
	return im.columns.names(), nil
}

func rowValues(r *row) []Value {
	values := make([]Value, len(r.cells))
	for i, c := range r.cells {
		if c.hint == untyped && formOf(c) != word { // Spaces around a number are no part of it.
			c.text = strings.TrimSpace(c.text)
		}
		values[i] = Value{
			Text:   c.text,
			Null:   !c.hasValue() || c.hint == untyped && c.text == "",
			Quoted: c.hint == quoted || c.hint == opaque,
		}
	}
	return values
}
