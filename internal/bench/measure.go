package bench

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/tracekit/tracekit/internal/bench/plan"
	"github.com/tracekit/tracekit/internal/bench/result"
	"github.com/tracekit/tracekit/internal/broker"
	"github.com/tracekit/tracekit/internal/wire"
)

const (
	pingInterval = time.Second
	stampRemedy  = "send with replay --stamp, and have a job in between copy the header tracekit"
	watchTick    = 50 * time.Millisecond
)

// Measuring is the settings of the reading half of a measurement.
type Measuring struct {
	From broker.Broker
	// Topics are named without their Prefix. None stands for all that a replay writes.
	Topics []string
	Prefix string
	// Sender and SenderPrefix say where the stamped replay writes.
	Sender       broker.Broker
	SenderPrefix string

	// Group shares the messages with other readers, whose results are then to be merged.
	Group string
	// Run is the run to follow. Zero stands for the first to be seen or, with FromStart, the latest.
	Run       int32
	FromStart bool
	// Duration, if set, ends the reading sooner. Drain is as in Config.
	Duration, Drain time.Duration
	// Bounds are the latencies that a job is allowed. Without a Drain, Judge waits that much longer for a missing row.
	Bounds []result.Bound

	// Ready, if set, is called by Judge once no later message can be missed.
	Ready func()
	// Keep, if set, is given each value that Judge reads, which is valid until it returns.
	Keep       func(value []byte)
	Progress   func(received int64)
	Note, Warn func(string)
}

// topics returns the topics to read, each once and without the prefix.
func (c Measuring) topics() []string {
	if len(c.Topics) == 0 {
		return wire.Topics
	}
	return slices.Compact(slices.Sorted(slices.Values(c.Topics)))
}

// fullTopics returns the same with the prefix.
func (c Measuring) fullTopics() (topics []string) {
	for _, topic := range c.topics() {
		topics = append(topics, c.Prefix+topic)
	}
	return topics
}

// check refuses what the brokers cannot do.
func (c Measuring) check() error {
	if c.FromStart && !broker.Queues(c.From) { // A queue is read from its start in any case.
		if err := c.From.Kind().Require(broker.FromStart); err != nil {
			return err
		}
	}
	for _, topic := range c.topics() {
		if err := c.From.Kind().CheckTopic(c.Prefix + topic); err != nil {
			return broker.Misuse(err)
		}
		if err := c.Sender.Kind().CheckTopic(c.SenderPrefix + topic); err != nil {
			return broker.Misuse(err)
		}
	}
	return nil
}

// measurer counts a run's messages, and follows its senders on the control topic.
type measurer struct {
	config  Measuring
	name    string
	control controlClient
	tally   *tally
	reader  *readerTally
	// caughtUp is closed when our first ping comes back, since all that the control topic held before is then read.
	caughtUp        chan struct{}
	wantsMilestones bool

	// The tally's lock guards the rest.
	backlog    []controlMessage // what the control topic held before
	shards     int
	ended      map[int32]controlMessage
	milestones map[int32][]milestone // by shard
	lastHeard  time.Time
	warned     bool
}

func newMeasurer(c Measuring) *measurer {
	m := &measurer{
		config:   c,
		name:     rand.Text()[:8],
		tally:    newTally(c.Run, c.topics(), newWallClock(0)),
		caughtUp: make(chan struct{}),
		ended:    map[int32]controlMessage{},

		milestones: map[int32][]milestone{},
	}
	m.tally.offsets = newOffsets(m.tally.record)
	m.reader = m.tally.addReader(result.Reader{Name: cmp.Or(c.Group, m.name), Partial: c.Group != ""})
	m.control.receive = m.receive
	m.control.fail = func(err error) { c.Warn(fmt.Sprintf("the sender's clock and count cannot be had: %v", err)) }
	return m
}

