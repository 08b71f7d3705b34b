package record

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/tracekit/tracekit/datasets"
	"github.com/tracekit/tracekit/internal/broker"
	"github.com/tracekit/tracekit/internal/fixture"
	"github.com/tracekit/tracekit/replay"
	"github.com/tracekit/tracekit/schema"
)

var (
	noon    = time.Date(2024, 10, 7, 12, 0, 0, 0, time.UTC)
	logKind = &broker.Kind{Name: "Log", Supports: []broker.Feature{broker.FromStart}}
)

// storedLogs is a broker that has some partitions, and passes on their messages in a random interleaving.
type storedLogs struct {
	address string
	logs    map[partitionKey][]broker.Received
	random  *rand.Rand
	// A run ends after so many deliveries, if that is not 0, by calling stop.
	deliveries int
	stop       func() error
}

func (s *storedLogs) String() string   { return s.address }
func (*storedLogs) Kind() *broker.Kind { return logKind }

func (s *storedLogs) Record(_ context.Context, r broker.Recording) error {
	var keys []partitionKey
	next := map[partitionKey]int{}
	for key := range s.logs {
		keys = append(keys, key)
		earlier, _ := r.Find(key.topic, key.partition)
		next[key], _ = strconv.Atoi(earlier.Next)
		if err := r.Take(broker.Delivery{Topic: key.topic, Partition: key.partition, Next: strconv.Itoa(next[key])}); err != nil {
			return err
		}
	}
	slices.SortFunc(keys, func(a, b partitionKey) int { return strings.Compare(fmt.Sprint(a), fmt.Sprint(b)) })
	if err := r.Ready(); err != nil {
		return err
	}
	for done := 1; ; done++ {
		keys = slices.DeleteFunc(keys, func(key partitionKey) bool { return next[key] == len(s.logs[key]) })
		if len(keys) == 0 {
			return nil
		}
		key := keys[s.random.IntN(len(keys))]
		from := next[key]
		next[key] = min(len(s.logs[key]), from+1+s.random.IntN(8))
		d := broker.Delivery{Topic: key.topic, Partition: key.partition, Messages: s.logs[key][from:next[key]], Next: strconv.Itoa(next[key])}
		if err := r.Take(d); err != nil {
			return err
		}
		if done == s.deliveries {
			return s.stop()
		}
	}
}

func anyBytes(random *rand.Rand) []byte {
	return [][]byte{nil, {}, []byte("a \"b\"\n"), {0xff, 0, byte(random.IntN(256))}}[random.IntN(4)]
}

func newStoredLogs(seed uint64) *storedLogs {
	random := rand.New(rand.NewPCG(seed, 0))
	s := &storedLogs{address: "here", logs: map[partitionKey][]broker.Received{}, random: random}
	for _, key := range []partitionKey{{"a.b", 0}, {"a.b", 1}, {"a.b", 2}, {"probes", 0}} {
		for i := range 20 + random.IntN(40) {
			m := broker.Received{
				Offset:    int64(2 * i),
				Timestamp: noon.Add(time.Duration(i/3-random.IntN(3)) * time.Millisecond),
				Key:       anyBytes(random),
				Value:     anyBytes(random),
			}
			for range random.IntN(3) {
				m.Headers = append(m.Headers, replay.Header{Key: string(anyBytes(random)), Value: anyBytes(random)})
			}
			s.logs[key] = append(s.logs[key], m)
		}
	}
	return s
}

var whole = Options{FromStart: true, UntilNow: true}

func mustRecord(t *testing.T, source Source, dir string, o Options) *datasets.Dataset {
	t.Helper()
	dataset, _, err := Run(t.Context(), source, dir, o)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = dataset.Close() })
	return dataset
}

// keeper is a sink that keeps the messages as a broker would give them back, without their offsets.
type keeper struct {
	plan replay.Plan
	logs map[partitionKey][]broker.Received
}

func (k *keeper) Open(_ context.Context, plan replay.Plan) (partitions []int, _ error) {
	k.plan, k.logs = plan, map[partitionKey][]broker.Received{}
	for _, topic := range plan.Topics {
		partitions = append(partitions, topic.Partitions)
	}
	return partitions, nil
}

func (k *keeper) Send(messages []replay.Message, settle func(int, error)) {
	for _, m := range messages {
		key := partitionKey{k.plan.Topics[m.Topic].Name, m.Partition}
		k.logs[key] = append(k.logs[key], broker.Received{
			Offset: int64(2 * len(k.logs[key])), Timestamp: m.Timestamp.UTC(),
			Key: slices.Clone(m.Key), Value: slices.Clone(m.Value), Headers: slices.Clone(m.Headers),
		})
	}
	settle(len(messages), nil)
}

func replayed(t *testing.T, dataset *datasets.Dataset, o replay.Options) map[partitionKey][]broker.Received {
	t.Helper()
	o.Rate, o.RecordTime = replay.MaxRate(), replay.AtEvent
	sink := new(keeper)
	if _, err := replay.Run(t.Context(), dataset, sink, o); err != nil {
		t.Fatal(err)
	}
	return sink.logs
}

