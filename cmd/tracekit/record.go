package main

import (
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/tracekit/tracekit/datasets"
	"github.com/tracekit/tracekit/internal/base/words"
	"github.com/tracekit/tracekit/internal/broker"
	"github.com/tracekit/tracekit/internal/describe"
	"github.com/tracekit/tracekit/internal/ingest/record"
	"github.com/tracekit/tracekit/internal/setting"
)

// recordFlags holds the flags of record.
type recordFlags struct {
	from    destination
	options record.Options
	headers []string
	every   time.Duration
	dir     string
	asJSON  bool
}

func recordCommand(out *console) *cobra.Command {
	f := &recordFlags{from: newDestination(out), every: record.DefaultEvery}
	f.options = record.Options{Progress: out.messageProgress, Note: out.note, Warn: out.warn}
	cmd := &cobra.Command{
		Use:   "record --from BROKER|URL [--topic NAME]... -o DIR",
		Short: "Make a dataset of a broker's topics, or of a GTFS-Realtime feed",
		Example: "  tracekit record --from localhost:9092 --topic fleet.gps --since 1h --until now -o last-hour\n" +
			"  tracekit record --from mqtt://localhost --topic 'city/+/counts' --duration 10m -o counts\n" +
			"  tracekit record --from https://example.org/VehiclePositions.pb --every 15s -o buses",
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			source, err := f.source(cmd.Flags())
			if err != nil {
				return err
			}
			if err := needOutput(f.dir, "DIR"); err != nil {
				return err
			}
			dataset, summary, err := record.Run(cmd.Context(), source, f.dir, f.options)
			if dataset == nil {
				return err
			}
			defer dataset.Close()
			if f.asJSON {
				return errors.Join(err, out.printJSON(recordJSON{infoOf(f.dir, dataset.Manifest()), summary}))
			}
			printRecording(out, f.dir, dataset, summary)
			return err
		},
	}
	groupFlags(cmd, "What to record", f.rangeFlags)
	groupFlags(cmd, "Broker", f.from.accessFlags, settingFlags(setting.Broker(&f.from.settings), "qos"))
	groupFlags(cmd, "Feed", func(flags *pflag.FlagSet) {
		flags.Var(parsed(&f.every, setting.PositiveTime, "TIME", f.every.String()), "every", "ask for a snapshot this often")
		flags.StringArrayVar(&f.headers, "header", nil, "send `'NAME: VALUE'` with each request; may be repeated")
	})
	groupFlags(cmd, "Output", func(flags *pflag.FlagSet) {
		flags.StringVarP(&f.dir, "output", "o", "", "write the dataset to `DIR`, or carry on the recording there")
		flags.BoolVar(&f.options.Force, "force", false, "start anew, and replace the dataset in DIR at the end")
		flags.BoolVar(&f.asJSON, "json", false, "print the summary as JSON")
	})
	return cmd
}

func (f *recordFlags) rangeFlags(flags *pflag.FlagSet) {
	o := &f.options
	flags.Var(addressFlag(&f.from.address), "from",
		"the broker ("+broker.AddressForms()+"), or a feed's http:// or https:// URL")
	flags.StringSliceVar(&o.Topics, "topic", nil,
		"record the topic `NAME`, or all that a pattern such as 'fleet.*' matches; may be repeated")
	flags.BoolVar(&o.FromStart, "from-start", false, "begin with the oldest message that the broker has")
	flags.Var(parsed(&o.Since, parseSince, "TIME", ""), "since", "begin at a date, or as long ago as in 90m")
	flags.Func("until", "end at a date, `TIME`, or with 'now' where the topics end at present", func(text string) error {
		o.UntilNow = strings.EqualFold(strings.TrimSpace(text), "now")
		o.Until = time.Time{}
		if o.UntilNow {
			return nil
		}
		return setting.To(&o.Until, setting.Date)(text)
	})
	flags.Var(parsed(&o.Duration, setting.PositiveTime, "TIME", ""), "duration", "end after this long (default: Ctrl-C)")
}

// parseSince wants a unit, since a bare number may be a Unix time, and 08:00 a time of day.
func parseSince(text string) (time.Time, error) {
	if ago, err := setting.PositiveTime(text); err == nil && strings.ContainsAny(text, "dhms") {
		return time.Now().Add(-ago), nil
	}
	since, err := setting.Date(text)
	if err != nil {
		err = fmt.Errorf("%w, or how long ago, such as 90m", err)
	}
	return since, err
}

func (f *recordFlags) source(flags *pflag.FlagSet) (record.Source, error) {
	if record.IsFeed(f.from.address) {
		for _, name := range []string{"config", "tls", "tls-ca", "tls-cert", "tls-key", "sasl", "user", "password-file", "qos"} {
			if flags.Changed(name) {
				return nil, usage(fmt.Errorf("--%s is for a broker: give a feed's key in its URL, or with --header", name))
			}
		}
		return record.NewFeed(f.from.address, f.headers, f.every, f.options.Warn)
	}
	if flags.Changed("every") || flags.Changed("header") {
		return nil, usage(errors.New("--every and --header are for a feed's URL: leave them out"))
	}
	if err := f.from.resolveBroker("from", nil); err != nil {
		return nil, err
	}
	recorder, ok := f.from.broker.(broker.Recorder)
	if !ok {
		return nil, usage(fmt.Errorf("%s cannot be recorded", f.from.broker.Kind().Name))
	}
	return recorder, nil
}

// recordJSON is the output of record --json.
type recordJSON struct {
	info
	Record record.Summary `json:"record"`
}

func printRecording(out *console, dir string, dataset *datasets.Dataset, s record.Summary) {
	m := dataset.Manifest()
	if s.Added < m.Messages() {
		out.print("%s holds %s, of which this run has added %s.\n",
			dir, words.Count(m.Messages(), "message"), words.Number(s.Added))
	} else {
		out.print("Recorded %s into %s.\n", words.Count(m.Messages(), "message"), dir)
	}
	out.printField("time", "%s", describe.Span(m))
	printArea(out, m)
	printMissed(out, m)
	rows := [][]string{{"topic", "partitions", "messages", "size"}}
	for _, t := range describe.Tables(m) {
		d := m.Descriptor(t.Table)
		rows = append(rows, []string{d.Topic, words.Number(d.Partition.Count), words.Number(t.Rows), words.Bytes(t.Bytes)})
	}
	out.print("")
	out.printTable("lrrr", rows)
	out.print("\ndigest %s", m.Digest)
}
