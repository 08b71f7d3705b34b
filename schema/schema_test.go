package schema_test

import (
	"errors"
	"math"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/tracekit/tracekit/internal/fixture"
	"github.com/tracekit/tracekit/schema"
)

var noon = time.Date(2026, 1, 15, 12, 0, 0, 0, time.UTC)

func build(t *testing.T, d *schema.Descriptor, records ...schema.Record) *schema.Batch {
	t.Helper()
	builder := schema.NewBuilder(d)
	for _, record := range records {
		if err := builder.Add(record); err != nil {
			t.Fatal(err)
		}
	}
	return builder.Batch()
}

func same[T any](t *testing.T, got, want T) {
	t.Helper()
	if !reflect.DeepEqual(got, want) {
		t.Errorf("got  %v\nwant %v", got, want)
	}
}

// Every field has a value of its own, so that no two columns can change places unseen.
func TestRecordsComeBackAsTheyWentIn(t *testing.T) {
	var m schema.Manifest
	count := schema.LoopCount{Time: noon, LoopID: "a", Counts: []int32{1, 2}}
	same(t, slices.Collect(build(t, m.Descriptor(schema.Loops), count).LoopCounts()), []schema.LoopCount{count})

	seen := schema.Sighting{
		Time: noon, SensorID: "a", EdgeID: "b", LaneIndex: -1, Direction: "N",
		DistanceM: 2.25, SpeedKMH: 3, VehicleID: "c",
	}
	same(t, slices.Collect(build(t, m.Descriptor(schema.Cameras), seen).Sightings()), []schema.Sighting{seen})
	seen.VehicleClass = "d"
	same(t, slices.Collect(build(t, m.Descriptor(schema.Tolls), seen).Sightings()), []schema.Sighting{seen})

	fix := schema.Fix{Time: noon, ProbeID: "a", Source: 1, Lat: 2.000001, Lon: -3, SpeedKMH: 4, VehicleType: "b"}
	same(t, slices.Collect(build(t, m.Descriptor(schema.Probes), fix).Fixes()), []schema.Fix{fix})

	vehicle := schema.Vehicle{
		Time: noon, VehicleID: "a", Lat: 1.0000001, Lon: 2, SpeedKMH: 3, Heading: 4,
		EdgeID: "b", LaneIndex: 5, VehicleType: "c", VehicleClass: "d",
	}
	same(t, slices.Collect(build(t, m.Descriptor(schema.Vehicles), vehicle).Vehicles()), []schema.Vehicle{vehicle})

	passage := schema.Passage{Time: noon, DetectorID: "a", VehicleID: "b"}
	same(t, slices.Collect(build(t, m.Descriptor(schema.Passages), passage).Passages()), []schema.Passage{passage})
}

func weather() *schema.Descriptor {
	m := schema.Manifest{Own: []schema.Descriptor{fixture.Weather()}}
	return m.Descriptor(schema.OwnTable(0))
}

func TestBuilderSortsItsRows(t *testing.T) {
	rows := fixture.WeatherRows(noon, 3)
	var records []schema.Record
	for _, row := range slices.Backward(rows) {
		records = append(records, row)
	}
	batch := build(t, weather(), records...)
	same(t, slices.Collect(batch.Rows()), rows)
	same(t, slices.Collect(batch.Between(noon.Add(time.Second), noon.Add(2*time.Second)).Rows()), rows[4:8])
}

func TestBuilderRefusesBadRows(t *testing.T) {
	good := fixture.WeatherRows(noon, 1)[0]
	with := func(column int, value any) schema.Row {
		values := slices.Clone(good.Values)
		values[column] = value
		return schema.Row{Time: good.Time, Values: values}
	}
	for says, record := range map[string]schema.Record{
		"is no row of weather":        schema.Fix{Time: noon},
		"was not set":                 schema.Row{Values: good.Values},
		"finer than a millisecond":    schema.Row{Time: noon.Add(time.Microsecond), Values: good.Values},
		"it has 2 values":             schema.Row{Time: noon, Values: good.Values[:2]},
		"not the float64 NaN":         with(0, math.NaN()),
		"not the float64 1e+08":       with(0, 1e8),
		"not the int 3":               with(0, 3),
		"station_id takes a string":   with(1, "\xff"),
		"not the <nil>":               with(2, nil),
		"visibility_m takes an int32": with(4, math.MaxInt32+1),
	} {
		builder := schema.NewBuilder(weather())
		if err := builder.Add(record); !errors.Is(err, schema.ErrBadRow) || !strings.Contains(err.Error(), says) {
			t.Errorf("got %v, want a bad row with %q", err, says)
		}
		if err := builder.Add(good); err != nil {
			t.Fatal(err)
		}
		same(t, slices.Collect(builder.Batch().Rows()), []schema.Row{good})
	}
}

