package main

import (
	"errors"
	"fmt"
	"os"
	"strings"
	"time"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
	"golang.org/x/term"
	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/htmlindex"

	"github.com/tracekit/tracekit/datasets"
	"github.com/tracekit/tracekit/internal/base/words"
	"github.com/tracekit/tracekit/internal/describe"
	"github.com/tracekit/tracekit/internal/ingest"
	"github.com/tracekit/tracekit/internal/setting"
	"github.com/tracekit/tracekit/schema"
)

func importCommand(out *console) *cobra.Command {
	o := ingest.Options{Progress: out.rowProgress, Note: out.note, Warn: out.warn}
	var dir string
	var asJSON bool
	cmd := &cobra.Command{
		Use:   "import FILE... -o DIR --time COL",
		Short: "Make a dataset of real data: CSV, Parquet, JSON lines, GPX or GTFS-Realtime",
		Example: "  tracekit import fleet.csv --time ts --id vehicle --lat lat --lon lon -o fleet\n" +
			"  tracekit import counts.csv.gz --time day,hour --zone Europe/Berlin --id site --null -1 -o counts\n" +
			"  tracekit import rides/*.gpx -o rides\n" +
			"  tracekit import recording --topic fleet.gps --time ts -o fleet",
		RunE: func(cmd *cobra.Command, files []string) error {
			if len(files) == 0 && term.IsTerminal(int(os.Stdin.Fd())) {
				return usage(errors.New("name a file, or - for standard input"))
			}
			if len(files) == 0 {
				files = []string{ingest.Stdin}
			}
			if err := needOutput(dir, "DIR"); err != nil {
				return err
			}
			collectSooner()
			dataset, summary, err := ingest.Import(cmd.Context(), files, dir, o)
			switch {
			case errors.Is(err, ingest.ErrOptions):
				return usage(err)
			case err != nil:
				return err
			case asJSON:
				return out.printJSON(importJSON{infoOf(dataset.Path(), dataset.Manifest()), summary})
			}
			printImport(out, dataset, summary)
			return nil
		},
	}
	groupFlags(cmd, "Columns", func(flags *pflag.FlagSet) {
		flags.StringSliceVar(&o.Time, "time", nil, "the time is in `COL`, or in two: a date, and a time of day or hour")
		flags.StringVar(&o.ID, "id", "", "the messages' key is in `COL`; @file takes it from each file's name")
		flags.StringVar(&o.Lat, "lat", "", "the latitude is in `COL`")
		flags.StringVar(&o.Lon, "lon", "", "the longitude is in `COL`")
		flags.StringVar(&o.Topic, "topic", "", "of a recording that has several, import the topic `NAME`")
		flags.StringSliceVar(&o.Columns, "columns", nil, "the `NAMES` of the columns, for a file without a header")
	})
	groupFlags(cmd, "Values", func(flags *pflag.FlagSet) {
		flags.Var(parsed(&o.Zone, parseZone, "TZ", ""), "zone", "the zone of times without an offset (default UTC)")
		flags.StringVar(&o.TimeFormat, "time-format", "",
			"the times' `FORM`: day-first, month-first, unix, unix-ms, unix-us, unix-ns, or as in '%d/%m/%y %H:%M'")
		flags.StringArrayVar(&o.Nulls, "null", nil, "`TEXT` means no value, as an empty cell does; may be repeated")
		flags.Var(parsed(&o.Encoding, parseEncoding, "NAME", ""), "encoding", "the encoding of text (default UTF-8)")
		flags.BoolVar(&o.SkipBad, "skip-bad", false, "go on after a bad row, and keep it in DIR.skipped.txt")
	})
	groupFlags(cmd, "Output", func(flags *pflag.FlagSet) {
		folderFlags(flags, &dir, &o.Force)
		flags.StringVar(&o.Table, "table", ingest.DefaultTable, "the `NAME` of the table, and so of its topic")
		flags.BoolVar(&asJSON, "json", false, "print the summary as JSON")
	})
	return cmd
}

func parseZone(name string) (*time.Location, error) {
	if _, err := setting.NonEmpty(name); err != nil {
		return nil, err
	}
	if offset, err := time.Parse("-07:00", name); err == nil {
		_, seconds := offset.Zone()
		return time.FixedZone(name, seconds), nil
	}
	zone, err := time.LoadLocation(name)
	if err != nil {
		return nil, fmt.Errorf("%w: write a name such as Europe/Dublin, or an offset such as +01:00", err)
	}
	return zone, nil
}

func parseEncoding(name string) (encoding.Encoding, error) {
	found, err := htmlindex.Get(strings.Replace(strings.ToLower(name), "latin-", "latin", 1))
	if err != nil {
		return nil, errors.New("there is no such encoding: write a name such as windows-1252, latin1 or utf-16le")
	}
	if canonical, _ := htmlindex.Name(found); canonical == "utf-8" {
		return encoding.Nop, nil // The decoder would replace what is not UTF-8, and so hide it.
	}
	return found, nil
}

// importJSON is the output of import --json.
type importJSON struct {
	info
	Import ingest.Summary `json:"import"`
}

func printImport(out *console, dataset *datasets.Dataset, s ingest.Summary) {
	m := dataset.Manifest()
	d := m.Descriptor(schema.OwnTable(0))
	out.print("Imported %s from %s (%s) into %s.\n",
		words.Count(m.Messages(), "row"), words.Count(s.Files, "file"), strings.Join(s.Formats, "; "), dataset.Path())
	reading := []string{strings.Join(s.Time, " and ")}
	if s.DateOrder != "" {
		reading = append(reading, s.DateOrder)
	}
	if s.Zone != "" {
		reading = append(reading, "in "+s.Zone)
	}
	out.printField("time", "%s, from %s", describe.Span(m), strings.Join(reading, ", "))
	out.printField("topic", "%s, %s", d.Topic, describe.Sensors(m, d.Table))
	printArea(out, m)
	if s.RepeatedFixes > 0 {
		out.printField("left out", "%s that the snapshots repeat", words.Count(s.RepeatedFixes, "position"))
	}
	if s.Skipped > 0 {
		out.printField("skipped", "%s, kept in %s", words.Count(s.Skipped, "bad row"), s.SkippedFile)
	}
	rows := [][]string{{"column", "type", "nulls", "example"}}
	for _, c := range s.Columns {
		kind := string(c.Kind)
		if c.DecimalCommas {
			kind += ", from decimal commas"
		}
		example := words.Printable(fmt.Sprintf("%.40s", c.Example))
		rows = append(rows, []string{c.Name, kind, words.Number(c.Nulls), example})
	}
	out.print("")
	out.printTable("llrl", rows)
	out.print("\ndigest %s", m.Digest)
}
