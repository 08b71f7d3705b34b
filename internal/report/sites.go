package report

import (
	"fmt"
	"strings"
	"unicode/utf8"

	"github.com/tracekit/tracekit/internal/base/geo"
	"github.com/tracekit/tracekit/schema"
)

// sensorKey names a sensor. Two tables may use one id.
type sensorKey struct{ table, id string }

// sensorLabels gives each fixed sensor the short name that it has all over the page, such as L1 for the first loops.
// Tables with the same initial share one run of numbers.
func sensorLabels(tables []*schema.Descriptor) map[sensorKey]string {
	labels := map[sensorKey]string{}
	counts := map[string]int{}
	for _, d := range tables {
		first, _ := utf8.DecodeRuneInString(d.Name)
		initial := strings.ToUpper(string(first))
		for _, sensor := range d.Sensors {
			counts[initial]++
			labels[sensorKey{d.Name, sensor.ID}] = fmt.Sprint(initial, counts[initial])
		}
	}
	return labels
}

// site is where a fixed sensor stands.
type site struct {
	sensorKey
	kind schema.Table
	// label is empty where the map has no room for it.
	label string
	at    point
	// edges are the only ones that it watches, or else empty.
	edges []string
	// view is set for a camera, a toll or a radar.
	view *schema.Camera
}

// mostLabels is the most sensors that all get a label. Past that, only those in the charts do.
const mostLabels = 24

// findSites needs the readings, to know which sensors the charts show.
func (ms *measurements) findSites() (sites []site) {
	m := ms.manifest
	edgeOf := map[string]string{}
	for _, detector := range m.Detectors {
		edgeOf[detector.ID] = detector.EdgeID
	}
	charted := map[sensorKey]bool{}
	for _, r := range ms.readings {
		for _, id := range ms.charted(r.table) {
			charted[sensorKey{r.table.String(), id}] = true
		}
	}
	for _, d := range ms.tables {
		cameras, sets := m.Sensors.CamerasOf(d.Table), m.Sensors.SetsOf(d.Table)
		for i, sensor := range d.Sensors {
			key := sensorKey{d.Name, sensor.ID}
			s := site{sensorKey: key, kind: d.Table}
			if len(ms.labels) <= mostLabels || charted[key] {
				s.label = ms.labels[key]
			}
			s.at = metresFrom(ms.traffic.centre, geo.Point(sensor.At))
			if i < len(cameras) {
				s.view = &cameras[i]
				s.edges = cameras[i].Edges
			}
			if i < len(sets) {
				for _, detector := range sets[i].Detectors {
					s.edges = append(s.edges, edgeOf[detector])
				}
			}
			sites = append(sites, s)
		}
	}
	return sites
}
