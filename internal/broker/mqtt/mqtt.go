// Package mqtt is MQTT 5 and 3.1.1 as a broker, over TCP or WebSockets.
// A message goes to the topic NAME/KEY, with its headers as user properties.
package mqtt

import (
	"cmp"
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/tracekit/tracekit/internal/broker"
	"github.com/tracekit/tracekit/internal/broker/auth"
	"github.com/tracekit/tracekit/internal/wire"
)

var protocol = &broker.Protocol{
	Name: "MQTT", Scheme: "mqtt", Port: "1883", TLSScheme: "mqtts", TLSPort: "8883", Parameters: []string{"version"},
}

// protocolOf tells an address of WebSockets from one of TCP.
func protocolOf(address string) *broker.Protocol {
	if strings.HasPrefix(strings.ToLower(strings.TrimSpace(address)), overWebSocket.Scheme) {
		return overWebSocket
	}
	return protocol
}

// Kind declares MQTT to the registry.
var Kind = &broker.Kind{
	Name:     protocol.Name,
	Schemes:  slices.Concat(protocol.Schemes(), overWebSocket.Schemes()),
	Supports: []broker.Feature{broker.QoS, broker.ClientID},
	// A name must have no wildcard, since readers match on it.
	CheckTopic:  wire.CheckLevels,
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
	ClientID       string
}

func open(r broker.Request) (broker.Broker, error) {
	login, err := r.Login(protocolOf(r.Address))
	if err != nil {
		return nil, err
	}
	c := Config{
		URL: r.Address, User: login.User, Password: login.Password, TLS: login.TLS,
		QoS: r.Settings.QoS, Warn: r.Settings.Warn, ClientID: r.Settings.Access.ClientID,
	}
	if err := c.Check(); err != nil {
		return nil, broker.Misuse(err)
	}
	if len(r.Options.Headers) > 0 || r.Options.Heartbeat != 0 {
		return c, broker.CheckHeaders(c)
	}
	return c, nil
}

// CheckHeaders is for broker.CheckHeaders.
func (c Config) CheckHeaders() error {
	if c.isVersion3() {
		return errNoHeaders
	}
	return nil
}

var errNoHeaders = errors.New("MQTT 3.1.1 has no headers, which --header, --heartbeat and the stamps of a " +
	"measurement need: leave ?version=3.1.1 out, if the broker speaks MQTT 5")

// Check returns what is wrong with the settings, without touching the network.
func (c Config) Check() error {
	if !slices.Contains([]string{"", "0", "1", "2"}, c.QoS) {
		return fmt.Errorf("--qos cannot be %q: the choices are 0, 1 and 2", c.QoS)
	}
	if _, err := c.parse(); err != nil {
		return err
	}
	if version := c.version(); version != "5" && version != "3.1.1" {
		return fmt.Errorf("the MQTT address says version=%s: the choices are 5 and 3.1.1", version)
	}
	if len(c.ClientID) > math.MaxUint16 || strings.ContainsFunc(c.ClientID, isRefused) {
		return errors.New("the client id is too long or has control characters: use letters and digits")
	}
	return nil
}

func (c Config) version() string {
	e := c.endpoint()
	return strings.TrimSuffix(cmp.Or(e.URL.Query().Get("version"), "5"), ".0")
}

func (c Config) isVersion3() bool { return c.version() == "3.1.1" }

func (c Config) parse() (broker.Endpoint, error) {
	return protocolOf(c.URL).Parse(c.URL, auth.Login{User: c.User, Password: c.Password, TLS: c.TLS})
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
	return Config{URL: c.URL, User: c.User, Password: c.Password, TLS: c.TLS, ClientID: c.ClientID}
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
	conn, err := c.newSession().connect(ctx)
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
