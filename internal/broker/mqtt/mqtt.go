// Package mqtt is MQTT 5 as a broker. A message goes to the topic NAME/KEY, with its headers as user properties.
package mqtt

import (
	"cmp"
	"context"
	"crypto/tls"
	"fmt"
	"math"
	"slices"
	"strconv"

	"github.com/tracekit/tracekit/internal/broker"
	"github.com/tracekit/tracekit/internal/broker/auth"
	"github.com/tracekit/tracekit/internal/wire"
)

var protocol = &broker.Protocol{Name: "MQTT", Scheme: "mqtt", Port: "1883", TLSScheme: "mqtts", TLSPort: "8883"}

// Kind declares MQTT to the registry.
var Kind = &broker.Kind{
	Name:     protocol.Name,
	Schemes:  protocol.Schemes(),
	Supports: []broker.Feature{broker.QoS},
	// A name must be one level with no wildcard, since the key follows it and readers match on it.
	CheckTopic:  wire.CheckTopic,
	Open:        open,
	Client:      broker.Library{Name: "paho", Module: "github.com/eclipse/paho.golang"},
	IsDefault:   func(name, value string) bool { return Config{}.Tuning()[name] == value },
	SaveCommand: func(topic string) string { return "mosquitto_sub -t '" + topic + "/#'" },
}

// Config is an MQTT broker, and how to send to it. It implements broker.Broker.
// The public Config in replay/mqtt has the same fields, and explains them.
type Config struct {
	URL            string
	User, Password string
	TLS            *tls.Config
	QoS            string
	Warn           func(string)
}

func open(r broker.Request) (broker.Broker, error) {
	login, err := r.Login(protocol)
	if err != nil {
		return nil, err
	}
	c := Config{
		URL: r.Address, User: login.User, Password: login.Password, TLS: login.TLS,
		QoS: r.Settings.QoS, Warn: r.Settings.Warn,
	}
	return c, broker.Misuse(c.Check())
}

// Check returns what is wrong with the settings, without touching the network.
func (c Config) Check() error {
	if !slices.Contains([]string{"", "0", "1", "2"}, c.QoS) {
		return fmt.Errorf("--qos cannot be %q: the choices are 0, 1 and 2", c.QoS)
	}
	_, err := c.parse()
	return err
}

func (c Config) parse() (broker.Endpoint, error) {
	return protocol.Parse(c.URL, auth.Login{User: c.User, Password: c.Password, TLS: c.TLS})
}

// endpoint is for settings that have been checked.
func (c Config) endpoint() broker.Endpoint {
	e, _ := c.parse()
	return e
}

func (c Config) qos() byte { return cmp.Or(c.QoS, "1")[0] - '0' }

// Kind implements broker.Broker.
func (Config) Kind() *broker.Kind { return Kind }

func (c Config) String() string { return c.endpoint().String() }

// Tuning implements broker.Broker.
func (c Config) Tuning() map[string]string {
	return map[string]string{"qos": strconv.Itoa(int(c.qos()))}
}

// Plain implements broker.Broker.
func (c Config) Plain() broker.Broker {
	return Config{URL: c.URL, User: c.User, Password: c.Password, TLS: c.TLS}
}

// Acknowledges implements broker.Broker.
func (c Config) Acknowledges() bool { return c.qos() > 0 }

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
	conn, err := newSession(c.endpoint()).connect(ctx)
	if err != nil {
		return broker.Description{}, err
	}
	defer conn.end()
	inFlight := math.MaxUint16
	if most := conn.limits.ReceiveMaximum; most != nil {
		inFlight = int(*most)
	}
	d := broker.Description{Kind: "mqtt", Address: c.String(), Producer: c.Tuning(), Consumer: c.Tuning()}
	d.Producer["in flight"] = strconv.Itoa(inFlight)
	d.Consumer["in flight"] = strconv.Itoa(receiveMaximum)
	d.Consumer["session expiry"] = sessionExpiry.String()
	return d, nil
}

// Remove implements broker.Broker. There is nothing to do: a topic is only a name,
// and a group ends with its last member.
func (Config) Remove(context.Context, []string, []string) error { return nil }
