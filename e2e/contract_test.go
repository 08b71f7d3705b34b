//go:build unix

package e2e

import (
	"encoding/hex"
	"net/url"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/tracekit/tracekit/internal/bench/result"
	"github.com/tracekit/tracekit/internal/fixture"
)

const user, password = "tracekit", "tracekit-secret"

// realBroker is one of each kind, with a login and TLS, shared by all the tests.
type realBroker struct {
	name, scheme string
	script       command
	dir          string
}

func startBroker(t testing.TB, name string) realBroker {
	need(t, "java", "kcat", "mosquitto_sub", python.program)
	if name == "kafka" {
		return realBroker{name, "kafka", kafkaCluster(t, "1").script, filepath.Join(scratch, "kafka-1")}
	}
	if name == "dds" {
		return realBroker{name: name, scheme: name}
	}
	setting := "TRACEKIT_" + strings.ToUpper(name)
	schemes := map[string]string{"mosquitto": "mqtt", "artemis": "amqp", "rabbitmq": "amqp", "pulsar": "pulsar"}
	b := realBroker{name: name, dir: filepath.Join(scratch, name), scheme: schemes[name]}
	b.script = command{
		program: filepath.Join(root, "scripts", name),
		env:     []string{setting + "_DIR=" + b.dir, setting + "_SECURE=1"},
	}
	once(t, name, func(string) {
		stopAtExit(b.script)
		b.script.ok(t, "start")
	})
	return b
}

// brokerNames are those with a server. DDS has none, and so no login and nothing to restart.
var (
	brokerNames = []string{"kafka", "mosquitto", "artemis", "rabbitmq", "pulsar"}
	withDDSToo  = append([]string{"dds"}, brokerNames...)
)

// eachBroker tests several at once, since each has a process of its own, and the tests mostly wait.
func eachBroker(t *testing.T, names []string, test func(*testing.T, realBroker)) {
	for _, name := range names {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			test(t, startBroker(t, name))
		})
	}
}

// tracekit returns a build that can use the broker.
func (b realBroker) tracekit(t *testing.T) command {
	if b.name == "dds" {
		return withDDS(t)
	}
	return tracekit(t)
}

func (b realBroker) address(t testing.TB, kind string) string {
	return strings.TrimSpace(b.script.ok(t, "address", kind))
}

// open returns an address that needs no flag.
func (b realBroker) open(t testing.TB) string {
	if b.name == "dds" {
		return ddsAddress
	}
	return strings.Replace(b.address(t, "plain"), "://", "://"+user+":"+password+"@", 1)
}

// login returns the address and flags for a login, with or without TLS.
func (b realBroker) login(t *testing.T, secure bool) []string {
	kind, flags := "plain", []string{"--user", user}
	if secure {
		kind, flags = "tls", append(flags, "--tls-ca", filepath.Join(b.dir, "ca.pem"))
	}
	if b.name == "kafka" {
		kind, flags = map[bool]string{false: "sasl", true: "sasl-tls"}[secure], append(flags, "--sasl", "plain")
	}
	return append([]string{b.address(t, kind)}, flags...)
}

func withPassword(t *testing.T, password string) command {
	return command{program: binary(t), env: []string{"TRACEKIT_PASSWORD=" + password}}
}

// awkward has ids that MQTT would take for levels and wildcards.
func awkward(t *testing.T) string {
	return once(t, "awkward", func(path string) {
		m := fixture.Manifest()
		m.Sensors.Loops[0].ID, m.Sensors.Loops[1].ID = "#", "+"
		m.Sensors.Cameras[0].ID, m.Sensors.Cameras[2].ID = "-12#0/+/a", "%2F"
		must(fixture.Write(path, m, 90))
	})
}

// bySensor is each key's values in order, as hex, under its topic.
type bySensor map[[2]string][]string

func (s bySensor) count() (total int) {
	for _, values := range s {
		total += len(values)
	}
	return total
}

