package kafka

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kgo"

	"github.com/tracekit/tracekit/internal/broker"
)

const (
	// fetchErrorGrace is how long fetches may fail unreported, as they do when a leader moves.
	fetchErrorGrace = time.Second
	// fetchErrorLifetime is longer than the client's longest pause between attempts,
	// so an error that keeps coming is never forgotten.
	fetchErrorLifetime = 15 * time.Second
)

// fatalCodes are the answers to a reader that waiting does not change.
var fatalCodes = []*kerr.Error{
	kerr.TopicAuthorizationFailed, kerr.GroupAuthorizationFailed, kerr.SaslAuthenticationFailed,
	kerr.InvalidTopicException, kerr.InconsistentGroupProtocol, kerr.InvalidGroupID,
	kerr.InvalidSessionTimeout, kerr.GroupMaxSizeReached,
}

func isFatal(err error) bool {
	code, ok := errors.AsType[*kerr.Error](err)
	return ok && slices.Contains(fatalCodes, code)
}

func explainRead(s broker.Subscription, err error) error {
	remedy := "check that the brokers are up, and that this host can reach their advertised.listeners"
	switch {
	case errors.Is(err, context.Canceled):
		return context.Canceled
	case errors.Is(err, kerr.TopicAuthorizationFailed):
		remedy = "grant this user Read on them"
	case errors.Is(err, kerr.SaslAuthenticationFailed):
		remedy = "check the user and the password"
	case errors.Is(err, kgo.ErrMaxDecompress):
		remedy = "have their producer write smaller batches"
	case errors.Is(err, kerr.GroupAuthorizationFailed):
		remedy = "grant this user Read on the group " + s.Group
	case errors.Is(err, kerr.InconsistentGroupProtocol):
		remedy = "other programs use the group " + s.Group + ", so choose another"
	}
	return fmt.Errorf("cannot read %s (%w): %s", strings.Join(s.Topics, ", "), err, remedy)
}

// fetchError is the latest error that a reader's client has reported.
type fetchError struct {
	err       error
	topic     string
	partition int32
	// first is when the present run of errors began, and last is when this one came.
	first, last time.Time
}

// noteError keeps an error that the client will try to get over.
func (r *reader) noteError(p kgo.FetchTopicPartition) {
	err := p.Err
	if p.Topic != "" {
		err = fmt.Errorf("partition %d of %s: %w", p.Partition, p.Topic, err)
	}
	now := time.Now()
	failure := &fetchError{err: err, topic: p.Topic, partition: p.Partition, first: now, last: now}
	if previous := r.failure.Load(); previous != nil && now.Sub(previous.last) <= fetchErrorLifetime {
		failure.first = previous.first
	}
	r.failure.Store(failure)
}

// clearError forgets the error of a partition. An empty topic stands for an error of the whole group.
func (r *reader) clearError(topic string, partition int32) {
	if failure := r.failure.Load(); failure != nil && failure.topic == topic && failure.partition == partition {
		r.failure.CompareAndSwap(failure, nil)
	}
}

// lastError returns the latest error, unless that may still pass by itself.
func (r *reader) lastError() error {
	failure := r.failure.Load()
	if failure == nil {
		return nil
	}
	// A member that has lost its group is out until it is given partitions again.
	_, lostGroup := errors.AsType[*kgo.ErrGroupSession](failure.err)
	lasting := failure.last.Sub(failure.first) >= fetchErrorGrace && time.Since(failure.last) <= fetchErrorLifetime
	if lostGroup || lasting || isFatal(failure.err) {
		return failure.err
	}
	return nil
}
