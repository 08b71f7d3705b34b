package replay

import (
	"fmt"
	"strings"

	"github.com/tracekit/tracekit/internal/base/sentinel"
	"github.com/tracekit/tracekit/internal/base/words"
	"github.com/tracekit/tracekit/internal/table"
	"github.com/tracekit/tracekit/internal/wire"
)

// checkOpaque refuses the options that would have to look into a recorded message, or change it.
func (o *Options) checkOpaque() error {
	var given []string
	note := func(flag string, asked bool) {
		if asked {
			given = append(given, flag)
		}
	}
	note("--format", o.Format != JSON)
	note("--shape", o.Shape != "")
	note("--pad", o.Pad != 0)
	note("--event-time", o.EventTime != Original)
	note("--multiply", o.Multiply != 1)
	note("--pseudonymize", o.Pseudonymize)
	note("--bbox", o.Box != nil)
	note("--spread", o.Spread)
	note("--delay", o.Delay)
	note("--heartbeat", o.Heartbeat != 0)
	if len(given) == 0 {
		return nil
	}
	return sentinel.Errorf(ErrOptions, "%s cannot apply to a recording, whose bytes are sent as they are: "+
		"leave that out or, if the values are JSON, make a table of them with tracekit import",
		strings.Join(given, ", "))
}

// recordedPlaces returns the partitions that the rows were recorded from.
func recordedPlaces(b *table.Batch) []int32 {
	places := make([]int32, b.Len())
	for row, partition := range b.Column(table.RecordedPartition).Ints {
		places[row] = int32(max(partition, 0))
	}
	return places
}

// prepareRecorded decodes each row's headers, which keeps that work from the sender.
func (b *block) prepareRecorded() error {
	column := b.rows.Column(table.RecordedHeaders)
	var headers []Header
	for row := range b.rows.Len() {
		if row == 0 || column.Text(row) != column.Text(row-1) {
			var err error
			headers, err = wire.ParseHeaders[Header](column.Text(row))
			if err != nil {
				return fmt.Errorf("in %s, %w: record it again", b.table.descriptor.Name, err)
			}
		}
		if headers == nil {
			continue
		}
		if b.headers == nil {
			b.headers = make([][]Header, b.rows.Len())
		}
		b.headers[row] = headers
	}
	return nil
}

func (j *job) warnOfMergedPartitions(topic int) {
	if recorded := j.tables[topic].places; j.partitions[topic] < recorded {
		j.options.Warn(fmt.Sprintf("%s has %s and the recording %d, so some share one, each in its own order",
			j.topics[topic].Name, words.Count(j.partitions[topic], "partition"), recorded))
	}
}

// sourceTopics lists, by their ids, the topics that a replay must not send to. Those are the topics that were
// recorded, unless the options name them. With each id comes the option that would.
func (j *job) sourceTopics() map[string]string {
	sources := map[string]string{}
	for i, t := range j.tables {
		if !t.recorded || j.options.givenTopic(t.descriptor) != "" {
			continue
		}
		for _, p := range j.manifest.Provenance.Partitions {
			if p.Topic == j.topics[i].Name && p.TopicID != "" {
				sources[p.TopicID] = "--topic " + words.Shell(t.descriptor.Name+"="+t.descriptor.Topic)
			}
		}
	}
	return sources
}

// CheckTarget is for a sink's Open. It fails if a topic is one that the messages were recorded from.
// id is as in schema.RecordedPartition.
func (p Plan) CheckTarget(topic, id string) error {
	option, isSource := p.sources[id]
	if !isSource {
		return nil
	}
	return fmt.Errorf("this recording was made from %s on this very broker, whose consumers would get its messages "+
		"again: add a --topic-prefix or, if you mean that, name the topic with %s", topic, option)
}
