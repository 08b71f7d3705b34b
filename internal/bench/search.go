package bench

import (
	"math"
	"strconv"

	"github.com/tracekit/tracekit/internal/bench/result"
)

const (
	searchStep      = 4
	searchPrecision = 1.1
	highestRate     = 1e9
)

// FindMax steps by factors of four until the outcome changes, and then halves the gap until it is within a tenth.
// Beside an error, it returns what it knows so far.
func FindMax(bound result.Bound, rate int64, try func(rate int64) (*result.Result, error)) (*result.Search, error) {
	s := &result.Search{Bound: bound}
	for rate >= 1 && rate <= highestRate && rate != s.Held && rate != s.Failed {
		r, err := try(rate)
		switch {
		case err != nil:
			return s, err
		case bound.HeldBy(r, rate):
			s.Held = rate
		default:
			s.Failed, s.OwnLimit = rate, !r.Valid
		}
		switch {
		case s.Failed == 0:
			rate *= searchStep
		case s.Held == 0:
			rate = max(rate/searchStep, 1)
		case float64(s.Failed) > searchPrecision*float64(s.Held):
			rate = roughly(math.Sqrt(float64(s.Held) * float64(s.Failed)))
		}
	}
	return s, nil
}

// roughly rounds to three digits.
func roughly(x float64) int64 {
	rounded, _ := strconv.ParseFloat(strconv.FormatFloat(x, 'g', 3, 64), 64)
	return int64(math.Round(rounded))
}
