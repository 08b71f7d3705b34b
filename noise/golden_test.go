package noise_test

import (
	"crypto/sha256"
	"fmt"
	"testing"

	"github.com/tracekit/tracekit/internal/base/geo"
	"github.com/tracekit/tracekit/noise"
	"github.com/tracekit/tracekit/schema"
)

// TestUnroundedValuesAreTheSameOnEveryCPU pins every bit, before rounding can
// hide a fused multiply-add. A change here changes every dataset's digest, and
// needs a new noise version.
func TestUnroundedValuesAreTheSameOnEveryCPU(t *testing.T) {
	model, hash := noise.New(noise.Default(), 42), sha256.New()
	var grid geo.Grid
	for i := range 20000 {
		vehicle, at := sample(i)
		xy := geo.XY{X: float64(i*37%9001) / 3, Y: float64(i*91%9001) / 7}
		for _, node := range grid.Need(nil, xy) {
			if err := grid.Set(node, geo.Place(geo.Point{Lat: 53.3, Lon: -6.3}, node.XY())); err != nil {
				t.Fatal(err)
			}
		}
		p, heading, _ := grid.Locate(xy, float64(i%3600)/10)
		fix := model.Probe(schema.Fix{Time: at, ProbeID: vehicle, Lat: p.Lat, Lon: p.Lon, SpeedKMH: 77.77})
		s, seen := model.Camera(schema.Sighting{
			Time: at, SensorID: "camera", VehicleID: vehicle, SpeedKMH: 77.77,
			DistanceM: p.Distance(geo.Point{Lat: 53.31, Lon: -6.29}),
		})
		fmt.Fprintf(hash, "%x %x %x %x %x %x %t\n", heading, fix.Lat, fix.Lon, fix.SpeedKMH, s.SpeedKMH, s.DistanceM, seen)
	}
	const want = "a47b95a7fc08ada82c174f68c0e8853072a4b6bf0ed9b0c3a26fdd38bb542f3b"
	if got := fmt.Sprintf("%x", hash.Sum(nil)); got != want {
		t.Errorf("the values hash to %s, want %s", got, want)
	}
}
