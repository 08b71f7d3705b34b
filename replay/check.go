package replay

import (
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/tracekit/tracekit/internal/base/sentinel"
	"github.com/tracekit/tracekit/internal/base/words"
	"github.com/tracekit/tracekit/internal/broker/schemaregistry"
	"github.com/tracekit/tracekit/internal/filter"
	"github.com/tracekit/tracekit/internal/wire"
	"github.com/tracekit/tracekit/schema"
)

// Limits on the options.
const (
	maxMultiply   = 10_000
	maxShards     = 10_000
	maxPartitions = 10_000
	maxPad        = 16 << 20
	maxLateBy     = time.Hour // All that is late is held in memory.
)

// Check returns what is wrong with the options, whatever the dataset.
// The cause of its error is ErrOptions. Run checks them too.
func (o Options) Check() error {
	o = o.withDefaults()
	isShare := func(share float64) bool { return share >= 0 && share <= 1 }
	shapeErr := o.parseShape()
	err := errors.Join(
		shapeErr,
		o.checkHeaders(),
		oneOf("partitioner", o.Partitioner, BySensor, Murmur2, CRC32, RoundRobin, Single),
		oneOf("format", string(o.Format), wire.Formats()...),
		oneOf("event time", o.EventTime, Original, Shifted, Wall),
		oneOf("record time", o.RecordTime, AtSend, AtEvent),
		within("--multiply", o.Multiply, 1, maxMultiply),
		within("--partitions", o.Partitions, 0, maxPartitions),
		within("--pad", o.Pad, 0, maxPad),
		within("the number of shards", o.Shards, 1, maxShards),
		refuse(o.Shard < 0 || o.Shard >= max(o.Shards, 1),
			"there is no shard %d/%d: shards are numbered from 0 to %d", o.Shard, o.Shards, o.Shards-1),
		refuse(o.Laps < Forever, "--loop takes a number of laps, or forever"),
		refuse(min(o.Begin, o.End, o.Every, o.Duration, o.MaxGap, o.Heartbeat, o.MaxSkew, o.Timeout) < 0,
			"a time cannot be negative"),
		refuse(o.CreateOnly && o.DryRun, "--dry-run creates nothing: leave it or --create-only out"),
		refuse(o.Messages < 0, "--messages cannot be negative"),
		refuse(o.End != 0 && o.End <= o.Begin || !o.EndAt.IsZero() && !o.EndAt.After(o.BeginAt),
			"--end must come after --begin"),
		refuse(!isShare(o.Drop) || !isShare(o.Duplicate) || !isShare(o.Late),
			"a fault's share must be from 0%% to 100%%"),
		refuse(o.Late > 0 && (o.LateBy <= 0 || o.LateBy > maxLateBy),
			"--late needs a bound of up to 1h, as in 1%%:30s"),
		refuse(o.Resume != "" && !wire.ValidName(o.Resume),
			"%q cannot name a replay: use letters, digits, dots, hyphens and underscores", o.Resume),
		filter.CheckBox(o.Box),
		o.checkRegistry(),
		o.checkTopics(new(schema.Manifest).SensorDescriptors()),
	)
	if err != nil {
		return sentinel.Errorf(ErrOptions, "%w", err)
	}
	return nil
}

func refuse(wrong bool, format string, args ...any) error {
	if !wrong {
		return nil
	}
	return fmt.Errorf(format, args...)
}

func within(what string, value, least, most int) error {
	return refuse(value < least || value > most,
		"%s is %d: it must be from %d to %s", what, value, max(least, 1), words.Number(most))
}

func oneOf[S ~string](what string, value S, valid ...S) error {
	names := make([]string, len(valid))
	for i, name := range valid {
		names[i] = string(name)
	}
	return refuse(!slices.Contains(valid, value), "there is no %s %q: %s",
		what, value, words.Suggest(string(value), names, "%s"))
}

func (o Options) checkRegistry() error {
	if o.SchemaRegistry == "" {
		return nil
	}
	_, err := schemaregistry.ParseURL(o.SchemaRegistry)
	binary := wire.IsBinary(string(o.Format))
	return errors.Join(err, refuse(!binary, "--schema-registry goes with --format avro or protobuf"))
}

func (o Options) checkTopics(tables []*schema.Descriptor) error {
	for t := range o.Topics {
		if t.IsTruth() {
			return fmt.Errorf("%s is never sent, so it has no topic: name loops, cameras, tolls or probes", t)
		}
	}
	tableOf := map[string]string{}
	for _, d := range tables {
		topic := o.topicName(d)
		// A recorded topic is named as its broker allows, and the sink has its own rule.
		if err := wire.CheckLevels(topic); err != nil && !d.IsRecording() {
			return err
		}
		if other, taken := tableOf[topic]; taken && o.SchemaRegistry != "" {
			return fmt.Errorf("%s and %s would share the topic %s, whose subject takes one schema: give each its own",
				other, d.Name, topic)
		}
		tableOf[topic] = d.Name
	}
	return nil
}
