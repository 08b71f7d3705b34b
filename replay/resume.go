package replay

import (
	"context"
	"encoding/json"
	"errors"
	"slices"
	"strings"
	"time"
)

// progress is how far the sender has come, and what of that is committed.
type progress struct {
	checkpoint checkpoint
	// store is nil without Resume.
	store    Checkpointer
	settings []byte
	// earlier is the checkpoint's Sent when this run began, and committed is the same at the last commit.
	earlier, committed int64
	// opened is when the open transaction began, or zero if there is none.
	opened time.Time
}

// checkResume refuses to carry on with other messages, before anything is changed.
func (j *job) checkResume(ctx context.Context, sink Sink) (*progress, error) {
	p := &progress{checkpoint: checkpoint{Version: checkpointVersion, LapsInOrder: true}}
	name := j.options.Resume
	if name == "" {
		return p, nil
	}
	store, capable := sink.(Checkpointer)
	if !capable {
		return nil, errors.New("--resume needs Kafka's transactions: give --to HOST:PORT")
	}
	ours := j.settings()
	p.store = store
	p.settings, _ = json.Marshal(ours) // They are plain data.
	p.checkpoint.Settings = hash(ours)
	stored, err := store.Settings(ctx, name)
	if err != nil || stored == nil {
		return p, err
	}
	var theirs settings
	if err := decodeStored(name, stored, &theirs); err != nil {
		return nil, err
	}
	if changed := ours.changed(theirs); len(changed) > 0 {
		return nil, cannotResume("the replay %q began with other messages (what differs: %s): "+
			"repeat the first command, or choose another name for --resume", name, strings.Join(changed, ", "))
	}
	return p, nil
}

// load takes over this shard's checkpoint, if it has one.
func (p *progress) load(ctx context.Context, j *job) error {
	p.checkpoint.Partitions = j.partitions
	if j.options.DryRun && p.store != nil {
		// Reading the checkpoint would shut out a sender that is running.
		j.options.Warn("a dry run plans the whole replay, whatever --resume has already sent")
		p.store = nil
	}
	if p.store == nil {
		return nil
	}
	data, err := p.store.Resume(ctx, p.settings)
	if err != nil || data == nil {
		return err
	}
	var stored checkpoint
	if err := decodeStored(j.options.Resume, data, &stored); err != nil {
		return err
	}
	if err := stored.checkFits(&p.checkpoint, j.options.Resume); err != nil {
		return err
	}
	if err := j.checkLapOrder(ctx, &stored); err != nil {
		return err
	}
	stored.LapsInOrder = true
	p.checkpoint = stored
	p.earlier = stored.Sent
	p.committed = stored.Sent
	return nil
}

// checkFits holds a stored checkpoint against the one that this replay would start from.
func (c *checkpoint) checkFits(fresh *checkpoint, name string) error {
	negativeTurns := slices.ContainsFunc(c.Turns, func(turns int64) bool { return turns < 0 })
	switch {
	case c.Settings != fresh.Settings:
		return cannotResume("the replay %q began with other messages: "+
			"repeat the first command, or choose another name for --resume", name)
	case c.Due < 0 || c.Due > forever || c.Slot < 0 || negativeTurns:
		return cannotResume("the progress of %q is damaged: choose another name for --resume", name)
	case !slices.Equal(c.Partitions, fresh.Partitions):
		return cannotResume("the topics had %v partitions when %q began and now have %v, which would move keys: "+
			"choose other topics and another name for --resume", c.Partitions, name, fresh.Partitions)
	}
	return nil
}

// checkLapOrder refuses a checkpoint that was taken while a topic lagged behind its lap.
// Carrying on from there would lose messages.
func (j *job) checkLapOrder(ctx context.Context, c *checkpoint) error {
	cutShort := j.end.Before(j.manifest.End)
	if c.LapsInOrder || !cutShort || j.options.Laps == 1 || c.Due <= j.lap {
		return nil
	}
	slot, err := j.firstSlotAt(ctx, c.Due)
	if err != nil || slot == c.Slot {
		return err
	}
	return cannotResume("%q was begun by a tracekit that sent laps out of order under --end, and carrying on "+
		"would lose messages: choose other topics and another name for --resume", j.options.Resume)
}

// firstSlotAt counts the messages of all shards that are due before some time.
func (j *job) firstSlotAt(ctx context.Context, due time.Duration) (slot int64, err error) {
	whole := *j
	whole.options.Shard, whole.options.Shards = 0, 1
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
	p.checkpoint.position = from
	p.checkpoint.Next = next
	p.checkpoint.Sent += int64(messages)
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
	data, _ := json.Marshal(p.checkpoint) // It is plain data.
	if err := p.store.Commit(ctx, data); err != nil {
		return err
	}
	p.opened = time.Time{}
	p.committed = p.checkpoint.Sent
	return nil
}
