package main

import (
	"fmt"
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
		DryRun: s.options.DryRun, Sent: sum.Sent, Earlier: sum.Earlier, Dropped: sum.Dropped, Duplicated: sum.Duplicated, Late: sum.Late,
		Bytes: sum.Bytes, Seconds: sum.Elapsed.Seconds(), MessagesPerSecond: perSecond(sum.Sent, sum.Elapsed), KeptUp: sum.Lateness.KeptUp(),
	}
	if s.acknowledges() {
		j.Acknowledged = sum.Acknowledged
	}
	j.Path, _ = broker.Path(s.sink)
	j.ThrottledSeconds = broker.Throttled(s.sink).Seconds()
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
	out, o, j := s.out, &s.options, s.summaryJSON(sum)
	defer s.warnIfBehind(sum)
	if asJSON {
		return out.printJSON(j)
	}
	amount := fmt.Sprintf("%s (%s)", words.Count(sum.Sent, "message"), words.Bytes(sum.Bytes))
	switch {
	case sum.Sent == 0 && sum.Earlier > 0 && sum.Finished:
		out.print("Nothing is left to send: earlier runs of %q committed %s.", o.Resume, words.Count(sum.Earlier, "message"))
		return nil
	case !o.DryRun:
		out.print("Sent %s in %s: %s a second.\n", amount, brief(sum.Elapsed), words.Number(j.MessagesPerSecond))
	case sum.Elapsed == 0:
		out.print("Would send %s, in a duration that the broker decides.\n", amount)
	default:
		out.print("Would send %s, in a duration of %s: %s a second.\n", amount, brief(sum.Elapsed), words.Number(j.MessagesPerSecond))
	}
	rows := [][]string{{"topic", "partitions", "messages", "bytes"}}
	for _, topic := range j.Topics {
		rows = append(rows, []string{topic.Name, words.Number(topic.Partitions), words.Number(topic.Sent), words.Bytes(topic.Bytes)})
	}
	out.printTable("lrrr", rows)

	gap := "\n"
	line := func(holds bool, format string, args ...any) {
		if holds {
			out.print(gap+format, args...)
			gap = ""
		}
	}
	if l := sum.Lateness; l != nil {
		line(true, "Messages left late by: p50 %s, p99 %s, max %s.", brief(l.P50), brief(l.P99), brief(l.Max))
	}
	_, path := broker.Path(s.sink)
	line(path != "", "Path: %s.", path)
	line(j.ThrottledSeconds > 0, "Throttled by the brokers' quotas for %s.", brief(time.Duration(j.ThrottledSeconds*float64(time.Second))))
	line(o.Drop+o.Duplicate+o.Late > 0, "Faults: %s dropped, %s duplicated, %s late.", words.Number(sum.Dropped), words.Number(sum.Duplicated), words.Number(sum.Late))
	line(sum.OneLapOnly, "That is one lap, of ever more.")
	line(sum.Earlier > 0, "Resumed after the %s of earlier runs.", words.Count(sum.Earlier, "message"))
	line(j.InDoubt > 0, "%s acknowledged, %s in doubt.", words.Number(j.Acknowledged), words.Number(j.InDoubt))
	line(j.InDoubt > 0 && !s.acknowledges(), "Under --acks 0 or --qos 0 the broker acknowledges nothing.")
	return nil
}

func (s *sending) warnIfBehind(sum replay.Summary) {
	if sum.Lateness.KeptUp() {
		return
	}
	s.out.warn(fmt.Sprintf("the sender could not keep up with --rate %s: messages left up to %s late, and it spent %s of %s waiting for the destination; lower the rate, or split the work with --shard",
		s.options.Rate, brief(sum.Lateness.Max), brief(sum.Waited), brief(max(sum.Elapsed, sum.Waited, time.Microsecond))))
}
