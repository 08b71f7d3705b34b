package fcd

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/tracekit/tracekit/internal/base/delimited"
	"github.com/tracekit/tracekit/internal/base/textfile"
)

type csvReader struct {
	rows      *delimited.Reader
	converter converter
	columns   [fieldCount]int
}

func newCSVReader(text *textfile.Reader) (*csvReader, error) {
	problem := errors.New("it is not SUMO's FCD output in XML, Parquet, or CSV with a header line " +
		"(which --output.column-header none leaves out)")
	rows, err := delimited.Find(text, func(names []string, line int) bool {
		columns, err := columnsOf(names)
		if err != nil && len(names) > 2 && (columns[fieldID] >= 0 || columns[fieldTime] >= 0) {
			problem = fmt.Errorf("in its header, on line %d, %w: tracekit needs time, id, x, y and speed", line, err)
		}
		return err == nil
	})
	if errors.Is(err, delimited.ErrNoHeader) {
		return nil, problem
	}
	if err != nil {
		return nil, err
	}
	c := &csvReader{rows: rows}
	c.columns, err = columnsOf(rows.Header)
	c.converter = converter{decimalComma: rows.Separator != ',', laneColumn: c.columns[fieldLane] >= 0}
	return c, err
}

func (c *csvReader) where() int { return c.rows.Line() }

func (c *csvReader) next() (record, error) {
	cells, err := c.rows.Read()
	// A line that has only a time may be short. Any other short line has been cut.
	filled := func(cell string) bool { return strings.TrimSpace(cell) != "" }
	if err != nil && (len(cells) == 0 || slices.ContainsFunc(cells[1:], filled)) {
		return record{}, err
	}
	var f fields
	for field, column := range c.columns {
		if column >= 0 && column < len(cells) {
			f[field] = strings.TrimSpace(cells[column])
		}
	}
	return c.converter.convert(&f, c.where())
}
