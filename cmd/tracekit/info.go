package main

import (
	"errors"
	"time"

	"github.com/spf13/cobra"

	"github.com/tracekit/tracekit/internal/base/words"
	"github.com/tracekit/tracekit/internal/describe"
	"github.com/tracekit/tracekit/internal/engine"
	"github.com/tracekit/tracekit/internal/setting"
	"github.com/tracekit/tracekit/internal/wire"
	"github.com/tracekit/tracekit/schema"
)

func infoCommand(out *console) *cobra.Command {
	var asJSON bool
	var format, shapeText string
	var source engine.Source
	in := newDatasetArg(out)
	in.options.Remote.ManifestOnly = true
	cmd := &cobra.Command{
		Use:   "info DATASET",
		Short: "Show what a dataset holds, and its digest",
		Args: func(cmd *cobra.Command, args []string) error {
			if format != "" && len(args) == 0 {
				return nil // Without a dataset, --schema prints those of the built-in tables.
			}
			return oneArgument("a dataset")(cmd, args)
		},
		RunE: func(cmd *cobra.Command, args []string) error {
			define := engine.Definitions[format]
			if format != "" && !wire.IsBinary(format) && define == nil {
				return usage(errors.New("--schema takes avro or protobuf, or flink or spark for the JSON format"))
			}
			if err := checkSourceFlags(cmd.Flags(), define != nil, source); err != nil {
				return err
			}
			if shapeText != "" && !wire.IsBinary(format) {
				return usage(errors.New("--shape goes with --schema avro or protobuf"))
			}
			printSchemas := func(m *schema.Manifest) error {
				if define == nil {
					return printShapedSchemas(out, format, shapeText, m)
				}
				source.Tables = m.SensorDescriptors()
				out.print("%s", define(source))
				return nil
			}
			if len(args) == 0 {
				return printSchemas(new(schema.Manifest))
			}
			dataset, err := in.open(cmd.Context(), args[0])
			if err != nil {
				return err
			}
			defer dataset.Close()
			switch {
			case format != "" && describe.IsRecording(dataset.Manifest()):
				return errors.New("--schema cannot apply to a recording, whose bytes are sent as they are")
			case format != "":
				return printSchemas(dataset.Manifest())
			case asJSON:
				return out.printJSON(infoOf(in.name, dataset.Manifest()))
			default:
				printInfo(out, in.name, dataset.Manifest())
			}
			return nil
		},
	}
	cmd.Flags().BoolVar(&asJSON, "json", false, "print JSON")
	cmd.Flags().StringVar(&format, "schema", "",
		"print the messages' schemas in `FORMAT`: avro or protobuf; or tables for flink or spark")
	cmd.Flags().Var(parsed(&shapeText, setting.Shape, "FILE", ""), "shape", "print the schemas of this shape's values")
	sourceFlags(cmd.Flags(), &source)
	in.flags(cmd.Flags())
	return cmd
}

// info is the output of --json: the manifest without its long lists.
type info struct {
	Path            string               `json:"path"`
	About           schema.About         `json:"about,omitzero"`
	Digest          string               `json:"digest"`
	TruthDigest     string               `json:"truth_digest,omitempty"`
	MoreTruthDigest string               `json:"more_truth_digest,omitempty"`
	FormatVersion   int                  `json:"format_version"`
	Complete        bool                 `json:"complete"`
	Begin           time.Time            `json:"begin"`
	End             time.Time            `json:"end"`
	Messages        int64                `json:"messages"`
	Tables          map[string]tableInfo `json:"tables"`
	TracekitVersion string               `json:"tracekit_version"`
	Provenance      schema.Provenance    `json:"provenance"`
	Seed            uint64               `json:"seed"`
	Sensors         schema.Sensors       `json:"sensors"`
	Own             []schema.Descriptor  `json:"descriptors,omitempty"`
	Noise           schema.Noise         `json:"noise"`
	Injected        schema.Injected      `json:"injected,omitzero"`
	Incidents       *schema.Incidents    `json:"incidents,omitempty"`
	Bounds          *schema.Bounds       `json:"bounds,omitempty"`
	Origin          *schema.Position     `json:"origin,omitempty"`
	Replay          *summaryJSON         `json:"replay,omitempty"` // of a live capture
}

