package sumo

import (
	"fmt"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/tracekit/tracekit/capture/internal/traci"
	"github.com/tracekit/tracekit/internal/base/geo"
	"github.com/tracekit/tracekit/internal/sensing/frame"
	"github.com/tracekit/tracekit/schema"
)

// Network is the roads of a scenario.
type Network struct {
	Edges     map[string][]Lane // by id, each with its lanes in order
	Detectors []schema.Detector // in order of id
	Signals   []schema.Signal   // in order of id
	builtIn   map[string]bool   // the detectors that actuated signals have made for themselves
}

// OwnDetectors returns the detectors that the scenario's files define.
func (n *Network) OwnDetectors() []schema.Detector {
	return slices.DeleteFunc(slices.Clone(n.Detectors), func(d schema.Detector) bool { return n.builtIn[d.ID] })
}

// OffRoadClasses returns SUMO's classes of trains, ships and aircraft. Trams share the street, and are not among them.
func OffRoadClasses() []string {
	return []string{
		"aircraft", "cable_car", "drone", "rail", "rail_electric", "rail_fast", "rail_urban", "ship", "subway",
	}
}

// IsOffRoad reports whether an edge is a railway, a waterway or the like.
func IsOffRoad(edge []Lane) bool {
	return !slices.ContainsFunc(edge, func(lane Lane) bool { return !lane.offRoad })
}

// onlyOffRoad reports whether a lane that allows some classes is off the road. A railway may admit trams too.
func onlyOffRoad(allowed []string) bool {
	offRoad := OffRoadClasses()
	found := false
	for _, class := range allowed {
		switch {
		case slices.Contains(offRoad, class):
			found = true
		case class != "tram":
			return false
		}
	}
	return found
}

// Lane is one lane of an edge.
type Lane struct {
	frame.Lane
	ID      string
	ForCars bool
	offRoad bool
}

// Roads returns the lanes as the truth stores them.
func (n *Network) Roads() frame.Roads {
	roads := frame.Roads{}
	for edge, lanes := range n.Edges {
		for _, lane := range lanes {
			roads[edge] = append(roads[edge], lane.Lane)
		}
	}
	return roads
}

// NetworkOf returns a network with some roads and nothing else.
func NetworkOf(roads frame.Roads) *Network {
	n := &Network{Edges: map[string][]Lane{}}
	for edge, lanes := range roads {
		for index, lane := range lanes {
			n.Edges[edge] = append(n.Edges[edge], Lane{Lane: lane, ID: fmt.Sprintf("%s_%d", edge, index)})
		}
	}
	return n
}

// lane returns the lane with an id, if the network has it.
func (n *Network) lane(id string) (Lane, bool) {
	edge, index := SplitLane(id)
	if index < 0 || index >= len(n.Edges[edge]) {
		return Lane{}, false
	}
	return n.Edges[edge][index], true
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

// Position rounds a point as the manifest stores it.
func Position(p geo.Point) schema.Position {
	return schema.Position{Lat: math.Round(p.Lat*1e7) / 1e7, Lon: math.Round(p.Lon*1e7) / 1e7}
}

// Network reads the lanes, the traffic lights and the induction loops, and extends the grid over them.
func (s *Simulation) Network() (*Network, error) {
	const lanesPerMessage = 4096
	var m traci.Message
	m.Get(traci.Lane, traci.IDList, "")
	m.Get(traci.InductionLoop, traci.IDList, "")
	m.Get(traci.TrafficLight, traci.IDList, "")
	reply := s.conn.Ask(&m)
	lanes := reply.Texts(traci.Lane)
	loops := reply.Texts(traci.InductionLoop)
	signals := reply.Texts(traci.TrafficLight)
	if reply.Err() != nil {
		return nil, s.explain(reply.Err())
	}
	n := &Network{Edges: map[string][]Lane{}, Detectors: []schema.Detector{}, builtIn: builtInDetectors(loops, signals)}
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
	if err := s.readSignals(n, signals); err != nil {
		return nil, err
	}
	return n, s.readDetectors(n, loops)
}

// builtInID is how SUMO names a signal's detector: SIGNAL_PROGRAM_D<edge>.<lane>.
var builtInID = regexp.MustCompile(`^(.+_.+)_D\d+\.\d+$`)

// builtInDetectors goes by the ids, since TraCI tells nothing else about where a detector comes from.
func builtInDetectors(loops, signals []string) map[string]bool {
	builtIn := map[string]bool{}
	for _, id := range loops {
		if match := builtInID.FindStringSubmatch(id); match != nil {
			builtIn[id] = slices.ContainsFunc(signals, func(signal string) bool {
				rest, found := strings.CutPrefix(match[1], signal)
				return found && strings.HasPrefix(rest, "_")
			})
		}
	}
	return builtIn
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
		lanes[i] = Lane{ID: id, Lane: frame.Lane{Length: reply.Double(traci.Lane), MaxSpeed: reply.Double(traci.Lane)}}
		allowed := reply.Texts(traci.Lane) // empty for "all"
		lanes[i].ForCars = len(allowed) == 0 || slices.Contains(allowed, "passenger")
		lanes[i].offRoad = onlyOffRoad(allowed)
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
				points = append(points, geo.XY{
					X: from.X + (to.X-from.X)*k/pieces,
					Y: from.Y + (to.Y-from.Y)*k/pieces,
				})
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
		lane := reply.Text(traci.InductionLoop)
		pos := reply.Double(traci.InductionLoop)
		if reply.Err() != nil {
			return s.explain(reply.Err())
		}
		if err := n.AddDetector(id, lane, pos); err != nil {
			return err
		}
	}
	return nil
}

// AddDetector notes an induction loop. A negative pos counts from the lane's end.
func (n *Network) AddDetector(id, laneID string, pos float64) error {
	lane, found := n.lane(laneID)
	if !found {
		return fmt.Errorf("detector %q lies on lane %q, which the network does not have: correct the scenario",
			id, laneID)
	}
	edge, index := SplitLane(laneID)
	if pos < 0 {
		pos += lane.Length
	}
	pos = min(max(pos, 0), lane.Length)
	at, _ := lane.At(pos)
	n.Detectors = append(n.Detectors, schema.Detector{
		ID: id, EdgeID: edge, LaneIndex: index, PosM: math.Round(pos*100) / 100, At: Position(at),
	})
	return nil
}
