package replay

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/tracekit/tracekit/internal/base/words"
	"github.com/tracekit/tracekit/internal/wire"
	"github.com/tracekit/tracekit/schema"
)

// searchedRows bounds how long the search for a partition's first message delays the start.
const searchedRows = 2_000_000

func (j *job) warnOfThinnedCounts() {
	o := &j.options
	for _, topic := range j.topics {
		if t := topic.Table; (t == schema.Plates || t == schema.Signals) && o.Every > j.periodOf(t) {
			o.Warn(fmt.Sprintf("--every %s leaves out most of the %s, where each message tells of something else: "+
				"send them in a replay of their own, with --only", o.Every, t))
		}
	}
	period := j.periodOf(schema.Loops)
	sendsLoops := slices.ContainsFunc(j.topics, func(t Topic) bool { return t.Table == schema.Loops })
	if !sendsLoops || o.Every <= period {
		return
	}
	o.Warn(fmt.Sprintf("--every %s sends 1 in %.3g of each loop's readings, and the vehicles counted in the others "+
		"are left out: for whole counts, set periods: {loops: %s} in a copy of the dataset's sensors file, "+
		"and run capture --from with it",
		o.Every, o.Every.Seconds()/period.Seconds(), o.Every))
}

func (j *job) periodOf(t schema.Table) time.Duration {
	return time.Duration(j.manifest.Sensors.PeriodOf(t)) * time.Millisecond
}

func (j *job) warnOfLostMeasures() {
	if j.options.Format != M50JSON {
		return
	}
	for _, t := range j.tables {
		usual := new(schema.Manifest).Descriptor(t.descriptor.Table).Columns
		var lost []string
		for _, c := range t.descriptor.Columns[len(usual):] {
			lost = append(lost, c.Name)
		}
		if len(lost) > 0 {
			j.options.Warn(fmt.Sprintf("the format %s has no field for %s of %s, and leaves that out: "+
				"every other format has it", M50JSON, strings.Join(lost, ", "), t.descriptor.Name))
		}
	}
}

// warnOfRealData tells of the options that do less with real data than a user may expect.
func (j *job) warnOfRealData() {
	o := &j.options
	if !j.manifest.IsReal() {
		return
	}
	if o.Delay && j.longestDelay == 0 {
		o.Warn("--delay does nothing, since this dataset states no delays: use --late, as in 100%:2s")
	}
	_, keepsGaps := o.Rate.Multiple()
	wait := o.Rate.offset(j.manifest.Spacing(), 0)
	if keepsGaps && wait >= time.Minute && o.MaxGap == 0 && !o.Spread && !o.DryRun {
		o.Warn(fmt.Sprintf("at --rate %s, the rows are at least %s apart: "+
			"to wait less, raise --rate or give --max-gap", o.Rate, wait.Round(time.Second)))
	}
	bare := wire.IsBinary(string(o.Format)) && o.SchemaRegistry == ""
	for i, t := range j.tables {
		d := t.descriptor
		if t.id < 0 && o.Shards > 1 && !d.IsRecording() {
			o.Warn(fmt.Sprintf("%s has no ids to deal out, so one shard sends all of it: import it with --id", d.Name))
		}
		if kept := otherTexts(d, t.id); o.Pseudonymize && len(kept) > 0 {
			o.Warn(fmt.Sprintf("--pseudonymize replaces only %s: check that no other column gives it away, such as %s",
				d.Key[0], words.Some(kept, 5)))
		}
		if t.id >= 0 && bare && j.encoding(i).Table.Columns[t.id].Kind != d.Columns[t.id].Kind {
			o.Warn(fmt.Sprintf("under --multiply or --pseudonymize, %s is a string, and not the number that "+
				"tracekit info --schema shows: change it in the reader's schema, or use --schema-registry", d.Key[0]))
		}
	}
}

// otherTexts names the columns beside the id that could hold a name.
func otherTexts(d *schema.Descriptor, id int) (names []string) {
	for i, c := range d.Columns {
		if i != id && (c.Kind == schema.Text || c.Kind == schema.JSON) {
			names = append(names, c.Name)
		}
	}
	return names
}

