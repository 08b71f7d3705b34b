// Package filter works out what --only and --bbox leave of a dataset.
package filter

import (
	"errors"
	"fmt"
	"iter"
	"maps"
	"math"
	"slices"
	"strings"

	"github.com/tracekit/tracekit/internal/base/words"
	"github.com/tracekit/tracekit/internal/column"
	"github.com/tracekit/tracekit/schema"
)

// Sensors holds the ids that are left, for each table that is not left whole.
type Sensors map[schema.Table]map[string]bool

// Keeps reports whether a sensor is left.
func (s Sensors) Keeps(table schema.Table, id string) bool {
	ids, some := s[table]
	return !some || ids[id]
}

// CheckBox refuses what is no box. Nil is none, and fine.
func CheckBox(b *schema.Bounds) error {
	if b == nil || -90 <= b.South && b.South <= b.North && b.North <= 90 && math.Abs(b.West) <= 180 && math.Abs(b.East) <= 180 {
		return nil
	}
	return errors.New("--bbox is no box on Earth: write WEST,SOUTH,EAST,NORTH in degrees")
}

// Choose keeps the named tables and sensors that lie in a box; probes move, so
// the box is left to the caller for those. The manifest lists no probes, so
// other names are looked for in their rows, unless probes is nil.
func Choose(m *schema.Manifest, only []string, box *schema.Bounds, probes iter.Seq2[*schema.Batch, error]) (Sensors, error) {
	chosen := Sensors{}
	if len(only) > 0 {
		if err := chosen.byName(m, only, probes); err != nil {
			return nil, err
		}
	}
	if box == nil {
		return chosen, nil
	}
	if traffic := m.Bounds; traffic != nil && !overlap(box, traffic) {
		remedy := fmt.Sprintf("the traffic lies within %g,%g,%g,%g", traffic.West, traffic.South, traffic.East, traffic.North)
		if overlap(&schema.Bounds{South: box.West, West: box.South, North: box.East, East: box.North}, traffic) {
			remedy = "latitudes and longitudes look swapped"
		}
		return nil, fmt.Errorf("--bbox, which is WEST,SOUTH,EAST,NORTH, holds no traffic: %s", remedy)
	}
	for table, places := range Places(m) {
		inside := map[string]bool{}
		for id, at := range places {
			if chosen.Keeps(table, id) && InBox(box, at.Lat, at.Lon) {
				inside[id] = true
			}
		}
		chosen[table] = inside
	}
	return chosen, nil
}

// InBox takes a box whose west lies east of its east to cross the antimeridian.
func InBox(b *schema.Bounds, lat, lon float64) bool {
	fromWest, toEast := lon >= b.West, lon <= b.East
	return lat >= b.South && lat <= b.North && (fromWest && toEast || b.West > b.East && (fromWest || toEast))
}

// FixInBox is InBox for a row of probes.
func FixInBox(box *schema.Bounds, b *column.Batch, row int) bool {
	degrees := func(col int) float64 { return column.Unscale(b.Column(col).Ints[row], column.FixDecimals) }
	return InBox(box, degrees(column.ProbeLat), degrees(column.ProbeLon))
}

// CutFixes returns the rows of probes that a sliced fleet keeps.
func CutFixes(b *column.Batch, fleet *schema.Fleet) *column.Batch {
	if len(fleet.IDs) == 0 && len(fleet.Within) == 0 {
		return b
	}
	return b.Filter(func(row int) bool {
		_, listed := slices.BinarySearch(fleet.IDs, b.Column(column.Sensor).Text(row))
		return (listed || len(fleet.IDs) == 0) && !slices.ContainsFunc(fleet.Within, func(box schema.Bounds) bool { return !FixInBox(&box, b, row) })
	})
}

func overlap(box, traffic *schema.Bounds) bool {
	lat := max(box.South, traffic.South)
	return lat <= min(traffic.North, box.North) && (InBox(box, lat, traffic.West) || InBox(traffic, lat, box.West))
}

// Places returns where each fixed sensor stands. A loop set is where its first detector is.
func Places(m *schema.Manifest) map[schema.Table]map[string]schema.Position {
	places := map[schema.Table]map[string]schema.Position{schema.Loops: {}, schema.Cameras: {}, schema.Tolls: {}}
	detectors := map[string]schema.Position{}
	for _, d := range m.Detectors {
		detectors[d.ID] = d.At
	}
	for _, set := range m.Sensors.Loops {
		for _, id := range set.Detectors[:min(1, len(set.Detectors))] {
			places[schema.Loops][set.ID] = detectors[id]
		}
	}
	for table, cameras := range map[schema.Table][]schema.Camera{schema.Cameras: m.Sensors.Cameras, schema.Tolls: m.Sensors.Tolls} {
		for _, camera := range cameras {
			places[table][camera.ID] = camera.At
		}
	}
	return places
}

func (s Sensors) byName(m *schema.Manifest, only []string, probes iter.Seq2[*schema.Batch, error]) error {
	tablesOf := map[string][]schema.Table{}
	for _, table := range schema.SensorTables() {
		s[table] = map[string]bool{}
		for _, id := range append(m.Sensors.IDs(table), table.String()) {
			tablesOf[id] = append(tablesOf[id], table)
		}
	}
	unknown := map[string]bool{}
	for _, entry := range only {
		names := strings.Split(entry, ",")
		if tablesOf[entry] != nil { // an id may itself hold a comma
			names = []string{entry}
		}
		for _, name := range names {
			if tablesOf[name] == nil {
				name = strings.TrimSpace(name)
			}
			if tablesOf[name] == nil {
				unknown[name], s[schema.Probes][name] = true, true
			}
			for _, table := range tablesOf[name] {
				s[table][name] = true
			}
		}
	}
	maps.DeleteFunc(s, func(table schema.Table, ids map[string]bool) bool { return ids[table.String()] })
	if probes == nil || len(unknown) == 0 {
		return nil
	}
	for batch, err := range probes {
		if err != nil {
			return err
		}
		for _, id := range (*column.Batch)(batch).Column(column.Sensor).Words {
			delete(unknown, id)
		}
		if len(unknown) == 0 {
			return nil
		}
	}
	name := slices.Min(slices.Collect(maps.Keys(unknown)))
	return fmt.Errorf("--only names %q, which is no table, sensor or probe of this dataset: %s",
		name, words.Suggest(name, slices.Sorted(maps.Keys(tablesOf)), "%q"))
}
