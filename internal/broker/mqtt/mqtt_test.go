package mqtt

import (
	"bytes"
	"errors"
	"fmt"
	"net"
	"slices"
	"strings"
	"testing"

	"github.com/eclipse/paho.golang/packets"

	"github.com/tracekit/tracekit/internal/broker"
	"github.com/tracekit/tracekit/internal/broker/brokertest"
	"github.com/tracekit/tracekit/replay"
)

// standIn speaks enough of MQTT 5 for one sender and its readers. It passes messages on at QoS 0.
type standIn struct {
	// forgetful has it keep no session, as after a restart.
	forgetful bool
	limits    packets.Properties
	filters   brokertest.Log
}

func encode(packet packets.Packet) []byte {
	var data bytes.Buffer
	_, _ = packet.WriteTo(&data)
	return data.Bytes()
}

func (s *standIn) serve(server *brokertest.Server, conn net.Conn) {
	write := func(data []byte) { _, _ = conn.Write(data) }
	for {
		packet, err := packets.ReadPacket(conn)
		if err != nil {
			return
		}
		switch p := packet.Content.(type) {
		case *packets.Connect:
			answer := &packets.Connack{SessionPresent: !p.CleanStart && !s.forgetful, Properties: &s.limits}
			if !server.Admits(p.Username, string(p.Password)) {
				answer = &packets.Connack{ReasonCode: packets.ConnackNotAuthorized, Properties: &s.limits}
			}
			write(encode(answer))
		case *packets.Subscribe:
			s.filters.Add(p.Subscriptions[0].Topic)
			server.Subscribe(strings.TrimSuffix(p.Subscriptions[0].Topic, "/#"), write)
			write(encode(&packets.Suback{PacketID: p.PacketID, Reasons: []byte{0}, Properties: &packets.Properties{}}))
		case *packets.Publish:
			write(answerPublish(server, p))
		case *packets.Pubrel:
			write(encode(&packets.Pubcomp{PacketID: p.PacketID, Properties: &packets.Properties{}}))
		case *packets.Disconnect:
			return
		}
	}
}

func answerPublish(server *brokertest.Server, p *packets.Publish) []byte {
	name, _, _ := strings.Cut(p.Topic, "/")
	onward := encode(&packets.Publish{Topic: p.Topic, Payload: p.Payload, Properties: p.Properties})
	verdict := server.Receive(name, p.Payload, onward)
	var code byte
	properties := new(packets.Properties)
	if verdict == brokertest.Refuse {
		code = packets.PubackQuotaExceeded
		properties.ReasonString = brokertest.Reason
	}
	switch {
	case verdict == brokertest.Ignore, p.QoS == 0:
		return nil
	case p.QoS == 1:
		return encode(&packets.Puback{PacketID: p.PacketID, ReasonCode: code, Properties: properties})
	}
	return encode(&packets.Pubrec{PacketID: p.PacketID, ReasonCode: code, Properties: properties})
}

func (s *standIn) start(t *testing.T, qos string) (*brokertest.Server, Config) {
	server := brokertest.Listen(t, s.serve)
	return server, Config{
		URL: "mqtt://" + server.Address(), User: brokertest.User, Password: brokertest.Password, QoS: qos,
	}
}

func TestContract(t *testing.T) {
	for name, c := range map[string]struct {
		qos       string
		forgetful bool
	}{
		"QoS 1":            {qos: "1"},
		"QoS 2":            {qos: "2"},
		"with no sessions": {qos: "1", forgetful: true},
	} {
		t.Run(name, func(t *testing.T) {
			startStandIn := func(t *testing.T) brokertest.StandIn {
				server, config := (&standIn{forgetful: c.forgetful}).start(t, c.qos)
				login := func(user, password string, warn func(string)) broker.Broker {
					return Config{URL: config.URL, QoS: c.qos, User: user, Password: password, Warn: warn}
				}
				return brokertest.StandIn{Server: server, Broker: login}
			}
			brokertest.Contract(t, startStandIn)
			brokertest.SendingWhileCutOff(t, startStandIn(t))
		})
	}
}

func TestQoS0NeedsNoAnswer(t *testing.T) {
	server, config := new(standIn).start(t, "0")
	sender := brokertest.NewSender(t, config)
	sender.Deliver(t, 3)
	brokertest.Eventually(t, fmt.Sprint(sender.Values), func() any { return server.Stored() })
	if config.Acknowledges() {
		t.Error("it claims that messages are acknowledged")
	}
}

func TestAWriteAtQoS0TellsWhyTheConnectionEnded(t *testing.T) {
	server, config := new(standIn).start(t, "0")
	sink, err := Dial(t.Context(), config)
	if err != nil {
		t.Fatal(err)
	}
	defer sink.conn.drop()
	sink.topics = []replay.Topic{{Name: "probes"}}
	server.Close()
	<-sink.conn.client.Done()
	answer, err := link{sink, sink.conn}.Write(t.Context(), &replay.Message{Value: []byte("1")})
	if err == nil {
		err = answer(t.Context())
	}
	if err == nil || errors.Is(err, net.ErrClosed) {
		t.Errorf("got %v", err)
	}
}

func TestTheBrokersLimitsAreKeptTo(t *testing.T) {
	limits := packets.Properties{MaximumQOS: new(byte(1)), MaximumPacketSize: new(uint32(30))}
	server, config := (&standIn{limits: limits}).start(t, "1")
	sender := brokertest.NewSender(t, config)
	sender.Send(1)
	sender.AwaitCause(t, "maximum packet size of 30")
	if server.Received() > 0 {
		t.Error("the message was sent all the same")
	}
	config.QoS = "2"
	if _, err := Dial(t.Context(), config); !strings.Contains(fmt.Sprint(err), "QoS of up to 1") {
		t.Errorf("got %v", err)
	}
}

func TestAReaderWarnsOfALostSession(t *testing.T) {
	server, config := (&standIn{forgetful: true}).start(t, "1")
	var warnings brokertest.Log
	config.Warn = warnings.Add
	brokertest.NewReader(t, config, broker.Subscription{})
	server.Cut()
	warnings.Await(t, "has forgotten this reader")
}

func TestAGroupIsASharedSubscription(t *testing.T) {
	s := new(standIn)
	_, config := s.start(t, "1")
	brokertest.NewReader(t, config, broker.Subscription{Group: "a/b", Members: 2})
	want := []string{"$share/a%2Fb/road/#", "$share/a%2Fb/road/#"}
	if got := s.filters.Lines(); !slices.Equal(got, want) {
		t.Errorf("subscribed to %q, want %q", got, want)
	}
}
