package sensorfile

import (
	"go.yaml.in/yaml/v3"

	"github.com/tracekit/tracekit/noise"
	"github.com/tracekit/tracekit/schema"
)

func isNone(n *yaml.Node) bool { return n.Kind == yaml.ScalarNode && n.Value == "none" }

func (p *parser) noise(n *yaml.Node, figures *schema.Noise) {
	if isNone(n) {
		*figures = noise.None()
		return
	}
	shares := func(t schema.Table, targets map[string]*float64) func(*yaml.Node) {
		valid := fields{}
		for name, target := range targets {
			valid[name] = p.share(target, name)
		}
		return func(n *yaml.Node) {
			if !isNone(n) {
				p.mapping(n, "the "+t.String()+"' noise", valid)
				return
			}
			for _, target := range targets {
				*target = 0
			}
		}
	}
	camera := func(t schema.Table, c *schema.CameraNoise) func(*yaml.Node) {
		return shares(t, map[string]*float64{"miss": &c.Miss, "speed": &c.Speed, "distance": &c.Distance})
	}
	loops, plates := &figures.Loops, &figures.Plates
	p.mapping(n, "noise", fields{
		"loops": shares(schema.Loops, map[string]*float64{
			"miss": &loops.Miss, "spurious": &loops.Spurious,
			"occupancy": &loops.Occupancy, "speed": &loops.Speed, "class": &loops.Class,
		}),
		"plates":  shares(schema.Plates, map[string]*float64{"miss": &plates.Miss, "misread": &plates.Misread}),
		"cameras": camera(schema.Cameras, &figures.Cameras),
		"tolls":   camera(schema.Tolls, &figures.Tolls),
		"radars":  camera(schema.Radars, &figures.Radars),
		"probes":  func(n *yaml.Node) { p.probeNoise(n, &figures.Probes) },
	})
}

func (p *parser) probeNoise(n *yaml.Node, figures *schema.ProbeNoise) {
	if isNone(n) {
		*figures = schema.ProbeNoise{}
		return
	}
	p.mapping(n, "the probes' noise", fields{
		"position_m":  p.into(&figures.PositionM, "position_m", "m", 0, 2000),
		"speed_kmh":   p.into(&figures.SpeedKMH, "speed_kmh", "km/h", 0, 100),
		"heading_deg": p.into(&figures.HeadingDeg, "heading_deg", "°", 0, 180),
		"drift":       p.millis(&figures.DriftMS, "drift", 0, maxPeriod),
	})
}

// ownNoise reads the figures of one sensor of a table.
func (p *parser) ownNoise(n *yaml.Node, t schema.Table) (own schema.SensorNoise) {
	targets := map[string]**float64{"miss": &own.Miss}
	switch t {
	case schema.Loops:
		targets["spurious"], targets["occupancy"] = &own.Spurious, &own.Occupancy
		targets["speed"], targets["class"] = &own.Speed, &own.Class
	case schema.Plates:
		targets["misread"] = &own.Misread
	default:
		targets["speed"], targets["distance"] = &own.Speed, &own.Distance
	}
	if isNone(n) {
		for _, target := range targets {
			*target = new(0.0)
		}
		return own
	}
	valid := fields{}
	for name, target := range targets {
		valid[name] = func(n *yaml.Node) { *target = new(p.number(n, name, "%", 0, 1)) }
	}
	p.mapping(n, "a "+nouns[t]+"'s noise", valid)
	return own
}
