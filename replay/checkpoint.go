package replay

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"
)

const (
	// checkpointVersion covers the stored settings and checkpoints, and the order of messages that they count in.
	checkpointVersion = 1
	// commitInterval is the longest that a read_committed consumer waits for a message.
	commitInterval = 100 * time.Millisecond
)

// checkpoint is what one shard has committed.
type checkpoint struct {
	Version int `json:"version"`
	position
	// Settings is a hash of them all. They are stored once a run, and so may expire before the checkpoint.
	Settings   string `json:"settings"`
	Sent       int64  `json:"sent"`
	Partitions []int  `json:"partitions"`
	// ShiftedTo is where Shifted put the begin, in Unix milliseconds.
	ShiftedTo int64 `json:"shifted_to,omitempty"`
	// LapsInOrder is missing from the checkpoints of the first release, which misordered laps that End had cut short.
	LapsInOrder bool `json:"laps_in_order,omitempty"`
}

// settings has a short hash for each option that changes the messages and is
// not at its default. So a change can be named, and a secret seed stays out of sight.
type settings struct {
	Version int               `json:"version"`
	Hashes  map[string]string `json:"hashes"`
}

func hash(value any) string {
	text, _ := json.Marshal(value) // all are plain data
	return fmt.Sprintf("%.8x", sha256.Sum256(text))
}

func (j *job) settings() settings {
	values := func(o Options) map[string]any {
		return map[string]any{
			"--only": slices.Sorted(slices.Values(o.Only)), "--bbox": o.Box, "--every": o.Every, "--loop": o.Laps, "--multiply": o.Multiply,
			"the number of shards": o.Shards, "--spread": o.Spread, "--delay": o.Delay, "--drop": o.Drop, "--duplicate": o.Duplicate,
			"--late": []any{o.Late, o.LateBy}, "--pseudonymize": o.Pseudonymize, "--seed": o.Seed, "--format": o.Format, "--pad": o.Pad,
			"--schema-registry": o.SchemaRegistry != "", "--event-time": o.EventTime, "--record-time": o.RecordTime, "--partitioner": o.Partitioner,
		}
	}
	var topics []string
	for _, topic := range j.topics {
		topics = append(topics, topic.Name)
	}
	s := settings{checkpointVersion, map[string]string{
		"the dataset": hash(j.manifest.Digest), "--begin or --end": hash([]int64{j.begin.UnixMilli(), j.lap.Milliseconds()}), "the topics": hash(topics),
	}}
	defaults := values(Options{}.withDefaults())
	for name, value := range values(j.Options) {
		if hash(value) != hash(defaults[name]) {
			s.Hashes[name] = hash(value)
		}
	}
	return s
}

// progress is how far the sender has come, and what of that is committed.
type progress struct {
	checkpoint
	store     Checkpointer // nil without Resume
	settings  []byte
	earlier   int64 // Sent when this run began
	committed int64
	opened    time.Time // of the open transaction, or zero
}

// decodeStored reads what a sink kept for us.
func decodeStored(name string, data []byte, value any) error {
	var header struct{ Version int }
	if err := json.Unmarshal(data, &header); err == nil && header.Version > checkpointVersion {
		return fmt.Errorf("the progress of %q has version %d, and this tracekit reads up to %d: use a newer tracekit", name, header.Version, checkpointVersion)
	}
	if header.Version < 1 || json.Unmarshal(data, value) != nil {
		return fmt.Errorf("what is stored under %q is not tracekit's progress: choose another name for --resume", name)
	}
	return nil
}

// checkResume refuses to carry on with other messages, before anything is changed.
func (j *job) checkResume(ctx context.Context, sink Sink) (*progress, error) {
	p := &progress{checkpoint: checkpoint{Version: checkpointVersion, LapsInOrder: true}}
	if j.Resume == "" {
		return p, nil
	}
	var capable bool
	if p.store, capable = sink.(Checkpointer); !capable {
		return nil, errors.New("--resume needs Kafka's transactions: give --to HOST:PORT")
	}
	ours := j.settings()
	p.settings, _ = json.Marshal(ours)
	p.Settings = hash(ours)
	stored, err := p.store.Settings(ctx, j.Resume)
	if err != nil || stored == nil {
		return p, err
	}
	var theirs settings
	if err := decodeStored(j.Resume, stored, &theirs); err != nil {
		return nil, err
	}
	changed := map[string]bool{}
	for _, name := range slices.Concat(slices.Collect(maps.Keys(ours.Hashes)), slices.Collect(maps.Keys(theirs.Hashes))) {
		if ours.Hashes[name] != theirs.Hashes[name] {
			changed[name] = true
		}
	}
	return p, refuse(len(changed) > 0, "the replay %q began with other messages (what differs: %s): repeat the first command, or choose another name for --resume",
		j.Resume, strings.Join(slices.Sorted(maps.Keys(changed)), ", "))
}

