package broker

import (
	"context"
	"errors"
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
