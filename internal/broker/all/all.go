// Package all registers every kind of broker. A program that opens brokers by their address imports it for that.
package all

import (
	"github.com/tracekit/tracekit/internal/broker"
	"github.com/tracekit/tracekit/internal/broker/amqp"
	"github.com/tracekit/tracekit/internal/broker/dds"
	"github.com/tracekit/tracekit/internal/broker/kafka"
	"github.com/tracekit/tracekit/internal/broker/mqtt"
	"github.com/tracekit/tracekit/internal/broker/pulsar"
)

func init() {
	broker.Register(kafka.Kind)
	broker.Register(mqtt.Kind)
	broker.Register(amqp.Kind)
	broker.Register(pulsar.Kind)
	broker.Register(dds.Kind)
}
