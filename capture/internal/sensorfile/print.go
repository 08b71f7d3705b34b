package sensorfile

import (
	"bytes"
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/tracekit/tracekit/internal/sensing"
	"github.com/tracekit/tracekit/schema"
)

// Print returns the sensors file that gives a capture's sensors, noise and faults.
func Print(m *schema.Manifest) ([]byte, error) {
	s := &m.Sensors
	if len(s.Probes.IDs)+len(s.Probes.Within) > 0 {
		return nil, errors.New("it is a slice that keeps only some probes, which no sensors file can say: " +
			"take the sensors of the dataset that it was cut from")
	}
	p := &printer{manifest: m}
	p.line("period: %s", duration(s.PeriodMS))
	var periods []string
	for _, t := range slices.Sorted(maps.Keys(s.Periods)) {
		periods = append(periods, t.String()+": "+duration(s.Periods[t]))
	}
	p.pairs("periods", periods)
	p.measures(s.Measures)
	p.loops(schema.Loops)
	p.loops(schema.Plates)
	for _, t := range []schema.Table{schema.Cameras, schema.Tolls, schema.Radars} {
		p.cameras(t)
	}
	if len(s.Signals) > 0 {
		p.line("signals: [%s]", quote(s.IDs(schema.Signals)...))
	}
	probes := []string{"share: " + number(s.Probes.Share), fmt.Sprint("sources: ", s.Probes.Sources)}
	p.pairs("probes", withList(probes, "types", s.Probes.Types))
	p.noise(m.Noise)
	p.faults()
	return p.Bytes(), nil
}

type printer struct {
	bytes.Buffer
	manifest *schema.Manifest
}

func (p *printer) line(format string, args ...any) { fmt.Fprintf(p, format+"\n", args...) }

// pairs writes a key with a mapping on one line, unless that is empty.
func (p *printer) pairs(key string, pairs []string) {
	if len(pairs) > 0 {
		p.line("%s: {%s}", key, strings.Join(pairs, ", "))
	}
}

// items writes a key with a list of mappings, unless that is empty.
func (p *printer) items(key string, items [][]string) {
	for i, pairs := range items {
		if i == 0 {
			p.line("%s:", key)
		}
		p.line("  - {%s}", strings.Join(pairs, ", "))
	}
}

func withList(pairs []string, key string, list []string) []string {
	if len(list) == 0 {
		return pairs
	}
	return append(pairs, key+": ["+quote(list...)+"]")
}

func number(x float64) string { return strconv.FormatFloat(x, 'f', -1, 64) }

// percent moves the decimal point, so that reading it gives the very same double.
func percent(share float64) string {
	moved, _ := strconv.ParseFloat(number(share)+"e2", 64)
	return number(moved) + "%"
}

func duration(millis int64) string { return (time.Duration(millis) * time.Millisecond).String() }

func (p *printer) measures(m schema.Measures) {
	var loops, pairs []string
	for name, measured := range map[string]bool{"occupancy": m.Occupancy, "speed": m.Speed, "class": m.Class} {
		if measured {
			loops = append(loops, name)
		}
	}
	if len(loops) > 0 {
		pairs = append(pairs, "loops: ["+strings.Join(slices.Sorted(slices.Values(loops)), ", ")+"]")
	}
	if m.Heading {
		pairs = append(pairs, "probes: [heading]")
	}
	p.pairs("measures", pairs)
}

// addedID matches what loop.detectorID returns.
var addedID = regexp.MustCompile(`^tracekit_(.+)_0@(.+)$`)

func (p *printer) loops(t schema.Table) {
	var items [][]string
	for _, set := range p.manifest.Sensors.SetsOf(t) {
		pairs := []string{"id: " + quote(set.ID)}
		if edge, pos, added := placeOf(set); added {
			pairs = append(pairs, "edge: "+quote(edge), "pos: "+pos)
		} else {
			pairs = withList(pairs, "detectors", set.Detectors)
		}
		items = append(items, withOwnNoise(pairs, set.Noise))
	}
	p.items(t.String(), items)
}

// placeOf returns the edge and pos of a set whose detectors tracekit has added, and which the scenario so lacks.
func placeOf(set schema.LoopSet) (edge, pos string, added bool) {
	if len(set.Detectors) == 0 {
		return "", "", false
	}
	match := addedID.FindStringSubmatch(set.Detectors[0])
	if match == nil {
		return "", "", false
	}
	return match[1], match[2], true
}

