package replay_test

import (
	"cmp"
	"crypto/sha256"
	"encoding/binary"
	"fmt"
	"hash/crc32"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/tracekit/tracekit/internal/base/draw"
	"github.com/tracekit/tracekit/internal/table"
	"github.com/tracekit/tracekit/internal/wire"
	"github.com/tracekit/tracekit/replay"
	"github.com/tracekit/tracekit/schema"
)

// This file is a model of what a replay sends, after docs/replay.md and docs/messages.md. It holds every message
// in memory and sorts them once. It shares only the encoder, the hashes and the random draws with the product.

// reading is one row of a sensor table.
type reading struct {
	table schema.Table
	time  time.Time
	id    string
	// vehicle is what a camera or a toll saw, and direction is the way that it went.
	vehicle, direction string
	// at is where the sensor stands, or where the probe was.
	at     schema.Position
	source int
	// encode returns the row as JSON, showing some time.
	encode func(time.Time) string
}

// model is a whole dataset in memory.
type model struct {
	manifest *schema.Manifest
	readings []reading // by table, and then in the table's order
}

func newModel(tb testing.TB, source replay.Source) *model {
	tb.Helper()
	m := &model{manifest: source.Manifest()}
	for _, table := range schema.SensorTables() {
		for batch, err := range source.Batches(tb.Context(), table, m.manifest.Begin, m.manifest.End) {
			if err != nil {
				tb.Fatal(err)
			}
			m.add(batch)
		}
	}
	return m
}

func (m *model) add(batch *schema.Batch) {
	var readings []reading
	for count := range batch.LoopCounts() {
		// All of the fixture's loops lie at one spot.
		readings = append(readings, reading{time: count.Time, id: count.LoopID, at: m.manifest.Detectors[0].At})
	}
	cameras := slices.Concat(m.manifest.Sensors.Cameras, m.manifest.Sensors.Tolls)
	for seen := range batch.Sightings() {
		camera := cameras[slices.IndexFunc(cameras, func(c schema.Camera) bool { return c.ID == seen.SensorID })]
		readings = append(readings, reading{
			time: seen.Time, id: seen.SensorID, vehicle: seen.VehicleID, direction: seen.Direction, at: camera.At,
		})
	}
	for fix := range batch.Fixes() {
		at := schema.Position{Lat: fix.Lat, Lon: fix.Lon}
		readings = append(readings, reading{time: fix.Time, id: fix.ProbeID, at: at, source: int(fix.Source)})
	}
	rows := wire.Prepare((*table.Batch)(batch))
	encoder := wire.NewEncoder(wire.Settings{Format: wire.JSON, Table: m.manifest.Descriptor(batch.Table())})
	for row, r := range readings {
		r.table = batch.Table()
		r.encode = func(t time.Time) string { return string(encoder.Append(nil, rows, row, t.UnixMilli())) }
		m.readings = append(m.readings, r)
	}
}

// modelled is one message that a replay should send.
type modelled struct {
	sent
	place int
	// due is in simulated time since the begin, and leaves is in wall-clock time since the start.
	due, leaves time.Duration
	// isDropped is still true for some when partitions are chosen, since they take their turn.
	isDropped, isDoubled bool
}

// span returns where a lap begins and ends.
func (m *model) span(o replay.Options) (begin, end time.Time) {
	begin = m.manifest.Date.Add(o.Begin.Truncate(m.manifest.Period()))
	end = m.manifest.Date.Add(o.End.Truncate(m.manifest.Period()))
	if o.End == 0 || end.After(m.manifest.End) {
		end = m.manifest.End
	}
	return begin, end
}

// selected returns the readings of one lap.
func (m *model) selected(o replay.Options) (kept []reading) {
	type sensorInterval struct {
		table    schema.Table
		id       string
		interval time.Duration
	}
	firstReport := map[sensorInterval]time.Time{}
	begin, end := m.span(o)
	for _, r := range m.readings {
		inSpan := r.time.After(begin) && !r.time.After(end)
		named := len(o.Only) == 0 || slices.Contains(o.Only, r.id) || slices.Contains(o.Only, r.table.String())
		inBox := o.Box == nil ||
			r.at.Lat >= o.Box.South && r.at.Lat <= o.Box.North && r.at.Lon >= o.Box.West && r.at.Lon <= o.Box.East
		if !inSpan || !named || !inBox {
			continue
		}
		if o.Every != 0 {
			key := sensorInterval{r.table, r.id, (r.time.Sub(m.manifest.Date) - time.Millisecond) / o.Every}
			firstReport[key] = cmp.Or(firstReport[key], r.time)
			if !firstReport[key].Equal(r.time) {
				continue
			}
		}
		kept = append(kept, r)
	}
	return kept
}