// witness gets ready to read the four topics with a client that is not ours, and returns the function that does.
func (b realBroker) witness(t *testing.T, prefix string, counts map[string]int) func() bySensor {
	got := bySensor{}
	add := func(topic, key, value string) {
		at := [2]string{strings.TrimPrefix(topic, prefix), key}
		got[at] = append(got[at], value)
	}
	// The witnesses in Python are given each topic with its count, and print JSON lines.
	expect := func() (args []string) {
		for _, topic := range topics {
			args = append(args, prefix+topic+"="+strconv.Itoa(counts[topic]))
		}
		return args
	}
	addLines := func(lines string) bySensor {
		for line := range strings.Lines(lines) {
			m := decode[struct{ Topic, Key, Hex string }](t, line)
			add(m.Topic, m.Key, m.Hex)
		}
		return got
	}
	if b.name == "dds" {
		prefix = strings.ReplaceAll(prefix, ".", "_")
		reader := python.start(t, append([]string{filepath.Join("testdata", "read_dds.py"), ddsDomain}, expect()...)...)
		reader.says(t, "ready")
		return func() bySensor { return addLines(reader.exits(t, 0).stdout.String()) }
	}
	plain := b.address(t, "plain")
	switch b.name {
	case "rabbitmq":
		prefix = "/queues/" + prefix
	case "kafka":
		return func() bySensor {
			for _, topic := range topics {
				// The lengths before key and value make any bytes safe.
				text := kcat.ok(t, "-C", "-b", plain, "-t", prefix+topic, "-e", "-q", "-f", "%K %S %k%s")
				for text != "" {
					fields := strings.SplitN(text, " ", 3)
					key, end := decode[int](t, fields[0]), decode[int](t, fields[0])+decode[int](t, fields[1])
					add(topic, fields[2][:key], hex.EncodeToString([]byte(fields[2][key:end])))
					text = fields[2][end:]
				}
			}
			return got
		}
	case "mosquitto": // a session that stays behind collects the messages
		subscriber := command{program: "mosquitto_sub"}
		args := []string{
			"-V", "5", "-h", "127.0.0.1", "-p", must(url.Parse(plain)).Port(), "-u", user, "-P", password,
			"-c", "-i", prefix, "-x", "120", "-q", "1",
		}
		for _, topic := range topics {
			args = append(args, "-t", prefix+topic+"/+") // one level, and no more
		}
		subscriber.ok(t, append(args, "-E")...)
		return func() bySensor {
			p := subscriber.start(t, append(args, "-F", "%x %t", "-W", "3")...)
			<-p.done
			for line := range strings.Lines(p.stdout.String()) {
				value, name, _ := strings.Cut(strings.TrimSuffix(line, "\n"), " ")
				topic, key, _ := strings.Cut(strings.TrimPrefix(name, prefix), "/")
				add(topic, must(url.PathUnescape(key)), value)
			}
			return got
		}
	}
	return func() bySensor {
		address, _, _ := strings.Cut(plain, "?")
		args := []string{filepath.Join("testdata", "read_broker.py"), address, user, password}
		return addLines(python.ok(t, append(args, expect()...)...))
	}
}

func (b realBroker) deliver(t *testing.T, dataset string, options ...string) bySensor {
	return b.deliverUnder(t, newPrefix(), dataset, options...)
}

func (b realBroker) deliverUnder(t *testing.T, prefix, dataset string, options ...string) bySensor {
	counts, to := map[string]int{}, b.open(t)
	for p, messages := range expected(t, dataset) {
		counts[p.topic] += len(messages)
	}
	if b.scheme == "amqp" {
		to += "?as=queue"
	}
	tracekit := b.tracekit(t)
	read := b.witness(t, prefix, counts)
	args := []string{"replay", dataset, "--to", to, "--topic-prefix", prefix, "--rate", "max", "--json"}
	s := decode[summary](t, tracekit.ok(t, append(args, options...)...))
	got := read()
	if total := got.count(); total != s.Sent || s.Acknowledged > total || total == 0 {
		t.Errorf("%d arrived: %+v", total, s)
	}
	return got
}

