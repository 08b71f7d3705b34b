package kafka

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"strconv"
	"strings"
	"time"
)

const (
	// framingBytes is what a batch of one record takes besides the key and the value.
	framingBytes = 70
	// growthBytes allows for messages that are longer than the first ones.
	growthBytes = 4096
	// partitionFraming is the most that a request takes for a batch's topic and partition.
	partitionFraming = 300
	// cautiousBatchBytes is the default of Kafka's Java producer, which topics in use allow for.
	cautiousBatchBytes = 16 << 10
	// defaultProducerExpiry is Kafka's default for producer.id.expiration.ms.
	defaultProducerExpiry = 24 * time.Hour
)

// number returns a setting, or the largest number where it is unknown or means "no limit".
func (t *topic) number(name string) int64 {
	value, err := strconv.ParseInt(t.settings[name], 10, 64)
	if err != nil || value < 0 {
		return math.MaxInt64
	}
	return value
}

// batchBytes returns the limit on a topic's batches.
// A message that is larger than the batch size may go alone, as with Kafka's own producer.
func (s *Sink) batchBytes(t *topic) int32 {
	if t == nil { // The client checks its settings by asking for the limit of no topic.
		return minBatchBytes
	}
	topicLimit := t.number("max.message.bytes")
	wanted := DefaultBatchBytes
	if topicLimit == math.MaxInt64 && s.Path() == Records && t.largest > 0 {
		// The topic's limit is unknown, and franz-go cannot split a batch that is refused, so batches stay small.
		// That needs the size of the messages to be known, since franz-go refuses one that is past the batch size.
		wanted = cautiousBatchBytes
	}
	wanted = cmp.Or(s.config.BatchBytes, wanted)
	if alone := t.largest + framingBytes; wanted < alone+growthBytes {
		wanted = max(wanted, alone+min(alone, growthBytes))
	}
	wanted = min(wanted, s.config.requestRoom()-partitionFraming)
	return int32(max(minBatchBytes, min(int64(wanted), topicLimit)))
}

// preflight fails where the broker would refuse messages, and warns where it would not keep them as they are.
func (s *Sink) preflight(ctx context.Context, topics map[string]*topic) error {
	keepsEventTimes := false
	for _, name := range s.names {
		t := topics[name]
		if err := s.checkSize(t); err != nil {
			return err
		}
		switch {
		case !s.plan.EventTimestamps:
		case t.settings["message.timestamp.type"] == "LogAppendTime":
			s.config.Warn(t.name + " has message.timestamp.type=LogAppendTime, " +
				"so the broker replaces the timestamps of --record-time event")
		default:
			keepsEventTimes = true
			if err := s.checkTimestamps(t); err != nil {
				return err
			}
		}
	}
	if keepsEventTimes {
		s.warnOfProducerExpiry(ctx)
	}
	return nil
}

func (s *Sink) checkSize(t *topic) error {
	size := t.largest + framingBytes
	if limit := t.number("max.message.bytes"); int64(size) > limit {
		return fmt.Errorf("a message for %s takes %d bytes with its framing, more than the topic's max.message.bytes "+
			"of %d: raise that (message.max.bytes on the broker), or lower --pad or --sensor-bytes",
			t.name, size, limit)
	}
	if size+partitionFraming > s.config.requestRoom() {
		return fmt.Errorf("a message for %s takes %d bytes, which with its framing is more than a request may hold "+
			"(%d): raise --request-bytes (max.request.size), or lower --pad or --sensor-bytes",
			t.name, t.largest, s.config.requestBytes())
	}
	return nil
}

// warnOfProducerExpiry is for old timestamps. A broker forgets a producer by its batches' own timestamps,
// and then takes a retry for new messages. It never forgets one that has a transaction open.
func (s *Sink) warnOfProducerExpiry(ctx context.Context) {
	if !s.config.acksAll() || s.plan.Resume != "" || s.plan.Behind == 0 {
		return
	}
	if expiry := s.producerExpiry(ctx); s.plan.Behind > expiry {
		s.config.Warn(fmt.Sprintf("exactly-once delivery does not hold: timestamps will be %s old, "+
			"and a broker forgets a producer whose timestamps are older than its producer.id.expiration.ms (%s), "+
			"so after a restart or a broken connection messages may be stored twice or out of order: "+
			"use --resume, --event-time wall or --record-time send",
			roughly(s.plan.Behind), expiry))
	}
}

// producerExpiry returns the default where the brokers' settings cannot be read.
func (s *Sink) producerExpiry(ctx context.Context) time.Duration {
	cluster, err := metadata(ctx, s.control)
	if err != nil || len(cluster.Brokers) == 0 {
		return defaultProducerExpiry
	}
	described, _ := s.admin().DescribeBrokerConfigs(ctx, cluster.Brokers[0].NodeID)
	for _, broker := range described {
		for _, setting := range broker.Configs {
			millis, err := strconv.ParseInt(setting.MaybeValue(), 10, 32)
			if setting.Key == "producer.id.expiration.ms" && err == nil {
				return time.Duration(millis) * time.Millisecond
			}
		}
	}
	return defaultProducerExpiry
}

func (s *Sink) checkTimestamps(t *topic) error {
	bounds := []struct {
		reach          time.Duration
		where, setting string
	}{
		{s.plan.Ahead, "ahead of", "message.timestamp.after.max.ms"},
		{s.plan.Behind, "behind", "message.timestamp.before.max.ms"},
		{max(s.plan.Ahead, s.plan.Behind), "from", "message.timestamp.difference.max.ms"}, // before Kafka 4
	}
	for _, c := range bounds {
		if limit := t.number(c.setting); c.reach.Milliseconds() > limit {
			return fmt.Errorf("timestamps would get %s %s the broker's clock, and %s refuses those "+
				"past its %s of %d: use --event-time wall or --record-time send, or raise that setting",
				roughly(c.reach), c.where, t.name, c.setting, limit)
		}
	}
	retention := t.number("retention.ms")
	if s.plan.Behind.Milliseconds() > retention && strings.Contains(t.settings["cleanup.policy"], "delete") {
		s.config.Warn(fmt.Sprintf("timestamps will be %s old, so under its retention.ms of %d the broker "+
			"may delete the messages of %s at once: use --event-time shifted or --record-time send, "+
			"or raise that setting",
			roughly(s.plan.Behind), retention, t.name))
	}
	return nil
}

// roughly words a duration that may be very long.
func roughly(d time.Duration) string {
	const day = 24 * time.Hour
	const endless = 60 * 365 * day
	switch {
	case d > endless:
		return "ever further"
	case d > 3*day:
		return fmt.Sprintf("%d days", int64(d/day))
	}
	return d.Round(time.Second).String()
}
