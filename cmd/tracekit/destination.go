package main

import (
	"context"
	"errors"
	"os"

	"github.com/spf13/pflag"

	"github.com/tracekit/tracekit/internal/broker"
	_ "github.com/tracekit/tracekit/internal/broker/all" // This registers the brokers.
	"github.com/tracekit/tracekit/internal/broker/auth"
	"github.com/tracekit/tracekit/internal/setting"
	"github.com/tracekit/tracekit/replay"
)

// destination holds the flags that say where messages go, and how.
type destination struct {
	out      *console
	address  string
	settings broker.Settings

	broker broker.Broker // Set by resolve. It is nil for standard output.
	sink   replay.Sink   // Set by connect.
}

func newDestination(out *console) destination {
	return destination{out: out, settings: broker.Settings{Access: new(auth.Access), Note: out.note, Warn: out.warn}}
}

func addressFlag(target *string) pflag.Value { return parsed(target, setting.NonEmpty, "BROKER", "") }

func (d *destination) accessFlags(flags *pflag.FlagSet) { accessFlags(d.settings.Access)(flags) }

func (d *destination) tuningFlags(flags *pflag.FlagSet) {
	settingFlags(setting.Broker(&d.settings), tuningSettings...)(flags)
}

func (d *destination) toStdout() bool { return d.broker == nil }

// resolve opens the broker, if one is named, and completes the options for it.
func (d *destination) resolve(options *replay.Options) error {
	b, err := broker.Open(d.address, d.settings, options)
	if errors.Is(err, broker.ErrNoAddress) {
		return nil
	}
	d.broker = b
	return err
}

// resolveBroker is resolve for the commands that have no use for standard output. flag is that of the address.
func (d *destination) resolveBroker(flag string, options *replay.Options) (err error) {
	d.broker, err = broker.OpenRequired(flag, d.address, d.settings, options)
	return err
}

// second opens another broker of the same command, from its own flags.
func (d *destination) second(flag, address, configFile string) (broker.Broker, error) {
	return broker.OpenRequired(flag, address, d.settings.ForSecond(configFile, address == d.address), nil)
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