// Measure reads one stamped run until its senders have ended and nothing more comes.
func Measure(ctx context.Context, c Measuring) (*result.Result, error) {
	if err := c.check(); err != nil {
		return nil, err
	}
	m := newMeasurer(c)
	r := newResult()
	topics := c.fullTopics()
	// This also shows at once whether the broker is there.
	described, err := c.From.Describe(ctx, topics)
	if err != nil {
		return nil, err
	}
	r.Broker = described

	running, fail := context.WithCancelCause(ctx)
	defer fail(nil)
	subscription := m.tally.subscription(m.reader, 0, topics, fail)
	subscription.Group = c.Group
	subscription.FromStart = c.FromStart
	if c.FromStart { // The latest run has to be known before the first stored message is counted.
		m.listen(ctx)
	}
	stop, err := c.From.Subscribe(ctx, subscription)
	if err != nil {
		m.control.close()
		return nil, err
	}
	if !c.FromStart { // Since we subscribed first, we miss no message of a sender that we hear begin.
		m.listen(ctx)
		c.Note("waiting for stamped messages on " + strings.Join(topics, ", "))
	}
	m.watch(running, m.over)
	stop()
	m.control.close()

	// The topics may have been made since the first look.
	if described, err := c.From.Describe(context.WithoutCancel(ctx), topics); err == nil {
		r.Broker = described
	}
	r.Broker.Producer = nil // A reader does not know the sender's settings.
	return m.finish(r, context.Cause(running))
}

// listen opens the control topic. A measurement can do without it, so a failure is only a warning.
func (m *measurer) listen(ctx context.Context) {
	err := m.control.open(ctx, m.config.Sender, m.config.SenderPrefix, m.config.FromStart)
	if err == nil {
		err = m.catchUp(ctx)
	}
	if err != nil && ctx.Err() == nil {
		m.control.fail(err)
	}
}

// catchUp waits for our first ping to come back.
func (m *measurer) catchUp(ctx context.Context) error {
	acknowledged := m.ping(0, 0)
	timeout := time.After(controlTimeout)
	for {
		select {
		case err := <-acknowledged:
			if err != nil {
				return err
			}
		case <-m.caughtUp:
			return nil
		case <-timeout:
			if cause := broker.LastError(m.control.publisher); cause != nil {
				return cause
			}
			return errors.New("the broker does not pass on our signals")
		case <-ctx.Done():
			return ctx.Err()
		}
	}
}

func (m *measurer) ping(run, shard int32) <-chan error {
	now := m.tally.clock.micros(time.Now())
	return m.control.send(controlMessage{
		Kind: ping, Run: run, Shard: shard, Reader: m.name, Asked: now, WantsMilestones: m.wantsMilestones,
	})
}

// receive keeps the messages from before our first ping, and then applies them newest first.
// The run that is followed is therefore the latest.
func (m *measurer) receive(message controlMessage, at time.Time) {
	m.tally.mu.Lock()
	defer m.tally.mu.Unlock()
	select {
	case <-m.caughtUp:
		m.apply(message, at)
		return
	default:
	}
	switch {
	case message.Kind == begin || message.Kind == end:
		m.backlog = append(m.backlog, message)
	case message.Kind == ping && message.Reader == m.name:
		for _, earlier := range slices.Backward(m.backlog) {
			m.apply(earlier, at)
		}
		close(m.caughtUp)
	}
}

func (m *measurer) apply(message controlMessage, at time.Time) {
	// An end that comes before all else belongs to a run that we have missed.
	missed := message.Kind == end && m.tally.run == 0 && !m.config.FromStart
	if message.Kind == ping || message.Run == 0 || missed {
		return
	}
	if m.tally.run == 0 {
		m.tally.run = message.Run
	}
	if message.Run != m.tally.run {
		return
	}
	m.shards = message.Shards
	m.lastHeard = at
	if m.wantsMilestones {
		m.milestones[message.Shard] = append(m.milestones[message.Shard], message.Milestones...)
	}
	switch {
	case message.Kind == begin && !slices.Contains(m.reader.counts.Whole, message.Shard):
		m.reader.counts.Whole = append(m.reader.counts.Whole, message.Shard)
		m.ping(message.Run, message.Shard)
	case message.Kind == pong && message.Reader == m.name:
		more := m.tally.offsets.addRoundTrip(message.Shard, message.Asked, message.Answered, m.tally.clock.micros(at))
		if more {
			m.ping(message.Run, message.Shard)
		}
	case message.Kind == end && message.Sender != nil && message.Setup != nil && message.Machine != nil:
		m.ended[message.Shard] = message
		if len(m.ended) == m.shards && m.config.Group != "" {
			m.config.Note("the senders have ended; a member of a group cannot know its share, and so waits out --drain")
		}
	}
}

