package outbox

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/tracekit/tracekit/internal/broker"
)

const (
	// A message that was turned away goes again after a pause, which doubles each time.
	firstBusyPause, longestBusyPause = 50 * time.Millisecond, time.Second
	// calmTime is how long a broker must take every message before several may be on their way again.
	calmTime = 5 * time.Second
)

// Busyf formats an Answer's error about a message that the broker has not taken now, but may take later.
func Busyf(format string, args ...any) error { return busy{fmt.Errorf(format, args...)} }

type busy struct{ err error }

func (b busy) Error() string { return b.err.Error() }
func (b busy) Unwrap() error { return b.err }

func isBusy(err error) bool { return errors.As(err, new(busy)) }

// sendOneByOne waits for each message's answer before it writes the next, so that none overtakes one that a busy
// broker has turned away. It returns what is left once the broker has been calm, or the link has broken.
func (o *Outbox) sendOneByOne(ctx context.Context, link Link, items []*Item, fail func(error)) []*Item {
	pause := firstBusyPause
	for lastBusy := time.Now(); ctx.Err() == nil && time.Since(lastBusy) < calmTime; {
		if len(items) == 0 {
			items = o.queue.Take(ctx)
			continue
		}
		err := write(ctx, link, items[0])
		if err == nil {
			err = o.takeAnswer(ctx, items[0])
		}
		switch {
		case err == nil:
			items = items[1:]
			pause = firstBusyPause
		case isBusy(err):
			lastBusy = time.Now()
			_ = broker.Sleep(ctx, pause) // The loop ends if ctx has.
			pause = min(2*pause, longestBusyPause)
		default:
			fail(err)
		}
	}
	return items
}
