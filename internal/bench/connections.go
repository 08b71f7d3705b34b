package bench

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"

	"golang.org/x/sync/errgroup"

	"github.com/tracekit/tracekit/internal/bench/plan"
	"github.com/tracekit/tracekit/internal/bench/relay"
	"github.com/tracekit/tracekit/internal/bench/result"
	"github.com/tracekit/tracekit/internal/broker"
	"github.com/tracekit/tracekit/replay"
	"github.com/tracekit/tracekit/schema"
)

// connectingAtOnce keeps a thousand publishers from overflowing the broker's queue of new connections.
const connectingAtOnce = 16

// connections are the publishers, subscribers and relay of one run, and the topics that they use.
type connections struct {
	config  Config
	stamper *stamper
	tally   *tally
	fail    func(error)
	relay   *relay.Relay // It is nil without Config.Via.

	described    broker.Description
	describedVia *broker.Description

	// The rest is what has to be undone at the end.
	topics, viaTopics, groups []string
	mu                        sync.Mutex
	stops                     []func()
}

func (c *connections) atEnd(stop func()) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.stops = append(c.stops, stop)
}

// open makes the topics and every connection, so that none of that falls within the measured time.
func (c *connections) open(ctx context.Context, plan replay.Plan) (outputs []*output, partitions []int, err error) {
	for i, topic := range plan.Topics {
		// Two tables would number their messages alike, and so each would hide the other's.
		if slices.ContainsFunc(plan.Topics[:i], func(other replay.Topic) bool { return other.Name == topic.Name }) {
			return nil, nil, fmt.Errorf("two tables share the topic %s, so its messages cannot be counted: "+
				"choose one of them with --only", topic.Name)
		}
		partitions = append(partitions, topic.Partitions)
	}
	plan.Topics = splitTopics(plan.Topics, c.config.Split)
	var shortNames []string
	direct := 1 // Even where all goes through the relay, one publisher has to make the topics.
	for _, topic := range plan.Topics {
		c.topics = append(c.topics, topic.Name)
		shortNames = append(shortNames, strings.TrimPrefix(topic.Name, c.config.Options.TopicPrefix))
		if c.config.Via == nil || topic.Table == schema.Loops {
			direct = c.config.Publishers
		}
	}
	publishers, err := c.openPublishers(ctx, c.config.To, plan, direct)
	if err != nil {
		return nil, nil, err
	}
	for i, topic := range plan.Topics {
		outputs = append(outputs, newOutput(shortNames[i], topic.Table, publishers, i))
	}
	if c.config.Via != nil {
		if err := c.openRelay(ctx, plan, outputs); err != nil {
			return nil, nil, err
		}
	}
	c.tally = newTally(c.stamper.run, shortNames, c.stamper.clock)
	if err := c.subscribe(ctx); err != nil {
		return nil, nil, err
	}
	c.described, err = c.config.To.Describe(ctx, c.topics)
	return outputs, partitions, err
}

// splitTopics deals each topic's partitions out over several topics.
func splitTopics(topics []replay.Topic, ways int) []replay.Topic {
	if ways == 1 {
		return topics
	}
	var split []replay.Topic
	for _, topic := range topics {
		for i := range ways {
			part := topic
			part.Name = fmt.Sprintf("%s-%d", topic.Name, i+1)
			part.Partitions = max(1, (topic.Partitions-i+ways-1)/ways)
			split = append(split, part)
		}
	}
	return split
}

