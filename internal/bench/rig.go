package bench

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"sync"

	"golang.org/x/sync/errgroup"

	"github.com/tracekit/tracekit/internal/bench/relay"
	"github.com/tracekit/tracekit/internal/transport"
	"github.com/tracekit/tracekit/replay"
	"github.com/tracekit/tracekit/schema"
)

// connectingAtOnce keeps a thousand publishers from overflowing the broker's queue of new connections.
const connectingAtOnce = 16

// rig is a run's topics and connections.
type rig struct {
	Config
	stamper *stamper
	tally   *tally
	fail    func(error)
	relay   *relay.Relay // nil without Via

	described    transport.Description
	describedVia *transport.Description

	// What to undo.
	topics, viaTopics, groups []string
	mu                        sync.Mutex
	stops                     []func()
}

func (r *rig) atEnd(stop func()) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.stops = append(r.stops, stop)
}

// connect has all in place before the replay's clock starts.
func (r *rig) connect(ctx context.Context, plan replay.Plan) (outlets []*outlet, partitions []int, err error) {
	for _, topic := range plan.Topics {
		partitions = append(partitions, topic.Partitions)
	}
	plan.Topics = splitTopics(plan.Topics, r.Split)
	var labels []string
	direct := 1 // which makes the topics
	for _, topic := range plan.Topics {
		r.topics, labels = append(r.topics, topic.Name), append(labels, strings.TrimPrefix(topic.Name, r.Options.TopicPrefix))
		if r.Via == nil || topic.Table == schema.Loops {
			direct = r.Publishers
		}
	}
	publishers, err := r.openPublishers(ctx, r.To, plan, direct)
	if err != nil {
		return nil, nil, err
	}
	for i, topic := range plan.Topics {
		outlets = append(outlets, newOutlet(labels[i], topic.Table, publishers, i))
	}
	if r.Via != nil {
		if err := r.detour(ctx, plan, outlets); err != nil {
			return nil, nil, err
		}
	}
	r.tally = newTally(r.stamper.run, labels, r.stamper.clock)
	if err := r.subscribe(ctx); err != nil {
		return nil, nil, err
	}
	r.described, err = r.To.Describe(ctx, r.topics)
	return outlets, partitions, err
}

func splitTopics(topics []replay.Topic, ways int) (split []replay.Topic) {
	if ways == 1 {
		return topics
	}
	for _, topic := range topics {
		for i := range ways {
			part := topic
			part.Name, part.Partitions = fmt.Sprintf("%s-%d", topic.Name, i+1), max(1, (topic.Partitions-i+ways-1)/ways)
			split = append(split, part)
		}
	}
	return split
}

// openPublishers has the first make the topics, and then opens the others.
func (r *rig) openPublishers(ctx context.Context, broker transport.Broker, plan replay.Plan, count int) ([]replay.Sink, error) {
	sinks := make([]replay.Sink, count)
	open := func(ctx context.Context, i int) error {
		publisher, err := broker.Publisher(ctx)
		if err == nil {
			r.atEnd(publisher.Close)
			sinks[i] = publisher
			_, err = publisher.Open(ctx, plan)
		}
		if err != nil && i > 0 && ctx.Err() == nil {
			return fmt.Errorf("publisher %d of %d: %w", i+1, count, err)
		}
		return err
	}
	if err := open(ctx, 0); err != nil {
		return nil, err
	}
	if err := inParallel(ctx, count-1, func(ctx context.Context, i int) error { return open(ctx, i+1) }); err != nil {
		return nil, err
	}
	r.stamper.sinks = append(r.stamper.sinks, sinks...)
	return sinks, nil
}

func inParallel(ctx context.Context, count int, do func(context.Context, int) error) error {
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(connectingAtOnce)
	for i := range count {
		group.Go(func() error {
			if err := ctx.Err(); err != nil {
				return err
			}
			return do(ctx, i)
		})
	}
	return group.Wait()
}

