// Package relay republishes topics from one broker on another, partitioned anew:
// the hop from a third party's broker in the M50 study.
package relay

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/tracekit/tracekit/internal/bench/stamp"
	"github.com/tracekit/tracekit/internal/broker"
	"github.com/tracekit/tracekit/internal/wire"
	"github.com/tracekit/tracekit/replay"
	"github.com/tracekit/tracekit/schema"
)

// Prefix is the study's for the third party's topics.
const Prefix = "enterprise_"

// errTimeout tells the relay's own timeout from any that a broker's client reports.
var errTimeout = errors.New("no acknowledgement in time")

// Route leads from one topic to another.
type Route struct {
	From string
	To   replay.Topic
	// Optional leaves the destination alone until a message comes for it.
	Optional bool
}

// StudyRoutes leads from the usual topics under one prefix to those under
// another. New topics get the given number of partitions or, if that is zero, as many as in the study.
func StudyRoutes(fromPrefix, toPrefix string, partitions int) (routes []Route) {
	inStudy := [...]int{schema.Loops: 2, schema.Cameras: 8, schema.Tolls: 2, schema.Probes: 10}
	for _, table := range schema.SensorTables() {
		name := wire.Topics[table]
		routes = append(routes, Route{
			From:     fromPrefix + name,
			To:       replay.Topic{Name: toPrefix + name, Table: table, Partitions: cmp.Or(partitions, inStudy[table])},
			Optional: table == schema.Loops,
		})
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
	// Watch, if set, returns a publisher to use in place of each one.
	Watch func(broker.Publisher) broker.Publisher
}

// Check refuses a route that has no valid source, or would lead from a topic into itself.
func (c Config) Check() error {
	for _, route := range c.Routes {
		if err := c.From.Kind().CheckTopic(route.From); err != nil {
			return err
		}
		if route.From == route.To.Name && c.From.String() == c.To.String() {
			return errors.New("that would relay each topic into itself: change --from-prefix or --topic-prefix")
		}
	}
	return nil
}

// Relay is a running relay. A message counts as read only once its copy is acknowledged.
type Relay struct{ hops []*hop }

// hop is one route at work.
type hop struct {
	route      Route
	config     *Config
	publisher  broker.Publisher // It is nil until the destination has been opened.
	partitions uint32
	acks       broker.Acks
	stop       func()
	keyless    uint32 // how many messages have had neither a stamp nor a key
}

// Start returns once all routes are being read, from their start or from the group's progress.
func Start(ctx context.Context, config Config) (*Relay, error) {
	r := new(Relay)
	for _, route := range config.Routes {
		h := &hop{route: route, config: &config}
		r.hops = append(r.hops, h)
		if err := h.start(ctx); err != nil {
			r.Stop()
			return nil, err
		}
	}
	return r, nil
}

func (h *hop) start(ctx context.Context) (err error) {
	if !h.route.Optional {
		if err := h.open(ctx); err != nil {
			return err
		}
	}
	s := broker.Subscription{
		Topics:    []string{h.route.From},
		FromStart: true,
		// What has been read is passed on even after Ctrl-C.
		Handle: func(messages []replay.Message) error { return h.forward(context.WithoutCancel(ctx), messages) },
		Fail:   h.config.Fail,
	}
	if h.config.Group != "" {
		s.Group = h.config.Group + "." + h.route.To.Name
	}
	h.stop, err = h.config.From.Subscribe(ctx, s)
	return err
}

// open gets the destination ready.
func (h *hop) open(ctx context.Context) (err error) {
	h.publisher, err = h.config.To.Publisher(ctx)
	if err != nil {
		return err
	}
	if h.config.Watch != nil {
		h.publisher = h.config.Watch(h.publisher)
	}
	partitions, err := h.publisher.Open(ctx, replay.Plan{Topics: []replay.Topic{h.route.To}})
	if err != nil {
		return err
	}
	h.partitions = uint32(partitions[0])
	return nil
}

// partition returns the sensor's own partition for a stamped message, and else Kafka's usual one for the key.
// Messages with neither go to each partition in turn.
func (h *hop) partition(m *replay.Message) int32 {
	var s stamp.Stamp
	stamped := s.Read(m.Headers)
	var choice uint32
	switch {
	case stamped:
		choice = uint32(s.Place)
	case m.Key != nil:
		choice = wire.Murmur2(m.Key) & 0x7fffffff
	default:
		h.keyless++
		choice = h.keyless
	}
	return int32(choice % h.partitions)
}

// forward returns once all the messages have been acknowledged, or one has failed.
func (h *hop) forward(ctx context.Context, messages []replay.Message) error {
	if h.publisher == nil {
		if err := h.open(ctx); err != nil {
			return err
		}
	}
	for i := range messages {
		messages[i].Partition = h.partition(&messages[i])
	}
	h.acks.Send(h.publisher, messages)
	timeout := cmp.Or(h.config.Timeout, replay.DefaultTimeout)
	ctx, cancel := context.WithTimeoutCause(ctx, timeout, errTimeout)
	defer cancel()
	if err := h.acks.Wait(ctx); !errors.Is(err, errTimeout) {
		return err
	}
	what := fmt.Sprintf("a message for %s has had no acknowledgement for %s (--timeout)", h.route.To.Name, timeout)
	if cause := broker.LastError(h.publisher); cause != nil {
		return fmt.Errorf("%s: %w", what, cause)
	}
	return fmt.Errorf("%s: check that the brokers are up and within reach, or allow more time", what)
}

// Relayed returns the acknowledged messages of each route so far.
func (r *Relay) Relayed() (counts []int64) {
	for _, h := range r.hops {
		counts = append(counts, h.acks.Count().Acknowledged)
	}
	return counts
}

// Total returns the acknowledged messages of all routes so far.
func (r *Relay) Total() (total int64) {
	for _, count := range r.Relayed() {
		total += count
	}
	return total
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
