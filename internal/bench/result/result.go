// Package result holds what a measurement finds: the raw data of a run, the figures that follow from it, and the
// files that store both. It also merges the parts of one run and compares several runs.
package result

import (
	"fmt"
	"reflect"
	"slices"
	"time"

	"github.com/tracekit/tracekit/internal/bench/plan"
	"github.com/tracekit/tracekit/internal/broker"
)

// Result is one run.
type Result struct {
	// Name is the name of the run's case in a plan.
	Name    string    `json:"name,omitempty"`
	Started time.Time `json:"started"`
	// File is what ReadSeries has put before the name, if anything.
	File string `json:"-"`
	// Figures, Answers and Setup are embedded because their keys lie at the top level of the file.
	Figures
	// Answers is nil unless a job's output was judged.
	*Answers
	// Valid is false where the figures are not the broker's, and Invalid then says why.
	Valid   bool     `json:"valid"`
	Invalid []string `json:"invalid,omitempty"`
	// Injected counts the faults that were asked for, and Ignored counts the messages that are not this run's.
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
	Broker   broker.Description  `json:"broker"`
	Via      *broker.Description `json:"via,omitempty"`
	Machines []Machine           `json:"machines"`
	Raw      *Raw                `json:"evidence,omitempty"`
}

// Setup is what it takes to repeat a run.
type Setup struct {
	Dataset  string      `json:"dataset,omitempty"`
	Digest   string      `json:"digest,omitempty"`
	Settings plan.Values `json:"settings,omitempty"`
}

// Machine is the hardware and software of a sender or reader.
type Machine struct {
	CPU         string `json:"cpu"`
	Cores       int    `json:"cores"`
	MemoryBytes int64  `json:"memory_bytes"`
	System      string `json:"system"`
	// Versions has the versions of tracekit, Go and the brokers' clients.
	Versions map[string]string `json:"versions"`
}

// Clock says how far a sender's clock was ahead of a reader's. The true offset lies within the uncertainty of it.
type Clock struct {
	Shard int32 `json:"shard"`
	// With no round trip the offset is unknown, and was taken as zero.
	RoundTrips  int   `json:"round_trips"`
	Offset      int64 `json:"offset_us"`
	Uncertainty int64 `json:"uncertainty_us"`
}

// Compute works out the figures from the raw data.
func (r *Result) Compute() {
	r.Figures = r.Raw.figures(func(string) bool { return true })
	r.Topics = nil
	for _, s := range r.Raw.Samples {
		figures := r.Raw.figures(func(topic string) bool { return topic == s.Topic })
		if figures.Expected > 0 {
			r.Topics = append(r.Topics, TopicFigures{s.Topic, figures})
		}
	}
	r.Approximate = r.Raw.approximate()
	r.Injected = Faults{}
	r.ThrottledSeconds = 0
	var lateness []Histogram
	for _, s := range r.Raw.Senders {
		lateness = append(lateness, s.Lateness)
		r.Injected.Dropped += s.Injected.Dropped
		r.Injected.Duplicated += s.Injected.Duplicated
		r.Injected.Late += s.Injected.Late
		r.ThrottledSeconds = max(r.ThrottledSeconds, float64(s.Throttled)/1e6)
		r.Invalidate(s.Invalid...)
	}
	r.Lateness = latencyOf(lateness)
	if r.Answers != nil {
		r.countAnswers()
	} else if r.Measured == 0 && r.Received > 0 {
		r.Invalidate("every message fell within the warm-up: shorten --warmup, or send for longer")
	}
	r.Valid = len(r.Invalid) == 0
}

// Invalidate notes why the figures are not the broker's. It keeps each reason once.
func (r *Result) Invalidate(reasons ...string) {
	for _, reason := range reasons {
		if !slices.Contains(r.Invalid, reason) {
			r.Invalid = append(r.Invalid, reason)
			r.Valid = false
		}
	}
}

// AddMachines lists the machines that are not listed yet.
func (r *Result) AddMachines(machines ...Machine) {
	for _, m := range machines {
		if !slices.ContainsFunc(r.Machines, func(known Machine) bool { return reflect.DeepEqual(known, m) }) {
			r.Machines = append(r.Machines, m)
		}
	}
}

// Caveats returns what a reader of the figures has to know, in sentences.
func (r *Result) Caveats() []string {
	var caveats []string
	if r.ThrottledSeconds > 0 {
		throttled := time.Duration(r.ThrottledSeconds * float64(time.Second)).Round(time.Millisecond)
		caveats = append(caveats,
			fmt.Sprintf("Throttled by the brokers' quotas for %s, so the figures may be the quota's.", throttled))
	}
	if r.Answers != nil && !r.AllRight() {
		caveats = append(caveats, "The job's answers are "+r.Counts()+".")
	}
	if r.Approximate {
		caveats = append(caveats, "There were too many gaps to list, so a repeat may have been taken "+
			"for a missing message: lost and duplicated may both be too low.")
	}
	return caveats
}

// LostBeyondDrops returns how many deliveries are missing, other than those that were dropped on purpose.
func (r *Result) LostBeyondDrops() int64 {
	return max(0, r.Lost-r.Injected.Dropped*int64(len(r.Raw.Readers)))
}

// LostAfterAck returns how many deliveries are missing although the broker acknowledged the message.
func (r *Result) LostAfterAck() int64 {
	neverAcknowledged := r.Injected.Dropped
	for _, sender := range r.Raw.Senders {
		for _, sent := range sender.Topics {
			neverAcknowledged += sent.Handed - sent.Acknowledged
		}
	}
	return max(0, r.Lost-neverAcknowledged*int64(len(r.Raw.Readers)))
}
