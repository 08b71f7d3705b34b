package bench

import (
	"context"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/twmb/franz-go/pkg/kadm"
	"github.com/twmb/franz-go/pkg/kgo"

	"github.com/tracekit/tracekit/internal/bench/plan"
	"github.com/tracekit/tracekit/internal/bench/stamp"
	"github.com/tracekit/tracekit/internal/fixture"
	"github.com/tracekit/tracekit/replay"
	"github.com/tracekit/tracekit/schema"
)

func TestEveryShapeDeliversAllAndLeavesNothing(t *testing.T) {
	dataset := fixture.Dataset(t, 60)
	all := dataset.Manifest().Messages()
	for name, c := range map[string]Config{
		"plain":       {},
		"publishers":  {Publishers: 7},
		"subscribers": {Subscribers: 3},
		"group":       {Consumers: 3, Subscribers: 2},
		"per topic":   {Consumers: plan.PerTopic},
		"split":       {Split: 3},
		"via":         {Publishers: 2},
		"round-robin": {Publishers: 2, Options: replay.Options{Partitioner: replay.RoundRobin}},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			c.Source = dataset
			c.To = embeddedBroker(t)
			c.Options.Rate = rate("300x")
			c.Warmup = plan.AutomaticWarmup
			if name == "via" {
				c.Via = embeddedBroker(t)
			}
			client := must(kgo.NewClient(kgo.SeedBrokers(c.To.String())))
			defer client.Close()
			admin := kadm.NewClient(client)
			must(admin.CreateTopic(t.Context(), 1, 1, nil, "probe_vehicles"))

			r := must(Run(t.Context(), c))
			deliveries := all * int64(max(c.Subscribers, 1))
			wantCounts(t, r.Figures, counts{sent: all, received: deliveries})
			share := float64(r.Measured) / float64(deliveries)
			if share < 0.8 || share > 0.9 || r.Acknowledged != all || r.WireBytesPerSecond <= r.PayloadBytesPerSecond {
				t.Errorf("%.2f measured: %+v", share, r.Figures)
			}
			if left := must(admin.ListTopics(t.Context())).Names(); !slices.Equal(left, []string{"probe_vehicles"}) {
				t.Errorf("the topics are now %v", left)
			}
		})
	}
}

func TestInjectedFaultsAreCounted(t *testing.T) {
	o := replay.Options{Rate: rate("max"), Drop: 0.03, Duplicate: 0.02}
	dataset, to := fixture.Dataset(t, 120), embeddedBroker(t)
	all := dataset.Manifest().Messages()
	r := must(Run(t.Context(), Config{Source: dataset, Options: o, To: to}))
	wantCounts(t, r.Figures, counts{all, all - r.Injected.Dropped, r.Injected.Dropped, r.Injected.Duplicated, 0})
	if r.Injected.Dropped == 0 || r.Injected.Duplicated == 0 || r.LostAfterAck() != 0 {
		t.Errorf("%+v, %d vanished", r.Injected, r.LostAfterAck())
	}
	// A late message is out of order unless it is too late for anything to overtake it, or not late enough.
	o = replay.Options{Rate: rate("max"), Late: 0.05, LateBy: 30 * time.Second, Spread: true, Delay: true}
	r = must(Run(t.Context(), Config{Source: dataset, Options: o, To: to}))
	if r.Sent != all || r.Received != all || r.Duplicated != 0 {
		t.Errorf("want all %d once: %+v", all, r.Figures)
	}
	if r.Injected.Late == 0 || r.Reordered > r.Injected.Late || r.Reordered < r.Injected.Late*9/10 {
		t.Errorf("%d reordered of %d late", r.Reordered, r.Injected.Late)
	}
}

func TestABrokersFaultsAreCountedExactly(t *testing.T) {
	o := replay.Options{Rate: rate("max"), Messages: 3000}
	var held []replay.Message
	to := faultyBroker{embeddedBroker(t), func(sink replay.Sink, messages []replay.Message, settle func(int, error)) {
		var out []replay.Message
		for _, m := range messages {
			var s stamp.Stamp
			s.Read(m.Headers)
			m.Key, m.Value = slices.Clone(m.Key), slices.Clone(m.Value)
			m.Headers = []replay.Header{{Key: stamp.Key, Value: s.Append(nil)}}
			switch s.Number % 100 {
			case 0, 99: // the first and the last too
			case 10:
				out = append(out, m, m, m)
			case 20, 30, 40:
				held = append(held, m)
			case 50:
				s.Run++
				otherRun := replay.Message{Headers: []replay.Header{{Key: stamp.Key, Value: s.Append(nil)}}}
				out = append(out, m, replay.Message{Value: m.Value}, otherRun)
			default:
				out = append(out, m)
				out = append(out, held...)
				held = nil
			}
		}
		sink.Send(out, func(int, error) {})
		settle(len(messages), nil)
	}}
	r := must(Run(t.Context(), Config{Source: synthetic(1, &o), Options: o, To: to, Drain: 500 * time.Millisecond}))
	wantCounts(t, r.Figures, counts{3000, 2940, 60, 60, 90})
	if r.Ignored != 60 || r.LostAfterAck() != 60 || r.Within2s > 0.98 {
		t.Errorf("%d ignored, %d vanished, %g in time", r.Ignored, r.LostAfterAck(), r.Within2s)
	}
}

