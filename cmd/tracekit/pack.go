package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"slices"

	"github.com/spf13/cobra"

	"github.com/tracekit/tracekit/capture"
	"github.com/tracekit/tracekit/datasets"
	"github.com/tracekit/tracekit/internal/base/atomicfile"
	"github.com/tracekit/tracekit/internal/base/words"
)

func packCommand(out *console) *cobra.Command {
	in := newCheckedDatasetArg(out)
	var options datasets.PackOptions
	var path string
	var withScenario bool
	cmd := &cobra.Command{
		Use:   "pack DATASET [--with-scenario [SCENARIO]] -o FILE.zip",
		Short: "Put a dataset into one zip file, the same bytes every time",
		Example: `  tracekit pack rush-hour -o rush-hour.zip --title "M50 rush hour" --license CC-BY-4.0` + "\n" +
			"  tracekit pack rush-hour --with-scenario m50/high.sumocfg -o rush-hour.zip",
		Args: func(cmd *cobra.Command, args []string) error {
			if withScenario && len(args) > 1 {
				return oneArgument("one scenario")(cmd, args[1:])
			}
			return oneArgument("a dataset")(cmd, args)
		},
		PreRunE: func(*cobra.Command, []string) error { return needOutput(path, "FILE.zip") },
		RunE: in.with(func(cmd *cobra.Command, dataset *datasets.Dataset) (err error) {
			if withScenario {
				options.Scenario, err = findScenario(cmd.Context(), dataset, cmd.Flags().Args()[1:])
			}
			if err != nil {
				return fmt.Errorf("cannot pack %s with its scenario: %w", in.name, err)
			}
			pack := func(w io.Writer) error { return dataset.Pack(cmd.Context(), w, options) }
			if err := atomicfile.WriteNew(path, pack); err != nil {
				return err
			}
			out.print("Packed %s into %s.", in.name, path)
			printScenario(out, dataset, options.Scenario)
			noteEditedMetadata(out, dataset)
			out.print("\ndigest %s", dataset.Manifest().Digest)
			return nil
		}),
	}
	flags := cmd.Flags()
	flags.StringVarP(&path, "output", "o", "", "write the pack to `FILE`, which must be new")
	flags.StringVar(&options.About.Title, "title", "", "the dataset's `TITLE`, for its card")
	flags.StringVar(&options.About.Author, "author", "", "its author's `NAME`, or several with semicolons between them")
	flags.StringVar(&options.About.License, "license", "", "its `LICENCE`, such as CC-BY-4.0")
	flags.StringVar(&options.About.DOI, "doi", "", "its `DOI`, such as 10.5281/zenodo.1234567")
	flags.BoolVar(&options.NoTruth, "no-truth", false, "leave the truth out; the digest stays the same")
	flags.BoolVar(&withScenario, "with-scenario", false,
		"include the scenario and a recipe; unless it is named, it is looked for below here and beside the dataset")
	in.flags(flags)
	return cmd
}

// findScenario returns nil for a dataset that includes its scenario already, which a pack of it then keeps.
func findScenario(ctx context.Context, dataset *datasets.Dataset, places []string) (*datasets.Scenario, error) {
	if len(places) == 0 && len(dataset.Manifest().Scenario) > 0 {
		return nil, nil
	}
	if len(places) == 0 {
		here, hereErr := filepath.Abs(".")
		beside, besideErr := filepath.Abs(filepath.Join(dataset.Path(), ".."))
		if err := errors.Join(hereErr, besideErr); err != nil {
			return nil, err
		}
		places = slices.Compact([]string{here, beside})
	}
	return capture.ScenarioOf(ctx, dataset.Manifest(), places...)
}

// printScenario lists the files, since a scenario can name some that its user did not mean to publish.
func printScenario(out *console, dataset *datasets.Dataset, found *datasets.Scenario) {
	var rows [][]string
	list := func(path string, size int64) { rows = append(rows, []string{words.Printable(path), words.Bytes(size)}) }
	if found == nil {
		for _, part := range dataset.Manifest().Scenario {
			list(part.Path, part.Bytes)
		}
	} else {
		for _, file := range found.Files {
			list(file.Path, int64(len(file.Data)))
		}
		if found.Source != "" {
			out.print("Its scenario is %s.", words.Printable(found.Source))
		}
	}
	if len(rows) > 0 {
		out.print("")
		out.printTable("lr", slices.Insert(rows, 0, []string{"with", "size"}))
	}
}

func noteEditedMetadata(out *console, dataset *datasets.Dataset) {
	for _, name := range dataset.EditedMetadata() {
		out.note(name + " is made anew from the manifest, so any edits to it are left out")
	}
}
