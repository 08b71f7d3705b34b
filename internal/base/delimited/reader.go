// Package delimited reads CSV and its relatives as programs and people save them:
// with any usual separator, with titles above the header, and with empty rows.
package delimited

import (
	"bufio"
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/tracekit/tracekit/internal/base/textfile"
	"github.com/tracekit/tracekit/internal/base/words"
)

// ErrBadRow is the cause of an error about one row, after which reading can go on.
var ErrBadRow = errors.New("bad row")

// Reader reads the rows below a header.
type Reader struct {
	// Header has the names of the columns, without any unnamed ones at the end.
	Header    []string
	Separator byte

	text *textfile.Reader
	// padded says that a space follows each separator, and so is no part of a value.
	padded bool
	// named says that the header is the caller's, and not the file's.
	named bool
	// unread has lines, each with its end, that were read in search of a closing quote and are to be read again.
	unread string
	// lines have been read so far, and the last row began on line.
	lines, line int
	raw         string
	cells       []string
	// The parser reads quoted through buffer.
	quoted strings.Reader
	buffer *bufio.Reader
	parser *csv.Reader
}

func newReader(text *textfile.Reader, separator byte) *Reader {
	r := &Reader{text: text, Separator: separator}
	r.buffer = bufio.NewReader(&r.quoted)
	r.parser = csv.NewReader(r.buffer)
	r.parser.Comma = rune(separator)
	r.parser.FieldsPerRecord = -1
	r.parser.ReuseRecord = true
	return r
}

// Line returns the line, from 1, on which the last row began.
func (r *Reader) Line() int { return r.line }

// Raw returns the last row as the file has it, without its line end.
func (r *Reader) Raw() string { return r.raw }

// Read returns the next row, or io.EOF. It passes over empty rows, and over the header where files were joined.
// The slice is valid until the next call. Beside an error about their number, it returns the cells that there are.
func (r *Reader) Read() ([]string, error) {
	for {
		cells, err := r.readRow()
		if err != nil {
			return nil, err
		}
		filled := trimEnd(cells)
		if len(filled) == 0 || slices.Equal(filled, r.Header) {
			continue
		}
		if len(cells) < len(r.Header) || len(filled) > len(r.Header) {
			return cells, r.wrongWidth(len(cells))
		}
		return cells[:len(r.Header)], nil
	}
}

func (r *Reader) wrongWidth(fields int) error {
	if r.named {
		return badRow{fmt.Errorf("it has %s, for %s", words.Count(fields, "field"), words.Count(len(r.Header), "name"))}
	}
	return badRow{fmt.Errorf("it has %s, and the header %d", words.Count(fields, "field"), len(r.Header))}
}

type badRow struct{ error }

func (badRow) Is(target error) bool { return target == ErrBadRow }

func (r *Reader) readRow() ([]string, error) {
	r.line = r.lines + 1
	line, err := r.readLine()
	if err != nil {
		return nil, err
	}
	r.raw = line
	if !strings.Contains(line, `"`) {
		return r.split(line), nil
	}
	cells, err := r.parse(line, false)
	switch {
	case errors.Is(err, csv.ErrQuote) && strings.Count(line, `"`)%2 == 1:
		return r.readOn(line)
	case err != nil:
		return r.parse(line, true) // Many programs escape nothing, SUMO among them.
	}
	return cells, nil
}

func (r *Reader) readLine() (line string, err error) {
	if r.unread != "" {
		line, r.unread, _ = strings.Cut(r.unread, "\n")
	} else {
		r.text.NextItem()
		line, err = r.text.Line()
	}
	if err == nil {
		r.lines++
	}
	return line, err
}

// readOn reads a row whose first line ends within quotes. If they are never closed properly, that line alone is
// the bad row, so that one stray quote does not take the rows below it along.
func (r *Reader) readOn(first string) ([]string, error) {
	var more strings.Builder
	for open := true; open && more.Len() < textfile.MaxItemBytes; {
		line, err := r.readLine()
		if errors.Is(err, io.EOF) {
			break
		}
		if err != nil {
			return nil, err
		}
		more.WriteString(line)
		more.WriteByte('\n')
		open = strings.Count(line, `"`)%2 == 0
	}
	row := first + "\n" + strings.TrimSuffix(more.String(), "\n")
	cells, err := r.parse(row, false)
	if err != nil {
		r.unread = more.String() + r.unread
		r.lines = r.line
		return nil, badRow{errors.New("it opens a quote that is not closed properly")}
	}
	r.raw = row
	return cells, nil
}

// split is for a row without quotes, on which the parser would take three times as long.
func (r *Reader) split(line string) []string {
	r.cells = r.cells[:0]
	start := 0
	for i := range len(line) {
		if line[i] == r.Separator {
			r.cells = append(r.cells, line[start:i])
			start = i + 1
		}
	}
	r.cells = append(r.cells, line[start:])
	for i := 0; r.padded && i < len(r.cells); i++ {
		r.cells[i] = strings.TrimSpace(r.cells[i])
	}
	return r.cells
}

func (r *Reader) parse(row string, lazy bool) ([]string, error) {
	r.quoted.Reset(row)
	r.buffer.Reset(&r.quoted) // After an error it may still hold lines of the row before.
	r.parser.LazyQuotes = lazy
	r.parser.TrimLeadingSpace = r.padded
	return r.parser.Read()
}

func isFilled(cell string) bool { return strings.TrimSpace(cell) != "" }

// trimEnd drops the empty cells at the end of a row.
func trimEnd(cells []string) []string {
	for len(cells) > 0 && !isFilled(cells[len(cells)-1]) {
		cells = cells[:len(cells)-1]
	}
	return cells
}
