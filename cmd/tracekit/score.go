package main

import (
	"errors"
	"fmt"
	"os"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/tracekit/tracekit/datasets"
	"github.com/tracekit/tracekit/internal/base/words"
	"github.com/tracekit/tracekit/internal/twin"
	"github.com/tracekit/tracekit/internal/twin/geofence"
	"github.com/tracekit/tracekit/internal/twin/score"
	"github.com/tracekit/tracekit/internal/wire"
	"github.com/tracekit/tracekit/replay"
)

func scoreCommand(out *console) *cobra.Command {
	from := newDestination(out)
	in := newDatasetArg(out)
	settings := score.Settings{Timeout: twin.DefaultTimeout, Tolerance: score.DefaultTolerance, Warn: out.warn}
	var areas, topic, prefix string
	var asJSON bool
	cmd := &cobra.Command{
		Use:   "score DATASET EVENTS --geofences FILE",
		Short: "Compare a twin's geofence events with those that the truth implies",
		Long:  "EVENTS is a file of JSON lines, - for standard input, or a broker's address.",
		Example: "  tracekit score rush-hour events.jsonl --geofences areas.geojson\n" +
			"  tracekit score rush-hour localhost:9092 --geofences areas.geojson --begin 09:00 --end 09:10",
		Args: func(_ *cobra.Command, args []string) error {
			if len(args) != 2 || areas == "" {
				return errors.New("name a dataset, the events, and the areas with --geofences FILE")
			}
			span := replay.Options{Begin: settings.Begin, End: settings.End}
			if err := span.Check(); err != nil {
				return err
			}
			return wire.CheckLevels(prefix + topic)
		},
		RunE: in.with(func(cmd *cobra.Command, dataset *datasets.Dataset) (err error) {
			if err := score.CheckTruth(dataset.Manifest()); err != nil {
				return err
			}
			settings.Areas, err = geofence.Read(areas)
			if err != nil {
				return err
			}
			source := score.Source{
				Name: cmd.Flags().Arg(1), Stdin: os.Stdin, Broker: from.settings, Topic: prefix + topic,
			}
			events, err := source.Read(cmd.Context())
			if err != nil {
				return err
			}
			for _, doubt := range events.Doubts(settings.Areas) {
				out.warn(doubt)
			}
			settings.Progress = out.stepProgress("reading the truth")
			s, err := score.Compare(cmd.Context(), dataset, events, settings)
			if err != nil {
				return err
			}
			err = printScore(out, s, asJSON)
			printVerdict(out, s.Gates, asJSON)
			return errors.Join(err, s.Gates.Err())
		}),
	}
	groupFlags(cmd, "Scoring", func(flags *pflag.FlagSet) {
		geofenceFlags(flags, &areas, &settings.Timeout)
		flags.Var(positiveTimeFlag(&settings.Tolerance), "tolerance", "how far from a true event a right one may be")
		flags.Var(timeFlag(&settings.Begin), "begin",
			"score what comes after this simulation time: 32400, 9h or 09:00")
		flags.Var(positiveTimeFlag(&settings.End), "end", "and up to this one")
		flags.BoolVar(&asJSON, "json", false, "print the score as JSON")
	}, in.flags)
	groupFlags(cmd, gatesTitle, thresholdFlags(&settings.Thresholds))
	groupFlags(cmd, "Events from a broker", func(flags *pflag.FlagSet) {
		flags.StringVar(&topic, "topic", twin.EventsTopic, "the topic's `NAME`")
		flags.StringVar(&prefix, "topic-prefix", "", "put `TEXT` before it")
	}, from.accessFlags)
	return cmd
}

func printScore(out *console, s *score.Score, asJSON bool) error {
	switch {
	case s.True == 0:
		out.warn("no probe enters any area: check that the areas lie on the dataset's roads, " +
			"and any --begin and --end")
	case s.Matched == 0 && s.Reported > 0:
		out.warn("no event matches: they need the dataset's own times and ids, " +
			"so replay without --event-time, --pseudonymize or --multiply")
	}
	if asJSON {
		return out.printJSON(s)
	}
	rows := [][]string{
		{"precision", words.Share(s.Precision),
			fmt.Sprintf("%s of %s are right", words.Number(s.Matched), words.Count(s.Reported, "reported event"))},
		{"recall", words.Share(s.Recall),
			fmt.Sprintf("%s of %s were reported", words.Number(s.Matched), words.Count(s.True, "true event"))},
		{"timing error", fmt.Sprintf("%.2f s", s.Timing.MeanAbs),
			fmt.Sprintf("on average; p95 %g s, at most %g s, bias %+.2f s",
				s.Timing.P95Abs, s.Timing.MaxAbs, s.Timing.Mean)},
	}
	if s.Matched == 0 {
		rows = rows[:2]
	}
	if s.Reported == 0 {
		rows[0][1] = "-"
	}
	out.printTable("lrl", rows)
	if s.Repeats > 0 {
		out.print("\nDropped %s.", words.Count(s.Repeats, "repeated event"))
	}
	return nil
}