// detour sends all but the loops as the study's third party gets them: into one partition, uncompressed.
func (r *rig) detour(ctx context.Context, plan replay.Plan, outlets []*outlet) error {
	var routes []relay.Route
	var diverted []*outlet
	final := plan.Topics
	plan.Topics = nil
	for i, topic := range final {
		if topic.Table == schema.Loops {
			continue
		}
		first := topic
		first.Name, first.Partitions = r.Options.TopicPrefix+relay.Prefix+outlets[i].name, 1
		plan.Topics, r.viaTopics = append(plan.Topics, first), append(r.viaTopics, first.Name)
		routes, diverted = append(routes, relay.Route{From: first.Name, To: topic}), append(diverted, outlets[i])
	}
	if len(routes) == 0 {
		return nil
	}
	via := r.Via.Plain()
	publishers, err := r.openPublishers(ctx, via, plan, r.Publishers)
	if err != nil {
		return err
	}
	for i, o := range diverted {
		o.publishers, o.topic, o.funnel = publishers, i, true
	}
	hop, err := relay.Start(ctx, relay.Config{From: r.Via, To: r.To, Routes: routes, Timeout: r.Options.Timeout, Fail: r.fail})
	if err != nil {
		return err
	}
	r.relay = hop
	r.atEnd(hop.Stop)
	described, err := via.Describe(ctx, r.viaTopics)
	r.describedVia = &described
	return err
}

func (r *rig) subscribe(ctx context.Context) error {
	var subscriptions []transport.Subscription
	for i := range r.Subscribers {
		name := fmt.Sprintf("%ssubscriber-%d", r.Options.TopicPrefix, i+1)
		reader := r.tally.addReader(Reader{Name: name, Whole: []int32{r.stamper.shard}})
		if r.Consumers == PerTopic {
			for topic := range r.topics {
				subscriptions = append(subscriptions, r.tally.subscription(reader, topic, r.topics[topic:topic+1], r.fail))
			}
			continue
		}
		s := r.tally.subscription(reader, 0, r.topics, r.fail)
		if r.Consumers > 1 {
			s.Group, s.Members, r.groups = name, r.Consumers, append(r.groups, name)
		}
		subscriptions = append(subscriptions, s)
	}
	return inParallel(ctx, len(subscriptions), func(ctx context.Context, i int) error {
		stop, err := r.To.Subscribe(ctx, subscriptions[i])
		if err == nil {
			r.atEnd(stop)
		}
		return err
	})
}

// subscription reads some of the tally's topics, from first on, under their full names.
func (t *tally) subscription(r *readerTally, first int, topics []string, fail func(error)) transport.Subscription {
	return transport.Subscription{
		Topics: topics, Fail: fail,
		Handle: func(messages []replay.Message) error { t.take(r, first, messages); return nil },
		Wire:   func(topic, messages, bytes int) { t.noteWire(first+topic, messages, bytes) },
	}
}

func (r *rig) disconnect() {
	var stopping sync.WaitGroup
	for _, stop := range r.stops {
		stopping.Go(stop)
	}
	stopping.Wait()
	r.stops = nil
}

// dismantle removes only names that hold this run's id.
func (r *rig) dismantle(ctx context.Context) {
	connected := len(r.stops) > 0 || r.tally != nil
	r.disconnect()
	tell := func(string) {}
	if r.Options.Warn != nil {
		tell = r.Options.Warn
	}
	if !connected {
		return
	}
	if r.KeepTopics {
		tell("the topics " + r.Options.TopicPrefix + "* are kept: delete them when you are done")
		return
	}
	ctx, cancel := context.WithTimeout(ctx, cleanUpTimeout)
	defer cancel()
	err := r.To.Remove(ctx, r.topics, r.groups)
	if len(r.viaTopics) > 0 {
		err = errors.Join(err, r.Via.Remove(ctx, r.viaTopics, nil))
	}
	if err != nil {
		tell(fmt.Sprintf("the topics %s* could not be removed (%v): delete any that are left", r.Options.TopicPrefix, err))
	}
}
