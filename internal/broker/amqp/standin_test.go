package amqp

import (
	"bytes"
	"encoding/binary"
	"io"
	"net"
	"slices"
	"strings"

	"github.com/Azure/go-amqp"

	"github.com/tracekit/tracekit/internal/broker/brokertest"
)

// The descriptors of AMQP 1.0's frames and of some of their parts.
const (
	codeOpen        = 0x10
	codeBegin       = 0x11
	codeAttach      = 0x12
	codeFlow        = 0x13
	codeTransfer    = 0x14
	codeDisposition = 0x15
	codeDetach      = 0x16
	codeClose       = 0x18
	codeError       = 0x1d
	codeAccepted    = 0x24
	codeRejected    = 0x25
	codeMechanisms  = 0x40
	codeOutcome     = 0x44
)

// value is one value in AMQP's encoding. The stand-in mostly sends back what it got, so it seldom looks inside one.
type value []byte

var (
	null = value{0x40}
	yes  = value{0x41}
	no   = value{0x42}
)

func number(n uint32) value    { return binary.BigEndian.AppendUint32(value{0x70}, n) }
func text(s string) value      { return append(value{0xa1, byte(len(s))}, s...) }
func symbol(s string) value    { return append(value{0xa3, byte(len(s))}, s...) }
func (v value) String() string { return string(v[2:]) } // This is for short texts and binaries.

// composite is a list with a descriptor.
func composite(code byte, fields ...value) value {
	body := slices.Concat(fields...)
	v := binary.BigEndian.AppendUint32(value{0, 0x53, code, 0xd0}, uint32(4+len(body)))
	v = binary.BigEndian.AppendUint32(v, uint32(len(fields)))
	return append(v, body...)
}

// sizeOf returns the size of the first value in some data. The upper half of its first byte says how to find that.
func sizeOf(data []byte) int {
	switch category := data[0] >> 4; category {
	case 0: // a descriptor, and a value
		descriptor := 1 + sizeOf(data[1:])
		return descriptor + sizeOf(data[descriptor:])
	case 0xa, 0xc, 0xe:
		return 2 + int(data[1])
	case 0xb, 0xd, 0xf:
		return 5 + int(binary.BigEndian.Uint32(data[1:]))
	default:
		return 1 + []int{0, 1, 2, 4, 8, 16}[category-4]
	}
}

// fields undoes composite, and fills in the nulls that may be left out at the end.
func (v value) fields() (fields []value) {
	headerBytes := map[byte]int{0x45: 1, 0xc0: 3, 0xd0: 9}[v[3]]
	for rest := v[3+headerBytes:]; len(rest) > 0; rest = rest[sizeOf(rest):] {
		fields = append(fields, rest[:sizeOf(rest)])
	}
	return append(fields, slices.Repeat([]value{null}, 10)...)
}

// peer speaks enough of AMQP 1.0 on one connection, with one session, for a sender or a reader.
type peer struct {
	server *brokertest.Server
	conn   net.Conn
	// forbidden is an address to which no link may attach.
	forbidden string
	addresses map[string]string // by the handle of a link
	delivered uint32
}

const amqpFrame, saslFrame = 0, 1

func (p *peer) write(frameType byte, body value, payload ...byte) {
	frame := binary.BigEndian.AppendUint32(nil, uint32(8+len(body)+len(payload)))
	_, _ = p.conn.Write(slices.Concat(frame, []byte{2, frameType, 0, 0}, body, payload))
}

// read returns a nil body once the connection has ended.
func (p *peer) read() (body value, payload []byte) {
	var header struct{ Size, _ uint32 }
	if binary.Read(p.conn, binary.BigEndian, &header) != nil {
		return nil, nil
	}
	data := make([]byte, header.Size-8)
	if _, err := io.ReadFull(p.conn, data); err != nil {
		return nil, nil
	}
	return data[:sizeOf(data)], data[sizeOf(data):]
}

func (p *peer) echoProtocolHeader() { _, _ = io.CopyN(p.conn, p.conn, 8) }

func (p *peer) logIn() bool {
	p.echoProtocolHeader()
	p.write(saslFrame, composite(codeMechanisms, symbol("PLAIN")))
	request, _ := p.read()
	if request == nil {
		return false
	}
	login := strings.Split(request.fields()[1].String(), "\x00")
	if !p.server.Admits(login[1], login[2]) {
		p.write(saslFrame, composite(codeOutcome, value{0x50, 1}))
		return false
	}
	p.write(saslFrame, composite(codeOutcome, value{0x50, 0}))
	p.echoProtocolHeader()
	return true
}

func (p *peer) serve() {
	if !p.logIn() {
		return
	}
	window := number(1 << 20)
	for {
		body, payload := p.read()
		if body == nil {
			return
		}
		switch body[2] {
		case codeOpen:
			p.write(amqpFrame, composite(codeOpen, text("stand-in")))
		case codeBegin:
			p.write(amqpFrame, composite(codeBegin, value{0x60, 0, 0}, number(0), window, window))
		case codeAttach:
			p.attach(body.fields(), window)
		case codeTransfer:
			p.receive(body.fields(), payload)
		case codeDetach, codeClose:
			p.write(amqpFrame, body)
		}
	}
}

func (p *peer) attach(fields []value, window value) {
	name, handle, source, target := fields[0], fields[1], fields[5], fields[6]
	isReader := bytes.Equal(fields[2], yes)
	ourRole, terminus := yes, target
	if isReader {
		ourRole, terminus = no, source
	}
	address := terminus.fields()[0].String()
	if address == p.forbidden {
		denial := composite(codeError, symbol(string(amqp.ErrCondUnauthorizedAccess)), text("keep out"))
		p.write(amqpFrame, composite(codeAttach, name, handle, ourRole, null, null, null, null, null, null, number(0)))
		p.write(amqpFrame, composite(codeDetach, handle, yes, denial))
		return
	}
	if isReader {
		p.server.Subscribe(address, func(message []byte) { p.deliver(handle, message) })
	}
	p.write(amqpFrame, composite(codeAttach, name, handle, ourRole, null, null, source, target, null, null, number(0)))
	if !isReader {
		p.addresses[string(handle)] = address
		p.write(amqpFrame, composite(codeFlow, number(0), window, number(0), window, handle, number(0), window))
	}
}

func (p *peer) deliver(handle value, message []byte) {
	tag := binary.BigEndian.AppendUint32(value{0xa0, 4}, p.delivered)
	p.write(amqpFrame, composite(codeTransfer, handle, number(p.delivered), tag, number(0)), message...)
	p.delivered++
}

func (p *peer) receive(fields []value, payload []byte) {
	handle, deliveryID := fields[0], fields[1]
	var message amqp.Message
	if err := message.UnmarshalBinary(payload); err != nil || !message.Header.Durable {
		return // The test then misses the acknowledgement.
	}
	state := composite(codeAccepted)
	switch p.server.Receive(p.addresses[string(handle)], message.GetData(), payload) {
	case brokertest.Accept:
	case brokertest.Ignore:
		return
	case brokertest.Refuse:
		condition := symbol(string(amqp.ErrCondNotAllowed))
		state = composite(codeRejected, composite(codeError, condition, text(brokertest.Reason)))
	}
	p.write(amqpFrame, composite(codeDisposition, yes, deliveryID, null, yes, state))
}
