package sensing

import (
	"slices"

	"github.com/tracekit/tracekit/internal/base/geo"
	"github.com/tracekit/tracekit/internal/filter"
	"github.com/tracekit/tracekit/schema"
)

// gpsFaults changes the readings of the probes whose true positions lie in the box of a fault.
type gpsFaults struct {
	faults *faults
	// These have each probe's last reading, from this period and the one before. They are nil if none can get stuck.
	recent, older map[string]reading
}

func newGPSFaults(m *schema.Manifest, fs *faults) *gpsFaults {
	g := &gpsFaults{faults: fs}
	sticks := func(f schema.Fault) bool { return f.Table == schema.Probes && f.Kind == schema.Stuck }
	if slices.ContainsFunc(m.Sensors.Faults, sticks) {
		g.recent, g.older = map[string]reading{}, map[string]reading{}
	}
	return g
}

// endPeriod forgets the probes that have not reported in a whole period, and so have left the road.
func (g *gpsFaults) endPeriod() {
	g.recent, g.older = g.older, g.recent
	clear(g.recent)
}

// apply returns a probe's reading as the faults leave it, or false if it is lost.
func (g *gpsFaults) apply(id string, millis int64, truly geo.Point, r reading) (_ reading, alive bool) {
	var dead, stuck bool
	for _, o := range g.faults.outages.bySensor[sensorKey{table: schema.Probes}] {
		if !filter.InBox(o.fault.Box, truly.Lat, truly.Lon) {
			continue
		}
		key := g.faults.key.Text(schema.Probes.String())
		var east, north float64
		switch o.fault.Kind {
		case schema.Dead:
			dead = true
			continue
		case schema.Stuck:
			stuck = true
			continue
		case schema.Biased:
			east, north = geo.SinCos(360 * key.Int(o.begin).Uniform(0))
		case schema.Noisy:
			east, north = key.Text(id).Int(millis).InDisc()
		}
		r.at = r.at.Move(o.fault.Size*east, o.fault.Size*north)
	}
	if stuck {
		g.faults.stuck[sensorKey{schema.Probes, id}] = true
		r = g.lastOr(id, r)
	}
	if g.recent != nil {
		g.recent[id] = r
	}
	return r, !dead
}

// lastOr returns a probe's last reading, or r if this is its first.
func (g *gpsFaults) lastOr(id string, r reading) reading {
	if last, known := g.older[id]; known {
		return last
	}
	return r
}
