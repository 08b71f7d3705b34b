package mqtt

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/eclipse/paho.golang/packets"
	"github.com/eclipse/paho.golang/paho"
	"github.com/eclipse/paho.golang/paho/session/state"

	"github.com/tracekit/tracekit/internal/broker"
)

const (
	// sessionExpiry is how long a broker keeps what it has for us while we are cut off.
	sessionExpiry = 5 * time.Minute
	// receiveMaximum is how many messages a broker may send us unacknowledged.
	receiveMaximum   = 1000
	keepAliveSeconds = 30
)

// session is one client, through all its connections.
type session struct {
	endpoint broker.Endpoint
	// receive, if set, gets each message, which is acknowledged when it returns.
	receive func(*paho.Publish)
	// wrap, if set, sees each new connection.
	wrap func(net.Conn) net.Conn

	isVersion3 bool
	qos        byte
	// chosenID is empty unless the user has chosen one.
	chosenID, id string
	releaseID    func()
	state        *state.State
	// started says that the broker has let the session in once.
	started bool
}

func (c Config) newSession() *session {
	s := &session{
		endpoint:   c.endpoint(),
		isVersion3: c.isVersion3(),
		qos:        c.qos(),
		chosenID:   c.ClientID,
		state:      state.NewInMemory(),
	}
	s.id, s.releaseID = claimID(s.endpoint.URL.Host, c.ClientID)
	return s
}

// neverExpires reports whether the broker keeps the session until it is told to forget it. MQTT 3.1.1 has no expiry,
// so only exactly-once sending gets a session there. That of a killed reader would collect messages for ever.
func (s *session) neverExpires() bool { return s.isVersion3 && s.qos == 2 && s.receive == nil }

// connection is one connection of a session.
type connection struct {
	session *session
	client  *paho.Client
	socket  *broker.Buffered
	// stream is the client's way to the socket.
	stream *lockedConn
	pinger *paho.DefaultPinger
	limits *paho.ConnackProperties
	// unanswered counts the messages that were first written on it.
	unanswered atomic.Int32
	// resumed says that the broker still had the session.
	resumed bool
	// failure has the first error that the client has reported as its cause.
	failure context.Context
}

// lockedConn is locked while a packet is written, by Paho too.
type lockedConn struct {
	net.Conn
	sync.Mutex
}

// connect carries on the session, if the broker still has it.
func (s *session) connect(ctx context.Context) (_ *connection, err error) {
	defer func() {
		if err != nil && !s.started {
			s.releaseID()
		}
	}()
	if !s.started && s.neverExpires() && s.chosenID != "" {
		s.forget(ctx) // A killed sender may have left one.
	}
	socket, err := s.dial(ctx)
	if err != nil {
		return nil, err
	}
	conn := s.newConnection(socket)
	request := s.connectPacket()

	ctx, cancel := context.WithTimeout(ctx, broker.DialTimeout)
	defer cancel()
	answer, err := conn.client.Connect(ctx, request)
	if err != nil && answer == nil {
		return nil, s.explainSilence(errors.Join(err, ctx.Err()))
	}
	if err != nil {
		return nil, s.explainAnswer(answer.ReasonCode, err)
	}
	s.started = true
	conn.limits = cmp.Or(answer.Properties, new(paho.ConnackProperties))
	conn.resumed = answer.SessionPresent
	return conn, nil
}

// dial returns a stream for MQTT's packets.
func (s *session) dial(ctx context.Context) (net.Conn, error) {
	socket, err := s.endpoint.Dial(ctx)
	if err != nil {
		return nil, err
	}
	if s.wrap != nil {
		socket = s.wrap(socket)
	}
	if protocolOf(s.endpoint.URL.Scheme) != overWebSocket {
		return socket, nil
	}
	ctx, cancel := context.WithTimeout(ctx, broker.DialTimeout)
	defer cancel()
	return upgrade(ctx, socket, s.endpoint)
}

// forget ends a session that never expires. If that fails, the broker only keeps a session with nothing in it.
func (s *session) forget(ctx context.Context) {
	if socket, err := s.dial(ctx); err == nil {
		_ = forgetSession(socket, s.connectPacket().Packet())
	}
}

