//go:build unix

package e2e

import (
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/twmb/franz-go/pkg/kadm"
)

const isRecording = "recording from"

// recording is what the tests need of a manifest.
type recording struct {
	Digest string
	Own    []struct{ Name, Topic string } `json:"descriptors"`
	Tables map[string]struct{ Rows int64 }
}

func recorded(tb testing.TB, dir string) recording {
	return decode[recording](tb, readFile(tb, filepath.Join(dir, "manifest.json")))
}

func (r recording) Messages() (total int64) {
	for _, table := range r.Tables {
		total += table.Rows
	}
	return total
}

// startRecording returns once no later message can be missed.
func startRecording(t *testing.T, args ...string) *process {
	p := tracekit(t).start(t, append([]string{"record"}, args...)...)
	eventually(t, "it records", func() bool {
		select {
		case <-p.done:
			t.Fatalf("record has ended: %s", p.stderr.String())
		default:
		}
		return strings.Contains(p.stderr.String(), isRecording)
	})
	return p
}

func (p *process) kill() {
	p.signal(syscall.SIGKILL)
	<-p.done
}

func journalBytes(dir string) (total int64) {
	logs, _ := filepath.Glob(dir + ".journal/*.log")
	for _, path := range logs {
		if info, err := os.Stat(path); err == nil {
			total += info.Size()
		}
	}
	return total
}

// killAt kills a recorder as soon as its journal has reached a size.
func (p *process) killAt(t *testing.T, dir string, bytes int64) {
	for deadline := time.Now().Add(2 * time.Minute); journalBytes(dir) < bytes; time.Sleep(200 * time.Microsecond) {
		if time.Now().After(deadline) {
			t.Fatalf("the journal has %d of %d bytes: %s", journalBytes(dir), bytes, p.stderr.String())
		}
	}
	p.kill()
}

func journalHas(dir, text string) func() bool {
	return func() bool {
		logs, _ := filepath.Glob(dir + ".journal/*.log")
		return slices.ContainsFunc(logs, func(path string) bool {
			data, _ := os.ReadFile(path)
			return strings.Contains(string(data), text)
		})
	}
}

// dump has kcat print the committed messages of a partition.
func (c cluster) dump(t *testing.T, topic string, partition int, format ...string) string {
	c.awaitMarkers(t, topic)
	return kcat.ok(t, append([]string{
		"-C", "-b", c.brokers, "-t", topic, "-p", strconv.Itoa(partition), "-e", "-q",
		"-X", "isolation.level=read_committed", "-X", "fetch.wait.max.ms=20",
	}, format...)...)
}

func (c cluster) createTopic(t *testing.T, topic string, partitions int32, settings map[string]*string) {
	admin := c.admin(t)
	must(admin.CreateTopic(t.Context(), partitions, -1, settings, topic))
	eventually(t, "the topic has leaders", func() bool {
		ends, err := admin.ListEndOffsets(t.Context(), topic)
		return err == nil && ends.Error() == nil
	})
}

