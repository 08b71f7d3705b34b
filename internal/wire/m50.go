package wire

import (
	"time"

	"github.com/tracekit/tracekit/internal/column"
	"github.com/tracekit/tracekit/schema"
)

type m50Encoder struct {
	table schema.Table
	time  stamp
}

// newM50 returns the encoder of the M50 study's messages, in which every
// value is a string, spelled and spaced as Python does it.
func newM50(table schema.Table) Encoder {
	return &m50Encoder{table, stamp{format: func(dst []byte, millis int64) []byte {
		t := time.UnixMilli(millis).UTC()
		dst = appendInt(t.AppendFormat(dst, "2006-01-02 "), int64(t.Hour()))
		if millis%1000 != 0 {
			return t.AppendFormat(dst, ":04:05.000000")
		}
		return t.AppendFormat(dst, ":04:05")
	}}}
}

func (e *m50Encoder) Append(dst []byte, rows Rows, row int, millis int64) []byte {
	word := func(lead string, col int) { dst = rows.appendWord(append(dst, lead...), col, row) }
	number := func(lead string, col int) {
		dst = appendFixed(append(dst, lead...), rows.Column(col).Ints[row], rows.Layout().Columns[col].Decimals)
		for dst[len(dst)-1] == '0' && dst[len(dst)-2] != '.' {
			dst = dst[:len(dst)-1]
		}
	}
	switch e.table {
	case schema.Loops:
		word(`{"loop_id": "`, column.Sensor)
		for lane, count := range rows.Column(column.LoopCounts).List(row) {
			dst = appendInt(append(dst, `", "lane `...), int64(lane+1))
			dst = appendInt(append(dst, `": "`...), count)
		}
	case schema.Probes:
		word(`{"probe_id": "`, column.Sensor)
		number(`", "location": "(`, column.ProbeLat)
		number(`, `, column.ProbeLon)
		number(`)", "speed": "`, column.ProbeSpeed)
		word(`", "vehicle type": "`, column.ProbeType)
	default:
		if e.table == schema.Cameras {
			word(`{"camera_id": "`, column.Sensor)
			word(`", "lane_id": "`, column.SightingEdge)
		} else {
			word(`{"lane_id": "`, column.SightingEdge)
		}
		dst = appendInt(append(dst, `", "lane_index": "`...), rows.Column(column.SightingLane).Ints[row])
		word(`", "direction": "`, column.SightingDirection)
		number(`", "distance": "`, column.SightingDistance)
		number(`", "speed": "`, column.SightingSpeed)
		if e.table == schema.Tolls {
			word(`", "class": "`, column.SightingClass)
		}
	}
	return append(e.time.append(append(dst, `", "timestamp": "`...), millis), `"}`...)
}
