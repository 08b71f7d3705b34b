// Weather writes rows of its own into a dataset, and replays them onto the embedded broker.
// It then serves them until Ctrl-C. It imports only tracekit's public packages.
//
// usage: go run . DIR
package main

import (
	"context"
	"fmt"
	"log"
	"os"
	"os/signal"
	"time"

	"github.com/tracekit/tracekit/datasets"
	"github.com/tracekit/tracekit/replay"
	"github.com/tracekit/tracekit/replay/kafka"
	"github.com/tracekit/tracekit/replay/kafka/kafkatest"
	"github.com/tracekit/tracekit/schema"
)

var weather = schema.Descriptor{
	Name: "weather",
	Columns: []schema.Column{
		{Name: "station_id", Kind: schema.Text},
		{Name: "road_surface_temperature_c", Kind: schema.Decimal, Decimals: 1},
	},
	Key: []string{"station_id"},
	Sensors: []schema.Sensor{
		{ID: "bridge", At: schema.Position{Lat: 53.3605, Lon: -6.3826}},
		{ID: "tunnel", At: schema.Position{Lat: 53.3712, Lon: -6.2301}},
	},
}

func main() {
	if len(os.Args) != 2 {
		log.Fatal("usage: weather DIR")
	}
	if err := run(os.Args[1]); err != nil {
		log.Fatal(err)
	}
}

func run(dir string) error {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	defer stop()
	dataset, err := write(dir)
	if err != nil {
		return err
	}
	defer dataset.Close()

	broker, err := kafkatest.Start()
	if err != nil {
		return err
	}
	defer broker.Close()
	sink, err := kafka.Dial(ctx, kafka.Config{Brokers: broker.Address()})
	if err != nil {
		return err
	}
	defer sink.Close()
	summary, err := replay.Run(ctx, dataset, sink, replay.Options{Rate: replay.MaxRate()})
	if err != nil {
		return err
	}
	fmt.Printf("%d messages are at %s\n", summary.Acknowledged, broker.Address())
	<-ctx.Done()
	return nil
}

// write makes an hour in which both stations report once a minute, and the road cools.
func write(dir string) (*datasets.Dataset, error) {
	midnight := time.Date(2026, 1, 15, 0, 0, 0, 0, time.UTC)
	manifest := schema.Manifest{
		Date:       midnight,
		Begin:      midnight,
		Sensors:    schema.Sensors{PeriodMS: time.Minute.Milliseconds()},
		Own:        []schema.Descriptor{weather},
		Provenance: schema.Provenance{Source: "the weather example"},
	}
	builder := schema.NewBuilder(manifest.Descriptor(schema.OwnTable(0)))
	for minute := 1; minute <= 60; minute++ {
		at := midnight.Add(time.Duration(minute) * time.Minute)
		for i, station := range weather.Sensors {
			celsius := 2 + 3*float64(i) - 0.1*float64(minute)
			if err := builder.Add(schema.Row{Time: at, Values: []any{station.ID, celsius}}); err != nil {
				return nil, err
			}
		}
	}

	writer, err := datasets.Create(dir, datasets.CreateOptions{Describe: func() schema.Manifest { return manifest }})
	if err != nil {
		return nil, err
	}
	if err := writer.Write(builder.Batch()); err != nil {
		_, _ = writer.Close(false) // This releases the folder.
		return nil, err
	}
	return writer.Close(true)
}
