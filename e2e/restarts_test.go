//go:build unix

package e2e

import (
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"testing"
)

// A broker that has shut down cleanly remembers only each producer's last batch. Here it has stored
// several whose answers were lost, so it cannot tell that the older ones are repeats.
func TestACleanRestartAfterLostAnswers(t *testing.T) {
	c := kafkaCluster(t, "1")
	type sender struct {
		prefix string
		args   []string
		proxy  *slowProxy
		*process
	}
	var senders []*sender
	load := []string{"--end", "5m", "--partitions", "2"}
	start := func(flags string) *sender {
		s := &sender{prefix: newPrefix(), proxy: newProxyAt(t, c, fmt.Sprintf("127.0.0.%d", 2+len(senders)))}
		for _, topic := range topics {
			c.create(t, s.prefix+topic, 2, "retention.ms=-1") // or old timestamps would be deleted
		}
		common := []string{"--to", s.proxy.brokers, "--rate", "1000/s", "--timeout", "5m", "--batch-bytes", "1000"}
		s.args = c.replayArgs(bundled, s.prefix, slices.Concat(load, common, strings.Fields(flags))...)
		s.process = tracekit(t).start(t, s.args...)
		eventually(t, "messages flow", func() bool { return s.proxy.produced.Load() > 100 })
		s.proxy.dropsAnswers.Store(true)
		senders = append(senders, s)
		return s
	}
	batches, records := start("--path batches"), start("--path records")
	oldTimes, resumed := start("--record-time event"), start("--record-time event --resume restart")
	for _, s := range []*sender{batches, records, oldTimes} { // the other may be waiting for a commit
		eventually(t, "several requests are unanswered", s.proxy.droppedSeveral.Load)
	}
	matches(t, oldTimes.stderr.String(), "warning: .*producer.id.expiration.ms.*may be stored twice.*--resume")
	c.script.ok(t, "term", "1")
	for _, s := range senders {
		s.proxy.dropsAnswers.Store(false)
	}
	c.script.ok(t, "start")

	want := expected(t, bundled, load...)
	batches.exits(t, 0)
	c.read(t, batches.prefix).equals(t, want)

	oldTimes.exits(t, 0)
	between(t, "messages with old timestamps",
		float64(c.read(t, oldTimes.prefix).count()), float64(want.count()), 2*float64(want.count()))

	// franz-go's producer cannot tell this from a loss, so it may stop. It must not blame the broker outright.
	<-records.done
	if records.cmd.ProcessState.Success() {
		c.read(t, records.prefix).equals(t, want)
	} else {
		records.exits(t, 1, "restarted while several batches were unanswered")
	}

	<-resumed.done
	again := tracekit(t).start(t, append(resumed.args, "--rate", "max")...).exits(t, 0)
	if strings.Contains(again.stderr.String(), "stored twice") {
		t.Errorf("a replay with transactions warns of repeats:\n%s", again.stderr.String())
	}
	c.read(t, resumed.prefix).equals(t, want)
}

func TestALeaderShutDownCleanly(t *testing.T) {
	c := threeBrokers(t)
	senders, starved := map[string]*process{}, map[string]*process{}
	for _, path := range []string{"batches", "records"} {
		prefix := newPrefix()
		args := c.replayArgs(bundled, prefix, "--path", path, "--rate", "2000/s", "--timeout", "90s")
		senders[prefix] = tracekit(t).start(t, args...)
		prefix = newPrefix()
		c.create(t, prefix+"probe_vehicles", 4, "min.insync.replicas=3")
		starved[prefix] = tracekit(t).start(t, c.replayArgs(bundled, prefix,
			"--path", path, "--rate", "200/s", "--only", "probes", "--loop", "forever", "--timeout", "15s")...)
	}
	var topic string
	for _, group := range []map[string]*process{starved, senders} {
		for prefix := range group {
			eventually(t, "messages flow", func() bool { return c.stored(t, prefix) > 20 })
			topic = prefix + "probe_vehicles"
		}
	}
	c.script.ok(t, "term", strconv.Itoa(c.describe(t, topic)[0].Leader))
	defer c.heal(t, topic)
	for _, p := range starved {
		p.exits(t, 1, "no acknowledgement .* has 2 of its 3 replicas in sync, and min.insync.replicas is 3")
	}
	for prefix, p := range senders {
		p.exits(t, 0)
		c.read(t, prefix).equals(t, expected(t, bundled))
	}
}

func TestBrokersThatMoveAreFound(t *testing.T) {
	c := kafkaCluster(t, "1")
	for _, flags := range []string{"--connections 2", "--path records"} {
		t.Run(flags, func(t *testing.T) {
			proxy, prefix := newSlowProxy(t, c), newPrefix()
			oldHost, leave := context.WithCancel(t.Context())
			defer leave()
			proxy.serve(oldHost, t, c, "127.0.0.3")
			proxy.serve(t.Context(), t, c, "127.0.0.4")
			proxy.advertised.Store("127.0.0.3")
			args := append(strings.Fields(flags), "--to", proxy.brokers, "--rate", "8000/s")
			p := tracekit(t).start(t, c.replayArgs(bundled, prefix, args...)...)
			eventually(t, "messages flow", func() bool { return proxy.produced.Load() > 50 })
			proxy.advertised.Store("127.0.0.4")
			leave()
			p.exits(t, 0)
			c.read(t, prefix).equals(t, expected(t, bundled))
		})
	}
}

func TestATopicThatIsDeletedAndCreatedAgain(t *testing.T) {
	c := kafkaCluster(t, "1")
	for _, flags := range []string{"--path batches", "--path records", "--resume deleted", "--acks 1"} {
		t.Run(flags, func(t *testing.T) {
			prefix := newPrefix()
			args := append(strings.Fields(flags),
				"--only", "probes", "--partitions", "1", "--rate", "500/s", "--timeout", "10s")
			p := tracekit(t).start(t, c.replayArgs(bundled, prefix, args...)...)
			eventually(t, "messages flow", func() bool { return c.stored(t, prefix) > 20 })
			must(c.admin(t).DeleteTopic(t.Context(), prefix+"probe_vehicles"))
			must(c.admin(t).CreateTopic(t.Context(), 1, 1, nil, prefix+"probe_vehicles"))
			p.exits(t, 1, "probe_vehicles .*deleted")
		})
	}
}
