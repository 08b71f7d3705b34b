package sumo

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/tracekit/tracekit/internal/geo"
	"github.com/tracekit/tracekit/internal/traci"
	"github.com/tracekit/tracekit/schema"
)

// Network is the roads of a scenario.
type Network struct {
	Edges     map[string][]Lane // by index
	Detectors []schema.Detector // by id
}

// Lane is one lane of an edge.
type Lane struct {
	ID       string
	Length   float64 // as SUMO counts it, which may differ from the shape's
	MaxSpeed float64
	ForCars  bool
	Shape    []geo.Point
}

// SplitLane takes a lane's id apart. SUMO always names lanes EDGE_INDEX.
func SplitLane(id string) (edge string, index int) {
	cut := strings.LastIndexByte(id, '_')
	index, err := strconv.Atoi(id[cut+1:])
	if cut < 0 || err != nil || index < 0 || index > math.MaxInt16 {
		return id, -1
	}
	return id[:cut], index
}

// At returns the point some metres along the lane, and the lane's heading there.
func (l Lane) At(pos float64) (geo.Point, float64) {
	var total float64
	for i := 1; i < len(l.Shape); i++ {
		total += l.Shape[i-1].Distance(l.Shape[i])
	}
	left := float64(total * min(1, pos/l.Length))
	for i := 1; i < len(l.Shape); i++ {
		east, north := l.Shape[i-1].Offset(l.Shape[i])
		length := geo.Length(east, north)
		if length > 0 && (left <= length || i == len(l.Shape)-1) {
			return l.Shape[i-1].Move(east*left/length, north*left/length), geo.Bearing(east, north)
		}
		left -= length
	}
	return l.Shape[len(l.Shape)-1], 0
}

// Position rounds a point as the manifest stores it.
func Position(p geo.Point) schema.Position {
	return schema.Position{Lat: math.Round(p.Lat*1e7) / 1e7, Lon: math.Round(p.Lon*1e7) / 1e7}
}

// Network reads the lanes and the induction loops, and extends the grid over them.
func (s *Simulation) Network() (*Network, error) {
	const lanesPerMessage = 4096
	var m traci.Message
	m.Get(traci.Lane, traci.IDList, "")
	m.Get(traci.InductionLoop, traci.IDList, "")
	reply := s.conn.Ask(&m)
	lanes, loops := reply.Texts(traci.Lane), reply.Texts(traci.InductionLoop)
	if reply.Err() != nil {
		return nil, s.explain(reply.Err())
	}
	n := &Network{Edges: map[string][]Lane{}, Detectors: []schema.Detector{}}
	for ids := range slices.Chunk(lanes, lanesPerMessage) {
		if err := s.readLanes(n, ids); err != nil {
			return nil, err
		}
	}
	for _, lanes := range n.Edges {
		slices.SortFunc(lanes, func(a, b Lane) int {
			_, i := SplitLane(a.ID)
			_, j := SplitLane(b.ID)
			return i - j
		})
	}
	return n, s.readDetectors(n, loops)
}

func (s *Simulation) readLanes(n *Network, ids []string) error {
	var m traci.Message
	for _, id := range ids {
		for _, variable := range []traci.Variable{traci.Length, traci.MaxSpeed, traci.Allowed, traci.Shape} {
			m.Get(traci.Lane, variable, id)
		}
	}
	reply := s.conn.Ask(&m)
	lanes, shapes := make([]Lane, len(ids)), make([][]geo.XY, len(ids))
	for i, id := range ids {
		lanes[i] = Lane{ID: id, Length: reply.Double(traci.Lane), MaxSpeed: reply.Double(traci.Lane)}
		allowed := reply.Texts(traci.Lane) // empty for "all"
		lanes[i].ForCars = len(allowed) == 0 || slices.Contains(allowed, "passenger")
		shapes[i] = subdivide(reply.Shape(traci.Lane))
	}
	if reply.Err() != nil {
		return s.explain(reply.Err())
	}
	if err := s.Cover(slices.Concat(shapes...)...); err != nil {
		return err
	}
	for i, lane := range lanes {
		if len(shapes[i]) == 0 {
			return fmt.Errorf("%w: lane %q has no shape", traci.ErrMalformed, lane.ID)
		}
		for _, xy := range shapes[i] {
			at, _, _ := s.Grid.Locate(xy, 0)
			lane.Shape = append(lane.Shape, at)
		}
		edge, _ := SplitLane(lane.ID)
		n.Edges[edge] = append(n.Edges[edge], lane)
	}
	return nil
}

// subdivide puts points into long straights, which need not be straight in degrees.
func subdivide(shape [][2]float64) []geo.XY {
	var points []geo.XY
	for _, next := range shape {
		to := geo.XY{X: next[0], Y: next[1]}
		if !to.Valid() {
			continue
		}
		if len(points) > 0 {
			from := points[len(points)-1]
			pieces := math.Ceil(geo.Length(to.X-from.X, to.Y-from.Y) / geo.GridSpacing)
			for k := 1.0; k < pieces; k++ {
				points = append(points, geo.XY{X: from.X + (to.X-from.X)*k/pieces, Y: from.Y + (to.Y-from.Y)*k/pieces})
			}
		}
		points = append(points, to)
	}
	return points
}

func (s *Simulation) readDetectors(n *Network, ids []string) error {
	if len(ids) == 0 {
		return nil
	}
	slices.Sort(ids)
	var m traci.Message
	for _, id := range ids {
		m.Get(traci.InductionLoop, traci.LaneID, id)
		m.Get(traci.InductionLoop, traci.Position, id)
	}
	reply := s.conn.Ask(&m)
	for _, id := range ids {
		lane, pos := reply.Text(traci.InductionLoop), reply.Double(traci.InductionLoop)
		if reply.Err() != nil {
			return s.explain(reply.Err())
		}
		if err := n.addDetector(id, lane, pos); err != nil {
			return err
		}
	}
	return nil
}

func (n *Network) addDetector(id, laneID string, pos float64) error {
	edge, index := SplitLane(laneID)
	if index < 0 || index >= len(n.Edges[edge]) {
		return fmt.Errorf("detector %q lies on lane %q, which the network does not have: correct the scenario", id, laneID)
	}
	lane := n.Edges[edge][index]
	if pos < 0 { // counted from the end
		pos += lane.Length
	}
	pos = min(max(pos, 0), lane.Length)
	at, _ := lane.At(pos)
	n.Detectors = append(n.Detectors, schema.Detector{ID: id, EdgeID: edge, LaneIndex: index, PosM: math.Round(pos*100) / 100, At: Position(at)})
	return nil
}
