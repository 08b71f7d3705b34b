// Package bench measures what a broker does with a replay: how fast messages come through, how long they take, and
// whether each arrives once and in order.
//
// A stamper numbers and times the messages as they leave, and a tally counts them as they arrive. Run has both in
// one process. Replay and Measure are its two halves, which may be on different hosts.
package bench

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/tracekit/tracekit/internal/base/words"
	"github.com/tracekit/tracekit/internal/bench/plan"
	"github.com/tracekit/tracekit/internal/bench/result"
	"github.com/tracekit/tracekit/internal/broker"
	"github.com/tracekit/tracekit/replay"
)

const (
	maxConnections = 10_000
	maxSplit       = 64
	// duplicateWait is how long a duplicate has to show up, once all else is in.
	duplicateWait  = 100 * time.Millisecond
	cleanUpTimeout = time.Minute
)

// Config is one run. A number of publishers, subscribers or consumers that is zero stands for one.
type Config struct {
	Source  replay.Source
	Options replay.Options
	// Via, if set, is the broker that all but the loops pass through, on their way to To.
	To, Via broker.Broker

	Publishers int
	// Each subscriber gets every message, and shares them among its consumers.
	Subscribers, Consumers int
	// Split deals each table's partitions out over that many topics.
	Split int

	Warmup time.Duration
	// Drain is how long to wait, with nothing arriving, before what is missing counts as lost.
	Drain      time.Duration
	KeepTopics bool
	Setup      result.Setup
}

// Check returns what is wrong with the settings, whatever the dataset.
func (c Config) Check() error {
	readers := int64(max(c.Subscribers, 1)) * int64(min(max(c.Consumers, 1), maxConnections+1))
	bySensor := slices.Contains([]replay.Partitioner{"", replay.BySensor, replay.Single}, c.Options.Partitioner)
	switch {
	case c.Publishers > maxConnections:
		return fmt.Errorf("--publishers can be up to %s", words.Number(maxConnections))
	case c.Subscribers > maxConnections || readers > maxConnections:
		return fmt.Errorf("--subscribers times --consumers can be up to %s", words.Number(maxConnections))
	case c.Split > maxSplit:
		return fmt.Errorf("--split can be up to %d", maxSplit)
	case c.Via != nil && (c.Split > 1 || !bySensor):
		return errors.New("with --via the relay partitions by sensor: leave out --split and --partitioner")
	}
	return c.Options.Check()
}

// Run replays a source into topics of its own, reads them back, and removes them.
// A run that was cut short returns a result beside its error.
func Run(ctx context.Context, c Config) (*result.Result, error) {
	if err := c.Check(); err != nil {
		return nil, err
	}
	c.Publishers = max(c.Publishers, 1)
	c.Subscribers = max(c.Subscribers, 1)
	c.Split = max(c.Split, 1)
	r := newResult()
	r.Setup = c.Setup
	running, fail := context.WithCancelCause(ctx)
	defer fail(nil)

	s := newStamper(newRunID(), c.Source, c.Options, c.Warmup, c.To)
	c.Options.TopicPrefix += fmt.Sprintf("tracekit-bench-%d.", s.run)
	conns := &connections{config: c, stamper: s, fail: fail}
	s.split = c.Split
	s.connect = conns.open
	defer conns.cleanUp(context.WithoutCancel(ctx))

	summary, err := replay.Run(running, c.Source, s, c.Options)
	if cause := failure(running); cause != nil {
		err = cause
	}
	if summary.Sent+summary.Dropped == 0 {
		nothing := errors.New("there was no message to send: check the filters, or allow a longer --duration")
		return nil, cmp.Or(ctx.Err(), err, nothing)
	}
	sender := s.summary(summary, err)
	drain(running, c, conns.tally, sender)
	if conns.relay != nil {
		sender.Throttled = max(sender.Throttled, conns.relay.Throttled().Microseconds())
	}
	conns.close()

	r.Ignored = conns.tally.ignored
	r.Raw = conns.tally.raw([]*result.Sender{sender})
	r.Broker = conns.described
	r.Via = conns.describedVia
	if cause := failure(running); err == nil && cause != nil {
		err = cause
		r.Invalidate("the run broke off: " + err.Error())
	}
	if ctx.Err() != nil && !summary.Finished {
		r.Invalidate("it was interrupted, so its settings stand for a longer one")
	}
	r.Compute()
	return r, cmp.Or(err, ctx.Err())
}

// newResult returns the result of a run that starts now, on this machine.
func newResult() *result.Result {
	return &result.Result{Started: time.Now().UTC().Truncate(time.Second), Machines: []result.Machine{ThisMachine()}}
}

// failure returns why a context ended, unless it was only cancelled.
func failure(ctx context.Context) error {
	if err := context.Cause(ctx); !errors.Is(err, context.Canceled) {
		return err
	}
	return nil
}

// drain waits for the messages that are on their way. It does so even after Ctrl-C, since they would count as lost.
func drain(running context.Context, c Config, t *tally, sender *result.Sender) {
	var handed int64
	for _, sent := range sender.Topics {
		handed += sent.Handed
	}
	wantDeliveries := handed * int64(c.Subscribers)
	// A broker's duplicates may make up the number of deliveries while other messages are still to come.
	wantDistinct := (handed - sender.Injected.Duplicated) * int64(c.Subscribers)
	quietSince := time.Now()
	for failure(running) == nil {
		deliveries, active := t.progress()
		if active.After(quietSince) {
			quietSince = active
		}
		quiet := time.Since(quietSince)
		if quiet > cmp.Or(c.Drain, plan.DefaultDrain) {
			return
		}
		if quiet > duplicateWait && deliveries >= wantDeliveries && t.distinct() >= wantDistinct {
			return
		}
		time.Sleep(10 * time.Millisecond)
	}
}
