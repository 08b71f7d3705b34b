package fcd

import (
	"bytes"
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/tracekit/tracekit/internal/base/textfile"
)

// linesBeforeHeader leaves room for a title, or for Excel's "sep=;".
const linesBeforeHeader = 20

type csvReader struct {
	text       *textfile.Reader
	csv        *csv.Reader
	converter  converter
	header     []string
	columns    [fieldCount]int
	headerLine int
	line       int
}

// newCSVReader looks for the header, which also shows the separator.
func newCSVReader(text *textfile.Reader) (*csvReader, error) {
	problem := errors.New("it is not SUMO's FCD output in XML, Parquet, or CSV with a header line " +
		"(which --output.column-header none leaves out)")
	if start, _ := text.Peek(4096); bytes.ContainsRune(start, '\r') && !bytes.ContainsRune(start, '\n') {
		return nil, errors.New("its lines end in a carriage return alone: save it as ordinary CSV")
	}
	for number := 1; number <= linesBeforeHeader; number++ {
		line, readErr := text.ReadString('\n')
		if readErr != nil && !errors.Is(readErr, io.EOF) {
			return nil, readErr
		}
		for _, separator := range ";,\t| " {
			header, _ := newCSV(strings.NewReader(line), separator).Read()
			columns, err := columnsOf(header)
			if err == nil {
				for !filled(header[len(header)-1]) {
					header = header[:len(header)-1]
				}
				return &csvReader{
					text: text, csv: newCSV(text.Reader, separator),
					converter: converter{decimalComma: separator != ',', laneColumn: columns[fieldLane] >= 0},
					header:    header, columns: columns, headerLine: number,
				}, nil
			}
			if len(header) > 2 && (columns[fieldID] >= 0 || columns[fieldTime] >= 0) {
				problem = fmt.Errorf("in its header, on line %d, %w: tracekit needs time, id, x, y and speed",
					number, err)
			}
		}
	}
	return nil, problem
}

func newCSV(r io.Reader, separator rune) *csv.Reader {
	reader := csv.NewReader(r)
	reader.Comma, reader.FieldsPerRecord, reader.ReuseRecord = separator, -1, true
	reader.LazyQuotes = true // SUMO escapes nothing
	reader.TrimLeadingSpace = separator == ',' || separator == ';'
	return reader
}

func filled(cell string) bool { return strings.TrimSpace(cell) != "" }

func (c *csvReader) where() int { return c.headerLine + c.line }

func (c *csvReader) next() (record, error) {
	for {
		c.text.NextItem()
		cells, err := c.csv.Read()
		if err != nil {
			return record{}, err
		}
		c.line, _ = c.csv.FieldPos(0)
		if !slices.ContainsFunc(cells, filled) || slices.Equal(cells, c.header) {
			continue
		}
		var f fields
		for field, column := range c.columns {
			if column >= 0 && column < len(cells) {
				f[field] = strings.TrimSpace(cells[column])
			}
		}
		// A line that has only a time may be short. Any other short line has been cut.
		width := len(c.header)
		tooShort := len(cells) < width && slices.ContainsFunc(cells[1:], filled)
		tooLong := len(cells) > width && slices.ContainsFunc(cells[width:], filled)
		if tooShort || tooLong {
			return record{}, fmt.Errorf("it has %d fields, and the header %d", len(cells), len(c.header))
		}
		return c.converter.convert(&f, c.where())
	}
}
