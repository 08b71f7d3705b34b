package kafka

import (
	"errors"
	"math"
	"slices"

	"github.com/twmb/franz-go/pkg/kerr"
)

// maxInFlight is how many of a producer's last batches a broker remembers for each partition.
// As long as no more than that are unacknowledged, it knows every repeat.
const maxInFlight = 5

// partition keeps one partition's batches in order, whatever becomes of the requests.
//
// After any failure it waits for all batches in flight, and then starts again with its oldest batch, alone.
// The broker drops a batch that it already has, and refuses one that would leave a gap.
//
// A broker that has restarted remembers only the last batch that it stored, and refuses older repeats as out of
// sequence. So after such a refusal the later batches are tried, one by one. If the broker acknowledges one of
// them, it has all those before it.
type partition struct {
	topic  string
	index  int32
	limit  int // on a batch's bytes
	client int

	leader *node // It is nil while one is being searched for.
	queued bool  // It is among its leader's waiting partitions.

	open     *batch   // This takes the next message.
	closed   []*batch // These are kept, oldest first, until they are acknowledged.
	next     int      // the index in closed of the first batch that has yet to be sent
	skipped  int      // how many of the oldest batches are not sent again, since they may be stored already
	inFlight int
	sequence int32 // that of the next batch to be closed
	end      int64 // the offset after the last acknowledged record

	// pipelining says that the last answer was a success. A broker that does not know the producer
	// takes any sequence, so until then only one batch is in flight at a time.
	pipelining bool
	// failing says that a batch has failed, and that the others in flight are being waited for.
	failing bool
	// passedOver says that a request has left without it, as when a packer had its batch. That has lingered enough.
	passedOver bool
	// err is the error that has ended the partition.
	err error

	// These belong to the call of Send that has messages for the partition, and not to the producer's lock.
	packing bool
	packer  packer
}

// closeBatch numbers the open batch, if there is one, and puts it after the closed ones.
func (p *partition) closeBatch() {
	if p.open == nil {
		return
	}
	p.open.sequence = p.sequence
	p.sequence = (p.sequence + p.open.count) & math.MaxInt32 // Sequence numbers wrap around to zero.
	p.closed = append(p.closed, p.open)
	p.open = nil
}

// sendable reports whether the partition has a batch that may be sent now.
func (p *partition) sendable() bool {
	if p.leader == nil || p.failing {
		return false
	}
	hasRoom := p.next == p.skipped || p.pipelining && p.next < maxInFlight
	hasBatch := p.next < len(p.closed) || p.open != nil
	return hasRoom && hasBatch
}

// enqueue puts a partition that has something to send among its leader's waiting ones.
func (p *partition) enqueue() {
	if p.queued || !p.sendable() {
		return
	}
	p.queued = true
	p.leader.waiting = append(p.leader.waiting, p)
	if p.next < len(p.closed) {
		p.leader.due = true
	}
}

// nextBytes returns the size of the batch that take would return.
func (p *partition) nextBytes() int {
	if p.next == len(p.closed) {
		return len(p.open.data)
	}
	return len(p.closed[p.next].data)
}

// take returns the next batch of a partition that is sendable, and counts it as in flight.
func (p *partition) take() *batch {
	if p.next == len(p.closed) {
		p.closeBatch()
	}
	b := p.closed[p.next]
	b.pipelined = p.next > p.skipped
	b.acknowledged = false
	b.err = nil
	p.next++
	p.inFlight++
	return b
}

// answer takes the result of sending a batch, and adds to outcomes what that settles.
// It reports whether the partition now needs its leader searched for. If it cannot go on at all, it sets p.err.
func (p *partition) answer(b *batch, err error, outcomes *[]outcome) (leaderless bool) {
	p.inFlight--
	b.err = err
	b.acknowledged = err == nil || errors.Is(err, kerr.DuplicateSequenceNumber)
	if b.acknowledged {
		p.acknowledgeSkipped()
	} else {
		p.failing = true
	}
	p.releaseAcknowledged(outcomes)
	if !p.failing || p.inFlight > 0 {
		return false
	}
	p.err = p.prepareRetry()
	p.leaveLeader()
	p.next = p.skipped
	p.pipelining = false
	p.failing = false
	return p.err == nil
}

// acknowledgeSkipped is for when the broker has acknowledged a later batch, and so must have these.
func (p *partition) acknowledgeSkipped() {
	for _, b := range p.closed[:p.skipped] {
		b.acknowledged = true
		b.offset = -1
	}
	p.skipped = 0
}

func (p *partition) leaveLeader() {
	p.leader.waiting = slices.DeleteFunc(p.leader.waiting, func(other *partition) bool { return other == p })
	p.leader = nil
	p.queued = false
}

// releaseAcknowledged settles the oldest batches, up to the first that is not acknowledged.
func (p *partition) releaseAcknowledged(outcomes *[]outcome) {
	for p.next > 0 && p.closed[0].acknowledged {
		b := p.closed[0]
		if b.offset >= 0 && b.offset < p.end {
			b.acknowledged = false
			b.err = errOffsetsWentBack
			p.failing = true
			return
		}
		if b.offset >= 0 {
			p.end = b.offset + int64(b.count)
		}
		p.pipelining = true
		p.next--
		p.release(nil, outcomes)
	}
}

// prepareRetry decides what to send after a failure, or returns the error that ends the partition.
func (p *partition) prepareRetry() error {
	// Only the error of the first batch that was sent tells anything. The others may follow from it.
	first := p.skipped
	b := p.closed[first]
	p.skipped = 0
	laterWasSent := first+1 < len(p.closed) && p.closed[first+1].finished
	code, answered := errors.AsType[*kerr.Error](b.err)
	switch {
	case errors.Is(b.err, errOffsetsWentBack), !b.finished:
		return b.err
	case !answered, code.Retriable, b.pipelined && isSequenceError(code):
		return nil
	case errors.Is(code, kerr.OutOfOrderSequenceNumber) && laterWasSent:
		p.skipped = first + 1
		return nil
	case p.canSplit():
		return p.split()
	}
	return b.err
}

// release settles the oldest batch.
func (p *partition) release(err error, outcomes *[]outcome) {
	b := p.closed[0]
	for _, c := range b.callbacks {
		*outcomes = append(*outcomes, outcome{settle: c.settle, count: c.count, err: err})
	}
	p.closed = p.closed[1:]
	b.recycle()
}

// abandon ends the partition, and settles all its messages with an error. No batch may be in flight.
func (p *partition) abandon(err error, outcomes *[]outcome) {
	p.closeBatch()
	p.err = err
	p.leader = nil
	p.next = 0
	for len(p.closed) > 0 {
		p.release(err, outcomes)
	}
}
