package replay

// selection is the rows of a batch that go into one block, each once for every clone that is wanted of it.
type selection struct {
	rows, clones, places []int32
	// others is nil unless the messages of other shards are left out. Of each run of them at one instant, only the
	// first is selected, and its item here counts the rest. That is enough to give every message its slot.
	others []int32
	// inRun says that the last row is such a first one, and runTime is its time.
	inRun   bool
	runTime int64
	// originals counts the batch's rows that it covers.
	originals int
}

// isFull also bounds the messages that are left out, since renaming takes memory for each.
func (s *selection) isFull(clones, limit int) bool {
	return len(s.rows)+clones > limit || s.originals*clones > 16*limit
}

// selector makes a table's selections.
type selector struct {
	clones, stride int32
	// owned says of each partition whether it is this shard's. It is nil if every message has to be scheduled.
	owned []bool
}

// ownedPartitions says of each partition whether it is this shard's. It returns nil if no message may be left out.
func (j *job) ownedPartitions(topic int) (owned []bool) {
	o := &j.options
	// Faults, delays and heartbeats depend on each message, whoever sends it.
	if o.Shards == 1 || o.Partitioner != BySensor || newRealism(j) != nil || o.Heartbeat != 0 {
		return nil
	}
	r := router{job: j}
	for partition := range int32(j.partitions[topic]) {
		owned = append(owned, r.ownsPartition(topic, partition))
	}
	return owned
}

// add selects the clones of a row.
func (s selector) add(to *selection, row, place int32, millis int64) {
	to.originals++
	for clone := range s.clones {
		place := place + s.stride*clone
		if s.owned == nil {
			to.add(row, clone, place)
			continue
		}
		ours := s.owned[int(place)%len(s.owned)]
		if ours || !to.inRun || to.runTime != millis {
			to.add(row, clone, place)
			to.others = append(to.others, 0)
			to.inRun = !ours
			to.runTime = millis
		} else {
			to.others[len(to.others)-1]++
		}
		if !ours && s.stride == 0 { // The other clones share the partition.
			to.others[len(to.others)-1] += s.clones - 1
			return
		}
	}
}

func (s *selection) add(row, clone, place int32) {
	s.rows = append(s.rows, row)
	s.clones = append(s.clones, clone)
	s.places = append(s.places, place)
}

// next returns an empty selection. It reuses the memory that a block does not keep.
func (s *selection) next() selection {
	next := selection{rows: s.rows[:0], clones: s.clones[:0], places: make([]int32, 0, cap(s.places))}
	if s.others != nil {
		next.others = make([]int32, 0, cap(s.others))
	}
	return next
}
