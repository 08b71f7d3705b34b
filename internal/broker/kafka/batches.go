package kafka

import (
	"context"
	"errors"
	"sync"
	"time"

	"github.com/twmb/franz-go/pkg/kgo"

	"github.com/tracekit/tracekit/replay"
)

// batchProducer builds whole record batches and sends them as requests. That
// spares the client's lock, queue and callback for each record, and lets
// every core compress. It is always idempotent, with acks=all.
type batchProducer struct {
	// A broker takes a connection's requests one by one, so more connections let it use more cores.
	// Each partition keeps to one client. The first is the sink's own.
	clients     []*kgo.Client
	who         identity
	compressor  kgo.Compressor
	linger      time.Duration
	requestRoom int
	causes      *causes
	explain     func(topic string, partition int32, err error) error
	topics      [][]*partition // by their places in the plan
	names       []string
	named       map[string][]*partition

	alive   context.Context
	stop    context.CancelFunc
	running sync.WaitGroup

	mu       sync.Mutex
	nodes    map[route]*node
	spare    spares
	calls    uint64
	flushing int
	lost     []*partition // with no leader
	looking  bool
}

// route is one connection.
type route struct {
	broker int32
	client int
}

// node is a connection, and the partitions that have something for it.
type node struct {
	route
	waiting  []*partition
	underWay int  // requests
	starting bool // one of them has yet to pick its batches
	// ripe says that the linger is over, or a batch is full.
	ripe  bool
	timer *time.Timer
	// written is closed once the latest request has its place on the connection.
	written chan struct{}
}

var errClosed = errors.New("the sink was closed")

func (s *Sink) newBatchProducer(ctx context.Context, topics map[string]*topic) (*batchProducer, error) {
	codec, _ := parseCompression(s.config.Compression)
	compressor, err := kgo.DefaultCompressor(codec)
	if err != nil {
		return nil, err
	}
	p := &batchProducer{
		clients: []*kgo.Client{s.control}, compressor: compressor, linger: s.config.Linger, explain: s.explainProduce,
		requestRoom: s.config.requestRoom(), causes: s.causes, names: s.names,
		named: map[string][]*partition{}, nodes: map[route]*node{},
	}
	if p.who, err = s.requestProducerID(ctx, s.control); err != nil {
		return nil, err
	}
	for _, name := range s.names {
		for i := range topics[name].partitions {
			part := &partition{topic: name, index: int32(i), limit: int(s.batchBytes(topics[name])), spare: &p.spare, client: len(p.lost) % max(s.config.Connections, 1)}
			p.named[name], p.lost = append(p.named[name], part), append(p.lost, part)
		}
	}
	for len(p.clients) < min(s.config.Connections, len(p.lost)) {
		client, _ := s.config.newClient(kgo.WithHooks(s.causes)) // The first was made with the same settings.
		p.clients = append(p.clients, client)
	}
	for _, planned := range s.plan.Topics {
		p.topics = append(p.topics, p.named[planned.Name])
	}
	p.alive, p.stop = context.WithCancel(context.WithoutCancel(ctx))
	p.findLeaders(ctx)
	for r := range p.nodes {
		_ = p.clients[r.client].EnsureProduceConnectionIsOpen(ctx, r.broker) // a failure shows again, and is dealt with, when sending
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	p.look()
	return p, nil
}

func (p *batchProducer) send(messages []replay.Message, settle func(int, error)) {
	var settled []settlement
	p.mu.Lock()
	p.calls++
	for i := range messages {
		m := &messages[i]
		part := p.topics[m.Topic][m.Partition]
		if part.err != nil {
			settled = append(settled, settlement{owner{count: 1, settle: settle}, part.err})
			continue
		}
		if part.add(m, p.calls, settle) && part.leader != nil {
			part.leader.ripe = true
		}
		if !part.listed {
			part.list()
		}
	}
	for _, n := range p.nodes {
		p.wake(n)
	}
	p.mu.Unlock()
	pass(settled)
}

func pass(settled []settlement) {
	for _, s := range settled {
		s.settle(s.count, s.err)
	}
}

// list puts a partition that has something to send before its leader.
func (p *partition) list() {
	if !p.listed && p.sendable() {
		p.listed, p.leader.waiting = true, append(p.leader.waiting, p)
		p.leader.ripe = p.leader.ripe || p.next < len(p.closed)
	}
}

// wake starts a request to a node, if it has room for one and there is reason to.
func (p *batchProducer) wake(n *node) {
	switch {
	case len(n.waiting) == 0 || n.starting || p.alive.Err() != nil:
	case p.linger > 0 && !n.ripe && p.flushing == 0:
		if n.timer == nil {
			n.timer = time.AfterFunc(p.linger, func() {
				p.mu.Lock()
				defer p.mu.Unlock()
				n.ripe = true
				p.wake(n)
			})
		}
	case n.underWay < maxInFlight:
		n.starting, n.underWay = true, n.underWay+1
		p.running.Go(func() { p.request(n) })
	}
}

func (p *batchProducer) flush(ctx context.Context) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.flushing++
	for _, n := range p.nodes {
		p.wake(n)
	}
	context.AfterFunc(ctx, func() {
		p.mu.Lock()
		defer p.mu.Unlock()
		p.flushing--
	})
}

func (p *batchProducer) close() {
	p.mu.Lock()
	p.stop()
	p.mu.Unlock()
	p.running.Wait()
	for _, client := range p.clients[1:] {
		client.Close()
	}
	var settled []settlement
	p.mu.Lock()
	for _, partitions := range p.named {
		for _, part := range partitions {
			part.err = errClosed
			part.abandon(errClosed, &settled)
		}
	}
	p.mu.Unlock()
	pass(settled)
}
