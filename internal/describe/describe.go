// Package describe says in a few words what a dataset holds, for info, the dataset card and the report.
package describe

import (
	"fmt"
	"strings"
	"time"

	"github.com/tracekit/tracekit/internal/base/simtime"
	"github.com/tracekit/tracekit/internal/base/words"
	"github.com/tracekit/tracekit/schema"
)

// Sensors says what feeds a table: "8 cameras".
func Sensors(m *schema.Manifest, table schema.Table) string {
	switch table {
	case schema.Loops:
		return words.Count(len(m.Sensors.Loops), "loop set")
	case schema.Cameras:
		return words.Count(len(m.Sensors.Cameras), "camera")
	case schema.Tolls:
		return words.Count(len(m.Sensors.Tolls), "toll camera")
	case schema.Probes:
		if ids := m.Sensors.Probes.IDs; len(ids) > 0 {
			return words.Count(len(ids), "probe")
		}
		return words.Percent(m.Sensors.Probes.Share) + " of vehicles, " + words.Count(m.Sensors.Probes.Sources, "source")
	case schema.Vehicles:
		return "every vehicle"
	default:
		return words.Count(len(m.Detectors), "detector")
	}
}

// Noise says how a sensor table errs.
func Noise(n schema.Noise, table schema.Table) string {
	camera := n.Cameras
	switch {
	case n.IsNone() || table.IsTruth():
		return "none"
	case table == schema.Loops && n.Loops.Spurious > 0:
		return words.Percent(n.Loops.Miss) + " missed, " + words.Percent(n.Loops.Spurious) + " spurious"
	case table == schema.Loops:
		return words.Percent(n.Loops.Miss) + " missed"
	case table == schema.Probes:
		return fmt.Sprintf("within %g m, speed ±%g km/h", n.Probes.PositionM, n.Probes.SpeedKMH)
	case table == schema.Tolls:
		camera = n.Tolls
	}
	return words.Percent(camera.Miss) + " missed, speed ±" + words.Percent(camera.Speed) + ", distance ±" + words.Percent(camera.Distance)
}

// Span writes a dataset's simulation times. One from trajectories may begin just before zero.
func Span(m *schema.Manifest) string {
	return simtime.Format(max(0, m.Begin.Sub(m.Date))) + " to " + simtime.Format(m.End.Sub(m.Date))
}

// Source says in a line where the traffic came from.
func Source(p schema.Provenance) string {
	var parts []string
	if len(p.Files) > 0 {
		parts = append(parts, p.Files[0].Name)
	}
	if p.Source == "fcd" {
		parts = append(parts, "recorded trajectories")
	} else {
		parts = append(parts, fmt.Sprintf("SUMO %s with seed %s", p.SUMOVersion, p.SUMOSeed))
	}
	return strings.Join(append(parts, fmt.Sprintf("steps of %s", time.Duration(p.StepMS)*time.Millisecond)), ", ")
}