// watch returns when the run is over. Until then it reports progress and keeps asking the senders for the time.
func (m *measurer) watch(ctx context.Context, over func(received int64, began time.Time) bool) {
	began := time.Now()
	pinged := began
	for m.config.Duration == 0 || time.Since(began) < m.config.Duration {
		if time.Since(pinged) >= pingInterval {
			m.ping(0, 0)
			pinged = time.Now()
		}
		received := m.tally.distinct()
		m.config.Progress(received)
		if ctx.Err() != nil {
			return
		}
		m.warnIfUnstamped()
		if over(received, began) {
			return
		}
		time.Sleep(watchTick)
	}
}

// waiting reports whether there has been no sign of a run yet. The caller holds the tally's lock.
func (m *measurer) waiting() bool {
	return m.tally.active.IsZero() && m.lastHeard.IsZero() && !m.config.FromStart
}

func (m *measurer) warnIfUnstamped() {
	m.tally.mu.Lock()
	defer m.tally.mu.Unlock()
	if m.waiting() && m.tally.ignored > 0 && !m.warned {
		m.warned = true
		m.config.Warn("messages come with no stamp of the run: " + stampRemedy)
	}
}

// over reports whether all has arrived, or nothing has for too long.
func (m *measurer) over(received int64, began time.Time) bool {
	m.tally.mu.Lock()
	defer m.tally.mu.Unlock()
	if m.waiting() {
		return false
	}
	var sent int64
	for _, message := range m.ended {
		sent -= message.Sender.Injected.Dropped
		for _, topic := range message.Sender.Topics {
			sent += topic.Messages
		}
	}
	complete := m.sendersHaveEnded() && received >= sent
	quiet := m.quietSince(began)
	return quiet > cmp.Or(m.config.Drain, plan.DefaultDrain) || complete && quiet > 5*duplicateWait
}

func (m *measurer) sendersHaveEnded() bool { return m.shards > 0 && len(m.ended) == m.shards }

// quietSince returns for how long there has been neither a message nor a sign of a sender.
func (m *measurer) quietSince(began time.Time) time.Duration {
	return time.Since(slices.MaxFunc([]time.Time{m.tally.active, m.lastHeard, began}, time.Time.Compare))
}

// addSenders notes in a result what the senders have told of themselves, and their clocks. It returns their counts.
func (m *measurer) addSenders(r *result.Result) (senders []*result.Sender) {
	for _, shard := range slices.Sorted(maps.Keys(m.ended)) {
		message := m.ended[shard]
		senders = append(senders, message.Sender)
		r.Setup = *message.Setup
		r.AddMachines(*message.Machine)
	}
	r.Clocks = m.tally.offsets.finish()
	return senders
}

// finish completes the result, given why the reading has stopped.
func (m *measurer) finish(r *result.Result, err error) (*result.Result, error) {
	senders := m.addSenders(r)
	r.Ignored = m.tally.ignored
	r.Raw = m.tally.raw(senders)
	if m.config.FromStart {
		r.Invalidate("with --from-start the counts hold, but a latency includes the time before this reader began")
	}
	if err != nil && !errors.Is(err, context.Canceled) {
		r.Invalidate("the reading broke off: " + err.Error())
	}
	r.Compute()
	switch {
	case m.tally.deliveries > 0:
	case err != nil:
		return nil, err
	case m.tally.ignored > 0:
		return nil, fmt.Errorf("none of the %d messages has this run's stamp: %s", m.tally.ignored, stampRemedy)
	default:
		return nil, errors.New("no message came: check the topics, and start replay --stamp after this, " +
			"or add --from-start")
	}
	if len(m.ended) < max(m.shards, 1) || len(m.reader.counts.Whole) < m.shards {
		m.config.Warn("this reader has not heard a sender both begin and end, " +
			"so for that one only gaps count as lost, and sent is what they imply")
	}
	return r, err
}
