package bench

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/tracekit/tracekit/internal/base/words"
	"github.com/tracekit/tracekit/internal/bench/expect"
	"github.com/tracekit/tracekit/internal/bench/plan"
	"github.com/tracekit/tracekit/internal/bench/result"
	"github.com/tracekit/tracekit/internal/broker"
	"github.com/tracekit/tracekit/replay"
)

const (
	// extraWait is how long a reader that has every row waits for any more, unless it has been given a Drain.
	extraWait = time.Second
	// endlessFactor is how many times as long it waits for a job that still writes, but answers nothing new.
	endlessFactor = 10
)

// CheckJudging returns why a job's output cannot be judged with some settings.
func (c Measuring) CheckJudging() error {
	switch {
	case len(c.Topics) == 0:
		return broker.Misuse(errors.New("--expect needs the job's output: name it with --topic"))
	case c.Group != "":
		return broker.Misuse(errors.New("--expect needs all of the output, so leave --group out"))
	}
	return nil
}

// judge uses a measurer to follow the senders, and hands a job's messages to a checker.
// The tally's lock guards that too.
type judge struct {
	reading *measurer
	checker *expect.Checker
	// advanced is when the job last got on with the expected rows, or else when it first wrote.
	advanced time.Time
}

// Judge reads a job's output, and compares it with the expected rows. Live, it ends when the stamped replay has, and
// nothing more comes. Under FromStart it ends where the topics end now.
func Judge(ctx context.Context, c Measuring, checker *expect.Checker) (*result.Result, error) {
	if err := errors.Join(c.CheckJudging(), c.check()); err != nil {
		return nil, err
	}
	m := newMeasurer(c)
	j := &judge{reading: m, checker: checker}
	r := newResult()
	var err error
	r.Broker, err = c.From.Describe(ctx, c.fullTopics())
	if err != nil {
		return nil, err
	}
	r.Broker.Producer = nil // A reader does not know the job's settings.

	if stored, ok := c.From.(broker.Recorder); ok && c.FromStart && c.From.Kind().Has(broker.FromStart) {
		err = j.readStored(ctx, stored)
	} else {
		err = j.readLive(ctx)
	}
	if err != nil && !errors.Is(err, context.Canceled) {
		return nil, err
	}
	senders := m.addSenders(r)
	if checker.Timed() {
		j.timeAnswers()
	}
	r.Answers = checker.Answers()
	r.Raw = m.tally.raw(senders)
	r.Compute()
	return r, ctx.Err()
}

func (j *judge) take(messages []replay.Message) error {
	m := j.reading
	now := time.Now()
	m.tally.mu.Lock()
	defer m.tally.mu.Unlock()
	for _, message := range messages {
		// A job may give a window's result the headers of the heartbeat that closed it, but then it has a key.
		if message.IsHeartbeat() && len(message.Key) == 0 {
			continue
		}
		changes := j.checker.Changes()
		j.checker.Add(message.Key, message.Value, m.tally.clock.micros(now))
		if j.checker.Changes() != changes || j.advanced.IsZero() {
			j.advanced = now
		}
		m.tally.deliveries++
		m.tally.active = now
		if m.config.Keep != nil {
			m.config.Keep(message.Value)
		}
	}
	return nil
}

func (j *judge) readStored(ctx context.Context, from broker.Recorder) error {
	m := j.reading
	return from.Record(ctx, broker.Recording{
		Topics:    m.config.fullTopics(),
		FromStart: true,
		UntilNow:  true,
		Ready:     func() error { return nil },
		Progress: func(float64) {
			received, _ := m.tally.progress()
			m.config.Progress(received)
		},
		Take: func(d broker.Delivery) error {
			messages := make([]replay.Message, len(d.Messages))
			for i, stored := range d.Messages {
				messages[i] = replay.Message{Key: stored.Key, Value: stored.Value, Headers: stored.Headers}
			}
			return j.take(messages)
		},
	})
}

