package twin

import (
	"math"
	"slices"
	"sync"
	"time"

	"github.com/segmentio/encoding/json"

	"github.com/tracekit/tracekit/replay"
	"github.com/tracekit/tracekit/schema"
)

const maxIDBytes = 1024

// message is any of the four kinds in the json format.
type message struct {
	Time        string   `json:"time"`
	ProbeID     string   `json:"probe_id"`
	Source      int      `json:"source"`
	Lat         *float64 `json:"lat"`
	Lon         *float64 `json:"lon"`
	Speed       float64  `json:"speed_kmh"`
	VehicleType string   `json:"vehicle_type"`
	LoopID      string   `json:"loop_id"`
	CameraID    string   `json:"camera_id"`
	TollID      string   `json:"toll_id"`
	Direction   string   `json:"direction"`
	Counts      []int    `json:"counts"`

	id     string
	millis int64
	sound  bool
}

// decodeAll shares the work among the cores, since it is half of the twin's.
func decodeAll(into []message, messages []replay.Message) []message {
	const share = 256
	into = slices.Grow(into[:0], len(messages))[:len(messages)]
	var decoders sync.WaitGroup
	for from := 0; from < len(messages); from += share {
		decoders.Go(func() {
			for i := from; i < min(from+share, len(messages)); i++ {
				into[i].sound = into[i].decode(schema.Table(messages[i].Topic), messages[i].Value)
			}
		})
	}
	decoders.Wait()
	return into
}

// decode reports whether a value is a sound message of a table. The standard library's decoder would take most of the twin's time.
func (m *message) decode(table schema.Table, value []byte) bool {
	lastTime, lastMillis := m.Time, m.millis
	*m = message{Speed: -1}
	if json.Unmarshal(value, m) != nil {
		m.Time = ""
		return false
	}
	if m.millis = lastMillis; m.Time != lastTime || m.Time == "" {
		t, _ := time.Parse(time.RFC3339, m.Time)
		m.millis = t.UnixMilli()
	}
	m.id = [...]string{schema.Loops: m.LoopID, schema.Cameras: m.CameraID, schema.Tolls: m.TollID, schema.Probes: m.ProbeID}[table]
	sound := m.millis > 0 && m.id != "" && len(m.id) <= maxIDBytes
	switch hasSpeed := m.Speed >= 0 && m.Speed < 1e4; table {
	case schema.Loops:
		return sound && m.Counts != nil
	case schema.Probes:
		return sound && hasSpeed && m.Lat != nil && m.Lon != nil && math.Abs(*m.Lat) <= 90 && math.Abs(*m.Lon) <= 180
	default:
		return sound && hasSpeed && len(m.Direction) == 1
	}
}
