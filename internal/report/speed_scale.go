package report

import (
	"fmt"
	"image/color"
	"math"
)

// fastKMH is a speed that hardly any vehicle reaches in a town.
const fastKMH = 70

// speedColours run from a queue to free flow, and stay apart for the colour-blind.
var speedColours = []color.NRGBA{
	{R: 165, B: 38}, {R: 236, G: 99, B: 56}, {R: 240, G: 185, B: 70}, {R: 110, G: 175, B: 210}, {R: 49, G: 84, B: 160},
}

// speedScale gives a speed its colour, on the map and in the diagrams. It ends at Top, in km/h.
type speedScale struct{ Top float64 }

// speedScale is shorter in a town, where the motorway's would make every street look jammed.
func (r *raster) speedScale() speedScale {
	if r.fast < r.all/50 {
		return speedScale{60}
	}
	return speedScale{120}
}

func (s speedScale) colour(kmh float64) color.NRGBA {
	if math.IsNaN(kmh) {
		return color.NRGBA{R: 120, G: 120, B: 120, A: 255}
	}
	step, part := math.Modf(min(max(kmh/s.Top, 0), 0.999) * float64(len(speedColours)-1))
	a, b := speedColours[int(step)], speedColours[int(step)+1]
	mix := func(a, b uint8) uint8 { return uint8(float64(a) + part*(float64(b)-float64(a))) }
	return color.NRGBA{R: mix(a.R, b.R), G: mix(a.G, b.G), B: mix(a.B, b.B), A: 255}
}

// speedStop is one of the colours of the key.
type speedStop struct {
	At, KMH float64
	Colour  string
}

// stops returns the key's colours.
func (s speedScale) stops() (stops []speedStop) {
	for i, c := range speedColours {
		share := float64(i) / float64(len(speedColours)-1)
		stops = append(stops, speedStop{full * share, s.Top * share, fmt.Sprintf("#%02x%02x%02x", c.R, c.G, c.B)})
	}
	return stops
}
