package replay

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/tracekit/tracekit/internal/column"
	"github.com/tracekit/tracekit/internal/words"
	"github.com/tracekit/tracekit/schema"
)

// choose works out which sensors Only and Box leave.
func (j *job) choose(ctx context.Context) error {
	j.chosen = map[schema.Table]map[string]bool{}
	if len(j.Only) > 0 {
		if err := j.chooseByName(ctx); err != nil {
			return err
		}
	}
	if j.Box == nil {
		return nil
	}
	if traffic := j.manifest.Bounds; traffic != nil && !overlap(j.Box, traffic) {
		remedy := fmt.Sprintf("the traffic lies within %g,%g,%g,%g", traffic.West, traffic.South, traffic.East, traffic.North)
		if overlap(&schema.Bounds{South: j.Box.West, West: j.Box.South, North: j.Box.East, East: j.Box.North}, traffic) {
			remedy = "latitudes and longitudes look swapped"
		}
		return fmt.Errorf("--bbox, which is WEST,SOUTH,EAST,NORTH, holds no traffic: %s", remedy)
	}
	for table, places := range j.sensorPlaces() {
		before, some := j.chosen[table]
		j.chosen[table] = map[string]bool{}
		for id, at := range places {
			if (!some || before[id]) && inBox(j.Box, at.Lat, at.Lon) {
				j.chosen[table][id] = true
			}
		}
	}
	return nil
}

// inBox takes a box whose west lies east of its east to cross the antimeridian.
func inBox(b *schema.Bounds, lat, lon float64) bool {
	fromWest, toEast := lon >= b.West, lon <= b.East
	return lat >= b.South && lat <= b.North && (fromWest && toEast || b.West > b.East && (fromWest || toEast))
}

func overlap(box, traffic *schema.Bounds) bool {
	lat := max(box.South, traffic.South)
	return lat <= traffic.North && (inBox(box, lat, traffic.West) || inBox(traffic, lat, box.West) && lat <= box.North)
}

func (j *job) sensorPlaces() map[schema.Table]map[string]schema.Position {
	m := j.manifest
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

func (j *job) chooseByName(ctx context.Context) error {
	tablesOf := map[string][]schema.Table{}
	for _, table := range schema.SensorTables() {
		j.chosen[table] = map[string]bool{}
		for _, id := range append(j.manifest.Sensors.IDs(table), table.String()) {
			tablesOf[id] = append(tablesOf[id], table)
		}
	}
	var names []string
	for _, entry := range j.Only {
		if tablesOf[entry] != nil { // an id may itself hold a comma
			names = append(names, entry)
			continue
		}
		for name := range strings.SplitSeq(entry, ",") {
			names = append(names, strings.TrimSpace(name))
		}
	}
	probes := map[string]bool{}
	for _, name := range names {
		if tablesOf[name] == nil {
			probes[name], j.chosen[schema.Probes][name] = true, true
		}
		for _, table := range tablesOf[name] {
			j.chosen[table][name] = true
		}
	}
	for _, table := range schema.SensorTables() {
		if j.chosen[table][table.String()] {
			delete(j.chosen, table)
		}
	}
	if j.live { // its probes are yet to come
		return nil
	}
	if err := j.strikeProbes(ctx, probes); err != nil || len(probes) == 0 {
		return err
	}
	unknown := slices.Min(slices.Collect(maps.Keys(probes)))
	return fmt.Errorf("--only names %q, which is no table, sensor or probe of this dataset: did you mean %q?",
		unknown, words.Nearest(unknown, slices.Sorted(maps.Keys(tablesOf))))
}

// strikeProbes deletes the ids that the dataset has. The manifest lists none, so it takes a look at the rows.
func (j *job) strikeProbes(ctx context.Context, ids map[string]bool) error {
	if len(ids) == 0 {
		return nil
	}
	for batch, err := range j.source.Batches(ctx, schema.Probes, j.manifest.Begin, j.manifest.End) {
		if err != nil {
			return err
		}
		for _, id := range (*column.Batch)(batch).Column(column.Sensor).Words {
			delete(ids, id)
		}
		if len(ids) == 0 {
			break
		}
	}
	return nil
}

// filter decides on one table's rows, in order.
type filter struct {
	*job
	ids      map[string]bool // nil for all
	boxed    bool
	interval int64            // the number of the present one, for Every
	reported map[string]int64 // when each sensor first did in it
}

func newFilter(j *job, table schema.Table) *filter {
	return &filter{job: j, ids: j.chosen[table], boxed: j.Box != nil && table == schema.Probes, reported: map[string]int64{}}
}

func (f *filter) keepsAll() bool { return f.ids == nil && !f.boxed && f.Every == 0 }

func (f *filter) keeps(b *column.Batch, row int) bool {
	id := b.Column(column.Sensor).Text(row)
	degrees := func(col int) float64 { return column.Unscale(b.Column(col).Ints[row], column.FixDecimals) }
	switch {
	case f.ids != nil && !f.ids[id], f.boxed && !inBox(f.Box, degrees(column.ProbeLat), degrees(column.ProbeLon)):
		return false
	case f.Every == 0:
		return true
	}
	millis := b.Times()[row]
	if start := f.intervalStart(time.UnixMilli(millis - 1)).UnixMilli(); start != f.interval {
		f.interval = start
		clear(f.reported)
	}
	// A camera's report is all its rows of one instant.
	if _, seen := f.reported[id]; !seen {
		f.reported[id] = millis
	}
	return f.reported[id] == millis
}

// intervalStart rounds down to a multiple of Every, in simulation time.
func (j *job) intervalStart(t time.Time) time.Time {
	return j.manifest.Date.Add((t.Sub(j.manifest.Date) + j.Every).Truncate(j.Every) - j.Every)
}
