package twin

import (
	"github.com/tracekit/tracekit/internal/twin/geofence"
	"github.com/tracekit/tracekit/schema"
)

// layout is what the map shows that does not change while a twin runs.
type layout struct {
	// Run is that of the feed, so that an open page can tell when it needs a new layout.
	Run     string          `json:"run"`
	Areas   []geofence.Area `json:"areas"`
	Sensors []placedSensor  `json:"sensors"`
	Bounds  *schema.Bounds  `json:"bounds,omitempty"`
	Roads   Roads           `json:"roads"`
}

type placedSensor struct {
	Kind string `json:"kind"`
	ID   string `json:"id"`
	schema.Position
}

func newLayout(run string, c Config) layout {
	l := layout{
		Run:     run,
		Areas:   append([]geofence.Area{}, c.Areas.All...),
		Sensors: []placedSensor{},
		Roads:   append(Roads{}, c.Roads...),
	}
	if c.Manifest == nil {
		return l
	}
	l.Bounds = c.Manifest.Bounds
	for table, kind := range sensorKinds {
		if d := c.Manifest.Descriptor(schema.Table(table)); d != nil {
			for _, sensor := range d.Sensors {
				l.Sensors = append(l.Sensors, placedSensor{kind, sensor.ID, sensor.At})
			}
		}
	}
	return l
}
