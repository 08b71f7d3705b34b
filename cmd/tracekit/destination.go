package main

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"os"
	"strconv"
	"strings"

	"github.com/spf13/pflag"

	"github.com/tracekit/tracekit/internal/clientconfig"
	"github.com/tracekit/tracekit/replay"
	"github.com/tracekit/tracekit/replay/kafka"
)

// destination holds the flags that say where messages go. Most stand for a
// client property, and take the place of the same one in --config.
type destination struct {
	out                      *console
	given                    clientconfig.Settings
	configFile, passwordFile string
	tls                      bool
	replication              int

	config kafka.Config // set by resolve
}

func newDestination(out *console) destination {
	return destination{out: out, given: clientconfig.Settings{}}
}

func (d *destination) setter(property string) func(string) error {
	return func(value string) error {
		if d.given[property] = value; value == "" {
			return errors.New("it is empty") // as when a command that should give it has failed
		}
		return nil
	}
}

func (d *destination) kafkaFlags(flags *pflag.FlagSet) {
	flags.Func("to", "Kafka's `HOST:PORT`, or several with commas; - prints JSON lines", d.setter("bootstrap.servers"))
	flags.StringVar(&d.configFile, "config", "", "read Java or librdkafka client properties from `FILE`; flags win")
	flags.Func("compression", "`CODEC`: none (default), gzip, snappy, lz4 or zstd, with an optional :LEVEL", d.setter("compression.type"))
	flags.Func("acks", "`WHO` must acknowledge: all (default), 1 or 0", d.setter("acks"))
	flags.Func("linger", "wait this `TIME` for a fuller batch (default 0)", func(text string) (err error) {
		d.given["linger.ms"], err = parseLinger(text)
		return err
	})
	flags.Func("batch-bytes", "largest batch before compression, in `BYTES` (default "+strconv.Itoa(kafka.DefaultBatchBytes)+")", func(text string) error {
		size, err := parseBytes(text)
		d.given["batch.size"] = strconv.Itoa(size)
		return err
	})
	flags.BoolVar(&d.tls, "tls", false, "connect with TLS; the other --tls flags imply it")
	flags.Func("tls-ca", "trust the authority in `FILE` (default: the system's)", d.setter("ssl.ca.location"))
	flags.Func("tls-cert", "the client certificate's `FILE`, for mutual TLS", d.setter("ssl.certificate.location"))
	flags.Func("tls-key", "its key's `FILE`", d.setter("ssl.key.location"))
	flags.Func("sasl", "log in by `MECHANISM`: plain, scram-sha-256 or scram-sha-512", d.setter("sasl.mechanism"))
	flags.Func("user", "the SASL user's `NAME`", d.setter("sasl.username"))
	flags.StringVar(&d.passwordFile, "password-file", "", "read the SASL password from `FILE` (default: $TRACEKIT_PASSWORD)")
}

func (d *destination) toStdout() bool { return d.config.Brokers == "-" }

// resolve settles the sink's settings, and the registry's address in the options.
func (d *destination) resolve(options *replay.Options) error {
	settings, err := d.settings()
	if err != nil {
		return err
	}
	if options.Format == replay.Avro || options.Format == replay.Protobuf || d.given["schema.registry.url"] != "" {
		options.SchemaRegistry = settings.Registry()
	}
	if d.config, err = settings.Kafka(); err != nil {
		return err
	}
	if ignored := settings.Ignored(); len(ignored) > 0 {
		d.out.note(d.configFile + ": ignoring " + strings.Join(ignored, ", "))
	}
	if d.config.Brokers == "" && (d.configFile != "" || d.config.TLS != nil || d.config.Mechanism != "") {
		return usage(errors.New("there are Kafka settings, but no bootstrap.servers: give --to HOST:PORT"))
	}
	if d.config.Linger >= cmp.Or(options.Timeout, replay.DefaultTimeout) {
		return usage(errors.New("--linger must be shorter than --timeout"))
	}
	d.config.Brokers, d.config.Replication = cmp.Or(d.config.Brokers, "-"), d.replication
	d.config.Note, d.config.Warn = d.out.note, d.out.warn

	checked := d.config
	if d.toStdout() {
		if options.Resume != "" {
			return usage(errors.New("--resume needs Kafka's transactions: give --to HOST:PORT"))
		}
		checked.Brokers = "localhost:9092" // so that a mistake in the other flags shows all the same
	}
	return usage(checked.Check())
}

func (d *destination) settings() (settings clientconfig.Settings, err error) {
	settings = clientconfig.Settings{}
	if d.configFile != "" {
		if settings, err = clientconfig.Read(d.configFile); err != nil {
			return nil, err
		}
	}
	maps.Copy(settings, d.given)
	has := func(property string) bool { return d.given[property] != "" }
	settings.Secure(d.tls || has("ssl.ca.location") || has("ssl.certificate.location") || has("ssl.key.location"), has("sasl.mechanism") || has("sasl.username"))
	switch password := os.Getenv("TRACEKIT_PASSWORD"); {
	case d.passwordFile != "":
		settings["sasl.password"], err = clientconfig.ReadPassword(d.passwordFile)
	case password != "" && settings["sasl.mechanism"] != "":
		settings["sasl.password"] = password
	}
	return settings, err
}

// connect returns the sink. When messages take standard output, results move to standard error.
func (d *destination) connect(ctx context.Context, dryRun bool) (sink replay.Sink, done func(), err error) {
	if d.toStdout() {
		if !dryRun {
			d.out.yieldStdout()
		}
		return replay.Lines(os.Stdout), func() {}, nil
	}
	cluster, err := kafka.Dial(ctx, d.config)
	if err != nil {
		return nil, nil, err
	}
	return cluster, cluster.Close, nil
}
