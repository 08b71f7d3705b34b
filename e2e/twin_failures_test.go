//go:build unix

package e2e

import (
	"maps"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"github.com/tracekit/tracekit/internal/twin"
)

var bundledAreas = filepath.Join(root, "internal", "demo", "scenario", "areas.geojson")

func sendSpan(t *testing.T, c cluster, prefix string, more ...string) (sent int) {
	return decode[summary](t, tracekit(t).ok(t, c.replayArgs(bundled, prefix, append(more, "--json")...)...)).Sent
}

func TestTwinAndRelayCarryOnAfterKafkaRestarts(t *testing.T) {
	c, source, relayed := kafkaCluster(t, "1"), newPrefix(), newPrefix()
	whole := follow(t, c, bundled, "--geofences", bundledAreas)
	want := c.distinct(t, whole+twin.EventsTopic)
	between(t, "events", float64(len(want)), 50, 1e6)

	relay := tracekit(t).start(t, "relay", "--from", c.brokers, "--from-prefix", source,
		"--to", c.brokers, "--topic-prefix", relayed, "--timeout", "5m")
	w := startTwin(t, c, relayed, "--geofences", bundledAreas)
	t.Cleanup(func() { t.Log(w.stderr.String(), relay.stderr.String()) })
	// With stamps the relay keeps each vehicle's partition, on which the last timeouts depend.
	w.awaits(t, sendSpan(t, c, source, "--stamp", "--end", "5m"))
	t.Cleanup(func() { c.script.ok(t, "start") })
	c.script.ok(t, "term", "1")
	w.says(t, "stopped at")
	relay.says(t, "stopped at")
	c.script.ok(t, "start")
	w.says(t, "resumed at")
	relay.says(t, "resumed at")

	sendSpan(t, c, source, "--stamp", "--begin", "5m")
	eventually(t, "all the events are there", func() bool {
		return len(c.distinct(t, relayed+twin.EventsTopic)) >= len(want)
	})
	w.stop(t)
	relay.signal(syscall.SIGINT)
	relay.exits(t, 0)
	if got := c.distinct(t, relayed+twin.EventsTopic); !maps.Equal(got, want) {
		t.Errorf("%d events, and %d without a restart", len(got), len(want))
	}
}

func TestReadersFailWhenTheEmbeddedBrokerComesBackEmpty(t *testing.T) {
	port := freePort(t)
	broker, c := embeddedBroker(t, port)
	measure := tracekit(t).start(t, "measure", "--from", c.brokers, "--topic-prefix", "a.", "--drain", "10m")
	measure.says(t, "waiting for stamped messages")
	relay := tracekit(t).start(t, "relay", "--from", c.brokers, "--from-prefix", "a.",
		"--to", c.brokers, "--topic-prefix", "b.")
	w := startTwin(t, c, "b.")
	sender := tracekit(t).start(t, c.replayArgs(bundled, "a.", "--stamp", "--rate", "10x")...)
	w.awaits(t, 100)
	sender.signal(syscall.SIGKILL) // so that measure never hears it end
	broker.signal(syscall.SIGINT)
	broker.exits(t, 0)

	embeddedBroker(t, port)
	for _, reader := range []*process{w.process, measure, relay} {
		eventually(t, reader.cmd.Args[1]+" has ended", func() bool {
			select {
			case <-reader.done:
				return true
			default:
				return false
			}
		})
		reader.exits(t, 1, "(?i)topic")
	}
	matches(t, w.stderr.String()+measure.stderr.String(), `has lost the topic b\.`, `has lost the topic a\.`)
}

// redisCluster starts three nodes, and returns their ports.
func redisCluster(t *testing.T) (ports []string) {
	create := []string{"--cluster-yes", "--cluster", "create"}
	for range 3 {
		port := startRedis(t, "--cluster-enabled", "yes", "--cluster-port", freePort(t))
		ports, create = append(ports, port), append(create, "127.0.0.1:"+port)
	}
	redisCLI.ok(t, create...)
	for _, port := range ports {
		eventually(t, "the cluster serves", func() bool {
			return strings.Contains(redisCLI.ok(t, "-p", port, "CLUSTER", "INFO"), "cluster_state:ok")
		})
	}
	return ports
}

var redisCLI = command{program: "redis-cli"}

func TestCountsInRedisAloneAndAsACluster(t *testing.T) {
	_, c := embeddedBroker(t, "0")
	sent := sendSpan(t, c, "p.", "--end", "7m", "--partitions", "2")
	for name, server := range map[string]struct {
		ports []string
		keys  string
	}{
		"alone":   {[]string{startRedis(t)}, "p.area_counts p.area_counts:0 p.area_counts:partitions"},
		"cluster": {redisCluster(t), "p.area_counts {p.area_counts}:0 {p.area_counts}:partitions"},
	} {
		for _, port := range server.ports { // of which only one has the keys
			w := startTwin(t, c, "p.", "--geofences", bundledAreas, "--group", port, "--redis", "redis://127.0.0.1:"+port)
			w.awaits(t, sent)
			groups := ask[[]twin.Group](t, w, "aggregates?by=area")
			between(t, "vehicles in an area", float64(groups[0].Count+groups[1].Count), 1, 1e6)
			eventually(t, name+": Redis has the twin's counts", func() bool {
				return !slices.ContainsFunc(groups, func(g twin.Group) bool {
					stored := redisCLI.ok(t, "-c", "-p", port, "HGET", "p.area_counts", g.Group)
					return strings.TrimSpace(stored) != strconv.Itoa(g.Count)
				})
			})
			var keys []string
			for _, node := range server.ports {
				keys = append(keys, strings.Fields(redisCLI.ok(t, "-p", node, "KEYS", "*"))...)
			}
			for key := range strings.FieldsSeq(server.keys) {
				if !slices.Contains(keys, key) {
					t.Errorf("%s: the keys %q lack %s", name, keys, key)
				}
			}
			w.stop(t)
			if strings.Contains(w.stderr.String(), "Redis") {
				t.Errorf("%s: %s", name, w.stderr.String())
			}
			for _, node := range server.ports {
				redisCLI.ok(t, "-p", node, "FLUSHALL")
			}
		}
	}
}
