package result

import (
	"maps"
	"slices"
)

const (
	// A slice is from a tenth of a second to a year long, in microseconds.
	finestSlice = 100_000
	widestSlice = 365 * 24 * 3600 * 1_000_000
	maxSlices   = 256
)

// Timeline is a run in slices of equal length. They start at multiples of that length, so that timelines merge.
type Timeline struct {
	SliceMicros int64   `json:"slice_us"`
	Slices      []Slice `json:"slices"`
}

// Slice has the messages that arrived in it, and the latency of those that were due in it.
type Slice struct {
	Start   int64     `json:"start_us"`
	Arrived int64     `json:"arrived"`
	FromDue Histogram `json:"from_due,omitempty"`
}

// Percentile returns a latency that is within about 6% of the exact one. ok is false where nothing was due.
func (s Slice) Percentile(p float64) (micros int64, ok bool) {
	return sum(coarseDigits, s.FromDue).hdr.ValueAtPercentile(p), s.FromDue != ""
}

// TimelineBuilder makes its slices longer as the run goes on, so that their number is bounded.
type TimelineBuilder struct {
	width  int64
	slices map[int64]*openSlice
}

type openSlice struct {
	arrived int64
	fromDue Recorder
}

// NewTimelineBuilder returns a builder with no slices.
func NewTimelineBuilder() *TimelineBuilder {
	return &TimelineBuilder{width: finestSlice, slices: map[int64]*openSlice{}}
}

// Add records some messages that were due together and arrived together. The times are in microseconds.
func (t *TimelineBuilder) Add(due, arrived, messages int64) {
	t.at(due).fromDue.Add(arrived-due, messages)
	t.at(arrived).arrived += messages
}

// at returns the slice that a time falls in, which is valid until the next call.
func (t *TimelineBuilder) at(micros int64) *openSlice {
	for {
		start := micros - micros%t.width
		if s := t.slices[start]; s != nil {
			return s
		}
		if len(t.slices) < maxSlices {
			t.slices[start] = &openSlice{fromDue: newRecorder(coarseDigits)}
		} else {
			t.widen()
		}
	}
}

// widen doubles the length of the slices.
func (t *TimelineBuilder) widen() {
	narrow := t.slices
	t.width *= 2
	t.slices = map[int64]*openSlice{}
	for start, s := range narrow {
		t.at(start).add(s.arrived, s.fromDue)
	}
}

func (s *openSlice) add(arrived int64, fromDue Recorder) {
	s.arrived += arrived
	s.fromDue.hdr.Merge(fromDue.hdr)
}

func (t *TimelineBuilder) merge(other Timeline) {
	for t.width < min(other.SliceMicros, widestSlice) {
		t.widen()
	}
	for _, s := range other.Slices {
		t.at(s.Start).add(s.Arrived, sum(coarseDigits, s.FromDue))
	}
}

// Timeline returns what has been recorded, in the form that is stored.
func (t *TimelineBuilder) Timeline() Timeline {
	timeline := Timeline{SliceMicros: t.width}
	for _, start := range slices.Sorted(maps.Keys(t.slices)) {
		s := t.slices[start]
		timeline.Slices = append(timeline.Slices, Slice{start, s.arrived, s.fromDue.Histogram()})
	}
	return timeline
}
