//go:build unix

package e2e

import (
	"cmp"
	"fmt"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/twmb/franz-go/pkg/kgo"

	"github.com/tracekit/tracekit/datasets"
	"github.com/tracekit/tracekit/internal/bench"
	"github.com/tracekit/tracekit/internal/bench/result"
	"github.com/tracekit/tracekit/internal/broker/kafka"
	"github.com/tracekit/tracekit/replay"
)

func benchArgs(brokers, more string) []string {
	return append([]string{"bench", "--json", "--to", brokers}, strings.Fields(more)...)
}

// startBench runs bench --json with some more arguments, which have spaces between.
func startBench(t *testing.T, brokers, more string) *process {
	t.Helper()
	return tracekit(t).start(t, benchArgs(brokers, more)...)
}

// startMeasure returns once measure --json waits for messages.
func startMeasure(t *testing.T, brokers, prefix string, more ...string) *process {
	t.Helper()
	args := append([]string{"measure", "--json", "--from", brokers, "--topic-prefix", prefix}, more...)
	return tracekit(t).start(t, args...).says(t, "waiting")
}

func (p *process) result(t *testing.T) result.Result {
	t.Helper()
	return decode[result.Result](t, p.exits(t, 0).stdout.String())
}

func wantDelivery(t *testing.T, r result.Result, sent, lost, duplicated, reordered int) {
	t.Helper()
	got := fmt.Sprint(r.Sent, r.Lost, r.Duplicated, r.Reordered)
	if want := fmt.Sprint(sent, lost, duplicated, reordered); got != want {
		t.Errorf("sent, lost, duplicated and reordered are %s, want %s", got, want)
	}
	subscribers := decode[int](t, cmp.Or(r.Settings["subscribers"], "1"))
	if want := sent*subscribers - lost; r.Received != int64(want) {
		t.Errorf("%d received, want %d", r.Received, want)
	}
}

func millis(micros int64) float64 { return float64(micros) / 1000 }

func (p *process) says(t *testing.T, text string) *process {
	t.Helper()
	eventually(t, "it says "+text, func() bool { return strings.Contains(p.stderr.String(), text) })
	return p
}

func TestTwentyMillisecondsOnTheProducersConnections(t *testing.T) {
	proxy := newSlowProxy(t, threeBrokers(t))
	// The least of three medians, since a busy machine only ever adds.
	medians := map[time.Duration][]int64{}
	for range 3 {
		for _, delay := range []time.Duration{0, 20 * time.Millisecond} {
			proxy.delay.Store(int64(delay))
			const load = "--synthetic 1 --rate 100/s --messages 300 --warmup 1s --replication 1"
			r := startBench(t, proxy.brokers, load).result(t)
			wantDelivery(t, r, 300, 0, 0, 0)
			medians[delay] = append(medians[delay], r.Latency.EndToEndFromDue.P50)
			acknowledged := millis(r.Latency.AckFromSend.P50)
			between(t, "median acknowledgement, ms", acknowledged, millis(delay.Microseconds()), 1000)
		}
	}
	rise := slices.Min(medians[20*time.Millisecond]) - slices.Min(medians[0])
	between(t, "rise of the median, ms", millis(rise), 18, 23)
}

