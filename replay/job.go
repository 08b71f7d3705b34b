package replay

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"iter"
	"maps"
	"slices"
	"time"

	"github.com/tracekit/tracekit/internal/base/sentinel"
	"github.com/tracekit/tracekit/internal/base/words"
	"github.com/tracekit/tracekit/internal/describe"
	"github.com/tracekit/tracekit/internal/filter"
	"github.com/tracekit/tracekit/internal/wire"
	"github.com/tracekit/tracekit/schema"
)

// maxDefaultPartitions keeps a city's worth of cameras from swamping a small cluster.
const maxDefaultPartitions = 64

// job is a replay's options, resolved against its source. The stages only read it.
type job struct {
	options  Options // Its defaults are filled in.
	source   Source
	manifest *schema.Manifest
	live     bool
	// A lap is the rows in (begin, end], and the next begins lap later. A live one may last for ever.
	begin, end time.Time
	lap        time.Duration
	// period is the stretch of time whose messages are held back together.
	period time.Duration
	chosen filter.Sensors
	// These are the most that Options.Delay and Options.Spread hold back a message of any table.
	longestDelay, longestSpread time.Duration

	// These three have an item for each table that is sent. partitions is how many its topic really has.
	tables     []*sentTable
	topics     []Topic
	partitions []int

	// writeTimeout is Options.Timeout as it was given, without its default.
	writeTimeout time.Duration
	// heldLimit ends a replay that holds back far more bytes than was estimated, as a live one may.
	heldLimit int64
}

func newJob(ctx context.Context, source Source, options Options) (*job, error) {
	if err := options.Check(); err != nil {
		return nil, err
	}
	if err := options.parseShape(); err != nil {
		return nil, err
	}
	_, live := source.(*feed)
	j := &job{
		options:      options.withDefaults(),
		source:       source,
		manifest:     source.Manifest(),
		live:         live,
		writeTimeout: options.Timeout,
		heldLimit:    2 * maxHeldBytes,
	}
	if o := &j.options; o.Shards > 1 && o.EventTime == Shifted && o.StartAt.IsZero() {
		o.Warn("without --start-at, each shard shifts the event times by its own start")
	}
	if err := j.checkManifest(); err != nil {
		return nil, err
	}
	if err := j.checkShape(); err != nil {
		return nil, err
	}
	if err := j.resolveSpan(); err != nil {
		return nil, err
	}
	if err := j.checkHeartbeat(); err != nil {
		return nil, err
	}
	j.period = j.manifest.Period()
	if j.manifest.IsReal() {
		j.period = max(j.manifest.Spacing(), time.Second)
		j.options.MaxSkew = cmp.Or(options.MaxSkew, realMaxSkew(j.manifest))
	}
	if err := j.chooseSensors(ctx); err != nil {
		return nil, err
	}
	if err := j.chooseTables(); err != nil {
		return nil, err
	}
	j.planTopics()
	return j, nil
}

// realMaxSkew spares sparse data, such as hourly counts, a wait for the broker after every instant.
func realMaxSkew(m *schema.Manifest) time.Duration {
	const rowsAhead = 10_000
	share := min(1, rowsAhead/float64(max(m.Messages(), 1)))
	return max(DefaultMaxSkew, shareOf(m.End.Sub(m.Begin), share))
}

// checkManifest is for sources other than datasets, whose manifests nothing has checked.
func (j *job) checkManifest() error {
	m := j.manifest
	if m.Period() <= 0 {
		return fmt.Errorf("the source's period is %s: set Sensors.PeriodMS in its manifest", m.Period())
	}
	if m.Date.UnixMilli() < -1 || m.Begin.IsZero() {
		return errors.New("the source has no date or no begin: set Date and Begin in its manifest")
	}
	if err := m.CheckOwn(); err != nil {
		return err
	}
	var names []string
	for _, d := range m.SensorDescriptors() {
		names = append(names, d.Name)
	}
	renamed := slices.Collect(maps.Keys(j.options.OwnTopics))
	for t := range j.options.Topics {
		if m.Descriptor(t) == nil {
			renamed = append(renamed, t.String())
		}
	}
	for _, name := range slices.Sorted(slices.Values(renamed)) {
		if !slices.Contains(names, name) {
			return sentinel.Errorf(ErrOptions, "--topic names %q, which is no table of this dataset: %s",
				name, words.Suggest(name, names, "%s"))
		}
	}
	if describe.IsRecording(m) {
		if err := j.options.checkOpaque(); err != nil {
			return err
		}
	}
	return j.options.checkTopics(m.SensorDescriptors())
}

