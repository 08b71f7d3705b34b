package result

import (
	"errors"
	"fmt"
	"slices"
)

// Merge makes one result out of those of several readers or shards. The members of a group become one subscriber, so
// all of them should be among the results. It takes over their raw data, which must not be used afterwards.
func Merge(results []*Result) (*Result, error) {
	first := results[0]
	merged := &Result{
		Name: first.Name, Started: first.Started, Setup: first.Setup, Broker: first.Broker, Via: first.Via, Raw: &Raw{},
	}
	timeline := NewTimelineBuilder()
	seen := map[string]bool{}
	for _, r := range results {
		if r.Answers != nil {
			return nil, errors.New("a result of --expect is whole already: to compare several, use tracekit report")
		}
		if r.Digest != "" && merged.Digest != "" && r.Digest != merged.Digest {
			return nil, errors.New("these results are of different datasets: to compare them, use tracekit report")
		}
		if merged.Digest == "" {
			merged.Setup = r.Setup
		}
		fingerprint := fmt.Sprint(r.Raw.Timeline, r.Raw.From, r.Raw.To)
		if seen[fingerprint] {
			return nil, errors.New("one result is given twice: name each once")
		}
		seen[fingerprint] = true
		if err := merged.Raw.add(r.Raw); err != nil {
			return nil, err
		}
		timeline.merge(r.Raw.Timeline)
		merged.Invalidate(r.Invalid...)
		merged.Ignored += r.Ignored
		merged.Clocks = append(merged.Clocks, r.Clocks...)
		merged.AddMachines(r.Machines...)
	}
	merged.Raw.Timeline = timeline.Timeline()
	merged.Compute()
	return merged, nil
}

// MergeFiles merges the results in some files.
func MergeFiles(paths []string) (*Result, error) {
	var parts []*Result
	for _, path := range paths {
		record, err := Read(path)
		if err != nil {
			return nil, err
		}
		if record.Result == nil {
			return nil, fmt.Errorf("%s holds several runs, and only the parts of one can be merged: "+
				"to compare runs, use tracekit report", path)
		}
		parts = append(parts, record.Result)
	}
	return Merge(parts)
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

func (raw *Raw) add(other *Raw) error {
	overlap := other.From <= raw.To && raw.From <= other.To
	sameRun := slices.ContainsFunc(raw.Readers, func(r *Reader) bool { return r.Run == other.Readers[0].Run })
	switch {
	case other.To == 0:
	case raw.To == 0:
		raw.From, raw.To = other.From, other.To
	case overlap || sameRun:
		raw.From, raw.To = min(raw.From, other.From), max(raw.To, other.To)
	default:
		return errors.New("these results are of runs at different times: to compare them, use tracekit report")
	}
	sameSender := func(a, b *Sender) bool { return a.Run == b.Run && a.Shard == b.Shard }
	sameReader := func(a, b *Reader) bool { return a.Run == b.Run && a.Name == b.Name }
	sameTopic := func(a, b *Samples) bool { return a.Topic == b.Topic }
	mergeInto(&raw.Senders, other.Senders, sameSender, func(_, _ *Sender) {}) // Each reader has the same copy.
	mergeInto(&raw.Readers, other.Readers, sameReader, (*Reader).add)
	mergeInto(&raw.Samples, other.Samples, sameTopic, (*Samples).add)
	for _, r := range raw.Readers {
		r.Partial = false
	}
	return nil
}

func (r *Reader) add(other *Reader) {
	r.Whole = append(r.Whole, other.Whole...)
	r.Whole = slices.Compact(slices.Sorted(slices.Values(r.Whole)))
	mergeInto(&r.Topics, other.Topics, func(a, b *Arrivals) bool { return a.Topic == b.Topic }, (*Arrivals).add)
}

// add takes in another member's arrivals. What both members got counts as duplicated.
func (a *Arrivals) add(other *Arrivals) {
	a.Duplicated += other.Duplicated
	a.Reordered += other.Reordered
	same := func(a, b *Stream) bool { return a.Shard == b.Shard && a.Topic == b.Topic && a.Partition == b.Partition }
	mergeInto(&a.Streams, other.Streams, same, func(into, from *Stream) { a.Duplicated += into.merge(from) })
}

func (s *Samples) add(other *Samples) {
	s.Messages += other.Messages
	s.PayloadBytes += other.PayloadBytes
	s.Negative += other.Negative
	s.Within100ms += other.Within100ms
	s.Within2s += other.Within2s
	s.FromDue = sum(fineDigits, s.FromDue, other.FromDue).Histogram()
	s.FromSend = sum(fineDigits, s.FromSend, other.FromSend).Histogram()
	s.WireBytes += other.WireBytes
	s.WireMessages += other.WireMessages
}
