package datasets_test

import (
	"context"
	"fmt"
	"log"
	"os"
	"time"

	"github.com/tracekit/tracekit/datasets"
	"github.com/tracekit/tracekit/schema"
)

// This prints the mean speed at one camera.
func ExampleDataset_Batches() {
	dataset, err := datasets.Open("../internal/demo/dataset")
	if err != nil {
		log.Fatal(err)
	}
	defer dataset.Close()

	var sum, count float64
	for batch, err := range dataset.Batches(context.Background(), schema.Cameras, time.Time{}, time.Time{}) {
		if err != nil {
			log.Print(err)
			return
		}
		for sighting := range batch.Sightings() {
			if sighting.SensorID == "road works" {
				sum += sighting.SpeedKMH
				count++
			}
		}
	}
	fmt.Printf("%.1f km/h\n", sum/count)
	// Output: 13.3 km/h
}

// This writes a bus's GPS fixes into the built-in table of probes.
func ExampleCreate() {
	dir, err := os.MkdirTemp("", "bus")
	if err != nil {
		log.Fatal(err)
	}
	defer os.RemoveAll(dir)

	dataset, err := writeFixes(dir)
	if err != nil {
		log.Print(err)
		return
	}
	defer dataset.Close()
	m := dataset.Manifest()
	fmt.Println(m.Messages(), "fixes in", m.End.Sub(m.Begin))
	// Output: 3 fixes in 30s
}

func writeFixes(dir string) (*datasets.Dataset, error) {
	date := time.Date(2026, 1, 15, 0, 0, 0, 0, time.UTC)
	manifest := schema.Manifest{Date: date, Begin: date, Sensors: schema.Sensors{PeriodMS: 10_000}}

	builder := schema.NewBuilder(manifest.Descriptor(schema.Probes))
	for i, lat := range []float64{53.3498, 53.3506, 53.3515} {
		at := date.Add(time.Duration(i+1) * manifest.Period())
		err := builder.Add(schema.Fix{Time: at, ProbeID: "bus 46", Lat: lat, Lon: -6.2603, SpeedKMH: 32})
		if err != nil {
			return nil, err
		}
	}

	writer, err := datasets.Create(dir, datasets.CreateOptions{
		Describe: func() schema.Manifest { return manifest },
		NoTruth:  true,
	})
	if err != nil {
		return nil, err
	}
	if err := writer.Write(builder.Batch()); err != nil {
		_, _ = writer.Close(false) // This releases the folder.
		return nil, err
	}
	return writer.Close(true)
}
