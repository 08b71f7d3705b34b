package main

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/signal"
	"syscall"
	"time"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/tracekit/tracekit/capture"
	"github.com/tracekit/tracekit/datasets"
	"github.com/tracekit/tracekit/internal/base/words"
	"github.com/tracekit/tracekit/internal/describe"
	"github.com/tracekit/tracekit/internal/live"
	"github.com/tracekit/tracekit/internal/remote"
	"github.com/tracekit/tracekit/replay"
	"github.com/tracekit/tracekit/schema"
)

func captureCommand(out *console) *cobra.Command {
	options := capture.Options{Note: out.note, Warn: out.warn, Progress: out.captureProgress}
	s := newSending(out)
	var asJSON bool
	in := newDatasetArg(out)
	var liveFlags *pflag.FlagSet
	cmd := &cobra.Command{
		Use:   "capture SCENARIO.sumocfg | --attach HOST:PORT | --from DATASET-OR-FCD  -o DIR [flags] [-- SUMO-ARGS]",
		Short: "Record a simulation, or trajectories, as a dataset",
		Example: "  tracekit capture city.sumocfg -o city\n" +
			"  tracekit capture city.sumocfg --sensors sensors.yaml --begin 9h --end 10h -o rush-hour -- --scale 1.5\n" +
			"  tracekit capture --attach localhost:8813 --order 2 -o controlled\n" +
			"  tracekit capture --from rush-hour --seed 2 -o rush-hour-2\n" +
			"  tracekit capture --from rush-hour --noise rain.yaml -o rush-hour-rain\n" +
			"  tracekit capture --from fcd.xml.gz --net city.net.xml -o recorded",
		RunE: func(cmd *cobra.Command, args []string) error {
			if args, options.SUMOArgs = splitAtDash(cmd, args); len(args) > 0 {
				if err := usage(oneArgument("one scenario")(cmd, args)); err != nil {
					return err
				}
				options.Scenario = args[0]
			}
			if options.Output == "" {
				return usage(errors.New("name an output folder with -o DIR"))
			}
			if err := usage(options.Check()); err != nil {
				return err
			}
			live, err := wantsLive(liveFlags)
			if err == nil && live {
				err = s.resolve()
			}
			if err != nil {
				return err
			}
			if remote.IsURL(options.From) || in.options.Digest != "" {
				if options.From == "" {
					return usage(errors.New("--digest goes with --from DATASET"))
				}
				parent, err := in.open(cmd.Context(), options.From)
				if err != nil {
					return err
				}
				defer parent.Close()
				options.From = parent.Path()
			}
			return runCapture(cmd.Context(), options, s, live, asJSON)
		},
	}
	groupFlags(cmd, "Source", func(flags *pflag.FlagSet) {
		flags.BoolVar(&options.GUI, "gui", false, "launch sumo-gui, to watch")
		flags.StringVar(&options.Attach, "attach", "", "join the SUMO whose --remote-port is at `HOST:PORT`")
		flags.IntVar(&options.Order, "order", 0, "with --attach, be client number `N` (default: the last)")
		flags.StringVar(&options.From, "from", "", "take the traffic from a dataset's truth or an FCD file at `PATH`")
		in.flags(flags)
		flags.StringVar(&options.Net, "net", "", "the network `FILE` that the FCD was made on")
		flags.Var(parsed(&options.Origin, parsePosition, "LAT,LON", "0,0"), "origin", "where to lay a network that has no projection")
		flags.Var(timeFlag(&options.Begin), "begin", "record from this simulation time: 32400, 9h or 09:00")
		flags.Var(parsed(&options.End, positiveTime, "TIME", ""), "end", "stop at this simulation time")
		flags.Var(parsed(&options.Date, parseDate, "DATE", capture.DefaultDate), "date", "the day that simulation time 0 falls on")
	})
	groupFlags(cmd, "Sensors", func(flags *pflag.FlagSet) {
		flags.StringVar(&options.Sensors, "sensors", "", "the sensors `FILE` (default: an automatic layout, or the dataset's own)")
		flags.Var(parsed(&options.Seed, parseOptionalSeed, "N", fmt.Sprint(capture.DefaultSeed)), "seed", "seed of the noise and of the choice of probes; never SUMO's")
		flags.Func("noise", "`none|FILE`: perfect sensors with the same probes, or the noise alone of this sensors file",
			noiseSetter(&options))
	})
	groupFlags(cmd, "Output", func(flags *pflag.FlagSet) {
		folderFlags(flags, &options.Output, &options.Force)
		flags.BoolVar(&options.NoTruth, "no-truth", false, "leave the true trajectories out")
		flags.BoolVar(&asJSON, "json", false, "print the result as JSON, as info does")
	})
	liveFlags = groupFlags(cmd, "Publishing while recording, as replay would", s.brokerFlags, s.paceFlags, s.selectionFlags,
		func(flags *pflag.FlagSet) { s.realismFlags(flags, "replay-seed") }, s.messageFlags, s.topicFlags)
	return cmd
}

