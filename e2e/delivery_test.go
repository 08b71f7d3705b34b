//go:build unix

package e2e

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"
)

type summary struct {
	Sent, Acknowledged, Dropped, Duplicated, Late int
	InDoubt                                       int `json:"in_doubt"`
	Earlier                                       int `json:"sent_earlier"`
	Seconds                                       float64
	Throttled                                     float64 `json:"throttled_seconds"`
}

// stored returns the end offset of the probes' first partition, or 0 before it exists.
func (c cluster) stored(t *testing.T, prefix string) int {
	p := kcat.start(t, "-Q", "-b", c.brokers, "-t", prefix+"probe_vehicles:0:-1",
		"-X", "allow.auto.create.topics=false", "-X", "isolation.level=read_uncommitted", "-m", "1")
	<-p.done
	_, offset, _ := strings.Cut(strings.TrimSpace(p.stdout.String()), "offset ")
	n, _ := strconv.Atoi(offset)
	return n
}

// heal restarts the dead nodes, and waits until a topic is fully replicated again.
func (c cluster) heal(t *testing.T, topic string) {
	c.script.ok(t, "start")
	eventually(t, "the replicas have caught up", func() bool {
		return !slices.ContainsFunc(c.describe(t, topic), func(p partitionState) bool {
			return len(p.ISRs) < len(p.Replicas) || p.Leader < 0
		})
	})
}

func eachPath(t *testing.T, test func(t *testing.T, path string)) {
	for _, path := range []string{"batches", "records"} {
		t.Run(path, func(t *testing.T) { test(t, path) })
	}
}

func TestLeaderKilledMidReplay(t *testing.T) { eachPath(t, leaderKilledMidReplay) }

func leaderKilledMidReplay(t *testing.T, path string) {
	dataset, c, prefix := wheel.noisy(t), threeBrokers(t), newPrefix()
	load := []string{"--multiply", "2", "--compression", "lz4", "--path", path}
	want := expected(t, dataset, load...)
	perSecond := fmt.Sprintf("%d/s", want.count()/10)
	flags := append([]string{"--replication", "3", "--rate", perSecond, "--timeout", "90s"}, load...)
	p := tracekit(t).start(t, c.replayArgs(dataset, prefix, flags...)...)
	eventually(t, "messages flow", func() bool { return c.stored(t, prefix) > 1000 })
	first := c.describe(t, prefix+"probe_vehicles")[0]
	c.script.ok(t, "kill", strconv.Itoa(first.Leader))
	select {
	case <-p.done:
		t.Error("the replay was over before the leader died")
	default:
	}
	<-p.done
	c.heal(t, prefix+"probe_vehicles")
	paths := map[string]string{"batches": "Path: whole record batches", "records": "Path: record by record"}
	matches(t, p.exits(t, 0).stdout.String(), paths[path])
	c.read(t, prefix).equals(t, want)
	between(t, "replicas", float64(len(first.Replicas)), 3, 3)
}

func TestAllBrokersGone(t *testing.T) { eachPath(t, allBrokersGone) }

func allBrokersGone(t *testing.T, path string) {
	c, prefix := threeBrokers(t), newPrefix()
	args := c.replayArgs(bundled, prefix,
		"--rate", "2000/s", "--loop", "forever", "--timeout", "3s", "--json", "--path", path)
	p := tracekit(t).start(t, args...)
	eventually(t, "messages flow", func() bool { return c.stored(t, prefix) > 200 })
	for _, node := range []string{"1", "2", "3"} {
		c.script.ok(t, "kill", node)
	}
	gone := time.Now()
	<-p.done
	took := time.Since(gone)
	c.heal(t, prefix+"probe_vehicles")

	p.exits(t, 1, "no acknowledgement for 3s.*(no Kafka broker answers|connection to .* broke)")
	s := decode[summary](t, p.stdout.String())
	if s.Acknowledged == 0 || s.InDoubt == 0 || took > 20*time.Second {
		t.Errorf("after %v: %+v", took, s)
	}
	// Restarted leaders show their messages only once the followers have been heard from.
	eventually(t, "the cluster shows all that it acknowledged", func() bool {
		return c.read(t, prefix).count() >= s.Acknowledged
	})
	between(t, "messages that the cluster has",
		float64(c.read(t, prefix).count()), float64(s.Acknowledged), float64(s.Sent))
}

