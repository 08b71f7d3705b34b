package transport

import (
	"context"
	"net"
	"sync"
	"sync/atomic"
	"time"

	"github.com/tracekit/tracekit/internal/broker/outbox"
	"github.com/tracekit/tracekit/replay"
)

// member is one reader of a subscription, on a broker whose client does not connect again by itself.
type member interface {
	connect(ctx context.Context) error
	// read returns nil when the connection breaks or ctx ends, and an error from Handle.
	read(ctx context.Context) error
	leave()
}

// subscribe connects the members, and keeps them reading until it is stopped.
func subscribe(ctx context.Context, s Subscription, newMember func(index int32) member) (stop func(), err error) {
	reading, cancel := context.WithCancel(context.WithoutCancel(ctx))
	var running sync.WaitGroup
	stop = func() { cancel(); running.Wait() }
	for i := range int32(max(s.Members, 1)) {
		m := newMember(i)
		if err := m.connect(ctx); err != nil {
			stop()
			return nil, err
		}
		running.Go(func() {
			defer m.leave()
			for reading.Err() == nil {
				if err := m.read(reading); err != nil {
					s.Fail(err)
					return
				}
				select {
				case <-time.After(outbox.Pause):
					_ = until(reading, outbox.Pause, func() bool { return m.connect(reading) == nil })
				case <-reading.Done():
				}
			}
		})
	}
	return stop, nil
}

// wireMeter counts what a member's connections receive. A client reads ahead, so
// each message is charged its own payload and an even share of all the rest.
type wireMeter struct{ read, payload, messages, charged atomic.Int64 }

type meteredConn struct {
	net.Conn
	meter *wireMeter
}

func (m *wireMeter) wrap(conn net.Conn) net.Conn { return meteredConn{conn, m} }

func (c meteredConn) Read(p []byte) (int, error) {
	n, err := c.Conn.Read(p)
	c.meter.read.Add(int64(n))
	return n, err
}

func (m *wireMeter) report(s *Subscription, messages []replay.Message) {
	var payload int64
	for i := range messages {
		payload += int64(len(messages[i].Value))
	}
	count, read := int64(len(messages)), m.read.Load()
	charge := min(payload+count*(read-m.payload.Add(payload))/m.messages.Add(count), read-m.charged.Load())
	if m.charged.Add(charge); s.Wire != nil {
		s.Wire(messages[0].Topic, len(messages), int(charge))
	}
}

// publisher keeps a nil pointer out of the interface.
func publisher[P Publisher](p P, err error) (Publisher, error) {
	if err != nil {
		return nil, err
	}
	return p, nil
}
