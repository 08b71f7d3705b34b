package kafka

import (
	"fmt"
	"runtime"
	"slices"
	"sync"
	"time"

	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kmsg"
)

const (
	// lastNamedVersion is the last version of the produce request that takes topics' names rather than their ids.
	lastNamedVersion = 12
	produceTimeout   = 10 * time.Second
	// parallelBytes is the smallest batch that is worth compressing in a goroutine of its own.
	parallelBytes = 8 << 10
)

// compressing has an element for each compressor at work. They are large, so there are no more than cores.
var compressing = make(chan struct{}, runtime.GOMAXPROCS(0))

// attempt is one sending of a partition's batch, and its result.
type attempt struct {
	partition *partition
	batch     *batch
	err       error
}

// produceRequest tells when it has its place on the connection.
// The client writes a broker's requests one by one, so the next can then be handed over without overtaking it.
type produceRequest struct {
	*kmsg.ProduceRequest // This supplies the rest of kmsg.Request.
	written              func()
	bytes                int
}

func (produceRequest) MaxVersion() int16 { return lastNamedVersion }

func (r produceRequest) AppendTo(dst []byte) []byte {
	r.written()
	if cap(dst)-len(dst) < r.bytes {
		dst = slices.Grow(dst, 1<<sizeClass(r.bytes)) // The client reuses it, for requests that may be larger.
	}
	return r.ProduceRequest.AppendTo(dst)
}

func (r *produceRequest) add(part *partition, b *batch) {
	body := r.ProduceRequest
	at := slices.IndexFunc(body.Topics, func(t kmsg.ProduceRequestTopic) bool { return t.Topic == part.topic })
	if at < 0 {
		at = len(body.Topics)
		body.Topics = append(body.Topics, kmsg.ProduceRequestTopic{Topic: part.topic})
	}
	topic := &body.Topics[at]
	entry := kmsg.ProduceRequestTopicPartition{Partition: part.index, Records: b.data}
	topic.Partitions = append(topic.Partitions, entry)
	r.bytes += len(b.data) + partitionFraming
}

// request sends a node one batch of each partition that has any.
// Several requests may compress at once, but they reach the connection in the order in which they were picked.
func (p *batchProducer) request(n *node) {
	attempts, turn, written := p.pick(n)
	defer written()
	p.finish(attempts)
	if turn != nil {
		<-turn
	}
	p.produce(n, attempts, written)
	settleAll(p.complete(n, attempts))
}

// pick takes the batches of a node's next request. That may be written once turn is closed, and must then call written.
func (p *batchProducer) pick(n *node) (attempts []attempt, turn <-chan struct{}, written func()) {
	p.mu.Lock()
	defer p.mu.Unlock()
	waiting := n.waiting
	n.waiting = nil
	n.starting = false
	n.due = false
	if n.lingerTimer != nil {
		n.lingerTimer.Stop()
		n.lingerTimer = nil
	}
	room := p.requestRoom
	for _, part := range waiting {
		part.queued = false
		if !part.sendable() {
			part.passedOver = true
			continue
		}
		size := part.nextBytes() + partitionFraming
		if size > room && len(attempts) > 0 {
			part.enqueue() // It comes first in the next request.
			n.due = true
			continue
		}
		room -= size
		attempts = append(attempts, attempt{partition: part, batch: part.take()})
	}
	for _, a := range attempts {
		a.partition.enqueue()
	}
	turn = n.written
	ours := make(chan struct{})
	n.written = ours
	p.wake(n)
	return attempts, turn, sync.OnceFunc(func() { close(ours) })
}

// finish compresses and completes the batches that are sent for the first time.
func (p *batchProducer) finish(attempts []attempt) {
	var work sync.WaitGroup
	for i := range attempts {
		a := &attempts[i]
		switch {
		case a.batch.finished:
		case p.compressor == nil || len(a.batch.data) < parallelBytes:
			a.err = a.batch.finish(p.id, p.compressor)
		default:
			compressing <- struct{}{}
			work.Go(func() {
				a.err = a.batch.finish(p.id, p.compressor)
				<-compressing
			})
		}
	}
	work.Wait()
}

type topicPartition struct {
	topic string
	index int32
}

// produce makes the request, and gives each attempt its result.
func (p *batchProducer) produce(n *node, attempts []attempt, written func()) {
	body := kmsg.NewPtrProduceRequest()
	body.Acks = -1 // all
	body.TimeoutMillis = int32(produceTimeout.Milliseconds())
	request := produceRequest{ProduceRequest: body, written: written}
	unanswered := make(map[topicPartition]*attempt, len(attempts))
	for i := range attempts {
		a := &attempts[i]
		if a.err == nil && len(a.batch.data)+partitionFraming > p.requestRoom {
			a.err = kerr.MessageTooLarge // A single message may be larger than any limit on batches.
		}
		if a.err == nil {
			request.add(a.partition, a.batch)
			unanswered[topicPartition{a.partition.topic, a.partition.index}] = a
		}
	}
	if len(unanswered) == 0 {
		return
	}
	response, err := p.clients[n.route.client].Broker(int(n.route.broker)).Request(p.alive, request)
	if answers, ok := response.(*kmsg.ProduceResponse); ok && err == nil {
		p.takeAnswers(answers, unanswered)
	}
	for _, a := range unanswered {
		// A wrapped error code could end the partition, but whatever kept the answer away may pass.
		a.err = fmt.Errorf("no answer: %v", err) //nolint:errorlint // See above.
	}
}

// takeAnswers gives the attempts that a response answers their results, and deletes them from unanswered.
func (p *batchProducer) takeAnswers(response *kmsg.ProduceResponse, unanswered map[topicPartition]*attempt) {
	for _, topic := range response.Topics {
		for _, answer := range topic.Partitions {
			key := topicPartition{topic.Topic, answer.Partition}
			a := unanswered[key]
			if a == nil {
				continue
			}
			a.err = kerr.ErrorForCode(answer.ErrorCode)
			a.batch.offset = answer.BaseOffset
			p.causes.noteRetry(key.topic, key.index, a.err)
			delete(unanswered, key)
		}
	}
}

// complete tells the partitions how a request went, and returns what that settles.
func (p *batchProducer) complete(n *node, attempts []attempt) (outcomes []outcome) {
	p.mu.Lock()
	defer p.mu.Unlock()
	n.inFlight--
	for _, a := range attempts {
		part := a.partition
		leaderless := part.answer(a.batch, a.err, &outcomes)
		if leaderless {
			p.leaderless = append(p.leaderless, part)
		} else if part.err != nil {
			part.abandon(p.explain(part.topic, part.index, part.err), &outcomes)
		}
		part.enqueue()
	}
	p.startSearch()
	p.wake(n)
	return outcomes
}
