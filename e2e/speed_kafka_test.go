//go:build unix

package e2e

import (
	"fmt"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/twmb/franz-go/pkg/kadm"

	"github.com/tracekit/tracekit/internal/bench/result"
)

// Each peer's batch settings are chosen from these, by one run each.
var (
	kcatSettings = []string{"linger.ms=5", "linger.ms=50 batch.num.messages=100000", "linger.ms=10 batch.size=262144"}
	javaSettings = []string{
		"linger.ms=5 batch.size=65536",
		"linger.ms=10 batch.size=262144",
		"linger.ms=50 batch.size=1000000 buffer.memory=134217728",
	}
)

// arena is one broker, and some laps of a dataset's probes: ProducerPerformance sends to one topic only.
type arena struct {
	cluster
	admin                *kadm.Client
	pid                  int
	dataset, keyed, bare string
	messages             int
	// options have a replay send those messages.
	options []string
}

const arenaPartitions = 10

func newArena(b *testing.B) *arena { return newArenaOf(b, rushHour(b), "2") }

func newArenaOf(b *testing.B, dataset, laps string) *arena {
	a := &arena{dataset: dataset, cluster: kafkaCluster(b, "1"), options: []string{"--only", "probes", "--loop", laps}}
	a.admin, a.pid = a.cluster.admin(b), decode[int](b, readFile(b, filepath.Join(scratch, "kafka-1", "1", "pid")))
	a.keyed = once(b, filepath.Base(dataset)+".txt", func(path string) {
		var keyed, bare strings.Builder
		messages := expected(b, a.dataset, append(a.options, "--partitioner", "single")...)
		for _, message := range messages[partition{"probe_vehicles", 0}] {
			_, value, _ := strings.Cut(message, "\t")
			fmt.Fprintln(&keyed, message)
			fmt.Fprintln(&bare, value)
		}
		writeFile(b, path, "%s", keyed.String())
		writeFile(b, path+".bare", "%s", bare.String())
	})
	a.bare, a.messages = a.keyed+".bare", strings.Count(readFile(b, a.keyed), "\n")
	return a
}

func (a *arena) newTopic(b *testing.B) (prefix, topic string) {
	prefix = newPrefix()
	topic = prefix + "probe_vehicles"
	must(a.admin.CreateTopic(b.Context(), arenaPartitions, 1, nil, topic))
	eventually(b, "the topic has leaders", func() bool {
		ends, err := a.admin.ListEndOffsets(b.Context(), topic)
		return err == nil && ends.Error() == nil
	})
	return prefix, topic
}

// send has the broker's own offsets and log sizes say what a sender did.
func (a *arena) send(b *testing.B, start func(prefix, topic string) *process) readings {
	prefix, topic := a.newTopic(b)
	before := cpuSeconds(a.pid)
	p := start(prefix, topic).exits(b, 0)
	count := float64(a.messages)
	r := readings{
		"kmsg/s":        count / p.took.Seconds() / 1000,
		"µs/msg":        p.cpu().Seconds() * 1e6 / count,
		"broker-µs/msg": (cpuSeconds(a.pid) - before) * 1e6 / count,
	}
	// Java's tool is timed by its own clock, which leaves out its start and the reading of its file.
	javaRate := regexp.MustCompile(`(?m)^` + strconv.Itoa(a.messages) + ` records sent, ([\d.]+) records/sec`)
	if own := javaRate.FindStringSubmatch(p.stdout.String()); own != nil {
		r["kmsg/s"] = decode[float64](b, own[1]) / 1000
	}
	r["B/msg"] = float64(a.countAndDelete(b, topic)) / count
	return r
}

// countAndDelete checks that a topic has all the messages, and returns the size of its log.
func (a *arena) countAndDelete(b *testing.B, topic string) (bytes int64) {
	var stored int64
	must(a.admin.ListEndOffsets(b.Context(), topic)).Each(func(o kadm.ListedOffset) { stored += o.Offset })
	if stored != int64(a.messages) {
		b.Fatalf("the broker has %d of %d messages", stored, a.messages)
	}
	must(a.admin.DescribeBrokerLogDirs(b.Context(), 1, nil)).EachPartition(func(d kadm.DescribedLogDirPartition) {
		if d.Topic == topic {
			bytes += d.Size
		}
	})
	must(a.admin.DeleteTopics(b.Context(), topic))
	return bytes
}

func (a *arena) tracekit(b *testing.B, more ...string) readings {
	return a.send(b, func(prefix, _ string) *process {
		return tracekit(b).start(b, a.replayArgs(a.dataset, prefix, append(more, a.options...)...)...)
	})
}

