package ingest

import (
	"fmt"
	"math"
	"strings"

	"github.com/tracekit/tracekit/internal/base/geo"
	"github.com/tracekit/tracekit/internal/base/words"
	"github.com/tracekit/tracekit/internal/filter"
	"github.com/tracekit/tracekit/internal/table"
	"github.com/tracekit/tracekit/schema"
)

// checkDegrees takes a number in any form for a latitude or longitude, even as text, and an empty text for none.
func checkDegrees(c *cell, column string) error {
	text := strings.TrimSpace(c.text)
	if text == "" {
		*c = cell{hint: null}
		return nil
	}
	// Degrees are often written as +053.3, which in any other column would stay text.
	if _, err := parseDouble(text); err != nil {
		return fmt.Errorf("its %s is %.40q, which is no number of degrees (if it means none, add --null %s)",
			column, text, words.Shell(text))
	}
	return nil
}

// positions finds the bounds of a table's rows, and counts the positions that look wrong. It changes none.
type positions struct {
	descriptor *schema.Descriptor
	bounds     *schema.Bounds
	// A projected position is past 180 degrees, and a swapped one only has its latitude past 90.
	zero, projected, swapped int64
}

func newPositions(d *schema.Descriptor) *positions { return &positions{descriptor: d} }

func (p *positions) add(b *table.Batch) {
	d := p.descriptor
	if d.Moving == nil {
		return
	}
	lats, lons := b.Column(d.Index(d.Moving.Lat)), b.Column(d.Index(d.Moving.Lon))
	for row := range b.Len() {
		at := geo.Point{Lat: lats.Float(row), Lon: lons.Float(row)}
		switch {
		case lats.IsNull(row) || lons.IsNull(row):
		case at == geo.Point{}:
			p.zero++
		case math.Abs(at.Lat) > 180 || math.Abs(at.Lon) > 180:
			p.projected++
		case math.Abs(at.Lat) > 90:
			p.swapped++
		case at.Valid():
			p.bounds = filter.Enclose(p.bounds, at)
		}
	}
}

func (p *positions) warnings() (warnings []string) {
	if p.descriptor.Moving == nil {
		return nil
	}
	lat, lon := keyOf(p.descriptor.Moving.Lat), keyOf(p.descriptor.Moving.Lon)
	namedLon := lat == "x" || strings.Contains(lat, "lon") || strings.Contains(lat, "lng")
	namedLat := lon == "y" || strings.Contains(lon, "lat")
	switch {
	case p.swapped > 0:
		warnings = append(warnings, fmt.Sprintf("--lat and --lon may be swapped: the latitude is past 90 degrees in %s",
			words.Count(p.swapped, "row")))
	case namedLon && namedLat:
		warnings = append(warnings, fmt.Sprintf("--lat names %q and --lon names %q, so they may be swapped", lat, lon))
	}
	if p.projected > 0 {
		warnings = append(warnings, fmt.Sprintf("the position is past 180 degrees in %s, so it may be projected, "+
			"in metres: --bbox and the map need degrees on WGS84", words.Count(p.projected, "row")))
	}
	if p.zero > 0 {
		warnings = append(warnings, fmt.Sprintf("the position is 0,0 in %s, which usually means no fix: "+
			"they are kept, and left off the map", words.Count(p.zero, "row")))
	}
	return warnings
}
