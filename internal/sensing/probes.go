package sensing

import (
	"math"

	"github.com/tracekit/tracekit/internal/base/draw"
	"github.com/tracekit/tracekit/internal/base/geo"
	"github.com/tracekit/tracekit/internal/filter"
	"github.com/tracekit/tracekit/internal/sensing/frame"
	"github.com/tracekit/tracekit/internal/table"
	"github.com/tracekit/tracekit/noise"
	"github.com/tracekit/tracekit/schema"
)

type probes struct {
	reporting
	fleet            schema.Fleet
	sliced           *filter.Rows    // This is what a slice has kept of the fleet.
	typeSeen         map[string]bool // Its keys are the fleet's types.
	model            *noise.Model
	faults           *gpsFaults
	withHeading      bool
	headingDeg       float64
	headings, phases draw.Key
	errors           schema.ProbeErrors
	totalOffset      float64
}

// reading is what a probe reports.
type reading struct {
	at             geo.Point
	speed, heading float64
}

func newProbes(m *schema.Manifest, fs *faults) *probes {
	fleet := m.Sensors.Probes
	p := &probes{
		reporting: newReporting(m, schema.Probes), fleet: fleet, typeSeen: map[string]bool{},
		model: noise.New(m.Noise, m.Seed), faults: newGPSFaults(m, fs),
		withHeading: m.Sensors.Measures.Heading, headingDeg: m.Noise.Probes.HeadingDeg,
		headings: draw.New(m.Seed, "heading"), phases: draw.New(m.Seed, "phase"),
	}
	p.sliced = filter.NewRows(p.descriptor, setOf(fleet.IDs), fleet.Within...)
	for _, vehicleType := range fleet.Types {
		p.typeSeen[vehicleType] = false
	}
	return p
}

func (p *probes) sense(f *frame.Frame, positions []geo.Point) *table.Batch {
	ids, types := f.Vehicles.Column(table.VehicleID), f.Vehicles.Column(table.VehicleType)
	millis := f.Time.UnixMilli()
	if p.isDue(f) {
		p.faults.endPeriod()
	}
	b := p.newBatch(int(float64(len(positions)) * min(1, 1.25*p.fleet.Share)))
	for row, at := range positions {
		if len(p.typeSeen) > 0 {
			if _, wanted := p.typeSeen[types.Text(row)]; !wanted {
				continue
			}
			p.typeSeen[types.Text(row)] = true
		}
		id := ids.Text(row)
		source, carried := p.model.Source(id, p.fleet)
		if !carried || !p.isTurnOf(id, millis) {
			continue
		}
		r, alive := p.faults.apply(id, millis, at, p.measure(f, row, at))
		if !alive {
			continue
		}
		b.AddRow(millis)
		b.Column(table.SensorID).AddText(id)
		b.Column(table.ProbeSource).AddInt(int64(source))
		b.Column(table.ProbeLat).AddFloat(r.at.Lat)
		b.Column(table.ProbeLon).AddFloat(r.at.Lon)
		b.Column(table.ProbeSpeed).AddFloat(r.speed)
		b.Column(table.ProbeType).AddText(types.Text(row))
		if p.withHeading {
			b.Column(table.ProbeHeading).AddInt(frame.ScaleHeading(r.heading))
		}
	}
	return p.sliced.Apply(b)
}

// isTurnOf reports whether a probe reports in a frame. Each has a phase of its own within the probes' period.
func (p *probes) isTurnOf(id string, millis int64) bool {
	frames := p.period / p.framePeriod
	return frames == 1 || (millis-p.date)/p.framePeriod%frames == int64(p.phases.Text(id).Index(0, int(frames)))
}

// measure adds the noise to a vehicle's state.
func (p *probes) measure(f *frame.Frame, row int, at geo.Point) reading {
	id := f.Vehicles.Column(table.VehicleID).Text(row)
	exact := schema.Fix{Time: f.Time, ProbeID: id, Lat: at.Lat, Lon: at.Lon, SpeedKMH: speedOf(f.Vehicles, row)}
	fix := p.model.Probe(exact)
	r := reading{at: geo.Point{Lat: fix.Lat, Lon: fix.Lon}, speed: fix.SpeedKMH}
	if p.withHeading {
		turn := float64(p.headingDeg * p.headings.Text(id).Int(f.Time.UnixMilli()).Signed(0))
		r.heading = f.Vehicles.Column(table.VehicleHeading).Float(row) + 360 + turn
	}

	offset := at.Distance(r.at)
	p.totalOffset += offset
	p.errors.Fixes++
	p.errors.MaxPositionM = max(p.errors.MaxPositionM, offset)
	p.errors.MaxSpeedKMH = max(p.errors.MaxSpeedKMH, math.Abs(fix.SpeedKMH-exact.SpeedKMH))
	return r
}

func (p *probes) idle() (types []string) {
	for _, vehicleType := range p.fleet.Types {
		if !p.typeSeen[vehicleType] {
			types = append(types, vehicleType)
		}
	}
	return types
}
