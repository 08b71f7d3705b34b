package pulsar

import (
	"cmp"
	"context"
	"fmt"
	"time"

	"github.com/apache/pulsar-client-go/pulsar"

	"github.com/tracekit/tracekit/internal/broker"
)

// position is a message's place in its partition. Outside a batch, its index is -1 or 0.
type position struct {
	ledger, entry int64
	index         int32
}

const positionForm = "%d:%d:%d"

func positionOf(id pulsar.MessageID) position {
	return position{id.LedgerID(), id.EntryID(), id.BatchIdx()}
}

func (p position) String() string { return fmt.Sprintf(positionForm, p.ledger, p.entry, p.index) }

func (p position) isAfter(q position) bool {
	byIndex := cmp.Compare(max(p.index, 0), max(q.index, 0))
	return cmp.Or(cmp.Compare(p.ledger, q.ledger), cmp.Compare(p.entry, q.entry), byIndex) > 0
}

// recordedPartition reads one partition for a recorder.
type recordedPartition struct {
	recorder *recorder
	name     string
	delivery broker.Delivery
	reader   pulsar.Reader
	// last is that of the last message that has been dealt with. end is nil until the recording is over.
	last position
	end  *position
	// reached says that a message from Since on has been seen. All after it are kept, whatever their timestamps.
	reached bool
}

// open has the recording note where the partition starts.
func (p *recordedPartition) open() (err error) {
	r := p.recorder
	c := &r.recording
	earlier, resumed := c.Find(p.delivery.Topic, p.delivery.Partition)
	p.last = positionOf(pulsar.EarliestMessageID())
	p.reached = !earlier.Last.IsZero()
	switch {
	case resumed:
		_, err = fmt.Sscanf(earlier.Next, positionForm, &p.last.ledger, &p.last.entry, &p.last.index)
	case !c.FromStart && c.Since.IsZero() && !c.Resumed && !r.started:
		p.last, err = p.presentEnd()
	}
	if err != nil {
		return err
	}
	// The reader starts with the whole of a batch, and read passes over what it has had of that.
	p.reader, err = p.newReader(pulsar.NewMessageID(p.last.ledger, p.last.entry, -1, 0))
	if err != nil {
		return err
	}
	return p.deliver(nil)
}

func (p *recordedPartition) newReader(start pulsar.MessageID) (pulsar.Reader, error) {
	return p.recorder.client.CreateReader(pulsar.ReaderOptions{
		Topic:                   p.name,
		StartMessageID:          start,
		StartMessageIDInclusive: true,
		ReceiverQueueSize:       receiverQueue,
		BackoffPolicyFunc:       p.recorder.health.newBackoff,
	})
}

func (p *recordedPartition) presentEnd() (position, error) {
	reader, err := p.newReader(pulsar.LatestMessageID())
	if err != nil {
		return position{}, err
	}
	defer reader.Close()
	id, err := reader.GetLastMessageID()
	if err != nil {
		return position{}, err
	}
	return positionOf(id), nil
}

func (p *recordedPartition) deliver(messages []broker.Received) error {
	d := p.delivery
	d.Messages, d.Next = messages, p.last.String()
	return p.recorder.recording.Take(d)
}

// read returns at the partition's end, or the recorder's.
func (p *recordedPartition) read() error {
	r := p.recorder
	for r.alive.Err() == nil {
		if p.end == nil && r.recording.IsOver() {
			id, err := p.reader.GetLastMessageID()
			if err != nil {
				return fmt.Errorf("cannot find the end of %s: %w", p.name, err)
			}
			p.end = new(positionOf(id))
		}
		if p.end != nil && (p.end.entry < 0 || !p.end.isAfter(p.last)) {
			return nil
		}
		message, err := p.next()
		switch {
		case err != nil:
			return fmt.Errorf("cannot read %s any more (%w): check that it exists, and that this user may consume there",
				p.name, err)
		case message == nil && p.end != nil && r.health.isUp():
			return nil // The last entry was no message for a reader, or has been deleted.
		case message == nil:
		case r.recording.IsPastEnd(message.PublishTime()):
			return nil
		default:
			if err := p.take(message); err != nil {
				return err
			}
		}
	}
	return nil
}

// next returns nil if no message comes for a while.
func (p *recordedPartition) next() (pulsar.Message, error) {
	patience := time.Second
	if p.end != nil {
		patience = operationTimeout
	}
	ctx, cancel := context.WithTimeout(p.recorder.alive, patience)
	defer cancel()
	message, err := p.reader.Next(ctx)
	if err != nil && ctx.Err() == nil {
		return nil, err
	}
	return message, nil
}

func (p *recordedPartition) take(from pulsar.Message) error {
	at := positionOf(from.ID())
	if !at.isAfter(p.last) {
		return nil
	}
	p.last = at
	p.reached = p.reached || !from.PublishTime().Before(p.recorder.recording.Since)
	if !p.reached {
		return nil
	}
	m := broker.Received{
		Offset:    broker.NoOffset,
		Timestamp: from.PublishTime(),
		Headers:   broker.SortedHeaders(from.Properties(), func(value string) []byte { return append([]byte{}, value...) }),
	}
	if index := from.Index(); index != nil {
		m.Offset = int64(*index)
	}
	if from.Key() != "" {
		m.Key = []byte(from.Key())
	}
	if !from.IsNullValue() {
		m.Value = append([]byte{}, from.Payload()...)
	}
	return p.deliver([]broker.Received{m})
}
