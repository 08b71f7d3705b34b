package capture_test

import (
	"context"
	"fmt"
	"log"
	"os"
	"path/filepath"
	"time"

	"github.com/tracekit/tracekit/capture"
	"github.com/tracekit/tracekit/schema"
)

// Trajectories in degrees need no SUMO. To run a simulation, set Scenario in place of From.
func ExampleRun() {
	dir, err := os.MkdirTemp("", "example")
	if err != nil {
		log.Fatal(err)
	}
	defer os.RemoveAll(dir)

	ctx := context.Background()
	dataset, err := capture.Run(ctx, capture.Options{
		From:    "testdata/two-cars.xml",
		Sensors: "testdata/sensors.yaml",
		NoNoise: true,
		Output:  filepath.Join(dir, "two-cars"),
	})
	if err != nil {
		fmt.Println(err)
		return
	}
	defer dataset.Close()

	for batch, err := range dataset.Batches(ctx, schema.Cameras, time.Time{}, time.Time{}) {
		if err != nil {
			fmt.Println(err)
			return
		}
		for s := range batch.Sightings() {
			fmt.Printf("%s %s saw %s at %.0f m, %.0f km/h\n",
				s.Time.Format(time.TimeOnly), s.SensorID, s.VehicleID, s.DistanceM, s.SpeedKMH)
		}
	}
	// Output:
	// 00:00:01 gantry saw car.0 at 67 m, 72 km/h
	// 00:00:02 gantry saw car.0 at 87 m, 72 km/h
	// 00:00:02 gantry saw car.1 at 67 m, 36 km/h
	// 00:00:03 gantry saw car.0 at 107 m, 72 km/h
	// 00:00:03 gantry saw car.1 at 77 m, 36 km/h
}
