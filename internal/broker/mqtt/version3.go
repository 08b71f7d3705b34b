package mqtt

import (
	"bufio"
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"net"
	"time"

	"github.com/eclipse/paho.golang/packets"
	packets3 "github.com/eclipse/paho.mqtt.golang/packets"

	"github.com/tracekit/tracekit/internal/broker"
)

// A broker of MQTT 3.1.1 cannot say how many messages it takes unanswered, and drops those beyond its limit.
// These are the defaults of AWS IoT for QoS 1, and of Mosquitto for QoS 2.
var inFlightAtQoS = [...]uint16{100, 100, 20}

// version3 lets the client of MQTT 5 talk to a broker of 3.1.1, by translating each packet. What tracekit uses of
// the two differs only in the packets' form, so sessions, acknowledgements and resending need no second client.
type version3 struct {
	net.Conn
	// keepsSession asks the broker to keep the session, and to carry on any that it has.
	keepsSession bool
	inFlight     uint16

	// outgoing has the start of a packet that the client has yet to finish. The client writes one at a time.
	outgoing bytes.Buffer
	// incoming has the rest of a translated packet.
	incoming bytes.Buffer
	from     *bufio.Reader
}

func newVersion3(conn net.Conn, qos byte, keepsSession bool) *version3 {
	return &version3{Conn: conn, keepsSession: keepsSession, inFlight: inFlightAtQoS[qos], from: bufio.NewReader(conn)}
}

func (v *version3) Write(p []byte) (int, error) {
	v.outgoing.Write(p)
	for hasWholePacket(v.outgoing.Bytes()) {
		packet, err := packets.ReadPacket(&v.outgoing)
		if err != nil {
			return 0, err
		}
		if err := v.down(packet).Write(v.Conn); err != nil {
			return 0, err
		}
	}
	return len(p), nil
}

// hasWholePacket goes by the length after the first byte, which has seven bits in each of its bytes.
func hasWholePacket(data []byte) bool {
	if len(data) == 0 {
		return false
	}
	length, size := binary.Uvarint(data[1:])
	return size > 0 && uint64(len(data)-1-size) >= length
}

// down turns a packet of the client into one of 3.1.1.
func (v *version3) down(packet *packets.ControlPacket) packets3.ControlPacket {
	translated := packets3.NewControlPacket(packet.Type)
	switch to := translated.(type) {
	case *packets3.ConnectPacket:
		from := packet.Content.(*packets.Connect)
		to.ProtocolName, to.ProtocolVersion = "MQTT", 4
		to.ClientIdentifier = from.ClientID
		to.CleanSession = !v.keepsSession
		to.Keepalive = from.KeepAlive
		to.UsernameFlag, to.Username = from.UsernameFlag, from.Username
		to.PasswordFlag, to.Password = from.PasswordFlag, from.Password
	case *packets3.PublishPacket:
		from := packet.Content.(*packets.Publish)
		to.MessageID, to.Qos, to.Dup = from.PacketID, from.QoS, from.Duplicate
		to.TopicName, to.Payload = from.Topic, from.Payload
	case *packets3.SubscribePacket:
		to.MessageID = packet.PacketID()
		for _, subscription := range packet.Content.(*packets.Subscribe).Subscriptions {
			to.Topics = append(to.Topics, subscription.Topic)
			to.Qoss = append(to.Qoss, subscription.QoS)
		}
	case *packets3.PubackPacket:
		to.MessageID = packet.PacketID()
	case *packets3.PubrecPacket:
		to.MessageID = packet.PacketID()
	case *packets3.PubrelPacket:
		to.MessageID = packet.PacketID()
	case *packets3.PubcompPacket:
		to.MessageID = packet.PacketID()
	}
	return translated
}

func (v *version3) Read(p []byte) (int, error) {
	if v.incoming.Len() == 0 {
		packet, err := packets3.ReadPacket(v.from)
		if err != nil {
			return 0, err
		}
		translated, err := v.up(packet)
		if err != nil {
			return 0, err
		}
		if _, err := translated.WriteTo(&v.incoming); err != nil {
			return 0, err
		}
	}
	return v.incoming.Read(p)
}

// connackReasons has MQTT 5's code for each of 3.1.1's.
var connackReasons = []byte{
	packets.ConnackSuccess, packets.ConnackUnsupportedProtocolVersion, packets.ConnackInvalidClientID,
	packets.ConnackServerUnavailable, packets.ConnackBadUsernameOrPassword, packets.ConnackNotAuthorized,
}

// up turns a packet of the broker into one of MQTT 5.
func (v *version3) up(packet packets3.ControlPacket) (io.WriterTo, error) {
	id, none := packet.Details().MessageID, new(packets.Properties)
	switch from := packet.(type) {
	case *packets3.ConnackPacket:
		if int(from.ReturnCode) >= len(connackReasons) {
			return nil, fmt.Errorf("the broker's answer has the unknown code %d", from.ReturnCode)
		}
		return &packets.Connack{
			SessionPresent: from.SessionPresent, ReasonCode: connackReasons[from.ReturnCode],
			Properties: &packets.Properties{ReceiveMaximum: &v.inFlight},
		}, nil
	case *packets3.PublishPacket:
		return &packets.Publish{
			PacketID: id, QoS: from.Qos, Duplicate: from.Dup, Retain: from.Retain,
			Topic: from.TopicName, Payload: from.Payload, Properties: none,
		}, nil
	case *packets3.SubackPacket:
		return &packets.Suback{PacketID: id, Reasons: from.ReturnCodes, Properties: none}, nil
	case *packets3.PubackPacket:
		return &packets.Puback{PacketID: id, Properties: none}, nil
	case *packets3.PubrecPacket:
		return &packets.Pubrec{PacketID: id, Properties: none}, nil
	case *packets3.PubrelPacket:
		return &packets.Pubrel{PacketID: id, Properties: none}, nil
	case *packets3.PubcompPacket:
		return &packets.Pubcomp{PacketID: id, Properties: none}, nil
	case *packets3.PingrespPacket:
		return new(packets.Pingresp), nil
	}
	return nil, errors.New("the broker has sent a packet that nothing asked for")
}

// forgetSession has a broker of 3.1.1 drop a session, which would never expire. Only a clean connection does that.
func forgetSession(socket net.Conn, request *packets.Connect) error {
	defer socket.Close()
	_ = socket.SetDeadline(time.Now().Add(broker.DialTimeout))
	conn := newVersion3(socket, 0, false)
	if _, err := request.WriteTo(conn); err != nil {
		return err
	}
	if _, err := packets.ReadPacket(conn); err != nil {
		return err
	}
	_, err := new(packets.Disconnect).WriteTo(conn)
	return err
}
