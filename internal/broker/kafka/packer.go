package kafka

import "github.com/tracekit/tracekit/replay"

// packer adds the messages of one call of Send to a partition's batches. It has the partition's open batch to
// itself meanwhile, so it needs no lock, and several calls can fill their partitions at once.
type packer struct {
	limit  int
	settle func(int, error)
	full   []*batch
	open   *batch
	// added counts this call's messages in the open batch.
	added int
}

func (k *packer) add(m *replay.Message) {
	if k.open == nil || !k.open.add(m, k.limit) {
		k.startBatch()
		k.open.add(m, k.limit)
	}
	k.added++
}

func (k *packer) startBatch() {
	if k.open != nil {
		k.noteCallback()
		k.full = append(k.full, k.open)
	}
	k.open = newBatch(minBatchBytes)
}

func (k *packer) noteCallback() {
	if k.added > 0 {
		k.open.callbacks = append(k.open.callbacks, callback{k.added, k.settle})
		k.added = 0
	}
}

// lend hands the open batch to a packer. The partition can send its closed batches until takeBack.
func (p *partition) lend(settle func(int, error)) packer {
	k := packer{limit: p.limit, settle: settle, open: p.open}
	p.open = nil
	return k
}

// takeBack puts a packer's batches after the partition's own.
func (p *partition) takeBack(k *packer) {
	k.noteCallback()
	p.closeBatch() // A split may have opened one.
	for _, b := range k.full {
		p.open = b
		p.closeBatch()
	}
	p.open = k.open
	*k = packer{}
}
