// Package report draws a dataset, or benchmark results, on one page,
// with no script and nothing from the network.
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
	"github.com/tracekit/tracekit/internal/sensing/truth"
	"github.com/tracekit/tracekit/schema"
)

//go:embed *.html
var pages embed.FS

var pageTemplate = template.Must(template.New("page").Funcs(template.FuncMap{
	"round":   func(x float64) string { return fmt.Sprintf("%.1f", x) },
	"plus":    func(a, b float64) float64 { return a + b },
	"number":  words.Number[int64],
	"columns": describe.Columns,
}).ParseFS(pages, "*.html"))

type page struct {
	*schema.Manifest
	Title, Lead, Source string
	HasTruth, HasMap    bool
	Map                 mapView
	Timelines, Errors   []chart
	TableRows           []describe.Table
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
		Manifest:  m,
		Title:     cmp.Or(m.About.Title, "Traffic sensor dataset"),
		Source:    describe.Source(m.Provenance),
		Lead:      words.Count(m.Messages(), "message") + " from " + describe.When(m),
		HasMap:    !m.IsReal() || ms.traffic.hasBounds,
		HasTruth:  truth.Explains(m),
		TableRows: describe.Tables(m),
	}
	p.Map, err = ms.traffic.view(m)
	if err != nil {
		return err
	}
	width := 900.0
	if p.Map.Tall {
		width = 500 // The charts stand beside the map.
	}
	p.Timelines = ms.timelines(width)
	p.Errors, p.NoiseRows = ms.noise()
	return pageTemplate.ExecuteTemplate(w, "dataset", p)
}

func (ms *measurements) timelines(width float64) []chart {
	var names []string
	for _, d := range ms.tables {
		names = append(names, d.Name)
	}
	length, unit := time.Second, "a second"
	if ms.manifest.IsReal() {
		length, unit = describe.RateUnit(ms.manifest)
		unit += "; times are in UTC"
	}
	messages := func(i, bin int, seconds float64) float64 {
		return ms.messages[ms.tables[i].Table].sums[bin] / seconds * length.Seconds()
	}
	charts := []chart{ms.timeChart("Messages", unit, width, names, messages)}

	addSensors := func(t schema.Table, title, unit string, value func(s *series, bin int) float64) {
		ids := ms.busiest(t, len(palette))
		if len(ids) == 0 {
			return
		}
		if all := len(ms.sensors[t]); all > len(ids) {
			unit = fmt.Sprintf("%s, the busiest %d of %d", unit, len(ids), all)
		}
		charts = append(charts, ms.timeChart(title, unit, width, ids, func(i, bin int, _ float64) float64 {
			return value(ms.sensors[t][ids[i]], bin)
		}))
	}
	// Where a sensor has reported nothing, these are not numbers, and so gaps.
	addSensors(schema.Loops, "Loop counts", "vehicles an hour", func(s *series, bin int) float64 {
		const hour = 3_600_000
		return s.sums[bin] * hour / (s.counts[bin] * float64(ms.manifest.Sensors.PeriodOf(schema.Loops)))
	})
	addSensors(schema.Cameras, "Camera speeds", "mean km/h", func(s *series, bin int) float64 {
		return s.sums[bin] / s.counts[bin]
	})
	return charts
}

// missRows returns rows of the noise table: what is measured, the model, the measurement and the number of cases.
func (ms *measurements) missRows() (rows [][4]string) {
	n := ms.manifest.Noise
	add := func(t schema.Table, what string, miss float64) {
		if cases := ms.exact[t]; cases > 0 {
			measured := 1 - ms.reported[t]/cases
			row := [4]string{what, words.Percent(miss), words.Percent(measured), words.Number(int64(cases))}
			rows = append(rows, row)
		}
	}
	loops := "Loop passages missed"
	if n.Loops.Spurious > 0 {
		loops += ", less spurious counts"
	}
	add(schema.Loops, loops, n.Loops.Miss)
	add(schema.Cameras, "Camera sightings missed", n.Cameras.Miss)
	add(schema.Tolls, "Toll sightings missed", n.Tolls.Miss)
	add(schema.Plates, "Plates missed", n.Plates.Miss)
	add(schema.Radars, "Radar sightings missed", n.Radars.Miss)
	return rows
}

// noise returns the histograms of the errors, and all the rows of the noise table.
func (ms *measurements) noise() (charts []chart, rows [][4]string) {
	n := ms.manifest.Noise
	rows = ms.missRows()
	meanOffset := 2.0 / 3
	if n.Probes.DriftMS > 0 {
		meanOffset = 0.533 // A drifting fix lies between two random points of the disc, and so nearer its middle.
	}
	for _, e := range []struct {
		what, unit string
		histogram  *histogram
		// mean is the model's mean error, as a share of its bound.
		bound, mean float64
	}{
		{"Camera speed", "%", &ms.speed, 100 * n.Cameras.Speed, 0.5},
		{"Camera distance", "%", &ms.distance, 100 * n.Cameras.Distance, 0.5},
		{"GPS position", " m", &ms.position, n.Probes.PositionM, meanOffset},
		{"GPS speed", " km/h", &ms.probeSpeed, n.Probes.SpeedKMH, 0.5},
	} {
		h := e.histogram
		if h.count == 0 {
			continue
		}
		figures := func(mean, most float64) string {
			return fmt.Sprintf("mean %.3g%s, at most %.3g%s", mean, e.unit, most, e.unit)
		}
		model, measured := figures(e.mean*e.bound, e.bound), figures(h.total/h.count, h.most)
		rows = append(rows, [4]string{e.what + " error", model, measured, words.Number(int64(h.count))})
		// Once it is rounded, the error in a probe's speed has too few values for even bins.
		if h == &ms.probeSpeed {
			continue
		}
		c := errorChart(e.what, e.unit, h, e.bound)
		if h == &ms.position && n.Probes.DriftMS > 0 {
			c.Lines = nil // The line is that of errors which fill the disc evenly.
		}
		charts = append(charts, c)
	}
	return charts, rows
}
