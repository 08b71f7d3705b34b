//go:build unix

package e2e

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/twmb/franz-go/pkg/kadm"
	"github.com/twmb/franz-go/pkg/kgo"
)

// cluster is real Apache Kafka, shared by all the tests that ask for its size.
type cluster struct {
	script  command
	brokers string
}

func kafkaCluster(tb testing.TB, nodes string) cluster {
	tb.Helper()
	need(tb, "java", "kcat")
	name := "kafka-" + nodes
	c := cluster{script: command{
		program: filepath.Join(root, "scripts", "kafka"),
		env:     []string{"TRACEKIT_KAFKA_DIR=" + filepath.Join(scratch, name), "TRACEKIT_KAFKA_SECURE=1"},
	}}
	dir := once(tb, name, func(dir string) {
		stopAtExit(c.script)
		writeFile(tb, filepath.Join(dir, "brokers"), "%s", strings.TrimSpace(c.script.ok(tb, "start", nodes)))
	})
	c.brokers = readFile(tb, filepath.Join(dir, "brokers"))
	return c
}

func stopAtExit(script command) {
	sharedMu.Lock()
	defer sharedMu.Unlock()
	atExit = append(atExit, func() {
		stop := exec.CommandContext(context.Background(), script.program, "stop")
		stop.Env = append(os.Environ(), script.env...)
		_ = stop.Run()
	})
}

func threeBrokers(tb testing.TB) cluster { return kafkaCluster(tb, "3") }

var (
	prefixes atomic.Int64
	topics   = []string{"inductive_loops", "motorway_cameras", "toll_bridge_cameras", "probe_vehicles"}
	kcat     = command{program: "kcat"}
	python   = command{program: filepath.Join(root, ".tools", "python", "bin", "python")}
)

// newPrefix gives a test topics of its own.
func newPrefix() string { return fmt.Sprintf("t%d.", prefixes.Add(1)) }

// partition names one partition of one topic, without the prefix.
type partition struct {
	topic string
	index int
}

// log is each partition's messages in order, as key, tab, value.
type log map[partition][]string

// awaitMarkers gives the brokers a moment to end open transactions. Kafka answers a commit before it has marked it
// in each partition, and until then a reader of committed messages takes the transaction's start for the end.
func (c cluster) awaitMarkers(tb testing.TB, topic string) {
	admin := must(kadm.NewOptClient(kgo.SeedBrokers(strings.Split(c.brokers, ",")...)))
	defer admin.Close()
	ctx, cancel := context.WithTimeout(tb.Context(), 5*time.Second)
	defer cancel()
	for ctx.Err() == nil {
		ends, _ := admin.ListEndOffsets(ctx, topic) // kcat reports any error.
		stable, _ := admin.ListCommittedOffsets(ctx, topic)
		isOpen := false
		ends.Each(func(end kadm.ListedOffset) { isOpen = isOpen || stable[topic][end.Partition].Offset < end.Offset })
		if !isOpen {
			return
		}
		time.Sleep(20 * time.Millisecond)
	}
}

// read has kcat read the committed messages of the four topics.
func (c cluster) read(tb testing.TB, prefix string) log {
	tb.Helper()
	messages := log{}
	for _, topic := range topics {
		c.awaitMarkers(tb, prefix+topic)
		text := kcat.ok(tb, "-C", "-b", c.brokers, "-t", prefix+topic, "-e", "-q", "-f", "%p %k\t%s\n",
			"-X", "isolation.level=read_committed", "-X", "check.crcs=true",
			"-X", "fetch.wait.max.ms=20", "-X", "queued.min.messages=5000000")
		for line := range strings.Lines(text) {
			index, message, _ := strings.Cut(strings.TrimSuffix(line, "\n"), " ")
			p := partition{topic, decode[int](tb, index)}
			messages[p] = append(messages[p], message)
		}
	}
	return messages
}

type partitionState struct {
	Leader   int
	Replicas []struct{ ID int }
	ISRs     []struct{ ID int }
}

func (c cluster) describe(tb testing.TB, topic string) []partitionState {
	tb.Helper()
	return decode[struct {
		Topics []struct{ Partitions []partitionState }
	}](tb, kcat.ok(tb, "-L", "-J", "-b", c.brokers, "-t", topic,
		"-X", "allow.auto.create.topics=false")).Topics[0].Partitions
}

// printed reads the JSON lines of a replay to standard output.
func printed(tb testing.TB, lines string) log {
	tb.Helper()
	messages := log{}
	for line := range strings.Lines(lines) {
		head, value, _ := strings.Cut(strings.TrimSuffix(line, "}\n"), `,"value":`)
		value, _, _ = strings.Cut(value, `,"headers":{"tracekit-heartbeat":`)
		m := decode[struct {
			Topic, Key string
			Partition  int
		}](tb, head+"}")
		p := partition{m.Topic, m.Partition}
		messages[p] = append(messages[p], m.Key+"\t"+value)
	}
	return messages
}

// expected is what a replay with some options prints.
func expected(tb testing.TB, dataset string, args ...string) log {
	tb.Helper()
	return printed(tb, tracekit(tb).ok(tb, append([]string{"replay", dataset, "--rate", "max"}, args...)...))
}

func (l log) count() (n int) {
	for _, messages := range l {
		n += len(messages)
	}
	return n
}

func (l log) equals(tb testing.TB, want log) {
	tb.Helper()
	if l.count() != want.count() || want.count() == 0 {
		tb.Errorf("got %d messages, want %d", l.count(), want.count())
	}
	for p, messages := range want {
		if !slices.Equal(l[p], messages) {
			at := 0
			for at < min(len(l[p]), len(messages)) && l[p][at] == messages[at] {
				at++
			}
			tb.Fatalf("%v has %d messages, want %d; they part at %d:\ngot  %q\nwant %q",
				p, len(l[p]), len(messages), at, l[p][at:min(at+1, len(l[p]))], messages[at:min(at+1, len(messages))])
		}
	}
}

// replayArgs are the arguments of a replay at the maximum rate, unless more says otherwise.
func (c cluster) replayArgs(dataset, prefix string, more ...string) []string {
	return append([]string{"replay", dataset, "--to", c.brokers, "--topic-prefix", prefix, "--rate", "max"}, more...)
}

// bundled is a small dataset that needs no SUMO.
var bundled = filepath.Join(root, "internal", "demo", "dataset")
