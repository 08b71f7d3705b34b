package brokertest

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/tracekit/tracekit/internal/broker"
	"github.com/tracekit/tracekit/replay"
)

// StandIn is a running stand-in.
type StandIn struct {
	Server *Server
	// Broker returns the settings that lead to it.
	Broker func(user, password string, warn func(string)) broker.Broker
}

// Contract runs the tests that every broker must pass, each with a new stand-in.
func Contract(t *testing.T, start func(*testing.T) StandIn) {
	tests := map[string]func(*testing.T, *Server, broker.Broker, *Log){
		"messages arrive whole and in order":        testDelivery,
		"what is unanswered is sent again":          testResending,
		"a refused message gives the cause":         testRefusal,
		"a reader carries on after a break":         testReaderReconnects,
		"an error from Handle ends the reader":      testHandleFails,
		"a broker that stays away is named":         testOutage,
		"a password that has been revoked is named": testRevokedPassword,
	}
	for name, test := range tests {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			standIn := start(t)
			warnings := new(Log)
			test(t, standIn.Server, standIn.Broker(User, Password, warnings.Add), warnings)
		})
	}
	t.Run("a wrong login is named", func(t *testing.T) { testWrongLogin(t, start(t)) })
}

func testDelivery(t *testing.T, _ *Server, b broker.Broker, warnings *Log) {
	reader := NewReader(t, b, broker.Subscription{})
	sender := NewSender(t, b)
	for range 3 {
		sender.Deliver(t, 100)
	}
	reader.Expect(t, sender.Sent)
	if lines := warnings.Lines(); len(lines) > 0 {
		t.Errorf("it warns %q", lines)
	}
}

func testResending(t *testing.T, server *Server, b broker.Broker, _ *Log) {
	sender := NewSender(t, b)
	sender.Deliver(t, 10)
	sender.SendUnanswered(t, server, 10)
	if count := sender.Acks.Count(); count.Pending != 10 {
		t.Fatalf("with 10 messages unanswered, the count is %+v", count)
	}
	server.Cut()
	sender.AwaitAcks(t)
	sender.Deliver(t, 10)
	if stored := server.Stored(); !slices.Equal(stored, sender.Values) {
		t.Errorf("the broker has %q, want %q", stored, sender.Values)
	}
	Eventually(t, "<nil>", func() any { return broker.LastError(sender.Sink) })
}

func testRefusal(t *testing.T, server *Server, b broker.Broker, _ *Log) {
	sender := NewSender(t, b)
	server.Answer(Refuse)
	sender.Send(1)
	sender.AwaitCause(t, Reason)
	if count := sender.Acks.Count(); count.Acknowledged != 0 {
		t.Errorf("the count is %+v", count)
	}
}

func testReaderReconnects(t *testing.T, server *Server, b broker.Broker, warnings *Log) {
	reader := NewReader(t, b, broker.Subscription{})
	server.Revoke()
	server.Cut()
	warnings.Await(t, "stopped at")
	server.Restore()
	warnings.Await(t, "resumed at")
	sender := NewSender(t, b)
	sender.Deliver(t, 10)
	reader.Expect(t, sender.Sent)
}

func testHandleFails(t *testing.T, _ *Server, b broker.Broker, _ *Log) {
	fail := func([]replay.Message) error { return errors.New("no room for it") }
	reader := NewReader(t, b, broker.Subscription{Handle: fail})
	NewSender(t, b).Deliver(t, 1)
	reader.Failures.Await(t, "no room for it")
}

func testOutage(t *testing.T, server *Server, b broker.Broker, _ *Log) {
	reader := NewReader(t, b, broker.Subscription{MaxOutage: time.Millisecond})
	sender := NewSender(t, b)
	sender.Deliver(t, 1)
	server.Close()
	sender.Send(1)
	cause := fmt.Sprintf("no %s broker answers at %s", b.Kind().Name, server.Address())
	sender.AwaitCause(t, cause)
	reader.Failures.Await(t, "for 1ms: "+cause)
}

func testRevokedPassword(t *testing.T, server *Server, b broker.Broker, _ *Log) {
	sender := NewSender(t, b)
	sender.SendUnanswered(t, server, 1)
	server.Revoke()
	server.Cut()
	sender.AwaitCause(t, `refused the password of user "me"`)
	server.Restore()
	sender.AwaitAcks(t)
}

// SendingWhileCutOff tests that messages which are sent while there is no connection keep their order.
// Every broker must pass it too. It stands apart because one client cannot run it under the race detector.
func SendingWhileCutOff(t *testing.T, standIn StandIn) {
	server := standIn.Server
	sender := NewSender(t, standIn.Broker(User, Password, nil))
	sender.SendUnanswered(t, server, 5)
	server.Revoke()
	server.Cut()
	sender.Send(5)
	sender.AwaitCause(t, "refused the password")
	sender.Send(5)
	server.Restore()
	sender.AwaitAcks(t)
	if stored := server.Stored(); !slices.Equal(stored, sender.Values) {
		t.Errorf("the broker has %q, want %q", stored, sender.Values)
	}
}

func testWrongLogin(t *testing.T, standIn StandIn) {
	for _, c := range []struct{ user, password, want string }{
		{User, "hunter2", `refused the password of user "me"`},
		{"", "", "demands a user and a password"},
	} {
		_, err := standIn.Broker(c.user, c.password, nil).Publisher(t.Context())
		text := fmt.Sprint(err)
		if !broker.Denied(err) || !strings.Contains(text, c.want) || strings.Contains(text, "hunter2") {
			t.Errorf("got %v, want a denial that says %q", err, c.want)
		}
	}
}
