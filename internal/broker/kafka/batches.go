package kafka

import (
	"context"
	"errors"
	"sync"
	"time"

	"github.com/twmb/franz-go/pkg/kgo"

	"github.com/tracekit/tracekit/replay"
)

// batchProducer builds whole record batches and sends them as requests. That spares the client's lock, queue and
// callback for each record, and lets every core compress. It is always idempotent, with acks=all.
type batchProducer struct {
	// A broker takes a connection's requests one by one, so more connections let it use more cores.
	// Each partition keeps to one client. The first client is the sink's own.
	clients     []*kgo.Client
	id          producerID
	compressor  kgo.Compressor
	linger      time.Duration
	requestRoom int
	causes      *causes
	explain     func(topic string, partition int32, err error) error
	names       []string
	byName      map[string][]*partition
	byPlan      [][]*partition // in the order of the plan's topics

	alive   context.Context // It ends with close.
	stop    context.CancelFunc
	running sync.WaitGroup

	// mu guards what follows, and all of the partitions and nodes.
	mu         sync.Mutex
	nodes      map[route]*node
	flushes    int // that are in progress
	leaderless []*partition
	searching  bool // for their leaders
}

// route names one connection.
type route struct {
	broker int32
	client int
}

// node is a connection to a broker, and the partitions that have something to send over it.
type node struct {
	route    route
	waiting  []*partition
	inFlight int // requests
	// starting says that a request has been started, and has yet to pick its batches.
	starting bool
	// due says that the linger is over, or that a batch is full.
	due         bool
	lingerTimer *time.Timer
	// written is closed once the latest request has its place on the connection.
	written chan struct{}
}

var errClosed = errors.New("the sink was closed")

func (s *Sink) newBatchProducer(ctx context.Context, topics map[string]*topic) (*batchProducer, error) {
	compression, _ := parseCompression(s.config.Compression) // Dial has checked it.
	compressor, err := compression.compressor()
	if err != nil {
		return nil, err
	}
	id, err := s.requestProducerID(ctx, s.control)
	if err != nil {
		return nil, err
	}
	p := &batchProducer{
		clients:     []*kgo.Client{s.control},
		id:          id,
		compressor:  compressor,
		linger:      s.config.Linger,
		requestRoom: s.config.requestRoom(),
		causes:      s.causes,
		explain:     s.explainProduce,
		names:       s.names,
		byName:      map[string][]*partition{},
		nodes:       map[route]*node{},
	}
	connections := max(s.config.Connections, 1)
	for _, name := range s.names {
		p.addTopic(topics[name], int(s.batchBytes(topics[name])), connections)
	}
	for _, planned := range s.plan.Topics {
		p.byPlan = append(p.byPlan, p.byName[planned.Name])
	}
	for len(p.clients) < min(connections, len(p.leaderless)) {
		client, _ := s.config.newClient(kgo.WithHooks(s.causes)) // The first was made with the same settings.
		p.clients = append(p.clients, client)
	}
	p.start(ctx)
	return p, nil
}

// addTopic deals a topic's partitions out among the clients, in turn.
func (p *batchProducer) addTopic(t *topic, batchBytes, clients int) {
	for index := range int32(t.partitions) {
		part := &partition{topic: t.name, index: index, limit: batchBytes, client: len(p.leaderless) % clients}
		p.byName[t.name] = append(p.byName[t.name], part)
		p.leaderless = append(p.leaderless, part)
	}
}

// start finds the leaders and connects to them, so that the first messages leave on time.
func (p *batchProducer) start(ctx context.Context) {
	p.alive, p.stop = context.WithCancel(context.WithoutCancel(ctx))
	p.findLeaders(ctx)
	for r := range p.nodes {
		// A failure comes again when sending, and is dealt with there.
		_ = p.clients[r.client].EnsureProduceConnectionIsOpen(ctx, r.broker)
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	p.startSearch()
}

// send may be called from several goroutines at once, with messages for different partitions.
func (p *batchProducer) send(messages []replay.Message, settle func(int, error)) {
	partitions := p.lendBatches(messages, settle)
	for i := range messages {
		m := &messages[i]
		p.byPlan[m.Topic][m.Partition].packer.add(m)
	}
	settleAll(p.takeBatchesBack(partitions))
}

// lendBatches gives a packer to each partition that some messages go to, and returns those partitions.
func (p *batchProducer) lendBatches(messages []replay.Message, settle func(int, error)) []*partition {
	var partitions []*partition
	for i := range messages {
		m := &messages[i]
		if part := p.byPlan[m.Topic][m.Partition]; !part.packing {
			part.packing = true
			partitions = append(partitions, part)
		}
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	for _, part := range partitions {
		part.packer = part.lend(settle)
	}
	return partitions
}

// takeBatchesBack queues what has been packed. It returns the failures of partitions that have ended.
func (p *batchProducer) takeBatchesBack(partitions []*partition) (outcomes []outcome) {
	p.mu.Lock()
	defer p.mu.Unlock()
	for _, part := range partitions {
		due := len(part.packer.full) > 0 || part.passedOver
		part.takeBack(&part.packer)
		part.packing = false
		part.passedOver = false
		if part.err != nil {
			part.abandon(part.err, &outcomes)
		}
		if due && part.leader != nil {
			part.leader.due = true
		}
		part.enqueue()
	}
	p.wakeAll()
	return outcomes
}

// outcome is the fate of some messages. It is collected under the lock, and passed on after that.
type outcome struct {
	settle func(int, error)
	count  int
	err    error
}

func settleAll(outcomes []outcome) {
	for _, o := range outcomes {
		o.settle(o.count, o.err)
	}
}

func (p *batchProducer) wakeAll() {
	for _, n := range p.nodes {
		p.wake(n)
	}
}

// wake starts a request to a node, if one is due and there is room for it. The caller holds the lock.
func (p *batchProducer) wake(n *node) {
	switch {
	case len(n.waiting) == 0 || n.starting || p.alive.Err() != nil:
	case p.linger > 0 && !n.due && p.flushes == 0:
		if n.lingerTimer == nil {
			n.lingerTimer = time.AfterFunc(p.linger, func() { p.endLinger(n) })
		}
	case n.inFlight < maxInFlight:
		n.starting = true
		n.inFlight++
		p.running.Go(func() { p.request(n) })
	}
}

func (p *batchProducer) endLinger(n *node) {
	p.mu.Lock()
	defer p.mu.Unlock()
	n.due = true
	p.wake(n)
}

// flush stops batches from lingering until ctx ends.
func (p *batchProducer) flush(ctx context.Context) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.flushes++
	p.wakeAll()
	context.AfterFunc(ctx, func() {
		p.mu.Lock()
		defer p.mu.Unlock()
		p.flushes--
	})
}

func (p *batchProducer) close() {
	p.mu.Lock()
	p.stop() // Under the lock, so that no request starts after the wait has begun.
	p.mu.Unlock()
	p.running.Wait()
	for _, client := range p.clients[1:] {
		client.Close()
	}
	var outcomes []outcome
	p.mu.Lock()
	for _, partitions := range p.byName {
		for _, part := range partitions {
			part.abandon(errClosed, &outcomes)
		}
	}
	p.mu.Unlock()
	settleAll(outcomes)
}
