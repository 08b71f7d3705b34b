package result

import (
	"errors"
	"time"

	"github.com/HdrHistogram/hdrhistogram-go"
)

const (
	// longest is the highest latency that is told apart from others, in microseconds.
	longest = int64(time.Hour / time.Microsecond)
	// A whole run's latencies are kept to fineDigits significant digits, and one slice of its timeline to coarseDigits.
	fineDigits        = 3
	coarseDigits      = 1
	maxHistogramBytes = 256 << 10
)

// Recorder collects latencies in microseconds.
type Recorder struct{ hdr *hdrhistogram.Histogram }

// NewRecorder returns a recorder with the precision for a whole run.
func NewRecorder() Recorder { return newRecorder(fineDigits) }

func newRecorder(digits int) Recorder { return Recorder{hdrhistogram.New(1, longest, digits)} }

// Add records a latency count times. A negative latency counts as zero.
func (r Recorder) Add(micros, count int64) {
	_ = r.hdr.RecordValues(min(max(micros, 0), longest), count) // It fails only outside this range.
}

// Count returns how many latencies have been recorded.
func (r Recorder) Count() int64 { return r.hdr.TotalCount() }

// Histogram returns what has been recorded, in the form that is stored.
func (r Recorder) Histogram() Histogram {
	if r.Count() == 0 {
		return ""
	}
	text, _ := r.hdr.Encode(hdrhistogram.V2CompressedEncodingCookieBase) // It fails only for another cookie.
	return Histogram(text)
}

// Histogram is microseconds in HdrHistogram's compressed base64 form, which its other libraries read too.
type Histogram string

var errHistogram = errors.New("a histogram is damaged")

// UnmarshalText checks the histogram, so that no later use can fail.
func (h *Histogram) UnmarshalText(text []byte) (err error) {
	defer func() { // The library panics on some damaged input.
		if recover() != nil {
			err = errHistogram
		}
	}()
	*h = Histogram(text)
	if len(text) == 0 {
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

func sum(digits int, histograms ...Histogram) Recorder {
	total := newRecorder(digits)
	for _, h := range histograms {
		if decoded, err := hdrhistogram.Decode([]byte(h)); h != "" && err == nil {
			total.hdr.Merge(decoded)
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

// Values returns the percentiles in rising order, and then the maximum.
func (l *Latency) Values() []int64 { return []int64{l.P25, l.P50, l.P75, l.P99, l.P999, l.Max} }

// latencyOf returns the distribution over all the histograms, or nil where there is no sample.
func latencyOf(histograms []Histogram) *Latency {
	h := sum(fineDigits, histograms...).hdr
	if h.TotalCount() == 0 {
		return nil
	}
	at := h.ValueAtPercentile
	return &Latency{at(25), at(50), at(75), at(99), at(99.9), h.Max()}
}
