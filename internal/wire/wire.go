// Package wire turns rows into message values. docs/messages.md fixes the bytes.
package wire

import (
	"slices"

	"github.com/tracekit/tracekit/internal/column"
)

// Rows is a batch made ready for encoding.
type Rows struct {
	*column.Batch
	// plain says that no word needs escaping in JSON, which spares a look at each for every message.
	plain bool
}

// Prepare looks a batch over once.
func Prepare(b *column.Batch) Rows {
	for i := range b.Layout().Columns {
		if slices.ContainsFunc(b.Column(i).Words, needsEscape) {
			return Rows{b, false}
		}
	}
	return Rows{b, true}
}

// Encoder encodes the rows of one table. It is for one goroutine at a time.
type Encoder interface {
	// Append appends the value of a row, showing the given time in Unix milliseconds.
	Append(dst []byte, rows Rows, row int, millis int64) []byte
}
