package frame

import (
	"iter"
	"time"

	"github.com/tracekit/tracekit/internal/column"
	"github.com/tracekit/tracekit/schema"
)

// Cutter cuts one table's stored batches at the frames.
type Cutter struct {
	next func() (*schema.Batch, error, bool)
	// Stop ends the reading.
	Stop func()
	rest *column.Batch
}

// NewCutter starts on a table's batches.
func NewCutter(table schema.Table, batches iter.Seq2[*schema.Batch, error]) *Cutter {
	c := &Cutter{rest: column.New(int(table), 0)}
	c.next, c.Stop = iter.Pull2(batches)
	return c
}

// Take returns the rows in (after, through], and passes over those before.
func (c *Cutter) Take(after, through time.Time) (*column.Batch, error) {
	taken := c.rest.Slice(0, 0)
	for {
		from, to := c.rest.Between(after.UnixMilli(), through.UnixMilli())
		taken = column.Concat(taken, c.rest.Slice(from, to))
		if c.rest = c.rest.Slice(to, c.rest.Len()); c.rest.Len() > 0 {
			return taken, nil
		}
		batch, err, more := c.next()
		if !more || err != nil {
			return taken, err
		}
		c.rest = (*column.Batch)(batch)
	}
}
