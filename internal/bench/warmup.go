package bench

import (
	"cmp"
	"math"
	"strconv"
	"strings"
	"time"

	"github.com/tracekit/tracekit/replay"
	"github.com/tracekit/tracekit/schema"
)

// AutomaticWarmup lasts two seconds, or a tenth of the run if that is less.
const AutomaticWarmup time.Duration = -1

// warmup says which of a run's first messages go unmeasured.
type warmup struct {
	length    time.Duration
	messages  float64 // that end it sooner
	unlimited bool    // messages that are due together are no burst
	estimate  func(replay.Plan) float64

	first, last time.Time // due times
	seen        float64
	over        bool
}

func newWarmup(length time.Duration, m *schema.Manifest, o replay.Options, unlimited bool) *warmup {
	w := &warmup{unlimited: unlimited, length: length, over: length == 0, estimate: func(replay.Plan) float64 { return math.Inf(1) }}
	if length != AutomaticWarmup {
		return w
	}
	w.length = min(2*time.Second, cmp.Or(o.Duration, time.Hour)/10)
	w.estimate = func(plan replay.Plan) float64 { return estimateMessages(m, o, plan) / float64(max(o.Shards, 1)) }
	return w
}

func (w *warmup) plan(plan replay.Plan) { w.messages = w.estimate(plan) / 10 }

// estimateMessages is too high where single sensors are picked.
func estimateMessages(m *schema.Manifest, o replay.Options, plan replay.Plan) float64 {
	rows := 0.0
	for _, topic := range plan.Topics {
		rows += float64(m.Tables[topic.Table].Rows)
	}
	begin, end := m.Begin.Sub(m.Date), m.End.Sub(m.Date)
	rows *= float64(min(cmp.Or(o.End, end), end)-max(o.Begin, begin)) / float64(end-begin) * float64(max(o.Multiply, 1)*max(o.Laps, 1))
	rows *= float64(m.Period()) / float64(max(o.Every, m.Period()))
	if o.Laps == replay.Forever || rows == 0 {
		rows = math.Inf(1)
	}
	if o.Messages > 0 {
		rows = min(rows, float64(o.Messages))
	}
	return rows
}

// take looks at the next messages, which are due together, and says of the first
// so many whether they are warm-up. It never ends amid a burst.
func (w *warmup) take(due time.Time, messages int) (taken int, covered bool) {
	if w.first.IsZero() {
		w.first, w.last = due, due
	}
	w.over = w.over || (w.unlimited || due.After(w.last)) && (due.Sub(w.first) >= w.length || w.seen >= w.messages)
	if w.unlimited && !w.over {
		messages = int(min(float64(messages), math.Ceil(w.messages-w.seen)))
	}
	w.last, w.seen = due, w.seen+float64(messages)
	return messages, !w.over
}

// splitRate returns a rate's number and its unit: "x", "/s" or "max".
func splitRate(r replay.Rate) (float64, string) {
	text := r.String()
	unit := strings.TrimLeft(text, "0123456789.")
	value, _ := strconv.ParseFloat(strings.TrimSuffix(text, unit), 64)
	return value, unit
}
