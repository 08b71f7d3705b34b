package datasets

import (
	"fmt"
	"time"

	"github.com/tracekit/tracekit/internal/base/simtime"
	"github.com/tracekit/tracekit/internal/table"
	"github.com/tracekit/tracekit/schema"
)

// rowChecker holds one table's rows, taken in order, against the rules of the format.
// The writer and Verify both use it, so that what can be written also verifies.
type rowChecker struct {
	descriptor   *schema.Descriptor
	date, period int64 // These are in milliseconds.
	order        table.Order
	id           int
	// lanes has each listed sensor's Lanes. It is nil where sensors are not listed.
	lanes map[string]int
	lists []int // These are the columns that hold lists.
	// The row before is lastRow of last.
	last    *table.Batch
	lastRow int
}

func newRowChecker(m *schema.Manifest, d *schema.Descriptor) *rowChecker {
	c := &rowChecker{
		descriptor: d,
		date:       m.Date.UnixMilli(),
		period:     m.Sensors.PeriodMS,
		order:      d.Indexes(d.Order),
		id:         d.ID(),
	}
	if d.Table.IsMoreTruth() {
		c.period = 1 // An event need not fall on a frame.
	}
	if !d.ListsSensors() || d.Table.IsTruth() {
		return c
	}
	c.lanes = map[string]int{}
	for _, sensor := range d.Sensors {
		c.lanes[sensor.ID] = sensor.Lanes
	}
	for i, column := range d.Columns {
		if column.List {
			c.lists = append(c.lists, i)
		}
	}
	return c
}

// add checks the next rows. After an error the checker is as it was before.
func (c *rowChecker) add(b *table.Batch) error {
	last, lastRow := c.last, c.lastRow
	for row := range b.Times() {
		if fault := c.fault(last, lastRow, b, row); fault != "" {
			return fmt.Errorf("%s %s", c.name(b, row), fault)
		}
		last, lastRow = b, row
	}
	c.last, c.lastRow = last, lastRow
	return nil
}

func (c *rowChecker) name(b *table.Batch, row int) string {
	at := utc(b.Times()[row])
	if c.descriptor.Real {
		return "a row at " + at.Format(time.RFC3339Nano)
	}
	return fmt.Sprintf("the row of %q at %s", b.Column(c.id).Text(row), simtime.Format(at.Sub(utc(c.date))))
}

// fault says what is wrong with a row, given the one before it, or returns "".
func (c *rowChecker) fault(last *table.Batch, lastRow int, b *table.Batch, row int) string {
	if last != nil {
		order := c.order.Compare(last, lastRow, b, row)
		if order > 0 || order == 0 && !c.descriptor.Repeats && !c.descriptor.Real {
			return "is out of order, or there twice"
		}
	}
	times := b.Times()
	if (row == 0 || times[row] != times[row-1]) && (times[row]-c.date)%c.period != 0 {
		return "is not on a multiple of the period"
	}
	if c.lanes == nil {
		return ""
	}
	lanes, listed := c.lanes[b.Column(c.id).Text(row)]
	if !listed {
		return "is of a sensor that the manifest does not list"
	}
	for _, column := range c.lists {
		from, to := b.Column(column).Items(row)
		if lanes != 0 && to-from != lanes && !b.Column(column).IsNull(row) {
			return "has another number of counts than its set has lanes"
		}
	}
	return ""
}
