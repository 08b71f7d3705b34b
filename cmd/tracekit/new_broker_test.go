package main

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/tracekit/tracekit/internal/broker"
	"github.com/tracekit/tracekit/internal/broker/outbox"
	"github.com/tracekit/tracekit/internal/fixture"
	"github.com/tracekit/tracekit/replay"
)

// This file is all that a new kind of broker needs. It keeps its topics in memory, at memory://.

var memoryKind = &broker.Kind{
	Name:    "Memory",
	Schemes: []string{"memory"},
	CheckTopic: func(name string) error {
		if name != strings.ToLower(name) {
			return fmt.Errorf("%q has a capital, which no topic in memory may have", name)
		}
		return nil
	},
	Open: func(broker.Request) (broker.Broker, error) { return memory, nil },
}

// The registration waits for the test, so that the other tests see only the product's own brokers.
var registerMemory = sync.OnceFunc(func() { broker.Register(memoryKind) })

var memory = &memoryBroker{counts: map[string]int64{}, readers: map[*outbox.Queue][]string{}}

type memoryBroker struct {
	mu      sync.Mutex
	counts  map[string]int64           // of the messages, by topic
	readers map[*outbox.Queue][]string // with the topics that each reads
}

func (*memoryBroker) Kind() *broker.Kind        { return memoryKind }
func (*memoryBroker) String() string            { return "memory://" }
func (*memoryBroker) Tuning() map[string]string { return nil }
func (*memoryBroker) Acknowledges() bool        { return true }
func (b *memoryBroker) Plain() broker.Broker    { return b }

func (b *memoryBroker) Describe(context.Context, []string) (broker.Description, error) {
	return broker.Description{Kind: "memory", Address: b.String()}, nil
}

func (b *memoryBroker) Remove(_ context.Context, topics, _ []string) error {
	b.mu.Lock()
	defer b.mu.Unlock()
	for _, topic := range topics {
		delete(b.counts, topic)
	}
	return nil
}

func (b *memoryBroker) Subscribe(ctx context.Context, s broker.Subscription) (func(), error) {
	return broker.RunMembers(ctx, s, b.String(), nil, func(int32) broker.Member {
		return &memoryReader{broker: b, sub: s, queue: outbox.NewQueue()}
	})
}

type memoryReader struct {
	broker *memoryBroker
	sub    broker.Subscription
	queue  *outbox.Queue
}

func (r *memoryReader) Connect(context.Context) error {
	r.broker.mu.Lock()
	defer r.broker.mu.Unlock()
	r.broker.readers[r.queue] = r.sub.Topics
	return nil
}

func (r *memoryReader) Read(ctx context.Context) error {
	for ctx.Err() == nil {
		for _, item := range r.queue.Take(ctx) {
			if err := r.sub.Handle([]replay.Message{item.Message}); err != nil {
				return err
			}
		}
	}
	return nil
}

func (r *memoryReader) Leave() {
	r.broker.mu.Lock()
	defer r.broker.mu.Unlock()
	delete(r.broker.readers, r.queue)
}

func (b *memoryBroker) Publisher(context.Context) (broker.Publisher, error) {
	return &memorySink{broker: b}, nil
}

type memorySink struct {
	broker *memoryBroker
	topics []replay.Topic
}

func (s *memorySink) Open(_ context.Context, plan replay.Plan) ([]int, error) {
	s.topics = plan.Topics
	return slices.Repeat([]int{1}, len(plan.Topics)), memoryKind.CheckPlan(plan)
}

func (s *memorySink) Send(messages []replay.Message, settle func(int, error)) {
	defer settle(len(messages), nil)
	s.broker.mu.Lock()
	defer s.broker.mu.Unlock()
	for _, m := range messages {
		name := s.topics[m.Topic].Name
		s.broker.counts[name]++
		for queue, topics := range s.broker.readers {
			m.Topic = slices.Index(topics, name)
			if m.Topic >= 0 {
				queue.Add(outbox.Copy([]replay.Message{m}, nil)...)
			}
		}
	}
}

func (*memorySink) Close() {}

// runInProcess runs a command line, and returns its standard output.
func runInProcess(t *testing.T, args ...string) ([]byte, error) {
	var stdout bytes.Buffer
	out := newConsole()
	out.results = &stdout
	defer out.close()
	root := newRoot(out)
	root.SetOut(&stdout)
	root.SetArgs(args)
	err := root.ExecuteContext(t.Context())
	return stdout.Bytes(), err
}

func TestABrokerFromOneFileWorksWithReplayAndBench(t *testing.T) {
	registerMemory()
	dataset := filepath.Join(t.TempDir(), "road")
	if _, err := fixture.Write(dataset, fixture.Manifest(), 30); err != nil {
		t.Fatal(err)
	}
	type report struct {
		Sent, Acknowledged, Received, Lost int64
		Broker                             broker.Description
	}
	send := func(command string) (r report) {
		t.Helper()
		stdout, err := runInProcess(t, command, dataset, "--to", "memory://", "--rate", "max", "--json")
		if err := errors.Join(err, json.Unmarshal(stdout, &r)); err != nil {
			t.Fatalf("%s: %v", command, err)
		}
		return r
	}

	clear(memory.counts)
	replayed := send("replay")
	var arrived int64
	for _, count := range memory.counts {
		arrived += count
	}
	if arrived == 0 || replayed.Sent != arrived || replayed.Acknowledged != arrived {
		t.Errorf("%d messages arrived from the replay %+v", arrived, replayed)
	}
	if r := send("bench"); r.Sent != arrived || r.Received != arrived || r.Lost != 0 || r.Broker.Kind != "memory" {
		t.Errorf("bench gives %+v, want %d messages", r, arrived)
	}

	// The help and the refusals follow from what the kind declares.
	for line, want := range map[string]string{
		"replay --help":                                     "dds:// or memory://HOST",
		"replay DATASET --to nats://x":                      "dds:// or memory://HOST",
		"replay DATASET --to memory:// --qos 1":             "Memory cannot honour --qos, which is for MQTT",
		"replay DATASET --to memory:// --topic-prefix My_":  "has a capital",
		"measure --from memory:// --topic Abc --duration 1": "has a capital",
	} {
		args := strings.Fields(line)
		if args[1] == "DATASET" {
			args[1] = dataset
		}
		stdout, err := runInProcess(t, args...)
		if got := fmt.Sprint(string(stdout), err); !strings.Contains(got, want) {
			t.Errorf("%s gives %s, want %q", line, got, want)
		}
	}
}
