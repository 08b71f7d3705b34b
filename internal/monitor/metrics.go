package monitor

import (
	"slices"
	"time"

	"github.com/prometheus/client_golang/prometheus"
)

// latenessBounds are the upper bounds of the histogram's buckets, in seconds.
var latenessBounds = [...]float64{0.0005, 0.001, 0.0025, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 10, 60, 600}

// histogram is guarded by the monitor's lock. Prometheus's own would cost several atomic operations a message.
type histogram struct {
	// counts has a last item for what is beyond all bounds.
	counts      [len(latenessBounds) + 1]uint64
	sum, latest float64
}

func (h *histogram) add(late time.Duration) {
	h.latest = max(late, 0).Seconds()
	bucket, _ := slices.BinarySearch(latenessBounds[:], h.latest)
	h.counts[bucket]++
	h.sum += h.latest
}

func (h *histogram) metric(description *prometheus.Desc) prometheus.Metric {
	var total uint64
	buckets := map[float64]uint64{}
	for i, bound := range latenessBounds {
		total += h.counts[i]
		buckets[bound] = total
	}
	return prometheus.MustNewConstHistogram(description, total+h.counts[len(latenessBounds)], h.sum, buckets)
}

// collector turns one status into metrics, so that they all agree.
type collector struct{ status func() Status }

// Describe gives nothing, since the metrics that there are depend on the status.
func (collector) Describe(chan<- *prometheus.Desc) {}

func (c collector) Collect(metrics chan<- prometheus.Metric) {
	s := c.status()
	describe := func(name, help string, labels ...string) *prometheus.Desc {
		return prometheus.NewDesc("tracekit_"+name, help, labels, prometheus.Labels{"command": s.Command})
	}
	counter := func(name, help string, value float64) {
		metrics <- prometheus.MustNewConstMetric(describe(name, help), prometheus.CounterValue, value)
	}
	gauge := func(name, help string, value float64) {
		metrics <- prometheus.MustNewConstMetric(describe(name, help), prometheus.GaugeValue, value)
	}

	messages := describe("messages_total", "Messages sent or recorded.", "topic")
	bytes := describe("bytes_total", "Bytes in the keys and values of those messages.", "topic")
	for _, topic := range s.Topics {
		metrics <- prometheus.MustNewConstMetric(messages, prometheus.CounterValue, float64(topic.Messages), topic.Name)
		metrics <- prometheus.MustNewConstMetric(bytes, prometheus.CounterValue, float64(topic.Bytes), topic.Name)
	}
	counter("acknowledged_messages_total", "Messages that the broker has acknowledged.", float64(s.Acknowledged))
	gauge("in_flight_messages", "Messages that are sent and not yet answered.", float64(s.InFlight))
	counter("errors_total", "Failed attempts to send or to connect, and refused messages.", float64(s.Errors))
	counter("warnings_total", "Warnings, such as those of a reader that has lost its broker.", float64(s.Warnings))
	counter("throttled_seconds_total", "Time for which the brokers' quotas held the sender back.", s.ThrottledSeconds)
	metrics <- s.lateness.metric(describe("lateness_seconds",
		"How long after its due time a message was sent, or after its timestamp it was recorded or relayed."))

	isPaused := 0.0
	if s.State == paused {
		isPaused = 1
	}
	gauge("paused", "1 while a replay is paused, and otherwise 0.", isPaused)
	if !s.Position.IsZero() {
		gauge("position_timestamp_seconds", "The time of the latest message.", float64(s.Position.UnixMilli())/1000)
	}
	if s.Done != nil {
		gauge("done_ratio", "The share of the work that is done.", *s.Done)
	}
}
