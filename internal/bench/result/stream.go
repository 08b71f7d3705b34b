package result

import "slices"

const (
	// maxSpans bounds a stream's memory, at 16 bytes a span. Each gap makes a span.
	maxSpans = 1 << 16
	// maxNumber is beyond any number that a stamp can hold.
	maxNumber = 1e16
)

// Stream has the numbers that arrived from one of a sender's partitions.
type Stream struct {
	Shard     int32 `json:"shard"`
	Topic     int32 `json:"topic"` // an index into Sender.Topics
	Partition int32 `json:"partition"`
	// Numbers has the numbers from Earlier.End on.
	Numbers ranges `json:"numbers"`
	// Earlier stands for the oldest numbers, in a stream with too many gaps to list.
	Earlier Subtotal `json:"earlier,omitzero"`
}

// Subtotal says how many numbers arrived from First to just before End, but not which.
type Subtotal struct {
	First int64 `json:"first"`
	End   int64 `json:"end"`
	Count int64 `json:"count"`
	// Approximate says that Count may include repeats.
	Approximate bool `json:"approximate,omitempty"`
}

// Add notes a number and reports whether it is new. One that comes too late to tell is taken to fill a gap.
func (s *Stream) Add(n int64) bool {
	if n < s.Earlier.End {
		repeats := s.Earlier.add(Subtotal{First: n, End: n + 1, Count: 1})
		return repeats == 0
	}
	isNew := s.Numbers.add(n)
	if len(s.Numbers) > maxSpans {
		s.forgetBefore(s.Numbers[maxSpans/2][0])
	}
	return isNew
}

// merge takes in another reader's numbers, and returns how many both had.
func (s *Stream) merge(other *Stream) (repeats int64) {
	end := max(s.Earlier.End, other.Earlier.End)
	s.forgetBefore(end)
	other.forgetBefore(end)
	both := s.Numbers.count() + other.Numbers.count()
	s.Numbers = s.Numbers.union(other.Numbers)
	return both - s.Numbers.count() + s.Earlier.add(other.Earlier)
}

// forgetBefore moves the numbers before end into the subtotal.
func (s *Stream) forgetBefore(end int64) {
	whole := 0
	for i, span := range s.Numbers {
		if span[0] >= end {
			break
		}
		cut := min(span[1], end)
		s.Earlier.add(Subtotal{First: span[0], End: cut, Count: cut - span[0]})
		s.Numbers[i][0] = cut
		if cut == span[1] {
			whole++
		}
	}
	s.Numbers = slices.Delete(s.Numbers, 0, whole)
}

// add returns how many of the other's numbers must be repeats, since there is no gap left for them.
func (t *Subtotal) add(other Subtotal) (repeats int64) {
	if other.Count == 0 {
		return 0
	}
	if t.Count == 0 {
		*t = other
		return 0
	}
	overlap := other.First < t.End && t.First < other.End
	t.Approximate = t.Approximate || other.Approximate || overlap
	t.First, t.End = min(t.First, other.First), max(t.End, other.End)
	both := t.Count + other.Count
	t.Count = min(both, t.End-t.First)
	return both - t.Count
}

func (s *Stream) count() int64 { return s.Earlier.Count + s.Numbers.count() }

// extent returns the first number, and the one after the last.
func (s *Stream) extent() (first, end int64) {
	first, end = s.Numbers.extent()
	if s.Earlier.Count > 0 {
		return s.Earlier.First, max(end, s.Earlier.End)
	}
	return first, end
}

// valid reports whether a stream from a file has its numbers in order.
func (s *Stream) valid() bool {
	if s == nil {
		return false
	}
	t := s.Earlier
	if t.First < 0 || t.End < t.First || t.Count < 0 || t.Count > t.End-t.First {
		return false
	}
	end := t.End
	for _, span := range s.Numbers {
		if span[0] < end || span[1] <= span[0] {
			return false
		}
		end = span[1]
	}
	return end <= maxNumber
}
