package all

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/tracekit/tracekit/internal/broker"
	"github.com/tracekit/tracekit/internal/broker/auth"
	"github.com/tracekit/tracekit/replay"
)

func TestAnAddressFindsItsBroker(t *testing.T) {
	for address, want := range map[string]string{
		"a:9092":                    "Kafka at a:9092",
		"a:1,kafka://b:2":           "Kafka at a:1,kafka://b:2",
		"SASL_SSL://a:1":            "Kafka at a:1",
		"MQTT://me:secret@a":        "MQTT at mqtt://a:1883",
		"mqtts://a":                 "MQTT at mqtts://a:8883",
		"amqp://a:1?as=queue":       "AMQP at amqp://a:1?as=queue",
		"pulsar+ssl://a/tenant/ns/": "Pulsar at pulsar+ssl://a:6651/tenant/ns",
	} {
		b, err := broker.Open(address, broker.Settings{}, nil)
		if err != nil {
			t.Errorf("%s: %v", address, err)
		} else if got := b.Kind().Name + " at " + b.String(); got != want {
			t.Errorf("%s gives %s, want %s", address, got, want)
		}
	}
}

func TestAnUnknownSchemeIsRefusedWithTheKnownOnes(t *testing.T) {
	_, err := broker.Open("nats://me:secret@a", broker.Settings{}, nil)
	const want = `no broker has the scheme "nats": write Kafka's HOST:PORT[,...], mqtt://, amqp://, pulsar:// or dds://HOST`
	if !errors.As(err, new(broker.UsageError)) || err.Error() != want {
		t.Errorf("got %v", err)
	}
}

func TestNoAddressStillHasItsSettingsChecked(t *testing.T) {
	for _, address := range []string{"", "-"} {
		if _, err := broker.Open(address, broker.Settings{Acks: "1"}, nil); !errors.Is(err, broker.ErrNoAddress) {
			t.Errorf("%q gives %v", address, err)
		}
		if _, err := broker.Open(address, broker.Settings{Acks: "2"}, nil); !errors.As(err, new(broker.UsageError)) {
			t.Errorf("%q with wrong acks gives %v", address, err)
		}
	}
}

func TestSettingsWinOverTheFileEvenWhenZero(t *testing.T) {
	path := filepath.Join(t.TempDir(), "client.properties")
	if err := os.WriteFile(path, []byte("bootstrap.servers=a:1\nlinger.ms=5\nacks=1\n"), 0o600); err != nil {
		t.Fatal(err)
	}
	settings := broker.Settings{Access: &auth.Access{ConfigFile: path}, Linger: new(time.Duration(0))}
	b, err := broker.Open("", settings, nil)
	if err != nil {
		t.Fatal(err)
	}
	if tuning := b.Tuning(); b.String() != "a:1" || tuning["linger"] != "0s" || tuning["acks"] != "1" {
		t.Errorf("got %s with %v", b, tuning)
	}
}

func TestASecondBrokerGetsTheLoginOnlyAtTheSameAddress(t *testing.T) {
	first := broker.Settings{Access: &auth.Access{User: "me"}}
	if first.ForSecond("", true).Access.User != "me" {
		t.Error("the same broker does not get it")
	}
	if first.ForSecond("", false).Access.User != "" || first.ForSecond("theirs.properties", true).Access.User != "" {
		t.Error("somebody else's broker gets it")
	}
}

func TestShardsShareOutKeysWhereThereAreNoPartitions(t *testing.T) {
	for address, want := range map[string]replay.Partitioner{
		"a:1": replay.BySensor, "pulsar://a": replay.BySensor, "mqtt://a": replay.Single, "amqp://a": replay.Single,
	} {
		options := replay.Options{Partitioner: replay.BySensor}
		if _, err := broker.Open(address, broker.Settings{}, &options); err != nil || options.Partitioner != want {
			t.Errorf("%s gives %s, %v", address, options.Partitioner, err)
		}
	}
}

func TestEveryBrokerTakesTheNamesThatTheReleaseTook(t *testing.T) {
	for _, kind := range broker.Kinds() {
		for _, name := range []string{"probe_vehicles", "A.b-9", "-", "...", strings.Repeat("x", 249)} {
			if err := kind.CheckTopic(name); err != nil {
				t.Errorf("%s: %v", kind.Name, err)
			}
		}
		if err := kind.CheckTopic("a/#"); !strings.Contains(fmt.Sprint(err), `"a/#"`) {
			t.Errorf("%s takes a pattern for a name: %v", kind.Name, err)
		}
	}
}