func renamed(o replay.Options, r reading, clone, lap int) string {
	id := r.id
	if clone > 0 {
		id += "~copy" + strconv.Itoa(clone+1)
	}
	if r.table == schema.Probes && lap > 0 {
		id += "~lap" + strconv.Itoa(lap+1)
	}
	if r.table == schema.Probes && o.Pseudonymize {
		id = fmt.Sprintf("%.8x", sha256.Sum256(binary.BigEndian.AppendUint64([]byte(id), o.Seed)))
	}
	return id
}

func (m *model) place(r reading, clone int) int {
	if r.table == schema.Probes {
		return r.source
	}
	ids := m.manifest.Sensors.IDs(r.table)
	place := slices.Index(ids, r.id) + clone*len(ids)
	switch {
	case r.table != schema.Tolls:
		return place
	case r.direction == "S" || r.direction == "W":
		return 2*place + 1
	}
	return 2 * place
}

// message returns what one copy of a reading becomes on one lap.
func (m *model) message(o replay.Options, r reading, clone, lap int) modelled {
	begin, end := m.span(o)
	eventTime := r.time.Add(time.Duration(lap) * end.Sub(begin))
	id := renamed(o, r, clone, lap)
	oldID := string(wire.AppendString(nil, r.id))
	newID := string(wire.AppendString(nil, id))
	value := strings.Replace(r.encode(eventTime), oldID, newID, 1)
	message := modelled{
		sent:  sent{table: r.table, key: id, value: value},
		place: m.place(r, clone),
		due:   eventTime.Sub(begin),
	}
	if r.table == schema.Tolls {
		message.key += "/" + r.direction
	}

	share := func(whole time.Duration, share float64) time.Duration { return time.Duration(float64(whole) * share) }
	sensor := draw.New(o.Seed, "replay").Int(int64(r.table)).Text(id)
	report := sensor.Int(eventTime.UnixMilli())
	if o.Spread {
		message.due += share(m.manifest.Period(), sensor.Uniform(-1))
	}
	switch {
	case !o.Delay:
	case r.table == schema.Loops:
		message.due += share(10*time.Millisecond, report.Uniform(-1))
	case r.table == schema.Probes:
		message.due += share(100*time.Millisecond, report.Uniform(-1))
	default:
		message.due += 950*time.Millisecond + share(100*time.Millisecond, report.Uniform(-1))
	}
	row := report
	if r.vehicle != "" {
		row = report.Text(r.vehicle)
	}
	message.isDropped = row.Uniform(0) < o.Drop
	message.isDoubled = row.Uniform(1) < o.Duplicate
	if !message.isDropped && row.Uniform(2) < o.Late {
		message.due += share(o.LateBy, 1-row.Uniform(3))
	}
	return message
}

// schedule returns what all shards together send, given each table's partitions.
func (m *model) schedule(o replay.Options, partitions map[schema.Table]int) []modelled {
	var all []modelled
	readings := m.selected(o)
	for lap := range o.Laps {
		for _, r := range readings {
			for clone := range o.Multiply {
				all = append(all, m.message(o, r, clone, lap))
			}
		}
	}
	slices.SortStableFunc(all, func(a, b modelled) int {
		return cmp.Or(cmp.Compare(a.due, b.due), cmp.Compare(a.table, b.table))
	})

	var schedule []modelled
	turns := map[schema.Table]int{}
	for _, message := range all {
		choice := map[replay.Partitioner]int{
			replay.BySensor:   message.place,
			replay.Murmur2:    int(wire.Murmur2([]byte(message.key)) & 0x7fffffff),
			replay.CRC32:      int(crc32.ChecksumIEEE([]byte(message.key))),
			replay.RoundRobin: turns[message.table],
		}[o.Partitioner]
		turns[message.table]++
		message.partition = int32(choice % partitions[message.table])
		if message.isDropped {
			continue
		}
		schedule = append(schedule, message)
		if message.isDoubled {
			schedule = append(schedule, message)
		}
	}
	for slot := range schedule {
		schedule[slot].leaves = leavesAfter(o.Rate.String(), schedule[slot].due, slot)
	}
	if o.Messages != 0 {
		schedule = schedule[:min(int(o.Messages), len(schedule))]
	}
	return schedule
}

func leavesAfter(rate string, due time.Duration, slot int) time.Duration {
	number, _ := strconv.ParseFloat(strings.TrimRight(rate, "x/s"), 64)
	if strings.HasSuffix(rate, "/s") {
		return time.Duration(float64(slot) * float64(time.Second) / number)
	}
	return time.Duration(float64(due) / number)
}

// shardOf returns the shard that sends a message.
func shardOf(o replay.Options, message modelled, partitions map[schema.Table]int) int {
	if o.Partitioner != replay.BySensor {
		return int(wire.Murmur2([]byte(message.key)) % uint32(o.Shards))
	}
	turn := int(message.partition)
	for table, count := range partitions {
		if table < message.table {
			turn += count
		}
	}
	return turn % o.Shards
}
