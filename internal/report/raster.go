package report

import (
	"bytes"
	"encoding/base64"
	"image"
	"image/color"
	"image/png"
	"math"
	"slices"

	template "github.com/DataDog/datadog-agent/pkg/template/html"

	"github.com/tracekit/tracekit/internal/base/geo"
	"github.com/tracekit/tracekit/schema"
)

const (
	mapSide   = 960.0 // This is the longer side, in the map's units.
	mapPixels = 2     // A unit has this many, so that the map prints sharply.
)

var dotColour = color.NRGBA{G: 114, B: 178, A: 255}

// raster sums the speeds seen in each pixel of the map.
type raster struct {
	centre        geo.Point
	scale         float64 // This many units make a metre.
	width, height float64
	sums, counts  []float32
	hasBounds     bool
	// all counts the positions, and fast those at a speed that no town has.
	all, fast int64
}

// newRaster takes nil where there is nothing to draw.
func newRaster(b *schema.Bounds) *raster {
	r := &raster{scale: 1, width: mapSide, height: mapSide / 3, hasBounds: b != nil}
	if b != nil {
		r.centre = geo.Point{Lat: (b.South + b.North) / 2, Lon: (b.West + b.East) / 2}
		east, north := geo.MetresPerDegree(r.centre.Lat)
		const margin = 300
		across := math.Abs(east*(b.East-b.West))*1.08 + margin
		along := math.Abs(north*(b.North-b.South))*1.08 + margin
		r.scale = mapSide / max(across, along)
		r.width = math.Ceil(min(max(across*r.scale, mapSide/2), mapSide))
		r.height = math.Ceil(min(max(along*r.scale, mapSide/3), mapSide))
	}
	r.sums = make([]float32, int(r.width*r.height)*mapPixels*mapPixels)
	r.counts = slices.Clone(r.sums)
	return r
}

// project turns metres from the centre into the map's units.
func (r *raster) project(p point) point {
	return point{r.width/2 + p.x*r.scale, r.height/2 - p.y*r.scale}
}

func (r *raster) covers(p point) bool { return p.x >= 0 && p.x < r.width && p.y >= 0 && p.y < r.height }

func (r *raster) pixel(p point) int {
	return int(p.y*mapPixels)*int(r.width)*mapPixels + int(p.x*mapPixels)
}

// add takes a point that the map covers.
func (r *raster) add(p point, kmh float64) {
	at := r.pixel(p)
	r.sums[at] += float32(kmh)
	r.counts[at]++
	r.all++
	if kmh > fastKMH {
		r.fast++
	}
}

// hasTraffic reports whether there is a position in the box that reaches some way to each side of a point.
func (r *raster) hasTraffic(middle, half point) bool {
	for y := middle.y - half.y; y <= middle.y+half.y; y += 1.0 / mapPixels {
		for x := middle.x - half.x; x <= middle.x+half.x; x += 1.0 / mapPixels {
			if p := (point{x, y}); r.covers(p) && r.counts[r.pixel(p)] > 0 {
				return true
			}
		}
	}
	return false
}

// used returns the pixels that have a position.
func (r *raster) used() (pixels []image.Point) {
	width := int(r.width) * mapPixels
	for at, count := range r.counts {
		if count > 0 {
			pixels = append(pixels, image.Pt(at%width, at/width))
		}
	}
	return pixels
}

// speedAround returns the mean speed in a pixel and its neighbours.
func (r *raster) speedAround(p image.Point) float64 {
	width, height := int(r.width)*mapPixels, int(r.height)*mapPixels
	var sum, count float32
	for y := max(p.Y-1, 0); y <= min(p.Y+1, height-1); y++ {
		for x := max(p.X-1, 0); x <= min(p.X+1, width-1); x++ {
			sum += r.sums[y*width+x]
			count += r.counts[y*width+x]
		}
	}
	return float64(sum / count)
}

// speeds draws the roads wide enough for a phone, and then narrow, so that none hides its neighbour.
func (r *raster) speeds(picture *image.NRGBA, scale speedScale) {
	pixels := r.used()
	for _, radius := range []float64{3.5, 1.5} {
		for _, p := range pixels {
			disc(picture, p, radius, scale.colour(r.speedAround(p)))
		}
	}
}

// dots draws a disc at each position. The fewer there are, the larger they must be to be seen.
func (r *raster) dots(picture *image.NRGBA) {
	pixels := r.used()
	radius := min(max(200/math.Sqrt(float64(len(pixels))), 1.5), 7)
	for _, p := range pixels {
		disc(picture, p, radius, dotColour)
	}
}

func disc(picture *image.NRGBA, centre image.Point, radius float64, colour color.NRGBA) {
	most := int(radius)
	for y := -most; y <= most; y++ {
		for x := -most; x <= most; x++ {
			if float64(x*x+y*y) <= radius*radius {
				picture.SetNRGBA(centre.X+x, centre.Y+y, colour)
			}
		}
	}
}

func (r *raster) image(isReal bool) (template.URL, error) {
	picture := image.NewNRGBA(image.Rect(0, 0, int(r.width)*mapPixels, int(r.height)*mapPixels))
	if isReal {
		r.dots(picture)
	} else {
		r.speeds(picture, r.speedScale())
	}
	return dataURL(picture)
}

func dataURL(picture image.Image) (template.URL, error) {
	var encoded bytes.Buffer
	err := png.Encode(&encoded, picture)
	return template.URL("data:image/png;base64," + base64.StdEncoding.EncodeToString(encoded.Bytes())), err
}