// openPublishers has the first publisher make the topics, and then opens the others.
func (c *connections) openPublishers(
	ctx context.Context, b broker.Broker, plan replay.Plan, count int,
) ([]replay.Sink, error) {
	sinks := make([]replay.Sink, count)
	open := func(ctx context.Context, i int) error {
		publisher, err := b.Publisher(ctx)
		if err == nil {
			c.atEnd(publisher.Close)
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
	c.stamper.sinks = append(c.stamper.sinks, sinks...)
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

// openRelay points all outputs but the loops at the broker in between, and starts a relay from there. They go
// as the M50 study's third party gets them: into one partition, uncompressed.
func (c *connections) openRelay(ctx context.Context, plan replay.Plan, outputs []*output) error {
	var routes []relay.Route
	var relayed []*output
	viaPlan := plan
	viaPlan.Topics = nil
	for i, topic := range plan.Topics {
		if topic.Table == schema.Loops {
			continue
		}
		viaTopic := topic
		viaTopic.Name = c.config.Options.TopicPrefix + relay.Prefix + outputs[i].name
		viaTopic.Partitions = 1
		viaPlan.Topics = append(viaPlan.Topics, viaTopic)
		c.viaTopics = append(c.viaTopics, viaTopic.Name)
		routes = append(routes, relay.Route{From: viaTopic.Name, To: topic})
		relayed = append(relayed, outputs[i])
	}
	if len(routes) == 0 {
		return nil
	}
	via := c.config.Via.Plain()
	publishers, err := c.openPublishers(ctx, via, viaPlan, c.config.Publishers)
	if err != nil {
		return err
	}
	for i, o := range relayed {
		o.publishers = publishers
		o.topic = i
		o.onePartition = true
	}
	c.relay, err = relay.Start(ctx, relay.Config{
		From: c.config.Via, To: c.config.To, Routes: routes, Timeout: c.config.Options.Timeout, Fail: c.fail,
	})
	if err != nil {
		return err
	}
	c.atEnd(c.relay.Stop)
	described, err := via.Describe(ctx, c.viaTopics)
	c.describedVia = &described
	return err
}

func (c *connections) subscribe(ctx context.Context) error {
	var subscriptions []broker.Subscription
	for i := range c.config.Subscribers {
		name := fmt.Sprintf("%ssubscriber-%d", c.config.Options.TopicPrefix, i+1)
		reader := c.tally.addReader(result.Reader{Name: name, Whole: []int32{c.stamper.shard}})
		if c.config.Consumers == plan.PerTopic {
			for index, topic := range c.topics {
				subscriptions = append(subscriptions, c.tally.subscription(reader, index, []string{topic}, c.fail))
			}
			continue
		}
		s := c.tally.subscription(reader, 0, c.topics, c.fail)
		if c.config.Consumers > 1 {
			s.Group = name
			s.Members = c.config.Consumers
			c.groups = append(c.groups, name)
		}
		subscriptions = append(subscriptions, s)
	}
	return inParallel(ctx, len(subscriptions), func(ctx context.Context, i int) error {
		stop, err := c.config.To.Subscribe(ctx, subscriptions[i])
		if err == nil {
			c.atEnd(stop)
		}
		return err
	})
}

// close ends every connection. It may be called again.
func (c *connections) close() {
	var stopping sync.WaitGroup
	for _, stop := range c.stops {
		stopping.Go(stop)
	}
	stopping.Wait()
	c.stops = nil
}

// cleanUp closes the connections and removes the topics and groups. All their names hold this run's id.
func (c *connections) cleanUp(ctx context.Context) {
	connected := len(c.stops) > 0 || c.tally != nil
	c.close()
	if !connected {
		return
	}
	warn := c.config.Options.Warn
	if warn == nil {
		warn = func(string) {}
	}
	prefix := c.config.Options.TopicPrefix
	if c.config.KeepTopics {
		warn("the topics " + prefix + "* are kept: delete them when you are done")
		return
	}
	ctx, cancel := context.WithTimeout(ctx, cleanUpTimeout)
	defer cancel()
	err := c.config.To.Remove(ctx, c.topics, c.groups)
	if len(c.viaTopics) > 0 {
		err = errors.Join(err, c.config.Via.Remove(ctx, c.viaTopics, nil))
	}
	if err != nil {
		warn(fmt.Sprintf("the topics %s* could not be removed (%v): delete any that are left", prefix, err))
	}
}
