package sensing

import (
	"slices"
	"testing"
	"time"

	"github.com/tracekit/tracekit/internal/base/geo"
	"github.com/tracekit/tracekit/internal/sensing/frame"
	"github.com/tracekit/tracekit/noise"
	"github.com/tracekit/tracekit/schema"
)

var (
	centre = geo.Point{Lat: 60, Lon: 10}
	now    = time.Unix(1000, 0)
)

func senseOne(
	layout schema.Sensors, table schema.Table, vehicles []frame.Vehicle, passages []frame.Passage,
) *schema.Batch {
	layout.PeriodMS = 1000
	m := schema.Manifest{Date: time.Unix(0, 0), Begin: time.Unix(0, 0), Seed: 1, Sensors: layout, Noise: noise.None()}
	return (*schema.Batch)(New(m).Sense(frame.New(now, vehicles, passages))[table])
}

func TestCameraView(t *testing.T) {
	for _, c := range []struct {
		name                 string
		bearing, fov         float64
		edges                []string
		east, north, heading float64
		direction            string // empty for not seen
	}{
		{"ahead", 0, 180, nil, 0, 100, 0, "N"},
		{"oncoming", 0, 180, nil, 0, 100, 170, "S"},
		{"across the 0° mark", 10, 180, nil, 0, 100, 300, "N"},
		{"behind", 0, 180, nil, 0, -100, 0, ""},
		{"behind an all-round camera", 0, 360, nil, 0, -100, 0, "N"},
		{"just in range", 90, 180, nil, 199.9, 0, 90, "E"},
		{"just out of range", 90, 180, nil, 200.1, 0, 90, ""},
		{"inside a narrow view", 270, 60, nil, -100, 57, 100, "E"},
		{"outside a narrow view", 270, 60, nil, -100, 58, 100, ""},
		{"bearing near north", 350, 180, nil, 0, 100, 350, "N"},
		{"on its edge", 0, 180, []string{"x", "road"}, 0, 100, 0, "N"},
		{"on another edge", 0, 180, []string{"x"}, 0, 100, 0, ""},
	} {
		camera := schema.Camera{
			ID: "c", At: schema.Position(centre), Bearing: c.bearing, FOV: c.fov, RangeM: 200, Edges: c.edges,
		}
		vehicle := frame.Vehicle{
			ID: "v", Edge: "road", Lane: 2, At: centre.Move(c.east, c.north), Heading: c.heading, Speed: 10,
		}
		direction := ""
		layout := schema.Sensors{Cameras: []schema.Camera{camera}}
		for s := range senseOne(layout, schema.Cameras, []frame.Vehicle{vehicle}, nil).Sightings() {
			direction = s.Direction
			off := s.DistanceM - geo.Length(c.east, c.north)
			if off*off > 0.02*0.02 || s.SpeedKMH != 36 || s.LaneIndex != 2 || s.EdgeID != "road" {
				t.Errorf("%s: got %+v", c.name, s)
			}
		}
		if direction != c.direction {
			t.Errorf("%s: direction %q, want %q", c.name, direction, c.direction)
		}
	}
}

func TestLoopsCountInLaneOrderAndReportWhenQuiet(t *testing.T) {
	layout := schema.Sensors{Loops: []schema.LoopSet{
		{ID: "z", Detectors: []string{"b", "a"}},
		{ID: "quiet", Detectors: []string{"c"}},
	}}
	passages := []frame.Passage{
		{Detector: "a", Vehicle: "1"},
		{Detector: "b", Vehicle: "2"},
		{Detector: "a", Vehicle: "3"},
		{Detector: "unused", Vehicle: "4"},
	}
	rows := slices.Collect(senseOne(layout, schema.Loops, nil, passages).LoopCounts())
	if len(rows) != 2 || rows[0].LoopID != "quiet" ||
		!slices.Equal(rows[0].Counts, []int32{0}) || !slices.Equal(rows[1].Counts, []int32{1, 2}) {
		t.Errorf("got %+v", rows)
	}
}

func TestProbesOfSomeTypes(t *testing.T) {
	layout := schema.Sensors{Probes: schema.Fleet{Share: 1, Sources: 1, Types: []string{"bus"}}}
	vehicles := []frame.Vehicle{
		{ID: "b2", Type: "bus", At: centre},
		{ID: "c", Type: "car", At: centre},
		{ID: "b10", Type: "bus", At: centre},
	}
	fixes := slices.Collect(senseOne(layout, schema.Probes, vehicles, nil).Fixes())
	if len(fixes) != 2 || fixes[0].ProbeID != "b10" || fixes[1].ProbeID != "b2" || fixes[0].Lat != 60 {
		t.Errorf("got %+v", fixes)
	}
}
