package mqtt

import (
	"encoding/binary"
	"fmt"
	"io"
	"math"

	"github.com/eclipse/paho.golang/packets"

	"github.com/tracekit/tracekit/replay"
)

const (
	// These are the protocol's limits on a topic or a property's text, and on what follows a packet's length.
	maxStringBytes    = math.MaxUint16
	maxRemainingBytes = 1<<28 - 1
	// A string follows its length, and a user property's two strings follow its identifier.
	stringFraming   = 2
	propertyFraming = 1 + 2*stringFraming
	packetIDBytes   = 2
)

// publishPacket is a PUBLISH of MQTT 5, as Paho's session takes it. Paho's own would be encoded twice, with dozens
// of allocations, and would silently cut a string that is too long.
type publishPacket struct {
	data []byte
	idAt int
}

// encode reuses the packet's memory. The properties must be text.
func (p *publishPacket) encode(topic string, qos byte, properties []replay.Header, payload []byte) error {
	longest, propertyBytes := len(topic), 0
	for _, property := range properties {
		longest = max(longest, len(property.Key), len(property.Value))
		propertyBytes += propertyFraming + len(property.Key) + len(property.Value)
	}
	if longest > maxStringBytes {
		return fmt.Errorf("its topic or a header has %d bytes, and the limit is %d", longest, maxStringBytes)
	}
	var scratch [binary.MaxVarintLen64]byte
	propertyLength := binary.AppendUvarint(scratch[:0], uint64(propertyBytes))
	remaining := stringFraming + len(topic) + len(propertyLength) + propertyBytes + len(payload)
	if qos > 0 {
		remaining += packetIDBytes
	}
	if remaining > maxRemainingBytes {
		return fmt.Errorf("it has %d bytes, and the limit is %d", remaining, maxRemainingBytes)
	}

	data := p.data[:0]
	data = append(data, packets.PUBLISH<<4|qos<<1)
	data = binary.AppendUvarint(data, uint64(remaining))
	data = appendString(data, topic)
	p.idAt = len(data)
	if qos > 0 {
		data = binary.BigEndian.AppendUint16(data, 0) // The session sets the identifier.
	}
	data = append(data, propertyLength...)
	for _, property := range properties {
		data = append(data, packets.PropUser)
		data = appendString(data, property.Key)
		data = appendString(data, property.Value)
	}
	data = append(data, payload...)
	p.data = data
	return nil
}

func appendString[T string | []byte](data []byte, text T) []byte {
	data = binary.BigEndian.AppendUint16(data, uint16(len(text)))
	return append(data, text...)
}

func (p *publishPacket) Type() byte { return packets.PUBLISH }

func (p *publishPacket) SetIdentifier(id uint16) { binary.BigEndian.PutUint16(p.data[p.idAt:], id) }

func (p *publishPacket) WriteTo(w io.Writer) (int64, error) {
	n, err := w.Write(p.data)
	return int64(n), err
}
