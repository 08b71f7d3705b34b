// Package report draws a dataset, or benchmark results, on one page,
// with no script and nothing from the network.
package report

import (
	"cmp"
	"context"
	"embed"
	"fmt"
	"io"
	"slices"
	"strings"

	template "github.com/DataDog/datadog-agent/pkg/template/html"

	"github.com/tracekit/tracekit/datasets"
	"github.com/tracekit/tracekit/internal/base/words"
	"github.com/tracekit/tracekit/internal/describe"
	"github.com/tracekit/tracekit/internal/sensing/truth"
	"github.com/tracekit/tracekit/schema"
)

//go:embed *.html
var pages embed.FS

// pageTemplate uses Datadog's copy of html/template, which differs in that a page cannot call methods.
// With the original, the linker has to keep every exported method in the program, and they come to 8 MB.
var pageTemplate = template.Must(template.New("page").Funcs(template.FuncMap{
	"round":          func(x float64) string { return fmt.Sprintf("%.2f", x) },
	"number":         words.Number[int64],
	"columns":        describe.Columns,
	"crowded":        crowded,
	"dotted":         dotted,
	"hasClearChange": hasClearChange,
}).ParseFS(pages, "*.html"))

type page struct {
	*schema.Manifest
	Title, Lead, Source string
	IsReal              bool
	HasTruth, HasMap    bool
	Map                 mapView
	SpeedStops          []speedStop
	Jams                jams
	Events              eventsView
	Timelines, Errors   []chart
	TableRows           []describe.Table
	NoiseRows           []noiseRow
}

// Write reads the whole dataset and writes the page.
func Write(ctx context.Context, w io.Writer, d *datasets.Dataset, progress func(done float64)) error {
	ms, err := measure(ctx, d, progress)
	if err != nil {
		return err
	}
	m := d.Manifest()
	speeds := ms.traffic.speedScale()
	p := page{
		Manifest:   m,
		Title:      cmp.Or(m.About.Title, "Traffic sensor dataset"),
		Source:     describe.Source(m.Provenance),
		Lead:       words.Count(m.Messages(), "message") + " from " + describe.When(m),
		IsReal:     m.IsReal(),
		HasMap:     !m.IsReal() || ms.traffic.hasBounds,
		HasTruth:   truth.Explains(m),
		SpeedStops: speeds.stops(),
		Events:     ms.listEvents(),
		Timelines:  ms.timelines(),
		TableRows:  describe.Tables(m),
	}
	p.Errors, p.NoiseRows = ms.noise.results()
	p.Jams, err = ms.jams(speeds)
	if err != nil {
		return err
	}
	p.Map, err = ms.mapView(slices.Concat(p.Jams.markers, p.Events.markers))
	if err != nil {
		return err
	}
	return pageTemplate.ExecuteTemplate(w, "dataset", p)
}

// unbroken keeps a figure and its unit on one line.
func unbroken(text string) string { return strings.ReplaceAll(text, " ", "\u00a0") }
