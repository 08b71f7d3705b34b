package bench

import (
	"context"
	"errors"
	"fmt"
	"hash/crc32"
	"math"
	"strings"
	"time"

	"github.com/tracekit/tracekit/internal/transport"
	"github.com/tracekit/tracekit/replay"
)

const (
	// Before it starts, a sender answers readers until they have been quiet for so long, up to a bound.
	readersQuiet, readersBound = 400 * time.Millisecond, 5 * time.Second
	signalTimeout              = 10 * time.Second
)

// Stamping makes a replay the sending half of a measurement.
type Stamping struct {
	// Broker is the sink's, or nil where it has none.
	Broker transport.Broker
	Warmup time.Duration
	Setup  Setup
	Note   func(string)
	// ClockAhead sets this sender's clock wrong, for tests.
	ClockAhead time.Duration
}

// CheckStamping returns why a replay with some options cannot be stamped.
func CheckStamping(o replay.Options) error {
	switch {
	case o.Resume != "":
		return errors.New("--stamp numbers the messages of one run from its start, so it cannot go with --resume")
	case o.Shards > 1 && o.StartAt.IsZero():
		return errors.New("stamped shards know each other by their start: give each the same --start-at")
	}
	return nil
}

// Replay is replay.Run with stamps. It tells readers its time and, at the end, what it has sent.
func Replay(ctx context.Context, source replay.Source, sink replay.Sink, o replay.Options, c Stamping) (replay.Summary, error) {
	if err := CheckStamping(o); err != nil {
		return replay.Summary{}, err
	}
	run := newRunID()
	if o.Shards > 1 {
		run = 1 + int32(crc32.ChecksumIEEE(fmt.Append(nil, source.Manifest().Digest, o.StartAt.UnixNano(), o.Shards))%math.MaxInt32)
	}
	s := newStamper(run, source, o, c.Warmup, c.Broker)
	s.clock, s.sinks = newWallClock(c.ClockAhead), []replay.Sink{sink}
	a := &announcer{stamper: s, shards: max(o.Shards, 1), note: c.Note, asked: make(chan struct{}, 1)}
	defer a.close()
	s.connect = func(ctx context.Context, plan replay.Plan) (outlets []*outlet, partitions []int, err error) {
		if partitions, err = sink.Open(ctx, plan); err != nil || plan.DryRun {
			return nil, partitions, err
		}
		for i, topic := range plan.Topics {
			outlets = append(outlets, newOutlet(strings.TrimPrefix(topic.Name, o.TopicPrefix), topic.Table, []replay.Sink{sink}, i))
		}
		if c.Broker == nil {
			return outlets, partitions, nil
		}
		c.Note(fmt.Sprintf("stamping as run %d", run))
		if err := a.begin(ctx, c.Broker, o.TopicPrefix); err != nil && ctx.Err() == nil {
			c.Note(fmt.Sprintf("readers will know neither this clock nor how much was sent: %v", err))
		}
		return outlets, partitions, ctx.Err()
	}
	summary, err := replay.Run(ctx, source, s, o)
	if a.publisher != nil {
		last := a.signal(end)
		last.Sender, last.Setup, last.Machine = s.account(summary, err), &c.Setup, new(thisMachine())
		if lost := a.settled(a.say(last)); lost != nil && err == nil {
			c.Note(fmt.Sprintf("readers may not learn how much was sent: %v", lost))
		}
	}
	return summary, err
}

// announcer is a sender's end of the channel.
type announcer struct {
	channel
	*stamper
	shards int
	note   func(string)
	asked  chan struct{}
}

func (a *announcer) signal(kind signalKind) signal {
	return signal{Kind: kind, Run: a.run, Shard: a.shard, Shards: a.shards}
}

// begin lets the readers take the time while the broker is still idle, when round trips are shortest.
func (a *announcer) begin(ctx context.Context, broker transport.Broker, prefix string) error {
	fail := func(err error) { a.note(fmt.Sprintf("readers can no longer ask for this clock: %v", err)) }
	if err := a.channel.open(ctx, broker, prefix, false, a.hear, fail); err != nil {
		return err
	}
	if err := a.settled(a.say(a.signal(begin))); err != nil {
		return err
	}
	for bound := time.After(readersBound); ; {
		select {
		case <-a.asked:
			continue
		case <-time.After(readersQuiet):
		case <-bound:
		case <-ctx.Done():
		}
		return nil
	}
}

func (a *announcer) hear(s signal, at time.Time) {
	if s.Kind != ping || s.Run != 0 && (s.Run != a.run || s.Shard != a.shard) {
		return
	}
	answer := a.signal(pong)
	answer.Reader, answer.Asked, answer.Answered = s.Reader, s.Asked, a.clock.micros(at)
	if a.say(answer); s.Run != 0 {
		select {
		case a.asked <- struct{}{}:
		default:
		}
	}
}
