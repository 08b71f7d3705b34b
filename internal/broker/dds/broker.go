//go:build dds && cgo

package dds

// #include <dds/version.h>
import "C"

import (
	"context"
	"fmt"
	"net/url"
	"strconv"
	"strings"

	"github.com/tracekit/tracekit/internal/broker"
)

var _ broker.Recorder = Config{}

func (c Config) asBroker() (broker.Broker, error) { return c, nil }

func (n network) url() url.URL {
	return url.URL{Scheme: "dds", Host: n.host.String(), Path: "/" + strconv.Itoa(n.domain)}
}

// topicName keeps to the characters that every vendor of DDS takes.
func topicName(name string) string {
	name = strings.NewReplacer(".", "_", "-", "_").Replace(name)
	if name[0] >= '0' && name[0] <= '9' {
		return "_" + name
	}
	return name
}

// Kind implements broker.Broker.
func (Config) Kind() *broker.Kind { return Kind }

func (c Config) String() string {
	address := c.url()
	if c.bestEffort {
		address.RawQuery = "reliability=" + bestEffort
	}
	return address.String()
}

// Tuning implements broker.Broker.
func (Config) Tuning() map[string]string { return nil }

// Acknowledges implements broker.Broker.
func (c Config) Acknowledges() bool { return !c.bestEffort }

// Describe implements broker.Broker.
func (c Config) Describe(context.Context, []string) (broker.Description, error) {
	qos := map[string]string{"reliability": reliable, "history": "keep all", "durability": "volatile"}
	if c.bestEffort {
		qos["reliability"] = bestEffort
	}
	version := "Cyclone DDS " + C.DDS_VERSION
	return broker.Description{Kind: "dds", Address: c.String(), Version: version, Producer: qos, Consumer: qos}, nil
}

// Remove implements broker.Broker. There is nothing to do: a topic ends with its last writer and reader.
func (Config) Remove(context.Context, []string, []string) error { return nil }

// Plain implements broker.Broker. It is reliable, since nothing that is sent through it may be lost.
func (c Config) Plain() broker.Broker { return Config{network: c.network} }

// topicID tells a topic of this domain from all others.
func (n network) topicID(topic string) string {
	return broker.Endpoint{URL: n.url()}.TopicID(fmt.Sprintf("%d/%s", n.domain, topicName(topic)))
}
