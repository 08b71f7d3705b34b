package report

import (
	"bytes"
	"cmp"
	"encoding/base64"
	"fmt"
	"html/template"
	"image"
	"image/color"
	"image/png"
	"math"
	"slices"
	"strings"

	"github.com/tracekit/tracekit/internal/base/geo"
	"github.com/tracekit/tracekit/schema"
)

const (
	mapSide   = 960.0 // This is the longer side, in the drawing's units.
	mapPixels = 2     // A unit has this many, so that the map prints sharply.
	topSpeed  = 120.0 // The colour scale ends here, in km/h.
)

// speedColours run from a queue to free flow, and stay apart in grey and for the colour-blind.
var speedColours = []color.NRGBA{
	{R: 165, B: 38}, {R: 236, G: 99, B: 56}, {R: 240, G: 185, B: 70}, {R: 110, G: 175, B: 210}, {R: 49, G: 84, B: 160},
}

var dotColour = color.NRGBA{G: 114, B: 178, A: 255}

// raster sums the speeds seen in each pixel of the map.
type raster struct {
	centre        geo.Point
	scale         float64 // This many units make a metre.
	width, height float64
	sums, counts  []float32
	hasBounds     bool
}

// newRaster takes nil where there is nothing to draw.
func newRaster(b *schema.Bounds) *raster {
	r := &raster{scale: 1, width: mapSide, height: mapSide / 3, hasBounds: b != nil}
	if b != nil {
		r.centre = geo.Point{Lat: (b.South + b.North) / 2, Lon: (b.West + b.East) / 2}
		east, north := geo.MetresPerDegree(r.centre.Lat)
		const margin = 500
		across := math.Abs(east*(b.East-b.West))*1.06 + margin
		along := math.Abs(north*(b.North-b.South))*1.06 + margin
		r.scale = mapSide / max(across, along)
		r.width = math.Ceil(min(max(across*r.scale, mapSide/2), mapSide))
		r.height = math.Ceil(min(max(along*r.scale, mapSide/4), mapSide))
	}
	r.sums = make([]float32, int(r.width*r.height)*mapPixels*mapPixels)
	r.counts = slices.Clone(r.sums)
	return r
}

func (r *raster) project(p geo.Point) (x, y float64) {
	east, north := r.centre.Offset(p)
	return r.width/2 + east*r.scale, r.height/2 - north*r.scale
}

func (r *raster) add(p geo.Point, speed float64) {
	if x, y := r.project(p); x >= 0 && x < r.width && y >= 0 && y < r.height {
		at := int(y*mapPixels)*int(r.width)*mapPixels + int(x*mapPixels)
		r.sums[at] += float32(speed)
		r.counts[at]++
	}
}

// speeds colours each pixel by the mean speed around it, which also gives a lane some width.
func (r *raster) speeds(picture *image.NRGBA) {
	width, height := picture.Rect.Dx(), picture.Rect.Dy()
	for y := 1; y < height-1; y++ {
		for x := 1; x < width-1; x++ {
			var sum, count float32
			for i := range 9 {
				at := (y+i/3-1)*width + x + i%3 - 1
				sum += r.sums[at]
				count += r.counts[at]
			}
			if count > 0 {
				picture.SetNRGBA(x, y, speedColour(float64(sum/count)))
			}
		}
	}
}

// dots draws a disc at each position. The fewer there are, the larger they must be to be seen.
func (r *raster) dots(picture *image.NRGBA) {
	var centres []image.Point
	for at, count := range r.counts {
		if count > 0 {
			centres = append(centres, image.Pt(at%picture.Rect.Dx(), at/picture.Rect.Dx()))
		}
	}
	radius := min(max(200/math.Sqrt(float64(len(centres))), 1.5), 7)
	reach := int(radius)
	for _, centre := range centres {
		for y := -reach; y <= reach; y++ {
			for x := -reach; x <= reach; x++ {
				if float64(x*x+y*y) <= radius*radius {
					picture.SetNRGBA(centre.X+x, centre.Y+y, dotColour)
				}
			}
		}
	}
}

