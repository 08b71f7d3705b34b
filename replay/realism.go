package replay

import (
	"time"

	"github.com/tracekit/tracekit/internal/base/draw"
)

// fault is what has been done to a message.
type fault uint8

const (
	dropped     fault = 1 << iota
	duplicated        // A duplicate follows it.
	duplicate         // It is the second copy.
	late              // It is held back, by up to LateBy.
	placeholder       // It takes a late message's number where that message would have been, and is never sent.
)

// longestHold is the most by which a message can be due after its row's time.
func (j *job) longestHold() time.Duration {
	var hold time.Duration
	if j.options.Spread {
		hold += j.manifest.Spacing()
	}
	if j.options.Delay {
		hold += j.longestDelay
	}
	if j.options.Late > 0 {
		hold += j.options.LateBy
	}
	return hold
}

// realism delays entries and gives them faults. Every draw is keyed by the row itself,
// so neither filters nor shards nor a resume change what happens to a message.
type realism struct {
	options *Options
	spacing time.Duration
	key     draw.Key
	row     []byte
}

// newRealism returns nil where there is nothing to do.
func newRealism(j *job) *realism {
	o := &j.options
	if j.longestHold() == 0 && o.Drop == 0 && o.Duplicate == 0 {
		return nil
	}
	return &realism{options: o, spacing: j.manifest.Spacing(), key: draw.New(o.Seed, "replay")}
}

// apply returns when the entry would be due if it were not late.
func (r *realism) apply(e *entry) (onTime time.Duration) {
	o, t := r.options, e.block.table
	rows, row := e.block.rows, int(e.row)

	sensor := r.key.Int(int64(t.descriptor.Table)).Text(e.block.sensorID(row))
	if o.Spread {
		e.due += shareOf(r.spacing, sensor.Uniform(-1))
	}
	e.measured = e.due
	// The rows of one report share their delay, and so keep their order.
	report := sensor.Int(rows.Times()[row])
	if o.Delay {
		e.due += t.minDelay + shareOf(t.maxDelay-t.minDelay, report.Uniform(-1))
	}
	onTime = e.due

	message := report
	for _, column := range t.restOfOrder {
		message = message.Text(rows.Column(column).Text(row))
	}
	if t.descriptor.Real {
		// Only their values tell the rows of one sensor and instant apart.
		r.row = rows.AppendRow(r.row[:0], row)
		message = message.Text(string(r.row))
	}
	if message.Uniform(0) < o.Drop {
		e.faults = dropped
		return onTime
	}
	if message.Uniform(1) < o.Duplicate {
		e.faults |= duplicated
	}
	if message.Uniform(2) < o.Late {
		e.faults |= late
		e.due += shareOf(o.LateBy, 1-message.Uniform(3))
	}
	return onTime
}

func shareOf(d time.Duration, share float64) time.Duration { return time.Duration(float64(d) * share) }
