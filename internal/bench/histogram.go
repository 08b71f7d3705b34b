package bench

import (
	"errors"
	"time"

	"github.com/HdrHistogram/hdrhistogram-go"
)

const (
	// longest is the highest latency that is told apart from others, in microseconds.
	longest = int64(time.Hour / time.Microsecond)
	// Significant digits: of a whole run, and of one slice of its timeline.
	fineDigits, coarseDigits = 3, 1
	maxHistogramBytes        = 256 << 10
)

// recorder counts microseconds.
type recorder struct{ *hdrhistogram.Histogram }

func newRecorder(digits int) recorder { return recorder{hdrhistogram.New(1, longest, digits)} }

// add counts a negative latency as zero.
func (r recorder) add(micros, count int64) {
	_ = r.RecordValues(min(max(micros, 0), longest), count) // it is within the range
}

func (r recorder) save() Histogram {
	if r.TotalCount() == 0 {
		return ""
	}
	text, _ := r.Encode(hdrhistogram.V2CompressedEncodingCookieBase) // it fails only for another cookie
	return Histogram(text)
}

// Histogram is microseconds in HdrHistogram's compressed base64 form, which its other libraries read too.
type Histogram string

var errHistogram = errors.New("a histogram is damaged")

// UnmarshalText checks the histogram, so that no later use can fail.
func (h *Histogram) UnmarshalText(text []byte) (err error) {
	defer func() {
		if recover() != nil {
			err = errHistogram
		}
	}()
	if *h = Histogram(text); len(text) == 0 {
		return nil
	}
	if len(text) > maxHistogramBytes {
		return errHistogram
	}
	if decoded, err := hdrhistogram.Decode(text); err != nil || decoded.HighestTrackableValue() != longest {
		return errHistogram
	}
	return nil
}

func sum(digits int, histograms ...Histogram) recorder {
	total := newRecorder(digits)
	for _, h := range histograms {
		if decoded, err := hdrhistogram.Decode([]byte(h)); h != "" && err == nil {
			total.Merge(decoded)
		}
	}
	return total
}

// Latency is a distribution, in microseconds.
type Latency struct {
	P25  int64 `json:"p25"`
	P50  int64 `json:"p50"`
	P75  int64 `json:"p75"`
	P99  int64 `json:"p99"`
	P999 int64 `json:"p99_9"`
	Max  int64 `json:"max"`
}

// latencyOf returns nil where there is no sample.
func latencyOf(histograms []Histogram) *Latency {
	h := sum(fineDigits, histograms...)
	if h.TotalCount() == 0 {
		return nil
	}
	at := h.ValueAtPercentile
	return &Latency{at(25), at(50), at(75), at(99), at(99.9), h.Max()}
}
