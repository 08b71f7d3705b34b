package bench

import (
	"context"
	"encoding/json"
	"fmt"
	"sync"
	"time"

	"github.com/tracekit/tracekit/internal/transport"
	"github.com/tracekit/tracekit/replay"
)

// channelTopic, after the sender's prefix, is where senders and readers talk.
// Going through the broker needs no port of our own, and works wherever the messages do.
const channelTopic = "tracekit_stamps"

type signalKind string

const (
	begin signalKind = "begin" // a sender is about to start
	ping  signalKind = "ping"  // a reader asks for the time
	pong  signalKind = "pong"
	end   signalKind = "end" // with what was sent
)

// signal is one message on the channel.
type signal struct {
	Kind signalKind `json:"kind"`
	// The sender that speaks or is spoken to. A ping with no run is for all.
	Run    int32 `json:"run,omitempty"`
	Shard  int32 `json:"shard,omitempty"`
	Shards int   `json:"shards,omitempty"`

	Reader   string `json:"reader,omitempty"`
	Asked    int64  `json:"asked_us,omitempty"`
	Answered int64  `json:"answered_us,omitempty"`

	Sender  *Sender  `json:"sender,omitempty"`
	Setup   *Setup   `json:"setup,omitempty"`
	Machine *Machine `json:"machine,omitempty"`
}

type channel struct {
	mu        sync.Mutex
	publisher transport.Publisher
	stop      func()
}

// open calls hear, from one goroutine, for each signal, ours among them. fail is told why no more will come.
func (c *channel) open(
	ctx context.Context, broker transport.Broker, prefix string, fromStart bool, hear func(signal, time.Time), fail func(error),
) (err error) {
	broker = broker.Plain()
	publisher, err := broker.Publisher(ctx)
	if err != nil {
		return err
	}
	if _, err = publisher.Open(ctx, replay.Plan{Topics: []replay.Topic{{Name: prefix + channelTopic, Partitions: 1}}}); err == nil {
		c.publisher = publisher
		c.stop, err = broker.Subscribe(ctx, transport.Subscription{
			Topics: []string{prefix + channelTopic}, FromStart: fromStart, Fail: fail,
			Handle: func(messages []replay.Message) error {
				now := time.Now()
				for i := range messages {
					var s signal
					if json.Unmarshal(messages[i].Value, &s) == nil {
						hear(s, now)
					}
				}
				return nil
			},
		})
	}
	if err != nil {
		publisher.Close()
		c.publisher = nil
	}
	return err
}

// say returns where the broker's answer will come. On a channel that is not open, it does nothing.
func (c *channel) say(s signal) <-chan error {
	settled := make(chan error, 1)
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.publisher == nil {
		settled <- nil
		return settled
	}
	value, _ := json.Marshal(s) // it is plain data
	c.publisher.Send([]replay.Message{{Key: []byte("signal"), Value: value, Timestamp: time.Now()}}, func(_ int, err error) { settled <- err })
	return settled
}

// settled waits some seconds for the broker's answer to say.
func (c *channel) settled(answer <-chan error) error {
	select {
	case err := <-answer:
		return err
	case <-time.After(signalTimeout):
	}
	if cause := transport.LastError(c.publisher); cause != nil {
		return fmt.Errorf("the broker has not answered for %s: %w", signalTimeout, cause)
	}
	return fmt.Errorf("the broker has not answered for %s", signalTimeout)
}

func (c *channel) close() {
	if c.publisher != nil {
		c.stop()
		c.publisher.Close()
	}
}
