package bench

import (
	"maps"
	"slices"
)

const (
	finestSlice = 100_000 // microseconds
	maxSlices   = 256
)

// Timeline is a run in slices of equal length. They lie on multiples of it, so that timelines merge.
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

// Percentile is within about 6% of the exact one. It is false where nothing was due.
func (s Slice) Percentile(p float64) (micros int64, ok bool) {
	return sum(coarseDigits, s.FromDue).ValueAtPercentile(p), s.FromDue != ""
}

type openSlice struct {
	arrived int64
	fromDue recorder
}

// timeline makes its slices longer as the run goes on, so that their number is bounded.
type timeline struct {
	width  int64
	slices map[int64]*openSlice
}

func newTimeline() *timeline { return &timeline{finestSlice, map[int64]*openSlice{}} }

// at returns the slice of a time, which is valid until the next call.
func (t *timeline) at(micros int64) *openSlice {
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

func (t *timeline) widen() {
	narrow := t.slices
	t.width, t.slices = 2*t.width, map[int64]*openSlice{}
	for start, s := range narrow {
		wide := t.at(start)
		wide.arrived += s.arrived
		wide.fromDue.Merge(s.fromDue.Histogram)
	}
}

func (t *timeline) merge(other Timeline) {
	for t.width < min(other.SliceMicros, longest*24*365) {
		t.widen()
	}
	for _, s := range other.Slices {
		ours := t.at(s.Start)
		ours.arrived += s.Arrived
		ours.fromDue.Merge(sum(coarseDigits, s.FromDue).Histogram)
	}
}

func (t *timeline) save() Timeline {
	saved := Timeline{SliceMicros: t.width}
	for _, start := range slices.Sorted(maps.Keys(t.slices)) {
		saved.Slices = append(saved.Slices, Slice{start, t.slices[start].arrived, t.slices[start].fromDue.save()})
	}
	return saved
}