func TestAOneSecondStall(t *testing.T) {
	proxy := newSlowProxy(t, threeBrokers(t))
	for who, stall := range map[string]func(*process){
		"the broker": func(*process) { proxy.stallUntil.Store(time.Now().Add(time.Second).UnixNano()) },
		"tracekit": func(p *process) {
			p.signal(syscall.SIGSTOP)
			time.Sleep(time.Second)
			p.signal(syscall.SIGCONT)
		},
	} {
		// With so little allowed in flight the sender stands still too, and timing from the send would hide the stall.
		before := proxy.produced.Load()
		p := startBench(t, proxy.brokers,
			bundled+" --only loops --rate 50x --duration 5s --max-skew 5s --warmup 0 --replication 1")
		eventually(t, "messages flow", func() bool { return proxy.produced.Load() > before+40 })
		stall(p)
		r := p.result(t)
		wantDelivery(t, r, expected(t, bundled, "--only", "loops", "--end", "250s").count(), 0, 0, 0)
		between(t, "longest from due when "+who+" stalls, ms", millis(r.Latency.EndToEndFromDue.Max), 950, 2000)
		between(t, "share within 100 ms", r.Within100ms, 0.5, 0.83)
		between(t, "p99 of leaving late, ms", millis(r.Lateness.P99), 750, 2000)
		if r.Valid != (who == "the broker") {
			t.Errorf("when %s stalls, valid is %v: %v", who, r.Valid, r.Invalid)
		}
	}
}

// A stream job of the test's own copies one topic to another, badly.
func TestAJobsFaultsAreCountedExactly(t *testing.T) {
	c, prefix := threeBrokers(t), newPrefix()
	must(c.admin(t).CreateTopics(t.Context(), 1, 3, nil, prefix+"probe_vehicles", prefix+"out"))
	reader := startMeasure(t, c.brokers, prefix, "--topic", "out", "--drain", "5s")
	job := must(kgo.NewClient(kgo.SeedBrokers(strings.Split(c.brokers, ",")...),
		kgo.ConsumeTopics(prefix+"probe_vehicles"), kgo.DefaultProduceTopic(prefix+"out")))
	defer job.Close()
	tracekit(t).ok(t, c.replayArgs(bundled, prefix, "--stamp", "--only", "probes", "--messages", "2000")...)

	var in, out []*kgo.Record
	for len(in) < 2000 {
		in = append(in, job.PollFetches(t.Context()).Records()...)
	}
	for i := 0; i < 2000; i += 100 {
		in[i+30], in[i+31], in[i+60], in[i+61] = in[i+31], in[i+30], in[i+61], in[i+60]
		for _, r := range slices.Concat(in[i:i+10], in[i+5:i+8], in[i+10:i+99]) {
			out = append(out, &kgo.Record{Value: []byte("something else"), Headers: r.Headers})
		}
	}
	check(t, job.ProduceSync(t.Context(), append(out, &kgo.Record{Value: []byte("no stamp")})...).FirstErr())
	r := reader.result(t)
	wantDelivery(t, r, 2000, 20, 60, 40)
	between(t, "ignored", float64(r.Ignored), 1, 1)
}

func TestABrokerKilledMidBench(t *testing.T) {
	c, prefix := threeBrokers(t), newPrefix()
	p := startBench(t, c.brokers, bundled+" --rate 2000/s --messages 24000 --loop forever --replication 3"+
		" --timeout 90s --drain 60s --keep-topics --topic-prefix "+prefix)
	var own string
	eventually(t, "messages flow", func() bool {
		own = regexp.MustCompile(prefix + `tracekit-bench-\d+\.`).FindString(kcat.ok(t, "-L", "-b", c.brokers))
		return own != "" && c.stored(t, own) > 400
	})
	c.script.ok(t, "kill", strconv.Itoa(c.describe(t, own+"probe_vehicles")[0].Leader))
	<-p.done
	c.heal(t, own+"probe_vehicles")
	r := p.result(t)
	wantDelivery(t, r, 24000, 0, 0, 0)
	between(t, "the spike, ms", millis(r.Latency.EndToEndFromDue.Max), 2000, 60_000)
	// kcat finds the messages of a plain replay, since stamps leave them as they are.
	c.read(t, own).equals(t, expected(t, bundled, "--messages", "24000", "--loop", "forever"))
}

