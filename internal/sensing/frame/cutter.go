package frame

import (
	"iter"
	"time"

	"github.com/tracekit/tracekit/internal/table"
	"github.com/tracekit/tracekit/schema"
)

// Cutter cuts one table's stored batches at the frames.
type Cutter struct {
	next func() (*schema.Batch, error, bool)
	// Stop ends the reading.
	Stop func()
	rest *table.Batch
}

// NewCutter starts on a table's batches.
func NewCutter(d *schema.Descriptor, batches iter.Seq2[*schema.Batch, error]) *Cutter {
	c := &Cutter{rest: (*table.Batch)(schema.NewBuilder(d).Batch())}
	c.next, c.Stop = iter.Pull2(batches)
	return c
}

// Take returns the rows in (after, through], and passes over those before.
func (c *Cutter) Take(after, through time.Time) (*table.Batch, error) {
	taken := c.rest.Slice(0, 0)
	for {
		from, to := c.rest.Between(after.UnixMilli(), through.UnixMilli())
		taken = table.Concat(taken, c.rest.Slice(from, to))
		c.rest = c.rest.Slice(to, c.rest.Len())
		if c.rest.Len() > 0 {
			return taken, nil
		}
		batch, err, more := c.next()
		if !more || err != nil {
			return taken, err
		}
		c.rest = (*table.Batch)(batch)
	}
}

// Peek returns the time of the next row, or false if there is none.
func (c *Cutter) Peek() (next time.Time, found bool, err error) {
	for c.rest.Len() == 0 {
		batch, err, more := c.next()
		if !more || err != nil {
			return time.Time{}, false, err
		}
		c.rest = (*table.Batch)(batch)
	}
	return time.UnixMilli(c.rest.Times()[0]), true, nil
}
