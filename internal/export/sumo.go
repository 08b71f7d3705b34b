package export

import (
	"context"
	"encoding/csv"
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"maps"
	"math"
	"slices"

	"github.com/tracekit/tracekit/internal/base/simtime"
	"github.com/tracekit/tracekit/internal/base/words"
	"github.com/tracekit/tracekit/schema"
)

// This file has the formats of SUMO's tools that build traffic from counts.

func writeXML(w io.Writer, document any) error {
	if _, err := io.WriteString(w, xml.Header); err != nil {
		return err
	}
	encoder := xml.NewEncoder(w)
	encoder.Indent("", "    ")
	if err := encoder.Encode(document); err != nil {
		return err
	}
	_, err := io.WriteString(w, "\n")
	return err
}

type edgeCount struct {
	ID      string `xml:"id,attr"`
	Entered int    `xml:"entered,attr"`
}

// countsForRouteSampler writes SUMO's edgeData.
func countsForRouteSampler(ctx context.Context, j *job, w io.Writer) (rows int, _ error) {
	type interval struct {
		ID    string      `xml:"id,attr"`
		Begin string      `xml:"begin,attr"`
		End   string      `xml:"end,attr"`
		Edges []edgeCount `xml:"edge"`
	}
	var data struct {
		XMLName   xml.Name   `xml:"data"`
		Intervals []interval `xml:"interval"`
	}
	counted, err := readCounts(ctx, j)
	if err != nil {
		return 0, err
	}
	lanes, err := j.lanesWithLoops(ctx)
	if err != nil {
		return 0, err
	}
	for _, in := range counted {
		edges := sumLanes(in.lanes, lanes)
		data.Intervals = append(data.Intervals,
			interval{"tracekit", number(in.begin.Seconds()), number(in.end.Seconds()), edges})
		rows += len(edges)
	}
	return rows, writeXML(w, data)
}

// lanesWithLoops returns how many lanes of each edge have a loop, and warns where that is not all of them.
func (j *job) lanesWithLoops(ctx context.Context) (map[string]int, error) {
	detectors := j.detectors()
	counts, seen := map[string]int{}, map[laneKey]bool{}
	for _, set := range j.manifest.Sensors.Loops {
		for _, id := range set.Detectors {
			if lane := laneOf(detectors[id]); !seen[lane] {
				seen[lane] = true
				counts[lane.edge]++
			}
		}
	}
	if _, hasRoads := j.manifest.Tables[schema.Roads]; !hasRoads {
		return counts, nil
	}
	roads, err := j.roads(ctx)
	partly := slices.DeleteFunc(slices.Sorted(maps.Keys(counts)), func(edge string) bool {
		return counts[edge] >= len(roads[edge])
	})
	if len(partly) > 0 {
		j.Warn(fmt.Sprintf("edge %s has a lane without a loop, and its count lacks what drives there",
			words.Some(partly, 5)))
	}
	return counts, err
}

type laneKey struct {
	edge  string
	index int
}

func laneOf(d schema.Detector) laneKey { return laneKey{d.EdgeID, d.LaneIndex} }

// sumLanes takes the mean of each lane's loops. It leaves out an edge on which a lane has had none at work.
func sumLanes(counted []laneCount, lanesWithLoops map[string]int) (edges []edgeCount) {
	loops := map[laneKey]int{}
	for _, c := range counted {
		loops[laneOf(c.detector)]++
	}
	working, totals := map[string]int{}, map[string]float64{}
	for lane := range loops {
		working[lane.edge]++
	}
	for _, c := range counted {
		totals[c.detector.EdgeID] += float64(c.vehicles) / float64(loops[laneOf(c.detector)])
	}
	for _, edge := range slices.Sorted(maps.Keys(totals)) {
		if working[edge] == lanesWithLoops[edge] {
			edges = append(edges, edgeCount{edge, int(math.Round(totals[edge]))})
		}
	}
	return edges
}

// flowrouterID starts with a letter, so that a spreadsheet takes none for a formula or a number.
func flowrouterID(d schema.Detector) string { return "loop_" + d.ID }

// countsForFlowrouter puts every vehicle in the column for cars (PKW), since flowrouter reads no other.
func countsForFlowrouter(ctx context.Context, j *job, w io.Writer) (int, error) {
	counted, err := readCounts(ctx, j)
	if err != nil {
		return 0, err
	}
	rows := [][]string{{"Detector", "Time", "qPKW", "vPKW"}}
	for _, in := range counted {
		if in.isShort { // The file gives only each interval's begin, so flowrouter would spread these counts too thin.
			j.Warn(fmt.Sprintf("%s to %s is only part of an interval, and is left out: choose an --every that divides "+
				"the dataset's begin and end", simtime.Format(in.begin), simtime.Format(in.end)))
			continue
		}
		for _, lane := range in.lanes {
			speed := number(round(lane.speeds / float64(max(lane.timed, 1))))
			minute := number(in.begin.Minutes())
			rows = append(rows, []string{flowrouterID(lane.detector), minute, fmt.Sprint(lane.vehicles), speed})
		}
	}
	if len(rows) == 1 {
		return 0, errors.New("no loop has reported throughout a whole interval: choose a shorter --every")
	}
	out := csv.NewWriter(w)
	out.Comma = ';'
	return len(rows) - 1, out.WriteAll(rows)
}

// detectorsForFlowrouter writes where the detectors of countsForFlowrouter are.
func detectorsForFlowrouter(_ context.Context, j *job, w io.Writer) (int, error) {
	type definition struct {
		ID   string `xml:"id,attr"`
		Lane string `xml:"lane,attr"`
		Pos  string `xml:"pos,attr"`
	}
	var file struct {
		XMLName     xml.Name     `xml:"detectors"`
		Definitions []definition `xml:"detectorDefinition"`
	}
	inUse := map[string]bool{}
	for _, set := range j.manifest.Sensors.Loops {
		for _, id := range set.Detectors {
			inUse[id] = true
		}
	}
	for _, d := range j.manifest.Detectors {
		if inUse[d.ID] {
			lane := fmt.Sprintf("%s_%d", d.EdgeID, d.LaneIndex)
			file.Definitions = append(file.Definitions, definition{flowrouterID(d), lane, number(d.PosM)})
		}
	}
	if len(file.Definitions) == 0 {
		return 0, errors.New("an .xml file lists the loops for flowrouter, and the dataset has none: write .geojson")
	}
	return len(file.Definitions), writeXML(w, file)
}
