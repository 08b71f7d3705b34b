package replay_test

import (
	"cmp"
	"crypto/sha256"
	"encoding/binary"
	"fmt"
	"hash/crc32"
	"maps"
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
	// measured is set in real data, in place of encode.
	measured *measured
}

// model is a whole dataset in memory.
type model struct {
	manifest *schema.Manifest
	names    map[schema.Table]string
	readings []reading // by table, and then in the table's order
}

func newModel(tb testing.TB, source replay.Source) *model {
	tb.Helper()
	m := &model{manifest: source.Manifest(), names: map[schema.Table]string{}}
	for _, d := range m.manifest.SensorDescriptors() {
		m.names[d.Table] = d.Name
		for batch, err := range source.Batches(tb.Context(), d.Table, m.manifest.Begin, m.manifest.End) {
			if err != nil {
				tb.Fatal(err)
			}
			m.add(batch)
		}
	}
	return m
}

func (m *model) add(batch *schema.Batch) {
	if m.manifest.IsReal() {
		m.addReal(batch)
		return
	}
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
	isLate, isHeartbeat  bool
}

// span returns the times (begin, end] of a lap's rows.
func (m *model) span(o replay.Options) (begin, end time.Time) {
	limit := func(since time.Duration, date time.Time) time.Time {
		switch {
		case date.IsZero():
		case m.manifest.IsReal():
			return date.Add(-time.Millisecond)
		default:
			since = date.Sub(m.manifest.Date)
		}
		return m.manifest.Date.Add(since.Truncate(m.manifest.Period()))
	}
	begin, end = limit(o.Begin, o.BeginAt), limit(o.End, o.EndAt)
	if o.End == 0 && o.EndAt.IsZero() || end.After(m.manifest.End) {
		end = m.manifest.End
	}
	return begin, end
}

// lapLength is a whole number of the dataset's steps.
func (m *model) lapLength(o replay.Options) (length time.Duration) {
	begin, end := m.span(o)
	for length < end.Sub(begin) {
		length += m.manifest.Spacing()
	}
	return length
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
		named := len(o.Only) == 0 || slices.Contains(o.Only, r.id) || slices.Contains(o.Only, m.names[r.table])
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
	if id == "" {
		return ""
	}
	if clone > 0 {
		id += "~copy" + strconv.Itoa(clone+1)
	}
	if r.table == schema.Probes && lap > 0 {
		id += "~lap" + strconv.Itoa(lap+1)
	}
	if (r.table == schema.Probes || r.measured != nil) && o.Pseudonymize {
		id = fmt.Sprintf("%.8x", sha256.Sum256(binary.BigEndian.AppendUint64([]byte(id), o.Seed)))
	}
	return id
}

