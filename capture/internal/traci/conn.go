package traci

import (
	"bufio"
	"encoding/binary"
	"fmt"
	"io"
	"net"
	"slices"
)

// MaxReplyBytes is room for a snapshot of some two million vehicles.
const MaxReplyBytes = 256 << 20

// Conn is a connection to SUMO. Messages may be queued ahead of their replies,
// so that SUMO never waits for us.
type Conn struct {
	socket     net.Conn
	reader     *bufio.Reader
	queued     Message
	written    chan error // the result of the write under way, if any
	unanswered int
	buffer     []byte
	setAside   []*Reply // the earlier replies that Ask had to read before its own
}

// NewConn takes over a socket.
func NewConn(socket net.Conn) *Conn {
	return &Conn{socket: socket, reader: bufio.NewReaderSize(socket, 64<<10)}
}

// Queue adds a message to what the next Flush sends.
func (c *Conn) Queue(m *Message) {
	c.queued.int(4 + len(m.data))
	c.queued.data = append(c.queued.data, m.data...)
	c.unanswered++
}

// QueueStep adds a step to an absolute time. A step goes alone in its
// message, since SUMO runs the other commands first or drops their answers.
func (c *Conn) QueueStep(target float64) {
	var m Message
	m.command(commandStep, 8)
	m.double(target)
	c.Queue(&m)
}

// Flush starts sending what is queued. It does not wait for the write: SUMO
// stops reading while its replies go unread, and both ends would block.
// A failed write shows as a failed Receive.
func (c *Conn) Flush() {
	data := c.queued.data
	c.queued = Message{}
	previous := c.written
	done := make(chan error, 1)
	c.written = done
	go func() {
		var err error
		if previous != nil {
			err = <-previous
		}
		if err == nil {
			_, err = c.socket.Write(data)
		}
		done <- err
	}()
}

// Receive returns the replies to the queued messages, in order.
func (c *Conn) Receive() *Reply {
	if len(c.setAside) == 0 {
		return c.read()
	}
	reply := c.setAside[0]
	c.setAside = c.setAside[1:]
	return reply
}

func (c *Conn) read() *Reply {
	var header [4]byte
	if _, err := io.ReadFull(c.reader, header[:]); err != nil {
		return &Reply{err: err}
	}
	size := int(int32(binary.BigEndian.Uint32(header[:]))) - len(header)
	if size < 0 || size > MaxReplyBytes {
		return &Reply{err: fmt.Errorf("%w: its length is %d bytes, and the limit is %d",
			ErrMalformed, size, MaxReplyBytes)}
	}
	c.buffer = slices.Grow(c.buffer[:0], size)[:size]
	if _, err := io.ReadFull(c.reader, c.buffer); err != nil {
		return &Reply{err: err}
	}
	c.unanswered--
	return &Reply{data: c.buffer}
}

// Ask sends one message and waits for its reply. SUMO first works off what
// was queued before, so the answer may be from a later time.
func (c *Conn) Ask(m *Message) *Reply {
	c.Queue(m)
	c.Flush()
	for {
		reply := c.read()
		if c.unanswered == 0 || reply.err != nil {
			return reply
		}
		c.setAside = append(c.setAside, reply)
		c.buffer = nil // The reply keeps it.
	}
}

// Close tells SUMO that we are leaving. It then finishes its outputs, or runs on for its other
// clients; a dropped socket would make it fail.
func (c *Conn) Close() error {
	defer c.socket.Close()
	var m Message
	m.command(commandClose, 0)
	return c.Ask(&m).Err()
}
