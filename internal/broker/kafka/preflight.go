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

// batchBytes lets a message larger than the batch size go alone, as Kafka's own producer does.
func (s *Sink) batchBytes(t *topic) int32 {
	if t == nil { // the client tries the limit out on no topic
		return minBatchBytes
	}
	limit, wanted := t.number("max.message.bytes"), DefaultBatchBytes
	if limit == math.MaxInt64 && s.Path() == Records && t.largest > 0 {
		// franz-go cannot split a batch that is refused. It refuses a message past the batch size, so that must be known.
		wanted = cautiousBatchBytes
	}
	wanted = cmp.Or(s.config.BatchBytes, wanted)
	if alone := t.largest + framingBytes; wanted < alone+growthBytes {
		wanted = max(wanted, alone+min(alone, growthBytes))
	}
	wanted = min(wanted, s.config.requestRoom()-partitionFraming)
	return int32(max(minBatchBytes, min(int64(wanted), limit)))
}

// preflight fails where the broker would refuse messages, and warns where it would not keep them as they are.
func (s *Sink) preflight(ctx context.Context, topics map[string]*topic) error {
	keepsEventTimes := false
	for _, name := range s.names {
		t := topics[name]
		if size, limit := int64(t.largest+framingBytes), t.number("max.message.bytes"); size > limit {
			return fmt.Errorf("a message for %s takes %d bytes with its framing, more than the topic's max.message.bytes of %d: raise that (message.max.bytes on the broker), or lower --pad or --sensor-bytes",
				name, size, limit)
		}
		if size := t.largest + framingBytes + partitionFraming; size > s.config.requestRoom() {
			return fmt.Errorf("a message for %s takes %d bytes, which with its framing is more than a request may hold (%d): "+
				"raise --request-bytes (max.request.size), or lower --pad or --sensor-bytes", name, t.largest, s.config.requestBytes())
		}
		switch {
		case !s.plan.EventTimestamps:
		case t.settings["message.timestamp.type"] == "LogAppendTime":
			s.config.Warn(t.name + " has message.timestamp.type=LogAppendTime, so the broker replaces the timestamps of --record-time event")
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

// warnOfProducerExpiry is for old timestamps. A broker forgets a producer by its batches' own timestamps,
// and then takes a retry for new messages. It never forgets one that has a transaction open.
func (s *Sink) warnOfProducerExpiry(ctx context.Context) {
	if !s.config.acksAll() || s.plan.Resume != "" || s.plan.Behind == 0 {
		return
	}
	if expiry := s.producerExpiry(ctx); s.plan.Behind > expiry {
		s.config.Warn(fmt.Sprintf("exactly-once delivery does not hold: timestamps will be %s old, and a broker forgets "+
			"a producer whose timestamps are older than its producer.id.expiration.ms (%s), so after a restart or a broken "+
			"connection messages may be stored twice or out of order: use --resume, --event-time wall or --record-time send",
			roughly(s.plan.Behind), expiry))
	}
}

// producerExpiry returns the default where the brokers' settings cannot be read.
func (s *Sink) producerExpiry(ctx context.Context) time.Duration {
	cluster, err := metadata(ctx, s.control)
	if err != nil || len(cluster.Brokers) == 0 {
		return defaultProducerExpiry
	}
	described, _ := s.admin.DescribeBrokerConfigs(ctx, cluster.Brokers[0].NodeID)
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
	for _, c := range []struct {
		reach          time.Duration
		where, setting string
	}{
		{s.plan.Ahead, "ahead of", "message.timestamp.after.max.ms"},
		{s.plan.Behind, "behind", "message.timestamp.before.max.ms"},
		{max(s.plan.Ahead, s.plan.Behind), "from", "message.timestamp.difference.max.ms"}, // before Kafka 4
	} {
		if limit := t.number(c.setting); c.reach.Milliseconds() > limit {
			return fmt.Errorf("timestamps would get %s %s the broker's clock, and %s refuses those past its %s of %d: use --event-time wall or --record-time send, or raise that setting",
				roughly(c.reach), c.where, t.name, c.setting, limit)
		}
	}
	if retention := t.number("retention.ms"); s.plan.Behind.Milliseconds() > retention && strings.Contains(t.settings["cleanup.policy"], "delete") {
		s.config.Warn(fmt.Sprintf("timestamps will be %s old, so under its retention.ms of %d the broker may delete the messages of %s at once: use --event-time shifted or --record-time send, or raise that setting",
			roughly(s.plan.Behind), retention, t.name))
	}
	return nil
}

func roughly(d time.Duration) string {
	const day, endless = 24 * time.Hour, 60 * 365 * 24 * time.Hour
	switch {
	case d > endless:
		return "ever further"
	case d > 3*day:
		return fmt.Sprintf("%d days", int64(d/day))
	}
	return d.Round(time.Second).String()
}