func (p *progress) load(ctx context.Context, j *job) error {
	if j.DryRun && p.store != nil { // reading the checkpoint would shut out a sender that runs
		j.Warn("a dry run plans the whole replay, whatever --resume has already sent")
		p.store = nil
	}
	if p.Partitions = j.partitions; p.store == nil {
		return nil
	}
	ours := p.Settings
	stored, err := p.store.Resume(ctx, p.settings)
	if err != nil || stored == nil {
		return err
	}
	p.checkpoint = checkpoint{}
	if err := decodeStored(j.Resume, stored, &p.checkpoint); err != nil {
		return err
	}
	p.earlier, p.committed = p.Sent, p.Sent
	err = errors.Join(
		refuse(p.Settings != ours, "the replay %q began with other messages: repeat the first command, or choose another name for --resume", j.Resume),
		refuse(p.Due < 0 || p.Due > forever || p.Slot < 0 || slices.Min(p.Turns[:]) < 0, "the progress of %q is damaged: choose another name for --resume", j.Resume),
		refuse(!slices.Equal(p.Partitions, j.partitions), "the topics had %v partitions when %q began and now have %v, which would move keys: choose other topics and another name for --resume",
			p.Partitions, j.Resume, j.partitions))
	if err != nil {
		return err
	}
	return p.checkLapOrder(ctx, j)
}

// checkLapOrder refuses a checkpoint that was taken while a topic lagged behind its lap, since carrying on would lose messages.
func (p *progress) checkLapOrder(ctx context.Context, j *job) error {
	cutShort := j.begin.Add(j.lap).Before(j.manifest.End)
	suspect := !p.LapsInOrder && cutShort && j.Laps != 1 && p.Due > j.lap
	p.LapsInOrder = true
	if !suspect {
		return nil
	}
	slot, err := j.firstSlotAt(ctx, p.Due)
	if err != nil {
		return err
	}
	return refuse(slot != p.Slot, "%q was begun by a tracekit that sent laps out of order under --end, and carrying on "+
		"would lose messages: choose other topics and another name for --resume", j.Resume)
}

// firstSlotAt counts the messages of all shards that are due before some time.
func (j *job) firstSlotAt(ctx context.Context, due time.Duration) (slot int64, err error) {
	whole := *j
	whole.Shard, whole.Shards = 0, 1
	chunks, stop := whole.startSchedule(ctx, position{}, chunksAhead)
	defer stop()
	for c := range chunks {
		if c.err != nil {
			return 0, c.err
		}
		for _, e := range c.entries {
			if e.due >= due {
				return e.slot, nil
			}
			slot = e.slot + 1
		}
		recycle(c.entries)
	}
	return slot, ctx.Err()
}

// advance notes that a chunk's messages before a slot have been sent.
func (p *progress) advance(from position, next int64, messages int) {
	p.position, p.Next, p.Sent = from, next, p.Sent+int64(messages)
	if p.store != nil && p.opened.IsZero() {
		p.opened = time.Now()
	}
}

// commitsBy reports whether the open transaction would be too old at some time.
func (p *progress) commitsBy(t time.Time) bool {
	return !p.opened.IsZero() && t.Sub(p.opened) >= commitInterval
}

// commit ends the open transaction, if there is one. Every message must be settled.
func (p *progress) commit(ctx context.Context, timeout time.Duration) error {
	if p.opened.IsZero() {
		return nil
	}
	ctx, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	data, _ := json.Marshal(p.checkpoint)
	if err := p.store.Commit(ctx, data); err != nil {
		return err
	}
	p.opened, p.committed = time.Time{}, p.Sent
	return nil
}
