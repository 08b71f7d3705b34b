package sumo

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net"
	"time"

	"github.com/tracekit/tracekit/capture/internal/traci"
	"github.com/tracekit/tracekit/internal/base/geo"
)

const (
	// DefaultOrder puts us after any usual controller. An order is always set:
	// among several clients, one without it ends the simulation.
	DefaultOrder = 1_000_000
	// attachTimeout is long enough for a SUMO that was started a moment ago to listen.
	attachTimeout = 5 * time.Second
)

// Attach joins a SUMO that somebody else started with --remote-port. It calls
// waiting if SUMO takes long to answer, and waits on even when ctx ends, since
// to drop the connection would end their run.
func Attach(ctx context.Context, address string, order int, origin geo.Point, waiting func()) (*Simulation, error) {
	s := &Simulation{watched: true}
	dialling, cancel := context.WithTimeout(ctx, attachTimeout)
	defer cancel()
	err := s.dial(dialling, address, nil)
	if ctx.Err() != nil {
		s.abort()
		return nil, ctx.Err()
	}
	if err != nil {
		return nil, fmt.Errorf("no SUMO takes a connection at %s: start it with --remote-port, "+
			"and count tracekit in its --num-clients, since nobody can join once all have connected", address)
	}

	answered := make(chan error, 1)
	go func() { answered <- s.handshake(order, origin) }()
	select {
	case err = <-answered:
	case <-time.After(attachTimeout):
		waiting()
		err = <-answered
	}
	switch {
	case err == nil && ctx.Err() == nil:
		return s, nil
	case errors.Is(err, traci.ErrMalformed):
		err = fmt.Errorf("what listens at %s is not SUMO (%w): check the port", address, err)
	case disconnected(err):
		err = fmt.Errorf("what listens at %s closed the connection: "+
			"if it is SUMO, see its own output for the reason", address)
	default:
		err = cmp.Or(err, ctx.Err())
		s.Close(ctx) // Leaving properly lets the other clients go on.
	}
	s.abort()
	return nil, err
}

// dial connects as soon as SUMO listens, or gives up when exited closes. The
// first connection is the real one, since a probe that connects and closes would end SUMO.
func (s *Simulation) dial(ctx context.Context, address string, exited <-chan struct{}) (err error) {
	for {
		s.socket, err = new(net.Dialer).DialContext(ctx, "tcp", address)
		if err == nil {
			return nil
		}
		select {
		case <-exited:
			return err
		case <-ctx.Done():
			return err
		case <-time.After(10 * time.Millisecond):
		}
	}
}

// setOrder takes a place among the clients.
func (s *Simulation) setOrder(order int) error {
	ask := func(order int) error {
		var m traci.Message
		m.SetOrder(order)
		reply := s.conn.Ask(&m)
		reply.Order()
		return reply.Err()
	}
	err := ask(order)
	if err == nil || disconnected(err) {
		return err
	}
	// The order is taken. A client needs one even to leave, so we ask for one that is surely free.
	// SUMO would crash at our leaving unless a step has put that order into effect.
	if err := ask(order + DefaultOrder); err == nil {
		s.conn.QueueStep(0)
		s.conn.Flush()
		s.conn.Receive()
	}
	return fmt.Errorf("another client has the order %d: give tracekit another with --order", order)
}