type tableInfo struct {
	Rows  int64 `json:"rows"`
	Parts int   `json:"parts"`
	Bytes int64 `json:"bytes"`
}

func infoOf(path string, m *schema.Manifest) info {
	tables := map[string]tableInfo{}
	for _, t := range describe.Tables(m) {
		tables[t.Name] = tableInfo{Rows: t.Rows, Parts: t.Parts, Bytes: t.Bytes}
	}
	return info{
		Path:            path,
		About:           m.About,
		Digest:          m.Digest,
		TruthDigest:     m.TruthDigest,
		MoreTruthDigest: m.MoreTruthDigest,
		FormatVersion:   m.FormatVersion,
		Complete:        m.Complete,
		Begin:           m.Begin,
		End:             m.End,
		Messages:        m.Messages(),
		Tables:          tables,
		TracekitVersion: m.TracekitVersion,
		Provenance:      m.Provenance,
		Seed:            m.Seed,
		Sensors:         m.Sensors,
		Own:             m.Own,
		Noise:           m.Noise,
		Injected:        m.Injected,
		Incidents:       m.Incidents,
		Bounds:          m.Bounds,
		Origin:          m.Grid.Origin,
	}
}

func printInfo(out *console, path string, m *schema.Manifest) {
	field := out.printField
	field("dataset", "%s", path)
	about := [][2]string{
		{"title", m.About.Title}, {"author", m.About.Author}, {"licence", m.About.License}, {"doi", m.About.DOI},
	}
	for _, about := range about {
		if about[1] != "" {
			field(about[0], "%s", about[1])
		}
	}
	field("digest", "%s", m.Digest)
	field("time", "%s", describe.When(m))
	if !m.Complete {
		field("", "incomplete: the capture ended early")
	}
	rate := words.Number(perSecond(m.Messages(), m.End.Sub(m.Begin))) + " a second"
	if m.IsReal() {
		length, unit := describe.RateUnit(m)
		rate = words.Rate(describe.Rate(m)*length.Seconds()) + " " + unit
	}
	field("messages", "%s, on average %s", words.Number(m.Messages()), rate)
	printArea(out, m)
	if m.Grid.Origin != nil {
		field("", "not a real place: the network has no projection")
	}
	field("source", "%s", describe.Source(m.Provenance))
	printMissed(out, m)
	if m.Incidents != nil {
		field("incidents", "%s", incidentsText(m.Incidents))
	}
	if len(m.Scenario) > 0 {
		field("scenario", "included, with recipe.yaml")
	}
	if m.Provenance.Parent != "" {
		field("parent", "%s", m.Provenance.Parent)
	}
	if m.IsReal() {
		field("made by", "tracekit %s, format %d\n", m.TracekitVersion, m.FormatVersion)
	} else {
		field("made by", "tracekit %s, format %d, seed %d\n", m.TracekitVersion, m.FormatVersion, m.Seed)
	}
	printTables(out, m)
	for _, sentence := range describe.Columns(m) {
		out.print("\n%s", sentence)
	}
}

func printMissed(out *console, m *schema.Manifest) {
	if missed := describe.Missed(m.Provenance); missed > 0 {
		out.printField("missed", "up to %s, which the broker deleted first", words.Count(missed, "message"))
	}
}

func printArea(out *console, m *schema.Manifest) {
	if b := m.Bounds; b != nil {
		out.printField("area", "latitude %.4f to %.4f, longitude %.4f to %.4f", b.South, b.North, b.West, b.East)
	}
}

func incidentsText(n *schema.Incidents) string {
	text := words.Count(n.Pedestrians, "pedestrian") + " left out"
	if n.Teleports == nil || n.Collisions == nil {
		return text
	}
	return words.Count(*n.Teleports, "teleport") + ", " + words.Count(*n.Collisions, "collision") + ", " + text
}

func printTables(out *console, m *schema.Manifest) {
	rows := [][]string{{"table", "rows", "size", "from", "noise"}}
	for _, t := range describe.Tables(m) {
		rows = append(rows, []string{t.Name, words.Number(t.Rows), words.Bytes(t.Bytes), t.Sensors, t.Noise})
	}
	out.printTable("lrrll", rows)
}
