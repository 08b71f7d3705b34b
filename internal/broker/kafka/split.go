package kafka

import (
	"encoding/binary"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/kmsg"

	"github.com/tracekit/tracekit/replay"
)

func isTooLarge(err error) bool {
	return errors.Is(err, kerr.MessageTooLarge) || errors.Is(err, kerr.RecordListTooLarge)
}

// canSplit reports whether the oldest batch was refused as too large, and smaller ones may take its place.
func (p *partition) canSplit() bool {
	oldest := p.closed[0]
	stored := slices.ContainsFunc(p.closed, func(b *batch) bool { return b.acknowledged })
	return isTooLarge(oldest.err) && oldest.count > 1 && !stored
}

// split packs all that is unacknowledged into batches of half the oldest's size. A topic's limit may be
// unreadable, or lowered on the way. Each record keeps its sequence number. No batch may be in flight.
func (p *partition) split() error {
	p.closeBatch()
	batches := p.closed
	messages := make([][]replay.Message, len(batches))
	for i, b := range batches {
		var err error
		messages[i], err = b.messages()
		if err != nil {
			return fmt.Errorf("cannot split a batch: %w", err)
		}
	}
	p.limit = min(p.limit, batches[0].plainBytes/2)
	p.sequence = batches[0].sequence
	p.closed = nil
	for i, b := range batches {
		rest := messages[i]
		for _, c := range b.callbacks {
			packer := p.lend(c.settle)
			for k := range c.count {
				packer.add(&rest[k])
			}
			p.takeBack(&packer)
			rest = rest[c.count:]
		}
	}
	return nil
}

// messages reads a batch's records back.
func (b *batch) messages() ([]replay.Message, error) {
	data, err := kgo.DefaultDecompressor().Decompress(b.data[batchHeaderBytes:], b.codec)
	if err != nil {
		return nil, err
	}
	messages := make([]replay.Message, b.count)
	for i := range messages {
		var record kmsg.Record
		if err := record.ReadFrom(data); err != nil {
			return nil, err
		}
		_, lengthBytes := binary.Varint(data)
		data = data[lengthBytes+int(record.Length):]
		m := &messages[i]
		m.Key, m.Value = record.Key, record.Value
		m.Timestamp = time.UnixMilli(b.firstMillis + record.TimestampDelta64)
		for _, header := range record.Headers {
			m.Headers = append(m.Headers, replay.Header(header))
		}
	}
	return messages, nil
}
