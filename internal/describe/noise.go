package describe

import (
	"fmt"
	"strings"

	"github.com/tracekit/tracekit/internal/base/words"
	"github.com/tracekit/tracekit/schema"
)

// errorsOf says which errors tracekit has put into a table.
func errorsOf(m *schema.Manifest, t schema.Table) string {
	parts := []string{noise(m.Noise, t)}
	own := count(m.Sensors.SetsOf(t), func(s schema.LoopSet) bool { return s.Noise != schema.SensorNoise{} }) +
		count(m.Sensors.CamerasOf(t), func(c schema.Camera) bool { return c.Noise != schema.SensorNoise{} })
	if own > 0 {
		parts = append(parts, "own figures for "+words.Count(own, "sensor"))
	}
	listed := count(m.Sensors.Faults, func(f schema.Fault) bool { return f.Table == t && f.PerHour == 0 })
	if listed > 0 {
		parts = append(parts, words.Count(listed, "fault"))
	}
	if count(m.Sensors.Faults, func(f schema.Fault) bool { return f.Table == t }) > listed {
		parts = append(parts, "random faults")
	}
	return strings.Join(parts, "; ")
}

func noise(n schema.Noise, t schema.Table) string {
	if n.IsNone() {
		return "none"
	}
	switch t {
	case schema.Loops:
		return loopNoise(n.Loops)
	case schema.Cameras:
		return cameraNoise(n.Cameras)
	case schema.Tolls:
		return cameraNoise(n.Tolls)
	case schema.Radars:
		return cameraNoise(n.Radars)
	case schema.Plates:
		return words.Percent(n.Plates.Miss) + " missed, " + words.Percent(n.Plates.Misread) + " misread"
	case schema.Probes:
		return probeNoise(n.Probes)
	default:
		return "none"
	}
}

func loopNoise(n schema.LoopNoise) string {
	text := words.Percent(n.Miss) + " missed"
	add := func(format string, share float64) {
		if share > 0 {
			text += fmt.Sprintf(format, words.Percent(share))
		}
	}
	add(", %s spurious", n.Spurious)
	add(", occupancy ±%s", n.Occupancy)
	add(", speed ±%s", n.Speed)
	add(", %s misclassed", n.Class)
	return text
}

func cameraNoise(n schema.CameraNoise) string {
	return fmt.Sprintf("%s missed, speed ±%s, distance ±%s",
		words.Percent(n.Miss), words.Percent(n.Speed), words.Percent(n.Distance))
}

func probeNoise(n schema.ProbeNoise) string {
	text := fmt.Sprintf("within %g m", n.PositionM)
	if n.DriftMS > 0 {
		text += ", drifting over " + millis(n.DriftMS)
	}
	text += fmt.Sprintf(", speed ±%g km/h", n.SpeedKMH)
	if n.HeadingDeg > 0 {
		text += fmt.Sprintf(", heading ±%g°", n.HeadingDeg)
	}
	return text
}
