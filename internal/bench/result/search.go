package result

import (
	"errors"
	"strconv"
	"strings"
	"time"
)

// Search is the outcome of a search for the highest rate that keeps to a bound.
type Search struct {
	Bound Bound `json:"bound"`
	// Held is the highest rate that kept to the bound, and Failed is the lowest that did not. Either may be zero.
	Held   int64 `json:"max_rate"`
	Failed int64 `json:"failed_rate"`
	// OwnLimit says that the run at Failed was invalid, so the broker may take more.
	OwnLimit bool `json:"limited_by_tracekit"`
}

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
	latency, _ := time.ParseDuration(limit) // A mistake gives zero, which is refused below.
	inRange := percentile > 0 && percentile <= 100
	if err != nil || !inRange || latency < time.Microsecond {
		return Bound{}, errors.New("write a latency with its unit, such as 100ms, " +
			"or with a percentile, such as p99.9:2s")
	}
	return Bound{percentile, latency.Microseconds()}, nil
}

func (b Bound) String() string {
	latency := time.Duration(b.Micros) * time.Microsecond
	return "p" + strconv.FormatFloat(b.Percentile, 'f', -1, 64) + ":" + latency.String()
}

// HeldBy reports whether a run reached a rate, kept to the bound, and lost nothing that it did not mean to.
// The rate is checked because, under a generous bound, a short run could otherwise pass while its backlog grows.
func (b Bound) HeldBy(r *Result, rate int64) bool {
	at, samples := Percentiles(r)
	readers := int64(len(r.Raw.Readers))
	reached := r.MessagesPerSecond >= 0.95*float64(rate*readers)
	complete := r.LostBeyondDrops() == 0
	return r.Valid && samples > 0 && reached && complete && at(b.Percentile) <= b.Micros
}
