package replay

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/tracekit/tracekit/internal/base/words"
	"github.com/tracekit/tracekit/internal/column"
	"github.com/tracekit/tracekit/schema"
)

// searchedRows bounds how long the search for a partition's first message delays the start.
const searchedRows = 2_000_000

func (j *job) warnOfThinnedCounts() {
	period := j.manifest.Period()
	sendsLoops := slices.ContainsFunc(j.topics, func(t Topic) bool { return t.Table == schema.Loops })
	if !sendsLoops || j.Every <= period {
		return
	}
	j.Warn(fmt.Sprintf("--every %s sends 1 in %.3g of each loop's readings, and the vehicles counted in the others are "+
		"left out: for whole counts, set period: %s in a copy of the dataset's sensors file, and run capture --from with it",
		j.Every, j.Every.Seconds()/period.Seconds(), j.Every))
}

func (j *job) warnOfPartitions(ctx context.Context) {
	total, checked := 0, map[string]bool{}
	for i, topic := range j.topics {
		total += j.partitions[i]
		if checked[topic.Name] {
			continue
		}
		checked[topic.Name] = true
		if j.Partitions != 0 && j.partitions[i] != j.Partitions {
			j.Warn(fmt.Sprintf("%s exists with %s and is left so, whatever --partitions says",
				topic.Name, words.Count(j.partitions[i], "partition")))
		}
		j.warnOfEmptyPartitions(ctx, topic.Name, j.partitions[i])
	}
	if j.Partitioner == BySensor && j.Shard >= total {
		j.Warn(fmt.Sprintf("this shard has nothing to send, since shards own whole partitions and there are %d: "+
			"use fewer shards, or another --partitioner", total))
	}
}

// warnOfEmptyPartitions tells of the partitions that no sensor maps to, and of those whose sensors have no rows.
func (j *job) warnOfEmptyPartitions(ctx context.Context, name string, count int) {
	var tables []int // the places in j.topics of those that share the name
	mapped := map[int32]string{}
	for i, topic := range j.topics {
		if topic.Name == name {
			tables = append(tables, i)
			j.mapSensors(i, mapped)
		}
	}
	if empty := count - len(mapped); empty > 0 {
		j.Warn(fmt.Sprintf("%d of the %d partitions of %s will stay empty under --partitioner %s, which can stall a "+
			"consumer's watermarks: use a topic with fewer (--partitions; num.partitions on the broker), or --partitioner round-robin",
			empty, count, name, j.Partitioner))
	}
	if j.live {
		return
	}
	searched, reachable := j.lap, len(mapped)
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
	case j.Laps != 1:
		when = "a whole lap"
	}
	remedy := "use a topic with fewer partitions (--partitions)"
	switch {
	case len(mapped) == reachable:
		remedy = "its table has no rows there, so leave it out with --only, or choose another span"
	case j.Partitioner != RoundRobin:
		remedy += ", or --partitioner round-robin"
	}
	j.Warn(fmt.Sprintf("%s gets no message in %s during %s, which can stall a consumer's watermarks: %s",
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
	table, count, r := j.topics[topic].Table, j.partitions[topic], router{job: j}
	if j.Partitioner == RoundRobin || table == schema.Probes {
		// The manifest does not list probes' ids.
		reach := map[Partitioner]int{
			BySensor: min(count, j.places(table)), Murmur2: count, CRC32: count, RoundRobin: count, Single: 1,
		}
		for partition := range reach[j.Partitioner] {
			mapped[int32(partition)] = ""
		}
		return
	}
	ids := j.manifest.Sensors.IDs(table)
	for place, id := range ids {
		if !j.chosen.Keeps(table, id) {
			continue
		}
		for clone := 0; clone < j.Multiply && len(mapped) < count; clone++ {
			key, at := j.appendName(nil, table, id, clone, 0), int32(place+clone*len(ids))
			if table != schema.Tolls {
				mapped[r.choose(topic, at, key)] = id
				continue
			}
			axis := int(j.manifest.Sensors.Tolls[place].Bearing+45) / 90 & 1
			for side := range 2 {
				mapped[r.choose(topic, 2*at+int32(side), append(key, '/', "NESW"[axis+2*side]))] = id
			}
		}
	}
}

// removeBusy removes the partitions that a topic's first lap sends to, and returns how much of the lap it has searched.
func (j *job) removeBusy(ctx context.Context, topic int, idle map[int32]string) time.Duration {
	table, r := j.topics[topic].Table, router{job: j}
	seen, rows := map[string]bool{}, 0
	var original, key []byte
	for b := range j.originals(ctx, topic) {
		if b.err != nil {
			clear(idle) // The replay will meet the error too, and report it.
			break
		}
		for row := 0; row < b.Len() && len(idle) > 0; row++ {
			original = b.appendKey(original[:0], row)
			if seen[string(original)] && j.Partitioner != RoundRobin {
				continue
			}
			seen[string(original)] = true
			id := b.Column(column.Sensor).Text(row)
			for clone := range j.Multiply {
				key = append(j.appendName(key[:0], table, id, clone, 0), original[len(id):]...)
				delete(idle, r.choose(topic, b.places[row]+int32(clone)*j.cloneStride(table), key))
			}
			rows += j.Multiply - 1
		}
		rows += b.Len()
		if len(idle) == 0 || rows >= searchedRows {
			return j.sinceBegin(b.next)
		}
	}
	return j.lap
}
