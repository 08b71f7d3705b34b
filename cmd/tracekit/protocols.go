package main

import (
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/tracekit/tracekit/internal/clientconfig"
	"github.com/tracekit/tracekit/internal/endpoint"
	"github.com/tracekit/tracekit/internal/transport"
	"github.com/tracekit/tracekit/replay"
	"github.com/tracekit/tracekit/replay/amqp"
	"github.com/tracekit/tracekit/replay/mqtt"
	"github.com/tracekit/tracekit/replay/pulsar"
)

// honoured is a flag that only some brokers can honour.
type honoured struct {
	flag  string
	given bool
	by    []string
}

// refuseUnhonoured names each flag that the broker cannot honour.
func (d *destination) refuseUnhonoured(flags ...honoured) error {
	var errs []error
	for _, f := range flags {
		if f.given && !slices.Contains(f.by, d.kind()) {
			errs = append(errs, fmt.Errorf("%s cannot honour --%s, which is for %s: leave it out", d.kind(), f.flag, strings.Join(f.by, " and ")))
		}
	}
	return usage(errs...)
}

func (d *destination) kind() string {
	if p := endpoint.ProtocolOf(d.address); p != nil {
		return p.Name
	}
	return "Kafka"
}

var (
	onlyKafka   = []string{"Kafka"}
	partitioned = []string{"Kafka", "Pulsar"}
)

func (d *destination) brokerBound(o *replay.Options) []honoured {
	tuned := func(property string) bool { return d.tuning[property] != "" }
	return []honoured{
		{"qos", d.qos != "", []string{"MQTT"}},
		{"acks", tuned("acks"), onlyKafka},
		{"request-bytes", tuned("max.request.size"), onlyKafka},
		{"path", d.path != "", onlyKafka},
		{"connections", d.connections != 0, onlyKafka},
		{"replication", d.replication != 0, onlyKafka},
		{"resume", o.Resume != "", onlyKafka},
		{"sasl", d.given["sasl.mechanism"] != "", onlyKafka},
		{"compression", tuned("compression.type") && d.tuning["compression.type"] != "none", partitioned},
		{"linger", tuned("linger.ms") && d.tuning["linger.ms"] != "0", partitioned},
		{"batch-bytes", tuned("batch.size"), partitioned},
		{"partitions", o.Partitions != 0, partitioned},
		{"partitioner", o.Partitioner != "" && o.Partitioner != replay.BySensor, partitioned},
		{"record-time", o.RecordTime == replay.AtEvent, []string{"Kafka", "AMQP", "Pulsar"}},
	}
}

// resolveOther is resolve for the brokers that are not Kafka.
func (d *destination) resolveOther(settings clientconfig.Settings, options *replay.Options) error {
	user, password, secure, err := settings.Login()
	if err != nil {
		return err
	}
	protocol := endpoint.ProtocolOf(d.address)
	if e, err := protocol.Parse(d.address, user, password, secure); err == nil && e.User != "" && e.Password == "" {
		password = os.Getenv("TRACEKIT_PASSWORD")
	}
	if protocol == endpoint.Pulsar {
		tuning, err := d.tuning.Clone().Kafka() // the flags stand for Kafka's properties
		config := pulsar.Config{
			URL: d.address, User: user, Password: password, TLS: secure, Warn: d.out.warn,
			Compression: tuning.Compression, Linger: tuning.Linger, BatchBytes: tuning.BatchBytes,
		}
		d.broker = transport.Pulsar(config)
		return usage(err, config.Check(), checkLinger(config.Linger, options))
	}
	options.Partitioner = replay.Single // so that shards own keys
	if protocol == endpoint.MQTT {
		config := mqtt.Config{URL: d.address, User: user, Password: password, TLS: secure, QoS: d.qos, Warn: d.out.warn}
		d.broker = transport.MQTT(config)
		return usage(config.Check())
	}
	config := amqp.Config{URL: d.address, User: user, Password: password, TLS: secure, Warn: d.out.warn}
	d.broker = transport.AMQP(config)
	return usage(config.Check())
}

// queues reports whether each message goes to just one reader, and waits for it.
func (d *destination) queues() bool {
	b, ok := d.broker.(transport.AMQP)
	return ok && b.Queues()
}
