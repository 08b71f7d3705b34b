package main

import (
	"github.com/tracekit/tracekit/internal/words"
	"github.com/tracekit/tracekit/replay"
	"github.com/tracekit/tracekit/schema"
)

// summaryJSON is the output of replay --json.
type summaryJSON struct {
	Sent              int64       `json:"sent"`
	Acknowledged      int64       `json:"acknowledged"`
	InDoubt           int64       `json:"in_doubt"`
	Bytes             int64       `json:"bytes"`
	Seconds           float64     `json:"seconds"`
	MessagesPerSecond int64       `json:"messages_per_second"`
	Topics            []topicJSON `json:"topics"`
}

type topicJSON struct {
	Name       string       `json:"name"`
	Table      schema.Table `json:"table"`
	Partitions []int64      `json:"messages_by_partition"`
	Sent       int64        `json:"sent"`
	Bytes      int64        `json:"bytes"`
}

func printSummary(out *console, s replay.Summary, asJSON bool) error {
	if asJSON {
		j := summaryJSON{
			Sent: s.Sent, Acknowledged: s.Acknowledged, InDoubt: s.Sent - s.Acknowledged, Bytes: s.Bytes,
			Seconds: s.Elapsed.Seconds(), MessagesPerSecond: perSecond(s.Acknowledged, s.Elapsed),
		}
		for _, topic := range s.Topics {
			j.Topics = append(j.Topics, topicJSON(topic))
		}
		return out.printJSON(j)
	}
	out.print("Sent %s (%s) in %s: %s a second.\n",
		words.Count(s.Sent, "message"), words.Bytes(s.Bytes), brief(s.Elapsed), words.Number(perSecond(s.Sent, s.Elapsed)))
	rows := [][]string{{"topic", "partitions", "messages", "size"}}
	for _, topic := range s.Topics {
		rows = append(rows, []string{topic.Name, words.Number(len(topic.Partitions)), words.Number(topic.Sent), words.Bytes(topic.Bytes)})
	}
	out.printTable("lrrr", rows)
	if s.Acknowledged < s.Sent {
		out.print("\n%s acknowledged, %s in doubt.", words.Number(s.Acknowledged), words.Number(s.Sent-s.Acknowledged))
	}
	return nil
}
