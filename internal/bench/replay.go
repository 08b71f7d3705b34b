package bench

import (
	"context"
	"errors"
	"fmt"
	"hash/crc32"
	"maps"
	"math"
	"strings"
	"time"

	"github.com/tracekit/tracekit/internal/bench/result"
	"github.com/tracekit/tracekit/internal/broker"
	"github.com/tracekit/tracekit/replay"
)

// Before it starts, a sender answers readers until they have been quiet for readersQuiet, or at most for readersWait.
const (
	readersQuiet = 400 * time.Millisecond
	readersWait  = 5 * time.Second
)

// Stamping is the settings that make a replay the sending half of a measurement.
type Stamping struct {
	// Broker is the broker behind the sink, or nil where there is none.
	Broker broker.Broker
	Warmup time.Duration
	Setup  result.Setup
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
func Replay(
	ctx context.Context, source replay.Source, sink replay.Sink, o replay.Options, c Stamping,
) (replay.Summary, error) {
	if err := CheckStamping(o); err != nil {
		return replay.Summary{}, err
	}
	if o.Pseudonymize { // The seed is then a secret, and readers must not learn it.
		c.Setup.Settings = maps.Clone(c.Setup.Settings)
		delete(c.Setup.Settings, "seed")
	}
	s := newStamper(runID(source, o), source, o, c.Warmup, c.Broker)
	s.clock = newWallClock(c.ClockAhead)
	s.sinks = []replay.Sink{sink}
	a := newAnnouncer(s, max(o.Shards, 1), c.Note)
	defer a.control.close()
	s.connect = func(ctx context.Context, plan replay.Plan) ([]*output, []int, error) {
		partitions, err := sink.Open(ctx, plan)
		if err != nil || plan.DryRun {
			return nil, partitions, err
		}
		var outputs []*output
		for i, topic := range plan.Topics {
			outputs = append(outputs, newOutput(strings.TrimPrefix(topic.Name, o.TopicPrefix), topic.Table, s.sinks, i))
		}
		if c.Broker == nil {
			return outputs, partitions, nil
		}
		c.Note(fmt.Sprintf("stamping as run %d", s.run))
		if err := a.begin(ctx, c.Broker, o.TopicPrefix); err != nil && ctx.Err() == nil {
			c.Note(fmt.Sprintf("readers will know neither this clock nor how much was sent: %v", err))
		}
		return outputs, partitions, ctx.Err()
	}
	summary, err := replay.Run(ctx, source, s, o)
	if a.control.isOpen() {
		if failed := a.end(s.summary(summary, err), c.Setup); failed != nil && err == nil {
			c.Note(fmt.Sprintf("readers may not learn how much was sent: %v", failed))
		}
	}
	return summary, err
}

// runID returns a new id, unless there are shards. Those all derive the same id from what they have in common.
func runID(source replay.Source, o replay.Options) int32 {
	if o.Shards <= 1 {
		return newRunID()
	}
	common := fmt.Append(nil, source.Manifest().Digest, o.StartAt.UnixNano(), o.Shards)
	return 1 + int32(crc32.ChecksumIEEE(common)%math.MaxInt32)
}

// announcer speaks for a sender on the control topic.
type announcer struct {
	control controlClient
	stamper *stamper
	shards  int
	// pinged gets a value whenever a reader asks this sender in particular for the time.
	pinged chan struct{}
}

func newAnnouncer(s *stamper, shards int, note func(string)) *announcer {
	a := &announcer{stamper: s, shards: shards, pinged: make(chan struct{}, 1)}
	a.control.receive = a.answerPing
	a.control.fail = func(err error) { note(fmt.Sprintf("readers can no longer ask for this clock: %v", err)) }
	return a
}

func (a *announcer) message(kind controlKind) controlMessage {
	return controlMessage{Kind: kind, Run: a.stamper.run, Shard: a.stamper.shard, Shards: a.shards}
}

// begin lets the readers take the time while the broker is still idle, when round trips are shortest.
func (a *announcer) begin(ctx context.Context, b broker.Broker, prefix string) error {
	if err := a.control.open(ctx, b, prefix, false); err != nil {
		return err
	}
	if err := a.control.sendAndWait(a.message(begin)); err != nil {
		return err
	}
	deadline := time.After(readersWait)
	for {
		select {
		case <-a.pinged:
			continue
		case <-time.After(readersQuiet):
		case <-deadline:
		case <-ctx.Done():
		}
		return nil
	}
}

// end tells the readers what was sent.
func (a *announcer) end(sender *result.Sender, setup result.Setup) error {
	for more := a.stamper.clockLog.take(); len(more) > 0; more = a.stamper.clockLog.take() {
		m := a.message(pong)
		m.Milestones = more
		a.control.send(m)
	}
	m := a.message(end)
	m.Sender = sender
	m.Setup = &setup
	m.Machine = new(ThisMachine())
	return a.control.sendAndWait(m)
}

func (a *announcer) answerPing(m controlMessage, at time.Time) {
	forAll := m.Run == 0
	forUs := m.Run == a.stamper.run && m.Shard == a.stamper.shard
	if m.Kind != ping || !forAll && !forUs {
		return
	}
	if m.WantsMilestones {
		a.stamper.clockLog.start()
	}
	answer := a.message(pong)
	answer.Milestones = a.stamper.clockLog.take()
	answer.Reader = m.Reader
	answer.Asked = m.Asked
	answer.Answered = a.stamper.clock.micros(at)
	a.control.send(answer)
	if forUs {
		select {
		case a.pinged <- struct{}{}:
		default:
		}
	}
}
