//go:build unix

package e2e

import (
	"bytes"
	"errors"
	"io"
	"maps"
	runtimetrace "runtime/trace"
	"slices"
	"testing"
	"time"

	"golang.org/x/exp/trace"

	"github.com/tracekit/tracekit/datasets"
	"github.com/tracekit/tracekit/internal/broker/kafka"
	"github.com/tracekit/tracekit/replay"
)

// busyTimes returns for how long each goroutine of an execution trace has run, or has been in system calls.
func busyTimes(b *testing.B, recorded io.Reader) []time.Duration {
	events := must(trace.NewReader(recorded))
	busy, since := map[trace.GoID]time.Duration{}, map[trace.GoID]trace.Time{}
	for {
		event, err := events.ReadEvent()
		if errors.Is(err, io.EOF) {
			return slices.Collect(maps.Values(busy))
		}
		check(b, err)
		if event.Kind() != trace.EventStateTransition || event.StateTransition().Resource.Kind != trace.ResourceGoroutine {
			continue
		}
		id := event.StateTransition().Resource.Goroutine()
		if began, wasBusy := since[id]; wasBusy {
			busy[id] += event.Time().Sub(began)
			delete(since, id)
		}
		// A goroutine that is in a system call from before the trace is only waiting, as for a signal.
		from, to := event.StateTransition().Goroutine()
		if to == trace.GoRunning || to == trace.GoSyscall && from == trace.GoRunning {
			since[id] = event.Time()
		}
	}
}

// BenchmarkGoroutines gives the busiest goroutine's share of a sender's work, which bounds what more cores can add.
// The sender has the workers and connections that replay takes on two cores, and then on four or more.
func BenchmarkGoroutines(b *testing.B) {
	a := newArena(b)
	dataset := must(datasets.Open(a.dataset))
	defer dataset.Close()
	send := func(cores int) readings {
		prefix, topic := a.newTopic(b)
		sink := must(kafka.Dial(b.Context(), kafka.Config{Brokers: a.brokers, Connections: cores}))
		defer sink.Close()
		var recorded bytes.Buffer
		check(b, runtimetrace.Start(&recorded))
		_, err := replay.Run(b.Context(), dataset, sink, replay.Options{
			Rate: replay.MaxRate(), Only: []string{"probes"}, Laps: 2, TopicPrefix: prefix, Workers: 2 * cores,
		})
		runtimetrace.Stop()
		check(b, err)
		a.countAndDelete(b, topic)
		var total time.Duration
		times := busyTimes(b, &recorded)
		for _, busy := range times {
			total += busy
		}
		return readings{"busiest-share": slices.Max(times).Seconds() / total.Seconds()}
	}
	send(2) // The broker's compiler warms up.
	race(b, contender{"two", func() readings { return send(2) }}, contender{"four", func() readings { return send(4) }})
}
