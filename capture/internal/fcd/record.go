package fcd

import (
	"errors"
	"fmt"
	"math"
	"strconv"
	"strings"
	"time"

	"github.com/tracekit/tracekit/capture/internal/sumo"
	"github.com/tracekit/tracekit/internal/base/simtime"
)

// maxTextBytes bounds an id, a type or a lane.
const maxTextBytes = 1000

var errNoSimulationTime = errors.New("neither seconds nor H:M:S")

// The attributes that we read.
const (
	fieldTime = iota
	fieldID
	fieldX
	fieldY
	fieldSpeed
	fieldAngle
	fieldType
	fieldLane
	fieldEdge
	fieldCount
)

var fieldNames = [fieldCount]string{"time", "id", "x", "y", "speed", "angle", "type", "lane", "edge"}

// fields is one entry of a file, in whatever format, as text.
type fields [fieldCount]string

// record is a vehicle at a time or, with no id, just a time.
type record struct {
	place                 int // the line, or in Parquet the row
	time                  time.Duration
	id, vehicleType, lane string
	x, y, speed, angle    float64
	hasAngle              bool
	// onFoot is set where the lane is left empty. In CSV and Parquet
	// nothing else tells a person from a vehicle.
	onFoot bool
	// sameTime marks a person in XML, whose time has had a record of its own.
	sameTime bool
}

// converter turns fields into records.
type converter struct {
	decimalComma bool
	laneColumn   bool // the file is CSV or Parquet, and has a column for the lane
	// The last time is remembered, since most records repeat it.
	timeText string
	time     time.Duration
}

func (c *converter) convert(f *fields, place int) (record, error) {
	if f[fieldTime] != c.timeText || c.timeText == "" {
		t, err := simtime.Parse(c.withPoint(f[fieldTime]))
		// Elsewhere 09:00 is nine o'clock. SUMO never writes it, and a spreadsheet may mean nine minutes.
		if err != nil || strings.Count(f[fieldTime], ":") == 1 {
			return record{}, fmt.Errorf("the time %.40q is %w", f[fieldTime], errNoSimulationTime)
		}
		c.timeText, c.time = f[fieldTime], t
	}
	offLane := f[fieldID] != "" && f[fieldLane] == "" && (c.laneColumn || f[fieldEdge] != "")
	r := record{
		place: place, time: c.time, id: f[fieldID], vehicleType: f[fieldType], lane: f[fieldLane],
		hasAngle: f[fieldAngle] != "", onFoot: offLane || f[fieldType] == "DEFAULT_PEDTYPE",
	}
	if r.id == "" {
		if f[fieldX] != "" {
			return r, errors.New("a vehicle has no id")
		}
		return r, nil
	}
	if max(len(r.id), len(r.vehicleType), len(r.lane)) > maxTextBytes {
		return r, fmt.Errorf("an id, type or lane is longer than the limit of %d bytes", maxTextBytes)
	}
	if _, index := sumo.SplitLane(r.lane); r.lane != "" && index < 0 {
		return r, fmt.Errorf("the lane %.40q is not of the form EDGE_INDEX", r.lane)
	}
	for i, number := range [...]struct {
		target *float64
		limit  float64
	}{{&r.x, 1e8}, {&r.y, 1e8}, {&r.speed, 1e4}, {&r.angle, 720}} {
		field := fieldX + i
		if f[field] == "" && field == fieldAngle {
			break
		}
		if f[field] == "" {
			return r, fmt.Errorf("vehicle %q has no %s, and tracekit needs x, y and speed", r.id, fieldNames[field])
		}
		value, err := strconv.ParseFloat(c.withPoint(f[field]), 64)
		if err != nil || !(math.Abs(value) < number.limit) {
			return r, fmt.Errorf("the %s of vehicle %q is %.40q, which is no plausible number",
				fieldNames[field], r.id, f[field])
		}
		*number.target = value
	}
	return r, nil
}

func (c *converter) withPoint(number string) string {
	if c.decimalComma {
		return strings.Replace(number, ",", ".", 1)
	}
	return number
}

// columnsOf finds the fields among a table's column names, which SUMO writes
// as "id" or "vehicle_id". A field that is missing gets -1.
func columnsOf(names []string) (columns [fieldCount]int, err error) {
	// Of two columns for one field, the one whose prefix ranks higher wins. Persons' columns count at all because
	// SUMO's own tables put persons and vehicles in the same columns, and name them for whichever comes first.
	ranks := map[string]int{"vehicle": 3, "timestep": 3, "": 2, "person": 1, "container": 1}
	var best [fieldCount]int
	for field := range columns {
		columns[field] = -1
	}
	for i, name := range names {
		parts := strings.FieldsFunc(strings.ToLower(name), func(r rune) bool {
			return r == '_' || r == ' ' || r == '\u00a0'
		})
		parts = append([]string{"", ""}, parts...)
		rank := ranks[parts[len(parts)-2]]
		for field, wanted := range fieldNames {
			switch {
			case parts[len(parts)-1] != wanted || rank == 0 || rank < best[field]:
			case rank == best[field] && rank > 1:
				return columns, fmt.Errorf("two columns are named %s", name)
			default:
				columns[field], best[field] = i, rank
			}
		}
	}
	for field := range columns {
		if best[field] == 1 && best[fieldID] > 1 { // SUMO's xml2csv gives persons columns of their own.
			columns[field] = -1
		}
		if columns[field] < 0 && field <= fieldSpeed {
			return columns, fmt.Errorf("there is no column for %s", fieldNames[field])
		}
	}
	return columns, nil
}
