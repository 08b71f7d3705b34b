package geofence

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/paulmach/orb"
	"github.com/paulmach/orb/planar"

	"github.com/tracekit/tracekit/internal/base/geo"
	"github.com/tracekit/tracekit/schema"
)

const (
	square = `[[-6.4,53.3],[-6.3,53.3],[-6.3,53.4],[-6.4,53.4],[-6.4,53.3]]`
	hole   = `[[-6.36,53.34],[-6.34,53.34],[-6.34,53.36],[-6.36,53.36]]`
	holed  = `{"type":"Polygon","coordinates":[` + square + `,` + hole + `]}`
)

func areasOf(t *testing.T, text string) *Areas {
	t.Helper()
	all, err := parse([]byte(text))
	if err != nil {
		t.Fatal(err)
	}
	return newAreas("file", all)
}

func collection(features ...string) string {
	return `{"type":"FeatureCollection","features":[` + strings.Join(features, ",") + `]}`
}

func featureWith(members string) string {
	return `{"type":"Feature","geometry":` + holed + members + `}`
}

func TestNamesAndThresholds(t *testing.T) {
	a := areasOf(t, collection(
		featureWith(`,"id":12345678901234567890`),
		featureWith(`,"id":1,"properties":{"NAME":"b","threshold":"7"}`),
		featureWith(`,"properties":null`),
	))
	got := fmt.Sprint(a.All[0].ID, " ", a.All[1].ID, " ", *a.All[1].Threshold, " ", a.All[2].ID)
	if got != "12345678901234567890 b 7 area-3" {
		t.Error(got)
	}
}

func TestWrongFilesAreNamed(t *testing.T) {
	polygon := func(ring string) string { return `{"type":"Polygon","coordinates":[` + ring + `]}` }
	for text, want := range map[string]string{
		polygon(`[[715830,734697],[715900,734697],[715900,734800]]`):                              "projected",
		polygon(`[[35.6,139.7],[35.7,139.7],[35.7,139.8]]`):                                       "swapped",
		`{"type":"FeatureCollection","crs":{"properties":{"name":"urn:ogc:def:crs:EPSG::2157"}}}`: "projected",
		polygon(`[[1,2],[3,4]]`):        "three corners",
		polygon(`[[1,2],[3],[4,null]]`): "lacks",
		polygon(`[1,2]`):                "not those of a Polygon",
		`{"type":"Point"}`:              `"Point"`,
		collection():                    "no feature",
		collection("null"):              "feature 1",
		collection(featureWith(`,"id":"a"`), featureWith(`,"id":"a"`)): "both named",
		featureWith(`,"properties":{"threshold":-1}`):                  "threshold",
		holed + holed: "more than one",
		"<kml>":       "not GeoJSON",
	} {
		if _, err := parse([]byte(text)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s gave %v, want %q", text, err, want)
		}
	}
	a := areasOf(t, holed)
	for traffic, swapped := range map[schema.Bounds]bool{
		{South: 53, North: 54, West: -7, East: -6}: false,
		{West: 53, East: 54, South: -7, North: -6}: true,
		{}: false,
	} {
		if err := a.CheckAgainst(traffic); (err != nil) != swapped {
			t.Errorf("%v: %v", traffic, err)
		}
	}
}

func TestADriveThroughAHole(t *testing.T) {
	a := areasOf(t, holed)
	var inside []int32
	var crossings []Crossing
	for _, lon := range []float64{-6.5, -6.4, -6.36, -6.35, -6.33, -6.2} {
		inside, crossings = a.Move(inside, geo.Point{Lat: 53.35, Lon: lon}, 0, crossings)
	}
	if got := fmt.Sprint(crossings); got != "[{0 true} {0 false} {0 true} {0 false}]" {
		t.Error(got)
	}
}

func TestNoiseWithinTheMarginNeverFlaps(t *testing.T) {
	a, random := areasOf(t, holed), rand.New(rand.NewPCG(1, 1))
	count := func(offset, margin float64) int {
		var inside []int32
		var crossings []Crossing
		for range 500 {
			at := geo.Point{Lat: 53.32, Lon: -6.4}.Move(offset+20*random.Float64()-10, 0)
			inside, crossings = a.Move(inside, at, margin, crossings)
		}
		return len(crossings)
	}
	for offset := -25.0; offset <= 25; offset++ {
		if n := count(offset, 10); n > 1 || offset > 1 && n == 0 {
			t.Errorf("%g m inside the border: %d events", offset, n)
		}
	}
	if n := count(0, 0); n < 100 {
		t.Errorf("only %d events with no margin", n)
	}
}

func FuzzParse(f *testing.F) {
	f.Add(collection(featureWith(`,"properties":{"name":"a","threshold":3}`)))
	f.Add(`{"type":"GeometryCollection","geometries":[` + holed + `,null]}`)
	f.Fuzz(func(t *testing.T, text string) {
		if all, err := parse([]byte(text)); err == nil {
			corner := all[0].Shape[0][0][0]
			inside, _ := newAreas("", all).Move(nil, geo.Point{Lat: corner[1], Lon: corner[0]}, 10, nil)
			if len(inside) > len(all) {
				t.Errorf("in %d of %d areas", len(inside), len(all))
			}
		}
	})
}

// On a small grid, many points lie on edges and level with corners.
func TestSideAgreesWithTheLibrary(t *testing.T) {
	random := rand.New(rand.NewPCG(2, 2))
	point := func() orb.Point { return orb.Point{float64(random.IntN(6)), float64(random.IntN(6))} }
	for range 20_000 {
		ring := orb.Ring{point(), point(), point(), point(), point()}
		ring = append(ring, ring[0])
		p := point()
		on := planar.DistanceFrom(ring, p) < 1e-9
		if got := side(ring, p); (got == 0) != on || !on && (got > 0) != planar.RingContains(ring, p) {
			t.Fatalf("%v in %v: %d", p, ring, got)
		}
	}
}
