package result

import (
	"fmt"
	"math"

	"github.com/tracekit/tracekit/internal/base/words"
)

// Overlaps reports whether two ranges meet, so that the difference between their medians may be noise.
func (s Spread) Overlaps(other Spread) bool { return s.Min <= other.Max && other.Min <= s.Max }

// ChangeFrom says in words how the median differs from another. It also reports whether there is a difference to tell.
func (s Spread) ChangeFrom(from Spread) (text string, differs bool) {
	ratio := s.Median / from.Median
	switch {
	case from.Median <= 0 || s.Median <= 0:
		return "–", false
	case ratio >= 2:
		return times(ratio) + " higher", true
	case ratio <= 0.5:
		return times(1/ratio) + " lower", true
	case ratio > 1.005:
		return fmt.Sprintf("%.0f%% higher", 100*(ratio-1)), true
	case ratio < 0.995:
		return fmt.Sprintf("%.0f%% lower", 100*(1-ratio)), true
	}
	return "the same", false
}

func times(ratio float64) string {
	if ratio >= 10 {
		return words.Number(int64(math.Round(ratio))) + "×"
	}
	return fmt.Sprintf("%.1f×", ratio)
}
