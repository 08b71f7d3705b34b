package replay

import (
	"errors"
	"time"

	"github.com/tracekit/tracekit/schema"
)

// maxDefaultPartitions keeps a city's worth of cameras from swamping a small cluster.
const maxDefaultPartitions = 64

// job is a replay's options, resolved against its source. The stages only read it.
type job struct {
	Options
	source     Source
	manifest   *schema.Manifest
	begin, end time.Time
	topics     []Topic
	partitions []int // that each topic really has
}

func newJob(source Source, options Options) (*job, error) {
	m := source.Manifest()
	j := &job{Options: options, source: source, manifest: m, begin: m.Begin, end: m.End}
	for _, table := range schema.SensorTables() {
		places := j.places(table)
		if places == 0 {
			continue
		}
		topic := Topic{Name: j.topicName(table), Table: table, Partitions: min(places, maxDefaultPartitions)}
		if j.Partitioner == Single {
			topic.Partitions = 1
		}
		j.topics = append(j.topics, topic)
	}
	if len(j.topics) == 0 {
		return nil, errors.New("the dataset has no sensors, so there is nothing to send: capture it with some")
	}
	return j, nil
}

// places returns how many partitions a table fills under BySensor.
func (j *job) places(table schema.Table) int {
	sensors := &j.manifest.Sensors
	switch {
	case table == schema.Tolls:
		return 2 * len(sensors.Tolls)
	case table != schema.Probes:
		return len(sensors.IDs(table))
	case sensors.Probes.Share == 0 && j.manifest.Tables[table].Rows == 0:
		return 0
	}
	return sensors.Probes.Sources
}

// sinceBegin turns a row's time into the replay's own.
func (j *job) sinceBegin(millis int64) time.Duration {
	return time.Duration(millis-j.begin.UnixMilli()) * time.Millisecond
}
