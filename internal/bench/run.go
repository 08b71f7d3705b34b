package bench

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/tracekit/tracekit/internal/base/words"
	"github.com/tracekit/tracekit/internal/transport"
	"github.com/tracekit/tracekit/replay"
)

const (
	// DefaultDrain outlasts the choice of a new leader.
	DefaultDrain = 10 * time.Second
	// PerTopic is the number of consumers that gives each topic one of its own.
	PerTopic = -1

	maxConnections = 10_000
	maxSplit       = 64
	// afterLast is how long a duplicate has to show up, once all else is in.
	afterLast      = 100 * time.Millisecond
	cleanUpTimeout = time.Minute
)

// Config is one run. Zero stands for one of each kind of connection.
type Config struct {
	Source  replay.Source
	Options replay.Options
	// Via, if set, is the broker that all but the loops pass through, on their way to To.
	To, Via transport.Broker

	Publishers int
	// Each subscriber gets every message, and shares them among its consumers.
	Subscribers, Consumers int
	// Split deals each table's partitions out over that many topics.
	Split int

	Warmup time.Duration
	// Drain is how long to wait, with nothing arriving, before what is missing counts as lost.
	Drain      time.Duration
	KeepTopics bool
	Setup      Setup
}

// Check returns what is wrong with the settings, whatever the dataset.
func (c Config) Check() error {
	switch readers := int64(max(c.Subscribers, 1)) * int64(min(max(c.Consumers, 1), maxConnections+1)); {
	case c.Publishers > maxConnections:
		return fmt.Errorf("--publishers can be up to %s", words.Number(maxConnections))
	case c.Subscribers > maxConnections || readers > maxConnections:
		return fmt.Errorf("--subscribers times --consumers can be up to %s", words.Number(maxConnections))
	case c.Split > maxSplit:
		return fmt.Errorf("--split can be up to %d", maxSplit)
	case c.Via != nil && (c.Split > 1 || !slices.Contains([]replay.Partitioner{"", replay.BySensor, replay.Single}, c.Options.Partitioner)):
		return errors.New("with --via the relay partitions by sensor: leave out --split and --partitioner")
	}
	return c.Options.Check()
}

// Run replays a source into topics of its own, reads them back, and removes
// them. A run that was cut short has a result beside its error.
func Run(ctx context.Context, c Config) (*Result, error) {
	if err := c.Check(); err != nil {
		return nil, err
	}
	c.Publishers, c.Subscribers, c.Split = max(c.Publishers, 1), max(c.Subscribers, 1), max(c.Split, 1)
	result := &Result{Started: time.Now().UTC().Truncate(time.Second), Setup: c.Setup, Machines: []Machine{thisMachine()}}
	running, fail := context.WithCancelCause(ctx)
	defer fail(nil)

	s := newStamper(newRunID(), c.Source, c.Options, c.Warmup, c.To)
	c.Options.TopicPrefix += fmt.Sprintf("tracekit-bench-%d.", s.run)
	r := &rig{Config: c, stamper: s, fail: fail}
	s.split, s.connect = c.Split, r.connect
	cleanUp, cancel := context.WithCancel(context.WithoutCancel(ctx))
	defer cancel()
	defer r.dismantle(cleanUp)

	summary, err := replay.Run(running, c.Source, s, c.Options)
	if err = cmp.Or(failure(running), err); summary.Sent+summary.Dropped == 0 {
		return nil, cmp.Or(ctx.Err(), err, errors.New("there was no message to send: check the filters, or allow a longer --duration"))
	}
	sender := s.account(summary, err)
	r.drain(cleanUp, running, sender)
	if r.relay != nil {
		sender.Throttled = max(sender.Throttled, r.relay.Throttled().Microseconds())
	}
	r.disconnect()

	result.Ignored, result.Evidence = r.tally.ignored, r.tally.evidence([]*Sender{sender})
	result.Broker, result.Via = r.described, r.describedVia
	if late := failure(running); err == nil && late != nil {
		err = late
		result.invalidate("the run broke off: " + err.Error())
	}
	if ctx.Err() != nil && !summary.Finished {
		result.invalidate("it was interrupted, so its settings stand for a longer one")
	}
	result.conclude()
	return result, cmp.Or(err, ctx.Err())
}

// failure returns why a context ended, unless it was only cancelled.
func failure(ctx context.Context) error {
	if err := context.Cause(ctx); !errors.Is(err, context.Canceled) {
		return err
	}
	return nil
}

func newStamper(run int32, source replay.Source, o replay.Options, warmup time.Duration, to transport.Broker) *stamper {
	_, unit := splitRate(o.Rate)
	return &stamper{
		run: run, shard: int32(o.Shard), clock: newWallClock(0), split: 1, acknowledges: to == nil || to.Acknowledges(),
		warmup: newWarmup(warmup, source.Manifest(), o, unit == "max"), pace: &pace{unlimited: unit == "max", lateness: newRecorder(fineDigits)},
	}
}

// drain waits for what is on its way, even after Ctrl-C, since it would count as lost.
func (r *rig) drain(ctx, running context.Context, sender *Sender) {
	var handed int64
	for _, sent := range sender.Topics {
		handed += sent.Handed
	}
	since := time.Now()
	for ctx.Err() == nil && failure(running) == nil {
		deliveries, active := r.tally.progress()
		if active.After(since) {
			since = active
		}
		// Duplicates may make up the number while others are still to come.
		if quiet := time.Since(since); quiet > cmp.Or(r.Drain, DefaultDrain) ||
			quiet > afterLast && deliveries >= handed*int64(r.Subscribers) && r.tally.distinct() >= (handed-sender.Injected.Duplicated)*int64(r.Subscribers) {
			return
		}
		time.Sleep(10 * time.Millisecond)
	}
}