func TestOnlyOurOwnSlownessInvalidates(t *testing.T) {
	for name, ours := range map[string]bool{"a slow sender": true, "a slow broker": false} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			o := replay.Options{Rate: rate("200/s"), Messages: 400}
			source, stall := synthetic(1, &o), new(sync.Once)
			o.MaxSkew = 5 * time.Millisecond // five messages in flight
			send := func(sink replay.Sink, messages []replay.Message, settle func(int, error)) {
				last := messages[len(messages)-1].Number
				sleep := func() {
					if last > 50 {
						stall.Do(func() { time.Sleep(time.Second) })
					}
				}
				if ours {
					sleep()
				}
				sink.Send(messages, func(count int, err error) { sleep(); settle(count, err) })
			}
			to := faultyBroker{embeddedBroker(t), send}
			r := must(Run(t.Context(), Config{Source: source, Options: o, To: to}))
			if r.Valid == ours || ours && !strings.Contains(r.Invalid[0], "tracekit held the rate back") {
				t.Errorf("valid: %v %v", r.Valid, r.Invalid)
			}
			// Half of the messages were due during the stall, but few were under way in it.
			due, sent := r.Latency.EndToEndFromDue, r.Latency.EndToEndFromSend
			if due.Max < 950_000 || due.P75 < 400_000 || sent.P75 > due.P75/2 {
				t.Errorf("from due %+v, from send %+v", due, sent)
			}
		})
	}
}

func TestAnInterruptedRunLosesNothing(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	o := replay.Options{Rate: rate("5000/s"), Progress: func(p replay.Progress) {
		if p.Sent > 500 {
			cancel()
		}
	}}
	r, err := Run(ctx, Config{Source: synthetic(10, &o), Options: o, To: embeddedBroker(t)})
	wantCounts(t, r.Figures, counts{sent: r.Acknowledged, received: r.Acknowledged})
	if err == nil || r.Sent < 500 || r.Valid {
		t.Errorf("%d sent: %v", r.Sent, err)
	}
}

func TestAShortRunAtMaxIsMeasured(t *testing.T) {
	o := replay.Options{Rate: rate("max"), Messages: 100}
	source := synthetic(1, &o)
	r := must(Run(t.Context(), Config{Source: source, Options: o, To: embeddedBroker(t), Warmup: plan.AutomaticWarmup}))
	if r.Measured != 90 {
		t.Errorf("%d of 100 were measured", r.Measured)
	}
}

func TestSyntheticSizes(t *testing.T) {
	for _, format := range []replay.Format{replay.JSON, replay.M50JSON, replay.Avro, replay.Protobuf} {
		accepted := 0
		for size := 8; size < 110; size++ {
			o := replay.Options{Rate: rate("max"), Format: format, Messages: 30}
			source, err := Synthetic{Count: 12, Hertz: 1, Bytes: size}.Prepare(&o)
			if err != nil {
				continue
			}
			accepted++
			sum := must(replay.Run(t.Context(), source, replay.Lines(new(strings.Builder)), o))
			// Where the filler's length needs a second byte, Avro has no way to make up one size.
			if sum.Bytes != 30*int64(size+len("s11")) && (format != replay.Avro || size != 78) {
				t.Errorf("%s: 30 values of %d bytes took %d with their keys", format, size, sum.Bytes)
			}
		}
		if accepted < 20 {
			t.Errorf("%s takes only %d sizes", format, accepted)
		}
	}
}

func TestAnOwnTableIsMeasuredUnlessItSharesItsTopic(t *testing.T) {
	dataset := fixture.WeatherDataset(t, 10, true)
	all := dataset.Manifest().Messages()
	c := Config{Source: dataset, To: embeddedBroker(t), Options: replay.Options{Rate: replay.MaxRate()}}
	wantCounts(t, must(Run(t.Context(), c)).Figures, counts{sent: all, received: all})

	c.Options.Topics = map[schema.Table]string{schema.OwnTable(0): "probe_vehicles"}
	if _, err := Run(t.Context(), c); err == nil || !strings.Contains(err.Error(), "two tables share the topic") {
		t.Errorf("got %v", err)
	}
}
