//go:build unix

package e2e

import (
	"flag"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/twmb/franz-go/pkg/kadm"
)

var (
	soakStops = flag.Int("soak.stops", 8, "how many times TestSoak stops a sender or a broker")
	soakSeed  = flag.Uint64("soak.seed", 1, "the seed of TestSoak's options and stops")
)

// stopsInARound bounds how many messages are compared at once.
const stopsInARound = 8

// soak is the state of TestSoak.
type soak struct {
	random *rand.Rand
	tally  map[string]int
}

// soakReplay is one endless replay, by one process for each shard.
type soakReplay struct {
	prefix    string
	options   []string // that decide the messages
	args      []string
	perSecond int
	shards    []*process
}

// TestSoak stops senders and brokers at random, under random options. Each round has a replay on each path
// and one with --resume, and kcat must then find every message of each once and in order.
func TestSoak(t *testing.T) {
	s := soak{rand.New(rand.NewPCG(*soakSeed, 0)), map[string]int{}}
	for round := 0; round*stopsInARound < *soakStops; round++ {
		nodes := []int{1, 3}[round%2]
		c := kafkaCluster(t, strconv.Itoa(nodes))
		t.Run(fmt.Sprintf("round %d, %d nodes", round+1, nodes), func(t *testing.T) {
			s.round(t, c, nodes, min(stopsInARound, *soakStops-round*stopsInARound))
		})
	}
	for _, what := range slices.Sorted(maps.Keys(s.tally)) {
		t.Logf("%12d %s", s.tally[what], what)
	}
}

func (s soak) round(t *testing.T, c cluster, nodes, stops int) {
	admin, began := c.admin(t), time.Now()
	resumed := s.start(t, c, "--resume")
	plain := []*soakReplay{s.start(t, c, "--path batches"), s.start(t, c, "--path records")}
	all := append([]*soakReplay{resumed}, plain...)
	for stop := range stops {
		for _, r := range all {
			s.awaitProgress(t, admin, r)
		}
		time.Sleep(time.Duration(s.random.IntN(500)) * time.Millisecond)
		// Two stops are fixed, so that even one round shuts a broker down and kills one.
		how := map[int]string{1: "term", 5: "kill"}[stop]
		if how == "" && s.random.IntN(6) == 0 {
			how = s.one("term", "kill")[0]
		}
		if how == "" {
			s.stopSender(t, resumed)
		} else {
			s.stopBroker(t, c, 1+s.random.IntN(nodes), how, resumed.prefix)
		}
	}

	for _, r := range all {
		s.awaitProgress(t, admin, r)
	}
	for _, r := range all {
		for _, p := range r.shards {
			p.signal(syscall.SIGINT)
		}
	}
	for _, r := range plain {
		s.compare(t, c, r, decode[summary](t, r.shards[0].exits(t, 130).stdout.String()).Acknowledged)
	}
	// No shard can have got further than the rate allows.
	total := 1000 + int(time.Since(began).Seconds())*resumed.perSecond
	for shard, p := range resumed.shards {
		p.exits(t, 130)
		resumed.launch(t, shard, "--rate", "max", "--messages", strconv.Itoa(total)).exits(t, 0)
	}
	s.compare(t, c, resumed, total)
}

// one returns the words of one of some choices.
func (s soak) one(choices ...string) []string {
	return strings.Fields(choices[s.random.IntN(len(choices))])
}

