package bench

import (
	"errors"
	"math"
	"strconv"
	"strings"
	"time"
)

const (
	searchStep      = 4
	searchPrecision = 1.1
	highestRate     = 1e9
)

// Bound is a latency from the due time that a share of the messages must keep to.
type Bound struct {
	Percentile float64 `json:"percentile"`
	Micros     int64   `json:"latency_us"`
}

// ParseBound reads "p99.9:2s", or "100ms" for the 99th percentile.
func ParseBound(text string) (Bound, error) {
	share, limit, found := strings.Cut(strings.ToLower(text), ":")
	if !found {
		share, limit = "p99", share
	}
	percentile, err := strconv.ParseFloat(strings.TrimPrefix(share, "p"), 64)
	latency, _ := time.ParseDuration(limit)
	if err != nil || !(percentile > 0 && percentile <= 100) || latency < time.Microsecond {
		return Bound{}, errors.New("write a latency with its unit, such as 100ms, or with a percentile, such as p99.9:2s")
	}
	return Bound{percentile, latency.Microseconds()}, nil
}

func (b Bound) String() string {
	return "p" + strconv.FormatFloat(b.Percentile, 'f', -1, 64) + ":" + (time.Duration(b.Micros) * time.Microsecond).String()
}

// HeldBy reports whether a run reached a rate, kept to the bound, and lost nothing that it did not mean to.
// Under a generous bound, a short run could otherwise pass on a backlog.
func (b Bound) HeldBy(r *Result, rate int64) bool {
	at, samples := Percentiles(r)
	readers := int64(len(r.Evidence.Readers))
	return r.Valid && samples > 0 && r.MessagesPerSecond >= 0.95*float64(rate*readers) && r.Lost <= r.Injected.Dropped*readers && at(b.Percentile) <= b.Micros
}

// Search is the outcome of FindMax.
type Search struct {
	Bound Bound `json:"bound"`
	// Held is the highest rate that kept to the bound, and Failed the lowest that did not. Either may be zero.
	Held   int64 `json:"max_rate"`
	Failed int64 `json:"failed_rate"`
	// OwnLimit says that the run at Failed was invalid, so the broker may take more.
	OwnLimit bool `json:"limited_by_tracekit"`
}

// FindMax steps by factors of four until the outcome changes, and then halves the gap until it is within a tenth.
// Beside an error, it returns what it knows so far.
func FindMax(bound Bound, rate int64, try func(rate int64) (*Result, error)) (*Search, error) {
	s := &Search{Bound: bound}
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
