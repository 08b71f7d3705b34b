// Package mqttconn connects to an MQTT 5 broker, for senders and readers alike.
package mqttconn

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"net"
	"net/url"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

	"github.com/eclipse/paho.golang/packets"
	"github.com/eclipse/paho.golang/paho"
	"github.com/eclipse/paho.golang/paho/session"
	"github.com/eclipse/paho.golang/paho/session/state"

	"github.com/tracekit/tracekit/internal/endpoint"
)

const (
	// SessionExpiry is how long a broker keeps what it has for us while we are cut off.
	SessionExpiry = 5 * time.Minute
	// ReceiveMaximum is how many messages a broker may send us unacknowledged.
	ReceiveMaximum   = 1000
	keepAliveSeconds = 30
)

// Session is one client, through all its connections.
type Session struct {
	Endpoint endpoint.Endpoint
	// Receive, if set, gets each message, which is acknowledged when it returns.
	Receive func(*paho.Publish)
	// Wrap, if set, sees each new connection.
	Wrap func(net.Conn) net.Conn

	id    string
	state *answers
}

// answers keeps what the client only offers to those who wait: where the answer to a message will come.
type answers struct {
	session.SessionManager
	last <-chan packets.ControlPacket
}

func (a *answers) AddToSession(ctx context.Context, packet session.Packet) (answer <-chan packets.ControlPacket, err error) {
	a.last, err = a.SessionManager.AddToSession(ctx, packet)
	return a.last, err
}

// LastAnswer returns where the answer to the latest message will come, on this connection or a later one.
func (s *Session) LastAnswer() <-chan packets.ControlPacket { return s.state.last }

// Conn is one connection.
type Conn struct {
	*paho.Client
	Limits  *paho.ConnackProperties
	Resumed bool
	socket  net.Conn
	// failure has the first error that the client has reported as its cause.
	failure context.Context
}

// Err returns why the connection has ended, or nil if it has not.
func (c *Conn) Err() error {
	select {
	case <-c.Done():
	default:
		return nil
	}
	// The client reports the cause just after it has ended, and none if we ended it.
	select {
	case <-c.failure.Done():
		return context.Cause(c.failure)
	case <-time.After(time.Second):
		return net.ErrClosed
	}
}

// Reason puts a reason code into words, with what the broker has added.
func Reason(standard, added string) string {
	name, _, _ := strings.Cut(standard, " - ") // The rest quotes the specification.
	return strings.TrimSuffix(name+": "+added, ": ")
}

// Connect carries on the session, if the broker still has it.
func (s *Session) Connect(ctx context.Context) (*Conn, error) {
	e, first := s.Endpoint, s.state == nil
	socket, err := e.Dial(ctx)
	if err != nil {
		return nil, err
	}
	if s.Wrap != nil {
		socket = s.Wrap(socket)
	}
	if first {
		s.id, s.state = "tracekit"+rand.Text()[:15], &answers{SessionManager: state.NewInMemory()} // 23 characters suit every broker
	}
	config := paho.ClientConfig{Conn: packets.NewThreadSafeConn(socket), Session: s.state, PacketTimeout: 24 * time.Hour}
	failure, fail := context.WithCancelCause(context.Background())
	config.OnClientError = fail
	config.OnServerDisconnect = func(d *paho.Disconnect) {
		added := cmp.Or(d.Properties, new(paho.DisconnectProperties)).ReasonString
		fail(errors.New("the broker hung up: " + Reason(d.Packet().Reason(), added)))
	}
	if s.Receive != nil {
		config.OnPublishReceived = append(config.OnPublishReceived, func(r paho.PublishReceived) (bool, error) { s.Receive(r.Packet); return true, nil })
	}
	ctx, cancel := context.WithTimeout(ctx, endpoint.Timeout)
	defer cancel()
	client := paho.NewClient(config)
	answer, err := client.Connect(ctx, &paho.Connect{
		ClientID: s.id, CleanStart: first, KeepAlive: keepAliveSeconds,
		Username: e.User, UsernameFlag: e.User != "", Password: []byte(e.Password), PasswordFlag: e.Password != "",
		Properties: &paho.ConnectProperties{SessionExpiryInterval: new(uint32(SessionExpiry.Seconds())), ReceiveMaximum: new(uint16(ReceiveMaximum)), RequestProblemInfo: true},
	})
	switch {
	case err == nil:
		if answer.Properties == nil {
			answer.Properties = new(paho.ConnackProperties)
		}
		return &Conn{client, answer.Properties, answer.SessionPresent, socket, failure}, nil
	case answer == nil:
		return nil, e.Explain(errors.Join(err, ctx.Err()))
	case answer.ReasonCode == packets.ConnackSuccess: // It broke while the client sent again what was unanswered.
		return nil, e.Broke(err)
	case answer.ReasonCode == packets.ConnackBadUsernameOrPassword || answer.ReasonCode == packets.ConnackNotAuthorized:
		return nil, e.RefusedLogin()
	}
	reason := Reason((&packets.Connack{ReasonCode: answer.ReasonCode}).Reason(), err.Error())
	err = fmt.Errorf("the broker at %s refused the connection (%s): check that it speaks MQTT 5, and see its log", e.URL.Host, reason)
	if answer.ReasonCode == packets.ConnackBanned {
		return nil, endpoint.Denial{Err: err}
	}
	return nil, err
}

// Drop ends the connection, and leaves the session.
func (c *Conn) Drop() {
	_ = c.socket.Close()
	<-c.Done()
}

// End has the broker forget the session too.
func (c *Conn) End() {
	_ = c.socket.SetDeadline(time.Now().Add(time.Second))
	_ = c.Disconnect(&paho.Disconnect{Properties: &paho.DisconnectProperties{SessionExpiryInterval: new(uint32(0))}}) // else it expires
	c.Drop()
}

// Topic puts a key on a level of its own. What would part levels, match others or be refused is percent-encoded.
func Topic(kind string, key []byte) string {
	topic := append([]byte(kind), '/')
	for len(key) > 0 {
		r, size := utf8.DecodeRune(key)
		if strings.ContainsRune("/+#%\uFFFD", r) || unicode.IsControl(r) || unicode.Is(unicode.Noncharacter_Code_Point, r) {
			for _, b := range key[:size] {
				topic = fmt.Appendf(topic, "%%%02X", b)
			}
		} else {
			topic = append(topic, key[:size]...)
		}
		key = key[size:]
	}
	return string(topic)
}

// SplitTopic undoes Topic.
func SplitTopic(topic string) (kind, key string) {
	kind, key, _ = strings.Cut(topic, "/")
	if plain, err := url.PathUnescape(key); err == nil {
		key = plain
	}
	return kind, key
}

// Interrupt ends a write that a broker has stopped reading.
func (c *Conn) Interrupt() { _ = c.socket.SetWriteDeadline(time.Now()) }
