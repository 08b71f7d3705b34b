package report

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	template "github.com/DataDog/datadog-agent/pkg/template/html"

	"github.com/tracekit/tracekit/internal/base/geo"
	"github.com/tracekit/tracekit/schema"
)

type mapView struct {
	Width, Height float64
	Tall          bool
	Image         template.URL
	Roads         string
	Markers       []marker
	// Kinds are those of the sensors, and Named the sensors that have a label.
	Kinds      []string
	Named      []marker
	Unlabelled int
	ScaleBar   tick
}

// marker is a sensor, an event or the place of a diagram. X and Y are in percent of the map.
type marker struct {
	Label, ID, Kind string
	X, Y            float64
	// LabelX and LabelY are in pixels from there, since text does not grow with the map.
	LabelX, LabelY float64
	View           string // This is the path of a field of view.
	onMap          point
}

func routeMarker(label string, onMap point) marker {
	return marker{Label: label, ID: label, Kind: "route", onMap: onMap}
}

var markerKinds = map[schema.Table]string{
	schema.Loops: "loop", schema.Cameras: "camera", schema.Tolls: "toll",
	schema.Plates: "plate", schema.Radars: "radar", schema.Signals: "signal",
}

// mapView draws the traffic, the sensors and some other markers.
func (ms *measurements) mapView(others []marker) (v mapView, err error) {
	r := ms.traffic
	v = mapView{Width: r.width, Height: r.height, Tall: r.height > 1.2*r.width, Roads: ms.roadPath()}
	metres := niceStep(r.width / r.scale / 8)
	v.ScaleBar = tick{full * metres * r.scale / r.width, fmt.Sprintf("%g m", metres)}
	if metres >= 1000 {
		v.ScaleBar.Label = fmt.Sprintf("%g km", metres/1000)
	}
	sensors := ms.sensorMarkers()
	for _, mark := range sensors {
		if !slices.Contains(v.Kinds, mark.Kind) {
			v.Kinds = append(v.Kinds, mark.Kind)
		}
		if mark.Label != "" {
			v.Named = append(v.Named, mark)
		}
	}
	v.Unlabelled = len(sensors) - len(v.Named)
	v.Markers = slices.Concat(sensors, others)
	for i := range v.Markers {
		mark := &v.Markers[i]
		mark.X, mark.Y = full*mark.onMap.x/r.width, full*mark.onMap.y/r.height
	}
	v.placeLabels(r)
	v.Image, err = r.image(ms.manifest.IsReal())
	return v, err
}

func (ms *measurements) sensorMarkers() (markers []marker) {
	for _, s := range ms.sites {
		kind := cmp.Or(markerKinds[s.kind], "sensor")
		mark := marker{Label: s.label, ID: s.id, Kind: kind, onMap: ms.traffic.project(s.at)}
		if s.view != nil {
			mark.View = wedge(mark.onMap, s.view.RangeM*ms.traffic.scale, s.view.Bearing, s.view.FOV)
		}
		markers = append(markers, mark)
	}
	return markers
}

// roadPath draws the edges that touch the map. It leaves out points too close to be seen, which keeps a city small.
func (ms *measurements) roadPath() string {
	const leastStep = 1.0
	var b strings.Builder
	for _, e := range ms.network.edges {
		var points []point
		for i, p := range e.line.points {
			p = ms.traffic.project(p)
			if i == 0 || i == len(e.line.points)-1 || p.minus(points[len(points)-1]).length() >= leastStep {
				points = append(points, p)
			}
		}
		if !slices.ContainsFunc(points, ms.traffic.covers) && e.samples == 0 {
			continue
		}
		command := "M"
		for _, p := range points {
			fmt.Fprintf(&b, "%s%.1f %.1f", command, p.x, p.y)
			command = " "
		}
	}
	return b.String()
}

func wedge(at point, radius, bearing, fov float64) string {
	const pieces = 36
	var points []point
	if fov < 360 {
		points = append(points, at)
	}
	for i := range pieces + 1 {
		sin, cos := geo.SinCos(bearing + fov*(float64(i)/pieces-0.5))
		points = append(points, point{at.x + radius*sin, at.y - radius*cos})
	}
	return path(points) + "Z"
}
