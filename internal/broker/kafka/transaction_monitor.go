package kafka

import (
	"context"
	"fmt"
	"time"

	"github.com/tracekit/tracekit/internal/broker"
)

// transactionTimeout is how long the brokers let a transaction stay open.
const transactionTimeout = 40 * time.Second

// monitorTransactions fails the messages of a transaction that is too old to commit, however long --timeout is.
//
// If a broker stops while franz-go adds a partition to a transaction, franz-go can lose its place and never
// send a batch again (undoStagedBatches, in 1.22.4). It then asks the broker nothing, and so gets no error.
func (s *Sink) monitorTransactions(ctx context.Context) {
	var watched int64
	since := time.Now()
	for broker.Sleep(ctx, topicCheckInterval) == nil {
		current := s.transactions.Load()
		isWaiting := current == watched && s.records.client.BufferedProduceRecords() > 0
		watched = current
		switch {
		case !isWaiting || !s.answers(ctx): // A cluster that is down aborts nothing.
			since = time.Now()
		case time.Since(since) > s.transactionTimeout:
			s.expired.Store(true)
			s.records.client.Close() // This fails all that it holds.
			return
		}
	}
}

func (s *Sink) answers(ctx context.Context) bool {
	_, err := metadata(ctx, s.control)
	return err == nil
}

func (s *Sink) explainExpiry() error {
	what := fmt.Sprintf("a transaction has timed out after %s with messages unacknowledged", s.transactionTimeout)
	if cause := s.LastError(); cause != nil {
		return fmt.Errorf("%s: %w; then the same command carries on", what, cause)
	}
	return fmt.Errorf("%s, as can follow a broker's restart: the same command carries on", what)
}
