package replay

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/tracekit/tracekit/internal/base/sentinel"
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
	// Settings is a hash of the settings, which are stored only once a run, and so may expire before the checkpoint.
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
	text, _ := json.Marshal(value) // Every value is plain data.
	return fmt.Sprintf("%.8x", sha256.Sum256(text))
}

func (j *job) settings() settings {
	values := func(o Options) map[string]any {
		return map[string]any{
			"--only":               slices.Sorted(slices.Values(o.Only)),
			"--bbox":               o.Box,
			"--every":              o.Every,
			"--max-gap":            o.MaxGap,
			"--heartbeat":          o.Heartbeat,
			"--loop":               o.Laps,
			"--multiply":           o.Multiply,
			"the number of shards": o.Shards,
			"--spread":             o.Spread,
			"--delay":              o.Delay,
			"--drop":               o.Drop,
			"--duplicate":          o.Duplicate,
			"--late":               []any{o.Late, o.LateBy},
			"--pseudonymize":       o.Pseudonymize,
			"--seed":               o.Seed,
			"--format":             o.Format,
			"--header":             append([]Header{}, o.Headers...),
			"--pad":                o.Pad,
			"--schema-registry":    o.SchemaRegistry != "",
			"--event-time":         o.EventTime,
			"--record-time":        o.RecordTime,
			"--partitioner":        o.Partitioner,
		}
	}
	var topics []string
	for _, topic := range j.topics {
		topics = append(topics, topic.Name)
	}
	s := settings{checkpointVersion, map[string]string{
		"the dataset":      hash(j.manifest.Digest),
		"--begin or --end": hash([]int64{j.begin.UnixMilli(), j.end.Sub(j.begin).Milliseconds()}),
		"the topics":       hash(topics),
	}}
	if shapes := j.shapeFingerprints(); len(shapes) > 0 {
		s.Hashes["--shape"] = hash(shapes)
	}
	defaults := values(Options{}.withDefaults())
	for name, value := range values(j.options) {
		if hash(value) != hash(defaults[name]) {
			s.Hashes[name] = hash(value)
		}
	}
	return s
}

// changed lists the options in which two settings differ.
func (s settings) changed(other settings) []string {
	names := map[string]bool{}
	for _, hashes := range []map[string]string{s.Hashes, other.Hashes} {
		for name := range hashes {
			if s.Hashes[name] != other.Hashes[name] {
				names[name] = true
			}
		}
	}
	return slices.Sorted(maps.Keys(names))
}

// decodeStored reads what a sink has kept under a name.
func decodeStored(name string, data []byte, value any) error {
	var header struct{ Version int }
	err := json.Unmarshal(data, &header)
	if err == nil && header.Version > checkpointVersion {
		return cannotResume("the progress of %q has version %d, and this tracekit reads up to %d: use a newer tracekit",
			name, header.Version, checkpointVersion)
	}
	if err == nil {
		err = json.Unmarshal(data, value)
	}
	if err != nil || header.Version < 1 {
		return cannotResume("what is stored under %q is not tracekit's progress: choose another name for --resume",
			name)
	}
	return nil
}

func cannotResume(format string, args ...any) error {
	return sentinel.Errorf(ErrCannotResume, format, args...)
}
