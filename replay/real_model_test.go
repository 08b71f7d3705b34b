package replay_test

import (
	"encoding/binary"
	"fmt"
	"math"
	"strconv"
	"testing"
	"time"

	"github.com/tracekit/tracekit/datasets"
	"github.com/tracekit/tracekit/internal/fixture"
	"github.com/tracekit/tracekit/replay"
	"github.com/tracekit/tracekit/schema"
)

// This file adds real data to the model.

var busesTable = schema.OwnTable(0)

// realDataset has long silences, many rows at one instant, rows without an id, and rows that are equal.
// The ids of its first table are numbers, those of the second are texts, and the third has no key.
func realDataset(tb testing.TB, spacing, length time.Duration) *datasets.Dataset {
	describe := func(name string, id schema.Kind, key ...string) schema.Descriptor {
		return schema.Descriptor{
			Name: name,
			Columns: []schema.Column{
				{Name: "id", Kind: id, Nullable: true}, {Name: "lat", Kind: schema.Double}, {Name: "lon", Kind: schema.Double},
			},
			Key:       key,
			Real:      true,
			Moving:    &schema.Moving{Lat: "lat", Lon: "lon"},
			Partition: schema.Partition{Count: 3},
		}
	}
	m := fixture.RealManifest(spacing,
		describe("buses", schema.Long, "id"), describe("sites", schema.Text, "id"), describe("totals", schema.Text))
	random := newRandom(1)
	rows := make([][]schema.Row, len(m.Own))
	add := func(since time.Duration) {
		for range 1 + random.IntN(25) {
			table, n := random.IntN(len(rows)), random.IntN(5)
			id := []any{int64(n), fmt.Sprint("site ", n), nil}[table]
			if n == 0 {
				id = nil
			}
			at := fixture.Centre.Move(0, pick(random, 0.0, 1000))
			rows[table] = append(rows[table], schema.Row{Time: fixture.Monday.Add(since), Values: []any{id, at.Lat, at.Lon}})
		}
	}
	for since := time.Duration(0); since < length; since += spacing {
		add(since)
		since += pick(random, 0, 0, 0, 2*time.Second, 40*time.Second).Truncate(spacing)
	}
	add(length)
	return fixture.WriteOwn(tb, m, rows...)
}

// measured is what a reading of real data has besides.
type measured struct{ number int64 }

func (m *model) addReal(batch *schema.Batch) {
	for row := range batch.Rows() {
		r := reading{table: batch.Table(), time: row.Time, measured: new(measured)}
		r.at = schema.Position{Lat: row.Values[1].(float64), Lon: row.Values[2].(float64)}
		if row.Values[0] != nil {
			r.id = fmt.Sprint(row.Values[0])
		}
		r.measured.number, _ = row.Values[0].(int64)
		m.readings = append(m.readings, r)
	}
}

// forms returns a reading under some id and time: as JSON, and as the bytes that docs/format.md gives for a row.
func (v *measured) forms(o replay.Options, r reading, id string, at time.Time) (value, hashed string) {
	var row []byte
	add := func(numbers ...int64) {
		for _, n := range numbers {
			row = binary.BigEndian.AppendUint64(row, uint64(n))
		}
	}
	add(at.UnixMilli())
	switch {
	case id == "":
		add(0)
		id = "null"
	case r.table == busesTable && o.Multiply == 1 && !o.Pseudonymize:
		add(1, v.number)
	default:
		add(1, int64(len(id)))
		row = append(row, id...)
		id = strconv.Quote(id)
	}
	add(int64(math.Float64bits(r.at.Lat)), int64(math.Float64bits(r.at.Lon)))
	value = fmt.Sprintf(`{"time":"%s","id":%s,"lat":%v,"lon":%v}`, at.Format("2006-01-02T15:04:05.000Z"), id, r.at.Lat, r.at.Lon)
	return value, string(row)
}
