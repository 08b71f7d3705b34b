package sensorfile

import (
	"bytes"
	"cmp"
	"fmt"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/tracekit/tracekit/capture/internal/sumo"
	"github.com/tracekit/tracekit/internal/base/geo"
	"github.com/tracekit/tracekit/internal/base/words"
	"github.com/tracekit/tracekit/schema"
)

const (
	automaticName    = "the automatic layout"
	automaticCameras = 8
	automaticLoops   = 4
	// sameSetMetres is how far apart along an edge the loops of one set may lie.
	sameSetMetres = 5
)

// Automatic holds the sensors that were chosen for a network.
type Automatic struct {
	// Text is a sensors file. A capture parses this same text, so what is printed is exactly what is used.
	Text []byte
	// Summary says in a line what was chosen.
	Summary string
}

// File parses the text.
func (a Automatic) File() (*File, error) { return parse(automaticName, a.Text) }

// AutomaticText returns the Text of an Automatic, for a recipe that varies it.
func AutomaticText(text []byte) (*Text, error) { return newText(automaticName, text) }

// Choose places cameras and a toll point on the main roads, and groups the network's own
// loops into sets. If it has none and mayAddLoops is set, Choose adds some.
// For a network that was laid at an origin, it gives positions in the network's own metres.
func Choose(network *sumo.Network, origin *geo.Point, mayAddLoops bool) Automatic {
	var b bytes.Buffer
	line := func(format string, args ...any) { fmt.Fprintf(&b, format+"\n", args...) }
	roads := mainRoads(network.Edges, automaticCameras+1)
	var chosen []string

	line("# Edit this and pass it to tracekit capture --sensors.")
	if sets := groupDetectors(network.OwnDetectors()); len(sets) > 0 {
		chosen = append(chosen, words.Count(len(sets), "loop set")+" from the scenario's own detectors")
		line("loops:")
		for _, set := range sets {
			line("  - id: %s\n    detectors: [%s]", quote(set.ID), quote(set.Detectors...))
		}
	} else if mayAddLoops && len(roads) > 0 {
		sites := roads[:min(len(roads), automaticLoops)]
		chosen = append(chosen, words.Count(len(sites), "added loop set"))
		line("loops:")
		for _, r := range sites {
			line("  - id: %s\n    edge: %s\n    pos: %g",
				quote("loop "+r.edge), quote(r.edge), math.Floor(r.lane.Length/2))
		}
	}
	if len(roads) > 0 {
		cameras := roads[min(1, len(roads)-1):] // the toll has the best road to itself, if there is another
		chosen = append(chosen, words.Count(len(cameras), "camera")+" and a toll point on the main roads")
		line("\ncameras:")
		for _, r := range cameras {
			// From 100 m before the middle, the default range covers the road's best part.
			at, heading := r.lane.At(max(0, r.lane.Length/2-100))
			line("  - id: %s\n    at: %s\n    bearing: %d\n    fov: 180\n    range: 200",
				quote("camera "+r.edge), place(at, origin), int(math.Round(heading))%360)
		}
		at, heading := roads[0].lane.At(roads[0].lane.Length / 2)
		line("\ntolls:\n  - id: %s\n    at: %s\n    bearing: %d\n    fov: 360\n    range: 50",
			quote("toll "+roads[0].edge), place(at, origin), int(math.Round(heading))%360)
	}
	probes := newFile("").probes
	line("\nprobes:\n  share: %g\n  sources: %d", probes.Share, probes.Sources)
	chosen = append(chosen, "probes in "+words.Percent(probes.Share)+" of vehicles")
	return Automatic{Text: b.Bytes(), Summary: strings.Join(chosen, ", ")}
}

func place(at geo.Point, origin *geo.Point) string {
	if origin == nil {
		return fmt.Sprintf("{lat: %.7f, lon: %.7f}", at.Lat, at.Lon)
	}
	onMeridian := geo.Point{Lat: at.Lat, Lon: origin.Lon}
	x, _ := onMeridian.Offset(at)
	_, y := origin.Offset(onMeridian)
	return fmt.Sprintf("{x: %.1f, y: %.1f}", x, y)
}

