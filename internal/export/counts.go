package export

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/tracekit/tracekit/internal/base/words"
	"github.com/tracekit/tracekit/internal/table"
	"github.com/tracekit/tracekit/schema"
)

// laneCount is what one detector has reported in an interval.
type laneCount struct {
	detector schema.Detector
	vehicles int64
	// speeds is the sum in km/h over the vehicles that were timed.
	speeds float64
	timed  int64
}

// countedInterval has the detectors that have reported throughout it, in the order of their ids.
type countedInterval struct {
	// These are simulation times.
	begin, end time.Duration
	isShort    bool // The dataset begins or ends within it.
	lanes      []laneCount
}

// readCounts sums the loops' own readings, with their noise and faults.
func readCounts(ctx context.Context, j *job) ([]countedInterval, error) {
	m := j.manifest
	if len(m.Sensors.Loops) == 0 {
		return nil, errors.New("the dataset has no loops to take counts from: capture the scenario with some")
	}
	period := time.Duration(m.Sensors.PeriodOf(schema.Loops)) * time.Millisecond
	in, err := j.intervals(period)
	if err != nil {
		return nil, err
	}
	loops := j.cutter(ctx, schema.Loops)
	defer loops.Stop()
	var all []countedInterval
	gaps := map[string]bool{}
	for begin, end := range in.all {
		counter := newCounter(j)
		for after := begin; after.Before(end); after = after.Add(period) {
			b, err := loops.Take(after, after.Add(period))
			if err != nil {
				return nil, err
			}
			counter.add(b)
		}
		lanes := counter.whole(int(end.Sub(begin)/period), gaps)
		all = append(all, countedInterval{begin.Sub(m.Date), end.Sub(m.Date), end.Sub(begin) < in.every, lanes})
		j.reached(end)
	}
	if len(all) == 0 {
		return nil, fmt.Errorf("the dataset holds no whole period of its loops, %s: export a longer one", period)
	}
	if len(gaps) > 0 {
		j.Warn(fmt.Sprintf("loop %s missed some reports, and is left out of those intervals",
			words.Some(slices.Sorted(maps.Keys(gaps)), 5)))
	}
	return all, nil
}

// counter sums the rows of one interval.
type counter struct {
	sets  map[string]*countedSet
	speed int // This is a column, or -1.
}

type countedSet struct {
	reports int
	lanes   []laneCount
}

func newCounter(j *job) *counter {
	d, detectors := j.manifest.Descriptor(schema.Loops), j.detectors()
	c := &counter{sets: map[string]*countedSet{}, speed: d.Index("speed_kmh")}
	for _, spec := range j.manifest.Sensors.Loops {
		set := new(countedSet)
		for _, id := range spec.Detectors {
			set.lanes = append(set.lanes, laneCount{detector: detectors[id]})
		}
		c.sets[spec.ID] = set
	}
	return c
}

func (c *counter) add(b *table.Batch) {
	for row := range b.Len() {
		set := c.sets[b.Column(table.SensorID).Text(row)]
		counts := b.Column(table.LoopCounts).List(row)
		if set == nil || len(counts) != len(set.lanes) { // Only a damaged dataset has such a row.
			continue
		}
		set.reports++
		for i, count := range counts {
			lane := &set.lanes[i]
			lane.vehicles += count
			if speed, measured := itemOf(b, c.speed, row, i); measured {
				lane.speeds += float64(count) * table.Unscale(speed, table.MeasureDecimals)
				lane.timed += count
			}
		}
	}
}

// itemOf returns one lane's item of a list, if there is such a column and the item is not null.
func itemOf(b *table.Batch, column, row, lane int) (item int64, found bool) {
	if column < 0 {
		return 0, false
	}
	items := b.Column(column).List(row)
	if lane >= len(items) || items[lane] == table.NullItem {
		return 0, false
	}
	return items[lane], true
}

// whole returns the lanes of the sets that have made every report, and adds the others to gaps.
// Where two sets share a detector, the first by id speaks for it.
func (c *counter) whole(reports int, gaps map[string]bool) (lanes []laneCount) {
	for _, id := range slices.Sorted(maps.Keys(c.sets)) {
		if set := c.sets[id]; set.reports == reports {
			lanes = append(lanes, set.lanes...)
		} else {
			gaps[id] = true
		}
	}
	slices.SortStableFunc(lanes, func(a, b laneCount) int { return strings.Compare(a.detector.ID, b.detector.ID) })
	return slices.CompactFunc(lanes, func(a, b laneCount) bool { return a.detector.ID == b.detector.ID })
}
