package sensing

import (
	"math"

	"github.com/tracekit/tracekit/internal/base/geo"
	"github.com/tracekit/tracekit/internal/filter"
	"github.com/tracekit/tracekit/internal/sensing/frame"
	"github.com/tracekit/tracekit/internal/table"
	"github.com/tracekit/tracekit/noise"
	"github.com/tracekit/tracekit/schema"
)

type probes struct {
	fleet       schema.Fleet
	sliced      *filter.Rows    // This is what a slice has kept of the fleet.
	typeSeen    map[string]bool // Its keys are the fleet's types.
	model       *noise.Model
	errors      schema.ProbeErrors
	totalOffset float64
}

func newProbes(fleet schema.Fleet, model *noise.Model) *probes {
	p := &probes{fleet: fleet, typeSeen: map[string]bool{}, model: model}
	p.sliced = filter.NewRows(new(schema.Manifest).Descriptor(schema.Probes), setOf(fleet.IDs), fleet.Within...)
	for _, vehicleType := range fleet.Types {
		p.typeSeen[vehicleType] = false
	}
	return p
}

func (p *probes) sense(f *frame.Frame, positions []geo.Point) *table.Batch {
	ids, types := f.Vehicles.Column(table.VehicleID), f.Vehicles.Column(table.VehicleType)
	b := frame.NewBatch(schema.Probes, int(float64(len(positions))*min(1, 1.25*p.fleet.Share)))
	for row, at := range positions {
		if len(p.typeSeen) > 0 {
			if _, wanted := p.typeSeen[types.Text(row)]; !wanted {
				continue
			}
			p.typeSeen[types.Text(row)] = true
		}
		source, carried := p.model.Source(ids.Text(row), p.fleet)
		if !carried {
			continue
		}
		exact := schema.Fix{
			Time: f.Time, ProbeID: ids.Text(row), Lat: at.Lat, Lon: at.Lon, SpeedKMH: speedOf(f.Vehicles, row),
		}
		fix := p.model.Probe(exact)

		offset := at.Distance(geo.Point{Lat: fix.Lat, Lon: fix.Lon})
		p.totalOffset += offset
		p.errors.Fixes++
		p.errors.MaxPositionM = max(p.errors.MaxPositionM, offset)
		p.errors.MaxSpeedKMH = max(p.errors.MaxSpeedKMH, math.Abs(fix.SpeedKMH-exact.SpeedKMH))

		b.AddRow(f.Time.UnixMilli())
		b.Column(table.SensorID).AddText(fix.ProbeID)
		b.Column(table.ProbeSource).AddInt(int64(source))
		b.Column(table.ProbeLat).AddFloat(fix.Lat)
		b.Column(table.ProbeLon).AddFloat(fix.Lon)
		b.Column(table.ProbeSpeed).AddFloat(fix.SpeedKMH)
		b.Column(table.ProbeType).AddText(types.Text(row))
	}
	return p.sliced.Apply(b)
}

func (p *probes) idle() (types []string) {
	for _, vehicleType := range p.fleet.Types {
		if !p.typeSeen[vehicleType] {
			types = append(types, vehicleType)
		}
	}
	return types
}
