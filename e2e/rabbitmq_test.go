//go:build unix

package e2e

import (
	"maps"
	"regexp"
	"slices"
	"strings"
	"syscall"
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
	want := map[string]bool{}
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
	b.script.ok(t, "ctl", "eval", `rabbit_amqqueue:declare(rabbit_misc:r(<<"/">>, queue, <<"`+prefix+topics[0]+
		`">>), false, false, [], none, <<"test">>).`)
	for _, c := range []struct {
		prefix string
		want   int
	}{{prefix, 1}, {newPrefix(), 0}} {
		p := tracekit(t).start(t, "replay", awkward(t), "--to", b.open(t), "--topic-prefix", c.prefix, "--rate", "max").
			exits(t, 0)
		stderr := p.stderr.String()
		if strings.Count(stderr, "is transient") != c.want || strings.Count(stderr, "warning") != c.want {
			t.Errorf("want %d warnings of transient queues:\n%s", c.want, stderr)
		}
	}
}

func TestRabbitMQsAlarmIsNamedInATimeout(t *testing.T) {
	b, prefix := startBroker(t, "rabbitmq"), newPrefix()
	tracekit(t).ok(t, "replay", bundled, "--to", b.open(t), "--topic-prefix", prefix, "--create-only")
	b.script.ok(t, "ctl", "set_vm_memory_high_watermark", "0")
	defer b.script.ok(t, "ctl", "set_vm_memory_high_watermark", "0.6")
	replay := []string{"replay", bundled, "--to", b.open(t), "--rate", "max", "--timeout", "2s", "--topic-prefix"}
	toNewQueues := tracekit(t).start(t, append(replay, newPrefix())...)
	tracekit(t).start(t, append(replay, prefix)...).exits(t, 1, "no acknowledgement.*memory")
	toNewQueues.exits(t, 1, "cannot look up or create the queue.*memory")
}

func TestRabbitMQsExchangesAndVirtualHosts(t *testing.T) {
	b, prefix := startBroker(t, "rabbitmq"), newPrefix()
	replay := func(to, prefix string) *process {
		return tracekit(t).start(t, "replay", awkward(t), "--to", to, "--topic-prefix", prefix, "--rate", "max")
	}
	host, all := b.open(t)+"/north%20side", expected(t, awkward(t)).count()
	replay(host, prefix).exits(t, 1, `does not open the virtual host "north side"`)
	b.script.ok(t, "ctl", "add_vhost", "north side")
	b.script.ok(t, "ctl", "set_permissions", "-p", "north side", user, ".*", ".*", ".*")
	replay(host, "/exchanges/missing/").exits(t, 1, "no exchange 'missing' in vhost 'north side'")
	exchange := "/exchanges/amq.direct/" + prefix
	replay(host, exchange).exits(t, 1, "has reached no queue")
	replay(host+"?as=topic", exchange).exits(t, 0, "^$")

	recorder := startMonitored(t, "record", "--from", host, "--topic", exchange+strings.Join(topics, ","+exchange), "-o", output(t))
	recorder.awaitRecording(t)
	replay(host, exchange).exits(t, 0, "^$")
	eventually(t, "all are recorded", func() bool { return recorder.status(t).Messages == all })
	recorder.signal(syscall.SIGINT)
	recorder.exits(t, 0)

	replay(host, "/queues/"+prefix).exits(t, 0, "^$")
	listed := decode[[]struct{ Name string }](t, b.script.ok(t, "ctl", "list_queues", "-p", "north side", "name", "--formatter", "json"))
	if len(listed) != len(topics) || !strings.HasPrefix(listed[0].Name, prefix) || len(b.queues(t, prefix)) != 0 {
		t.Errorf("want just the replay's queues, and only in the virtual host: %v", listed)
	}
}

func TestRabbitMQsFullQueueIsTriedAgain(t *testing.T) {
	b, prefix := startBroker(t, "rabbitmq"), newPrefix()
	b.script.ok(t, "ctl", "set_policy", "full", "^"+regexp.QuoteMeta(prefix), `{"max-length":20,"overflow":"reject-publish"}`)
	replay := func(prefix string, more ...string) monitored {
		return startMonitored(t, append([]string{
			"replay", awkward(t), "--to", b.open(t), "--topic-prefix", prefix, "--only", "loops", "--rate", "max",
		}, more...)...)
	}
	replay(prefix+"unread.", "--timeout", "1s").exits(t, 1, "no acknowledgement.*keeps turning messages away")

	want := b.deliver(t, awkward(t))
	maps.DeleteFunc(want, func(at [2]string, _ []string) bool { return at[0] != "inductive_loops" })
	tracekit(t).ok(t, "replay", awkward(t), "--to", b.open(t), "--topic-prefix", prefix, "--create-only")
	sender := replay(prefix)
	sender.says(t, "is busy")
	got := b.witness(t, prefix, map[string]int{"inductive_loops": want.count()})()
	sender.exits(t, 0)
	if !maps.EqualFunc(got, want, slices.Equal) {
		t.Errorf("got %d messages, want %d once and in order", got.count(), want.count())
	}
}
