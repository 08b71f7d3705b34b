package broker

import (
	"net"
	"sync/atomic"

	"github.com/tracekit/tracekit/replay"
)

// Meter counts the bytes that one member's connections receive, for Subscription.Wire.
type Meter struct {
	received atomic.Int64 // bytes from the network
	payload  atomic.Int64 // bytes of the values of the messages that have been reported
	messages atomic.Int64
	charged  atomic.Int64 // bytes that have been reported
}

// Wrap returns a connection whose reads are counted.
func (m *Meter) Wrap(conn net.Conn) net.Conn { return meteredConn{conn, m} }

type meteredConn struct {
	net.Conn
	meter *Meter
}

func (c meteredConn) Read(p []byte) (int, error) {
	n, err := c.Conn.Read(p)
	c.meter.received.Add(int64(n))
	return n, err
}

// Report tells wire, unless that is nil, how many bytes some messages of one topic took. A client reads ahead,
// so their own bytes are not known: each message is charged its value and an even share of all other bytes.
func (m *Meter) Report(messages []replay.Message, wire func(topic, messages, bytes int)) {
	if wire == nil {
		return
	}
	var payload int64
	for i := range messages {
		payload += int64(len(messages[i].Value))
	}
	count := int64(len(messages))
	received := m.received.Load()
	overhead := received - m.payload.Add(payload)
	allMessages := m.messages.Add(count)
	charge := min(payload+count*overhead/allMessages, received-m.charged.Load())
	m.charged.Add(charge)
	wire(messages[0].Topic, len(messages), int(charge))
}
