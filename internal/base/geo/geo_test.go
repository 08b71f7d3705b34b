package geo

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"
)

// chord is an outside witness: the straight line between two points in Earth-centred coordinates.
func chord(p, q Point) float64 {
	xyz := func(p Point) (x, y, z float64) {
		lat, lon := p.Lat*math.Pi/180, p.Lon*math.Pi/180
		n := equatorRadius / math.Sqrt(1-eccentricitySquared*math.Pow(math.Sin(lat), 2))
		return n * math.Cos(lat) * math.Cos(lon), n * math.Cos(lat) * math.Sin(lon),
			n * (1 - eccentricitySquared) * math.Sin(lat)
	}
	x1, y1, z1 := xyz(p)
	x2, y2, z2 := xyz(q)
	return math.Hypot(math.Hypot(x1-x2, y1-y2), z1-z2)
}

func TestTrigonometryAgreesWithPackageMath(t *testing.T) {
	for degrees := -720.0; degrees <= 720; degrees += 0.25 {
		sin, cos := SinCos(degrees)
		wantSin, wantCos := math.Sincos(degrees * math.Pi / 180)
		if math.Abs(sin-wantSin) > 1e-14 || math.Abs(cos-wantCos) > 1e-14 {
			t.Fatalf("SinCos(%g) = %g, %g, want %g, %g", degrees, sin, cos, wantSin, wantCos)
		}
		if got, want := Bearing(3*sin, 3*cos), math.Mod(degrees+720, 360); math.Abs(got-want) > 1e-11 {
			t.Fatalf("Bearing at %g° = %g", want, got)
		}
	}
}

func TestDistancesAreOnWGS84(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	for i := range 5000 {
		p := Point{168*random.Float64() - 84, 360*random.Float64() - 180}
		if i%10 == 0 {
			p.Lon = 179.999
		}
		east, north := 2800*random.Float64()-1400, 2800*random.Float64()-1400
		q := p.Move(east, north)
		got, want := p.Distance(q), chord(p, q)
		if math.Abs(got-want) > 0.01 || math.Abs(got-math.Hypot(east, north)) > 1e-3 || !q.Valid() {
			t.Fatalf("from %v to %v is %g m, want %g m", p, q, got, want)
		}
		if !slices.Contains(slices.Collect(p.TilesWithin(p.Distance(q))), q.Tile()) {
			t.Fatalf("the tiles around %v lack that of %v", p, q)
		}
	}
}

func TestGridFollowsAProjection(t *testing.T) {
	for _, origin := range []Point{{0, 0}, {60, 10}, {-17, 179.99}} {
		// The network's north points 10° east of true north.
		project := func(p XY) Point {
			sin, cos := SinCos(10)
			return Place(origin, XY{p.X*cos + p.Y*sin, p.Y*cos - p.X*sin})
		}
		var grid Grid
		random := rand.New(rand.NewPCG(2, 2))
		for range 500 {
			p := XY{6000*random.Float64() - 3000, 6000*random.Float64() - 3000}
			for _, node := range grid.Need(nil, p) {
				if err := grid.Set(node, project(node.XY())); err != nil {
					t.Fatal(err)
				}
			}
			at, heading, ok := grid.Locate(p, 355)
			if !ok || chord(at, project(p)) > 0.02 || math.Abs(heading-5) > 0.06 {
				t.Fatalf("%v lies at %v heading %g, want %v heading 5", p, at, heading, project(p))
			}
		}
		stored, err := GridOf(grid.Points())
		if err != nil || !slices.Equal(stored.Points(), grid.Points()) {
			t.Errorf("the grid does not survive storing: %v", err)
		}
		if _, _, ok := grid.Locate(XY{9000, 0}, 0); ok {
			t.Error("a position past the control points was clamped or extrapolated")
		}
	}
}

func TestGridRefusesMetresAsDegrees(t *testing.T) {
	if err := new(Grid).Set(Node{}, Point{5908594, 671732}); err == nil {
		t.Error("metres passed as degrees")
	}
}
