package bench

import (
	"cmp"
	"math"
	"time"

	"github.com/tracekit/tracekit/internal/bench/plan"
	"github.com/tracekit/tracekit/internal/filter"
	"github.com/tracekit/tracekit/replay"
	"github.com/tracekit/tracekit/schema"
)

// warmup says which of a run's first messages go unmeasured.
type warmup struct {
	// The warm-up ends after this length of time or this many messages, whichever comes first.
	length   time.Duration
	messages float64
	// unlimited says that the rate is max. All messages are then due at once, and form no bursts.
	unlimited bool
	automatic bool
	manifest  *schema.Manifest
	options   replay.Options

	firstDue, lastDue time.Time
	seen              float64
	over              bool
}

func newWarmup(length time.Duration, m *schema.Manifest, o replay.Options) *warmup {
	w := &warmup{length: length, messages: math.Inf(1), unlimited: o.Rate.IsMax(), manifest: m, options: o}
	w.over = length == 0
	w.automatic = length == plan.AutomaticWarmup
	if w.automatic {
		w.length = min(2*time.Second, cmp.Or(o.Duration, time.Hour)/10)
	}
	return w
}

// setPlan limits an automatic warm-up to a tenth of the messages, once it is known which tables are sent.
func (w *warmup) setPlan(plan replay.Plan) {
	if w.automatic {
		w.messages = estimateMessages(w.manifest, w.options, plan) / float64(max(w.options.Shards, 1)) / 10
	}
}

// estimateMessages returns about how many messages a replay sends. It is too high where single sensors are picked.
func estimateMessages(m *schema.Manifest, o replay.Options, plan replay.Plan) float64 {
	rows := 0.0
	for _, topic := range plan.Topics {
		rows += float64(m.Tables[topic.Table].Rows)
	}
	// The replay has already refused a span that is empty.
	span, _ := filter.SpanOf(m, filter.Limits{Begin: o.Begin, End: o.End, BeginAt: o.BeginAt, EndAt: o.EndAt})
	copies := max(o.Multiply, 1) * max(o.Laps, 1)
	rows *= float64(span.End-span.Begin) / float64(m.End.Sub(m.Begin)) * float64(copies)
	rows *= float64(m.Spacing()) / float64(max(o.Every, m.Spacing()))
	if o.Laps == replay.Forever || rows == 0 {
		rows = math.Inf(1)
	}
	if o.Messages > 0 {
		rows = min(rows, float64(o.Messages))
	}
	return rows
}

// take looks at the next messages, which are due together. It returns how many of them it has judged, and whether
// those are warm-up. The warm-up never ends within a burst.
func (w *warmup) take(due time.Time, messages int) (taken int, isWarmup bool) {
	if w.firstDue.IsZero() {
		w.firstDue, w.lastDue = due, due
	}
	newBurst := w.unlimited || due.After(w.lastDue)
	if !w.over && newBurst {
		w.over = due.Sub(w.firstDue) >= w.length || w.seen >= w.messages
	}
	if w.unlimited && !w.over {
		messages = int(min(float64(messages), math.Ceil(w.messages-w.seen)))
	}
	w.lastDue = due
	w.seen += float64(messages)
	return messages, !w.over
}