func (s soak) start(t *testing.T, c cluster, way string) *soakReplay {
	r := &soakReplay{prefix: newPrefix(), perSecond: 1000 * (1 + s.random.IntN(8)), shards: make([]*process, 1)}
	partitioner := s.one("sensor", "sensor", "murmur2", "crc32", "round-robin", "single")[0]
	r.options = slices.Concat(
		[]string{"--loop", "forever", "--partitioner", partitioner, "--seed", strconv.Itoa(1 + s.random.IntN(1000))},
		s.one("", "--begin 2m"), s.one("", "--end 7m", "--end 200s"),
		s.one("", "", "--every 3s"), s.one("", "--multiply 3"),
		s.one("", "--spread"), s.one("", "--delay"), s.one("", "--drop 2%"), s.one("", "--duplicate 2%"),
		s.one("", "--late 5%:40s"), s.one("", "", "--pseudonymize"), s.one("", "", "--pad 300"),
		s.one("", "--heartbeat 2s"),
	)
	tuning := slices.Concat(
		strings.Fields(way), s.one("", "--compression lz4", "--compression zstd"), s.one("", "--linger 5ms"),
		s.one("", "--batch-bytes 4kB"), s.one("", "--request-bytes 64kB"), s.one("", "--connections 2"),
	)
	if way == "--resume" {
		tuning = slices.Insert(tuning, 1, r.prefix)
		if partitioner == "sensor" { // under the others, shards fix only each key's order
			r.shards = make([]*process, 1+s.random.IntN(3))
		}
	}
	pace := []string{"--rate", fmt.Sprintf("%d/s", r.perSecond), "--timeout", "5m", "--json"}
	r.args = c.replayArgs(bundled, r.prefix, slices.Concat(r.options, tuning, pace)...)
	t.Logf("%s: %d shards, %s", r.prefix, len(r.shards), slices.Concat(r.options, tuning, pace))
	for shard := range r.shards {
		r.launch(t, shard)
	}
	return r
}

func (r *soakReplay) launch(t *testing.T, shard int, more ...string) *process {
	args := slices.Concat(r.args, []string{"--shard", fmt.Sprintf("%d/%d", shard, len(r.shards))}, more)
	r.shards[shard] = tracekit(t).start(t, args...)
	return r.shards[shard]
}

func (r *soakReplay) topics() (names []string) {
	for _, topic := range topics {
		names = append(names, r.prefix+topic)
	}
	return names
}

// awaitProgress waits until more has been stored. A replay with --resume may fail, and is then run again.
func (s soak) awaitProgress(t *testing.T, admin *kadm.Client, r *soakReplay) {
	before := int64(-1)
	eventually(t, r.prefix+" sends more", func() bool {
		for shard, p := range r.shards {
			select {
			case <-p.done:
				if !slices.Contains(r.args, "--resume") {
					t.Fatalf("%s has ended:\n%s", r.prefix, p.stderr.String())
				}
				p.exits(t, 1, "the same command carries on|repeat the command|no Kafka broker answers|are not ready")
				t.Log(p.stderr.String())
				s.tally["replays with --resume that exited 1 after a broker's stop, and were run again"]++
				r.launch(t, shard)
			default:
			}
		}
		ends, err := admin.ListEndOffsets(t.Context(), r.topics()...)
		if err != nil || ends.Error() != nil {
			return false
		}
		var stored int64
		ends.Each(func(end kadm.ListedOffset) { stored += end.Offset })
		if before < 0 {
			before = stored
		}
		return stored > before+200
	})
}

func (s soak) stopSender(t *testing.T, r *soakReplay) {
	shard := s.random.IntN(len(r.shards))
	signals := []syscall.Signal{syscall.SIGKILL, syscall.SIGKILL, syscall.SIGTERM, syscall.SIGINT}
	signal := signals[s.random.IntN(len(signals))]
	r.shards[shard].signal(signal)
	<-r.shards[shard].done
	if signal == syscall.SIGKILL {
		s.tally["senders killed"]++
	} else {
		s.tally["senders stopped cleanly"]++
	}
	r.launch(t, shard)
}

func (s soak) stopBroker(t *testing.T, c cluster, node int, how, prefix string) {
	c.script.ok(t, how, strconv.Itoa(node))
	s.tally[map[string]string{"kill": "brokers killed", "term": "brokers stopped cleanly"}[how]]++
	c.heal(t, prefix+"probe_vehicles")
}

func (s soak) compare(t *testing.T, c cluster, r *soakReplay, messages int) {
	want := expected(t, bundled, append(r.options, "--messages", strconv.Itoa(messages))...)
	got := c.read(t, r.prefix)
	// A commit returns before its markers are written, and until then kcat stops short of it.
	for tries := 0; got.count() < want.count() && tries < 3; tries++ {
		time.Sleep(time.Second)
		got = c.read(t, r.prefix)
	}
	got.equals(t, want)
	if !t.Failed() {
		s.tally["replays found whole"]++
		s.tally["messages found once and in order"] += got.count()
	}
	must(c.admin(t).DeleteTopics(t.Context(), r.topics()...))
}