func TestKafkaIsRecordedThroughFiveKillsAndReplayedExactly(t *testing.T) {
	const partitions = 3
	from, to := threeBrokers(t), kafkaCluster(t, "1")
	if !strings.Contains(command{program: "java"}.ok(t, "--list-modules"), "jdk.compiler") {
		t.Skip("needs a Java that can run a source file: install a JDK, or Debian's default-jre-headless")
	}
	admin, topic, dir := from.admin(t), newPrefix()+"awkward", output(t)
	java := func(kind string) {
		from.script.ok(t, "run", filepath.Join("testdata", "JavaProducer.java"), from.brokers, topic, kind, "1")
	}
	byKcat := func(lines string) {
		command{program: "kcat", stdin: lines}.ok(t, "-P", "-b", from.brokers, "-t", topic, "-K", ":", "-Z", "-z", "lz4",
			"-H", "twice=1", "-H", "twice=2", "-H", "null", "-H", "empty=")
	}
	must(admin.AlterBrokerConfigs(t.Context(), []kadm.AlterConfig{{Name: "log.cleaner.backoff.ms", Value: new("200")}}))
	from.createTopic(t, topic, partitions, map[string]*string{
		"cleanup.policy": new("compact"), "segment.ms": new("100"), "min.cleanable.dirty.ratio": new("0"),
	})
	java("keyed")
	rolls := 0
	eventually(t, "compaction has left gaps in every partition", func() bool {
		rolls++
		byKcat(fmt.Sprintf("a%d:1\nb%[1]d:2\nc%[1]d:3\nd%[1]d:4\ne%[1]d:5\nf%[1]d:6\n", rolls))
		for p := range partitions {
			offsets := strings.Fields(from.dump(t, topic, p, "-f", "%o "))
			if decode[int](t, offsets[len(offsets)-1]) < len(offsets)+100 {
				return false
			}
		}
		return true
	})
	must(admin.AlterTopicConfigs(t.Context(), []kadm.AlterConfig{
		{Name: "cleanup.policy", Value: new("delete")}, {Op: kadm.DeleteConfig, Name: "segment.ms"},
	}, topic))
	java("awkward") // It writes 32 MB, and ends with an aborted transaction.
	groups := must(admin.ListGroups(t.Context())).Groups()

	args := []string{"--from", from.brokers, "--topic", topic, "--from-start", "-o", dir}
	for kills := range int64(5) {
		p := tracekit(t).start(t, append([]string{"record"}, args...)...)
		if kills < 4 {
			p.killAt(t, dir, (kills+1)*5e6)
			byKcat(fmt.Sprintf("meanwhile:%d\ntombstone:\n:no key\n", kills))
			continue
		}
		// The last one is killed while it writes the dataset.
		eventually(t, "it has most", func() bool { return journalBytes(dir) > 30e6 && strings.Contains(p.stderr.String(), isRecording) })
		p.signal(syscall.SIGINT)
		for deadline := time.Now().Add(time.Minute); !exists(dir) && time.Now().Before(deadline); {
			time.Sleep(200 * time.Microsecond)
		}
		p.kill()
	}
	tracekit(t).ok(t, append([]string{"record", "--until", "now"}, args...)...)
	whole := output(t)
	tracekit(t).ok(t, "record", "--from", from.brokers, "--topic", topic[:len(topic)-3]+"*", "--from-start", "--until", "now", "-o", whole)
	if a, b := recorded(t, dir).Digest, recorded(t, whole).Digest; a != b || exists(dir+".journal") {
		t.Errorf("with kills the digest is %s, and without %s", a, b)
	}
	if now := must(admin.ListGroups(t.Context())).Groups(); slices.ContainsFunc(now, func(g string) bool { return !slices.Contains(groups, g) }) {
		t.Errorf("the groups were %v, and are %v", groups, now)
	}

	tracekit(t).start(t, "replay", dir, "--to", from.brokers).exits(t, 1, "made from "+topic+" on this very broker")
	for prefix, more := range map[string][]string{"": nil, "resumed.": {"--resume", topic}} {
		tracekit(t).ok(t, to.replayArgs(dir, prefix, append(more, "--record-time", "event")...)...)
		for p := range partitions {
			const all = "%T %K %k %S %s %h\n" // A length of -1 is null, and so is a header's NULL.
			want, got := from.dump(t, topic, p, "-f", all), to.dump(t, prefix+topic, p, "-f", all)
			if got != want || len(want) < 5e6 || strings.Contains(got, "aborted") {
				t.Errorf("partition %d of %s%s has %d bytes, want the same %d", p, prefix, topic, len(got), len(want))
			}
		}
	}
	// kcat ends a header at its first zero byte, so Java's own consumer has to judge those.
	headers := func(c cluster) string {
		return c.script.ok(t, "run", "org.apache.kafka.tools.consumer.ConsoleConsumer", "--bootstrap-server", c.brokers,
			"--topic", topic, "--partition", "0", "--offset", "earliest", "--isolation-level", "read_committed",
			"--max-messages", "2000", "--property", "print.headers=true", "--property", "print.value=false")
	}
	if want := headers(from); headers(to) != want || !strings.Contains(want, "\x00") {
		t.Error("the binary headers differ")
	}

	parts := fmt.Sprintf("'%s/%s/*.parquet'", dir, topic)
	counts := figures(t, `SELECT count(*) FILTER (time < before), count(*) FILTER (timestamp < time), count(*) FILTER (value IS NULL),
		count(*) FILTER (value = ''), max(octet_length(value))
		FROM (SELECT *, lag(time) OVER (PARTITION BY partition ORDER BY "offset") AS before FROM `+parts+`)`)
	if counts[0] != 0 || min(counts[1], counts[2], counts[3]) < 1000 || counts[4] != 900_000 {
		t.Errorf("times that run backwards, late timestamps, nulls, empty values and the largest: %v", counts)
	}
	offsets := duck(t, `SELECT string_agg("offset"::TEXT, ' ' ORDER BY "offset") FROM `+parts+` WHERE partition = 1`)[0][0]
	if offsets+" " != from.dump(t, topic, 1, "-f", "%o ") {
		t.Error("the stored offsets are not the broker's")
	}
}