// quote writes ids as YAML strings, whose escapes include Go's.
func quote(ids ...string) string {
	quoted := make([]string, len(ids))
	for i, id := range ids {
		quoted[i] = strconv.Quote(id)
	}
	return strings.Join(quoted, ", ")
}

type road struct {
	edge   string
	lane   sumo.Lane
	middle geo.Point
	weight float64
}

// mainRoads picks wide, fast roads that lie apart, best first.
func mainRoads(edges map[string][]sumo.Lane, count int) []road {
	const longEnough, notForCars = 200, 1e-3
	var roads []road
	for edge, lanes := range edges {
		if strings.HasPrefix(edge, ":") || sumo.IsOffRoad(lanes) { // A colon marks an edge within a junction.
			continue
		}
		r := road{edge: edge, lane: lanes[len(lanes)-1]}
		for _, lane := range lanes {
			weight := float64(lane.MaxSpeed * min(lane.Length, longEnough))
			if !lane.ForCars {
				weight = float64(weight * notForCars)
			}
			r.weight += weight
		}
		r.middle, _ = r.lane.At(r.lane.Length / 2)
		roads = append(roads, r)
	}
	slices.SortFunc(roads, func(a, b road) int {
		return cmp.Or(cmp.Compare(b.weight, a.weight), strings.Compare(a.edge, b.edge))
	})
	roads = slices.DeleteFunc(roads, func(r road) bool { return r.weight < roads[0].weight/5 })

	// Start far apart, and close up until there are enough.
	var picked []road
	for apart := 12800.0; apart >= 100 && len(picked) < count; apart /= 2 {
		picked = nil
		for _, r := range roads {
			if !slices.ContainsFunc(picked, func(p road) bool { return p.middle.Distance(r.middle) < apart }) {
				picked = append(picked, r)
			}
			if len(picked) == count {
				break
			}
		}
	}
	return picked
}

// laneSuffix is the end of a detector's id that tells the lanes of a set apart.
var laneSuffix = regexp.MustCompile(`[-_. ]+(?:l|lane)?\d+$`)

// groupDetectors makes a set of the detectors that lie side by side.
func groupDetectors(detectors []schema.Detector) []schema.LoopSet {
	detectors = slices.Clone(detectors)
	slices.SortFunc(detectors, func(a, b schema.Detector) int {
		return cmp.Or(strings.Compare(a.EdgeID, b.EdgeID), cmp.Compare(a.PosM, b.PosM), strings.Compare(a.ID, b.ID))
	})
	var groups [][]schema.Detector
	open := 0 // the first group that later detectors can still join
	for _, d := range detectors {
		beside := func(other schema.Detector) bool {
			return other.EdgeID == d.EdgeID && d.PosM-other.PosM <= sameSetMetres
		}
		sameLane := func(other schema.Detector) bool { return other.LaneIndex == d.LaneIndex }
		for open < len(groups) && !beside(groups[open][0]) {
			open++
		}
		i := open
		for i < len(groups) && slices.ContainsFunc(groups[i], sameLane) {
			i++
		}
		if i == len(groups) {
			groups = append(groups, nil)
		}
		groups[i] = append(groups[i], d)
	}

	stems := map[string]int{}
	for _, group := range groups {
		slices.SortFunc(group, func(a, b schema.Detector) int { return a.LaneIndex - b.LaneIndex })
		stems[stem(group)]++
		stems[group[0].ID]++
	}
	sets := make([]schema.LoopSet, len(groups))
	for i, group := range groups {
		// Detectors' ids are unique, so the first one's serves where the stem does not.
		sets[i].ID = group[0].ID
		if name := stem(group); name != "" && stems[name] == 1 {
			sets[i].ID = name
		}
		for _, d := range group {
			sets[i].Detectors = append(sets[i].Detectors, d.ID)
		}
	}
	slices.SortFunc(sets, func(a, b schema.LoopSet) int { return strings.Compare(a.ID, b.ID) })
	return sets
}

// stem returns what the ids of several detectors share but for their lane, or "".
func stem(group []schema.Detector) string {
	name := laneSuffix.ReplaceAllString(group[0].ID, "")
	differs := func(d schema.Detector) bool { return laneSuffix.ReplaceAllString(d.ID, "") != name }
	if len(group) == 1 || slices.ContainsFunc(group, differs) {
		return ""
	}
	return name
}
