package pulsar

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"strings"
	"sync"
)

// logWatch reads the client's log, which alone tells why it has no connection, and when it has one again.
// Its own errors say "connection error" whatever the cause.
type logWatch struct {
	*health
	// These are the logger's fields.
	topic string
	err   error
}

// health is what the loggers of one client share.
type health struct {
	cluster cluster

	mu   sync.Mutex
	tell func(cause error)
	// refused holds the partitions that a broker has turned away since they were last connected.
	refused map[string]bool
}

func (h *health) tellTo(tell func(cause error)) {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.tell = tell
}

func (logWatch) Enabled(_ context.Context, level slog.Level) bool { return level >= slog.LevelInfo }
func (w logWatch) WithGroup(string) slog.Handler                  { return w }

func (w logWatch) WithAttrs(attrs []slog.Attr) slog.Handler {
	for _, attr := range attrs {
		switch attr.Key {
		case "topic":
			w.topic = attr.Value.String()
		case "error":
			w.err, _ = attr.Value.Any().(error)
		}
	}
	return w
}

func (w logWatch) Handle(_ context.Context, r slog.Record) error {
	w.mu.Lock()
	defer w.mu.Unlock()
	c := w.cluster
	event, said, _ := strings.Cut(r.Message, ": ")
	switch event {
	case "Failed to connect to broker.", "Failed to perform initial handshake":
		w.tell(c.endpoint.Explain(w.err))
	case "Failed to establish connection with broker":
		if strings.Contains(strings.ToLower(said), "auth") {
			w.tell(c.endpoint.RefusedLogin())
		} else {
			w.tell(fmt.Errorf("the broker at %s refused the connection (%s): check the user and password, and see its log",
				c.endpoint.URL.Host, said))
		}
	case "Detected stale connection to broker":
		w.tell(c.endpoint.Broke(errors.New("the broker has stopped answering")))
	case "Received send error from server":
		w.tell(fmt.Errorf("the broker did not store a message (%s): see its log", said))
	case "Failed to reconnect to broker, will retry later.", "Failed to create consumer at reconnect":
		if !Vague(w.err) {
			w.refused[w.topic] = true
			w.tell(fmt.Errorf("the broker does not serve %s (%w): see its log, and the namespace's policies", w.topic, w.err))
		}
	case "Reconnected producer to broker", "Reconnected consumer to broker", "Created producer", "Created consumer":
		delete(w.refused, w.topic)
		if len(w.refused) == 0 {
			w.tell(nil)
		}
	}
	return nil
}

// Vague reports whether an error of the client's stands for a cause that only its log has.
func Vague(err error) bool { return strings.Contains(fmt.Sprint(err), "connection error") }
