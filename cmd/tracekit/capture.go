package main

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/signal"
	"strings"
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
	"github.com/tracekit/tracekit/internal/setting"
	"github.com/tracekit/tracekit/replay"
)

// captureFlags holds the flags of capture.
type captureFlags struct {
	out     *console
	options capture.Options
	from    *datasetArg
	asJSON  bool
	// publishing has the flags that go into sending.
	publishing *pflag.FlagSet
	sending    *sending
}

func captureCommand(out *console) *cobra.Command {
	s := newSending(out)
	f := &captureFlags{
		out:     out,
		options: capture.Options{Note: out.note, Warn: out.warn, Progress: out.captureProgress},
		from:    newDatasetArg(out),
		sending: s,
	}
	cmd := &cobra.Command{
		Use: "capture SCENARIO.sumocfg | RECIPE.yaml | standard:NAME | --attach HOST:PORT | " +
			"--from DATASET-OR-FCD  -o DIR [flags] [-- SUMO-ARGS]",
		Short: "Record a simulation, or trajectories, as a dataset",
		Example: "  tracekit capture city.sumocfg -o city\n" +
			"  tracekit capture city.sumocfg --sensors sensors.yaml --begin 9h --end 10h " +
			"-o rush-hour -- --scale 1.5\n" +
			"  tracekit capture study.yaml -o study\n" +
			"  tracekit capture standard:motorway -o motorway    # or standard:city, standard:minute\n" +
			"  tracekit capture --attach localhost:8813 --order 2 -o controlled\n" +
			"  tracekit capture --from rush-hour --seed 2 -o rush-hour-2\n" +
			"  tracekit capture --from rush-hour --noise rain.yaml -o rush-hour-rain\n" +
			"  tracekit capture --from fcd.xml.gz --net city.net.xml -o recorded",
		RunE: func(cmd *cobra.Command, args []string) error {
			args, f.options.SUMOArgs = splitAtDash(cmd, args)
			if len(args) > 0 {
				if err := oneArgument("one scenario")(cmd, args); err != nil {
					return usage(err)
				}
				f.options.Scenario = args[0]
			}
			// Zero would leave a recipe's begin in place. Any begin is rounded down to a frame.
			isStandard := strings.HasPrefix(f.options.Scenario, "standard:")
			isRecipe := isStandard || hasExtension(f.options.Scenario, ".yaml", ".yml", ".json")
			if cmd.Flags().Changed("begin") && isRecipe {
				f.options.Begin = max(f.options.Begin, time.Nanosecond)
			}
			if err := f.check(); err != nil {
				return err
			}
			return f.run(cmd.Context())
		},
	}
	groupFlags(cmd, "Source", f.sourceFlags)
	groupFlags(cmd, "Sensors", f.sensorFlags)
	groupFlags(cmd, "Output", func(flags *pflag.FlagSet) {
		folderFlags(flags, &f.options.Output, &f.options.Force)
		flags.BoolVar(&f.options.NoTruth, "no-truth", false, "leave the true trajectories out")
		flags.BoolVar(&f.asJSON, "json", false, "print the result as JSON, as info does")
	})
	replaySeed := func(flags *pflag.FlagSet) { // Here --seed is the capture's own.
		flag := settingFlag("seed", s.setters["seed"])
		flag.Name = "replay-seed"
		flags.AddFlag(flag)
	}
	f.publishing = groupFlags(cmd, "Publishing while recording, as replay would",
		s.brokerFlags, s.flags(paceSettings...), s.flags(filterSettings...), s.flags("shard"),
		s.flags(realismSettings...), replaySeed, s.flags(messageSettings...), s.flags(topicSettings...))
	return cmd
}

func (f *captureFlags) sourceFlags(flags *pflag.FlagSet) {
	o := &f.options
	flags.BoolVar(&o.GUI, "gui", false, "launch sumo-gui, to watch")
	flags.StringVar(&o.Attach, "attach", "", "join the SUMO whose --remote-port is at `HOST:PORT`")
	flags.IntVar(&o.Order, "order", 0, "with --attach, be client number `N` (default: the last)")
	flags.StringVar(&o.From, "from", "", "take the traffic from a dataset's truth or an FCD file at `PATH`")
	f.from.flags(flags)
	flags.StringVar(&o.Net, "net", "", "the network `FILE` that the FCD was made on")
	flags.Var(parsed(&o.Origin, setting.Position, "LAT,LON", "0,0"), "origin",
		"where to lay a network that has no projection")
	flags.Var(timeFlag(&o.Begin), "begin", "record from this simulation time: 32400, 9h or 09:00")
	flags.Var(positiveTimeFlag(&o.End), "end", "stop at this simulation time")
	flags.Var(parsed(&o.Date, parseDate, "DATE", capture.DefaultDate), "date",
		"the day that simulation time 0 falls on")
}

