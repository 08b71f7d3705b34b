package kafka

import (
	"errors"
	"io"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/twmb/franz-go/pkg/kerr"

	"github.com/tracekit/tracekit/replay"
)

// leaderModel is how a Kafka broker treats one idempotent producer on one partition.
type leaderModel struct {
	log        []storedBatch
	remembered int // how many of the last batches it knows for repeats
}

type storedBatch struct{ sequence, count int32 }

func (l *leaderModel) produce(b *batch) error {
	sent := storedBatch{b.sequence, b.count}
	b.offset = int64(b.sequence) // as there is no other producer
	if slices.Contains(l.log[len(l.log)-l.remembered:], sent) {
		return nil
	}
	if len(l.log) > 0 && sent.sequence != l.records() {
		return kerr.OutOfOrderSequenceNumber
	}
	b.offset = int64(l.records())
	l.log, l.remembered = append(l.log, sent), min(l.remembered+1, maxInFlight)
	return nil
}

func (l *leaderModel) records() (count int32) {
	for _, b := range l.log {
		count += b.count
	}
	return count
}

// deliver sends records through lost requests, lost answers and restarts.
// mishap may change the leader after each round.
func deliver(
	seed uint64, records int, mishap func(l *leaderModel, acknowledged int),
) (l *leaderModel, acknowledged int, err error) {
	random := rand.New(rand.NewPCG(seed, 0))
	l = new(leaderModel)
	p := &partition{limit: 100}
	packer := p.lend(nil)
	for range records {
		packer.add(&replay.Message{Value: make([]byte, random.IntN(20))})
	}
	p.takeBack(&packer)
	for p.err == nil && (p.open != nil || len(p.closed) > 0) {
		p.leader = new(node)
		var round []*batch
		for p.sendable() {
			round = append(round, p.take())
		}
		// The connection breaks somewhere, and the last batches that did arrive may go unanswered.
		arrived := min(len(round), random.IntN(2*maxInFlight))
		answered := min(arrived, random.IntN(2*maxInFlight))
		var settled []outcome
		for i, b := range round {
			b.finished = true
			result := io.EOF
			if i < arrived {
				result = l.produce(b)
			}
			if i >= answered {
				result = io.EOF
			}
			p.answer(b, result, &settled)
		}
		for _, s := range settled {
			acknowledged += s.count
		}
		if random.IntN(3) == 0 {
			l.remembered = min(l.remembered, 1)
		}
		mishap(l, acknowledged)
	}
	return l, acknowledged, p.err
}

func TestRestartsLoseAndRepeatNothing(t *testing.T) {
	for seed := range uint64(500) {
		l, acknowledged, err := deliver(seed, 300, func(l *leaderModel, acknowledged int) {
			if acknowledged > int(l.records()) {
				t.Fatalf("seed %d: %d records are acknowledged, and %d stored", seed, acknowledged, l.records())
			}
		})
		if err != nil || acknowledged != 300 || l.records() != 300 {
			t.Fatalf("seed %d: %d records are acknowledged, and %d stored: %v", seed, acknowledged, l.records(), err)
		}
	}
}

func TestALossIsNeverTakenForARestart(t *testing.T) {
	for seed := range uint64(500) {
		keptBatches, lost := int(seed%10), false
		_, _, err := deliver(seed, 300, func(l *leaderModel, acknowledged int) {
			if acknowledged > 100 && !lost {
				l.log, l.remembered, lost = l.log[:keptBatches], min(keptBatches, 1), true
			}
		})
		if !errors.Is(err, kerr.OutOfOrderSequenceNumber) && !errors.Is(err, errOffsetsWentBack) {
			t.Fatalf("seed %d: with %d batches left, got %v", seed, keptBatches, err)
		}
	}
}
