//go:build unix

package e2e

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/twmb/franz-go/pkg/kadm"
)

func TestRequestsKeepToTheirLimit(t *testing.T) {
	c := kafkaCluster(t, "1")
	load := []string{"--pad", "1000"}
	want := expected(t, bundled, load...)
	eachPath(t, func(t *testing.T, path string) {
		proxy := newSlowProxy(t, c)
		proxy.sizeLimit.Store(100_000)
		replay := func(prefix string, more ...string) *process {
			args := c.replayArgs(bundled, prefix, "--to", proxy.brokers, "--path", path)
			return tracekit(t).start(t, append(append(args, load...), more...)...)
		}
		for _, property := range []string{"max.request.size", "message.max.bytes"} {
			file, prefix := filepath.Join(t.TempDir(), "client.properties"), newPrefix()
			writeFile(t, file, "%s=100000\n", property)
			replay(prefix, "--config", file, "--timeout", "10s").exits(t, 0)
			c.read(t, prefix).equals(t, want)
		}
		between(t, "bytes of the largest request", float64(proxy.largest.Load()), 90_000, 100_000)
		replay(newPrefix(), "--request-bytes", "100kB", "--pad", "100kB").exits(t, 1, "more than a request may hold")
		replay(newPrefix(), "--timeout", "3s").exits(t, 1, "no acknowledgement .* a produce request of .*--request-bytes")
	})
}

func TestATopicWhoseLimitCannotBeRead(t *testing.T) {
	c := threeBrokers(t)
	user := command{program: binary(t), env: []string{"TRACEKIT_PASSWORD=tracekit-secret"}}
	for _, flags := range []string{"--path batches", "--path batches --compression lz4", "--path records"} {
		t.Run(flags, func(t *testing.T) {
			prefix := newPrefix()
			acl := kadm.NewACLs().Allow("User:tracekit").Topics(prefix).ResourcePatternType(kadm.ACLPatternPrefixed)
			must(c.admin(t).CreateACLs(t.Context(), acl.Operations(kadm.OpWrite)))
			for _, topic := range topics {
				c.create(t, prefix+topic, 1, "max.message.bytes=131072")
			}
			load := []string{"--multiply", "3", "--partitions", "1"}
			args := c.replayArgs(bundled, prefix,
				"--to", c.address(t, "sasl"), "--sasl", "plain", "--user", "tracekit", "--linger", "1s")
			user.start(t, append(append(args, load...), strings.Fields(flags)...)...).exits(t, 0, "DescribeConfigs")
			c.read(t, prefix).equals(t, expected(t, bundled, load...))
		})
	}
}

func TestAQuotaIsReported(t *testing.T) {
	t.Parallel()
	c := kafkaCluster(t, "1")
	eachPath(t, func(t *testing.T, path string) {
		replay := func(bytesPerSecond float64, more ...string) *process {
			prefix, file := newPrefix(), filepath.Join(t.TempDir(), "client.properties")
			writeFile(t, file, "client.id=%s\n", prefix)
			must(c.admin(t).AlterClientQuotas(t.Context(), []kadm.AlterClientQuotaEntry{{
				Entity: kadm.ClientQuotaEntity{{Type: "client-id", Name: &prefix}},
				Ops:    []kadm.AlterClientQuotaOp{{Key: "producer_byte_rate", Value: bytesPerSecond}},
			}}))
			args := c.replayArgs(bundled, prefix, "--config", file, "--path", path, "--rate", "15000/s")
			return tracekit(t).start(t, append(args, more...)...)
		}
		free, slowed, stuck := replay(1e9, "--json"), replay(350_000, "--json"), replay(1000, "--timeout", "3s")
		unhindered := decode[summary](t, free.exits(t, 0).stdout.String())
		between(t, "seconds throttled under a wide quota", unhindered.Throttled, 0, 0)
		s := decode[summary](t, slowed.exits(t, 0).stdout.String())
		between(t, "seconds throttled", s.Throttled, 0.01, slowed.took.Seconds())
		stuck.exits(t, 1, "no acknowledgement .* throttling .* quota")
		matches(t, stuck.stdout.String(), "Throttled by the brokers' quotas for")
	})
}