func (s *session) newConnection(socket net.Conn) *connection {
	failure, fail := context.WithCancelCause(context.Background())
	c := &connection{session: s, pinger: paho.NewDefaultPinger(), failure: failure}
	// Only a bare socket gives all that has arrived in one read. TLS and WebSockets would pause for each answer.
	if _, isBare := socket.(*net.TCPConn); isBare {
		socket = patientConn{socket, &c.unanswered}
	}
	c.socket = broker.Buffer(socket)
	c.stream = &lockedConn{Conn: c.socket}
	if s.isVersion3 {
		c.stream.Conn = newVersion3(c.socket, s.qos, s.neverExpires())
	}
	config := paho.ClientConfig{
		Conn:          c.stream,
		PingHandler:   c.pinger,
		Session:       s.state,
		PacketTimeout: 24 * time.Hour, // Each request has a timeout of its own.
		OnClientError: fail,
		OnServerDisconnect: func(d *paho.Disconnect) {
			var detail string
			if d.Properties != nil {
				detail = d.Properties.ReasonString
			}
			fail(errors.New("the broker hung up: " + reason(d.Packet().Reason(), detail)))
		},
	}
	if s.receive != nil {
		config.OnPublishReceived = append(config.OnPublishReceived, func(r paho.PublishReceived) (bool, error) {
			s.receive(r.Packet)
			return true, nil
		})
	}
	c.client = paho.NewClient(config)
	return c
}

func (s *session) connectPacket() *paho.Connect {
	return &paho.Connect{
		ClientID:     s.id,
		CleanStart:   !s.started,
		KeepAlive:    keepAliveSeconds,
		Username:     s.endpoint.User,
		UsernameFlag: s.endpoint.User != "",
		Password:     []byte(s.endpoint.Password),
		PasswordFlag: s.endpoint.Password != "",
		Properties: &paho.ConnectProperties{
			SessionExpiryInterval: new(uint32(sessionExpiry.Seconds())),
			ReceiveMaximum:        new(uint16(receiveMaximum)),
			RequestProblemInfo:    true,
		},
	}
}

// explainSilence is for a connection that got no answer that the client could read.
func (s *session) explainSilence(err error) error {
	hungUp := errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF)
	err = s.endpoint.Explain(err)
	if hungUp && !s.started && !s.isVersion3 {
		return fmt.Errorf("%w; %s", err, version3Hint)
	}
	return err
}

const version3Hint = "for a broker that speaks only MQTT 3.1.1, put ?version=3.1.1 after the address"

// explainAnswer is for a connection that failed although the broker answered it with some reason code.
func (s *session) explainAnswer(code byte, err error) error {
	switch code {
	case packets.ConnackSuccess: // The connection broke while the client sent again what was unanswered.
		return s.endpoint.Broke(err)
	case packets.ConnackBadUsernameOrPassword, packets.ConnackNotAuthorized:
		return s.endpoint.RefusedLogin()
	case packets.ConnackInvalidClientID:
		return broker.Denial{Err: fmt.Errorf("the broker refused the client id %q: choose another --client-id", s.id)}
	}
	why := reason((&packets.Connack{ReasonCode: code}).Reason(), err.Error())
	err = fmt.Errorf("the broker at %s refused the connection (%s): see its log", s.endpoint.URL.Host, why)
	if code == packets.ConnackUnsupportedProtocolVersion && !s.isVersion3 {
		err = fmt.Errorf("%w; %s", err, version3Hint)
	}
	if code == packets.ConnackBanned {
		return broker.Denial{Err: err}
	}
	return err
}

// reason joins Paho's text for a reason code to any detail from the broker.
func reason(standard, detail string) string {
	name, _, _ := strings.Cut(standard, " - ") // The rest quotes the specification.
	return strings.TrimSuffix(name+": "+detail, ": ")
}

// err returns why the connection has ended, or nil if it has not.
func (c *connection) err() error {
	select {
	case <-c.client.Done():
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

// causeOf returns why a write has failed. The client closes the socket on any failure, some time before it tells which.
func (c *connection) causeOf(ctx context.Context, writeErr error) error {
	if errors.Is(writeErr, net.ErrClosed) {
		select {
		case <-c.client.Done():
		case <-ctx.Done():
		}
	}
	return cmp.Or(c.err(), writeErr)
}

// write sends a packet past the client.
func (c *connection) write(packet io.WriterTo) error {
	c.pinger.PacketSent()
	c.stream.Lock()
	defer c.stream.Unlock()
	_, err := packet.WriteTo(c.stream)
	return err
}

// drop ends the connection, and leaves the session on the broker.
func (c *connection) drop() {
	_ = c.socket.Close()
	<-c.client.Done()
}

// end ends the connection, and has the broker forget the session. If that fails, the session expires later.
func (c *connection) end() {
	_ = c.socket.SetDeadline(time.Now().Add(time.Second))
	expireNow := &paho.DisconnectProperties{SessionExpiryInterval: new(uint32(0))}
	_ = c.client.Disconnect(&paho.Disconnect{Properties: expireNow})
	c.drop()
	if c.session.neverExpires() {
		c.session.forget(context.Background())
	}
	c.session.releaseID()
}
