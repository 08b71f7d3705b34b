package brokertest

import (
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/tracekit/tracekit/internal/broker"
	"github.com/tracekit/tracekit/replay"
)

// Topic is the one topic that Sender and Reader use.
const Topic = "road"

// patience is long, since a test that passes never waits it out.
const patience = 30 * time.Second

// Eventually waits until what state returns contains a text.
func Eventually(t *testing.T, want string, state func() any) {
	t.Helper()
	ctx, cancel := context.WithTimeout(t.Context(), patience)
	defer cancel()
	var got string
	err := broker.Poll(ctx, time.Millisecond, func() bool {
		got = fmt.Sprint(state())
		return strings.Contains(got, want)
	})
	if err != nil {
		t.Fatalf("got %s, want %q", got, want)
	}
}

// Log collects lines from any goroutine.
type Log struct {
	mu    sync.Mutex
	lines []string
}

// Add appends a line.
func (l *Log) Add(line string) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.lines = append(l.lines, line)
}

// Lines returns the lines so far.
func (l *Log) Lines() []string {
	l.mu.Lock()
	defer l.mu.Unlock()
	return slices.Clone(l.lines)
}

// Await waits until a line contains a text.
func (l *Log) Await(t *testing.T, text string) {
	t.Helper()
	Eventually(t, text, func() any { return l.Lines() })
}

// Sender sends numbered messages to Topic.
type Sender struct {
	Sink broker.Publisher
	Acks broker.Acks
	// Values has the value of each message that has been sent, and Sent its key, value and headers.
	Values, Sent []string
}

// NewSender opens a sink that lasts until the test ends.
func NewSender(t *testing.T, b broker.Broker) *Sender {
	t.Helper()
	sink, err := b.Publisher(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(sink.Close)
	if _, err := sink.Open(t.Context(), replay.Plan{Topics: []replay.Topic{{Name: Topic, Partitions: 1}}}); err != nil {
		t.Fatal(err)
	}
	return &Sender{Sink: sink}
}

// Send sends some more messages, and then overwrites them, as a replay reuses their memory.
func (s *Sender) Send(count int) {
	messages := make([]replay.Message, count)
	for i := range messages {
		number := strconv.Itoa(len(s.Values))
		messages[i] = replay.Message{
			Key:       []byte("bridge/+#%" + number),
			Value:     []byte("value " + number),
			Headers:   []replay.Header{{Key: "number", Value: []byte(number)}},
			Timestamp: time.Now(),
		}
		s.Values = append(s.Values, string(messages[i].Value))
		s.Sent = append(s.Sent, describe(messages[i]))
	}
	s.Acks.Send(s.Sink, messages)
	for _, m := range messages {
		clear(m.Key)
		clear(m.Value)
		clear(m.Headers[0].Value)
	}
}

// Wait returns nil once all messages have been acknowledged, or else the first refusal.
func (s *Sender) Wait(t *testing.T) error {
	ctx, cancel := context.WithTimeout(t.Context(), patience)
	defer cancel()
	return s.Acks.Wait(ctx)
}

// SendUnanswered sends some more messages, and returns once the server has ignored them. It accepts later ones.
func (s *Sender) SendUnanswered(t *testing.T, server *Server, count int) {
	t.Helper()
	want := server.Received() + count
	server.Answer(Ignore)
	s.Send(count)
	Eventually(t, "true", func() any { return server.Received() >= want })
	server.Answer(Accept)
}

// Deliver sends some more messages, and awaits the acknowledgements.
func (s *Sender) Deliver(t *testing.T, count int) {
	t.Helper()
	s.Send(count)
	s.AwaitAcks(t)
}

// AwaitAcks fails the test unless all messages so far are acknowledged exactly once.
func (s *Sender) AwaitAcks(t *testing.T) {
	t.Helper()
	if err := s.Wait(t); err != nil {
		t.Fatalf("%v; the sink's last error is %v", err, broker.LastError(s.Sink))
	}
	if got := s.Acks.Count().Acknowledged; got != int64(len(s.Values)) {
		t.Fatalf("%d acknowledgements for %d messages", got, len(s.Values))
	}
}

// AwaitCause waits until a refusal or the sink's last error contains a text.
func (s *Sender) AwaitCause(t *testing.T, text string) {
	t.Helper()
	Eventually(t, text, func() any { return []error{s.Acks.Count().Err, broker.LastError(s.Sink)} })
}

func describe(m replay.Message) string { return fmt.Sprintf("%s %s %s", m.Key, m.Value, m.Headers) }

// Reader reads Topic.
type Reader struct {
	// Messages has the key, value and headers of each message, as Sender.Sent has them.
	Messages Log
	Failures Log
}

// NewReader subscribes until the test ends. Of s, it replaces Topics, Fail and a Handle that is nil.
func NewReader(t *testing.T, b broker.Broker, s broker.Subscription) *Reader {
	t.Helper()
	r := new(Reader)
	s.Topics = []string{Topic}
	s.Fail = func(err error) { r.Failures.Add(err.Error()) }
	if s.Handle == nil {
		s.Handle = func(messages []replay.Message) error {
			for _, m := range messages {
				r.Messages.Add(describe(m))
			}
			return nil
		}
	}
	stop, err := b.Subscribe(t.Context(), s)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(stop)
	return r
}

// Expect waits for the last of some messages, and fails the test unless just those have come, in order.
func (r *Reader) Expect(t *testing.T, want []string) {
	t.Helper()
	r.Messages.Await(t, want[len(want)-1])
	if got := r.Messages.Lines(); !slices.Equal(got, want) {
		t.Errorf("read %q, want %q", got, want)
	}
}
