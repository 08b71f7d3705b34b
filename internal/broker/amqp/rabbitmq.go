package amqp

import (
	"errors"
	"fmt"
	"net/url"
	"strings"

	"github.com/tracekit/tracekit/internal/wire"
)

// topicExchange is in every virtual host of RabbitMQ.
const topicExchange = "amq.topic"

// isRabbitMQ reports whether the broker is RabbitMQ from version 4 on. That has addresses of its own form,
// and creates no queue unless it is asked to.
func (c *connection) isRabbitMQ() bool {
	version, found := strings.CutPrefix(c.product(), "RabbitMQ ")
	return found && !strings.HasPrefix(version, "3.")
}

// target is what a topic's name stands for on RabbitMQ: a queue, or an exchange and a routing key.
type target struct{ queue, exchange, key string }

// targetOf takes a plain name for a queue, unless a topic is asked for.
func targetOf(name, addressType string) target {
	if queue, found := strings.CutPrefix(name, "/queues/"); found {
		return target{queue: queue}
	}
	if rest, found := strings.CutPrefix(name, "/exchanges/"); found {
		exchange, key, _ := strings.Cut(rest, "/")
		return target{exchange: exchange, key: key}
	}
	if addressType == asTopic {
		return target{exchange: topicExchange, key: name}
	}
	return target{queue: name}
}

func (t target) address() string {
	if t.exchange == "" {
		return queueAddress(t.queue)
	}
	return strings.TrimSuffix("/exchanges/"+url.PathEscape(t.exchange)+"/"+url.PathEscape(t.key), "/")
}

func queueAddress(queue string) string { return "/queues/" + url.PathEscape(queue) }

// checkTopic keeps names to what every broker takes literally, since AMQP leaves the form of an address to the
// broker. Artemis takes * and # for wildcards, and RabbitMQ takes / for a path.
func checkTopic(name string) error {
	if !strings.Contains(name, "/") {
		return wire.CheckTopic(name)
	}
	t := targetOf(name, "")
	validKey := t.key == "" || wire.ValidName(t.key)
	if wire.ValidName(t.queue) || wire.ValidName(t.exchange) && validKey {
		return nil
	}
	return fmt.Errorf("%q cannot name a topic: use letters, digits, dots, hyphens and underscores, "+
		"or on RabbitMQ /queues/NAME or /exchanges/NAME/KEY", name)
}

var errVirtualHost = errors.New("the address has a path, which names a virtual host, and only RabbitMQ has those: " +
	"leave it out, and name topics with --topic or --topic-prefix")
