package wire

import (
	"slices"
	"time"

	"github.com/tracekit/tracekit/internal/table"
	"github.com/tracekit/tracekit/schema"
)

// m50Encoder writes the M50 study's messages, in which every value is a string,
// spelled and spaced as Python does it. They exist only for the built-in tables.
type m50Encoder struct {
	table schema.Table
	time  timeCache
}

func inM50Study(d *schema.Descriptor) bool { return slices.Contains(schema.SensorTables(), d.Table) }

func newM50(s Settings) Encoder { return &m50Encoder{s.Table.Table, timeCache{format: appendM50Time}} }

// appendM50Time writes the hour with no prefixing zero, and a fraction of a second only where there is one.
func appendM50Time(dst []byte, millis int64) []byte {
	t := time.UnixMilli(millis).UTC()
	dst = t.AppendFormat(dst, "2006-01-02 ")
	dst = appendInt(dst, int64(t.Hour()))
	if millis%1000 != 0 {
		return t.AppendFormat(dst, ":04:05.000000")
	}
	return t.AppendFormat(dst, ":04:05")
}

func (e *m50Encoder) Append(dst []byte, rows Rows, row int, millis int64) []byte {
	word := func(prefix string, col int) { dst = rows.appendWord(append(dst, prefix...), col, row) }
	number := func(prefix string, col int) {
		dst = appendDecimal(append(dst, prefix...), rows.Column(col).Ints[row], rows.Column(col).Decimals)
		for dst[len(dst)-1] == '0' && dst[len(dst)-2] != '.' {
			dst = dst[:len(dst)-1]
		}
	}
	switch e.table {
	case schema.Loops:
		word(`{"loop_id": "`, table.SensorID)
		for lane, count := range rows.Column(table.LoopCounts).List(row) {
			dst = appendInt(append(dst, `", "lane `...), int64(lane+1))
			dst = appendInt(append(dst, `": "`...), count)
		}
	case schema.Probes:
		word(`{"probe_id": "`, table.SensorID)
		number(`", "location": "(`, table.ProbeLat)
		number(`, `, table.ProbeLon)
		number(`)", "speed": "`, table.ProbeSpeed)
		word(`", "vehicle type": "`, table.ProbeType)
	default:
		if e.table == schema.Cameras {
			word(`{"camera_id": "`, table.SensorID)
			word(`", "lane_id": "`, table.SightingEdge)
		} else {
			word(`{"lane_id": "`, table.SightingEdge)
		}
		dst = appendInt(append(dst, `", "lane_index": "`...), rows.Column(table.SightingLane).Ints[row])
		word(`", "direction": "`, table.SightingDirection)
		number(`", "distance": "`, table.SightingDistance)
		number(`", "speed": "`, table.SightingSpeed)
		if e.table == schema.Tolls {
			word(`", "class": "`, table.SightingClass)
		}
	}
	return append(e.time.append(append(dst, `", "timestamp": "`...), millis), `"}`...)
}
