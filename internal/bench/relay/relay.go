// Package relay republishes topics from one broker on another, partitioned anew:
// the hop from a third party's broker in the M50 study.
package relay

import (
	"cmp"
	"context"
	"fmt"
	"sync/atomic"
	"time"

	"github.com/tracekit/tracekit/internal/bench/stamp"
	"github.com/tracekit/tracekit/internal/broker"
	"github.com/tracekit/tracekit/internal/wire"
	"github.com/tracekit/tracekit/replay"
	"github.com/tracekit/tracekit/schema"
)

// Prefix is the study's for the third party's topics.
const Prefix = "enterprise_"

// Route leads from one topic to another.
type Route struct {
	From string
	To   replay.Topic
	// Optional leaves the destination alone until a message comes for it.
	Optional bool
}

// StudyRoutes leads from the usual topics under one prefix to those under
// another. New topics get some partitions or, for zero, as many as in the study.
func StudyRoutes(fromPrefix, toPrefix string, partitions int) (routes []Route) {
	inStudy := [...]int{schema.Loops: 2, schema.Cameras: 8, schema.Tolls: 2, schema.Probes: 10}
	for _, table := range schema.SensorTables() {
		to := replay.Topic{Name: toPrefix + wire.Topics[table], Table: table, Partitions: cmp.Or(partitions, inStudy[table])}
		routes = append(routes, Route{From: fromPrefix + wire.Topics[table], To: to, Optional: table == schema.Loops})
	}
	return routes
}

// Config says what to relay.
type Config struct {
	From, To broker.Broker
	Routes   []Route
	// Group, if set, names the progress that a later relay carries on from.
	Group string
	// Timeout is how long to wait for an acknowledgement.
	Timeout time.Duration
	// Fail is told why a route has ended.
	Fail func(error)
}

// Relay is a running relay. A message counts as read only once its copy is acknowledged.
type Relay struct{ hops []*hop }

type hop struct {
	Route
	config     *Config
	publisher  broker.Publisher
	partitions uint32
	stop       func()
	relayed    atomic.Int64
	keyless    uint32
}

// Start returns once all routes are being read, from their start or from the group's progress.
func Start(ctx context.Context, config Config) (_ *Relay, err error) {
	r := new(Relay)
	for _, route := range config.Routes {
		h := &hop{Route: route, config: &config}
		r.hops = append(r.hops, h)
		s := broker.Subscription{
			Topics: []string{route.From}, FromStart: true, Fail: config.Fail,
			Handle: func(messages []replay.Message) error { return h.forward(context.WithoutCancel(ctx), messages) },
		}
		if config.Group != "" {
			s.Group = config.Group + "." + route.To.Name
		}
		if !route.Optional {
			err = h.open(ctx)
		}
		if err == nil {
			h.stop, err = config.From.Subscribe(ctx, s)
		}
		if err != nil {
			r.Stop()
			return nil, err
		}
	}
	return r, nil
}

func (h *hop) open(ctx context.Context) (err error) {
	if h.publisher, err = h.config.To.Publisher(ctx); err != nil {
		return err
	}
	partitions, err := h.publisher.Open(ctx, replay.Plan{Topics: []replay.Topic{h.To}})
	if err == nil {
		h.partitions = uint32(partitions[0])
	}
	return err
}

// partition is the sensor's own for a stamped message, and else Kafka's usual one for the key.
func (h *hop) partition(m *replay.Message) int32 {
	var s stamp.Stamp
	choice := wire.Murmur2(m.Key) & 0x7fffffff
	if s.Read(m.Headers) {
		choice = uint32(s.Place)
	} else if m.Key == nil {
		h.keyless++
		choice = h.keyless
	}
	return int32(choice % h.partitions)
}

func (h *hop) forward(ctx context.Context, messages []replay.Message) error {
	if h.publisher == nil {
		if err := h.open(ctx); err != nil {
			return err
		}
	}
	for i := range messages {
		messages[i].Partition = h.partition(&messages[i])
	}
	var unacknowledged atomic.Int64
	unacknowledged.Store(int64(len(messages)))
	outcome := make(chan error, 1)
	h.publisher.Send(messages, func(count int, err error) {
		// A failed message stays in the count, so that no later success can bring that to zero.
		if err == nil {
			h.relayed.Add(int64(count))
			if unacknowledged.Add(-int64(count)) > 0 {
				return
			}
		}
		select {
		case outcome <- err:
		default:
		}
	})
	timeout := cmp.Or(h.config.Timeout, replay.DefaultTimeout)
	select {
	case err := <-outcome:
		return err
	case <-time.After(timeout):
	}
	what := fmt.Sprintf("a message for %s has had no acknowledgement for %s (--timeout)", h.To.Name, timeout)
	if cause := broker.LastError(h.publisher); cause != nil {
		return fmt.Errorf("%s: %w", what, cause)
	}
	return fmt.Errorf("%s: check that the brokers are up and within reach, or allow more time", what)
}

// Relayed returns the acknowledged messages of each route so far.
func (r *Relay) Relayed() (counts []int64) {
	for _, h := range r.hops {
		counts = append(counts, h.relayed.Load())
	}
	return counts
}

// Throttled returns the longest that the destination's quotas have held any route back. No route may be Optional.
func (r *Relay) Throttled() (longest time.Duration) {
	for _, h := range r.hops {
		longest = max(longest, broker.Throttled(h.publisher))
	}
	return longest
}

// Stop waits for what is in flight, and saves the progress.
func (r *Relay) Stop() {
	for _, h := range r.hops {
		if h.stop != nil {
			h.stop()
		}
		if h.publisher != nil {
			h.publisher.Close()
		}
	}
}
