//go:build unix

package e2e

import (
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/twmb/franz-go/pkg/kadm"
)

const rounds = 5

// sideBySide runs tracekit and a peer by turns, so that both meet the same
// machine, and reports the medians of their times and of the rounds' ratios.
func sideBySide(b *testing.B, peerName string, ours, peer func() time.Duration) {
	var ourTimes, peerTimes, ratios []float64
	for round := range rounds {
		var t, p time.Duration
		if round%2 == 0 {
			t, p = ours(), peer()
		} else {
			p, t = peer(), ours()
		}
		ourTimes, peerTimes, ratios = append(ourTimes, t.Seconds()), append(peerTimes, p.Seconds()), append(ratios, t.Seconds()/p.Seconds())
	}
	b.Logf("seconds: tracekit %.2f, %s %.2f", ourTimes, peerName, peerTimes)
	median := func(values []float64) float64 { return slices.Sorted(slices.Values(values))[len(values)/2] }
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(median(ourTimes), "tracekit-s")
	b.ReportMetric(median(peerTimes), peerName+"-s")
	b.ReportMetric(median(ratios), "time-ratio")
}

// BenchmarkCapture takes the whole quiet hour, and the rush hour's first quarter.
func BenchmarkCapture(b *testing.B) {
	for _, traffic := range []string{"low", "high"} {
		b.Run(traffic, func(b *testing.B) {
			sc, program := mainScenario(b, traffic), wheel.tracekit(b)
			writeFile(b, sc.config, "%s", strings.Replace(readFile(b, sc.config), `<end value="36000"/>`, `<end value="33300"/>`, 1))
			sideBySide(b, "sumo",
				func() time.Duration {
					return program.start(b, append([]string{"capture"}, sc.args("-o", output(b))...)...).exits(b, 0).took
				},
				func() time.Duration {
					return wheel.program(b, "sumo").start(b, "-c", sc.config, "--no-step-log").exits(b, 0).took
				})
		})
	}
}

// rushHour is captured once and kept, since it takes minutes.
func rushHour(b *testing.B) string {
	sc := mainScenario(b, "high")
	dir := filepath.Join(root, ".tools", "bench", strings.TrimSuffix(filepath.Base(sc.config), ".sumocfg"))
	if !exists(filepath.Join(dir, "manifest.json")) || !manifest(b, dir).Complete {
		wheel.tracekit(b).ok(b, append([]string{"capture"}, sc.args("-o", dir, "--force")...)...)
	}
	return dir
}

// BenchmarkReplay times whole processes, into topics that exist. kcat gets the
// messages ready-made, in a process for each topic, and hashes keys as crc32 does.
func BenchmarkReplay(b *testing.B) {
	dataset, c, dir := rushHour(b), kafkaCluster(b, "1"), b.TempDir()
	partitions := map[string]int32{}
	for p := range expected(b, dataset) {
		partitions[p.topic]++
	}
	for p, messages := range expected(b, dataset, "--partitioner", "single") {
		writeFile(b, filepath.Join(dir, p.topic), "%s\n", strings.Join(messages, "\n"))
	}
	admin := c.admin(b)

	timed := func(send func(prefix string)) func() time.Duration {
		return func() time.Duration {
			prefix, names := newPrefix(), []string(nil)
			for topic, count := range partitions {
				must(admin.CreateTopic(b.Context(), count, 1, nil, prefix+topic))
				names = append(names, prefix+topic)
			}
			time.Sleep(time.Second) // for the leaders
			start := time.Now()
			send(prefix)
			took, stored := time.Since(start), int64(0)
			must(admin.ListEndOffsets(b.Context(), names...)).Each(func(o kadm.ListedOffset) { stored += o.Offset })
			if m := manifest(b, dataset); stored != m.Messages() {
				b.Fatalf("the broker has %d of %d messages", stored, m.Messages())
			}
			must(admin.DeleteTopics(b.Context(), names...))
			return took
		}
	}
	ours := timed(func(prefix string) { tracekit(b).ok(b, c.replayArgs(dataset, prefix, "--partitioner", "crc32")...) })
	peer := timed(func(prefix string) {
		var senders []*process
		for topic := range partitions {
			senders = append(senders, kcat.start(b, "-P", "-b", c.brokers, "-t", prefix+topic, "-K", "\t", "-l", filepath.Join(dir, topic),
				"-X", "enable.idempotence=true", "-X", "acks=all", "-X", "linger.ms=20", "-X", "queue.buffering.max.messages=2000000"))
		}
		for _, sender := range senders {
			sender.exits(b, 0)
		}
	})
	ours() // the broker's compiler warms up on both
	peer()
	sideBySide(b, "kcat", ours, peer)
}
