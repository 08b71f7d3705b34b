package pulsar

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"regexp"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/apache/pulsar-client-go/pulsar"

	"github.com/tracekit/tracekit/internal/broker"
)

// searchInterval is how often a recorder looks for new topics and partitions.
const searchInterval = 2 * time.Second

// recorder has a reader for each partition. A reader leaves no subscription behind.
type recorder struct {
	recording broker.Recording
	cluster   cluster
	client    pulsar.Client
	health    *health
	warn      func(string)

	// alive ends with the recording, or with its first failure.
	alive   context.Context
	end     context.CancelCauseFunc
	reading map[string]bool
	running sync.WaitGroup
	// started says that a partition which is found from now on is new, and so is read whole.
	started bool
}

// Record implements broker.Recorder.
func (c Config) Record(ctx context.Context, recording broker.Recording) (err error) {
	r := &recorder{recording: recording, cluster: c.cluster(), warn: broker.OrDiscard(c.Warn), reading: map[string]bool{}}
	r.alive, r.end = context.WithCancelCause(ctx)
	defer r.end(nil)
	outage := broker.NewOutage(c.String(), 0, c.Warn)
	r.health = newHealth(r.cluster.endpoint, func(cause error) {
		if r.alive.Err() == nil {
			r.fail(outage.Report(cause))
		}
	})
	r.client, err = r.cluster.connect(ctx, r.health)
	if err != nil {
		return err
	}
	defer closeWithin(r.client.Close)
	go r.health.run(r.alive)
	if recording.Resumed {
		r.warn("Pulsar does not tell what it has deleted: unless the namespace has retention, " +
			"some of what was sent since this recording stopped may be missing")
	}
	r.fail(r.run())
	r.running.Wait()
	if failed, ok := errors.AsType[failure](context.Cause(r.alive)); ok {
		return failed.error
	}
	return nil
}

// failure tells the cause that has ended a recorder from the end of its caller's context.
type failure struct{ error }

func (r *recorder) fail(err error) {
	if err != nil {
		r.end(failure{err})
	}
}

// run starts the readers, and more as topics appear, until the recording is over.
func (r *recorder) run() error {
	if err := r.search(r.warn); err != nil {
		return err
	}
	r.started = true
	if err := r.recording.Ready(); err != nil {
		return err
	}
	for !r.recording.IsOver() && broker.Sleep(r.alive, searchInterval) == nil {
		_ = r.search(func(string) {}) // The health of the client shows an outage, and the next search tries again.
	}
	return nil
}

func (r *recorder) search(warn func(string)) error {
	existing, err := r.cluster.topics(r.alive)
	if err != nil && (len(r.recording.Topics) == 0 || slices.ContainsFunc(r.recording.Topics, broker.IsPattern)) {
		return err
	}
	if err != nil {
		existing = r.recording.Topics // Reading does not need the web service.
	}
	topics, err := r.recording.Choose(existing, warn)
	if err != nil {
		return err
	}
	for _, topic := range topics {
		names, err := r.client.TopicPartitions(r.cluster.fullName(topic))
		for i := 0; err == nil && i < len(names); i++ {
			err = r.start(topic, int32(i), names[i])
		}
		if err != nil {
			return fmt.Errorf("cannot read %s (%w): check that the brokers are up, and that this user may consume there",
				topic, cmp.Or(r.health.connectionError(r.alive), err))
		}
	}
	return nil
}

var partitionSuffix = regexp.MustCompile(`-partition-\d+$`)

// topics lists those of the namespace.
func (c cluster) topics(ctx context.Context) ([]string, error) {
	var all []string
	for _, path := range []string{"", "/partitioned"} {
		answer, status, err := c.call(ctx, http.MethodGet, "persistent/"+c.namespace+path, "")
		var names []string
		if err == nil && status != http.StatusNotFound {
			err = json.Unmarshal(answer, &names)
		}
		if err != nil {
			return nil, fmt.Errorf("cannot list the topics: %w", err)
		}
		for _, name := range names {
			all = append(all, partitionSuffix.ReplaceAllString(strings.TrimPrefix(name, c.fullName("")), ""))
		}
	}
	slices.Sort(all)
	return slices.Compact(all), nil
}

// start begins to read a partition, unless that has been done.
func (r *recorder) start(topic string, partition int32, name string) error {
	if r.reading[name] {
		return nil
	}
	p := &recordedPartition{recorder: r, name: name}
	p.delivery = broker.Delivery{Topic: topic, TopicID: r.cluster.topicID(topic), Partition: partition}
	if err := p.open(); err != nil {
		return err
	}
	r.reading[name] = true
	r.running.Go(func() {
		defer closeWithin(p.reader.Close)
		r.fail(p.read())
	})
	return nil
}

func (c cluster) topicID(topic string) string { return c.endpoint.TopicID(c.fullName(topic)) }