func (p *printer) cameras(t schema.Table) {
	var items [][]string
	for _, c := range p.manifest.Sensors.CamerasOf(t) {
		pairs := []string{
			"id: " + quote(c.ID), fmt.Sprintf("at: {lat: %s, lon: %s}", number(c.At.Lat), number(c.At.Lon)),
			"bearing: " + number(c.Bearing), "fov: " + number(c.FOV), "range: " + number(c.RangeM),
		}
		if !slices.Contains(c.Edges, sensing.NoEdge) {
			pairs = withList(pairs, "edges", c.Edges)
		}
		items = append(items, withOwnNoise(pairs, c.Noise))
	}
	p.items(t.String(), items)
}

func withOwnNoise(pairs []string, own schema.SensorNoise) []string {
	var figures []string
	for name, figure := range map[string]*float64{
		"miss": own.Miss, "spurious": own.Spurious, "occupancy": own.Occupancy, "speed": own.Speed,
		"class": own.Class, "distance": own.Distance, "misread": own.Misread,
	} {
		if figure != nil {
			figures = append(figures, name+": "+percent(*figure))
		}
	}
	if len(figures) == 0 {
		return pairs
	}
	slices.Sort(figures)
	return append(pairs, "noise: {"+strings.Join(figures, ", ")+"}")
}

// noise leaves out the figures of the sensors and measures that the dataset does not have.
func (p *printer) noise(n schema.Noise) {
	if n.IsNone() {
		p.line("noise: none")
		return
	}
	s := &p.manifest.Sensors
	when := func(used bool, pair string) []string {
		if used {
			return []string{pair}
		}
		return nil
	}
	camera := func(c schema.CameraNoise) []string {
		return []string{"miss: " + percent(c.Miss), "speed: " + percent(c.Speed), "distance: " + percent(c.Distance)}
	}
	p.line("noise:")
	p.pairs("  loops", slices.Concat(
		[]string{"miss: " + percent(n.Loops.Miss), "spurious: " + percent(n.Loops.Spurious)},
		when(s.Measures.Occupancy, "occupancy: "+percent(n.Loops.Occupancy)),
		when(s.Measures.Speed, "speed: "+percent(n.Loops.Speed)),
		when(s.Measures.Class, "class: "+percent(n.Loops.Class))))
	p.pairs("  cameras", camera(n.Cameras))
	p.pairs("  tolls", camera(n.Tolls))
	if len(s.Radars) > 0 {
		p.pairs("  radars", camera(n.Radars))
	}
	if len(s.Plates) > 0 {
		p.pairs("  plates", []string{"miss: " + percent(n.Plates.Miss), "misread: " + percent(n.Plates.Misread)})
	}
	p.pairs("  probes", slices.Concat(
		[]string{"position_m: " + number(n.Probes.PositionM), "speed_kmh: " + number(n.Probes.SpeedKMH)},
		when(s.Measures.Heading, "heading_deg: "+number(n.Probes.HeadingDeg)),
		when(n.Probes.DriftMS > 0, "drift: "+duration(n.Probes.DriftMS))))
}

// faults leaves out those of the sensors that a slice has dropped.
func (p *printer) faults() {
	var items [][]string
	for _, f := range p.manifest.Sensors.Faults {
		ids := p.manifest.Sensors.IDs(f.Table)
		pairs := []string{"kind: " + string(f.Kind)}
		size := percent(f.Size)
		switch b := f.Box; {
		case b != nil:
			sides := []string{number(b.West), number(b.South), number(b.East), number(b.North)}
			pairs = append(pairs, "bbox: ["+strings.Join(sides, ", ")+"]")
			size = number(f.Size)
		case f.Sensor == "" && len(ids) > 0:
			pairs = append(pairs, "table: "+f.Table.String())
		case slices.Contains(ids, f.Sensor):
			pairs = append(pairs, "table: "+f.Table.String(), "sensor: "+quote(f.Sensor))
		default:
			continue
		}
		if f.BeginMS != 0 {
			pairs = append(pairs, "begin: "+duration(f.BeginMS))
		}
		if f.EndMS != 0 {
			pairs = append(pairs, "end: "+duration(f.EndMS))
		}
		if f.Kind == schema.Biased || f.Kind == schema.Noisy {
			pairs = append(pairs, "size: "+size)
		}
		if f.PerHour != 0 {
			pairs = append(pairs, "rate: "+number(f.PerHour)+"/h", "duration: "+duration(f.DurationMS))
		}
		items = append(items, pairs)
	}
	p.items("faults", items)
}