func (f *captureFlags) sensorFlags(flags *pflag.FlagSet) {
	o := &f.options
	flags.StringVar(&o.Sensors, "sensors", "",
		"the sensors `FILE` (default: an automatic layout, or the dataset's own)")
	flags.Var(&flagValue{setting.Optional(&o.Seed, setting.Seed), "N", fmt.Sprint(capture.DefaultSeed)}, "seed",
		"seed of the noise and of the choice of probes; never SUMO's")
	flags.Func("noise", "`none|FILE`: no noise, with the same probes, or the noise alone of this sensors file",
		f.setNoise)
}

func (f *captureFlags) setNoise(text string) error {
	f.options.NoNoise = text == "none"
	f.options.NoiseFile = ""
	if f.options.NoNoise {
		return nil
	}
	if _, err := os.Stat(text); errors.Is(err, fs.ErrNotExist) {
		return errors.New("there is no such file: write none, or the path of a sensors file with figures under noise")
	}
	f.options.NoiseFile = text
	return nil
}

// publishes goes by the command line alone, since a broker in the environment is most likely meant for replays.
func (f *captureFlags) publishes() bool {
	return f.publishing.Changed("to") || f.publishing.Changed("config")
}

func (f *captureFlags) check() error {
	if f.options.Output == "" {
		return usage(errors.New("name an output folder with -o DIR"))
	}
	if err := f.options.Check(); err != nil {
		return usage(err)
	}
	if f.publishes() {
		return f.sending.resolve()
	}
	var err error
	f.publishing.VisitAll(func(flag *pflag.Flag) {
		if flag.Changed {
			err = fmt.Errorf("--%s is for publishing while recording: add --to HOST:PORT", flag.Name)
		}
	})
	return usage(err)
}

func (f *captureFlags) run(ctx context.Context) error {
	// capture takes only a local path, and checks no digest.
	if remote.IsURL(f.options.From) || f.from.options.Digest != "" {
		if f.options.From == "" {
			return usage(errors.New("--digest goes with --from DATASET"))
		}
		parent, err := f.from.open(ctx, f.options.From)
		if err != nil {
			return err
		}
		defer parent.Close()
		f.options.From = parent.Path()
	}
	if f.options.From == "" { // Beside SUMO the collector has a core to spare.
		collectSooner()
	}
	start := time.Now()
	dataset, sent, err := f.capture(ctx)
	if errors.Is(err, capture.ErrSweep) && f.publishes() {
		return usage(fmt.Errorf("%w, which cannot be published while they are recorded: replay one afterwards", err))
	}
	if errors.Is(err, capture.ErrSweep) {
		return f.sweep(ctx, start)
	}
	if dataset == nil {
		return err
	}
	return errors.Join(err, f.print(dataset, sent, time.Since(start)))
}

// capture returns no summary unless it has published.
func (f *captureFlags) capture(ctx context.Context) (*datasets.Dataset, *replay.Summary, error) {
	if !f.publishes() {
		dataset, err := capture.Run(ctx, f.options)
		return dataset, nil, err
	}
	sink, disconnect, err := f.sending.to.connect(ctx, false)
	if err != nil {
		return nil, nil, err
	}
	defer disconnect()
	signal.Ignore(syscall.SIGPIPE) // If whoever reads the messages leaves, the dataset must still be finished.
	return live.Capture(ctx, f.options, sink, f.sending.options)
}

func (f *captureFlags) print(dataset *datasets.Dataset, sent *replay.Summary, took time.Duration) error {
	out := f.out
	m := dataset.Manifest()
	if !m.Complete {
		out.say("kept %s, %s, as an incomplete dataset in %s",
			describe.Span(m), words.Count(m.Messages(), "message"), dataset.Path())
	}
	if f.asJSON {
		info := infoOf(dataset.Path(), m)
		if sent != nil {
			info.Replay = f.sending.summaryJSON(*sent)
		}
		return out.printJSON(info)
	}
	out.print("Captured %s into %s in %s.\n", describe.Span(m), dataset.Path(), brief(took))
	printTables(out, m)
	if m.Incidents != nil {
		out.print("\n  %s", incidentsText(m.Incidents))
	}
	out.print("\ndigest %s", m.Digest)
	if sent == nil {
		return nil
	}
	out.print("")
	return f.sending.printSummary(*sent, false)
}

func (f *captureFlags) sweep(ctx context.Context, start time.Time) error {
	index, err := capture.Sweep(ctx, f.options)
	if err != nil {
		return err
	}
	if f.asJSON {
		return f.out.printJSON(index)
	}
	f.out.print("Captured %s from one simulation into %s in %s. index.csv there lists them.\n",
		words.Count(len(index), "dataset"), f.options.Output, brief(time.Since(start)))
	rows := [][]string{{"dataset", "messages", "digest"}}
	for _, v := range index {
		rows = append(rows, []string{v.Name, words.Number(v.Messages), v.Digest})
	}
	f.out.printTable("lrl", rows)
	return nil
}

func parseDate(text string) (time.Time, error) {
	date, err := time.Parse(time.DateOnly, text)
	if err != nil {
		return date, errors.New("write the year, month and day, as in 2022-04-05")
	}
	return date, nil
}
