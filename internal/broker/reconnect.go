package broker

import (
	"context"
	"time"
)

// ReconnectPause is the time between two attempts to connect again.
const ReconnectPause = 200 * time.Millisecond

// Reconnect is the loop that senders and readers run once a connection has broken. It pauses and calls connect,
// until that succeeds. report is told the outcome of each attempt, and gives up by returning an error.
// Reconnect returns that error, or the cause of ctx once that has ended, or nil if there is a new connection.
func Reconnect(ctx context.Context, connect func(context.Context) error, report func(outcome error) error) error {
	for {
		if err := Sleep(ctx, ReconnectPause); err != nil {
			return err
		}
		outcome := connect(ctx)
		if outcome != nil && ctx.Err() != nil {
			return context.Cause(ctx) // The attempt was cut short, and tells nothing about the broker.
		}
		if err := report(outcome); err != nil || outcome == nil {
			return err
		}
	}
}

// Sleep waits for some time. If ctx ends first, it returns the cause of that.
func Sleep(ctx context.Context, d time.Duration) error {
	select {
	case <-time.After(d):
		return nil
	case <-ctx.Done():
		return context.Cause(ctx)
	}
}

// Poll tests a condition at once and then at intervals, until it holds. If ctx ends first, it returns the cause.
func Poll(ctx context.Context, interval time.Duration, holds func() bool) error {
	for !holds() {
		if err := Sleep(ctx, interval); err != nil {
			return err
		}
	}
	return nil
}
