package kafkatest_test

import (
	"context"
	"fmt"
	"log"

	"github.com/tracekit/tracekit/datasets"
	"github.com/tracekit/tracekit/replay"
	"github.com/tracekit/tracekit/replay/kafka"
	"github.com/tracekit/tracekit/replay/kafka/kafkatest"
)

// A test of a stream job can fill a broker of its own from a dataset.
func Example() {
	if err := fillBroker(context.Background(), "../../../internal/demo/dataset"); err != nil {
		log.Fatal(err)
	}
	// Output: 30181 messages are on the broker
}

func fillBroker(ctx context.Context, path string) error {
	dataset, err := datasets.Open(path)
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
	fmt.Println(summary.Acknowledged, "messages are on the broker")
	return nil
}
