package noise_test

import (
	"fmt"
	"math"
	"testing"
	"time"

	"github.com/tracekit/tracekit/noise"
	"github.com/tracekit/tracekit/schema"
)

const samples = 100000

var start = time.Date(2020, 1, 1, 0, 0, 0, 0, time.UTC)

func sample(i int) (string, time.Time) {
	return fmt.Sprint("car", i%300), start.Add(time.Duration(i/300) * time.Second)
}

// checkShare allows four standard deviations.
func checkShare(t *testing.T, what string, count int, want float64) {
	t.Helper()
	if got := float64(count) / samples; math.Abs(got-want) > 4*math.Sqrt(want*(1-want)/samples) {
		t.Errorf("%s: %.4f, want %g", what, got, want)
	}
}

// extremes remembers the least and the most of some errors.
type extremes struct{ least, most float64 }

func (e *extremes) add(x float64) { e.least, e.most = min(e.least, x), max(e.most, x) }

func (e *extremes) checkFills(t *testing.T, what string, bound float64) {
	t.Helper()
	if e.least < -bound || e.most > bound || e.least > -0.999*bound || e.most < 0.999*bound {
		t.Errorf("%s runs from %g to %g, want ±%g", what, e.least, e.most, bound)
	}
}

func TestLoopsAndCameras(t *testing.T) {
	figures := noise.Default()
	figures.Loops.Spurious = 0.01
	model := noise.New(figures, 1)
	var uncounted, spurious, unseen, unseenByBoth int
	var speed, distance extremes
	count := func(counter *int, happened bool) {
		if happened {
			*counter++
		}
	}
	for i := range samples {
		vehicle, at := sample(i)
		count(&uncounted, !model.Counted("loop", schema.Passage{Time: at, DetectorID: "d", VehicleID: vehicle}))
		count(&spurious, model.Spurious("loop", vehicle, at))
		exact := schema.Sighting{Time: at, SensorID: "camera", VehicleID: vehicle, SpeedKMH: 100, DistanceM: 100}
		s, seen := model.Camera(exact)
		_, tolled := model.Toll(exact)
		count(&unseen, !seen)
		count(&unseenByBoth, !seen && !tolled)
		speed.add(s.SpeedKMH - 100)
		distance.add(s.DistanceM - 100)
	}
	checkShare(t, "missed passages", uncounted, 0.05)
	checkShare(t, "spurious counts", spurious, 0.01)
	checkShare(t, "missed sightings", unseen, 0.07)
	checkShare(t, "missed by a camera and a toll of one id", unseenByBoth, 0.07*0.07)
	speed.checkFills(t, "the speed error", 2)
	distance.checkFills(t, "the distance error", 5)
}

func TestGPSErrorIsADiscOnTheGround(t *testing.T) {
	// The lengths of a degree on WGS84, from published tables.
	for _, place := range []struct{ lat, east, north float64 }{{0, 111319.5, 110574.3}, {60, 55800.0, 111412.3}} {
		model := noise.New(noise.Default(), 1)
		var total, eastSquared, northSquared, most float64
		var speed extremes
		for i := range samples {
			vehicle, at := sample(i)
			fix := model.Probe(schema.Fix{Time: at, ProbeID: vehicle, Lat: place.lat, Lon: 10, SpeedKMH: 50})
			east, north := (fix.Lon-10)*place.east, (fix.Lat-place.lat)*place.north
			total, most = total+math.Hypot(east, north), max(most, math.Hypot(east, north))
			eastSquared, northSquared = eastSquared+east*east, northSquared+north*north
			speed.add(fix.SpeedKMH - 50)
			if stopped := model.Probe(schema.Fix{Time: at, ProbeID: vehicle}); stopped.SpeedKMH < 0 {
				t.Fatalf("a stopped vehicle reports %g km/h", stopped.SpeedKMH)
			}
		}
		mean, ratio := total/samples, math.Sqrt(eastSquared/northSquared)
		if most > 10.0001 || most < 9.99 || math.Abs(mean-20.0/3) > 0.03 || math.Abs(ratio-1) > 0.01 {
			t.Errorf("at %g°: up to %g m, %g m on average, %g times as wide as tall", place.lat, most, mean, ratio)
		}
		speed.checkFills(t, "the speed error", 0.2)
	}
}

func TestNoneChangesNothingAndKeepsTheProbes(t *testing.T) {
	perfect, noisy := noise.New(noise.None(), 7), noise.New(noise.Default(), 7)
	fleet, probes := schema.Fleet{Share: 0.2, Sources: 10}, 0
	for i := range samples {
		id := fmt.Sprint("car", i)
		fix := schema.Fix{Time: start, ProbeID: id, Lat: 53.3, Lon: -6.3, SpeedKMH: 88.8}
		sighting := schema.Sighting{Time: start, VehicleID: id, SpeedKMH: 88.8, DistanceM: 12.34}
		if seen, ok := perfect.Camera(sighting); !ok || seen != sighting || perfect.Probe(fix) != fix {
			t.Fatalf("a perfect sensor erred on %s", id)
		}
		source, carried := perfect.Source(id, fleet)
		if other, too := noisy.Source(id, fleet); other != source || too != carried || source >= 10 {
			t.Fatalf("the noise changed whether %s is a probe", id)
		}
		if carried {
			probes++
		}
	}
	checkShare(t, "probes", probes, 0.2)
}
