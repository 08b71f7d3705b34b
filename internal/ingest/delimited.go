package ingest

import (
	"errors"
	"fmt"
	"slices"

	"github.com/tracekit/tracekit/internal/base/delimited"
	"github.com/tracekit/tracekit/internal/base/textfile"
)

var separatorNames = map[byte]string{',': "commas", ';': "semicolons", '\t': "tabs", '|': "bars", ' ': "spaces"}

func delimitedName(separator byte) string { return "text with " + separatorNames[separator] }

func (im *importer) delimitedFormat(text *textfile.Reader) (*format, error) {
	reader, err := im.openDelimited(text)
	if errors.Is(err, delimited.ErrNoHeader) {
		return nil, errors.New("no header can be read in it: check its quotes, or name its columns with --columns")
	}
	if err != nil {
		return nil, err
	}
	indexes := im.columns.header(reader.Header)
	if im.columns.err != nil {
		return nil, im.columns.err
	}
	rows := func(yield func(*row, error) bool) {
		r := &row{columns: im.columns}
		for l := range splitAhead(reader) {
			if l.err != nil && !errors.Is(l.err, delimited.ErrBadRow) {
				yield(nil, fmt.Errorf("line %d: %w", l.number, l.err))
				return
			}
			r.start(l.number, l.raw)
			r.fault = l.err
			for i, index := range indexes {
				c := cell{hint: null}
				if i < len(l.cells) {
					c = cell{l.cells[i], untyped}
				}
				r.put(index, c)
			}
			if !yield(r, nil) {
				return
			}
		}
	}
	return &format{name: delimitedName(reader.Separator), unit: "line", rows: rows}, nil
}

// openDelimited knows the header by the time's columns. Without them it guesses, so that the error can list some.
func (im *importer) openDelimited(text *textfile.Reader) (*delimited.Reader, error) {
	o := &im.options
	if o.Columns != nil {
		return delimited.Named(text, o.Columns), nil
	}
	hasTime := func(names []string, _ int) bool {
		return len(o.Time) > 0 && !slices.ContainsFunc(o.Time, func(wanted string) bool {
			return !slices.ContainsFunc(names, func(name string) bool { return keyOf(name) == keyOf(wanted) })
		})
	}
	reader, err := delimited.Find(text, hasTime)
	if errors.Is(err, delimited.ErrNoHeader) {
		return delimited.Guess(text)
	}
	return reader, err
}
