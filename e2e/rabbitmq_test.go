//go:build unix

package e2e

import (
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/tracekit/tracekit/internal/bench/result"
)

// queues returns whether each of RabbitMQ's queues under a prefix is durable, by RabbitMQ's own account.
func (b realBroker) queues(t *testing.T, prefix string) map[string]bool {
	type queue struct {
		Name    string
		Durable bool
	}
	durable := map[string]bool{}
	listed := b.script.ok(t, "ctl", "list_queues", "name", "durable", "--formatter", "json")
	for _, q := range decode[[]queue](t, listed) {
		if name, found := strings.CutPrefix(q.Name, prefix); found {
			durable[name] = q.Durable
		}
	}
	return durable
}

func TestRabbitMQKeepsAcknowledgedMessagesOverACleanRestart(t *testing.T) {
	b, prefix := startBroker(t, "rabbitmq"), newPrefix()
	// A reader makes one of the queues, the first replay the others, and the second finds them all there.
	tracekit(t).start(t, "measure", "--from", b.open(t)+"?as=queue", "--topic-prefix", prefix,
		"--topic", "probe_vehicles", "--duration", "1ms").
		exits(t, 1, "no message came")
	for range 2 {
		tracekit(t).start(t, "replay", awkward(t), "--to", b.open(t), "--topic-prefix", prefix, "--rate", "max").
			exits(t, 0)
	}
	running := tracekit(t).start(t, benchArgs(b.open(t),
		"--synthetic 4 --rate 400/s --messages 4000 --timeout 3m --drain 1m --topic-prefix "+prefix)...)
	running.says(t, "messages")
	b.script.ok(t, "term")
	b.script.ok(t, "start")

	r := decode[result.Result](t, running.exits(t, 0, "resumed at").stdout.String())
	wantDeliveryWithRepeats(t, r, 4000)
	want := map[string]bool{"tracekit_stamps": true}
	for _, topic := range topics {
		want[topic] = true
	}
	if got := b.queues(t, prefix); !maps.Equal(got, want) {
		t.Fatalf("the queues and their durability are %v, want %v", got, want)
	}
	counts := map[string]int{}
	for p, messages := range expected(t, awkward(t)) {
		counts[p.topic] += 2 * len(messages)
	}
	got, once := b.witness(t, prefix, counts)(), b.deliver(t, awkward(t))
	for sensor, values := range once {
		if !slices.Equal(got[sensor], slices.Repeat(values, 2)) {
			t.Errorf("%q has %d messages, want twice %d, or other bytes", sensor, len(got[sensor]), len(values))
		}
	}
}

func TestRabbitMQsTransientQueueIsWarnedOf(t *testing.T) {
	b, prefix := startBroker(t, "rabbitmq"), newPrefix()
	b.witness(t, prefix, nil)() // Its client asks for no durability.
	for _, c := range []struct {
		prefix string
		want   int
	}{{prefix, len(topics)}, {newPrefix(), 0}} {
		p := tracekit(t).start(t, "replay", awkward(t), "--to", b.open(t), "--topic-prefix", c.prefix, "--rate", "max").
			exits(t, 0)
		stderr := p.stderr.String()
		if strings.Count(stderr, "is transient") != c.want || strings.Count(stderr, "warning") != c.want {
			t.Errorf("want %d warnings of transient queues:\n%s", c.want, stderr)
		}
	}
}

func TestRabbitMQsAlarmIsNamedInATimeout(t *testing.T) {
	b := startBroker(t, "rabbitmq")
	b.script.ok(t, "ctl", "set_vm_memory_high_watermark", "0")
	defer b.script.ok(t, "ctl", "set_vm_memory_high_watermark", "0.6")
	p := tracekit(t).start(t, "replay", bundled, "--to", b.open(t), "--topic-prefix", newPrefix(),
		"--rate", "max", "--timeout", "2s")
	p.says(t, "no acknowledgement").exits(t, 1, "no acknowledgement.*memory")
}
