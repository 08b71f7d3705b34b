package sensing

import (
	"slices"
	"strings"

	"github.com/tracekit/tracekit/internal/sensing/frame"
	"github.com/tracekit/tracekit/internal/table"
	"github.com/tracekit/tracekit/noise"
	"github.com/tracekit/tracekit/schema"
)

type loops struct {
	sets       []*loopSet // They are sorted by id.
	byDetector map[string][]lane
	model      *noise.Model
	errors     schema.LoopErrors
}

type loopSet struct {
	schema.LoopSet
	counts []int64
	busy   bool
}

type lane struct {
	set   *loopSet
	index int
}

func newLoops(sets []schema.LoopSet, model *noise.Model) *loops {
	l := &loops{byDetector: map[string][]lane{}, model: model}
	for _, spec := range sets {
		set := &loopSet{LoopSet: spec, counts: make([]int64, len(spec.Detectors))}
		l.sets = append(l.sets, set)
		for i, detector := range spec.Detectors {
			l.byDetector[detector] = append(l.byDetector[detector], lane{set, i})
		}
	}
	slices.SortFunc(l.sets, func(a, b *loopSet) int { return strings.Compare(a.ID, b.ID) })
	return l
}

func (l *loops) sense(f *frame.Frame) *table.Batch {
	for passage := range (*schema.Batch)(f.Passages).Passages() {
		for _, lane := range l.byDetector[passage.DetectorID] {
			lane.set.busy = true
			l.errors.Passages++
			if l.model.Counted(lane.set.ID, passage) {
				lane.set.counts[lane.index]++
			} else {
				l.errors.Missed++
			}
		}
	}
	b := frame.NewBatch(schema.Loops, len(l.sets))
	for _, set := range l.sets {
		for i, detector := range set.Detectors {
			if l.model.Spurious(set.ID, detector, f.Time) {
				set.counts[i]++
				l.errors.Spurious++
			}
		}
		b.AddRow(f.Time.UnixMilli())
		b.Column(table.SensorID).AddText(set.ID)
		b.Column(table.LoopCounts).AddList(set.counts)
		clear(set.counts)
	}
	return b
}

func (l *loops) idle() (ids []string) {
	for _, set := range l.sets {
		if !set.busy {
			ids = append(ids, set.ID)
		}
	}
	return ids
}
