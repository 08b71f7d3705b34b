package replay

import (
	"context"
	"fmt"
	"time"

	"github.com/tracekit/tracekit/internal/base/words"
)

// Spread, Delay and Late keep messages in memory until they are due.
const (
	// maxHeldBytes is the most that the estimate at the start may come to.
	maxHeldBytes = 2_000_000_000
	// heldMessageBytes is about what the process grows by for each one. It was measured with --multiply 100 to 10000.
	heldMessageBytes = 350
)

// checkHeld refuses a replay that would hold too much back. A live one has no rows yet to go by.
func (j *job) checkHeld(ctx context.Context) error {
	if j.live || j.heldBytes(j.unfilteredRate()) <= maxHeldBytes {
		return nil
	}
	rate, err := j.busiestRate(ctx)
	if err != nil {
		return err
	}
	if held := j.heldBytes(rate); held > maxHeldBytes {
		return heldError("would take about", int64(held), maxHeldBytes)
	}
	return nil
}

func heldError(verb string, held, limit int64) error {
	return fmt.Errorf("the messages that --late, --spread and --delay hold back %s %s of memory, and the limit is %s: "+
		"lower --late's share or bound, or --multiply", verb, words.Bytes(held), words.Bytes(limit))
}

// heldBytes estimates the most memory that is held, given the rows in a simulated second.
func (j *job) heldBytes(rate float64) float64 {
	o := &j.options
	if j.longestHold() == 0 {
		return 0
	}
	rate *= float64(o.Multiply)
	// Messages are released a whole period at a time.
	var late time.Duration
	if o.Late > 0 {
		late = o.LateBy
	}
	onTime := j.longestHold() - late + j.period
	reach := j.reachSeconds(rate) + onTime.Seconds()
	return rate * (onTime.Seconds() + o.Late*min(late.Seconds(), reach)) * heldMessageBytes
}

// reachSeconds returns the most simulated time that the replay covers, given the messages in a simulated second.
func (j *job) reachSeconds(rate float64) float64 {
	o := &j.options
	reach := j.length().Seconds()
	// Late messages may count towards a number only much later, so they are left out.
	counted := max(rate*(1-o.Drop)*(1-o.Late), 1e-9)
	if o.Messages != 0 {
		reach = min(reach, float64(o.Messages)/counted)
	}
	switch {
	case o.Duration == 0 || o.Rate.IsMax():
	case o.Rate.kind == perSecond:
		reach = min(reach, o.Duration.Seconds()*o.Rate.value/counted)
	case o.MaxGap == 0:
		reach = min(reach, o.Duration.Seconds()/o.Rate.lasting().offset(time.Second, 0).Seconds())
	}
	return reach
}

// unfilteredRate returns the rows a second of the busiest parts. It spares most replays a reading of the dataset.
func (j *job) unfilteredRate() (rate float64) {
	for _, topic := range j.topics {
		busiest := 0.0
		for _, part := range j.manifest.Tables[topic.Table].Parts {
			length := part.Last.Sub(part.First) + j.period
			busiest = max(busiest, float64(part.Rows)/length.Seconds())
		}
		rate += busiest
	}
	return rate
}

// busiestRate returns the rows a second that the filters leave, in the busiest five minutes.
func (j *job) busiestRate(ctx context.Context) (float64, error) {
	window := min(max(5*time.Minute, j.period), j.lap)
	rows := map[time.Duration]int{}
	busiest := 0
	for topic := range j.topics {
		for b := range j.originals(ctx, topic) {
			if b.err != nil {
				return 0, b.err
			}
			for _, millis := range b.rows.Times() {
				start := (j.sinceBegin(millis) - time.Millisecond).Truncate(window)
				rows[start]++
				busiest = max(busiest, rows[start])
			}
		}
	}
	return float64(busiest) / window.Seconds(), nil
}
