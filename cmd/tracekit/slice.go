package main

import (
	"github.com/spf13/cobra"

	"github.com/tracekit/tracekit/datasets"
	"github.com/tracekit/tracekit/internal/describe"
	"github.com/tracekit/tracekit/internal/filter"
	"github.com/tracekit/tracekit/internal/setting"
)

func sliceCommand(out *console) *cobra.Command {
	in := newCheckedDatasetArg(out)
	var options datasets.SliceOptions
	var dir string
	cmd := &cobra.Command{
		Use:   "slice DATASET -o DIR",
		Short: "Cut a dataset by time, sensor or area into a new one",
		Example: "  tracekit slice rush-hour --begin 09:15 --end 09:30 --only probes -o quarter\n" +
			"  tracekit slice counts --begin 2024-10-07 --end 2024-10-08 -o monday",
		Args: oneArgument("a dataset"),
		PreRunE: func(*cobra.Command, []string) error {
			return usage(needOutput(dir, "DIR"), filter.CheckBox(options.Box))
		},
		RunE: in.with(func(cmd *cobra.Command, dataset *datasets.Dataset) error {
			slice, err := dataset.Slice(cmd.Context(), dir, options)
			if err != nil {
				return err
			}
			m := slice.Manifest()
			out.print("Sliced %s of %s into %s.\n", describe.Span(m), in.name, slice.Path())
			printTables(out, m)
			out.print("\ndigest %s\nparent %s", m.Digest, m.Provenance.Parent)
			return nil
		}),
	}
	flags := cmd.Flags()
	folderFlags(flags, &dir, &options.Force)
	settingFlags(setting.Span(&options.Begin, &options.End, &options.BeginAt, &options.EndAt), "begin", "end")(flags)
	settingFlags(setting.Selection(&options.Only, &options.Box), "only", "bbox")(flags)
	flags.BoolVar(&options.NoTruth, "no-truth", false, "leave the truth out; otherwise it is cut by time alone")
	in.flags(flags)
	return cmd
}
