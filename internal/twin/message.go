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
	valid  bool
}

// decodeAll decodes on all cores, since decoding is half of the twin's work.
func decodeAll(into []message, messages []replay.Message) []message {
	const share = 256
	into = slices.Grow(into[:0], len(messages))[:len(messages)]
	var decoders sync.WaitGroup
	for from := 0; from < len(messages); from += share {
		decoders.Go(func() {
			for i := from; i < min(from+share, len(messages)); i++ {
				into[i].valid = into[i].decode(schema.Table(messages[i].Topic), messages[i].Value)
			}
		})
	}
	decoders.Wait()
	return into
}

// decode reads a value, and reports whether it is a valid message of a table.
// The standard library's decoder is too slow here: it would take most of the twin's time.
func (m *message) decode(table schema.Table, value []byte) bool {
	lastTime, lastMillis := m.Time, m.millis
	*m = message{Speed: -1}
	if err := m.unmarshal(table, value); err != nil {
		m.Time = ""
		return false
	}
	// Most messages have the time of the one that was here before, which spares parsing it.
	m.millis = lastMillis
	if m.Time != lastTime || m.Time == "" {
		t, _ := time.Parse(time.RFC3339, m.Time)
		m.millis = t.UnixMilli()
	}
	m.id = [...]string{
		schema.Loops: m.LoopID, schema.Cameras: m.CameraID, schema.Tolls: m.TollID, schema.Probes: m.ProbeID,
	}[table]
	valid := m.millis > 0 && m.id != "" && len(m.id) <= maxIDBytes
	hasSpeed := m.Speed >= 0 && m.Speed < 1e4
	switch table {
	case schema.Loops:
		return valid && m.Counts != nil
	case schema.Probes:
		return valid && hasSpeed && m.Lat != nil && m.Lon != nil && math.Abs(*m.Lat) <= 90 && math.Abs(*m.Lon) <= 180
	default:
		return valid && hasSpeed && len(m.Direction) == 1
	}
}

func (m *message) unmarshal(table schema.Table, value []byte) error {
	if table != schema.Loops {
		return json.Unmarshal(value, m)
	}
	// A loop set's speed_kmh is a list, and so would not fit the field that the other kinds share.
	var loop struct {
		Time   string `json:"time"`
		LoopID string `json:"loop_id"`
		Counts []int  `json:"counts"`
	}
	err := json.Unmarshal(value, &loop)
	m.Time, m.LoopID, m.Counts = loop.Time, loop.LoopID, loop.Counts
	return err
}
