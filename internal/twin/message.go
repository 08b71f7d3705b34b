package twin

import (
	"iter"
	"math"
	"sync"
	"time"

	"github.com/segmentio/encoding/json"

	"github.com/tracekit/tracekit/replay"
	"github.com/tracekit/tracekit/schema"
)

const maxIDBytes = 1024

// message is any of the four kinds in the json format.
type message struct {
	Time        string  `json:"time"`
	ProbeID     string  `json:"probe_id"`
	Source      int     `json:"source"`
	Lat         float64 `json:"lat"`
	Lon         float64 `json:"lon"`
	Speed       float64 `json:"speed_kmh"`
	VehicleType string  `json:"vehicle_type"`
	LoopID      string  `json:"loop_id"`
	CameraID    string  `json:"camera_id"`
	TollID      string  `json:"toll_id"`
	Direction   string  `json:"direction"`
	Counts      []int   `json:"counts"`

	id     string
	millis int64
	valid  bool
}

// decodeAhead yields the messages in order, each with its index, while other cores decode those that follow.
// They are decoded into a slice of the same length.
func decodeAhead(into []message, messages []replay.Message) iter.Seq2[int, *message] {
	const share = 256
	return func(yield func(int, *message) bool) {
		decoders := make([]sync.WaitGroup, (len(messages)+share-1)/share)
		for d := range decoders {
			defer decoders[d].Wait() // The caller may stop early, and then reuse the messages.
			decoders[d].Go(func() {
				for i := d * share; i < min((d+1)*share, len(messages)); i++ {
					into[i].valid = into[i].decode(schema.Table(messages[i].Topic), messages[i].Value)
				}
			})
		}
		for i := range messages {
			if i%share == 0 {
				decoders[i/share].Wait()
			}
			if !yield(i, &into[i]) {
				return
			}
		}
	}
}

// decode reads a value, and reports whether it is a valid message of a table.
// The standard library's decoder is too slow here: it would take most of the twin's time.
func (m *message) decode(table schema.Table, value []byte) bool {
	lastTime, lastMillis := m.Time, m.millis
	*m = message{Speed: -1, Lat: math.NaN(), Lon: math.NaN()} // These fail the checks, unless the value sets them.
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
		return valid && hasSpeed && math.Abs(m.Lat) <= 90 && math.Abs(m.Lon) <= 180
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
