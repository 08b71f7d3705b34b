package pulsar

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net"
	"sync"
	"time"

	"github.com/apache/pulsar-client-go/pulsar/backoff"
	"github.com/apache/pulsar-client-go/pulsar/log"
	"google.golang.org/protobuf/reflect/protoreflect"

	"github.com/tracekit/tracekit/internal/broker"
)

// health finds out why a client is cut off. The client connects again by itself, and returns no error meanwhile.
//
// Its backoff policy shows when a producer or consumer starts to reconnect, fails and succeeds. Its logger is
// handed the errors as values; the text of the log is never looked at. Either sets off probes of our own.
type health struct {
	endpoint broker.Endpoint
	// suspicion has an element when the client has shown a sign of trouble.
	suspicion chan struct{}

	mu     sync.Mutex
	report func(cause error)
	// down says that report was last told of a failure.
	down bool
	// reconnecting counts the producers and consumers that have lost their connection.
	reconnecting int
	// topicError is the latest error about a topic. It becomes refusal if it has ended an attempt to reconnect.
	topicError, refusal error
	// dialError may be about another broker than the one that we probe.
	dialError error
	// sendError is a broker's reason for not storing a message.
	sendError error
}

// errReconnecting says that the broker answers, and that nothing is known against the client's next attempt.
var errReconnecting = errors.New("the broker answers, but the client has yet to connect again")

// newHealth tells report the cause of each failure, and nil once the client is connected again.
// It calls report from one goroutine at a time, and report must not wait.
func newHealth(e broker.Endpoint, report func(cause error)) *health {
	return &health{endpoint: e, report: report, suspicion: make(chan struct{}, 1)}
}

// run follows each sign of trouble until all is well again. It returns once ctx has ended.
func (h *health) run(ctx context.Context) {
	for ctx.Err() == nil {
		select {
		case <-h.suspicion:
			_ = broker.Reconnect(ctx, h.check, h.publish) // It fails only when ctx ends.
		case <-ctx.Done():
		}
	}
}

func (h *health) suspect() {
	select {
	case h.suspicion <- struct{}{}:
	default:
	}
}

// check returns what keeps the client from working, if anything does.
func (h *health) check(ctx context.Context) error {
	err := probe(ctx, h.endpoint)
	h.mu.Lock()
	defer h.mu.Unlock()
	if err != nil || h.reconnecting == 0 {
		// What the client has met is then either over, or only a consequence.
		h.dialError = nil
		h.refusal = nil
		return cmp.Or(err, h.sendError)
	}
	return cmp.Or(h.sendError, h.dialError, h.refusal, errReconnecting)
}

// connectionError returns why the client cannot connect, or nil if it seems that it can.
func (h *health) connectionError(ctx context.Context) error {
	h.mu.Lock()
	dialError := h.dialError
	h.mu.Unlock()
	probeError := probe(ctx, h.endpoint)
	return cmp.Or(probeError, dialError)
}

func (h *health) publish(cause error) error {
	h.mu.Lock()
	defer h.mu.Unlock()
	// Reconnecting is no failure by itself, since it also happens whenever a topic moves to another broker.
	if !h.down && errors.Is(cause, errReconnecting) {
		return nil
	}
	h.down = cause != nil
	h.report(cause)
	return nil
}

// newBackoff is called by the client each time that a producer or consumer starts to reconnect.
func (h *health) newBackoff() backoff.Policy {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.reconnecting++
	h.suspect()
	return reconnection{h}
}

// reconnection is a backoff policy with a steady pause. The client's own soon waits for longer than a replay does.
type reconnection struct{ health *health }

func (reconnection) IsMaxBackoffReached() bool { return false }

// Next is called after each attempt that has failed.
func (r reconnection) Next() time.Duration {
	h := r.health
	h.mu.Lock()
	defer h.mu.Unlock()
	h.refusal = h.topicError
	return broker.ReconnectPause
}

// Reset is called after the attempt that has succeeded.
func (r reconnection) Reset() {
	h := r.health
	h.mu.Lock()
	defer h.mu.Unlock()
	h.reconnecting--
	h.sendError = nil
}

func (h *health) logger() log.Logger { return errorHook{Logger: log.DefaultNopLogger(), health: h} }

// errorHook is a logger that prints nothing, and passes the errors that it is given to a health.
type errorHook struct {
	log.Logger // This supplies the methods that do nothing.
	health     *health
	topic      string
}

func (l errorHook) SubLogger(fields log.Fields) log.Logger {
	if topic, ok := fields["topic"].(string); ok {
		l.topic = topic
	}
	return l
}

func (l errorHook) WithError(err error) log.Entry {
	h := l.health
	h.mu.Lock()
	defer h.mu.Unlock()
	op, _ := errors.AsType[*net.OpError](err)
	switch {
	case l.topic != "":
		h.topicError = fmt.Errorf("the broker does not serve %s (%w): see its log, and the namespace's policies",
			l.topic, err)
	case op != nil && op.Op == "dial", broker.Diagnose(err, h.endpoint.TLS) != nil:
		h.dialError = h.endpoint.Explain(err)
	}
	h.suspect()
	return l.Logger.WithError(err)
}

// Warnf is the only place where the client gives the code and the text with which a broker has refused a message.
func (l errorHook) Warnf(_ string, args ...any) {
	h := l.health
	defer h.suspect()
	if len(args) != 2 || !isServerError(args[0]) {
		return
	}
	cause := fmt.Errorf("the broker did not store a message (%v: %v): see its log", args[0], args[1])
	h.mu.Lock()
	h.sendError = cause
	h.mu.Unlock()
	_ = h.publish(cause) // The client may have connected again before the next probe.
}

func isServerError(value any) bool {
	code, ok := value.(protoreflect.Enum)
	return ok && code.Descriptor().FullName() == "pulsar.proto.ServerError"
}

// isUp reports whether the client has all its connections.
func (h *health) isUp() bool {
	h.mu.Lock()
	defer h.mu.Unlock()
	return !h.down && h.reconnecting == 0
}