func TestRecordingOutlastsTheBrokerAndReportsWhatRetentionTook(t *testing.T) {
	c, topic, dir := kafkaCluster(t, "1"), newPrefix()+"numbers", output(t)
	c.createTopic(t, topic, 1, nil)
	var want strings.Builder
	send := func(kept bool, first, count int) {
		var lines strings.Builder
		for i := range count {
			fmt.Fprintf(&lines, "number %d\n", first+i)
		}
		command{program: "kcat", stdin: lines.String()}.ok(t, "-P", "-b", c.brokers, "-t", topic)
		if kept {
			want.WriteString(lines.String())
		}
	}
	send(false, 0, 10)
	args := []string{"--from", c.brokers, "--topic", topic, "-o", dir}
	startRecording(t, args...).kill() // It has had no message, and still has to keep its place.
	send(true, 10, 10)

	p := startRecording(t, args...)
	eventually(t, "it has them", journalHas(dir, "number 19"))
	c.script.ok(t, "kill", "1")
	eventually(t, "it warns", func() bool { return strings.Contains(p.stderr.String(), "stopped at") })
	c.script.ok(t, "start")
	send(true, 20, 10)
	eventually(t, "it has them", journalHas(dir, "number 29"))
	p.signal(syscall.SIGTERM)
	p.exits(t, 0)

	send(false, 30, 7)
	send(true, 37, 3)
	var before kadm.Offsets
	before.AddOffset(topic, 0, 37, -1)
	check(t, must(c.admin(t).DeleteRecords(t.Context(), before)).Error())
	tracekit(t).start(t, append([]string{"record", "--until", "now"}, args...)...).exits(t, 0, "up to 7 messages of "+topic+", partition 0")
	matches(t, tracekit(t).ok(t, "info", dir), `missed +up to 7 messages`)

	tracekit(t).ok(t, c.replayArgs(dir, "copy.")...)
	if got := c.dump(t, "copy."+topic, 0); got != want.String() {
		t.Errorf("got\n%swant\n%s", got, &want)
	}
}

