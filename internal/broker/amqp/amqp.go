// Package amqp is AMQP 1.0 as a broker. A topic is an address. Messages are durable,
// with the key as their subject and group, and headers as application properties.
package amqp

import (
	"cmp"
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"strconv"
	"strings"

	"github.com/tracekit/tracekit/internal/broker"
	"github.com/tracekit/tracekit/internal/broker/auth"
)

var protocol = &broker.Protocol{
	Name: "AMQP", Scheme: "amqp", Port: "5672", TLSScheme: "amqps", TLSPort: "5671",
	Parameters: []string{"as"}, HasPath: true,
}

// These are the types of address.
const asQueue, asTopic = "queue", "topic"

// Kind declares AMQP to the registry.
var Kind = &broker.Kind{
	Name:       protocol.Name,
	Schemes:    protocol.Schemes(),
	Supports:   []broker.Feature{broker.EventTimestamps},
	CheckTopic: checkTopic,
	Open:       open,
	Client:     broker.Library{Name: "go-amqp", Module: "github.com/Azure/go-amqp"},
}

// Config is an AMQP broker. It implements broker.Broker.
// The public Config in replay/amqp has the same fields, and explains them.
type Config struct {
	URL            string
	User, Password string
	TLS            *tls.Config
	Warn           func(string)
}

func open(r broker.Request) (broker.Broker, error) {
	login, err := r.Login(protocol)
	if err != nil {
		return nil, err
	}
	c := Config{URL: r.Address, User: login.User, Password: login.Password, TLS: login.TLS, Warn: r.Settings.Warn}
	return c, broker.Misuse(c.Check())
}

// Check returns what is wrong with the settings, without touching the network.
func (c Config) Check() error {
	if _, err := c.parse(); err != nil {
		return err
	}
	if as := c.addressType(); as != "" && as != asQueue && as != asTopic {
		return fmt.Errorf("the AMQP address says as=%s: the choices are queue and topic", as)
	}
	if host := virtualHost(c.endpoint()); strings.HasPrefix(host, "queues/") || strings.HasPrefix(host, "exchanges/") {
		return errors.New("an AMQP address's path is a virtual host: name queues and exchanges with " +
			"--topic or --topic-prefix, as in --topic-prefix /exchanges/amq.topic/")
	}
	return nil
}

func (c Config) parse() (broker.Endpoint, error) {
	return protocol.Parse(c.URL, auth.Login{User: c.User, Password: c.Password, TLS: c.TLS})
}

// endpoint is for settings that have been checked.
func (c Config) endpoint() broker.Endpoint {
	e, _ := c.parse()
	return e
}

// addressType returns "queue" or "topic" as the URL asks, or "" if it leaves that to the broker.
func (c Config) addressType() string {
	e := c.endpoint()
	return e.URL.Query().Get("as")
}

// Queues is for broker.Queues.
func (c Config) Queues() bool { return c.addressType() == asQueue }

// ForEveryReader is for broker.ForEveryReader.
func (c Config) ForEveryReader() broker.Broker {
	if c.addressType() != "" {
		return c
	}
	topics := c.withTopics()
	topics.Warn = c.Warn
	return topics
}

// Kind implements broker.Broker.
func (Config) Kind() *broker.Kind { return Kind }

func (c Config) String() string { return c.endpoint().String() }

// Tuning implements broker.Broker.
func (Config) Tuning() map[string]string { return nil }

// Plain implements broker.Broker. It asks for topics, since what is sent through it is meant for every reader.
func (c Config) Plain() broker.Broker { return c.withTopics() }

func (c Config) withTopics() Config {
	e := c.endpoint()
	e.URL.RawQuery = "as=topic"
	return Config{URL: e.String(), User: e.User, Password: e.Password, TLS: e.TLS}
}

// Acknowledges implements broker.Broker.
func (Config) Acknowledges() bool { return true }

// Publisher implements broker.Broker.
func (c Config) Publisher(ctx context.Context) (broker.Publisher, error) {
	sink, err := Dial(ctx, c)
	if err != nil {
		return nil, err
	}
	return sink, nil
}

// Describe implements broker.Broker.
func (c Config) Describe(ctx context.Context, _ []string) (broker.Description, error) {
	conn, err := connect(ctx, c.endpoint(), "", nil)
	if err != nil {
		return broker.Description{}, err
	}
	defer conn.close()
	usualType := asTopic
	if conn.isRabbitMQ() {
		usualType = asQueue
	}
	return broker.Description{
		Kind:     "amqp",
		Address:  c.String(),
		Version:  conn.product(),
		Producer: map[string]string{"durable": "true", "settled": "false"},
		Consumer: map[string]string{
			"as": cmp.Or(c.addressType(), usualType), "durable": "true", "credit": strconv.Itoa(credit),
		},
	}, nil
}

// Remove implements broker.Broker. AMQP has no request to delete an address.
// Artemis removes those that it has created by itself once they are unused, but RabbitMQ has to be told.
func (c Config) Remove(ctx context.Context, topics, groups []string) error {
	for _, group := range groups {
		m := c.newMember(broker.Subscription{Topics: topics, Group: group}, 0)
		if err := m.Connect(ctx); err != nil {
			return err
		}
		m.unsubscribe()
		m.conn.close()
	}
	conn, err := connect(ctx, c.endpoint(), "", nil)
	if err != nil {
		return err
	}
	defer conn.close()
	if !conn.isRabbitMQ() {
		return nil
	}
	for _, topic := range topics {
		queue := targetOf(topic, c.addressType()).queue
		if queue == "" {
			continue
		}
		if err := conn.deleteQueue(ctx, queue); err != nil {
			return fmt.Errorf("cannot delete the queue %s: %w", queue, err)
		}
	}
	return nil
}
