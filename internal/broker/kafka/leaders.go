package kafka

import (
	"context"
	"slices"
	"sync"
	"time"

	"github.com/tracekit/tracekit/internal/broker"
)

// The pause before asking for leaders doubles from the first of these to the second.
const (
	firstPause   = 20 * time.Millisecond
	longestPause = 250 * time.Millisecond
)

// startSearch starts to search for the leaders that are missing, unless that goes on already.
// The caller holds the lock.
func (p *batchProducer) startSearch() {
	if len(p.leaderless) == 0 || p.searching || p.alive.Err() != nil {
		return
	}
	p.searching = true
	p.running.Go(p.search)
}

// search never gives up by itself, since the replay has the timeout.
//
// The cluster names a dead leader until it notices, and the next request then fails again.
// So the search ends only after a pause in which no partition has lost its leader.
func (p *batchProducer) search() {
	pause := firstPause
	for broker.Sleep(p.alive, pause) == nil {
		p.mu.Lock()
		done := len(p.leaderless) == 0
		p.searching = !done
		p.mu.Unlock()
		if done {
			return
		}
		p.findLeaders(p.alive)
		pause = min(2*pause, longestPause)
	}
}

func (p *batchProducer) findLeaders(ctx context.Context) {
	response, err := metadata(ctx, p.clients[0], p.names...)
	if err != nil {
		return // The clients' hooks have the cause.
	}
	// A client learns that a broker has moved only from an answer of its own.
	var others sync.WaitGroup
	for _, client := range p.clients[1:] {
		others.Go(func() { _, _ = metadata(ctx, client) })
	}
	others.Wait()

	p.mu.Lock()
	defer p.mu.Unlock()
	for _, topic := range response.Topics {
		if topic.Topic == nil {
			continue
		}
		partitions := p.byName[*topic.Topic]
		for _, found := range topic.Partitions {
			if found.Leader >= 0 && found.Partition >= 0 && int(found.Partition) < len(partitions) {
				p.setLeader(partitions[found.Partition], found.Leader)
			}
		}
	}
	p.leaderless = slices.DeleteFunc(p.leaderless, func(part *partition) bool { return part.leader != nil })
	p.wakeAll()
}

// setLeader leaves a partition that has a leader alone, since its batches in flight must not be overtaken.
func (p *batchProducer) setLeader(part *partition, id int32) {
	if part.leader != nil || part.err != nil {
		return
	}
	r := route{broker: id, client: part.client}
	if p.nodes[r] == nil {
		p.nodes[r] = &node{route: r}
	}
	part.leader = p.nodes[r]
	part.enqueue()
}
