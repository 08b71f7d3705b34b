package bench

import (
	"errors"
	"fmt"
	"reflect"
	"slices"
)

// Merge makes one result of those from several readers or shards. The members
// of a group become one subscriber, so all of them should be among the results.
// It takes over their evidence.
func Merge(results []*Result) (*Result, error) {
	first := results[0]
	merged := &Result{Name: first.Name, Started: first.Started, Setup: first.Setup, Broker: first.Broker, Via: first.Via, Evidence: &Evidence{}}
	overTime, parts := newTimeline(), map[string]bool{}
	for _, r := range results {
		if r.Digest != "" && merged.Digest != "" && r.Digest != merged.Digest {
			return nil, errors.New("these results are of different datasets: to compare them, use tracekit report")
		}
		if merged.Digest == "" {
			merged.Setup = r.Setup
		}
		part := fmt.Sprint(r.Evidence.Timeline, r.Evidence.From, r.Evidence.To)
		if parts[part] {
			return nil, errors.New("one result is given twice: name each once")
		}
		parts[part] = true
		if err := merged.Evidence.add(r.Evidence); err != nil {
			return nil, err
		}
		overTime.merge(r.Evidence.Timeline)
		merged.invalidate(r.Invalid...)
		merged.Ignored, merged.Clocks, merged.Machines = merged.Ignored+r.Ignored, append(merged.Clocks, r.Clocks...), addMachines(merged.Machines, r.Machines...)
	}
	merged.Evidence.Timeline = overTime.save()
	merged.conclude()
	return merged, nil
}

func addMachines(machines []Machine, more ...Machine) []Machine {
	for _, m := range more {
		if !slices.ContainsFunc(machines, func(known Machine) bool { return reflect.DeepEqual(known, m) }) {
			machines = append(machines, m)
		}
	}
	return machines
}

// mergeInto adds items to a list. One that is the same as an earlier item is combined with it.
func mergeInto[T any](list *[]*T, items []*T, same func(a, b *T) bool, combine func(into, from *T)) {
	for _, item := range items {
		if i := slices.IndexFunc(*list, func(known *T) bool { return same(known, item) }); i >= 0 {
			combine((*list)[i], item)
		} else {
			*list = append(*list, item)
		}
	}
}

func (e *Evidence) add(other *Evidence) error {
	switch {
	case other.To == 0:
	case e.To == 0:
		e.From, e.To = other.From, other.To
	case (other.From > e.To || other.To < e.From) && !slices.ContainsFunc(e.Readers, func(r *Reader) bool { return r.Run == other.Readers[0].Run }):
		return errors.New("these results are of runs at different times: to compare them, use tracekit report")
	default:
		e.From, e.To = min(e.From, other.From), max(e.To, other.To)
	}
	mergeInto(&e.Senders, other.Senders, func(a, b *Sender) bool { return a.Run == b.Run && a.Shard == b.Shard }, func(_, _ *Sender) {})
	mergeInto(&e.Readers, other.Readers, func(a, b *Reader) bool { return a.Run == b.Run && a.Name == b.Name }, (*Reader).add)
	mergeInto(&e.Samples, other.Samples, func(a, b *Samples) bool { return a.Topic == b.Topic }, (*Samples).add)
	for _, r := range e.Readers {
		r.Partial = false
	}
	return nil
}

func (r *Reader) add(other *Reader) {
	r.Whole = slices.Compact(slices.Sorted(slices.Values(append(r.Whole, other.Whole...))))
	mergeInto(&r.Topics, other.Topics, func(a, b *Arrivals) bool { return a.Topic == b.Topic }, (*Arrivals).add)
}

// add counts what two members both got as duplicated.
func (a *Arrivals) add(other *Arrivals) {
	a.Duplicated, a.Reordered = a.Duplicated+other.Duplicated, a.Reordered+other.Reordered
	same := func(a, b *Stream) bool { return a.Shard == b.Shard && a.Topic == b.Topic && a.Partition == b.Partition }
	mergeInto(&a.Streams, other.Streams, same, func(into, from *Stream) { a.Duplicated += into.merge(from) })
}

func (s *Samples) add(o *Samples) {
	*s = Samples{
		Topic: s.Topic, Messages: s.Messages + o.Messages, PayloadBytes: s.PayloadBytes + o.PayloadBytes, Negative: s.Negative + o.Negative,
		Within100ms: s.Within100ms + o.Within100ms, Within2s: s.Within2s + o.Within2s,
		FromDue: sum(fineDigits, s.FromDue, o.FromDue).save(), FromSend: sum(fineDigits, s.FromSend, o.FromSend).save(),
		WireBytes: s.WireBytes + o.WireBytes, WireMessages: s.WireMessages + o.WireMessages,
	}
}