func TestContractEachMessageOnceInOrderWithKafkasBytes(t *testing.T) {
	onKafka := map[string]bySensor{}
	for _, format := range []string{"json", "avro"} {
		onKafka[format] = startBroker(t, "kafka").deliver(t, awkward(t), "--format", format)
	}
	between(t, "messages of the loop named #", float64(len(onKafka["json"][[2]string{"inductive_loops", "#"}])), 90, 90)
	eachBroker(t, withDDSToo, func(t *testing.T, b realBroker) {
		variants := map[string][]string{
			"mosquitto": {"--qos 0", "--qos 2"},
			"pulsar":    {"--compression zstd --linger 5ms", "--compression lz4 --partitioner murmur2 --partitions 3"},
		}[b.name]
		for i, options := range append([]string{"", ""}, variants...) {
			format := []string{"json", "avro"}[i%2]
			got := b.deliver(t, awkward(t), append(strings.Fields(options), "--format", format)...)
			want := onKafka[format]
			for sensor, values := range want {
				if !slices.Equal(got[sensor], values) || len(got) != len(want) {
					t.Fatalf("%s %s: %q has %d messages, want %d, or other bytes; %d keys, want %d",
						format, options, sensor, len(got[sensor]), len(values), len(got), len(want))
				}
			}
		}
	})
}

func TestContractLoginAndTLS(t *testing.T) {
	eachBroker(t, brokerNames, func(t *testing.T, b realBroker) {
		replay := func(password string, to ...string) *process {
			args := []string{"replay", bundled, "--rate", "max", "--messages", "50", "--topic-prefix", newPrefix()}
			return withPassword(t, password).start(t, append(append(args, "--to"), to...)...)
		}
		secure := b.login(t, true)
		replay(password, b.login(t, false)...).exits(t, 0, `^$`)
		replay(password, secure...).exits(t, 0, `^$`)
		withoutAuthority := slices.Replace(slices.Clone(secure), 3, 5, "--tls")
		failures := map[string]*process{
			`refused the password of user "tracekit"`: replay("not-the-secret", b.login(t, false)...),
			"no \\w+ broker answers":                  replay("", b.scheme+"://127.0.0.1:"+freePort(t)),
			"not trusted":                             replay(password, withoutAuthority...),
		}
		if b.name != "kafka" {
			failures["demands a user and a password"] = replay("", b.address(t, "plain"))
		}
		for want, p := range failures {
			p.exits(t, 1, want)
			if p.took > 8*time.Second || strings.Contains(p.stderr.String(), "secret") {
				t.Errorf("after %s: %s", p.took, p.stderr.String())
			}
		}
	})
}

func TestContractBenchAndMeasure(t *testing.T) {
	eachBroker(t, withDDSToo, func(t *testing.T, b realBroker) {
		to, all := b.open(t), expected(t, awkward(t)).count()
		for _, shape := range []string{"--publishers 3 --subscribers 2", "--consumers 2", "--consumers per-topic"} {
			p := b.tracekit(t).start(t, benchArgs(to, awkward(t)+" --rate 60x "+shape)...)
			wantDelivery(t, p.result(t), all, 0, 0, 0)
			if strings.Contains(p.stdout.String()+p.stderr.String(), password) {
				t.Error("the result holds the password")
			}
		}
		prefix := newPrefix()
		reader := b.tracekit(t).start(t, "measure", "--json", "--from", to, "--topic-prefix", prefix).says(t, "waiting")
		b.tracekit(t).ok(t, "replay", awkward(t), "--to", to, "--topic-prefix", prefix, "--rate", "60x", "--stamp")
		r := reader.result(t)
		wantDelivery(t, r, all, 0, 0, 0)
		between(t, "round trips", float64(r.Clocks[0].RoundTrips), 1, 1000)
	})
}

// wantDeliveryWithRepeats is for a run at 400 messages a second over one restart. Only what was under way
// may come twice: what the broker had not answered, or had not stored a reader's answer to. That is
// about a second's worth, and the limit leaves a busy machine three.
func wantDeliveryWithRepeats(t *testing.T, r result.Result, sent int64) {
	t.Helper()
	if r.Sent != sent || r.Received != sent || r.Lost != 0 || r.Reordered != 0 {
		t.Errorf("want all %d in order: %+v", sent, r.Figures)
	}
	between(t, "repeats", float64(r.Duplicated), 0, 3*400)
}

