package broker

import (
	"context"
	"errors"
	"runtime"
	"sync"
	"testing"
	"testing/synctest"
	"time"
)

func TestWaitingForAcksEndsWithTheLastOrTheFirstRefusal(t *testing.T) {
	refused := errors.New("refused")
	for name, c := range map[string]struct {
		answers      []error // to three messages, one a second
		want         error
		took         time.Duration
		acknowledged int64
	}{
		"all acknowledged": {[]error{nil, nil, nil}, nil, 3 * time.Second, 3},
		"one refused":      {[]error{nil, refused}, refused, 2 * time.Second, 1},
		"one unanswered":   {[]error{nil, nil}, context.DeadlineExceeded, time.Minute, 2},
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				var acks Acks
				acks.Add(3)
				go func() {
					for _, answer := range c.answers {
						time.Sleep(time.Second)
						acks.Settle(1, answer)
					}
				}()
				ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
				defer cancel()
				began := time.Now()
				err := acks.Wait(ctx)
				count := acks.Count()
				if !errors.Is(err, c.want) || time.Since(began) != c.took || count.Acknowledged != c.acknowledged {
					t.Errorf("got %v after %s, with %+v", err, time.Since(began), count)
				}
				if lastAnswer := time.Duration(len(c.answers)) * time.Second; count.Since.Sub(began) != lastAnswer {
					t.Errorf("the wait for the next answer began after %s", count.Since.Sub(began))
				}
			})
		})
	}
}

// A sink settles from goroutines of its own, so the counts may be read in the midst of a refusal.
func TestARefusedMessageIsNeverSettledBeforeItsErrorIsKept(t *testing.T) {
	refused := errors.New("refused")
	for range 20 {
		var acks Acks
		acks.Add(1)
		var seen AckCount
		var running sync.WaitGroup
		// A mutex that has been awaited for a millisecond goes to its waiters in turn. So the reader
		// gets in wherever Settle lets go of it, even on a machine with no core to spare.
		acks.mu.Lock()
		for _, waiter := range []func(){func() { acks.Settle(1, refused) }, func() { seen = acks.Count() }} {
			running.Go(waiter)
			time.Sleep(2 * time.Millisecond)
			acks.mu.Unlock()
			acks.mu.Lock()
			runtime.Gosched()
		}
		acks.mu.Unlock()
		running.Wait()
		if seen.Pending == 0 && !errors.Is(seen.Err, refused) {
			t.Fatalf("the refused message counts as settled, with the error %v", seen.Err)
		}
	}
}