func (j *job) warnOfPartitions(ctx context.Context) {
	o := &j.options
	total := 0
	checked := map[string]bool{}
	for i, topic := range j.topics {
		total += j.partitions[i]
		if checked[topic.Name] {
			continue
		}
		checked[topic.Name] = true
		if o.Partitions != 0 && j.partitions[i] != o.Partitions {
			o.Warn(fmt.Sprintf("%s exists with %s and is left so, whatever --partitions says",
				topic.Name, words.Count(j.partitions[i], "partition")))
		}
		switch {
		case j.tables[i].recorded && o.Partitioner == BySensor:
			j.warnOfMergedPartitions(i)
		case o.Heartbeat == 0:
			j.warnOfEmptyPartitions(ctx, topic.Name, j.partitions[i])
		}
	}
	if o.Partitioner == BySensor && o.Shard >= total {
		o.Warn(fmt.Sprintf("this shard has nothing to send, since shards own whole partitions "+
			"and there are %d: use fewer shards, or another --partitioner", total))
	}
}

// warnOfEmptyPartitions tells of the partitions that no sensor maps to, and of those whose sensors have no rows.
func (j *job) warnOfEmptyPartitions(ctx context.Context, name string, count int) {
	o := &j.options
	var tables []int // These share the topic.
	mapped := map[int32]string{}
	for i, topic := range j.topics {
		if topic.Name == name {
			tables = append(tables, i)
			j.mapSensors(i, mapped)
		}
	}
	if empty := count - len(mapped); empty > 0 {
		o.Warn(fmt.Sprintf("%d of the %d partitions of %s will stay empty under --partitioner %s, which can stall a "+
			"consumer's watermarks: use a topic with fewer (--partitions; num.partitions on the broker), "+
			"--partitioner round-robin, or --heartbeat",
			empty, count, name, o.Partitioner))
	}
	if j.live {
		return
	}
	reachable := len(mapped)
	searched := j.lap
	for _, topic := range tables {
		searched = min(searched, j.removeBusy(ctx, topic, mapped))
	}
	if len(mapped) == 0 {
		return
	}
	when := "the whole replay"
	switch {
	case searched < j.lap:
		when = "at least the first " + searched.String() + " of traffic"
	case o.Laps != 1:
		when = "a whole lap"
	}
	remedy := "use a topic with fewer partitions (--partitions)"
	switch {
	case len(mapped) == reachable:
		remedy = "its table has no rows there, so leave it out with --only, or choose another span"
	case o.Partitioner != RoundRobin:
		remedy += ", or --partitioner round-robin"
	}
	o.Warn(fmt.Sprintf("%s gets no message in %s during %s, which can stall a consumer's watermarks: %s",
		name, describePartitions(mapped), when, remedy))
}

// describePartitions lists the first few, with the sensors that they are for.
func describePartitions(sensors map[int32]string) string {
	const most = 5
	var numbers, ids []string
	for _, partition := range slices.Sorted(maps.Keys(sensors)) {
		numbers = append(numbers, fmt.Sprint(partition))
		if id := sensors[partition]; id != "" && !slices.Contains(ids, id) {
			ids = append(ids, id)
		}
	}
	text := "partitions " + strings.Join(numbers[:min(len(numbers), most)], ", ")
	switch {
	case len(numbers) == 1:
		text = "partition " + numbers[0]
	case len(numbers) > most:
		text += fmt.Sprintf(" and %d more", len(numbers)-most)
	}
	if len(ids) > 0 {
		text += " (" + words.Some(ids, most) + ")"
	}
	return text
}