func TestAReplayGivesBackEveryByteInItsPartitionAndOrder(t *testing.T) {
	source := newStoredLogs(1)
	dataset := mustRecord(t, source, filepath.Join(t.TempDir(), "out"), whole)
	if got := replayed(t, dataset, replay.Options{}); !reflect.DeepEqual(got, source.logs) {
		t.Errorf("got %v\nwant %v", got, source.logs)
	}

	key := partitionKey{"probes", 0}
	once := source.logs[key]
	twice := replayed(t, dataset, replay.Options{Laps: 2, Only: []string{"probes"}})[key]
	m := dataset.Manifest()
	for i, second := range twice[len(once):] {
		second.Offset = once[i].Offset
		second.Timestamp = second.Timestamp.Add(-m.End.Sub(m.Begin))
		if !reflect.DeepEqual(second, once[i]) {
			t.Fatalf("on the second lap, message %d is %v, want %v", i, second, once[i])
		}
	}

	// A late message is held apart from its batch, and must take its own headers along.
	withoutPlace := func(messages []broker.Received) (texts []string) {
		for _, m := range messages {
			texts = append(texts, fmt.Sprintf("%v %#v %#v %#v", m.Timestamp, m.Key, m.Value, m.Headers))
		}
		return texts
	}
	late := withoutPlace(replayed(t, dataset, replay.Options{Late: 0.5, LateBy: time.Second})[key])
	if want := withoutPlace(once); slices.Equal(late, want) || !slices.Equal(slices.Sorted(slices.Values(late)), slices.Sorted(slices.Values(want))) {
		t.Errorf("with late messages got %v\nwant another order of %v", late, want)
	}
}

// snapshotOf copies a folder as a kill would leave it, with one of the journal's logs cut short.
func snapshotOf(t *testing.T, parent string, random *rand.Rand) string {
	copied := t.TempDir()
	if err := os.CopyFS(copied, os.DirFS(parent)); err != nil {
		t.Fatal(err)
	}
	logs, _ := filepath.Glob(filepath.Join(copied, "out.journal", "*.log"))
	if len(logs) > 0 {
		path := logs[random.IntN(len(logs))]
		data, _ := os.ReadFile(path)
		// After a power cut, a file may also end in zeros.
		data = append(data[:random.IntN(len(data)+1)], make([]byte, 20*random.IntN(2))...)
		if err := os.WriteFile(path, data, 0o666); err != nil {
			t.Fatal(err)
		}
	}
	return copied
}

func TestStopsAndKillsDoNotChangeTheDigest(t *testing.T) {
	for seed := range uint64(20) {
		source := newStoredLogs(seed)
		want := mustRecord(t, source, filepath.Join(t.TempDir(), "out"), whole).Manifest().Digest
		parent := t.TempDir()
		for range 5 {
			var killed string
			source.deliveries = 1 + source.random.IntN(6)
			source.stop = func() error {
				killed = snapshotOf(t, parent, source.random)
				return errors.New("stopped")
			}
			dataset, _, _ := Run(t.Context(), source, filepath.Join(parent, "out"), whole)
			_ = dataset.Close()
			if killed != "" && source.random.IntN(3) > 0 {
				parent = killed
			}
		}
		source.deliveries = 0
		got := mustRecord(t, source, filepath.Join(parent, "out"), whole).Manifest().Digest
		left, _ := filepath.Glob(filepath.Join(parent, "*"))
		if got != want || len(left) != 1 {
			t.Errorf("seed %d: the digest is %s, want %s; the folder has %v", seed, got, want, left)
		}
	}
}

func TestAJournalThatOutlivesItsDatasetIsNotAddedAgain(t *testing.T) {
	source, parent := newStoredLogs(1), t.TempDir()
	dir, saved := filepath.Join(parent, "out"), filepath.Join(t.TempDir(), "journal")
	source.deliveries = 5
	source.stop = func() error { return os.CopyFS(saved, os.DirFS(dir+journalSuffix)) }
	mustRecord(t, source, dir, whole)
	if err := os.Rename(saved, dir+journalSuffix); err != nil {
		t.Fatal(err)
	}
	source.deliveries = 0
	if got := replayed(t, mustRecord(t, source, dir, whole), replay.Options{}); !reflect.DeepEqual(got, source.logs) {
		t.Errorf("got %v\nwant %v", got, source.logs)
	}
}

func TestWhatIsInTheWayIsKept(t *testing.T) {
	recording := func(t *testing.T, dir string) { mustRecord(t, newStoredLogs(1), dir, whole) }
	for says, prepare := range map[string]func(t *testing.T, dir string){
		"is a recording from here": recording,
		"holds a dataset": func(t *testing.T, dir string) {
			if _, err := fixture.Write(dir, fixture.Manifest(), 2); err != nil {
				t.Fatal(err)
			}
		},
		"is in the way": func(t *testing.T, dir string) {
			recording(t, dir)
			recording(t, dir+journalSuffix)
		},
	} {
		t.Run(says, func(t *testing.T) {
			dir := filepath.Join(t.TempDir(), "out")
			prepare(t, dir)
			before, _ := os.ReadFile(filepath.Join(dir, "manifest.json"))
			other := newStoredLogs(2)
			other.address = "elsewhere"
			_, _, err := Run(t.Context(), other, dir, whole)
			after, _ := os.ReadFile(filepath.Join(dir, "manifest.json"))
			if !strings.Contains(fmt.Sprint(err), says) || !slices.Equal(before, after) {
				t.Errorf("got %v", err)
			}
		})
	}
}

