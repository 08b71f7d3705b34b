package kafka

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net"
	"os"
	"strconv"
	"sync"
	"time"

	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/kmsg"

	"github.com/tracekit/tracekit/internal/base/words"
)

// causeLifetime is longer than the pause between two tries, so a fault that lasts is always remembered.
const causeLifetime = 25 * time.Second

// causes remembers why messages have to wait. It is a hook of each of the sink's clients.
type causes struct {
	config Config

	mu sync.Mutex
	// refused is a broker's last answer that led to a retry, and broken is a connection's last failure.
	refused, broken cause
	// blocked is what the last check of the topics showed to stop writes, and suspect is what may do so.
	blocked, suspect error

	failures       int64
	throttled      time.Duration // the total, up to throttledUntil
	throttledUntil time.Time
}

type cause struct {
	err error
	at  time.Time
}

func (c cause) recent() error {
	if time.Since(c.at) > causeLifetime {
		return nil
	}
	return c.err
}

var (
	_ kgo.HookBrokerConnect  = (*causes)(nil)
	_ kgo.HookBrokerE2E      = (*causes)(nil)
	_ kgo.HookBrokerThrottle = (*causes)(nil)
)

func addressOf(node kgo.BrokerMetadata) string {
	return net.JoinHostPort(node.Host, strconv.Itoa(int(node.Port)))
}

func (c *causes) remember(kind *cause, err error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	*kind = cause{err, time.Now()}
	c.failures++
}

func (c *causes) OnBrokerConnect(node kgo.BrokerMetadata, _ time.Duration, _ net.Conn, err error) {
	switch {
	case err == nil, errors.Is(err, context.Canceled):
	case errors.Is(err, os.ErrDeadlineExceeded):
		c.remember(&c.broken, explainSilence(node, err))
	default:
		c.remember(&c.broken, c.config.explainConnect(addressOf(node), err))
	}
}

func (c *causes) OnBrokerE2E(node kgo.BrokerMetadata, key int16, request kgo.BrokerE2E) {
	err := request.Err()
	if key != kmsg.Produce.Int16() || err == nil {
		return
	}
	switch {
	case errors.Is(err, os.ErrDeadlineExceeded):
		err = explainSilence(node, err)
	case request.BytesWritten <= cautiousBatchBytes:
		err = fmt.Errorf("the connection to %s broke (%w): check that the broker is up", addressOf(node), err)
	default:
		err = fmt.Errorf("the connection to %s broke on a produce request of %s (%w): if the broker is up, "+
			"it may limit a request's size, which --request-bytes keeps to",
			addressOf(node), words.Bytes(int64(request.BytesWritten)), err)
	}
	c.remember(&c.broken, err)
}

func explainSilence(node kgo.BrokerMetadata, err error) error {
	return fmt.Errorf("the broker at %s has stopped answering (%w): check it and the network", addressOf(node), err)
}

// OnBrokerThrottle counts a stretch of time once, however many connections are throttled in it.
func (c *causes) OnBrokerThrottle(_ kgo.BrokerMetadata, interval time.Duration, _ bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	now := time.Now()
	if more := interval - max(0, c.throttledUntil.Sub(now)); more > 0 {
		c.throttled += more
		c.throttledUntil = now.Add(interval)
	}
}

// noteRetry remembers a broker's answer, after which a batch is sent again.
func (c *causes) noteRetry(topic string, partition int32, err error) {
	// A missing answer is noted by the hooks. A sequence error follows from an earlier failure, which tells more.
	if _, answered := errors.AsType[*kerr.Error](err); !answered || isSequenceError(err) {
		return
	}
	err = fmt.Errorf("the broker keeps refusing %s, partition %d (%w): see its log", topic, partition, err)
	c.remember(&c.refused, err)
}

func (c *causes) noteTopics(blocked, suspect error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.blocked, c.suspect = blocked, suspect
}

// LastError implements replay.Retrier.
func (s *Sink) LastError() error {
	if err := s.replacedTopic(); err != nil {
		return err
	}
	c := s.causes
	c.mu.Lock()
	defer c.mu.Unlock()
	if left := time.Until(c.throttledUntil); left > 0 {
		return fmt.Errorf("a broker is throttling this client for another %s, as it is over its quota: "+
			"lower --rate, use --compression, or raise its producer_byte_rate", left.Round(time.Millisecond))
	}
	if c.blocked != nil {
		return c.blocked
	}
	last := c.broken
	if c.refused.at.After(last.at) {
		last = c.refused
	}
	if last.recent() != nil && c.suspect != nil {
		return fmt.Errorf("%w; also, %w", c.suspect, last.err)
	}
	return cmp.Or(last.recent(), c.suspect)
}

// Throttled returns how long the brokers' quotas have held back any of the sink's connections.
func (s *Sink) Throttled() time.Duration {
	c := s.causes
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.throttled - max(0, time.Until(c.throttledUntil))
}

// Failures is for broker.Failures.
func (s *Sink) Failures() int64 {
	c := s.causes
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.failures
}