func TestContractRestartMidRun(t *testing.T) {
	eachBroker(t, brokerNames, func(t *testing.T, b realBroker) {
		kill := []string{"kill"}
		if b.name == "kafka" {
			kill = append(kill, "1")
		}
		// One run outlasts the gap. The other gives up in it, and must not claim what was never acknowledged.
		to, prefix := b.open(t), newPrefix()
		hasty := tracekit(t).start(t, "replay", bundled, "--to", to, "--topic-prefix", prefix,
			"--rate", "200/s", "--loop", "forever", "--timeout", "5s", "--json")
		args := benchArgs(to, "--synthetic 4 --rate 400/s --messages 6000 --timeout 3m --drain 15s")
		patient := tracekit(t).start(t, args...).says(t, "messages")
		b.script.ok(t, kill...)
		s := decode[summary](t, hasty.exits(t, 1, "no acknowledgement").stdout.String())
		if s.Acknowledged == 0 || s.InDoubt < 500 {
			t.Errorf("%+v", s)
		}
		b.script.ok(t, "start")
		<-patient.done
		r := decode[result.Result](t, patient.stdout.String())
		t.Logf("%d lost, %d duplicated, %d reordered; the longest took %.1f s",
			r.Lost, r.Duplicated, r.Reordered, millis(r.Latency.EndToEndFromDue.Max)/1000)
		if r.Sent != 6000 || r.Acknowledged != 6000 || r.Received+r.Lost != 6000 || r.Received < 1500 {
			t.Errorf("%+v", r.Figures)
		}
		switch {
		case b.name == "mosquitto" && r.Lost > 0: // it keeps nothing on disk
			patient.exits(t, 1, "never delivered")
		case b.name != "kafka": // it may not know a repeat, or how far its reader had come
			wantDeliveryWithRepeats(t, patient.result(t), 6000)
		default:
			wantDelivery(t, patient.result(t), 6000, 0, 0, 0)
		}
	})
}

func TestMQTTAtQoS2SurvivesBrokenConnectionsExactlyOnce(t *testing.T) {
	b := startBroker(t, "mosquitto")
	address := must(url.Parse(b.open(t)))
	var cuts func() int
	// The client sends all 1,000 messages in flight again before it reads an answer, so a connection must carry more.
	address.Host, cuts = cuttingProxy(t, address.Host, 300_000)
	args := benchArgs(address.String(), "--synthetic 5 --rate 2000/s --messages 6000 --qos 2")
	wantDelivery(t, tracekit(t).start(t, args...).result(t), 6000, 0, 0, 0)
	between(t, "cuts", float64(cuts()), 4, 1000)
}

func TestOnePlanOverAllBrokers(t *testing.T) {
	dir := t.TempDir()
	plan := filepath.Join(dir, "plan.yaml")
	// Of its larger cases, a test can afford none.
	large := regexp.MustCompile(`(?m)^.*(publishers: (50|100|1000)|subscribers: (100|400)|rate: 1(00|000|0000)/s)\b.*\n`)
	writeFile(t, plan, "%s", large.ReplaceAllString(readFile(t, filepath.Join(root, "examples", "brokers.yaml")), ""))
	args := []string{
		"bench", "--plan", plan, "--repeats", "1", "--messages", "3", "--warmup", "0",
		"-o", filepath.Join(dir, "all.json"),
	}
	for _, name := range brokerNames {
		args = append(args, "--to", startBroker(t, name).open(t))
	}
	tracekit(t).ok(t, args...)
	tracekit(t).ok(t, "report", filepath.Join(dir, "all.json"), "-o", filepath.Join(dir, "all.html"))
	matches(t, readFile(t, filepath.Join(dir, "all.html")),
		"(?s)<h2>100000/s</h2>.*/s, kafka.*/s, mqtt.*/s, amqp.*/s, pulsar")
}
