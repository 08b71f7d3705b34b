package record

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/tracekit/tracekit/internal/base/atomicfile"
	"github.com/tracekit/tracekit/internal/broker"
	"github.com/tracekit/tracekit/schema"
)

const (
	journalVersion = 1
	headerName     = "journal.json"
	// maxTopics and maxPartitions are the limits of a dataset's tables and of one table's partitions.
	maxTopics     = 200
	maxPartitions = 10_000
)

var logName = regexp.MustCompile(`^\d+\.log$`)

// journalHeader is the file that says what a journal belongs to.
type journalHeader struct {
	Version int    `json:"version"`
	Kind    string `json:"kind"`
	From    string `json:"from"`
	// Stored is the digest of the dataset in the output folder, if there is one.
	// The journal Replaces that, or else carries on from its Earlier partitions.
	Stored   string                     `json:"stored,omitempty"`
	Replaces bool                       `json:"replaces,omitempty"`
	Earlier  []schema.RecordedPartition `json:"earlier,omitempty"`
	// Started says that some run has found where each partition starts.
	Started bool `json:"started"`
}

// journal is a folder with the header, and a log for each partition. Any goroutine may append to it.
type journal struct {
	dir    string
	header journalHeader // Its Version is 0 while there is no folder.

	mu   sync.Mutex
	logs map[partitionKey]*partitionLog
	// files is the number for the next log's name.
	files int
}

type partitionKey struct {
	topic     string
	partition int32
}

// openJournal reads a journal, if there is one. It cuts off what a kill has left half written.
func openJournal(dir string) (*journal, error) {
	j := &journal{dir: dir, logs: map[partitionKey]*partitionLog{}}
	entries, err := os.ReadDir(dir)
	if errors.Is(err, fs.ErrNotExist) {
		return j, nil
	}
	isForeign := func(e fs.DirEntry) bool {
		return e.Name() != headerName && !logName.MatchString(e.Name()) && !atomicfile.IsTemporary(e.Name())
	}
	if err != nil || slices.ContainsFunc(entries, isForeign) {
		return nil, errors.Join(fmt.Errorf("%s is in the way of the recording's journal: "+
			"move it, or choose another output folder", dir), err)
	}
	data, err := os.ReadFile(filepath.Join(dir, headerName))
	if errors.Is(err, fs.ErrNotExist) {
		return j, j.remove() // The header comes first and goes first, so this is a journal that was being removed.
	}
	if err == nil {
		err = json.Unmarshal(data, &j.header)
	}
	if err == nil && j.header.Version != journalVersion {
		err = errors.New("it is of a newer tracekit")
	}
	for i := 0; err == nil && i < len(entries); i++ {
		if logName.MatchString(entries[i].Name()) {
			err = j.load(entries[i].Name())
		}
	}
	if err != nil {
		j.close()
		return nil, fmt.Errorf("cannot read %s (%w): remove it to start anew", dir, err)
	}
	return j, nil
}

func (j *journal) load(name string) error {
	var number int
	_, _ = fmt.Sscanf(name, "%d", &number) // It has matched logName.
	j.files = max(j.files, number+1)
	l, err := openLog(filepath.Join(j.dir, name))
	if l != nil {
		j.logs[partitionKey{l.state.Topic, l.state.Partition}] = l
	}
	return err
}

func (j *journal) exists() bool { return j.header.Version != 0 }

func (j *journal) create(header journalHeader) error {
	j.header = header
	j.header.Version = journalVersion
	if err := os.Mkdir(j.dir, 0o777); err != nil {
		return j.explain(err)
	}
	return j.writeHeader()
}

func (j *journal) writeHeader() error {
	data, err := json.Marshal(j.header)
	if err == nil {
		err = atomicfile.Write(filepath.Join(j.dir, headerName), data)
	}
	return j.explain(err)
}

func (j *journal) explain(err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("cannot write to %s (%w): free some space, or choose another output folder", j.dir, err)
}

func (j *journal) start() error {
	j.mu.Lock()
	defer j.mu.Unlock()
	j.header.Started = true
	return j.writeHeader()
}

// append returns once the system has the delivery, so that a kill cannot lose it.
func (j *journal) append(d broker.Delivery) error {
	l, err := j.logOf(d)
	if err != nil {
		return err
	}
	return j.explain(l.append(d))
}

func (j *journal) logOf(d broker.Delivery) (*partitionLog, error) {
	j.mu.Lock()
	defer j.mu.Unlock()
	key := partitionKey{d.Topic, d.Partition}
	if l := j.logs[key]; l != nil {
		return l, nil
	}
	state := schema.RecordedPartition{Topic: d.Topic, TopicID: d.TopicID, Partition: d.Partition, Next: d.Next}
	topics := map[string]bool{d.Topic: true}
	for _, earlier := range j.header.Earlier {
		topics[earlier.Topic] = true
		if (partitionKey{earlier.Topic, earlier.Partition}) == key {
			state = earlier
		}
	}
	for other := range j.logs {
		topics[other.topic] = true
	}
	m := schema.Manifest{Own: []schema.Descriptor{schema.Recording("topic", j.header.Kind, d.Topic, 1)}}
	switch err := m.CheckOwn(); {
	case err != nil:
		return nil, fmt.Errorf("cannot record the topic %.60q: leave it out: %w", d.Topic, err)
	case len(topics) > maxTopics || d.Partition >= maxPartitions:
		return nil, fmt.Errorf("%s is past the limit of %d topics in a recording, each of %d partitions: "+
			"name fewer with --topic", d.Topic, maxTopics, maxPartitions)
	}
	l, err := createLog(filepath.Join(j.dir, fmt.Sprintf("%d.log", j.files)), state)
	if err != nil {
		return nil, j.explain(err)
	}
	j.files++
	j.logs[key] = l
	return l, nil
}

// sortedLogs returns them by topic and partition.
func (j *journal) sortedLogs() []*partitionLog {
	j.mu.Lock()
	defer j.mu.Unlock()
	return slices.SortedFunc(maps.Values(j.logs), func(a, b *partitionLog) int {
		return comparePartitions(a.state, b.state)
	})
}

func comparePartitions(a, b schema.RecordedPartition) int {
	return cmp.Or(strings.Compare(a.Topic, b.Topic), cmp.Compare(a.Partition, b.Partition))
}

// partitions says how far each has come over all runs. It is not for use during an append.
func (j *journal) partitions() []schema.RecordedPartition {
	var all []schema.RecordedPartition
	for _, l := range j.sortedLogs() {
		all = append(all, l.state)
	}
	for _, earlier := range j.header.Earlier {
		if j.logs[partitionKey{earlier.Topic, earlier.Partition}] == nil {
			all = append(all, earlier)
		}
	}
	slices.SortFunc(all, comparePartitions)
	return all
}

func (j *journal) messages() (total int64) {
	j.mu.Lock()
	defer j.mu.Unlock()
	for _, l := range j.logs {
		total += l.messages.Load()
	}
	return total
}

func (j *journal) close() {
	for _, l := range j.logs {
		_ = l.file.Close() // Each write has been checked.
	}
}

func (j *journal) remove() error {
	j.close()
	clear(j.logs)
	j.header = journalHeader{}
	if err := os.Remove(filepath.Join(j.dir, headerName)); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return os.RemoveAll(j.dir)
}
