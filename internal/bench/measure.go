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

	"github.com/tracekit/tracekit/internal/transport"
)

const (
	pingInterval = time.Second
	stampRemedy  = "send with replay --stamp, and have a job in between copy the header tracekit"
	watchTick    = 50 * time.Millisecond
)

// Measuring is the reading half of a measurement.
type Measuring struct {
	From transport.Broker
	// Topics are without their Prefix.
	Topics []string
	Prefix string
	// Sender and SenderPrefix say where the stamped replay writes.
	Sender       transport.Broker
	SenderPrefix string

	// Group shares the messages with other readers, whose results are then to be merged.
	Group string
	// Run is the one to follow. Zero stands for the first to be seen or, with FromStart, the latest.
	Run       int32
	FromStart bool
	// Duration, if set, ends it sooner. Drain is as in Config.
	Duration, Drain time.Duration

	Progress   func(received int64)
	Note, Warn func(string)
}

// meter is a reader's end of the channel. The tally's lock covers it too.
type meter struct {
	Measuring
	channel
	tally  *tally
	reader *readerTally
	name   string

	// backlog is what the channel held before us. It is open until our first ping comes back.
	backlog  []signal
	caughtUp chan struct{}

	shards    int
	ended     map[int32]signal
	lastHeard time.Time
	warned    bool
}

// Measure reads one stamped run until its senders have ended and nothing more comes.
func Measure(ctx context.Context, config Measuring) (*Result, error) {
	m := &meter{
		Measuring: config, tally: newTally(config.Run, config.Topics, newWallClock(0)), name: rand.Text()[:8],
		caughtUp: make(chan struct{}), ended: map[int32]signal{},
	}
	m.tally.offsets = &offsets{record: m.tally.record, shards: map[int32]*estimate{}}
	m.reader = m.tally.addReader(Reader{Name: cmp.Or(m.Group, m.name), Partial: m.Group != ""})
	result := &Result{Started: time.Now().UTC().Truncate(time.Second), Machines: []Machine{thisMachine()}}
	var topics []string
	for _, topic := range m.Topics {
		topics = append(topics, m.Prefix+topic)
	}
	// This also shows at once whether the broker is there.
	var err error
	if result.Broker, err = m.From.Describe(ctx, topics); err != nil {
		return nil, err
	}
	running, fail := context.WithCancelCause(ctx)
	defer fail(nil)
	subscription := m.tally.subscription(m.reader, 0, topics, fail)
	subscription.Group, subscription.FromStart = m.Group, m.FromStart
	if m.FromStart { // the run has to be chosen first
		m.listen(ctx)
	}
	stop, err := m.From.Subscribe(ctx, subscription)
	if err != nil {
		m.close()
		return nil, err
	}
	if !m.FromStart { // a sender that we hear begin can then lose nothing unseen
		m.listen(ctx)
		m.Note("waiting for stamped messages on " + strings.Join(topics, ", "))
	}
	m.watch(running)
	stop()
	m.close()

	if described, err := m.From.Describe(context.WithoutCancel(ctx), topics); err == nil {
		result.Broker = described // the topics may be new
	}
	result.Broker.Producer = nil // those are the sender's to tell
	return m.conclude(result, context.Cause(running))
}

func (m *meter) listen(ctx context.Context) {
	fail := func(err error) { m.Warn(fmt.Sprintf("the sender's clock and count cannot be had: %v", err)) }
	err := m.open(ctx, m.Sender, m.SenderPrefix, m.FromStart, m.hear, fail)
	if err == nil {
		err = m.catchUp(ctx)
	}
	if err != nil && ctx.Err() == nil {
		fail(err)
	}
}

// catchUp waits for our first ping to come back.
func (m *meter) catchUp(ctx context.Context) error {
	answer, timeout := m.ping(0, 0), time.After(signalTimeout)
	for {
		select {
		case err := <-answer:
			if err != nil {
				return err
			}
		case <-m.caughtUp:
			return nil
		case <-timeout:
			return cmp.Or(transport.LastError(m.publisher), errors.New("the broker does not pass on our signals"))
		case <-ctx.Done():
			return ctx.Err()
		}
	}
}

func (m *meter) ping(run, shard int32) <-chan error {
	return m.say(signal{Kind: ping, Run: run, Shard: shard, Reader: m.name, Asked: m.tally.clock.micros(time.Now())})
}

