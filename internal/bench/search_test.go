package bench

import (
	"testing"

	"github.com/tracekit/tracekit/internal/bench/result"
)

// runAt returns what a broker with some capacity would give. Far past its capacity, only the rate shows it.
func runAt(rate, capacity int64) *result.Result {
	latencies := result.NewRecorder()
	if rate <= capacity || rate > 2*capacity {
		latencies.Add(9000, 1)
	} else {
		latencies.Add(11_000, 1)
	}
	return &result.Result{
		Valid:   true,
		Figures: result.Figures{MessagesPerSecond: float64(min(rate, capacity))},
		Raw: &result.Raw{
			Readers: []*result.Reader{{}},
			Samples: []*result.Samples{{FromDue: latencies.Histogram()}},
		},
	}
}

func TestFindMax(t *testing.T) {
	bound := must(result.ParseBound("p50:10ms"))
	for _, capacity := range []int64{0, 1, 7, 999, 1000, 123_456, 2e9} {
		steps := 0
		s := must(findMax(bound, 1000, func(rate int64) (*result.Result, error) {
			steps++
			return runAt(rate, capacity), nil
		}))
		enclosed := s.Failed > capacity && float64(s.Failed) <= max(1.1*float64(s.Held), float64(s.Held+1))
		beyondSearch := s.Failed == 0 && capacity >= 1e9
		if steps > 12 || s.Held > capacity || !enclosed && !beyondSearch {
			t.Errorf("capacity %d: %+v after %d steps", capacity, s, steps)
		}
	}
}
