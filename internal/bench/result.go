// Package bench measures what a broker does with a replay: how fast messages
// come through, how long they take, and whether each arrives once and in order.
//
// A stamper numbers and times the messages as they leave, and a tally counts
// them as they arrive. Run has both in one process; Replay and Measure are its halves.
package bench

import (
	"fmt"
	"slices"
	"time"

	"github.com/tracekit/tracekit/internal/transport"
)

// Result is one run.
type Result struct {
	// Name is that of its case in a plan.
	Name    string    `json:"name,omitempty"`
	Started time.Time `json:"started"`
	Figures
	// Valid is false where the figures are not the broker's, and Invalid then says why.
	Valid   bool     `json:"valid"`
	Invalid []string `json:"invalid,omitempty"`
	// Injected counts the faults that were asked for, and Ignored the messages that are not this run's.
	Injected Faults `json:"injected,omitzero"`
	Ignored  int64  `json:"ignored"`
	// Approximate says that Lost and Duplicated may both be too low, since there were too many gaps to list.
	Approximate bool `json:"approximate,omitempty"`
	// ThrottledSeconds is the longest that the brokers' quotas held back any one publisher.
	ThrottledSeconds float64 `json:"throttled_seconds,omitempty"`
	// Lateness is how long after their due times messages left.
	Lateness *Latency       `json:"lateness_us,omitempty"`
	Topics   []TopicFigures `json:"topics"`
	Clocks   []Clock        `json:"clocks,omitempty"`

	Setup
	Broker   transport.Description  `json:"broker"`
	Via      *transport.Description `json:"via,omitempty"`
	Machines []Machine              `json:"machines"`
	Evidence *Evidence              `json:"evidence,omitempty"`
}

// Setup is what it takes to repeat a run.
type Setup struct {
	Dataset  string   `json:"dataset,omitempty"`
	Digest   string   `json:"digest,omitempty"`
	Settings Settings `json:"settings,omitempty"`
}

// Settings are flags by name, with their values as typed. Those of a repeated flag are on lines of their own.
type Settings map[string]string

// Caveats returns what a reader of the figures has to know, in sentences.
func (r *Result) Caveats() (caveats []string) {
	if r.ThrottledSeconds > 0 {
		throttled := time.Duration(r.ThrottledSeconds * float64(time.Second)).Round(time.Millisecond)
		caveats = append(caveats, fmt.Sprintf("Throttled by the brokers' quotas for %s, so the figures may be the quota's.", throttled))
	}
	if r.Approximate {
		caveats = append(caveats, "There were too many gaps to list, so a repeat may have been taken for a missing message: "+
			"lost and duplicated may both be too low.")
	}
	return caveats
}

// conclude works out the figures from the evidence.
func (r *Result) conclude() {
	e := r.Evidence
	r.Figures, r.Topics, r.Injected = e.figures(func(string) bool { return true }), nil, Faults{}
	for _, s := range e.Samples {
		if f := e.figures(func(topic string) bool { return topic == s.Topic }); f.Expected > 0 {
			r.Topics = append(r.Topics, TopicFigures{s.Topic, f})
		}
	}
	r.Approximate, r.ThrottledSeconds = e.approximate(), 0
	var lateness []Histogram
	for _, s := range e.Senders {
		lateness = append(lateness, s.Lateness)
		r.Injected = Faults{r.Injected.Dropped + s.Injected.Dropped, r.Injected.Duplicated + s.Injected.Duplicated, r.Injected.Late + s.Injected.Late}
		r.ThrottledSeconds = max(r.ThrottledSeconds, float64(s.Throttled)/1e6)
		r.invalidate(s.Invalid...)
	}
	if r.Lateness = latencyOf(lateness); r.Measured == 0 && r.Received > 0 {
		r.invalidate("every message fell within the warm-up: shorten --warmup, or send for longer")
	}
	r.Valid = len(r.Invalid) == 0
}

func (r *Result) invalidate(reasons ...string) {
	for _, reason := range reasons {
		if !slices.Contains(r.Invalid, reason) {
			r.Invalid, r.Valid = append(r.Invalid, reason), false
		}
	}
}

// Vanished returns how many deliveries are missing although the broker acknowledged the message.
func (r *Result) Vanished() int64 {
	excused := r.Injected.Dropped
	for _, sender := range r.Evidence.Senders {
		for _, sent := range sender.Topics {
			excused += sent.Handed - sent.Acknowledged
		}
	}
	return max(0, r.Lost-excused*int64(len(r.Evidence.Readers)))
}
