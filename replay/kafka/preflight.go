package kafka

import (
	"cmp"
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
func (t *topic) batchBytes(c Config) int32 {
	if t == nil { // the client tries the limit out on no topic
		return DefaultBatchBytes
	}
	wanted := cmp.Or(c.BatchBytes, DefaultBatchBytes)
	if alone := t.largest + framingBytes; wanted < alone+growthBytes {
		wanted = max(wanted, alone+min(alone, growthBytes))
	}
	return int32(max(minBatchBytes, min(int64(wanted), t.number("max.message.bytes"))))
}

// preflight fails where the broker would refuse messages, and warns where it would not keep them as they are.
func (s *Sink) preflight(topics map[string]*topic) error {
	for _, name := range s.names {
		t := topics[name]
		if size, limit := int64(t.largest+framingBytes), t.number("max.message.bytes"); size > limit {
			return fmt.Errorf("a message for %s takes %d bytes with its framing, more than the topic's max.message.bytes of %d: raise that (message.max.bytes on the broker), or lower --pad or --sensor-bytes",
				name, size, limit)
		}
		if s.plan.EventTimestamps {
			if err := s.checkTimestamps(t); err != nil {
				return err
			}
		}
	}
	return nil
}

func (s *Sink) checkTimestamps(t *topic) error {
	if t.settings["message.timestamp.type"] == "LogAppendTime" {
		s.config.Warn(t.name + " has message.timestamp.type=LogAppendTime, so the broker replaces the timestamps of --record-time event")
		return nil
	}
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
