package transport

import (
	"context"
	"errors"

	"github.com/tracekit/tracekit/internal/endpoint"
)

// tellingMember is a member that knows why its connection broke.
type tellingMember interface {
	member
	// broke returns the cause, once read has returned for a broken connection.
	broke() error
}

// watchedMember reports a member's broken connections and failed attempts to its outage, and gives up when that says so.
type watchedMember struct {
	tellingMember
	outage  *outage
	started bool
	gaveUp  error
}

func (w *watchedMember) connect(ctx context.Context) error {
	err := w.tellingMember.connect(ctx)
	if !w.started || ctx.Err() != nil {
		w.started = true
		return err
	}
	w.gaveUp = w.outage.attempted(err)
	if w.gaveUp != nil {
		return nil //nolint:nilerr // This ends the attempts, and read then fails.
	}
	return err
}

func (w *watchedMember) read(ctx context.Context) error {
	if w.gaveUp != nil {
		return w.gaveUp
	}
	err := w.tellingMember.read(ctx)
	if err != nil || ctx.Err() != nil {
		return err
	}
	return w.outage.failed(errors.New("the connection broke: " + endpoint.Brief(w.broke())))
}

// attempted records how an attempt to connect went, and returns an error once it is time to give up.
func (o *outage) attempted(err error) error {
	switch {
	case err == nil:
		o.ended()
		return nil
	case endpoint.Denied(err):
		return o.refused(err)
	}
	return o.failed(err)
}
