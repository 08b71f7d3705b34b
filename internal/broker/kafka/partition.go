package kafka

import (
	"errors"
	"math"
	"slices"

	"github.com/twmb/franz-go/pkg/kerr"

	"github.com/tracekit/tracekit/replay"
)

// maxInFlight is how many of a producer's last batches a broker remembers for each
// partition. With no more than that unacknowledged, it knows every repeat.
const maxInFlight = 5

// partition keeps one partition's batches in order, whatever becomes of the requests.
//
// After any failure it waits for all that is under way, and starts again from
// its oldest batch, alone. The broker drops those that it already has, and
// refuses any that would leave a gap.
//
// A broker that has restarted remembers only the last batch that it stored, and
// refuses older repeats as out of sequence. So after such a refusal the later
// batches are tried, one by one. If it takes one, it has all those before it.
type partition struct {
	topic  string
	index  int32
	limit  int // of a batch's bytes
	client int

	leader *node // nil while one is being looked for
	listed bool  // among its leader's waiting ones

	open     *batch
	closed   []*batch // oldest first, until they are acknowledged
	next     int      // the first of those that is not sent
	skipped  int      // how many of those are passed over, as they may be stored already
	end      int64    // the offset after the last acknowledged record
	underWay int
	sequence int32
	spare    *spares

	// proven says that the last answer was a success. A broker that does not
	// know the producer takes any sequence, so until then one batch goes at a time.
	proven  bool
	failing bool
	err     error // that has ended it
}

// add reports whether a batch was full.
func (p *partition) add(m *replay.Message, call uint64, settle func(int, error)) (full bool) {
	if p.open == nil || !p.open.add(m, p.limit) {
		if full = p.open != nil; full {
			p.close()
		}
		p.open = p.spare.get()
		p.open.add(m, p.limit)
	}
	owners := p.open.owners
	if last := len(owners) - 1; last >= 0 && owners[last].call == call {
		owners[last].count++
	} else {
		p.open.owners = append(p.open.owners, owner{call, 1, settle})
	}
	return full
}

func (p *partition) close() {
	p.open.sequence, p.sequence = p.sequence, (p.sequence+p.open.count)&math.MaxInt32
	p.closed, p.open = append(p.closed, p.open), nil
}

func (p *partition) sendable() bool {
	return p.leader != nil && !p.failing && (p.next == p.skipped || p.proven && p.next < maxInFlight) && (p.next < len(p.closed) || p.open != nil)
}

// nextBytes returns the size of the batch that take would return.
func (p *partition) nextBytes() int {
	if p.next == len(p.closed) {
		return len(p.open.data)
	}
	return len(p.closed[p.next].data)
}

// take returns the next batch of a partition that is sendable.
func (p *partition) take() *batch {
	if p.next == len(p.closed) {
		p.close()
	}
	b := p.closed[p.next]
	b.pipelined, b.acknowledged, b.err = p.next > p.skipped, false, nil
	p.next, p.underWay = p.next+1, p.underWay+1
	return b
}

// settlement is an outcome to pass on, once no lock is held.
type settlement struct {
	owner
	err error
}

// answer takes a batch's outcome, and reports whether the partition needs a leader looked for.
func (p *partition) answer(b *batch, err error, settled *[]settlement) (lost bool) {
	p.underWay--
	b.acknowledged, b.err = err == nil || errors.Is(err, kerr.DuplicateSequenceNumber), err
	p.failing = p.failing || !b.acknowledged
	if b.acknowledged {
		for _, earlier := range p.closed[:p.skipped] {
			earlier.acknowledged, earlier.offset = true, -1
		}
		p.skipped = 0
	}
	p.releaseAcknowledged(settled)
	if !p.failing || p.underWay > 0 {
		return false
	}
	p.err = p.prepareRetry()
	p.leader.waiting = slices.DeleteFunc(p.leader.waiting, func(other *partition) bool { return other == p })
	p.leader, p.listed, p.next, p.proven, p.failing = nil, false, p.skipped, false, false
	return p.err == nil
}

func (p *partition) releaseAcknowledged(settled *[]settlement) {
	for p.next > 0 && p.closed[0].acknowledged {
		b := p.closed[0]
		if b.offset >= 0 && b.offset < p.end {
			b.acknowledged, b.err, p.failing = false, errOffsetsWentBack, true
			return
		}
		if b.offset >= 0 {
			p.end = b.offset + int64(b.count)
		}
		p.proven, p.next = true, p.next-1
		p.release(nil, settled)
	}
}

// prepareRetry decides what to send after a failure, or returns the error that ends the partition.
func (p *partition) prepareRetry() error {
	// Only the error of the first batch that was sent tells anything. The others may follow from it.
	first := p.skipped
	b := p.closed[first]
	p.skipped = 0
	code, answered := errors.AsType[*kerr.Error](b.err)
	switch {
	case errors.Is(b.err, errOffsetsWentBack), !b.finished:
		return b.err
	case !answered, code.Retriable, b.pipelined && isSequenceError(code):
		return nil
	case errors.Is(code, kerr.OutOfOrderSequenceNumber) && first+1 < len(p.closed) && p.closed[first+1].finished:
		p.skipped = first + 1
		return nil
	case p.canSplit():
		return p.split()
	}
	return b.err
}

// release settles the oldest batch.
func (p *partition) release(err error, settled *[]settlement) {
	b := p.closed[0]
	for _, o := range b.owners {
		*settled = append(*settled, settlement{o, err})
	}
	p.closed = p.closed[1:]
	p.spare.put(b)
}

// abandon settles all with an error. Nothing may be under way.
func (p *partition) abandon(err error, settled *[]settlement) {
	if p.open != nil {
		p.close()
	}
	for p.leader, p.next = nil, 0; len(p.closed) > 0; {
		p.release(err, settled)
	}
}
