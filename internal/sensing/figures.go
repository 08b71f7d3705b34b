package sensing

import (
	"slices"

	"github.com/tracekit/tracekit/noise"
	"github.com/tracekit/tracekit/schema"
)

// DefaultNoise returns the figures of the M50 study, and beside them those of every other sensor and measure.
func DefaultNoise() schema.Noise {
	n := noise.Default()
	n.Loops.Occupancy, n.Loops.Speed, n.Loops.Class = 0.05, 0.05, 0.02
	n.Probes.HeadingDeg = 3
	n.Plates = schema.PlateNoise{Miss: 0.05, Misread: 0.02}
	n.Radars = schema.CameraNoise{Miss: 0.02, Speed: 0.01, Distance: 0.01}
	return n
}

// ReplaceUnused returns some figures, but with others for the sensors and measures that a layout does not have.
func ReplaceUnused(figures, others schema.Noise, layout schema.Sensors) schema.Noise {
	if !layout.Measures.Occupancy {
		figures.Loops.Occupancy = others.Loops.Occupancy
	}
	if !layout.Measures.Speed {
		figures.Loops.Speed = others.Loops.Speed
	}
	if !layout.Measures.Class {
		figures.Loops.Class = others.Loops.Class
	}
	if !layout.Measures.Heading {
		figures.Probes.HeadingDeg = others.Probes.HeadingDeg
	}
	if len(layout.Plates) == 0 {
		figures.Plates = others.Plates
	}
	if len(layout.Radars) == 0 {
		figures.Radars = others.Radars
	}
	return figures
}

// WithoutNoise returns a manifest whose sensors have no noise, not even of their own. They keep their faults.
func WithoutNoise(m schema.Manifest) schema.Manifest {
	m.Noise = noise.None()
	s := &m.Sensors
	for _, sets := range []*[]schema.LoopSet{&s.Loops, &s.Plates} {
		*sets = slices.Clone(*sets)
		for i := range *sets {
			(*sets)[i].Noise = schema.SensorNoise{}
		}
	}
	for _, cameras := range []*[]schema.Camera{&s.Cameras, &s.Tolls, &s.Radars} {
		*cameras = slices.Clone(*cameras)
		for i := range *cameras {
			(*cameras)[i].Noise = schema.SensorNoise{}
		}
	}
	return m
}

// withOwn returns the figures for one sensor of a table, with its own in place of its kind's.
func withOwn(n schema.Noise, t schema.Table, own schema.SensorNoise) schema.Noise {
	camera := func(c *schema.CameraNoise) {
		replace(&c.Miss, own.Miss)
		replace(&c.Speed, own.Speed)
		replace(&c.Distance, own.Distance)
	}
	switch t {
	case schema.Loops:
		replace(&n.Loops.Miss, own.Miss)
		replace(&n.Loops.Spurious, own.Spurious)
		replace(&n.Loops.Occupancy, own.Occupancy)
		replace(&n.Loops.Speed, own.Speed)
		replace(&n.Loops.Class, own.Class)
	case schema.Cameras:
		camera(&n.Cameras)
	case schema.Tolls:
		camera(&n.Tolls)
	case schema.Radars:
		camera(&n.Radars)
	case schema.Plates:
		replace(&n.Plates.Miss, own.Miss)
		replace(&n.Plates.Misread, own.Misread)
	default:
	}
	return n
}

func replace(figure, with *float64) {
	if with != nil {
		*figure = *with
	}
}
