package main

import (
	"errors"
	"fmt"
	"os"
	"time"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"github.com/tracekit/tracekit/datasets"
	"github.com/tracekit/tracekit/internal/words"
	"github.com/tracekit/tracekit/replay"
	"github.com/tracekit/tracekit/replay/kafka"
)

func replayCommand(out *console) *cobra.Command {
	options := replay.Options{Progress: replayProgress(out)}
	config := kafka.Config{Note: out.note}
	var asJSON bool
	cmd := &cobra.Command{
		Use:   "replay DATASET",
		Short: "Send a dataset's messages to Kafka or to standard output",
		Example: "  tracekit replay rush-hour --rate max | head\n" +
			"  tracekit replay rush-hour --to localhost:9092 --rate 60x --compression zstd",
		Args: oneArgument("a dataset"),
		RunE: func(cmd *cobra.Command, args []string) error {
			toStdout := config.Brokers == "-"
			if err := usage(options.Check()); err != nil {
				return err
			}
			checked := config
			if toStdout {
				checked.Brokers = "localhost:9092"
			}
			if err := usage(checked.Check()); err != nil {
				return err
			}
			dataset, err := datasets.Open(args[0])
			if err != nil {
				return err
			}
			if m := dataset.Manifest(); !m.Complete {
				out.warn(fmt.Sprintf("%s is incomplete: its capture ended early, and it holds %s", dataset.Path(), span(m)))
			}
			sink := replay.Lines(os.Stdout)
			if toStdout {
				out.results = os.Stderr
				if term.IsTerminal(int(os.Stdout.Fd())) {
					options.Progress = nil
				}
			} else {
				cluster, err := kafka.Dial(cmd.Context(), config)
				if err != nil {
					return err
				}
				defer cluster.Close()
				sink = cluster
			}
			summary, err := replay.Run(cmd.Context(), dataset, sink, options)
			if err != nil && summary.Sent == 0 {
				return err
			}
			return errors.Join(err, printSummary(out, summary, asJSON))
		},
	}
	flags := cmd.Flags()
	flags.SortFlags = false
	flags.StringVar(&config.Brokers, "to", "-", "Kafka's `HOST:PORT`, or several with commas; - prints JSON lines")
	flags.Var(parsed(&options.Rate, replay.ParseRate, "RATE", "1x"), "rate", "a multiple of real time (60x, 0.5x), or max")
	flags.StringVar((*string)(&options.Partitioner), "partitioner", string(replay.BySensor), "`NAME`: sensor, murmur2, crc32, round-robin or single")
	flags.StringVar(&config.Compression, "compression", "none", "`CODEC`: none, gzip, snappy, lz4 or zstd, with an optional :LEVEL")
	flags.StringVar((*string)(&options.Format), "format", string(replay.JSON), "`NAME`: json or m50-json")
	flags.StringVar(&options.TopicPrefix, "topic-prefix", "", "put `TEXT` before each topic's name")
	flags.BoolVar(&asJSON, "json", false, "print the summary as JSON")
	return cmd
}

func replayProgress(out *console) func(replay.Progress) {
	return func(p replay.Progress) {
		out.progress(p.Done, func(elapsed time.Duration) string {
			return fmt.Sprintf("%s, %s/s", words.Count(p.Sent, "message"), words.Number(perSecond(p.Sent, elapsed)))
		})
	}
}
