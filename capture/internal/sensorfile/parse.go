package sensorfile

import (
	"fmt"
	"math"
	"time"

	"go.yaml.in/yaml/v3"

	"github.com/tracekit/tracekit/internal/base/geo"
	"github.com/tracekit/tracekit/internal/base/simtime"
	"github.com/tracekit/tracekit/internal/base/textfile"
	"github.com/tracekit/tracekit/internal/base/words"
	"github.com/tracekit/tracekit/noise"
	"github.com/tracekit/tracekit/schema"
)

func parse(name string, data []byte) (*File, error) {
	root, err := textfile.YAML(data)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", name, err)
	}
	if root == nil {
		return nil, fmt.Errorf("%s: it is empty: describe some sensors in it, or leave --sensors out", name)
	}
	f := newFile(name)
	p := &parser{problems: problems{file: name}}
	f.keys = p.mapping(root, "the file", fields{
		"period":  func(n *yaml.Node) { p.period(n, f) },
		"loops":   func(n *yaml.Node) { f.loops = sensorList(p, n, "loop", p.loop) },
		"cameras": func(n *yaml.Node) { f.cameras = sensorList(p, n, "camera", p.camera) },
		"tolls":   func(n *yaml.Node) { f.tolls = sensorList(p, n, "toll", p.camera) },
		"probes":  func(n *yaml.Node) { p.probes(n, &f.probes) },
		"noise":   func(n *yaml.Node) { p.noise(n, &f.Noise) },
	})
	return f, p.problems.err()
}

func (p *parser) period(n *yaml.Node, f *File) {
	text := p.text(n, "period")
	period, err := simtime.Parse(text.value)
	if text.value != "" && (err != nil || period <= 0 || period > maxPeriod) {
		p.problems.add(text.line, "period is %q: write a time from 1ms to 24h, such as 1s or 500ms", text.value)
	}
	f.period = located[time.Duration]{period, text.line}
}

// sensorList reads the sensors of one kind, whose ids must differ.
func sensorList[S any](p *parser, n *yaml.Node, kind string, read func(*yaml.Node, string) (S, located[string])) []S {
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
		sensor, id := read(item, "a "+kind)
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

func (p *parser) loop(n *yaml.Node, what string) (loop, located[string]) {
	var l loop
	before := p.problems.count()
	has := p.mapping(n, what, fields{
		"id":        func(n *yaml.Node) { l.id = p.text(n, "id") },
		"detectors": func(n *yaml.Node) { l.detectors = p.texts(n, "detectors") },
		"edge":      func(n *yaml.Node) { l.edge = p.text(n, "edge") },
		"pos":       func(n *yaml.Node) { l.pos = located[float64]{p.number(n, "pos", "m", -1e6, 1e6), n.Line} },
	})
	own, placed := has["detectors"] > 0, has["edge"] > 0
	if p.problems.count() == before && (own == placed || placed != (has["pos"] > 0)) {
		p.problems.add(n.Line, "loop %q needs either detectors, or edge and pos", l.id.value)
	}
	return l, l.id
}

func (p *parser) camera(n *yaml.Node, what string) (camera, located[string]) {
	c := newCamera()
	before := p.problems.count()
	has := p.mapping(n, what, fields{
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

func (p *parser) noise(n *yaml.Node, figures *schema.Noise) {
	if n.Kind == yaml.ScalarNode && n.Value == "none" {
		*figures = noise.None()
		return
	}
	camera := func(what string, c *schema.CameraNoise) func(*yaml.Node) {
		return func(n *yaml.Node) {
			p.mapping(n, what, fields{
				"miss":     p.share(&c.Miss, "miss"),
				"speed":    p.share(&c.Speed, "speed"),
				"distance": p.share(&c.Distance, "distance"),
			})
		}
	}
	p.mapping(n, "noise", fields{
		"loops": func(n *yaml.Node) {
			p.mapping(n, "the loops' noise", fields{
				"miss":     p.share(&figures.Loops.Miss, "miss"),
				"spurious": p.share(&figures.Loops.Spurious, "spurious"),
			})
		},
		"cameras": camera("the cameras' noise", &figures.Cameras),
		"tolls":   camera("the tolls' noise", &figures.Tolls),
		"probes": func(n *yaml.Node) {
			p.mapping(n, "the probes' noise", fields{
				"position_m": p.into(&figures.Probes.PositionM, "position_m", "m", 0, 2000),
				"speed_kmh":  p.into(&figures.Probes.SpeedKMH, "speed_kmh", "km/h", 0, 100),
			})
		},
	})
}

func values(texts []located[string]) []string {
	var plain []string
	for _, text := range texts {
		plain = append(plain, text.value)
	}
	return plain
}
