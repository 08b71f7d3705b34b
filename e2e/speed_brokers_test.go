//go:build unix

package e2e

import (
	"fmt"
	"net/url"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/tracekit/tracekit/internal/bench/result"
)

func (r realBroker) pid(b *testing.B) int {
	files := must(filepath.Glob(filepath.Join(r.dir, "*", "pid")))
	// RabbitMQ has a small name server beside it.
	files = slices.DeleteFunc(files, func(file string) bool { return filepath.Base(filepath.Dir(file)) == "epmd" })
	if len(files) != 1 {
		b.Fatalf("the broker's processes are %v", files)
	}
	return decode[int](b, readFile(b, files[0]))
}

// BenchmarkMQTT sends the rush hour's probes at QoS 0. mosquitto_pub gets the values ready-made, for one topic.
func BenchmarkMQTT(b *testing.B) {
	dataset, mosquitto, values := rushHour(b), startBroker(b, "mosquitto"), output(b)
	messages := expected(b, dataset, "--only", "probes", "--partitioner", "single")[partition{"probe_vehicles", 0}]
	var lines strings.Builder
	for _, message := range messages {
		_, value, _ := strings.Cut(message, "\t")
		fmt.Fprintln(&lines, value)
	}
	writeFile(b, values, "%s", lines.String())
	login := []string{"-h", "127.0.0.1", "-p", must(url.Parse(mosquitto.open(b))).Port(), "-u", user, "-P", password}
	received := func() int {
		return decode[int](b, command{program: "mosquitto_sub"}.ok(b, append(login, "-C", "1", "-t", "$SYS/broker/publish/messages/received")...))
	}
	send := func(start func() *process) func() readings {
		return func() readings {
			want, before := received()+len(messages), cpuSeconds(mosquitto.pid(b))
			p := start().exits(b, 0)
			eventually(b, "the broker has counted them all", func() bool { return received() == want })
			count := float64(len(messages))
			return readings{
				"kmsg/s":        count / p.took.Seconds() / 1000,
				"µs/msg":        p.cpu().Seconds() * 1e6 / count,
				"broker-µs/msg": (cpuSeconds(mosquitto.pid(b)) - before) * 1e6 / count,
			}
		}
	}
	o := race(b,
		contender{"tracekit", send(func() *process {
			return tracekit(b).start(b, "replay", dataset, "--only", "probes", "--to", mosquitto.open(b), "--qos", "0", "--rate", "max")
		})},
		contender{"mosquitto_pub", send(func() *process {
			return command{program: "sh"}.start(b, append([]string{"-c", `exec mosquitto_pub -l -t probe_vehicles "$@" <"$0"`, values}, login...)...)
		})})
	b.ReportMetric(o.ratio("tracekit", "mosquitto_pub", "kmsg/s"), "rate-ratio")
}

// BenchmarkBrokersShare runs bench at max, and tells whether the broker or tracekit took the two cores.
func BenchmarkBrokersShare(b *testing.B) {
	for _, name := range []string{"mosquitto", "artemis", "rabbitmq", "pulsar"} {
		b.Run(name, func(b *testing.B) {
			r := startBroker(b, name)
			run := func() readings {
				before := cpuSeconds(r.pid(b))
				p := tracekit(b).start(b, "bench", "--to", r.open(b), "--json", "--synthetic", "10", "--sensor-bytes", "64",
					"--format", "avro", "--rate", "max", "--messages", "300000", "--warmup", "0", "--timeout", "2m").exits(b, 0)
				brokers, got := cpuSeconds(r.pid(b))-before, decode[result.Result](b, p.stdout.String())
				if got.Received != got.Sent {
					b.Fatalf("%d of %d messages came back", got.Received, got.Sent)
				}
				return readings{
					"kmsg/s":        float64(got.Sent) / p.took.Seconds() / 1000,
					"brokers-share": brokers / (brokers + p.cpu().Seconds()),
					"invalid":       float64(min(len(got.Invalid), 1)),
				}
			}
			run() // The broker's compiler warms up.
			race(b, contender{"bench", run})
		})
	}
}