func (r *raster) image(m *schema.Manifest) (template.URL, error) {
	picture := image.NewNRGBA(image.Rect(0, 0, int(r.width)*mapPixels, int(r.height)*mapPixels))
	if m.IsReal() {
		r.dots(picture)
	} else {
		r.speeds(picture)
	}
	var encoded bytes.Buffer
	err := png.Encode(&encoded, picture)
	return template.URL("data:image/png;base64," + base64.StdEncoding.EncodeToString(encoded.Bytes())), err
}

func speedColour(kmh float64) color.NRGBA {
	if math.IsNaN(kmh) {
		return color.NRGBA{R: 120, G: 120, B: 120, A: 255}
	}
	step, part := math.Modf(min(max(kmh/topSpeed, 0), 0.999) * float64(len(speedColours)-1))
	a, b := speedColours[int(step)], speedColours[int(step)+1]
	mix := func(a, b uint8) uint8 { return uint8(float64(a) + part*(float64(b)-float64(a))) }
	return color.NRGBA{R: mix(a.R, b.R), G: mix(a.G, b.G), B: mix(a.B, b.B), A: 255}
}

type mapView struct {
	Width, Height float64
	Tall          bool
	Image         template.URL
	Markers       []marker
	ScaleBar      tick
	Colours       []string
	Labelled      bool
}

type marker struct {
	Label, ID, Kind      string
	X, Y, LabelX, LabelY float64
	View                 string // This is the path of a field of view.
}

func (m *marker) overlaps(other marker) bool {
	return math.Abs(m.LabelX-other.LabelX) < 24 && math.Abs(m.LabelY-other.LabelY) < 14
}

func (r *raster) view(m *schema.Manifest) (v mapView, err error) {
	v = mapView{Width: r.width, Height: r.height, Tall: r.height > 1.2*r.width}
	metres := niceStep(r.width / r.scale / 6)
	v.ScaleBar = tick{metres * r.scale, fmt.Sprintf("%g m", metres)}
	if metres >= 1000 {
		v.ScaleBar.Label = fmt.Sprintf("%g km", metres/1000)
	}
	for _, c := range speedColours {
		v.Colours = append(v.Colours, fmt.Sprintf("#%02x%02x%02x", c.R, c.G, c.B))
	}
	v.Markers = r.markers(m)
	v.Labelled = len(v.Markers) <= mostLabels
	v.Image, err = r.image(m)
	return v, err
}

// mostLabels is the most sensors that the map labels.
const mostLabels = 24

var markerKinds = map[schema.Table]string{
	schema.Loops: "loop", schema.Cameras: "camera", schema.Tolls: "toll",
	schema.Plates: "plate", schema.Radars: "radar", schema.Signals: "signal",
}

// markers places every listed sensor.
func (r *raster) markers(m *schema.Manifest) []marker {
	var markers []marker
	for _, d := range m.SensorDescriptors() {
		kind := cmp.Or(markerKinds[d.Table], "sensor")
		specs := m.Sensors.CamerasOf(d.Table)
		for i, sensor := range d.Sensors {
			mark := marker{Label: fmt.Sprint(strings.ToUpper(d.Name[:1]), i+1), ID: sensor.ID, Kind: kind}
			mark.X, mark.Y = r.project(geo.Point(sensor.At))
			// A camera often stands where another sensor does, so its label goes on the other side.
			mark.LabelX, mark.LabelY = mark.X-22, mark.Y
			if d.Table == schema.Cameras {
				mark.LabelX = mark.X + 22
			}
			for len(markers) < mostLabels && slices.ContainsFunc(markers, mark.overlaps) {
				mark.LabelY += 4
			}
			if len(specs) > 0 {
				mark.View = wedge(mark.X, mark.Y, specs[i].RangeM*r.scale, specs[i].Bearing, specs[i].FOV)
			}
			markers = append(markers, mark)
		}
	}
	return markers
}

func wedge(x, y, radius, bearing, fov float64) string {
	const pieces = 36
	var points []point
	if fov < 360 {
		points = append(points, point{x, y})
	}
	for i := range pieces + 1 {
		sin, cos := geo.SinCos(bearing + fov*(float64(i)/pieces-0.5))
		points = append(points, point{x + radius*sin, y - radius*cos})
	}
	return path(points) + "Z"
}
