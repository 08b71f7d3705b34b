package bench

import (
	"bytes"
	"sync"
	"testing"
	"time"

	"github.com/tracekit/tracekit/internal/fixture"
	"github.com/tracekit/tracekit/internal/transport"
	"github.com/tracekit/tracekit/internal/wire"
	"github.com/tracekit/tracekit/replay"
)

// startMeasure returns once the reader waits for messages.
func startMeasure(t *testing.T, m Measuring) (result func() *Result) {
	waiting, done := make(chan struct{}), make(chan *Result, 1)
	ready := sync.OnceFunc(func() { close(waiting) })
	m.Sender, m.Topics, m.Drain, m.Progress = m.From, wire.Topics[:], 1500*time.Millisecond, func(int64) {}
	m.Note, m.Warn = func(string) { ready() }, func(text string) { t.Log(text) }
	go func() { done <- must(Measure(t.Context(), m)) }()
	if !m.FromStart {
		<-waiting
	}
	return func() *Result { return <-done }
}

func stamped(t *testing.T, source replay.Source, o replay.Options, c Stamping) {
	sink := must(c.Broker.Publisher(t.Context()))
	defer sink.Close()
	c.Note = func(string) {}
	must(Replay(t.Context(), source, sink, o, c))
}

func TestAWrongClockIsCorrected(t *testing.T) {
	for _, ahead := range []time.Duration{500 * time.Millisecond, -500 * time.Millisecond} {
		t.Run(ahead.String(), func(t *testing.T) {
			t.Parallel()
			dataset, b := fixture.Dataset(t, 60), embedded(t)
			result := startMeasure(t, Measuring{From: b})
			stamped(t, dataset, replay.Options{Rate: rate("60x")}, Stamping{Broker: b, ClockAhead: ahead, Warmup: 300 * time.Millisecond})
			r, all := result(), dataset.Manifest().Messages()
			wantCounts(t, r.Figures, counts{sent: all, received: all})
			c := r.Clocks[0]
			if miss := c.Offset - ahead.Microseconds(); max(miss, -miss) > c.Uncertainty+50 || c.Uncertainty > 50_000 || c.RoundTrips < firstRoundTrips {
				t.Errorf("%+v", c)
			}
			if l := r.Latency.EndToEndFromSend; l.P50 > 200_000 || r.Negative > r.Measured/2 || r.Latency.AckFromSend == nil {
				t.Errorf("%+v, %d negative", l, r.Negative)
			}
		})
	}
}

func TestWithNoRoundTripNegativeSamplesAreCounted(t *testing.T) {
	t.Parallel()
	dataset, b := fixture.Dataset(t, 30), embedded(t)
	result := startMeasure(t, Measuring{From: b})
	sink := must(b.Publisher(t.Context()))
	defer sink.Close()
	must(Replay(t.Context(), dataset, sink, replay.Options{Rate: rate("max")}, Stamping{ClockAhead: time.Minute}))
	r, all := result(), dataset.Manifest().Messages()
	if wantCounts(t, r.Figures, counts{sent: all, received: all}); r.Negative != all || r.Measured != all || r.Clocks[0].RoundTrips != 0 {
		t.Errorf("%d negative of %d: %+v", r.Negative, r.Measured, r.Clocks)
	}
}

func saved(r *Result) *Result {
	var file bytes.Buffer
	if err := NewRecord(r).Write(&file); err != nil {
		panic(err)
	}
	return must(parseRecord(file.Bytes())).Result
}

func TestShardsAndReadersMerge(t *testing.T) {
	t.Parallel()
	dataset, b := fixture.Dataset(t, 60), embedded(t)
	all := dataset.Manifest().Messages()
	members := []func() *Result{startMeasure(t, Measuring{From: b, Group: "g"}), startMeasure(t, Measuring{From: b, Group: "g"})}
	alone := startMeasure(t, Measuring{From: b})
	var shards sync.WaitGroup
	start := time.Now().Add(2 * time.Second)
	for shard := range 3 {
		o := replay.Options{Rate: rate("100x"), Shard: shard, Shards: 3, StartAt: start, Partitioner: replay.Murmur2, Drop: 0.02}
		shards.Go(func() { stamped(t, dataset, o, Stamping{Broker: b}) })
	}
	shards.Wait()
	whole, first, second := alone(), members[0](), members[1]()
	dropped := whole.Injected.Dropped
	if wantCounts(t, whole.Figures, counts{all, all - dropped, dropped, 0, 0}); dropped == 0 || len(whole.Clocks) != 3 || first.Received*second.Received == 0 {
		t.Fatalf("%d dropped, clocks %v, shares %d and %d", dropped, whole.Clocks, first.Received, second.Received)
	}
	group := must(Merge([]*Result{saved(first), saved(second)}))
	wantCounts(t, group.Figures, counts{all, all - dropped, dropped, 0, 0})
	if _, samples := Percentiles(group); samples != all-dropped {
		t.Errorf("%d samples", samples)
	}
	wantCounts(t, must(Merge([]*Result{saved(group), saved(whole)})).Figures, counts{all, 2 * (all - dropped), 2 * dropped, 0, 0})
	wantCounts(t, must(Merge([]*Result{saved(first)})).Figures, counts{all, first.Received, all - first.Received, 0, 0})
	if _, err := Merge([]*Result{saved(first), saved(first)}); err == nil {
		t.Error("one result was merged with itself")
	}
}

func TestFromStartCountsTheLatestRun(t *testing.T) {
	t.Parallel()
	dataset, b := fixture.Dataset(t, 30), embedded(t)
	for _, messages := range []int64{100, 250} {
		stamped(t, dataset, replay.Options{Rate: rate("max"), Messages: messages}, Stamping{Broker: b})
	}
	r := startMeasure(t, Measuring{From: transport.Kafka{Brokers: b.String()}, FromStart: true})()
	if wantCounts(t, r.Figures, counts{sent: 250, received: 250}); r.Ignored != 100 || r.Valid {
		t.Errorf("%d ignored, valid %v", r.Ignored, r.Valid)
	}
}
