package sensing

import (
	"github.com/tracekit/tracekit/internal/sensing/frame"
	"github.com/tracekit/tracekit/internal/table"
	"github.com/tracekit/tracekit/schema"
)

// signals reports the changes of some traffic lights. A controller knows its own state, so there is no noise.
type signals struct {
	reporting
	ids     map[string]bool
	waiting []frame.SignalChange // These go into the next report.
}

func newSignals(m *schema.Manifest) *signals {
	return &signals{reporting: newReporting(m, schema.Signals), ids: setOf(m.Sensors.IDs(schema.Signals))}
}

func (s *signals) sense(f *frame.Frame) *table.Batch {
	for _, change := range f.Signals {
		if s.ids[change.ID] {
			s.waiting = append(s.waiting, change)
		}
	}
	if !s.isDue(f) {
		return s.newBatch(0)
	}
	b := s.newBatch(len(s.waiting))
	for _, change := range s.waiting {
		b.AddRow(f.Time.UnixMilli())
		b.Column(table.SensorID).AddText(change.ID)
		b.Column(table.SignalState).AddText(change.State)
		b.Column(table.SignalAge).AddInt(f.Time.Sub(change.Time).Milliseconds())
	}
	s.waiting = s.waiting[:0]
	return b.Sorted(table.Order{table.SensorID})
}
