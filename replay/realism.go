package replay

import (
	"time"

	"github.com/tracekit/tracekit/internal/base/draw"
	"github.com/tracekit/tracekit/internal/table"
)

// fault is what has been done to a message, or why it is no plain row.
type fault uint8

const (
	dropped     fault = 1 << iota
	duplicated        // A duplicate follows it.
	duplicate         // It is the second copy.
	late              // It is held back, by up to LateBy.
	placeholder       // It takes a late message's number where that message would have been, and is never sent.
	heartbeat         // It only tells the time.
	closing           // It is one of the last heartbeats.
)

// longestHold is the most by which a message can be due after its row's time.
func (j *job) longestHold() time.Duration {
	if j.options.Late > 0 {
		return j.longestDelayOnTime() + j.options.LateBy
	}
	return j.longestDelayOnTime()
}

// longestDelayOnTime is the same for a message that is not late.
func (j *job) longestDelayOnTime() time.Duration {
	var hold time.Duration
	if j.options.Spread {
		hold += j.longestSpread
	}
	if j.options.Delay {
		hold += j.longestDelay
	}
	return hold
}

// realism delays entries and gives them faults. Every draw is keyed by the row itself,
// so neither filters nor shards nor a resume change what happens to a message.
type realism struct {
	options *Options
	key     draw.Key
	// seen counts the equal rows of real data at one instant, which is in Unix milliseconds.
	seen    map[draw.Key]int64
	instant int64
	row     []byte
}

// newRealism returns nil where there is nothing to do.
func newRealism(j *job) *realism {
	o := &j.options
	if j.longestHold() == 0 && o.Drop == 0 && o.Duplicate == 0 {
		return nil
	}
	return &realism{options: o, key: draw.New(o.Seed, "replay")}
}

// apply returns when the entry would be due if it were not late. It must get the entries in the order of their times.
func (r *realism) apply(e *entry) (onTime time.Duration) {
	o, t := r.options, e.block.table
	rows, row := e.block.rows, int(e.row)

	sensor := r.key.Int(int64(t.descriptor.Table)).Text(e.block.sensorID(row))
	if o.Spread {
		e.due += shareOf(t.spread, sensor.Uniform(-1))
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
	if t.descriptor.Real && o.Drop+o.Duplicate+o.Late > 0 {
		message = r.realKey(report, rows.Batch, row)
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

// realKey tells the rows of one report apart by their values, and equal rows by how many came before.
// A filter keeps all of those or none, and a resumed replay reads whole instants, so the count is always the same.
func (r *realism) realKey(report draw.Key, rows *table.Batch, row int) draw.Key {
	if now := rows.Times()[row]; r.seen == nil || now != r.instant {
		r.instant = now
		r.forgetRows()
	}
	r.row = rows.AppendRow(r.row[:0], row)
	key := report.Text(string(r.row))
	earlier := r.seen[key]
	r.seen[key]++
	return key.Int(earlier)
}

// forgetRows drops a large map, since clearing one takes as long at every later instant.
func (r *realism) forgetRows() {
	const small = 64
	if r.seen == nil || len(r.seen) > small {
		r.seen = map[draw.Key]int64{}
	}
	clear(r.seen)
}

func shareOf(d time.Duration, share float64) time.Duration { return time.Duration(float64(d) * share) }
