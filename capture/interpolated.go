package capture

import (
	"context"
	"fmt"
	"iter"
	"slices"
	"strings"

	"github.com/tracekit/tracekit/capture/internal/sensorfile"
	"github.com/tracekit/tracekit/capture/internal/sumo"
	"github.com/tracekit/tracekit/datasets"
	"github.com/tracekit/tracekit/internal/base/words"
	"github.com/tracekit/tracekit/internal/sensing/frame"
	"github.com/tracekit/tracekit/internal/sensing/truth"
	"github.com/tracekit/tracekit/schema"
)

// addDetectors gives a stored run the detectors that a file places by edge and pos, and that the run lacks.
// It returns what finds their crossings, or nil if there are none.
func (s *source) addDetectors(
	ctx context.Context, parent *datasets.Dataset, file *sensorfile.File, o Options,
) (*truth.Interpolator, error) {
	if s.roads == nil || !file.AddsLoops() {
		return nil, nil
	}
	m := &s.manifest
	network := sumo.NetworkOf(s.roads)
	loops, err := file.AddedLoops(network)
	if err != nil {
		return nil, err
	}
	stored := map[string]bool{}
	for _, d := range m.Detectors {
		stored[d.ID] = true
	}
	for _, loop := range slices.DeleteFunc(loops, func(l sumo.Loop) bool { return stored[l.ID] }) {
		if err := network.AddDetector(loop.ID, loop.Lane, loop.Pos); err != nil {
			return nil, err
		}
	}
	added := network.Detectors
	if len(added) == 0 {
		return nil, nil
	}
	for i := range added {
		added[i].Interpolated = true
	}
	m.Detectors = slices.Concat(m.Detectors, added)
	slices.SortFunc(m.Detectors, func(a, b schema.Detector) int { return strings.Compare(a.ID, b.ID) })
	s.noteInterpolation(added, o)
	return truth.NewInterpolator(ctx, parent, s.roads, added)
}

func (s *source) noteInterpolation(added []schema.Detector, o Options) {
	period := s.manifest.Period()
	o.Note(fmt.Sprintf("the run lacks %s, whose crossings are interpolated between its frames, %s apart; "+
		"for exact ones, capture the scenario with these sensors", words.Count(len(added), "detector"), period))
	var short []string
	for _, d := range added {
		lane := s.roads[d.EdgeID][d.LaneIndex]
		if lane.Length < lane.MaxSpeed*period.Seconds() && !slices.Contains(short, d.EdgeID) {
			short = append(short, d.EdgeID)
		}
	}
	if len(short) > 0 {
		o.Warn(fmt.Sprintf("a vehicle can cross edge %s between two frames, and is then not counted there: "+
			"choose a longer edge", words.Some(short, maxNamed)))
	}
}

// dropUnusedDetectors removes the interpolated detectors that no sensor has any more, and returns their ids.
func dropUnusedDetectors(m *schema.Manifest) map[string]bool {
	unused := map[string]bool{}
	for _, d := range m.Detectors {
		if d.Interpolated {
			unused[d.ID] = true
		}
	}
	for _, set := range slices.Concat(m.Sensors.Loops, m.Sensors.Plates) {
		for _, id := range set.Detectors {
			delete(unused, id)
		}
	}
	m.Detectors = slices.DeleteFunc(slices.Clone(m.Detectors), func(d schema.Detector) bool { return unused[d.ID] })
	return unused
}

// withoutCrossings takes the crossings of some detectors out of frames.
func withoutCrossings(frames iter.Seq2[*frame.Frame, error], detectors map[string]bool) iter.Seq2[*frame.Frame, error] {
	isDropped := func(c frame.Crossing) bool { return detectors[c.Detector] }
	return func(yield func(*frame.Frame, error) bool) {
		for f, err := range frames {
			if err == nil {
				f.Crossings = slices.DeleteFunc(f.Crossings, isDropped)
			}
			if !yield(f, err) {
				return
			}
		}
	}
}
