package pulsar

import (
	"bytes"
	"fmt"
	"io"
	"net"
	"strings"
	"testing"

	"github.com/tracekit/tracekit/internal/broker"
	"github.com/tracekit/tracekit/internal/broker/brokertest"
)

func startStandIn(t *testing.T) brokertest.StandIn {
	s := start(t)
	login := func(user, password string, warn func(string)) broker.Broker {
		return Config{URL: s.config.URL, User: user, Password: password, Warn: warn}
	}
	return brokertest.StandIn{Server: s.server, Broker: login}
}

func TestContract(t *testing.T) {
	t.Parallel()
	brokertest.Contract(t, startStandIn)
}

func TestATokenLogsIn(t *testing.T) {
	config := start(t).config
	config.User = tokenUser
	brokertest.NewSender(t, config).Deliver(t, 1)
}

func TestATopicThatIsNotServedIsNamed(t *testing.T) {
	t.Parallel()
	s := start(t)
	var warnings brokertest.Log
	s.config.Warn = warnings.Add
	sender := brokertest.NewSender(t, s.config)
	sender.SendUnanswered(t, s.server, 1)

	s.producerError.Store(new("ProducerBusy"))
	s.server.Cut()
	sender.AwaitCause(t, "does not serve persistent://public/default/road (server error: ProducerBusy: not now)")
	warnings.Await(t, "sending to "+s.server.Address()+" stopped")

	s.producerError.Store(nil)
	sender.AwaitAcks(t)
	brokertest.Eventually(t, "<nil>", func() any { return broker.LastError(sender.Sink) })
}

func TestAFirstProducerThatIsRefusedFailsItsMessages(t *testing.T) {
	s := start(t)
	s.producerError.Store(new("AuthorizationError"))
	sender := brokertest.NewSender(t, s.config)
	sender.Send(1)
	if err := sender.Wait(t); !strings.Contains(fmt.Sprint(err), "AuthorizationError: not now") {
		t.Errorf("got %v", err)
	}
}

func TestAMissingTopicIsCreatedAndRemoved(t *testing.T) {
	s := start(t)
	s.topics.Delete(brokertest.Topic)
	brokertest.NewSender(t, s.config)
	if partitions, _ := s.topics.Load(brokertest.Topic); partitions != "1" {
		t.Errorf("it was created with %v partitions", partitions)
	}
	for range 2 { // The second time, it is missing.
		if err := s.config.Remove(t.Context(), []string{brokertest.Topic}, nil); err != nil {
			t.Error(err)
		}
	}
	if _, exists := s.topics.Load(brokertest.Topic); exists {
		t.Error("it is still there")
	}
}

func TestAnotherProtocolAtThePortIsNamed(t *testing.T) {
	server := brokertest.Listen(t, func(_ *brokertest.Server, conn net.Conn) {
		_, _ = io.WriteString(conn, "HTTP/1.1 400 Bad Request\r\n\r\n")
	})
	_, err := Dial(t.Context(), Config{URL: "pulsar://" + server.Address()})
	if !strings.Contains(fmt.Sprint(err), "does not answer in Pulsar") {
		t.Errorf("got %v", err)
	}
}

func FuzzAFieldIsFoundBeforeAnyBytes(f *testing.F) {
	f.Add(uint64(3), []byte("reason"), []byte{0xff, 0xff})
	f.Fuzz(func(t *testing.T, code uint64, reason, rest []byte) {
		message := appendBytes(appendNumber(nil, fieldErrorCode, code), fieldErrorMessage, reason)
		message = append(message, rest...)
		gotReason := bytesField(message, fieldErrorMessage)
		if numberField(message, fieldErrorCode) != code || !bytes.Equal(gotReason, reason) {
			t.Errorf("%x does not give back %d and %q", message, code, reason)
		}
		if found := bytesField(rest, fieldErrorMessage); !bytes.Contains(rest, found) {
			t.Errorf("%x gives %x", rest, found)
		}
	})
}
