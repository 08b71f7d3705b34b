package broker

import (
	"context"
	"errors"
	"sync"
)

// Member is one reader of a subscription, on a broker whose client does not connect again by itself.
type Member interface {
	// Connect opens a connection and subscribes. It is called again after each break.
	Connect(ctx context.Context) error
	// Read passes messages to the subscription's Handle until ctx ends, which is no error.
	// It returns [Broken] if the connection breaks. Any other error ends the member.
	Read(ctx context.Context) error
	// Leave ends the subscription and the connection.
	Leave()
}

// Broken is the error of a Member whose connection has ended unasked.
type Broken struct{ Cause error }

func (b Broken) Error() string { return "the connection broke: " + Brief(b.Cause) }

// RunMembers implements Broker.Subscribe. It connects a subscription's members, and keeps them reading.
// Their warnings name the broker's address.
func RunMembers(
	ctx context.Context, s Subscription, address string, warn func(string), newMember func(index int32) Member,
) (stop func(), err error) {
	reading, cancel := context.WithCancel(context.WithoutCancel(ctx))
	var running sync.WaitGroup
	stop = func() {
		cancel()
		running.Wait()
	}
	for index := range int32(max(s.Members, 1)) {
		member := newMember(index)
		if err := member.Connect(ctx); err != nil {
			stop()
			return nil, err
		}
		running.Go(func() {
			defer member.Leave()
			if err := keepReading(reading, member, NewOutage(address, s.MaxOutage, warn)); err != nil {
				s.Fail(err)
			}
		})
	}
	return stop, nil
}

// keepReading returns why a member cannot go on, or nil once ctx has ended.
func keepReading(ctx context.Context, member Member, outage *Outage) error {
	for ctx.Err() == nil {
		err := member.Read(ctx)
		if !errors.As(err, new(Broken)) {
			return err
		}
		err = reconnectMember(ctx, member, outage, err)
		if err != nil && ctx.Err() == nil {
			return err
		}
	}
	return nil
}

func reconnectMember(ctx context.Context, member Member, outage *Outage, cause error) error {
	if err := ctx.Err(); err != nil {
		return err // A connection that breaks while we are leaving is not worth a warning.
	}
	if err := outage.Report(cause); err != nil {
		return err
	}
	return Reconnect(ctx, member.Connect, outage.Report)
}
