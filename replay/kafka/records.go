package kafka

import (
	"context"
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
	spare   sync.Pool // of *shipment
	// ends has the offset after each partition's last acknowledged record. It is nil where the acks allow a loss.
	ends map[string][]int64
}

// newRecordProducer makes a client of its own, since its settings depend on the topics'.
func (s *Sink) newRecordProducer(ctx context.Context, topics map[string]*topic) (*recordProducer, error) {
	connection := s.config.connection()
	own := []kgo.Opt{
		kgo.WithHooks(s.causes),
		kgo.ProducerBatchMaxBytesFn(func(name string) int32 { return s.batchBytes(topics[name]) }),
	}
	if s.config.acksAll() {
		connection.TLS = nil // the dialer takes care of it
		own = append(own, kgo.Dialer(s.config.dialDraining))
	}
	common, _ := connection.Options()
	producer, _ := s.config.producerOptions()
	client, err := kgo.NewClient(slices.Concat(common, producer, s.transactionOptions(), own)...)
	if err != nil {
		return nil, err
	}
	if _, err := s.identify(ctx, client); err != nil {
		client.Close()
		return nil, err
	}
	client.ForceMetadataRefresh()
	_ = client.EnsureProduceConnectionIsOpen(ctx) // a broker that is down may lead none of our partitions
	p := &recordProducer{client: client, topics: s.plan.Topics, explain: s.explainProduce}
	if s.config.acksAll() {
		p.ends = map[string][]int64{}
		for name, t := range topics {
			p.ends[name] = make([]int64, t.partitions)
		}
	}
	return p, nil
}

// checkOffset is for an acknowledged record. The client runs promises one at a time.
func (p *recordProducer) checkOffset(r *kgo.Record) error {
	ends := p.ends[r.Topic]
	if ends == nil || r.Offset < 0 {
		return nil
	}
	if r.Offset < ends[r.Partition] {
		return errOffsetsWentBack
	}
	ends[r.Partition] = r.Offset + 1
	return nil
}

// shipment is the client's records for one Send, allocated together and reused.
type shipment struct {
	records   []kgo.Record
	headers   []kgo.RecordHeader
	data      []byte
	unsettled int // the client runs promises one at a time
	settle    func(int, error)
	promise   func(*kgo.Record, error)
}

func (p *recordProducer) newShipment() *shipment {
	if sh, ok := p.spare.Get().(*shipment); ok {
		return sh
	}
	sh := new(shipment)
	sh.promise = func(r *kgo.Record, err error) {
		if err == nil {
			err = p.checkOffset(r)
		}
		if err != nil {
			err = p.explain(r.Topic, r.Partition, err)
		}
		sh.settle(1, err)
		if sh.unsettled--; sh.unsettled == 0 {
			p.spare.Put(sh)
		}
	}
	return sh
}

// keep copies some bytes. If data has to grow, the earlier copies keep its old memory, which stays valid.
func (sh *shipment) keep(b []byte) []byte {
	if len(b) == 0 {
		return b
	}
	sh.data = append(sh.data, b...)
	return sh.data[len(sh.data)-len(b):]
}

func (p *recordProducer) send(messages []replay.Message, settle func(int, error)) {
	sh := p.newShipment()
	records := slices.Grow(sh.records[:0], len(messages))[:len(messages)]
	sh.records, sh.headers, sh.data, sh.unsettled, sh.settle = records, sh.headers[:0], sh.data[:0], len(messages), settle
	for i := range messages {
		m, first := &messages[i], len(sh.headers)
		for _, h := range m.Headers {
			sh.headers = append(sh.headers, kgo.RecordHeader{Key: h.Key, Value: sh.keep(h.Value)})
		}
		records[i] = kgo.Record{
			Topic: p.topics[m.Topic].Name, Partition: m.Partition, Key: sh.keep(m.Key), Value: sh.keep(m.Value), Headers: sh.headers[first:], Timestamp: m.Timestamp,
		}
		p.client.Produce(context.Background(), &records[i], sh.promise)
	}
}