func TestMQTTIsRecordedAndReplayedToTheSameLevels(t *testing.T) {
	b, prefix, dir := startBroker(t, "mosquitto"), newPrefix(), output(t)
	login := []string{"-V", "5", "-h", "127.0.0.1", "-p", must(url.Parse(b.address(t, "plain"))).Port(), "-u", user, "-P", password, "-q", "1"}
	// A session that stays behind collects the messages.
	witness := func(id string) func() string {
		args := append(slices.Clone(login), "-c", "-i", prefix+id, "-x", "120", "-t", prefix+"city/#", "-t", "/"+prefix+"é x/#")
		command{program: "mosquitto_sub"}.ok(t, append(args, "-E")...)
		return func() string {
			p := command{program: "mosquitto_sub"}.start(t, append(args, "-F", "%t %l %x %P", "-W", "2")...)
			<-p.done
			lines := strings.Split(p.stdout.String(), "\n")
			slices.SortStableFunc(lines, func(a, b string) int { return strings.Compare(a[:min(len(a), 1)], b[:min(len(b), 1)]) })
			return strings.Join(lines, "\n")
		}
	}
	original := witness("original")
	args := []string{"--from", b.open(t), "--topic", prefix + "city", "--topic", "/" + prefix + "é x/+", "-o", dir}
	for run := range 6 {
		p := startRecording(t, args...)
		for topic, payload := range map[string]string{
			prefix + "city": "bare", prefix + "city/": "\x00\xff", prefix + "city/a%2F/b//c": strings.Repeat("x", 900_000), "/" + prefix + "é x/1": "text",
		} {
			command{program: "mosquitto_pub", stdin: payload}.ok(t, append(slices.Clone(login), "-t", topic, "-s",
				"-D", "publish", "user-property", "twice", "1", "-D", "publish", "user-property", "twice", "")...)
		}
		command{program: "mosquitto_pub"}.ok(t, append(slices.Clone(login), "-t", prefix+"city/empty", "-n")...)
		last := fmt.Sprint("the last of run ", run)
		command{program: "mosquitto_pub"}.ok(t, append(slices.Clone(login), "-t", prefix+"city/last", "-m", last)...)
		eventually(t, "it has them", journalHas(dir, last))
		if run < 5 {
			p.kill()
			continue
		}
		p.signal(syscall.SIGINT)
		p.exits(t, 0, "MQTT keeps no log")
	}
	want := original()
	tracekit(t).start(t, "replay", dir, "--to", b.open(t)).exits(t, 1, "on this very broker")
	copied := witness("copy")
	replay := []string{"replay", dir, "--to", b.open(t), "--rate", "max"}
	for _, d := range recorded(t, dir).Own {
		replay = append(replay, "--topic", d.Name+"="+d.Topic)
	}
	tracekit(t).ok(t, replay...)
	if got := copied(); got != want || strings.Count(want, "\n") != 36 {
		t.Errorf("got\n%.1000s\nwant\n%.1000s", got, want)
	}
}

func (b realBroker) carry(t *testing.T, verb, topic string, args ...any) string {
	if b.name == "rabbitmq" {
		topic = "/queues/" + topic
	}
	address, _, _ := strings.Cut(b.address(t, "plain"), "?")
	all := []string{filepath.Join("testdata", "carry.py"), address, user, password, verb, topic}
	for _, arg := range args {
		all = append(all, fmt.Sprint(arg))
	}
	return python.ok(t, all...)
}

func TestAnAMQPQueueIsRecordedThroughFiveKills(t *testing.T) {
	for _, name := range []string{"artemis", "rabbitmq"} {
		t.Run(name, func(t *testing.T) { recordQueueThroughKills(t, startBroker(t, name)) })
	}
}

