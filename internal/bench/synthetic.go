package bench

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"iter"
	"strings"
	"time"

	"github.com/tracekit/tracekit/internal/base/words"
	"github.com/tracekit/tracekit/internal/sensing/frame"
	"github.com/tracekit/tracekit/internal/table"
	"github.com/tracekit/tracekit/internal/wire"
	"github.com/tracekit/tracekit/replay"
	"github.com/tracekit/tracekit/schema"
)

const (
	maxSynthetic = 1_000_000
	// syntheticSpan is longer than any run: each millisecond of it is one report from every sensor.
	syntheticSpan = 60 * 365 * 24 * time.Hour
)

// Synthetic is made-up sensors that stand in for a dataset. They report in
// turn, evenly spaced, as loop counts that random filler brings to their size.
type Synthetic struct {
	Count int
	Hertz float64
	Bytes int
}

// Prepare returns the source, and changes the options to suit it. A rate such as 10x scales the sensors' own.
func (s Synthetic) Prepare(o *replay.Options) (replay.Source, error) {
	id := func(i int) string { return fmt.Sprintf("s%0*d", len(fmt.Sprint(s.Count-1)), i) }
	least := leastBytes(string(cmp.Or(o.Format, replay.JSON)), id(0))
	switch {
	case s.Count > maxSynthetic:
		return nil, fmt.Errorf("--synthetic can be up to %s", words.Number(maxSynthetic))
	case s.Bytes < least:
		return nil, fmt.Errorf("in this format a message takes at least %d bytes: raise --sensor-bytes, "+
			"or use --format avro, which takes the fewest", least)
	}
	multiple, steady := o.Rate.Multiple()
	if !steady && strings.Contains(o.Rate.String(), "x:") {
		return nil, errors.New("with --synthetic, give steps in messages a second, as in 100/s..5000/s:1m")
	}
	if steady {
		rate, err := replay.ParseRate(fmt.Sprintf("%g/s", multiple*s.Hertz*float64(s.Count)))
		if err != nil {
			return nil, fmt.Errorf("--synthetic times --sensor-rate is too much or too little: %w", err)
		}
		o.Rate = rate
	}
	o.Pad = s.Bytes
	o.EventTime = replay.Wall
	o.MaxSkew = syntheticSpan
	o.Laps = 1
	o.Topics = map[schema.Table]string{schema.Loops: "sensors"}

	date := time.Date(2020, 1, 1, 0, 0, 0, 0, time.UTC)
	source := &syntheticSource{manifest: schema.Manifest{
		Date: date, Begin: date, End: date.Add(syntheticSpan), Sensors: schema.Sensors{PeriodMS: 1},
	}}
	for i := range s.Count {
		source.ids = append(source.ids, id(i))
		source.manifest.Sensors.Loops = append(source.manifest.Sensors.Loops, schema.LoopSet{ID: id(i)})
	}
	return source, nil
}

// leastBytes is the size of a message with no filler, but room for its field.
func leastBytes(format string, id string) int {
	b := frame.NewBatch(schema.Loops, 1)
	b.AddRow(0)
	b.Column(table.SensorID).AddText(id)
	b.Column(table.LoopCounts).AddList([]int64{9})
	lateEvening := time.Date(2040, 1, 1, 23, 0, 0, 999e6, time.UTC).UnixMilli()
	encoder := wire.NewEncoder(wire.Settings{Format: format, Table: new(schema.Manifest).Descriptor(schema.Loops)})
	bare := len(encoder.Append(nil, wire.Prepare(b), 0, lateEvening))
	if wire.IsBinary(format) {
		return bare + 2
	}
	return bare + len(`, "pad": ""`)
}

type syntheticSource struct {
	manifest schema.Manifest
	ids      []string
}

func (s *syntheticSource) Manifest() *schema.Manifest { return &s.manifest }

func (s *syntheticSource) Batches(
	ctx context.Context, t schema.Table, after, through time.Time,
) iter.Seq2[*schema.Batch, error] {
	const batchRows = 8192
	return func(yield func(*schema.Batch, error) bool) {
		millis := after.UnixMilli() + 1
		for t == schema.Loops && millis <= through.UnixMilli() && ctx.Err() == nil {
			b := frame.NewBatch(schema.Loops, batchRows+len(s.ids))
			ids := b.Column(table.SensorID)
			ids.Words = s.ids
			for ; b.Len() < batchRows; millis++ {
				for i := range s.ids {
					b.AddRow(millis)
					ids.Codes = append(ids.Codes, int32(i))
					b.Column(table.LoopCounts).AddList([]int64{millis % 10})
				}
			}
			b.SetNext(millis)
			if !yield((*schema.Batch)(b), nil) {
				return
			}
		}
	}
}
