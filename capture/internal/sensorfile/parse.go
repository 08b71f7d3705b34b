package sensorfile

import (
	"math"
	"strings"
	"time"

	"go.yaml.in/yaml/v3"

	"github.com/tracekit/tracekit/internal/base/geo"
	"github.com/tracekit/tracekit/internal/base/words"
	"github.com/tracekit/tracekit/schema"
)

func parse(name string, data []byte) (*File, error) {
	text, err := newText(name, data)
	if err != nil {
		return nil, err
	}
	return text.File()
}

// File parses the text.
func (t *Text) File() (*File, error) {
	f := newFile(t.name)
	p := &parser{problems: problems{file: t.name}}
	f.keys = p.mapping(t.root, "the file", fields{
		"period":   func(n *yaml.Node) { f.period = p.duration(n, "period", time.Millisecond, maxPeriod) },
		"periods":  func(n *yaml.Node) { f.periods = p.periods(n) },
		"measures": func(n *yaml.Node) { p.measures(n, &f.measures) },
		"loops":    func(n *yaml.Node) { f.loops = sensorList(p, n, schema.Loops, p.loop) },
		"plates":   func(n *yaml.Node) { f.plates = sensorList(p, n, schema.Plates, p.loop) },
		"cameras":  func(n *yaml.Node) { f.cameras = sensorList(p, n, schema.Cameras, p.camera) },
		"tolls":    func(n *yaml.Node) { f.tolls = sensorList(p, n, schema.Tolls, p.camera) },
		"radars":   func(n *yaml.Node) { f.radars = sensorList(p, n, schema.Radars, p.camera) },
		"signals":  func(n *yaml.Node) { p.signals(n, f) },
		"probes":   func(n *yaml.Node) { p.probes(n, &f.probes) },
		"noise":    func(n *yaml.Node) { p.noise(n, &f.Noise) },
		"faults":   func(n *yaml.Node) { f.faults = p.faults(n) },
	})
	return f, p.problems.err()
}

func (p *parser) periods(n *yaml.Node) map[schema.Table]located[time.Duration] {
	periods := map[schema.Table]located[time.Duration]{}
	valid := fields{}
	for t := range nouns {
		valid[t.String()] = func(n *yaml.Node) {
			periods[t] = p.duration(n, "the period of "+t.String(), time.Millisecond, maxPeriod)
		}
	}
	p.mapping(n, "periods", valid)
	return periods
}

func (p *parser) measures(n *yaml.Node, m *schema.Measures) {
	choices := func(what string, valid map[string]*bool) func(*yaml.Node) {
		return func(n *yaml.Node) {
			for _, item := range p.list(n) {
				if chosen, known := choose(p, item, "a measure of "+what, valid); known {
					*chosen = true
				}
			}
		}
	}
	p.mapping(n, "measures", fields{
		"loops":  choices("loops", map[string]*bool{"occupancy": &m.Occupancy, "speed": &m.Speed, "class": &m.Class}),
		"probes": choices("probes", map[string]*bool{"heading": &m.Heading}),
	})
}

func (p *parser) signals(n *yaml.Node, f *File) {
	items := p.list(n)
	f.allSignals = len(items) == 1 && strings.EqualFold(items[0].Value, "all")
	if !f.allSignals && len(items) > 0 {
		f.signals = p.texts(n, "signals")
	}
}

// sensorList reads the sensors of one kind, whose ids must differ.
func sensorList[S any](
	p *parser, n *yaml.Node, t schema.Table, read func(*yaml.Node, schema.Table) (S, located[string]),
) []S {
	kind := nouns[t]
	items := p.list(n)
	if len(items) > maxSensors {
		p.problems.add(n.Line, "there are %s, and the limit is %s",
			words.Count(len(items), kind), words.Number(maxSensors))
		return nil
	}
	var sensors []S
	lines := map[string]int{}
	for _, item := range items {
		before := p.problems.count()
		sensor, id := read(item, t)
		switch first, taken := lines[id.value]; {
		case p.problems.count() > before:
		case id.value == "":
			p.problems.add(item.Line, "this %s has no id: give it one", kind)
		case taken:
			p.problems.add(id.line, "the %s on line %d already has the id %q: give each its own",
				kind, first, id.value)
		}
		lines[id.value] = id.line
		sensors = append(sensors, sensor)
	}
	return sensors
}

