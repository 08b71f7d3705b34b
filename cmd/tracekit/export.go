package main

import (
	"errors"

	"github.com/spf13/cobra"

	"github.com/tracekit/tracekit/datasets"
	"github.com/tracekit/tracekit/internal/base/words"
	"github.com/tracekit/tracekit/internal/export"
)

func exportCommand(out *console) *cobra.Command {
	in := newDatasetArg(out)
	options := export.Options{Warn: out.warn}
	cmd := &cobra.Command{
		Use:   "export DATASET WHAT -o FILE",
		Short: "Write a capture's edges, counts, sensors, roads or trajectories for other tools",
		Long: "Write part of a capture in the format that FILE's extension names. WHAT is one of:\n\n" +
			"  edges         speed, density and flow of each edge   .csv .parquet\n" +
			"  counts        the loops' counts                      .xml for routeSampler, .csv for flowrouter\n" +
			"  sensors       where each fixed sensor is             .geojson .parquet, .xml for flowrouter\n" +
			"  roads         each lane                              .geojson .parquet\n" +
			"  trajectories  each vehicle's true path               .geojson .parquet",
		Example: "  tracekit export rush-hour edges --every 1m -o edges.csv\n" +
			"  tracekit export rush-hour roads -o roads.geojson",
		Args: func(_ *cobra.Command, args []string) error {
			if len(args) != 2 {
				return errors.New("name a dataset, and then one of edges, counts, sensors, roads and trajectories")
			}
			options.What = args[1]
			return nil
		},
		PreRunE: func(*cobra.Command, []string) error {
			if err := needOutput(options.Path, "FILE"); err != nil {
				return err
			}
			return usage(options.Check())
		},
		RunE: in.with(func(cmd *cobra.Command, dataset *datasets.Dataset) error {
			options.Progress = out.stepProgress("reading")
			rows, err := export.Write(cmd.Context(), dataset, options)
			if err == nil {
				out.print("Wrote %s of %s to %s.", words.Count(rows, "row"), options.What, options.Path)
			}
			return err
		}),
	}
	flags := cmd.Flags()
	flags.StringVarP(&options.Path, "output", "o", "", "write to `FILE`, which must be new")
	flags.Var(positiveTimeFlag(&options.Every), "every", "the length of an interval of edges or counts (default 5m)")
	in.flags(flags)
	return cmd
}