func (m *model) place(r reading, clone int) int {
	switch {
	case r.table == schema.Probes:
		return r.source
	case r.measured != nil && r.id == "":
		return 0
	case r.measured != nil:
		return int(wire.Murmur2([]byte(r.id)) & 0x7fffffff)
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

// message returns what one copy of a reading becomes on one lap, which has some length.
// equals counts the rows of real data that have gone before, by their bytes.
func (m *model) message(o replay.Options, r reading, clone, lap int, length time.Duration, equals map[string]int64) modelled {
	begin, _ := m.span(o)
	eventTime := r.time.Add(time.Duration(lap) * length)
	id := renamed(o, r, clone, lap)
	var value, hashed string
	if r.measured != nil {
		value, hashed = r.measured.forms(o, r, id, eventTime)
	} else {
		oldID := string(wire.AppendString(nil, r.id))
		newID := string(wire.AppendString(nil, id))
		value = strings.Replace(r.encode(eventTime), oldID, newID, 1)
	}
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
		within := m.manifest.Spacing()
		if r.table != schema.Probes {
			within = max(within, time.Duration(m.manifest.Sensors.Periods[r.table])*time.Millisecond)
		}
		message.due += share(within, sensor.Uniform(-1))
	}
	switch {
	case !o.Delay || r.measured != nil:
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
	if r.measured != nil {
		row = report.Text(hashed).Int(equals[r.table.String()+hashed])
		equals[r.table.String()+hashed]++
	}
	message.isDropped = row.Uniform(0) < o.Drop
	message.isDoubled = row.Uniform(1) < o.Duplicate
	if !message.isDropped && row.Uniform(2) < o.Late {
		message.isLate = true
		message.due += share(o.LateBy, 1-row.Uniform(3))
	}
	return message
}

// schedule returns what all shards together send, given each table's partitions.
func (m *model) schedule(o replay.Options, partitions map[schema.Table]int) []modelled {
	var all []modelled
	readings := m.selected(o)
	length := m.lapLength(o)
	equals := map[string]int64{}
	for lap := range o.Laps {
		for _, r := range readings {
			for clone := range o.Multiply {
				all = append(all, m.message(o, r, clone, lap, length, equals))
			}
		}
	}
	slices.SortStableFunc(all, func(a, b modelled) int {
		return cmp.Or(cmp.Compare(a.due, b.due), cmp.Compare(a.table, b.table))
	})
	turns := map[schema.Table]int{}
	for i, message := range all {
		choice := map[replay.Partitioner]int{
			replay.BySensor:   message.place,
			replay.Murmur2:    int(wire.Murmur2([]byte(message.key)) & 0x7fffffff),
			replay.CRC32:      int(crc32.ChecksumIEEE([]byte(message.key))),
			replay.RoundRobin: turns[message.table],
		}[o.Partitioner]
		turns[message.table]++
		all[i].partition = int32(choice % partitions[message.table])
	}
	all = append(all, m.heartbeats(o, partitions, all)...)
	slices.SortStableFunc(all, func(a, b modelled) int { return cmp.Compare(a.due, b.due) })
	shortenSilences(all, o.MaxGap)

	var schedule []modelled
	for _, message := range all {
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

// shortenSilences moves messages forward, so that none is due more than maxGap after the reading before.
func shortenSilences(messages []modelled, maxGap time.Duration) {
	var before, shortened time.Duration
	for i := 0; i < len(messages) && maxGap != 0; i++ {
		due := shortened + min(messages[i].due-before, maxGap)
		if !messages[i].isHeartbeat {
			before, shortened = messages[i].due, due
		}
		messages[i].due = due
	}
}

// longestDelay returns the most that Spread and Delay hold any message back.
func (m *model) longestDelay(o replay.Options) (delay time.Duration) {
	if o.Spread {
		delay = max(m.manifest.Spacing(), time.Duration(m.manifest.Sensors.Periods[schema.Loops])*time.Millisecond)
	}
	if o.Delay && !m.manifest.IsReal() {
		delay += 1050 * time.Millisecond
	}
	return delay
}

// heartbeats returns those that go with some messages, in order.
func (m *model) heartbeats(o replay.Options, partitions map[schema.Table]int, messages []modelled) (beats []modelled) {
	if o.Heartbeat == 0 {
		return nil
	}
	begin, _ := m.span(o)
	length := time.Duration(o.Laps) * m.lapLength(o)
	delay := m.longestDelay(o)
	add := func(kind string, at, due time.Duration, busy []modelled) {
		for _, table := range slices.Sorted(maps.Keys(partitions)) {
			for partition := range int32(partitions[table]) {
				if !slices.ContainsFunc(busy, func(b modelled) bool { return b.table == table && b.partition == partition }) {
					beat := sent{table: table, partition: partition, value: heartbeatText(kind, begin.Add(at))}
					beats = append(beats, modelled{sent: beat, due: due, isHeartbeat: true})
				}
			}
		}
	}
	first := time.Duration(begin.UnixNano()).Truncate(o.Heartbeat) + o.Heartbeat - time.Duration(begin.UnixNano())
	for at := first; at <= length; at += o.Heartbeat {
		var busy []modelled
		for ; len(messages) > 0 && messages[0].due <= at+delay; messages = messages[1:] {
			if !messages[0].isDropped && !messages[0].isLate {
				busy = append(busy, messages[0])
			}
		}
		add("idle", at, at+delay, busy)
	}
	if o.Late > 0 {
		delay += o.LateBy
	}
	add("closing", length+48*time.Hour, length+delay, nil)
	return beats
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
	if o.Partitioner != replay.BySensor && !message.isHeartbeat {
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
