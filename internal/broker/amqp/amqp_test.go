package amqp

import (
	"fmt"
	"net"
	"strings"
	"testing"

	"github.com/tracekit/tracekit/internal/broker"
	"github.com/tracekit/tracekit/internal/broker/brokertest"
	"github.com/tracekit/tracekit/replay"
)

const forbidden = "private"

func start(t *testing.T) (*brokertest.Server, Config) {
	server := brokertest.Listen(t, func(server *brokertest.Server, conn net.Conn) {
		p := &peer{server: server, conn: conn, forbidden: forbidden, addresses: map[string]string{}}
		p.serve()
	})
	return server, Config{URL: "amqp://" + server.Address(), User: brokertest.User, Password: brokertest.Password}
}

func TestContract(t *testing.T) {
	startStandIn := func(t *testing.T) brokertest.StandIn {
		server, config := start(t)
		login := func(user, password string, warn func(string)) broker.Broker {
			return Config{URL: config.URL, User: user, Password: password, Warn: warn}
		}
		return brokertest.StandIn{Server: server, Broker: login}
	}
	brokertest.Contract(t, startStandIn)
	brokertest.SendingWhileCutOff(t, startStandIn(t))
}

func TestABrokerThatHoldsMessagesBackIsNamed(t *testing.T) {
	server, config := start(t)
	sender := brokertest.NewSender(t, config)
	sender.Deliver(t, 1)
	if err := broker.LastError(sender.Sink); err != nil {
		t.Errorf("with nothing pending, the last error is %v", err)
	}
	server.Answer(brokertest.Ignore)
	sender.Send(1)
	sender.AwaitCause(t, "is open, but the broker takes no messages")
}

func TestAForbiddenAddressIsNamedWithTheBrokersReason(t *testing.T) {
	_, config := start(t)
	_, readErr := config.Subscribe(t.Context(), broker.Subscription{Topics: []string{forbidden}})
	if !broker.Denied(readErr) {
		t.Errorf("a reader would go on trying after %v", readErr)
	}
	sink, err := Dial(t.Context(), config)
	if err != nil {
		t.Fatal(err)
	}
	defer sink.Close()
	_, sendErr := sink.Open(t.Context(), replay.Plan{Topics: []replay.Topic{{Name: forbidden}}})
	for _, err := range []error{readErr, sendErr} {
		if text := fmt.Sprint(err); !strings.Contains(text, "address private") || !strings.Contains(text, "keep out") {
			t.Errorf("got %v", err)
		}
	}
}
