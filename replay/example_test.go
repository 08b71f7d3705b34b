package replay_test

import (
	"context"
	"fmt"
	"iter"
	"log"
	"os"
	"time"

	"github.com/tracekit/tracekit/datasets"
	"github.com/tracekit/tracekit/replay"
	"github.com/tracekit/tracekit/schema"
)

// This prints a dataset's first two loop counts. Package kafka has a sink to use in place of Lines.
func ExampleRun() {
	dataset, err := datasets.Open("../internal/demo/dataset")
	if err != nil {
		log.Fatal(err)
	}
	defer dataset.Close()

	options := replay.Options{Rate: replay.MaxRate(), Only: []string{"loops"}, Messages: 2}
	if _, err := replay.Run(context.Background(), dataset, replay.Lines(os.Stdout), options); err != nil {
		log.Print(err)
	}
	// Output:
	// {"topic":"inductive_loops","partition":0,"key":"eastbound","value":{"time":"2020-01-01T00:00:01.000Z","loop_id":"eastbound","counts":[0,0]}}
	// {"topic":"inductive_loops","partition":1,"key":"westbound","value":{"time":"2020-01-01T00:00:01.000Z","loop_id":"westbound","counts":[0,0]}}
}

// counter is a Sink that counts each topic's messages.
type counter struct {
	topics []replay.Topic
	counts []int
}

func (c *counter) Open(_ context.Context, plan replay.Plan) ([]int, error) {
	c.topics = plan.Topics
	c.counts = make([]int, len(plan.Topics))
	var partitions []int
	for _, topic := range plan.Topics {
		partitions = append(partitions, topic.Partitions)
	}
	return partitions, nil
}

func (c *counter) Send(messages []replay.Message, settle func(count int, err error)) {
	for _, message := range messages {
		c.counts[message.Topic]++
	}
	settle(len(messages), nil)
}

// A sink of your own needs two methods.
func ExampleSink() {
	dataset, err := datasets.Open("../internal/demo/dataset")
	if err != nil {
		log.Fatal(err)
	}
	defer dataset.Close()

	var sink counter
	if _, err := replay.Run(context.Background(), dataset, &sink, replay.Options{Rate: replay.MaxRate()}); err != nil {
		log.Print(err)
	}
	for i, topic := range sink.topics {
		fmt.Println(topic.Name, sink.counts[i])
	}
	// Output:
	// inductive_loops 1200
	// motorway_cameras 10022
	// toll_bridge_cameras 1515
	// probe_vehicles 17444
}

// memorySource is a Source that holds one batch.
type memorySource struct {
	manifest schema.Manifest
	batch    *schema.Batch
}

func (s *memorySource) Manifest() *schema.Manifest { return &s.manifest }

func (s *memorySource) Batches(
	_ context.Context, table schema.Table, after, through time.Time,
) iter.Seq2[*schema.Batch, error] {
	return func(yield func(*schema.Batch, error) bool) {
		if table == s.batch.Table() {
			yield(s.batch.Between(after, through), nil)
		}
	}
}

// A source of your own needs no dataset on disk. This one has a table of its own, and is played twice.
func ExampleSource() {
	date := time.Date(2026, 1, 15, 0, 0, 0, 0, time.UTC)
	source := &memorySource{manifest: schema.Manifest{
		Date:    date,
		Begin:   date,
		End:     date.Add(time.Minute),
		Sensors: schema.Sensors{PeriodMS: 60_000},
		Own: []schema.Descriptor{{
			Name:    "car_parks",
			Columns: []schema.Column{{Name: "car_park", Kind: schema.Text}, {Name: "free", Kind: schema.Int}},
			Key:     []string{"car_park"},
			Sensors: []schema.Sensor{{ID: "quay"}},
		}},
	}}
	builder := schema.NewBuilder(source.manifest.Descriptor(schema.OwnTable(0)))
	if err := builder.Add(schema.Row{Time: date.Add(time.Minute), Values: []any{"quay", 41}}); err != nil {
		log.Fatal(err)
	}
	source.batch = builder.Batch()

	options := replay.Options{Rate: replay.MaxRate(), Laps: 2}
	if _, err := replay.Run(context.Background(), source, replay.Lines(os.Stdout), options); err != nil {
		log.Fatal(err)
	}
	// Output:
	// {"topic":"car_parks","partition":0,"key":"quay","value":{"time":"2026-01-15T00:01:00.000Z","car_park":"quay","free":41}}
	// {"topic":"car_parks","partition":0,"key":"quay","value":{"time":"2026-01-15T00:02:00.000Z","car_park":"quay","free":41}}
}