func (j *judge) readLive(ctx context.Context) error {
	m := j.reading
	running, fail := context.WithCancelCause(ctx)
	defer fail(nil)
	topics := m.config.fullTopics()
	stop, err := m.config.From.Subscribe(ctx, broker.Subscription{Topics: topics, Handle: j.take, Fail: fail})
	if err != nil {
		return err
	}
	defer stop()
	m.wantsMilestones = j.checker.Timed()
	m.listen(ctx)
	defer m.control.close()
	m.config.Note("waiting for the job's output on " + strings.Join(topics, ", "))
	if m.config.Ready != nil {
		m.config.Ready()
	}
	m.watch(running, j.over)
	return context.Cause(running)
}

// missingWait is how long a job may be silent before its rows count as missing.
func (c Measuring) missingWait() time.Duration {
	var allowed time.Duration
	for _, bound := range c.Bounds {
		allowed = max(allowed, time.Duration(bound.Micros)*time.Microsecond)
	}
	return cmp.Or(c.Drain, plan.DefaultDrain+allowed)
}

// over reports whether every row has come and the senders have ended, or nothing new has come for too long.
func (j *judge) over(_ int64, began time.Time) bool {
	m := j.reading
	m.tally.mu.Lock()
	defer m.tally.mu.Unlock()
	if m.waiting() {
		return false
	}
	wait := m.config.missingWait()
	switch {
	case m.sendersHaveEnded() && j.checker.Complete():
		wait = cmp.Or(m.config.Drain, extraWait)
	case !m.sendersHaveEnded() && m.shards > 0: // A running sender is heard only once for each ping.
		wait = max(wait, plan.DefaultDrain)
	}
	if m.quietSince(began) > wait {
		return true
	}
	limit := endlessFactor * wait
	endless := time.Since(j.advanced) > limit && time.Since(m.lastHeard) > limit && !j.advanced.IsZero()
	if endless {
		m.config.Warn(fmt.Sprintf("the job still writes, but has answered nothing new for %s, "+
			"so the rest is not read: to wait longer, raise --drain", limit))
	}
	return endless
}

// timeAnswers records each answer's latency, from when the last of the senders reached the time that it waited for.
func (j *judge) timeAnswers() {
	m := j.reading
	switch {
	case m.config.FromStart:
		m.config.Warn("with --from-start the answers are judged, but not timed")
		return
	case m.shards == 0 || len(m.reader.counts.Whole) < m.shards:
		m.config.Warn("the answers are not timed, since no replay was heard to begin: " +
			"start replay --stamp after this, with the same --topic-prefix or the one in --sender-prefix")
		return
	}
	for _, milestones := range m.milestones {
		sortMilestones(milestones)
	}
	var unreached int64
	for dueMillis, arrival := range j.checker.Arrivals() {
		s, reached := j.sampleOf(dueMillis, arrival)
		if reached {
			m.tally.record(s)
		} else {
			unreached++
		}
	}
	if unreached > 0 {
		m.config.Warn(fmt.Sprintf("the replay never passed through the --due time of %s, which is not timed: "+
			"check that column, and replay with --heartbeat", words.Count(unreached, "answer")))
	}
}

// sampleOf returns an answer's times on the clock of the sender that was the last to reach its event time.
func (j *judge) sampleOf(dueMillis int64, arrival expect.Arrival) (last sample, reached bool) {
	m := j.reading
	for _, shard := range slices.Sorted(maps.Keys(m.milestones)) {
		due, ok := reachedAt(m.milestones[shard], dueMillis)
		arrived := arrival.Micros + m.tally.offsets.of(shard).clock.Offset
		if ok && (!reached || arrived-due < last.arrived-last.due) {
			last = sample{shard: shard, due: due, sent: due, arrived: arrived, messages: 1, bytes: arrival.Bytes}
			reached = true
		}
	}
	return last, reached
}
