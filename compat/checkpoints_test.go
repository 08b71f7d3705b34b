//go:build unix

package compat

import (
	"bytes"
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"

	"github.com/twmb/franz-go/pkg/kadm"
	"github.com/twmb/franz-go/pkg/kgo"
)

const (
	// progressFile holds a progress for each case, by its command line.
	progressFile = "progress.json"
	resumeFlags  = " --to $BROKER --rate max --resume frozen"
)

// progress is what a broker holds after a replay that stopped part of the way, but for the messages themselves.
type progress struct {
	// Sent counts the messages of each topic's partitions.
	Sent    map[string][]int `json:"sent"`
	Offsets []groupOffset    `json:"offsets"`
}

type groupOffset struct {
	Group     string `json:"group"`
	Topic     string `json:"topic"`
	Partition int32  `json:"partition"`
	Offset    int64  `json:"offset"`
	Metadata  string `json:"metadata"`
}

// stopPartWay sends three fifths of a replay, and returns what the broker then holds.
func stopPartWay(s *sandbox, line string) progress {
	all := bytes.Count(s.run(line+" --rate max"), []byte("\n"))
	s.run(fmt.Sprintf("%s%s --messages %d", line, resumeFlags, all*3/5))

	b := s.broker()
	topics, err := b.admin.ListTopics(s.ctx)
	check(s.t, err)
	p := progress{Sent: map[string][]int{}}
	for name, topic := range topics {
		p.Sent[name] = make([]int, len(topic.Partitions))
	}
	for _, record := range b.committed(topics.Names()...) {
		p.Sent[record.Topic][record.Partition]++
	}
	groups, err := b.admin.ListGroups(s.ctx)
	check(s.t, err)
	for _, group := range groups.Groups() {
		offsets, err := b.admin.FetchOffsets(s.ctx, group)
		check(s.t, err)
		for _, o := range offsets.Sorted() {
			p.Offsets = append(p.Offsets, groupOffset{group, o.Topic, o.Partition, o.At, o.Metadata})
		}
	}
	return p
}

func (b *broker) restore(p progress) {
	for topic, partitions := range p.Sent {
		_, err := b.admin.CreateTopic(b.ctx, int32(len(partitions)), 1, nil, topic)
		check(b.t, err)
	}
	for _, o := range p.Offsets {
		var offsets kadm.Offsets
		offsets.Add(kadm.Offset{
			Topic: o.Topic, Partition: o.Partition, At: o.Offset, LeaderEpoch: -1, Metadata: o.Metadata,
		})
		check(b.t, b.admin.CommitAllOffsets(b.ctx, o.Group, offsets))
	}
}

// observeResume carries on from a release's progress, and hashes what each partition then gets.
func observeResume(s *sandbox, line string) []string {
	stored, err := os.ReadFile(s.path(progressFile))
	check(s.t, err)
	p := decode[map[string]progress](s.t, stored)[line]
	s.broker().restore(p)
	summary := decode[map[string]any](s.t, s.run(line+resumeFlags+" --json"))
	s.run(line + resumeFlags) // A finished replay must send nothing more.

	records := s.broker().committed(slices.Collect(maps.Keys(p.Sent))...)
	got := byPartition(records)
	// A shifted replay's times depend on when it began, so there is no unbroken one to compare with.
	if !strings.Contains(line, "--event-time") && !maps.Equal(got, remainder(s, line, p)) {
		s.t.Error("the messages before and after the checkpoint are not those of an unbroken replay")
	}
	facts := []string{fmt.Sprintf("sent_earlier is %v", summary["sent_earlier"])}
	for _, partition := range slices.Sorted(maps.Keys(got)) {
		facts = append(facts, partition+" gets "+describeLines([]byte(got[partition])))
	}
	if strings.Contains(line, "--record-time event") {
		var times []int64
		for _, record := range records {
			times = append(times, record.Timestamp.UnixMilli())
		}
		facts = append(facts, fmt.Sprintf("timestamps run from %d to %d", slices.Min(times), slices.Max(times)))
	}
	return facts
}

// remainder returns what an unbroken replay gives each partition beyond the messages already sent.
func remainder(s *sandbox, line string, p progress) map[string]string {
	var records []*kgo.Record
	seen := map[string]int{}
	for text := range bytes.Lines(s.run(line + " --rate max")) {
		m := decode[struct {
			Topic, Key string
			Partition  int32
			Value      json.RawMessage
		}](s.t, text)
		record := &kgo.Record{Topic: m.Topic, Partition: m.Partition, Key: []byte(m.Key), Value: m.Value}
		seen[partitionOf(record)]++
		if seen[partitionOf(record)] > p.Sent[m.Topic][m.Partition] {
			records = append(records, record)
		}
	}
	return byPartition(records)
}

func partitionOf(record *kgo.Record) string {
	return fmt.Sprintf("%s/%d", record.Topic, record.Partition)
}

// byPartition returns each partition's keys and values, a message to a line.
func byPartition(records []*kgo.Record) map[string]string {
	lines := map[string][]string{}
	for _, record := range records {
		partition := partitionOf(record)
		lines[partition] = append(lines[partition], fmt.Sprintf("%s\t%s\n", record.Key, record.Value))
	}
	joined := map[string]string{}
	for partition := range lines {
		joined[partition] = strings.Join(lines[partition], "")
	}
	return joined
}
