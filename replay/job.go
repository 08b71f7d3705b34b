package replay

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/tracekit/tracekit/internal/base/simtime"
	"github.com/tracekit/tracekit/internal/filter"
	"github.com/tracekit/tracekit/internal/wire"
	"github.com/tracekit/tracekit/schema"
)

// maxDefaultPartitions keeps a city's worth of cameras from swamping a small cluster.
const maxDefaultPartitions = 64

// job is a replay's options, resolved against its source. The stages only read it.
type job struct {
	Options
	source   Source
	manifest *schema.Manifest
	live     bool
	// A lap is the rows in (begin, begin + lap]. A live one may last for ever.
	begin      time.Time
	lap        time.Duration
	chosen     filter.Sensors
	topics     []Topic
	partitions []int // that each topic really has
	// writeTimeout is Timeout as it was given, without its default.
	writeTimeout time.Duration
	// heldLimit ends a replay that holds back far more bytes than was estimated, as a live one may.
	heldLimit int64
}

func newJob(ctx context.Context, source Source, options Options) (*job, error) {
	if err := options.Check(); err != nil {
		return nil, err
	}
	j := &job{Options: options.withDefaults(), source: source, manifest: source.Manifest()}
	j.writeTimeout, j.heldLimit = options.Timeout, 2*maxHeldBytes
	_, j.live = source.(*feed)
	if j.Shards > 1 && j.EventTime == Shifted && j.StartAt.IsZero() {
		j.Warn("without --start-at, each shard shifts the event times by its own start")
	}
	if err := j.resolveSpan(); err != nil {
		return nil, err
	}
	if err := j.choose(ctx); err != nil {
		return nil, err
	}
	wanted := map[string]int{}
	for _, table := range schema.SensorTables() {
		if ids, some := j.chosen[table]; j.places(table) > 0 && (!some || len(ids) > 0) {
			j.topics = append(j.topics, Topic{Name: j.topicName(table), Table: table})
			wanted[j.topicName(table)] = max(wanted[j.topicName(table)], min(j.places(table), maxDefaultPartitions))
		}
	}
	for i, topic := range j.topics {
		if j.Partitioner == Single {
			wanted[topic.Name] = 1
		}
		j.topics[i].Partitions = cmp.Or(j.Partitions, wanted[topic.Name])
	}
	if len(j.topics) == 0 {
		return nil, errors.New("there is no sensor to send: check --only and --bbox against tracekit info --json")
	}
	return j, nil
}

func (j *job) choose(ctx context.Context) (err error) {
	if !j.live {
		j.chosen, err = filter.Choose(j.manifest, j.Only, j.Box, j.source.Batches(ctx, schema.Probes, j.manifest.Begin, j.manifest.End))
		return err
	}
	j.chosen, err = filter.Choose(j.manifest, j.Only, j.Box, nil)
	for id := range j.chosen[schema.Probes] {
		j.Warn(fmt.Sprintf("--only names %q, which is no table or sensor, so it is taken for a probe that is yet to come", id))
	}
	return err
}

// resolveSpan keeps a lap on multiples of the period, so that every lap's frames are.
func (j *job) resolveSpan() error {
	m := j.manifest
	begin, end := m.Begin.Sub(m.Date), m.End.Sub(m.Date)
	if m.End.IsZero() {
		end = forever
	}
	first, last := begin, end
	if j.Begin != 0 {
		begin = max(begin, j.Begin.Truncate(m.Period()))
	}
	if j.End != 0 {
		end = min(end, j.End.Truncate(m.Period()))
	}
	j.begin, j.lap = m.Date.Add(begin), end-begin
	switch {
	case j.lap <= 0:
		return fmt.Errorf("no frame falls between --begin and --end: the dataset runs from %s to %s, in simulation time", simtime.Format(first), simtime.Format(last))
	case j.Laps > 1 && float64(j.Laps)*float64(j.lap) > float64(forever):
		return fmt.Errorf("%d laps are more than 70 years of traffic: use fewer, or --loop forever", j.Laps)
	}
	return nil
}

// length returns the simulated time of all laps.
func (j *job) length() time.Duration {
	if j.Laps == Forever {
		return forever
	}
	return time.Duration(int64(j.Laps) * int64(j.lap))
}

// places returns how many partitions a table fills under BySensor.
func (j *job) places(table schema.Table) int {
	sensors := &j.manifest.Sensors
	switch {
	case table == schema.Tolls:
		return 2 * len(sensors.Tolls) * j.Multiply
	case table != schema.Probes:
		return len(sensors.IDs(table)) * j.Multiply
	case sensors.Probes.Share == 0 && j.manifest.Tables[table].Rows == 0:
		return 0
	}
	return sensors.Probes.Sources
}

// cloneStride returns how far apart the places of a sensor's clones are. Clones of
// a fixed sensor take the places after the originals', and those of a probe keep its source.
func (j *job) cloneStride(table schema.Table) int32 {
	if table == schema.Probes {
		return 0
	}
	return int32(j.places(table) / j.Multiply)
}

func (j *job) encoding(table schema.Table) wire.Settings {
	return wire.Settings{Format: wire.Format(j.Format), Table: table, Framed: j.SchemaRegistry != "", Pad: j.Pad, Seed: j.Seed}
}

// sinceBegin turns a row's time into the replay's own.
func (j *job) sinceBegin(millis int64) time.Duration {
	return time.Duration(millis-j.begin.UnixMilli()) * time.Millisecond
}