func (p *parser) loop(n *yaml.Node, t schema.Table) (loop, located[string]) {
	l := loop{kind: nouns[t]}
	before := p.problems.count()
	has := p.mapping(n, "a "+l.kind, fields{
		"noise":     func(n *yaml.Node) { l.noise = p.ownNoise(n, t) },
		"id":        func(n *yaml.Node) { l.id = p.text(n, "id") },
		"detectors": func(n *yaml.Node) { l.detectors = p.texts(n, "detectors") },
		"edge":      func(n *yaml.Node) { l.edge = p.text(n, "edge") },
		"pos":       func(n *yaml.Node) { l.pos = located[float64]{p.number(n, "pos", "m", -1e6, 1e6), n.Line} },
	})
	own, placed := has["detectors"] > 0, has["edge"] > 0
	if p.problems.count() == before && (own == placed || placed != (has["pos"] > 0)) {
		p.problems.add(n.Line, "%s needs either detectors, or edge and pos", l.name())
	}
	return l, l.id
}

func (p *parser) camera(n *yaml.Node, t schema.Table) (camera, located[string]) {
	c := camera{fov: 180, reach: 200}
	if t == schema.Radars {
		c.reach = 150
	}
	before := p.problems.count()
	has := p.mapping(n, "a "+nouns[t], fields{
		"noise":   func(n *yaml.Node) { c.noise = p.ownNoise(n, t) },
		"id":      func(n *yaml.Node) { c.id = p.text(n, "id") },
		"at":      func(n *yaml.Node) { p.place(n, &c) },
		"bearing": p.into(&c.bearing, "bearing", "°", -360, 360),
		"fov":     p.into(&c.fov, "fov", "°", 1, 360),
		"range":   p.into(&c.reach, "range", "m", 1, maxRange),
		"edges":   func(n *yaml.Node) { c.edges = p.texts(n, "edges") },
	})
	if p.problems.count() == before && has["at"] == 0 {
		p.problems.add(n.Line, "%q has no place: add at: {lat: ..., lon: ...} or at: {x: ..., y: ...}", c.id.value)
	}
	c.bearing = math.Mod(c.bearing+360, 360)
	return c, c.id
}

func (p *parser) place(n *yaml.Node, c *camera) {
	var xy geo.XY
	at := &c.at.value
	before := p.problems.count()
	c.at.line = n.Line
	has := p.mapping(n, "at", fields{
		"lat": p.into(&at.Lat, "lat", "°", -1e7, 1e7), "lon": p.into(&at.Lon, "lon", "°", -1e7, 1e7),
		"x": p.into(&xy.X, "x", "m", -5e7, 5e7), "y": p.into(&xy.Y, "y", "m", -5e7, 5e7),
	})
	switch {
	case p.problems.count() > before:
	case len(has) == 2 && has["x"] > 0 && has["y"] > 0:
		c.xy = &xy
	case len(has) != 2 || has["lat"] == 0 || has["lon"] == 0:
		p.problems.add(n.Line, "at needs either lat and lon, or x and y")
	case at.Valid():
	case geo.Point{Lat: at.Lon, Lon: at.Lat}.Valid():
		p.problems.add(n.Line, "lat is %g, which is no latitude: lat and lon look swapped", at.Lat)
	default:
		p.problems.add(n.Line, "lat %g, lon %g is no place within %d° of the equator: "+
			"for the network's metres write x and y", at.Lat, at.Lon, geo.MaxLatitude)
	}
}

func (p *parser) probes(n *yaml.Node, fleet *schema.Fleet) {
	p.mapping(n, "probes", fields{
		"share": p.share(&fleet.Share, "share"),
		"sources": func(n *yaml.Node) {
			sources := p.number(n, "sources", "", 1, maxSources)
			fleet.Sources = int(sources)
			if sources != math.Trunc(sources) {
				p.problems.add(n.Line, "sources is %g: it must be a whole number", sources)
			}
		},
		"types": func(n *yaml.Node) { fleet.Types = values(p.texts(n, "types")) },
	})
}

func values(texts []located[string]) []string {
	var plain []string
	for _, text := range texts {
		plain = append(plain, text.value)
	}
	return plain
}
