package main

import (
	"github.com/spf13/cobra"

	"github.com/tracekit/tracekit/capture"
)

func sensorsCommand(out *console) *cobra.Command {
	return &cobra.Command{
		Use:     "sensors SCENARIO.sumocfg [-- SUMO-ARGS]",
		Short:   "Print the automatic sensor layout of a scenario, ready to edit",
		Example: "  tracekit sensors city.sumocfg > sensors.yaml",
		Args: func(cmd *cobra.Command, args []string) error {
			ours, _ := splitAtDash(cmd, args)
			return oneArgument("a scenario's .sumocfg file")(cmd, ours)
		},
		RunE: func(cmd *cobra.Command, args []string) error {
			text, err := capture.AutomaticSensors(cmd.Context(), capture.Options{Scenario: args[0], SUMOArgs: args[1:]})
			if err == nil {
				_, err = out.results.Write(text)
			}
			return err
		},
	}
}