func recordQueueThroughKills(t *testing.T, b realBroker) {
	const each = 20
	prefix, dir := newPrefix(), output(t)
	address := b.open(t) + "?as=queue"
	args := []string{"--from", address, "--topic", prefix + "from", "-o", dir}
	for run := range 6 {
		p := startRecording(t, args...)
		b.carry(t, "send", prefix+"from", run*each, each)
		eventually(t, "it has them", journalHas(dir, fmt.Sprintf(`"value":"%d"`, (run+1)*each-1)))
		if run < 5 {
			time.Sleep(time.Second) // A message that has been kept but not yet accepted would come again.
			p.kill()
			continue
		}
		p.signal(syscall.SIGINT)
		p.exits(t, 0, "a queue gives each message to one reader")
	}
	tracekit(t).start(t, "replay", dir, "--to", address).exits(t, 1, "on this very broker")
	tracekit(t).ok(t, "replay", dir, "--to", address, "--topic-prefix", "copy.", "--rate", "max", "--record-time", "event")
	got := b.carry(t, "read", "copy."+prefix+"from", 6*each)

	// The recorder has taken the originals, so the same messages go through another queue.
	tracekit(t).ok(t, "replay", dir, "--to", address, "--topic", prefix+"from="+prefix+"same", "--create-only")
	b.carry(t, "send", prefix+"same", 0, 6*each)
	if want := b.carry(t, "read", prefix+"same", 6*each); got != want || recorded(t, dir).Messages() != 6*each {
		t.Errorf("got\n%.1000s\nwant\n%.1000s", got, want)
	}
}

func TestAMQPTopicsAreRecordedLive(t *testing.T) {
	b, prefix, dir := startBroker(t, "artemis"), newPrefix(), output(t)
	p := startRecording(t, "--from", b.open(t), "--topic", prefix+"probe_vehicles", "-o", dir)
	options := []string{"--only", "probes", "--end", "2m", "--partitioner", "single"}
	want := expected(t, bundled, options...)
	tracekit(t).ok(t, append([]string{"replay", bundled, "--to", b.open(t) + "?as=topic", "--topic-prefix", prefix, "--rate", "max"}, options[:4]...)...)
	sent := want[partition{"probe_vehicles", 0}]
	_, last, _ := strings.Cut(sent[len(sent)-1], "\t")
	eventually(t, "it has them", journalHas(dir, last))
	p.signal(syscall.SIGINT)
	p.exits(t, 0)
	expected(t, dir, "--topic", prefix+"probe_vehicles=probe_vehicles").equals(t, want)
}

func TestPulsarIsRecordedThroughFiveKills(t *testing.T) {
	const count = 6000
	b, prefix, dir := startBroker(t, "pulsar"), newPrefix(), output(t)
	topic := prefix + "from"
	b.carry(t, "send", topic, 0, count)
	args := []string{"record", "--from", b.open(t), "--topic", prefix + "f*", "--from-start", "-o", dir}
	for kills := range int64(5) { // Most of these come in the middle of a batch.
		tracekit(t).start(t, args...).killAt(t, dir, (kills+1)*2e6)
	}
	tracekit(t).ok(t, append(args, "--until", "now")...)
	tracekit(t).start(t, "replay", dir, "--to", b.open(t)).exits(t, 1, "on this very broker")
	tracekit(t).ok(t, "replay", dir, "--to", b.open(t), "--topic-prefix", "copy.", "--rate", "max")
	if got, want := b.carry(t, "read", "copy."+topic+"-partition-0", count), b.carry(t, "read", topic, count); got != want {
		t.Errorf("got\n%.1000s\nwant\n%.1000s", got, want)
	}

	// A live recording starts after the last batch, and finds a partitioned topic that comes later.
	live := output(t)
	p := startRecording(t, "--from", b.open(t), "--topic", prefix+"*", "-o", live)
	b.carry(t, "send", topic, count, 2)
	options := []string{"--only", "probes", "--end", "2m"}
	tracekit(t).ok(t, append([]string{"replay", bundled, "--to", b.open(t), "--topic-prefix", prefix, "--rate", "max"}, options...)...)
	p.kill()
	tracekit(t).ok(t, "record", "--from", b.open(t), "--topic", prefix+"*", "--until", "now", "-o", live)
	want := expected(t, bundled, options...)
	expected(t, live, "--only", prefix+"probe_vehicles", "--topic", prefix+"probe_vehicles=probe_vehicles").equals(t, want)
	if got := recorded(t, live).Messages(); got != int64(want.count())+2 {
		t.Errorf("the live recording has %d messages, want %d", got, want.count()+2)
	}
}