func (a *arena) kcat(b *testing.B, codec, settings string) readings {
	return a.send(b, func(_, topic string) *process {
		args := []string{"-P", "-b", a.brokers, "-t", topic, "-K", "\t", "-l", a.keyed}
		const fixed = "enable.idempotence=true acks=all queue.buffering.max.messages=500000"
		for setting := range strings.FieldsSeq(fixed + " compression.type=" + codec + " " + settings) {
			args = append(args, "-X", setting)
		}
		return kcat.start(b, args...)
	})
}

func (a *arena) java(b *testing.B, codec, settings string) readings {
	return a.send(b, func(_, topic string) *process {
		return a.script.start(b, append([]string{
			"run", "org.apache.kafka.tools.ProducerPerformance", "--bootstrap-server", a.brokers,
			"--topic", topic, "--payload-file", a.bare,
			"--num-records", strconv.Itoa(a.messages), "--throughput", "-1",
			"--command-property", "enable.idempotence=true", "acks=all", "compression.type=" + codec,
		}, strings.Fields(settings)...)...)
	})
}

func tuned(
	b *testing.B, name, codec string, choices []string, run func(*testing.B, string, string) readings,
) contender {
	best, fastest := "", 0.0
	for _, settings := range choices {
		if rate := run(b, codec, settings)["kmsg/s"]; rate > fastest {
			best, fastest = settings, rate
		}
	}
	b.Logf("%s is fastest with %s", name, best)
	return contender{name, func() readings { return run(b, codec, best) }}
}

func BenchmarkSend(b *testing.B) {
	a := newArena(b)
	for _, codec := range []string{"none", "lz4", "zstd", "gzip"} {
		b.Run(codec, func(b *testing.B) {
			a.tracekit(b, "--compression", codec) // the broker's compiler warms up
			contenders := []contender{
				{"tracekit", func() readings { return a.tracekit(b, "--compression", codec) }},
				tuned(b, "kcat", codec, kcatSettings, a.kcat), tuned(b, "java", codec, javaSettings, a.java),
			}
			if codec == "none" {
				records := func() readings { return a.tracekit(b, "--path", "records") }
				contenders = append(contenders, contender{"records", records})
			}
			o := race(b, contenders...)
			rate := min(o.ratio("tracekit", "kcat", "kmsg/s"), o.ratio("tracekit", "java", "kmsg/s"))
			b.ReportMetric(rate, "rate-ratio")
			cpu := max(o.ratio("tracekit", "kcat", "µs/msg"), o.ratio("tracekit", "java", "µs/msg"))
			b.ReportMetric(cpu, "cpu-ratio")
		})
	}
}

// besideKcat races a sender against kcat at its best, with no codec.
func (a *arena) besideKcat(b *testing.B, send func() readings) {
	for range 3 {
		send() // The broker's compiler warms up.
	}
	o := race(b, contender{"tracekit", send}, tuned(b, "kcat", "none", kcatSettings, a.kcat))
	b.ReportMetric(o.ratio("tracekit", "kcat", "kmsg/s"), "rate-ratio")
	b.ReportMetric(o.ratio("tracekit", "kcat", "µs/msg"), "cpu-ratio")
}

// BenchmarkLaps sends a short dataset many times.
func BenchmarkLaps(b *testing.B) {
	a := newArenaOf(b, capturedHour(b, "low"), "20")
	a.besideKcat(b, func() readings { return a.tracekit(b) })
}

// BenchmarkRecording replays a recording of the messages that kcat is given.
func BenchmarkRecording(b *testing.B) {
	a, recording := newArena(b), output(b)
	prefix, recorded := a.newTopic(b)
	tracekit(b).ok(b, a.replayArgs(a.dataset, prefix, a.options...)...)
	tracekit(b).ok(b, "record", "--from", a.brokers, "--topic", recorded, "--from-start", "--until", "now", "-o", recording)
	a.besideKcat(b, func() readings {
		return a.send(b, func(_, topic string) *process {
			return tracekit(b).start(b, "replay", recording, "--to", a.brokers, "--rate", "max", "--topic", recorded+"="+topic)
		})
	})
}

// BenchmarkShards compares the CPU time of eight shards, one after another, with that of one process.
func BenchmarkShards(b *testing.B) {
	dataset, c := capturedHour(b, "low"), kafkaCluster(b, "1")
	admin := c.admin(b)
	inShards := func(shards int) func() readings {
		return func() readings {
			prefix, cpu, sent, stored := newPrefix(), 0.0, 0, 0
			for shard := range shards {
				p := tracekit(b).start(b, c.replayArgs(dataset, prefix, "--multiply", "100", "--end", "10m", "--json",
					"--shard", fmt.Sprint(shard, "/", shards))...).exits(b, 0)
				cpu += p.cpu().Seconds()
				sent += decode[summary](b, p.stdout.String()).Sent
			}
			for _, topic := range topics {
				must(admin.ListEndOffsets(b.Context(), prefix+topic)).Each(func(o kadm.ListedOffset) { stored += int(o.Offset) })
				must(admin.DeleteTopics(b.Context(), prefix+topic))
			}
			if stored != sent {
				b.Fatalf("the broker has %d of %d messages", stored, sent)
			}
			return readings{"cpu-s": cpu, "kmsg": float64(stored) / 1000}
		}
	}
	o := race(b, contender{"eight", inShards(8)}, contender{"one", inShards(1)})
	if o.ratio("eight", "one", "kmsg") != 1 {
		b.Fatal("the shards send another number of messages")
	}
	b.ReportMetric(o.ratio("eight", "one", "cpu-s"), "cpu-ratio")
}