func TestBuilderNeedsASoundDescriptor(t *testing.T) {
	raw := fixture.Weather()
	unsound := weather()
	unsound.Columns[0].Decimals = 9
	for says, d := range map[string]*schema.Descriptor{
		"no such table": nil, "must come from Manifest.Descriptor": &raw, "9 decimals": unsound, "no key": {},
	} {
		builder := schema.NewBuilder(d)
		if err := builder.Add(fixture.WeatherRows(noon, 1)[0]); err == nil || !strings.Contains(err.Error(), says) {
			t.Errorf("got %v, want an error with %q", err, says)
		}
		same(t, builder.Batch().Len(), 0)
	}
}

func TestFieldNumbersSkipThePadAndCanBeKept(t *testing.T) {
	var numbers []int
	for _, c := range weather().Columns {
		numbers = append(numbers, c.Field)
	}
	same(t, numbers, []int{2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 16})

	// A column can go in the middle, and the others keep their numbers.
	d := *weather()
	d.Columns = slices.Insert(d.Columns, 1, schema.Column{Name: "added", Kind: schema.Int, Field: 17})
	m := schema.Manifest{Own: []schema.Descriptor{d}}
	if err := m.CheckOwn(); err != nil {
		t.Fatal(err)
	}
	same(t, m.Descriptor(schema.OwnTable(0)).Columns[2].Field, 3)
}

func TestUnsoundDescriptorsAreRefused(t *testing.T) {
	moving := &schema.Moving{Lat: "with_decimals_6", Lon: "with_decimals_7"}
	for says, change := range map[string]func(d *schema.Descriptor){
		"cannot name a table":     func(d *schema.Descriptor) { d.Name = "../x" },
		"cannot name a topic":     func(d *schema.Descriptor) { d.Topic = "a/b" },
		"taken by another table":  func(d *schema.Descriptor) { d.Name = "Truth" },
		"cannot name a column":    func(d *schema.Descriptor) { d.Columns[0].Name = "a\nb" },
		"too close to time":       func(d *schema.Descriptor) { d.Columns[0].Name = "Time" },
		"another column's":        func(d *schema.Descriptor) { d.Columns[0].Name = "Station_ID" },
		`the kind "float"`:        func(d *schema.Descriptor) { d.Columns[0].Kind = "float" },
		"8 decimals":              func(d *schema.Descriptor) { d.Columns[0].Decimals = 8 },
		"field number 15":         func(d *schema.Descriptor) { d.Columns[0].Field = 15 },
		"field number 2":          func(d *schema.Descriptor) { d.Columns[1].Field = 2 },
		"no key":                  func(d *schema.Descriptor) { d.Key = nil },
		`its key names "gusts"`:   func(d *schema.Descriptor) { d.Key = []string{"gusts"} },
		"private column serial":   func(d *schema.Descriptor) { d.Key = []string{"serial"} },
		"order must start with":   func(d *schema.Descriptor) { d.Order = []string{"side"} },
		"listed twice":            func(d *schema.Descriptor) { d.Sensors[1].ID = d.Sensors[0].ID },
		"no place on Earth":       func(d *schema.Descriptor) { d.Sensors[0].At.Lat = 91 },
		"its delay":               func(d *schema.Descriptor) { d.Delay.MaxMS = 1 },
		"a column and its groups": func(d *schema.Descriptor) { d.Partition.Groups = nil },
		`rule names "x"`:          func(d *schema.Descriptor) { d.Partition.Column = "x" },
		"neither listed nor":      func(d *schema.Descriptor) { d.Moving = moving },
	} {
		m := schema.Manifest{Own: []schema.Descriptor{fixture.Weather()}}
		change(&m.Own[0])
		if err := m.CheckOwn(); err == nil || !strings.Contains(err.Error(), says) {
			t.Errorf("got %v, want an error with %q", err, says)
		}
	}
}

func TestADescriptorIsTheCallersToChange(t *testing.T) {
	m := fixture.Manifest()
	for _, d := range m.Descriptors() {
		d.Columns[0].Name = "changed"
		d.Key[0] = "changed"
		d.Order[0] = "changed"
		for _, group := range d.Partition.Groups {
			group[0] = "changed"
		}
	}
	tolls := m.Descriptor(schema.Tolls)
	got := []string{tolls.Columns[0].Name, tolls.Key[0], tolls.Order[0], tolls.Partition.Groups[0][0]}
	same(t, got, []string{"toll_id", "toll_id", "toll_id", "N"})
}

func TestAMovingSensorMustBeOnEarth(t *testing.T) {
	builder := schema.NewBuilder(new(schema.Manifest).Descriptor(schema.Probes))
	if err := builder.Add(schema.Fix{Time: noon, Lat: 530}); !errors.Is(err, schema.ErrBadRow) {
		t.Errorf("got %v", err)
	}
}
