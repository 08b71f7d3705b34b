package mqtt

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/eclipse/paho.golang/paho"

	"github.com/tracekit/tracekit/internal/broker"
)

// Record implements broker.Recorder. A topic's first level names its table, and the other levels are the key.
func (c Config) Record(ctx context.Context, r broker.Recording) error {
	filters, err := topicFilters(r.Topics)
	if err != nil {
		return broker.Misuse(err)
	}
	if r.Resumed {
		broker.OrDiscard(c.Warn)("MQTT keeps no log, so what was sent since this recording stopped is missing")
	}
	endpoint := c.endpoint()
	ids := map[string]string{}
	m := c.newMember(r.Topics, filters, func(p *paho.Publish) error {
		name, key := cutLevels(p.Topic)
		if ids[name] == "" {
			ids[name] = endpoint.TopicID(name)
		}
		message := broker.Received{
			Offset: broker.NoOffset, Key: key, Value: append([]byte{}, p.Payload...), Headers: headersOf(p),
		}
		return r.Take(broker.Delivery{Topic: name, TopicID: ids[name], Messages: []broker.Received{message}})
	})
	return broker.RecordMember(ctx, r, c.String(), c.Warn, m)
}

// topicFilters takes a name that has no wildcard to mean all below it too, since a replay sends to NAME/KEY.
func topicFilters(names []string) ([]string, error) {
	if len(names) == 0 {
		return nil, errors.New("name a topic with --topic, or all with --topic '#'")
	}
	var filters []string
	for _, name := range names {
		if broker.IsPattern(name) {
			return nil, fmt.Errorf("--topic %s: in MQTT's patterns + stands for one level, and # for the rest", name)
		}
		if !strings.ContainsAny(name, "+#") {
			name = strings.TrimSuffix(name, "/") + "/#"
		}
		if !isFilter(name) {
			return nil, fmt.Errorf("--topic %s: a wildcard must be a whole level, and # the last", name)
		}
		for _, other := range filters {
			if overlap(name, other) {
				return nil, fmt.Errorf("the topics %s and %s overlap, and a broker may send such messages twice: "+
					"name one pattern that covers both", other, name)
			}
		}
		filters = append(filters, name)
	}
	return filters, nil
}

func isFilter(filter string) bool {
	levels := strings.Split(filter, "/")
	isMixed := func(level string) bool { return len(level) > 1 && strings.ContainsAny(level, "+#") }
	return !slices.ContainsFunc(levels, isMixed) && !slices.Contains(levels[:len(levels)-1], "#")
}

// overlap reports whether some topic matches both filters.
func overlap(a, b string) bool {
	x, y := strings.Split(a, "/"), strings.Split(b, "/")
	for i := range max(len(x), len(y)) {
		switch {
		case i < len(x) && x[i] == "#", i < len(y) && y[i] == "#":
			return true
		case i >= len(x) || i >= len(y), x[i] != y[i] && x[i] != "+" && y[i] != "+":
			return false
		}
	}
	return true
}

// cutLevels parts a topic after its first level that is not empty. The key is nil where no other follows.
func cutLevels(topic string) (name string, key []byte) {
	slashes := len(topic) - len(strings.TrimLeft(topic, "/"))
	first, rest, found := strings.Cut(topic[slashes:], "/")
	if !found {
		return topic, nil
	}
	return topic[:slashes] + first, append([]byte{}, rest...)
}
