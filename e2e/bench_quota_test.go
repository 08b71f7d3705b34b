//go:build unix

package e2e

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/twmb/franz-go/pkg/kadm"

	"github.com/tracekit/tracekit/internal/bench/result"
)

func TestBenchReportsAQuotasThrottling(t *testing.T) {
	t.Parallel()
	c, dir := kafkaCluster(t, "1"), t.TempDir()
	const client = "throttled-bench"
	altered := must(c.admin(t).AlterClientQuotas(t.Context(), []kadm.AlterClientQuotaEntry{{
		Entity: kadm.ClientQuotaEntity{{Type: "client-id", Name: new(client)}},
		Ops:    []kadm.AlterClientQuotaOp{{Key: "producer_byte_rate", Value: 50_000}},
	}}))
	check(t, altered[0].Err)
	config, path := filepath.Join(dir, "client.properties"), filepath.Join(dir, "result.json")
	writeFile(t, config, "client.id=%s\n", client)

	// Kafka averages over ten seconds, so these 650 kB are some seconds over the quota.
	const load = "--synthetic 4 --sensor-bytes 1000 --rate 300/s --messages 600 --timeout 2m"
	free := startBench(t, c.brokers, load).result(t)
	between(t, "seconds throttled with no quota", free.ThrottledSeconds, 0, 0)
	args := append([]string{"bench", "--to", c.brokers, "--config", config, "-o", path}, strings.Fields(load)...)
	p := tracekit(t).start(t, args...).exits(t, 0)
	r := must(result.Read(path)).Result
	wantDelivery(t, *r, 600, 0, 0, 0)
	between(t, "seconds throttled", r.ThrottledSeconds, 0.01, p.took.Seconds())

	page, table := filepath.Join(dir, "result.html"), filepath.Join(dir, "result.csv")
	tracekit(t).ok(t, "report", path, "-o", page)
	tracekit(t).ok(t, "report", path, "-o", table)
	matches(t, p.stdout.String(), `Throttled by the brokers' quotas for \d`)
	matches(t, readFile(t, page), `result: Throttled by the brokers&#39; quotas for \d`)
	inTable := figures(t, "SELECT throttled_seconds FROM '"+table+"' WHERE topic = 'all'")[0]
	between(t, "seconds throttled in the table", inTable, r.ThrottledSeconds, r.ThrottledSeconds)
}