// mapSensors adds the partitions that a topic's sensors can reach, each with one such sensor where that is known.
func (j *job) mapSensors(topic int, mapped map[int32]string) {
	o := &j.options
	t, count := j.tables[topic], j.partitions[topic]
	d := t.descriptor
	if o.Partitioner == RoundRobin || t.unlisted || !keysAreListed(d) || j.hashesShapedKey(topic) {
		reach := map[Partitioner]int{
			BySensor:   min(count, t.placesWithClones(o.Multiply)),
			Murmur2:    count,
			CRC32:      count,
			RoundRobin: count,
			Single:     1,
		}
		if d.Real && t.id >= 0 {
			reach[BySensor] = count
		}
		for partition := range reach[o.Partitioner] {
			mapped[int32(partition)] = ""
		}
		return
	}
	router := newRouter(j, nil)
	names := newNamer(&j.options, t)
	for _, sensor := range d.Sensors {
		if !j.chosen.Keeps(d.Table, sensor.ID) {
			continue
		}
		for clone := 0; clone < o.Multiply && len(mapped) < count; clone++ {
			id := names.append(nil, sensor.ID, clone, 0)
			place := t.firstPlace[sensor.ID] + int32(clone)*t.cloneStride()
			if len(d.Key) == 1 {
				mapped[router.choose(topic, place, id)] = sensor.ID
				continue
			}
			for _, value := range sensor.Values {
				key := fmt.Appendf(nil, "%s/%s", id, value)
				mapped[router.choose(topic, place+t.groupOf[value], key)] = sensor.ID
			}
		}
	}
}

// keysAreListed reports whether a descriptor of listed sensors tells every key and place that its rows can have.
func keysAreListed(d *schema.Descriptor) bool {
	if d.Partition.Column == "" {
		return len(d.Key) == 1
	}
	unknown := slices.ContainsFunc(d.Sensors, func(s schema.Sensor) bool { return len(s.Values) == 0 })
	return slices.Equal(d.Key[1:], []string{d.Partition.Column}) && !unknown
}

// removeBusy removes the partitions that a topic's first lap sends to, and returns how much of the lap it has searched.
func (j *job) removeBusy(ctx context.Context, topic int, idle map[int32]string) time.Duration {
	if j.hashesShapedKey(topic) {
		return j.removeBusyByShapedKey(ctx, topic, idle)
	}
	o := &j.options
	type route struct {
		key   string
		place int32
	}
	t := j.tables[topic]
	router := newRouter(j, nil)
	names := newNamer(&j.options, t)
	seen := map[route]bool{}
	rows := 0
	var original, key []byte
	for b := range j.originals(ctx, topic) {
		if b.err != nil {
			clear(idle) // The replay will meet the error too, and report it.
			break
		}
		for row := 0; row < b.rows.Len() && len(idle) > 0; row++ {
			original = b.appendKey(original[:0], row)
			if seen[route{string(original), b.places[row]}] && o.Partitioner != RoundRobin {
				continue
			}
			seen[route{string(original), b.places[row]}] = true
			id := b.sensorID(row)
			for clone := range o.Multiply {
				key = names.append(key[:0], id, clone, 0)
				key = append(key, original[len(id):]...)
				delete(idle, router.choose(topic, b.places[row]+int32(clone)*t.cloneStride(), key))
			}
			rows += o.Multiply - 1
		}
		rows += b.rows.Len()
		if len(idle) == 0 || rows >= searchedRows {
			return j.sinceBegin(b.next)
		}
	}
	return j.lap
}

func (j *job) hashesShapedKey(topic int) bool {
	return j.options.hashesKeys() && j.shapeOf(topic).Key != nil
}

// removeBusyByShapedKey reads the rows as they are sent, since a clone's key does not follow from its original's.
func (j *job) removeBusyByShapedKey(ctx context.Context, topic int, idle map[int32]string) time.Duration {
	oneLap := *j
	oneLap.options.Laps = 1
	router := newRouter(j, nil)
	rows := 0
	for b := range newReader(&oneLap, topic).blocks(ctx, 0) {
		if b.err != nil {
			clear(idle) // The replay will meet the error too, and report it.
			break
		}
		for row := 0; row < b.rows.Len() && len(idle) > 0; row++ {
			delete(idle, router.partition(b, row))
		}
		rows += b.rows.Len()
		if len(idle) == 0 || rows >= searchedRows {
			return j.sinceBegin(b.next)
		}
	}
	return j.lap
}
