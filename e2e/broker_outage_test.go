//go:build unix

package e2e

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/tracekit/tracekit/internal/broker"
	"github.com/tracekit/tracekit/internal/broker/amqp"
	"github.com/tracekit/tracekit/internal/broker/mqtt"
	"github.com/tracekit/tracekit/internal/broker/pulsar"
	"github.com/tracekit/tracekit/replay"
)

// visitor is a second user, whom a test can shut out of a shared broker.
const visitor = "visitor"

// admitVisitor returns the function that revokes the password, and starts the broker, which has been killed.
func (b realBroker) admitVisitor(t *testing.T) (revoke func()) {
	if b.name == "rabbitmq" {
		b.script.ok(t, "ctl", "add_user", visitor, password)
		b.script.ok(t, "ctl", "set_permissions", visitor, ".*", ".*", ".*")
		return func() {
			b.script.ok(t, "start")
			b.script.ok(t, "ctl", "delete_user", visitor)
		}
	}
	path := filepath.Join(b.dir, "node", "passwords")
	before := readFile(t, path)
	writeFile(t, path, "%s%s", before, strings.Replace(before, user, visitor, 1))
	b.script.ok(t, "kill")
	b.script.ok(t, "start")
	return func() {
		writeFile(t, path, "%s", before)
		b.script.ok(t, "start")
	}
}

func (b realBroker) asVisitor(t *testing.T) broker.Broker {
	address := b.address(t, "plain")
	return map[string]broker.Broker{
		"mqtt":   mqtt.Config{URL: address, User: visitor, Password: password},
		"amqp":   amqp.Config{URL: address, User: visitor, Password: password},
		"pulsar": pulsar.Config{URL: address, User: visitor, Password: password},
	}[b.scheme]
}

// readUntilFailure returns where the reader's failure will come.
func readUntilFailure(t *testing.T, b broker.Broker, topic string, maxOutage time.Duration) <-chan error {
	failed := make(chan error, 1)
	stop, err := b.Subscribe(t.Context(), broker.Subscription{
		Topics: []string{topic}, MaxOutage: maxOutage,
		Handle: func([]replay.Message) error { return nil },
		Fail:   func(err error) { failed <- err },
	})
	check(t, err)
	t.Cleanup(stop)
	return failed
}

// openSink returns a function that sends a message, and gives the last error of the sink as text.
func openSink(t *testing.T, b broker.Broker, topic string) (lastError func() string) {
	sink := must(b.Publisher(t.Context()))
	t.Cleanup(sink.Close)
	must(sink.Open(t.Context(), replay.Plan{Topics: []replay.Topic{{Name: topic, Partitions: 2}}}))
	return func() string {
		sink.Send([]replay.Message{{Key: []byte("key"), Value: []byte("value")}}, func(int, error) {})
		retrier, ok := sink.(replay.Retrier)
		if !ok {
			t.Fatal("the sink keeps no cause")
		}
		return fmt.Sprint(retrier.LastError())
	}
}

func TestAnOutageAndARevokedPasswordAreTold(t *testing.T) {
	const away = `no \w+ broker answers at 127.0.0.1:\d+ \(.*refused\): check`
	const refused = `refused the password of user "visitor"`
	for _, name := range []string{"mosquitto", "rabbitmq", "pulsar"} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			b, prefix := startBroker(t, name), newPrefix()
			revoke := b.admitVisitor(t)
			defer b.script.ok(t, "start")
			lastError := openSink(t, b.asVisitor(t), prefix+"topic")
			impatient := readUntilFailure(t, b.asVisitor(t), prefix+"topic", time.Second)
			missing := readUntilFailure(t, b.asVisitor(t), prefix+"missing", time.Second)
			measure := []string{
				"measure", "--from", b.address(t, "plain"), "--topic-prefix", prefix, "--topic", "topic", "--user",
			}
			shutOut := withPassword(t, password).start(t, append(measure, visitor)...).says(t, "waiting")
			welcome := withPassword(t, password).start(t, append(measure, user)...).says(t, "waiting")
			// Bench's sink wraps the broker's.
			bench := benchArgs(b.open(t), "--synthetic 1 --rate 50/s --duration 10m --timeout 4s --drain 1s")
			sender := tracekit(t).start(t, bench...)
			sender.says(t, "messages")

			b.script.ok(t, "kill")
			shutOut.says(t, "stopped at")
			eventually(t, "the readers give up", func() bool { return len(impatient) > 0 && len(missing) > 0 })
			matches(t, (<-impatient).Error(), "could not read from .* for 1s: "+away)
			matches(t, (<-missing).Error(), "could not read from .* for 1s: .*refused")
			sender.exits(t, 1, "no acknowledgement for 4s.*: "+away)

			revoke()
			shutOut.says(t, "any more").exits(t, 1, refused)
			welcome.says(t, "resumed at")
			eventually(t, "the sink names the password", func() bool { return strings.Contains(lastError(), refused) })
		})
	}
}
