package main

import (
	"context"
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
	from      destination
	options   record.Options
	headers   []string
	every     time.Duration
	dir       string
	asJSON    bool
	listening listening
	// brokerFlags are those that a feed has no use for.
	brokerFlags *pflag.FlagSet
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
			if f.listening.address != "" {
				stop, err := f.listen(cmd.Context(), out)
				if err != nil {
					return err
				}
				defer stop()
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
	f.brokerFlags = groupFlags(cmd, "Broker", f.from.accessFlags, settingFlags(setting.Broker(&f.from.settings), "qos"))
	groupFlags(cmd, "Feed", func(flags *pflag.FlagSet) {
		flags.Var(parsed(&f.every, setting.PositiveTime, "TIME", f.every.String()), "every",
			"ask for a snapshot this often")
		flags.StringArrayVar(&f.headers, "header", nil, "send `'NAME: VALUE'` with each request; may be repeated")
	})
	groupFlags(cmd, "Output", func(flags *pflag.FlagSet) {
		flags.StringVarP(&f.dir, "output", "o", "", "write the dataset to `DIR`, or carry on the recording there")
		flags.BoolVar(&f.options.Force, "force", false, "start anew, and replace the dataset in DIR at the end")
		flags.BoolVar(&f.asJSON, "json", false, "print the summary as JSON")
	}, f.listening.flags)
	return cmd
}

func (f *recordFlags) listen(ctx context.Context, out *console) (stop func(), err error) {
	stop, err = f.listening.start(ctx, out, "record", nil)
	if err != nil {
		return nil, err
	}
	f.options.Taken = f.listening.monitor.Recorded
	return stop, nil
}

func (f *recordFlags) rangeFlags(flags *pflag.FlagSet) {
	o := &f.options
	flags.Var(addressFlag(&f.from.address), "from",
		"the broker ("+broker.AddressForms()+"), or a feed's http:// or https:// URL")
	flags.Func("topic", "record the topic `NAME`, or all that a pattern such as 'fleet.*' matches; may be repeated",
		f.addTopics)
	flags.BoolVar(&o.FromStart, "from-start", false, "begin with the oldest message that the broker has")
	flags.Var(parsed(&o.Since, parseDateOrAgo, "TIME", ""), "since", "begin at a date, or as long ago as in 90m")
	flags.Func("until", "end at `TIME`: a date, as long ago as in 5m, or now for where the topics end at present",
		f.setUntil)
	flags.Var(parsed(&o.Duration, setting.PositiveTime, "TIME", ""), "duration",
		"end after this long (default: Ctrl-C)")
}

// addTopics does not split a regular expression, which may have commas of its own.
func (f *recordFlags) addTopics(text string) error {
	if strings.HasPrefix(text, "^") {
		f.options.Topics = append(f.options.Topics, text)
		return nil
	}
	for name := range strings.SplitSeq(text, ",") {
		if name = strings.TrimSpace(name); name != "" {
			f.options.Topics = append(f.options.Topics, name)
		}
	}
	return nil
}

func (f *recordFlags) setUntil(text string) (err error) {
	o := &f.options
	o.Until = time.Time{}
	o.UntilNow = strings.EqualFold(strings.TrimSpace(text), "now")
	if !o.UntilNow {
		o.Until, err = parseDateOrAgo(text)
	}
	return err
}

// parseDateOrAgo wants a unit, since a bare number may be a Unix time, and 08:00 a time of day.
func parseDateOrAgo(text string) (time.Time, error) {
	if ago, err := setting.PositiveTime(text); err == nil && strings.ContainsAny(text, "dhms") {
		return time.Now().Add(-ago), nil
	}
	date, err := setting.Date(text)
	if err != nil {
		err = fmt.Errorf("%w, or how long ago, such as 90m", err)
	}
	return date, err
}

func (f *recordFlags) source(flags *pflag.FlagSet) (record.Source, error) {
	if record.IsFeed(f.from.address) {
		var refusal error
		f.brokerFlags.VisitAll(func(flag *pflag.Flag) {
			if flag.Changed {
				refusal = fmt.Errorf("--%s is for a broker: give a feed's key in its URL, or with --header", flag.Name)
			}
		})
		if refusal != nil {
			return nil, usage(refusal)
		}
		return record.NewFeed(f.from.address, f.headers, f.every, f.options.Warn)
	}
	if !strings.Contains(f.from.address, "://") && strings.ContainsAny(f.from.address, "/?") {
		return nil, usage(errors.New("--from has a path and no scheme: start a feed's URL with https:// or http://"))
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
		partitions := words.Number(d.Partition.Count)
		rows = append(rows, []string{d.Topic, partitions, words.Number(t.Rows), words.Bytes(t.Bytes)})
	}
	out.print("")
	out.printTable("lrrr", rows)
	out.print("\ndigest %s", m.Digest)
}
