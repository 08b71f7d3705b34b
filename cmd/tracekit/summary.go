package main

import (
	"fmt"
	"strings"
	"time"

	"github.com/tracekit/tracekit/internal/base/words"
	"github.com/tracekit/tracekit/internal/broker"
	"github.com/tracekit/tracekit/replay"
)

// summaryJSON is the output of replay --json. In a dry run it tells what would be.
type summaryJSON struct {
	DryRun            bool          `json:"dry_run,omitempty"`
	Sent              int64         `json:"sent"`
	Acknowledged      int64         `json:"acknowledged"`
	InDoubt           int64         `json:"in_doubt"`
	Earlier           int64         `json:"sent_earlier"`
	Dropped           int64         `json:"dropped"`
	Duplicated        int64         `json:"duplicated"`
	Late              int64         `json:"late"`
	Heartbeats        int64         `json:"heartbeats,omitempty"`
	Bytes             int64         `json:"bytes"`
	Seconds           float64       `json:"seconds"`
	MessagesPerSecond int64         `json:"messages_per_second"`
	Lateness          *latenessJSON `json:"lateness_us,omitempty"`
	KeptUp            bool          `json:"kept_up"`
	Path              string        `json:"path,omitempty"`
	ThrottledSeconds  float64       `json:"throttled_seconds,omitempty"`
	Topics            []topicJSON   `json:"topics"`
}

type latenessJSON struct {
	P50 int64 `json:"p50"`
	P99 int64 `json:"p99"`
	Max int64 `json:"max"`
}

type topicJSON struct {
	Name        string  `json:"name"`
	Table       string  `json:"table"`
	Partitions  int     `json:"partitions"`
	Sent        int64   `json:"sent"`
	ByPartition []int64 `json:"sent_by_partition"`
	Bytes       int64   `json:"bytes"`
}

func (s *sending) summaryJSON(sum replay.Summary) *summaryJSON {
	j := &summaryJSON{
		DryRun:            s.options.DryRun,
		Sent:              sum.Sent,
		Earlier:           sum.Earlier,
		Dropped:           sum.Dropped,
		Duplicated:        sum.Duplicated,
		Late:              sum.Late,
		Heartbeats:        sum.Heartbeats,
		Bytes:             sum.Bytes,
		Seconds:           sum.Elapsed.Seconds(),
		MessagesPerSecond: perSecond(sum.Sent, sum.Elapsed),
		KeptUp:            sum.Lateness.KeptUp(),
		ThrottledSeconds:  broker.Throttled(s.to.sink).Seconds(),
	}
	j.Path, _ = broker.Path(s.to.sink)
	if s.to.acknowledges() {
		j.Acknowledged = sum.Acknowledged
	}
	if !j.DryRun {
		j.InDoubt = j.Sent - j.Acknowledged
	}
	if l := sum.Lateness; l != nil {
		j.Lateness = &latenessJSON{l.P50.Microseconds(), l.P99.Microseconds(), l.Max.Microseconds()}
	}
	for _, t := range sum.Topics {
		j.Topics = append(j.Topics, topicJSON{t.Name, t.TableName, len(t.Partitions), t.Sent, t.Partitions, t.Bytes})
	}
	return j
}

func (s *sending) printSummary(sum replay.Summary, asJSON bool) error {
	defer s.warnIfBehind(sum)
	out := s.out
	j := s.summaryJSON(sum)
	if asJSON {
		return out.printJSON(j)
	}
	if s.options.CreateOnly {
		printReadyTopics(out, j.Topics)
		return nil
	}
	amount := fmt.Sprintf("%s (%s)", words.Count(sum.Sent, "message"), words.Bytes(sum.Bytes))
	rate := words.Number(j.MessagesPerSecond) + " a second"
	if sum.Sent > 0 && sum.Elapsed.Seconds() > float64(sum.Sent) {
		rate = words.Rate(float64(sum.Sent)/sum.Elapsed.Hours()) + " an hour"
	}
	switch {
	case sum.Sent == 0 && sum.Earlier > 0 && sum.Finished:
		out.print("Nothing is left to send: earlier runs of %q committed %s.",
			s.options.Resume, words.Count(sum.Earlier, "message"))
		return nil
	case !s.options.DryRun:
		out.print("Sent %s in %s: %s.\n", amount, brief(sum.Elapsed), rate)
	case sum.Elapsed == 0:
		out.print("Would send %s, in a duration that the broker decides.\n", amount)
	default:
		out.print("Would send %s, in a duration of %s: %s.\n", amount, brief(sum.Elapsed), rate)
	}
	rows := [][]string{{"topic", "partitions", "messages", "bytes"}}
	for _, t := range j.Topics {
		rows = append(rows, []string{t.Name, words.Number(t.Partitions), words.Number(t.Sent), words.Bytes(t.Bytes)})
	}
	out.printTable("lrrr", rows)
	if lines := s.summaryNotes(sum, j); len(lines) > 0 {
		out.print("\n%s", strings.Join(lines, "\n"))
	}
	return nil
}

func printReadyTopics(out *console, topics []topicJSON) {
	out.print("The topics are ready, and nothing was sent.\n")
	rows := [][]string{{"topic", "partitions"}}
	for _, t := range topics {
		rows = append(rows, []string{t.Name, words.Number(t.Partitions)})
	}
	out.printTable("lr", rows)
}

// summaryNotes returns the sentences that follow the table of topics.
func (s *sending) summaryNotes(sum replay.Summary, j *summaryJSON) []string {
	var lines []string
	add := func(format string, args ...any) { lines = append(lines, fmt.Sprintf(format, args...)) }
	if l := sum.Lateness; l != nil {
		add("Messages left late by: p50 %s, p99 %s, max %s.", brief(l.P50), brief(l.P99), brief(l.Max))
	}
	if _, path := broker.Path(s.to.sink); path != "" {
		add("Path: %s.", path)
	}
	if throttled := broker.Throttled(s.to.sink); throttled > 0 {
		add("Throttled by the brokers' quotas for %s.", brief(throttled))
	}
	if o := s.options; o.Drop+o.Duplicate+o.Late > 0 {
		add("Faults: %s dropped, %s duplicated, %s late.",
			words.Number(sum.Dropped), words.Number(sum.Duplicated), words.Number(sum.Late))
	}
	if s.options.Heartbeat != 0 {
		add("Heartbeats: %s of those messages.", words.Number(sum.Heartbeats))
	}
	if sum.OneLapOnly {
		add("That is one lap, of ever more.")
	}
	if sum.Earlier > 0 {
		add("Resumed after the %s of earlier runs.", words.Count(sum.Earlier, "message"))
	}
	if j.InDoubt > 0 {
		add("%s acknowledged, %s in doubt.", words.Number(j.Acknowledged), words.Number(j.InDoubt))
		if !s.to.acknowledges() {
			add("Under --acks 0 or --qos 0 the broker acknowledges nothing.")
		}
	}
	return lines
}

func (s *sending) warnIfBehind(sum replay.Summary) {
	if sum.Lateness.KeptUp() {
		return
	}
	elapsed := max(sum.Elapsed, sum.Waited, time.Microsecond)
	s.out.warn(fmt.Sprintf("the sender could not keep up with --rate %s: messages left up to %s late, "+
		"and it spent %s of %s waiting for the destination; lower the rate, or split the work with --shard",
		s.options.Rate, brief(sum.Lateness.Max), brief(sum.Waited), brief(elapsed)))
}
