package report

import (
	"fmt"
	"math"
	"strings"

	"github.com/tracekit/tracekit/internal/base/words"
	"github.com/tracekit/tracekit/schema"
)

type noiseRow struct {
	What, Model, Measured string
	Cases                 int64
}

// results returns the histograms of the errors, and all the rows of the noise table.
func (n *noiseMeter) results() (charts []chart, rows []noiseRow) {
	drifts := n.manifest.Noise.Probes.DriftMS > 0
	meanOffset := 2.0 / 3
	if drifts {
		meanOffset = 0.533 // A drifting fix lies between two random points of the disc, and so nearer its middle.
	}
	rows = n.missRows()
	for _, e := range []struct {
		what, unit string
		histogram  *histogram
		hasChart   bool
	}{
		{"Loop occupancy", "%", &n.occupancy, false},
		{"Camera speed", "%", n.speeds[schema.Cameras], true},
		{"Camera distance", "%", n.distances[schema.Cameras], true},
		{"Toll speed", "%", n.speeds[schema.Tolls], false},
		{"Toll distance", "%", n.distances[schema.Tolls], false},
		{"Radar speed", "%", n.speeds[schema.Radars], true},
		{"Radar range", "%", n.distances[schema.Radars], true},
		{"GPS position", " m", &n.position, true},
		{"GPS speed", " km/h", &n.probeSpeed, false}, // Once rounded, it has too few values for even bins.
		{"GPS heading", "°", &n.heading, true},
	} {
		h := e.histogram
		if h.count == 0 {
			continue
		}
		figures := func(mean, most float64) string {
			return unbroken(fmt.Sprintf("mean %.3g%s,", mean, e.unit)) + " " +
				unbroken(fmt.Sprintf("at most %.3g%s", most, e.unit))
		}
		meanShare := 0.5
		if h.isDistance {
			meanShare = meanOffset
		}
		model, measured := figures(meanShare*h.bound, h.bound), figures(h.total/h.count, h.most)
		rows = append(rows, noiseRow{e.what + " error", model, measured, int64(h.count)})
		if !e.hasChart {
			continue
		}
		c := errorChart(e.what, e.unit, h)
		if h.isDistance && drifts {
			c.Lines = nil // The line is that of errors which fill the disc evenly.
		}
		charts = append(charts, c)
	}
	if n.drift.squares > 0 {
		rows = append(rows, n.driftRow())
	}
	return charts, rows
}

func (n *noiseMeter) missRows() (rows []noiseRow) {
	model := n.manifest.Noise
	add := func(what string, share, faulty, cases float64) {
		if cases > 0 {
			rows = append(rows, noiseRow{what, words.Percent(share), words.Percent(faulty / cases), int64(cases)})
		}
	}
	addMisses := func(t schema.Table, what string, share float64) {
		add(what, share, n.exact[t]-n.reported[t], n.exact[t])
	}
	loops := "Loop passages missed"
	if model.Loops.Spurious > 0 {
		loops += ", less spurious counts"
	}
	addMisses(schema.Loops, loops, model.Loops.Miss)
	addMisses(schema.Cameras, "Camera sightings missed", model.Cameras.Miss)
	addMisses(schema.Tolls, "Toll sightings missed", model.Tolls.Miss)
	addMisses(schema.Radars, "Radar sightings missed", model.Radars.Miss)
	addMisses(schema.Plates, "Plates missed", model.Plates.Miss)
	add("Plates misread", model.Plates.Misread, n.misread, n.reported[schema.Plates])
	return rows
}

func (n *noiseMeter) driftRow() noiseRow {
	// An error that glides between independent points has a cubic B-spline as its correlation.
	lag := float64(n.drift.periodMS) / float64(n.manifest.Noise.Probes.DriftMS)
	model := math.Pow(max(2-lag, 0), 3)/4 - math.Pow(max(1-lag, 0), 3)
	return noiseRow{
		What:     "GPS drift: correlation of one fix's error with the next",
		Model:    fmt.Sprintf("%.3f", model),
		Measured: fmt.Sprintf("%.3f", n.drift.products/n.drift.squares),
		Cases:    int64(n.drift.count),
	}
}

// errorChart draws a histogram, and over it the shares that the model expects.
func errorChart(title, unit string, h *histogram) chart {
	c := chart{Title: title, Unit: "error in " + strings.TrimSpace(unit)}
	least := -h.bound
	model := func(float64) float64 { return 100.0 / errorBins } // Errors are uniform.
	if h.isDistance {
		least = 0
		model = func(at float64) float64 { return 200.0 / errorBins * at } // A disc has more area further out.
	}
	most := model(1)
	for _, count := range h.bins {
		most = max(most, 100*count/h.count)
	}
	y := c.scaleY(1.1 * most)
	const width, gap = full / errorBins, 0.5
	for bin, count := range h.bins {
		left, top := float64(bin)*width+gap/2, y(100*count/h.count)
		c.Bars += fmt.Sprintf("M%.2f %gV%.2fh%gV%gZ", left, full, top, width-gap, full)
	}
	c.Lines = []line{{Colour: palette[1], Path: path([]point{{0, y(model(0))}, {full, y(model(1))}})}}
	for _, at := range []float64{0, 0.25, 0.5, 0.75, 1} {
		c.XTicks = append(c.XTicks, tick{at * full, fmt.Sprintf("%.3g", least+at*(h.bound-least))})
	}
	return c
}
