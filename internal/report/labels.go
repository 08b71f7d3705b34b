package report

import (
	"math"

	"github.com/tracekit/tracekit/internal/base/geo"
)

// mapWidths are in pixels, from a phone's to a wide screen's. One place for a label has to suit them all.
var mapWidths = []float64{320, 400, 500, 700, 1000}

// bearings are those from a marker to its label, in order of preference.
var bearings = []float64{90, 270, 0, 180, 45, 135, 225, 315, 68, 112, 248, 292, 22, 158, 202, 338}

// placeLabels puts each label at the nearest place around its marker where it covers the least.
func (v *mapView) placeLabels(roads *raster) {
	var placed []marker
	for i := range v.Markers {
		mark := &v.Markers[i]
		if mark.Label == "" {
			continue
		}
		least := math.Inf(1)
		for _, radius := range []float64{13, 22, 34, 48, 64} {
			for _, bearing := range bearings {
				sin, cos := geo.SinCos(bearing)
				trial := *mark
				trial.LabelX, trial.LabelY = (radius+labelWidth(mark)/4)*sin, -radius*cos
				cost := v.labelCost(&trial, placed) + roadCost(&trial, roads) + radius/10
				if cost < least {
					least = cost
					*mark = trial
				}
			}
		}
		placed = append(placed, *mark)
	}
}

// A label's size is in pixels.
const labelHeight = 14

func labelWidth(mark *marker) float64 { return 8*float64(len(mark.Label)) + 3 }

// labelCost counts a label that leaves the map or covers another as far worse than one that covers a marker.
func (v *mapView) labelCost(mark *marker, placed []marker) (cost float64) {
	const unreadable, coversDot, dotSize = 100, 3, 8
	width := labelWidth(mark)
	for _, mapWidth := range mapWidths {
		scale := mapWidth / v.Width
		at := point{mark.onMap.x*scale + mark.LabelX, mark.onMap.y*scale + mark.LabelY}
		if min(at.x, mapWidth-at.x) < width/2 || min(at.y, v.Height*scale-at.y) < labelHeight/2 {
			cost += unreadable
		}
		for _, other := range placed {
			toDot := point{other.onMap.x * scale, other.onMap.y * scale}.minus(at)
			if math.Abs(toDot.x) < (width+dotSize)/2 && math.Abs(toDot.y) < (labelHeight+dotSize)/2 {
				cost += coversDot
			}
			toLabel := point{toDot.x + other.LabelX, toDot.y + other.LabelY}
			if math.Abs(toLabel.x) < (width+labelWidth(&other))/2 && math.Abs(toLabel.y) < labelHeight {
				cost += unreadable
			}
		}
	}
	return cost
}

// roadCost is what a label costs for lying on traffic, on a map of a usual width.
func roadCost(mark *marker, roads *raster) float64 {
	const usualWidth, coversRoad = 500, 3
	units := roads.width / usualWidth
	middle := point{mark.onMap.x + mark.LabelX*units, mark.onMap.y + mark.LabelY*units}
	if roads.hasTraffic(middle, point{labelWidth(mark) / 2 * units, labelHeight / 2 * units}) {
		return coversRoad
	}
	return 0
}
