package delimited

import (
	"bytes"
	"errors"
	"io"
	"slices"
	"strings"

	"github.com/tracekit/tracekit/internal/base/textfile"
)

// ErrNoHeader means that no row at the top of a file is what the caller looks for.
var ErrNoHeader = errors.New("no header")

const (
	// topRows leaves room for titles and comments, or for Excel's "sep=;".
	topRows = 50
	// separators has first those that are least likely to be part of a value.
	separators = "\t;|, "
)

// candidate is one way to read one of the first rows.
type candidate struct {
	separator byte
	cells     []string
	line      int
	padded    bool
}

// candidates reads the top of a text with one separator, and leaves it unread.
func candidates(text *textfile.Reader, separator byte) []candidate {
	top, err := textfile.New(bytes.NewReader(text.Start()))
	if err != nil {
		return nil
	}
	var found []candidate
	r := newReader(top, separator)
	for range topRows {
		r.padded = false
		cells, err := r.readRow()
		if errors.Is(err, ErrBadRow) {
			continue
		}
		if err != nil {
			break
		}
		if isPadded(trimEnd(cells), separator) {
			r.padded = true
			cells, _ = r.parse(r.raw, true)
		}
		if slices.ContainsFunc(cells, isFilled) {
			found = append(found, candidate{separator, slices.Clone(cells), r.line, r.padded})
		}
	}
	return found
}

func isPadded(cells []string, separator byte) bool {
	if len(cells) < 2 || separator == '\t' || separator == ' ' {
		return false
	}
	return !slices.ContainsFunc(cells[1:], func(cell string) bool { return !strings.HasPrefix(cell, " ") })
}

// Find takes for the header the widest of the first rows that a function accepts, which also shows the separator.
func Find(text *textfile.Reader, accepts func(names []string, line int) bool) (*Reader, error) {
	var best candidate
	for _, separator := range []byte(separators) {
		if separator == ' ' && best.cells != nil {
			break // The words of a title are no columns.
		}
		for _, c := range candidates(text, separator) {
			c.cells = trimEnd(c.cells)
			if len(c.cells) > len(best.cells) && accepts(c.cells, c.line) {
				best = c
			}
		}
	}
	return readFrom(text, best)
}

// Guess takes the separator that gives most rows the same width, and for the header the first row that fills it.
func Guess(text *textfile.Reader) (*Reader, error) {
	var best candidate
	bestRows := 0
	for _, separator := range []byte(separators) {
		if separator == ' ' && bestRows > 0 {
			break
		}
		rows := candidates(text, separator)
		width, count := usualWidth(rows)
		if count > bestRows || best.cells == nil && len(rows) > 0 {
			first := slices.IndexFunc(rows, func(c candidate) bool { return len(trimEnd(c.cells)) >= width })
			best, bestRows = rows[first], count
		}
	}
	return readFrom(text, best)
}

// usualWidth returns the width above one that most rows have, and how many do.
func usualWidth(rows []candidate) (usual, count int) {
	counts := map[int]int{}
	for _, row := range rows {
		width := len(trimEnd(row.cells))
		counts[width]++
		if width > 1 && counts[width] > count {
			usual, count = width, counts[width]
		}
	}
	return usual, count
}

// readFrom reads up to and including the header.
func readFrom(text *textfile.Reader, header candidate) (*Reader, error) {
	if header.cells == nil {
		// A fault in reading may be why there is none.
		if _, err := text.Peek(text.Size()); err != nil && !errors.Is(err, io.EOF) {
			return nil, err
		}
		return nil, ErrNoHeader
	}
	r := newReader(text, header.separator)
	for r.lines < header.line-1 {
		if _, err := r.readLine(); err != nil {
			return nil, err
		}
	}
	r.padded = header.padded
	cells, err := r.readRow()
	r.Header = slices.Clone(trimEnd(cells))
	return r, err
}

// Named reads a file that has no header, with the separator that gives most rows a cell for each name.
func Named(text *textfile.Reader, names []string) *Reader {
	best := candidate{separator: ','}
	bestScore := 0
	for _, separator := range []byte(separators) {
		score := 0
		var first candidate
		for _, c := range candidates(text, separator) {
			switch {
			case len(c.cells) >= len(names) && len(trimEnd(c.cells)) <= len(names):
				score += topRows
			case len(c.cells) > 1:
				score++ // If no separator fits, the error should still count the right fields.
			default:
				continue
			}
			if first.cells == nil {
				first = c
			}
		}
		if score > bestScore {
			best, bestScore = first, score
		}
	}
	r := newReader(text, best.separator)
	r.Header = names
	r.named = true
	r.padded = best.padded
	return r
}