func TestKilledFiveTimesAndResumed(t *testing.T) {
	c := threeBrokers(t)
	random := rand.New(rand.NewPCG(4, 4))
	for name, test := range map[string]struct {
		options string
		shards  int
	}{
		"plain": {"--loop 2", 1},
		"shards with delays and faults": {
			"--loop 3 --spread --delay --late 5%:40s --drop 2% --duplicate 2% " +
				"--every 3s --multiply 2 --partitioner sensor",
			2,
		},
	} {
		t.Run(name, func(t *testing.T) {
			prefix, options := newPrefix(), strings.Fields(test.options)
			want := expected(t, bundled, options...)
			args := func(shard int, more ...string) []string {
				own := []string{"--resume", prefix, "--json", "--shard", fmt.Sprintf("%d/%d", shard, test.shards)}
				return c.replayArgs(bundled, prefix, slices.Concat(options, own, more)...)
			}
			for range 5 {
				before := c.stored(t, prefix)
				var senders []*process
				for shard := range test.shards {
					perSecond := fmt.Sprintf("%d/s", 2500+random.IntN(1000))
					senders = append(senders, tracekit(t).start(t, args(shard, "--rate", perSecond)...))
				}
				eventually(t, "more messages flow", func() bool { return c.stored(t, prefix) > before+150 })
				time.Sleep(time.Duration(random.IntN(500)) * time.Millisecond)
				for _, p := range senders {
					p.signal(syscall.SIGKILL)
					p.exits(t, -1)
				}
			}
			total := 0
			for shard := range test.shards {
				s := decode[summary](t, tracekit(t).ok(t, args(shard)...))
				total += s.Earlier + s.Sent
				if s.Earlier == 0 || s.Sent == 0 {
					t.Errorf("the kills did not fall within the replay: %+v", s)
				}
			}
			between(t, "messages by the summaries", float64(total), float64(want.count()), float64(want.count()))
			if s := decode[summary](t, tracekit(t).ok(t, args(0)...)); s.Sent != 0 {
				t.Errorf("a finished replay sent %d more", s.Sent)
			}
			tracekit(t).start(t, args(0, "--seed", "9", "--format", "m50-json")...).
				exits(t, 1, "what differs: --format, --seed")
			tracekit(t).start(t, args(0, "--shard", "2/3")...).exits(t, 1, "number of shards")
			other := args(0)
			other[1] = wheel.noisy(t)
			tracekit(t).start(t, other...).exits(t, 1, "the dataset")
			c.read(t, prefix).equals(t, want)
		})
	}
}

func TestThreeShardsDeliverWhatOneProcessDoes(t *testing.T) {
	c := threeBrokers(t)
	options := []string{"--spread", "--delay", "--late", "2%:10s", "--duplicate", "1%", "--loop", "2",
		"--event-time", "shifted", "--rate", "600x",
		"--start-at", time.Now().Add(2 * time.Second).Format(time.RFC3339)}
	for _, partitioner := range []string{"sensor", "murmur2", "round-robin"} {
		whole, split := newPrefix(), newPrefix()
		options := append(slices.Clone(options), "--partitioner", partitioner)
		var shards []*process
		for _, shard := range []string{"0/3", "1/3", "2/3"} {
			args := c.replayArgs(bundled, split, append(options, "--json", "--shard", shard)...)
			shards = append(shards, tracekit(t).start(t, args...))
		}
		for _, p := range shards {
			between(t, "messages of a shard", float64(decode[summary](t, p.exits(t, 0).stdout.String()).Sent), 3000, 40000)
		}
		tracekit(t).ok(t, c.replayArgs(bundled, whole, options...)...)
		got, want := c.read(t, split), c.read(t, whole)
		if partitioner != "sensor" { // shards share partitions, so only each key's order is fixed
			for _, l := range []log{got, want} {
				for _, messages := range l {
					slices.SortStableFunc(messages, func(a, b string) int {
						return strings.Compare(a[:strings.IndexByte(a, '\t')], b[:strings.IndexByte(b, '\t')])
					})
				}
			}
		}
		got.equals(t, want)
	}
}

func TestThreeLapsLastThreeTimesAsLong(t *testing.T) {
	c := threeBrokers(t)
	// Under these options Kafka's own timestamps say when each message was due, however busy the machine.
	span := func(laps string) float64 {
		prefix, start := newPrefix(), time.Now().Truncate(time.Second).Add(2*time.Second)
		s := decode[summary](t, tracekit(t).ok(t, c.replayArgs(bundled, prefix, "--loop", laps, "--rate", "600x", "--json",
			"--event-time", "wall", "--record-time", "event", "--start-at", start.Format(time.RFC3339))...))
		last := decode[int64](t, kcat.ok(t, "-C", "-b", c.brokers, "-t", prefix+"inductive_loops",
			"-p", "0", "-o", "-1", "-e", "-q", "-f", "%T"))
		due := float64(last-start.UnixMilli()) / 1000
		if s.Seconds < due {
			t.Errorf("%s laps were over after %g s, before the last message was due", laps, s.Seconds)
		}
		return due
	}
	between(t, "seconds of one lap", span("1"), 0.999, 1.001)
	between(t, "seconds of three", span("3"), 2.999, 3.001)
}

func TestLiveCaptureEqualsItsReplay(t *testing.T) {
	c, sc := threeBrokers(t), builtIn(t)
	options := []string{"--spread", "--delay", "--duplicate", "1%", "--heartbeat", "2s"}
	live := func(dataset, prefix string, more ...string) *process {
		destination := sc.args("-o", dataset, "--to", c.brokers, "--topic-prefix", prefix)
		return wheel.tracekit(t).start(t, slices.Concat([]string{"capture"}, destination, options, more)...)
	}
	dataset, prefix := output(t), newPrefix()
	p := live(dataset, prefix, "--rate", "100x", "--end", "330").exits(t, 0)
	c.read(t, prefix).equals(t, expected(t, dataset, options...))
	between(t, "seconds that the paced capture took", p.took.Seconds(), 3.3, 600)

	// Messages flow long before the end, and Ctrl-C leaves the two alike all the same.
	dataset, prefix = output(t), newPrefix()
	p = live(dataset, prefix, "--rate", "1x", "--begin", "100")
	eventually(t, "messages flow", func() bool { return c.stored(t, prefix) > 5 })
	p.signal(syscall.SIGINT)
	p.exits(t, 130)
	c.read(t, prefix).equals(t, expected(t, dataset, options...))

	dataset = output(t)
	args := append([]string{"capture"}, sc.args("-o", dataset, "--to", "127.0.0.1:"+freePort(t))...)
	wheel.tracekit(t).start(t, args...).exits(t, 1, "no Kafka broker")
	if exists(dataset) {
		t.Error("a capture with no broker left a folder")
	}
}
