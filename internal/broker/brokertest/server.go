// Package brokertest tests a kind of broker against a stand-in that speaks its protocol, on loopback.
//
// A broker's own tests supply the protocol. This package has the rest of the stand-in, and the tests
// that every broker must pass.
package brokertest

import (
	"net"
	"slices"
	"sync"
	"testing"
)

// User and Password are the only login that a Server admits.
const (
	User     = "me"
	Password = "secret"
)

// Reason is what a stand-in says when it refuses a message.
const Reason = "the disk is full"

// Verdict is what a stand-in is to do with a message.
type Verdict int

// The verdicts.
const (
	// Accept has it store and acknowledge the message.
	Accept Verdict = iota
	// Ignore has it neither store nor answer it, as if the message had been lost on the way.
	Ignore
	// Refuse has it answer with an error that gives Reason.
	Refuse
)

// Server is the part of a stand-in that knows no protocol.
type Server struct {
	listener net.Listener
	running  sync.WaitGroup

	mu          sync.Mutex
	closed      bool
	conns       []net.Conn
	verdict     Verdict
	revoked     bool
	received    int
	stored      []string
	subscribers []subscriber
}

type subscriber struct {
	topic   string
	deliver func(message []byte)
}

// Listen calls serve for each connection, in a goroutine of its own, until the test ends.
func Listen(t *testing.T, serve func(*Server, net.Conn)) *Server {
	t.Helper()
	listener, err := new(net.ListenConfig).Listen(t.Context(), "tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	s := &Server{listener: listener}
	s.running.Go(func() {
		for {
			conn, err := listener.Accept()
			if err != nil {
				return
			}
			s.track(conn)
			s.running.Go(func() {
				defer conn.Close()
				serve(s, conn)
			})
		}
	})
	t.Cleanup(s.Close)
	return s
}

func (s *Server) track(conn net.Conn) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.conns = append(s.conns, conn)
	if s.closed {
		_ = conn.Close()
	}
}

// Address returns HOST:PORT.
func (s *Server) Address() string { return s.listener.Addr().String() }

// Admits reports whether a login is right.
func (s *Server) Admits(user, password string) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	return user == User && password == Password && !s.revoked
}

// Subscribe has deliver called with each later message of a topic, until the connections are cut.
func (s *Server) Subscribe(topic string, deliver func(message []byte)) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.subscribers = append(s.subscribers, subscriber{topic, deliver})
}

// Receive takes a message's value, and the whole message as its protocol has it, and returns how to answer.
func (s *Server) Receive(topic string, value, message []byte) Verdict {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.received++
	if s.verdict != Accept {
		return s.verdict
	}
	s.stored = append(s.stored, string(value))
	for _, sub := range s.subscribers {
		if sub.topic == topic {
			sub.deliver(message)
		}
	}
	return Accept
}

// Answer sets the verdict on later messages.
func (s *Server) Answer(verdict Verdict) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.verdict = verdict
}

// Revoke has later logins refused.
func (s *Server) Revoke() { s.setRevoked(true) }

// Restore undoes Revoke.
func (s *Server) Restore() { s.setRevoked(false) }

func (s *Server) setRevoked(revoked bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.revoked = revoked
}

// Received returns how many messages have come, whatever their verdict.
func (s *Server) Received() int {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.received
}

// Stored returns the values of the accepted messages, in order.
func (s *Server) Stored() []string {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.stored)
}

// Cut breaks all connections, and forgets their subscriptions.
func (s *Server) Cut() {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, conn := range s.conns {
		_ = conn.Close()
	}
	s.conns = nil
	s.subscribers = nil
}

// Close ends the server, as if it had been killed.
func (s *Server) Close() {
	_ = s.listener.Close()
	s.mu.Lock()
	s.closed = true
	s.mu.Unlock()
	s.Cut()
	s.running.Wait()
}
