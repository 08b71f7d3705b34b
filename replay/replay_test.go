package replay_test

import (
	"context"
	"errors"
	"hash/crc32"
	"io"
	"slices"
	"testing"
	"testing/synctest"
	"time"

	"github.com/twmb/franz-go/pkg/kgo"

	"github.com/tracekit/tracekit/internal/fixture"
	"github.com/tracekit/tracekit/replay"
	"github.com/tracekit/tracekit/schema"
)

func TestEveryRowIsSentOnceByTimeAndTable(t *testing.T) {
	d := fixture.Dataset(t, 650)
	messages := messagesOf(t, d, replay.Options{})
	if int64(len(messages)) != d.Manifest().Messages() {
		t.Fatalf("sent %d of %d rows", len(messages), d.Manifest().Messages())
	}
	seen, before := map[sent]bool{}, messages[0]
	for _, m := range messages {
		order := m.eventTime().Compare(before.eventTime())
		if seen[m] || order < 0 || order == 0 && m.table < before.table {
			t.Fatalf("%v came twice, or after %v", m, before)
		}
		seen[m], before = true, m
	}
	if !slices.Equal(messages, messagesOf(t, d, replay.Options{})) {
		t.Error("two replays differ")
	}
}

func TestPartitioners(t *testing.T) {
	const partitions = 3
	d := fixture.Dataset(t, 100)
	places := map[string]int{
		"southbound": 0, "northbound": 1,
		"top": 0, fixture.AwkwardID: 1, "bottom": 2,
		"bridge/N": 0, "bridge/S": 1,
	}
	for batch, err := range d.Batches(t.Context(), schema.Probes, time.Time{}, time.Time{}) {
		if err != nil {
			t.Fatal(err)
		}
		for fix := range batch.Fixes() {
			places[fix.ProbeID] = int(fix.Source)
		}
	}
	java, turns := kgo.StickyKeyPartitioner(nil).ForTopic(""), map[schema.Table]int{}
	for partitioner, want := range map[replay.Partitioner]func(sent) int{
		replay.BySensor:   func(m sent) int { return places[m.key] % partitions },
		replay.Murmur2:    func(m sent) int { return java.Partition(&kgo.Record{Key: []byte(m.key)}, partitions) },
		replay.CRC32:      func(m sent) int { return int(crc32.ChecksumIEEE([]byte(m.key)) % partitions) },
		replay.RoundRobin: func(m sent) int { turns[m.table]++; return (turns[m.table] - 1) % partitions },
		replay.Single:     func(sent) int { return 0 },
	} {
		r := recorder{partitions: partitions}
		r.play(t, d, replay.Options{Rate: rate("max"), Partitioner: partitioner})
		for _, m := range r.messages {
			if partition := want(m); int(m.partition) != partition {
				t.Fatalf("%s put %q in partition %d, want %d", partitioner, m.key, m.partition, partition)
			}
		}
	}
}

func TestAnHourAt60xTakesAMinuteWithNoDrift(t *testing.T) {
	d := fixture.Dataset(t, 3600)
	synctest.Test(t, func(t *testing.T) {
		// Every send takes time, and one stalls. A pacer that slept for the gaps would end 13 s late.
		const cost, stall = 3 * time.Millisecond, 2 * time.Second
		const slack = 5 * cost // an instant may take a send for each table
		sends := 0
		r := recorder{deliver: func(count int, settle func(int, error)) {
			time.Sleep(cost)
			if sends == 100 {
				time.Sleep(stall)
			}
			sends++
			settle(count, nil)
		}}
		start := time.Now()
		r.play(t, d, replay.Options{Rate: rate("60x")})
		if took := time.Since(start); took < time.Minute || took > time.Minute+slack {
			t.Errorf("the hour took %v", took)
		}
		for i, m := range r.messages {
			due := m.eventTime().Sub(d.Manifest().Begin) / 60
			if late := r.times[i].Sub(start) - due; late < -time.Microsecond || due > 10*time.Second && late > slack {
				t.Fatalf("a message due at %v left %v late", due, late)
			}
		}
	})
}

func TestAllocationsDoNotGrowWithMessages(t *testing.T) {
	d := fixture.Dataset(t, 3600)
	allocations := testing.AllocsPerRun(2, func() {
		if _, err := run(t.Context(), d, replay.Lines(io.Discard), replay.Options{Rate: rate("max")}); err != nil {
			t.Error(err)
		}
	})
	// Opening each of the 48 parts takes some hundreds.
	if each := allocations / float64(d.Manifest().Messages()); each > 0.25 {
		t.Errorf("%.2f allocations a message", each)
	}
}

func TestSilentSinkTimesOut(t *testing.T) {
	d := fixture.Dataset(t, 600)
	synctest.Test(t, func(t *testing.T) {
		var acknowledged int
		start := time.Now()
		r := &recorder{deliver: func(count int, settle func(int, error)) {
			if time.Since(start) < 10*time.Second {
				acknowledged += count
				settle(count, nil)
			}
		}}
		summary, err := run(t.Context(), d, r, replay.Options{Timeout: 5 * time.Second})
		wantError(t, err, "no acknowledgement for 5s")
		took := time.Since(start)
		if took.Truncate(time.Second) != 15*time.Second ||
			summary.Acknowledged != int64(acknowledged) || summary.Sent != int64(len(r.messages)) {
			t.Errorf("after %v: %+v, want %d of %d acknowledged", took, summary, acknowledged, len(r.messages))
		}
	})
}

func TestRefusedMessageFailsTheReplay(t *testing.T) {
	refused := errors.New("refused")
	r := &recorder{deliver: func(count int, settle func(int, error)) { settle(count-1, nil); settle(1, refused) }}
	summary, err := run(t.Context(), fixture.Dataset(t, 5), r, replay.Options{Rate: rate("max")})
	if !errors.Is(err, refused) || summary.Acknowledged != summary.Sent-1 {
		t.Errorf("got %+v, %v", summary, err)
	}
}

func TestCancelledReplayWaitsForWhatIsInFlight(t *testing.T) {
	d := fixture.Dataset(t, 600)
	synctest.Test(t, func(t *testing.T) {
		ctx, cancel := context.WithTimeout(t.Context(), 10500*time.Millisecond)
		defer cancel()
		r := &recorder{deliver: func(count int, settle func(int, error)) {
			time.AfterFunc(3*time.Second, func() { settle(count, nil) })
		}}
		summary, err := run(ctx, d, r, replay.Options{})
		if !errors.Is(err, context.DeadlineExceeded) || summary.Sent == 0 ||
			summary.Acknowledged != summary.Sent || summary.Elapsed != 13*time.Second {
			t.Errorf("got %+v, %v", summary, err)
		}
	})
}

func TestParseRate(t *testing.T) {
	for text, want := range map[string]string{"1x": "1x", "0.5x": "0.5x", "60X": "60x", "MAX": "max", "5000/s": "5000/s"} {
		if got := rate(text).String(); got != want {
			t.Errorf("%q reads as %s, want %s", text, got, want)
		}
	}
	for _, text := range []string{"", "10", "0x", "-1x", "nanx", "infx", "fast", "0,5x"} {
		if got, err := replay.ParseRate(text); err == nil {
			t.Errorf("%q reads as %s", text, got)
		}
	}
}
