package report

import (
	"context"
	"iter"
	"math"
	"time"

	"github.com/tracekit/tracekit/datasets"
	"github.com/tracekit/tracekit/internal/base/geo"
	"github.com/tracekit/tracekit/internal/filter"
	"github.com/tracekit/tracekit/internal/table"
	"github.com/tracekit/tracekit/schema"
)

// fix is a row of a moving sensor.
type fix struct {
	millis int64
	at     geo.Point
	// kmh is NaN where the table has no speed_kmh, and in real data, whose units are not known.
	kmh float64
}

func fixes(d *schema.Descriptor, b *table.Batch) iter.Seq[fix] {
	return func(yield func(fix) bool) {
		speeds := d.Index("speed_kmh")
		hasSpeed := speeds >= 0 && !d.Real && d.Columns[speeds].Kind == schema.Decimal && !d.Columns[speeds].List
		for row, at := range filter.Positions(d, b) {
			speed := math.NaN()
			if hasSpeed && !b.Column(speeds).IsNull(row) {
				speed = b.Column(speeds).Float(row)
			}
			if !yield(fix{b.Times()[row], at, speed}) {
				return
			}
		}
	}
}

// boundsOf returns what the map must cover. That is the traffic, and all the sensors.
func boundsOf(ctx context.Context, dataset *datasets.Dataset) (*schema.Bounds, error) {
	m := dataset.Manifest()
	var bounds *schema.Bounds
	if m.Bounds != nil {
		bounds = new(*m.Bounds)
	}
	for _, d := range m.SensorDescriptors() {
		for _, sensor := range d.Sensors {
			bounds = filter.Enclose(bounds, geo.Point(sensor.At))
		}
		if d.Moving == nil || m.Bounds != nil {
			continue
		}
		for batch, err := range dataset.Batches(ctx, d.Table, time.Time{}, time.Time{}) {
			if err != nil {
				return nil, err
			}
			for f := range fixes(d, (*table.Batch)(batch)) {
				bounds = filter.Enclose(bounds, f.at)
			}
		}
	}
	return bounds, nil
}