func (m *meter) hear(s signal, at time.Time) {
	m.tally.mu.Lock()
	defer m.tally.mu.Unlock()
	select {
	case <-m.caughtUp:
		m.take(s, at)
		return
	default:
	}
	switch {
	case s.Kind == begin || s.Kind == end:
		m.backlog = append(m.backlog, s)
	case s.Kind == ping && s.Reader == m.name:
		for _, earlier := range slices.Backward(m.backlog) {
			m.take(earlier, at)
		}
		close(m.caughtUp)
	}
}

func (m *meter) take(s signal, at time.Time) {
	// An end that comes before all else is that of a run which we have missed.
	if s.Kind == ping || s.Run == 0 || s.Kind == end && m.tally.run == 0 && !m.FromStart || !m.tally.follows(s.Run) {
		return
	}
	m.shards, m.lastHeard = s.Shards, at
	switch {
	case s.Kind == begin && !slices.Contains(m.reader.Whole, s.Shard):
		m.reader.Whole = append(m.reader.Whole, s.Shard)
		m.ping(s.Run, s.Shard)
	case s.Kind == pong && s.Reader == m.name && m.tally.offsets.note(s.Shard, s.Asked, s.Answered, m.tally.clock.micros(at)):
		m.ping(s.Run, s.Shard)
	case s.Kind == end && s.Sender != nil && s.Setup != nil && s.Machine != nil:
		if m.ended[s.Shard] = s; len(m.ended) == m.shards && m.Group != "" {
			m.Note("the senders have ended; a member of a group cannot know its share, and so waits out --drain")
		}
	}
}

// watch returns when the run is over.
func (m *meter) watch(ctx context.Context) {
	began, pinged := time.Now(), time.Now()
	for ; m.Duration == 0 || time.Since(began) < m.Duration; time.Sleep(watchTick) {
		if time.Since(pinged) >= pingInterval {
			m.ping(0, 0)
			pinged = time.Now()
		}
		received := m.tally.distinct()
		if m.Progress(received); ctx.Err() != nil || m.over(received, began) {
			return
		}
	}
}

func (m *meter) over(received int64, began time.Time) bool {
	m.tally.mu.Lock()
	defer m.tally.mu.Unlock()
	last := slices.MaxFunc([]time.Time{m.tally.active, m.lastHeard, began}, time.Time.Compare)
	if m.tally.active.IsZero() && m.lastHeard.IsZero() && !m.FromStart {
		if m.tally.ignored > 0 && !m.warned {
			m.warned = true
			m.Warn("messages come with no stamp of the run: " + stampRemedy)
		}
		return false
	}
	var sent int64
	for _, s := range m.ended {
		sent -= s.Sender.Injected.Dropped
		for _, topic := range s.Sender.Topics {
			sent += topic.Messages
		}
	}
	whole := m.shards > 0 && len(m.ended) == m.shards && received >= sent
	return time.Since(last) > cmp.Or(m.Drain, DefaultDrain) || whole && time.Since(last) > 5*afterLast
}

func (m *meter) conclude(result *Result, err error) (*Result, error) {
	var senders []*Sender
	for _, shard := range slices.Sorted(maps.Keys(m.ended)) {
		s := m.ended[shard]
		senders, result.Setup, result.Machines = append(senders, s.Sender), *s.Setup, addMachines(result.Machines, *s.Machine)
	}
	result.Clocks = m.tally.offsets.finish()
	result.Ignored, result.Evidence = m.tally.ignored, m.tally.evidence(senders)
	if m.FromStart {
		result.invalidate("with --from-start the counts hold, but a latency includes the time before this reader began")
	}
	if err != nil && !errors.Is(err, context.Canceled) {
		result.invalidate("the reading broke off: " + err.Error())
	}
	result.conclude()
	switch {
	case m.tally.deliveries > 0:
	case m.tally.ignored > 0:
		return nil, cmp.Or(err, fmt.Errorf("none of the %d messages has this run's stamp: %s", m.tally.ignored, stampRemedy))
	default:
		return nil, cmp.Or(err, errors.New("no message came: check the topics, and start replay --stamp after this, or add --from-start"))
	}
	if len(m.ended) < max(m.shards, 1) || len(m.reader.Whole) < m.shards {
		m.Warn("this reader has not heard a sender both begin and end, so for that one only gaps count as lost, and sent is what they imply")
	}
	return result, err
}
