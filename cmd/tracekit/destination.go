package main

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"os"
	"runtime"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/pflag"

	"github.com/tracekit/tracekit/internal/clientconfig"
	"github.com/tracekit/tracekit/internal/endpoint"
	"github.com/tracekit/tracekit/internal/transport"
	"github.com/tracekit/tracekit/replay"
	"github.com/tracekit/tracekit/replay/kafka"
)

// destination holds the flags that say where messages go, and how.
type destination struct {
	out *console
	*access
	address                  string
	tuning                   clientconfig.Settings
	replication, connections int
	qos                      string
	path                     kafka.Path

	broker transport.Broker // set by resolve; nil for standard output
	sink   replay.Sink      // set by connect
}

func newDestination(out *console) destination {
	return destination{out: out, access: newAccess(), tuning: clientconfig.Settings{}}
}

func addressFlag(target *string) pflag.Value { return parsed(target, parseAddress, "BROKER", "") }

func parseAddress(text string) (string, error) {
	if text == "" {
		return "", errors.New("it is empty") // as when a command that should give it has failed
	}
	return text, nil
}

func (d *destination) brokerFlags(flags *pflag.FlagSet) {
	flags.Var(addressFlag(&d.address), "to", "Kafka's HOST:PORT (several with commas), mqtt://, amqp:// or pulsar://HOST; - prints JSON lines")
	d.tuningFlags(flags)
	d.accessFlags(flags)
}

func (d *destination) tuningFlags(flags *pflag.FlagSet) {
	flags.Func("compression", "`CODEC`: none (default), gzip, snappy, lz4 or zstd, with an optional :LEVEL; Pulsar has zlib for gzip", setter(d.tuning, "compression.type"))
	flags.Func("acks", "`WHO` must acknowledge: all (default), 1 or 0", setter(d.tuning, "acks"))
	flags.Func("linger", "wait this `TIME` for a fuller batch (default 0)", func(text string) (err error) {
		d.tuning["linger.ms"], err = parseLinger(text)
		return err
	})
	flags.Func("batch-bytes", "largest batch before compression, in `BYTES` (default "+strconv.Itoa(kafka.DefaultBatchBytes)+")", d.sizeSetter("batch.size"))
	flags.Func("request-bytes", "largest request to a Kafka broker, in `BYTES` (default 100MiB)", d.sizeSetter("max.request.size"))
	flags.Var(parsed(&d.connections, parseCount, "N", ""), "connections", "to each broker, for the batches path (default 1; at --rate max, one a core up to 4)")
	flags.StringVar(&d.qos, "qos", "", "MQTT's quality of service, `LEVEL`: 0, 1 (default) or 2")
	flags.StringVar((*string)(&d.path), "path", "", "produce by `NAME`: batches (default, where it applies) or records")
}

func (d *destination) sizeSetter(property string) func(string) error {
	return func(text string) error {
		size, err := parseBytes(text)
		d.tuning[property] = strconv.Itoa(size)
		return err
	}
}

func (d *destination) toStdout() bool { return d.broker == nil }

// resolve settles the broker's settings, and the registry's address in the options.
func (d *destination) resolve(options *replay.Options) error {
	settings, err := d.settings()
	if err != nil {
		return err
	}
	maps.Copy(settings, d.tuning)
	if options.Format == replay.Avro || options.Format == replay.Protobuf || d.tuning["schema.registry.url"] != "" {
		options.SchemaRegistry = settings.Registry()
	}
	if err := d.refuseUnhonoured(d.brokerBound(options)...); err != nil {
		return err
	}
	if endpoint.ProtocolOf(d.address) != nil {
		return d.resolveOther(settings, options)
	}
	if d.address != "" {
		settings["bootstrap.servers"] = d.address
	}
	config, err := settings.Kafka()
	if err != nil {
		return err
	}
	if ignored := settings.Ignored(); len(ignored) > 0 {
		d.out.note(d.configFile + ": ignoring " + strings.Join(ignored, ", "))
	}
	config.Path, config.Replication, config.Note, config.Warn = d.path, d.replication, d.out.note, d.out.warn
	if config.Connections = d.connections; d.connections == 0 && options.Rate.String() == "max" {
		config.Connections = min(runtime.GOMAXPROCS(0), 4)
	}
	switch {
	case config.Brokers == "" && (d.configFile != "" || config.TLS != nil || config.Mechanism != ""):
		return usage(errors.New("there are Kafka settings, but no bootstrap.servers: give the broker's HOST:PORT"))
	case cmp.Or(config.Brokers, "-") != "-":
		d.broker = transport.Kafka(config)
	case options.Resume != "":
		return usage(errors.New("--resume needs Kafka's transactions: give --to HOST:PORT"))
	default:
		config.Brokers = "localhost:9092" // so that a mistake in the other flags shows all the same
	}
	return usage(config.Check(), checkLinger(config.Linger, options))
}

func checkLinger(linger time.Duration, options *replay.Options) error {
	if linger >= cmp.Or(options.Timeout, replay.DefaultTimeout) {
		return errors.New("--linger must be shorter than --timeout")
	}
	return nil
}

// resolveBroker is resolve for the commands that have no use for standard output. flag names the address's.
func (d *destination) resolveBroker(flag string, options *replay.Options) error {
	if err := d.resolve(options); err != nil || d.broker != nil {
		return err
	}
	return usage(errors.New("name a broker with --" + flag + " HOST:PORT; tracekit broker serves one to try with"))
}

// second returns another broker of the same command. It may be somebody
// else's, so it gets this one's credentials only if it has the same address.
func (d *destination) second(flag, address, configFile string) (transport.Broker, error) {
	other := newDestination(d.out)
	if other.address, other.configFile = address, configFile; configFile == "" && address == d.address {
		other.access = d.access
	}
	err := other.resolveBroker(flag, &replay.Options{})
	return other.broker, err
}

// connect returns the sink. When messages take standard output, results move to standard error.
func (d *destination) connect(ctx context.Context, dryRun bool) (sink replay.Sink, done func(), err error) {
	if d.toStdout() {
		if !dryRun {
			d.out.yieldStdout()
		}
		return replay.Lines(os.Stdout), func() {}, nil
	}
	publisher, err := d.broker.Publisher(ctx)
	if err != nil {
		return nil, nil, err
	}
	d.sink = publisher
	return publisher, publisher.Close, nil
}

func (d *destination) acknowledges() bool { return d.toStdout() || d.broker.Acknowledges() }