func TestForceStartsAnew(t *testing.T) {
	dir, other := filepath.Join(t.TempDir(), "out"), newStoredLogs(2)
	mustRecord(t, newStoredLogs(1), dir, whole)
	dataset := mustRecord(t, other, dir, Options{FromStart: true, UntilNow: true, Force: true})
	if got := replayed(t, dataset, replay.Options{}); !reflect.DeepEqual(got, other.logs) {
		t.Errorf("got %v\nwant %v", got, other.logs)
	}
}

func TestTimeNeverRunsBackwardsOrFarAhead(t *testing.T) {
	var none time.Time
	at := func(seconds int) time.Time { return noon.Add(time.Duration(seconds) * time.Second) }
	now := at(100)
	for _, c := range []struct{ timestamp, last, want time.Time }{
		{at(1), none, at(1)},
		{at(2), at(1), at(2)},
		{at(1), at(2), at(2)},
		{at(3700), at(2), at(3700)},
		{at(3701), at(2), at(2)},
		{at(3701), none, now},
		{none, at(2), now},
		{none, at(200), at(200)},
	} {
		if got := paceOf(c.timestamp, c.last, now); !got.Equal(c.want) {
			t.Errorf("after %v, %v gives %v, want %v", c.last, c.timestamp, got, c.want)
		}
	}
}

func TestATableIsNamedAfterItsTopicWhereThatIsSafe(t *testing.T) {
	var tables []schema.Descriptor
	for _, c := range [][2]string{
		{"fleet.gps-v2", "fleet.gps-v2"}, {"Fleet.GPS-v2", "Fleet.GPS-v2_2"}, {"probes", "probes"}, {"_schemas", "_schemas"},
		{"truth", "truth_2"}, {"manifest.json", "manifest.json_2"}, {"../up", "_._up"}, {"..", "__"}, {"/é x", "___x"},
		{"-rf", "_rf"}, {strings.Repeat("x", 249), strings.Repeat("x", 120)},
	} {
		name := tableName(c[0], tables)
		if name != c[1] {
			t.Errorf("%s gives %s, want %s", c[0], name, c[1])
		}
		tables = append(tables, schema.Descriptor{Name: name})
	}
}

func TestForceDropsNoMessageOfAKilledRun(t *testing.T) {
	source, parent := newStoredLogs(1), t.TempDir()
	killed := filepath.Join(t.TempDir(), "out")
	source.deliveries = 5
	source.stop = func() error { return os.CopyFS(filepath.Dir(killed), os.DirFS(parent)) }
	want := mustRecord(t, source, filepath.Join(parent, "out"), whole).Manifest().Digest

	if _, err := datasets.Open(killed); !strings.Contains(fmt.Sprint(err), "run the same tracekit record again") {
		t.Errorf("opening it gives %v", err)
	}
	source.logs = nil
	_, _, err := Run(t.Context(), source, killed, Options{FromStart: true, UntilNow: true, Force: true})
	if !strings.Contains(fmt.Sprint(err), "leave --force out") {
		t.Errorf("got %v", err)
	}
	if got := mustRecord(t, source, killed, whole).Manifest().Digest; got != want {
		t.Errorf("the digest is %s, want %s", got, want)
	}
}

func TestMessagesBehindAFastClockAreCounted(t *testing.T) {
	source, key := newStoredLogs(1), partitionKey{"probes", 0}
	source.logs[key][5].Timestamp = noon.Add(time.Hour)
	var warnings []string
	o := whole
	o.Warn = func(text string) { warnings = append(warnings, text) }
	mustRecord(t, source, filepath.Join(t.TempDir(), "out"), o)
	want := fmt.Sprint(len(source.logs[key])-6, " messages of probes came after")
	if len(warnings) != 1 || !strings.HasPrefix(warnings[0], want) {
		t.Errorf("the warnings are %q, want %q", warnings, want)
	}
}

// A run that is killed right after it has said so must not start anew, or what was sent meanwhile would be lost.
func TestARecordingHasKeptItsPlaceWhenItSaysThatItRecords(t *testing.T) {
	dir := filepath.Join(t.TempDir(), "out")
	var header []byte
	options := whole
	options.Note = func(string) { header, _ = os.ReadFile(filepath.Join(dir+".journal", headerName)) }
	mustRecord(t, newStoredLogs(1), dir, options)
	var kept journalHeader
	if err := json.Unmarshal(header, &kept); err != nil || !kept.Started {
		t.Errorf("the journal's header was %s (%v)", header, err)
	}
}