// resolveSpan keeps a lap on multiples of the period, so that every lap's frames fall on them.
// So a day of hourly rows, whose last is 23 hours after its first, has laps of 24 hours.
func (j *job) resolveSpan() error {
	o := &j.options
	span, err := filter.SpanOf(j.manifest, o.limits())
	if err != nil {
		return err
	}
	j.begin = j.manifest.Date.Add(span.Begin)
	j.end = j.manifest.Date.Add(span.End)
	j.lap = span.End - span.Begin
	if spacing := j.manifest.Spacing(); j.manifest.IsReal() {
		j.lap = (j.lap + spacing - 1).Truncate(spacing)
	}
	if o.Laps > 1 && float64(o.Laps)*float64(j.lap) > float64(forever) {
		return fmt.Errorf("%d laps are more than 70 years of traffic: use fewer, or --loop forever", o.Laps)
	}
	return nil
}

func (j *job) chooseSensors(ctx context.Context) (err error) {
	o := &j.options
	if !j.live {
		read := func(t schema.Table) iter.Seq2[*schema.Batch, error] {
			return j.source.Batches(ctx, t, j.manifest.Begin, j.manifest.End)
		}
		j.chosen, err = filter.Choose(j.manifest, o.Only, o.Box, read)
		return err
	}
	j.chosen, err = filter.Choose(j.manifest, o.Only, o.Box, nil)
	for id := range j.chosen[schema.Probes] {
		o.Warn(fmt.Sprintf(
			"--only names %q, which is no table or sensor, so it is taken for a probe that is yet to come", id))
	}
	return err
}

func (j *job) chooseTables() error {
	for _, d := range j.manifest.SensorDescriptors() {
		t := newSentTable(d)
		t.spread = j.manifest.Spacing()
		if d.ListsSensors() { // Probes with a longer period have their own phases in it already.
			t.spread = max(t.spread, time.Duration(d.PeriodMS)*time.Millisecond)
		}
		j.longestDelay = max(j.longestDelay, t.maxDelay)
		j.longestSpread = max(j.longestSpread, t.spread)
		if t.places == 0 || !j.chosen.KeepsAny(d.Table) || j.wasSlicedAway(d) {
			continue
		}
		j.tables = append(j.tables, t)
		encoding := j.encoding(len(j.tables) - 1)
		err := wire.Check(encoding)
		if err != nil && encoding.Shape != nil {
			return sentinel.Errorf(ErrOptions, "%w", err)
		}
		if err != nil {
			return err
		}
		if j.options.Pseudonymize && t.id < 0 {
			return fmt.Errorf("--pseudonymize replaces ids, and %s has none: import it with --id", d.Name)
		}
	}
	if len(j.tables) == 0 {
		return fmt.Errorf("%w: check --only and --bbox against tracekit info --json", ErrNothingToSend)
	}
	return nil
}

// wasSlicedAway reports whether a table of a dataset's own has unlisted sensors, and no rows of any.
func (j *job) wasSlicedAway(d *schema.Descriptor) bool {
	contents, stored := j.manifest.Tables[d.Table]
	return d.Table.IsOwn() && !d.ListsSensors() && stored && contents.Rows == 0
}

// planTopics gives a topic that tables share as many partitions as any of them fills.
func (j *job) planTopics() {
	o := &j.options
	wanted := map[string]int{}
	for _, t := range j.tables {
		name := o.topicName(t.descriptor)
		filled := min(t.placesWithClones(o.Multiply), maxDefaultPartitions)
		if t.recorded {
			filled = t.places
		}
		wanted[name] = max(wanted[name], filled)
		if o.Partitioner == Single {
			wanted[name] = 1
		}
	}
	for _, t := range j.tables {
		name := o.topicName(t.descriptor)
		j.topics = append(j.topics, Topic{
			Name:         name,
			Table:        t.descriptor.Table,
			Partitions:   cmp.Or(o.Partitions, wanted[name]),
			RecordedFrom: t.descriptor.Broker,
		})
	}
}

// length returns the simulated time of all laps.
func (j *job) length() time.Duration {
	if j.options.Laps == Forever {
		return max(forever, j.lap) // One stray date can make a lap of real data that long.
	}
	return time.Duration(int64(j.options.Laps) * int64(j.lap))
}

// asSent returns a table's descriptor with the kinds that its columns are sent as.
func (j *job) asSent(t *sentTable) *schema.Descriptor {
	d := new(*t.descriptor)
	if newNamer(&j.options, t).renames {
		// A new name is text, even where the id was a number.
		d.Columns = slices.Clone(d.Columns)
		d.Columns[t.id].Kind = schema.Text
	}
	return d
}

func (j *job) encoding(topic int) wire.Settings {
	o := &j.options
	return wire.Settings{
		Format: string(o.Format),
		Table:  j.asSent(j.tables[topic]),
		Shape:  j.shapeOf(topic).Value,
		Framed: o.SchemaRegistry != "",
		Pad:    o.Pad,
		Seed:   o.Seed,
	}
}

// sinceBegin turns a row's time into the replay's own.
func (j *job) sinceBegin(millis int64) time.Duration {
	return time.Duration(millis-j.begin.UnixMilli()) * time.Millisecond
}
