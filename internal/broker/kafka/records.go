package kafka

import (
	"context"
	"math"
	"slices"
	"sync"

	"github.com/twmb/franz-go/pkg/kgo"

	"github.com/tracekit/tracekit/replay"
)

// recordProducer is franz-go's own producer, which takes one record at a time.
type recordProducer struct {
	client  *kgo.Client
	topics  []replay.Topic
	explain func(topic string, partition int32, err error) error
	buffers sync.Pool // of *recordBuffer
	// ends has the offset after each partition's last acknowledged record. It is nil if the acks allow a loss.
	ends map[string][]int64
	// lastEnds are those of lastTopic. Records are acknowledged a batch at a time, so this spares most look-ups.
	lastTopic string
	lastEnds  []int64
}

// producerOptions is for settings that have been checked.
func (c Config) producerOptions() []kgo.Opt {
	compression, _ := parseCompression(c.Compression)
	options := []kgo.Opt{
		kgo.ProducerBatchCompression(compression.codec),
		kgo.ProducerLinger(c.Linger),
		kgo.BrokerMaxWriteBytes(int32(c.requestBytes())),
		kgo.RecordPartitioner(kgo.ManualPartitioner()),
		// The replay bounds what is in flight, and times it out.
		kgo.MaxBufferedRecords(math.MaxInt32),
		kgo.UnknownTopicRetries(-1),
		// Dial has shown that the security settings are right, so a connection that closes at once
		// is a proxy or a load balancer whose broker is away.
		kgo.AlwaysRetryEOF(),
		kgo.StopProducerOnDataLossDetected(),
	}
	switch c.Acks {
	case "1":
		return append(options, kgo.RequiredAcks(kgo.LeaderAck()), kgo.DisableIdempotentWrite())
	case "0":
		return append(options, kgo.RequiredAcks(kgo.NoAck()), kgo.DisableIdempotentWrite())
	}
	return options
}

// newRecordProducer makes a client of its own, since its settings depend on the topics'.
func (s *Sink) newRecordProducer(ctx context.Context, topics map[string]*topic) (*recordProducer, error) {
	config := s.config
	options := slices.Concat(config.producerOptions(), s.transactionOptions(), []kgo.Opt{
		kgo.WithHooks(s.causes),
		kgo.ProducerBatchMaxBytesFn(func(name string) int32 { return s.batchBytes(topics[name]) }),
	})
	if config.acksAll() {
		options = append(options, kgo.Dialer(s.config.dialDraining))
		config.TLS = nil // That dialer takes care of TLS, and the client refuses to be given both.
	}
	client, err := config.newClient(options...)
	if err != nil {
		return nil, err
	}
	if _, err := s.requestProducerID(ctx, client); err != nil {
		client.Close()
		return nil, err
	}
	client.ForceMetadataRefresh()
	_ = client.EnsureProduceConnectionIsOpen(ctx) // A broker that is down may lead none of our partitions.
	p := &recordProducer{client: client, topics: s.plan.Topics, explain: s.explainProduce}
	if config.acksAll() {
		p.ends = map[string][]int64{}
		for name, t := range topics {
			p.ends[name] = make([]int64, t.partitions)
		}
	}
	return p, nil
}

// checkOffset fails if an acknowledged record was stored before an earlier one.
// It needs no lock, since the client runs promises one at a time.
func (p *recordProducer) checkOffset(r *kgo.Record) error {
	if r.Topic != p.lastTopic {
		p.lastTopic, p.lastEnds = r.Topic, p.ends[r.Topic]
	}
	ends := p.lastEnds
	if ends == nil || r.Offset < 0 {
		return nil
	}
	if r.Offset < ends[r.Partition] {
		return errOffsetsWentBack
	}
	ends[r.Partition] = r.Offset + 1
	return nil
}

// recordBuffer holds the client's records for one Send. They are allocated together, and reused once all are settled.
type recordBuffer struct {
	order     []int32 // This has the index of each record's message.
	records   []kgo.Record
	headers   []kgo.RecordHeader
	data      []byte
	unsettled int // It needs no lock, since the client runs promises one at a time.
	settle    func(int, error)
	promise   func(*kgo.Record, error)
}

func (p *recordProducer) getBuffer() *recordBuffer {
	if buffer, ok := p.buffers.Get().(*recordBuffer); ok {
		return buffer
	}
	buffer := new(recordBuffer)
	buffer.promise = func(r *kgo.Record, err error) {
		if err == nil {
			err = p.checkOffset(r)
		}
		if err != nil {
			err = p.explain(r.Topic, r.Partition, err)
		}
		buffer.settle(1, err)
		buffer.unsettled--
		if buffer.unsettled == 0 {
			p.buffers.Put(buffer)
		}
	}
	return buffer
}

func (b *recordBuffer) reset(count int, settle func(int, error)) {
	b.records = slices.Grow(b.records[:0], count)[:count]
	b.headers = b.headers[:0]
	b.data = b.data[:0]
	b.unsettled = count
	b.settle = settle
}

// keep copies some bytes. If data has to grow, the earlier copies keep its old memory, which stays valid.
func (b *recordBuffer) keep(field []byte) []byte {
	if len(field) == 0 {
		return field
	}
	b.data = append(b.data, field...)
	return b.data[len(b.data)-len(field):]
}

// orderByPartition fills b.order by a counting sort, which keeps each partition's messages in their order.
// The client goes through one partition at a time, and is much faster if those records lie together in memory.
func (b *recordBuffer) orderByPartition(messages []replay.Message) {
	const groups = 64 // Where there are more partitions, some share a group.
	var starts [groups + 1]int32
	for i := range messages {
		starts[uint32(messages[i].Partition)%groups+1]++
	}
	for group := range groups {
		starts[group+1] += starts[group]
	}
	b.order = slices.Grow(b.order[:0], len(messages))[:len(messages)]
	for i := range messages {
		group := uint32(messages[i].Partition) % groups
		b.order[starts[group]] = int32(i)
		starts[group]++
	}
}

func (p *recordProducer) send(messages []replay.Message, settle func(int, error)) {
	buffer := p.getBuffer()
	buffer.reset(len(messages), settle)
	buffer.orderByPartition(messages)
	for i, index := range buffer.order {
		m := &messages[index]
		firstHeader := len(buffer.headers)
		for _, h := range m.Headers {
			buffer.headers = append(buffer.headers, kgo.RecordHeader{Key: h.Key, Value: buffer.keep(h.Value)})
		}
		buffer.records[i] = kgo.Record{
			Topic:     p.topics[m.Topic].Name,
			Partition: m.Partition,
			Key:       buffer.keep(m.Key),
			Value:     buffer.keep(m.Value),
			Headers:   buffer.headers[firstHeader:],
			Timestamp: m.Timestamp,
		}
		p.client.Produce(context.Background(), &buffer.records[i], buffer.promise)
	}
}
