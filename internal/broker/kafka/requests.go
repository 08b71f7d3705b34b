package kafka

import (
	"context"
	"fmt"
	"runtime"
	"slices"
	"sync"
	"time"

	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kmsg"
)

const (
	// lastNamedVersion is the last version of the request that takes topics' names rather than their ids.
	lastNamedVersion = 12
	produceTimeout   = 10 * time.Second
	// The pause before asking for leaders doubles between these.
	firstPause, longestPause = 20 * time.Millisecond, 250 * time.Millisecond
	// parallelBytes is the least work that is worth a goroutine of its own.
	parallelBytes = 8 << 10
)

// compressing keeps the compressors, which are large, as few as the cores.
var compressing = make(chan struct{}, runtime.GOMAXPROCS(0))

// cargo is a request's batch for one partition.
type cargo struct {
	*partition
	batch *batch
	err   error
}

// produceRequest tells when it has its place on the connection. The client
// writes a broker's requests one by one, so the next can then be handed over.
type produceRequest struct {
	*kmsg.ProduceRequest
	written func()
	bytes   int
}

func (produceRequest) MaxVersion() int16 { return lastNamedVersion }

func (r produceRequest) AppendTo(dst []byte) []byte {
	r.written()
	return r.ProduceRequest.AppendTo(slices.Grow(dst, r.bytes))
}

// request sends a node one batch of each partition that has any.
func (p *batchProducer) request(n *node) {
	load, turn, written := p.pick(n)
	defer written()
	p.finish(load)
	if turn != nil {
		<-turn
	}
	p.produce(n, load, written)

	var settled []settlement
	p.mu.Lock()
	n.underWay--
	for _, c := range load {
		if c.answer(c.batch, c.err, &settled) {
			p.lost = append(p.lost, c.partition)
		} else if c.partition.err != nil {
			c.partition.err = p.explain(c.topic, c.index, c.partition.err)
			c.abandon(c.partition.err, &settled)
		}
		c.list()
	}
	p.look()
	p.wake(n)
	p.mu.Unlock()
	pass(settled)
}

// pick also returns when the request may be written, and how to say that it is.
func (p *batchProducer) pick(n *node) (load []cargo, turn <-chan struct{}, written func()) {
	p.mu.Lock()
	defer p.mu.Unlock()
	waiting, room := n.waiting, p.requestRoom
	n.waiting, n.starting, n.ripe = nil, false, false
	if n.timer != nil {
		n.timer.Stop()
		n.timer = nil
	}
	for _, part := range waiting {
		part.listed = false
		if !part.sendable() {
			continue
		}
		size := part.nextBytes() + partitionFraming
		if size > room && len(load) > 0 {
			part.list() // so that it comes first in the next request
			n.ripe = true
			continue
		}
		room -= size
		load = append(load, cargo{partition: part, batch: part.take()})
	}
	for _, c := range load {
		c.list()
	}
	turn, ours := n.written, make(chan struct{})
	n.written = ours
	p.wake(n)
	return load, turn, sync.OnceFunc(func() { close(ours) })
}

func (p *batchProducer) finish(load []cargo) {
	var work sync.WaitGroup
	for i := range load {
		switch c := &load[i]; {
		case c.batch.finished:
		case p.compressor == nil || len(c.batch.data) < parallelBytes:
			c.err = c.batch.finish(p.who, p.compressor)
		default:
			compressing <- struct{}{}
			work.Go(func() {
				c.err = c.batch.finish(p.who, p.compressor)
				<-compressing
			})
		}
	}
	work.Wait()
}

// produce gives each cargo its outcome.
func (p *batchProducer) produce(n *node, load []cargo, written func()) {
	type place struct {
		topic     string
		partition int32
	}
	request := produceRequest{ProduceRequest: kmsg.NewPtrProduceRequest(), written: written}
	request.Acks, request.TimeoutMillis = -1, int32(produceTimeout.Milliseconds())
	unanswered := make(map[place]*cargo, len(load))
	for i := range load {
		c := &load[i]
		if c.err == nil && len(c.batch.data)+partitionFraming > p.requestRoom {
			c.err = kerr.MessageTooLarge // as one message alone may be
		}
		if c.err != nil {
			continue
		}
		at := slices.IndexFunc(request.Topics, func(t kmsg.ProduceRequestTopic) bool { return t.Topic == c.topic })
		if at < 0 {
			at, request.Topics = len(request.Topics), append(request.Topics, kmsg.ProduceRequestTopic{Topic: c.topic})
		}
		request.Topics[at].Partitions = append(request.Topics[at].Partitions, kmsg.ProduceRequestTopicPartition{Partition: c.index, Records: c.batch.data})
		unanswered[place{c.topic, c.index}], request.bytes = c, request.bytes+len(c.batch.data)+partitionFraming
	}
	if len(unanswered) == 0 {
		return
	}
	response, err := p.clients[n.client].Broker(int(n.broker)).Request(p.alive, request)
	if answers, ok := response.(*kmsg.ProduceResponse); ok && err == nil {
		for _, topic := range answers.Topics {
			for _, answer := range topic.Partitions {
				if c := unanswered[place{topic.Topic, answer.Partition}]; c != nil {
					c.err, c.batch.offset = kerr.ErrorForCode(answer.ErrorCode), answer.BaseOffset
					p.causes.noteRetry(c.topic, c.index, c.err)
					delete(unanswered, place{topic.Topic, answer.Partition})
				}
			}
		}
	}
	for _, c := range unanswered {
		// Not wrapped: whatever kept the answer away, even a refused login, may pass.
		c.err = fmt.Errorf("no answer: %v", err) //nolint:errorlint // see above
	}
}

// look starts the search for leaders, which goes on until the sink is closed. The replay has the timeout.
func (p *batchProducer) look() {
	if len(p.lost) == 0 || p.looking || p.alive.Err() != nil {
		return
	}
	p.looking = true
	p.running.Go(func() {
		for pause := firstPause; ; pause = min(2*pause, longestPause) {
			select {
			case <-time.After(pause):
			case <-p.alive.Done():
				return
			}
			// A dead leader is named until the cluster notices, so only a pause with no new failure ends the search.
			p.mu.Lock()
			p.looking = len(p.lost) > 0
			looking := p.looking
			if p.mu.Unlock(); !looking {
				return
			}
			p.findLeaders(p.alive)
		}
	})
}

func (p *batchProducer) findLeaders(ctx context.Context) {
	response, err := metadata(ctx, p.clients[0], p.names...)
	if err != nil {
		return // the clients' hooks have the cause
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
		for _, found := range topic.Partitions {
			if topic.Topic != nil && found.Leader >= 0 && uint(found.Partition) < uint(len(p.named[*topic.Topic])) {
				p.lead(p.named[*topic.Topic][found.Partition], found.Leader)
			}
		}
	}
	p.lost = slices.DeleteFunc(p.lost, func(part *partition) bool { return part.leader != nil })
	for _, n := range p.nodes {
		p.wake(n)
	}
}

// lead leaves a partition that has a leader alone: its batches under way must not be overtaken.
func (p *batchProducer) lead(part *partition, id int32) {
	if part.leader != nil || part.err != nil {
		return
	}
	r := route{id, part.client}
	if p.nodes[r] == nil {
		p.nodes[r] = &node{route: r}
	}
	part.leader = p.nodes[r]
	part.list()
}