func TestAClock500MillisecondsOff(t *testing.T) {
	c, prefix := threeBrokers(t), newPrefix()
	reader := startMeasure(t, c.brokers, prefix)
	broker, dataset := kafka.Config{Brokers: c.brokers}, must(datasets.Open(bundled))
	sink := must(broker.Publisher(t.Context()))
	defer sink.Close()
	options := replay.Options{TopicPrefix: prefix, Rate: must(replay.ParseRate("100/s")), Messages: 400}
	must(bench.Replay(t.Context(), dataset, sink, options, bench.Stamping{
		Broker: broker, ClockAhead: 500 * time.Millisecond, Warmup: time.Second, Note: func(string) {},
	}))
	r := reader.result(t)
	wantDelivery(t, r, 400, 0, 0, 0)
	uncertainty := millis(r.Clocks[0].Uncertainty)
	between(t, "uncertainty, ms", uncertainty, 0.001, 100)
	between(t, "offset, ms", millis(r.Clocks[0].Offset), 499.9-uncertainty, 500.1+uncertainty)
	between(t, "median, ms", millis(r.Latency.EndToEndFromSend.P50), 0.001, 250)
}

func TestRelayRepartitionsKeepsStampsAndCarriesOn(t *testing.T) {
	c, prefix := threeBrokers(t), newPrefix()
	want := expected(t, bundled)
	for _, topic := range topics { // as replay would make them
		count := 0
		for want[partition{topic, count}] != nil {
			count++
		}
		must(c.admin(t).CreateTopic(t.Context(), int32(count), 3, nil, prefix+topic))
	}
	relay := func() *process {
		return tracekit(t).start(t, "relay", "--from", c.brokers, "--to", c.brokers,
			"--from-prefix", prefix+"enterprise_", "--topic-prefix", prefix).says(t, "relaying")
	}
	first := relay()
	reader := startMeasure(t, c.brokers, prefix, "--sender-prefix", prefix+"enterprise_", "--drain", "60s")
	sender := tracekit(t).start(t,
		c.replayArgs(bundled, prefix+"enterprise_", "--stamp", "--partitions", "1", "--rate", "100x")...)
	eventually(t, "messages flow", func() bool { return c.stored(t, prefix) > 100 })
	first.signal(syscall.SIGINT)
	first.exits(t, 0)
	relay()
	sender.exits(t, 0)
	wantDelivery(t, reader.result(t), want.count(), 0, 0, 0)
	c.read(t, prefix).equals(t, want)
}

func TestTheStudysPlanThroughARelay(t *testing.T) {
	c, dir := threeBrokers(t), t.TempDir()
	before := must(c.admin(t).ListTopics(t.Context())).Names()
	path := filepath.Join(dir, "study.json")
	args := benchArgs(c.brokers, bundled+" --via "+c.brokers+" --repeats 1 --rate 30x --duration 1s --begin 5m"+
		" -o "+path+" --plan "+filepath.Join(root, "examples", "study.yaml"))
	record := decode[result.Record](t, tracekit(t).ok(t, args...))
	sent := expected(t, bundled, "--begin", "5m", "--end", "5m30s").count()
	for _, r := range record.Runs {
		wantDelivery(t, *r, sent, 0, 0, 0)
		for name, topic := range r.Broker.Topics {
			if topic["replication"] != r.Settings["replication"] || topic["min.insync.replicas"] == "" ||
				len(r.Via.Topics) != 3 {
				t.Errorf("%s, %s: %v", r.Name, name, topic)
			}
		}
	}
	eventually(t, "just the topics of before are left", func() bool {
		return slices.Equal(must(c.admin(t).ListTopics(t.Context())).Names(), before)
	})
	tracekit(t).ok(t, "report", path, "-o", filepath.Join(dir, "study.csv"))
	got := figures(t, "SELECT count(*), sum(received) FROM '"+filepath.Join(dir, "study.csv")+"' WHERE topic = 'all'")
	between(t, "cases", got[0], 8, 8)
	between(t, "messages", got[1], 8*float64(sent), 8*float64(sent))
}
