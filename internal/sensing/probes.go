package sensing

import (
	"math"

	"github.com/tracekit/tracekit/internal/base/geo"
	"github.com/tracekit/tracekit/internal/column"
	"github.com/tracekit/tracekit/internal/filter"
	"github.com/tracekit/tracekit/internal/sensing/frame"
	"github.com/tracekit/tracekit/noise"
	"github.com/tracekit/tracekit/schema"
)

type probes struct {
	fleet       schema.Fleet
	typeSeen    map[string]bool // has the fleet's types as keys
	model       *noise.Model
	errors      schema.ProbeErrors
	totalOffset float64
}

func newProbes(fleet schema.Fleet, model *noise.Model) *probes {
	p := &probes{fleet: fleet, typeSeen: map[string]bool{}, model: model}
	for _, vehicleType := range fleet.Types {
		p.typeSeen[vehicleType] = false
	}
	return p
}

func (p *probes) sense(f *frame.Frame, positions []geo.Point) *column.Batch {
	ids, types := f.Vehicles.Column(column.VehicleID), f.Vehicles.Column(column.VehicleType)
	b := column.New(int(schema.Probes), int(float64(len(positions))*min(1, 1.25*p.fleet.Share)))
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
		exact := schema.Fix{Time: f.Time, ProbeID: ids.Text(row), Lat: at.Lat, Lon: at.Lon, SpeedKMH: speedOf(f.Vehicles, row)}
		fix := p.model.Probe(exact)

		offset := at.Distance(geo.Point{Lat: fix.Lat, Lon: fix.Lon})
		p.totalOffset += offset
		p.errors.Fixes++
		p.errors.MaxPositionM = max(p.errors.MaxPositionM, offset)
		p.errors.MaxSpeedKMH = max(p.errors.MaxSpeedKMH, math.Abs(fix.SpeedKMH-exact.SpeedKMH))

		b.AddRow(f.Time.UnixMilli())
		b.Column(column.Sensor).AddText(fix.ProbeID)
		b.Column(column.ProbeSource).AddInt(int64(source))
		b.Column(column.ProbeLat).AddInt(column.Scale(fix.Lat, column.FixDecimals))
		b.Column(column.ProbeLon).AddInt(column.Scale(fix.Lon, column.FixDecimals))
		b.Column(column.ProbeSpeed).AddInt(column.Scale(fix.SpeedKMH, column.MeasureDecimals))
		b.Column(column.ProbeType).AddText(types.Text(row))
	}
	return filter.CutFixes(b, &p.fleet)
}

func (p *probes) idle() (types []string) {
	for _, vehicleType := range p.fleet.Types {
		if !p.typeSeen[vehicleType] {
			types = append(types, vehicleType)
		}
	}
	return types
}
