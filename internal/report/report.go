// Package report draws a dataset, or benchmark results, on one page, with no script and nothing from the network.
package report

import (
	"cmp"
	"context"
	"embed"
	"fmt"
	"html/template"
	"io"
	"time"

	"github.com/tracekit/tracekit/datasets"
	"github.com/tracekit/tracekit/internal/base/words"
	"github.com/tracekit/tracekit/internal/describe"
	"github.com/tracekit/tracekit/schema"
)

//go:embed *.html
var pages embed.FS

var pageTemplate = template.Must(template.New("page").Funcs(template.FuncMap{
	"round":  func(x float64) string { return fmt.Sprintf("%.1f", x) },
	"plus":   func(a, b float64) float64 { return a + b },
	"number": words.Number[int64],
}).ParseFS(pages, "*.html"))

type page struct {
	*schema.Manifest
	Title, Lead, Source string
	Map                 mapView
	Timelines, Errors   []chart
	TableRows           [][4]string
	NoiseRows           [][4]string
}

// Write reads the whole dataset and writes the page.
func Write(ctx context.Context, w io.Writer, d *datasets.Dataset, progress func(done float64)) error {
	ms, err := measure(ctx, d, progress)
	if err != nil {
		return err
	}
	m := d.Manifest()
	p := page{
		Manifest: m, Title: cmp.Or(m.About.Title, "Traffic sensor dataset"), Source: describe.Source(m.Provenance),
		Lead: fmt.Sprintf("%s from %s on %s, every %s", words.Count(m.Messages(), "message"), describe.Span(m), m.Date.Format(time.DateOnly), m.Period()),
	}
	if p.Map, err = ms.traffic.view(m); err != nil {
		return err
	}
	for _, table := range schema.Tables() {
		if contents, ok := m.Tables[table]; ok {
			p.TableRows = append(p.TableRows, [4]string{table.String(), words.Number(contents.Rows), describe.Sensors(m, table), describe.Noise(m.Noise, table)})
		}
	}
	width := 900.0
	if p.Map.Tall { // the charts stand beside it
		width = 500
	}
	p.Timelines = ms.timelines(width)
	p.Errors, p.NoiseRows = ms.noise()
	return pageTemplate.ExecuteTemplate(w, "dataset", p)
}

func (ms *measurements) timelines(width float64) []chart {
	charts := []chart{ms.timeChart("Messages", "a second", width, []string{"loops", "cameras", "tolls", "probes"},
		func(table, bin int, seconds float64) float64 { return ms.messages[table].sums[bin] / seconds })}
	unit := func(text string, table schema.Table) string {
		if all := len(ms.sensors[table]); all > len(palette) {
			return fmt.Sprintf("%s, the busiest %d of %d", text, len(palette), all)
		}
		return text
	}
	if ids := ms.busiest(schema.Loops, len(palette)); len(ids) > 0 {
		charts = append(charts, ms.timeChart("Loop counts", unit("vehicles an hour", schema.Loops), width, ids,
			func(i, bin int, seconds float64) float64 {
				return ms.sensors[schema.Loops][ids[i]].sums[bin] * 3600 / seconds
			}))
	}
	if ids := ms.busiest(schema.Cameras, len(palette)); len(ids) > 0 {
		charts = append(charts, ms.timeChart("Camera speeds", unit("mean km/h", schema.Cameras), width, ids, func(i, bin int, _ float64) float64 {
			s := ms.sensors[schema.Cameras][ids[i]]
			return s.sums[bin] / s.counts[bin] // not a number, and so a gap, where it saw nothing
		}))
	}
	return charts
}

// noise returns the histograms, and rows of what, the model, the measurement and the number of cases.
func (ms *measurements) noise() (charts []chart, rows [][4]string) {
	n := ms.manifest.Noise
	for table, miss := range []float64{schema.Loops: n.Loops.Miss, schema.Cameras: n.Cameras.Miss, schema.Tolls: n.Tolls.Miss} {
		what := []string{"Loop passages missed", "Camera sightings missed", "Toll sightings missed"}[table]
		if schema.Table(table) == schema.Loops && n.Loops.Spurious > 0 {
			what += ", less spurious counts"
		}
		if cases := ms.exact[table]; cases > 0 {
			rows = append(rows, [4]string{what, words.Percent(miss), words.Percent(1 - ms.reported[table]/cases), words.Number(int64(cases))})
		}
	}
	for _, e := range []struct {
		what, unit  string
		h           *histogram
		bound, mean float64 // the mean error, as a share of the bound
	}{
		{"Camera speed", "%", &ms.speed, 100 * n.Cameras.Speed, 0.5},
		{"Camera distance", "%", &ms.distance, 100 * n.Cameras.Distance, 0.5},
		{"GPS position", " m", &ms.position, n.Probes.PositionM, 2.0 / 3},
		{"GPS speed", " km/h", &ms.probeSpeed, n.Probes.SpeedKMH, 0.5},
	} {
		if e.h.count == 0 {
			continue
		}
		figures := func(mean, most float64) string {
			return fmt.Sprintf("mean %.3g%s, at most %.3g%s", mean, e.unit, most, e.unit)
		}
		rows = append(rows, [4]string{e.what + " error", figures(e.mean*e.bound, e.bound), figures(e.h.total/e.h.count, e.h.most), words.Number(int64(e.h.count))})
		if e.h != &ms.probeSpeed { // whose few possible values, once rounded, fit no even bins
			charts = append(charts, errorChart(e.what, e.unit, e.h, e.bound))
		}
	}
	return charts, rows
}
