package bench

import (
	"path/filepath"
	"sync"
	"testing"
	"time"

	"github.com/tracekit/tracekit/internal/bench/result"
	"github.com/tracekit/tracekit/internal/broker/kafka"
	"github.com/tracekit/tracekit/internal/fixture"
	"github.com/tracekit/tracekit/replay"
)

// startMeasure returns once the reader waits for messages.
func startMeasure(t *testing.T, m Measuring) (wait func() *result.Result) {
	waiting, done := make(chan struct{}), make(chan *result.Result, 1)
	ready := sync.OnceFunc(func() { close(waiting) })
	m.Sender = m.From
	m.Drain = 1500 * time.Millisecond
	m.Progress = func(int64) {}
	m.Note = func(string) { ready() }
	m.Warn = func(text string) { t.Log(text) }
	go func() { done <- must(Measure(t.Context(), m)) }()
	if !m.FromStart {
		<-waiting
	}
	return func() *result.Result { return <-done }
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
			dataset, b := fixture.Dataset(t, 60), embeddedBroker(t)
			wait := startMeasure(t, Measuring{From: b})
			stamping := Stamping{Broker: b, ClockAhead: ahead, Warmup: 300 * time.Millisecond}
			stamped(t, dataset, replay.Options{Rate: rate("60x")}, stamping)
			r, all := wait(), dataset.Manifest().Messages()
			wantCounts(t, r.Figures, counts{sent: all, received: all})
			c := r.Clocks[0]
			miss := c.Offset - ahead.Microseconds()
			if max(miss, -miss) > c.Uncertainty+50 || c.Uncertainty > 50_000 || c.RoundTrips < firstRoundTrips {
				t.Errorf("%+v", c)
			}
			l := r.Latency.EndToEndFromSend
			if l.P50 > 200_000 || r.Negative > r.Measured/2 || r.Latency.AckFromSend == nil {
				t.Errorf("%+v, %d negative", l, r.Negative)
			}
		})
	}
}

func TestWithNoRoundTripNegativeSamplesAreCounted(t *testing.T) {
	t.Parallel()
	dataset, b := fixture.Dataset(t, 30), embeddedBroker(t)
	wait := startMeasure(t, Measuring{From: b})
	sink := must(b.Publisher(t.Context()))
	defer sink.Close()
	must(Replay(t.Context(), dataset, sink, replay.Options{Rate: rate("max")}, Stamping{ClockAhead: time.Minute}))
	r, all := wait(), dataset.Manifest().Messages()
	wantCounts(t, r.Figures, counts{sent: all, received: all})
	if r.Negative != all || r.Measured != all || r.Clocks[0].RoundTrips != 0 {
		t.Errorf("%d negative of %d: %+v", r.Negative, r.Measured, r.Clocks)
	}
}

// saved returns a result as it is read back from its file.
func saved(t *testing.T, r *result.Result) *result.Result {
	t.Helper()
	path := filepath.Join(t.TempDir(), "result.json")
	if err := result.NewRecord(r).Save(path); err != nil {
		t.Fatal(err)
	}
	return must(result.Read(path)).Result
}

func TestShardsAndReadersMerge(t *testing.T) {
	t.Parallel()
	dataset, b := fixture.Dataset(t, 60), embeddedBroker(t)
	all := dataset.Manifest().Messages()
	members := []func() *result.Result{
		startMeasure(t, Measuring{From: b, Group: "g"}),
		startMeasure(t, Measuring{From: b, Group: "g"}),
	}
	alone := startMeasure(t, Measuring{From: b})
	var shards sync.WaitGroup
	start := time.Now().Add(2 * time.Second)
	for shard := range 3 {
		o := replay.Options{
			Rate: rate("100x"), Shard: shard, Shards: 3, StartAt: start, Partitioner: replay.Murmur2, Drop: 0.02,
		}
		shards.Go(func() { stamped(t, dataset, o, Stamping{Broker: b}) })
	}
	shards.Wait()
	whole, first, second := alone(), members[0](), members[1]()
	dropped := whole.Injected.Dropped
	wantCounts(t, whole.Figures, counts{all, all - dropped, dropped, 0, 0})
	if dropped == 0 || len(whole.Clocks) != 3 || first.Received*second.Received == 0 {
		t.Fatalf("%d dropped, clocks %v, shares %d and %d", dropped, whole.Clocks, first.Received, second.Received)
	}
	group := must(result.Merge([]*result.Result{saved(t, first), saved(t, second)}))
	wantCounts(t, group.Figures, counts{all, all - dropped, dropped, 0, 0})
	if _, samples := result.Percentiles(group); samples != all-dropped {
		t.Errorf("%d samples", samples)
	}
	both := must(result.Merge([]*result.Result{saved(t, group), saved(t, whole)}))
	wantCounts(t, both.Figures, counts{all, 2 * (all - dropped), 2 * dropped, 0, 0})
	half := must(result.Merge([]*result.Result{saved(t, first)}))
	wantCounts(t, half.Figures, counts{all, first.Received, all - first.Received, 0, 0})
	if _, err := result.Merge([]*result.Result{saved(t, first), saved(t, first)}); err == nil {
		t.Error("one result was merged with itself")
	}
}

func TestFromStartCountsTheLatestRun(t *testing.T) {
	t.Parallel()
	dataset, b := fixture.Dataset(t, 30), embeddedBroker(t)
	for _, messages := range []int64{100, 250} {
		stamped(t, dataset, replay.Options{Rate: rate("max"), Messages: messages}, Stamping{Broker: b})
	}
	r := startMeasure(t, Measuring{From: kafka.Config{Brokers: b.String()}, FromStart: true})()
	wantCounts(t, r.Figures, counts{sent: 250, received: 250})
	if r.Ignored != 100 || r.Valid {
		t.Errorf("%d ignored, valid %v", r.Ignored, r.Valid)
	}
}