func wantsLive(flags *pflag.FlagSet) (live bool, err error) {
	live = flags.Changed("to") || flags.Changed("config")
	flags.VisitAll(func(f *pflag.Flag) {
		if f.Changed && !live {
			err = usage(fmt.Errorf("--%s is for publishing while recording: add --to HOST:PORT", f.Name))
		}
	})
	return live, err
}

func runCapture(ctx context.Context, options capture.Options, s *sending, live, asJSON bool) (err error) {
	collectSooner()
	start := time.Now()
	var dataset *datasets.Dataset
	var sent *replay.Summary
	if live {
		dataset, sent, err = captureLive(ctx, options, s)
	} else {
		dataset, err = capture.Run(ctx, options)
	}
	if dataset == nil {
		return err
	}
	out, m := s.out, dataset.Manifest()
	if !m.Complete {
		out.say("kept %s, %s, as an incomplete dataset in %s", describe.Span(m), words.Count(m.Messages(), "message"), dataset.Path())
	}
	if asJSON {
		result := infoOf(dataset.Path(), m)
		if sent != nil {
			result.Replay = s.summaryJSON(*sent)
		}
		return errors.Join(err, out.printJSON(result))
	}
	out.print("Captured %s into %s in %s.\n", describe.Span(m), dataset.Path(), brief(time.Since(start)))
	printTables(out, m)
	if m.Incidents != nil {
		out.print("\n  %s", incidentsText(m.Incidents))
	}
	out.print("\ndigest %s", m.Digest)
	if sent != nil {
		out.print("")
		err = errors.Join(err, s.printSummary(*sent, false))
	}
	return err
}

func captureLive(ctx context.Context, options capture.Options, s *sending) (*datasets.Dataset, *replay.Summary, error) {
	sink, disconnect, err := s.connect(ctx, false)
	if err != nil {
		return nil, nil, err
	}
	defer disconnect()
	signal.Ignore(syscall.SIGPIPE) // If whoever reads the messages leaves, the dataset must still be finished.
	return live.Capture(ctx, options, sink, s.options)
}

func parseDate(text string) (time.Time, error) {
	date, err := time.Parse(time.DateOnly, text)
	if err != nil {
		return date, errors.New("write the year, month and day, as in 2022-04-05")
	}
	return date, nil
}

func parseOptionalSeed(text string) (*uint64, error) {
	seed, err := parseSeed(text)
	return &seed, err
}

func noiseSetter(options *capture.Options) func(string) error {
	return func(text string) error {
		if text == "none" {
			options.NoNoise, options.NoiseFile = true, ""
			return nil
		}
		if _, err := os.Stat(text); errors.Is(err, fs.ErrNotExist) {
			return errors.New("there is no such file: write none, or the path of a sensors file with figures under noise")
		}
		options.NoNoise, options.NoiseFile = false, text
		return nil
	}
}

func parsePosition(text string) (schema.Position, error) {
	numbers, err := parseNumbers(text, "LAT,LON")
	if err != nil {
		return schema.Position{}, err
	}
	return schema.Position{Lat: numbers[0], Lon: numbers[1]}, nil
}
