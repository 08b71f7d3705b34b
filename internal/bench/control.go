package bench

import (
	"context"
	"encoding/json"
	"fmt"
	"sync"
	"time"

	"github.com/tracekit/tracekit/internal/bench/result"
	"github.com/tracekit/tracekit/internal/broker"
	"github.com/tracekit/tracekit/replay"
)

const (
	// ControlTopic is where senders and readers talk to each other. The sender's prefix goes before it.
	// Going through the broker needs no port of our own, and works wherever the messages do.
	ControlTopic   = "tracekit_stamps"
	controlTimeout = 10 * time.Second
)

type controlKind string

const (
	begin controlKind = "begin" // A sender is about to start.
	ping  controlKind = "ping"  // A reader asks for the time.
	pong  controlKind = "pong"  // A sender tells its time.
	end   controlKind = "end"   // A sender has finished, and tells what it has sent.
)

// controlMessage is one message on the control topic.
type controlMessage struct {
	Kind controlKind `json:"kind"`
	// Run and Shard name the sender that speaks or is spoken to. A ping with no run is for all senders.
	Run    int32 `json:"run,omitempty"`
	Shard  int32 `json:"shard,omitempty"`
	Shards int   `json:"shards,omitempty"`

	Reader   string `json:"reader,omitempty"`
	Asked    int64  `json:"asked_us,omitempty"`
	Answered int64  `json:"answered_us,omitempty"`
	// A ping may ask for milestones. Each pong then brings those that are new, whichever reader it answers.
	WantsMilestones bool        `json:"wants_milestones,omitempty"`
	Milestones      []milestone `json:"milestones,omitempty"`

	Sender  *result.Sender  `json:"sender,omitempty"`
	Setup   *result.Setup   `json:"setup,omitempty"`
	Machine *result.Machine `json:"machine,omitempty"`
}

// controlClient writes and reads the control topic.
type controlClient struct {
	// receive is called from one goroutine for each message, including this client's own.
	receive func(m controlMessage, at time.Time)
	// fail is told why no more messages will come.
	fail func(error)

	mu        sync.Mutex       // It keeps two goroutines from sending at once.
	publisher broker.Publisher // It is nil unless the client is open.
	stop      func()
}

func (c *controlClient) open(ctx context.Context, b broker.Broker, prefix string, fromStart bool) error {
	b = b.Plain()
	publisher, err := b.Publisher(ctx)
	if err != nil {
		return err
	}
	topic := prefix + ControlTopic
	if _, err := publisher.Open(ctx, replay.Plan{Topics: []replay.Topic{{Name: topic, Partitions: 1}}}); err != nil {
		publisher.Close()
		return err
	}
	c.publisher = publisher // The first message that is received may already need an answer.
	c.stop, err = b.Subscribe(ctx, broker.Subscription{
		Topics: []string{topic}, FromStart: fromStart, Handle: c.handle, Fail: c.fail,
	})
	if err != nil {
		publisher.Close()
		c.publisher = nil
	}
	return err
}

func (c *controlClient) isOpen() bool { return c.publisher != nil }

// handle passes over any message that is not ours.
func (c *controlClient) handle(messages []replay.Message) error {
	now := time.Now()
	for i := range messages {
		var m controlMessage
		if err := json.Unmarshal(messages[i].Value, &m); err == nil {
			c.receive(m, now)
		}
	}
	return nil
}

// send returns a channel for the broker's acknowledgement. A client that is not open sends nothing.
func (c *controlClient) send(m controlMessage) <-chan error {
	acknowledged := make(chan error, 1)
	c.mu.Lock()
	defer c.mu.Unlock()
	if !c.isOpen() {
		acknowledged <- nil
		return acknowledged
	}
	value, _ := json.Marshal(m) // Plain data cannot fail.
	message := replay.Message{Key: []byte("signal"), Value: value, Timestamp: time.Now()}
	c.publisher.Send([]replay.Message{message}, func(_ int, err error) { acknowledged <- err })
	return acknowledged
}

// sendAndWait waits up to controlTimeout for the broker's acknowledgement.
func (c *controlClient) sendAndWait(m controlMessage) error {
	acknowledged := c.send(m)
	select {
	case err := <-acknowledged:
		return err
	case <-time.After(controlTimeout):
	}
	if cause := broker.LastError(c.publisher); cause != nil {
		return fmt.Errorf("the broker has not answered for %s: %w", controlTimeout, cause)
	}
	return fmt.Errorf("the broker has not answered for %s", controlTimeout)
}

func (c *controlClient) close() {
	if c.isOpen() {
		c.stop()
		c.publisher.Close()
	}
}
