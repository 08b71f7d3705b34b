//go:build unix

package e2e

import (
	"path/filepath"
	"strings"
	"testing"
)

func TestPulsarsKeySharedConsumersEachGetWholeVehicles(t *testing.T) {
	b := startBroker(t, "pulsar")
	address, _, _ := strings.Cut(b.address(t, "plain"), "?")
	for _, options := range []string{"", "--linger 20ms --compression zstd", "--batch-bytes 4096"} {
		prefix := newPrefix()
		replay := append([]string{
			"replay", bundled, "--to", b.open(t), "--topic-prefix", prefix,
			"--only", "probes", "--partitions", "2", "--rate", "max",
		}, strings.Fields(options)...)
		tracekit(t).ok(t, append(replay, "--messages", "1")...) // This makes the topic.
		script := filepath.Join("testdata", "key_shared.py")
		consumers := python.start(t, script, address, user, password, prefix+"probe_vehicles", "3000").says(t, "ready")
		sender := tracekit(t).start(t, append(replay, "--messages", "3000")...).exits(t, 0)
		if warned := strings.Contains(sender.stderr.String(), "order"); warned != (options != "") {
			t.Errorf("with %q, it says: %s", options, sender.stderr.String())
		}

		vehicles := decode[map[string][]int](t, consumers.exits(t, 0).stdout.String())
		split, busy := 0, map[int]bool{}
		for _, indexes := range vehicles {
			busy[indexes[0]] = true
			if len(indexes) > 1 {
				split++
			}
		}
		if split > 0 || len(busy) < 2 {
			t.Errorf("with %q, %d of %d vehicles are split, and %d consumers have any",
				options, split, len(vehicles), len(busy))
		}
	}
}

func TestPulsarKeepsAPartitionsOrderAtFullSpeed(t *testing.T) {
	to := startBroker(t, "pulsar").open(t)
	p := tracekit(t).start(t, benchArgs(to, bundled+" --only probes --partitions 2 --rate max --messages 3000")...)
	wantDelivery(t, p.result(t), 3000, 0, 0, 0)
}
