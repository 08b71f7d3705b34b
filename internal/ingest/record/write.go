package record

import (
	"context"
	"errors"
	"fmt"
	"io"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/tracekit/tracekit/datasets"
	"github.com/tracekit/tracekit/internal/base/words"
	"github.com/tracekit/tracekit/internal/broker"
	"github.com/tracekit/tracekit/internal/table"
	"github.com/tracekit/tracekit/schema"
)

// writeMessages merges the messages on one core, and hashes and writes them on the others.
func (out *output) writeMessages(ctx context.Context) (*datasets.Dataset, error) {
	m, err := out.manifest()
	if err != nil {
		return nil, err
	}
	w, err := create(out.dir, m)
	if err != nil {
		return nil, err
	}
	defer w.Discard()

	stages, ctx := errgroup.WithContext(ctx)
	batches := make(chan *table.Batch, 2)
	stages.Go(func() error {
		defer close(batches)
		for _, d := range m.SensorDescriptors() {
			if err := out.sendBatches(ctx, d, batches); err != nil {
				return err
			}
		}
		return nil
	})
	stages.Go(func() error {
		var written int64
		for b := range batches {
			if err := w.Write((*schema.Batch)(b)); err != nil {
				return err
			}
			written += int64(b.Len())
			out.options.Progress("writing", written, float64(written)/float64(out.messages()))
		}
		return nil
	})
	if err := stages.Wait(); err != nil {
		return nil, err
	}
	return w.Close(true)
}

// create starts a dataset that will replace any in the folder.
func create(dir string, m schema.Manifest) (*datasets.Writer, error) {
	return datasets.Create(dir, datasets.CreateOptions{Describe: func() schema.Manifest { return m }, Force: true})
}

func (out *output) sendBatches(ctx context.Context, d *schema.Descriptor, batches chan<- *table.Batch) error {
	rows := newBatchBuilder(d)
	send := func() error {
		select {
		case batches <- rows.take():
			return nil
		case <-ctx.Done():
			return ctx.Err()
		}
	}
	var behind int64
	err := out.merge(ctx, d.Topic, func(c *cursor) error {
		if c.timestamp != noTimestamp && c.time-c.timestamp > broker.FarBehind.Milliseconds() {
			behind++
		}
		rows.add(c.partition, &c.message)
		if !rows.isFull() {
			return nil
		}
		return send()
	})
	if err != nil {
		return err
	}
	if behind > 0 {
		out.options.Warn(fmt.Sprintf("%s of %s came after one whose timestamp is over a minute later, "+
			"so a replay does not keep the gaps before them: to send them at their own times, use tracekit import",
			words.Count(behind, "message"), d.Topic))
	}
	return send()
}

// manifest has a table for each topic, and begins just before the first message.
func (out *output) manifest() (schema.Manifest, error) {
	first, err := out.firstTime()
	begin := time.UnixMilli(first - 1).UTC()
	m := schema.Manifest{
		Date: begin, Begin: begin, SpacingMS: 1, Sensors: schema.Sensors{PeriodMS: 1}, Provenance: out.provenance(),
	}
	if out.earlier != nil {
		m.About = out.earlier.Manifest().About
	}
	for _, p := range m.Provenance.Partitions { // These are in order.
		if len(m.Own) == 0 || m.Own[len(m.Own)-1].Topic != p.Topic {
			m.Own = append(m.Own, schema.Recording(tableName(p.Topic, m.Own), out.journal.header.Kind, p.Topic, 1))
		}
		m.Own[len(m.Own)-1].Partition.Count = int(p.Partition) + 1
	}
	return m, err
}

func (out *output) firstTime() (int64, error) {
	first := int64(math.MaxInt64)
	if out.earlier != nil {
		first = out.earlier.Manifest().Begin.UnixMilli() + 1
	}
	for _, l := range out.journal.sortedLogs() {
		var m message
		if err := l.newReader(0).next(&m); err == nil {
			first = min(first, m.time)
		} else if !errors.Is(err, io.EOF) {
			return 0, err
		}
	}
	return first, nil
}

var unsafeInName = regexp.MustCompile(`[^\w.-]|^[.-]|\.$`)

// tableName is the topic's own name, as far as that can name a folder of its own.
func tableName(topic string, others []schema.Descriptor) string {
	const longest = 120
	base := unsafeInName.ReplaceAllString(topic[:min(len(topic), longest)], "_")
	isTaken := func(name string) bool {
		m := schema.Manifest{Own: []schema.Descriptor{schema.Recording(name, "any", "any", 1)}}
		sameName := func(d schema.Descriptor) bool { return strings.EqualFold(d.Name, name) }
		return m.CheckOwn() != nil || slices.ContainsFunc(others, sameName)
	}
	name := base
	for n := 2; isTaken(name); n++ {
		name = base + "_" + strconv.Itoa(n)
	}
	return name
}