// storeRun fills a new topic with a stamped replay.
func (a *arena) storeRun(b *testing.B) (prefix, topic string) {
	prefix, topic = a.newTopic(b)
	stamped := append([]string{"--stamp", "--warmup", "0"}, a.options...)
	tracekit(b).ok(b, a.replayArgs(a.dataset, prefix, stamped...)...)
	return prefix, topic
}

func (a *arena) readRate(p *process, took time.Duration) readings {
	return readings{
		"kmsg/s": float64(a.messages) / took.Seconds() / 1000,
		"µs/msg": p.cpu().Seconds() * 1e6 / float64(a.messages),
	}
}

func (a *arena) measure(b *testing.B, prefix string) readings {
	path, began := output(b), time.Now()
	p := tracekit(b).start(b, "measure", "--from", a.brokers, "--topic-prefix", prefix,
		"--topic", "probe_vehicles", "--from-start", "-o", path).exits(b, 0)
	r := must(result.Read(path))
	if r.Received != int64(a.messages) {
		b.Fatalf("it received %d of %d", r.Received, a.messages)
	}
	return a.readRate(p, time.UnixMicro(r.Raw.To).Sub(began))
}

// BenchmarkRead has measure and kcat read one stored run. kcat prints nothing.
// Both are timed from their start to the last message.
func BenchmarkRead(b *testing.B) {
	a := newArena(b)
	prefix, topic := a.storeRun(b)
	o := race(b,
		contender{"tracekit", func() readings { return a.measure(b, prefix) }},
		contender{"kcat", func() readings {
			p := kcat.start(b, "-C", "-b", a.brokers, "-t", topic, "-o", "beginning",
				"-c", strconv.Itoa(a.messages), "-q", "-f", "",
				"-X", "check.crcs=true", "-X", "queued.min.messages=5000000",
				"-X", "queued.max.messages.kbytes=2000000", "-X", "fetch.wait.max.ms=10").exits(b, 0)
			return a.readRate(p, p.took)
		}})
	b.ReportMetric(o.ratio("tracekit", "kcat", "kmsg/s"), "rate-ratio")
	must(a.admin.DeleteTopics(b.Context(), topic))
}

// BenchmarkPace runs once, for ten minutes. Lateness is the replay's own. Drift is by the
// broker's clock: how much later after its due time a message is stored in the last minute than in the first.
func BenchmarkPace(b *testing.B) {
	dataset, c, prefix := rushHour(b), kafkaCluster(b, "1"), newPrefix()
	m := manifest(b, dataset)
	length := min(10*time.Minute, m.End.Sub(m.Begin))
	brokersClock := map[string]*string{"message.timestamp.type": new("LogAppendTime")}
	must(c.admin(b).CreateTopic(b.Context(), arenaPartitions, 1, brokersClock, prefix+"probe_vehicles"))
	// This warms up the broker's compiler.
	tracekit(b).ok(b, c.replayArgs(dataset, newPrefix(), "--rate", "5000/s", "--duration", "10s")...)
	s := decode[struct {
		Lateness struct{ P50, P99, Max float64 } `json:"lateness_us"`
	}](b, tracekit(b).ok(b, c.replayArgs(dataset, prefix, "--rate", "1x", "--spread", "--event-time", "wall",
		"--json", "--begin", (m.End.Sub(m.Date)-length).String())...))

	stored := output(b)
	writeFile(b, stored, "%s", kcat.ok(b, "-C", "-b", c.brokers, "-t", prefix+"probe_vehicles", "-e", "-q",
		"-f", `{"stored":%T,"value":%s}\n`))
	drift := figures(b, `WITH m AS (SELECT stored, stored - epoch_ms(value.time::TIMESTAMP) AS lag
			FROM read_ndjson('`+stored+`'))
		SELECT avg(lag) FILTER (stored > (SELECT max(stored) FROM m) - 60000)
			- avg(lag) FILTER (stored < (SELECT min(stored) FROM m) + 60000) FROM m`)
	for unit, value := range map[string]float64{
		"ns/op": 0, "p50-µs": s.Lateness.P50, "p99-µs": s.Lateness.P99, "max-µs": s.Lateness.Max, "drift-ms": drift[0],
	} {
		b.ReportMetric(value, unit)
	}
}
