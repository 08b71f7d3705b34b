package main

import (
	"fmt"

	"github.com/spf13/cobra"

	"github.com/tracekit/tracekit/capture"
	"github.com/tracekit/tracekit/datasets"
	"github.com/tracekit/tracekit/internal/remote"
)

func sensorsCommand(out *console) *cobra.Command {
	in := newDatasetArg(out)
	in.options.Remote.ManifestOnly = true
	printStored := in.with(func(_ *cobra.Command, dataset *datasets.Dataset) error {
		text, err := capture.SensorsOf(dataset.Manifest())
		if err != nil {
			return fmt.Errorf("%s: %w", in.name, err)
		}
		_, err = out.results.Write(text)
		return err
	})
	return &cobra.Command{
		Use:   "sensors SCENARIO.sumocfg [-- SUMO-ARGS] | DATASET",
		Short: "Print a scenario's automatic sensors, or a dataset's own, ready to edit",
		Example: "  tracekit sensors city.sumocfg > sensors.yaml\n" +
			"  tracekit sensors rush-hour > sensors.yaml",
		Args: func(cmd *cobra.Command, args []string) error {
			ours, _ := splitAtDash(cmd, args)
			return oneArgument("a scenario's .sumocfg file, or a dataset")(cmd, ours)
		},
		RunE: func(cmd *cobra.Command, args []string) error {
			if len(args) == 1 && (remote.IsURL(args[0]) || datasets.Recognise(args[0])) {
				return printStored(cmd, args)
			}
			text, err := capture.AutomaticSensors(cmd.Context(), capture.Options{Scenario: args[0], SUMOArgs: args[1:]})
			if err == nil {
				_, err = out.results.Write(text)
			}
			return err
		},
	}
}
